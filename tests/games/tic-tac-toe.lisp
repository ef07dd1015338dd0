;;; Tic-tac-toe. A position is a list of nine squares, and a move is a square's number, from 1.

(defparameter *start* (make-list 9))
(defvar *max-depth* 2)

(defparameter *lines* '((0 1 2) (3 4 5) (6 7 8) (0 3 6) (1 4 7) (2 5 8) (0 4 8) (2 4 6)))

(defun print-board (board)
  (format t "~{~{~:[.~;~:*~a~]~}~%~}"
          (list (subseq board 0 3) (subseq board 3 6) (subseq board 6))))

(defun opposite (player)
  (if (eq player 'x) 'o 'x))

(defun make-move (board player square)
  (when (and (typep square '(integer 1 9)) (null (nth (1- square) board)))
    (append (subseq board 0 (1- square)) (list player) (nthcdr square board))))

(defun movegen (board player)
  (loop for square from 1 to 9
        when (make-move board player square) collect it))

(defun won? (board player)
  (some (lambda (line) (every (lambda (index) (eq (nth index board) player)) line))
        *lines*))

(defun drawn? (board)
  (notany #'null board))

(defun deep-enough (board depth)
  (or (>= depth *max-depth*) (won? board 'x) (won? board 'o)))

(defun static (board player)
  (cond ((won? board player) 1)
        ((won? board (opposite player)) -1)
        (t 0)))
