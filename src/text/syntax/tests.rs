use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn top_level(text: &str) -> Vec<String> {
    parse(text).elements().map(|form| form.text().to_owned()).collect()
}

#[test]
fn a_form_ends_where_the_reader_would_stop() {
    let list = "(a (b) \")\" #\\) |)| ; )\n)";
    for form in [list, "'a", "#'(lambda ())", "#+x (a)", "#2A((1))", "“a”", "`(,@a . ,b)"] {
        let text = format!("{form} #|(|# next");
        assert_eq!(first_form(&text), Some(0..form.len()), "{form}");
        assert_eq!(top_level(&text), [form, "next"]);
    }
}

#[test]
fn an_unfinished_form_has_no_end() {
    for text in ["(a", "\"a", "'", "#| a", "|a", "#+x", "(#\\)"] {
        assert_eq!(first_form(text), None, "{text}");
        assert!(!parse(text).element(0).unwrap().is_closed(), "{text}");
    }
}

#[test]
fn a_form_that_is_never_closed_ends_before_the_next_definition_or_paragraph() {
    assert_eq!(top_level("(a (b)\n(c)\n(defun d ())"), ["(a (b)\n(c)", "(defun d ())"]);
    assert_eq!(top_level("(a \"b)\n\n(c \"d\")"), ["(a \"b)\n", "(c \"d\")"]);
    assert_eq!(top_level("(progn\n(defun d ()))"), ["(progn\n(defun d ()))"]);
}

#[test]
fn a_cursor_is_in_the_lists_that_are_open_there() {
    let operators = |before: &str, after: &str| -> Vec<String> {
        let root = parse(&format!("{before}{after}"));
        root.lists_around(before.len()).map(|list| list.operator()).collect()
    };
    assert_eq!(operators("(f (g) (h ", ""), ["h", "f"]);
    assert_eq!(operators("(f (g)", ")"), ["f"]);
    assert_eq!(operators("(f ", "(g))"), ["f"]);
    assert!(operators("", "(f)").is_empty() && operators("(f)", "").is_empty());
}

#[test]
fn definitions_are_found_at_any_depth_but_not_in_comments_or_data() {
    let root = parse(
        "(defstruct (node (:conc-name n-)) a) (setq top 1) ; (defun no ())
         (let ((n 0)) (CL:DEFUN Next () (setq n 1))) (defmacro m (x) `(defun ,x ()))
         '(defun quoted ()) \"(defun string ())\" (defclass c () ((a :accessor a-of)))",
    );
    let names: Vec<String> = root.definitions().map(|definition| definition.name).collect();
    assert_eq!(names, ["node", "top", "next", "m", "c", "a-of"]);
}

#[test]
fn a_half_typed_definition_has_its_usage_and_documentation() {
    let root = parse("(defun Area (w ; wide\n h) \"Of a box.\" (* w\n(defvar *n* 1)");
    let found: Vec<Definition> = root.definitions().collect();
    assert_eq!(found[0].usage().unwrap(), "(area w h)");
    assert_eq!(found[0].documentation().unwrap(), "Of a box.");
    assert_eq!(found[1].name, "*n*");
}

#[test]
fn loads_are_found_however_they_name_their_files() {
    let text = "(load 'A) ; (load 'b)\n(when t (cl:load (merge-pathnames \"c.lisp\" x))) (load y)";
    assert_eq!(parse(text).loaded_names(), ["a", "c.lisp"]);
}

#[test]
fn a_definition_reaches_what_it_names() {
    let root = parse("(defun a () (b)) (defun b () *c*) (defvar *c* (a)) (defun d () (a))");
    let reached = names_reached(["a".into()], root.elements());
    assert!(reached.contains("*c*") && !reached.contains("d"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_tokens_of_any_text_hold_all_of_it(text in r#"([()'",;|#+\\aé \n]|\n\(def){0,40}"#) {
        let (mut end, root) = (0, parse(&text));
        for token in root.tokens() {
            prop_assert_eq!(text[end..token.range.start].trim(), "");
            prop_assert!(root.node_at(token.range.start) == token.node);
            end = token.range.end;
        }
        prop_assert_eq!(text[end..].trim(), "");
    }

    #[test]
    fn a_form_is_found_alike_whole_and_line_by_line(text in r#"([()'";|a \n]|#\||\|#){0,30}\n"#) {
        let mut finder = FormFinder::default();
        let by_lines = text.match_indices('\n').find_map(|(end, _)| finder.find(&text[..=end]));
        prop_assert_eq!(by_lines, first_form(&text));
    }
}
