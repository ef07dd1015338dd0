;;; c4-array.lisp: Homework 6, part 2, Connect Four on an array.
;;;
;;; Name:
;;; Student number:
;;;
;;; Findings:
;;;   Replace this with how you tested your functions, and what you found.
;;;
;;; A board is a 7 by 6 array, indexed by column and then row, with row 0 at the bottom.
;;; A cell is X, O or NIL. No function may change the board that it is given.
;;;
;;; To write a function, take the semicolons off its DEFUN and replace the dots.

;;; This defines *ALL-C4-LINES*: the 69 winning lines, each four lists (column row).
(load 'c4lines)

;;; The empty board.

;; (defparameter *start* ...)

;;; Print BOARD. Here X has played in column 3, and the top four rows are left out.
;;;   ===============
;;;   | | | | | | | |
;;;   ===============
;;;   | | | |X| | | |
;;;   ===============
;;;    0 1 2 3 4 5 6

;; (defun print-board (board)
;;   ...)

;;; Return a new array with the same pieces as BOARD.

;; (defun copy-board (board)
;;   ...)

;;; Return a copy of BOARD on which PLAYER has played in column I, or NIL if it is full.

;; (defun make-move (board player i)
;;   ...)

;;; Return T if PLAYER holds all four cells of one of *ALL-C4-LINES*, and otherwise NIL.

;; (defun won? (board player)
;;   ...)

;;; Return T if all 7 columns are full, and otherwise NIL.

;; (defun drawn? (board)
;;   ...)

;;; To (play) on your board, also define OPPOSITE, MOVEGEN, DEEP-ENOUGH and STATIC.
;;; The top of minimax.lisp says what each must do.
