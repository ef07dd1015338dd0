;;; The printer's variables, and objects that need escapes or labels.
(defstruct point x y)

(print '(|a b| |1| 1+ |.| || |a\|b| |#a| a# |1e5| |1E5| |A:B| :key #:free))
(print '(#\a #\Space #\Newline #\Tab #\( "say \"hi\" \\" #*101 #c(1 2) -2/3))
(princ '(:key #:free |a b| "text" #\a))
(dolist (case '(:downcase :capitalize))
  (print (write-to-string (list 'two-words '|low| (make-point :x :a)) :case case)))
(print (write-to-string '(255 1/2 face) :base 16 :radix t))
(print (write-to-string '(10 1/2) :radix t))
(print (write-to-string '(1 (2 (3 (4))) #(1 2 3 4) 5) :length 3 :level 2))
(print (write-to-string (make-array '(3 3) :initial-element 0) :length 2))
(print (list (make-array '() :initial-element 1) (make-array '(0 2))
             (make-array '(2 2) :element-type 'character :initial-element #\a)))
(with-standard-io-syntax
  (print '(a :b 1 1.5 "c")))

(let ((ring (list 1 2))
      (point (make-point))
      (shared (list 'x)))
  (setf (cddr ring) ring
        (point-x point) point)
  (print (write-to-string (list ring point shared shared (cons 0 shared)) :circle t))
  (print (write-to-string ring :length 5))
  (print (write-to-string point :level 2)))

(defun square (x)
  "Multiply X by itself."
  (declare (number x))
  (* x x))

(print #'square)
(flet ((same (x) x))
  (print (list #'same #'car (lambda (x) (* x x)) (find-class 'point) *package*)))
