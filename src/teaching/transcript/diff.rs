//! Shows how an example differs from its transcript: `-` is expected and `+` is what came.

use super::align::{Edit, align};
use super::lines::{Actual, End, Expected};
use super::outcome::{Ending, Outcome};
use super::parse::Example;

const CONTEXT: usize = 3;
const MOST_LINES: usize = 60;
const LONGEST_LINE: usize = 300;

pub fn diff(example: &Example, outcome: &Outcome) -> String {
    let expected = Expected::of(example);
    let actual = Actual::of(example, &expected, outcome);
    let mut rows: Vec<(char, &str)> = Vec::new();
    let mut added = Vec::new();
    for edit in align(&expected, &actual, outcome) {
        if let Edit::Keep(e) = edit {
            rows.append(&mut added);
            rows.push((' ', &expected.lines[e].text));
        }
        if let Edit::Remove(e) | Edit::Change(e, _) = edit {
            rows.push(('-', &expected.lines[e].text));
        }
        if let Edit::Add(a) | Edit::Change(_, a) = edit {
            added.push(('+', actual.lines[a].text.as_str()));
        }
    }
    let errors_agree = expected.end == End::Error && matches!(outcome.ending, Ending::Error(_));
    if expected.end == End::Error && !errors_agree {
        rows.push(('-', &example.expected[expected.end_index]));
    }
    rows.append(&mut added);

    let mut text = abridge(&with_context(&rows));
    match &outcome.ending {
        Ending::Returned => {}
        Ending::Error(_) if errors_agree => {}
        Ending::Error(report) => {
            text += &abridge(&report.lines().map(|line| row('+', line)).collect::<Vec<_>>());
        }
        ending => text += &row('+', &format!("[the example {ending}]")),
    }
    text
}

/// As much of a long report as a diff would show.
pub fn excerpt(report: &str) -> String {
    abridge(&report.lines().map(|line| row(' ', line)).collect::<Vec<_>>())
}

/// The changed rows and their neighbours.
fn with_context(rows: &[(char, &str)]) -> Vec<String> {
    let mut shown = Vec::new();
    let mut is_skipping = false;
    for (index, &(mark, text)) in rows.iter().enumerate() {
        let near = &rows[index.saturating_sub(CONTEXT)..rows.len().min(index + CONTEXT + 1)];
        if near.iter().all(|(mark, _)| *mark == ' ') {
            is_skipping = true;
            continue;
        }
        if std::mem::take(&mut is_skipping) && !shown.is_empty() {
            shown.push(row(' ', "[more lines that agree]"));
        }
        shown.push(row(mark, text));
    }
    shown
}

fn row(mark: char, text: &str) -> String {
    match text.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{mark} {} [cut]\n", &text[..end]),
        None => format!("{mark} {text}\n"),
    }
}

fn abridge(rows: &[String]) -> String {
    match rows.split_at_checked(MOST_LINES) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{}  [{} more lines]\n", first.concat(), rest.len())
        }
        _ => rows.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::teaching::transcript::parse::parse_text;

    fn diff_of(transcript: &str, outcome: Outcome) -> String {
        diff(&parse_text(transcript).examples[0], &outcome)
    }

    #[test]
    fn a_changed_line_is_shown_among_its_neighbours() {
        let outcome = Outcome::returning("a\nb\nc\nd\nE\n", "0.4472");
        assert_eq!(
            diff_of("> x\na\nb\nc\n[..]\ne\n0.447", outcome),
            "  b\n  c\n  [..]\n- e\n+ E\n  0.447\n"
        );
    }

    #[test]
    fn errors_and_limits_are_named() {
        assert_eq!(
            diff_of("> x\n1", Outcome::failing("", "*** - no\nat f")),
            "- 1\n+ *** - no\n+ at f\n"
        );
        assert_eq!(diff_of("> x\n*** - no", Outcome::returning("", "1")), "- *** - no\n+ 1\n");
        let endless = Outcome { ending: Ending::TimeLimit, ..Outcome::default() };
        assert_eq!(diff_of("> x\n1", endless), "- 1\n+ [the example ran past the time limit]\n");
    }

    #[test]
    fn a_flood_gives_a_short_diff() {
        let flood = Outcome::returning(&format!("{}\n", "x".repeat(999)).repeat(999), "1");
        assert!(diff_of("> x\n1", flood).len() < 20_000);
    }
}
