(defun cost (node)
  (let ((estimate (second node)))
    (+ (first node) estimate)))

(defun total (nodes)
  (let ((sum 0))
    (dolist (node nodes sum)
      (incf sum (cost node)))))

(total (append (make-list 200000 :initial-element '(1 2)) '((3 far))))
