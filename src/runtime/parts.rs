//! The state that the layers above keep in an interpreter, such as the terminal's streams.
//!
//! The VM does not know their types. A part that can hold values is a root, so they stay valid.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Vm;
use crate::data::heap::{Root, Trace};

#[derive(Default)]
pub(super) struct Parts(RefCell<FxHashMap<TypeId, Box<dyn Any>>>);

impl Parts {
    fn get_or_make<P: Clone + 'static>(&self, make: impl FnOnce() -> P) -> P {
        let mut parts = self.0.borrow_mut();
        let part = parts.entry(TypeId::of::<P>()).or_insert_with(|| Box::new(make()));
        part.downcast_ref::<P>().expect("each part is kept under its type").clone()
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
