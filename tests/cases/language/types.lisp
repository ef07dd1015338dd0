;; typep, subtypep, type-of, coerce and deftype.
(deftype column () '(integer 0 (7)))
(deftype row-of (&optional element size) `(and vector (array ,element (,size))))
(defstruct cell)
(defclass shape () ())
(defclass circle (shape) ())
(defparameter *objects*
  (list 0 6 7 -1 1/2 2.5 1d0 #c(1 2) #\a nil :k 'a '(1 . a) "abc" #(1 2 3) #*10 (make-array '(7 6))
        #'car (make-hash-table) (make-cell) (make-instance 'circle)))
(dolist (type '(column bit (mod 7) (signed-byte 3) (real (0) 2.5) float rational (complex integer)
                (or null keyword) (and integer (satisfies evenp)) (not atom) (member 7 a) (cons number symbol)
                sequence (string 3) simple-vector (row-of t) (row-of * 2) (array * (7 *)) (simple-array t 2)
                standard-char function hash-table cell structure-object shape standard-object))
  (format t "~{~:[.~;x~]~} ~s~%" (mapcar (lambda (x) (typep x type)) *objects*) type))
(loop for (a b) on '(column fixnum  fixnum column  (integer 0 9) (or (integer 0 4) (integer 5 9))
                     (rational 0 9) (or (rational 0 4) (rational 5 9))  null list  list sequence
                     list (or null cons)  (vector character) string  (vector t 3) (array t (*))
                     vector simple-vector  (cons bit null) (cons integer list)  (cons t t) (cons integer t)
                     (member 1 2) column  circle shape  shape circle  cell structure-object
                     division-by-zero error  warning error  (and symbol number) nil  keyword symbol
                     (satisfies evenp) integer  (and integer (satisfies evenp)) number)
        by #'cddr
      do (print (list a b (multiple-value-list (subtypep a b)))))
(print (mapcar #'type-of (remove-if #'integerp (butlast *objects* 4))))
(print (list (coerce '(#\a #\b) 'string) (coerce "ab" 'list) (coerce '(1 0) 'bit-vector) (coerce '(1) 'vector)
             (coerce 1/2 'float) (coerce 1 'double-float) (coerce 1.0 'complex) (coerce "a" 'character)
             (funcall (coerce '(lambda (x) (1+ x)) 'function) 1)))
(print (loop for (object type) in '((1.5 integer) ((1 2) (vector t 3)) (a list) (1 no-such-type))
             collect (handler-case (coerce object type) (error () 'refused))))
(print (mapcar #'type-of (list 1 5 -5 (expt 2 50) (- (expt 2 70)))))
