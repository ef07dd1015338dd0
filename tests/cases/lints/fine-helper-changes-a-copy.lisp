(defun sorted (items)
  (setf items (copy-list items))
  (sort items #'<))

(defun fill-in (row values) (setf (first row) (first values)) row)

(defun example ()
  (list (sorted '(3 1 2)) (fill-in (list 0 0) '(1 2))))
