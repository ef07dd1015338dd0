;;; Bit vectors around the edges of a word, displaced and overlapping.
(defun pattern (length step)
  (let ((bits (make-array length :element-type 'bit :initial-element 0)))
    (loop for i below length by step do (setf (sbit bits i) 1))
    bits))

(defun window (bits start length)
  (make-array length :element-type 'bit :displaced-to bits :displaced-index-offset start))

(defun show (bits) (format t "~{~D~}~%" (coerce bits 'list)))

(dolist (length '(0 1 63 64 65 130))
  (let ((a (pattern length 2)) (b (pattern length 3)))
    (dolist (operation (list #'bit-and #'bit-ior #'bit-xor #'bit-nand #'bit-orc2))
      (show (funcall operation a b)))
    (show (bit-not a t))
    (show (reverse b))
    (show (fill (copy-seq b) 1 :end (floor length 2)))
    (show (fill (copy-seq b) 1 :start (floor length 2)))
    (show (replace (pattern 70 5) b))
    (format t "~S~%" (list (count 1 a) (equal (bit-not (bit-not b)) b) (position 1 b :from-end t)))))

(let ((bits (pattern 140 3)))
  (bit-not (window bits 0 70) t)
  (show bits)
  (bit-xor (window bits 5 66) (pattern 66 2) t)
  (show bits)
  (show (replace bits bits :start1 3))
  (show (replace bits bits :start2 64))
  (show (subseq bits 60 70)))

(let ((stack (make-array 1 :element-type 'bit :adjustable t :fill-pointer 0)))
  (dotimes (i 70) (vector-push-extend (mod i 2) stack))
  (show stack))
