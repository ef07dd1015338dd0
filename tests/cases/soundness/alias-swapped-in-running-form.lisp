;; An alias of a builtin that is replaced while a form runs is replaced at once.
(setf (symbol-function 'pick) #'max)
(let ((n 5))
  (setf (symbol-function 'pick) #'min)
  (print (pick n 1)))
(print (eval (list 'list '(progn (setf (symbol-function 'pick) #'+) 0) '(pick 5 1))))
