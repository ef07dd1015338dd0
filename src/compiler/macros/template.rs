//! Backquote for Rust: builds a form from Lisp text with holes in it.
//!
//! ```text
//! form!(vm, "(let (($value ,test)) (if $value (progn ,@body)))", test, body)
//! ```
//!
//! `,name` and `,@name` insert and splice the arguments, and `$name` is an uninterned
//! symbol that is new for each form. Other names are the library's. If the user has a
//! function of their own under one of those, the form still calls the library's.

use crate::data::heap::{Flag, Heap, ListBuilder, Value, sym};
use crate::runtime::Vm;

macro_rules! form {
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
    ($vm:expr, $text:expr $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        let holes = [$((stringify!($name), {
            let filling = &$crate::compiler::macros::form!(@value $name $($value)?);
            $crate::compiler::macros::template::Filling::to_value(filling, &$vm.heap)
        })),*];
        $crate::compiler::macros::template::fill(&$vm, $text, &holes)
    }};
}

pub(crate) use form;

/// What can go in a hole. Several values are a list.
pub trait Filling {
    fn to_value(&self, heap: &Heap) -> Value;
}

impl Filling for Value {
    fn to_value(&self, _: &Heap) -> Value {
        *self
    }
}

impl Filling for [Value] {
    fn to_value(&self, heap: &Heap) -> Value {
        heap.list(self)
    }
}

impl Filling for Vec<Value> {
    fn to_value(&self, heap: &Heap) -> Value {
        heap.list(self)
    }
}

/// A list of one element or none, ready to splice.
impl Filling for Option<Value> {
    fn to_value(&self, heap: &Heap) -> Value {
        heap.list(self.as_slice())
    }
}

impl<T: Filling + ?Sized> Filling for &T {
    fn to_value(&self, heap: &Heap) -> Value {
        (**self).to_value(heap)
    }
}

pub fn fill(vm: &Vm, text: &'static str, holes: &[(&str, Value)]) -> Value {
    Template { vm, rest: text, holes, temporaries: Vec::new() }.form()
}

struct Template<'a> {
    vm: &'a Vm,
    rest: &'static str,
    holes: &'a [(&'a str, Value)],
    temporaries: Vec<(&'static str, Value)>,
}

impl Template<'_> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'static str {
        let end = self
            .rest
            .bytes()
            .position(|byte| matches!(byte, b' ' | b'\n' | b'(' | b')'))
            .unwrap_or(self.rest.len());
        assert!(end > 0, "a template is malformed");
        let word;
        (word, self.rest) = self.rest.split_at(end);
        word
    }

    fn hole(&mut self) -> Value {
        let name = self.word();
        self.holes
            .iter()
            .find(|(hole, _)| *hole == name)
            .unwrap_or_else(|| panic!("the hole {name} has no filling"))
            .1
    }

    fn form(&mut self) -> Value {
        if self.eat("(") {
            self.list()
        } else if self.eat(",") {
            self.hole()
        } else if self.eat("'") {
            self.vm.list(&[sym::QUOTE, self.form()])
        } else if self.eat("$") {
            let name = self.word();
            let known = self
                .temporaries
                .iter()
                .find(|(known, _)| *known == name)
                .map(|(_, symbol)| *symbol);
            known.unwrap_or_else(|| {
                self.temporaries
                    .push((name, self.vm.make_symbol(name.to_ascii_uppercase(), Value::NIL)));
                self.temporaries[self.temporaries.len() - 1].1
            })
        } else {
            self.atom()
        }
    }

    fn atom(&mut self) -> Value {
        let word = self.word();
        if let Ok(integer) = word.parse() {
            return Value::fixnum(integer);
        }
        let name = word.to_ascii_uppercase();
        name.strip_prefix(':')
            .map_or_else(|| self.vm.system_symbol(&name), |name| self.vm.keyword(name))
    }

    fn list(&mut self) -> Value {
        let mut list = ListBuilder::default();
        while !self.eat(")") {
            if self.eat(",@") {
                self.hole().items().for_each(|item| list.push(self.vm, item));
                continue;
            }
            let is_operator = list.is_empty() && !self.rest.starts_with(['(', ',', '$', '\'']);
            let item = self.form();
            let is_shadowed =
                |flag| is_operator && item.is_symbol() && self.vm.symbol(item).has(flag);
            let needs_mark = is_shadowed(Flag::Shadowed) || is_shadowed(Flag::LocallyShadowed);
            list.push(self.vm, if needs_mark { self.vm.list(&[sym::BUILTIN, item]) } else { item });
        }
        list.finish()
    }
}
