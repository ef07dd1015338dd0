;;; search-picture.lisp: draws a search as a web page. (load 'explain) calls it DRAW-SEARCH.
;;;
;;; The searches know nothing of pictures. While one runs, a few of its functions are
;;; replaced by watchers, as TRACE does it: each takes notes, and calls the real function.

(unless (fboundp 'minimax-why)
  (load 'minimax-why :verbose nil))
(load 'run-picture :verbose nil)

(defvar *search-picture-most-nodes* 250000
  "A bigger game tree loses its deepest levels, and a longer search for a path is stopped.")

(defvar *search-picture-most-states* 2000
  "How many states of a search for a path are drawn.")

(defvar *search-picture* nil
  "The notes taken so far: NIL, a PICTURE-TREE-NOTES or a PICTURE-PATH-NOTES.")

(defun search-picture-watching (watchers function)
  "Call FUNCTION with WATCHERS in place. Each is (name . watcher), and the watcher is given
the real function and then the arguments."
  (destructuring-bind (&optional ((name . watcher) '(nil)) &rest others) watchers
    (cond ((null name) (funcall function))
          ((not (fboundp name)) (search-picture-watching others function))
          (t (let ((real (fdefinition name)))
               (setf (fdefinition name) (lambda (&rest arguments) (apply watcher real arguments)))
               (unwind-protect (search-picture-watching others function)
                 (setf (fdefinition name) real)))))))

;;; Game trees

(defstruct picture-tree-notes
  players
  (nodes '())                           ; Newest first
  (count 0)
  deepest                               ; The last level kept, once some have been dropped
  names-moves?
  other-evaluations)                    ; What the search would cost with the other method

(defstruct (picture-tree-node (:type list))
  "A position. It is a plain list, since the page reads it. A pruned one has no score."
  level move change alpha beta score (evaluations 0) (moves 0))

(defstruct picture-tree-parent
  "A position that is being searched, with the moves from it that are still to come."
  node text successors moves)

(defvar *picture-tree-parent* nil)
(defvar *picture-tree-level* 0)

(defun picture-tree-change (old new)
  "Return (start end text): NEW is OLD with TEXT in place of what is from START to END.
A board differs little from the one before, so this keeps the page small."
  (let* ((start (or (mismatch old new) (length old)))
         (end (or (mismatch old new :start1 start :start2 start :from-end t) start)))
    (list start end (subseq new start (+ end (- (length new) (length old)))))))

(defun picture-tree-keeps? (level)
  (let ((deepest (picture-tree-notes-deepest *search-picture*)))
    (or (null deepest) (<= level deepest))))

(defun picture-tree-drop-deepest-level (notes)
  (let* ((nodes (picture-tree-notes-nodes notes))
         (level (reduce #'max nodes :key #'picture-tree-node-level)))
    (setf (picture-tree-notes-deepest notes) (1- level)
          (picture-tree-notes-nodes notes) (delete level nodes :key #'picture-tree-node-level)
          (picture-tree-notes-count notes) (length (picture-tree-notes-nodes notes)))))

(defun picture-tree-add (text level parent)
  "Note the next position below PARENT, which prints as TEXT. Return its node."
  (let* ((before (if parent (picture-tree-parent-text parent) ""))
         (node (make-picture-tree-node :level level
                                       :move (and parent (pop (picture-tree-parent-moves parent)))
                                       :change (picture-tree-change before text))))
    (when parent
      (pop (picture-tree-parent-successors parent)))
    (push node (picture-tree-notes-nodes *search-picture*))
    (when (> (incf (picture-tree-notes-count *search-picture*)) *search-picture-most-nodes*)
      (picture-tree-drop-deepest-level *search-picture*))
    node))

(defun picture-tree-note (search pos alpha beta)
  "Call SEARCH, which scores POS, and note that score and the moves that it pruned."
  (let* ((text (minimax-board-text pos))
         (node (picture-tree-add text *picture-tree-level* *picture-tree-parent*))
         (*picture-tree-parent* (make-picture-tree-parent :node node :text text))
         (*picture-tree-level* (1+ *picture-tree-level*))
         (before *static-evaluations*)
         (results (multiple-value-list (funcall search)))
         (result (first results)))
    (setf (picture-tree-node-alpha node) alpha
          (picture-tree-node-beta node) beta
          (picture-tree-node-score node) (if (consp result) (car result) result)
          (picture-tree-node-evaluations node) (- *static-evaluations* before))
    (dolist (pruned (picture-tree-parent-successors *picture-tree-parent*))
      (when (picture-tree-keeps? *picture-tree-level*)
        (picture-tree-add (minimax-board-text pruned) *picture-tree-level* *picture-tree-parent*)))
    (values-list results)))

(defun picture-tree-count-leaves (pos depth player most)
  "Return how many positions MINIMAX would score, or some number above MOST."
  (let ((count 0))
    (dolist (next (minimax-successors pos depth player) (max count 1))
      (incf count (picture-tree-count-leaves next (1+ depth) (opposite player) (- most count)))
      (when (> count most)
        (return count)))))

(defun picture-tree-other-evaluations (pos depth player pruned?)
  "Return the evaluations that the other method makes: plain minimax if this one PRUNED?.
Return NIL if that would be more than a million."
  (with-minimax-off-the-record
      (cond (pruned? (let ((count (picture-tree-count-leaves pos depth player 1000000)))
                       (and (<= count 1000000) count)))
       (t (minimax-a-b pos depth player)
          *static-evaluations*))))

(defun picture-tree-watch-node (real pos depth player &rest window)
  "Watch MINIMAX, or MINIMAX-IN-WINDOW, whose WINDOW is alpha and beta."
  (flet ((search-it () (apply real pos depth player window)))
    (cond ((null *search-picture*)
           (let ((notes (make-picture-tree-notes :players (list player (opposite player)))))
             (setq *search-picture* notes)
             (multiple-value-prog1
                 (picture-tree-note #'search-it pos (first window) (second window))
               (setf (picture-tree-notes-other-evaluations notes)
                     (picture-tree-other-evaluations pos depth player window)))))
          ((and *picture-tree-parent* (picture-tree-keeps? *picture-tree-level*))
           (picture-tree-note #'search-it pos (first window) (second window)))
          (t (let ((*picture-tree-parent* nil))
               (search-it))))))

(defun picture-tree-watch-successors (real pos depth player)
  "Watch MINIMAX-SUCCESSORS. Moves are named only if that works for the first position."
  (let ((successors (funcall real pos depth player))
        (parent *picture-tree-parent*)
        (root? (= *picture-tree-level* 1)))
    (when parent
      (setf (picture-tree-node-moves (picture-tree-parent-node parent)) (length successors)
            (picture-tree-parent-successors parent) successors)
      (when (and (picture-tree-keeps? *picture-tree-level*)
                 (or root? (picture-tree-notes-names-moves? *search-picture*)))
        (let ((moves (minimax-moves-to successors pos player)))
          (when root?
            (setf (picture-tree-notes-names-moves? *search-picture*) (notany #'null moves)))
          (setf (picture-tree-parent-moves parent) moves))))
    successors))

(defun picture-tree-page-data (notes)
  (list :kind "tree"
        :players (picture-tree-notes-players notes)
        :nodes (reverse (picture-tree-notes-nodes notes))
        :infinity *minimax-infinity*
        :deepest (picture-tree-notes-deepest notes)
        :most *search-picture-most-nodes*
        :other (picture-tree-notes-other-evaluations notes)))

;;; Searches for a path

(defstruct picture-path-notes
  (visits '())                          ; Property lists, newest first
  (count 0)
  (origins (make-hash-table :test #'eq)) ; From a trail to the number of the visit that made it
  climbs?
  (ending "exhausted")
  finished?)

(defun picture-path-describe (trail)
  "Return a property list of TRAIL's state, its estimate and its last move."
  (let ((*print-pretty* nil) (*print-length* 100) (*print-level* 6))
    (list :state (prin1-to-string (search-trail-state trail))
          :estimate (search-trail-distance trail)
          :operator (format nil "~@[~a~]" (first (search-trail-moves trail))))))

(defun picture-path-notes-in-use ()
  "Return the notes, if the search that is running is the one to draw."
  (and (picture-path-notes-p *search-picture*)
       (not (picture-path-notes-finished? *search-picture*))
       *search-picture*))

(defun picture-path-watch-visit (real trail open-count)
  "Watch SEARCH-TRAIL-VISIT."
  (cond ((null *search-picture*) (setq *search-picture* (make-picture-path-notes)))
        ((and (picture-path-notes-in-use) (zerop (search-trail-depth trail)))
         (setf (picture-path-notes-finished? *search-picture*) t)))
  (let ((notes (picture-path-notes-in-use))
        (goal (funcall real trail open-count)))
    (when notes
      (when (<= (incf (picture-path-notes-count notes)) *search-picture-most-states*)
        (push (list* :neighbours '()
                     :from (gethash trail (picture-path-notes-origins notes))
                     :depth (search-trail-depth trail)
                     (picture-path-describe trail))
              (picture-path-notes-visits notes)))
      (cond (goal (setf (picture-path-notes-ending notes) "goal"))
            ((>= (picture-path-notes-count notes) *search-picture-most-nodes*)
             (setf (picture-path-notes-ending notes) "stopped")
             (format t "~&;; The search was stopped after ~:d states.~%"
                     *search-picture-most-nodes*)
             (throw 'search-picture nil))))
    goal))

(defun picture-path-watch-successors (real trail operators)
  "Watch SEARCH-TRAIL-SUCCESSORS."
  (let ((successors (funcall real trail operators))
        (notes (picture-path-notes-in-use)))
    (when (and notes (<= (picture-path-notes-count notes) *search-picture-most-states*))
      (dolist (next successors)
        (setf (gethash next (picture-path-notes-origins notes)) (picture-path-notes-count notes)))
      (setf (getf (first (picture-path-notes-visits notes)) :neighbours)
            (mapcar #'picture-path-describe successors)))
    successors))

(defun picture-path-watch-uphill (real trail operators)
  "Watch SEARCH-TRAIL-UPHILL, which only hill climbing calls."
  (let ((next (funcall real trail operators))
        (notes (picture-path-notes-in-use)))
    (when notes
      (setf (picture-path-notes-climbs? notes) t)
      (unless next
        (setf (picture-path-notes-ending notes) "stuck")))
    next))

(defun picture-path-page-data (notes)
  (list :kind "path"
        :climbs (picture-path-notes-climbs? notes)
        :ending (picture-path-notes-ending notes)
        :explored (picture-path-notes-count notes)
        :visits (reverse (picture-path-notes-visits notes))))

;;; The page

(defun search-picture-save (file form)
  "Write the notes on FORM to FILE, as a page."
  (let ((data (typecase *search-picture*
                (picture-tree-notes (picture-tree-page-data *search-picture*))
                (picture-path-notes (picture-path-page-data *search-picture*))
                (t (error "~s ran none of the course's searches. To draw one of your own, add ~
                           :SUCCESSORS and the name of the function that expands a state."
                          form)))))
    #+courselisp (run-picture-save file (sys::search-page (run-picture-title form) data))))

(defun search-picture-run (function)
  "Call FUNCTION. If Connect-4 is loaded with no STATIC, it gets the one that PLAY would use."
  (if (and (fboundp 'minimax-with-game) (fboundp 'movegen))
      (minimax-with-game function)
      (funcall function)))

(defun search-picture-of (file form function)
  "Call FUNCTION, which evaluates FORM. Draw its first search in FILE, and return its values."
  (run-picture-check file)
  (let ((*search-picture* nil)
        (*picture-tree-parent* nil)
        (*picture-tree-level* 0))
    (multiple-value-prog1
        (catch 'search-picture
          (search-picture-watching '((minimax . picture-tree-watch-node)
                                     (minimax-in-window . picture-tree-watch-node)
                                     (minimax-successors . picture-tree-watch-successors)
                                     (search-trail-visit . picture-path-watch-visit)
                                     (search-trail-successors . picture-path-watch-successors)
                                     (search-trail-uphill . picture-path-watch-uphill))
                                   (lambda () (search-picture-run function))))
      (search-picture-save file form))))

(defmacro search-picture (file form &key successors printer)
  "Evaluate FORM, which may be quoted, and draw its search as a web page in FILE. Without
SUCCESSORS, that is the first of the course's searches that it runs."
  (let ((form (run-picture-form form)))
    (if successors
        `(run-picture-of-search ,file ',form (lambda () ,form) ,successors ,printer)
        `(search-picture-of ,file ',form (lambda () ,form)))))

(defun minimax-draw-move (pos player)
  "Draw the search for PLAYER's move from POS, as :TREE does in a game."
  (with-minimax-off-the-record
      (search-picture "minimax-tree.html" (minimax-a-b pos 0 player))))
