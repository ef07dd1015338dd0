;; A global macro is expanded when the function is defined, inside a MACROLET too.
(defmacro scale (form) `(* 2 ,form))
(defun middle (n) (macrolet ((unused () 0)) (scale n)))
(defmacro scale (form) `(* 10 ,form))
(print (middle 1))
