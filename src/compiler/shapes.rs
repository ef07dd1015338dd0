//! Code that `eval` uses again.
//!
//! A genetic program evaluates each of its trees for many cases, and a rule interpreter its
//! conditions. Such forms differ at most in their constants. So a form's *shape*, with a parameter
//! for each constant, is compiled once, and the form is evaluated by calling that.
//!
//! Only forms of calls, conditionals, `let` and `setq` have a shape. The user's macros must be
//! expanded every time, and a malformed form is left to be reported as it stands.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::macros::literal_value;
use super::top_level_function;
use crate::data::error::Result;
use crate::data::heap::{Flag, Handle, Symbol, Trace, Tracer, Value, sym};
use crate::data::source::Site;
use crate::runtime::function::Function;
use crate::runtime::{Instruments, Vm};

/// A form with more is compiled by itself. It could have too many constants for one call.
const MOST_TOKENS: usize = 4000;
/// Past either of these, the shapes are forgotten. Even a small one's code takes some kilobytes.
const MOST_KEPT_SHAPES: usize = 250;
const MOST_KEPT_TOKENS: usize = 1 << 15;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Token {
    Open(Option<Site>),
    Close,
    Name(Value),
    Constant,
}

#[derive(Default)]
struct Shapes {
    /// `None` for a shape that has been met once, and not compiled.
    functions: RefCell<FxHashMap<Vec<Token>, Option<Handle<Function>>>>,
    tokens: Cell<usize>,
    /// The count of redefinitions at which these functions are right.
    redefinitions: Cell<u64>,
}

// SAFETY: the functions are traced, and each one's source holds the names of its shape.
unsafe impl Trace for Shapes {
    fn trace(&self, tracer: &mut Tracer) {
        self.functions
            .borrow()
            .values()
            .flatten()
            .for_each(|function| tracer.keep(function.value()));
    }
}

/// A function and its arguments, which together evaluate `form`. `None` if it has no shape.
pub fn call_for(vm: &mut Vm, form: Value) -> Result<Option<(Value, Vec<Value>)>> {
    let mut walk = Walk {
        vm,
        tokens: Vec::with_capacity(64),
        constants: Vec::new(),
        has_called: false,
        is_in_let: false,
        binds_after_call: false,
    };
    if vm.options.instruments != Instruments::None || walk.form(form).is_none() {
        return Ok(None);
    }
    let (Walk { tokens, constants, binds_after_call, .. }, shapes) = (walk, vm.part::<Shapes>());
    let redefinitions = vm.definitions.redefinitions;
    if shapes.redefinitions.replace(redefinitions) != redefinitions
        || shapes.functions.borrow().len() > MOST_KEPT_SHAPES
        || shapes.tokens.get() > MOST_KEPT_TOKENS
    {
        shapes.functions.borrow_mut().clear();
        shapes.tokens.set(0);
    }
    let known = shapes.functions.borrow().get(&tokens).copied();
    if let Some(Some(function)) = known {
        return Ok(Some((function.closure(vm), constants)));
    }
    // The first time, such a form is compiled piece by piece as it runs, to see what its calls do.
    let function = if binds_after_call && known.is_none() {
        None
    } else {
        let (parameters, body) = template(vm, &tokens);
        Some(top_level_function(vm, parameters, body, vm.sources.site_of(form), false)?)
    };
    shapes.tokens.update(|count| count + tokens.len());
    shapes.functions.borrow_mut().insert(tokens, function);
    Ok(function.map(|function| (function.closure(vm), constants)))
}

/// Whether calling the function of this name might proclaim something.
fn may_proclaim(name: &Symbol) -> bool {
    name.function.get() != name.original.get()
        || matches!(&**name.name(), "PROCLAIM" | "EVAL" | "LOAD" | "FUNCALL" | "APPLY")
}

