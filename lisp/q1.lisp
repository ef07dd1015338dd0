;;; q1.lisp: a heuristic for Connect-4. The model solution to Question 1.
;;; Load it after minimax.lisp and connect-4.lisp.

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
