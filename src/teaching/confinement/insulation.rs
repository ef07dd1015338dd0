//! Keeps a teacher's forms and a student's program from changing each other.
//!
//! The student's program runs in an ordinary session. The teacher's forms are evaluated
//! [apart](crate::session::apart) in it, and what they define has private names, so the program
//! can neither call nor replace it. Until it is defined, a private name means the public one.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::sandbox::{File, Sandbox, top_level_forms};
use crate::analysis::advice::{Edit, edited};
use crate::analysis::outline::function_arguments;
use crate::data::error::Failure;
use crate::data::objects::package::is_standard_name;
use crate::session::Session;
use crate::session::apart::PrivateNames;
use crate::teaching::class::names;
use crate::text::syntax::{self, Definition, DefinitionKind, SyntaxNode};

/// The variables that decide how the teacher's forms are read, and their results printed.
#[rustfmt::skip]
const SETTINGS: [&str; 27] = [
    "*print-array*", "*print-base*", "*print-case*", "*print-circle*", "*print-escape*",
    "*print-gensym*", "*print-length*", "*print-level*", "*print-lines*", "*print-miser-width*",
    "*print-pretty*", "*print-radix*", "*print-readably*", "*print-right-margin*", "*read-base*",
    "*read-default-float-format*", "*read-eval*", "*read-suppress*", "*debugger-hook*",
    "*error-output*", "*query-io*", "*standard-input*", "*standard-output*", "*terminal-io*",
    "*trace-output*", "*random-state*", "*macroexpand-hook*",
];

