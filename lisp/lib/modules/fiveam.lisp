;;;; The everyday interface of FiveAM, for where the real one is not installed.

(%require-module "unit-tests")

(defpackage #:it.bese.fiveam
  (:nicknames #:fiveam #:5am)
  (:use #:common-lisp #:courselisp.tests)
  (:export #:*debug-on-error* #:*debug-on-failure* #:*num-trials* #:*on-error* #:*on-failure*
           #:*print-names* #:*run-test-when-defined* #:*test-dribble* #:*verbose-failures* #:debug!
           #:def-fixture #:def-suite #:def-suite* #:def-test #:explain! #:fail #:finishes #:for-all
           #:gen-character #:gen-float #:gen-integer #:gen-list #:gen-one-element #:gen-string
           #:get-test #:in-suite #:in-suite* #:is #:is-every #:is-false #:is-true #:pass #:rem-test
           #:results-status #:run #:run! #:run-all-tests #:signals #:skip #:test #:test-names
           #:with-fixture))

(import '(%place-of-form) '#:fiveam)

(in-package #:it.bese.fiveam)

(pushnew :5am *features*)

(defvar *on-error* nil
  "If this is :DEBUG, an error in a test stops the run.")
(defvar *debug-on-error* nil)
(defvar *run-test-when-defined* nil)
(defvar *num-trials* 100)
(defvar *test-dribble* t
  "Where the report goes.")

;; Programs set these, but every report is already as full as it can be.
(defvar *on-failure* nil)
(defvar *debug-on-failure* nil)
(defvar *verbose-failures* nil)
(defvar *print-names* t)

;;; Suites and tests

(defvar *suites* '()
  "An alist from each suite's name to that of the suite that it is in.")

(defvar *suite* nil)

(defun known-suite (name)
  (if (or (null name) (assoc name *suites*))
      name
      (error "There is no suite ~s. DEF-SUITE defines one." name)))

(defun define-suite (name parent)
  (setq *suites* (acons name (known-suite parent) (remove name *suites* :key #'first)))
  name)

(defmacro def-suite (name &key description in)
  (declare (ignore description))
  `(define-suite ',name ',in))

(defmacro in-suite (name)
  `(setq *suite* (known-suite ',name)))

(defmacro def-suite* (name &rest options)
  `(progn (def-suite ,name ,@options) (in-suite ,name)))

(defmacro in-suite* (name &key in)
  `(progn (unless (assoc ',name *suites*) (def-suite ,name :in ,in))
          (in-suite ,name)))

(defun test-definition (whole name options body)
  (destructuring-bind (&key (suite nil has-suite) depends-on fixture &allow-other-keys) options
    (when fixture
      (destructuring-bind (name &rest arguments) (uiop:ensure-list fixture)
        (setq body `((with-fixture ,name ,arguments ,@body)))))
    `(prog1 (add-test ',name ,(if has-suite `(known-suite ',suite) '*suite*) ',depends-on
                      ,(%place-of-form whole) (lambda () ,@body))
       (when *run-test-when-defined*
         (run! ',name)))))

(defmacro test (&whole whole name &body body)
  "Define a test. NAME may be (name :suite suite :depends-on test :fixture fixture)."
  (destructuring-bind (name &rest options) (uiop:ensure-list name)
    (test-definition whole name options body)))

(defmacro def-test (&whole whole name options &body body)
  (test-definition whole name options body))

(defun get-test (name)
  (or (find name *tests* :key #'test-name) (first (assoc name *suites*))))

(defun rem-test (name)
  (setq *tests* (remove name *tests* :key #'test-name)))

(defun test-names ()
  (mapcar #'test-name (tests-in nil)))

(defmacro def-fixture (name parameters &body body)
  "Define code that goes around a test, which it calls as (&body)."
  `(eval-when (:compile-toplevel :load-toplevel :execute)
     (setf (get ',name 'fixture) '(lambda ,parameters ,@body))
     ',name))

(defmacro with-fixture (name arguments &body body)
  `(macrolet ((&body () '(progn ,@body)))
     (,(or (get name 'fixture) (error "There is no fixture ~s." name)) ,@arguments)))

;;; Checks

(defun reason (arguments)
  (and arguments `((format nil "  ~@?" ,@arguments))))

(defmacro is (&whole whole form &rest reason &environment environment)
  "Check that FORM is true. In a comparison, the expected value comes first."
  (truth-check whole form t environment (reason reason)))

(defmacro is-true (&whole whole form &rest reason &environment environment)
  (truth-check whole form t environment (reason reason)))

(defmacro is-false (&whole whole form &rest reason &environment environment)
  (truth-check whole form nil environment (reason reason)))

(defmacro is-every (&whole whole predicate &body clauses)
  "Check PREDICATE on each (expected actual), or on each two forms in turn."
  `(progn ,@(loop for (expected actual . reason)
                    in (if (every #'consp clauses)
                           clauses
                           (loop for (one other) on clauses by #'cddr collect (list one other)))
                  collect (comparison whole `#',predicate expected actual nil (reason reason)))))

(defmacro signals (&whole whole type &body body)
  "Check that BODY signals a condition of the TYPE, which may be (type reason...)."
  (destructuring-bind (type &rest reason) (uiop:ensure-list type)
    (error-check whole `',type body (reason reason))))

(defmacro finishes (&whole whole &body body)
  (let ((finished (gensym)))
    `(let ((,finished nil))
       (unwind-protect (progn ,@body (setq ,finished t))
         (check ,whole ,finished "  It did not run to its end.")))))

(defmacro pass (&rest reason)
  (declare (ignore reason))
  '(note :passed nil))

(defmacro fail (&whole whole &rest reason)
  `(check ,whole nil ,@(reason reason)))

(defmacro skip (&rest reason)
  `(note :skipped nil ,@(reason reason)))

;;; Random inputs

(defmacro for-all (&whole whole bindings &body body)
  "Run BODY with each (variable generator [guard]) bound to random values, until a check fails."
  (let ((values (gensym)))
    `(try-inputs ,(%place-of-form whole) ',(mapcar #'first bindings)
                 (list ,@(mapcar #'second bindings))
                 (lambda (,values)
                   (destructuring-bind ,(mapcar #'first bindings) ,values
                     (when (and ,@(remove nil (mapcar #'third bindings)))
                       ,@body
                       t))))))

(defun try-inputs (place names generators function)
  "All the trials count as one check. FUNCTION is false for inputs that a guard refuses."
  (loop with trials = 0
        repeat (* 100 *num-trials*)
        for inputs = (mapcar #'funcall generators)
        for failure = (let ((*outcomes* '()))
                        (when (funcall function inputs)
                          (incf trials))
                        (find-if #'failure-p *outcomes*))
        when failure
          return (note :failed (outcome-place failure)
                       (format nil "~{~a~%~}  With ~{~s = ~s~^, ~}"
                               (outcome-lines failure) (mapcan #'list names inputs)))
        when (>= trials *num-trials*)
          return (note :passed nil)
        finally (note :failed place "  The guards let too few inputs through.")))

(defun gen-integer (&key (max (1+ most-positive-fixnum)) (min (1- most-negative-fixnum)))
  (lambda () (+ min (random (1+ (- max min))))))

(defun gen-float (&key (type 'short-float) (bound 1e30))
  (lambda () (* (if (zerop (random 2)) 1 -1) (random (coerce bound type)))))

(defun gen-character (&key (code-limit #xD800) (code (gen-integer :min 0 :max (1- code-limit)))
                        alphanumericp)
  (lambda ()
    (loop for char = (code-char (funcall code))
          when (and char (or (not alphanumericp) (alphanumericp char))) return char)))

(defun gen-list (&key (length (gen-integer :min 0 :max 10))
                   (elements (gen-integer :min -10 :max 10)))
  (lambda () (loop repeat (funcall length) collect (funcall elements))))

(defun gen-string (&key (length (gen-integer :min 0 :max 80)) (elements (gen-character)))
  (lambda () (coerce (funcall (gen-list :length length :elements elements)) 'string)))

(defun gen-one-element (&rest elements)
  (lambda () (nth (random (length elements)) elements)))

;;; Running

(defun within-p (suite outer)
  (or (eq suite outer) (and suite (within-p (rest (assoc suite *suites*)) outer))))

(defun tests-in (name)
  "Return the tests that NAME stands for: a test, a suite, or a list of them."
  (cond ((consp name) (mapcan #'tests-in name))
        ((not (symbolp name)) (list name))
        ((or (null name) (assoc name *suites*))
         (loop for test in (reverse *tests*)
               when (and (symbolp (test-group test)) (within-p (test-group test) name))
                 collect test))
        (t (list (or (get-test name) (error "There is no test or suite ~s." name))))))

(defun run (name &key print-names)
  "Run a test or a suite, and return the outcomes of its checks."
  (declare (ignore print-names))
  (let ((*catches-errors* (not (or *debug-on-error* (eq *on-error* :debug))))
        (done '()))
    (labels ((outcomes (test)
               (unless (assoc test done)
                 (let ((entry (first (push (list test) done))))
                   (setf (rest entry)
                         (if (holds (or (test-options test) '(and)))
                             (run-test test)
                             (list (make-outcome :test test :status :skipped))))))
               (rest (assoc test done)))
             (holds (need)
               (if (atom need)
                   (notany #'failure-p (loop for test in (tests-in need) append (outcomes test)))
                   (ecase (first need)
                     (and (every #'holds (rest need)))
                     (or (some #'holds (rest need)))
                     (not (notany #'holds (rest need)))))))
      (unless *is-collecting*
        (loop for test in (tests-in name) append (outcomes test))))))

(defun results-status (outcomes)
  "Return true if no check has failed, and then those that have failed and been skipped."
  (values (notany #'failure-p outcomes)
          (remove-if-not #'failure-p outcomes)
          (remove :skipped outcomes :key #'outcome-status :test-not #'eq)))

(defun explain! (outcomes)
  (unless (or *is-collecting* (null *test-dribble*))
    (let ((*standard-output* (if (eq *test-dribble* t) *standard-output* *test-dribble*)))
      (print-failures outcomes)
      (print-summary outcomes)))
  (results-status outcomes))

(defun run! (&optional (name *suite*) &rest options)
  "Run a test or a suite, and report on it. Return true if no check has failed."
  (explain! (apply #'run name options)))

(defun debug! (&optional (name *suite*))
  (let ((*on-error* :debug))
    (run! name)))

(defun run-all-tests (&key summary)
  (declare (ignore summary))
  (values (run! nil)))
