//! What the objects that a picture can open are made of.

use serde::Serialize;

use crate::data::heap::Value;
use crate::data::objects::class::Class;
use crate::data::objects::layout::Object;
use crate::data::objects::table::Table;
use crate::runtime::Vm;

/// The most parts of one object that are looked at.
const MOST_PARTS: usize = 1000;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Build {
    /// Its parts are its car and its cdr.
    Cons,
    Array {
        dimensions: Vec<usize>,
    },
    /// A structure, or an instance of a class.
    Record {
        name: String,
        slots: Vec<String>,
    },
    /// Its parts are keys and values in turn.
    Table {
        count: usize,
    },
}

/// `None` for an object that is shown only as it prints, as a string is.
pub fn take_apart(vm: &Vm, value: Value) -> Option<(Build, Vec<Value>)> {
    let name = |symbol| vm.name_of(symbol).unwrap_or_default().to_owned();
    if value.is_cons() {
        return Some((Build::Cons, vec![value.car(), value.cdr()]));
    }
    if let Some(array) = value.as_array().filter(|_| value.as_string().is_none()) {
        let (dimensions, elements) = match value.as_vector() {
            Some(active) => (vec![active.len()], active),
            None => (array.dimensions().collect(), array.elements()),
        };
        return Some((Build::Array { dimensions }, elements.iter().take(MOST_PARTS).collect()));
    }
    if let Some(table) = value.foreign::<Table>() {
        let parts = table.entries().flat_map(<[Value; 2]>::from).take(MOST_PARTS).collect();
        return Some((Build::Table { count: table.len() }, parts));
    }
    let class = Class::of_instance(value)?;
    let (slots, parts) = match Object::of(value) {
        Some(object) => {
            let slots = object.layout.slots.iter().enumerate();
            slots.map(|(position, slot)| (name(slot.name), object.get(position))).unzip()
        }
        None => {
            let slots = class.slot_names.borrow().iter().map(|slot| name(*slot)).collect();
            (slots, value.as_instance()?.slots.values().collect())
        }
    };
    Some((Build::Record { name: name(class.name.get()), slots }, parts))
}

/// A new array or record that is built as `example` is, and has these parts.
pub fn rebuild(vm: &Vm, example: Value, build: &Build, parts: &[Value]) -> Value {
    match (build, example.as_instance(), Object::of(example)) {
        (Build::Array { dimensions }, ..) if dimensions.len() != 1 => {
            let size = dimensions.iter().product();
            let target =
                vm.vector_with(size, |index| parts.get(index).copied().unwrap_or_default());
            let shape = crate::data::heap::Shape {
                target,
                displacement: None,
                dimensions,
                fill_pointer: None,
                adjustable: false,
            };
            vm.array(&shape).into()
        }
        (_, Some(instance), Some(object)) => {
            vm.instance(instance.class.get(), &[object.layout.value(), vm.vector(parts)])
        }
        (_, Some(instance), None) => vm.instance(instance.class.get(), parts),
        _ => vm.vector(parts),
    }
}

/// The text of a part, which never comes from a method of the user's.
pub fn text_of(vm: &mut Vm, value: Value, width: usize) -> String {
    match value.bound() {
        Some(value) => crate::text::printer::brief(vm, value, width),
        None => "#<UNBOUND>".to_owned(),
    }
}
