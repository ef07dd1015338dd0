;;; EVAL of trees that a program has built.
(defvar *x* 3)
(define-symbol-macro twice-x (* 2 *x*))
(defun seen-x () *x*)
(defun note (value) (princ value) value)
(defmacro quoted (form) `',form)

(dolist (form '((+ *x* (* 2 (- 5 1)) 1) (list) (list 1) (list 'a "b" :c #(d) t nil) (floor 7 2)
                (list (floor 7 2)) (values) (if (note nil) (note 1)) (if 0 (floor 9 2) 2)
                (and (note 1) (note nil) (note 3)) (or (floor 7 2) 3) (or nil (floor 7 2))
                (and 1 (values)) (let ((a 1) (b 2)) (let ((a b) (b a)) (list a b)))
                (let ((*x* 4)) (seen-x)) (let ((list 2)) (list list)) (let ((a nil)) a) (let () 1)
                (let ((twice-x 1)) twice-x) (1+ twice-x) (list (quoted (no such)))
                (list (note 1) (note 2) (note 3)) (list (set '*x* 9) *x*)
                *x* twice-x no-such :key t nil 5 "text"
                (car 1) (car) (no-such 1) (1+ no-such) (let ((t 1)) t) (if)  (quote)))
  (format t " ~s~%" (handler-case (multiple-value-list (eval (copy-tree form)))
                      (error () :error))))
