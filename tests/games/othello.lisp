;;; Othello on a small board, where turns are often passed. A move is (row column), from 0.
;;; MOVEGEN is empty for a player who must pass. There is no STATIC, which is the entrant's.

(defparameter *size* 4)
(defvar *max-depth* 2)

(defparameter *start*
  (let ((board (make-array (list *size* *size*) :initial-element nil))
        (middle (/ *size* 2)))
    (setf (aref board (1- middle) (1- middle)) 'o
          (aref board middle middle) 'o
          (aref board (1- middle) middle) 'x
          (aref board middle (1- middle)) 'x)
    board))

(defun print-board (board)
  (dotimes (row *size*)
    (dotimes (column *size*)
      (princ (or (aref board row column) ".")))
    (terpri)))

(defun opposite (player)
  (if (eq player 'x) 'o 'x))

(defun flips-along (board player row column down across)
  "Return the squares that a disc at ROW and COLUMN turns over in one direction."
  (loop for r = (+ row down) then (+ r down)
        for c = (+ column across) then (+ c across)
        while (and (array-in-bounds-p board r c) (aref board r c))
        when (eq (aref board r c) player) return squares
        collect (list r c) into squares))

(defun flips (board player row column)
  (loop for down from -1 to 1
        append (loop for across from -1 to 1
                     append (flips-along board player row column down across))))

(defun make-move (board player move)
  (let ((squares (and (consp move)
                      (apply #'array-in-bounds-p board move)
                      (null (apply #'aref board move))
                      (apply #'flips board player move))))
    (when squares
      (let ((next (make-array (list *size* *size*))))
        (dotimes (index (array-total-size board))
          (setf (row-major-aref next index) (row-major-aref board index)))
        (dolist (square (cons move squares) next)
          (setf (apply #'aref next square) player))))))

(defun movegen (board player)
  (loop for row below *size*
        append (loop for column below *size*
                     when (make-move board player (list row column)) collect it)))

(defun lead (board player)
  "Return how many more discs PLAYER has than the opponent."
  (let ((squares (make-array (array-total-size board) :displaced-to board)))
    (- (count player squares) (count (opposite player) squares))))

(defun over? (board)
  (not (or (movegen board 'x) (movegen board 'o))))

(defun won? (board player)
  (and (over? board) (plusp (lead board player))))

(defun drawn? (board)
  (and (over? board) (zerop (lead board 'x))))

(defun deep-enough (board depth)
  (declare (ignore board))
  (>= depth *max-depth*))
