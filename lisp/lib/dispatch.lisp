;;;; Calling generic functions: which methods apply, and how they combine.
;;;;
;;;; This code runs only when a dispatch cache has no answer. What it builds, the
;;;; effective method, is a function of the generic function's own arguments.

(defvar *combinations* '((+ + t) (and and t) (append append t) (list list nil) (max max t)
                         (min min t) (nconc nconc t) (or or t) (progn progn t))
  "A list of (name operator identity-with-one-argument) for each short method combination.")

;;; Choosing methods

(defun %dispatch (generic arguments)
  "Return the effective method for ARGUMENTS, and cache it."
  (let* ((details (%details generic))
         (methods (progn (dolist (argument arguments)
                           (%up-to-date argument))
                         (%check-argument-count details arguments)
                         (%applicable-methods details arguments))))
    (if (null methods)
        (lambda (&rest arguments) (apply #'no-applicable-method generic arguments))
        (let ((function (%checking-keywords (%effective-method generic methods) details methods)))
          (when (%dispatch-empty-p generic)
            (%reset-dispatch generic (%specialised-arguments (slot-value details '%methods))))
          (%remember-dispatch generic arguments function (%only-slot methods))
          function))))

(defun %check-argument-count (details arguments)
  (let ((lambda-list (slot-value details '%lambda-list))
        (count (length arguments)))
    (when (listp lambda-list)
      (let ((least (length (%leading-parameters lambda-list))))
        (when (or (< count least) (and (> count least) (= least (length lambda-list))))
          (%malformed (slot-value details '%name)
                      "too ~:[many~;few~] arguments: it takes ~:A, but was given ~D"
                      (< count least) lambda-list count))))))

(defun %specialised-arguments (methods)
  "Return (position . eql-objects) for each argument that METHODS tell by EQL, and (position) for
each that they tell by its class."
  (loop for position below (length (slot-value (first methods) '%specializers))
        for specializers = (loop for method in methods
                                 for specializer = (nth position (slot-value method '%specializers))
                                 unless (eq specializer (find-class t)) collect specializer)
        when (some #'consp specializers)
          collect (cons position (mapcar #'second (remove-if-not #'consp specializers)))
        when (some #'atom specializers)
          collect (list position)))

(defun %only-slot (methods)
  "Return the name of a slot, if all that METHODS come to is reading or writing it."
  (and (loop for method in methods never (slot-value method '%qualifiers))
       (slot-value (first methods) '%slot)))

(defun %candidate-methods (details arguments)
  "Return the methods, less most of those whose EQL specialisers rule them out."
  (loop for (key . others) on (cons details arguments)
        unless (member key others)
          append (gethash key (%method-index details))))

(defun %applicable-methods (details arguments)
  "Return the methods that apply to ARGUMENTS, most specific first."
  (let ((precedences (loop for argument in arguments collect (%precedence (class-of argument))))
        (order (slot-value details '%order))
        (ranked '()))
    (dolist (method (%candidate-methods details arguments))
      (let ((ranks (loop for specializer in (slot-value method '%specializers)
                         for argument in arguments
                         for precedence in precedences
                         collect (if (consp specializer)
                                     (and (eql (second specializer) argument) -1)
                                     (position specializer precedence)))))
        (unless (member nil ranks)
          (setq ranked
                (%insert-ranked (if order (loop for at in order collect (nth at ranks)) ranks)
                                method ranked)))))
    (loop for entry in ranked collect (cdr entry))))

(defun %insert-ranked (ranks method ranked)
  (if (or (null ranked)
          (loop for own in ranks
                for other in (car (first ranked))
                unless (= own other) return (< own other)))
      (cons (cons ranks method) ranked)
      (cons (first ranked) (%insert-ranked ranks method (rest ranked)))))

(defun compute-applicable-methods (function arguments)
  "Return the methods of a generic FUNCTION that apply to ARGUMENTS, most specific first."
  (let ((details (%details (%the-generic function))))
    (%check-argument-count details arguments)
    (%applicable-methods details arguments)))

(defun no-applicable-method (generic &rest arguments)
  "Called when no method of GENERIC applies to ARGUMENTS. By default, signal an error."
  (error "~S: When calling ~S with arguments ~:S, no method is applicable."
         'no-applicable-method generic arguments))

(defun no-next-method (generic method &rest arguments)
  "Called when METHOD calls a next method and has none. By default, signal an error."
  (error "~S: When calling ~S with arguments ~:S, there is no next method after ~S, and ~
          (CALL-NEXT-METHOD) was called."
         'no-next-method generic arguments method))

;;; Combining methods

(defun %method-role (method details)
  "Return :PRIMARY, :AROUND, :BEFORE or :AFTER."
  (let* ((qualifiers (slot-value method '%qualifiers))
         (combination (first (slot-value details '%combination)))
         (allowed (if combination (list combination :around) '(:before :after :around))))
    (cond ((and (null qualifiers) (null combination)) :primary)
          ((or (null qualifiers) (rest qualifiers) (not (member (first qualifiers) allowed)))
           (%malformed (slot-value details '%name) "the qualifier of ~S must be one of ~S"
                       method allowed))
          ((eq (first qualifiers) combination) :primary)
          (t (first qualifiers)))))

(defun %method-function (method next)
  "Return the function of METHOD for when its next method is the function NEXT, or NIL."
  (funcall (slot-value method '%factory)
           (or next
               (lambda (&rest arguments)
                 (apply #'no-next-method (slot-value method '%generic) method arguments)))
           (and next t)))

(defun %chain (methods last)
  (if methods
      (%method-function (first methods) (%chain (rest methods) last))
      last))

(defun %effective-method (generic methods)
  (let* ((details (%details generic))
         (combination (slot-value details '%combination)))
    (flet ((having (role)
             (loop for method in methods
                   when (eq (%method-role method details) role) collect method)))
      (let ((primary (having :primary)))
        (cond ((null primary)
               (lambda (&rest arguments)
                 (error "NO-PRIMARY-METHOD: When calling ~S with arguments ~:S, no primary method ~
                         is applicable." generic arguments)))
              (combination (%chain (having :around) (%combine-with-operator primary combination)))
              (t (let ((function (%chain primary nil))
                       (arity (%fixed-arity (slot-value details '%lambda-list))))
                   (dolist (method (reverse (having :after)))
                     (setq function (%run-after function (%method-function method nil) arity)))
                   (dolist (method (reverse (having :before)))
                     (setq function (%run-before function (%method-function method nil) arity)))
                   (%chain (having :around) function))))))))

(defun %fixed-arity (lambda-list)
  (and (equal lambda-list (%leading-parameters lambda-list)) (length lambda-list)))

(defun %run-before (main before arity)
  "The commonest arities get functions of their own, which make no list of arguments."
  (case arity
    (1 (lambda (a) (funcall before a) (funcall main a)))
    (2 (lambda (a b) (funcall before a b) (funcall main a b)))
    (t (lambda (&rest arguments) (apply before arguments) (apply main arguments)))))

(defun %run-after (main after arity)
  (case arity
    (1 (lambda (a) (multiple-value-prog1 (funcall main a) (funcall after a))))
    (2 (lambda (a b) (multiple-value-prog1 (funcall main a b) (funcall after a b))))
    (t (lambda (&rest arguments)
         (multiple-value-prog1 (apply main arguments) (apply after arguments))))))

(defun %combine-with-operator (methods combination)
  "The operator may be a macro, such as AND, so the combination has to be compiled."
  (destructuring-bind (operator identity order) (rest combination)
    (let ((functions (loop for method
                               in (if (eq order :most-specific-last) (reverse methods) methods)
                           collect (%method-function method nil))))
      (if (and identity (null (rest functions)))
          (first functions)
          (eval `(lambda (&rest %arguments)
                   (,operator ,@(loop for function in functions
                                      collect `(apply ',function %arguments)))))))))

(defun %checking-keywords (function details methods)
  "Have FUNCTION refuse a keyword that neither the generic function nor any of METHODS takes."
  (let* ((general (slot-value details '%lambda-list))
         (keyed (loop for lambda-list in (cons general (loop for method in methods
                                                             collect (%method-lambda-list method)))
                      when (member '&key lambda-list) collect lambda-list))
         (valid (and keyed (%accepted-keys keyed))))
    (if (or (null keyed) (eq valid t))
        function
        (let ((name (slot-value details '%name))
              (skipped (+ (length (%leading-parameters general))
                          (length (%parameters-after '&optional general)))))
          (lambda (&rest arguments)
            (%check-keys name (nthcdr skipped arguments) valid)
            (apply function arguments))))))

;;; Kinds of combination

(defun %find-combination (option)
  "Return (name operator identity order) for a :METHOD-COMBINATION option, or NIL for STANDARD."
  (destructuring-bind (name &optional (order :most-specific-first)) option
    (let ((known (assoc name *combinations*)))
      (cond ((eq name 'standard) nil)
            ((null known) (%malformed 'defgeneric "~S is not a method combination" name))
            ((member order '(:most-specific-first :most-specific-last)) (append known (list order)))
            (t (%malformed 'defgeneric "~S should be :MOST-SPECIFIC-FIRST or :MOST-SPECIFIC-LAST"
                           order))))))

(defmacro define-method-combination (name &rest options)
  "Define a method combination that passes the primary methods' results to an :OPERATOR."
  (when (and options (listp (first options)))
    (error "The long form of ~S is unsupported in courselisp" 'define-method-combination))
  (destructuring-bind (&key (operator name) identity-with-one-argument documentation) options
    (declare (ignore documentation))
    `(%define-combination ',name ',operator ',identity-with-one-argument)))

(defun %define-combination (name operator identity)
  (push (list name operator identity) *combinations*)
  name)
