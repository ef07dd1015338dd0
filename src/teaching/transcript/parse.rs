//! Splits the text of a session into examples and comments.

use super::clisp;
use serde::{Deserialize, Serialize};

use crate::text::syntax::{self, FormFinder, SyntaxNode};

/// How the report of an error begins.
pub const ERROR_MARK: &str = "*** - ";
const COMMENT_MARK: &str = ";;;";
const DRIBBLE_MARK: &str = ";; Dribble of";

/// Commands of CLISP's debugger that are not keywords.
const DEBUGGER_WORDS: &[&str] = &[
    "?",
    "abort",
    "backtrace",
    "bottom",
    "continue",
    "down",
    "error",
    "help",
    "inspect",
    "mode",
    "quit",
    "redo",
    "reset",
    "return",
    "top",
    "unwind",
    "up",
    "where",
];

/// Commands that our prompt takes outside a debugger too.
const PROMPT_COMMANDS: &[&str] = &[
    ":a",
    ":abort",
    ":backtrace",
    ":break",
    ":bt",
    ":c",
    ":continue",
    ":debug",
    ":doc",
    ":locals",
    ":profile",
    ":unbreak",
    ":h",
    ":help",
    ":q",
    ":quit",
    ":r1",
    ":r2",
    ":r3",
];

/// Forms that manage the recording, and are not part of it.
const SESSION_OPERATORS: &[&str] = &["dribble", "exit", "quit", "bye"];

#[derive(Debug, Default)]
pub struct Transcript {
    pub examples: Vec<Example>,
    pub comments: Vec<Comment>,
    /// The lines that would be comments if they had three semicolons in column 0.
    pub near_comments: Vec<Comment>,
}

/// What was typed at one prompt, and what followed it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Example {
    /// The line of the file on which the first form starts, from 1.
    pub line: usize,
    pub forms: Vec<String>,
    /// The lines up to the next prompt, as they stand.
    pub expected: Vec<String>,
    /// How many lines of the file come before `expected`.
    pub expected_offset: usize,
    pub is_from_dribble: bool,
    /// Whether it was typed at a `Break` prompt, where it could see the failed call.
    pub is_at_break: bool,
    /// What was typed for it to read, where a right program's run has shown that.
    pub answers: Option<Vec<String>>,
}

#[derive(Debug)]
pub struct Comment {
    pub line: usize,
    /// What follows the semicolons.
    pub text: String,
}

#[derive(Debug, thiserror::Error)]
#[error("the form that starts here is never closed")]
pub struct UnclosedForm {
    pub line: usize,
}

impl Example {
    /// An example that expects nothing, and so has nothing to type.
    pub fn of_form(form: &str) -> Example {
        Example { forms: vec![form.to_owned()], ..Example::default() }
    }

    pub fn source(&self) -> String {
        self.forms.join(" ")
    }

    /// Whether the value shown is that of a call to `load`.
    pub fn ends_with_load(&self) -> bool {
        // Marking asks this of every random case, and most can be told without a tree.
        self.forms.iter().any(|form| form.to_ascii_lowercase().contains("load"))
            && self.syntax().last().is_some_and(|form| form.operator() == "load")
    }

    /// Its forms, as syntax trees.
    pub fn syntax(&self) -> impl Iterator<Item = SyntaxNode> {
        self.forms.iter().flat_map(|form| syntax::parse(form).elements())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Prompt {
    Plain,
    Numbered,
    Break,
    /// The stepper's, or one inside a failed call. What is typed there needs that call.
    Inside,
}

/// The prompt that starts a line, and what was typed after it.
pub fn split_prompt(line: &str) -> Option<(Prompt, &str)> {
    if let Some(typed) = line.strip_prefix('>') {
        let is_prompt = typed.chars().next().is_none_or(char::is_whitespace);
        return is_prompt.then(|| (Prompt::Plain, typed.trim_start()));
    }
    let (prompt, rest) = match line.split_once(' ') {
        Some(("Break", rest)) => (Prompt::Break, skip_digits(rest)?.strip_prefix(' ')?),
        Some(("Step" | "Debug", rest)) => (Prompt::Inside, skip_digits(rest)?.strip_prefix(' ')?),
        _ => (Prompt::Numbered, line),
    };
    // Outside CL-USER, the prompt names the current package.
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_uppercase() || c == '-');
    let typed = skip_digits(rest.strip_prefix('[')?)?.strip_prefix("]>")?;
    Some((prompt, typed.trim_start()))
}

pub fn is_comment(line: &str) -> bool {
    line.starts_with(COMMENT_MARK)
}

/// Parses `lines`, which have `offset` lines of their file before them.
pub fn parse(lines: &[&str], offset: usize) -> Result<Transcript, UnclosedForm> {
    let in_dribble = dribble_lines(lines);
    let mut parser =
        Parser { lines, offset, in_dribble, next: 0, transcript: Transcript::default() };
    parser.read_output(0);
    while let Some((prompt, typed)) = parser.prompt_at(parser.next) {
        parser.read_example(prompt, typed)?;
    }
    Ok(parser.transcript)
}

struct Parser<'a> {
    lines: &'a [&'a str],
    offset: usize,
    in_dribble: Vec<bool>,
    next: usize,
    transcript: Transcript,
}

