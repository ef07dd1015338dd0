;; A closure made before an accessor is redefined calls the new definition, even from its maker.
(defstruct node cost)
(defun runner ()
  (let ((closure (lambda (n) (node-cost (make-node :cost n)))))
    (setf (symbol-function 'node-cost) (constantly 9))
    (funcall closure 4)))
(print (runner))
