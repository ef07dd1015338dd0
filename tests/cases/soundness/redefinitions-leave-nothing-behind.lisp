;; Old code, and the names that only it used, are reclaimed.
(defun user () (point-x (make-point)))
(dotimes (i 5000)
  (eval '(defstruct point x y))
  (user)
  (let ((name (gensym)))
    (eval `(progn (defun ,name () ',(make-list 100)) (,name)))))
(print 'done)
