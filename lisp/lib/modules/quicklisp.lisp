;;;; Quicklisp's QUICKLOAD, for systems that are already on this machine.

(%require-module "asdf")

(defpackage #:quicklisp-client
  (:nicknames #:quicklisp #:ql)
  (:use #:common-lisp)
  (:export #:*local-project-directories* #:quickload #:register-local-projects #:where-is-system))

(in-package #:quicklisp-client)

(pushnew :quicklisp *features*)

(defvar *local-project-directories* '()
  "More folders, which hold projects or are projects.")

(defun quickload (systems &key verbose silent prompt explain)
  "Load a system, or a list of them, with ASDF. Nothing is downloaded."
  (declare (ignore verbose silent prompt explain))
  (let ((asdf:*central-registry*
         (append asdf:*central-registry*
                 *local-project-directories*
                 (mapcan #'uiop:subdirectories *local-project-directories*))))
    (mapc #'asdf:load-system (uiop:ensure-list systems))))

(defun register-local-projects ()
  "Do nothing, since the folders are searched afresh each time."
  nil)

(defun where-is-system (name)
  (and (asdf:find-system name nil) (asdf:system-source-directory name)))
