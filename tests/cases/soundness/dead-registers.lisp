;; Two of these lists are more than the limit. One that is finished with does not count.
(defun big () (make-list 1200000))
(defun main ()
  (let ((a (big))) (print (length a)))
  (let ((n (length (big)))) (print n))
  (print (+ 1 (+ 2 (+ 3 (length (big))))))
  (print (mapcar (lambda (x) (big) x) '(1)))
  (dotimes (i 2) (print (catch 'size (let ((a (big))) (throw 'size (length a)))))))
(main)
