;;;; Functions that make functions, and the rarer defining macros.

(defun complement (function)
  "Return a function that is true exactly when FUNCTION is false."
  (lambda (&rest arguments) (not (apply function arguments))))

(defun constantly (value)
  "Return a function that ignores its arguments and returns VALUE."
  (lambda (&rest arguments) (declare (ignore arguments)) value))

(defun quit (&optional status)
  "End the program with this exit status, or else 0."
  (exit status))

(defun bye (&optional status)
  "End the program with this exit status, or else 0."
  (exit status))

(defun xor (&rest objects)
  "Return the only true object among OBJECTS and its position from 1, or NIL if there is not one."
  (let ((index (position nil objects :test-not #'eq)))
    (if (and index (notany #'identity (nthcdr (1+ index) objects)))
        (values (nth index objects) (1+ index))
        nil)))

(defun ! (n)
  "Return the factorial of N."
  (check-type n (integer 0))
  ;; N! has at least this many bits, so a result that is too large is refused before any work.
  (ash 1 (* n (- (integer-length n) 3)))
  (labels ((product (low high)
             (if (< low high)
                 (let ((middle (floor (+ low high) 2)))
                   (* (product low middle) (product (1+ middle) high)))
                 low)))
    (product 1 n)))

(defun special-form-p (symbol)
  "Return true if SYMBOL names a special operator. This is the name from before the standard."
  (special-operator-p symbol))

(defun string-concat (&rest strings)
  "Return STRINGS joined into one."
  (dolist (string strings)
    (check-type string string))
  (apply #'concatenate 'string strings))

(defun gc ()
  "Return NIL. The collector runs by itself whenever it is worth it."
  nil)

(defun gentemp (&optional (prefix "T") (package *package*))
  "Intern and return a new symbol whose name is PREFIX and a number."
  (check-type prefix string)
  (loop (multiple-value-bind (symbol existed)
            (intern (format nil "~A~D" prefix (incf (car (load-time-value (list 0))))) package)
          (unless existed (return symbol)))))

(defmacro define-symbol-macro (name expansion)
  "Make the symbol NAME stand for the form EXPANSION."
  `(%set-property ',name '%symbol-macro '(,expansion)))

(defmacro define-compiler-macro (name parameters &body body)
  "Record an optional rewriting of calls of NAME. The compiler never applies it."
  (if (symbolp name)
      `(%set-property ',name '%compiler-macro
                      (%macro-lambda ,name ,parameters ,@(%in-block name body)))
      `',name))

(defun compiler-macro-function (name &optional environment)
  "Return the function that DEFINE-COMPILER-MACRO recorded for NAME, or NIL."
  (declare (ignore environment))
  (and (symbolp name) (%property name '%compiler-macro)))

(defun %in-block (name body)
  "Return BODY with the forms after its declarations and documentation in a block."
  (if (and (rest body)
           (or (stringp (first body))
               (and (consp (first body)) (eq (first (first body)) 'declare))))
      (cons (first body) (%in-block name (rest body)))
      `((block ,name ,@body))))

(defmacro step (form)
  "Evaluate FORM one step at a time, if someone is there to say when."
  `(let ((*step-level* 0))
     (unwind-protect (progn (%start-stepping) (%later ,form))
       (%stop-stepping))))

(defun %loop-symbols (kind &optional (package *package*))
  "Return the symbols that a LOOP clause of this KIND finds in PACKAGE."
  (let ((found '()))
    (do-symbols (symbol package found)
      (when (case (nth-value 1 (find-symbol (symbol-name symbol) package))
              (:external t)
              (:internal (not (eq kind :external-symbol)))
              (t (eq kind :symbol)))
        (push symbol found)))))

;;; Hash tables

(defun maphash (function table)
  "Call FUNCTION with each key and value of TABLE, newest first. Return NIL."
  (loop for key being the hash-keys of table using (hash-value value)
        do (funcall function key value)))

(defun %table-iterator (table)
  (let ((cursor t))
    (lambda ()
      (multiple-value-bind (next key value) (%next-entry table cursor)
        (and (setq cursor next) (values t key value))))))

(defmacro with-hash-table-iterator ((name table) &body body)
  "Within BODY, (NAME) returns true, a key and a value of TABLE, or NIL when none is left."
  (let ((iterator (make-symbol "ITERATOR")))
    `(let ((,iterator (%table-iterator ,table)))
       (macrolet ((,name () '(funcall ,iterator)))
         ,@body))))

;;; The reader

(defun %standard-reader (character)
  "Return a reader macro function that does what CHARACTER does in the standard syntax."
  (lambda (stream actual &rest argument)
    (declare (ignore actual))
    (apply #'%read-standard stream character argument)))

(defun %read-array (rank contents)
  "Return the array that #nA followed by CONTENTS stands for."
  (if rank
      (make-array (loop repeat (min rank array-rank-limit)
                        for level = contents then (if (plusp (length level)) (elt level 0) '())
                        collect (length level))
                  :initial-contents contents)
      (destructuring-bind (type dimensions elements) contents
        (make-array dimensions :element-type type :initial-contents elements))))
