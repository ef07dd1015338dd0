;;; c4lines.lisp: every way to get four in a line at Connect-4.
;;;
;;; The board has 7 columns of 6 cells. A coordinate is (column row), counted from 0,
;;; with row 0 at the bottom.

(defun c4-lines-in-direction (across up)
  "Return the lines that fit on the board and go ACROSS columns and UP rows at each step."
  (loop for column from 0 to 6
        append (loop for row from 0 to 5
                     when (and (<= 0 (+ column (* 3 across)) 6)
                               (<= 0 (+ row (* 3 up)) 5))
                       collect (loop for steps from 0 to 3
                                     collect (list (+ column (* steps across))
                                                   (+ row (* steps up)))))))

(defparameter *all-c4-lines*
  (append (c4-lines-in-direction 0 1)    ; 21 vertical
          (c4-lines-in-direction 1 0)    ; 24 horizontal
          (c4-lines-in-direction 1 1)    ; 12 rising
          (c4-lines-in-direction 1 -1))  ; 12 falling
  "The 69 winning lines, each a list of four coordinates.")
