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
  (static pos player))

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

;;; Reading the human's move

(defun minimax-read-word ()
  "Read up to the next blank. Return that text, and whether the line ended there."
  (loop for char = (read-char) then (read-char *standard-input* nil #\Newline)
        until (member char '(#\Space #\Tab #\Newline))
        collect char into chars
        finally (return (values (coerce chars 'string) (eql char #\Newline)))))

(defun minimax-parse-move (text)
  "Return the object that TEXT spells, or else :BLANK, :UNFINISHED or :UNREADABLE as a
second value. # is refused, since it can run code and build endless objects."
  (if (find #\# text)
      (values nil :unreadable)
      (handler-case (let ((move (read-from-string text nil text)))
                      (values move (and (eq move text) :blank)))
        (end-of-file () (values nil :unfinished))
        (error () (values nil :unreadable)))))

(defun minimax-read-move ()
  "Read a move as READ does, except that a move ends with its line and that a slip of
the fingers, such as an unclosed parenthesis, comes back as a string."
  (let ((text ""))
    (loop
      (multiple-value-bind (word line-ended?) (minimax-read-word)
        (setq text (concatenate 'string text word " "))
        (multiple-value-bind (move trouble) (minimax-parse-move text)
          (cond ((null trouble) (return move))
                ((eq trouble :blank) (when line-ended? (setq text "")))
                (line-ended? (return (string-trim " " text)))))))))

(defun minimax-try-move (pos move)
  "Return the position after X plays MOVE, or NIL if the game cannot make that move."
  (handler-case (make-move pos 'x move)
    (error (condition)
      (format *error-output* "~&MAKE-MOVE failed: ~a~%"
              (substitute #\Space #\Newline (princ-to-string condition)))
      nil)))

(defvar *minimax-history* '()
  "The positions before and after each of the human's moves, newest first. The first is
thus the position from which the machine last moved.")

(defun minimax-show-board (pos)
  "Print POS. On a terminal, the machine's last piece and a winning line stand out."
  #+courselisp
  (when (sys::can-highlight-p)
    (flet ((text (board) (with-output-to-string (*standard-output*) (print-board board))))
      (return-from minimax-show-board
        (sys::write-board (text pos) (and *minimax-history* (text (first *minimax-history*)))))))
  (print-board pos))

(defun minimax-undo (pos)
  "Return the position before the human's last move, or POS if there has been none."
  (cond ((rest *minimax-history*)
         (pop *minimax-history*)
         (setq pos (pop *minimax-history*))
         (minimax-show-board pos))
        (t (format t "~&There is no move of yours to take back.~%")))
  pos)

(defun minimax-advise (command pos)
  "Answer :HINT, :WHY or :TREE at POS. If that fails, the game still goes on."
  (handler-case
      (progn (unless (fboundp 'search-picture-of)
               (load 'search-picture :verbose nil))
             (cond ((eq command :hint) (minimax-hint pos 'x))
                   ((null *minimax-history*) (format t "~&I have not moved yet.~%"))
                   ((eq command :tree) (minimax-draw-move (first *minimax-history*) 'o))
                   (t (minimax-why (first *minimax-history*) 'o pos)
                      (format t "~&The game stands at:~%")
                      (minimax-show-board pos))))
    (error (condition) (format *error-output* "~&~s failed: ~a~%" command condition))))

(defun minimax-help ()
  (format t "~&Type a move, or one of these:~@
             ~2@t:undo  takes back your last move, and mine~@
             ~2@t:hint  says what I would play in your place~@
             ~2@t:why   explains my last move~@
             ~2@t:tree  draws the search behind it~@
             ~2@t:help  shows this list~@
             ~2@t:quit  leaves the game~%"))

(defun minimax-ask-move (pos)
  "Ask until the human gives a command or a legal move. Return the command, or else NIL
and the position after the move."
  (format t "~a Your move: " *static-evaluations*)
  (handler-case
      (loop for move = (progn (finish-output) (minimax-read-move))
            when (member move '(:undo :hint :why :tree :help :quit)) return move
            do (let ((next (minimax-try-move pos move))
                     (*print-level* 4)
                     (*print-length* 10))
                 (if next
                     (return (values nil next))
                     (format t "~%~a Illegal move, Try again: " move))))
    (end-of-file () :quit)))

(defun minimax-human-move (pos)
  "Return the position after the human's next move, or NIL if they leave the game."
  (loop
    (multiple-value-bind (command next) (minimax-ask-move pos)
      (ecase command
        ((nil)
         (push pos *minimax-history*)
         (push next *minimax-history*)
         (return next))
        (:undo (setq pos (minimax-undo pos)))
        ((:hint :why :tree) (minimax-advise command pos))
        (:help (minimax-help))
        (:quit (return nil))))))

;;; Playing

(defun minimax-load-default-game ()
  "Load Connect-4 and its heuristic if no game is defined. The user's definitions stay."
  (unless (or (fboundp 'movegen) (fboundp 'make-move))
    (let ((own (loop for name in '(static won? drawn? deep-enough opposite print-board)
                     when (fboundp name)
                       collect (cons name (fdefinition name)))))
      (loop for (name) in own
            do (fmakunbound name))
      (load 'connect-4)
      (loop for (name . definition) in own
            do (setf (fdefinition name) definition))
      (unless (assoc 'static own)
        (load 'q1)))))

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

(defun play (&optional machine-first?)
  "Play a game in which you are X and the machine is O. Return the number of static
evaluations, which each prompt also shows."
  (minimax-load-default-game)
  (setq *static-evaluations* 0)
  #+courselisp
  (sys::write-aside "Instead of a move you can type :undo, :hint, :why, :help or :quit.")
  (let* ((*minimax-history* (if machine-first? (list *start*) '()))
         (final (minimax-play-from (if machine-first?
                                       (minimax-machine-move *start* 'o)
                                       *start*))))
    (if final
        (minimax-announce-result final "You win." "I win.")
        (format t "~%Game abandoned.~%")))
  *static-evaluations*)

(defun self-play ()
  "Let the machine play both sides. Return the number of static evaluations."
  (minimax-load-default-game)
  (setq *static-evaluations* 0)
  (let ((pos *start*))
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
    (minimax-announce-result pos "X win." "O win."))
  *static-evaluations*)
