;;; What the arena asks of the referee, which has the game's file and no entrant's.

(load 'minimax-why :verbose nil)

(defun arena-legal-moves (pos player)
  "Return PLAYER's moves from POS. Numbers are in order, whatever the order of MOVEGEN."
  (let* ((successors (movegen pos player))
         (moves (loop for move in (minimax-moves-to successors pos player)
                      for next in successors
                      for number from 1
                      collect (cond (move)
                                    ((minimax-same? next pos) 'pass)
                                    (t (intern (format nil "NO.~d" number)))))))
    (if (every #'realp moves) (sort moves #'<) moves)))

(defun arena-state (moves)
  "Return X or O if that player has won after MOVES, or else the list of the legal moves.
It is empty if the game is drawn. A player who cannot move passes, unless neither can."
  (multiple-value-bind (pos player) (arena-position moves)
    (arena-quietly
     (cond ((won? pos (opposite player)) (opposite player))
           ((won? pos player) player)
           ((drawn? pos) '())
           ((arena-legal-moves pos player))
           ((movegen pos (opposite player)) '(pass))))))

(defun arena-show (moves)
  (print-board (arena-position moves)))
