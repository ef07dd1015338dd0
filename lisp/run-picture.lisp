;;; run-picture.lisp: draws any run, or any search, as a web page. (load 'explain) calls these
;;; DRAW-RUN and DRAW-SEARCH. The interpreter takes the notes, so they work only in courselisp.

(defun run-picture-form (form)
  "Return FORM without the quote that it may have been given."
  (if (and (consp form) (eq (first form) 'quote))
      (second form)
      form))

(defun run-picture-title (form)
  (let ((*print-pretty* nil) (*print-length* 10) (*print-level* 4))
    (format nil "~(~s~)" form)))

(defun run-picture-check (file)
  "Refuse a FILE that is no name, or that the page would be a poor exchange for."
  #-courselisp (error "Only courselisp can draw ~a." file)
  (unless (and (typep file '(or string pathname))
               (not (member (pathname-type file) '("lisp" "lsp" "cl") :test #'equalp)))
    (error "The page needs a name such as \"tree.html\", and not ~s." file)))

(defun run-picture-save (file page)
  (with-open-file (out file :direction :output :if-exists :supersede :external-format :utf-8)
    (write-string page out))
  (format t "~&;; Wrote ~a.~:[ Open it in a browser.~;~]~%" file #+courselisp (sys::in-page-p)))

(defun run-picture-of (file form function)
  "Call FUNCTION, which evaluates FORM. Draw that in FILE, and return its values."
  (run-picture-check file)
  #+courselisp (sys::watch-run (run-picture-title form)
                               function
                               (lambda (page) (run-picture-save file page))))

(defmacro run-picture (file form)
  "Evaluate FORM, which may be quoted, and draw each of its steps as a web page in FILE."
  (let ((form (run-picture-form form)))
    `(run-picture-of ,file ',form (lambda () ,form))))

(defun run-picture-state-text (printer state)
  "Return what PRINTER prints for STATE or, if that is nothing, the string that it returns."
  (let* ((result nil)
         (text (with-output-to-string (*standard-output*)
                 (setq result (funcall printer state)))))
    (if (and (string= text "") (stringp result)) result text)))

(defun run-picture-of-search (file form function successors printer)
  "Call FUNCTION, which evaluates FORM. Draw the search that calls SUCCESSORS in FILE."
  (run-picture-check file)
  (unless (typep successors '(or symbol function))
    (error ":SUCCESSORS needs a function, as in 'NEXT-STATES, and not ~s." successors))
  #+courselisp
  (sys::watch-search (run-picture-title form)
                     function
                     (lambda (page)
                       (unless page
                         (error "~s never called ~s, so there is no search to draw."
                                form successors))
                       (run-picture-save file page))
                     successors
                     (and printer (lambda (state) (run-picture-state-text printer state)))))
