;;;; Loading and evaluating files.

(defun %eval-forms (forms site)
  "Evaluate FORMS in turn, each before the next is expanded."
  (cond ((null forms) nil)
        (t (dolist (form forms)
             (if (setq forms (cdr forms))
                 (%eval-at form site)
                 (return (%eval-at form site)))))))

(defun %eval-forms-apart (forms)
  "The same, with the standard definitions."
  (do ((forms forms (cdr forms)))
      ((null (cdr forms)) (%eval-apart (car forms)))
    (%eval-apart (car forms))))

(defun load (file &key (verbose *load-verbose*) (print *load-print*) (if-does-not-exist t)
                    (external-format :default))
  "Evaluate the forms in FILE, which is a string, a symbol, a pathname or a stream.
Look in the current folder, beside the file being loaded, on the load paths, in the folder
lisp, and among the bundled files. The extension and the letter case may be left to chance."
  (if (streamp file)
      (%load-stream file print)
      (%load-file file verbose print if-does-not-exist external-format)))

(defun %load-file (file verbose print must-exist &optional (external-format :default))
  (%receive (stream *load-pathname* *load-truename* *source-folder* name *loading-compiled-file*)
      (%open-source file must-exist external-format)
    (if stream
        (progn
          (if verbose (%notice "Loading file ~A ..." name))
          (%load-stream stream print)
          (if verbose (%notice "Loaded file ~A" name))
          t))))

(defun %notice (control name)
  (format t "~&;; ~?~." control (list name)))

(defun %load-stream (stream print)
  (let ((*package* *package*)
        (*readtable* *readtable*)
        (*loading-site* nil))
    (tagbody again
       ;; The VM throws to this tag, if it exists, after it has reported an error.
       (if (if (%keeps-loading-p)
               (catch '%skip-form (%load-next stream print))
               (%load-next stream print))
           nil
           (go again)))
    t))

(defun %load-next (stream print)
  "Evaluate the next form of STREAM. Return true at its end."
  (%receive (form found) (%read-source-form stream)
    (if found
        (let ((value (progn (%review form) (%eval-at form *loading-site*))))
          (if print (%print-loaded value))
          nil)
        t)))

(defun %print-loaded (value)
  (format t "~&~S~%" value))

(defun compile-file-pathname (file &key output-file &allow-other-keys)
  "Return the name of the file that COMPILE-FILE writes."
  (let ((default (make-pathname :type "fas" :defaults (merge-pathnames file))))
    (if output-file (merge-pathnames output-file default) default)))

(defun compile-file (file &key output-file (verbose *compile-verbose*) print
                            (external-format :default))
  "Check FILE, and write a .fas file that LOAD accepts. Every function is compiled when it is
first called, so the result is a copy of the source."
  (declare (ignore print))
  (multiple-value-bind (text truename) (%source-text file external-format)
    (let ((output (compile-file-pathname truename :output-file output-file)))
      (when verbose (%notice "Compiling file ~A ..." (namestring truename)))
      (multiple-value-bind (errors warnings) (%check-file file external-format)
        (with-open-file (out output :direction :output :if-exists :supersede :external-format :utf-8)
          (write-string text out))
        (when verbose (%notice "Wrote file ~A" (namestring (truename output))))
        (values (truename output) (plusp (+ errors warnings)) (plusp errors))))))

(defmacro with-compilation-unit ((&rest options) &body body)
  "Run BODY. No warnings are held back to the end of a unit, so the OPTIONS change nothing."
  (declare (ignore options))
  `(progn ,@body))

(defun disassemble (function)
  "Print the instructions of FUNCTION, which may also be a name or a lambda expression."
  (let ((function (coerce function 'function)))
    (format t "~&Disassembly of function ~S~%~
               ~:[It is built in, and has no instructions.~%~;~:*~{~A~%~}~]"
            (nth-value 2 (function-lambda-expression function)) (%instructions function))))

;;; Folders and projects

(defun default-directory ()
  "Return the folder in which files are looked for."
  (truename (make-pathname :name nil :type nil :defaults (merge-pathnames ""))))

(defun cd (&optional folder)
  "Have files looked for in FOLDER from now on, if it is given. Return the folder that is in use."
  (when folder
    (let ((folder (if (pathname-name folder) (format nil "~a/" (namestring folder)) folder)))
      (unless (probe-directory folder)
        (%fail 'file-error (list :pathname folder) "CD: Directory ~S does not exist"
               (pathname folder)))
      (setq *default-pathname-defaults* (truename folder))))
  (default-directory))

(defvar *posix-argv* (cons "courselisp" *args*)
  "The command line, as SBCL gives it to a script.")

(defun %files-of-project (file definitions)
  "Return the files of the systems that FILE belongs to, in order, with their libraries loaded."
  (%call-asdf "FILES-AROUND" (truename file) definitions))

(defun %files-of-system (name)
  (%call-asdf "FILES-LOADED-WITH" name))
