;;; q2.lisp: Question 2, information retrieval with the vector space model.
;;;
;;; Name:
;;; Student number:
;;;
;;; Findings:
;;;   Replace this with what you noticed about the rankings. What do the stopwords change?
;;;
;;; A word is a symbol, a document is a list of words, and a corpus is a list of documents.
;;; No function may change its arguments, so take care with SORT, NCONC and DELETE.
;;;
;;; To write a function, take the semicolons off its DEFUN and replace the dots.

;;; Return all the words of CORPUS in one list.
;;;   (create-word-list '((the ides of march) (the big game)))
;;;     =>  (THE IDES OF MARCH THE BIG GAME)

;; (defun create-word-list (corpus)
;;   ...)

;;; Return the words of WORD-LIST that are not in WORDS-TO-FILTER, in order.
;;;   (filter '(fred barney wilma betty bambam) '(barney betty))  =>  (FRED WILMA BAMBAM)

;; (defun filter (word-list words-to-filter)
;;   ...)

;;; Return the words of CORPUS in alphabetical order, each once, without the STOPWORDS.
;;;   (create-dictionary '((flintstones meet the flintstones) (a midsummer nights dream))
;;;                      '(a the in at))
;;;     =>  (DREAM FLINTSTONES MEET MIDSUMMER NIGHTS)

;; (defun create-dictionary (corpus stopwords)
;;   ...)

;;; Return how often each word of DICTIONARY occurs in DOCUMENT.
;;;   (create-vector '(carrot apple carrot) '(apple banana carrot))  =>  (1 0 2)

;; (defun create-vector (document dictionary)
;;   ...)

;;; Return the dot product of A and B divided by the product of their lengths, as a float.
;;; Return 0.0 if either is all zeros.
;;;   (cosine-similarity '(1 0 2) '(1 0 0))  =>  0.4472136

;; (defun cosine-similarity (a b)
;;   ...)

;;; Return a list (similarity document) for each document, the most like QUERY first.
;;; Documents that tie stay in the order of CORPUS.
;;;   (rank-documents '(apple) '((the banana) (apple carrot carrot)) '(the))
;;;     =>  ((0.4472136 (APPLE CARROT CARROT)) (0.0 (THE BANANA)))

;; (defun rank-documents (query corpus stopwords)
;;   ...)
