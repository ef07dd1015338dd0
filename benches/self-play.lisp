;;; The machine against itself, with the heuristic of Question 1.
(load 'minimax)
(load 'connect-4)
(load 'q1)
(setq *max-depth* 4)
(self-play)
