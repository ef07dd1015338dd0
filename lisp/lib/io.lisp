;;;; Input and output: the WITH- macros, questions, DRIBBLE and TIME.

(defun %split-declarations (body)
  "Return the declarations at the start of BODY, and the forms after them."
  (let ((forms (member-if-not (lambda (form) (and (consp form) (eq (first form) 'declare)))
                              body)))
    (values (ldiff body forms) forms)))

(defun %close-stream (stream)
  (when stream
    (close stream)))

(defmacro with-open-stream ((variable stream) &body body)
  "Run BODY with VARIABLE bound to STREAM, and then close the stream."
  (multiple-value-bind (declarations forms) (%split-declarations body)
    (let ((opened (make-symbol "STREAM")))
      `(let* ((,opened ,stream) (,variable ,opened))
         (declare (ignorable ,variable))
         ,@declarations
         (unwind-protect (progn ,@forms)
           (%close-stream ,opened))))))

(defmacro with-open-file ((variable file &rest options) &body body)
  "Run BODY with VARIABLE bound to a stream to FILE, and then close the file.
The OPTIONS are those of OPEN, such as :DIRECTION :OUTPUT."
  `(with-open-stream (,variable (open ,file ,@options))
     ,@body))

(defmacro with-output-to-string ((variable &optional string &key element-type) &body body)
  "Run BODY with VARIABLE bound to a stream, and return what it writes there as a string.
Given a STRING with a fill pointer, add to that and return BODY's values."
  (multiple-value-bind (declarations forms) (%split-declarations body)
    (let ((stream (make-symbol "STREAM")))
      `(let* ((,stream ,(if string `(%fill-pointer-stream ,string) '(make-string-output-stream)))
              (,variable ,stream))
         (declare (ignorable ,variable))
         ,@declarations
         ,element-type
         (progn ,@forms)
         ,@(unless string `((get-output-stream-string ,stream)))))))

(defmacro with-input-from-string ((variable string &key index (start 0) end) &body body)
  "Run BODY with VARIABLE bound to a stream that reads STRING.
The place INDEX is then set to the position of the first unread character."
  (multiple-value-bind (declarations forms) (%split-declarations body)
    `(with-open-stream (,variable (make-string-input-stream ,string ,start ,end))
       ,@declarations
       (multiple-value-prog1 (progn ,@forms)
         ,@(when index `((setf ,index (%string-stream-index ,variable))))))))

(defmacro with-standard-io-syntax (&body body)
  "Run BODY with the reader's and the printer's variables at their standard values."
  `(let ((*package* (find-package "COMMON-LISP-USER"))
         (*print-array* t) (*print-base* 10) (*print-case* :upcase) (*print-circle* nil)
         (*print-escape* t) (*print-gensym* t) (*print-length* nil) (*print-level* nil)
         (*print-lines* nil) (*print-miser-width* nil) (*print-pprint-dispatch* nil)
         (*print-pretty* nil) (*print-radix* nil) (*print-readably* t) (*print-right-margin* nil)
         (*read-base* 10) (*read-default-float-format* 'single-float) (*read-eval* t)
         (*read-suppress* nil) (*readtable* (copy-readtable nil)))
     ,@body))

(defmacro print-unreadable-object ((object stream &key type identity) &body body)
  "Print OBJECT as #<...>, around its TYPE, whatever BODY prints, and its IDENTITY."
  `(%print-unreadable ,object ,stream ,type ,identity
                      ,(when body `(%implicit-lambda () ,@body))))

(defmacro formatter (control)
  "Return a function of a stream and arguments that does what FORMAT does with CONTROL."
  (check-type control string)
  `(lambda (stream &rest arguments)
     (%format-some stream ,control arguments)))

;;; Questions

(defun %ask (yes no control arguments)
  "Ask until the answer is YES or NO. Of a one-letter answer, only the start counts."
  (when control
    (format *query-io* "~&~? (~a/~a) " control arguments yes no))
  (loop
    (let* ((line (string-trim '(#\Space #\Tab #\Return) (read-line *query-io*)))
           (answer (if (= (length yes) 1) (subseq line 0 (min 1 (length line))) line)))
      (cond ((string-equal answer yes) (return t))
            ((string-equal answer no) (return nil))
            (t (format *query-io* "Please answer with ~a or ~a : " yes no))))))

(defun y-or-n-p (&optional control &rest arguments)
  "Print a question as FORMAT does, and return true if the user answers y."
  (%ask "y" "n" control arguments))

(defun yes-or-no-p (&optional control &rest arguments)
  "Print a question as FORMAT does, and return true if the user answers yes."
  (%ask "yes" "no" control arguments))

;;; Recording a session

(defun %note-dribble (stream event)
  (multiple-value-bind (second minute hour date month year) (get-decoded-time)
    (format stream
            "~&;; Dribble of #<IO TERMINAL-STREAM> ~a on ~d-~2,'0d-~2,'0d ~2,'0d:~2,'0d:~2,'0d.~%"
            event year month date hour minute second)))

(defun dribble (&optional file)
  "Copy all that is typed and printed to the end of FILE, until (DRIBBLE) is called."
  (let* ((new (when file
                (open file :direction :output :if-exists :append :if-does-not-exist :create)))
         (old (%record-console new)))
    (when old
      (%note-dribble old "finished")
      (close old))
    (cond (new (%note-dribble new "started"))
          ((not old) (warn "Currently not dribbling.")))
    (or new old)))

;;; Time and memory

(defun %time (function)
  (let ((real (get-internal-real-time))
        (run (get-internal-run-time))
        (space (%memory-use)))
    (flet ((seconds (microseconds)
             (/ (float microseconds) internal-time-units-per-second)))
      (unwind-protect (funcall function)
        (format *trace-output* "~&Real time: ~s sec.~%Run time: ~s sec.~%Space: ~d Bytes~."
                (seconds (- (get-internal-real-time) real))
                (seconds (- (get-internal-run-time) run))
                (- (%memory-use) space))))))

(defmacro time (form)
  "Evaluate FORM, print the time and the memory that it took, and return its values."
  `(%time (%implicit-lambda () ,form)))

(defun room (&optional detail)
  "Print how much memory is in use. Return that, and how much more is allowed, in bytes."
  (declare (ignore detail))
  (multiple-value-bind (total used limit) (%memory-use)
    (format t "~&~:{~a ~32t~15:d~%~}"
            `(("Bytes allocated so far:" ,total) ("Bytes currently in use:" ,used)
              ("Memory limit:" ,limit)))
    (values used (max 0 (- limit used)))))

(defun machine-version ()
  "Return the kind of processor."
  (machine-type))

(defun machine-instance ()
  "Return NIL, since the computer's name is not known."
  nil)

(defun software-version ()
  "Return NIL, since the operating system's version is not known."
  nil)

(defun short-site-name ()
  "Return NIL, since the computer's location is not known."
  nil)

(defun long-site-name ()
  "Return NIL, since the computer's location is not known."
  nil)
