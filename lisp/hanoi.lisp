;;; hanoi.lisp: the Towers of Hanoi, for heuristic-search.lisp to solve. The model solution
;;; to Homework 6, part 1.
;;;
;;; A state is a list of three pegs, A, B and C. A peg is a list of disc sizes, top first.
;;; A move takes the top disc of one peg to a peg that is empty or has a larger disc on top.
;;; The goal is to have every disc on C.
;;;
;;; Findings. With DISCS-OFF-GOAL, hill climbing puts the smallest disc on C and is stuck:
;;; every solution goes on with a move that looks no better. It succeeds only near the goal,
;;; as from ((1) () (2 3)). Best-first graph search can go back to a node that looked worse,
;;; and solves three discs in 9 moves where 7 are enough. With MOVES-TO-GOAL, which is exact,
;;; hill climbing solves any tower in the fewest moves.

(defparameter *start-state* '((1 2 3) () ())
  "Three discs on peg A.")

(defun solution-state? (state)
  "Return T if every disc is on peg C."
  (and (null (first state))
       (null (second state))))

;;; Operators

(defun move-top-disc (state from to)
  "Return the state after the top disc of peg FROM moves to peg TO, or NIL if it cannot.
The pegs are numbered from 0."
  (let ((disc (first (nth from state)))
        (below (first (nth to state))))
    (when (and disc (or (null below) (< disc below)))
      (loop for peg in state
            for index from 0
            collect (cond ((= index from) (rest peg))
                          ((= index to) (cons disc peg))
                          (t peg))))))

(defun move-a-to-b (state) (move-top-disc state 0 1))
(defun move-a-to-c (state) (move-top-disc state 0 2))
(defun move-b-to-a (state) (move-top-disc state 1 0))
(defun move-b-to-c (state) (move-top-disc state 1 2))
(defun move-c-to-a (state) (move-top-disc state 2 0))
(defun move-c-to-b (state) (move-top-disc state 2 1))

(defparameter *operators*
  '(move-a-to-b move-a-to-c move-b-to-a move-b-to-c move-c-to-a move-c-to-b)
  "The names of the functions that make a move.")

(defun cost-of-applying-operator (state operator)
  "Every move costs 1."
  (declare (ignore state operator))
  1)

;;; Heuristics

(defun discs-off-goal (state)
  "Return the number of discs that are not on peg C."
  (+ (length (first state))
     (length (second state))))

(defun moves-to-gather (discs state target)
  "Return the fewest moves that bring DISCS, largest first, to the peg numbered TARGET."
  (if (null discs)
      0
      (let ((peg (position-if (lambda (peg) (member (first discs) peg)) state)))
        (if (= peg target)
            (moves-to-gather (rest discs) state target)
            ;; The N smaller discs gather on the spare peg. The largest then takes one
            ;; move, and the tower of N takes 2^N - 1 more to join it.
            (+ (moves-to-gather (rest discs) state (- 3 peg target))
               (expt 2 (length (rest discs))))))))

(defun moves-to-goal (state)
  "Return the exact number of moves in the shortest solution from STATE."
  (let ((discs (loop for peg in state append (copy-list peg))))
    (moves-to-gather (sort discs #'>) state 2)))

(defvar *hanoi-heuristic* 'discs-off-goal
  "The name of the function that estimates the distance: DISCS-OFF-GOAL or MOVES-TO-GOAL.")

(defun estimated-distance-from-goal (state)
  "Return what the function named by *HANOI-HEURISTIC* makes of STATE."
  (funcall *hanoi-heuristic* state))
