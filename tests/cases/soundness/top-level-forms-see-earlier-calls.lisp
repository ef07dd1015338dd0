;; Within one top-level form, a call can change what the forms after it mean.
(defmacro version () 1)
(defun upgrade () (eval '(defmacro version () 2)) 'upgraded)
(print (list (version) (upgrade) (version)))

;; One form has a meaning for each local macro that it is placed under.
(defmacro both-ways (form)
  `(list (macrolet ((way () ''left)) ,form)
         (macrolet ((way () ''right)) ,form)))
(defun ways () (both-ways (way)))
(print (ways))

;; A place that is a macro keeps the expansion that it had when the function was defined.
(defmacro part (x) `(car ,x))
(defun bump (x) (incf (part x)) x)
(defmacro part (x) `(cadr ,x))
(print (bump (list 1 1)))
