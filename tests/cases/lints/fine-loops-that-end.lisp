(defun drain (queue)
  (loop while (cdr queue) do (pop (cdr queue))))

(defun first-big (items is-wanted)
  (loop while is-wanted for item in items when (> item 9) return item))

(defun once (is-ready)
  (loop while is-ready do (print 'go) (return)))

(defun ask (limit)
  (loop (let ((answer (read)))
          (when (< answer limit) (return answer)))))

(defun serve (is-open)
  (flet ((close-up () (setf is-open nil)))
    (loop while is-open do (close-up))))

(defun steps (n)
  (do ((i 0 (1+ i))) ((> i n))
    (print i)))

(defun rounds (is-on)
  (loop repeat 3 while is-on do (print 'round)))
