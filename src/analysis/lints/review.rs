//! The warnings that `load` shows to someone at the prompt.
//!
//! Each form is looked at just before it is evaluated. None of the user's macros is run for this,
//! so the program cannot tell, and only what is certain is shown.

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Warning, allow, forms, in_forms, layout};
use crate::analysis::meaning;
use crate::analysis::passage::Passage;
use crate::analysis::render::Style;
use crate::compiler;
use crate::data::error::Failure;
use crate::stdlib::prelude::*;
use crate::text::streams;

#[derive(Default)]
pub struct Review {
    pub is_on: Cell<bool>,
    /// For the start of each source that has been seen, the names of the macros that it defines.
    macros: RefCell<FxHashMap<u32, FxHashSet<String>>>,
    /// The lint, the file and the line's text, so that editing elsewhere does not bring one back.
    shown: RefCell<FxHashSet<(&'static str, String, String)>>,
}

impl Review {
    fn warnings(&self, vm: &mut Vm, form: Value, passage: &Passage) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let mut all_macros = self.macros.borrow_mut();
        let macros = all_macros.entry(passage.source.start).or_insert_with(|| {
            warnings = layout::defined_twice(&passage.source);
            let definitions = passage.top_level_forms().filter(|own| own.operator() == "defmacro");
            definitions.filter_map(|own| Some(own.element(1)?.text().to_uppercase())).collect()
        });
        if let Ok(tree) = compiler::survey(vm, form, Some(passage.site())) {
            // The arguments of a macro that is defined further down need not be code.
            let mut callees = tree.root.descendants().filter_map(|node| meaning::callee(vm, node));
            if !callees.any(|symbol| macros.contains(&**vm.symbol(symbol).name())) {
                warnings.extend(in_forms(vm, &forms::of(vm, &tree)));
            }
        }
        warnings.retain(|warning| warning.is_certain);
        allow::without_allowed(warnings)
    }
}

builtins!(
    /// Warns of the mistakes in a form that is being loaded, if someone is at the prompt.
    #[lisp("%REVIEW")]
    fn review(vm: &mut Vm, form: Value) -> Result<()> {
        let review = vm.plain_part::<Review>();
        let passage = review.is_on.get().then(|| Passage::of(vm, form)).flatten();
        let Some(passage) = passage.filter(|own| own.source.path.get().is_some()) else {
            return Ok(());
        };
        for warning in review.warnings(vm, form, &passage) {
            let span = warning.place.span();
            if review.shown.borrow_mut().insert((warning.name, span.source, span.first_line)) {
                streams::fresh_line(vm, streams::terminal(vm))?;
                let text = Style::of(&*vm.host.console).finding(&warning.diagnostic());
                // Straight to the console, so that a dribble has only what a replay will print.
                vm.host.console.write_error(&(text + "\n")).map_err(Failure::from)?;
            }
        }
        Ok(())
    }
);
