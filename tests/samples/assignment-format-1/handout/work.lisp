;;; Replace each NIL with your answer. To check your work, run: courselisp test .

(defun total (numbers)
  "Return the sum of NUMBERS. Use recursion, and not REDUCE, APPLY or LOOP."
  nil)

(defun position-of-largest (numbers)
  "Return a position, from 0, at which NUMBERS has its largest element."
  nil)
