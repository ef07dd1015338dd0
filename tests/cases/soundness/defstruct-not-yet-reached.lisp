;; A DEFSTRUCT inside a form changes nothing until it is reached.
(defstruct node cost)
(let ((f (lambda (n) (make-node :cost n))))
  (print (funcall f 3))
  (print (eval '(let ((n 4)) (funcall #'node-cost (make-node :cost n)))))
  (defstruct node parent cost))
