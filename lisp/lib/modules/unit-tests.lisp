;;;; What FiveAM and lisp-unit have in common: tests, the checks that they make, and the report.

(%require-module "asdf")

(defpackage #:courselisp.tests
  (:use #:common-lisp)
  (:export #:*catches-errors* #:*is-collecting* #:*outcomes* #:*tests* #:add-test #:check
           #:comparison #:error-check #:failure-p #:make-outcome #:note #:outcome-lines
           #:outcome-place #:outcome-status #:outcome-test #:passes #:print-failures
           #:print-summary #:run-test #:test-group #:test-name #:test-options #:truth-check))

(import '(%call-for-report %form-source %place-of-form) '#:courselisp.tests)

(in-package #:courselisp.tests)

(defstruct test
  name
  group                                 ; A suite of FiveAM's, or a package for lisp-unit
  options
  place
  (package *package*)                   ; Its values are printed as seen from here
  function)

(defstruct (outcome (:print-function (lambda (outcome stream depth)
                                       (declare (ignore depth))
                                       (format stream "#<~a CHECK of ~s>"
                                               (outcome-status outcome)
                                               (test-name (outcome-test outcome))))))
  test
  status                                ; :PASSED, :FAILED, :ERROR or :SKIPPED
  place
  lines)

(defvar *tests* '()
  "Newest first.")

(defvar *test* nil
  "The test that is running.")

(defvar *outcomes*)

(defvar *catches-errors* t
  "If false, an error in a test stops the run, so that the debugger can look into it.")

(defvar *is-collecting* nil
  "True while `courselisp test` loads a file. It runs the tests itself, so the file need not.")

(defun add-test (name group options place function)
  "Define a test. One that is defined again keeps its turn."
  (let ((test (make-test :name name :group group :options options :place place :function function))
        (old (find name *tests* :key #'test-name)))
    (if (and old (or (not (packagep group)) (eq group (test-group old))))
        (setq *tests* (substitute test old *tests*))
        (push test *tests*))
    name))

;;; Checks

(defun failure-p (outcome)
  (member (outcome-status outcome) '(:failed :error)))

(defun note (status place &rest lines)
  "Record the outcome of a check. Outside any test, a failure is shown at once."
  (let ((outcome (make-outcome :test (or *test* (make-test)) :status status :place place
                               :lines (remove nil lines))))
    (if *test*
        (push outcome *outcomes*)
        (print-failures (list outcome)))
    (eq status :passed)))

(defun shown (label value)
  (let ((*print-length* 200) (*print-level* 20) (*print-circle* t) (*print-readably* nil))
    (format nil "  ~9a ~s" label value)))

(defmacro check (whole test &rest details)
  "Expand the check WHOLE. If TEST is false, each of the DETAILS gives a line of the report."
  `(if ,test
       (note :passed nil)
       (note :failed ,(%place-of-form whole) ,(format nil "  ~a" (%form-source whole)) ,@details)))

(defun comparison (whole predicate expected actual &optional negated details)
  "Return a check that calls PREDICATE on the values of two forms."
  (let ((one (gensym)) (other (gensym)))
    `(let ((,one ,expected) (,other ,actual))
       (check ,whole (,(if negated 'not 'progn) (funcall ,predicate ,one ,other))
              (shown ,(if negated "Not:" "Expected:") ,one) (shown "Actual:" ,other) ,@details))))

(defun function-call-p (form environment)
  (and (consp form) (symbolp (first form))
       (not (special-operator-p (first form)))
       (not (macro-function (first form) environment))))

(defun truth-check (whole form wanted environment details)
  "Return a check that FORM is true, or if not WANTED, that it is false."
  (cond ((and (consp form) (eq (first form) 'not) (consp (second form)))
         (truth-check whole (second form) (not wanted) environment details))
        ((and (function-call-p form environment) (= (length form) 3)
              (member (first form) '(eq eql equal equalp = string= string-equal char= char-equal)))
         (destructuring-bind (predicate one other) form
           ;; The expected value should come first, but many people write it second.
           (when (and (constantp other) (not (constantp one)))
             (rotatef one other))
           (comparison whole `#',predicate one other (not wanted) details)))
        ((function-call-p form environment)
         (let ((variables (loop repeat (length (rest form)) collect (gensym)))
               (result (gensym)))
           `(let* (,@(mapcar #'list variables (rest form))
                   (,result (,(first form) ,@variables)))
              (check ,whole (,(if wanted 'progn 'not) ,result)
                     ,(format nil "  Expected: ~:[NIL~;a true value~]" wanted)
                     (shown "Actual:" ,result)
                     ,@(loop for argument in (rest form) for variable in variables
                             unless (constantp argument)
                               collect `(shown ,(format nil "~a =" (%form-source argument))
                                               ,variable))
                     ,@details))))
        (t (let ((result (gensym)))
             `(let ((,result ,form))
                (check ,whole (,(if wanted 'progn 'not) ,result)
                       ,(format nil "  Expected: ~:[NIL~;a true value~]" wanted)
                       (shown "Actual:" ,result) ,@details))))))

(defun error-check (whole type body &optional details)
  "Return a check that the forms of BODY signal a condition of the TYPE, which is evaluated."
  (let ((wanted (gensym)) (result (gensym)) (signalled (gensym)))
    `(let* ((,wanted ,type)
            (,result nil)
            (,signalled (block ,signalled
                          (handler-bind ((condition (lambda (condition)
                                                      (when (typep condition ,wanted)
                                                        (return-from ,signalled t)))))
                            (setq ,result (progn ,@body))
                            nil))))
       (check ,whole ,signalled (format nil "  Expected: a condition of the type ~s" ,wanted)
              (shown "Returned:" ,result) ,@details))))

;;; Running and reporting

(defun run-test (test)
  "Return the outcomes of TEST's checks, in order. An error ends the test, and is one more."
  (let* ((*test* test)
         (*package* (test-package test))
         (*outcomes* '())
         (report (if *catches-errors*
                     (%call-for-report (test-function test))
                     (and (funcall (test-function test)) nil))))
    (when report
      (note :error (test-place test) report))
    (reverse *outcomes*)))

(defun print-failures (outcomes)
  (dolist (outcome (remove-if-not #'failure-p outcomes))
    (format t "~&~@[~a: ~]~:[a check~;~:*~a~] ~:[failed~;gave an error~]~%~{~a~%~}~%"
            (outcome-place outcome) (test-name (outcome-test outcome))
            (eq (outcome-status outcome) :error) (outcome-lines outcome))))

(defun print-summary (outcomes)
  (flet ((counted (&rest statuses)
           (count-if (lambda (outcome) (member (outcome-status outcome) statuses)) outcomes)))
    (format t "~&~d check~:p: ~d passed, ~d failed~[~:;, ~:*~d skipped~]~%"
            (length outcomes) (counted :passed) (counted :failed :error) (counted :skipped))))

;;; What `courselisp test` and the marker ask

(defun collect (file)
  "Load a file of tests, or the systems of an .asd file, without running the tests."
  (let ((*is-collecting* t))
    (setq asdf::*prefers-built-in* t)
    (if (equal (pathname-type file) "asd")
        (mapc #'asdf:test-system (asdf::systems-defined-in file))
        (load file :verbose nil))))

(defun numbered (number)
  (nth number (reverse *tests*)))

(defun describe-test (number)
  (format t "~a: ~a" (test-place (numbered number)) (test-name (numbered number))))

(defun run-alone (test)
  "Run TEST and show its failures. Return true if it has none."
  (let ((outcomes (run-test test)))
    (print-failures outcomes)
    (notany #'failure-p outcomes)))

(defvar *collected* '())

(defun passes (file name)
  "Return true if the test of this name in FILE passes."
  (unless (member file *collected* :test #'equal)
    (push file *collected*)
    (collect file))
  (run-alone (or (find name *tests* :key #'test-name :test #'string-equal)
                 (error "~a could not define the test ~a" file name))))
