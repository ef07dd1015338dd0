;; A function keeps the expansion of a macro whose name has since become a function.
(defmacro early (form) `(- ,form 1))
(defun middle (n) (early n))
(defun early (n) (* n 100))
(print (middle 5))
