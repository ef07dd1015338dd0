//! The state that the layers above keep in an interpreter, such as the terminal's streams.
//!
//! The VM does not know their types. A part that can hold values is a root, so they stay valid.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use super::Vm;
use crate::data::heap::{Root, Trace};

#[derive(Default)]
pub(super) struct Parts(RefCell<Vec<Box<dyn Any>>>);

impl Parts {
    fn get_or_make<P: Clone + 'static>(&self, make: impl FnOnce() -> P) -> P {
        let mut parts = self.0.borrow_mut();
        parts.iter().find_map(|part| part.downcast_ref().cloned()).unwrap_or_else(|| {
            let part = make();
            parts.push(Box::new(part.clone()));
            part
        })
    }
}

impl Vm {
    /// This interpreter's one `T`, which is made when it is first asked for.
    pub fn part<T: Trace + Default>(&self) -> Root<T> {
        self.parts.get_or_make(|| self.root(T::default()))
    }

    /// The same, for a `T` with nothing to trace. Values are not `Send`, so it can hold none.
    pub fn plain_part<T: Send + Default + 'static>(&self) -> Rc<T> {
        self.parts.get_or_make(Rc::default)
    }
}
