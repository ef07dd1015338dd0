//! The forms that the user wrote, each with what becomes of its value.

use crate::analysis::meaning::{self, standard_name};
use crate::compiler::ir::{Expr, Lambda, Node, Tree, VarId};
use crate::data::heap::Value;
use crate::runtime::Vm;
use crate::text::syntax::SyntaxNode;

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Used,
    Discarded,
    /// It is the value of the function around it.
    Returned,
    /// It is the value of a top-level form, which is seen only at the prompt.
    Outermost,
}

#[derive(Clone, Copy)]
pub struct Form<'t> {
    pub tree: &'t Tree,
    /// As it was read.
    pub list: Value,
    /// What it means.
    pub node: &'t Node,
    pub fate: Fate,
    /// The form that it is in, or NIL.
    pub parent: Value,
    /// The `Lambda` node of the innermost function that it is in.
    pub function: Option<&'t Node>,
    pub is_in_loop: bool,
}

/// In the order written.
pub fn of<'t>(vm: &Vm, tree: &'t Tree) -> Vec<Form<'t>> {
    let (node, fate, parent) = (&tree.root, Fate::Outermost, Value::NIL);
    let mut pending =
        vec![Form { tree, list: parent, node, fate, parent, function: None, is_in_loop: false }];
    let mut forms = Vec::new();
    while let Some(mut here) = pending.pop() {
        if let Expr::Written(list) = here.node.expr {
            // Whether a macro of the user's has a use for a value is its own affair.
            let fate = if is_users_macro(vm, here.list) { Fate::Used } else { here.fate };
            here = Form { list, parent: here.list, fate, ..here };
            forms.push(Form { node: &here.node.parts[0], ..here });
        }
        let (node, children) = (here.node, here.node.children());
        match node.expr {
            Expr::Lambda(_) => (here.function, here.is_in_loop) = (Some(node), false),
            Expr::Tagbody { .. } => here.is_in_loop = true,
            _ => {}
        }
        for (index, child) in children.iter().enumerate().rev() {
            let fate = fate_of(node, index, here.fate);
            pending.push(Form { node: child, fate, ..here });
        }
    }
    forms
}

fn fate_of(parent: &Node, index: usize, whole: Fate) -> Fate {
    let is_last = index + 1 == parent.parts.len();
    match parent.expr {
        Expr::Lambda(_) => Fate::Returned,
        Expr::Written(_) | Expr::Block(_) => whole,
        Expr::If if index > 0 => whole,
        Expr::Progn | Expr::Or | Expr::Let { .. } | Expr::Receive(_) if is_last => whole,
        Expr::Progn | Expr::Tagbody { .. } => Fate::Discarded,
        _ => Fate::Used,
    }
}

pub fn is_users_macro(vm: &Vm, form: Value) -> bool {
    let operator = form.car();
    operator.is_symbol()
        && standard_name(vm, operator).is_none()
        && vm.symbol(operator).function.get().as_macro().is_some()
}

impl<'t> Form<'t> {
    pub fn syntax(&self, vm: &Vm) -> Option<SyntaxNode> {
        SyntaxNode::of(vm, self.list)
    }

    /// The name of its operator if that is a standard one, and otherwise empty.
    pub fn operator<'v>(&self, vm: &'v Vm) -> &'v str {
        let is_local = matches!(self.node.expr, Expr::Funcall { .. });
        standard_name(vm, self.list.car()).filter(|_| !is_local).unwrap_or_default()
    }

    /// The name of the standard function that it is a call of, and otherwise empty.
    pub fn function_name<'v>(&self, vm: &'v Vm) -> &'v str {
        let is_call = matches!(self.node.expr, Expr::Call(_))
            && meaning::callee(vm, self.node) == Some(self.list.car());
        if is_call { self.operator(vm) } else { "" }
    }

    pub fn lambda(&self) -> Option<&'t Lambda> {
        let Expr::Lambda(lambda) = &self.function?.expr else { return None };
        Some(lambda)
    }

    /// Which of its function's required parameters a variable is.
    pub fn position_of_parameter(&self, id: VarId) -> Option<usize> {
        let lambda = self.lambda()?;
        lambda.parameters[..lambda.signature.required].iter().position(|parameter| *parameter == id)
    }

    /// The nodes of its top-level form that come before it, and those that come after it.
    pub fn neighbours(&self) -> (impl Iterator<Item = &'t Node>, impl Iterator<Item = &'t Node>) {
        let (root, node) = (&self.tree.root, self.node);
        let is_other = move |other: &&Node| !std::ptr::eq(*other, node);
        let after = root.descendants().skip_while(is_other).skip(node.descendants().count());
        (root.descendants().take_while(is_other), after)
    }
}
