;;; A macro and a handler run a hot function with floats while its machine code is waiting for
;;; MACROEXPAND-1. They then make objects that would take the place of anything freed.
(defun g () 1)
(defvar *nested* nil)

(defun f (x form)
  (macroexpand-1 form)
  (if (< x 0) nil #'g))

(defun disturb (number)
  (when *nested*
    (dotimes (i 20000) (f number nil))
    (dotimes (i 60) (make-symbol "BBBBBBBBBBBBBBBB"))))

(defmacro plain () (disturb 1.5))
(defmacro signalling () (signal "a condition"))

(defun wrong-results (form)
  (loop for i to 100000
        do (setq *nested* (= i 100000))
        count (not (eq (f 1 (and *nested* form)) #'g))))

(print (wrong-results '(plain)))
(handler-bind ((condition (lambda (condition) (declare (ignore condition)) (disturb 1.5d0))))
  (print (wrong-results '(signalling))))
