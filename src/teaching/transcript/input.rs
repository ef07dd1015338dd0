//! Finds what was typed in a transcript, for a program that reads.
//!
//! A transcript does not mark its answers. While the program's output agrees with it, the answer
//! is whatever stands at the point that the output has reached. Once they differ, the next answer
//! is on the next line that looks like a prompt.

use serde::{Deserialize, Serialize};

use super::lines::{END_OF_INPUT, End, Expected, Line, significant, texts};
use super::parse::Example;
use super::pattern::{ANY_TEXT, Pattern, compile, places_after, shape};

const PROMPT_ENDINGS: [char; 5] = [':', '?', '>', ')', ']'];
/// What `play` prints after a prompt at which the input ended.
const GAME_ABANDONED: &str = "Game abandoned.";
/// A longer line is not searched for a prompt.
const LONGEST_PROMPT: usize = 400;

/// How far to believe a program that asks for input.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Trust {
    Full,
    /// Give it only what is plainly an answer, or it could read its expected output.
    AnswersOnly,
}

pub struct Answers {
    /// Those that are left, if the example knows what was typed.
    known: Option<std::vec::IntoIter<String>>,
    all: Vec<String>,
    lines: Vec<Line>,
    patterns: Vec<Pattern>,
    end: End,
    /// The first of `all` after the last answer.
    cursor: usize,
    /// The shapes of the prompts that the program has printed.
    prompts: Vec<String>,
    trust: Trust,
    form_reads: bool,
}

/// An answer, and which of all the lines it is on.
struct Found {
    index: usize,
    text: String,
}

impl Answers {
    pub fn new(example: &Example, trust: Trust) -> Answers {
        let Expected { lines, end, end_index, .. } = Expected::of(example);
        Answers {
            known: example.answers.clone().map(Vec::into_iter),
            all: example.expected[..end_index].to_vec(),
            patterns: compile(&texts(&lines)),
            lines,
            end,
            cursor: 0,
            prompts: Vec::new(),
            trust,
            form_reads: example.source().to_lowercase().contains("read"),
        }
    }

    /// The next answer, given what was printed since the last. `None` is the end of input.
    pub fn next(&mut self, printed: &str) -> Option<String> {
        if let Some(known) = &mut self.known {
            return known.next();
        }
        let (finished, prompt) = printed.rsplit_once('\n').unwrap_or(("", printed));
        let finished: Vec<&str> = finished.split('\n').collect();
        let output = texts(&significant(&finished));
        let found = if prompt.trim().is_empty() {
            let blank_lines = printed.lines().rev().take_while(|line| line.trim().is_empty());
            self.on_own_line(&output, blank_lines.count())?
        } else if self.trust == Trust::AnswersOnly && !is_plainly_a_prompt(prompt) {
            return None;
        } else {
            if !self.prompts.contains(&shape(prompt)) {
                self.prompts.push(shape(prompt));
            }
            self.in_step(&output, prompt).or_else(|| self.out_of_step(&output))?
        };
        let following = self.lines.iter().find(|line| line.index > found.index);
        let is_value = following.is_none() && self.end == End::Values;
        if is_value && self.trust == Trust::AnswersOnly {
            return None;
        }
        self.cursor = found.index + 1;
        let is_end = self.all[found.index].trim_end().ends_with(END_OF_INPUT)
            || found.text.is_empty() && following.is_none_or(|line| line.text == GAME_ABANDONED);
        (!is_end).then_some(found.text)
    }

    /// The first line that matters after the last answer.
    fn start(&self) -> usize {
        self.lines.partition_point(|line| line.index < self.cursor)
    }

    /// The lines that can come next if `output` agrees with the transcript, furthest first.
    fn places(&self, output: &[String]) -> impl Iterator<Item = usize> + use<> {
        let start = self.start();
        places_after(&self.patterns[start..], output).into_iter().rev().map(move |at| start + at)
    }

    fn in_step(&self, output: &[String], prompt: &str) -> Option<Found> {
        let label = prompt.trim_end();
        self.places(output).find_map(|place| {
            let line = self.lines.get(place)?;
            let rest = line.text.strip_prefix(label).or_else(|| {
                let matches = |&at: &usize| Pattern::new(&line.text[..at]).matches(label);
                Some(&line.text[splits(&line.text).rev().find(matches)?..])
            })?;
            let text = rest.strip_prefix(&prompt[label.len()..]).unwrap_or(rest.trim_start());
            Some(Found { index: line.index, text: text.to_owned() })
        })
    }

    fn out_of_step(&self, output: &[String]) -> Option<Found> {
        let rest = &self.lines[self.start()..];
        let printed_labels: Vec<String> =
            output.iter().filter_map(|line| Some(shape(split_at_any_prompt(line)?.0))).collect();
        let after_any_prompt = |line: &Line| {
            let (label, text) = split_at_any_prompt(&line.text)?;
            let is_output = printed_labels.contains(&shape(label)) || text.contains(ANY_TEXT);
            (!is_output).then(|| Found { index: line.index, text: text.to_owned() })
        };
        let after_known_prompt = |line: &Line| {
            let is_prompt = |&at: &usize| {
                self.prompts.contains(&shape(&line.text[..at].replace(ANY_TEXT, "0")))
            };
            let text = line.text[splits(&line.text).find(is_prompt)?..].trim_start();
            Some(Found { index: line.index, text: text.to_owned() })
        };
        // A request to try again comes straight after an answer, and may be new to this run.
        let retry = rest.first().filter(|_| self.cursor > 0);
        retry
            .and_then(|line| after_known_prompt(line).or_else(|| after_any_prompt(line)))
            .or_else(|| rest.iter().find_map(after_known_prompt))
            .or_else(|| rest.iter().find_map(after_any_prompt))
    }

