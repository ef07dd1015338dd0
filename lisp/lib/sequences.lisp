;;;; Sequences: whatever calls the user's functions. The conventions for TEST, KEY
;;;; and their companions, and the macros that use them, are in lists.lisp.

(defmacro %do-results ((value) &body body)
  "Call FUNCTION on the elements of SEQUENCE and MORE-SEQUENCES, and run BODY on each VALUE."
  `(if (and (null more-sequences) (not (listp sequence)))
       (dotimes (index (length sequence))
         (let ((,value (funcall function (aref sequence index))))
           ,@body))
       (let ((list (%as-list sequence))
             (more-lists (and more-sequences (mapcar #'%as-list more-sequences))))
         (%do-calls (,value car) ,@body))))

(defun some (function sequence &rest more-sequences)
  "Return the first true value of FUNCTION on the elements of the sequences, or NIL."
  (%do-results (value)
    (when value
      (return-from some value))))

(defun every (function sequence &rest more-sequences)
  "Return true if FUNCTION is true of all the elements of the sequences."
  (%do-results (value)
    (unless value
      (return-from every nil)))
  t)

(defun notany (function sequence &rest more-sequences)
  "Return true if FUNCTION is false of all the elements of the sequences."
  (not (apply #'some function sequence more-sequences)))

(defun notevery (function sequence &rest more-sequences)
  "Return true if FUNCTION is false of some element of the sequences."
  (not (apply #'every function sequence more-sequences)))

(defun map (result-type function sequence &rest more-sequences)
  "Like MAPCAR for any sequences. The result is of RESULT-TYPE, or is NIL if that is NIL."
  (let ((results '()))
    (%do-results (value)
      (when result-type
        (push value results)))
    (cond ((null result-type) nil)
          ((eq result-type 'list) (nreverse results))
          (t (concatenate result-type (nreverse results))))))

(defun map-into (result function &rest sequences)
  "Store in RESULT the values of FUNCTION on the elements of SEQUENCES, as far as all go."
  (let ((room (if (vectorp result) (array-dimension result 0) (length result)))
        (place result)
        (count 0))
    (do ((tails (mapcar #'%as-list sequences) (%cdrs tails)))
        ((or (= count room) (%any-ended-p tails)))
      (let ((value (apply function (%cars tails))))
        (if (listp result)
            (setf (car place) value
                  place (cdr place))
            (setf (aref result count) value)))
      (incf count))
    (when (and (vectorp result) (array-has-fill-pointer-p result))
      (setf (fill-pointer result) count))
    result))

(defun reduce (function sequence &key key from-end (start 0) end (initial-value nil initial-p))
  "Combine the elements of SEQUENCE two at a time with FUNCTION, from the left or FROM-END."
  (let ((list (%as-list sequence start end))
        (total initial-value))
    (when from-end
      (setq list (reverse list)))
    (unless initial-p
      (when (null list)
        (return-from reduce (values (funcall function))))
      (setq total (%key-of (pop list))))
    (%do-tails (tail index list total)
      (let ((next (%key-of (car tail))))
        (setq total (if from-end
                        (funcall function next total)
                        (funcall function total next)))))))

;;; FIND, COUNT, REMOVE and their kin gather the positions that match, up to
;;; LIMIT of them, and leave the rest of the work to %FINISH-SCAN.

(defun %scan-list (action new list limit item unary test key negated)
  (let ((positions '())
        (found 0))
    (%do-tails (tail index list)
      (when (eq found limit)
        (return))
      (when (%matches (car tail))
        (push index positions)
        (when (eq (incf found) limit)
          (return))))
    (%finish-scan action new list positions)))

(defun %scan-vector (action new sequence limit vector start end from-end
                     item unary test key negated)
  (do ((positions '())
       (found 0)
       (index (if from-end (1- end) start) (if from-end (1- index) (1+ index))))
      ((or (< index start) (>= index end) (eq found limit))
       (%finish-scan action new sequence positions))
    (when (%matches (aref vector index))
      (push index positions)
      (incf found))))

(defun %drop-duplicates (action sequence elements start from-end test key negated)
  (%finish-scan action nil sequence
                (%duplicate-positions (%keys key elements) start from-end test negated)))

(defun %duplicate-positions-by-calls (keys start from-end test negated)
  (let ((positions '())
        (kept '()))
    (%do-tails (tail index keys positions)
      (let ((key (car tail)))
        (cond ((dolist (other (if from-end kept (cdr tail)) nil)
                 (when (if from-end (%passes other key) (%passes key other))
                   (return t)))
               (push (+ start index) positions))
              (from-end (push key kept)))))))

(defun %matching-run (list1 list2 test key negated)
  "The number of elements at the front of the lists that match."
  (do ((run 0 (1+ run)))
      ((or (null list1)
           (null list2)
           (not (%passes (%key-of (pop list1)) (%key-of (pop list2)))))
       run)))

(defun %mismatch (list1 list2 start from-end test key negated)
  (let ((run (if from-end
                 (%matching-run (reverse list1) (reverse list2) test key negated)
                 (%matching-run list1 list2 test key negated))))
    (and (< run (max (length list1) (length list2)))
         (+ start (if from-end (- (length list1) run) run)))))

(defun %search (pattern text start from-end test key negated)
  (let ((length (length pattern))
        (found nil))
    (dotimes (offset (1+ (- (length text) length)) found)
      (when (= (%matching-run pattern text test key negated) length)
        (setq found (+ start offset))
        (unless from-end
          (return found)))
      (pop text))))

;;; Sorting

(defun %sort (sequence items predicate key predicate-is-builtin)
  "Fill SEQUENCE with the elements of the vector ITEMS, in order."
  (let ((keys (if key (map 'vector key items) (copy-seq items)))
        (length (length items)))
    (cond (predicate-is-builtin
           (%sort-by-keys sequence items keys predicate))
          (t (%merge-sort (copy-seq keys) (copy-seq items) keys items 0 length predicate)
             (replace sequence items)))))

(defun %merge-sort (from-keys from-items keys items start end predicate)
  "Sort KEYS and ITEMS together from START to END. The two FROM vectors start as copies of them."
  (when (> (- end start) 1)
    (let ((middle (floor (+ start end) 2)))
      (%merge-sort keys items from-keys from-items start middle predicate)
      (%merge-sort keys items from-keys from-items middle end predicate)
      (do ((left start)
           (right middle)
           (next start (1+ next)))
          ((= next end))
        (let ((chosen (if (and (< right end)
                               (or (= left middle)
                                   (funcall predicate (svref from-keys right)
                                            (svref from-keys left))))
                          (1- (incf right))
                          (1- (incf left)))))
          (setf (svref keys next) (svref from-keys chosen)
                (svref items next) (svref from-items chosen)))))))

(defun merge (result-type sequence1 sequence2 predicate &key key)
  "Return a sequence of RESULT-TYPE that interleaves two sorted ones. Ties favour SEQUENCE1."
  (let ((list1 (if (listp sequence1) sequence1 (concatenate 'list sequence1)))
        (list2 (if (listp sequence2) sequence2 (concatenate 'list sequence2)))
        (merged '()))
    (do ()
        ((or (null list1) (null list2)))
      (push (if (funcall predicate (%key-of (car list2)) (%key-of (car list1)))
                (pop list2)
                (pop list1))
            merged))
    (let ((result (nreconc merged (concatenate 'list (or list1 list2)))))
      (if (eq result-type 'list) result (concatenate result-type result)))))
