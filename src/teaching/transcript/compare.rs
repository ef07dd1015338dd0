//! Decides whether an example did what its transcript shows.

use super::clisp::is_self_description;
use super::lines::{Actual, End, Expected, texts};
use super::outcome::{Ending, Outcome};
use super::parse::Example;
use super::pattern::{all_match, compile, places_after};
use super::wrapping::{squeeze_values, unwrap_lists, unwrap_onto_previous_line};
use crate::text::syntax::first_form;

/// How the objects begin that each Lisp describes in its own way.
const OPAQUE_OBJECTS: &[&str] = &[
    "#<FUNCTION",
    "#<COMPILED-FUNCTION",
    "#<SYSTEM-FUNCTION",
    "#<STANDARD-METHOD",
    "#<STANDARD-GENERIC-FUNCTION",
    "#<INPUT ",
    "#<OUTPUT ",
    "#<IO ",
    "#<CLOSED ",
];

pub fn passes(example: &Example, outcome: &Outcome) -> bool {
    let is_own_wording = example.is_from_dribble
        && example.syntax().all(|form| is_self_description(&form.operator()));
    if is_own_wording || outcome.needs_another_call {
        return true;
    }
    let expected = Expected::of(example);
    ending_matches(example, &expected, &outcome.ending)
        && text_matches(&expected, &Actual::of(example, &expected, outcome))
}

/// Whether the transcript shows just a value, while the example returned none. On a screen,
/// printing that value would look the same.
pub fn lacks_its_value(example: &Example, outcome: &Outcome) -> bool {
    let expected = Expected::of(example);
    let text = texts(&expected.lines).join("\n");
    outcome.values.is_empty()
        && expected.end == End::Values
        && first_form(&text).is_some_and(|form| form.end == text.len())
        && (text.starts_with('"') || !text.contains(char::is_lowercase))
        && !example.source().to_lowercase().contains("(values)")
}

fn ending_matches(example: &Example, expected: &Expected, ending: &Ending) -> bool {
    match (expected.end, ending) {
        (End::Values, Ending::Returned) | (End::Error, Ending::Error(_)) | (End::Interrupt, _) => {
            true
        }
        (End::Break, Ending::Returned | Ending::Error(_)) => true,
        // CLISP reports a stack overflow on the terminal only, so its dribble shows nothing.
        (End::Values, Ending::Error(report)) => {
            let headline = report.lines().next().unwrap_or_default();
            example.is_from_dribble
                && expected.lines.is_empty()
                && headline.contains("Stack overflow")
        }
        _ => false,
    }
}

fn text_matches(expected: &Expected, actual: &Actual) -> bool {
    let mut wanted = texts(&expected.lines);
    if matches!(expected.end, End::Break | End::Interrupt) {
        wanted.push("...".into());
    }
    let shown = texts(&actual.lines);
    let (printed, values) = shown.split_at(actual.printed_count);
    let layouts = [<[String]>::to_vec, unwrap_lists, unwrap_onto_previous_line];
    layouts.iter().any(|layout| {
        let wanted = layout(&wanted);
        all_match(&wanted, &layout(&shown))
            || places_after(&compile(&wanted), &layout(printed))
                .into_iter()
                .any(|place| values_match(&wanted[place..], values))
    })
}

