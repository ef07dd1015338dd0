//! `unreachable-clause` and `quoted-key`.

use super::Warning;
use super::forms::Form;
use crate::analysis::advice::Edit;
use crate::analysis::meaning::{Effect, Functions};
use crate::compiler::ir::{Expr, Node};
use crate::compiler::macros::literal_value;
use crate::data::heap::{Value, sym};
use crate::data::objects::equality::{eql, equal};
use crate::runtime::Vm;
use crate::text::syntax::SyntaxNode;

/// Each clause is compared with those before it, so a huge table is left alone.
const MOST_CLAUSES: usize = 200;

pub fn unreachable(vm: &mut Vm, form: &Form, known: &mut Functions) -> Option<Warning> {
    let is_cond = match form.operator(vm) {
        "COND" => true,
        "CASE" | "ECASE" => false,
        _ => return None,
    };
    let first = if is_cond { 1 } else { 2 };
    let tests: Vec<Value> =
        form.list.items().skip(first).take(MOST_CLAUSES).map(Value::car).collect();
    let mut hides = |earlier: Value, later: Value| {
        if !is_cond {
            let is_key =
                |key: &Value| keys(earlier).iter().any(|earlier_key| eql(*earlier_key, *key));
            return !matches!(later, Value::NIL | Value::T | sym::OTHERWISE)
                && keys(later).iter().all(is_key);
        }
        let is_this =
            |node: &&Node| matches!(node.expr, Expr::Written(written) if written == earlier);
        is_always_true(vm, earlier)
            || (earlier.is_true()
                && equal(vm, earlier, later).unwrap_or(false)
                && (form.node.descendants().find(is_this))
                    .is_none_or(|test| known.effect(vm, form.tree, test, None) == Effect::None))
    };
    let mut pairs =
        (1..tests.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    let (earlier, later) = pairs.find(|(earlier, later)| hides(tests[*earlier], tests[*later]))?;
    let written = form.syntax(vm)?;
    let (hider, hidden) = (written.element(first + earlier)?, written.element(first + later)?);
    let (why, advice) = if is_cond && is_always_true(vm, tests[earlier]) {
        let last = written.elements().last()?;
        let gap = &written.source.text[hider.range.end..hidden.range.start];
        let rest = &written.source.text[hidden.range.start..last.range.end];
        let moved = (hider.range.start..last.range.end, format!("{rest}{gap}{}", hider.text()));
        ("is always taken", written.advise("the clause for all other cases goes last", vec![moved]))
    } else {
        ("has the same test", "change one of the two tests, or remove one clause".into())
    };
    let message =
        format!("this clause is never reached, since that on line {} {why}", hider.line());
    Some(Warning::new("unreachable-clause", &hidden, message, advice))
}

fn is_always_true(vm: &Vm, test: Value) -> bool {
    test == Value::T || literal_value(vm, test).is_some_and(Value::is_true)
}

fn keys(designator: Value) -> Vec<Value> {
    if designator.is_list() {
        designator.items().take(MOST_CLAUSES).collect()
    } else {
        vec![designator]
    }
}

pub fn quoted_keys(vm: &Vm, form: &Form) -> Option<Warning> {
    if !matches!(form.operator(vm), "CASE" | "ECASE") {
        return None;
    }
    let has_quote =
        |clause: Value| clause.car().car() == sym::QUOTE || clause.car().car().car() == sym::QUOTE;
    if !form.list.skip(2).items().any(has_quote) {
        return None;
    }
    let written = form.syntax(vm)?;
    let with_members = |keys: SyntaxNode| keys.elements().chain([keys.clone()]).collect::<Vec<_>>();
    let all =
        written.elements().skip(2).filter_map(|clause| clause.element(0)).flat_map(with_members);
    let quoted: Vec<SyntaxNode> = all.filter(|key| key.text().starts_with('\'')).collect();
    let unquoted = |key: &SyntaxNode| -> Edit {
        let bare = &key.text()[1..];
        let is_special =
            ["t", "nil", "otherwise"].iter().any(|special| bare.eq_ignore_ascii_case(special));
        (key.range.clone(), if is_special { format!("({bare})") } else { bare.to_owned() })
    };
    let first = quoted.first()?;
    let message = format!(
        "the keys of a CASE are not evaluated, so {} means the keys QUOTE and {}",
        first.excerpt(),
        first.excerpt()[1..].to_uppercase()
    );
    let advice = written.advise("leave the quotes out", quoted.iter().map(unquoted).collect());
    Some(Warning::new("quoted-key", first, message, advice))
}
