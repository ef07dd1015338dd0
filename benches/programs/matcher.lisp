;;; An expert system: a pattern matcher with optional arguments, and forward chaining.

(defun variable-p (x)
  (and (symbolp x) (equal (elt (string x) 0) #\?)))

(defun match (pattern datum &optional (bindings '((t . t))))
  (cond ((null bindings) nil)
        ((variable-p pattern)
         (let ((known (assoc pattern bindings)))
           (cond ((null known) (acons pattern datum bindings))
                 ((equal (cdr known) datum) bindings))))
        ((and (consp pattern) (consp datum))
         (match (rest pattern) (rest datum) (match (first pattern) (first datum) bindings)))
        ((eql pattern datum) bindings)))

(defun all-matches (patterns facts &key (bindings '((t . t))))
  (if (endp patterns)
      (list bindings)
      (apply #'append
             (mapcar (lambda (more) (all-matches (rest patterns) facts :bindings more))
                     (remove nil (mapcar (lambda (fact) (match (first patterns) fact bindings))
                                         facts))))))

(defparameter *rules*
  '((if (parent ?a ?b) then (ancestor ?a ?b))
    (if (parent ?a ?b) (ancestor ?b ?c) then (ancestor ?a ?c))
    (if (parent ?p ?a) (parent ?p ?b) then (sibling ?a ?b))
    (if (sibling ?a ?b) (parent ?b ?c) then (elder ?a ?c))))

(defun chain (facts)
  (let ((before (length facts)))
    (dolist (rule *rules*)
      (dolist (bindings (all-matches (subseq rule 1 (position 'then rule)) facts))
        (pushnew (sublis bindings (car (last rule))) facts :test #'equal)))
    (if (= before (length facts)) facts (chain facts))))

(print (length (chain (loop for i from 2 to 110 collect (list 'parent (floor i 2) i)))))
