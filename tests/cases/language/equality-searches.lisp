;;; Searches and tables agree with EQUAL and EQUALP, whatever the shapes of the candidates.

(defstruct state pegs)
(defstruct other pegs)

(defun samples ()
  (list nil 1 1.0 'a (list 1 2) (list 1.0 2) (list (list 1) 2) (list nil 2) (list (list nil))
        (copy-seq "ab") (copy-seq "AB") (copy-seq "abc") (list (copy-seq "ab"))
        (cons 1 (copy-seq "ab")) (cons 1 (copy-seq "aB"))
        (vector 1 2) (vector 1.0d0 2) (vector #\a #\b) (vector -3) (vector -3.0)
        (make-state :pegs (list (list 1) nil)) (make-state :pegs (list (list 1.0) nil))
        (make-state :pegs (list nil (list 1))) (make-other :pegs (list (list 1) nil))))

(dolist (test '(equal equalp))
  (let ((table (make-hash-table :test test)))
    (loop for sample in (samples) for index from 0
          do (setf (gethash sample table) index))
    (format t "~{~A~^ ~}~%~{~A~^ ~}~%"
            (mapcar (lambda (item) (length (member item (samples) :test test))) (samples))
            (mapcar (lambda (item) (gethash item table)) (samples)))))
