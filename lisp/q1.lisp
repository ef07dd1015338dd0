;;; q1.lisp: a heuristic for Connect-4. The model solution to Question 1.
;;; Load it after minimax.lisp and connect-4.lisp.
;;;
;;; Part (vi). The deeper the search, the better the play, but each level costs about four
;;; times the last. On 1,200 solved positions, depths 1 to 6 keep the true result in 68%, 70%,
;;; 75%, 80%, 81% and 83% (each within 3 points), against 26% for a random mover, for 6, 24,
;;; 116, 395, 1691 and 5445 evaluations a move. At depth 1 the machine takes a win but never
;;; sees the reply, so it misses a third of the blocks that it must make, and depth 2 none. It
;;; becomes hard to beat at depth 4, the first at which it sees a double threat coming. Depth 4
;;; is clearly better than 3, and 6 than 4, while 5 cannot be told from either. The gain is in
;;; the end game (from 70% to 93%): in the opening, six moves are too few to see the result, and
;;; the score stays near 70%. The figures come from:
;;;
;;;   courselisp arena --perfect q1.lisp --depths 1-6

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
