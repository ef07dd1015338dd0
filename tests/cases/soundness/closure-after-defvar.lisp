;; A closure made before a variable became special binds it dynamically afterwards.
(defun peek () (boundp 'depth))
(defun maker () (lambda () (let ((depth 1)) (peek))))
(defvar *closure* (maker))
(print (funcall *closure*))
(defvar depth)
(print (funcall *closure*))
