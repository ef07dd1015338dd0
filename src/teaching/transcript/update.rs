//! Makes an example's expected lines fit what it did, changing as few of them as it can.

use super::align::{Edit, align};
use super::lines::{Actual, End, Expected};
use super::markdown::is_fence;
use super::outcome::{Ending, Outcome};
use super::parse::{ERROR_MARK, Example, is_comment, split_prompt};
use super::pattern::ANY_TEXT;

/// The new expected lines, or `None` if the example did not finish and so has none.
pub fn updated_lines(example: &Example, outcome: &Outcome) -> Option<Vec<String>> {
    let report = match &outcome.ending {
        Ending::Returned => None,
        Ending::Error(report) => report.lines().find(|line| line.starts_with(ERROR_MARK)),
        _ => return None,
    };
    let expected = Expected::of(example);
    let actual = Actual::of(example, &expected, outcome);
    let old = &example.expected;
    let mut new = Vec::new();
    let mut copied = 0;
    let mut is_adding = false;
    for edit in align(&expected, &actual, outcome) {
        // Comments, blank lines and notices stay where they are.
        if let Edit::Keep(e) | Edit::Change(e, _) | Edit::Remove(e) = edit {
            let index = expected.lines[e].index;
            let is_kept = |line: &&String| edit != Edit::Remove(e) || !line.trim().is_empty();
            new.extend(old[copied..index].iter().filter(is_kept).cloned());
            new.extend((edit == Edit::Keep(e)).then(|| old[index].clone()));
            copied = index + 1;
        }
        if let Edit::Change(_, a) | Edit::Add(a) = edit {
            let index = actual.lines[a].index;
            if is_adding && edit == Edit::Add(a) && actual.all[index - 1].trim().is_empty() {
                new.push(String::new());
            }
            new.push(escape(actual.all[index].trim_end(), example));
        }
        is_adding = matches!(edit, Edit::Add(_));
    }

    let (before_error, error) = old[copied..].split_at(expected.end_index - copied);
    if expected.end == End::Values {
        new.extend(report.map(str::to_owned));
    }
    new.extend_from_slice(before_error);
    if expected.end == End::Error && report.is_none() {
        let last = error.iter().rposition(|line| !line.trim().is_empty() && !is_comment(line));
        let (text, after) = error.split_at(last.map_or(0, |last| last + 1));
        new.extend(text.iter().filter(|line| is_comment(line)).chain(after).cloned());
    } else {
        new.extend_from_slice(error);
    }
    Some(new)
}

/// Hides the first character of a printed line that would be read as a prompt, error or fence.
fn escape(line: &str, example: &Example) -> String {
    let is_own_prompt = example.is_from_dribble && line.starts_with('>');
    let is_misleading = split_prompt(line).is_some() && !is_own_prompt
        || line.starts_with(ERROR_MARK)
        || is_fence(line);
    if is_misleading { format!("{ANY_TEXT}{}", &line[1..]) } else { line.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::teaching::transcript::compare::passes;
    use crate::teaching::transcript::parse::parse_text;

    /// Updates the one example `> x`, and checks that it then passes.
    fn updated(expected: &str, outcome: Outcome) -> String {
        let example = |expected: &str| parse_text(&format!("> x\n{expected}\n")).examples.remove(0);
        let new = updated_lines(&example(expected), &outcome).unwrap().join("\n");
        assert!(passes(&example(&new), &outcome), "{new}");
        new
    }

    #[test]
    fn comments_and_wildcards_that_match_are_kept() {
        let outcome = Outcome::returning("took 5 ms\na\nb\n0.4472\nnew\n", "2");
        let old = "took [..] ms\n;;; why\n...\n0.447\nold [..]\n1\n\n;;; next";
        assert_eq!(updated(old, outcome), "took [..] ms\n;;; why\n...\n0.447\nnew\n2\n\n;;; next");
    }

    #[test]
    fn dots_do_not_swallow_a_line_that_changed() {
        let outcome = Outcome::returning("a\nscore 7\nb\n", "2");
        assert_eq!(updated("...\nscore 5\n...\n1", outcome), "...\nscore 7\n...\n2");
    }

    #[test]
    fn errors_come_and_go() {
        assert_eq!(
            updated("1\n\n;;; next", Outcome::failing("", "*** - no\n at f")),
            "*** - no\n\n;;; next"
        );
        assert_eq!(
            updated("*** - no\nABORT\n\n;;; next", Outcome::returning("", "1")),
            "1\n\n;;; next"
        );
    }

    #[test]
    fn output_that_looks_like_a_prompt_or_an_error_stays_output() {
        let outcome = Outcome::returning("> a\n\n*** - b\n```\n", "1");
        assert_eq!(updated("0", outcome), "[..] a\n\n[..]** - b\n[..]``\n1");
    }
}
