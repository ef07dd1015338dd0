;; The printer, FORMAT and the reader keep their places while the Lisp that they call makes
;; garbage, and puts new objects into what they are walking.
(defvar *rows*)
(defstruct (cell (:print-function print-cell)) n)
(defun print-cell (cell stream depth)
  (declare (ignore depth))
  (make-list 50)
  (let ((later (nthcdr (1+ (cell-n cell)) *rows*)))
    (when later
      (setf (car later) (list (vector (make-cell :n (1+ (cell-n cell))) (copy-seq "v")) (list 'x)))))
  (format stream "<~a>" (cell-n cell)))
(defun fresh-rows () (setq *rows* (list (list (make-cell :n 0) 'x) nil nil)))
(print (fresh-rows))
(let ((*print-circle* t)) (print (fresh-rows)))
(print (format nil "~a ~:@(~a~)" (first (fresh-rows)) *rows*))

(set-macro-character #\[ (lambda (stream character)
                           (declare (ignore character))
                           (make-list 50)
                           (cons 'list (read-delimited-list #\] stream t))))
(set-macro-character #\] (get-macro-character #\)))
(print '(a #1=(b "c") [d [#1#] #.(list 1 2)] #(e #.(copy-seq "f")) . [#1#]))
