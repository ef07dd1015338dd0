//! What each form of a program means, boiled down to a number, for trying out a renaming.
//!
//! A local variable counts by its number and not its name. So two forms have the same digest if
//! they differ only in what they call things.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::check;
use super::lints::is_users_macro;
use super::mentions::Meaning;
use super::outline::conses;
use crate::compiler::ir::{Expr, Node, Target, Tree};
use crate::data::error::diagnostic::Place;
use crate::stdlib::prelude::*;
use crate::text::spans;

/// Both names are in lower case.
pub struct Renaming {
    pub old: String,
    pub new: String,
    pub meaning: Meaning,
}

pub struct Digest {
    pub place: Place,
    pub hash: u64,
}

/// A digest for each top-level form of some files, in which the renaming may have been applied.
/// If it has not, they are the digests that it should lead to.
pub fn of_program(
    vm: &mut Vm,
    files: &[Value],
    renaming: &Renaming,
    is_applied: bool,
) -> Result<Vec<Digest>> {
    let forms = check::analysed_forms(vm, files)?;
    let digest = |(_, site, tree): &(_, Option<_>, Tree)| {
        let mut digester = Digester { vm, renaming, is_applied, hasher: FxHasher::default() };
        digester.add_tree(tree);
        Some(Digest { place: spans::place(vm, (*site)?)?, hash: digester.hasher.finish() })
    };
    Ok(forms.iter().filter_map(digest).collect())
}

struct Digester<'a> {
    vm: &'a Vm,
    renaming: &'a Renaming,
    is_applied: bool,
    hasher: FxHasher,
}

impl Digester<'_> {
    fn add_tree(&mut self, tree: &Tree) {
        // Each node comes with whether a macro of the user's has made it.
        let mut pending = vec![(&tree.root, false)];
        while let Some((node, mut is_users_expansion)) = pending.pop() {
            if let Expr::Written(form) = node.expr {
                is_users_expansion = is_users_macro(self.vm, form);
            }
            self.add_node(node, is_users_expansion);
            pending.extend(node.children().iter().map(|child| (child, is_users_expansion)));
        }
    }

    fn add(&mut self, item: impl Hash) {
        item.hash(&mut self.hasher);
    }

    fn add_node(&mut self, node: &Node, is_users_expansion: bool) {
        self.add((std::mem::discriminant(&node.expr), node.parts.len()));
        match &node.expr {
            Expr::Local(id) | Expr::SetLocal(id) | Expr::Leave(id) => self.add(id),
            Expr::Global(name) | Expr::SetGlobal(name) => self.add_global(*name, Meaning::Variable),
            Expr::Call(link) | Expr::FunctionOf(link) => {
                let name = self.vm.name_behind(self.vm.linked_symbol(*link));
                self.add_global(if name.is_cons() { name.nth(1) } else { name }, Meaning::Function)
            }
            Expr::Let { targets, .. } => {
                for target in targets {
                    match *target {
                        Target::Lexical(id) => self.add(id),
                        Target::Special(name) => self.add_global(name, Meaning::Variable),
                    }
                }
            }
            // A standard macro quotes a name to define it, or for a message. One of the user's
            // may print it, so there the name is a part of the meaning.
            Expr::Const(data) => {
                for symbol in conses(*data).map(Value::car).chain([*data]) {
                    self.add_name(symbol, !is_users_expansion);
                }
            }
            _ => {}
        }
    }

    fn add_global(&mut self, symbol: Value, meaning: Meaning) {
        self.add_name(symbol, !self.is_applied && meaning == self.renaming.meaning);
    }

    fn add_name(&mut self, symbol: Value, counts_as_renamed: bool) {
        let name = self.vm.name_of(symbol).unwrap_or_default().to_lowercase();
        let Renaming { old, new, .. } = self.renaming;
        self.add(if counts_as_renamed && name == *old { new } else { &name });
    }
}
