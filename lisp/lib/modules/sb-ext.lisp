;;;; The few names of SBCL's that scripts use.

(defpackage #:sb-ext
  (:use #:common-lisp)
  (:import-from #:ext #:*posix-argv*)
  (:export #:*posix-argv* #:exit #:gc #:posix-getenv #:quit))

(in-package #:sb-ext)

(defun exit (&key (code 0) abort timeout)
  (declare (ignore abort timeout))
  (ext:exit code))

(defun quit (&key (unix-status 0) recklessly-p)
  (declare (ignore recklessly-p))
  (ext:exit unix-status))

(defun posix-getenv (name)
  (ext:getenv name))

(defun gc (&key full)
  (declare (ignore full))
  (ext:gc)
  nil)
