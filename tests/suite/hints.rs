//! The hint under an error, and where there must be none.

use crate::helpers::workspace::Workspace;

fn hint(program: &str) -> Option<String> {
    let report = Workspace::new().write("p.lisp", program).expect(1, "p.lisp").stderr;
    report.lines().find_map(|line| line.strip_prefix("Hint: ")).map(str::to_owned)
}

#[test]
fn habits_from_other_languages_are_named() {
    for (program, words) in [
        ("(== 1 2)", "= for numbers"),
        ("(define (f x) x)", "DEFUN"),
        ("(defun f (n) (f (n-1))) (f 1)", "(- n 1)"),
        ("(defun f (a b) (list a*b)) (f 1 2)", "(* a b)"),
        ("(defun f (x) (list -x)) (f 1)", "(- x)"),
        ("// a note", "semicolon"),
        ("(list [1 2])", "square brackets"),
        ("(= 'x 'o)", "EQUAL"),
        ("(nth '(a b) 1)", "wrong way round: 1 comes first"),
        ("(nth '(a b) '(c))", "index comes first"),
        ("(aref '(a b) 1)", "ELT takes a list too"),
        ("(aref '(a b) 2)", "(nth index list)"),
    ] {
        let hint = hint(program).unwrap_or_default();
        assert!(hint.contains(words), "{program}: {hint}");
    }
}

#[test]
fn a_misplaced_parenthesis_is_blamed_only_for_what_it_could_cause() {
    for (program, words) in [
        ("(let ((x 1))\n      (y 2)\n  (+ x y))", "from line 1 to the end of line 2"),
        ("(cond ((= 1 1) 'a\n      (t 'b)))", "closed too late"),
        ("(defun f (l)\n  (dolist (x l)\n    (print x))\n    (print x))\n(f nil)", "the DOLIST"),
        ("(defun f (x)\n  (when x\n    (print x))\n    (prnt x))\n(f 1)", "did you mean PRINT?"),
    ] {
        let hint = hint(program).unwrap_or_default();
        assert!(hint.contains(words), "{program}: {hint}");
    }
}

#[test]
fn a_runaway_recursion_is_told_what_it_lacks() {
    for (program, words) in [
        ("(defun f (l) (1+ (f (cdr l)))) (f nil)", "F has no base case"),
        ("(defun f (l) (if l (1+ (f l)) 0)) (f '(1))", "the same arguments"),
        ("(defun f (n) (if (= n 0) 0 (1+ (f (- n 2))))) (f 1)", "each call gets closer"),
    ] {
        assert!(hint(program).unwrap().contains(words), "{program}");
    }
}

#[test]
fn a_stray_comma_is_told_from_a_missing_backquote() {
    assert!(hint("(list 1, 2)").unwrap().contains("spaces"));
    assert!(hint("(list 1,2)").unwrap().contains("spaces"));
    assert!(hint("(defmacro m (x) '(print ,x))").unwrap().contains("backquote"));
}

#[test]
fn there_is_no_hint_without_evidence() {
    for program in ["(defun f (n) (step-2 n)) (f 1)", "(aref #(1) '(0))"] {
        assert_eq!(hint(program), None, "{program}");
    }
}

#[test]
fn only_real_code_is_evidence() {
    assert!(hint("(area 2)\n(defun area (x) x)").unwrap().contains("not defined until line 2"));
    assert_eq!(hint("(area 2)\n; (defun area (x) x)\n\"(defun area (x) x)\""), None);
    let hint = hint("(defun print-map (x) (1+ x))\n(print-map rest)").unwrap();
    assert!(hint.contains("REST is a function"), "{hint}");
}

/// `hints.txt` has a program on one line, and on the next some words of the hint that it gets.
#[test]
fn each_hint_is_given_for_its_mistake() {
    let lines: Vec<&str> = include_str!("hints.txt").lines().collect();
    let mut wrong = Vec::new();
    for [program, words] in lines.as_chunks().0 {
        let hint = hint(program).unwrap_or_default();
        if !hint.contains(words.trim()) {
            wrong.push(format!("{program}\n    {hint}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
