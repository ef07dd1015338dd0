;;; A position counts bytes, and a write changes only the bytes that it covers.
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

(write-bytes "data" '(97 98 13 10 99 100 13 10))
(with-open-file (stream "data" :direction :io :if-exists :overwrite)
  (write-char #\X stream)
  (print (read-char stream))
  (file-position stream 5)
  (write-char #\Y stream)
  (file-position stream :start)
  (print (list (read-line stream) (read-line stream) (file-length stream))))
(print (file-bytes "data"))

(write-bytes "data" '(195 169 226 130 172 33))
(with-open-file (stream "data" :external-format charset:utf-8)
  (print (loop while (read-char stream nil) collect (file-position stream)))
  (file-position stream 2)
  (print (char-code (read-char stream))))

;;; What one stream has written, another that was already open can read.
(write-bytes "data" '())
(with-open-file (output "data" :direction :output :if-exists :append)
  (with-open-file (input "data")
    (write-line "late" output)
    (finish-output output)
    (print (read-line input nil :nothing))))
