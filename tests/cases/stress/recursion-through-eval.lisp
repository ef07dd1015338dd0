;;; A function may call itself through EVAL as deep as it may directly.
(defun depth (n)
  (if (zerop n) 0 (eval `(let ((rest (depth ,(1- n)))) (1+ rest)))))
(print (depth 500000))
