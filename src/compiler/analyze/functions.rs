//! Lambda expressions, and functions whose code is generated later.
//!
//! A deferred function cannot know yet which variables it will use, since a macro that is
//! defined later may use or assign any. So it captures every visible one, in a cell.

use crate::data::body::Body;
use rustc_hash::FxHashMap;

use super::bindings::Bindings;
use super::expansions::Expansions;
use super::{Analyzer, Captures, LambdaList, Parameter, is_users};
use crate::compiler::instruments;
use crate::compiler::ir::{Expr, Lambda, Node, Test, VarId, Variable};
use crate::compiler::macros::destructuring::expander_source;
use crate::compiler::scope::{Binding, Scope};
use crate::data::error::Result;
use crate::data::heap::{Flag, Handle, Value, sym};
use crate::runtime::function::{Captured, Function, Kind, Recipe};

impl Analyzer<'_> {
    pub fn whole_function(mut self, function: &Function) -> Result<(Lambda, Vec<Variable>)> {
        self.is_instrumented = instruments::are_wanted(self.vm, function);
        let lambda = self.recipe(function)?;
        Ok((lambda, self.variables))
    }

    pub(super) fn recipe(&mut self, function: &Function) -> Result<Lambda> {
        let (mut scope, mut captures) = (Scope::default(), Captures::default());
        if let Some(recipe) = &function.recipe {
            self.expansions = Expansions::new(self.vm, Some(recipe.expansions.get()));
            scope = self.captured_scope(recipe);
            captures.in_order.extend(0..recipe.captures.len());
            captures.all.extend(0..recipe.captures.len());
        }
        if function.kind == Kind::Fragment {
            self.overdue = function.source.get().nth(1);
        }
        self.is_top_level = matches!(function.kind, Kind::TopLevel | Kind::Fragment);
        self.captures.push(captures);
        self.look_for_breakpoints(function);
        let lambda = self.lambda(function.name.get(), function.source.get(), function.kind, scope);
        lambda.map_err(|error| error.at(function.site).in_operator(function.name.get()))
    }

    /// Makes the function's captures the first variables. Returns a scope that has no others.
    fn captured_scope(&mut self, recipe: &Recipe) -> Scope {
        let mut renumbered = FxHashMap::default();
        for captured in &recipe.captures {
            let id = self.new_variable(Value::UNBOUND);
            (self.variables[id].is_captured, self.variables[id].is_assigned) =
                (true, captured.is_cell);
            self.copied.extend((!captured.is_cell).then_some(id));
            renumbered.insert(captured.id, id);
        }
        let scope = Scope(recipe.environment.get()).rebuilt(self.vm, |mut binding| {
            if let Some(id) = binding.variable_mut() {
                *id = *renumbered.get(id)?;
            }
            Some(binding)
        });
        for (name, binding) in scope.bindings() {
            if let Binding::Variable(id) = binding {
                self.variables[id].name = name;
            }
        }
        scope
    }

    /// A function that is compiled along with the form that it is in.
    pub(super) fn closure(
        &mut self,
        name: Value,
        source: Value,
        kind: Kind,
        scope: Scope,
    ) -> Result<Node> {
        self.captures.push(Captures::default());
        self.lambda(name, source, kind, scope)
            .map(|lambda| self.leaf(Expr::Lambda(Box::new(lambda))))
    }

    /// Analyses `(lambda-list . body)` as the innermost function, and pops its captures.
    fn lambda(&mut self, name: Value, source: Value, kind: Kind, scope: Scope) -> Result<Lambda> {
        let plain =
            if kind == Kind::Expander { expander_source(self.vm, name, source)? } else { source };
        let list = LambdaList::parse(self.vm, plain.car(), false)
            .map_err(|error| error.at(self.site_of(plain.car())))?;
        let forms = plain.cdr().to_vec()?;
        let body = if kind == Kind::TopLevel {
            Body { declarations: Vec::new(), documentation: None, forms: &forms }
        } else {
            Body::parse(&forms, true)
        };
        let mut bindings = Bindings::new(&body, scope);
        let outer = self.origin.site;
        self.origin.site = self.site_of(plain.car()).or(outer);
        let parameters =
            self.parameters(&list, &mut bindings).map_err(|error| error.at(self.origin.site))?;
        self.origin.site = outer;
        let were_wanted = self.probes.are_wanted;
        let entry = self.entry_probe(name, kind, bindings.scope)?;
        let mut inner = self.body(&body, bindings.scope)?;
        self.probes.are_wanted = were_wanted;
        if let Some(entry) = entry {
            inner = self.node(Expr::Progn, vec![entry, inner]);
        }
        let body = self.around(bindings, inner, false);
        Ok(Lambda {
            name,
            source,
            kind,
            signature: list.signature(),
            parameters,
            captures: self.captures.pop().unwrap_or_default().in_order,
            environment: scope.0,
            expansions: self.expansions.shared,
            body,
        })
    }

    fn parameters(&mut self, list: &LambdaList, bindings: &mut Bindings) -> Result<Vec<VarId>> {
        let mut registers = Vec::new();
        for name in &list.required {
            registers.push(self.bind_register(*name, bindings)?);
        }
        for parameter in &list.optional {
            registers.push(self.defaulted(parameter, bindings)?);
        }
        if let Some(name) = list.rest {
            registers.push(self.bind_register(name, bindings)?);
        }
        for parameter in list.keywords.iter().flatten() {
            registers.push(self.defaulted(parameter, bindings)?);
        }
        for parameter in &list.auxiliary {
            let value = self.form(parameter.default.unwrap_or_default(), bindings.scope)?;
            self.bind(parameter.variable, value, bindings)?;
        }
        Ok(registers)
    }

    /// Binds a parameter whose register is unbound if it was not supplied.
    fn defaulted(&mut self, parameter: &Parameter, bindings: &mut Bindings) -> Result<VarId> {
        let register = self.new_variable(Value::UNBOUND);
        let is_missing = |this: &Self| {
            this.node(
                Expr::Test(Test::Eq),
                vec![this.leaf(Expr::Local(register)), this.constant(Value::UNBOUND)],
            )
        };
        let default = self.form(parameter.default.unwrap_or_default(), bindings.scope)?;
        let value =
            self.node(Expr::If, vec![is_missing(self), default, self.leaf(Expr::Local(register))]);
        self.bind(parameter.variable, value, bindings)?;
        if let Some(name) = parameter.supplied {
            self.bind(name, self.node(Expr::Test(Test::Not), vec![is_missing(self)]), bindings)?;
        }
        Ok(register)
    }

    pub(super) fn anonymous_lambda(
        &mut self,
        source: Value,
        kind: Kind,
        scope: Scope,
    ) -> Result<Node> {
        if self.is_for_code && !scope.has_variables() {
            self.defer(Value::NIL, source, kind, scope)
        } else {
            self.closure(Value::NIL, source, kind, scope)
        }
    }

    pub(super) fn named_lambda(
        &mut self,
        name: Value,
        source: Value,
        kind: Kind,
        scope: Scope,
    ) -> Result<Node> {
        if let (Some(symbol), Kind::Ordinary, false) =
            (self.vm.symbol_behind(name), kind, self.is_library)
        {
            self.coming_functions.push(symbol);
            let arity = LambdaList::parse(self.vm, source.car(), false)?.signature().arity();
            self.note(|findings| findings.functions.entry(symbol).or_default().push(arity));
        }
        if !self.is_for_code || (self.is_library && scope.has_variables()) {
            self.closure(name, source, kind, scope)
        } else {
            self.defer(name, source, kind, scope)
        }
    }

    /// Whether compiling `form` can wait until it is about to run.
    pub(super) fn can_put_off(&self, form: Value) -> bool {
        self.is_for_code && !self.is_library && form != self.overdue
    }

    /// Whether top-level code should leave `form` until it is reached, as an interpreter would,
    /// because a call before it may change its meaning. That would slow a loop's variables down.
    pub(super) fn should_wait(&self, form: Value, scope: Scope) -> bool {
        let is_outermost = self.is_top_level && self.captures.len() == 1;
        is_outermost
            && self.follows_unknown_call
            && !scope.has_variables()
            && self.can_put_off(form)
    }

    /// Leaves `form` to be compiled when it runs, by when the names in it may be defined.
    pub(super) fn put_off(&mut self, form: Value, scope: Scope) -> Result<Node> {
        let fragment =
            self.defer(Value::NIL, self.vm.list(&[Value::NIL, form]), Kind::Fragment, scope)?;
        self.follows_unknown_call = true;
        Ok(self.node(Expr::Funcall { spreads: false }, vec![fragment]))
    }

    pub(super) fn defer(
        &mut self,
        name: Value,
        source: Value,
        kind: Kind,
        scope: Scope,
    ) -> Result<Node> {
        let visible =
            scope.bindings().filter_map(|(_, mut binding)| binding.variable_mut().copied());
        let mut captures: Vec<VarId> = visible.collect();
        captures.sort_unstable();
        captures.dedup();
        let mut captured = Vec::with_capacity(captures.len());
        for &id in &captures {
            let is_cell = !self.copied.contains(&id);
            let variable = self.reach(id);
            (variable.is_captured, variable.is_assigned) = (true, is_cell);
            captured.push(Captured { id, is_cell });
        }
        let function = self.deferred_function(name, source, kind, scope, captured);
        if kind != Kind::Fragment
            && !self.is_library
            && (scope.has_macros() || self.mentions_users_macro(source, &mut 100_000))
        {
            // Expand them now, so that redefining one later leaves this function as it is.
            let mut rehearsal = Analyzer {
                is_for_code: false,
                nesting: self.nesting,
                ..Analyzer::new(self.vm, false, self.origin.site)
            };
            rehearsal.recipe(&function)?;
        }
        Ok(self.leaf(Expr::Deferred { function, captures }))
    }

    pub(super) fn deferred_function(
        &self,
        name: Value,
        source: Value,
        kind: Kind,
        environment: Scope,
        captures: Vec<Captured>,
    ) -> Handle<Function> {
        let mut function =
            Function::new(name, source, kind, self.origin.site, self.is_library, captures.len());
        function.recipe = Some(Recipe {
            environment: environment.0.into(),
            captures,
            expansions: self.expansions.shared.into(),
        });
        self.vm.foreign(function)
    }

    /// A quick search that may give a false yes, as it does when the `budget` runs out.
    fn mentions_users_macro(&self, tree: Value, budget: &mut usize) -> bool {
        let head = tree.car();
        let is_macro = |symbol| {
            let expanders = [
                self.vm.symbol(symbol).function.get().as_macro(),
                self.vm.property(symbol, sym::SETF_EXPANDER),
            ];
            expanders.into_iter().flatten().any(is_users)
        };
        if head == sym::QUOTE {
            return false;
        }
        matches!(head, sym::LOAD_TIME_VALUE | sym::MACROLET)
            || (head.is_symbol() && is_macro(head))
            || self.vm.check_depth().is_err()
            || tree.items().any(|item| {
                *budget = budget.saturating_sub(1);
                *budget == 0 || (item.is_cons() && self.mentions_users_macro(item, budget))
            })
    }

    /// `((lambda (x y) ...) a b)` as a `let`, if the lambda list is that simple.
    pub(super) fn applied_lambda(
        &mut self,
        lambda: Value,
        arguments: &[Value],
        scope: Scope,
    ) -> Result<Option<Node>> {
        let is_plain = |name: &Value| {
            self.vm.name_of(*name).is_some_and(|text| !text.starts_with('&'))
                && !self.vm.symbol(*name).has(Flag::Constant)
        };
        let (Ok(names), Ok(forms), true) =
            (lambda.nth(1).to_vec(), lambda.skip(2).to_vec(), lambda.cdr().is_cons())
        else {
            return Ok(None);
        };
        if names.len() != arguments.len() || !names.iter().all(is_plain) {
            return Ok(None);
        }
        let body = Body::parse(&forms, true);
        let mut bindings = Bindings::new(&body, scope);
        let values = self.forms(arguments, scope)?;
        self.origin.site = self.site_of(lambda).or(self.origin.site);
        for (name, value) in names.into_iter().zip(values) {
            self.bind(name, value, &mut bindings)?;
        }
        self.finish(bindings, &body, true).map(Some)
    }
}
