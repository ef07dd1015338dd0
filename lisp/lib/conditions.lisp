;;;; Conditions: making, signalling and handling them.
;;;;
;;;; *HANDLER-CLUSTERS* has a list of (type . handler) for each HANDLER-BIND in force.
;;;; The standard condition classes are in src/data/objects/standard_classes.rs.

;;; Handling

(defmacro handler-bind (bindings &body body)
  "Run BODY with each (type handler) of BINDINGS called on conditions of that type."
  (let ((handlers '()))
    (dolist (binding bindings)
      (unless (and (consp binding) (consp (rest binding)) (null (cddr binding)))
        (%malformed 'handler-bind "~S should be (type handler)" binding))
      (push `(cons ',(first binding) ,(second binding)) handlers))
    `(let ((*handler-clusters* (cons (list ,@(nreverse handlers)) *handler-clusters*)))
       (progn ,@body))))

(defmacro handler-case (form &rest clauses)
  "Return the values of FORM. If it signals a condition, leave it and run the
first clause, (type ([variable]) form...), whose type fits."
  (let ((done (make-symbol "DONE"))
        (cases '())
        (no-error nil))
    (dolist (clause clauses)
      (unless (and (consp clause) (consp (rest clause)) (listp (second clause))
                   (or (eq (first clause) :no-error) (null (rest (second clause)))))
        (%malformed 'handler-case "~S should be (type (variable) form...)" clause))
      (if (eq (first clause) :no-error)
          (setq no-error `(%implicit-lambda ,@(rest clause)))
          (push (cons (make-symbol "CASE") clause) cases)))
    (let ((handlers '()))
      (dolist (case cases)
        (push `(,(second case)
                (%implicit-lambda (%condition) (return-from ,(first case) %condition)))
              handlers))
      (setq form `(handler-bind ,handlers ,form)))
    (when no-error
      (setq form `(multiple-value-call ,no-error ,form)))
    (dolist (case cases `(block ,done ,form))
      (destructuring-bind (exit type (&optional (variable '%condition)) &rest body) case
        (declare (ignore type))
        (setq form `(let ((,variable (block ,exit (return-from ,done ,form))))
                      ,@body))))))

(defmacro ignore-errors (&body body)
  "Return the values of BODY or, if an error happens in it, NIL and the condition."
  `(handler-case (progn ,@body)
     (error (%condition) (values nil %condition))))

;;; Signalling

(defun %signal (condition)
  (when (and *break-on-signals* (typep condition *break-on-signals*))
    (let ((*break-on-signals* nil))
      (break "~A" condition)))
  (let ((*handler-clusters* *handler-clusters*))
    (loop while *handler-clusters*
          do (dolist (handler (pop *handler-clusters*))
               (when (typep condition (car handler))
                 (funcall (cdr handler) condition))))))

(defun %call-debugger-hook (condition)
  (let ((hook *debugger-hook*)
        (*debugger-hook* nil))
    (when hook
      (funcall hook condition hook))))

(defun %signal-fault (class message initargs)
  "Offer the handlers an error that the VM has met. If this returns, the VM reports it."
  (let ((condition (apply #'%instantiate (%simple-class class)
                          :format-control "~A" :format-arguments (list message) initargs)))
    (%signal condition)
    (%call-debugger-hook condition)))

(defun %designated-condition (operator datum arguments default-class)
  (cond ((or (stringp datum) (functionp datum))
         (%instantiate default-class :format-control datum :format-arguments arguments))
        ((typep datum 'condition)
         (when (and arguments (not (eq operator 'cerror)))
           (%fail 'type-error (list :datum arguments :expected-type 'null)
                  "~S: ~S is a condition already, so it takes no arguments" operator datum))
         datum)
        ((%condition-class-p datum) (apply #'make-instance datum arguments))
        (t (%fail 'type-error (list :datum datum :expected-type '(or string condition))
                  "~S: ~S is not a string, a condition or the name of a condition type"
                  operator datum))))

(defun %condition-class-p (type)
  (and (if (symbolp type) (find-class type nil) (typep type 'class))
       (subtypep type 'condition)))

(defun signal (datum &rest arguments)
  "Offer a condition to the handlers, and return NIL if none of them takes it."
  (%signal (%designated-condition 'signal datum arguments 'simple-condition))
  nil)

(defun error (datum &rest arguments)
  "Signal an error. DATUM is a format string, a condition or the name of a condition type."
  (let ((condition (%designated-condition 'error datum arguments 'simple-error)))
    (%signal condition)
    (invoke-debugger condition)))

(defun invoke-debugger (condition)
  "Call *DEBUGGER-HOOK*, then report CONDITION and give up the computation."
  (%call-debugger-hook condition)
  (%abandon (%condition-text condition)))

(defun %condition-text (condition)
  (let ((*print-pretty* nil))
    (string-right-trim '(#\Newline) (princ-to-string condition))))

(defun cerror (continue-control datum &rest arguments)
  "Signal an error that the CONTINUE restart returns from. If nothing handles it, warn and go on."
  (let ((condition (%designated-condition 'cerror datum arguments 'simple-error)))
    (flet ((report (stream)
             (apply #'format stream continue-control arguments)))
      (restart-case (with-condition-restarts condition (list (first *restarts*))
                      (%signal condition)
                      (%call-debugger-hook condition)
                      (%print-warning
                       (format nil "~A~%~A" (%condition-text condition) (report nil))))
        (continue () :report report)))
    nil))

(defun warn (datum &rest arguments)
  "Signal a warning, and print it unless a handler calls MUFFLE-WARNING."
  (let ((condition (%designated-condition 'warn datum arguments 'simple-warning)))
    (unless (typep condition 'warning)
      (%fail 'type-error (list :datum condition :expected-type 'warning)
             "~S: This is more serious than a warning: ~A" 'warn condition))
    (restart-case (progn (with-condition-restarts condition (list (first *restarts*))
                           (%signal condition))
                         (%print-warning (%condition-text condition)))
      (muffle-warning () :report "Skip the warning."))
    nil))

(defun %print-warning (text)
  "Print TEXT after WARNING:, filling its lines to the margin as CLISP does."
  (let* ((stream *error-output*)
         (indent (length "WARNING:"))
         (column indent))
    (format stream "~&WARNING:")
    (loop for start = 0 then (1+ end)
          for end = (or (position-if (lambda (c) (member c '(#\Space #\Newline))) text :start start)
                        (length text))
          do (when (and (> start 0)
                        (or (char= (char text (1- start)) #\Newline)
                            (>= (+ column (- end start)) 79)))
               (format stream "~%~vA" indent "")
               (setq column indent))
             (write-char #\Space stream)
             (write-string text stream :start start :end end)
             (incf column (1+ (- end start)))
          until (= end (length text)))
    (terpri stream)))

(defun break (&optional (control "Break") &rest arguments)
  "Stop at a prompt, from which the computation can be continued."
  (with-simple-restart (continue "Return from BREAK.")
    (%break (apply #'format nil control arguments)))
  nil)

;;; The library's own errors

(defun %fail (class initargs control &rest arguments)
  "Signal an error of the standard CLASS that has a message."
  (error (apply #'%instantiate (%simple-class class)
                :format-control control :format-arguments arguments initargs)))

(defun %malformed (operator control &rest arguments)
  (%fail 'program-error '() "~S: ~?" operator control arguments))

;;; Defining and making

(defmacro define-condition (name parents slots &rest options)
  "Define a type of condition, much as DEFCLASS does. The option (:report how)
gives a string, or a function of the condition and a stream."
  (let* ((report (assoc :report options))
         (how (second report)))
    `(progn ,(%class-definition 'define-condition name (or parents '(condition)) slots
                                (remove report options)
                                (cond ((null report) nil)
                                      ((stringp how) `(%constant-reporter ,how))
                                      (t `(lambda (%condition %stream) (,how %condition %stream)))))
            ',name)))

(defun %constant-reporter (text)
  (lambda (condition stream)
    (declare (ignore condition))
    (write-string text stream)))

(defun make-condition (type &rest initargs)
  "Return a new condition of TYPE, without signalling it."
  (unless (%condition-class-p type)
    (%fail 'type-error (list :datum type :expected-type '(satisfies %condition-class-p))
           "~S: ~S is not the name of a condition type" 'make-condition type))
  (apply #'make-instance type initargs))

(defun %report-condition (condition stream)
  (let ((reporter (%reporter condition)))
    (cond (reporter (funcall reporter condition stream))
          ((and (typep condition 'simple-condition) (slot-value condition '%format-control))
           (apply #'format stream (slot-value condition '%format-control)
                  (slot-value condition '%format-arguments)))
          (t (format stream "Condition of type ~S." (type-of condition))))))

;;; The readers of the standard conditions

(defun %condition-slot (condition type slot)
  (unless (typep condition type)
    (%fail 'type-error (list :datum condition :expected-type type)
           "~S is not a condition of type ~S" condition type))
  (slot-value condition slot))

(defun simple-condition-format-control (condition)
  "Return the format string of CONDITION's message."
  (%condition-slot condition 'simple-condition '%format-control))

(defun simple-condition-format-arguments (condition)
  "Return the format arguments of CONDITION's message."
  (%condition-slot condition 'simple-condition '%format-arguments))

(defun type-error-datum (condition)
  "Return the object that had the wrong type."
  (%condition-slot condition 'type-error '%datum))

(defun type-error-expected-type (condition)
  "Return the type that was wanted."
  (%condition-slot condition 'type-error '%expected-type))

(defun arithmetic-error-operation (condition)
  "Return the operation that failed."
  (%condition-slot condition 'arithmetic-error '%operation))

(defun arithmetic-error-operands (condition)
  "Return the operands of the operation that failed."
  (%condition-slot condition 'arithmetic-error '%operands))

(defun cell-error-name (condition)
  "Return the name of the variable, function or slot that had no value."
  (%condition-slot condition 'cell-error '%name))

(defun unbound-slot-instance (condition)
  "Return the instance whose slot had no value."
  (%condition-slot condition 'unbound-slot '%instance))

(defun file-error-pathname (condition)
  "Return the file that the error is about."
  (%condition-slot condition 'file-error '%pathname))

(defun package-error-package (condition)
  "Return the package that the error is about."
  (%condition-slot condition 'package-error '%package))

(defun print-not-readable-object (condition)
  "Return the object that could not be printed readably."
  (%condition-slot condition 'print-not-readable '%object))

(defun stream-error-stream (condition)
  "Return the stream that the error is about."
  (%condition-slot condition 'stream-error '%stream))