/// A private `random`, which draws on a stream that the student's calls do not disturb.
const PRIVATE_RANDOM: &str = "
    (defvar *random-state* (make-random-state))
    (let ((%%draw (symbol-function (car '(random)))))
      (defun random (%%limit &optional (%%state *random-state*))
        (funcall %%draw %%limit %%state)))";

/// The names that are private, in lower case.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Insulation {
    /// The functions and macros that the teacher's forms define.
    operators: BTreeSet<String>,
    /// Those that would be shared, if the student had no definition of the same name.
    contested: BTreeSet<String>,
    /// The variables that they define.
    variables: BTreeSet<String>,
    /// The student's global variables, where the teacher's forms may have local ones of that name.
    shielded: BTreeSet<String>,
    has_private_random: bool,
}

impl Insulation {
    /// The `shared` names are those that files other than the `forms` must see. One is private
    /// all the same, if the student's definition of it and the teacher's would spoil each other.
    pub fn new(forms: &[SyntaxNode], shared: &BTreeSet<String>, handed_in: &[File]) -> Insulation {
        let mut insulation = Insulation::default();
        let students: Vec<Definition> =
            top_level_forms(handed_in).iter().flat_map(SyntaxNode::definitions).collect();
        let students_of = |name: &str| {
            let name = name.to_owned();
            students.iter().filter(move |definition| definition.name == name)
        };
        let quoted = quoted_names(forms);
        let is_shared = |name: &String| shared.contains(name) || quoted.contains(name);
        let loading = forms.iter().rposition(|form| loads_any(form, handed_in));

        for name in forms.iter().flat_map(helper_names) {
            if !is_shared(&name) {
                insulation.operators.insert(name);
            } else if students_of(&name).any(|found| found.kind.is_operator()) {
                insulation.operators.insert(name.clone());
                insulation.contested.insert(name);
            }
        }
        for (index, form) in forms.iter().enumerate() {
            for name in variable_names(form) {
                let is_assigned_later =
                    forms[index + 1..].iter().any(|later| variable_names(later).contains(&name));
                let is_before_loading = loading.is_some_and(|loading| index < loading);
                let is_spoilt_by = |found: &Definition| match &*found.form.operator() {
                    "defconstant" => true,
                    _ if !found.kind.is_variable() || is_assigned_later => false,
                    students if is_before_loading => students != "defvar",
                    _ => form.operator() == "defvar",
                };
                if !is_shared(&name) || students_of(&name).any(is_spoilt_by) {
                    insulation.variables.insert(name);
                }
            }
        }
        let mentioned: BTreeSet<String> = forms.iter().flat_map(SyntaxNode::names).collect();
        let defined: BTreeSet<String> = forms.iter().flat_map(variable_names).collect();
        for Definition { name, kind, .. } in students {
            // A name with asterisks is bound on purpose, for the student's code to see.
            if matches!(kind, DefinitionKind::Special | DefinitionKind::Constant)
                && mentioned.contains(&name)
                && !(name.starts_with('*') || shared.contains(&name) || defined.contains(&name))
                && can_be_private(&name)
                && !is_standard_name(&name)
            {
                insulation.shielded.insert(name);
            }
        }
        // One symbol serves both meanings of a name.
        insulation.variables.extend(defined.intersection(&insulation.operators).cloned());
        insulation.has_private_random = mentioned.contains("random")
            && !(shared.contains("random") || mentioned.contains("*random-state*"));
        insulation
    }

    /// Makes all that the forms define private, and leaves the random numbers alone.
    pub fn of_all(forms: &[SyntaxNode], handed_in: &[File]) -> Insulation {
        Insulation {
            operators: forms.iter().flat_map(helper_names).collect(),
            variables: forms.iter().flat_map(variable_names).collect(),
            contested: BTreeSet::new(),
            has_private_random: false,
            ..Insulation::new(forms, &BTreeSet::new(), handed_in)
        }
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.operators.iter().chain(&self.variables).chain(&self.shielded)
    }

    /// The forms that make each private name stand for the public one.
    fn prelude(&self) -> String {
        let mut prelude = String::new();
        for name in BTreeSet::from_iter(self.names()) {
            prelude += &format!(
                "(setf (fdefinition '{name}) (lambda (&rest %%all) (apply (car '({name})) %%all))
                       (fdefinition '(setf {name}))
                       (lambda (&rest %%all) (apply (fdefinition (car '((setf {name})))) %%all)))"
            );
            if !self.variables.contains(name) {
                prelude += &format!("(define-symbol-macro {name} (symbol-value '{name}))");
            }
        }
        prelude + if self.has_private_random { PRIVATE_RANDOM } else { "" }
    }
}

/// An insulation that has been set up in a session.
pub(super) struct Insulated {
    private: PrivateNames,
    contested: BTreeSet<String>,
}

impl Insulated {
    pub fn new(insulation: &Insulation, session: &mut Session) -> Result<Insulated, Failure> {
        let random = ["random", "*random-state*"].into_iter();
        let random = random.filter(|_| insulation.has_private_random);
        let private = session.private_names(insulation.names().map(String::as_str).chain(random));
        session.eval_apart(&insulation.prelude(), &private, Vec::new())?;
        Ok(Insulated { private, contested: insulation.contested.clone() })
    }

    /// Evaluates a teacher's text, and undoes what the student's code does to the settings.
    pub fn eval(
        &self,
        session: &mut Session,
        text: &str,
        sandbox: &Sandbox,
    ) -> Result<Vec<String>, Failure> {
        let root = syntax::parse(text);
        // The student's definition may have failed to load, and other files need one.
        let defined = if self.contested.is_empty() { Vec::new() } else { helper_names(&root) };
        for name in defined.iter().filter(|name| self.contested.contains(*name)) {
            let sharing = format!(
                "(unless (fboundp '{name})
                   (setf (fdefinition (car '({name})))
                         (lambda (&rest %%all) (apply #'{name} %%all))))"
            );
            session.eval_apart(&sharing, &self.private, Vec::new())?;
        }
        let loading: Vec<SyntaxNode> =
            root.elements().filter(|form| loads_any(form, &sandbox.handed_in)).collect();
        let mut protected = SETTINGS.to_vec();
        if loading.is_empty() && root.elements().all(|form| form.operator() == "load") {
            protected.clear();
        }
        for atom in root.descendants().filter(|node| node.is_atom() && node.text().ends_with('*')) {
            let name = atom.name();
            protected.retain(|setting| *setting != name);
        }
        // A student's own tests may draw random numbers while the file loads. Only a form that
        // loads is wrapped, because a definition beside it must stay at the top level.
        let keeping = "(let ((%%state (make-random-state)))
                         (progv '(*random-state*) (list %%state) ";
        let edits: Vec<Edit> =
            loading.iter().flat_map(|form| form.wrapped(keeping, "))")).collect();
        session.eval_apart(&edited(text, 0..text.len(), &edits), &self.private, protected)
    }
}

fn loads_any(form: &SyntaxNode, files: &[File]) -> bool {
    let is_among = |name: &String| files.iter().any(|(file, _)| names::stands_for(file, name));
    form.loaded_names().iter().any(is_among)
}

/// A name with an escape is not in the reader's usual case, so it is left public.
fn can_be_private(name: &str) -> bool {
    !name.contains(['|', '\\'])
}

/// The functions and macros that a form defines. Methods and accessors belong to their classes.
pub fn helper_names(form: &SyntaxNode) -> Vec<String> {
    let is_helper = |found: &Definition| matches!(&*found.form.operator(), "defun" | "defmacro");
    let names = form.definitions().filter(is_helper).map(|found| found.name);
    names.filter(|name| can_be_private(name)).collect()
}

/// The global variables that a top-level form defines or assigns, apart from the standard ones.
pub fn variable_names(form: &SyntaxNode) -> Vec<String> {
    let mut names: Vec<String> = if matches!(&*form.operator(), "setq" | "setf") {
        let places = form.elements().skip(1).step_by(2);
        places.filter(SyntaxNode::is_name).map(|place| place.name()).collect()
    } else {
        let variables = form.definitions().filter(|found| found.kind.is_variable());
        variables.map(|found| found.name).collect()
    };
    names.retain(|name| can_be_private(name) && !is_standard_name(name));
    names
}

/// The symbols that the forms pass around as data. Whoever gets one may call it, or ask its value.
pub fn quoted_names(forms: &[SyntaxNode]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for form in forms {
        let functions: Vec<_> = form.code().flat_map(|call| function_arguments(&call)).collect();
        let quotations = form.code().filter(|node| node.prefix() == "'");
        names.extend(
            quotations.filter(|node| !functions.contains(node)).flat_map(|node| node.names()),
        );
    }
    names
}
