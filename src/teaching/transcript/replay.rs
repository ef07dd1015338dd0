//! Runs examples in an interpreter whose console is the transcript.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use super::input::Answers;
pub use super::input::Trust;
use super::lines::{END_OF_INPUT, End, Expected};
use super::outcome::{Ending, Outcome, show_values};
use super::parse::{ERROR_MARK, Example};
use crate::analysis::render::Style;
use crate::data::error::Failure;
use crate::host::Console;
use crate::session::Session;
use crate::session::investigation::Investigator;

/// How long to run an example that was recorded as ending in Ctrl-C, and so may be endless.
const TIME_BEFORE_INTERRUPT: Duration = Duration::from_secs(2);

const MOST_SKIPPED_FORMS: usize = 100;

/// One interpreter, which keeps its definitions from example to example.
pub struct Replay {
    pub session: Session,
    screen: Rc<RefCell<Screen>>,
    output_limit: usize,
    trust: Trust,
}

impl Replay {
    /// `output_limit` is in bytes for each example. Call this on a large stack.
    pub fn new(
        output_limit: usize,
        trust: Trust,
        start: impl FnOnce(Recorder) -> Session,
    ) -> Replay {
        let screen = Rc::new(RefCell::new(Screen { limit: output_limit, ..Screen::default() }));
        let mut session = start(Recorder(Rc::clone(&screen)));
        session.set_load_verbose(true);
        Replay { session, screen, output_limit, trust }
    }

    pub fn run(&mut self, example: &Example, time_limit: Duration) -> Outcome {
        self.run_with(example, time_limit, Session::eval_at_prompt)
    }

    /// `evaluate` gives the printed values of each form.
    pub fn run_with(
        &mut self,
        example: &Example,
        time_limit: Duration,
        mut evaluate: impl FnMut(&mut Session, &str) -> Result<Vec<String>, Failure>,
    ) -> Outcome {
        let is_interrupted = Expected::of(example).end == End::Interrupt;
        let time_limit =
            if is_interrupted { time_limit.min(TIME_BEFORE_INTERRUPT) } else { time_limit };
        self.session.set_time_limit(Some(time_limit));
        // A hand-in's variables are not those that the transcript's author saw there.
        let is_inside = example.is_at_break && self.trust == Trust::Full;
        self.session.look_into_failed_call(is_inside);
        self.screen.replace(Screen {
            answers: Some(Answers::new(example, self.trust)),
            limit: self.output_limit,
            ..Screen::default()
        });
        let result = example.forms.iter().try_fold(Vec::new(), |earlier: Vec<String>, form| {
            if !earlier.is_empty() {
                self.screen.borrow_mut().show_on_own_line(&show_values(&earlier));
            }
            evaluate(&mut self.session, form)
        });
        let Screen { mut outcome, has_overflowed, .. } = self.screen.take();
        let is_error = |kind| matches!(&result, Err(Failure::Error(error)) if error.kind == kind);
        outcome.lacks_a_file = is_error("MissingSource");
        outcome.lacks_a_function = is_error("UndefinedFunction");
        outcome.missing_functions = self.session.take_missing_functions();
        outcome.ran_out_of_memory = is_error("OutOfMemory");
        outcome.needs_another_call =
            is_inside && example.is_from_dribble && is_error("UnboundVariable");
        outcome.ending = match result {
            _ if has_overflowed => Ending::OutputLimit,
            Ok(values) if values.iter().map(String::len).sum::<usize>() > self.output_limit => {
                Ending::OutputLimit
            }
            Ok(values) => {
                outcome.values = values;
                Ending::Returned
            }
            Err(failure) => Ending::from(failure),
        };
        outcome
    }

    /// How the last example ended, if that was in an error, with what can be found of its cause.
    pub fn explain_error(&self, investigator: &mut Investigator) -> Option<Ending> {
        let mut error = self.session.last_error()?;
        self.session.investigate(investigator, &mut error);
        Some(Ending::Error(Style::Plain.report(&error)))
    }
}

impl Outcome {
    /// Whether it is an error that the example does not show.
    pub fn is_unexpected_error(&self, example: &Example) -> bool {
        matches!(self.ending, Ending::Error(_)) && Expected::of(example).end != End::Error
    }
}

impl From<Failure> for Ending {
    fn from(failure: Failure) -> Ending {
        match failure {
            Failure::Error(diagnostic) => Ending::Error(Style::Plain.report(&diagnostic)),
            Failure::Exit(_) | Failure::Signal(..) => Ending::Exit,
            Failure::Interrupted(_) => Ending::Interrupted,
            Failure::TimeLimit(_) => Ending::TimeLimit,
            Failure::OutputClosed | Failure::OutputFailed(_) => Ending::OutputLimit,
        }
    }
}

/// What a terminal would show of the running example.
#[derive(Default)]
struct Screen {
    outcome: Outcome,
    answers: Option<Answers>,
    /// Where the output since the last answer starts.
    answered: usize,
    /// The number of finished lines before `answered`.
    answered_lines: usize,
    limit: usize,
    /// The bytes written since the start, or since the limit last stopped a form.
    written: usize,
    has_overflowed: bool,
    is_at_break_prompt: bool,
}

impl Screen {
    fn show(&mut self, text: &str) -> io::Result<()> {
        self.written += text.len();
        if self.written > self.limit {
            // A load may skip the form and go on, but nothing more is kept.
            (self.written, self.has_overflowed) = (0, true);
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        if !self.has_overflowed {
            self.outcome.printed.push_str(text);
        }
        Ok(())
    }

    fn end_line(&mut self) {
        if !self.outcome.printed.is_empty() && !self.outcome.printed.ends_with('\n') {
            self.outcome.printed.push('\n');
        }
    }

    fn show_on_own_line(&mut self, text: &str) {
        self.end_line();
        self.outcome.printed.extend([text, "\n"]);
    }

    fn type_answer(&mut self) -> io::Result<Option<String>> {
        if self.is_at_break_prompt {
            return self.show(":c\n").map(|()| Some(":c\n".into()));
        }
        let printed = &self.outcome.printed[self.answered..];
        let answer = self.answers.as_mut().and_then(|answers| answers.next(printed));
        self.outcome.ran_out_of_input |= answer.is_none();
        self.answered_lines += printed.matches('\n').count();
        self.outcome.answers.extend(answer.clone());
        self.outcome.typed_lines.push(self.answered_lines);
        self.show(&format!("{}\n", answer.as_deref().unwrap_or(END_OF_INPUT)))?;
        self.answered = self.outcome.printed.len();
        self.answered_lines += 1;
        Ok(answer.map(|answer| answer + "\n"))
    }
}

/// The console of a replay.
pub struct Recorder(Rc<RefCell<Screen>>);

impl Console for Recorder {
    fn write(&mut self, text: &str) -> io::Result<()> {
        self.0.borrow_mut().show(text)
    }

    fn write_error(&mut self, text: &str) -> io::Result<()> {
        let screen = &mut *self.0.borrow_mut();
        let is_report = text.starts_with(ERROR_MARK);
        if is_report && screen.outcome.skipped_forms.len() < MOST_SKIPPED_FORMS {
            screen.outcome.skipped_forms.push(text.to_owned());
        }
        if is_report || text.starts_with("WARNING: ") {
            screen.end_line();
        }
        screen.show(text)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn read_line(&mut self) -> io::Result<Option<String>> {
        self.0.borrow_mut().type_answer()
    }

    fn expect_form(&mut self, is_form: bool) {
        self.0.borrow_mut().is_at_break_prompt = is_form;
    }

    fn echoes_input(&self) -> bool {
        true
    }
}
