;;; Keeps as many structures alive as the argument says, while making ten times as much garbage.
(defstruct node state parent)

(let ((kept nil))
  (dotimes (i (parse-integer (first *args*)))
    (make-list 40)
    (setq kept (make-node :state (list i i) :parent kept)))
  (print (node-state kept)))
