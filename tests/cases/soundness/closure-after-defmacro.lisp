;; A closure made before a function became a macro expands the macro.
(defun late (n) (+ n 1))
(defun maker () (lambda (n) (late n)))
(defvar *closure* (maker))
(defmacro late (form) (list '+ form 100))
(print (funcall *closure* 1))
