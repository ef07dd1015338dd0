;;;; Arguments for the fuzzers, one form to a line. They reach the file functions
;;;; too, so none may name anything outside the current folder.

nil
nil
t
0
0
1
1
2
3
-1
10
37
1000
4611686018427387903
-4611686018427387904
(expt 10 10)
(expt 2 64)
(- (expt 7 300))
1/2
-22/7
0.0
1.5
-1e38
2e-38
1d308
-0.3d0
pi
most-positive-long-float
least-negative-long-float
#c(0 1)
#c(1.5 -2d0)
#c(1/2 1e30)
#\a
#\Newline
(code-char 955)
""
(copy-seq "abc")
(copy-seq " 12 ")
"~a ~{~a~}"
(string (code-char 223))
(make-array 4 :element-type 'character :fill-pointer 2 :adjustable t :initial-element #\x)
'x
'|odd name|
(gensym)
:key
:input
:output
'list
'string
'vector
'integer
'error
'(integer 0 5)
'(vector t 2)
'(or null (satisfies evenp))
'(setf x)
'(lambda (x) x)
(list 1)
(list 3 1 2)
(list 3 1 2)
(list 'a 1 'b 2)
(list "b" #\a nil)
(list (cons 'a 1) (cons 2 'b))
(list (list 1 2) (list 3 4))
(cons 1 2)
(list* 1 2 3)
(make-list 100 :initial-element 0)
(let ((ring (list 1 2))) (nconc ring ring))
(let ((ring (list (list 1)))) (nconc ring ring))
(let ((knot (list 1))) (rplaca knot knot))
(vector)
(vector 2 1 'a)
(let ((knot (vector 0))) (fill knot knot))
(copy-seq #*1011)
(make-array 2 :element-type '(unsigned-byte 8))
(make-array '())
(make-array '(2 2) :initial-element 1)
(make-array '(0 1000000000000))
(make-array 3 :fill-pointer 1 :adjustable t)
(let* ((base (make-array 9 :adjustable t)) (view (make-array 5 :displaced-to base :fill-pointer 4))) (adjust-array base 2) view)
(make-hash-table)
(let ((table (make-hash-table :test 'equalp))) (setf (gethash "k" table) table))
#'identity
#'<
#'equal
#'list
#'rplacd
#'funcall
(lambda (&rest arguments) arguments)
(lambda (&rest arguments) (declare (ignore arguments)) (values))
(lambda (a b) (eql a b))
(make-string-input-stream "(a 1) b")
(make-string-output-stream)
(make-broadcast-stream)
(let ((stream (make-string-output-stream))) (close stream) stream)
(open "scratch" :direction :io :if-exists :supersede)
#p"scratch.txt"
(make-package (gensym) :use nil)
(make-random-state)
(copy-readtable nil)
(make-condition 'simple-error :format-control "odd")
(progn (defstruct point x y) (make-point :x 1))
(progn (defclass box () ((contents :initarg :contents))) (make-instance 'box))
(defclass crate () ())
(defgeneric open-up (thing))
