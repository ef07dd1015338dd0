;;; TRACE shows each call and its values, and UNTRACE stops it.
(defun fact (n)
  (if (zerop n) 1 (* n (fact (1- n)))))

(defun halves (n)
  (floor n 2))

(print (trace fact halves))
(fact 2)
(halves 7)
(format t "~s~%" (untrace fact))
(print (fact 3))
(print (trace))
(format t "~&~s~%" (untrace))
