;;; Exact arithmetic: factorials, Fibonacci numbers, modular powers and sums of ratios.

(defun factorial (n)
  (if (zerop n) 1 (* n (factorial (- n 1)))))

(defun fibonacci (n)
  (do ((i 0 (1+ i))
       (a 0 b)
       (b 1 (+ a b)))
      ((= i n) a)))

(defun digit-sum (n)
  (loop while (plusp n)
        sum (multiple-value-bind (quotient digit) (floor n 10)
              (setq n quotient)
              digit)))

(defun power-mod (base exponent modulus)
  (cond ((zerop exponent) 1)
        ((evenp exponent) (power-mod (mod (* base base) modulus) (/ exponent 2) modulus))
        (t (mod (* base (power-mod base (- exponent 1) modulus)) modulus))))

(defun next-probable-prime (n)
  (if (= (power-mod 2 (- n 1) n) 1) n (next-probable-prime (+ n 2))))

(defun harmonic (n)
  (loop for i from 1 to n sum (/ 1 i)))

(format t "factorials ~a~%" (loop for n from 100 to 500 by 2 sum (digit-sum (factorial n))))
(format t "fibonacci ~a~%" (loop for n from 1000 to 20000 by 500 sum (mod (fibonacci n) 1000003)))
(format t "primes ~a~%" (loop for digits from 30 to 60
                              sum (mod (next-probable-prime (1+ (expt 10 digits))) 1000)))
(format t "harmonic ~a~%" (loop for n from 50 to 1500 by 25 sum (floor (* 1000 (harmonic n)))))
