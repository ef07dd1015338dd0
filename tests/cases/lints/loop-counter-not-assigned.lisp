(defun count-down (n)
  (loop while (> n 0)
        do (print n)))

(defun count-up (limit)
  (let ((i 0))
    (loop
      (when (>= i limit) (return i))
      (print i))))
