//! `unused-variable`, `misspelt-variable` and `unwrapped-binding`.

use rustc_hash::FxHashSet;

use super::Warning;
use super::forms::{Form, is_users_macro};
use crate::analysis::diagnostics::backtrace::is_nameable;
use crate::analysis::meaning;
use crate::analysis::misplaced;
use crate::compiler::Findings;
use crate::compiler::ir::{Expr, Node, Tree, Variable};
use crate::data::heap::{Flag, Value};
use crate::runtime::Vm;
use crate::text::spans::find_symbol;
use crate::text::spelling::nearest;
use crate::text::syntax::SyntaxNode;

fn word_for(vm: &Vm, form: &SyntaxNode, symbol: Value) -> Option<SyntaxNode> {
    find_symbol(form, vm.name_of(symbol)?)
}

pub fn unused(vm: &Vm, tree: &Tree, findings: &Findings) -> Vec<Warning> {
    // A macro may use its arguments only when it is switched on, as one for tracing does.
    // What a malformed form would use is not known either.
    let macro_call = |node: &Node| match node.expr {
        Expr::Written(form) if is_users_macro(vm, form) => SyntaxNode::of(vm, form),
        Expr::Written(form) if matches!(node.parts[0].expr, Expr::Fail(_)) => {
            SyntaxNode::of(vm, form)
        }
        _ => None,
    };
    let macro_calls: Vec<SyntaxNode> = tree.root.descendants().filter_map(macro_call).collect();
    let warning = |Variable { name, site, .. }: &Variable| {
        if !name.is_symbol() || !is_nameable(vm, *name) || findings.specials.contains(name) {
            return None;
        }
        let word = word_for(vm, &SyntaxNode::at(vm, (*site)?)?, *name)?;
        let mentions = |call: &SyntaxNode| {
            call.range.start > word.range.start
                && call.words().any(|argument| argument.is(word.text()))
        };
        if word.is("ignore") || word.text().starts_with('_') {
            return None;
        }
        let message = format!("variable {} is never used", word.text().to_uppercase());
        let hint = format!(
            "remove it or, if it has to be there, write (declare (ignore {}))",
            word.text()
        );
        (!macro_calls.iter().any(mentions))
            .then(|| Warning::new("unused-variable", &word, message, hint))
    };
    let idle = tree.variables.iter().filter(|variable| !variable.is_used && !variable.is_assigned);
    idle.filter_map(warning).map(Warning::uncertain).collect()
}

/// For an assignment that makes a new global variable, with nearly the name of another.
pub fn misspelt(vm: &Vm, forms: &[Form], findings: &Findings) -> Vec<Warning> {
    let read: FxHashSet<Value> = findings.variable_uses.iter().map(|usage| usage.name).collect();
    let warning = |form: &Form, node: &Node| {
        let Expr::SetGlobal(name) = node.expr else { return None };
        let is_known = findings.specials.contains(&name) || vm.symbol(name).has(Flag::Special);
        if is_known || read.contains(&name) || findings.has_unknown_loads {
            return None;
        }
        let locals = form.tree.variables.iter().map(|variable| variable.name);
        let others = locals.chain(findings.specials.iter().copied()).chain(read.iter().copied());
        let (typed, others) = (vm.name_of(name)?, others.filter_map(|other| vm.name_of(other)));
        let meant = nearest(typed, others.filter(|other| *other != typed))?;
        let word = word_for(vm, &form.syntax(vm)?, name)?;
        let message = format!("this makes a new variable, {typed}, which nothing reads");
        let advice =
            word.advise(format!("did you mean {meant}?"), word.replaced(meant.to_lowercase()));
        Some(Warning::new("misspelt-variable", &word, message, advice).uncertain())
    };
    let in_form = |form: &Form| {
        std::iter::once(form.node).chain(&form.node.parts).find_map(|node| warning(form, node))
    };
    forms.iter().filter_map(in_form).collect()
}

/// For `(let (size (length numbers)) ...)`.
pub fn unwrapped_binding(vm: &Vm, form: &Form) -> Option<Warning> {
    if !matches!(form.operator(vm), "LET" | "LET*") {
        return None;
    }
    let [name, other] = meaning::bound_by(form.node)[..] else { return None };
    let (name, other) = (&form.tree.variables[name], &form.tree.variables[other]);
    let is_call = !other.is_used && vm.symbol(other.name).function.get().bound().is_some();
    if !is_call || name.is_assigned {
        return None;
    }
    let (bindings, advice) = misplaced::unwrapped_binding(&form.syntax(vm)?)?;
    let (name, other) = (vm.name_of(name.name)?, vm.name_of(other.name)?);
    let message = format!("this makes two variables: {name}, which is NIL, and {other}");
    Some(Warning::new("unwrapped-binding", &bindings, message, advice))
}
