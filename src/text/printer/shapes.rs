//! What each kind of object looks like: its brackets and its parts.

use super::walk::{Context, Item, Parts, Printer};
use super::{Settings, atoms};
use crate::data::body::Body;
use crate::data::error::{Fault, Result};
use crate::data::heap::{self, Array, ElementType, Handle, Value, sym};
use crate::data::objects::class::{Class, Metaclass};
use crate::data::objects::equality::Test;
use crate::data::objects::package::Package;

use crate::data::objects::table::Table;
use crate::runtime::Vm;
use crate::text::streams::{Direction, Kind, Stream};

impl Printer<'_> {
    pub fn begin_compound(&mut self, object: Value, context: Context) -> Result<()> {
        if object.is_cons() {
            self.begin_list(object, context);
        } else if let Some(array) = object.as_array().filter(|_| self.settings.array) {
            self.begin_array(array, context);
        } else if let Some(class) = Class::of_instance(object) {
            return self.begin_instance(object, class, context);
        } else if let Some(table) = object.foreign::<Table>().filter(|_| self.settings.array) {
            self.begin_table(&table, context);
        } else if let Some(number) = object.as_number() {
            let (real, imaginary) = number.parts();
            let parts = [real, imaginary].map(|part| Item::Object(self.vm.number(part.clone())));
            self.open("#C(", Vec::from(parts).into(), ")", context);
        } else {
            return self.begin_unreadable(
                object,
                description(self.vm, object, &self.settings),
                context,
            );
        }
        Ok(())
    }

    fn begin_list(&mut self, list: Value, mut context: Context) {
        let is_shared =
            self.page.labels.as_ref().is_some_and(|labels| labels.is_shared(list.cdr()));
        let has_one_operand = list.cdr().is_cons() && list.skip(2).is_nil() && !is_shared;
        let (prefix, backquotes) = match (list.car(), context.backquotes) {
            (sym::QUOTE, level) if has_one_operand => ("'", level),
            (sym::FUNCTION, level) if has_one_operand => ("#'", level),
            (sym::BACKQUOTE, level) if has_one_operand => ("`", level + 1),
            (sym::UNQUOTE, level @ 1..) if has_one_operand => (",", level - 1),
            (sym::SPLICE, level @ 1..) if has_one_operand => (",@", level - 1),
            (sym::NSPLICE, level @ 1..) if has_one_operand => (",.", level - 1),
            _ => {
                return self.open_level(
                    "(",
                    Parts::List { rest: list, count: 0, landmark: Value::NIL },
                    ")",
                    context,
                );
            }
        };
        context.backquotes = backquotes;
        self.prefix(prefix, Item::Object(list.nth(1)), context);
    }

    fn begin_array(&mut self, array: Array, context: Context) {
        let rows = Item::Row { array, axis: 0, start: 0 };
        match array.rank() {
            1 => self.begin_row("#(", array, 0, 0, context),
            _ if context.depth >= self.settings.level => self.page.layout.write("#"),
            0 => self.prefix(
                "#0A",
                Item::Object(array.elements().get(0).unwrap_or_default()),
                context.deeper(),
            ),
            // Nested lists cannot show the dimensions that follow a zero.
            _ if array.total_size() == 0 => {
                let parts = vec![element_type(array), dimensions(self.vm, array), rows];
                self.open("#A(", parts.into(), ")", context);
            }
            rank => self.prefix(&format!("#{rank}A"), rows, context),
        }
    }

    pub fn begin_row(
        &mut self,
        opener: &str,
        array: Array,
        axis: usize,
        start: usize,
        context: Context,
    ) {
        if axis + 1 == array.rank() && self.settings.length == usize::MAX && axis > 0 {
            let (mut text, row) = (
                String::new(),
                array.elements().slice(start, start.saturating_add(array.dimension(axis))),
            );
            if atoms::spell_vector(&mut text, row, &self.settings) {
                return self.page.layout.write(&text);
            }
        }
        self.open_level(opener, Parts::Row { array, axis, start, index: 0 }, ")", context);
    }

    fn begin_table(&mut self, table: &Table, context: Context) {
        let limit = self.settings.brief.unwrap_or(self.settings.length.saturating_sub(1));
        let mut parts =
            vec![Item::Object(self.vm.system_symbol("HASH-TABLE")), Item::Test(test_name(table))];
        parts.extend(table.entries().take(limit).map(|(key, value)| Item::Entry(key, value)));
        parts.extend((table.len() > limit).then(|| "...".into()));
        self.open_level("#S(", parts.into(), ")", context);
    }

    fn begin_instance(
        &mut self,
        object: Value,
        class: Handle<Class>,
        context: Context,
    ) -> Result<()> {
        if self.settings.brief.is_some() {
            return self.begin_plain_instance(object, context);
        }
        if context.depth >= self.settings.level {
            self.page.layout.write("#");
            return Ok(());
        }
        let may_have_method =
            || self.vm.variable(self.vm.system_symbol("*STRUCTURE-PRINT-METHODS*")).is_true();
        let is_structure = class.metaclass == Metaclass::Structure;
        if !is_structure || may_have_method() {
            // The default method for a structure counts its own level.
            let context = if is_structure { context } else { context.deeper() };
            let print_object = self.vm.library_function(self.vm.system_symbol("PRINT-OBJECT"))?;
            return self.call_printer(print_object, object, context);
        }
        self.begin_plain_instance(object, context)
    }

    pub fn begin_plain_instance(&mut self, object: Value, context: Context) -> Result<()> {
        let (Some(class), Some(instance)) = (Class::of_instance(object), object.as_instance())
        else {
            return self.begin_unreadable(
                object,
                description(self.vm, object, &self.settings),
                context,
            );
        };
        let mut parts = vec![Item::Object(class.name.get())];
        if class.metaclass != Metaclass::Structure {
            parts.extend(self.settings.brief.is_none().then(|| address(object)));
            return self.begin_unreadable(object, parts, context);
        }
        if class.printer.get().is_true() && self.settings.brief.is_none() {
            return self.call_printer(class.printer.get(), object, context.deeper());
        }
        let names = class.slot_names.borrow();
        parts.extend(
            names.iter().zip(instance.slots.values()).map(|(name, value)| Item::Slot(*name, value)),
        );
        // CLISP shortens a structure only when no slot at all may be shown.
        if self.settings.length == 0 && parts.len() > 1 {
            parts.splice(1.., ["...".into()]);
        }
        if class.constructor.get().is_nil() {
            return self.begin_unreadable(object, parts, context);
        }
        self.open_level("#S(", parts.into(), ")", context);
        Ok(())
    }

    fn begin_unreadable(
        &mut self,
        object: Value,
        parts: Vec<Item>,
        context: Context,
    ) -> Result<()> {
        if self.settings.readably {
            return Err(not_readable(object));
        }
        self.open_level("#<", parts.into(), ">", context);
        Ok(())
    }
}

