//! The warnings that `load` shows to someone at the prompt.
//!
//! Each form is looked at just before it is evaluated. None of the user's macros is run for this,
//! so the program cannot tell, and only what is certain is shown.

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::lints::{Warning, in_text, in_tree, without_allowed};
use super::mends::recheck::Rechecker;
use crate::analysis::meaning;
use crate::analysis::render::Style;
use crate::compiler;
use crate::data::error::Failure;
use crate::data::error::diagnostic::Diagnostic;
use crate::stdlib::prelude::*;
use crate::text::streams;
use crate::text::syntax::{DefinitionKind, SyntaxNode};

#[derive(Default)]
pub struct Review {
    pub is_on: Cell<bool>,
    /// For the start of each source that has been seen, the names of the macros that it defines.
    macros: RefCell<FxHashMap<u32, FxHashSet<String>>>,
    /// The lint, the file and the line's text, so that editing elsewhere does not bring one back.
    shown: RefCell<FxHashSet<(&'static str, String, String)>>,
}

impl Review {
    fn warnings(&self, vm: &mut Vm, form: Value, written: &SyntaxNode) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let mut all_macros = self.macros.borrow_mut();
        let macros = all_macros.entry(written.source.start).or_insert_with(|| {
            let root = SyntaxNode::root(&written.source);
            warnings = in_text(&root);
            let macros = root.definitions().filter(|found| found.kind == DefinitionKind::Macro);
            macros.map(|found| found.name.to_uppercase()).collect()
        });
        if let Ok(tree) = compiler::survey(vm, form, Some(written.site())) {
            // The arguments of a macro that is defined further down need not be code.
            let mut callees = tree.root.descendants().filter_map(|node| meaning::callee(vm, node));
            if !callees.any(|symbol| macros.contains(&**vm.symbol(symbol).name())) {
                warnings.extend(in_tree(vm, &tree));
            }
        }
        warnings.retain(|warning| warning.is_certain);
        without_allowed(warnings)
    }
}

/// The mended text is read with the standard syntax, so that none of the user's code runs.
fn with_tried_mend(vm: &mut Vm, warning: &Warning) -> Result<Diagnostic> {
    let standard = vm.call_library("COPY-READTABLE", &[Value::NIL])?;
    vm.with_bindings(&[(sym::READTABLE, standard), (sym::READ_EVAL, Value::NIL)], |vm| {
        compiler::without_users_macros(vm, |vm| {
            Rechecker::new(None, 1).with_tried_mend(vm, warning)
        })
    })
}

builtins!(
    /// Warns of the mistakes in a form that is being loaded, if someone is at the prompt.
    #[lisp("%REVIEW")]
    fn review(vm: &mut Vm, form: Value) -> Result<()> {
        let review = vm.plain_part::<Review>();
        let written = review.is_on.get().then(|| SyntaxNode::of(vm, form)).flatten();
        let Some(written) = written.filter(|form| form.source.path.get().is_some()) else {
            return Ok(());
        };
        for warning in review.warnings(vm, form, &written) {
            let span = warning.place.span();
            if review.shown.borrow_mut().insert((warning.name, span.source, span.first_line)) {
                streams::fresh_line(vm, streams::terminal(vm))?;
                let diagnostic = with_tried_mend(vm, &warning)?;
                let text = Style::of(&*vm.host.console).finding(&diagnostic);
                // Straight to the console, so that a dribble has only what a replay will print.
                vm.host.console.write_error(&(text + "\n")).map_err(Failure::from)?;
            }
        }
        Ok(())
    }
);
