;;; A named encoding is obeyed, and control characters in data are only characters.
(defun write-bytes (file bytes)
  (with-open-file (stream file :direction :output :if-exists :supersede
                               :element-type '(unsigned-byte 8))
    (write-sequence bytes stream)))

(defun file-bytes (file)
  (with-open-file (stream file :element-type '(unsigned-byte 8))
    (loop for byte = (read-byte stream nil) while byte collect byte)))

(defun file-codes (file &rest options)
  (with-open-stream (stream (apply #'open file options))
    (loop for char = (read-char stream nil) while char collect (char-code char))))

(write-bytes "data" '(97 0 98 0 99 0))
(print (file-codes "data"))
(write-bytes "data" '(97 98 26 10))
(print (file-codes "data"))
(write-bytes "data" '(207 240 232 226 229 242))
(print (file-codes "data" :external-format charset:cp1251))
(print (file-codes "data" :external-format charset:iso-8859-1))
(print (file-codes "data" :external-format charset:koi8-r))

(dolist (format (list charset:iso-8859-1 charset:utf-8
                      (ext:make-encoding :charset charset:utf-8 :line-terminator :dos)))
  (write-bytes "data" '(99))
  (with-open-file (stream "data" :direction :output :if-exists :append :external-format format)
    (write-char (code-char 233) stream)
    (terpri stream))
  (print (file-bytes "data")))
