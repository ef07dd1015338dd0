;; #'NAME is evaluated before the arguments that follow it.
(defun leaf (n) (list 'old n))
(print (funcall #'leaf (progn (defun leaf (n) (list 'new n)) 1)))
