//! Puts some of the model's functions in place of a student's, and gives nothing else away.
//!
//! They and all that they need become local functions of one form, behind wrappers. So a hand-in
//! can call just what was lent, and neither it nor an error report can show their source.

use std::collections::BTreeSet;

use super::scheme::Paper;
use crate::analysis::advice::edited;
use crate::analysis::outline;
use crate::text::reader::decode::decode;
use crate::text::syntax::{self, Definition, DefinitionKind, SyntaxNode};

/// The form that lends these functions.
pub fn form(paper: &Paper, lent: &[String]) -> String {
    let texts = paper.model.iter().filter_map(|(_, bytes)| decode(bytes).ok());
    let forms: Vec<SyntaxNode> = texts.flat_map(|text| syntax::parse(&text).elements()).collect();
    let reached = syntax::names_reached(lent.to_vec(), forms.clone());
    let definitions = forms.iter().filter_map(SyntaxNode::definition);
    let needed: Vec<Definition> =
        definitions.filter(|definition| reached.contains(&definition.name)).collect();

    // A variable that the scheme names is the hand-in's too. Any other is the model's own.
    let shared: BTreeSet<String> = paper.forms().flat_map(|form| form.names()).collect();
    let is_private = |definition: &Definition| {
        definition.kind.is_variable() && !shared.contains(&definition.name)
    };
    let private: BTreeSet<&str> =
        needed.iter().filter(|found| is_private(found)).map(|found| &*found.name).collect();

    let (mut macros, mut functions, mut settings) = (String::new(), String::new(), String::new());
    for definition in &needed {
        let Definition { form, word, kind, .. } = definition;
        let local = || format!("({}\n", renamed(form, word.range.start, &private, &reached));
        if is_private(definition) {
            settings += &(renamed(form, form.range.start, &private, &reached) + "\n");
        } else if *kind == DefinitionKind::Macro {
            macros += &local();
        } else if form.operator() == "defun" {
            functions += &local();
        }
    }
    let wrappers: String = lent.iter().map(|name| wrapper(name)).collect();
    format!("(macrolet ({macros}) (labels ({functions}) {settings} {wrappers} nil))")
}

fn wrapper(name: &str) -> String {
    format!(
        "(setf (symbol-function '{name})
           (lambda (&rest arguments)
             (handler-case (apply #'{name} arguments)
               (serious-condition ()
                 (error \"the model's ~s cannot take the arguments ~s\" '{name} arguments)))))\n"
    )
}

/// The text of a form from `start` on, with the model's `variables` kept apart from the student's.
/// A function that is passed by its quoted name becomes the local function of that name.
fn renamed(
    form: &SyntaxNode,
    start: usize,
    variables: &BTreeSet<&str>,
    reached: &BTreeSet<String>,
) -> String {
    let mut edits = Vec::new();
    for node in form.code() {
        if variables.contains(&*node.name()) {
            edits.extend(node.replaced(format!("the-models-{}", node.text())));
        }
        for function in outline::function_arguments(&node).filter(|form| form.prefix() == "'") {
            if function.operand().is_some_and(|name| reached.contains(&name.name())) {
                edits.extend(function.wrapped("#", ""));
            }
        }
    }
    edited(&form.source.text, start..form.range.end, &edits)
}
