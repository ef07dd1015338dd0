//! The classes that the standard defines, and the class of any object.
//!
//! Each is made from its row of a table when it is first asked for, so start-up
//! pays for none of them.

use std::cell::Cell;

use super::class::{Class, Metaclass};
use super::layout::Slot;
use super::package::Package;
use super::table::Table;
use crate::data::heap::{ElementType, Handle, Value, sym};
use crate::data::number::Number;
use crate::runtime::Vm;
use crate::stdlib::numbers::random::RandomState;
use crate::text::reader::readtable::Readtable;
use crate::text::streams::{Pathname, Stream};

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
        "NAME LAMBDA-LIST METHODS INITIAL-METHODS COMBINATION ORDER",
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
pub fn find_class(vm: &Vm, name: Value) -> Option<Handle<Class>> {
    name.is_symbol().then(|| Class::named(vm, name).or_else(|| library_class(vm, name)))?
}

/// The class in a row of the tables, whatever the user has defined under its name.
///
/// # Panics
/// If there is no such row.
pub fn standard_class(vm: &Vm, name: &str) -> Handle<Class> {
    library_class(vm, vm.system_symbol(name)).expect("the class is in a table")
}

fn library_class(vm: &Vm, name: Value) -> Option<Handle<Class>> {
    if let Some(class) = vm.property(name, sym::BUILTIN).and_then(Value::foreign) {
        return Some(class);
    }
    let text = vm.name_of(name).filter(|_| vm.is_library_symbol(name))?;
    let (metaclass, parents, slots) = describe(text)?;
    let class = vm.foreign(Class::new(name, metaclass));
    class
        .superclasses
        .replace(parents.iter().map(|parent| standard_class(vm, parent).value()).collect());
    class
        .direct_slots
        .replace(slots.split_whitespace().map(|slot| library_slot(vm, slot)).collect());
    class.layout(vm).ok()?;
    vm.set_property(name, sym::BUILTIN, class.value());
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

fn library_slot(vm: &Vm, name: &str) -> Slot {
    Slot {
        name: vm.system_symbol(&format!("%{name}")),
        initargs: vec![vm.keyword(name)],
        initializer: Cell::new(vm.list(&[Value::NIL])),
        shared: Cell::default(),
    }
}

/// Every class in the tables.
pub fn standard_classes(vm: &Vm) -> impl Iterator<Item = Handle<Class>> {
    [BUILT_IN, STRUCTURE, STANDARD].into_iter().flatten().map(|row| standard_class(vm, row.0))
}

#[inline]
pub fn class_of(vm: &Vm, value: Value) -> Handle<Class> {
    Class::of_instance(value)
        .unwrap_or_else(|| standard_class(vm, Kind::of(vm, value).class_name()))
}

macro_rules! kinds {
    ($($kind:ident $name:literal)*) => {
        /// The class of an object that is not an instance, found without making the class.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Kind { $($kind),* }

        impl Kind {
            const ALL: &[Kind] = &[$(Kind::$kind),*];

            pub fn class_name(self) -> &'static str {
                match self { $(Kind::$kind => $name),* }
            }
        }
    };
}

kinds! {
    Other "T"  Integer "INTEGER"  Ratio "RATIO"  Float "FLOAT"  Complex "COMPLEX"  Character "CHARACTER"
    Null "NULL"  Symbol "SYMBOL"  Cons "CONS"  Array "ARRAY"  Vector "VECTOR"  String "STRING"
    BitVector "BIT-VECTOR"  Function "FUNCTION"  Generic "STANDARD-GENERIC-FUNCTION"  Table "HASH-TABLE"
    Package "PACKAGE"  Pathname "PATHNAME"  RandomState "RANDOM-STATE"  Readtable "READTABLE"
    BuiltInClass "BUILT-IN-CLASS"  StructureClass "STRUCTURE-CLASS"  StandardClass "STANDARD-CLASS"
    BroadcastStream "BROADCAST-STREAM"  ConcatenatedStream "CONCATENATED-STREAM"  EchoStream "ECHO-STREAM"
    FileStream "FILE-STREAM"  StringStream "STRING-STREAM"  SynonymStream "SYNONYM-STREAM"
    TwoWayStream "TWO-WAY-STREAM"  Stream "STREAM"
}

impl Kind {
    pub fn of(vm: &Vm, value: Value) -> Kind {
        if value.is_fixnum() {
            Kind::Integer
        } else if value.is_cons() {
            Kind::Cons
        } else if value.is_symbol() {
            if value.is_nil() { Kind::Null } else { Kind::Symbol }
        } else if value.as_char().is_some() {
            Kind::Character
        } else if value.is_function() {
            if vm.generic_of(value).is_some() { Kind::Generic } else { Kind::Function }
        } else if let Some(array) = value.as_array() {
            match (array.rank(), array.element_type()) {
                (1, ElementType::Character) => Kind::String,
                (1, ElementType::Bit) => Kind::BitVector,
                (1, _) => Kind::Vector,
                _ => Kind::Array,
            }
        } else {
            match value.as_number().as_deref() {
                Some(Number::Integer(_)) => Kind::Integer,
                Some(Number::Ratio(_)) => Kind::Ratio,
                Some(Number::Complex(_)) => Kind::Complex,
                Some(_) => Kind::Float,
                None => Kind::of_foreign(value),
            }
        }
    }

    fn of_foreign(value: Value) -> Kind {
        if value.foreign::<Table>().is_some() {
            Kind::Table
        } else if value.foreign::<Package>().is_some() {
            Kind::Package
        } else if value.foreign::<Pathname>().is_some() {
            Kind::Pathname
        } else if value.foreign::<RandomState>().is_some() {
            Kind::RandomState
        } else if value.foreign::<Readtable>().is_some() {
            Kind::Readtable
        } else if let Some(stream) = value.foreign::<Stream>() {
            Kind::ALL
                .iter()
                .copied()
                .find(|kind| kind.class_name() == stream.class_name())
                .unwrap_or(Kind::Stream)
        } else if let Some(class) = value.foreign::<Class>() {
            match class.metaclass {
                Metaclass::BuiltIn => Kind::BuiltInClass,
                Metaclass::Structure => Kind::StructureClass,
                Metaclass::Standard => Kind::StandardClass,
            }
        } else {
            Kind::Other
        }
    }

    pub fn code(self) -> Value {
        Value::fixnum(self as i64)
    }
}
