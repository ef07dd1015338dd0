//! Analysis: expands macros and resolves names, turning a form into a tree.
//!
//! A malformed form becomes a node that signals the error if it is ever reached.

mod bindings;
mod calls;
mod control;
mod expansions;
mod functions;
mod inline;
mod lambda_list;
mod primitives;
mod probes;

use rustc_hash::{FxHashMap, FxHashSet};

use super::expand::{self, Macro, is_users, macro_of};
use super::ir::{Expr, Node, Tree, VarId, Variable};
use super::scope::{Binding, Namespace, Scope};

use crate::data::error::Arity;
use crate::data::error::{Condition, Error, Exit, Fault, Incident, Result};
use crate::data::heap::{Flag, Value};
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::runtime::code::Origin;
use crate::runtime::function::Function;
use expansions::Expansions;
pub use lambda_list::{LambdaList, Parameter};
pub use primitives::list_path;

pub const MOST_NESTING: usize = 20_000;

pub fn too_nested() -> Error {
    Fault::CodeTooDeep { most: MOST_NESTING }
        .raise()
        .in_operator(Value::NIL)
        .with_hint("a macro that expands into a use of itself never stops, even inside an IF")
}

/// One mention of a global name.
pub struct Use {
    pub name: Value,
    pub site: Option<Site>,
    /// The number of arguments, for a call.
    pub count: Option<usize>,
    /// The lexical variables and the local functions in scope, for hints.
    pub scope: Scope,
}

/// What `courselisp check` learns from analysis.
#[derive(Default)]
pub struct Findings {
    pub mistakes: Vec<Incident>,
    pub function_uses: Vec<Use>,
    pub variable_uses: Vec<Use>,
    /// Those of global variables.
    pub assignments: Vec<Use>,
    pub local_functions: Vec<(Value, VarId)>,

    pub functions: FxHashMap<Value, Vec<Arity>>,
    /// The global variables that are declared or assigned.
    pub variables: FxHashSet<Value>,
    /// Functions that are given a definition at run time.
    pub may_define: FxHashSet<Value>,
    pub specials: FxHashSet<Value>,
    /// The names that some declaration makes special in one place.
    pub local_specials: FxHashSet<Value>,
    /// Whether some file is loaded under a name that is computed, and so may define anything.
    pub has_unknown_loads: bool,
    /// The arguments of `load`.
    pub loads: Vec<(Value, Option<Site>)>,
    /// The arguments of `quickload` and its kin.
    pub systems: Vec<(Value, Option<Site>)>,
}

pub(super) struct Analyzer<'v> {
    vm: &'v mut Vm,
    is_library: bool,
    /// False if the tree will be thrown away, so that nothing is deferred, inlined or assumed.
    is_for_code: bool,
    /// Whether instruments will be added, for which each form and each call must stay distinct.
    is_instrumented: bool,
    findings: Option<Findings>,
    variables: Vec<Variable>,
    /// What each enclosing function captures, outermost first.
    captures: Vec<Captures>,
    /// Variables that a closure has a copy of, because nothing assigned them when it was made.
    copied: FxHashSet<VarId>,
    /// The innermost form that the user wrote, and its operator.
    origin: Origin,
    nesting: usize,
    forms_seen: usize,
    expansions: Expansions,
    /// Names that an earlier part of this form will have declared special, or defined.
    coming_specials: Vec<Value>,
    coming_functions: Vec<Value>,
    /// The form of the fragment being compiled, which must not be put off again.
    overdue: Value,
    /// Whether the outermost function is a top-level form, or a fragment of one.
    is_top_level: bool,
    /// Whether an earlier part of it calls something that could define or declare anything.
    follows_unknown_call: bool,
    probes: probes::Probes,
}

#[derive(Default)]
struct Captures {
    in_order: Vec<VarId>,
    all: FxHashSet<VarId>,
}

