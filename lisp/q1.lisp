;;; q1.lisp: a heuristic for Connect-4. The model solution to Question 1.
;;; Load it after minimax.lisp and connect-4.lisp.
;;;
;;; Part (vi). The deeper the search, the better the play, but the gains shrink while the cost
;;; grows about fourfold with each level. Against each other and a random mover, in 600
;;; games each, depths 1 to 6 score 35%, 52%, 55%, 67%, 68% and 72% (each within 4 points), for
;;; 6, 20, 99, 293, 1401 and 3903 evaluations a move. At depth 1 the machine takes a win but
;;; never sees the reply, so it does not know that it must block, and it drops 5% of its points
;;; even to the random mover. Depth 2 blocks an immediate threat. It becomes hard to beat at
;;; depth 4, the first at which it sees a double threat coming: that scores 79%, 68% and 60%
;;; against depths 1 to 3, and holds depths 5 and 6 to about even (46% and 50%). The figures
;;; come from:  courselisp arena q1.lisp --depths 1-6 --games 100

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
