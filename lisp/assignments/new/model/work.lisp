(defun total (numbers)
  "Return the sum of NUMBERS."
  (if (null numbers)
      0
      (+ (first numbers) (total (rest numbers)))))

(defun position-of-largest (numbers)
  "Return a position, from 0, at which NUMBERS has its largest element."
  (position (reduce #'max numbers) numbers))
