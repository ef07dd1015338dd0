;;; Cases that have a short way of their own, beside their neighbours that have none.
(defmacro try (&rest forms)
  `(progn ,@(loop for form in forms
                  collect `(format t "~{~S~^ ~}~%"
                                   (handler-case (multiple-value-list ,form) (error () '(error)))))))

(try (+ 1/6 1/3) (- 1/2 1/2) (* 2/3 3/2) (/ 1/2 -1/3) (/ 2/3 -4) (/ -4 2/3) (- 1 1/3) (* 0 1/3)
     (+ -2147483648/3 -2147483647/2147483646) (* 2147483648/3 3/2) (< 1/3 2147483647/2147483646 2)
     (float 1/3) (float 16777217/3) (float 1/3 1d0) (coerce 7 'double-float) (coerce 1/4 'single-float))
(try (floor -2.5) (round 2.5) (round 3.5d0) (ceiling 2.0) (truncate 7.5 2) (mod -7 2.5) (mod 0 1.5)
     (mod 1.0 0.1) (floor 1e20) (floor 1.5 0) (floor 1.5 1/2) (floor 1.5 2d0))
(try (expt 1.1 7) (expt 1.1d0 10) (expt 0.0 3) (expt 2.0 0) (expt 1e30 2) (expt 1e-30 2) (expt 2.0 -2)
     (log 8 2) (log 2 8) (log 1/9 27) (log 17 2) (gcd 12 18) (gcd 5 0) (gcd -4 6) (signum -7))
(try (* #c(1.5 2.5) #c(0.25 -3.0)) (* #c(1d0 1d0) #c(1d0 1d0)) (* #c(1e30 1.0) #c(1e30 1.0))
     (abs #c(3.0 4.0)) (abs #c(3d200 4d200)))
(defstruct node)
(defstruct (leaf (:include node)))
(try (typep (make-leaf) 'node) (typep (make-node) 'leaf) (typep 3 'node)
     (typep 9 '(integer 0 9)) (typep 10 '(integer 0 9)) (typep 1.0 '(integer 0 9))
     (search "" "abc") (search "c" "abc") (search '(1 2) #(1 1 2 1 2) :from-end t) (search "cd" "abc"))