pub fn not_readable(object: Value) -> crate::data::error::Error {
    Fault::NotReadable { object }.raise().with_slot("OBJECT", object)
}

/// What goes between `#<` and `>`.
fn description(vm: &Vm, object: Value, settings: &Settings) -> Vec<Item> {
    if object.is_function() {
        function_description(vm, object, settings)
    } else if let Some(expander) = object.as_macro() {
        vec!["MACRO".into(), Item::Object(expander)]
    } else if let Some(package) = object.foreign::<Package>() {
        let name = package.name();
        if name.is_empty() {
            vec!["DELETED PACKAGE".into()]
        } else {
            vec!["PACKAGE".into(), name.into()]
        }
    } else if let Some(class) = object.foreign::<Class>() {
        let metaclass = match class.metaclass {
            Metaclass::BuiltIn => "BUILT-IN-CLASS",
            Metaclass::Structure => "STRUCTURE-CLASS",
            Metaclass::Standard => "STANDARD-CLASS",
        };
        vec![metaclass.into(), Item::Object(class.name.get())]
    } else if let Some(stream) = object.foreign::<Stream>() {
        stream_description(vm, &stream)
    } else if let Some(array) = object.as_array() {
        vec!["ARRAY".into(), element_type(array), dimensions(vm, array), address(object)]
    } else if let Some(table) = object.foreign::<Table>() {
        vec![
            "HASH-TABLE".into(),
            ":TEST".into(),
            test_name(&table).into(),
            ":COUNT".into(),
            table.len().to_string().into(),
            address(object),
        ]
    } else if object == Value::UNBOUND {
        vec!["UNBOUND".into()]
    } else {
        vec![heap::Kind::of(object).class_name().into(), address(object)]
    }
}

