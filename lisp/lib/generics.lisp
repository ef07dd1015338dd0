;;;; Defining generic functions and methods.
;;;;
;;;; A generic function is a dispatch cache (src/data/objects/generic.rs) with an instance, its
;;;; "details", that holds the name, the lambda list and the methods. A method holds a
;;;; factory: given the next method's function, that returns the method's own, so a call
;;;; passes nothing but its arguments. dispatch.lisp puts the functions together.

;;; Lambda lists

(defun %leading-parameters (lambda-list)
  (loop for parameter in lambda-list
        until (member parameter '(&optional &rest &key &allow-other-keys &aux))
        collect parameter))

(defun %parameters-after (marker lambda-list)
  (%leading-parameters (rest (member marker lambda-list))))

(defun %parameter-name (parameter)
  (if (consp parameter) (first parameter) parameter))

(defun %keywords (lambda-list)
  (loop for parameter in (%parameters-after '&key lambda-list)
        for name = (%parameter-name parameter)
        collect (if (consp name) (first name) (intern (symbol-name name) :keyword))))

(defun %accepted-keys (lambda-lists)
  "Return the keywords that any of LAMBDA-LISTS takes, or T for all."
  (loop for lambda-list in lambda-lists
        when (member '&allow-other-keys lambda-list) return t
        append (%keywords lambda-list)))

(defun %takes-more-p (lambda-list)
  (and (or (member '&rest lambda-list) (member '&key lambda-list)) t))

(defun %incongruence (own general)
  "Say how a method's lambda list, OWN, fails to fit GENERAL, or return NIL."
  (cond ((/= (length (%leading-parameters own)) (length (%leading-parameters general)))
         "the numbers of required parameters differ")
        ((/= (length (%parameters-after '&optional own))
             (length (%parameters-after '&optional general)))
         "the numbers of optional parameters differ")
        ((not (eq (%takes-more-p own) (%takes-more-p general)))
         "only one of them has &REST or &KEY")
        ((and (member '&key own)
              (not (member '&allow-other-keys own))
              (not (subsetp (%keywords general) (%keywords own))))
         "the method lacks some of the keywords")))

(defun %check-congruent (method name lambda-list)
  (let ((problem (%incongruence (%method-lambda-list method) lambda-list)))
    (when problem
      (error "The method's lambda list ~:S does not fit the generic function ~S, ~
              which takes ~:S: ~A"
             (%method-lambda-list method) name lambda-list problem))))

(defun %general-lambda-list (lambda-list)
  "Return the lambda list of a generic function that a method with LAMBDA-LIST implies."
  (loop for parameter in lambda-list
        until (eq parameter '&aux)
        collect (%parameter-name parameter)
        until (eq parameter '&key)))

;;; Generic functions

(defun %new-generic (name lambda-list)
  (let ((details (%instantiate 'standard-generic-function :name name :lambda-list lambda-list))
        (generic nil))
    (setq generic (%make-generic name details
                                 (lambda (&rest arguments)
                                   (apply (%dispatch generic arguments) arguments))))))

(defun %standard-lambda-list (name)
  "Return the lambda list of NAME if the standard makes it a generic function."
  (let ((initargs '(&rest initargs &key &allow-other-keys)))
    (if (consp name)
        (case (second name)
          (class-name '(name class))
          (documentation '(text object type)))
        (case name
          ((print-object describe-object) '(object stream))
          ((initialize-instance reinitialize-instance) `(instance ,@initargs))
          ((make-instance allocate-instance) `(class ,@initargs))
          (shared-initialize `(instance slot-names ,@initargs))
          (change-class `(instance new-class ,@initargs))
          (update-instance-for-different-class `(previous current ,@initargs))
          (update-instance-for-redefined-class `(instance added discarded old-values ,@initargs))
          (slot-unbound '(class instance slot-name))
          (slot-missing '(class object slot-name operation &optional new-value))
          (no-applicable-method '(generic &rest arguments))
          (no-next-method '(generic method &rest arguments))
          (make-load-form '(object &optional environment))
          (documentation '(object type))
          ((class-name make-instances-obsolete) '(class))
          ((simple-condition-format-control simple-condition-format-arguments type-error-datum
            type-error-expected-type arithmetic-error-operation arithmetic-error-operands
            cell-error-name unbound-slot-instance file-error-pathname package-error-package
            print-not-readable-object stream-error-stream)
           '(condition))))))

(defun %extend (name)
  "Turn the library's function NAME into a generic one, of which it is the default method."
  (let* ((lambda-list (%standard-lambda-list name))
         (generic (%new-generic name lambda-list))
         (default (%default-method-function name (fdefinition name))))
    (add-method generic
                (%instantiate 'standard-method
                              :specializers (loop for nil in (%leading-parameters lambda-list)
                                                  collect (find-class t))
                              :lambda-list lambda-list :default t
                              :factory (constantly default)))
    (%set-library-definition name generic)))

(defun %default-method-function (name plain)
  "A class given by its name must be looked up first, for the sake of methods on classes."
  (case name
    (make-instance
     (lambda (class &rest initargs)
       (apply (if (symbolp class) #'make-instance plain) (%designated-class class) initargs)))
    (change-class
     (lambda (instance class &rest initargs)
       (apply (if (symbolp class) #'change-class plain)
              instance (%designated-class class) initargs)))
    (t plain)))

(defun %existing-generic (name)
  (let ((function (and (fboundp name)
                       (not (and (symbolp name)
                                 (or (special-operator-p name) (macro-function name))))
                       (fdefinition name))))
    (cond ((or (null function) (%details function)) function)
          ((and (eq function (%library-definition name)) (%standard-lambda-list name))
           (%extend name)))))

(defun %generic-for (operator name lambda-list)
  "Return the generic function NAME. If there is none, define it with LAMBDA-LIST."
  (cond ((%existing-generic name))
        ((and (fboundp name) (%traced-generic name)))
        ((fboundp name)
         (%malformed operator "~S does not name a generic function, but an ordinary ~A" name
                     (if (and (symbolp name) (macro-function name)) "macro" "function")))
        (t (setf (fdefinition name) (%new-generic name lambda-list)))))

(defun %the-generic (function)
  "Return the generic function that FUNCTION is, or becomes once it is extended."
  (cond ((%details function) function)
        ((and (functionp function)
              (%existing-generic (nth-value 2 (function-lambda-expression function)))))
        (t (%fail 'type-error (list :datum function :expected-type 'generic-function)
                  "~S is not a generic function" function))))

(defun ensure-generic-function (name &key (lambda-list nil lambda-list-p) argument-precedence-order
                                       documentation &allow-other-keys)
  "Return the generic function NAME, after defining it if need be."
  (let ((generic (%generic-for 'ensure-generic-function name
                               (if lambda-list-p lambda-list :unknown))))
    (when lambda-list-p
      (%set-lambda-list generic lambda-list argument-precedence-order))
    (when documentation
      (setf (documentation name 'function) documentation))
    generic))

(defun %set-lambda-list (generic lambda-list precedence)
  (let ((details (%details generic))
        (required (%leading-parameters lambda-list)))
    (dolist (method (slot-value details '%methods))
      (%check-congruent method (slot-value details '%name) lambda-list))
    (when (and precedence
               (not (and (= (length precedence) (length required)) (subsetp required precedence))))
      (%malformed 'defgeneric "~S is not an ordering of ~S" precedence required))
    (setf (slot-value details '%lambda-list) lambda-list
          (slot-value details '%order) (loop for name in precedence
                                             collect (position name required)))
    (%methods-changed generic)))

(defmacro defgeneric (name lambda-list &rest options)
  "Define a generic function. The options are :DOCUMENTATION, :METHOD,
:METHOD-COMBINATION and :ARGUMENT-PRECEDENCE-ORDER."
  (%check-generic-lambda-list lambda-list)
  (let ((methods '()) (single '()))
    (dolist (option options)
      (case (and (consp option) (first option))
        (:method (push `(defmethod ,name ,@(rest option)) methods))
        ((declare))
        ((:documentation :method-combination :argument-precedence-order)
         (push (first option) single))
        ((:generic-function-class :method-class)
         (push (first option) single)
         (unless (member (second option) '(standard-generic-function standard-method))
           (error "~S: ~S is unsupported in courselisp" 'defgeneric option)))
        (t (%malformed 'defgeneric "~S is not an option, such as (:documentation \"...\")"
                       option))))
    (%check-distinct 'defgeneric "option" single)
    `(%own-methods (%define-generic ',name ',lambda-list
                                    ',(rest (assoc :argument-precedence-order options))
                                    ',(rest (assoc :method-combination options))
                                    ',(second (assoc :documentation options)))
                   ,@(reverse methods))))

(defun %check-generic-lambda-list (lambda-list)
  (unless (and (listp lambda-list)
               (not (member '&aux lambda-list))
               (loop for parameter in (%leading-parameters lambda-list) always (symbolp parameter))
               (loop for parameter in lambda-list never (and (consp parameter) (rest parameter))))
    (%malformed 'defgeneric "~S should be a lambda list with no specialisers or default values"
                lambda-list)))

(defun %define-generic (name lambda-list precedence combination documentation)
  (when (and (symbolp name) (special-operator-p name))
    (%malformed 'defgeneric "~S is a special operator" name))
  (let* ((generic (or (%existing-generic name)
                      (setf (fdefinition name) (%new-generic name lambda-list))))
         (details (%details generic)))
    (dolist (method (slot-value details '%initial-methods))
      (%retract-method method))
    (setf (slot-value details '%combination) (and combination (%find-combination combination)))
    (ensure-generic-function name :lambda-list lambda-list :documentation documentation
                             :argument-precedence-order precedence)))

(defun %own-methods (generic &rest methods)
  "Note the methods that a DEFGENERIC has made, which the next one will remove."
  (setf (slot-value (%details generic) '%initial-methods) methods)
  generic)

;;; DEFMETHOD

(defmacro defmethod (name &rest definition)
  "Define a method: a name, any qualifier such as :BEFORE, a lambda list and a body.
A required parameter may be (variable class) or (variable (eql form))."
  (let ((qualifiers (loop while (and definition (not (listp (first definition))))
                          collect (pop definition))))
    (unless definition
      (%malformed 'defmethod "the method of ~S has no lambda list" name))
    (let* ((required (%leading-parameters (first definition)))
           (lambda-list (append (loop for parameter in required collect (%parameter-name parameter))
                                (nthcdr (length required) (first definition)))))
      `(%define-method ',name ',qualifiers
                       (list ,@(loop for parameter in required
                                     collect (%specializer-form parameter)))
                       ',lambda-list
                       (lambda (%next %next-p)
                         (declare (ignorable %next %next-p))
                         ,(%method-lambda name lambda-list (rest definition)))))))

(defun %specializer-form (parameter)
  (let ((specializer (if (and (consp parameter) (rest parameter)) (second parameter) t)))
    (cond ((and (consp parameter) (cddr parameter))
           (%malformed 'defmethod "~S should be (variable class)" parameter))
          ((atom specializer) `',specializer)
          ((and (eq (first specializer) 'eql) (= (length specializer) 2))
           `(list 'eql ,(second specializer)))
          (t (%malformed 'defmethod "~S should be the name of a class, or (eql form)"
                         specializer)))))

(defun %method-lambda (name lambda-list body)
  "Return the function of a method. It copies its arguments into &AUX variables, since
CALL-NEXT-METHOD must pass them on as they came, whatever the body has assigned."
  (let* ((copies '())
         (required (%leading-parameters lambda-list))
         (optional (loop for parameter in (%parameters-after '&optional lambda-list)
                         for (variable default supplied)
                             = (if (consp parameter) parameter (list parameter))
                         collect (list variable default (or supplied (make-symbol "SUPPLIED")))))
         (more (and (%takes-more-p lambda-list)
                    (or (second (member '&rest lambda-list)) (make-symbol "MORE"))))
         (preamble (loop while (or (and (stringp (first body)) (rest body))
                                   (and (consp (first body)) (eq (caar body) 'declare)))
                         collect (pop body))))
    (flet ((copy (variable)
             (caar (push (list (make-symbol (string variable)) variable) copies))))
      (let ((same (loop for variable in required collect (copy variable)))
            (tail (and more (copy more))))
        (loop for (variable nil supplied) in (reverse optional)
              do (setq tail `(if ,(copy supplied) (cons ,(copy variable) ,tail) nil)))
        `(%named-lambda ,name (,@required
                               ,@(and optional `(&optional ,@optional))
                               ,@(and more `(&rest ,more))
                               ,@(and (member '&key lambda-list)
                                      `(&key ,@(%parameters-after '&key lambda-list)
                                             &allow-other-keys))
                               &aux ,@copies ,@(rest (member '&aux lambda-list)))
           (declare (ignorable ,@(loop for copy in copies collect (first copy))))
           ,@preamble
           (symbol-macrolet ((%call-next ,(if tail
                                              `(apply %next ,@same ,tail)
                                              `(funcall %next ,@same))))
             ,(%method-body name body)))))))

(defun %method-body (name body)
  (let ((form `(block ,(if (consp name) (second name) name) ,@body)))
    (if (%uses-next-as-function-p body)
        `(flet ((call-next-method (&rest %arguments)
                  (if %arguments (apply %next %arguments) %call-next))
                (next-method-p () %next-p))
           ,form)
        form)))

(defun %uses-next-as-function-p (form)
  (case (and (consp form) (first form))
    ((quote) nil)
    (t (loop for rest = form then (cdr rest)
             while (consp rest)
             thereis (or (and (eq (car rest) 'function)
                              (consp (cdr rest))
                              (member (cadr rest) '(call-next-method next-method-p)))
                         (%uses-next-as-function-p (car rest)))))))

(defun %in-method (operator form environment)
  (if (eq (macroexpand-1 '%call-next environment) '%call-next)
      `(%malformed ',operator "this can be used only inside a method")
      form))

(defmacro call-next-method (&rest arguments &environment environment)
  "Call the next most specific method, with ARGUMENTS or else with the present method's own."
  (%in-method 'call-next-method (if arguments `(funcall %next ,@arguments) '%call-next)
              environment))

(defmacro next-method-p (&environment environment)
  "Return true if CALL-NEXT-METHOD has a method to call."
  (%in-method 'next-method-p '%next-p environment))

;;; Methods

(defun %designated-specializers (specializers)
  (loop for specializer in specializers collect (%designated-class specializer)))

(defun %define-method (name qualifiers specializers lambda-list factory &optional slot)
  (let ((method (%instantiate 'standard-method
                              :qualifiers qualifiers :lambda-list lambda-list :factory factory
                              :specializers (%designated-specializers specializers) :slot slot)))
    (add-method (%generic-for 'defmethod name (%general-lambda-list lambda-list)) method)
    method))

(defun %define-accessor (name class slot writes)
  (let ((function (if writes
                      (lambda (value object) (setf (slot-value object slot) value))
                      (lambda (object) (slot-value object slot)))))
    (%define-method name '() (if writes (list t class) (list class))
                    (if writes '(value object) '(object))
                    (lambda (next next-p) (declare (ignore next next-p)) function)
                    slot)))

(defun %method-lambda-list (method)
  (slot-value method '%lambda-list))

(defun %method-index (details)
  "Return a table from each key that %INDEX-KEY gives to the methods with that key."
  (or (slot-value details '%index)
      (setf (slot-value details '%index) (make-hash-table))))

(defun %index-key (details specializers)
  "Return the object of the first EQL specialiser or, if there is none, DETAILS."
  (dolist (specializer specializers details)
    (when (consp specializer)
      (return (second specializer)))))

(defmacro %methods-like (details specializers)
  `(gethash (%index-key ,details ,specializers) (%method-index ,details)))

(defun %matching-method (details qualifiers specializers)
  (dolist (method (%methods-like details specializers))
    (when (and (loop for own in (slot-value method '%specializers)
                     for other in specializers
                     always (or (eq own other)
                                (and (consp own) (consp other) (eql (second own) (second other)))))
               (equal qualifiers (slot-value method '%qualifiers)))
      (return method))))

(defun add-method (function method)
  "Add METHOD to a generic FUNCTION, in place of any with the same qualifiers and specialisers."
  (let* ((generic (%the-generic function))
         (details (%details generic))
         (name (slot-value details '%name)))
    (unless (member (slot-value method '%generic) (list nil generic))
      (error "~S: ~S already belongs to ~S" 'add-method method (slot-value method '%generic)))
    (when (eq (slot-value details '%lambda-list) :unknown)
      (setf (slot-value details '%lambda-list) (%general-lambda-list (%method-lambda-list method))))
    (%check-congruent method name (slot-value details '%lambda-list))
    (when (and (slot-value method '%qualifiers) (null (slot-value details '%combination)))
      (%method-role method details))
    (%retract-method (%matching-method details (slot-value method '%qualifiers)
                                       (slot-value method '%specializers)))
    (setf (slot-value method '%generic) generic)
    (push method (slot-value details '%methods))
    (push method (%methods-like details (slot-value method '%specializers)))
    (when (eq name 'print-object)
      (setf (symbol-value '*structure-print-methods*) t))
    (%methods-changed generic)
    generic))

(defun %retract-method (method)
  (let ((generic (and method (slot-value method '%generic))))
    (when generic
      (remove-method generic method))))

(defun remove-method (function method)
  "Take METHOD out of a generic FUNCTION."
  (let* ((generic (%the-generic function))
         (details (%details generic)))
    (when (member method (slot-value details '%methods))
      (let ((specializers (slot-value method '%specializers)))
        (setf (%methods-like details specializers)
              (remove method (%methods-like details specializers))))
      (setf (slot-value details '%methods) (remove method (slot-value details '%methods))
            (slot-value method '%generic) nil)
      (%methods-changed generic))
    generic))

(defun %methods-changed (generic)
  (%reset-dispatch generic '())
  (when (member (slot-value (%details generic) '%name)
                '(allocate-instance initialize-instance shared-initialize))
    (%forget-makers)))

(defun find-method (function qualifiers specializers &optional (errorp t))
  "Return the method of a generic FUNCTION that has these QUALIFIERS and SPECIALIZERS."
  (let* ((details (%details (%the-generic function)))
         (lambda-list (slot-value details '%lambda-list)))
    (when (and (listp lambda-list)
               (/= (length specializers) (length (%leading-parameters lambda-list))))
      (error "~S: ~S needs a specialiser for each required parameter" 'find-method function))
    (or (%matching-method details qualifiers (%designated-specializers specializers))
        (and errorp
             (error "~S: ~S has no method with qualifiers ~:S and specializers ~:S"
                    'find-method function qualifiers specializers)))))

(defun method-qualifiers (method)
  "Return the list of METHOD's qualifiers, such as (:BEFORE)."
  (slot-value method '%qualifiers))

(defun function-keywords (method)
  "Return a list of the keywords that METHOD names, and whether it allows others."
  (let ((lambda-list (%method-lambda-list method)))
    (values (%keywords lambda-list) (and (member '&allow-other-keys lambda-list) t))))
