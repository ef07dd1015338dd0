//! Puts some of the model's functions in place of a student's, and gives nothing else away.
//!
//! They and all that they need are defined under private names, behind wrappers. So a hand-in can
//! call just what was lent, and neither it nor an error report can show their source.

use std::collections::BTreeSet;

use super::scheme::Paper;
use crate::teaching::confinement::insulation::{Insulation, helper_names, variable_names};
use crate::teaching::confinement::{MachineFault, Room, top_level_forms};
use crate::text::syntax::{self, SyntaxNode};

/// Returns what went wrong, if anything did.
pub fn lend(
    paper: &Paper,
    lent: &[String],
    room: &mut Room,
) -> Result<Option<String>, MachineFault> {
    let mut forms = top_level_forms(&paper.model);
    let reached = syntax::names_reached(lent.to_vec(), forms.clone());
    // A variable that the scheme names is the hand-in's too. Any other is the model's own.
    let shared: BTreeSet<String> = paper.forms().flat_map(|form| form.names()).collect();
    forms.retain(|form| {
        form.definition().is_some()
            && (helper_names(form).iter().any(|name| reached.contains(name))
                || variable_names(form)
                    .iter()
                    .any(|name| reached.contains(name) && !shared.contains(name)))
    });
    let insulation = Insulation::of_all(&forms, &room.terms.sandbox.handed_in);
    let definitions: Vec<&str> = forms.iter().map(SyntaxNode::text).collect();
    let text = definitions.join("\n") + &String::from_iter(lent.iter().map(|name| wrapper(name)));
    Ok(room.run_apart(text, insulation)?.outcome.ending.trouble())
}

fn wrapper(name: &str) -> String {
    format!(
        "(setf (symbol-function (car '({name})))
           (lambda (&rest %%all)
             (handler-case (apply #'{name} %%all)
               (serious-condition ()
                 (error \"the model's ~s cannot take the arguments ~s\" '{name} %%all)))))\n"
    )
}
