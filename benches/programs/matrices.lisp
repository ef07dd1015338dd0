;;; Float arrays: a small neural network learns XOR, and a plate cools by relaxation.
;;; Results are rounded, since Lisps differ in the last digit of a float.

(defvar *seed* 11)

(defun next-weight ()
  (setf *seed* (mod (+ (* *seed* 1103515245) 12345) 2147483648))
  (- (/ (mod (floor *seed* 65536) 1000) 500d0) 1d0))

(defun random-matrix (rows columns)
  (let ((matrix (make-array (list rows columns))))
    (dotimes (i rows matrix)
      (dotimes (j columns)
        (setf (aref matrix i j) (next-weight))))))

(defun squash (x)
  (/ x (+ 1d0 (abs x))))

(defun layer (weights inputs)
  (let ((outputs (make-array (array-dimension weights 0))))
    (dotimes (i (length outputs) outputs)
      (let ((sum (aref weights i (length inputs))))
        (dotimes (j (length inputs))
          (incf sum (* (aref weights i j) (aref inputs j))))
        (setf (aref outputs i) (squash sum))))))

(defun adjust (weights row inputs change)
  (incf (aref weights row (length inputs)) change)
  (dotimes (j (length inputs))
    (incf (aref weights row j) (* change (aref inputs j)))))

(defun slope (output)
  (let ((gap (- 1d0 (abs output))))
    (* gap gap)))

(defun train (hidden top inputs target)
  (let* ((middle (layer hidden inputs))
         (output (aref (layer top middle) 0))
         (change (* 0.2d0 (- target output) (slope output))))
    (dotimes (i (length middle))
      (adjust hidden i inputs (* change (aref top 0 i) (slope (aref middle i)))))
    (adjust top 0 middle change)
    output))

(let ((hidden (random-matrix 8 3))
      (top (random-matrix 1 9))
      (examples '((#(-1d0 -1d0) -0.5d0) (#(-1d0 1d0) 0.5d0) (#(1d0 -1d0) 0.5d0) (#(1d0 1d0) -0.5d0))))
  (dotimes (epoch 6000)
    (loop for (inputs target) in examples do (train hidden top inputs target)))
  (format t "outputs ~a~%"
          (loop for (inputs target) in examples
                collect (round (* 100 (train hidden top inputs target))))))

(let ((plate (make-array '(50 50) :element-type 'single-float :initial-element 0.0)))
  (dotimes (j 50)
    (setf (aref plate 0 j) 100.0))
  (dotimes (sweep 600)
    (loop for i from 1 below 49
          do (loop for j from 1 below 49
                   do (setf (aref plate i j)
                            (* 0.25 (+ (aref plate (1- i) j) (aref plate (1+ i) j)
                                       (aref plate i (1- j)) (aref plate i (1+ j)) 0.001))))))
  (format t "centre ~a~%" (round (aref plate 25 25))))
