;; CLISP lets things be defined in any order, and changed afterwards.
(defun count-to (n) (let ((i 0) (all nil)) (while (< i n) (push (incf i) all)) all))
(defmacro while (test &body body) `(do () ((not ,test)) ,@body))
(print (count-to 3))

;; A variable that becomes special after its function has run.
(defun peek () (if (boundp 'level) (symbol-value 'level) 'unbound))
(defun with-level () (let ((level 2)) (peek)))
(print (with-level))
(defvar level 1)
(print (with-level))

;; A macro that is redefined leaves the functions that used it alone.
(defmacro answer () 1)
(defun old-answer () (answer))
(defmacro answer () 2)
(print (list (old-answer) (answer)))

;; A function that becomes a macro.
(defun twice (x) (list x x))
(defun noisy () (let ((n 0)) (twice (incf n))))
(print (noisy))
(defmacro twice (x) `(list ,x ,x))
(print (noisy))

;; Definitions that arrive while their user is running.
(defun set-up () (eval '(progn (defmacro swap (a b) `(rotatef ,a ,b))
                         (defmacro leave (v) `(return ,v))
                         (defvar *size* 1)
                         (defun size () *size*))))
(defun main (a b)
  (set-up)
  (swap a b)
  (list a b (let ((*size* 9)) (size)) (dolist (x '(1 2 3)) (when (= x 2) (leave (* x 10))))))
(print (main 1 2))

;; DEFVAR and DEFUN inside a function.
(defun outer (n)
  (defvar inner-special 5)
  (defun inner () (list n inner-special))
  (let ((inner-special 6)) (inner)))
(print (list (outer 1) (inner)))

;; A closure over a top-level LET, whose macro comes later.
(let ((counter 0))
  (defun next-id () (bump counter))
  (defun last-id () counter))
(defmacro bump (place) `(setq ,place (+ ,place 1)))
(print (list (next-id) (next-id) (last-id)))

;; A structure that is defined after its use, and then again with other slots.
(defun moved (p) (incf (point-x p) 10) p)
(defstruct point x y)
(print (moved (make-point :x 1 :y 2)))
(defstruct point (z 0) y x)
(print (moved (make-point :x 1 :y 2)))

;; Undeclared variables, and standard names as variables.
(setq total 5 list '(1 2))
(defun add (count) (setq total (+ total count)))
(print (list (add 2) total list (let ((total 0)) (add 1) total) total))
(defvar first 3)
(print (list first (first list) (sort (list 3 1 2) (lambda (a b) (< a b)))))
(print (flet ((list (x) (cons 'mine x))) (list 2)))
