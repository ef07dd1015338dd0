;;; Integers that are wider than 32 bits, where a count or an index is usual.
(let ((wide (+ (expt 2 32) 1)))
  (print (list (isqrt 90000000000) (sqrt 90000000000) (expt 1 wide) (expt -1 wide)))
  (print (list (nth wide '(a b c)) (nthcdr wide '(a b c)) (butlast '(a b c) wide)))
  (print (list (logbitp wide 2) (ash 5 (- wide)) (remove 'a '(a a a) :count wide)))
  (print (loop repeat 100 thereis (> (random (expt 2 40)) wide)))
  (print (handler-case (aref #(a b c) wide) (error () :out-of-range)))
  (print (multiple-value-list (decode-universal-time (* 2 wide) 0))))
