(defun clear-first (row) (setf (first row) 0))

(defun reset (name row) (print name) (clear-first row))

(defun fresh-row ()
  (let ((row '(1 2 3)))
    (reset 'top row)
    row))
