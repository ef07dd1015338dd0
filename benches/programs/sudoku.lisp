;;; Sudoku by backtracking, choosing the cell with the fewest candidates.

(defun read-grid (text)
  (let ((grid (make-array '(9 9))))
    (dotimes (i 81 grid)
      (setf (aref grid (floor i 9) (mod i 9)) (or (digit-char-p (char text i)) 0)))))

(defun neighbours (grid row column)
  (let ((top (* 3 (truncate row 3)))
        (left (* 3 (truncate column 3)))
        (seen '()))
    (dotimes (i 9 seen)
      (pushnew (aref grid row i) seen)
      (pushnew (aref grid i column) seen)
      (pushnew (aref grid (+ top (truncate i 3)) (+ left (rem i 3))) seen))))

(defun candidates (grid row column)
  (sort (copy-list (set-difference '(1 2 3 4 5 6 7 8 9) (neighbours grid row column))) #'<))

(defun best-cell (grid)
  (let (best best-digits)
    (dotimes (row 9 (values best best-digits))
      (dotimes (column 9)
        (when (zerop (aref grid row column))
          (let ((digits (candidates grid row column)))
            (when (or (null best) (< (length digits) (length best-digits)))
              (setf best (cons row column) best-digits digits))))))))

(defun solve (grid)
  (multiple-value-bind (cell digits) (best-cell grid)
    (if (null cell)
        grid
        (dolist (digit digits)
          (setf (aref grid (car cell) (cdr cell)) digit)
          (when (solve grid)
            (return grid))
          (setf (aref grid (car cell) (cdr cell)) 0)))))

(let ((grid (solve (read-grid (concatenate 'string
                                           "8..........36......7..9.2.."
                                           ".5...7.......457.....1...3."
                                           "..1....68..85...1..9....4..")))))
  (dotimes (row 9)
    (format t "~{~d~}~%" (loop for column below 9 collect (aref grid row column)))))
