;; A closure made before a constant is redefined sees the new value.
(defconstant +limit+ 10)
(defun maker () (lambda () +limit+))
(defvar *closure* (maker))
(defconstant +limit+ 7)
(print (funcall *closure*))
