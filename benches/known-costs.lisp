;;; Three functions whose costs are as 1 to 3 to 6, to check the profiler against.

(defmacro work (units)
  `(let ((sum 0))
     (dotimes (i (* ,units 100000) sum)
       (setq sum (mod (+ sum i) 1009)))))

(defun tenth-of-the-time () (work 1))
(defun three-tenths () (work 3))
(defun six-tenths () (work 6))

(dotimes (round 200)
  (tenth-of-the-time)
  (three-tenths)
  (six-tenths))
