;; A local macro is expanded when the function is defined.
(defvar *mode* 1)
(defun middle () (macrolet ((mode () *mode*)) (mode)))
(setq *mode* 3)
(print (middle))