impl<'v> Analyzer<'v> {
    pub fn new(vm: &'v mut Vm, is_library: bool, site: Option<Site>) -> Analyzer<'v> {
        Analyzer {
            expansions: Expansions::new(vm, None),
            vm,
            is_library,
            is_for_code: true,
            is_instrumented: false,
            findings: None,
            variables: Vec::new(),
            captures: Vec::new(),
            origin: Origin { site, name: Value::NIL },
            nesting: 0,
            forms_seen: 0,
            copied: FxHashSet::default(),
            is_top_level: false,
            follows_unknown_call: false,
            coming_specials: Vec::new(),
            coming_functions: Vec::new(),
            overdue: Value::NIL,
            probes: Default::default(),
        }
    }

    pub fn inspect(mut self, form: Value, findings: &mut Findings) -> Result<Tree> {
        self.is_for_code = false;
        self.findings = Some(std::mem::take(findings));
        self.captures.push(Captures::default());
        let root = self.form(form, Scope::default());
        *findings = self.findings.take().unwrap_or_default();
        Ok(Tree { root: root?, variables: self.variables })
    }

    pub fn inspect_function(mut self, function: &Function) -> Result<Tree> {
        (self.is_for_code, self.findings) = (false, Some(Findings::default()));
        let lambda = self.recipe(function)?;
        Ok(Tree { root: self.leaf(Expr::Lambda(lambda.into())), variables: self.variables })
    }

    fn note<T>(&mut self, record: impl FnOnce(&mut Findings) -> T) {
        self.findings.as_mut().map(record);
    }

    fn node(&self, expr: Expr, parts: Vec<Node>) -> Node {
        Node::new(expr, parts, self.origin)
    }

    fn leaf(&self, expr: Expr) -> Node {
        self.node(expr, Vec::new())
    }

    fn constant(&self, value: Value) -> Node {
        self.leaf(Expr::Const(value))
    }

    fn form(&mut self, form: Value, scope: Scope) -> Result<Node> {
        if !form.is_cons() && !form.is_symbol() {
            return Ok(self.constant(form));
        }
        let outer = self.origin;
        let written = self.site_of(form);
        if let Some(site) = written {
            self.origin = Origin {
                site: Some(site),
                name: if form.car().is_symbol() { form.car() } else { Value::NIL },
            };
        }
        self.nesting += 1;
        self.forms_seen += 1;
        let functions = self.captures.len();
        let stops_if = written.and_then(|site| self.claim_breakpoint(form, site));
        let result = self.check_nesting().and_then(|()| {
            if form.is_cons() { self.compound(form, scope) } else { self.variable(form, scope) }
        });
        self.captures.truncate(functions);
        let result = result.or_else(|error| self.postpone(error, form));
        let result = result.and_then(|node| match written {
            Some(_) if self.probes.are_wanted => self.probed(node, form, stops_if, scope),
            Some(_) if self.findings.is_some() || self.is_instrumented => {
                Ok(self.node(Expr::Written(form), vec![node]))
            }
            _ => Ok(node),
        });
        self.nesting -= 1;
        self.origin = outer;
        result
    }

    fn site_of(&self, form: Value) -> Option<Site> {
        if form.is_cons() && !self.is_library { self.vm.sources.site_of(form) } else { None }
    }

    fn check_nesting(&self) -> Result<()> {
        if self.nesting > MOST_NESTING {
            return Err(too_nested().at(self.origin.site));
        }
        // Shared parts can make a small form stand for an enormous tree.
        self.vm.reserve(self.forms_seen, 4 * size_of::<Node>())?;
        self.vm.descend()
    }

    /// Turns a mistake in `form` into code that signals it.
    fn postpone(&mut self, error: Error, form: Value) -> Result<Node> {
        let Exit::Fault(incident) = *error.0 else { return Err(error) };
        let condition = match incident.condition {
            Condition::StorageCondition => return Err(Exit::Fault(incident).into()),
            Condition::TypeError => Condition::ProgramError,
            other => other,
        };
        let written = if form.car().is_symbol() { form.car() } else { Value::NIL };
        let mistake = Incident {
            condition,
            operator: incident.operator.or(Some(written)),
            site: incident.site.or(self.origin.site),
            hint: incident.hint,
            ..incident.fault.into()
        };
        self.note(|findings| findings.mistakes.push(mistake.clone()));
        Ok(self.leaf(Expr::Fail(Box::new(mistake))))
    }

    fn forms(&mut self, forms: &[Value], scope: Scope) -> Result<Vec<Node>> {
        forms.iter().map(|form| self.form(*form, scope)).collect()
    }

    fn progn(&mut self, forms: &[Value], scope: Scope) -> Result<Node> {
        match forms {
            [] => Ok(self.constant(Value::NIL)),
            [only] => self.form(*only, scope),
            _ => self.forms(forms, scope).map(|parts| self.node(Expr::Progn, parts)),
        }
    }

    fn compound(&mut self, form: Value, scope: Scope) -> Result<Node> {
        let operator = form.car();
        let arguments = form.cdr().to_vec().map_err(|_| Fault::ImproperForm { form }.raise())?;
        let local = scope.find(operator, Namespace::Function);
        if let Some(Binding::Function(function)) = local {
            return self.local_call(function, &arguments, scope);
        }
        if local.is_none()
            && let Some(node) = self.special_form(form, &arguments, scope)?
        {
            return Ok(node);
        }
        if let Some(expansion) = self.expansions.recall(form, scope) {
            return self.form(expansion, scope);
        }
        match macro_of(self.vm, form, scope, self.is_library)? {
            Some(Macro::Expander(expander))
                if is_users(expander) && self.should_wait(form, scope) =>
            {
                self.put_off(form, scope)
            }
            Some(Macro::Expander(expander)) => {
                let expansion = self.expand(form, expander, scope)?;
                self.form(expansion, scope)
            }
            _ => self.call(form, &arguments, scope),
        }
    }

    fn expand(&mut self, form: Value, expander: Value, scope: Scope) -> Result<Value> {
        let (expansion, is_users) =
            expand::expand_to_compile(self.vm, self.origin.site, expander, form, scope)?;
        if is_users {
            self.expansions.keep(self.vm, form, expansion, scope);
        }
        Ok(expansion)
    }

    fn variable(&mut self, name: Value, scope: Scope) -> Result<Node> {
        let binding = scope.find(name, Namespace::Variable);
        if let Some(Binding::Variable(variable)) = binding {
            return Ok(self.local(variable));
        }
        if let Some(Macro::Symbol(expansion)) = macro_of(self.vm, name, scope, self.is_library)? {
            return self.form(expansion, scope);
        }
        self.load_variable(name)?;
        let symbol = self.vm.symbol(name);
        if let Some(value) = symbol.value.get().bound().filter(|_| symbol.has(Flag::Constant)) {
            if value == name && (name.is_nil() || name == Value::T || self.vm.is_keyword(name)) {
                return Ok(self.constant(value));
            }
            // The user's own constants are read each time, since DEFCONSTANT can change them.
            if value.is_number()
                && symbol.has(Flag::StandardConstant)
                && !self.coming_specials.contains(&name)
            {
                self.assume(name, Flag::AssumedValue);
                return Ok(self.constant(value));
            }
        }
        if binding.is_none() {
            let site = self.origin.site;
            self.note(|findings| {
                findings.variable_uses.push(Use { name, site, count: None, scope })
            });
        }
        Ok(Node::new(Expr::Global(name), Vec::new(), Origin { name, ..self.origin }))
    }

    /// Loads the file that defines one of the library's variables.
    fn load_variable(&mut self, name: Value) -> Result<()> {
        let symbol = self.vm.symbol(name);
        if !symbol.has(Flag::Special) && symbol.name().starts_with(['*', '+']) {
            self.vm.autoload(name)
        } else {
            Ok(())
        }
    }

    /// Records that the user's code must be compiled again if this fact about a name changes.
    fn assume(&self, name: Value, assumption: Flag) {
        if self.is_for_code && !self.is_library {
            self.vm.symbol(name).set(assumption, true);
        }
    }

    fn new_variable(&mut self, name: Value) -> VarId {
        let (site, depth) = (self.origin.site, self.captures.len());
        self.variables.push(Variable {
            name,
            site,
            depth,
            is_captured: false,
            is_assigned: false,
            is_used: false,
        });
        self.variables.len() - 1
    }

    /// Makes a variable reachable from the current function.
    fn reach(&mut self, id: VarId) -> &mut Variable {
        let variable = &mut self.variables[id];
        for captures in &mut self.captures[variable.depth..] {
            variable.is_captured = true;
            if captures.all.insert(id) {
                captures.in_order.push(id);
            }
        }
        variable
    }

    fn local(&mut self, id: VarId) -> Node {
        self.reach(id).is_used = true;
        self.leaf(Expr::Local(id))
    }
}
