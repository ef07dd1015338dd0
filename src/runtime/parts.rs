//! The state that the layers above keep in an interpreter, such as the terminal's streams.
//!
//! The VM does not know their types. Each part is a root, so the values in it stay valid.

use std::any::Any;
use std::cell::RefCell;

use super::Vm;
use crate::data::heap::{Root, Trace};

#[derive(Default)]
pub(super) struct Parts(RefCell<Vec<Box<dyn Any>>>);

impl Vm {
    /// This interpreter's one `T`, which is made when it is first asked for.
    pub fn part<T: Trace + Default>(&self) -> Root<T> {
        let mut parts = self.parts.0.borrow_mut();
        parts.iter().find_map(|part| part.downcast_ref().cloned()).unwrap_or_else(|| {
            let part = self.root(T::default());
            parts.push(Box::new(part.clone()));
            part
        })
    }
}
