;;; Breadth-first search that keeps every node, and a binary search tree of its costs.

(defstruct node state parent (depth 0))
(defstruct (tree (:copier nil)) key left right)

(defun successors (n)
  (remove-if (lambda (next) (or (minusp next) (> next 400000)))
             (list (+ n 7) (* n 3) (- n 2))))

(defun explore ()
  (let* ((seen (make-hash-table))
         (queue (list (make-node :state 1)))
         (end queue))
    (setf (gethash 1 seen) t)
    (do ((waiting queue (rest waiting)))
        ((null waiting) queue)
      (let ((node (first waiting)))
        (dolist (next (successors (node-state node)))
          (unless (gethash next seen)
            (setf (gethash next seen) t
                  (cdr end) (list (make-node :state next :parent node
                                             :depth (1+ (node-depth node))))
                  end (cdr end))))))))

(defun add-key (key tree)
  (cond ((null tree) (make-tree :key key))
        ((< key (tree-key tree))
         (make-tree :key (tree-key tree) :left (add-key key (tree-left tree)) :right (tree-right tree)))
        (t (make-tree :key (tree-key tree) :left (tree-left tree) :right (add-key key (tree-right tree))))))

(defun height (tree)
  (if tree (1+ (max (height (tree-left tree)) (height (tree-right tree)))) 0))

(let ((nodes (explore))
      (tree nil))
  (loop for node in nodes
        repeat 60000
        do (setf tree (add-key (mod (* (node-state node) 7919) 100003) tree)))
  (print (list (length nodes) (height tree))))
