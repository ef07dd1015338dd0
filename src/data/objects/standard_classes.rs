//! The classes that the standard defines, and the class of any object.
//!
//! Each is made from its row of a table when it is first asked for, so start-up
//! pays for none of them.

use std::cell::Cell;

use super::class::{Class, Metaclass};
use super::layout::Slot;

use crate::data::Image;
use crate::data::heap::{ElementType, Handle, Kind, Value, sym};

/// A name, the direct superclasses, and the slots. The slot `%NAME` has the initarg `:NAME`.
type Row = (&'static str, &'static str, &'static str);

const BUILT_IN: &[Row] = &[
    ("T", "", ""),
    ("NUMBER", "T", ""),
    ("COMPLEX", "NUMBER", ""),
    ("REAL", "NUMBER", ""),
    ("FLOAT", "REAL", ""),
    ("RATIONAL", "REAL", ""),
    ("RATIO", "RATIONAL", ""),
    ("INTEGER", "RATIONAL", ""),
    ("CHARACTER", "T", ""),
    ("SYMBOL", "T", ""),
    ("SEQUENCE", "T", ""),
    ("LIST", "SEQUENCE", ""),
    ("CONS", "LIST", ""),
    ("NULL", "SYMBOL LIST", ""),
    ("ARRAY", "T", ""),
    ("VECTOR", "ARRAY SEQUENCE", ""),
    ("STRING", "VECTOR", ""),
    ("BIT-VECTOR", "VECTOR", ""),
    ("FUNCTION", "T", ""),
    ("HASH-TABLE", "T", ""),
    ("PACKAGE", "T", ""),
    ("PATHNAME", "T", ""),
    ("LOGICAL-PATHNAME", "PATHNAME", ""),
    ("RANDOM-STATE", "T", ""),
    ("READTABLE", "T", ""),
    ("STREAM", "T", ""),
    ("BROADCAST-STREAM", "STREAM", ""),
    ("CONCATENATED-STREAM", "STREAM", ""),
    ("ECHO-STREAM", "STREAM", ""),
    ("FILE-STREAM", "STREAM", ""),
    ("STRING-STREAM", "STREAM", ""),
    ("SYNONYM-STREAM", "STREAM", ""),
    ("TWO-WAY-STREAM", "STREAM", ""),
    ("RESTART", "T", "NAME FUNCTION REPORT INTERACTIVE TEST"),
];

const STRUCTURE: &[Row] = &[("STRUCTURE-OBJECT", "T", "")];

const STANDARD: &[Row] = &[
    ("STANDARD-OBJECT", "T", ""),
    ("CLASS", "STANDARD-OBJECT", ""),
    ("BUILT-IN-CLASS", "CLASS", ""),
    ("STANDARD-CLASS", "CLASS", ""),
    ("STRUCTURE-CLASS", "CLASS", ""),
    ("GENERIC-FUNCTION", "FUNCTION STANDARD-OBJECT", ""),
    (
        "STANDARD-GENERIC-FUNCTION",
        "GENERIC-FUNCTION",
        "NAME LAMBDA-LIST METHODS INDEX INITIAL-METHODS COMBINATION ORDER",
    ),
    ("METHOD", "STANDARD-OBJECT", ""),
    (
        "STANDARD-METHOD",
        "METHOD",
        "GENERIC QUALIFIERS SPECIALIZERS LAMBDA-LIST FACTORY SLOT DEFAULT",
    ),
    ("METHOD-COMBINATION", "STANDARD-OBJECT", ""),
    ("CONDITION", "STANDARD-OBJECT", ""),
    ("SIMPLE-CONDITION", "CONDITION", "FORMAT-CONTROL FORMAT-ARGUMENTS"),
    ("WARNING", "CONDITION", ""),
    ("SIMPLE-WARNING", "SIMPLE-CONDITION WARNING", ""),
    ("STYLE-WARNING", "WARNING", ""),
    ("SERIOUS-CONDITION", "CONDITION", ""),
    ("STORAGE-CONDITION", "SERIOUS-CONDITION", ""),
    ("SIMPLE-STORAGE-CONDITION", "SIMPLE-CONDITION STORAGE-CONDITION", ""),
    ("ERROR", "SERIOUS-CONDITION", ""),
    ("SIMPLE-ERROR", "SIMPLE-CONDITION ERROR", ""),
    ("TYPE-ERROR", "ERROR", "DATUM EXPECTED-TYPE"),
    ("SIMPLE-TYPE-ERROR", "SIMPLE-CONDITION TYPE-ERROR", ""),
    ("ARITHMETIC-ERROR", "ERROR", "OPERATION OPERANDS"),
    ("DIVISION-BY-ZERO", "ARITHMETIC-ERROR", ""),
    ("FLOATING-POINT-INEXACT", "ARITHMETIC-ERROR", ""),
    ("FLOATING-POINT-INVALID-OPERATION", "ARITHMETIC-ERROR", ""),
    ("FLOATING-POINT-OVERFLOW", "ARITHMETIC-ERROR", ""),
    ("FLOATING-POINT-UNDERFLOW", "ARITHMETIC-ERROR", ""),
    ("CELL-ERROR", "ERROR", "NAME"),
    ("UNBOUND-SLOT", "CELL-ERROR", "INSTANCE"),
    ("UNBOUND-VARIABLE", "CELL-ERROR", ""),
    ("UNDEFINED-FUNCTION", "CELL-ERROR", ""),
    ("CONTROL-ERROR", "ERROR", ""),
    ("FILE-ERROR", "ERROR", "PATHNAME"),
    ("PACKAGE-ERROR", "ERROR", "PACKAGE"),
    ("PARSE-ERROR", "ERROR", ""),
    ("PRINT-NOT-READABLE", "ERROR", "OBJECT"),
    ("PROGRAM-ERROR", "ERROR", ""),
    ("STREAM-ERROR", "ERROR", "STREAM"),
    ("END-OF-FILE", "STREAM-ERROR", ""),
    ("READER-ERROR", "PARSE-ERROR STREAM-ERROR", ""),
];

/// The class that a value names, if it is a symbol.
#[inline]
pub fn find_class(image: &Image, name: Value) -> Option<Handle<Class>> {
    name.is_symbol().then(|| Class::named(image, name).or_else(|| library_class(image, name)))?
}

/// The class in a row of the tables, whatever the user has defined under its name.
///
/// # Panics
/// If there is no such row.
pub fn standard_class(image: &Image, name: &str) -> Handle<Class> {
    library_class(image, image.system_symbol(name)).expect("the class is in a table")
}

fn library_class(image: &Image, name: Value) -> Option<Handle<Class>> {
    if let Some(class) = image.property(name, sym::BUILTIN).and_then(Value::foreign) {
        return Some(class);
    }
    let text = image.name_of(name).filter(|_| image.is_library_symbol(name))?;
    let (metaclass, parents, slots) = describe(text)?;
    let class = image.foreign(Class::new(name, metaclass));
    class
        .superclasses
        .replace(parents.iter().map(|parent| standard_class(image, parent).value()).collect());
    class
        .direct_slots
        .replace(slots.split_whitespace().map(|slot| library_slot(image, slot)).collect());
    class.layout(image).ok()?;
    image.set_property(name, sym::BUILTIN, class.value());
    Some(class)
}

/// Besides the rows, each standard error has a `SIMPLE-` subclass that carries a message.
fn describe(name: &str) -> Option<(Metaclass, Vec<&'static str>, &'static str)> {
    let row = |table: &[Row], name: &str| table.iter().copied().find(|row| row.0 == name);
    let tables = [
        (Metaclass::Standard, STANDARD),
        (Metaclass::BuiltIn, BUILT_IN),
        (Metaclass::Structure, STRUCTURE),
    ];
    match tables.into_iter().find_map(|(metaclass, table)| Some((metaclass, row(table, name)?))) {
        Some((metaclass, (_, parents, slots))) => {
            Some((metaclass, parents.split_whitespace().collect(), slots))
        }
        None => {
            let (error, ..) = row(STANDARD, name.strip_prefix("SIMPLE-")?)
                .filter(|row| row.1.ends_with("ERROR"))?;
            Some((Metaclass::Standard, vec!["SIMPLE-ERROR", error], ""))
        }
    }
}

fn library_slot(image: &Image, name: &str) -> Slot {
    Slot {
        name: image.system_symbol(&format!("%{name}")),
        initargs: vec![image.keyword(name)],
        initializer: Cell::new(image.list(&[Value::NIL])),
        shared: Cell::default(),
    }
}

/// Every class in the tables.
pub fn standard_classes(image: &Image) -> impl Iterator<Item = Handle<Class>> {
    [BUILT_IN, STRUCTURE, STANDARD].into_iter().flatten().map(|row| standard_class(image, row.0))
}

#[inline]
pub fn class_of(image: &Image, value: Value) -> Handle<Class> {
    Class::of_instance(value).unwrap_or_else(|| standard_class(image, Kind::of(value).class_name()))
}

impl Kind {
    #[inline]
    pub fn of(value: Value) -> Kind {
        if value.is_fixnum() {
            Kind::Integer
        } else if value.is_cons() {
            Kind::Cons
        } else if value.is_symbol() {
            if value.is_nil() { Kind::Null } else { Kind::Symbol }
        } else if value.as_char().is_some() {
            Kind::Character
        } else if value.is_function() {
            value.as_closure().map_or(Kind::Function, |closure| Kind::of(closure.function))
        } else if let Some(array) = value.as_array() {
            match (array.rank(), array.element_type()) {
                (1, ElementType::Character) => Kind::String,
                (1, ElementType::Bit) => Kind::BitVector,
                (1, _) => Kind::Vector,
                _ => Kind::Array,
            }
        } else if value.is_foreign() {
            value.foreign_kind()
        } else if value.is_number() {
            if value.is_integer() { Kind::Integer } else { Kind::Float }
        } else {
            Kind::Other
        }
    }

    pub fn code(self) -> Value {
        Value::fixnum(self as i64)
    }
}
