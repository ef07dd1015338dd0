;;; explain.lisp: look inside a run or a search.
;;;
;;;   (why *start* 'x)                  each move's score, and what the search expects
;;;   (why (position-after '(3 3)) 'x)  the same, after X and then O have played in column 3
;;;   (draw-search "tree.html" (minimax-a-b *start* 0 'x))   the search, as a page
;;;   (draw-search "bfs.html" (solve *puzzle*) :successors 'next-states)   a search of your own
;;;   (draw-run "run.html" (flatten '(a (b c))))             any run, step by step
;;;
;;; The work is done in other files, under longer names. If you have a WHY of your
;;; own, courselisp leaves it alone, and MINIMAX-WHY still works.

(load 'minimax-why :verbose nil)
(load 'search-picture :verbose nil)

(defun why (board player)
  "Print the score of each of PLAYER's moves from BOARD, and what the search expects."
  (minimax-why board player))

(defun position-after (moves)
  "Return the position after the list of MOVES, of which X makes the first."
  (minimax-position-after moves))

(defmacro draw-search (file form &key successors printer)
  "Evaluate FORM, which runs a search, and draw that search as a web page in FILE. For a search
of your own, SUCCESSORS names the function that expands a state, and PRINTER may print one."
  `(search-picture ,file ,form :successors ,successors :printer ,printer))

(defmacro draw-run (file form)
  "Evaluate FORM, and draw its steps, its calls and its data as a web page in FILE."
  `(run-picture ,file ,form))
