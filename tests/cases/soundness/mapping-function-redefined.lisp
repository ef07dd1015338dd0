;; #'NAME is evaluated once, before the mapping starts, also as a :KEY.
(defun reset () (defun visit (n) (defun visit (n) n) 0))
(reset)
(print (mapcar #'visit '(1 2 3)))
(reset)
(print (position 2 '(1 2 3) :key #'visit))
(reset)
(print (reduce #'+ '(1 2 3) :key #'visit))
