;;; Forms that differ only in their constants share code, which must follow every redefinition.
(defun twice (n) (* 2 n))
(defun peek () (if (boundp 'v) (symbol-value 'v) 'lexical))
(defmacro try (form) `(print (handler-case (multiple-value-list (eval ,form)) (error () 'error))))

(dolist (n '(1 2.5 1/3 "text" nil))
  (try `(let ((x ,n)) (cond ((not (numberp x)) (list x ',n)) (t (when x (floor (twice x) 2)))))))

(try (list 'twice 1))
(defun twice (n) (list n n))
(try (list 'twice 2))
(fmakunbound 'twice)
(try (list 'twice 3))
(defmacro twice (n) `'(,n ,n))
(try (list 'twice 4))

(try (list 'let '((v 1)) '(peek)))
(proclaim '(special v))
(try (list 'let '((v 2)) '(peek)))

(setq w 1)
(try (list '+ 'w 1))
(makunbound 'w)
(define-symbol-macro w 10)
(try (list '+ 'w 1))

(let ((data (list 1 2)))
  (print (eq data (eval `(identity ',data)))))

(let ((form (list '+ 1 2)))
  (try form)
  (setf (first form) '-)
  (try form))

(dolist (form '((setq 1 2) (if) (let ((1 2)) 3) (let ((a 1 2)) a) (quote) (progn) (or) (cond (3))))
  (try form))
