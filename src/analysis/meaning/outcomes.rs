//! The places in a form from which its value can come.

use super::{constant, standard_callee, variable};
use crate::compiler::ir::{Expr, Node, VarId};
use crate::data::heap::Value;
use crate::runtime::Vm;

/// A node that has no choice left in it, and whose value may be that of the whole form.
#[derive(Clone, Copy)]
pub struct Outcome<'t> {
    pub node: &'t Node,
    /// The innermost form of the source that it is a part of, or NIL.
    pub form: Value,
}

impl Outcome<'_> {
    /// A loop that has run out has no node for its NIL.
    pub fn is_nil(&self) -> bool {
        constant(self.node) == Some(Value::NIL) || matches!(self.node.expr, Expr::Tagbody { .. })
    }
}

struct Search<'t, 'v> {
    vm: &'v Vm,
    /// The blocks whose value would be that of the whole form.
    blocks: Vec<VarId>,
    found: Vec<Outcome<'t>>,
}

pub fn outcomes<'t>(vm: &Vm, node: &'t Node) -> Vec<Outcome<'t>> {
    let mut search = Search { vm, blocks: Vec::new(), found: Vec::new() };
    search.follow(Outcome { node, form: Value::NIL }, true);
    search.found
}

impl<'t> Search<'t, '_> {
    /// Looks for outcomes in a node: all of them if it `is_result`, and otherwise those of its
    /// exits. Returns false if the code after it cannot be reached.
    fn follow(&mut self, here: Outcome<'t>, is_result: bool) -> bool {
        let at = |node| Outcome { node, ..here };
        match (&here.node.expr, &here.node.parts[..]) {
            _ if !is_result && self.blocks.is_empty() => true,
            _ if self.vm.check_depth().is_err() => self.end_at(here, is_result),
            (Expr::Written(form), [inner]) => {
                self.follow(Outcome { form: *form, ..at(inner) }, is_result)
            }
            (Expr::If, [test, then, otherwise]) => {
                self.follow(at(test), false);
                self.follow(at(then), is_result) | self.follow(at(otherwise), is_result)
            }
            (Expr::Or, parts) => {
                for part in parts {
                    self.follow(at(part), is_result);
                }
                true
            }
            (
                Expr::Progn | Expr::Let { .. } | Expr::Receive(_) | Expr::Protect,
                [earlier @ .., last],
            ) => {
                earlier.iter().all(|part| self.follow(at(part), false))
                    && self.follow(at(last), is_result)
            }
            (Expr::SetLocal(_) | Expr::SetGlobal(_) | Expr::KeepValues(_), [value, later @ ..]) => {
                self.follow(at(value), is_result)
                    && later.iter().all(|part| self.follow(at(part), false))
            }
            (Expr::Block(id), [body]) => {
                self.blocks.extend(is_result.then_some(*id));
                self.follow(at(body), is_result);
                self.blocks.pop_if(|last| last == id);
                true
            }
            (Expr::Leave(id), [value]) => self.leave(Some(*id), at(value)),
            (Expr::Throw { is_lexical }, [tag, value]) => {
                self.leave(variable(tag).filter(|_| *is_lexical), at(value))
            }
            (Expr::Go(..), _) => false,
            (Expr::Tagbody { .. }, [.., Node { expr: Expr::Go(..), .. }]) => {
                self.end_at(here, false);
                false
            }
            _ if standard_callee(self.vm, here.node) == "ERROR" => false,
            _ => self.end_at(here, is_result),
        }
    }

    fn leave(&mut self, block: Option<VarId>, value: Outcome<'t>) -> bool {
        let is_result = block.is_some_and(|id| self.blocks.contains(&id));
        self.follow(value, is_result);
        false
    }

    fn end_at(&mut self, here: Outcome<'t>, is_result: bool) -> bool {
        if self.vm.check_depth().is_ok() {
            for node in here.node.children() {
                self.follow(Outcome { node, ..here }, false);
            }
        }
        self.found.extend(is_result.then_some(here));
        true
    }
}
