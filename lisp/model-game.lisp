;;; model-game.lisp: a game against the model heuristic, whatever you have defined.

(defun play-the-model (&optional machine-first?)
  "Like PLAY, against the built-in heuristic at your *MAX-DEPTH*. The game is loaded into a
package of its own, so it neither uses nor changes any function of yours."
  (let ((depth (if (boundp '*max-depth*) (symbol-value '*max-depth*) 4))
        (*package* (or (find-package "MODEL-GAME")
                       (make-package "MODEL-GAME" :use '("COMMON-LISP")))))
    (load "<bundled>/minimax.lisp" :verbose nil)
    (load "<bundled>/connect-4.lisp" :verbose nil)
    (setf (symbol-value (intern "*MAX-DEPTH*")) depth
          (fdefinition (intern "STATIC")) (fdefinition (intern "MINIMAX-BUILT-IN-STATIC")))
    (funcall (intern "PLAY") machine-first?)))
