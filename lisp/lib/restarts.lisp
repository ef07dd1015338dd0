;;;; Restarts, and the checks that offer one: ASSERT, CHECK-TYPE, CCASE and CTYPECASE.

(defvar *restarts* '()
  "The restarts in force, innermost first.")

(defvar *condition-restarts* '()
  "A list of (condition restart...) for each WITH-CONDITION-RESTARTS in force.")

;;; Offering restarts

(defmacro restart-bind (bindings &body body)
  "Run BODY with a restart for each (name function option...) of BINDINGS."
  `(let ((*restarts* (list* ,@(loop for (name function . options) in bindings
                                    collect `(%make-restart ',name ,function ,@options))
                            *restarts*)))
     (progn ,@body)))

(defun %make-restart (name function &key report-function interactive-function test-function)
  (%instantiate 'restart :name name :function function :report report-function
                :interactive interactive-function :test test-function))

(defmacro with-condition-restarts (condition restarts &body body)
  "Run BODY with RESTARTS hidden from conditions other than CONDITION."
  `(let ((*condition-restarts* (cons (cons ,condition ,restarts) *condition-restarts*)))
     (progn ,@body)))

(defmacro restart-case (form &rest clauses &environment environment)
  "Return the values of FORM. Each clause, (name lambda-list option... form...), is a
restart: invoking it leaves FORM and runs the clause."
  (let ((done (make-symbol "DONE"))
        (bindings '())
        (exits '()))
    (dolist (clause clauses)
      (unless (and (consp clause) (consp (rest clause)) (listp (second clause)))
        (%malformed 'restart-case "~S should be (name lambda-list form...)" clause))
      (destructuring-bind (name lambda-list &rest body) clause
        (let* ((exit (make-symbol "RESTART"))
               (options (loop while (and (rest body)
                                         (member (first body) '(:report :interactive :test)))
                              append (%restart-option (pop body) (pop body)))))
          (push `(,name (%implicit-lambda (&rest %arguments) (return-from ,exit %arguments))
                        ,@options)
                bindings)
          (push `(,exit (%implicit-lambda ,lambda-list ,@body)) exits))))
    (setq form `(restart-bind ,(reverse bindings)
                  ,(%associate-restarts form (length bindings) environment)))
    (loop for (exit function) in exits
          do (setq form `(apply ,function (block ,exit (return-from ,done ,form)))))
    `(block ,done ,form)))

