;;;; Runs generated programs, each after a line that tells their outputs apart.

(defvar *counter*)

(defun error-kind (condition)
  "What two Lisps should agree on about CONDITION."
  (find-if (lambda (type) (typep condition type))
           '(division-by-zero floating-point-overflow floating-point-underflow
             type-error control-error error)))

(defun enter-new-package ()
  "Have the next program read into a package of its own, so that its definitions reach no other."
  (setq *package* (make-package (gensym "PROGRAM") :use '("COMMON-LISP")))
  (import '(*counter* *turns* out enter-new-package run-program)))

(defun run-program (form)
  (format t "~%=====~%")
  (setq *counter* 0)
  (prin1 (handler-case (catch 'out (eval form))
           (error (condition) (error-kind condition))))
  (finish-output))

