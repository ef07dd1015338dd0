;;; K-means and nearest neighbours on lists of floats, and Q-learning in a hash table.

(defvar *seed* 3)

(defun next-random (n)
  (setf *seed* (mod (+ (* *seed* 1103515245) 12345) 2147483648))
  (mod (floor *seed* 65536) n))

(defun distance (a b)
  (sqrt (reduce #'+ (mapcar (lambda (x y) (expt (- x y) 2)) a b))))

(defun nearest (point centres)
  (let ((best nil) (least most-positive-single-float))
    (dolist (centre centres best)
      (let ((own (distance point centre)))
        (when (< own least)
          (setf best centre least own))))))

(defun centroid (points)
  (mapcar (lambda (sum) (/ sum (length points))) (apply #'mapcar #'+ points)))

(defun improve (centres points)
  (let ((groups (mapcar #'list centres)))
    (dolist (point points)
      (push point (cdr (assoc (nearest point centres) groups))))
    (mapcar (lambda (group) (centroid (or (cdr group) group))) groups)))

(let* ((points (loop for i below 1200
                     collect (loop repeat 4
                                   collect (+ (* 40.0 (mod i 8)) (/ (next-random 1000) 100.0)))))
       (centres (subseq points 0 8)))
  (dotimes (i 30)
    (setf centres (improve centres points)))
  (print (mapcar (lambda (centre) (round (first centre))) centres)))

(defparameter *actions* '((0 . 1) (1 . 0) (0 . -1) (-1 . 0)))
(defparameter *q* (make-hash-table :test 'equal))

(defun q (state action)
  (gethash (list state action) *q* 0.0))

(defun best-value (state)
  (loop for action in *actions* maximize (q state action)))

(dotimes (episode 300)
  (do ((state '(0 0)))
      ((equal state '(7 7)))
    (let* ((action (nth (next-random 4) *actions*))
           (next (list (max 0 (min 7 (+ (first state) (car action))))
                       (max 0 (min 7 (+ (second state) (cdr action))))))
           (reward (if (equal next '(7 7)) 100 -1)))
      (incf (gethash (list state action) *q* 0.0)
            (* 0.5 (- (+ reward (* 0.9 (best-value next))) (q state action))))
      (setf state next))))
(print (round (best-value '(0 0))))
