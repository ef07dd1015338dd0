;; A closure made before a structure is redefined makes instances of the new one.
(defstruct node (state 1))
(defun maker () (lambda () (make-node)))
(defvar *closure* (maker))
(defstruct node parent (state 2))
(print (funcall *closure*))
