;;; What a move is, for the referee and for the entrants. It is what a player would type, if
;;; MAKE-MOVE takes such a thing. Otherwise NO.3 is MOVEGEN's third, and PASS gives up the turn.

(defmacro arena-quietly (form)
  "Evaluate FORM, and throw away what it prints."
  `(let* ((*standard-output* (make-broadcast-stream))
          (*trace-output* *standard-output*))
     ,form))

;; An entrant may replace MOVEGEN with one that has another order, so the game's is kept.
(defvar *arena-movegen* (fdefinition 'movegen))

(defun arena-play (pos player move)
  "Return the position after PLAYER makes MOVE."
  (let ((name (if (symbolp move) (symbol-name move) "")))
    (cond ((string= name "PASS") pos)
          ((eql (mismatch "NO." name) 3)
           (nth (1- (parse-integer name :start 3)) (funcall *arena-movegen* pos player)))
          (t (make-move pos player move)))))

(defun arena-position (moves)
  "Return the position after MOVES, of which X makes the first, and the player who is to move."
  (let ((pos *start*)
        (player 'x))
    (dolist (move moves (values pos player))
      (setq pos (arena-quietly (arena-play pos player move))
            player (opposite player)))))
