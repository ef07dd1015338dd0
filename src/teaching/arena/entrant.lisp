;;; What the arena asks of an entrant. Only the interface of minimax.lisp is used, so the
;;; entrant may have any kind of board.

(defun arena-load (file)
  "Load FILE. Return T if it has brought a heuristic or a search of its own."
  (flet ((definitions ()
           (mapcar #'fdefinition (remove-if-not #'fboundp '(static minimax-a-b)))))
    (let ((before (definitions)))
      (arena-quietly (load file))
      (not (equal before (definitions))))))

(defun arena-looks-same (a b)
  "Return true if A and B are the same position. EQUALP cannot look inside an object."
  (flet ((text (pos)
           (with-output-to-string (*standard-output*)
             (print-board pos))))
    (or (equalp a b)
        (and (typep a 'standard-object) (typep b 'standard-object) (string= (text a) (text b))))))

(defun arena-choose (moves legal-moves max-depth)
  "Search the position after MOVES. Return the index of the one of LEGAL-MOVES that is chosen,
and the number of evaluations that it took."
  (multiple-value-bind (pos player) (arena-position moves)
    (setq *max-depth* max-depth
          *static-evaluations* 0)
    (arena-quietly
     (let ((next (minimax-a-b pos 0 player)))
       (values (and next
                    (position-if (lambda (move) (arena-looks-same next (arena-play pos player move)))
                                 legal-moves))
               *static-evaluations*)))))
