;; Names are found in the right namespace and at the right depth in a scope of any size.
(defun name (i) (intern (format nil "V~D" (mod i 70))))
(let ((bindings (loop for i below 300 collect (list (name i) i))))
  (print (eval `(flet ((v3 () 'function))
                  (block v3
                    (symbol-macrolet ((outer 'macro))
                      (let* ,bindings
                        (return-from v3 (list v0 v3 v19 v20 v69 (v3) outer)))))))))
