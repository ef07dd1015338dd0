;;; Arithmetic that has run long enough to be native, and then meets every other kind of number.
(defun attempt (function a b)
  (handler-case (funcall function a b)
    (division-by-zero () :by-zero)
    (floating-point-overflow () :overflow)
    (floating-point-underflow () :underflow)
    (type-error () :type)))

(defparameter *edges*
  (list 0 1 -1 7 -7 16777217 (1- (expt 2 62)) (- (expt 2 62)) (expt 2 62) 1/2
        0.0 2.5 -2.5 3e38 2e-38 0d0 -1.5d0 'a))

(defun digest (results)
  (let ((sum 0))
    (loop for character across (let ((*print-pretty* nil)) (prin1-to-string results))
          do (setq sum (mod (+ (* sum 31) (char-code character)) 1000003)))
    sum))

(defmacro try (form)
  `(format t "~a~{ ~a~}~%" ',form
           (loop for (usual-a usual-b) in '((9 4) (2.5 1.5) (2.5d0 3) (3 1.5d0))
                 for function in (list ,@(loop repeat 4 collect `(lambda (a b) (list ,form a b))))
                 do (loop repeat (if (eq (attempt function usual-a usual-b) :type) 0 15000)
                          do (funcall function usual-a usual-b))
                 collect (digest (loop for a in *edges*
                                       collect (loop for b in *edges*
                                                     collect (attempt function a b)))))))

(try (+ a b))
(try (- a b))
(try (* a b))
(try (/ a b))
(try (list (+ a 1) (* a 3) (* a -2) (- a) (abs a)))
(try (list (min a b) (max a b)))
(try (list (< a b) (>= a b) (= a b) (/= a b) (> a 0) (<= a 7) (zerop b)))
(try (list (eql a b) (equal a b) (numberp a) (integerp b)))

(defun divisions (a b)
  (list (floor a b) (mod a b) (truncate a b) (rem a b) (evenp a)
        (floor a 1) (floor a 8) (mod a 8) (floor a 3) (mod a 3) (floor a 7) (mod a 1000003)
        (truncate a 10) (rem a 10) (floor a 4611686018427387903) (mod a 2305843009213693953)))

(dotimes (i 30000) (divisions i 5))
(dolist (a (list 0 1 -1 -8 -9 20 -20 (1- (expt 2 62)) (- (expt 2 62)) (expt 2 64)))
  (dolist (b '(1 6 -6))
    (format t "~{~a~^ ~}~%" (divisions a b))))

(print (loop for i from (- (expt 2 62) 50000) below (+ (expt 2 62) 5) count t))
