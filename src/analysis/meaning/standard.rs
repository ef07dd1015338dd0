//! What is known about the standard functions. A name that is not here may do anything.

/// Names in upper case, with spaces between them.
pub struct Names(pub &'static str);

impl Names {
    pub fn contains(&self, name: &str) -> bool {
        self.0.split_ascii_whitespace().any(|listed| listed == name)
    }
}

const ARITHMETIC: Names = Names(
    "+ - * / 1+ 1- ABS MIN MAX MOD REM FLOOR CEILING ROUND TRUNCATE EXPT SQRT ISQRT EXP LOG GCD LCM
     FLOAT SIGNUM SIN COS TAN",
);

const COMPARISONS: Names = Names("= /= < > <= >= ZEROP PLUSP MINUSP EVENP ODDP");

const COUNTERS: Names = Names("LENGTH COUNT COUNT-IF CHAR-CODE HASH-TABLE-COUNT ARRAY-DIMENSION");

/// Each gives a string that is not `eql` to any other.
pub const NEW_STRINGS: Names =
    Names("STRING-UPCASE STRING-DOWNCASE STRING-CAPITALIZE PRINC-TO-STRING PRIN1-TO-STRING");

const PREDICATES: Names = Names(
    "EQ EQL EQUAL EQUALP NOT NULL ATOM CONSP LISTP ENDP SYMBOLP NUMBERP INTEGERP STRINGP CHARACTERP
     STRING= STRING< STRING> STRING-EQUAL CHAR= CHAR< CHAR> CHAR-EQUAL SUBSETP",
);

/// Each gives a changed copy, which a beginner may expect to be made in place.
pub const COPIERS: Names = Names(
    "CONS APPEND REVERSE REMOVE REMOVE-IF REMOVE-IF-NOT REMOVE-DUPLICATES SUBSTITUTE SUBSTITUTE-IF
     SUBST ADJOIN ACONS UNION INTERSECTION SET-DIFFERENCE BUTLAST SUBSEQ CDR REST NTHCDR
     STRING-UPCASE STRING-DOWNCASE STRING-CAPITALIZE STRING-TRIM CONCATENATE",
);

/// Each looks for its first argument in its second, with `eql` unless it is given a `:test`.
pub const FINDERS: Names = Names("ASSOC RASSOC MEMBER FIND POSITION");

/// The first argument of each is a function.
pub const FINDERS_BY_TEST: Names = Names("ASSOC-IF MEMBER-IF FIND-IF FIND-IF-NOT POSITION-IF");

/// These do nothing but call their first argument, and are often used for what that does.
pub const MAPPERS: Names = Names("MAPCAR MAPC MAPLIST SOME EVERY NOTANY NOTEVERY REDUCE APPLY");

/// The value of each is that of the last function that it has called.
pub const RETURN_A_CALLS_VALUE: Names = Names("FUNCALL APPLY REDUCE EVAL");

const OTHER_PURE: Names = Names(
    "LIST LIST* COPY-LIST COPY-TREE COPY-SEQ LAST NTH ELT AREF SVREF CHAR GETHASH GET GETF SEARCH
     COUNT-IF-NOT SYMBOL-NAME STRING CODE-CHAR IDENTITY VECTOR VALUES %LIST-HEAD %ADD-LAST",
);

/// These write, and return NIL.
pub const SILENT_PRINTERS: Names = Names("TERPRI FINISH-OUTPUT FORCE-OUTPUT");
pub const PRINTERS: Names = Names("FORMAT PRINT PRINC PRIN1 WRITE-STRING WRITE-LINE FRESH-LINE");

/// These may take their argument apart, so only their result is of any use.
const RECYCLERS: [Names; 2] = [
    Names("SORT STABLE-SORT NREVERSE DELETE-DUPLICATES NBUTLAST"),
    Names("DELETE DELETE-IF DELETE-IF-NOT"),
];

/// `CAR`, `CDDR`, `THIRD`, `REST` and the like.
pub fn is_list_accessor(name: &str) -> bool {
    crate::compiler::list_path(name).is_some()
}

/// Which argument the function takes a part of.
pub fn container_of(name: &str) -> Option<usize> {
    match name {
        "NTH" | "NTHCDR" | "ASSOC" => Some(1),
        "AREF" | "SVREF" | "ELT" | "CHAR" | "LAST" => Some(0),
        _ => is_list_accessor(name).then_some(0),
    }
}

/// Whether it only computes a value, provided that any function given to it does the same.
pub fn is_pure(name: &str) -> bool {
    let others = [PREDICATES, COPIERS, FINDERS, FINDERS_BY_TEST, MAPPERS, COUNTERS, OTHER_PURE];
    takes_numbers(name) || is_list_accessor(name) || others.iter().any(|names| names.contains(name))
}

pub fn takes_numbers(name: &str) -> bool {
    ARITHMETIC.contains(name) || COMPARISONS.contains(name)
}

/// Whether it always gives the same answer for the same objects, whatever is stored in them.
pub fn looks_at_no_part(name: &str) -> bool {
    takes_numbers(name) || Names("NOT NULL ENDP ATOM CONSP EQ EQL").contains(name)
}

/// The position of the function that it must be given.
pub fn function_argument(name: &str) -> Option<usize> {
    let is_first = MAPPERS.contains(name) || name.ends_with("-IF") || name.ends_with("-IF-NOT");
    is_first.then_some(usize::from(name.starts_with("SUBSTITUTE")))
}

/// The argument that it may give back: a printer always does, and most list functions do for NIL.
pub fn passed_argument(name: &str) -> Option<usize> {
    let is_first = Names("PRINT PRINC PRIN1 VALUES IDENTITY REVERSE NREVERSE COPY-LIST SORT");
    let is_second = Names("MAPCAR REMOVE REMOVE-IF REMOVE-IF-NOT");
    [is_first, is_second].iter().position(|names| names.contains(name)).or(container_of(name))
}

/// The argument that it takes apart to make its result.
pub fn recycled_argument(name: &str) -> Option<usize> {
    RECYCLERS.iter().position(|names| names.contains(name))
}

/// The argument that it changes. A `(SETF ...)` takes the new value first.
pub fn changed_argument(name: &str) -> Option<usize> {
    match name.strip_prefix("(SETF ").and_then(|name| name.strip_suffix(')')) {
        Some(accessor) => container_of(accessor).map(|index| index + 1),
        None if Names("RPLACA RPLACD FILL REPLACE NCONC").contains(name) => Some(0),
        None => recycled_argument(name),
    }
}