fn function_description(vm: &Vm, function: Value, settings: &Settings) -> Vec<Item> {
    let name = vm.builtin_name(function).unwrap_or_else(|| vm.function_name(function));
    let shown_name = name.non_nil().map_or(":LAMBDA".into(), Item::Object);
    if vm.generic_of(function).is_some() {
        return vec!["STANDARD-GENERIC-FUNCTION".into(), shown_name];
    }
    let Some(source) = vm.function_source(function).filter(|source| source.is_proper_list()) else {
        let kind = if name.is_true() && vm.is_library_symbol(name) {
            "SYSTEM-FUNCTION"
        } else {
            "COMPILED-FUNCTION"
        };
        return vec![kind.into(), shown_name];
    };
    let mut parts = vec!["FUNCTION".into(), shown_name, Item::Object(source.car())];
    if name.is_nil() {
        parts.extend(source.cdr().items().map(Item::Object));
    } else if settings.brief.is_none() {
        let body: Vec<Value> = source.cdr().items().collect();
        parts.extend(expanded_body(vm, function, name, &body).into_iter().map(Item::Object));
    }
    parts
}

/// A named function's body as CLISP's `defun` expands it: documentation, declarations and a block.
fn expanded_body(vm: &Vm, function: Value, name: Value, body: &[Value]) -> Vec<Value> {
    let Body { declarations, documentation, forms } = Body::parse(body, true);
    let is_global = name.is_symbol() && vm.symbol(name).function.get() == function;
    let in_defun = is_global.then(|| vm.list(&[vm.system_symbol("IN-DEFUN"), name]));
    let declared = declarations.iter().flat_map(|declaration| declaration.cdr().items());
    let specifiers = vm.list_of(in_defun.into_iter().chain(declared));
    let declaration = specifiers.non_nil().map(|specifiers| vm.cons(sym::DECLARE, specifiers));
    documentation.into_iter().chain(declaration).chain(forms.iter().copied()).collect()
}

fn stream_description(vm: &Vm, stream: &Stream) -> Vec<Item> {
    let state = if stream.is_open.get() { "" } else { "CLOSED " };
    let direction = match (stream.allows(Direction::Input), stream.allows(Direction::Output)) {
        (true, true) => "IO",
        (true, false) => "INPUT",
        (false, true) => "OUTPUT",
        (false, false) => "INVALID",
    };
    let (class, details) = match &stream.kind {
        Kind::File(file) => {
            let element_type =
                file.byte_format().map_or("CHARACTER".into(), |format| format.specifier().into());
            (
                "BUFFERED FILE-STREAM",
                vec![element_type, Item::Object(vm.foreign(file.pathname.clone()).value())],
            )
        }
        Kind::Terminal(_) | Kind::ErrorTerminal => ("TERMINAL-STREAM", Vec::new()),
        Kind::Text(_) => ("STRING-INPUT-STREAM", Vec::new()),
        Kind::StringOutput(_) | Kind::FillPointer(_) | Kind::Page(_) => {
            ("STRING-OUTPUT-STREAM", Vec::new())
        }
        Kind::Synonym(symbol) => (stream.class_name(), vec![Item::Object(*symbol)]),
        _ => (stream.class_name(), Vec::new()),
    };
    std::iter::once(format!("{state}{direction} {class}").into()).chain(details).collect()
}

pub fn address(object: Value) -> Item {
    format!("#x{:016X}", object.bits()).into()
}

fn element_type(array: Array) -> Item {
    ElementType::specifier(array.element_type()).to_uppercase().into()
}

fn dimensions(vm: &Vm, array: Array) -> Item {
    Item::Object(vm.list_of(array.dimensions().map(Value::from)))
}

fn test_name(table: &Table) -> &'static str {
    match table.test {
        Test::Eq => "FASTHASH-EQ",
        Test::Eql => "FASTHASH-EQL",
        Test::Equal => "FASTHASH-EQUAL",
        Test::Equalp => "EQUALP",
    }
}
