;;; The trace of a search, and all of its statistics.
(load 'heuristic-search)
(load 'hanoi)
(let ((*trace-search* t))
  (print (best-first-graph-search '((1 2) () ()) *operators*)))
(print *stats*)
