;;; connect-4.lisp: the rules of Connect-4, for minimax.lisp to play.
;;;
;;; X and O take turns to drop a piece into the lowest free cell of a column, and four in
;;; a line wins. A board is a list of 7 columns. A column is a list of 6 cells, bottom
;;; first. A cell is X, O or NIL. No function here changes the board that it is given.

(load 'c4lines)

;;; Boards

(defun c4-board? (object)
  "Return true if OBJECT has the shape of a board."
  (flet ((list-of? (length item) (eql (ignore-errors (list-length item)) length)))
    (and (list-of? 7 object)
         (every (lambda (column) (list-of? 6 column)) object))))

;; In courselisp, your own version of anything in this file stays in place. But the functions
;; of another game would not fit these boards, so to load this file is to leave that game.
(when (and (boundp '*start*) (not (c4-board? (symbol-value '*start*))) (fboundp 'make-move))
  (makunbound '*start*)
  (mapc #'fmakunbound '(getval opposite legal-move? make-move movegen check-line won? drawn?
                        deep-enough print-c4-cell print-board))
  #+courselisp (sys::write-note ";; Connect-4 takes the place of the game that was loaded."))

(defparameter *empty-board*
  (loop repeat 7 collect (make-list 6))
  "The board with no pieces on it.")

(defparameter *start* *empty-board*
  "The board on which a game begins.")

(defun getval (board column row)
  "Return the cell of BOARD at COLUMN and ROW: X, O or NIL."
  (nth row (nth column board)))

(defun opposite (player)
  "Return the opponent of PLAYER."
  (if (eq player 'x) 'o 'x))

;;; Moves

(defun get-next-blank (column-list)
  "Return the lowest free row of COLUMN-LIST, or NIL if it is full."
  (position nil column-list))

(defun legal-move? (board player move)
  "Return the row in which a piece dropped into column MOVE would land.
Return NIL if that column is full, or if MOVE is anything but 0 to 6."
  (declare (ignore player))
  (and (integerp move)
       (<= 0 move 6)
       (get-next-blank (nth move board))))

(defun make-move (board player move)
  "Return a new board on which PLAYER has played in column MOVE, or NIL if that is illegal."
  (let ((row (legal-move? board player move)))
    (when row
      (let ((next (copy-tree board)))
        (setf (nth row (nth move next)) player)
        next))))

(defun movegen (board player)
  "Return the boards that PLAYER can reach in one move, from column 6 down to column 0."
  (loop for column from 6 downto 0
        for next = (make-move board player column)
        when next collect next))

;;; The end of the game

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
  (loop for column-list in board
        never (get-next-blank column-list)))

;;; The search

(defvar *max-depth* 4
  "How many moves ahead the machine looks, counting both sides' moves.")

(defun deep-enough (board depth)
  "Return true if the search should stop at BOARD, which is DEPTH moves ahead."
  (or (>= depth *max-depth*)
      (won? board 'x)
      (won? board 'o)
      (drawn? board)))

(unless (fboundp 'static)
  (defun static (board player)
    "Say how good BOARD is for PLAYER. This one has no opinion: write a better one."
    (declare (ignore board player))
    0))

;;; Printing

(defun print-c4-cell (cell)
  "Print CELL as one character. On a terminal, courselisp gives each player a colour."
  (case cell
    ((nil) (princ " "))
    #+courselisp (x (sys::write-coloured "X" :red))
    #+courselisp (o (sys::write-coloured "O" :yellow))
    (otherwise (princ cell))))

(defun print-board (board)
  "Print BOARD, with the column numbers below it."
  (format t "~%---------------~%")
  (loop for row from 5 downto 0
        do (dotimes (column 7)
             (princ "|")
             (print-c4-cell (getval board column row)))
           (format t "|~%---------------~%"))
  (format t " 0 1 2 3 4 5 6 ~%~%"))
