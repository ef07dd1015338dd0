;;;; TRACE: a traced name gets a wrapper that prints each call and its result.

(defvar *traced* '()
  "A list of (name original wrapper), newest first.")

(defvar *trace-depth* 0)

(defvar *printing-trace* nil
  "True while a line is printed, so that a traced function that prints is not traced again.")

(defun %trace-line (control &rest arguments)
  (let ((*printing-trace* t)
        (indentation (if (interactive-stream-p *trace-output*)
                         (* 2 (min 20 (1- *trace-depth*)))
                         0)))
    (format *trace-output* "~&~v@t~d. Trace: ~?~." indentation *trace-depth* control arguments)))

(defun %traced-call (name form function arguments)
  "Apply FUNCTION to ARGUMENTS, and show that as FORM."
  (if *printing-trace*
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

(defun %trace-one (name)
  (cond ((and (consp name) (not (eq (first name) 'setf)))
         (error "TRACE: give plain function names, as in (trace my-function), not ~s" name))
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
  (if names (mapcar #'%trace-one names) (%traced-names)))

(defun %untrace (names)
  (loop for name in (or names (%traced-names))
        when (%untrace-one name) collect name))

(defmacro trace (&rest names)
  "Print every call of these functions, and what it returns. With no NAMES, list those traced."
  `(%trace ',names))

(defmacro untrace (&rest names)
  "Stop tracing these functions, or with no NAMES all of them."
  `(%untrace ',names))
