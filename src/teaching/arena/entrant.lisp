;;; What the arena asks of an entrant. Only the interface of minimax.lisp is used, so the
;;; entrant may have any kind of board.

(defun arena-choose-column (columns max-depth)
  "Search the position after the moves COLUMNS, of which X made the first.
Return the column chosen, and the number of evaluations that it took."
  (let ((board *start*)
        (player 'x))
    (dolist (column columns)
      (setq board (make-move board player column)
            player (opposite player)))
    (setq *max-depth* max-depth
          *static-evaluations* 0)
    (let ((next (minimax-a-b board 0 player)))
      (values (and next
                   (loop for column from 0 to 6
                         when (equalp next (make-move board player column))
                           return column))
              *static-evaluations*))))
