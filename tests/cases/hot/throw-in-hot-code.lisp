;;; Throws that machine code makes itself must leave things as the dispatch loop's do.
(defvar *depth* 0)
(defvar *log* '())

(defun dive (n tag)
  (let ((*depth* (1+ *depth*)))
    (cond ((zerop n) (throw tag (values *depth* (list n) 'third)))
          ((= n 3) (catch 'inner (dive (1- n) tag)))
          (t (1+ (dive (1- n) tag))))))

(defun through-cleanup (n)
  (catch 'outer (unwind-protect (dive n 'outer) (push *depth* *log*))))

(defun through-builtin (n)
  (catch 'outer (maphash (lambda (key value) (dive (+ n key value) 'outer)) *table*)))

(defun through-progv (n)
  (catch 'outer (progv '(*depth*) '(100) (dive n 'outer))))

(defun first-above (limit list)
  (labels ((walk (rest) (when rest (if (> (car rest) limit) (return-from first-above (car rest)) (walk (cdr rest))))))
    (walk list)
    'none))

(defun count-by-go (limit)
  (let ((count 0))
    (flet ((call (function) (funcall function)))
      (tagbody again (incf count) (call (lambda () (when (< count limit) (go again))))))
    count))

(defun recursive-catch (n)
  (if (zerop n) (throw 'same 0) (1+ (catch 'same (throw 'same (recursive-catch (1- n)))))))

(defparameter *table* (make-hash-table))
(setf (gethash 1 *table*) 1)

(dotimes (round 20000)
  (setq *log* '())
  (let* ((n (mod round 7))
         (results (list (multiple-value-list (catch 'outer (dive n 'outer)))
                        (multiple-value-list (catch 'inner (dive n 'inner)))
                        (multiple-value-list (through-cleanup n)) *log*
                        (through-builtin n) (through-progv n)
                        (first-above n '(1 3 5)) (count-by-go n) (recursive-catch (1+ n))
                        (handler-case (dive n 'nowhere) (control-error () 'no-catcher))
                        *depth*)))
    (when (> round 19992)
      (format t "~{~S~^ ~}~%" results))))