fn values_match(wanted: &[String], values: &[String]) -> bool {
    let is_opaque = |lines: &[String]| match lines {
        [first, rest @ ..] => {
            OPAQUE_OBJECTS.iter().any(|start| first.starts_with(start))
                && rest.iter().all(|line| line.starts_with(' '))
        }
        [] => false,
    };
    (is_opaque(wanted) && is_opaque(values))
        || all_match(&squeeze_values(wanted), &squeeze_values(values))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::teaching::transcript::parse::parse_text;

    fn holds(transcript: &str, outcome: Outcome) -> bool {
        passes(&parse_text(transcript).examples[0], &outcome)
    }

    #[test]
    fn values_may_be_wrapped_and_spaced_in_any_way() {
        assert!(holds("> x\n((1 2)\n(3   4)\n)", Outcome::returning("", "((1 2) (3 4))")));
        assert!(holds("> x\nhi\n((1 2) (3 4))", Outcome::returning("hi", "((1 2)\n (3 4))")));
        assert!(!holds("> x\n(\"a b\")", Outcome::returning("", "(\"a  b\")")));
        assert!(!holds("> x\n(1 23)", Outcome::returning("", "(1 2\n 3)")));
    }

    #[test]
    fn a_list_may_be_wanted_in_any_order() {
        let holds_for = |value| {
            holds("> x\nhi\n(A [..]\n (0.5 B) A) [any order]", Outcome::returning("hi", value))
        };
        assert!(holds_for("((1/2\n B) A C A)") && holds_for("(A A A (0.5 B))"));
        assert!(!holds_for("((0.5 B) A C C)") && !holds_for("(A C (B 0.5) A)"));
    }

    #[test]
    fn a_printed_list_may_be_wrapped_at_another_width() {
        assert!(holds("> x\nAt: (1 2 3)\nNIL", Outcome::returning("At: \n(1 2\n 3)\n", "NIL")));
        assert!(holds("> x\n(1\n 2 3)\nNIL", Outcome::returning("(1 2\n 3)\n", "NIL")));
    }

    #[test]
    fn spaces_and_breaks_in_printed_text_count() {
        assert!(holds("> x\n\n| |X|  \n\nNIL", Outcome::returning("| |X|\n", "NIL")));
        for printed in ["|  |X|", " | |X|", "|\n|X|"] {
            assert!(!holds("> x\n| |X|\nNIL", Outcome::returning(printed, "NIL")));
        }
        assert!(!holds("> x\n(X O)\nNIL", Outcome::returning("(X   O)", "NIL")));
    }

    #[test]
    fn the_value_of_load_does_not_count() {
        let loaded = || Outcome::returning(";; Loading file a ...\n;; Loaded file a\n", "T");
        assert!(holds("> (load 'a)", loaded()));
        assert!(holds("> (load 'a)\nT", loaded()));
        assert!(holds("> (LOAD \"a\")\n#P\"/a.lisp\"", loaded()));
        assert!(holds("> (set-up)\n;; Loaded file /a.lisp\n#P\"/a.lisp\"", loaded()));
        assert!(!holds("> (progn (load 'a) (won?))\nNIL", loaded()));
        assert!(!holds("> (won?)", Outcome::returning("", "T")));
    }

    #[test]
    fn an_expected_error_matches_any_error_and_nothing_else() {
        let transcript = "> x\nhi\n*** - CAR: 5\nThe following restarts are available:\nABORT :R1";
        assert!(holds(transcript, Outcome::failing("hi", "*** - other\n  words")));
        assert!(!holds(transcript, Outcome::failing("ho", "*** - CAR: 5")));
        assert!(!holds(
            "> x\n*** - a",
            Outcome { printed: "*** - a".into(), ..Outcome::default() }
        ));
        assert!(!holds(
            "> x\n*** - a",
            Outcome { ending: Ending::TimeLimit, ..Outcome::default() }
        ));
    }

    #[test]
    fn no_wildcard_hides_an_error() {
        assert!(!holds("> x\n...", Outcome::failing("", "*** - undefined")));
    }

    #[test]
    fn what_follows_a_continuable_error_is_not_checked() {
        let transcript = "> (defun count (x) x)\n** - Continuable Error\nlocked";
        assert!(holds(transcript, Outcome::returning("", "COUNT")));
    }

    #[test]
    fn functions_match_however_they_are_described() {
        let function = || Outcome::returning("", "#<FUNCTION F>");
        assert!(holds("> #'f\n#<FUNCTION F (X)\n  (BLOCK F X)>", function()));
        assert!(!holds("> p\n#<POINT 1 2>", Outcome::returning("", "#<POINT 1 3>")));
    }
}
