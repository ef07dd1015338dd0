;;; Integers on both sides of every edge between representations, in code that becomes hot.
(defparameter *integers*
  (loop for bits in '(0 1 31 32 61 62 63 64 65 126 127 128 192 2048 4031 4032 4095 4096 4097)
        append (loop for offset in '(-1 0 1)
                     for integer = (+ (ash 1 bits) offset)
                     collect integer
                     collect (- integer))))

(defun digest (total integer) (mod (+ (* total 31) integer) 1000000007))

(defun digest-of (operation)
  (let ((total 0))
    (dolist (a *integers* total)
      (dolist (b *integers*)
        (setq total (digest total (funcall operation a b)))))))

(defun flag (truth) (if truth 1 0))

(dolist (operation (list (lambda (a b) (+ a b))
                         (lambda (a b) (- a b))
                         (lambda (a b) (* a b))
                         (lambda (a b) (+ (flag (< a b)) (* 2 (flag (= a b))) (* 4 (flag (>= a 3)))))
                         (lambda (a b) (+ (logand a b) (* 2 (logior a b)) (ash a (- (mod b 260) 130))))
                         (lambda (a b) (if (zerop b) 0 (+ (floor a b) (* 2 (rem a b)))))
                         (lambda (a b) (flag (eql a (- (+ a b) b))))
                         (lambda (a b) (if (zerop b) 0 (flag (equal a (/ (* a b) b)))))
                         (lambda (a b) (+ (flag (oddp (* a b))) (max a b) (logxor a b)))))
  (print (digest-of operation)))

(dolist (test '(eql equal equalp))
  (let ((table (make-hash-table :test test)))
    (dolist (integer *integers*)
      (setf (gethash integer table) t))
    (print (loop for integer in *integers* count (gethash (- (* 2 integer) integer) table)))))

(defmethod kind ((number integer)) 'integer)
(defmethod kind ((number float)) 'float)
(defmethod kind ((number (eql (expt 2 70)))) 'that-one)
(print (mapcar #'kind (list (expt 2 69) (* 2 (expt 2 69)) 1d0)))
(print (list (member (expt 2 70) (list 1d0 (expt 2 70))) (typep (expt 2 70) 'bignum) (floatp (expt 2 70))))
