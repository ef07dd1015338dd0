;;; hanoi.lisp: Homework 6, part 1, hill climbing on the Towers of Hanoi.
;;;
;;; Name:
;;; Student number:
;;;
;;; Findings:
;;;   Replace this with what happened: from which states does hill climbing succeed with
;;;   each heuristic, and why does it get stuck from the others?
;;;
;;; Try it with:
;;;
;;;   (load 'heuristic-search) (load 'hanoi)
;;;   (steepest-ascent-hill-climbing-search *start-state* *operators*)
;;;
;;; A state is a list of three pegs, A, B and C. A peg is a list of disc sizes, top first.
;;; Your functions must work for any number of discs, and must not change their arguments.
;;;
;;; To write a function, take the semicolons off its DEFUN and replace the dots.

(defparameter *start-state* '((1 2 3) () ()))

(defparameter *operators*
  '(move-a-to-b move-a-to-c move-b-to-a move-b-to-c move-c-to-a move-c-to-b))

(defvar *hanoi-heuristic* 'discs-off-goal)

;;; Return T if every disc is on peg C.
;;;   (solution-state? '(() () (1 2 3)))  =>  T

;; (defun solution-state? (state)
;;   ...)

;;; Write each of the six operators. It returns the new state, or NIL if there is no disc to
;;; move or the disc would land on a smaller one. One helper can do the work of all six.
;;;   (move-a-to-b '((1 2 3) () ()))  =>  ((2 3) (1) NIL)

;; (defun move-a-to-b (state)
;;   ...)

;;; Every move costs 1.

;; (defun cost-of-applying-operator (state operator)
;;   ...)

;;; Return the number of discs that are not on peg C.
;;;   (discs-off-goal '((2 3) () (1)))  =>  2

;; (defun discs-off-goal (state)
;;   ...)

;;; Return the exact number of moves in the shortest solution. Start with the largest disc.
;;;   (moves-to-goal '((1 2 3) () ()))  =>  7

;; (defun moves-to-goal (state)
;;   ...)

;;; Call the function that *HANOI-HEURISTIC* names.

;; (defun estimated-distance-from-goal (state)
;;   ...)
