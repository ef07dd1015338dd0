;;;; Defining and walking packages, and modules. The package functions are builtins.

(defmacro in-package (name)
  "Make the package called NAME the current one."
  `(eval-when (:compile-toplevel :load-toplevel :execute)
     (setq *package* (%the-package ',name))))

(defmacro defpackage (name &rest options)
  "Define a package. The options are :USE, :EXPORT, :NICKNAMES, :SHADOW, :INTERN,
:IMPORT-FROM, :SHADOWING-IMPORT-FROM, :DOCUMENTATION and :SIZE."
  (%check-package-options options)
  `(eval-when (:compile-toplevel :load-toplevel :execute)
     (%define-package ,(string name) ',options)))

(defun %option-items (key options)
  (loop for option in options when (eq (first option) key) append (rest option)))

(defun %option-names (key options)
  "Return the names of the symbols that the options called KEY list."
  (loop for option in options
        when (eq (first option) key)
          append (loop for name in (if (member key '(:import-from :shadowing-import-from))
                                       (cddr option)
                                       (rest option))
                       collect (string name))))

(defun %check-package-options (options)
  (loop for (option . others) on options
        for key = (and (consp option) (first option))
        do (case key
             ((:use :export :nicknames :shadow :intern :import-from :shadowing-import-from))
             ((:documentation :size)
              (when (assoc key others)
                (%malformed 'defpackage "the option ~S is given twice" key)))
             (t (%malformed 'defpackage "~S is not an option" option))))
  (loop for (one other) in '((:shadow :intern) (:shadow :import-from)
                             (:shadow :shadowing-import-from)
                             (:intern :import-from) (:intern :shadowing-import-from)
                             (:import-from :shadowing-import-from) (:intern :export))
        do (dolist (name (%option-names one options))
             (when (member name (%option-names other options) :test #'equal)
               (%malformed 'defpackage "~S is in both ~S and ~S" name one other)))))

(defun %imported-symbols (key options)
  (loop for (option source . names) in options
        when (eq option key)
          append (loop for name in names
                       collect (multiple-value-bind (symbol status)
                                   (find-symbol (string name) source)
                                 (unless status
                                   (%fail 'package-error (list :package (find-package source))
                                          "~S: ~S has no symbol called ~S"
                                          'defpackage (find-package source) (string name)))
                                 symbol))))

(defun %define-package (name options)
  (let* ((used (loop for each in (if (assoc :use options)
                                     (%option-items :use options)
                                     '(:common-lisp))
                     collect (%the-package each)))
         (nicknames (%option-items :nicknames options))
         (package (or (find-package name) (make-package name :nicknames nicknames :use '()))))
    (when nicknames
      (rename-package package (package-name package) nicknames))
    (shadow (%option-names :shadow options) package)
    (shadowing-import (%imported-symbols :shadowing-import-from options) package)
    (use-package used package)
    (import (%imported-symbols :import-from options) package)
    (dolist (name (%option-names :intern options))
      (intern name package))
    (export (loop for name in (%option-names :export options) collect (intern name package))
            package)
    package))

(defun %continuable-package-error (control package remedy)
  (cerror remedy (%instantiate (%simple-class 'package-error)
                               :package package :format-control control
                               :format-arguments (list package))))

;;; Walking

(defun %package-symbols (packages statuses)
  (loop for (symbol) in (%package-entries packages statuses) collect symbol))

(defmacro do-symbols ((variable &optional (package '*package*) result) &body body)
  "Run BODY with VARIABLE bound to each symbol that is accessible in PACKAGE."
  `(dolist (,variable (%package-symbols (%the-package ,package) '(:internal :external :inherited))
            ,result)
     ,@body))

(defmacro do-external-symbols ((variable &optional (package '*package*) result) &body body)
  "Run BODY with VARIABLE bound to each symbol that PACKAGE exports."
  `(dolist (,variable (%package-symbols (%the-package ,package) '(:external)) ,result)
     ,@body))

(defmacro do-all-symbols ((variable &optional result) &body body)
  "Run BODY with VARIABLE bound to each symbol of each package."
  `(dolist (,variable (%package-symbols (list-all-packages) '(:internal :external)) ,result)
     ,@body))

(defmacro with-package-iterator ((name packages &rest statuses) &body body)
  "Run BODY with (NAME) returning T, the next symbol of PACKAGES, its status and
its package, or NIL at the end."
  (unless (and statuses (subsetp statuses '(:internal :external :inherited)))
    (%malformed 'with-package-iterator
                "expected some of :INTERNAL, :EXTERNAL and :INHERITED, not ~:S"
                statuses))
  (let ((entries (make-symbol "ENTRIES")))
    `(let ((,entries (%package-entries ,packages ',statuses)))
       (macrolet ((,name () '(if ,entries (apply #'values t (pop ,entries)) nil)))
         ,@body))))

;;; Modules

(defun provide (module)
  "Record that MODULE has been loaded."
  (pushnew (string module) *modules* :test #'equal))

(defun require (module &optional pathnames)
  "Load PATHNAMES, unless MODULE has been provided. With none, load what is called MODULE: ASDF
or UIOP, or a file, or else a system."
  (let ((name (string-downcase module)))
    (cond ((member (string module) *modules* :test #'equal) nil)
          (pathnames (dolist (file (if (consp pathnames) pathnames (list pathnames)) t)
                       (load file)))
          ((member name '("asdf" "uiop" "quicklisp") :test #'equal) (%load-module name))
          ((load module :if-does-not-exist nil))
          ((%call-asdf "FIND-SYSTEM" name nil) (%call-asdf "LOAD-SYSTEM" name))
          (t (load module)))))

(defun %call-asdf (name &rest arguments)
  (apply (find-symbol name "ASDF") arguments))

(defun %require-module (name)
  "Load one of lisp/lib/modules. A library that is installed is preferred to our version of it."
  (if (member name '("fiveam" "lisp-unit") :test #'equal)
      (%call-asdf "LOAD-SYSTEM" name)
      (%load-module name)))
