;;; What CLISP allows or promises beyond the standard, and coursework leans on.

(defmacro show (form)
  `(format t "~S~%" ,form))

(defmacro show-error (form)
  `(handler-case ,form (error (condition) (format t "~A~%" condition))))

;;; PI is a special variable.
(defun current-pi () pi)
(defun area (pi radius) (* pi radius radius))
(show (let ((pi 3)) (list pi (current-pi))))
(show (area 3 2))
(show pi)

;;; Atoms may stand among the forms of a LOOP.
(show (loop for i below 2 do "a note" (princ i) 5 (princ i) nil))
(show (loop for i below 2 do (princ i) i collect i))
(show (loop for i below 2 if (= i 0) do (princ 'a) t else do (princ 'b) finally (princ i) i))
(show (loop for i below 2 do))

;;; REMOVE-IF shares what follows the last removal, so sorting its result can sort the original.
(let ((numbers (list 3 1 2)) (vector (vector 1 2)))
  (show (eq numbers (remove-if #'zerop numbers)))
  (show (eq (cddr numbers) (rest (remove-if (lambda (n) (= n 1)) numbers))))
  (show (eq (cdr numbers) (remove 4 numbers :key #'1+)))
  (show (eq vector (remove-if-not #'plusp vector)))
  (show (remove-if #'oddp vector))
  (show (sort (remove-if-not #'numberp numbers) #'<))
  (show numbers))

;;; Arguments that the standard does not allow.
(show (list (character 65) (code-char -3) (digit-char -3)))
(show (funcall #'mapcan (lambda (x) (if (numberp x) (list x) x)) '(1 a 2 b)))
(show (mapcon (lambda (rest) (if (numberp (first rest)) (list 1) 'a)) '(1 a 2)))

;;; The extensions that need no package prefix.
(show (list (! 0) (! 20) (string-concat "a" "" "bc")))
(show (mapcar (lambda (objects) (multiple-value-list (apply #'xor objects)))
              '(() (nil 3 nil) (1 2))))

;;; A program that prints a condition prints CLISP's words.
(show-error (let ((x 1)) (ecase x (2 'two) ((4 5) 'more))))
(show-error (etypecase (+ 1 2) (string 'text) (list 'items)))
(show-error (aref #(1) 2))
(show-error (aref #2A((1)) 2 0))
(show-error (parse-integer "12x"))
