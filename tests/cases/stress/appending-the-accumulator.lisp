;;; A LOOP that appends its own accumulator doubles it, and does not chase its own tail.
(print (loop repeat 3
             collect 'a into items
             append items into items
             finally (return (length items))))
