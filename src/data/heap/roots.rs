//! Roots: Rust data whose values the collector keeps alive and up to date.
//!
//! The heap has one list of them, and making a root is what puts it there, so none can be
//! forgotten. The packages, the table of source positions and the VM's parts are all roots.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::{Rc, Weak};

use super::{Heap, Tracer, Value};

/// Something that holds values from outside the heap.
///
/// # Safety
/// `trace` shows the tracer every value that will be read again. One that may move goes to
/// [`Tracer::update`], unless `forget_dead` sees to it.
pub unsafe trait Trace: 'static {
    fn trace(&self, tracer: &mut Tracer);

    /// For a root that holds values weakly, once everything that is alive has been traced.
    fn forget_dead(&self, _tracer: &Tracer) {}
}

// SAFETY: the one value is updated.
unsafe impl Trace for Cell<Value> {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        let mut value = self.get();
        tracer.update(&mut value);
        self.set(value);
    }
}

// SAFETY: every value is updated.
unsafe impl Trace for RefCell<Vec<Value>> {
    fn trace(&self, tracer: &mut Tracer) {
        self.borrow_mut().iter_mut().for_each(|value| tracer.update(value));
    }
}

/// Keeps the values in a `T` valid across any collection, until its last clone is dropped.
pub struct Root<T>(Rc<T>);

impl<T> Clone for Root<T> {
    fn clone(&self) -> Self {
        Root(Rc::clone(&self.0))
    }
}

impl<T> Deref for Root<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

#[derive(Default)]
pub(super) struct Roots(RefCell<Vec<Weak<dyn Trace>>>);

impl Roots {
    pub fn alive(&self) -> Vec<Rc<dyn Trace>> {
        let mut roots = self.0.borrow_mut();
        roots.retain(|root| root.strong_count() > 0);
        roots.iter().filter_map(Weak::upgrade).collect()
    }
}

impl Heap {
    pub fn root<T: Trace>(&self, holder: T) -> Root<T> {
        let (root, mut roots) = (Rc::new(holder), self.roots.0.borrow_mut());
        // Most roots are short-lived, and must not pile up between collections.
        while roots.pop_if(|last| last.strong_count() == 0).is_some() {}
        roots.push(Rc::<T>::downgrade(&root));
        Root(root)
    }
}
