;;; A local macro may put one form in several places. Each keeps the expansion that it was
;;; defined with, and each means what the local macros around it say.

(defvar *mode* 1)
(defmacro early (form) `(- ,form 1))

(defun copied (n)
  (macrolet ((twice (form) `(list ,form ,form)))
    (append (twice (early n))
            (twice (macrolet ((mode () *mode*)) (mode))))))

(defun reinterpreted ()
  (macrolet ((both-ways (form)
               `(list (macrolet ((which () 1)) ,form) (macrolet ((which () 2)) ,form))))
    (both-ways (which))))

(defmacro early (form) `(* ,form 100))
(setq *mode* 2)
(print (copied 5))
(print (reinterpreted))
