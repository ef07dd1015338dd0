;;; The machine against itself, with Question 1 as a student might answer it. No native
;;; stands in for this BOARD-VALUE.
(load 'minimax)
(load 'connect-4)

(defun getline (board player line)
  (let ((empty 0) (mine 0) (theirs 0))
    (dolist (square line (list empty mine theirs))
      (let ((cell (getval board (car square) (cadr square))))
        (cond ((null cell) (incf empty))
              ((equal cell player) (incf mine))
              (t (incf theirs)))))))

(defun line-score (board player line)
  (let ((counts (getline board player line)))
    (cond ((> (third counts) 0) 0)
          ((= (second counts) 4) 1000)
          ((= (second counts) 3) 4)
          (t (second counts)))))

(defun board-value (board player)
  (apply #'+ (mapcar (lambda (line) (line-score board player line)) *all-c4-lines*)))

(defun static (board player)
  (- (board-value board player) (board-value board (opposite player))))

(setq *max-depth* 4)
(self-play)
