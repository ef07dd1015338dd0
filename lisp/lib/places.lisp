;;;; Defining places, and the standard places that are not simple functions.

(defmacro define-setf-expander (name parameters &body body)
  "Say how SETF treats a call of NAME. BODY returns the five values of GET-SETF-EXPANSION."
  `(%set-setf-expander ',name
                       (%macro-lambda ,name ,parameters ,@(%in-block name body))
                       ,(and (rest body) (find-if #'stringp body))))

(defun get-setf-method (place &optional environment)
  "The name that GET-SETF-EXPANSION had before the standard."
  (get-setf-expansion place environment))

(defun %set-setf-expander (name expander documentation)
  (when documentation
    (setf (documentation name 'setf) documentation))
  (%set-property name '%setf-expander expander))

(defmacro defsetf (name &rest definition)
  "(DEFSETF name updater) makes SETF call UPDATER with the arguments and the new value.
The long form, (DEFSETF name (parameter ...) (new ...) body), makes it use what BODY returns."
  (if (listp (first definition))
      (destructuring-bind (parameters stores &body body) definition
        `(%defsetf ',name ,(length stores)
                   (%macro-lambda ,name (,stores ,@parameters) ,@(%in-block name body))
                   ,(and (rest body) (find-if #'stringp body))))
      `(%defsetf ',name 1 (%updater-call ',(first definition)) ,(second definition))))

(defun %updater-call (updater)
  (lambda (form environment)
    (declare (ignore environment))
    `(,updater ,@(cddr form) ,@(second form))))

(defun %temporaries (list)
  (mapcar (lambda (item) (declare (ignore item)) (make-symbol "TEMPORARY")) list))

(defun %defsetf (name store-count writer documentation)
  "WRITER is a macro expander for (NAME stores argument ...)."
  (%set-setf-expander
   name
   (lambda (place environment)
     (let* ((forms (remove-if #'keywordp (rest place)))
            (temporaries (%temporaries forms))
            (stores (%temporaries (make-list store-count)))
            (unused temporaries)
            (arguments (mapcar (lambda (form) (if (keywordp form) form (pop unused)))
                               (rest place))))
       (values temporaries forms stores
               (funcall writer (list* name stores arguments) environment)
               (cons name arguments))))
   documentation))

(defmacro define-modify-macro (name parameters function &optional documentation)
  "Define a macro like INCF, which stores in a place what FUNCTION makes of its value."
  (let* ((place (make-symbol "PLACE"))
         (environment (make-symbol "ENVIRONMENT"))
         (rest (member '&rest parameters))
         (names (loop for parameter in (ldiff parameters rest)
                      unless (eq parameter '&optional)
                        collect (if (consp parameter) (first parameter) parameter))))
    `(defmacro ,name (,place ,@parameters &environment ,environment)
       ,@(and documentation (list documentation))
       (%modification ,place ,environment ',function ,(second rest) ,@names))))

(defun %modification (place environment function rest &rest arguments)
  (multiple-value-bind (temporaries forms stores writer reader)
      (get-setf-expansion place environment)
    `(let* ,(mapcar #'list temporaries forms)
       (multiple-value-bind ,stores (,function ,reader ,@arguments ,@rest)
         ,writer))))

(define-setf-expander values (&rest places &environment environment)
  (loop for place in places
        for (temporaries forms stores writer reader)
          = (multiple-value-list (get-setf-expansion place environment))
        append temporaries into all-temporaries
        append forms into all-forms
        collect (or (first stores) (make-symbol "UNUSED")) into all-stores
        collect `(let ,(rest stores) ,writer) into writers
        collect reader into readers
        finally (return (values all-temporaries all-forms all-stores
                                `(values ,@writers) `(values ,@readers)))))

(define-setf-expander the (type place &environment environment)
  (declare (ignore type))
  (get-setf-expansion place environment))

(define-setf-expander apply (function &rest forms)
  (unless (and (consp function) (eq (first function) 'function) (symbolp (second function)))
    (error "SETF of APPLY needs a function of the form #'name, not ~S" function))
  (let ((temporaries (%temporaries forms))
        (new (make-symbol "NEW")))
    (values temporaries forms (list new)
            `(apply #'(setf ,(second function)) ,new ,@temporaries)
            `(apply ,function ,@temporaries))))

(defun %part-of-place (place environment before after read update)
  "Expand a place that is a part of PLACE. The forms BEFORE and AFTER surround PLACE.
READ and UPDATE make forms from the whole, the new part and those forms' variables."
  (multiple-value-bind (temporaries forms stores writer reader)
      (get-setf-expansion place environment)
    (let* ((new (make-symbol "NEW"))
           (early (%temporaries before))
           (late (%temporaries after))
           (extras (append early late)))
      (values (append early temporaries late) (append before forms after) (list new)
              `(multiple-value-bind ,stores ,(funcall update reader new extras) ,writer ,new)
              (funcall read reader extras)))))

(define-setf-expander getf (place indicator &rest default &environment environment)
  (%part-of-place place environment '() (cons indicator default)
                  (lambda (plist extras) `(getf ,plist ,@extras))
                  (lambda (plist new extras) `(%put-property ,plist ,(first extras) ,new))))

(define-setf-expander ldb (byte place &environment environment)
  (%part-of-place place environment (list byte) '()
                  (lambda (integer extras) `(ldb ,@extras ,integer))
                  (lambda (integer new extras) `(dpb ,new ,@extras ,integer))))

(define-setf-expander mask-field (byte place &environment environment)
  (%part-of-place place environment (list byte) '()
                  (lambda (integer extras) `(mask-field ,@extras ,integer))
                  (lambda (integer new extras) `(deposit-field ,new ,@extras ,integer))))

(defmacro remf (place indicator &environment environment)
  "Remove a property from the list in PLACE, and return true if it was there."
  (multiple-value-bind (temporaries forms stores writer reader)
      (get-setf-expansion place environment)
    (let ((key (make-symbol "KEY"))
          (found (make-symbol "FOUND")))
      `(let* (,@(mapcar #'list temporaries forms) (,key ,indicator))
         (multiple-value-bind (,(first stores) ,found) (%remove-property ,reader ,key)
           ,writer
           ,found)))))
