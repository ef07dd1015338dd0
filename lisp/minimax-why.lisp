;;; minimax-why.lisp: why the machine chooses a move. (load 'explain) calls it WHY.
;;;
;;; MINIMAX-A-B cannot say how good the other moves are: it stops looking at a move as soon
;;; as it knows that the move is no better. So each move is searched again here, by itself.
;;; Only the functions listed at the top of minimax.lisp are used, so any game will do.

(defvar *static-evaluations* 0)

(defmacro with-minimax-off-the-record (&body body)
  "Run BODY without changing the count of evaluations, or the next random number."
  `(let ((*static-evaluations* 0)
         (*random-state* (make-random-state)))
     ,@body))

(defun minimax-require-game (function)
  "Call FUNCTION with whatever PLAY would need, which is loaded if it is not there yet."
  (unless (fboundp 'minimax-a-b)
    (load 'minimax))
  (if (fboundp 'minimax-with-game)
      (minimax-with-game function)
      (funcall function)))

;;; A search that remembers its line of play

(defparameter *minimax-no-bound* (expt 10 400)
  "More than any fixnum or float, so that even a huge score comes out exactly.")

(defun minimax-best-line (pos depth player alpha beta)
  "Search as MINIMAX-IN-WINDOW does. Return (score pos next ... leaf): the score of POS for
PLAYER, and then the positions that best play by both sides leads through."
  (let ((successors (if (deep-enough pos depth) '() (movegen pos player)))
        (line '()))
    (if (null successors)
        (list (static pos player) pos)
        (dolist (next successors (list* alpha pos line))
          (let ((reply (minimax-best-line next (1+ depth) (opposite player) (- beta) (- alpha))))
            (when (> (- (first reply)) alpha)
              (setq alpha (- (first reply))
                    line (rest reply)))
            (when (>= alpha beta)
              (return (list* alpha pos line))))))))

;;; Naming moves
;;;
;;; MOVEGEN gives positions, and not the moves that lead to them. To find what a player
;;; would type, we try the likely moves and see where MAKE-MOVE takes each one.

(defparameter *minimax-likely-moves*
  ;; 0 comes late because a game that counts from 1 may not survive it.
  (append '(1 2 3 4 5 6 7 8 9 0)
          (loop for number from 10 below 100 collect number)
          (loop for a from 0 to 9 append (loop for b from 0 to 9 collect (list a b))))
  "Numbers, and then pairs such as (row column).")

(defun minimax-copy (pos)
  "Return a copy of POS that shares no list or array with it."
  (typecase pos
    (cons (cons (minimax-copy (car pos)) (minimax-copy (cdr pos))))
    (array (let ((copy (make-array (array-dimensions pos) :element-type (array-element-type pos))))
             (dotimes (index (array-total-size pos) copy)
               (setf (row-major-aref copy index) (minimax-copy (row-major-aref pos index))))))
    (structure-object (copy-structure pos))
    (t pos)))

(defun minimax-try-quietly (pos player move)
  "Return the position after PLAYER makes MOVE, or NIL if the game refuses it in any way."
  (let ((*standard-output* (make-broadcast-stream)))
    (handler-case (make-move (minimax-copy pos) player move)
      ((or error storage-condition) () nil))))

(defun minimax-board-text (pos)
  "Return what PRINT-BOARD prints for POS."
  (with-output-to-string (*standard-output*)
    (print-board pos)))

(defun minimax-same? (a b)
  "Return true if A and B are the same position. EQUALP cannot look inside an object."
  (or (equalp a b)
      (and (typep a 'standard-object)
           (typep b 'standard-object)
           (string= (minimax-board-text a) (minimax-board-text b)))))

(defun minimax-moves-to (successors pos player)
  "Return the move that takes PLAYER from POS to each of SUCCESSORS, or NIL where none is found."
  (let ((moves (make-list (length successors))))
    (loop for move in *minimax-likely-moves*
          while (member nil moves)
          do (let* ((next (minimax-try-quietly pos player move))
                    (index (and next (position next successors :test #'minimax-same?))))
               (when (and index (null (nth index moves)))
                 (setf (nth index moves) move))))
    moves))

(defun minimax-move-name (pos player next)
  "Return, as text, PLAYER's move from POS to NEXT. Failing that, #2 is MOVEGEN's second."
  (let ((move (first (minimax-moves-to (list next) pos player)))
        (index (position next (movegen pos player) :test #'minimax-same?)))
    (format nil "~:[#~a~;~:*~a~]" move (if index (1+ index) "?"))))

(defun minimax-position-after (moves)
  "Return the position after the list of MOVES, of which X makes the first."
  (minimax-require-game
   (lambda ()
     (let ((pos (minimax-copy *start*))
           (player 'x))
       (dolist (move moves pos)
         (setq pos (or (make-move pos player move)
                       (error "In the moves ~a, ~a cannot play ~a." moves player move))
               player (opposite player)))))))

;;; The moves and their scores

(defstruct minimax-option
  "A legal move, with its exact score and the positions that follow from it."
  name score line)

(defun minimax-option-position (option)
  (first (minimax-option-line option)))

(defun minimax-options (pos player)
  "Return an option for each of PLAYER's moves from POS, in the order of MOVEGEN."
  (loop for next in (movegen pos player)
        for (score . line) = (minimax-best-line next 1 (opposite player)
                                                (- *minimax-no-bound*) *minimax-no-bound*)
        collect (make-minimax-option :name (minimax-move-name pos player next)
                                     :score (- score)
                                     :line line)))

(defun minimax-print-options (options chosen player)
  "Print a table of the OPTIONS, and point at the CHOSEN one."
  (format t "~&~a to move. The higher the score, the better for ~:*~a.~%  Move   Score~%" player)
  (dolist (option options)
    (format t "~6@a ~7@a~:[~;  wins at once~]~:[~;  <- chosen~]~%"
            (minimax-option-name option)
            (minimax-option-score option)
            (won? (minimax-option-position option) player)
            (eq option chosen))))

;;; Remarks on the choice

(defun minimax-remark-on-best (options chosen)
  "Say so if other OPTIONS score as much as the CHOSEN one, or more."
  (let* ((top (reduce #'max options :key #'minimax-option-score))
         (best (remove top options :key #'minimax-option-score :test #'/=)))
    (cond ((not (member chosen best))
           (format t "The search did not choose the best score. Does STATIC always give a ~
                      position~%the same score, and one between -99999 and 99999?~%"))
          ((rest best)
           (format t "Moves ~{~a~#[~; and ~:;, ~]~} tie.~:[~; The search keeps the first that ~
                      MOVEGEN gives.~]~%"
                   (mapcar #'minimax-option-name best)
                   (eq chosen (first best)))))))

(defun minimax-remark-on-win (options chosen player)
  "Say why, if one of the OPTIONS wins at once for PLAYER and the CHOSEN one does not."
  (flet ((wins? (option) (won? (minimax-option-position option) player)))
    (let ((win (find-if #'wins? options))
          (leaf (first (last (minimax-option-line chosen)))))
      (when (and win (not (wins? chosen)))
        (format t "The search passes over an immediate win, at ~a: " (minimax-option-name win))
        (cond ((not (won? leaf player))
               (format t "STATIC scores that win no higher~%than a position that is not won.~%"))
              ((= (minimax-option-score win) (minimax-option-score chosen))
               (format t "it sees a win with the same~%score later, and nothing tells it that ~
                          sooner is better.~%"))
              (t
               (format t "it sees a win with a higher~%score later, and nothing tells it that ~
                          sooner is better.~%")))))))

;;; Connect-4: the lines that give a board its value

(defun minimax-scored-lines (board player)
  "Return (score . line) for each line that LINE-SCORE values for PLAYER, from the highest."
  (stable-sort (loop for line in *all-c4-lines*
                     for score = (line-score board player line)
                     unless (zerop score) collect (cons score line))
               #'> :key #'car))

(defun minimax-print-scored-lines (scored player)
  "Print the SCORED lines of PLAYER by their two ends, with those of one score together."
  (format t "~a's lines are worth ~a~:[.~;:~]~%" player (reduce #'+ scored :key #'car) scored)
  (dolist (score (remove-duplicates (mapcar #'car scored) :test #'=))
    (format t "~6@a each" score)
    (loop for (nil . line) in (remove score scored :key #'car :test #'/=)
          for count from 0
          do (when (and (plusp count) (zerop (mod count 5)))
               (format t "~%~11@t"))
             (format t "  ~a-~a" (first line) (first (last line))))
    (terpri)))

(defun minimax-print-lines (board player)
  "Show each side's lines on BOARD, if the game is Connect-4 and LINE-SCORE works."
  (let* ((players (list player (opposite player)))
         (scored (and (fboundp 'line-score)
                      (not (and (fboundp 'minimax-built-in-plays?) (minimax-built-in-plays?)))
                      (ignore-errors
                        (and (= (length (movegen *start* player)) 7)
                             (loop for side in players
                                   collect (minimax-scored-lines board side)))))))
    (mapc #'minimax-print-scored-lines scored players)))

;;; The explanation

(defun minimax-print-expectation (pos player option)
  "Print the line of play that follows when PLAYER takes OPTION from POS, and where it ends."
  (let ((mover player)
        (moves '()))
    (dolist (next (minimax-option-line option))
      (push (list mover (minimax-move-name pos mover next)) moves)
      (setq pos next
            mover (opposite mover)))
    (format t "The search expects ~{~{~a ~a~}~^, ~}, and then this board:~%" (reverse moves))
    (print-board pos)
    (let ((score (minimax-option-score option)))
      (if (eq mover player)
          (format t "~&STATIC scores it ~a for ~a.~%" score player)
          (format t "~&STATIC scores it ~a for ~a, whose turn it is. That is ~a for ~a.~%"
                  (- score) mover score player)))
    (minimax-print-lines pos player)))

(defun minimax-report-advice (event)
  "Tell the browser page, which shows it on the board of the game."
  #+courselisp (sys::report-game-event event)
  #-courselisp (declare (ignore event)))

(defun minimax-explain-choice (pos player next is-played)
  "Explain PLAYER's move from POS to NEXT, which IS-PLAYED if it was made in a game."
  (let* ((options (minimax-options pos player))
         (chosen (or (find next options :key #'minimax-option-position :test #'minimax-same?)
                     (error "MINIMAX-A-B chose ~s, which MOVEGEN does not give." next))))
    (when is-played
      (minimax-report-advice
       (list :scores (loop for option in options
                           collect (list :name (minimax-option-name option)
                                         :score (princ-to-string (minimax-option-score option))
                                         :chosen (eq option chosen))))))
    (minimax-print-options options chosen player)
    (minimax-remark-on-best options chosen)
    (minimax-remark-on-win options chosen player)
    (minimax-print-expectation pos player chosen)))

(defun minimax-explain-position (pos player played)
  "Explain PLAYER's move from POS, or say why there is none."
  (unless (eq player (opposite (opposite player)))
    (error "~s is not a player. Give the board first, and then 'X or 'O." player))
  (with-minimax-off-the-record
    (let ((winner (find-if (lambda (side) (won? pos side)) (list player (opposite player)))))
      (cond (winner (format t "~&There is no move to explain: ~a has won.~%" winner))
            ((null (movegen pos player))
             (format t "~&There is no move to explain: MOVEGEN gives none for ~a.~%" player))
            ((deep-enough pos 0)
             (format t "~&There is no move to explain: DEEP-ENOUGH is true at depth 0.~%"))
            (t (minimax-explain-choice pos player (or played (minimax-a-b pos 0 player)) played))))))

(defun minimax-why (pos player &optional played)
  "Print the score of each of PLAYER's moves from POS, and what the search expects.
PLAYED is the position that the machine moved to, if it has moved already."
  (minimax-require-game
   (lambda ()
     (when (and (not played) (fboundp 'minimax-name-static))
       (minimax-name-static))
     (minimax-explain-position pos player played)))
  (values))

(defun minimax-hint (pos player)
  "Print the move that the machine would make for PLAYER from POS."
  (with-minimax-off-the-record
    (let ((move (minimax-move-name pos player (minimax-a-b pos 0 player))))
      (minimax-report-advice (list :hint move))
      (format t "~&In your place I would play ~a.~%" move))))
