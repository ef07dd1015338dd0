;;;; DESCRIBE and APROPOS: finding out about objects and names.

(defun describe (object &optional stream)
  "Print what is known about OBJECT. For a symbol, that includes how to call it."
  (let ((stream (case stream ((nil) *standard-output*) ((t) *terminal-io*) (t stream))))
    (fresh-line stream)
    (describe-object object stream)
    (fresh-line stream)
    (values)))

(defun describe-object (object stream)
  "Print what DESCRIBE says about OBJECT. Add a method for a class of your own."
  (let ((*print-circle* t) (*print-length* 20) (*print-level* 4) (*print-pretty* nil))
    (format stream "~s is ~?.~%" object (%summary object) (%summary-details object))
    (typecase object
      (symbol (%describe-symbol object stream))
      (function (%describe-call object stream))
      (class nil)
      ((or structure-object standard-object condition) (%describe-slots object stream)))))

(defun %summary (object)
  "Return a control string that says what kind of thing OBJECT is."
  (typecase object
    (null "the empty list, false, and a symbol")
    (keyword "a keyword")
    (symbol "a symbol ~:[in no package~;in the package ~:*~a~]")
    (integer "an integer")
    (character "a character with the code ~d")
    (cons "a ~:[circular or dotted list~;list of length ~:*~d~]")
    (string "a string of length ~d")
    (vector "a vector of length ~d")
    (array "an array with the dimensions ~:s")
    (hash-table "a hash table with the test ~s and ~d entr~:@p")
    (function "a function")
    (class "a class")
    (structure-object "a structure of type ~s")
    (standard-object "an instance of the class ~s")
    (t "of type ~s")))

(defun %summary-details (object)
  "Return the arguments for the control string of %SUMMARY."
  (typecase object
    (symbol (list (and (symbol-package object) (package-name (symbol-package object)))))
    (character (list (char-code object)))
    (cons (list (ignore-errors (list-length object))))
    (vector (list (length object)))
    (array (list (array-dimensions object)))
    (hash-table (list (hash-table-test object) (hash-table-count object)))
    (t (list (type-of object)))))

(defun %roles (symbol)
  "Return a list of words for what SYMBOL names."
  (remove nil (list (cond ((special-operator-p symbol) "special operator")
                          ((macro-function symbol) "macro")
                          ((fboundp symbol) "function"))
                    (cond ((not (boundp symbol)) nil)
                          ((constantp symbol) "constant")
                          (t "variable"))
                    (and (find-class symbol nil) "class"))))

(defun %describe-symbol (symbol stream)
  (when (and (boundp symbol) (not (eq symbol (symbol-value symbol))))
    (format stream "It is a ~:[variable~;constant~] whose value is ~s.~%~@[~a~%~]"
            (constantp symbol) (symbol-value symbol) (documentation symbol 'variable)))
  (when (fboundp symbol)
    (format stream "It names a ~a.~%" (first (%roles symbol)))
    (%describe-call symbol stream))
  (when (find-class symbol nil)
    (format stream "It names a class.~%~@[~a~%~]" (documentation symbol 'type)))
  (when (symbol-plist symbol)
    (format stream "Its property list is ~s.~%" (symbol-plist symbol))))

(defun %describe-call (designator stream)
  (format stream "~@[Usage: ~a~%~]~@[~a~&~]"
          (%usage designator) (documentation designator 'function)))

(defun %describe-slots (object stream)
  (let* ((names (%slot-names object))
         (width (reduce #'max names :key (lambda (name) (length (symbol-name name)))
                        :initial-value 0)))
    (when names
      (format stream "Slots:~%"))
    (dolist (name names)
      (if (slot-boundp object name)
          (format stream "  ~va = ~s~%" width name (slot-value object name))
          (format stream "  ~va is unbound~%" width name)))))

(defun apropos-list (text &optional package)
  "Return the symbols whose names contain TEXT, in alphabetical order.
They come from PACKAGE if it is given, and otherwise from all packages."
  (let ((found (make-hash-table)))
    (dolist (package (if package (list package) (list-all-packages)))
      (do-symbols (symbol package)
        (when (search (string text) (symbol-name symbol) :test #'char-equal)
          (setf (gethash symbol found) t))))
    (sort (loop for symbol being the hash-keys of found collect symbol) #'string<)))

(defun apropos (text &optional package)
  "Print the symbols whose names contain TEXT, each with what it names."
  (dolist (symbol (apropos-list text package) (values))
    (format t "~&~s~@[~43t~{~a~^ ~}~]~%" symbol (%roles symbol))))

(defun arglist (name)
  "Return the lambda list of a function or a macro."
  (let* ((macro (and (symbolp name) (macro-function name)))
         (source (function-lambda-expression (or macro (coerce name 'function)))))
    (if (and source (not macro))
        (second source)
        (rest (read-from-string (or (%usage name) "()"))))))
