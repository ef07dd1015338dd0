//! The stepper's past, which `:back` goes into.
//!
//! Nothing is undone or run again. The stepper keeps what it has shown, and what it would have
//! shown inside a form that was stepped over, so going back and then forward only shows it again.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use crate::data::error::diagnostic::Span;
use crate::data::heap::{Trace, Tracer, Value};

/// The oldest are forgotten when there are more than this.
const MOST_MOMENTS: usize = 20_000;

#[derive(Clone)]
pub struct Moment {
    pub level: usize,
    pub text: String,
    pub kind: Kind,
}

#[derive(Clone)]
pub enum Kind {
    /// A form is about to be evaluated. The surroundings have the variables' values of that time.
    Form {
        surroundings: Value,
        span: Option<Span>,
    },
    Call,
    Value,
}

#[derive(Default)]
pub struct Past {
    moments: RefCell<VecDeque<Moment>>,
    /// The number of the first of those. The numbers go on from one run to the next.
    first: Cell<usize>,
    /// The moments at which the user has stopped, on the way to where they are.
    stops: RefCell<Vec<usize>>,
}

// SAFETY: every value is updated.
unsafe impl Trace for Past {
    fn trace(&self, tracer: &mut Tracer) {
        for moment in self.moments.borrow_mut().iter_mut() {
            if let Kind::Form { surroundings, .. } = &mut moment.kind {
                tracer.update(surroundings);
            }
        }
    }
}

impl Past {
    /// Gives its number.
    pub fn add(&self, moment: Moment) -> usize {
        let mut moments = self.moments.borrow_mut();
        if moments.len() == MOST_MOMENTS {
            moments.pop_front();
            self.first.update(|first| first + 1);
        }
        moments.push_back(moment);
        self.first.get() + moments.len() - 1
    }

    pub fn get(&self, number: usize) -> Option<Moment> {
        self.moments.borrow().get(number.checked_sub(self.first.get())?).cloned()
    }

    pub fn note_stop(&self, number: usize) {
        self.stops.borrow_mut().push(number);
    }

    /// Takes back the last stop, unless it has been forgotten.
    pub fn take_stop(&self) -> Option<usize> {
        self.stops.borrow_mut().pop().filter(|number| *number >= self.first.get())
    }

    pub fn forget(&self) {
        self.first.update(|first| first + self.moments.take().len());
        self.stops.take();
    }
}
