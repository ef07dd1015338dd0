;;; q1.lisp: Question 1, a heuristic for Connect-4.
;;;
;;; Name:
;;; Student number:
;;;
;;; Findings:
;;;   Replace this with a short paragraph for part (vi): how does *max-depth* (1 included)
;;;   affect the quality of play, and from which depth is the machine hard to beat?
;;;   To measure it, run:  courselisp arena --perfect q1.lisp --depths 1-6
;;;
;;; Put only the five functions below, and any helpers of theirs, in this file. Try it with:
;;;
;;;   (load 'minimax) (load 'connect-4) (load 'q1) (play)
;;;
;;; A board is a list of 7 columns, each a list of 6 cells (X, O or NIL), bottom first.
;;; A coordinate is (column row), from 0. A line is a list of four coordinates.
;;; connect-4.lisp gives you (getval board column row), (opposite player) and *all-c4-lines*.
;;; The examples use this board:
;;;
;;;   (defparameter *test-board*
;;;     '((nil nil nil nil nil nil) (o nil nil nil nil nil) (x nil nil nil nil nil)
;;;       (x x o nil nil nil) (o o x nil nil nil) (nil nil nil nil nil nil)
;;;       (nil nil nil nil nil nil)))
;;;
;;; To write a function, take the semicolons off its DEFUN and replace the dots.

;;; Return the cell at COORDS.
;;;   (get-element *test-board* '(3 2))  =>  O

;; (defun get-element (board coords)
;;   ...)

;;; Return three counts for LINE: its empty cells, PLAYER's and the opponent's.
;;;   (getline *test-board* 'x '((3 0) (3 1) (3 2) (3 3)))  =>  (1 2 1)

;; (defun getline (board player line)
;;   ...)

;;; Return 0 if the opponent is in LINE, and otherwise 0, 1, 2, 4 or 1000 for 0 to 4 pieces.
;;;   (line-score *test-board* 'x '((2 0) (3 1) (4 2) (5 3)))  =>  4

;; (defun line-score (board player line)
;;   ...)

;;; Return the sum of LINE-SCORE over *ALL-C4-LINES*.
;;;   (board-value *test-board* 'x)  =>  14

;; (defun board-value (board player)
;;   ...)

;;; Return PLAYER's BOARD-VALUE less the opponent's.
;;;   (static *test-board* 'x)  =>  2

;; (defun static (board player)
;;   ...)
