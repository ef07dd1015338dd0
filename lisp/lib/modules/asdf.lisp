;;;; The part of ASDF that projects use: defining a system, finding it, loading it and testing it.
;;;;
;;;; Every function is compiled at its first call, so to load a file is all that there is to do.
;;;; A file is loaded again when its text has changed, or one that comes before it has been.

(%require-module "uiop")

(defpackage #:asdf
  (:use #:common-lisp #:uiop)
  (:export #:*central-registry* #:already-loaded-systems #:asdf-version #:cl-source-file
           #:clear-system #:compile-op #:compile-system #:component #:component-children
           #:component-loaded-p #:component-name #:component-pathname #:component-version
           #:defsystem #:doc-file #:find-component #:find-system #:html-file #:load-asd #:load-op
           #:load-source-op #:load-system #:load-systems #:make #:missing-component #:module #:oos
           #:operate #:operation #:operation-done-p #:perform #:prepare-op #:registered-systems
           #:require-system #:static-file #:system #:system-depends-on #:system-description
           #:system-relative-pathname #:system-source-directory #:system-source-file #:test-op
           #:test-system))

(defpackage #:asdf-user
  (:use #:common-lisp #:asdf #:uiop))

(import '(%load-module %source-text) '#:asdf)

(in-package #:asdf)

(setq *features* (list* :asdf :asdf2 :asdf3 :asdf3.1 :asdf3.2 *features*))

(defun asdf-version ()
  "Return the version of ASDF that comes with CLISP, which this one follows."
  "3.2.0")

;;; Components and operations

(defclass component ()
  ((name :initarg :name :reader component-name)
   (pathname :initarg :pathname :reader component-pathname)
   (options :initarg :options :reader component-options)
   (children :initform '() :accessor component-children
             :documentation "In an order in which they can be loaded.")))

(defclass cl-source-file (component)
  ((loaded-text :initform nil :accessor loaded-text)))

(defclass static-file (component) ())
(defclass doc-file (static-file) ())
(defclass html-file (doc-file) ())
(defclass module (component) ())

(defclass system (module)
  ((source-file :initarg :source-file :reader definition-file)
   (source-text :initarg :source-text :reader definition-text)
   (loaded-at :initform nil :accessor loaded-at
              :documentation "The count of loaded files when it was last brought up to date.")))

(defclass operation () ())
(defclass prepare-op (operation) ())
(defclass compile-op (operation) ())
(defclass load-op (operation) ())
(defclass load-source-op (operation) ())
(defclass test-op (operation) ())

(defmethod print-object ((component component) stream)
  (print-unreadable-object (component stream :type t)
    (prin1 (component-name component) stream)))

(defgeneric perform (operation component)
  (:method ((operation operation) (component component))
    nil)
  (:method ((operation load-op) (file cl-source-file))
    (let ((*package* (find-package '#:common-lisp-user)))
      (load (nearby-name (component-pathname file)) :verbose nil))))

(defgeneric operation-done-p (operation component)
  (:documentation "Systems define methods on this, but tests are always run."))

(defun option (component key)
  (getf (component-options component) key))

(defun coerce-name (name)
  (etypecase name
    (component (component-name name))
    (symbol (string-downcase name))
    (string name)))

(defun nearby-name (pathname)
  "Return the name by which reports should call a file."
  (enough-namestring pathname (getcwd)))

(defun unsupported (what)
  (error "ASDF: ~a is unsupported in courselisp" what))

;;; Defining

(defvar *systems* (make-hash-table :test #'equal))

(defmacro defsystem (name &body options)
  "Define a system. Its files are named from the folder of the file that this form is in."
  `(define-system ',name ',options))

(defun define-system (name options)
  (destructuring-bind (&key (class 'system) defsystem-depends-on &allow-other-keys) options
    (unless (string-equal class "system")
      (unsupported (format nil "a system of the class ~a" class)))
    (mapc #'load-system (needed-systems defsystem-depends-on)))
  (let* ((file (and *load-truename* (file-exists-p *load-truename*)))
         (folder (if file (pathname-directory-pathname file) (getcwd)))
         (system (make-instance 'system :name (coerce-name name) :options options
                                :pathname (subpathname folder (getf options :pathname "")
                                                       :type :directory)
                                :source-file file
                                :source-text (and file (%source-text file :default)))))
    (complete-component system)
    (setf (gethash (component-name system) *systems*) system)))

(defun component-class (type)
  "A project may define classes of its own, in the package of its .asd file."
  (or (loop for package in (list *package* '#:asdf)
            for name = (if (eq type :file) 'cl-source-file (find-symbol (string type) package))
            when (and (find-class name nil) (subtypep name 'component)) return name)
      (unsupported (format nil "a component of the type ~s" type))))

(defun make-component (parent type name &rest options)
  (let* ((class (component-class type))
         (path (getf options :pathname (coerce-name name)))
         (extension (cond ((subtypep class 'module) :directory)
                          ((and (subtypep class 'cl-source-file) (stringp path))
                           (getf options :type "lisp")))))
    (complete-component
     (make-instance class :name (coerce-name name) :options options
                    :pathname (subpathname (component-pathname parent) path
                                           :type extension)))))

(defun complete-component (component)
  "Give COMPONENT its children, and the methods that its :PERFORM options stand for."
  (loop for (key value) on (component-options component) by #'cddr
        do (case key
             (:perform (define-perform-method component value))
             ((:around-compile :default-component-class) (unsupported key))))
  (setf (component-children component)
        (in-order (loop for definition in (option component :components)
                        when (featurep (getf (cddr definition) :if-feature '(:and)))
                          collect (apply #'make-component component definition))
                  component))
  component)

(defun define-perform-method (component definition)
  "DEFINITION is (operation-class qualifier... (operation component) form...)."
  (destructuring-bind ((operation subject) &rest body) (member-if #'consp definition)
    (eval `(defmethod perform ,@(loop for word in (rest definition) while (atom word) collect word)
             ((,operation ,(first definition)) (,subject (eql ,component)))
             ,@body))))

(defun in-order (children parent)
  "Return CHILDREN as they are listed, except that each comes after those that it depends on."
  (let ((done '()))
    (labels ((visit (child waiting)
               (when (member child waiting)
                 (error "ASDF: in ~a, ~s depends on itself"
                        (component-name parent) (component-name child)))
               (unless (member child done)
                 (dolist (name (needed-systems (option child :depends-on)))
                   (let ((needed (find name children :key #'component-name :test #'equal)))
                     (cond (needed (visit needed (cons child waiting)))
                           ((not (find name (option parent :components)
                                       :key (lambda (entry) (coerce-name (second entry)))
                                       :test #'equal))
                            (error "ASDF: ~s depends on ~s, which is not among the components of ~a"
                                   (component-name child) name (component-name parent))))))
                 (push child done))))
      (dolist (child children (reverse done))
        (visit child '())))))

(defun needed-systems (dependencies)
  "Return the names in the value of a :DEPENDS-ON option, less those whose features are absent."
  (loop for dependency in dependencies
        append (if (atom dependency)
                   (list (coerce-name dependency))
                   (ecase (first dependency)
                     ((:version :require) (list (coerce-name (second dependency))))
                     (:feature (and (featurep (second dependency))
                                    (needed-systems (cddr dependency))))))))

(defun load-asd (file &key name)
  "Load a file of system definitions."
  (declare (ignore name))
  (let ((*package* (find-package '#:asdf-user)))
    (load (nearby-name (truename file)) :verbose nil)))

;;; Finding

(defvar *central-registry* '()
  "Folders that hold .asd files, or forms that give them. They are searched first.")

(defvar *built-in-systems* '("asdf" "uiop" "quicklisp" "fiveam" "lisp-unit"))

(defvar *prefers-built-in* nil
  "True if FiveAM and lisp-unit are to be our own, even where the real ones are installed.")

(define-condition missing-component (error)
  ((name :initarg :name :reader missing-name))
  (:report (lambda (condition stream)
             (format stream "There is no system ~s. It was looked for in:~{~%  ~a~}~%~
                             courselisp downloads nothing, so put its folder in ~~/common-lisp/, ~
                             or install it with Quicklisp or your package manager."
                     (missing-name condition)
                     (loop for folder in (append (project-folders) (library-folders))
                           collect (if (equal folder (getcwd)) "./" (namestring folder)))))))

(defun project-folders ()
  "Return the folders that are searched, with those up to two levels below the last."
  (let ((loading (pathname-directory-pathname (and *load-truename* (probe-file *load-truename*)))))
    (remove-duplicates
     (append (loop for entry in *central-registry*
                   for folder = (eval entry)
                   when folder collect (ensure-directory-pathname folder))
             (and loading (list loading (pathname-parent-directory-pathname loading)))
             (list (getcwd)))
     :test #'equal)))

(defun library-folders ()
  "Return the folders that are searched to any depth."
  (flet ((listed (variable default)
           (remove "" (split-string (or (getenv variable) default) :separator #+win32 ";" #-win32 ":")
                   :test #'equal)))
    (append (mapcar #'ensure-directory-pathname (listed "CL_SOURCE_REGISTRY" ""))
            (loop for folder in '("common-lisp/" "quicklisp/local-projects/" "quicklisp/dists/"
                                  ".quicklisp/local-projects/" ".quicklisp/dists/"
                                  ".local/share/common-lisp/source/")
                  collect (merge-pathnames folder (user-homedir-pathname)))
            (loop for folder in (listed "XDG_DATA_DIRS" #+unix "/usr/local/share:/usr/share"
                                        #-unix "")
                  collect (subpathname (ensure-directory-pathname folder) "common-lisp/source/")))))

(defun library-file-p (file)
  (some (lambda (folder)
          (string-prefix-p (namestring (or (directory-exists-p folder) folder)) (namestring file)))
        (set-difference (library-folders) (project-folders) :test #'equal)))

(defun locate-definition (name)
  "Return the .asd file for a system. That of \"game/tests\" is game.asd."
  (let* ((primary (subseq name 0 (position #\/ name)))
         (file (strcat primary ".asd")))
    (flet ((look (folder &rest ways)
             (loop for way in ways
                   ;; Of several versions, the last by name is the newest.
                   thereis (first (last (directory (merge-pathnames (strcat way file) folder)))))))
      (unless (find-if (lambda (char) (find char "*?\\:")) primary)
        (or (some (lambda (folder) (look folder "")) (project-folders))
            (look (getcwd) "*/" "*/*/")
            ;; A link to a folder is followed only when it is named.
            (some (lambda (folder) (look folder (strcat primary "/") "**/")) (library-folders)))))))

(defun built-in-p (name)
  (and (member name *built-in-systems* :test #'equal)
       (or *prefers-built-in*
           (member name '("asdf" "uiop" "quicklisp") :test #'equal)
           (not (locate-definition name)))))

(defun out-of-date-p (system)
  (let ((file (definition-file system)))
    (and file (equal (pathname-type file) "asd") (probe-file file)
         (string/= (definition-text system) (%source-text file :default)))))

(defun find-system (designator &optional (must-exist t))
  "Return the system with this name, loading its definition if that is new or has changed."
  (let* ((name (coerce-name designator))
         (known (gethash name *systems*)))
    (cond ((and known (out-of-date-p known)) (load-asd (definition-file known)))
          (known)
          ((built-in-p name)
           (let ((*load-truename* nil))
             (define-system name `(:perform (load-op (o c) (%load-module ,name))))))
          (t (let ((file (locate-definition name)))
               (when file
                 (load-asd file)))))
    (or (gethash name *systems*)
        (and must-exist (error 'missing-component :name name)))))

(defun find-component (parent path &key registered)
  (declare (ignore registered))
  (reduce (lambda (parent name)
            (if parent
                (find (coerce-name name) (component-children parent)
                      :key #'component-name :test #'equal)
                (find-system name nil)))
          (ensure-list path)
          :initial-value (if (typep parent '(or null component)) parent (find-system parent))))

(defun registered-systems ()
  (loop for name being the hash-keys of *systems* collect name))

(defun component-loaded-p (name)
  (let ((system (gethash (coerce-name name) *systems*)))
    (and system (loaded-at system) t)))

(defun already-loaded-systems ()
  (remove-if-not #'component-loaded-p (registered-systems)))

(defun clear-system (name)
  (remhash (coerce-name name) *systems*))

(defun system-source-file (system)
  (definition-file (find-system system)))

(defun system-source-directory (system)
  (pathname-directory-pathname (system-source-file system)))

(defun system-relative-pathname (system name &key type)
  (subpathname (system-source-directory system) name :type type))

(defun system-depends-on (system)
  (option (find-system system) :depends-on))

(defun system-description (system)
  (option (find-system system) :description))

(defun component-version (component)
  (let ((version (option component :version)))
    (if (consp version)
        (apply (if (eq (first version) :read-file-line) #'read-file-line #'read-file-form)
               (system-relative-pathname component (second version))
               (cddr version))
        version)))

;;; Loading and testing

(defvar *files-loaded* 0)

(defun prerequisites (system operation)
  "Return (operation name) for each thing that SYSTEM's :IN-ORDER-TO asks before OPERATION."
  (loop for (wanted . needs) in (option system :in-order-to)
        when (string-equal wanted operation)
          append (loop for (needed . names) in needs
                       append (loop for name in (needed-systems names)
                                    collect (list needed name)))))

(defun with-dependencies (name)
  "Return the system and all that it needs, each after what it needs itself."
  (let ((done '()))
    (labels ((visit (system waiting)
               (when (member system waiting)
                 (error "ASDF: the system ~s depends on itself" (component-name system)))
               (unless (member system done)
                 (dolist (needed (append (needed-systems (system-depends-on system))
                                         (mapcar #'second (prerequisites system 'load-op))))
                   (visit (find-system needed) (cons system waiting)))
                 (push system done))))
      (visit (find-system name) '()))
    (reverse done)))

(defun source-files (component)
  (if (typep component 'cl-source-file)
      (list component)
      (mapcan #'source-files (component-children component))))

(defun bring-up-to-date (system force)
  (let ((stale (or force
                   (null (loaded-at system))
                   (loop for name in (needed-systems (system-depends-on system))
                         thereis (> (loaded-at (find-system name)) (loaded-at system))))))
    (dolist (file (source-files system))
      (let ((text (%source-text (component-pathname file) :default)))
        (when (or stale (not (equal text (loaded-text file))))
          ;; If this file fails, it and those after it are still to be loaded.
          (setf stale t
                (loaded-at system) nil)
          (perform (make-instance 'load-op) file)
          (setf (loaded-text file) text))))
    (when stale
      (perform (make-instance 'load-op) system)
      (setf (loaded-at system) (incf *files-loaded*)))))

(defun load-system (name &key force verbose &allow-other-keys)
  "Load a system and those that it needs. With FORCE, load its files even if none has changed."
  (declare (ignore verbose))
  (let ((systems (with-dependencies name)))
    (dolist (system systems t)
      (bring-up-to-date system (and force (or (eq force :all) (eq system (first (last systems)))))))))

(defun load-systems (&rest names)
  (mapc #'load-system names)
  nil)

(defun test-system (name &rest options)
  "Load a system, and run its tests in the way that its definition says."
  (let ((system (find-system name)))
    (apply #'load-system system options)
    (loop for (operation needed) in (prerequisites system 'test-op)
          do (operate operation needed))
    (perform (make-instance 'test-op) system)
    t))

(defun operate (operation name &rest options)
  (let ((class (if (typep operation 'operation) (type-of operation) operation)))
    (cond ((string-equal class 'test-op) (apply #'test-system name options))
          ((find class '(load-op compile-op load-source-op prepare-op) :test #'string-equal)
           (apply #'load-system name options))
          (t (unsupported (format nil "the operation ~a" class))))))

(setf (fdefinition 'oos) #'operate
      (fdefinition 'make) #'load-system
      (fdefinition 'compile-system) #'load-system
      (fdefinition 'require-system) #'load-system)

;;; What `courselisp check` and `courselisp test` ask

(defun systems-defined-in (file)
  (load-asd file)
  (reverse (loop for system being the hash-values of *systems*
                 when (equal (definition-file system) (truename file)) collect system)))

(defun files-to-check (systems)
  "Load the libraries that SYSTEMS need, and return the names of the project's own files."
  (loop for system in (remove-duplicates (mapcan #'with-dependencies systems) :from-end t)
        if (and (source-files system)
                (or (member system systems) (not (library-file-p (component-pathname system)))))
          append (mapcar (lambda (file) (nearby-name (component-pathname file)))
                         (source-files system))
        else
          do (load-system system)))

(defun files-loaded-with (name)
  "The same for a system that a program loads, which may itself be a library."
  (let ((system (find-system name)))
    (if (library-file-p (component-pathname system))
        (and (load-system system) '())
        (files-to-check (list system)))))

(defun files-around (file definitions)
  "The same for the systems of some .asd files that FILE is a part of, or is the definition of."
  (files-to-check
   (loop for system in (mapcan #'systems-defined-in definitions)
         when (or (equal file (definition-file system))
                  (find file (source-files system)
                        :key (lambda (file) (probe-file (component-pathname file))) :test #'equal))
           collect system)))
