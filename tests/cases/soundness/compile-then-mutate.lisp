;; Changing the source of a compiled function changes nothing.
(let* ((tree (list '+ 'n 1))
       (f (compile nil (list 'lambda '(n) tree))))
  (setf (third tree) 5)
  (print (funcall f 3)))
