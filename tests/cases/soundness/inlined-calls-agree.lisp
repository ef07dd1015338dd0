;; Every call that the compiler builds in gives what the function itself gives: the same values,
;; or an error of the same type. Nothing is printed unless they differ.
(defun samples ()
  (list 0 -3 4611686018427387903 1.5 -2.5d0 1/2 #c(1 2) #\a nil 'a (list 1 'a) (cons 1 2)
        (list (list 'a 1)) (copy-seq "ab") (vector 1 2) (make-array '(1 1))
        (make-array 2 :fill-pointer 1 :initial-element 0)
        (make-array 2 :element-type 'character :adjustable t :initial-element #\b)))

(defun outcome (function indices)
  (let ((arguments (loop for index in indices collect (nth index (samples)))))
    (prin1-to-string
     (handler-case (list (multiple-value-list (apply function arguments)) arguments)
       (error (condition) (type-of condition))))))

(defun tuples (length)
  (let ((choices (case length ((1 2) (loop for i below 18 collect i)) (t '(0 1 3 6 9 14 15 16)))))
    (labels ((all (length)
               (if (= length 0)
                   '(())
                   (loop for rest in (all (1- length))
                         nconc (loop for first in choices collect (cons first rest))))))
      (all length))))

(defun compare (count &rest names)
  ;; The standard lets (SETF CAR) and its like be no functions, and in CLISP they are not.
  (dolist (name (remove-if-not #'fboundp names))
    (let* ((parameters (subseq '(a b c) 0 count))
           (inlined (eval `(lambda ,parameters (funcall #',name ,@parameters)))))
      (dolist (indices (tuples count))
        (let ((built-in (outcome inlined indices))
              (called (outcome (fdefinition name) indices)))
          (unless (string= built-in called)
            (format t "~S of ~S: ~A, but ~A when called~%" name indices built-in called)))))))

(compare 1 'not 'null 'consp 'atom 'symbolp 'listp 'numberp 'integerp 'stringp 'evenp 'oddp 'endp
         '- 'abs '1+ '1- 'zerop 'plusp 'minusp 'length 'symbol-name 'car 'cdr 'cadr 'cddr 'third
         'rest 'values 'list)
(compare 2 'eq 'eql 'equal '< '> '<= '>= '= '/= 'char= 'char/= '+ '- '* '/ 'min 'max 'mod 'floor
         'cons 'list* 'member 'assoc 'count 'get 'nth 'nthcdr 'aref 'svref 'char 'schar
         '(setf car) '(setf cdr) '(setf cadr))
(compare 3 '< '> '<= '>= '= '+ '- '* 'min 'max 'aref '(setf aref) '(setf svref) '(setf nth))

;; Every argument is evaluated before any is found to be wrong.
(print (ignore-errors (+ 'a 1 (print 'evaluated))))
