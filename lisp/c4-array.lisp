;;; c4-array.lisp: Connect-4 on an array. The model solution to Homework 6, part 2.
;;;
;;; A board is a 7 by 6 array, indexed by column and then row, with row 0 at the bottom.
;;; A cell is X, O or NIL. No function here changes the board that it is given.
;;;
;;; This file takes the place of both connect-4.lisp and q1.lisp, and needs neither:
;;; (load 'minimax) (load 'c4-array) (play)

(load 'c4lines)

;;; What the homework asks for

(defparameter *start* (make-array '(7 6) :initial-element nil)
  "The empty board.")

(defun getval (board column row)
  "Return the cell of BOARD at COLUMN and ROW: X, O or NIL."
  (aref board column row))

(defun print-c4-cell (cell)
  "Print CELL as one character. On a terminal, courselisp gives each player a colour."
  (case cell
    ((nil) (princ " "))
    #+courselisp (x (sys::write-coloured "X" :red))
    #+courselisp (o (sys::write-coloured "O" :yellow))
    (otherwise (princ cell))))

(defun print-board (board)
  "Print BOARD, with the column numbers below it."
  (format t "~%===============~%")
  (loop for row from 5 downto 0
        do (dotimes (column 7)
             (princ "|")
             (print-c4-cell (getval board column row)))
           (format t "|~%===============~%"))
  (format t " 0 1 2 3 4 5 6~%"))

(defun copy-board (board)
  "Return a new board with the same pieces as BOARD."
  (let ((copy (make-array '(7 6) :initial-element nil)))
    (dotimes (column 7 copy)
      (dotimes (row 6)
        (setf (aref copy column row) (aref board column row))))))

(defun legal-move? (board player i)
  "Return the row in which a piece dropped into column I would land.
Return NIL if that column is full, or if I is anything but 0 to 6."
  (declare (ignore player))
  (and (integerp i)
       (<= 0 i 6)
       (loop for row from 0 to 5
             unless (aref board i row) return row)))

(defun make-move (board player i)
  "Return a new board on which PLAYER has played in column I, or NIL if that is illegal."
  (let ((row (legal-move? board player i)))
    (when row
      (let ((next (copy-board board)))
        (setf (aref next i row) player)
        next))))

(defun check-line (board player line)
  "Return T if PLAYER holds every cell of LINE."
  (loop for coords in line
        always (eq (getval board (first coords) (second coords)) player)))

(defun won? (board player)
  "Return T if PLAYER has four in a line."
  (loop for line in *all-c4-lines*
        thereis (check-line board player line)))

;; In courselisp, a fast version that gives the same answers takes over.
#+courselisp (sys::attach-native 'won?)

(defun drawn? (board)
  "Return T if every column is full."
  (loop for column from 0 to 6
        always (aref board column 5)))

;;; The rest of what minimax.lisp needs

(defvar *max-depth* 4
  "How many moves ahead the machine looks, counting both sides' moves.")

(defun opposite (player)
  "Return the opponent of PLAYER."
  (if (eq player 'x) 'o 'x))

(defun movegen (board player)
  "Return the boards that PLAYER can reach in one move, from column 6 down to column 0."
  (loop for column from 6 downto 0
        for next = (make-move board player column)
        when next collect next))

(defun deep-enough (board depth)
  "Return true if the search should stop at BOARD, which is DEPTH moves ahead."
  (or (>= depth *max-depth*)
      (won? board 'x)
      (won? board 'o)
      (drawn? board)))

;;; The heuristic of Question 1

(defun get-element (board coords)
  "Return the cell of BOARD at COORDS, a list (column row): X, O or NIL."
  (getval board (first coords) (second coords)))

(defun getline (board player line)
  "Count the cells of LINE. Return a list: the empty ones, PLAYER's and the opponent's."
  (let ((cells (mapcar (lambda (coords) (get-element board coords)) line)))
    (list (count nil cells)
          (count player cells)
          (count (opposite player) cells))))

(defun line-score (board player line)
  "Say what LINE is worth to PLAYER: nothing if the opponent blocks it, and otherwise
more for each piece in it. Four in a line outweighs any sum of lesser lines."
  (let ((counts (getline board player line)))
    (if (zerop (third counts))
        (nth (second counts) '(0 1 2 4 1000))
        0)))

(defun board-value (board player)
  "Return the sum of PLAYER's scores over all the winning lines."
  (loop for line in *all-c4-lines*
        sum (line-score board player line)))

;; In courselisp, a fast version that gives the same answers takes over.
#+courselisp (sys::attach-native 'board-value)

(defun static (board player)
  "Say how good BOARD is for PLAYER: its value to PLAYER less its value to the opponent."
  (- (board-value board player)
     (board-value board (opposite player))))
