;;; Genetic programming: evolves an expression for x^3 + x + 1, scoring each with EVAL.

(defvar *seed* 42)
(defvar x)

(defun next-random (n)
  (setf *seed* (mod (+ (* *seed* 1103515245) 12345) 2147483648))
  (mod (floor *seed* 65536) n))

(defun pick (items)
  (nth (next-random (length items)) items))

(defun safe-divide (a b)
  (if (zerop b) 1 (values (truncate a b))))

(defun random-tree (depth)
  (if (or (zerop depth) (zerop (next-random 5)))
      (pick '(x x 1 2))
      (list (pick '(+ - * safe-divide)) (random-tree (1- depth)) (random-tree (1- depth)))))

(defun depth (tree)
  (if (atom tree) 0 (1+ (apply #'max (mapcar #'depth (rest tree))))))

(defun some-subtree (tree)
  (if (or (atom tree) (zerop (next-random 3))) tree (some-subtree (pick (rest tree)))))

(defun cross (mother father)
  (let ((child (subst (some-subtree father) (some-subtree mother) mother :test #'eq)))
    (if (> (depth child) 4) (random-tree 3) child)))

(defun total-error (tree)
  (loop for i from -5 to 5
        sum (progn (setq x i)
                   (abs (- (eval tree) (+ (* i i i) i 1))))))

(let ((population (loop repeat 100 collect (random-tree 3))))
  (dotimes (generation 40)
    (let ((ranked (stable-sort (mapcar (lambda (tree) (cons (total-error tree) tree)) population)
                               #'< :key #'car)))
      (when (zerop (mod generation 10))
        (format t "~a ~a~%" generation (reduce #'+ ranked :key #'car :end 50)))
      (setf population
            (loop repeat 100
                  collect (cross (cdr (nth (next-random 30) ranked)) (cdr (pick ranked))))))))
