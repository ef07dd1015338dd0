//! Inheritance: the order of a class's superclasses, and the slots that they give it.

use std::cell::Cell;

use super::class::{Class, Metaclass};
use super::layout::{Layout, Slot};
use super::standard_classes::{find_class, standard_class};
use crate::data::Image;
use crate::data::error::{Fault, Result};
use crate::data::heap::{Handle, Value};

impl Handle<Class> {
    /// The present layout. It is worked out on demand, since a superclass may be defined late.
    #[inline]
    pub fn layout(self, image: &Image) -> Result<Handle<Layout>> {
        self.layout.get().map_or_else(|| self.finalize(image), Ok)
    }

    /// This class and all its superclasses, most specific first.
    pub fn precedence(self, image: &Image) -> Result<Vec<Value>> {
        let mut implied = Vec::new();
        if self.metaclass == Metaclass::Structure && self.superclasses.borrow().is_empty() {
            implied
                .extend(["STRUCTURE-OBJECT", "T"].map(|name| standard_class(image, name).value()));
        } else {
            self.layout(image)?;
        }
        Ok([&[self.value()], &self.ancestors.borrow()[..], &implied].concat())
    }

    /// Whether every superclass has been defined by now.
    pub fn is_complete(self, image: &Image) -> bool {
        self.layout.get().is_some() || self.lineage(image).is_ok()
    }

    /// Forgets what was inherited, and marks the present instances as due for an update.
    pub fn make_obsolete(self) {
        if let Some(layout) = self.layout.take() {
            layout.is_obsolete.set(true);
        }
        self.maker.take();
    }

    #[cold]
    fn finalize(self, image: &Image) -> Result<Handle<Layout>> {
        let order = self.linearize(image)?;
        let layout =
            image.foreign(Layout { slots: inherited_slots(&order), is_obsolete: Cell::new(false) });
        self.ancestors.replace(order[1..].iter().map(|class| class.value()).collect());
        self.slot_names.replace(layout.slots.iter().map(|slot| slot.name).collect());
        self.layout.set(Some(layout));
        Ok(layout)
    }

    fn parents(self, image: &Image) -> Result<Vec<Handle<Class>>> {
        let resolve = |parent: Value| {
            let class = parent.foreign().or_else(|| find_class(image, parent));
            class.ok_or_else(|| {
                Fault::UndefinedSuperclass { class: self.name.get(), parent }.raise()
            })
        };
        self.superclasses.borrow().iter().copied().map(resolve).collect()
    }

    /// For this class and each superclass, a list of it and then its direct superclasses.
    fn lineage(self, image: &Image) -> Result<Vec<Vec<Handle<Class>>>> {
        let (mut lineage, mut pending) = (Vec::<Vec<_>>::new(), vec![self]);
        while let Some(class) = pending.pop() {
            if !lineage.iter().any(|chain| chain[0] == class) {
                let parents = class.parents(image)?;
                pending.extend(&parents);
                lineage.push([vec![class], parents].concat());
            }
        }
        Ok(lineage)
    }

    /// The class precedence list, by the topological sort of CLHS 4.3.5.
    fn linearize(self, image: &Image) -> Result<Vec<Handle<Class>>> {
        let lineage = self.lineage(image)?;
        let mut constraints: Vec<_> = lineage.iter().flat_map(|chain| chain.windows(2)).collect();
        let mut placed: Vec<&Vec<Handle<Class>>> = Vec::new();
        let mut order = Vec::new();
        while order.len() < lineage.len() {
            // Of the classes that may come next, the parent of the latest one placed wins.
            let candidates = placed.iter().rev().flat_map(|chain| &chain[1..]).chain([&self]);
            let is_free = |class: &&Handle<Class>| {
                !constraints.iter().any(|pair| pair[1] == **class) && !order.contains(*class)
            };
            let Some(&next) = { candidates }.find(is_free) else {
                return Err(Fault::ConflictingSuperclasses { class: self.name.get() }.raise());
            };
            constraints.retain(|pair| pair[0] != next);
            placed.extend(lineage.iter().find(|chain| chain[0] == next));
            order.push(next);
        }
        Ok(order)
    }
}

/// Merges the slots of the same name. Inherited slots come first, as in CLISP.
fn inherited_slots(order: &[Handle<Class>]) -> Vec<Slot> {
    let mut slots: Vec<Slot> = Vec::new();
    for class in order.iter().rev() {
        for direct in class.direct_slots.borrow().iter() {
            let Some(slot) = slots.iter_mut().find(|slot| slot.name == direct.name) else {
                slots.push(direct.clone());
                continue;
            };
            slot.initargs.retain(|initarg| !direct.initargs.contains(initarg));
            slot.initargs.extend(&direct.initargs);
            slot.shared.set(direct.shared.get());
            slot.initializer
                .set(direct.initializer.get().non_nil().unwrap_or(slot.initializer.get()));
        }
    }
    slots
}
