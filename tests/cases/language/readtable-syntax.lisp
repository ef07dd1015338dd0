;;; SET-SYNTAX-FROM-CHAR, as programs that read English sentences use it.

(defun read-with (to from text)
  (let ((*readtable* (copy-readtable nil)))
    (set-syntax-from-char to from)
    (format t "~{<~A>~}~%" (read-from-string text))))

(read-with #\, #\Space "(a,b , c)")
(read-with #\' #\a "(it's)")
(read-with #\! #\; (format nil "(a !b~% c)"))
(read-with #\| #\a "(a | b|c)")
(read-with #\| #\Space "(a|b)")
(read-with #\\ #\a "(a \\ b)")
(read-with #\! #\\ "(a!bc !1)")
(read-with #\! #\| "(!a b! !c|)")

(let ((*readtable* (copy-readtable nil)))
  (set-macro-character #\Newline (lambda (stream character) (declare (ignore stream character)) 'end))
  (format t "~S~%" (read-from-string (format nil "(a b~% c~%)"))))
