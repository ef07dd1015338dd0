;;; minimax.lisp: game-tree search, and a game against the machine.
;;;
;;; It plays any game between X and O that defines these:
;;;
;;;   *start*                      the first position
;;;   (print-board pos)            shows a position
;;;   (movegen pos player)         the positions that PLAYER can move to
;;;   (make-move pos player move)  a new position after a typed move, or NIL if it is illegal
;;;   (opposite player)            the other player
;;;   (won? pos player)            true if PLAYER has won
;;;   (drawn? pos)                 true if the game is drawn
;;;   (deep-enough pos depth)      true where the search should stop
;;;   (static pos player)          a number: the higher, the better POS is for PLAYER
;;;
;;; The searches are in negamax form. A score is always from the side of the player to
;;; move, so a move is worth the negative of the score that it leaves the opponent.

(defvar *static-evaluations* 0
  "How many leaves the searches have scored.")

(defparameter *minimax-infinity* 99999
  "A score beyond any that STATIC gives.")

;;; Searching

(defun minimax-successors (pos depth player)
  "Return the positions to search below POS. A leaf has none."
  (if (deep-enough pos depth)
      '()
      (movegen pos player)))

(defun minimax-leaf-score (pos player)
  "Return the static score of POS for PLAYER, and count the evaluation."
  (incf *static-evaluations*)
  (let ((score (static pos player)))
    (unless (realp score)
      (error "STATIC must return a number, but it returned ~s for ~a." score player))
    score))

(defun minimax (pos depth player)
  "Search every line of play from POS, which is DEPTH moves ahead, with PLAYER to move.
Return (score . best-position), or (score) at a leaf. Of equal moves the first is kept."
  (let ((successors (minimax-successors pos depth player)))
    (if (null successors)
        (list (minimax-leaf-score pos player))
        (let ((best (cons (- *minimax-infinity*) (first successors))))
          (dolist (next successors best)
            (let ((score (- (car (minimax next (1+ depth) (opposite player))))))
              (when (> score (car best))
                (setq best (cons score next)))))))))

(defun minimax-in-window (pos depth player alpha beta)
  "Return the score of POS for PLAYER and, as a second value, the best next position.
PLAYER is already sure of ALPHA by another line of play, and the opponent can already
hold PLAYER to BETA. Once ALPHA reaches BETA, the remaining moves cannot matter."
  (let ((successors (minimax-successors pos depth player)))
    (if (null successors)
        (minimax-leaf-score pos player)
        (let ((best (first successors))
              (opponent (opposite player)))
          (dolist (next successors)
            (let ((score (- (minimax-in-window next (1+ depth) opponent (- beta) (- alpha)))))
              (when (> score alpha)
                (setq alpha score
                      best next))
              (when (>= alpha beta)
                (return))))
          (values alpha best)))))

(defun minimax-a-b (pos depth player)
  "Return the position that MINIMAX would choose, found with fewer evaluations by
alpha-beta pruning. Return NIL at a leaf."
  (nth-value 1 (minimax-in-window pos depth player (- *minimax-infinity*) *minimax-infinity*)))

;;; Playing

;; This reads the human's moves, and loads Connect-4 if no game is defined.
(load 'minimax-prompt :verbose nil)

(defun minimax-machine-move (pos player)
  "Return the position after the machine moves for PLAYER."
  (finish-output)
  (or (minimax-a-b pos 0 player)
      (error "The game is not over, but the search found no move for ~a. ~
              Is DEEP-ENOUGH true at depth 0, or MOVEGEN empty?"
             player)))

(defun minimax-game-over? (pos)
  "Return true if POS is won or drawn."
  (or (won? pos 'x) (won? pos 'o) (drawn? pos)))

(defun minimax-announce-result (pos x-wins o-wins)
  "Show the final position POS, and then X-WINS, O-WINS or that the game is drawn."
  (format t "Final position: ~%")
  (minimax-show-board pos)
  (format t "~a~%" (cond ((won? pos 'x) x-wins)
                         ((won? pos 'o) o-wins)
                         (t "Drawn."))))

(defun minimax-play-from (pos)
  "Play on from POS, human first. Return the final position, or NIL if the human leaves."
  (loop until (minimax-game-over? pos)
        do (minimax-show-board pos)
           (setq pos (minimax-human-move pos))
        while (and pos (not (minimax-game-over? pos)))
        do (minimax-show-board pos)
           (setq pos (minimax-machine-move pos 'o))
           (unless (minimax-game-over? pos)
             (format t "My move: ~%")))
  pos)

(defun minimax-self-play-from (pos)
  "Let the machine play on from POS for both sides, X first. Return the final position."
  (loop until (minimax-game-over? pos)
        do (print-board pos)
           (format t "~a X move: " *static-evaluations*)
           (setq pos (minimax-machine-move pos 'x))
        until (minimax-game-over? pos)
        do (print-board pos)
           (setq pos (minimax-machine-move pos 'o))
           (unless (minimax-game-over? pos)
             ;; A zero, not the letter O: students' recorded games have it so.
             (format t "~a 0 move: " *static-evaluations*)))
  pos)

(defun minimax-run-game (game)
  "Call the function GAME, and return the number of static evaluations that it makes."
  (minimax-with-game
   (lambda ()
     (minimax-name-static)
     (setq *static-evaluations* 0)
     (funcall game)
     *static-evaluations*)))

(defun play (&optional machine-first?)
  "Play a game in which you are X and the machine is O. Return the number of static
evaluations, which each prompt also shows."
  (minimax-run-game
   (lambda ()
     (minimax-offer-commands)
     (let ((*minimax-history* (if machine-first? (list *start*) '())))
       (minimax-play-out
        (lambda ()
          (minimax-note-position *start* (if machine-first? :machine :human))
          (minimax-play-from (if machine-first? (minimax-machine-move *start* 'o) *start*))))))))

(defun self-play ()
  "Let the machine play both sides. Return the number of static evaluations."
  (minimax-run-game
   (lambda ()
     (minimax-announce-result (minimax-self-play-from *start*) "X win." "O win."))))
