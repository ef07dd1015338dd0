//! Walking and building lists.

use super::{Cons, Heap, Tracer, Value};

/// How a list ends.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ListEnd {
    Proper,
    /// In this atom, which is the whole object if that is not a list.
    Dotted(Value),
    Circular,
}

impl Value {
    /// The conses of a list, up to the first atom. Endless on a circular list.
    #[inline]
    pub fn conses(self) -> impl Iterator<Item = Cons> + Clone {
        let mut rest = self;
        std::iter::from_fn(move || rest.as_cons().inspect(|cons| rest = cons.cdr()))
    }

    /// The elements of a list, up to the first atom. Endless on a circular list.
    #[inline]
    pub fn items(self) -> impl Iterator<Item = Value> + Clone {
        self.conses().map(Cons::car)
    }

    /// What follows the first `count` conses, and NIL past the end.
    pub fn skip(self, count: usize) -> Value {
        (0..count).fold(self, |rest, _| rest.cdr())
    }

    /// The element at `index`, and NIL past the end.
    pub fn nth(self, index: usize) -> Value {
        self.skip(index).car()
    }

    /// Counts the conses and says how the list ends. Brent's method finds a cycle.
    #[inline]
    pub fn measure(self) -> (usize, ListEnd) {
        let (mut rest, mut length) = (self, 0usize);
        let (mut landmark, mut next_landmark) = (Value::NIL, 256);
        while let Some(cons) = rest.as_cons() {
            if rest == landmark {
                return (length, ListEnd::Circular);
            }
            if length == next_landmark {
                (landmark, next_landmark) = (rest, 2 * length);
            }
            (rest, length) = (cons.cdr(), length + 1);
        }
        (length, if rest.is_nil() { ListEnd::Proper } else { ListEnd::Dotted(rest) })
    }

    pub fn is_proper_list(self) -> bool {
        self.measure().1 == ListEnd::Proper
    }
}

/// Builds a list from front to back.
#[derive(Default)]
pub struct ListBuilder {
    head: Value,
    last: Option<Cons>,
}

impl ListBuilder {
    #[inline(always)]
    pub fn push(&mut self, heap: &Heap, item: Value) {
        let cons = heap.cons(item, Value::NIL);
        match self.last {
            Some(last) => last.set_cdr(cons),
            None => self.head = cons,
        }
        self.last = cons.as_cons();
    }

    pub fn trace(&mut self, tracer: &mut Tracer) {
        let mut last = self.last.map_or(Value::NIL, Value::from);
        tracer.update(&mut self.head);
        tracer.update(&mut last);
        self.last = last.as_cons();
    }

    pub fn last(&self) -> Option<Cons> {
        self.last
    }

    pub fn is_empty(&self) -> bool {
        self.last.is_none()
    }

    #[inline]
    pub fn finish(self) -> Value {
        self.head
    }

    /// Ends the list with `tail` in place of NIL.
    #[inline]
    pub fn finish_with(self, tail: Value) -> Value {
        self.last.map_or(tail, |last| {
            last.set_cdr(tail);
            self.head
        })
    }
}

impl Heap {
    #[inline]
    pub fn list(&self, items: &[Value]) -> Value {
        self.list_onto(items, Value::NIL)
    }

    #[inline]
    pub fn list_onto(&self, items: &[Value], tail: Value) -> Value {
        items.iter().rfold(tail, |rest, item| self.cons(*item, rest))
    }

    #[inline]
    pub fn list_of(&self, items: impl IntoIterator<Item = Value>) -> Value {
        let mut list = ListBuilder::default();
        items.into_iter().for_each(|item| list.push(self, item));
        list.finish()
    }
}
