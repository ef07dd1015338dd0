//! Calls of generic functions.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder};

use super::calls::Call;
use super::{Translator, routines};
use crate::data::heap::layout::{Kind, NO_VALUE, tag, word};
use crate::data::heap::{Handle, Value};
use crate::data::objects::generic::{Generic, Shortcut};

/// The most layouts that an accessor's call compares with.
const MOST_LAYOUTS: usize = 6;

impl Translator<'_> {
    pub(super) fn call_generic(&mut self, call: &Call, generic: Handle<Generic>) {
        self.assumptions.constants.add(generic.value());
        let (done, result) = self.junction();
        self.access_slot(call, generic, done);
        self.place_arguments(call);
        let count = call.arguments.len();
        let words = [
            self.constant(generic.value()),
            self.address_of(call.base),
            self.integer(count as i64),
        ];
        let method = self.call_routine(routines::select as _, &words);
        self.body.forget_words();
        let (is_answered, answer) =
            (self.is(method, NO_VALUE), self.load(self.registers, Self::offset_of(call.base)));
        self.divert(is_answered, true, done, &[answer.into()]);
        self.call_value(
            &Call { arguments: (call.base..).take(count).collect(), ..*call },
            method,
            done,
        );
        self.finish(call, result);
    }

    /// Goes to `done` if the call only reads or writes a slot of a class that it has met.
    fn access_slot(&mut self, call: &Call, generic: Handle<Generic>, done: Block) {
        let count = call.arguments.len();
        let slot = |(layout, shortcut)| match (shortcut, count) {
            (Shortcut::Read(index), 1) | (Shortcut::Write(index), 2) => Some((layout, index)),
            _ => None,
        };
        let slots: Vec<(Value, usize)> =
            generic.recent_shortcuts(count).filter_map(slot).take(MOST_LAYOUTS).collect();
        if slots.is_empty() {
            return;
        }
        let (new, object) = (self.read(call.arguments[0]), self.read(call.arguments[count - 1]));
        // Here a guard that fails only leads on to the whole dispatch.
        let (dispatch, outer_failure) = (self.block(), self.on_failed_guard);
        self.on_failed_guard = Some(dispatch);
        let version = self.address(&generic.version);
        let version = self.load(version, 0);
        let is_current = self.compare(IntCC::Equal, version, generic.version.get() as i64);
        self.guard(is_current);
        // The fields are the class, the layout and the vector of slots.
        self.require_object(object, Kind::Instance, 3);
        let [object_layout, storage] =
            [2, 3].map(|index| self.load(object, word(tag::OBJECT, index)));
        let (found, slot_index) = self.junction();
        for (layout, index) in slots {
            // If the layout were freed, another could be made at its address.
            self.assumptions.constants.add(layout);
            let is_this_layout = self.is(object_layout, layout);
            let index = self.constant(index.into());
            self.divert(is_this_layout, true, found, &[index.into()]);
        }
        self.ir.ins().jump(dispatch, &[]);

        self.open(found);
        let (place, offset) = self.element_of_vector(storage, slot_index);
        let value = if count == 1 { self.load(place, offset) } else { new };
        if count == 1 {
            let is_unbound = self.is(value, Value::UNBOUND);
            self.guard_against(is_unbound);
        } else {
            self.store(value, place, offset);
        }
        self.one_value();
        self.ir.ins().jump(done, &[value.into()]);
        self.open(dispatch);
        self.on_failed_guard = outer_failure;
    }
}
