;;; heuristic-search.lisp: hill climbing and best-first search.
;;;
;;; They solve any problem that defines these:
;;;
;;;   (solution-state? state)                     true at a goal
;;;   (estimated-distance-from-goal state)        a number: the lower, the more promising
;;;   (cost-of-applying-operator state operator)  the cost of one move from STATE
;;;
;;; An operator is the name of a function that takes a state and returns a new state, or NIL
;;; where it does not apply. Each search takes an initial state and a list of operators, and
;;; returns an HNODE for the goal that it reached, or NIL.

(defstruct hnode
  "A state, with the operators that lead to it, first to last."
  state
  (path '())
  (estimated-distance-from-goal 0)
  (cost-of-plan-so-far 0))

;;; Statistics

(defstruct search-statistics
  "The work that the searches have done."
  (nodes-visited 0)
  (maximum-length-of-node-list 0)
  (length-of-solution 0)
  (maximum-depth 0)
  (cost-of-solution 0))

(defvar *stats* (make-search-statistics)
  "The work done since RESET-STATS was last called.")

(defvar *trace-search* nil
  "When true, the searches print each node that they visit.")

(defun reset-stats ()
  "Start *STATS* again from zero."
  (setq *stats* (make-search-statistics)))

;;; Trails
;;;
;;; An HNODE's path runs first to last, so adding a move would copy all of it. While they
;;; work, the searches use trails, whose moves run last to first and share their tails.

(defstruct search-trail
  state
  (moves '())
  (depth 0)
  (cost 0)
  distance)

(defun search-trail-from (state)
  "Return the trail that starts at STATE and has no moves yet."
  (make-search-trail :state state :distance (estimated-distance-from-goal state)))

(defun search-trail-successors (trail operators)
  "Return the trails that are one move longer than TRAIL, in the order of OPERATORS."
  (loop with state = (search-trail-state trail)
        for operator in operators
        for next = (funcall operator state)
        when next
          collect (make-search-trail
                   :state next
                   :moves (cons operator (search-trail-moves trail))
                   :depth (1+ (search-trail-depth trail))
                   :cost (+ (search-trail-cost trail) (cost-of-applying-operator state operator))
                   :distance (estimated-distance-from-goal next))))

(defun search-trail-closer? (a b)
  "Return true if the trail A ends strictly closer to the goal than the trail B."
  (< (search-trail-distance a) (search-trail-distance b)))

(defun search-trail-hnode (trail)
  "Return the HNODE at the end of TRAIL."
  (make-hnode :state (search-trail-state trail)
              :path (reverse (search-trail-moves trail))
              :estimated-distance-from-goal (search-trail-distance trail)
              :cost-of-plan-so-far (search-trail-cost trail)))

(defun search-trail-visit (trail open-count)
  "Record a visit to TRAIL, one of OPEN-COUNT open nodes. Return its HNODE if it is a goal."
  (when *trace-search*
    (format t "~&Exploring ~s~%" (search-trail-hnode trail)))
  (incf (search-statistics-nodes-visited *stats*))
  (setf (search-statistics-maximum-length-of-node-list *stats*)
        (max open-count (search-statistics-maximum-length-of-node-list *stats*)))
  (setf (search-statistics-maximum-depth *stats*)
        (max (search-trail-depth trail) (search-statistics-maximum-depth *stats*)))
  (when (solution-state? (search-trail-state trail))
    (setf (search-statistics-length-of-solution *stats*) (search-trail-depth trail)
          (search-statistics-cost-of-solution *stats*) (search-trail-cost trail))
    (search-trail-hnode trail)))

;;; Hill climbing

(defun search-trail-uphill (trail operators)
  "Return the closest successor of TRAIL, the first of equals, if it is closer than TRAIL."
  (let ((best trail))
    (dolist (next (search-trail-successors trail operators))
      (when (search-trail-closer? next best)
        (setq best next)))
    (if (eq best trail) nil best)))

(defun steepest-ascent-hill-climbing-search (initial-state operators)
  "Move to the closest successor for as long as that is strictly closer to the goal.
Return the goal's HNODE, or NIL when stuck."
  (loop for trail = (search-trail-from initial-state) then (search-trail-uphill trail operators)
        while trail
        thereis (search-trail-visit trail 1)))

;;; The open list
;;;
;;; Sorting the open nodes at every step would be slow, so they are kept in a pairing heap.
;;; A heap is NIL, or a list of its best entry and the heaps that hold the others.
;;; An entry is (serial-number . trail), and later entries have higher numbers.

(defun search-heap-before? (a b)
  "Return true if the entry A is closer to the goal than B, or as close and newer."
  (let ((distance-a (search-trail-distance (cdr a)))
        (distance-b (search-trail-distance (cdr b))))
    (or (< distance-a distance-b)
        (and (= distance-a distance-b)
             (> (car a) (car b))))))

(defun search-heap-merge (a b)
  "Return a heap of the entries of the heaps A and B."
  (cond ((null a) b)
        ((null b) a)
        ((search-heap-before? (first a) (first b)) (list* (first a) b (rest a)))
        (t (list* (first b) a (rest b)))))

(defun search-heap-add (heap serial-number trail)
  "Return HEAP with an entry for TRAIL."
  (search-heap-merge (list (cons serial-number trail)) heap))

(defun search-heap-best (heap)
  "Return the trail in the best entry of HEAP."
  (cdr (first heap)))

(defun search-heap-rest (heap)
  "Return HEAP without its best entry. Merging in pairs first keeps later calls cheap."
  (reduce #'search-heap-merge
          (loop for (a b) on (rest heap) by #'cddr
                collect (search-heap-merge a b))
          :from-end t
          :initial-value nil))

;;; Best-first search

(defun search-best-first-with (initial-state expand)
  "Visit the closest open node until one is a goal. Of equals, take the one generated last.
EXPAND is a function from a trail to the successors that join the open list."
  (let ((heap (search-heap-add nil 1 (search-trail-from initial-state)))
        (generated 1))
    (loop for expanded from 0
          while heap
          thereis (search-trail-visit (search-heap-best heap) (- generated expanded))
          do (let ((successors (funcall expand (search-heap-best heap))))
               (setq heap (search-heap-rest heap))
               (dolist (next successors)
                 (setq heap (search-heap-add heap (incf generated) next)))))))

(defun best-first-tree-search (initial-state operators)
  "Always expand the open node that seems closest to the goal. Return the goal's HNODE, or
NIL. It does not notice a state that it has seen before, so it can go round in circles."
  (search-best-first-with initial-state
                          (lambda (trail) (search-trail-successors trail operators))))

(defun best-first-graph-search (initial-state operators)
  "Search as BEST-FIRST-TREE-SEARCH does, but drop any successor that is EQUALP to a state
that has already been expanded."
  (let ((closed (make-hash-table :test #'equalp)))
    (search-best-first-with
     initial-state
     (lambda (trail)
       (setf (gethash (search-trail-state trail) closed) t)
       (remove-if (lambda (next) (gethash (search-trail-state next) closed))
                  (search-trail-successors trail operators))))))
