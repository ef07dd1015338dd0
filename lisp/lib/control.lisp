;;;; Control: evaluation and functions that make functions.
