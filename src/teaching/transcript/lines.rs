//! Picks out the lines of a screen that matter, on the expected and the actual side alike.

use super::order::{ANY_ORDER, arranged_like};
use super::outcome::{Outcome, show_values};
use super::parse::{ERROR_MARK, Example, Prompt, is_comment, split_prompt};
use super::pattern::Pattern;
use super::wrapping::squeeze_values;
use crate::text::syntax::first_form;

/// Stands for the end of input where an answer would be typed.
pub const END_OF_INPUT: &str = "^D";

const NOTICES: &[&str] =
    &["Loading file", "Loaded file", "Dribble of", "Compiling file", "Wrote file"];
const TIMINGS: &[&str] = &["Real time: ", "Run time: ", "Space: ", "GC: "];
/// Words that mark a warning as one about the interpreter's housekeeping, not the program's own.
const HOUSEKEEPING: &[&str] =
    &["redefin", "Replacing method", "already called", "already been called", "typographic"];

/// A line that matters.
#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    /// Where it is among all the lines.
    pub index: usize,
}

pub fn significant<S: AsRef<str>>(lines: &[S]) -> Vec<Line> {
    let mut kept = Vec::new();
    let mut index = 0;
    while index < lines.len() {
        let warning_length = housekeeping_warning(&lines[index..]);
        let line = lines[index].as_ref().trim_end();
        let text = line.trim_end_matches(END_OF_INPUT).trim_end_matches("^C").trim_end();
        if warning_length == 0 && !is_noise(text) {
            kept.push(Line { text: without_trace_indent(text).to_owned(), index });
        }
        index += warning_length.max(1);
    }
    kept
}

/// `trace` indents its lines only on a terminal.
fn without_trace_indent(line: &str) -> &str {
    let after_depth = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    if after_depth.starts_with(". Trace:") { line.trim_start() } else { line }
}

fn is_noise(line: &str) -> bool {
    let is_timing = |label: &&str| {
        let figure = line.strip_prefix(label).unwrap_or_default();
        figure.starts_with(|c: char| c.is_ascii_digit() || c == '[')
            && ["sec.", "Bytes", "]"].iter().any(|unit| figure.ends_with(unit))
    };
    line.is_empty()
        || is_comment(line)
        || line == "0 errors, 0 warnings"
        || NOTICES.iter().any(|notice| is_notice(line, notice))
        || TIMINGS.iter().any(is_timing)
        || matches!(
            split_prompt(line),
            Some((Prompt::Numbered | Prompt::Break | Prompt::Inside, ""))
        )
}

fn is_notice(line: &str, notice: &str) -> bool {
    line.strip_prefix(";;").is_some_and(|rest| rest.trim_start().starts_with(notice))
}

/// How many lines the warning at the start of `lines` takes, or 0 if there is none to ignore.
fn housekeeping_warning<S: AsRef<str>>(lines: &[S]) -> usize {
    if !lines[0].as_ref().starts_with("WARNING:") {
        return 0;
    }
    // CLISP indents the rest of a warning, but not a first line that starts below the heading.
    let starts_below = lines[0].as_ref().trim_end() == "WARNING:";
    let is_continuation = |line: &&S| line.as_ref().starts_with("  ");
    let head = if starts_below { lines.len().min(2) } else { 1 };
    let length = head + lines[head..].iter().take_while(is_continuation).count();
    let words: Vec<&str> =
        lines[..length].iter().flat_map(|line| line.as_ref().split_whitespace()).collect();
    let text = words.join(" ");
    if HOUSEKEEPING.iter().any(|phrase| text.contains(phrase)) { length } else { 0 }
}

/// How the transcript says that an example ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Values,
    Error,
    /// The session stopped at a prompt from which it could go on, so the rest is not known.
    Break,
    /// Ctrl-C was pressed.
    Interrupt,
}

/// What an example must show.
pub struct Expected {
    /// The lines before any error.
    pub lines: Vec<Line>,
    pub end: End,
    /// Where the error starts among all the lines, or else their number.
    pub end_index: usize,
    /// The list that is expected as the value, if its elements may come in any order.
    unordered: Option<String>,
}

