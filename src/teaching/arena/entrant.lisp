;;; What the arena asks of an entrant. Only the interface of minimax.lisp is used, so the
;;; entrant may have any kind of board.

(defmacro arena-quietly (form)
  "Evaluate FORM, and throw away what it prints."
  `(let* ((*standard-output* (make-broadcast-stream))
          (*trace-output* *standard-output*))
     ,form))

(defun arena-load (file)
  "Load FILE. Return T if it has brought a heuristic or a search of its own."
  (flet ((definitions ()
           (mapcar #'fdefinition '(static minimax-a-b))))
    (let ((before (definitions)))
      (arena-quietly (load file))
      (not (equal before (definitions))))))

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
    (let ((next (arena-quietly (minimax-a-b board 0 player))))
      (values (and next
                   (loop for column from 0 to 6
                         when (equalp next (make-move board player column))
                           return column))
              *static-evaluations*))))
