;;; A game on the array board, with slips at the prompt, which the end of input cuts short.
(load 'minimax)
(load 'c4-array)
(setq *max-depth* 2)
(print (play t))
