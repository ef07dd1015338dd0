;;; explain.lisp: look inside a search.
;;;
;;;   (why *start* 'x)                  each move's score, and what the search expects
;;;   (why (position-after '(3 3)) 'x)  the same, after X and then O have played in column 3
;;;   (draw-search "tree.html" (minimax-a-b *start* 0 'x))   the search, as a page
;;;
;;; The work is done in the two files below, under longer names. If you have a WHY of your
;;; own, courselisp leaves it alone, and MINIMAX-WHY still works.

(load 'minimax-why :verbose nil)
(load 'search-picture :verbose nil)

(defun why (board player)
  "Print the score of each of PLAYER's moves from BOARD, and what the search expects."
  (minimax-why board player))

(defun position-after (moves)
  "Return the position after the list of MOVES, of which X makes the first."
  (minimax-position-after moves))

(defmacro draw-search (file form)
  "Evaluate FORM, which runs a search, and draw that search as a web page in FILE."
  (list 'search-picture file form))
