//! Function calls and `#'`.

use super::{Analyzer, Use};
use crate::compiler::ir::{Expr, Node, Target, VarId};
use crate::compiler::scope::{Binding, Namespace, Scope};
use crate::data::error::{Error, Fault, Result};
use crate::data::heap::{Flag, Handle, Value, sym};
use crate::data::objects::class::Class;
use crate::runtime::builtin::BuiltinFn;
use crate::runtime::code::Origin;
use crate::runtime::function::{Function, Kind, Role};
use crate::text::printer;

/// A global function as one piece of code means it.
#[derive(Clone, Copy)]
pub(super) struct Callee {
    pub symbol: Value,
    /// The library's definition is meant, whatever the user has defined.
    pub is_original: bool,
}

impl Analyzer<'_> {
    /// The Rust function behind one of the library's builtins.
    pub(super) fn native(&self, symbol: Value) -> BuiltinFn {
        self.vm
            .builtin(self.vm.symbol(symbol).original.get())
            .expect("the compiler names only builtins")
            .run
    }

    fn callee(&self, name: Value) -> Option<Callee> {
        let is_marked = name.car() == sym::BUILTIN;
        let symbol = self.vm.symbol_behind(if is_marked { name.nth(1) } else { name })?;
        Some(Callee { symbol, is_original: is_marked || self.is_library })
    }

    pub(super) fn function(&mut self, name: Value, scope: Scope) -> Result<Node> {
        if name.car() == sym::LAMBDA && name.cdr().is_cons() {
            return self.anonymous_lambda(name.cdr(), Kind::Ordinary, scope);
        }
        let callee = self.callee(name).ok_or_else(|| Fault::BadFunctionName { name }.raise())?;
        match scope.find(callee.symbol, Namespace::Function).filter(|_| name.car() != sym::BUILTIN)
        {
            Some(Binding::Function(id)) => Ok(self.local(id)),
            Some(_) => Err(Fault::LocalMacroAsFunction { name }.raise()),
            None => {
                self.note_use(callee, None, scope);
                Ok(self.function_of(callee))
            }
        }
    }

    fn function_of(&mut self, callee: Callee) -> Node {
        let link = self.vm.link(callee.symbol, callee.is_original);
        Node::new(Expr::FunctionOf(link), Vec::new(), Origin { name: Value::NIL, ..self.origin })
    }

    fn note_use(&mut self, callee: Callee, count: Option<usize>, scope: Scope) {
        let site = self.origin.site;
        self.note(|findings| {
            findings.function_uses.push(Use { name: callee.symbol, site, count, scope })
        });
    }

    /// Notes the calls that define names when they run.
    fn note_effects(&mut self, symbol: Value, arguments: &[Value]) {
        let vm = &*self.vm;
        let Some(findings) = &mut self.findings else { return };
        let quoted = |index: usize| {
            arguments.get(index).filter(|form| form.car() == sym::QUOTE).map(|form| form.nth(1))
        };
        let is_librarys = vm.symbol(symbol).original.get().bound().is_some();
        match &**self.vm.symbol(symbol).name() {
            "LOAD" | "REQUIRE"
                if arguments
                    .iter()
                    .all(|key| vm.keyword_name(*key) != Some("IF-DOES-NOT-EXIST")) =>
            {
                findings.loads.extend(arguments.first().map(|file| (*file, self.origin.site)))
            }
            "QUICKLOAD" | "LOAD-SYSTEM" if is_librarys => {
                findings.systems.extend(arguments.first().map(|name| (*name, self.origin.site)))
            }
            "OOS" | "OPERATE" if is_librarys => {
                findings.systems.extend(arguments.get(1).map(|name| (*name, self.origin.site)))
            }
            "SET" => findings.variables.extend(quoted(0)),
            "(SETF SYMBOL-VALUE)" => findings.variables.extend(quoted(1)),
            "COMPILE" | "FBOUNDP" => findings.may_define.extend(quoted(0)),
            "(SETF SYMBOL-FUNCTION)" | "(SETF FDEFINITION)" => {
                findings.may_define.extend(quoted(1))
            }
            _ => {}
        }
    }

    pub(super) fn local_call(
        &mut self,
        function: VarId,
        arguments: &[Value],
        scope: Scope,
    ) -> Result<Node> {
        let function = self.local(function);
        self.call_value(function, arguments, scope)
    }

    fn call_value(&mut self, function: Node, arguments: &[Value], scope: Scope) -> Result<Node> {
        let mut parts = self.forms(arguments, scope)?;
        parts.insert(0, function);
        self.follows_unknown_call = true;
        Ok(self.node(Expr::Funcall { spreads: false }, parts))
    }

    pub(super) fn call(&mut self, form: Value, arguments: &[Value], scope: Scope) -> Result<Node> {
        let operator = form.car();
        if operator.car() == sym::LAMBDA {
            return self.call_lambda(operator, arguments, scope);
        }
        let Some(callee) = self.callee(operator) else { return Err(self.not_a_function(form)) };
        if let Some(Binding::Function(id)) =
            scope.find(callee.symbol, Namespace::Function).filter(|_| operator.car() == sym::SETF)
        {
            return self.local_call(id, arguments, scope);
        }
        // A fragment has every variable in a cell, where the debugger can get at it.
        if operator == sym::BREAK && self.can_put_off(form) {
            return self.put_off(form, scope);
        }
        let is_defined = self.vm.definition(callee.symbol, callee.is_original)?.is_some();
        if is_defined
            || self.coming_functions.contains(&callee.symbol)
            || !self.is_for_code
            || self.is_library
        {
            return self.global_call(callee, arguments, scope);
        }
        // It may yet turn out to be a macro.
        self.assume(callee.symbol, Flag::AssumedDefinition);
        if self.can_put_off(form) {
            return self.put_off(form, scope);
        }
        // Look the name up first: in (red green blue), the mistake is not that GREEN is unbound.
        let function = self.function_of(callee);
        self.call_value(function, arguments, scope)
    }

    fn not_a_function(&mut self, form: Value) -> Error {
        let (operator, text) = (form.car(), printer::brief(self.vm, form, 50).to_lowercase());
        let error = Fault::NotAnOperator { operator }.raise().in_operator(Value::NIL);
        let calls_something = operator.car().is_symbol()
            && self.vm.symbol(operator.car()).function.get() != Value::UNBOUND;
        let is_infix = matches!(
            self.vm.name_of(form.nth(1)),
            Some("+" | "-" | "*" | "/" | "<" | ">" | "=" | "<=" | ">=")
        );
        let is_code =
            operator.is_cons() && (calls_something || sym::is_special_operator(operator.car()));
        let hint = match operator.car() {
            sym::FUNCTION | sym::QUOTE if form.cdr().is_true() => {
                "to call a function that is a value, use (funcall function argument ...)"
            }
            _ if is_infix && form.skip(3).is_nil() && form.skip(2).is_cons() => {
                let swapped = self.vm.list(&[form.nth(1), operator, form.nth(2)]);
                let text = printer::brief(self.vm, swapped, 60).to_lowercase();
                &format!("in Lisp the operator comes first: {text}")
            }
            _ if is_infix => "in Lisp the operator comes first, as in (+ 1 2)",
            _ if is_code => "the first thing after a parenthesis must be the name of a function",
            _ => &format!("if this list is data, quote it: '{text}"),
        };
        error.with_hint(hint)
    }

    fn call_lambda(&mut self, lambda: Value, arguments: &[Value], scope: Scope) -> Result<Node> {
        if let Some(node) = self.applied_lambda(lambda, arguments, scope)? {
            return Ok(node);
        }
        let function = self.function(lambda, scope)?;
        self.call_value(function, arguments, scope)
    }

    /// `(funcall function ...)`, where the function may be known already.
    pub(super) fn funcall(
        &mut self,
        function: Value,
        arguments: &[Value],
        scope: Scope,
    ) -> Result<Node> {
        let name = if function.car() == sym::FUNCTION && function.skip(2).is_nil() {
            function.nth(1)
        } else {
            Value::NIL
        };
        if let Some(lambda) = [function, name].into_iter().find(|form| form.car() == sym::LAMBDA) {
            return self.call_lambda(lambda, arguments, scope);
        }
        if let Some(callee) = name.non_nil().and_then(|name| self.callee(name))
            && scope.find(callee.symbol, Namespace::Function).is_none()
            && self.vm.definition(callee.symbol, callee.is_original)?.is_some_and(|function| {
                function.is_function()
                    && (!self.is_for_code || self.is_standing(callee.symbol, function))
            })
        {
            return self.global_call(callee, arguments, scope);
        }
        let function = self.form(function, scope)?;
        self.call_value(function, arguments, scope)
    }

    fn global_call(&mut self, callee: Callee, arguments: &[Value], scope: Scope) -> Result<Node> {
        let Callee { symbol, is_original } = callee;
        self.note_use(callee, Some(arguments.len()), scope);
        self.note_effects(symbol, arguments);
        let outer = self.origin;
        if !self.vm.symbol(symbol).name().starts_with('%') {
            self.origin.name = symbol;
        }
        if symbol == sym::FUNCALL
            && let (false, [function, others @ ..]) = (self.is_for_code, arguments)
        {
            return self.funcall(*function, others, scope);
        }
        let will_change =
            !self.is_for_code || (!is_original && self.coming_functions.contains(&symbol));
        let definition = self
            .vm
            .definition(symbol, is_original)?
            .filter(|function| !will_change && self.is_standing(symbol, *function));
        let is_unknown = definition.is_none()
            || matches!(symbol, sym::EVAL | sym::LOAD)
            || self.vm.symbol(symbol).name() == "PROCLAIM"
            || self.vm.symbol(symbol).name().starts_with("%DEFINE-");
        let node = match definition
            .map(|function| self.open_code(symbol, function, arguments, scope))
            .transpose()?
            .flatten()
        {
            Some(node) => {
                self.assume(symbol, Flag::AssumedDefinition);
                node
            }
            None => {
                self.assume(symbol, Flag::AssumedFunction);
                let link = self.vm.link(symbol, is_original);
                self.with_parts(Expr::Call(link), arguments, scope)?
            }
        };
        let node =
            if self.is_instrumented { self.node(Expr::CallOf(symbol), vec![node]) } else { node };
        self.origin = outer;
        self.follows_unknown_call |= is_unknown;
        Ok(node)
    }

    /// Whether a function is the standard's or a structure's own under this name. A call that is
    /// already running may go on using those, but must see any other as soon as it is replaced.
    pub(super) fn is_standing(&self, symbol: Value, function: Value) -> bool {
        let is_structures = |accessor: Handle<Function>| {
            let has_role = matches!(
                accessor.role(),
                Role::Reader(_) | Role::Writer(_) | Role::Predicate(_) | Role::Constructor(_)
            );
            has_role && self.vm.symbol_behind(accessor.name.get()) == Some(symbol)
        };
        function == self.vm.symbol(symbol).original.get()
            || Function::of(function).is_some_and(is_structures)
    }

    /// Code that does a function's work without calling it through its name.
    fn open_code(
        &mut self,
        symbol: Value,
        function: Value,
        arguments: &[Value],
        scope: Scope,
    ) -> Result<Option<Node>> {
        if function == self.vm.symbol(symbol).original.get() {
            if !self.is_instrumented
                && let Some(form) = self.inlined(symbol, arguments)
            {
                return self.form(form, scope).map(Some);
            }
            if let Some(node) = self.primitive(symbol, arguments, scope)? {
                return Ok(Some(node));
            }
        }
        let expr = match (
            self.vm.builtin(function),
            Function::of(function).map(|function| function.role()),
            arguments.len(),
        ) {
            (Some(builtin), ..) => Expr::Builtin(builtin.run),
            (_, Some(Role::Reader(access)), 1) => Expr::Slot(access),
            (_, Some(Role::Writer(access)), 2) => Expr::SetSlot(access),
            (_, Some(Role::Predicate(class)), 1) => Expr::IsInstance(class.value()),
            (_, Some(Role::Constructor(class)), _) if !self.is_instrumented => {
                return self.construction(class, arguments, scope);
            }
            _ => return Ok(None),
        };
        self.with_parts(expr, arguments, scope).map(Some)
    }

    /// A call of a structure's constructor whose keywords are written out, and which leaves
    /// out only slots with constant defaults.
    fn construction(
        &mut self,
        class: Handle<Class>,
        arguments: &[Value],
        scope: Scope,
    ) -> Result<Option<Node>> {
        let slot = |entry: Value| (entry.car(), entry.cdr().as_cons().map(|default| default.car()));
        let slots: Vec<_> = class.details.get().items().map(slot).collect();
        let slot_of = |pair: &[Value]| {
            slots.iter().position(|(keyword, _)| pair.len() == 2 && *keyword == pair[0])
        };
        let Some(given) = arguments.chunks(2).map(slot_of).collect::<Option<Vec<usize>>>() else {
            return Ok(None);
        };
        let ids: Vec<VarId> = given.iter().map(|_| self.new_variable(Value::UNBOUND)).collect();
        let value_of = |(slot, (_, default)): (usize, &(Value, Option<Value>))| match given
            .iter()
            .position(|given| *given == slot)
        {
            Some(position) => Some(self.leaf(Expr::Local(ids[position]))),
            None => default.map(|value| self.constant(value)),
        };
        let Some(values) = slots.iter().enumerate().map(value_of).collect() else {
            return Ok(None);
        };
        let mut parts = arguments
            .chunks(2)
            .map(|pair| self.form(pair[1], scope))
            .collect::<Result<Vec<Node>>>()?;
        parts.push(self.node(Expr::NewInstance(class.value()), values));
        Ok(Some(self.node(
            Expr::Let {
                targets: ids.into_iter().map(Target::Lexical).collect(),
                is_parallel: true,
            },
            parts,
        )))
    }
}
