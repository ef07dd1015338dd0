;;; What is remembered about one call must not answer for another that only looks like it.

(defmacro often (form)
  `(let ((last nil))
     (dotimes (turn 3000 (print last))
       (setq last ,form))))

(defstruct box contents)
(defclass piece () ((side :initarg :side :initarg :colour :initform 'red :reader side)))
(defclass king (piece) ((moves :initarg :moves :allocation :class :initform 0 :reader moves)))
(defvar *chosen* (make-instance 'piece))

(defmethod kind (thing) (declare (ignorable thing)) 'other)
(defmethod kind ((thing (eql 3))) 'three)
(defmethod kind ((thing (eql :up))) 'up)
(defvar *things*
  (list 3 4 :up :down nil #\a 3.0 3d0 (make-box :contents 3) (make-box :contents :up) *chosen*
        (make-instance 'piece)))
(often (mapcar #'kind *things*))

(defmethod kind ((thing symbol)) 'symbol)
(defmethod kind ((thing piece)) 'piece)
(often (mapcar #'kind *things*))

(defmethod kind ((thing (eql *chosen*))) 'chosen)
(defmethod kind ((thing (eql 3d0))) 'double)
(often (mapcar #'kind *things*))

(defmethod move ((mover piece) way) (declare (ignorable way)) 'stays)
(defmethod move ((mover king) (way (eql :up))) 'climbs)
(often (loop for mover in (list *chosen* (make-instance 'king))
             append (list (move mover :up) (move mover :down))))

;;; Making instances

(often (list (side (make-instance 'piece))
             (side (make-instance 'piece :colour 'blue :side 'green))
             (side (make-instance 'piece :size 1 :allow-other-keys t))
             (moves (make-instance 'king :moves 7))
             (moves (make-instance 'king))))
(print (handler-case (make-instance 'piece :size 1) (error () 'unknown-initarg)))
(print (handler-case (apply #'make-instance 'piece '(:side)) (error () 'odd-initargs)))
(defmethod initialize-instance :after ((new king) &key) (setf (slot-value new 'side) 'gold))
(often (list (side (make-instance 'piece)) (side (make-instance 'king))))

;;; An array that changes its kind of storage while a loop is reading it

(defvar *grid* (make-array '(2 2) :adjustable t :initial-element 1))
(defun corner (grid) (aref grid 1 1))
(often (corner *grid*))
(adjust-array *grid* '(2 2) :displaced-to (vector 1 2 3 4 5) :displaced-index-offset 1)
(often (corner *grid*))
(often (corner (make-array '(2 2) :element-type 'character :initial-element #\x)))
(often (corner (make-array '(2 2) :element-type 'bit :initial-element 1)))
