;;; A STRIPS planner for the blocks world: breadth-first search, with sets of facts as lists.

(defstruct action name needs adds deletes)

(defun moves (blocks)
  (loop for a in blocks
        nconc (loop for from in (cons 'table blocks)
                    nconc (loop for to in (cons 'table blocks)
                                unless (or (eq a from) (eq a to) (eq from to))
                                  collect (make-action
                                           :name `(move ,a ,to)
                                           :needs (remove '(clear table)
                                                          `((on ,a ,from) (clear ,a) (clear ,to))
                                                          :test #'equal)
                                           :adds (remove '(clear table)
                                                         `((on ,a ,to) (clear ,from))
                                                         :test #'equal)
                                           :deletes `((on ,a ,from) (clear ,to)))))))

(defun same-set-p (a b)
  (and (= (length a) (length b)) (subsetp a b :test #'equal)))

(defun result (state action)
  (union (set-difference state (action-deletes action) :test #'equal)
         (action-adds action)
         :test #'equal))

(defun plan (start goal actions &key (same #'same-set-p))
  (let ((queue (list (list start)))
        (seen (list start)))
    (loop while queue
          do (destructuring-bind (state . steps) (pop queue)
               (when (subsetp goal state :test #'equal)
                 (return (length steps)))
               (dolist (action actions)
                 (when (every (lambda (fact) (member fact state :test #'equal))
                              (action-needs action))
                   (let ((next (result state action)))
                     (unless (find next seen :test same)
                       (push next seen)
                       (setq queue (append queue (list (list* next (action-name action) steps))))))))))))

(dolist (goal '(((on a b) (on b c) (on c d) (on d e))
                ((on e d) (on d c) (on c a) (on a b))
                ((on b a) (on a d) (on d e) (on e c))))
  (print (plan '((on c a) (on a table) (on b d) (on d e) (on e table) (clear c) (clear b))
               goal
               (moves '(a b c d e)))))
