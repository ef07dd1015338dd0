;;;; Lists: the mapping functions, and searches that call the user's functions.
;;;;
;;;; The builtins check their arguments and hand over the last five below:
;;;; ITEM is compared with each element by TEST, unless UNARY says that TEST is a
;;;; predicate of the element alone. KEY is a function or NIL. NEGATED is T or NIL.

(defmacro %key-of (element)
  "The part of ELEMENT that is tested, given the variable KEY."
  `(let ((element ,element))
     (if key (funcall key element) element)))

(defmacro %passes (a b)
  "Whether the keys A and B match, given the variables TEST and NEGATED."
  `(eq (not (funcall test ,a ,b)) negated))

(defmacro %matches (element)
  "Whether ELEMENT is wanted, given the variables ITEM, UNARY, TEST, KEY and NEGATED."
  `(let ((part (%key-of ,element)))
     (eq (not (if unary (funcall test part) (funcall test item part))) negated)))

(defmacro %do-tails ((tail index list &optional result) &body body)
  "Run BODY on each TAIL of LIST and its INDEX. A long walk makes sure that it has an end."
  `(do ((,tail ,list (cdr ,tail))
        (,index 0 (1+ ,index)))
       ((endp ,tail) ,result)
     (when (eq ,index 100000)
       (%refuse-ring ,tail))
     ,@body))

(defun %find-tail (list item unary test key negated)
  (%do-tails (tail index list)
    (when (%matches (car tail))
      (return tail))))

(defun %find-entry (alist by-cdr item unary test key negated)
  (%do-tails (tail index alist)
    (let ((entry (car tail)))
      (when (and entry (%matches (if by-cdr (cdr entry) (car entry))))
        (return entry)))))

(defun %adjoin (item list test key negated)
  (if (%find-tail list (%key-of item) nil test key negated)
      list
      (cons item list)))

(defmacro %do-calls ((value part) &body body)
  "Call FUNCTION on PART of each tail of LIST and MORE-LISTS, and run BODY on each VALUE.
PART is CAR, or PROGN for the tail itself."
  `(cond ((null more-lists)
          (do ((tail list (cdr tail)))
              ((endp tail))
            (let ((,value (funcall function (,part tail))))
              ,@body)))
         ((null (cdr more-lists))
          (do ((tail list (cdr tail))
               (other (car more-lists) (cdr other)))
              ((or (endp tail) (endp other)))
            (let ((,value (funcall function (,part tail) (,part other))))
              ,@body)))
         (t
          (do ((tails (cons list more-lists) (%cdrs tails)))
              ((%any-ended-p tails))
            (let ((,value (apply function ,(if (eq part 'car) '(%cars tails) 'tails))))
              ,@body)))))

(defun %any-ended-p (lists)
  (dolist (list lists nil)
    (when (endp list)
      (return t))))

(defun %cars (lists)
  (and lists (cons (caar lists) (%cars (cdr lists)))))

(defun %cdrs (lists)
  (and lists (cons (cdar lists) (%cdrs (cdr lists)))))

(defmacro %collect-calls (part)
  "The list of the values of the calls that %DO-CALLS makes."
  `(let* ((head (list nil))
          (last head))
     (%do-calls (value ,part)
       (setq last (setf (cdr last) (list value))))
     (cdr head)))

(defmacro %join-calls (part)
  "The values of the calls that %DO-CALLS makes, joined as by NCONC. As in CLISP, a value
that is not a list is dropped unless it is the last."
  `(let* ((head (list nil))
          (last head))
     (%do-calls (value ,part)
       (setf (cdr last) value)
       (when (consp value)
         (setq last (last value))))
     (cdr head)))

(defun mapcar (function list &rest more-lists)
  "Return the results of calling FUNCTION on the first elements of the lists,
then on the second elements, and so on to the end of the shortest."
  (%collect-calls car))

(defun maplist (function list &rest more-lists)
  "Like MAPCAR, but FUNCTION gets the lists themselves, then their cdrs, and so on."
  (%collect-calls progn))

(defun mapcan (function list &rest more-lists)
  "Like MAPCAR, but the results are lists, which are joined as by NCONC."
  (%join-calls car))

(defun mapcon (function list &rest more-lists)
  "Like MAPLIST, but the results are lists, which are joined as by NCONC."
  (%join-calls progn))

(defun mapc (function list &rest more-lists)
  "Like MAPCAR, but only for FUNCTION's effects. Return LIST."
  (%do-calls (value car) value)
  list)

(defun mapl (function list &rest more-lists)
  "Like MAPLIST, but only for FUNCTION's effects. Return LIST."
  (%do-calls (value progn) value)
  list)

(defun %keys (key list)
  "The keys of the elements of LIST, which is LIST itself if KEY is NIL."
  (if key (mapcar key list) list))

;;; Sets

(defun %set-operation (operation both-ways list1 list2 test key negated)
  (let ((keys1 (%keys key list1))
        (keys2 (%keys key list2)))
    (%assemble-set operation list1 list2
                   (%mark-matches keys1 keys2 nil test negated)
                   (and both-ways (%mark-matches keys2 keys1 t test negated)))))

(defun %mark-matches-by-calls (keys others swapped test negated)
  (mapcar (lambda (key)
            (dolist (other others nil)
              (when (if swapped (%passes other key) (%passes key other))
                (return t))))
          keys))

;;; Trees

(defun %rewrite-tree (tree in-place lookup)
  "Replace each part of TREE for which LOOKUP returns a cons by the cdr of that cons."
  (let ((entry (funcall lookup tree)))
    (cond (entry (cdr entry))
          ((atom tree) tree)
          (t (let ((car (%rewrite-tree (car tree) in-place lookup))
                   (cdr (%rewrite-tree (cdr tree) in-place lookup)))
               (cond ((and (eq car (car tree)) (eq cdr (cdr tree))) tree)
                     (in-place (rplacd (rplaca tree car) cdr))
                     (t (cons car cdr))))))))

(defun %subst (new tree in-place item unary test key negated)
  (let ((entry (cons item new)))
    (%rewrite-tree tree in-place (lambda (subtree) (and (%matches subtree) entry)))))

(defun %sublis (alist tree in-place test key negated)
  (%rewrite-tree tree in-place
                 (lambda (subtree) (%find-entry alist nil (%key-of subtree) nil test nil negated))))

(defun %tree-equal (tree1 tree2 test key negated)
  (if (consp tree1)
      (and (consp tree2)
           (%tree-equal (car tree1) (car tree2) test key negated)
           (%tree-equal (cdr tree1) (cdr tree2) test key negated))
      (and (atom tree2) (%passes tree1 tree2))))
