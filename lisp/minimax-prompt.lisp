;;; minimax-prompt.lisp: what PLAY needs besides a search. minimax.lisp loads it.
;;;
;;; It finds a game and a heuristic to play with, reads the human's moves, and answers
;;; commands such as :UNDO. Nothing here is needed to understand minimax.

(defvar *minimax-history* '()
  "The positions before and after each of the human's moves, newest first. The first is
thus the position from which the machine last moved.")

(defvar *minimax-last-game* nil
  "What RESUME-GAME needs: the last position, its history and the depth of the search.")

;;; Telling the browser page what happens. Elsewhere nobody listens, and this costs nothing.

(defmacro minimax-report (&rest event)
  "Send the property list EVENT, whose forms are evaluated only if it is wanted."
  #+courselisp `(when (sys::game-is-watched-p) (sys::report-game-event (list ,@event)))
  #-courselisp (declare (ignore event)))

(defun minimax-depth ()
  "Return the depth of the search, if the game has the usual variable for it."
  (let ((depth (and (boundp '*max-depth*) (symbol-value '*max-depth*))))
    (and (typep depth '(integer 0 1000)) depth)))

(defun minimax-columns (pos)
  "Return the cells of each column of POS, if it is a Connect-4 board of lists or an array."
  (flet ((cell (column row)
           (let ((piece (if (arrayp pos) (aref pos column row) (elt (elt pos column) row))))
             (list :piece (ecase piece (x "X") (o "O") ((nil) " "))))))
    (ignore-errors
      (and (equal '(7 6) (if (arrayp pos)
                             (array-dimensions pos)
                             (list (list-length pos) (list-length (first pos)))))
           (loop for column below 7
                 collect (loop for row below 6 collect (cell column row)))))))

(defun minimax-note-position (pos turn)
  "Remember that the game stands at POS. TURN says who is to move, or how the game has ended."
  (setq *minimax-last-game* (list pos *minimax-history* (minimax-depth)))
  (minimax-report :position (list :columns (minimax-columns pos) :turn (string-downcase turn))))

;;; Finding a game and a heuristic

(defun minimax-load-default-game ()
  "Load Connect-4 if no game is defined, without its placeholder for STATIC."
  (unless (or (fboundp 'movegen) (fboundp 'make-move))
    (let ((had-static? (fboundp 'static)))
      (load 'connect-4)
      (unless had-static?
        (fmakunbound 'static)))))

(defun minimax-lacks-c4-static? ()
  "Return true if the game is Connect-4, and nobody has defined STATIC."
  (and (not (fboundp 'static))
       (fboundp 'c4-board?)
       (c4-board? *start*)))

(defun minimax-built-in-static (board player)
  "Score BOARD for PLAYER as the worked solution does, with courselisp's own BOARD-VALUE."
  #+courselisp
  (let ((opponent (opposite player)))
    (- (sys::board-value board player opponent *all-c4-lines*)
       (sys::board-value board opponent player *all-c4-lines*)))
  #-courselisp
  (error "Define STATIC, so that the machine can score ~s for ~a." board player))

(defun minimax-built-in-plays? ()
  "Return true while the built-in heuristic is standing in for STATIC."
  (and (fboundp 'static)
       (eq (fdefinition 'static) #'minimax-built-in-static)))

(defun minimax-with-game (function)
  "Call FUNCTION with a game and a STATIC defined. For Connect-4 that is the user's STATIC,
or else the one in their q1.lisp, or else the built-in one until FUNCTION returns."
  (minimax-load-default-game)
  (when (minimax-lacks-c4-static?)
    (load 'q1 :if-does-not-exist nil))
  (cond ((minimax-lacks-c4-static?)
         (setf (fdefinition 'static) #'minimax-built-in-static)
         (unwind-protect (funcall function)
           (when (minimax-built-in-plays?)
             (fmakunbound 'static))))
        (t (funcall function))))

(defun minimax-name-static ()
  "Say whose STATIC the machine is playing with. It is no part of a dribble."
  #+courselisp
  (when (fboundp 'static)
    (multiple-value-bind (file line constant) (sys::describe-heuristic 'static)
      (let ((place (and file (format nil "~a, line ~a" file line))))
        (sys::write-note
         (cond ((minimax-built-in-plays?)
                "The machine plays with its built-in heuristic, and not with a STATIC of yours.")
               (constant
                (format nil "The machine plays with a stub for STATIC~@[ (~a)~], which scores ~
                             every position ~a."
                        place constant))
               (t (format nil "The machine plays with your STATIC~@[ (~a)~]." place))))))))

(defun minimax-report-opponent ()
  "Say that a game against the human is on, and what the machine plays with."
  #+courselisp
  (multiple-value-bind (file line constant) (sys::describe-heuristic 'static)
    (minimax-report :playing (list :file (and (not (minimax-built-in-plays?)) (or file "?"))
                                   :line line
                                   :constant (and constant (princ-to-string constant))
                                   :depth (minimax-depth)
                                   :resumer (let ((*package* (find-package "CL-USER")))
                                              (prin1-to-string 'resume-game))))))

(defun minimax-offer-commands ()
  "Mention the commands, if someone is at a terminal."
  #+courselisp
  (sys::write-aside "Instead of a move you can type :undo, :hint, :why, :help or :quit."))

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

;;; Showing the game

(defun minimax-show-board (pos)
  "Print POS. On a terminal, the machine's last piece and a winning line stand out."
  #+courselisp
  (when (sys::can-highlight-p)
    (flet ((text (board) (with-output-to-string (*standard-output*) (print-board board))))
      (return-from minimax-show-board
        (sys::write-board (text pos) (and *minimax-history* (text (first *minimax-history*)))))))
  (print-board pos))

;;; The commands

(defun minimax-refuse (reason)
  (minimax-report :refusal reason)
  (format t "~&~a~%" reason))

(defun minimax-undo (pos)
  "Return the position before the human's last move, or POS if there has been none."
  (cond ((rest *minimax-history*)
         (pop *minimax-history*)
         (setq pos (pop *minimax-history*))
         (minimax-show-board pos))
        (t (minimax-refuse "There is no move of yours to take back.")))
  pos)

(defun minimax-advise (command pos)
  "Answer :HINT, :WHY or :TREE at POS. If that fails, the game still goes on."
  (handler-case
      (progn (unless (fboundp 'search-picture-of)
               (load 'search-picture :verbose nil))
             (cond ((eq command :hint) (minimax-hint pos 'x))
                   ((null *minimax-history*) (minimax-refuse "I have not moved yet."))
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
            when (member move '(:undo :hint :why :tree :help :pause :quit)) return move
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
    (minimax-note-position pos :human)
    (multiple-value-bind (command next) (minimax-ask-move pos)
      (ecase command
        ((nil)
         (push pos *minimax-history*)
         (push next *minimax-history*)
         (minimax-note-position next :machine)
         (return next))
        (:undo (setq pos (minimax-undo pos)))
        ((:hint :why :tree) (minimax-advise command pos))
        (:help (minimax-help))
        (:pause (throw 'minimax-pause nil))
        (:quit (minimax-note-position pos :abandoned)
               (return nil))))))

;;; Ending a game, and going on with one

(defun minimax-play-out (game)
  "Call GAME, which returns the final position or NIL, and announce how it has ended."
  (minimax-report-opponent)
  (catch 'minimax-pause
    (let ((final (funcall game)))
      (cond (final
             (minimax-note-position final (cond ((won? final 'x) :won)
                                                ((won? final 'o) :lost)
                                                (t :drawn)))
             (minimax-announce-result final "You win." "I win."))
            (t (format t "~%Game abandoned.~%"))))))

(defun minimax-go-on (pos)
  "Play on from POS, which has been shown already."
  (if (minimax-game-over? pos)
      pos
      (let ((next (if (eq pos (first *minimax-history*)) pos (minimax-human-move pos))))
        (if (or (null next) (minimax-game-over? next))
            next
            (minimax-play-from (minimax-machine-move next 'o))))))

(defun resume-game (&optional command)
  "Go on with the last game, after :PAUSE or an error. The COMMAND :UNDO takes back a move
first, and :WHY and :TREE explain the last move of a game that is over."
  (destructuring-bind (pos *minimax-history* depth)
      (or *minimax-last-game* (error "There is no game to go on with. Type (play)."))
    (let ((*package* (symbol-package 'resume-game)))
      (progv (and depth '(*max-depth*)) (list depth)
        (minimax-with-game
         (lambda ()
           (if (and (member command '(:why :tree)) (minimax-game-over? pos))
               (minimax-advise command pos)
               (minimax-play-out
                (lambda () (minimax-go-on (if (eq command :undo) (minimax-undo pos) pos))))))))))
  (values))
