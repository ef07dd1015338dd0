;;;; The everyday interface of lisp-unit, for where the real one is not installed.

(%require-module "unit-tests")

(defpackage #:lisp-unit
  (:use #:common-lisp #:courselisp.tests)
  (:shadow #:print-failures)
  (:export #:*epsilon* #:*print-errors* #:*print-failures* #:*print-summary* #:assert-eq
           #:assert-eql #:assert-equal #:assert-equality #:assert-equalp #:assert-error
           #:assert-expands #:assert-false #:assert-float-equal #:assert-nil #:assert-number-equal
           #:assert-prints #:assert-true #:define-test #:error-tests #:failed-tests #:list-tests
           #:logically-equal #:print-errors #:print-failures #:remove-tests #:run-tags #:run-tests
           #:set-equal #:test-names #:use-debugger))

(import '(%form-source %place-of-form) '#:lisp-unit)

(in-package #:lisp-unit)

(defvar *epsilon* nil
  "The relative error that is allowed in a float, if not twice its type's epsilon.")

;; Programs set these, but every failure is always shown.
(defvar *print-failures* t)
(defvar *print-errors* t)
(defvar *print-summary* nil)

(defmacro define-test (&whole whole name &body body)
  "Define a test in the current package. BODY may start with (:tag tag...)."
  (flet ((tags-p (form) (and (consp form) (eq (first form) :tag))))
    `(add-test ',name *package* ',(rest (find-if #'tags-p body)) ,(%place-of-form whole)
               (lambda () ,@(remove-if #'tags-p body)))))

;;; Assertions

(defun extras (forms)
  "Return code for a line about each of the FORMS that follow an assertion's own."
  (loop for form in forms
        collect (if (stringp form)
                    (format nil "  ~a" form)
                    `(format nil "  ~a = ~s" ,(%form-source form) ,form))))

(macrolet ((define-comparisons (&rest names-and-predicates)
             `(progn
                ,@(loop for (name predicate) on names-and-predicates by #'cddr
                        collect `(defmacro ,name (&whole whole expected form &rest extras)
                                   (values-comparison whole '#',predicate expected form extras))))))
  (define-comparisons assert-eq eq assert-eql eql assert-equal equal assert-equalp equalp
                      assert-float-equal number-equal assert-number-equal number-equal))

(defmacro assert-equality (&whole whole predicate expected form &rest extras)
  (values-comparison whole predicate expected form extras))

(defun values-comparison (whole predicate expected form extras)
  "An assertion compares as many values as are expected."
  (if (and (consp expected) (eq (first expected) 'values))
      (comparison whole `(lambda (wanted got)
                           (and (<= (length wanted) (length got)) (every ,predicate wanted got)))
                  `(multiple-value-list ,expected) `(multiple-value-list ,form) nil (extras extras))
      (comparison whole predicate expected form nil (extras extras))))

(defmacro assert-true (&whole whole form &rest extras &environment environment)
  (truth-check whole form t environment (extras extras)))

(defmacro assert-false (&whole whole form &rest extras &environment environment)
  (truth-check whole form nil environment (extras extras)))

(defmacro assert-nil (&whole whole form &rest extras &environment environment)
  (truth-check whole form nil environment (extras extras)))

(defmacro assert-error (&whole whole type form &rest extras)
  (error-check whole type (list form) (extras extras)))

(defmacro assert-prints (&whole whole output form &rest extras)
  "Check what FORM prints, apart from white space at its ends."
  (flet ((trimmed (text) `(string-trim '(#\Space #\Newline #\Return) ,text)))
    (comparison whole '#'string= (trimmed output)
                (trimmed `(with-output-to-string (*standard-output*) ,form)) nil (extras extras))))

(defmacro assert-expands (&whole whole expansion form &rest extras)
  (comparison whole '#'equal `',expansion `(macroexpand-1 ',form) nil (extras extras)))

(defun number-equal (one other)
  (let ((epsilon (or *epsilon* (* 2 (if (typep (realpart (+ one other)) 'double-float)
                                        double-float-epsilon
                                        single-float-epsilon)))))
    (cond ((and (rationalp one) (rationalp other)) (= one other))
          ((or (zerop one) (zerop other)) (< (abs (+ one other)) epsilon))
          (t (< (abs (/ (- one other) one)) epsilon)))))

(defun logically-equal (one other)
  (eq (not one) (not other)))

(defun set-equal (one other &key (test #'equal) key)
  (and (listp one) (listp other)
       (subsetp one other :test test :key key)
       (subsetp other one :test test :key key)))

;;; Running

(defstruct (results (:print-function (lambda (results stream depth)
                                       (declare (ignore depth))
                                       (format stream "#<RESULTS of ~d test~:p>"
                                               (length (test-names results))))))
  tests outcomes)

(defun tests-of (names package)
  (let ((tests (remove (find-package package) (reverse *tests*) :key #'test-group :test-not #'eq)))
    (if (eq names :all)
        tests
        (loop for name in (uiop:ensure-list names)
              collect (or (find name tests :key #'test-name)
                          (error "There is no test ~s in the package ~a."
                                 name (package-name package)))))))

(defun run-and-report (tests)
  (if *is-collecting*
      (make-results)
      (let ((outcomes (mapcan #'run-test tests)))
        (courselisp.tests:print-failures outcomes)
        (print-summary outcomes)
        (make-results :tests tests :outcomes outcomes))))

(defun run-tests (&optional (names :all) (package *package*))
  "Run the tests with these NAMES, or all those of the package, and report on them."
  (run-and-report (tests-of names package)))

(defun run-tags (&optional (tags :all) (package *package*))
  (run-and-report (remove-if-not (lambda (test)
                                   (if (eq tags :all)
                                       (test-options test)
                                       (intersection tags (test-options test))))
                                 (tests-of :all package))))

(defun list-tests (&optional (package *package*))
  (mapcar #'test-name (tests-of :all package)))

(defun remove-tests (&optional (names :all) (package *package*))
  (let ((removed (tests-of names package)))
    (setq *tests* (remove-if (lambda (test) (member test removed)) *tests*))
    nil))

(defun use-debugger (&optional (is-wanted t))
  (setq *catches-errors* (not is-wanted))
  is-wanted)

(defun outcomes-that (status results)
  (remove status (results-outcomes results) :key #'outcome-status :test-not #'eq))

(defun names-of (outcomes)
  (remove-duplicates (mapcar (lambda (outcome) (test-name (outcome-test outcome))) outcomes)))

(defun test-names (results)
  (mapcar #'test-name (results-tests results)))

(defun failed-tests (results)
  (names-of (outcomes-that :failed results)))

(defun error-tests (results)
  (names-of (outcomes-that :error results)))

(defun print-failures (results &optional (*standard-output* *standard-output*))
  (courselisp.tests:print-failures (outcomes-that :failed results)))

(defun print-errors (results &optional (*standard-output* *standard-output*))
  (courselisp.tests:print-failures (outcomes-that :error results)))