(defun %restart-option (key value)
  (list (case key
          (:report :report-function)
          (:interactive :interactive-function)
          (:test :test-function))
        (if (stringp value) value `(function ,value))))

(defun %associate-restarts (form count environment)
  "If FORM signals a condition, have it tie the COUNT newest restarts to that condition."
  (let ((expansion (macroexpand form environment)))
    (if (and (consp expansion) (member (first expansion) '(signal error cerror warn)))
        `(%signal-with-restarts ,count ',(first expansion) ,@(rest expansion))
        form)))

(defun %signal-with-restarts (count operator &rest arguments)
  (let* ((control (and (eq operator 'cerror) (pop arguments)))
         (condition (%designated-condition operator (pop arguments) arguments
                                           (case operator
                                             (signal 'simple-condition)
                                             (warn 'simple-warning)
                                             (t 'simple-error)))))
    (with-condition-restarts condition (subseq *restarts* 0 count)
      (ecase operator
        (signal (signal condition))
        (error (error condition))
        (warn (warn condition))
        (cerror (apply #'cerror control condition arguments))))))

(defmacro with-simple-restart ((name control &rest arguments) &body body)
  "Return the values of BODY or, if the restart NAME is invoked, NIL and T."
  `(restart-case (progn ,@body)
     (,name ()
       :report (lambda (%stream) (format %stream ,control ,@arguments))
       (values nil t))))

;;; Finding and invoking restarts

(defun %restart-applies-p (restart condition)
  (let ((test (slot-value restart '%test))
        (owners (loop for (owner . restarts) in *condition-restarts*
                      when (member restart restarts) collect owner)))
    (and (or (null condition) (null owners) (member condition owners))
         (or (null test) (funcall test condition)))))

(defun compute-restarts (&optional condition)
  "Return a list of the restarts in force for CONDITION, innermost first."
  (loop for restart in *restarts*
        when (%restart-applies-p restart condition) collect restart))

(defun find-restart (identifier &optional condition)
  "Return the innermost restart for CONDITION that is called IDENTIFIER, or NIL."
  (dolist (restart *restarts*)
    (when (and (or (eq identifier restart) (eq identifier (slot-value restart '%name)))
               (%restart-applies-p restart condition))
      (return restart))))

(defun restart-name (restart)
  "Return the symbol that names RESTART."
  (check-type restart restart)
  (slot-value restart '%name))

(defun %the-restart (identifier &optional condition)
  (or (first (member identifier *restarts*))
      (find-restart identifier condition)
      (%fail 'control-error '() "~S: No restart named ~S is visible." 'invoke-restart identifier)))

(defun invoke-restart (restart &rest arguments)
  "Call RESTART, or the innermost restart of that name, with ARGUMENTS."
  (apply (slot-value (%the-restart restart) '%function) arguments))

(defun invoke-restart-interactively (restart)
  "Call RESTART with the arguments that its :INTERACTIVE function returns."
  (let* ((restart (%the-restart restart))
         (ask (slot-value restart '%interactive)))
    (apply #'invoke-restart restart (and ask (funcall ask)))))

(defun %report-restart (restart stream)
  (let ((report (slot-value restart '%report)))
    (cond ((null report) (princ (restart-name restart) stream))
          ((stringp report) (write-string report stream))
          (t (funcall report stream)))))

(defun %try-restart (name condition &rest arguments)
  (let ((restart (find-restart name condition)))
    (and restart (apply #'invoke-restart restart arguments))))

(defun abort (&optional condition)
  "Invoke the ABORT restart or, if there is none, give up the computation."
  (%try-restart 'abort condition)
  (%fail 'control-error '() "~S: the computation was aborted" 'abort))

(defun muffle-warning (&optional condition)
  "From a handler, keep a warning from being printed."
  (invoke-restart (%the-restart 'muffle-warning condition)))

(defun continue (&optional condition)
  "Invoke the CONTINUE restart, or return NIL if there is none."
  (%try-restart 'continue condition))

(defun use-value (value &optional condition)
  "Invoke the USE-VALUE restart with VALUE, or return NIL if there is none."
  (%try-restart 'use-value condition value))

(defun store-value (value &optional condition)
  "Invoke the STORE-VALUE restart with VALUE, or return NIL if there is none."
  (%try-restart 'store-value condition value))

;;; Checks

(defun %until-true (test failure)
  "Return a form that runs FAILURE for as long as TEST is false."
  (let ((again (make-symbol "AGAIN")))
    `(tagbody ,again (unless ,test ,failure (go ,again)))))

(defvar *asserted-values* '()
  "While an assertion fails, an alist from the forms that it compared to their values.")

(defun %compared-forms (test environment)
  "Return the arguments of TEST that have to be computed, if it is a call of a function."
  (when (and (consp test) (symbolp (first test)) (ignore-errors (list-length test))
             (not (special-operator-p (first test)))
             (not (macro-function (first test) environment))
             (fboundp (first test))
             (not (member (first test) '(not null))))
    (remove-if (lambda (form) (or (atom form) (member (first form) '(quote function lambda))))
               (rest test))))

(defmacro assert (test &optional places datum &rest arguments &environment environment)
  "Signal an error, made from DATUM and ARGUMENTS, unless TEST is true."
  (declare (ignore places))
  (let* ((forms (%compared-forms test environment))
         (variables (mapcar (lambda (form) (cons form (make-symbol "VALUE"))) forms))
         (noting (lambda (form)
                   (if (member form forms) `(setq ,(cdr (assoc form variables)) ,form) form))))
    `(let ,(mapcar #'cdr variables)
       ,(%until-true (if forms (cons (first test) (mapcar noting (rest test))) test)
                     `(%assertion-failed (mapcar #'cons ',forms (list ,@(mapcar #'cdr variables)))
                                         ,@(if datum
                                               (cons datum arguments)
                                               `("~S must evaluate to a non-NIL value." ',test)))))))

(defun %assertion-failed (*asserted-values* datum &rest arguments)
  (restart-case (error (%designated-condition 'assert datum arguments 'simple-error))
    (continue () :report "Retry the test.")))

(defmacro check-type (place type &optional description)
  "Signal an error unless the value in PLACE is of TYPE, which DESCRIPTION puts in words."
  (%until-true `(typep ,place ',type)
               `(setf ,place (%replacement ',place ,place ',type
                                           "should be ~:[of type ~S~;~:*~A~]."
                                           ,description ',type))))

(defun %replacement (place value type control &rest arguments)
  "Signal that VALUE is not of TYPE, and return whatever STORE-VALUE gives in its place."
  (restart-case (error 'simple-type-error
                       :datum value :expected-type type
                       :format-control "The value of ~S ~?~%The value is: ~S"
                       :format-arguments (list place control arguments value))
    (store-value (new) :report "Supply a new value." new)))

(defun %no-clause (form key type)
  "Signal that KEY, the value of FORM, matches no clause of an ECASE or ETYPECASE."
  (%fail 'type-error (list :datum key :expected-type type)
         "The value of ~S must be ~:[of one of the types~;one of~] ~{~S~^, ~}~%The value is: ~S"
         form (eq (first type) 'member) (rest type) key))

(defun %correctable-case (operator place clauses type control choices)
  (let ((done (make-symbol "DONE"))
        (again (make-symbol "AGAIN"))
        (key (make-symbol "KEY")))
    `(block ,done
       (tagbody
          ,again
          (let ((,key ,place))
            (return-from ,done
              (,operator ,key
                         ,@clauses
                         (t (setf ,place (%replacement ',place ,key ',type ,control ',choices))
                            (go ,again)))))))))

(defmacro ccase (place &rest clauses)
  "Like ECASE, but the STORE-VALUE restart can put a better key in PLACE."
  (let* ((clauses (loop for (keys . body) in clauses
                        collect (cons (if (listp keys) keys (list keys)) body)))
         (keys (loop for clause in clauses append (first clause))))
    (%correctable-case 'case place clauses `(member ,@keys) "must be one of ~{~S~^, ~}" keys)))

(defmacro ctypecase (place &rest clauses)
  "Like ETYPECASE, but the STORE-VALUE restart can put a better key in PLACE."
  (let ((types (mapcar #'first clauses)))
    (%correctable-case 'typecase place
                       (loop for (type . body) in clauses collect `((or ,type) ,@body))
                       `(or ,@types) "must be of one of the types ~{~S~^, ~}" types)))
