;;;; DEFTYPE. The type functions are in src/stdlib/types.

(defmacro deftype (name lambda-list &body body)
  "Define NAME as a type specifier that stands for the one that BODY returns."
  (let* ((whole (and (eq (first lambda-list) '&whole) (list (pop lambda-list) (pop lambda-list))))
         (environment (member '&environment lambda-list))
         (parameters (append (ldiff lambda-list environment) (cddr environment)))
         (documentation (and (stringp (first body)) (rest body) (pop body)))
         (declarations (loop while (and (consp (first body)) (eq (caar body) 'declare))
                             collect (pop body))))
    `(progn
       ,@(and documentation `((setf (documentation ',name 'type) ,documentation)))
       (%define-type ',name
                     (lambda (%form ,(if environment (second environment) '%environment))
                       (declare (ignorable %environment))
                       (destructuring-bind (,@whole %name ,@(%default-to-any parameters)) %form
                         (declare (ignore %name))
                         ,@declarations
                         (block ,name ,@body)))))))

(defun %default-to-any (lambda-list)
  "Give each optional or keyword parameter that has no default the default *."
  (loop with section = nil
        for parameter in lambda-list
        collect (cond ((member parameter lambda-list-keywords) (setq section parameter))
                      ((not (member section '(&optional &key))) parameter)
                      ((atom parameter) `(,parameter '*))
                      ((rest parameter) parameter)
                      (t `(,(first parameter) '*)))))