impl Expected {
    pub fn of(example: &Example) -> Expected {
        let all = &example.expected;
        let ends = |index: usize| Some((index, end_at(&all[index..])?));
        let (end_index, end) = (0..all.len()).find_map(ends).unwrap_or((all.len(), End::Values));
        let mut lines = significant(&all[..end_index]);
        // CLISP's `load` returns the file's pathname, and ours returns T.
        if let Some(last) = lines.last_mut()
            && last.text.starts_with("#P\"")
            && (example.ends_with_load() || follows_load(all, last.index))
        {
            last.text = "T".into();
        }
        let unordered = take_unordered_list(&mut lines);
        Expected { lines, end, end_index, unordered }
    }
}

fn take_unordered_list(lines: &mut [Line]) -> Option<String> {
    let last = lines.last_mut()?;
    last.text = last.text.strip_suffix(ANY_ORDER)?.trim_end().to_owned();
    let mut endings = (0..lines.len()).rev().map(|start| texts(&lines[start..]).join("\n"));
    let list =
        endings.find(|text| text.starts_with('(') && first_form(text) == Some(0..text.len()))?;
    squeeze_values(&[list]).pop()
}

/// How a line starts that says the session has stopped at a prompt.
const STOPS: &[&str] = &["** - Continuable Error", "** - Break", "step 1 --> "];

fn end_at(lines: &[String]) -> Option<End> {
    let is_interrupt = |line: &String| {
        ["User break", "*** - Interrupted"].iter().any(|words| line.contains(words))
    };
    let end = match lines[0].trim_start_matches("^C") {
        line if line.starts_with(ERROR_MARK) || line == ERROR_MARK.trim_end() => End::Error,
        line if STOPS.iter().any(|start| line.starts_with(start)) => End::Break,
        _ => return None,
    };
    Some(if lines.iter().take(2).any(is_interrupt) { End::Interrupt } else { end })
}

fn follows_load<S: AsRef<str>>(lines: &[S], index: usize) -> bool {
    let previous = lines[..index].iter().map(S::as_ref).rfind(|line| !line.trim().is_empty());
    previous.is_some_and(|line| is_notice(line, "Loaded file"))
}

/// What an example did show.
pub struct Actual {
    /// Every line: what was printed, then the values.
    pub all: Vec<String>,
    pub lines: Vec<Line>,
    /// How many of `lines` were printed. The rest are values.
    pub printed_count: usize,
}

impl Actual {
    /// The value of `load` is left out unless `expected` shows it.
    pub fn of(example: &Example, expected: &Expected, outcome: &Outcome) -> Actual {
        let mut all: Vec<String> = outcome.printed.lines().map(str::to_owned).collect();
        let printed_length = all.len();
        let is_load_value = outcome.values == ["T"]
            && (example.ends_with_load() || follows_load(&all, printed_length));
        let is_shown = expected.lines.last().is_some_and(|line| {
            ["T", "[..]"].contains(&line.text.trim()) || !example.ends_with_load()
        });
        if let (Some(wanted), [value]) = (&expected.unordered, &outcome.values[..]) {
            let value = squeeze_values(std::slice::from_ref(value)).concat();
            all.push(arranged_like(wanted, &value, |wanted, element| {
                Pattern::new(wanted).matches(element)
            }));
        } else if is_shown || !is_load_value {
            all.extend(show_values(&outcome.values).lines().map(str::to_owned));
        }
        let lines = significant(&all);
        let printed_count = lines.partition_point(|line| line.index < printed_length);
        Actual { all, lines, printed_count }
    }
}

pub fn texts(lines: &[Line]) -> Vec<String> {
    lines.iter().map(|line| line.text.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(text: &str) -> Vec<String> {
        texts(&significant(&text.lines().collect::<Vec<_>>()))
    }

    #[test]
    fn notices_timings_and_blanks_are_dropped() {
        let text = ";; Loading file a ...\n;;  Loaded file b\n\nReal time: 1.9E-5 sec.\n\
                    Space: 0 Bytes\nGC: 1, GC time: 0.01 sec.\n;;; note\n[3]> \n a  b  \nSpace: 3";
        assert_eq!(kept(text), [" a  b", "Space: 3"]);
    }

    #[test]
    fn only_the_lines_of_a_trace_lose_their_indentation() {
        assert_eq!(kept("  2. Trace: (F '1)\n  2. Step"), ["2. Trace: (F '1)", "  2. Step"]);
    }

    #[test]
    fn only_housekeeping_warnings_are_dropped() {
        let text =
            "WARNING: DEFUN/DEFMACRO:\n         redefining function F\n 0 1\nWARNING: low fuel";
        assert_eq!(kept(text), [" 0 1", "WARNING: low fuel"]);
    }
}
