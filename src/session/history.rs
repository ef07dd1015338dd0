//! What a session has been asked to do, kept so that another can do the same.

use std::rc::Rc;

use super::{Outcome, Session};
use crate::data::error::diagnostic::Diagnostic;
use crate::data::error::{Failure, Result};
use crate::host::journal::{Inputs, Journal};
use crate::runtime::{Checkpoint, Vm};

/// A session whose history passes this many bytes gives it up, and its errors are not looked into.
const MOST_BYTES: usize = 64 << 20;
/// What an evaluation takes of those, besides its text and its inputs.
const EVALUATION_BYTES: usize = 256;

pub(super) struct History {
    pub journal: Journal,
    pub evaluations: Vec<Evaluation>,
    /// The last error, and how many evaluations it takes to come to it.
    pub last_error: Option<(Diagnostic, usize)>,
    bytes: usize,
}

type Action = Box<dyn Fn(&mut Session) -> Outcome>;

pub(super) struct Evaluation {
    pub action: Action,
    pub inputs: Rc<Inputs>,
    /// Whether Ctrl-C or a limit ended it, so that it may be endless.
    pub was_stopped: bool,
}

impl History {
    pub fn new(journal: Journal) -> History {
        History { journal, evaluations: Vec::new(), last_error: None, bytes: 0 }
    }
}

impl Session {
    /// Does an evaluation that a replay must do too. `bytes` is the size of the text that it holds.
    pub(super) fn run_and_remember<T>(
        &mut self,
        bytes: usize,
        work: impl Fn(&mut Vm, &Checkpoint) -> Result<T> + 'static,
    ) -> Outcome<T> {
        let Some(mut history) = self.history.take() else { return self.run(work) };
        history.journal.begin_evaluation();
        let outcome = self.run(&work);
        let inputs = history.journal.end_evaluation();
        history.bytes += EVALUATION_BYTES + bytes + inputs.bytes;
        history.evaluations.push(Evaluation {
            action: Box::new(move |session| session.run(&work).map(drop)),
            inputs: Rc::new(inputs),
            was_stopped: matches!(
                outcome,
                Err(Failure::Interrupted(_) | Failure::TimeLimit(_) | Failure::OutputClosed)
            ),
        });
        if let Err(Failure::Error(diagnostic)) = &outcome {
            history.last_error = Some(((**diagnostic).clone(), history.evaluations.len()));
        }
        self.history = (history.bytes <= MOST_BYTES).then_some(history);
        outcome
    }

    /// The same for a change of some setting.
    pub(super) fn configure(&mut self, change: impl Fn(&mut Vm) + 'static) {
        let _ = self.run_and_remember(0, move |vm, _| {
            change(vm);
            Ok(())
        });
    }
}
