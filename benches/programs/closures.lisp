;;; Closures, CATCH and multiple values: parser combinators, and expressions compiled to closures.

(defun token (test)
  (lambda (input)
    (if (and input (funcall test (first input)))
        (values t (first input) (rest input))
        (values nil nil input))))

(defun one-of (&rest symbols)
  (token (lambda (item) (member item symbols))))

(defun either (first second)
  (lambda (input)
    (multiple-value-bind (ok tree rest) (funcall first input)
      (if ok (values t tree rest) (funcall second input)))))

(defun chain (operand operator)
  (lambda (input)
    (multiple-value-bind (ok tree rest) (funcall operand input)
      (loop (multiple-value-bind (more name after) (funcall operator rest)
              (unless (and ok more) (return (values ok tree rest)))
              (multiple-value-bind (found right remaining) (funcall operand after)
                (unless found (throw 'failed :syntax))
                (setq tree (list name tree right) rest remaining)))))))

(defparameter *parser*
  (chain (chain (either (token #'numberp) (one-of 'x)) (one-of '* '/)) (one-of '+ '-)))

(defun compile-tree (tree)
  (cond ((numberp tree) (lambda (x) (declare (ignore x)) tree))
        ((atom tree) (lambda (x) x))
        (t (let ((left (compile-tree (second tree)))
                 (right (compile-tree (third tree))))
             (ecase (first tree)
               (+ (lambda (x) (+ (funcall left x) (funcall right x))))
               (- (lambda (x) (- (funcall left x) (funcall right x))))
               (* (lambda (x) (* (funcall left x) (funcall right x))))
               (/ (lambda (x)
                    (let ((divisor (funcall right x)))
                      (when (zerop divisor) (throw 'failed :zero))
                      (values (floor (funcall left x) divisor))))))))))

(defun make-counter ()
  (let ((count 0))
    (lambda (&optional (step 1)) (incf count step))))

(let ((total (make-counter))
      (failures (make-counter)))
  (dotimes (i 40000)
    (let* ((text `(x * ,i + 7 / x - x * x + ,(mod i 13) * 3 ,@(if (zerop (mod i 50)) '(+) '(- 1))))
           (function (catch 'failed (compile-tree (nth-value 1 (funcall *parser* text))))))
      (when (functionp function)
        (loop for x from -3 to 6
              do (let ((value (catch 'failed (funcall function x))))
                   (if (numberp value) (funcall total value) (funcall failures)))))))
  (format t "total ~a, failures ~a~%" (funcall total 0) (funcall failures 0)))
