;;;; Classes and their instances.
;;;;
;;;; The standard's generic functions, such as INITIALIZE-INSTANCE, start out as the plain
;;;; functions here, which are their default methods. Each becomes generic when a program
;;;; first adds a method to it (see %EXTEND in generics.lisp).

(defvar *accessor-methods* (make-hash-table :test 'eq)
  "The methods that the last DEFCLASS of each class made for its slots.")

;;; DEFCLASS

(defmacro defclass (name superclasses slots &rest options)
  "Define a class. Each slot is a name, or a list of a name and options such as
:INITARG, :INITFORM, :ACCESSOR, :READER, :WRITER and :ALLOCATION."
  (%class-definition 'defclass name superclasses slots options nil))

(defun %class-definition (operator name superclasses slots options reporter)
  (unless (and name (symbolp name) (listp slots) (listp superclasses)
               (loop for superclass in superclasses always (symbolp superclass)))
    (%malformed operator "expected a name, a list of superclasses and a list of slots"))
  (%check-class-options operator options)
  (let ((slots (loop for slot in slots collect (if (listp slot) slot (list slot))))
        (documentation (second (assoc :documentation options))))
    (%check-distinct operator "slot" (loop for slot in slots collect (first slot)))
    `(%install-class
      (%define-class ',name ',superclasses
                     (list ,@(loop for slot in slots collect (%slot-definition operator slot)))
                     (list ,@(loop for (key form) on (rest (assoc :default-initargs options))
                                   by #'cddr
                                   collect `(cons ',key (%implicit-lambda () ,form))))
                     ,reporter)
      ',(loop for slot in slots append (%slot-accessors slot))
      ,documentation)))

(defun %check-distinct (operator what names)
  (loop for (name . others) on names
        when (member name others)
          do (%malformed operator "the ~A ~S is given twice" what name)))

(defun %check-class-options (operator options)
  (dolist (option options)
    (case (and (consp option) (first option))
      (:documentation)
      (:default-initargs
       (%check-distinct operator "initarg" (loop for key in (rest option) by #'cddr collect key)))
      (:metaclass
       (unless (eq (second option) 'standard-class)
         (error "~S: the metaclass ~S is unsupported in courselisp" operator (second option))))
      (t (%malformed operator "~S is not a class option; are the slots all in one list?" option))))
  (%check-distinct operator "option" (loop for option in options collect (first option))))

(defun %slot-definition (operator slot)
  "Return a form that makes (name initargs initializer shared) from SLOT."
  (let ((initargs '()) (initializer nil) (shared nil) (single '()))
    (unless (and slot (symbolp (first slot)) (oddp (length slot)))
      (%malformed operator "the slot ~S should be a name, then options that each have a value"
                  slot))
    (loop for (option value) on (rest slot) by #'cddr
          do (case option
               (:initarg (push value initargs))
               ((:reader :writer :accessor))
               ((:initform :allocation :type :documentation) (push option single))
               (t (%malformed operator "~S in ~S is not a slot option" option slot)))
             (case option
               (:initform (setq initializer
                                (if (constantp value)
                                    `(list ,value)
                                    `(%implicit-lambda () ,value))))
               (:allocation
                (setq shared (eq value :class))
                (unless (or shared (eq value :instance))
                  (%malformed operator "the allocation in ~S must be :INSTANCE or :CLASS" slot)))))
    (%check-distinct operator "slot option" single)
    `(list ',(first slot) ',(nreverse initargs) ,initializer ,shared)))

(defun %slot-accessors (slot)
  "Return (function-name slot-name writes) for each reader and writer of SLOT."
  (loop for (option name) on (rest slot) by #'cddr
        when (member option '(:reader :accessor)) collect (list name (first slot) nil)
        when (eq option :writer) collect (list name (first slot) t)
        when (eq option :accessor) collect (list `(setf ,name) (first slot) t)))

(defun %install-class (class accessors documentation)
  (dolist (method (gethash class *accessor-methods*))
    (%retract-method method))
  (setf (gethash class *accessor-methods*)
        (loop for (name slot writes) in accessors
              collect (%define-accessor name class slot writes)))
  (when documentation
    (setf (documentation (%class-name class) 'type) documentation))
  class)

(defun class-name (class)
  "Return the symbol that names CLASS."
  (%class-name class))

(defun (setf class-name) (name class)
  (%rename-class class name))

(defun %designated-class (class)
  (if (symbolp class) (find-class class) class))

;;; Making instances

(defun make-instance (class &rest initargs)
  "Return a new instance of CLASS, a class or its name, with slots filled from INITARGS."
  (or (%make-plainly class initargs)
      (funcall (or (%maker class) (%prepare-maker (%designated-class class))) initargs)))

(defun %prepare-maker (class)
  "Work out once what making an instance of CLASS involves."
  (if (typep class 'structure-class)
      (%set-maker class (%structure-maker class))
      (multiple-value-call #'%set-maker class (%standard-maker class))))

(defun %structure-maker (class)
  (let ((constructor (or (%structure-constructor class)
                         (error "~S: ~S has no keyword constructor" 'make-instance class))))
    (lambda (initargs) (apply constructor initargs))))

(defun %standard-maker (class)
  "Return a function that makes an instance from initargs, and whether it only fills slots."
  (let* ((prototype (%allocate class))
         (methods (append (%users-methods 'allocate-instance class)
                          (%users-methods 'initialize-instance prototype)
                          (%users-methods 'shared-initialize prototype t)))
         (valid (%valid-initargs class methods))
         (defaults (loop for each in (%precedence class) append (%direct-defaults each))))
    (values (lambda (initargs)
              (when defaults
                (setq initargs (%add-defaults initargs defaults)))
              (%check-keys 'make-instance initargs valid)
              (if methods
                  (let ((instance (apply #'allocate-instance class initargs)))
                    (apply #'initialize-instance instance initargs)
                    instance)
                  (%initialize-slots (%allocate class) t initargs)))
            (not (or methods defaults)))))

(defun %users-methods (name &rest arguments)
  "Return the methods that a program has added to the library's function NAME for ARGUMENTS."
  (let ((details (%details (%library-definition name))))
    (and details
         (loop for method in (%applicable-methods details arguments)
               unless (slot-value method '%default) collect method))))

(defun %valid-initargs (class methods)
  (let ((keys (and methods (%accepted-keys (mapcar #'%method-lambda-list methods)))))
    (or (eq keys t) (append (%slot-initargs class) keys))))

(defun %add-defaults (initargs defaults)
  (loop for (key . function) in defaults
        unless (loop for given in initargs by #'cddr thereis (eq given key))
          do (setq initargs (append initargs (list key (funcall function)))))
  initargs)

(defun %initialize-slots (instance slot-names initargs)
  (dolist (pending (%fill-slots instance slot-names initargs) instance)
    (setf (slot-value instance (car pending)) (funcall (cdr pending)))))

(defun allocate-instance (class &rest initargs)
  "Return an instance of CLASS whose slots have no values."
  (declare (ignore initargs))
  (%allocate class))

(defun initialize-instance (instance &rest initargs)
  "Fill the slots of a new INSTANCE. Classes add :AFTER methods to this."
  (apply #'shared-initialize instance t initargs))

(defun shared-initialize (instance slot-names &rest initargs)
  "Fill slots from INITARGS, and the unbound ones in SLOT-NAMES (T for all) from their initforms."
  (%check-keys 'shared-initialize initargs t)
  (%initialize-slots (%up-to-date instance) slot-names initargs))

;;; Changing instances

(defun %initialize-again (operator instance slot-names initargs methods)
  (%check-keys operator initargs
               (%valid-initargs (class-of instance)
                                (append methods
                                        (%users-methods 'shared-initialize instance slot-names))))
  (apply #'shared-initialize instance slot-names initargs)
  instance)

(defun reinitialize-instance (instance &rest initargs)
  "Change the slots of INSTANCE that INITARGS give values for."
  (%initialize-again 'reinitialize-instance instance '() initargs
                     (%users-methods 'reinitialize-instance instance)))

(defun change-class (instance new-class &rest initargs)
  "Make INSTANCE one of NEW-CLASS. Slots that both classes have keep their values."
  (let ((class (%designated-class new-class)))
    (unless (typep class 'standard-class)
      (error "~S: an instance cannot be changed into one of ~S" 'change-class class))
    (apply #'update-instance-for-different-class
           (%reshape (%up-to-date instance) class) instance initargs)
    instance))

(defun %added-slots (previous current)
  (set-difference (%local-slot-names current) (%slot-names previous)))

(defun update-instance-for-different-class (previous current &rest initargs)
  "Fill the slots that CHANGE-CLASS has added to CURRENT. PREVIOUS is a copy of what it was."
  (%initialize-again 'change-class current (%added-slots previous current) initargs
                     (%users-methods 'update-instance-for-different-class previous current)))

(defun make-instances-obsolete (class)
  "Have each instance of CLASS updated before its next use, as after a redefinition."
  (%make-obsolete class)
  class)

(defun %up-to-date (object)
  (when (%obsolete-p object)
    (let* ((previous (%reshape object (class-of object)))
           (discarded (set-difference (%local-slot-names previous) (%local-slot-names object))))
      (update-instance-for-redefined-class object (%added-slots previous object)
                                           discarded (%bound-slots previous discarded))))
  object)

(defun update-instance-for-redefined-class (instance added discarded old-values &rest initargs)
  "Fill the slots that a redefinition of its class has added to INSTANCE."
  (%initialize-again 'update-instance-for-redefined-class instance added initargs
                     (%users-methods 'update-instance-for-redefined-class
                                     instance added discarded old-values)))

;;; Slots

(defmacro with-slots (slots instance &body body)
  "Run BODY with each of SLOTS, a name or (variable name), standing for that slot of INSTANCE."
  (let ((object (make-symbol "OBJECT")))
    `(let ((,object ,instance))
       (declare (ignorable ,object))
       (symbol-macrolet ,(loop for slot in slots
                               for (variable name) = (if (consp slot) slot (list slot slot))
                               collect `(,variable (slot-value ,object ',name)))
         ,@body))))

(defmacro with-accessors (accessors instance &body body)
  "Run BODY with each (variable accessor) of ACCESSORS standing for that part of INSTANCE."
  (let ((object (make-symbol "OBJECT")))
    `(let ((,object ,instance))
       (declare (ignorable ,object))
       (symbol-macrolet ,(loop for (variable accessor) in accessors
                               collect `(,variable (,accessor ,object)))
         ,@body))))

(defun %slot-not-found (operation object name &rest new-value)
  (if (%obsolete-p object)
      (let ((object (%up-to-date object)))
        (ecase operation
          (slot-value (slot-value object name))
          (setf (setf (slot-value object name) (first new-value)))
          (slot-boundp (slot-boundp object name))
          (slot-makunbound (slot-makunbound object name))))
      (let ((result (apply #'slot-missing (class-of object) object name operation new-value)))
        (ecase operation
          (slot-value result)
          (setf (first new-value))
          (slot-boundp (and result t))
          (slot-makunbound object)))))

(defun slot-missing (class object slot-name operation &optional new-value)
  "Called when OBJECT has no slot called SLOT-NAME. By default, signal an error."
  (declare (ignore object new-value))
  (error "~S: The class ~S has no slot named ~S"
         (if (eq operation 'setf) '(setf slot-value) operation) class slot-name))

(defun %slot-unbound (instance slot-name)
  (values (slot-unbound (class-of instance) instance slot-name)))

(defun slot-unbound (class instance slot-name)
  "Called when a slot that has no value is read. By default, signal an error."
  (declare (ignore class))
  (restart-case (%fail 'unbound-slot (list :name slot-name :instance instance)
                       "~S: The slot ~S of ~S has no value" 'slot-value slot-name instance)
    (use-value (value) :report "Use another value this time." value)
    (store-value (value)
      :report "Put a value in the slot."
      (setf (slot-value instance slot-name) value))))

;;; Showing instances

(defun print-object (object stream)
  "Print OBJECT. The printer calls this for instances, so a method changes how they look."
  (cond ((typep object 'structure-object) (%print-structure object stream))
        ((and (typep object 'condition) (not *print-escape*)) (%report-condition object stream))
        ((and (typep object 'restart) (not *print-escape*)) (%report-restart object stream))
        ((typep object 'restart)
         (print-unreadable-object (object stream :type t)
           (prin1 (restart-name object) stream)))
        ((typep object 'standard-method)
         (print-unreadable-object (object stream :type t)
           (format stream "~{~S ~}~S"
                   (slot-value object '%qualifiers) (slot-value object '%specializers))))
        ((typep object '(and standard-object (not class) (not function)))
         (print-unreadable-object (object stream :type t :identity t)))
        (t (write object :stream stream)))
  object)

;;; Load forms

(defun make-load-form (object &optional environment)
  "Return forms that would make OBJECT again. There is no default way."
  (declare (ignore environment))
  (error "~S: there is no method for ~S" 'make-load-form object))

(defun make-load-form-saving-slots (object &key (slot-names (%slot-names object)) environment)
  "Return a form that allocates an object like OBJECT, and one that fills its slots."
  (declare (ignore environment))
  (values `(allocate-instance (find-class ',(type-of object)))
          `(progn ,@(loop for name in slot-names
                          when (slot-boundp object name)
                            collect `(setf (slot-value ',object ',name)
                                           ',(slot-value object name))))))
