;;; Old-style AI code: a map kept in property lists, searched with special variables.

(defvar *towns* (loop for i below 120 collect (intern (format nil "TOWN-~a" i))))
(defparameter *seed* 5)
(defvar *goal*)
(defvar *depth* 0)
(defvar *path* nil)
(defvar *best*)
(defparameter *steps* 0)

(defun next-random (n)
  (setq *seed* (mod (+ (* *seed* 1103515245) 12345) 2147483648))
  (mod (floor *seed* 65536) n))

(defun connect (a b miles)
  (push (cons b miles) (get a 'roads))
  (push (cons a miles) (get b 'roads)))

(dolist (town *towns*)
  (setf (get town 'kind) 'town (get town 'visits) 0 (get town 'roads) '()))

(dolist (town *towns*)
  (dotimes (i 2)
    (connect town (nth (next-random 120) *towns*) (+ 10 (next-random 90)))))

(defun explore (town miles)
  (incf *steps*)
  (incf (get town 'visits))
  (cond ((>= miles (getf *best* :miles)) nil)
        ((eq town *goal*) (setq *best* (list :path *path* :miles miles)))
        ((or (> *depth* 7) (member town *path*)) nil)
        (t (let ((*depth* (1+ *depth*))
                 (*path* (cons town *path*)))
             (dolist (road (get town 'roads))
               (explore (car road) (+ miles (cdr road))))))))

(defun shortest (from to)
  (let ((*goal* to)
        (*best* (list :path nil :miles 10000)))
    (explore from 0)
    (getf *best* :miles)))

(format t "miles ~a~%" (loop for from in *towns*
                             sum (loop repeat 6 sum (shortest from (nth (next-random 120) *towns*)))))
(format t "steps ~a, busiest ~a~%" *steps* (loop for town in *towns* maximize (get town 'visits)))