    /// The answer to a read at the start of a line, after `blank_lines` that the program printed.
    fn on_own_line(&self, output: &[String], blank_lines: usize) -> Option<Found> {
        let start = self.start();
        let after_similar_line = || {
            let last = shape(output.last()?);
            Some(
                start
                    + 1
                    + self.lines[start..].iter().position(|line| shape(&line.text) == last)?,
            )
        };
        let place = self.places(output).next().or_else(after_similar_line);
        let place = place.unwrap_or(start + output.len());
        let previous = self.lines.get(place.wrapping_sub(1));
        let is_asked_for = previous.is_none_or(|line| {
            place > start && line.text.contains(char::is_lowercase)
                || line.text.ends_with([':', '?', '>'])
        });
        if self.trust == Trust::AnswersOnly && !is_asked_for && !self.form_reads {
            return None;
        }
        let line = self.lines.get(place).filter(|_| !self.patterns[place].is_any_lines())?;
        // More blank lines than the program printed were typed.
        let gap = previous.map_or(0, |line| line.index + 1).max(self.cursor) + blank_lines;
        let is_empty = |&index: &usize| ["", END_OF_INPUT].contains(&self.all[index].trim());
        Some(match (gap..line.index).find(is_empty) {
            Some(index) => Found { index, text: String::new() },
            None => Found { index: line.index, text: line.text.clone() },
        })
    }
}

fn is_plainly_a_prompt(text: &str) -> bool {
    text.trim_end().ends_with(PROMPT_ENDINGS) || text.contains(char::is_lowercase)
}

/// The places at which a prompt could end.
fn splits(line: &str) -> impl DoubleEndedIterator<Item = usize> {
    (1..=line.len().min(LONGEST_PROMPT)).filter(|&at| line.is_char_boundary(at))
}

/// Splits a line such as `Try again: 4` into its prompt and its answer.
fn split_at_any_prompt(line: &str) -> Option<(&str, &str)> {
    let end = [": ", "? ", "> "].iter().filter_map(|ending| line.rfind(ending)).max()?;
    let (label, answer) = line.split_at(end + 1);
    Some((label, answer.trim_start()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::teaching::transcript::parse::parse_text;

    /// The answers to a program that prints each of `outputs` and reads after each.
    fn answers(expected: &str, trust: Trust, outputs: &[&str]) -> Vec<String> {
        let transcript = parse_text(&format!("> (run)\n{expected}"));
        let mut answers = Answers::new(&transcript.examples[0], trust);
        outputs.iter().map(|output| answers.next(output).unwrap_or("<end>".into())).collect()
    }

    const GAME: &str = "|a|\n0 Your move: 2\n\n|b|\nMy move: \nScore: 5\n7 Your move: 9\n\n\
                        9 Illegal move, Try again: 1\n|c|\n14 Your move: 0\nI win.\n35";

    #[test]
    fn answers_are_what_follows_each_prompt() {
        let outputs = [
            "|a|\n0 Your move: ",
            "\n|b|\nMy move: \nScore: 5\n7 Your move: ",
            "\n9 Illegal move, Try again: ",
            "\n|c|\n14 Your move: ",
            "\n21 Your move: ",
        ];
        for trust in [Trust::Full, Trust::AnswersOnly] {
            assert_eq!(answers(GAME, trust, &outputs), ["2", "9", "1", "0", "<end>"]);
        }
    }

    #[test]
    fn answers_stay_in_order_when_the_game_goes_another_way() {
        let outputs =
            ["|z|\n1 Your move: ", "Score: 6\n8 Your move: ", "|y|\n99 Your move: ", "Full: "];
        assert_eq!(answers(GAME, Trust::Full, &outputs), ["2", "9", "1", "0"]);
    }

    #[test]
    fn answers_are_found_among_wildcards() {
        let expected = "...\n[..] Your move: 3\n...\n[..] Your move: 4\n...";
        let outputs = ["|a|\n0 Your move: ", "|b|\n587 Your move: "];
        assert_eq!(answers(expected, Trust::Full, &outputs), ["3", "4"]);
    }

    #[test]
    fn an_answer_may_have_its_own_line_and_may_be_empty() {
        let outputs = ["Name?\n", "Hello\n\n", ""];
        assert_eq!(
            answers("Name?\nab\nHello\n\n\ncd\nNIL", Trust::Full, &outputs),
            ["ab", "", "cd"]
        );
        assert_eq!(answers("Old\nName?\nab\nNIL", Trust::Full, &["Name?\n"]), ["ab"]);
    }

    #[test]
    fn the_end_of_input_can_be_recorded() {
        for expected in ["Move: ^D\nBye\n0", "Move: \nGame abandoned.\n0", "Move: \n*** - READ"] {
            assert_eq!(answers(expected, Trust::Full, &["Move: "]), ["<end>"]);
        }
    }

    #[test]
    fn a_hand_in_cannot_read_its_expected_output() {
        assert_eq!(answers("14", Trust::AnswersOnly, &["", "1"]), ["<end>", "<end>"]);
        assert_eq!(
            answers("===\n|X|\nNIL", Trust::AnswersOnly, &["", "", "|"]),
            ["===", "<end>", "<end>"]
        );
    }
}
