//! The forms that bind variables, local functions and local macros.

use super::Analyzer;
use crate::compiler::ir::{Expr, Node, Target, VarId};
use crate::compiler::macros::definitions::source_with_block;
use crate::compiler::scope::{Binding, Scope};
use crate::data::body::Body;
use crate::data::error::{Error, Fault, Result};
use crate::data::heap::{Flag, Value, sym};
use crate::runtime::function::Kind;

/// Bindings that are being made one after another.
pub(super) struct Bindings {
    pub scope: Scope,
    specials: Vec<Value>,
    ignored: Vec<Value>,
    targets: Vec<Target>,
    values: Vec<Node>,
}

impl Bindings {
    pub fn new(body: &Body, scope: Scope) -> Bindings {
        let ignored = [body.declared(sym::IGNORE), body.declared(sym::IGNORABLE)].concat();
        Bindings {
            scope,
            specials: body.declared(sym::SPECIAL),
            ignored,
            targets: Vec::new(),
            values: Vec::new(),
        }
    }
}

impl Analyzer<'_> {
    fn is_special(&mut self, name: Value) -> Result<bool> {
        self.load_variable(name)?;
        let symbol = self.vm.symbol(name);
        // A student's (defvar list) must not reach into the library's code.
        let is_protected =
            self.is_library && self.vm.is_library_symbol(name) && !symbol.name().starts_with('*');
        Ok(!is_protected
            && (symbol.has(Flag::Special)
                || self.coming_specials.contains(&name)
                || self
                    .findings
                    .as_ref()
                    .is_some_and(|findings| findings.specials.contains(&name))))
    }

    /// Decides how `name` is bound, and brings it into scope.
    pub(super) fn declare(&mut self, name: Value, bindings: &mut Bindings) -> Result<Target> {
        if !name.is_symbol() {
            return Err(Fault::NotAVariableName { name }.raise());
        }
        if self.vm.symbol(name).has(Flag::Constant) && !self.is_library {
            let error = Fault::ConstantAsVariable { name }.raise();
            return Err(if name == Value::T {
                error.with_hint("T means true; give the variable another name")
            } else {
                error
            });
        }
        if bindings.specials.contains(&name) || self.is_special(name)? {
            bindings.scope = bindings.scope.with(self.vm, name, Binding::Special);
            return Ok(Target::Special(name));
        }
        self.assume(name, Flag::AssumedLexical);
        let id = self.new_variable(name);
        self.variables[id].is_used = bindings.ignored.contains(&name);
        bindings.scope = bindings.scope.with(self.vm, name, Binding::Variable(id));
        Ok(Target::Lexical(id))
    }

    pub(super) fn bind(&mut self, name: Value, value: Node, bindings: &mut Bindings) -> Result<()> {
        let target = self.declare(name, bindings)?;
        // Other functions can see a special variable at any time.
        let is_exposed = matches!((&value.expr, target), (Expr::Unset, Target::Special(_)));
        let value = if is_exposed { self.constant(Value::NIL) } else { value };
        bindings.targets.push(target);
        bindings.values.push(value);
        Ok(())
    }

    /// Binds `name` to a value that arrives in a register, and returns that register's variable.
    pub(super) fn bind_register(&mut self, name: Value, bindings: &mut Bindings) -> Result<VarId> {
        match self.declare(name, bindings)? {
            Target::Lexical(id) => Ok(id),
            special => {
                let register = self.new_variable(Value::UNBOUND);
                bindings.targets.push(special);
                bindings.values.push(self.local(register));
                Ok(register)
            }
        }
    }

    pub(super) fn finish(
        &mut self,
        bindings: Bindings,
        body: &Body,
        is_parallel: bool,
    ) -> Result<Node> {
        self.body(body, bindings.scope).map(|body| self.around(bindings, body, is_parallel))
    }

    pub(super) fn around(&self, mut bindings: Bindings, body: Node, is_parallel: bool) -> Node {
        if bindings.targets.is_empty() {
            return body;
        }
        bindings.values.push(body);
        self.node(Expr::Let { targets: bindings.targets, is_parallel }, bindings.values)
    }

    pub(super) fn body(&mut self, body: &Body, scope: Scope) -> Result<Node> {
        let specials = body.declared(sym::SPECIAL).into_iter();
        self.note(|findings| findings.local_specials.extend(specials.clone()));
        self.progn(
            body.forms,
            specials.fold(scope, |scope, name| scope.with(self.vm, name, Binding::Special)),
        )
    }

    pub(super) fn let_form(
        &mut self,
        form: Value,
        specifications: Value,
        body: &[Value],
        scope: Scope,
    ) -> Result<Node> {
        let list = specifications
            .to_vec()
            .map_err(|_| Fault::NotABindingList { bindings: specifications }.raise())?;
        let mut pairs = Vec::with_capacity(list.len());
        for specification in list {
            let name = if specification.is_cons() { specification.car() } else { specification };
            if !name.is_symbol()
                || !specification.cdr().is_list()
                || specification.skip(2).is_true()
            {
                return Err(self.bad_binding(specification, specifications));
            }
            pairs.push((name, specification.nth(1), self.site_of(specification)));
        }
        let body = Body::parse(body, false);
        if self.should_wait(form, scope) {
            return self.put_off(form, scope);
        }
        let mut bindings = Bindings::new(&body, scope);
        for (name, ..) in &pairs {
            if !bindings.specials.contains(name)
                && self.may_become_special(*name)?
                && self.can_put_off(form)
            {
                self.assume(*name, Flag::AssumedLexical);
                return self.put_off(form, scope);
            }
        }
        let (is_parallel, outer) = (form.car() == sym::LET, self.origin.site);
        for (name, value, site) in pairs {
            self.origin.site = site.or(outer);
            let value = self.form(value, if is_parallel { scope } else { bindings.scope })?;
            self.bind(name, value, &mut bindings)?;
        }
        self.origin.site = outer;
        self.finish(bindings, &body, is_parallel)
    }

    /// Whether this looks like a special variable that a file loaded later will declare.
    fn may_become_special(&mut self, name: Value) -> Result<bool> {
        let symbol = self.vm.symbol(name);
        Ok(symbol.name().len() > 2
            && symbol.name().starts_with('*')
            && symbol.value.get() == Value::UNBOUND
            && !self.is_special(name)?)
    }

    fn bad_binding(&self, specification: Value, all: Value) -> Error {
        let error = Fault::BadBinding { binding: specification }.raise();
        let error = error.at(self.site_of(specification).or(self.site_of(all)));
        if all.car().is_symbol() {
            error.with_hint(
                "each binding has its own parentheses inside the list of bindings: \
                (let ((x 1)) ...)",
            )
        } else if specification.car().is_cons() {
            error.with_hint("there is one pair of parentheses too many around this binding")
        } else {
            error
        }
    }

    /// `multiple-value-bind`
    pub(super) fn receive(
        &mut self,
        names: Value,
        producer: Value,
        body: &[Value],
        scope: Scope,
    ) -> Result<Node> {
        let (producer, body) = (self.form(producer, scope)?, Body::parse(body, false));
        let mut bindings = Bindings::new(&body, scope);
        let variables = names
            .to_vec()?
            .into_iter()
            .map(|name| self.bind_register(name, &mut bindings))
            .collect::<Result<_>>()?;
        let body = self.finish(bindings, &body, false)?;
        Ok(self.node(Expr::Receive(variables), vec![producer, body]))
    }

    /// The definitions of an `flet`, `labels` or `macrolet`, each with the symbol behind its name.
    fn local_definitions(&mut self, definitions: Value) -> Result<Vec<(Value, Value)>> {
        let mut named = Vec::new();
        for definition in definitions.to_vec()? {
            let Some(symbol) =
                self.vm.symbol_behind(definition.car()).filter(|_| definition.cdr().is_cons())
            else {
                let error = Fault::BadLocalDefinition { definition }.raise();
                return Err(error.at(self.site_of(definitions)));
            };
            // From now on, the library's macros must say that they mean their own function.
            if !self.is_library
                && self.vm.definition(symbol, true)?.is_some()
                && self.vm.is_library_symbol(symbol)
            {
                self.vm.symbol(symbol).set(Flag::LocallyShadowed, true);
            }
            named.push((symbol, definition));
        }
        Ok(named)
    }

    pub(super) fn local_functions(
        &mut self,
        definitions: Value,
        body: &[Value],
        is_recursive: bool,
        scope: Scope,
    ) -> Result<Node> {
        let definitions = self.local_definitions(definitions)?;
        let ids: Vec<VarId> =
            definitions.iter().map(|_| self.new_variable(Value::UNBOUND)).collect();
        let inner = definitions.iter().zip(&ids).fold(scope, |scope, ((symbol, _), id)| {
            scope.with(self.vm, *symbol, Binding::Function(*id))
        });
        let (mut values, mut steps, outer) = (Vec::new(), Vec::new(), self.origin.site);
        for ((symbol, definition), id) in definitions.iter().zip(&ids) {
            self.note(|findings| findings.local_functions.push((*symbol, *id)));
            self.origin.site = self.site_of(*definition).or(outer);
            let source = source_with_block(self.vm, definition.car(), definition.cdr())?;
            let function = self.closure(
                definition.car(),
                source,
                Kind::Ordinary,
                if is_recursive { inner } else { scope },
            )?;
            if is_recursive {
                self.variables[*id].is_assigned = true;
                values.push(self.constant(Value::NIL));
                steps.push(self.node(Expr::SetLocal(*id), vec![function]));
            } else {
                values.push(function);
            }
        }
        self.origin.site = outer;
        steps.push(self.body(&Body::parse(body, false), inner)?);
        values.push(self.node(Expr::Progn, steps));
        Ok(self.node(
            Expr::Let {
                targets: ids.into_iter().map(Target::Lexical).collect(),
                is_parallel: false,
            },
            values,
        ))
    }

    pub(super) fn macrolet(
        &mut self,
        definitions: Value,
        body: &[Value],
        scope: Scope,
    ) -> Result<Node> {
        // An expander runs before any variable has a value.
        let visible = scope
            .rebuilt(self.vm, |mut binding| binding.variable_mut().is_none().then_some(binding));
        let mut inner = scope;
        for (symbol, definition) in self.local_definitions(definitions)? {
            let source = source_with_block(self.vm, symbol, definition.cdr())?;
            let function =
                self.deferred_function(symbol, source, Kind::Expander, visible, Vec::new());
            let expander = function.closure(self.vm);
            self.expansions.definitions.insert(expander, definition);
            inner = inner.with(self.vm, symbol, Binding::Macro(expander));
        }
        self.body(&Body::parse(body, false), inner)
    }

    pub(super) fn symbol_macrolet(
        &mut self,
        definitions: Value,
        body: &[Value],
        mut scope: Scope,
    ) -> Result<Node> {
        let body = Body::parse(body, false);
        for definition in definitions.to_vec()? {
            let (name, expansion) = match definition.to_vec().as_deref() {
                Ok([name, expansion]) if name.is_symbol() => (*name, *expansion),
                _ => {
                    return Err(Fault::BadSymbolMacro { definition }.raise());
                }
            };
            if self.is_special(name)?
                || self.vm.symbol(name).has(Flag::Constant)
                || body.declared(sym::SPECIAL).contains(&name)
            {
                return Err(Fault::SpecialAsSymbolMacro { name }.raise());
            }
            scope = scope.with(self.vm, name, Binding::SymbolMacro(expansion));
        }
        self.body(&body, scope)
    }
}
