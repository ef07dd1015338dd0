;;; The commands of the move prompt, on the array board, with the machine moving first.
(load 'minimax)
(load 'c4-array)
(setq *max-depth* 2)
(print (play t))
