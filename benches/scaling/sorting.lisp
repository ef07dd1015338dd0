;;; Sorts a list and a vector with a predicate of the program's own.
(let ((numbers (loop repeat (parse-integer (first *args*)) collect (random 1000000000))))
  (print (length (sort (coerce numbers 'vector) (lambda (a b) (< a b)))))
  (print (length (sort numbers (lambda (a b) (< a b))))))
