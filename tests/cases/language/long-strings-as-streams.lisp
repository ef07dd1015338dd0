;;; A string is copied to its stream a piece at a time, and the joins must not show.
(defvar *text* (format nil "~{~d é~d \"a b\"~%~}" (loop for i below 600 collect i)))

(print (loop with start = 0
             for (form end) = (multiple-value-list (read-from-string *text* nil nil :start start))
             while form
             count (setq start end)))

(let (index)
  (with-input-from-string (stream *text* :start 4 :end 3000 :index index)
    (print (loop while (listen stream) count (read-char stream)))
    (file-position stream 0))
  (print (integerp index)))

(with-input-from-string (stream *text*)
  (print (loop for line = (read-line stream nil) while line sum (length line))))

(with-input-from-string (stream *text*)
  (let ((buffer (make-string 2000)))
    (print (read-sequence buffer stream))
    (print (file-position stream))
    (print (peek-char t stream))))

(let ((both (make-concatenated-stream (make-string-input-stream *text*)
                                      (make-string-input-stream *text* 0 500))))
  (print (loop while (read-char-no-hang both nil) count t)))

(print (list (! 0) (! 1) (! 20) (integer-length (! 3000))))
