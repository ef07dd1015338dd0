//! Puts some of the model's functions in place of a student's, and gives nothing else away.
//!
//! They and all that they need become local functions of one form, behind wrappers. So a hand-in
//! can call just what was lent, and neither it nor an error report can show their source.

use std::collections::BTreeSet;

use super::scheme::Paper;
use crate::teaching::transcript::forms::{self, defined_name, operator};
use crate::text::reader::decode::decode;
use crate::text::reader::scan::{self, Kind};

const VARIABLE_DEFINERS: [&str; 5] = ["defconstant", "defparameter", "defvar", "setf", "setq"];

/// The form that lends these functions.
pub fn form(paper: &Paper, lent: &[String]) -> String {
    let texts: Vec<String> =
        paper.model.iter().filter_map(|(_, bytes)| decode(bytes).ok()).collect();
    let mut needed: Vec<&str> = texts.iter().flat_map(|text| forms::top_level(text)).collect();
    let reached = forms::reachable(lent.to_vec(), &needed);
    needed.retain(|form| defined_name(form).is_some_and(|name| reached.contains(&name)));
    let of_kind = |operators: &[&str]| -> Vec<&str> {
        needed.iter().copied().filter(|form| operators.contains(&&*operator(form))).collect()
    };
    let names = |forms: &[&str]| {
        forms.iter().filter_map(|form| defined_name(form)).collect::<BTreeSet<_>>()
    };

    // A variable that the scheme names is the hand-in's too. Any other is the model's own.
    let shared: BTreeSet<String> = paper.forms().flat_map(forms::names).collect();
    let mut variables = of_kind(&VARIABLE_DEFINERS);
    variables.retain(|form| defined_name(form).is_some_and(|name| !shared.contains(&name)));
    let (functions, macros) = (of_kind(&["defun"]), of_kind(&["defmacro"]));
    let renaming = Renaming { variables: names(&variables), functions: names(&functions) };
    let after_operator = |form: &&str| {
        renaming.apply(&form[scan::elements(form, 0).nth(1).map_or(1, |name| name.start)..])
    };
    let all = |start: &str, forms: &[&str]| -> String {
        forms.iter().map(|form| format!("({start} {}\n", after_operator(form))).collect()
    };
    let wrappers: String = lent.iter().map(|name| wrapper(name)).collect();
    let settings: String = variables.iter().map(|form| renaming.apply(form) + "\n").collect();
    format!(
        "(macrolet ({}) (labels ({}) {settings} {wrappers} nil))",
        all("", &macros),
        all("", &functions)
    )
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

struct Renaming {
    variables: BTreeSet<String>,
    functions: BTreeSet<String>,
}

impl Renaming {
    /// Keeps the model's variables from the student's, and has `'name` mean the local function.
    fn apply(&self, text: &str) -> String {
        let (mut renamed, mut done) = (String::new(), 0);
        for token in scan::tokens(text, 0).filter(|token| token.kind == Kind::Atom) {
            let (before, word) = (&text[done..token.range.start], &text[token.range.clone()]);
            let (name, is_quoted) =
                (word.to_lowercase(), before.ends_with('\'') && !before.ends_with("#'"));
            renamed += &match () {
                _ if self.variables.contains(&name) => format!("{before}the-models-{word}"),
                _ if is_quoted && self.functions.contains(&name) => {
                    format!("{}#'{word}", &before[..before.len() - 1])
                }
                _ => format!("{before}{word}"),
            };
            done = token.range.end;
        }
        renamed + &text[done..]
    }
}
