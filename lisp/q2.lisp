;;; q2.lisp: information retrieval with the vector space model. The model solution to
;;; Question 2.
;;;
;;; A word is a symbol, a document is a list of words, and a corpus is a list of documents.
;;; Each document becomes a vector of word counts. The smaller the angle between two
;;; vectors, the more alike the documents. No function here changes its arguments.

(defun create-word-list (corpus)
  "Return all the words of CORPUS in one list, in order."
  (loop for document in corpus
        append document))

(defun filter (word-list words-to-filter)
  "Return the words of WORD-LIST that are not in WORDS-TO-FILTER, in order."
  (loop for word in word-list
        unless (member word words-to-filter :test #'equal)
          collect word))

(defun create-dictionary (corpus stopwords)
  "Return the words of CORPUS that are not STOPWORDS, each once, in alphabetical order."
  (let ((words (remove-duplicates (create-word-list corpus) :test #'equal)))
    ;; SORT destroys its list, which is safe because FILTER makes a new one.
    (sort (filter words stopwords) #'string< :key #'princ-to-string)))

(defun create-vector (document dictionary)
  "Return how often each word of DICTIONARY occurs in DOCUMENT."
  (mapcar (lambda (word) (count word document :test #'equal))
          dictionary))

(defun dot-product (a b)
  "Return the sum of the products of the matching elements of A and B."
  (reduce #'+ (mapcar #'* a b)))

(defun cosine-similarity (a b)
  "Return the cosine of the angle between the vectors A and B, as a float.
Return 0.0 if either is all zeros."
  (let ((dot (dot-product a b)))
    (if (zerop dot)
        0.0
        ;; The square of the cosine is an exact ratio, so equal angles give equal floats.
        (* (signum dot)
           (sqrt (float (/ (* dot dot) (dot-product a a) (dot-product b b))))))))

(defun rank-documents (query corpus stopwords)
  "Return a list (similarity document) for each document of CORPUS, the most like QUERY
first. Documents that tie stay in the order of CORPUS."
  (let* ((dictionary (create-dictionary corpus stopwords))
         (wanted (create-vector query dictionary)))
    (stable-sort (mapcar (lambda (document)
                           (list (cosine-similarity wanted (create-vector document dictionary))
                                 document))
                         corpus)
                 #'> :key #'first)))
