;;; Builds one long string through a stream, and another a character at a time.
(let ((size (parse-integer (first *args*)))
      (buffer (make-array 0 :element-type 'character :adjustable t :fill-pointer 0)))
  (loop for character across (with-output-to-string (out)
                               (dotimes (i size)
                                 (format out "~6,'0d " (mod i 1000000))))
        do (vector-push-extend character buffer))
  (print (length buffer)))
