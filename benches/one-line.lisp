(defstruct point x y) (format t "~a~%" (loop for i below 3 collect (make-point :x i :y (* i i))))
