;; Fill pointers, and adjustable, displaced and bit arrays.
(defmacro show (&rest forms)
  "Print a line with the values of each form, or the kind of error that it signals."
  `(progn ,@(loop for form in forms
                  collect `(format t "~{~s~^ ; ~}~%"
                                   (handler-case (multiple-value-list ,form)
                                     (division-by-zero () '(division-by-zero))
                                     (arithmetic-error () '(arithmetic-error))
                                     (type-error () '(type-error))
                                     (error () '(error)))))))

(show (let ((stack (make-array 0 :adjustable t :fill-pointer 0))) (dotimes (i 20) (vector-push-extend i stack)) (list (vector-pop stack) (length stack) (array-dimension stack 0)))
      (let ((stack (make-array 1 :fill-pointer 0))) (list (vector-push 'a stack) (vector-push 'b stack) stack))
      (aref (make-array 2 :fill-pointer 0 :initial-element 'x) 1))

(show (adjust-array (make-array '(2 2) :initial-contents '((1 2) #(3 4))) '(3 3) :initial-element 0)
      (let ((array (make-array 2 :adjustable t :initial-element 1))) (eq array (adjust-array array 4))))

(show (let* ((grid (make-array '(2 3) :initial-element 0)) (row (make-array 3 :displaced-to grid :displaced-index-offset 3))) (fill row 7) (list grid (nth-value 1 (array-displacement row)))))

(show (bit-xor #*1100 #*1010)
      (let ((bits (copy-seq #*10))) (bit-not bits t) bits)
      (make-array 2 :element-type '(unsigned-byte 16))
      (make-array 2 :element-type 'character :initial-element #\z)
      (aref (make-array '() :initial-element 5)))

(show (array-row-major-index (make-array '(2 3 4)) 1 2 3)
      (array-in-bounds-p (make-array '(7 6)) -1 0)
      (aref #(1) 1)
      (aref #(1) 0 0)
      (setf (aref (copy-seq "a") 0) 1)
      (make-array '(2 2) :initial-contents '((1 2) (3)))
      (vector-push-extend 1 (make-array 0 :fill-pointer 0))
      (fill-pointer #(1)))
