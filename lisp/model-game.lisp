;;; model-game.lisp: a game against the model heuristic, which leaves your own as it was.

(unless (fboundp 'play)
  (load 'minimax :verbose nil))

(defun play-the-model (&optional machine-first?)
  "Like PLAY, with the model's functions in place of yours until the game ends."
  (let* ((names (append '(get-element getline line-score board-value static)
                        ;; While these are undefined, PLAY loads a game and your q1.lisp itself.
                        (remove-if #'fboundp '(movegen make-move))))
         (own (loop for name in names
                    when (fboundp name)
                      collect (cons name (fdefinition name)))))
    (unwind-protect
         (progn (mapc #'fmakunbound names)
                (load 'connect-4 :verbose nil)
                (load "<bundled>/q1.lisp" :verbose nil)
                (play machine-first?))
      (mapc #'fmakunbound names)
      (loop for (name . definition) in own
            do (setf (fdefinition name) definition)))))
