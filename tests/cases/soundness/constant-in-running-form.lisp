;; A constant that is redefined while a form runs has its new value at once.
(defconstant +limit+ 10)
(dotimes (n 2)
  (print +limit+)
  (defconstant +limit+ 2))
