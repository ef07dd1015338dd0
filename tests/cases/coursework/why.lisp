;;; WHY explains the search's own move, with the scores that plain minimax gives.
(load 'minimax)
(load 'connect-4)
(load 'q1)
(load 'explain)

(setq *static-evaluations* 17)
(format t "~&A tie:~%")
(let ((*max-depth* 3))
  (why (position-after '(3 3 4 2)) 'x))
(format t "~&A win that is put off:~%")
(why (position-after '(4 4 5 0 3 4)) 'x)
(format t "~&A game that is over:~%")
(why (position-after '(0 1 0 1 0 1 0)) 'o)
(print *static-evaluations*)

(defun agrees-with-minimax? (board player)
  (equal (mapcar #'minimax-option-score (minimax-options board player))
         (loop for next in (movegen board player)
               collect (- (first (minimax next 1 (opposite player)))))))

(let ((*max-depth* 3))
  (print (loop for moves in '(() (3 3) (0 6 1 5) (3 3 3 3 3 3) (2 4 2 4 2 5))
               always (agrees-with-minimax? (position-after moves) 'x))))
