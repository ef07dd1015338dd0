use super::*;
use crate::text::reader::decode::with_margins;
use crate::text::syntax::parse;

/// As Emacs 28 lays it out with `common-lisp-indent-function`.
const TIDY: &str = r#"(defvar *seen* nil
  "What has been seen.")

(defun walk (tree &key depth
                    width)
  ;; Either way.
  (let ((count 0)
        (most
         1))
    (cond ((null tree)
           'none)
          (t
           (if (atom tree)
               (list tree
                     depth)
               (mapcar (lambda (part)
                         (walk part))
                       tree))))))

(defmethod area :after ((shape square))
  (flet ((twice (n)
           (* 2 n)))
    (multiple-value-bind (whole part)
        (floor 7 2)
      (do ((i 0 (1+ i))
           (j 0))
          ((> i 3)
           j)
        (case i
          (0
           '(a b
             c))
          (t (loop for x in '(1 2)
                   collect x)))))))
"#;

fn indented(text: &str) -> String {
    let margins = margins(&parse(text)).unwrap();
    let changes = margins.iter().map(|margin| (margin.line, margin.old_length, margin.spaces));
    String::from_utf8(with_margins(text.as_bytes(), changes)).unwrap()
}

#[test]
fn any_indentation_becomes_that_of_emacs() {
    for margin in ["", "\t", "   "] {
        let with_margin = |line: &str| match line.trim_start() {
            "" => "\n".to_owned(),
            code => format!("{margin}{code}\n"),
        };
        let untidy: String = TIDY.lines().map(with_margin).collect();
        assert_eq!(indented(&untidy), TIDY);
        assert_eq!(doubted(&untidy), []);
    }
    assert_eq!(margins(&parse(TIDY)), Ok(Vec::new()));
}

#[test]
fn strings_comments_and_the_layout_of_a_loop_are_let_be() {
    for text in [
        "(print \"one\n two\")\n",
        "(list 1\n;;; heading\n      2)\n",
        "#| one\n     two |#\n",
        "(list 1 ; one\n        ; and more\n      #\\( |a\n b|)\n",
        "(loop for x in xs\n      when x\n        do (print x)\n           (print x))\n",
        "(loop\n  (print 1)\n  (print 2))\n",
    ] {
        assert_eq!(indented(text), text);
    }
}

#[test]
fn a_macro_with_a_body_is_laid_out_as_a_block() {
    let definitions = "(defmacro until (test &body body))\n(defmacro both (a &rest more))\n";
    assert_eq!(
        indented(&format!("(until (done)\n(work))\n(both 1\n2)\n{definitions}")),
        format!("(until (done)\n  (work))\n(both 1\n      2)\n{definitions}")
    );
}

#[test]
fn what_does_not_balance_is_refused() {
    for (text, words) in [
        ("(defun f (x)\n  (g x)\n(defun h ())", "missing at the end of line 2"),
        ("(f)\n(g))", "too many on line 2"),
        ("(print \"a)\n", "missing on line 1"),
        ("\n#| a", "starts on line 2"),
    ] {
        let refusal = margins(&parse(text)).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}

/// How each list is closed, the line that shows it, and the line that the list starts on.
fn doubted(text: &str) -> Vec<(&str, usize, usize)> {
    let when = |doubt: &Doubt| if doubt.is_closed_early { "early" } else { "late" };
    let lines = |doubt: &Doubt| (when(doubt), doubt.stray.line(), doubt.lists[0].line());
    doubts(&parse(text)).iter().map(lines).collect()
}

#[test]
fn careful_indentation_shows_a_misplaced_parenthesis() {
    let early = "(defun f ()\n  (let ((x 1))\n    (print x))\n    (print x))";
    assert_eq!(doubted(early), [("early", 4, 2)]);
    let late = "(defun f (x)\n  (when x\n    (print x)\n  (terpri)))";
    assert_eq!(doubted(late), [("late", 4, 2)]);
    let test = "(defun f (x)\n  (if (atom x\n      x\n      (car x))))";
    assert_eq!(doubted(test), [("late", 3, 2)]);
    let bindings = "(let ((a 1))\n      (b 2)\n  b)";
    assert_eq!(doubted(bindings), [("early", 2, 1)]);
    let hanging = "\n(defvar *rules* '(\n  (a)\n  (b)))";
    assert_eq!(doubted(&[TIDY, hanging].concat()), []);
    let swallowed = "(defun f (x)\n  (print x)\n(defun g (x)\n  (print x)))";
    assert_eq!(doubted(swallowed), [("late", 3, 1)]);
    assert_eq!(doubted("(defun f (x)\n    (when x\n        (print x))\n    x)"), []);
}

#[test]
fn a_new_line_at_the_prompt_follows_the_same_rules() {
    for (text, expected) in [
        ("(defun f (x)", 7),
        ("(if (zerop n)", 9),
        ("(let ((a 1)", 11),
        ("(cond ((a) 1)", 11),
        ("'(a b", 7),
        ("(defun f (x)\n  (list x", 8),
        ("(list", 6),
        ("(print \"two", 0),
    ] {
        assert_eq!(after(text, 5), expected, "{text}");
    }
}