/// A lambda list, and the form of this shape that has those parameters as its constants.
fn template(vm: &Vm, tokens: &[Token]) -> (Value, Value) {
    let (mut parameters, mut items, mut open_lists) = (Vec::new(), Vec::new(), Vec::new());
    for token in tokens {
        match *token {
            Token::Name(name) => items.push(name),
            Token::Constant => items.push(*parameters.push_mut(vm.temporary("CONSTANT"))),
            Token::Open(site) => open_lists.push((items.len(), site)),
            Token::Close => {
                let (start, site) = open_lists.pop().expect("a walk closes what it opens");
                let list = vm.list_of(items.drain(start..));
                site.inspect(|site| vm.sources.record(list, site.position));
                items.push(list);
            }
        }
    }
    (vm.list(&parameters), items[0])
}

/// Takes a form apart. Each method gives `None` for anything that cannot be in a shape.
struct Walk<'v> {
    vm: &'v Vm,
    tokens: Vec<Token>,
    constants: Vec<Value>,
    /// Whether a function that might proclaim something has been called so far.
    has_called: bool,
    is_in_let: bool,
    /// Whether an outermost `let` follows such a call, which might make its variables special.
    binds_after_call: bool,
}

impl Walk<'_> {
    fn form(&mut self, form: Value) -> Option<()> {
        let (operator, vm) = (form.car(), self.vm);
        if form.is_symbol() {
            return self.name(form);
        }
        if !form.is_cons() || (operator == sym::QUOTE && form.proper_length().ok() == Some(2)) {
            self.constants.push(literal_value(vm, form)?);
            self.tokens.push(Token::Constant);
            return Some(());
        }
        let cells = operator.is_symbol().then(|| vm.symbol(operator))?;
        let is_function = cells.function.get().is_function();
        if !is_function && cells.has(Flag::Shadowed) {
            return None;
        }
        let allowed_lengths = match operator {
            _ if is_function => 1..=MOST_TOKENS,
            sym::PROGN | sym::AND | sym::OR | sym::COND => 1..=MOST_TOKENS,
            sym::LET | sym::LET_STAR | sym::WHEN | sym::UNLESS => 2..=MOST_TOKENS,
            sym::IF => 3..=4,
            sym::SETQ => 3..=3,
            sym::FUNCTION => 2..=2,
            _ => return None,
        };
        let (is_let, was_in_let) = (matches!(operator, sym::LET | sym::LET_STAR), self.is_in_let);
        self.binds_after_call |= is_let && self.has_called && !was_in_let;
        self.is_in_let |= is_let;
        let length = self.list(form, |walk, index, part| match (operator, index) {
            (_, 0) | (sym::SETQ | sym::FUNCTION, 1) => walk.name(part),
            (sym::LET | sym::LET_STAR, 1) => walk.list(part, Walk::binding).map(drop),
            (sym::COND, _) => walk.list(part, |walk, _, form| walk.form(form)).map(drop),
            _ => walk.form(part),
        })?;
        self.is_in_let = was_in_let;
        self.has_called |= is_function && may_proclaim(cells);
        allowed_lengths.contains(&length).then_some(())
    }

    fn binding(&mut self, _: usize, binding: Value) -> Option<()> {
        if binding.is_symbol() {
            return self.name(binding);
        }
        let part = |walk: &mut Self, index, part| {
            if index == 0 { walk.name(part) } else { walk.form(part) }
        };
        (self.list(binding, part)? == 2).then_some(())
    }

    /// A symbol with no package is new each time that a macro writes it, so its shape would be too.
    fn name(&mut self, name: Value) -> Option<()> {
        let is_plain = name.is_symbol()
            && self.vm.symbol(name).package.get().is_true()
            && self.vm.property(name, sym::SYMBOL_MACRO).is_none();
        is_plain.then(|| self.tokens.push(Token::Name(name)))
    }

    /// Visits each element of a proper list, with its index, and returns the length.
    fn list(
        &mut self,
        list: Value,
        visit: impl Fn(&mut Self, usize, Value) -> Option<()>,
    ) -> Option<usize> {
        self.vm.descend().ok()?;
        self.tokens.push(Token::Open(self.vm.sources.site_of(list)));
        let (mut rest, mut length) = (list, 0);
        while let Some(cons) = rest.as_cons().filter(|_| self.tokens.len() < MOST_TOKENS) {
            visit(self, length, cons.car())?;
            (rest, length) = (cons.cdr(), length + 1);
        }
        self.tokens.push(Token::Close);
        rest.is_nil().then_some(length)
    }
}
