;;; Fills and searches an EQUAL table and an EQ table, whose keys the collector moves.
(let ((keys (loop for i below (parse-integer (first *args*)) collect (list (floor i 1000) i))))
  (dolist (test '(equal eq))
    (let ((table (make-hash-table :test test)))
      (dolist (key keys)
        (setf (gethash key table) (list key)))
      (print (count-if (lambda (key) (gethash key table)) keys)))))