impl<'a> Parser<'a> {
    fn prompt_at(&self, index: usize) -> Option<(Prompt, &'a str)> {
        let (prompt, typed) = split_prompt(self.lines.get(index)?)?;
        // A dribble's own prompts are numbered, so there a plain one was printed by the program.
        let is_printed =
            prompt == Prompt::Plain && self.in_dribble[index] && !is_comment(self.lines[index - 1]);
        (!is_printed).then_some((prompt, typed))
    }

    fn read_example(&mut self, prompt: Prompt, typed: &'a str) -> Result<(), UnclosedForm> {
        let is_from_dribble = self.in_dribble[self.next];
        let (line, forms) = self.read_forms(typed)?;
        let start = self.next;
        self.read_output(forms.len().saturating_sub(1));
        // The heading of a dribble below it is not the example's output.
        let shown = &self.lines[start..self.next];
        let expected = shown
            .split(|line| line.starts_with(DRIBBLE_MARK) && !is_from_dribble)
            .next()
            .unwrap_or(shown);
        let is_example = match forms.as_slice() {
            [] => false,
            [form] if is_session_command(form) => false,
            [first, ..] => !is_debugger_command(prompt, first, expected),
        };
        if is_example {
            self.transcript.examples.push(Example {
                line,
                forms,
                expected: expected.iter().map(|line| line.to_string()).collect(),
                expected_offset: self.offset + start,
                is_from_dribble,
                is_at_break: prompt == Prompt::Break,
                answers: None,
            });
        }
        Ok(())
    }

    /// Reads the lines typed at a prompt. Returns the number of the first with a form on it.
    fn read_forms(&mut self, mut typed: &'a str) -> Result<(usize, Vec<String>), UnclosedForm> {
        while syntax::is_blank(typed) || typed == clisp::TOP_LEVEL_HELP {
            self.note_comment(typed);
            self.next +=
                if typed == clisp::TOP_LEVEL_HELP { clisp::TOP_LEVEL_HELP_LENGTH } else { 1 };
            self.next = self.next.min(self.lines.len());
            self.next += clisp::help_length(&self.lines[self.next..]);
            if self.typing_ends(false) {
                return Ok((0, Vec::new()));
            }
            typed = self.lines[self.next];
        }
        let line = self.offset + self.next + 1;
        let mut text = format!("{typed}\n");
        let mut finder = FormFinder::default();
        let (mut forms, mut taken) = (Vec::new(), 0);
        loop {
            self.next += 1;
            while let Some(range) = finder.find(&text[taken..]) {
                let form = &text[taken..][range.clone()];
                // A spare closing parenthesis is harmless at the prompt.
                if form != ")" {
                    forms.push(form.to_owned());
                }
                taken += range.end;
                finder = FormFinder::default();
            }
            if finder.is_blank() {
                return Ok((line, forms));
            }
            self.next += clisp::help_length(&self.lines[self.next..]);
            if self.typing_ends(finder.ends_in_text()) {
                // If an error cut the typing short, the broken form gives an error again.
                let is_cut_short = self.lines.get(self.next).is_some_and(|next| is_error(next));
                return if is_cut_short {
                    Ok((line, vec![text]))
                } else {
                    Err(UnclosedForm { line })
                };
            }
            text.extend([self.lines[self.next], "\n"]);
        }
    }

    /// Whether the next line cannot be a continuation of what has been typed.
    fn typing_ends(&self, is_in_string: bool) -> bool {
        let Some(line) = self.lines.get(self.next) else { return true };
        match self.prompt_at(self.next) {
            Some((Prompt::Plain, _)) => !is_in_string,
            Some(_) => true,
            None => is_error(line),
        }
    }

    /// Moves to the next example. Each further form on one typed line gets an empty prompt.
    fn read_output(&mut self, mut empty_prompts: usize) {
        while let Some(line) = self.lines.get(self.next) {
            match self.prompt_at(self.next) {
                Some((_, "")) if empty_prompts > 0 => empty_prompts -= 1,
                Some(_) => return,
                None => self.note_comment(line),
            }
            self.next += 1;
        }
    }

    fn note_comment(&mut self, line: &str) {
        let comments = if is_comment(line) {
            &mut self.transcript.comments
        } else if line.trim_start().starts_with([';', '@']) {
            &mut self.transcript.near_comments
        } else {
            return;
        };
        let text = line.trim_start().trim_start_matches(';').trim().to_owned();
        comments.push(Comment { line: self.offset + self.next + 1, text });
    }
}

