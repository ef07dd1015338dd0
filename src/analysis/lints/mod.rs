//! Lints: code that runs, but cannot be what its author meant.
//!
//! A lint looks at analysed trees, or at a source's text, and gives warnings. It never prints. A
//! wrong warning costs a beginner more than none, so each lint's tests include correct code that
//! resembles the mistake.

mod allow;
mod assignments;
mod clauses;
mod comparisons;
mod constants;
mod discarded;
mod format;
mod forms;
mod functions;
mod loops;
mod redefinition;
mod variables;

use super::advice::Advice;
use super::meaning::Functions;
use crate::compiler::Findings;
use crate::compiler::ir::Tree;
use crate::data::error::diagnostic::{Diagnostic, Severity};
use crate::runtime::Vm;
use crate::text::syntax::SyntaxNode;
pub use allow::without_allowed;
use forms::Form;
pub use forms::is_users_macro;

pub struct Warning {
    /// The lint's name, by which a comment can allow what it finds.
    pub name: &'static str,
    /// Whether the code is wrong whatever the rest of the program is, and whatever its data.
    pub is_certain: bool,
    pub place: SyntaxNode,
    pub message: String,
    pub advice: Advice,
}

impl Warning {
    pub fn new(
        name: &'static str,
        place: &SyntaxNode,
        message: impl Into<String>,
        advice: impl Into<Advice>,
    ) -> Warning {
        Warning {
            name,
            is_certain: true,
            place: place.clone(),
            message: message.into(),
            advice: advice.into(),
        }
    }

    fn uncertain(self) -> Warning {
        Warning { is_certain: false, ..self }
    }

    /// It has no mend, since that has not been tried.
    pub fn diagnostic(&self) -> Diagnostic {
        let span = Some(self.place.span());
        let plain = Diagnostic::new(Severity::Warning, self.name, self.message.clone(), span);
        Diagnostic { hint: Some(self.advice.hint.clone()), ..plain }
    }
}

/// What the top-level forms of a whole program give cause to warn of.
pub fn in_program(vm: &mut Vm, trees: &[Tree], findings: &Findings) -> Vec<Warning> {
    let forms: Vec<Form> = trees.iter().flat_map(|tree| forms::of(vm, tree)).collect();
    let mut warnings = in_forms(vm, &forms);
    warnings.extend(assignments::lost_at_return(vm, &forms));
    warnings.extend(constants::changed_globals(vm, &forms));
    warnings.extend(constants::changed_by_helpers(vm, &forms));
    warnings.extend(variables::misspelt(vm, &forms, findings));
    warnings.extend(trees.iter().flat_map(|tree| variables::unused(vm, tree, findings)));
    warnings
}

/// What one top-level form gives cause to warn of, whatever the rest of the program is.
pub fn in_tree(vm: &mut Vm, tree: &Tree) -> Vec<Warning> {
    let forms = forms::of(vm, tree);
    in_forms(vm, &forms)
}

/// What the text of a file gives cause to warn of.
pub fn in_text(root: &SyntaxNode) -> Vec<Warning> {
    redefinition::defined_twice(root)
}

/// The lints that need only the top-level form that they are in.
fn in_forms(vm: &mut Vm, forms: &[Form]) -> Vec<Warning> {
    let (mut warnings, mut known) = (Vec::new(), Functions::default());
    for form in forms {
        let found = [
            discarded::value(vm, form, &mut known),
            functions::constant_result(vm, form, &mut known),
            functions::endless_recursion(vm, form, &mut known),
            loops::endless(vm, form),
            clauses::unreachable(vm, form, &mut known),
            clauses::quoted_keys(vm, form),
            comparisons::by_identity(vm, form),
            comparisons::of_quoted_names(vm, form),
            constants::changed(vm, form),
            assignments::never_read(vm, form),
            variables::unwrapped_binding(vm, form),
            format::arguments(vm, form),
        ];
        warnings.extend(found.into_iter().flatten());
    }
    warnings
}
