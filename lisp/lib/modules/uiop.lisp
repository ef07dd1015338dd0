;;;; The functions of UIOP that coursework uses: for strings, files, arguments and leaving.

(defpackage #:uiop
  (:use #:common-lisp)
  (:export #:*command-line-arguments* #:appendf #:argv0 #:chdir #:command-line-arguments
           #:copy-file #:define-package #:delete-file-if-exists #:die #:directory-exists-p
           #:directory-files #:directory-pathname-p #:emptyp #:ensure-directory-pathname
           #:ensure-list #:featurep #:file-exists-p #:find-symbol* #:first-char #:format! #:getcwd
           #:getenv #:if-let #:last-char #:merge-pathnames* #:native-namestring
           #:parse-native-namestring #:pathname-directory-pathname
           #:pathname-parent-directory-pathname #:println #:quit #:read-file-form
           #:read-file-forms #:read-file-line #:read-file-lines #:read-file-string
           #:slurp-stream-forms #:slurp-stream-lines #:slurp-stream-string #:split-string #:strcat
           #:string-prefix-p #:string-suffix-p #:stripln #:subdirectories #:subpathname
           #:symbol-call #:version< #:version<= #:with-current-directory #:writeln))

(in-package #:uiop)

;;; Strings

(defun emptyp (object)
  "Return true if OBJECT is NIL, or a vector or string with no elements."
  (or (null object) (and (vectorp object) (zerop (length object)))))

(defun split-string (string &key max (separator '(#\Space #\Tab)))
  "Split STRING at each of the characters in SEPARATOR. With MAX, the first of that many pieces
is all that remains."
  (let ((pieces '())
        (end (length string)))
    (loop for count from 1
          for at = (and (or (null max) (< count max))
                        (position-if (lambda (char) (find char separator)) string
                                     :end end :from-end t))
          while at
          do (push (subseq string (1+ at) end) pieces)
             (setq end at))
    (if (emptyp string) '() (cons (subseq string 0 end) pieces))))

(defun strcat (&rest pieces)
  "Join strings and characters. NIL counts as an empty string."
  (format nil "~{~@[~a~]~}" pieces))

(defun string-prefix-p (prefix string)
  (let ((prefix (string prefix)) (string (string string)))
    (string= prefix string :end2 (min (length prefix) (length string)))))

(defun string-suffix-p (string suffix)
  (let ((suffix (string suffix)) (string (string string)))
    (string= suffix string :start2 (max 0 (- (length string) (length suffix))))))

(defun first-char (string)
  (and (stringp string) (not (emptyp string)) (char string 0)))

(defun last-char (string)
  (and (stringp string) (not (emptyp string)) (char string (1- (length string)))))

(defun stripln (string)
  "Return STRING without the line ending that it may have, and that ending."
  (let ((ending (find-if (lambda (ending) (string-suffix-p string ending))
                         (list (strcat #\Return #\Newline) (string #\Newline) (string #\Return)))))
    (values (subseq string 0 (- (length string) (length ending))) ending)))

(defun println (object &optional (stream *standard-output*))
  (format stream "~a~%" object)
  (values))

(defun writeln (object &rest options &key (stream *standard-output*) &allow-other-keys)
  (apply #'write object options)
  (terpri stream)
  (values))

(defun format! (stream control &rest arguments)
  (apply #'format stream control arguments)
  (finish-output stream))

;;; Reading files

(defun slurp-stream-string (stream)
  (with-output-to-string (text)
    (loop for char = (read-char stream nil) while char do (write-char char text))))

(defun slurp-stream-lines (stream &key count)
  (loop for number from 1
        for line = (and (or (null count) (<= number count)) (read-line stream nil))
        while line
        collect (values (stripln line))))

(defun slurp-stream-forms (stream &key count)
  (loop for number from 1
        for form = (if (or (null count) (<= number count)) (read stream nil stream) stream)
        until (eq form stream)
        collect form))

(defun read-file-string (file &key (external-format :default))
  (with-open-file (stream file :external-format external-format)
    (slurp-stream-string stream)))

(defun read-file-lines (file &key count (external-format :default))
  (with-open-file (stream file :external-format external-format)
    (slurp-stream-lines stream :count count)))

(defun read-file-forms (file &key count (external-format :default))
  (with-open-file (stream file :external-format external-format)
    (slurp-stream-forms stream :count count)))

(defun read-file-line (file &key (at 0))
  (nth at (read-file-lines file :count (1+ at))))

(defun read-file-form (file &key (at 0))
  "Return the form numbered AT, from 0. A list of numbers goes on into its elements."
  (let ((path (ensure-list at)))
    (reduce (lambda (list index) (nth index list)) path
            :initial-value (read-file-forms file :count (1+ (first path))))))

;;; Pathnames and folders

(defun directory-pathname-p (pathname)
  (and pathname (null (pathname-name pathname)) (null (pathname-type pathname))))

(defun pathname-directory-pathname (pathname)
  (and pathname (make-pathname :name nil :type nil :version nil :defaults pathname)))

(defun pathname-parent-directory-pathname (pathname)
  (and pathname (make-pathname :directory (butlast (pathname-directory pathname))
                               :defaults (pathname-directory-pathname pathname))))

(defun ensure-directory-pathname (pathname)
  "Return PATHNAME as that of a folder, as if it ended in a slash."
  (pathname (if (directory-pathname-p pathname) pathname (strcat (namestring pathname) "/"))))

(defun merge-pathnames* (pathname &optional (defaults *default-pathname-defaults*))
  (merge-pathnames (or pathname "") (or defaults "")))

(defun subpathname (pathname subpath &key type)
  "Return SUBPATH as seen from the folder of PATHNAME. TYPE is an extension to add, or :DIRECTORY."
  (merge-pathnames (cond ((eq type :directory) (ensure-directory-pathname subpath))
                         ((stringp type) (strcat (namestring subpath) "." type))
                         (t subpath))
                   (pathname-directory-pathname pathname)))

(defun native-namestring (pathname)
  (and pathname (namestring pathname)))

(defun parse-native-namestring (string)
  (and string (pathname string)))

(defun file-exists-p (pathname)
  (let ((found (and pathname (probe-file pathname))))
    (and found (not (directory-pathname-p found)) found)))

(defun directory-exists-p (pathname)
  (let ((folder (and pathname (ensure-directory-pathname pathname))))
    (and folder (ext:probe-directory folder) (truename folder))))

(defun directory-files (folder &optional (pattern "*"))
  (directory (merge-pathnames pattern (ensure-directory-pathname folder))))

(defun subdirectories (folder)
  (directory-files folder "*/"))

(defun delete-file-if-exists (file)
  (and file (delete-file file)))

(defun copy-file (from to)
  (let ((bytes (with-open-file (in from :element-type '(unsigned-byte 8))
                 (loop for byte = (read-byte in nil) while byte collect byte))))
    (with-open-file (out to :direction :output :element-type '(unsigned-byte 8)
                     :if-exists :supersede)
      (write-sequence bytes out)
      (values))))

(defun getcwd ()
  (ext:cd))

(defun chdir (folder)
  (ext:cd folder))

(defmacro with-current-directory ((&optional folder) &body body)
  `(let ((*default-pathname-defaults* *default-pathname-defaults*))
     (chdir ,folder)
     ,@body))

;;; The process

(defvar *command-line-arguments* ext:*args*)

(defun command-line-arguments ()
  ext:*args*)

(defun argv0 ()
  nil)

(defun getenv (name)
  (ext:getenv name))

(defun quit (&optional (code 0) (finish-output t))
  (declare (ignore finish-output))
  (ext:exit code))

(defun die (code control &rest arguments)
  (format! *error-output* "~&~?~%" control arguments)
  (quit code))

;;; What system definitions use

(defun ensure-list (object)
  (if (listp object) object (list object)))

(define-modify-macro appendf (&rest lists) append)

(defmacro if-let (bindings then &optional else)
  "Bind one (variable form) or several, and evaluate THEN if all are true."
  (let ((bindings (if (symbolp (first bindings)) (list bindings) bindings)))
    `(let ,bindings
       (if (and ,@(mapcar #'first bindings)) ,then ,else))))

(defun find-symbol* (name package &optional (must-exist t))
  (or (and (find-package package) (find-symbol (string name) package))
      (and must-exist (error "There is no symbol ~a in the package ~a." name package))))

(defun symbol-call (package name &rest arguments)
  "Call a function whose package may not exist until the call is made."
  (apply (find-symbol* name package) arguments))

(defun featurep (expression)
  "Return true if #+EXPRESSION would read the form after it."
  (if (atom expression)
      (and (member expression *features*) t)
      (ecase (first expression)
        (:and (every #'featurep (rest expression)))
        (:or (some #'featurep (rest expression)))
        (:not (not (featurep (second expression)))))))

(defun version< (one other)
  "Compare versions such as \"3.1.4\"."
  (flet ((numbers (version) (mapcar #'parse-integer (split-string version :separator "."))))
    (let* ((one (numbers one))
           (other (numbers other))
           (at (mismatch one other)))
      (and at (< (or (nth at one) -1) (or (nth at other) -1))))))

(defun version<= (one other)
  (not (version< other one)))

(defmacro define-package (name &rest options)
  "The same as DEFPACKAGE, with :REEXPORT and :USE-REEXPORT too."
  (flet ((packages (key)
           (loop for (option . names) in options when (eq option key) append names)))
    `(progn
       (defpackage ,name
         ,@(loop for (option . rest) in options
                 unless (eq option :reexport)
                   collect (cons (if (eq option :use-reexport) :use option) rest)))
       (dolist (source ',(append (packages :reexport) (packages :use-reexport))
                (find-package ',name))
         (do-external-symbols (symbol source)
           (import (list symbol) ',name)
           (export (list symbol) ',name))))))