/// For each line, whether it is inside a dribble that still has its numbered prompts.
fn dribble_lines(lines: &[&str]) -> Vec<bool> {
    let is_numbered = |line: &&str| matches!(split_prompt(line), Some((Prompt::Numbered, _)));
    let has_numbers = lines.iter().any(is_numbered);
    let mut inside = false;
    let step = |line: &&str| {
        if line.starts_with(DRIBBLE_MARK) {
            inside = has_numbers && !line.contains("finished");
        }
        inside
    };
    lines.iter().map(step).collect()
}

fn is_error(line: &str) -> bool {
    line.starts_with(ERROR_MARK) || line.starts_with("** - ")
}

fn is_debugger_command(prompt: Prompt, form: &str, output: &[&str]) -> bool {
    if prompt == Prompt::Inside {
        return true;
    }
    if form.starts_with(':') {
        // A keyword that is not a command evaluates to itself.
        let first_output = output.iter().map(|line| line.trim()).find(|line| !line.is_empty());
        let is_value = first_output.is_some_and(|line| line.starts_with(':'));
        let is_ours = PROMPT_COMMANDS.contains(&&*form.to_lowercase());
        return !is_value && (prompt == Prompt::Break || is_ours);
    }
    prompt == Prompt::Break && DEBUGGER_WORDS.contains(&&*form.to_lowercase())
}

fn is_session_command(text: &str) -> bool {
    syntax::parse(text).elements().any(|form| SESSION_OPERATORS.contains(&&*form.operator()))
}

fn skip_digits(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    (rest.len() < text.len()).then_some(rest)
}

#[cfg(test)]
pub(crate) fn parse_text(text: &str) -> Transcript {
    parse(&text.lines().collect::<Vec<_>>(), 0).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sources(text: &str) -> Vec<String> {
        parse_text(text).examples.iter().map(Example::source).collect()
    }

    #[test]
    fn every_kind_of_prompt_starts_an_example() {
        let text = "banner\n> 1\n1\n[12]> 2\n2\nBreak 1 [13]> 3\n3\nGAME[14]> 4\n4\n>= 5";
        assert_eq!(sources(text), ["1", "2", "3", "4"]);
    }

    #[test]
    fn a_form_spans_lines_and_its_output_follows() {
        let example = &parse_text(";;; title\n> (list 1\n\n;;; inner\n 2)\n(1 2)\n> 3").examples[0];
        assert_eq!((example.line, example.expected_offset), (2, 5));
        assert_eq!(example.expected, ["(1 2)"]);
    }

    #[test]
    fn a_string_may_hold_a_prompt() {
        assert_eq!(sources("> \"a\n> b\"\n"), ["\"a\n> b\""]);
    }

    #[test]
    fn forms_on_one_line_share_an_example() {
        let transcript =
            parse_text("[2]> (+ 1 2) (+ 3 4)\n3\n[3]> \n7\n[4]> \n; note\n5 ; five\n5");
        assert_eq!(transcript.examples[0].forms, ["(+ 1 2)", "(+ 3 4)"]);
        assert_eq!(transcript.examples[0].expected, ["3", "[3]> ", "7"]);
        assert_eq!((transcript.examples[1].line, transcript.examples[1].source()), (7, "5".into()));
    }

    #[test]
    fn a_spare_parenthesis_and_its_error_are_no_example() {
        assert_eq!(sources("[1]> (f 1))\n2\n[2]> \n*** - READ from\n[3]> 4\n4"), ["(f 1)", "4"]);
    }

    #[test]
    fn debugger_commands_and_dribble_calls_are_no_examples() {
        let text = "Break 1 [2]> :r1\nUse instead> 5\nBreak 1 [2]> abort\n[3]> :q\n> :a\n:A\n\
                    > help\n[4]> (dribble)\n[5]> (ext:exit)";
        assert_eq!(sources(text), [":a", "help"]);
    }

    #[test]
    fn what_is_typed_inside_a_call_is_no_example() {
        let text = "[1]> (step (f))\nStep 1 [1]> :s\nStep 2 [1]> n\n3\n[2]> :debug 1\n\
                    Debug 1 [1]> n\n3\n[3]> :doc car\n  (car list)\n[4]> 4";
        assert_eq!(sources(text), ["(step (f))", "4"]);
    }

    #[test]
    fn in_a_dribble_a_plain_prompt_is_the_programs_own() {
        let text = ";; Dribble of X started on\n[2]> (ask)\n> 5\n5\n;; Dribble of X finished\n> 6";
        assert_eq!(sources(text), ["(ask)", "6"]);
    }

    #[test]
    fn an_unclosed_form_is_reported_where_it_starts() {
        assert_eq!(parse(&["> 1", "1", "> (list 1", "(1)", "> 2)"], 10).unwrap_err().line, 13);
    }
}
