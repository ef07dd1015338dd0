;;;; TRACE: a traced name gets a wrapper that prints each call and its result.

(defvar *traced* '()
  "A list of (name original wrapper), newest first.")

(defvar *trace-depth* 0)

(defvar *trace-limits* '()
  "An alist from a traced name to the form that gives the deepest of its calls to show.")

(defvar *printing-trace* nil
  "True while a line is printed, so that a traced function that prints is not traced again.")

(defun %trace-line (control &rest arguments)
  "On a terminal, the line is indented, and a large value is shortened."
  (let* ((*printing-trace* t)
         (on-terminal (interactive-stream-p *trace-output*))
         (indentation (if on-terminal (* 2 (min 20 (1- *trace-depth*))) 0))
         (*print-length* (or *print-length* (and on-terminal 12)))
         (*print-level* (or *print-level* (and on-terminal 6))))
    (format *trace-output* "~&~v@t~d. Trace: ~?~." indentation *trace-depth* control arguments)))

(defun %trace-hides (name)
  "Return true if the call of NAME that is beginning is too deep to show."
  (let ((limit (cdr (assoc name *trace-limits* :test #'equal)))
        (*printing-trace* t))
    (and limit (>= *trace-depth* (eval limit)))))

(defun %traced-call (name form function arguments)
  "Apply FUNCTION to ARGUMENTS, and show that as FORM."
  (if (or *printing-trace* (%trace-hides name))
      (apply function arguments)
      (let ((*trace-depth* (1+ *trace-depth*)))
        (%trace-line "~s" form)
        (let ((results (multiple-value-list (apply function arguments))))
          (%trace-line "~s ==> ~{~s~^, ~}" name results)
          (values-list results)))))

(defun %macro-name-p (name)
  (and (symbolp name) (macro-function name)))

(defun %present-definition (name)
  (or (%macro-name-p name) (and (fboundp name) (fdefinition name))))

(defun %replace-definition (name function)
  (if (%macro-name-p name)
      (setf (macro-function name) function)
      (setf (fdefinition name) function)))

(defun %trace-entry (name)
  "Return NAME's entry in *TRACED*, unless it has been redefined since."
  (let ((entry (assoc name *traced* :test #'equal)))
    (when (and entry (eq (third entry) (%present-definition name)))
      entry)))

(defun %traced-generic (name)
  "Return the generic function behind NAME's wrapper, so that methods can still be added to it."
  (let ((original (second (%trace-entry name))))
    (when (typep original 'generic-function)
      original)))

(defun %traced-names ()
  (remove-if-not #'%trace-entry (mapcar #'first *traced*)))

(defun %trace-wrapper (name original)
  (if (%macro-name-p name)
      (lambda (form environment)
        (%traced-call name form original (list form environment)))
      (lambda (&rest arguments)
        (let ((form (cons name (mapcar (lambda (argument) `',argument) arguments))))
          (%traced-call name form original arguments)))))

(defun %trace-as-asked (request)
  "Trace the function that REQUEST names. It may be (name :max-depth form)."
  (destructuring-bind (name &rest options)
      (if (and (consp request) (not (eq (first request) 'setf))) request (list request))
    (unless (or (null options) (and (eq (first options) :max-depth) (= (length options) 2)))
      (error "TRACE: give a function's name, or (name :max-depth 3), and not ~s" request))
    (%trace-one name)
    (setq *trace-limits*
          (acons name (second options) (remove name *trace-limits* :key #'first :test #'equal)))
    name))

(defun %trace-one (name)
  (cond ((not (typep name '(or symbol (cons (eql setf)))))
         (error "TRACE: ~s is not the name of a function" name))
        ((and (symbolp name) (special-operator-p name))
         (error "TRACE: ~s is a special operator, which cannot be traced" name))
        ((not (fboundp name))
         (%fail 'undefined-function (list :name name) "TRACE: undefined function ~s" name)))
  (unless (%trace-entry name)
    (let* ((original (%present-definition name))
           (wrapper (%trace-wrapper name original)))
      (%replace-definition name wrapper)
      (setq *traced* (cons (list name original wrapper)
                           (remove name *traced* :key #'first :test #'equal)))))
  (format t "~&;; Tracing ~:[function~;macro~] ~s.~." (%macro-name-p name) name)
  name)

(defun %untrace-one (name)
  "Give NAME its own definition back, and return true if it was traced."
  (let ((entry (%trace-entry name)))
    (when entry
      (%replace-definition name (second entry))
      (setq *traced* (remove entry *traced*))
      t)))

(defun %trace (names)
  (if names (mapcar #'%trace-as-asked names) (%traced-names)))

(defun %untrace (names)
  (loop for name in (or names (%traced-names))
        when (%untrace-one name) collect name))

(defmacro trace (&rest names)
  "Print every call of these functions, and what it returns. With no NAMES, list those traced.
A name may be given as (name :max-depth 3), to leave out the deeper calls."
  `(%trace ',names))

(defmacro untrace (&rest names)
  "Stop tracing these functions, or with no NAMES all of them."
  `(%untrace ',names))
