//! Hints for a name whose definition exists, but has not been evaluated.

use super::Unknown;
use crate::analysis::misplaced;
use crate::analysis::passage::{Advice, Passage};
use crate::data::heap::Value;
use crate::runtime::Vm;
use crate::stdlib::bundle::{self, BundledFile};

pub const VARIABLE_DEFINERS: &[&str] = &["defvar", "defparameter", "defconstant"];
pub const FUNCTION_DEFINERS: &[&str] = &["defun", "defmacro"];

/// `text` and `name` are in lower case.
fn find_definition(text: &str, definers: &[&str], name: &str) -> Option<usize> {
    definers.iter().find_map(|definer| {
        let heading = format!("({definer} {name}");
        text.match_indices(&heading)
            .map(|(start, _)| start)
            .find(|start| text[start + heading.len()..].starts_with([' ', '\n', '\t', '(', ')']))
    })
}

fn defining_files(vm: &Vm, definers: &[&str], name: &str) -> Vec<BundledFile> {
    let mut files = bundle::files(vm);
    files.retain(|file| find_definition(file.text, definers, name).is_some());
    files
}

/// Whether a file of the bundle defines the name, and a program may use it without loading that.
pub fn is_supplied(vm: &Vm, name: Value, definers: &[&str]) -> bool {
    vm.name_of(name).is_some_and(|own| {
        defining_files(vm, definers, &own.to_lowercase()).iter().any(|file| file.is_assumed)
    })
}

impl Unknown<'_> {
    pub(super) fn in_bundle(&self, definers: &[&str]) -> Option<String> {
        let load = |file: &BundledFile| format!("(load '{})", file.name.trim_end_matches(".lisp"));
        let files = defining_files(self.vm, definers, &self.name);
        let loads: Vec<String> = files.iter().map(load).collect();
        let description = bundle::installed(self.vm).bundle().description;
        (!loads.is_empty())
            .then(|| format!("it is in {description}; first run {}", loads.join(" or ")))
    }

    /// For a definition that another has swallowed, or that is further down this file.
    pub(super) fn in_source(&self, definers: &[&str]) -> Option<Advice> {
        self.swallowed(definers).or_else(|| {
            let form = self.form.as_ref()?;
            let later = form.source.text[form.range.start..].to_ascii_lowercase();
            let start = form.range.start + find_definition(&later, definers, &self.name)?;
            Some(format!("it is not defined until line {}", form.source.line_at(start).0).into())
        })
    }

    fn swallowed(&self, definers: &[&str]) -> Option<Advice> {
        let here = self.form.as_ref()?;
        let sources = self.vm.sources.all().into_iter().rev().take(50);
        let (source, start) = sources.filter(|source| !source.is_bundled()).find_map(|source| {
            let start = find_definition(&source.text.to_ascii_lowercase(), definers, &self.name)?;
            Some((source, start))
        })?;
        let is_here = source.start == here.source.start;
        let misplaced = misplaced::find(&source)
            .into_iter()
            .find(|own| own.strays.iter().any(|stray| stray.range.start == start));
        let definition = Passage::whole(&source).starting_at(start);
        let outer = definition.enclosing().last().filter(|outer| outer.operator() == "defun")?;
        let hint = format!(
            "its definition, at {}:{}, is inside that of {}, and so has not been run",
            definition.source.name,
            definition.line(),
            outer.element(1)?.text().to_uppercase()
        );
        Some(match misplaced.map(|own| own.advice()) {
            Some(Advice { hint: remedy, mend }) => Advice {
                hint: format!("{hint}; {remedy}"),
                mend: if is_here { mend } else { Vec::new() },
            },
            None => hint.into(),
        })
    }
}
