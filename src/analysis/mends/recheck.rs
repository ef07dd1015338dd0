//! Trying a mend without running anything: the definitions that it touches are checked again.

use std::collections::hash_map::Entry;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cost, oddness};
use crate::analysis::advice::Mend;
use crate::analysis::diagnostics::message;
use crate::analysis::lints::{self, Warning};
use crate::analysis::misuses;
use crate::compiler::{self, Findings};
use crate::data::error::diagnostic::Diagnostic;
use crate::data::source::PROMPT;
use crate::stdlib::loading::{read_source_form, source_stream};
use crate::stdlib::prelude::*;
use crate::text::syntax::{self, SyntaxNode, imbalance};

/// What is wrong with some top-level forms.
#[derive(Default, PartialEq)]
pub struct Faults {
    /// The message of each error, and the name of each warning.
    pub errors: Vec<String>,
    pub warnings: Vec<&'static str>,
    /// How many lines are not indented as their nesting would have it.
    pub misfits: usize,
    pub oddness: Cost,
}

impl Faults {
    pub fn has_error_beyond(&self, other: &Faults) -> bool {
        self.errors.iter().any(|error| !other.errors.contains(error))
    }

    pub fn has_fault_beyond(&self, other: &Faults) -> bool {
        let count =
            |faults: &Faults, name| faults.warnings.iter().filter(|at| **at == name).count();
        self.has_error_beyond(other)
            || self.warnings.iter().any(|name| count(self, *name) > count(other, *name))
    }
}

pub struct Rechecker<'p> {
    /// What the whole program defines, if it has been checked. Otherwise it has been run.
    program: Option<&'p Findings>,
    checks_left: usize,
    /// By the start of a source, and then by a range of it. `None` if that cannot be read.
    originals: FxHashMap<(u32, Range<usize>), Option<Faults>>,
    outlines: FxHashMap<u32, Outline>,
}

/// What is needed of the rest of a source.
struct Outline {
    /// Where each list starts that is in column 0, and so was meant to be a top-level form.
    starts: Vec<usize>,
    defined: FxHashSet<String>,
    /// Each package that is entered, after the offset at which it is.
    packages: Vec<(usize, String)>,
}

impl Outline {
    fn of(root: &SyntaxNode) -> Outline {
        let starts = root.elements().flat_map(|form| {
            let inner =
                form.descendants().filter(move |inner| inner.is_top_level() || !form.is_closed());
            inner.filter(imbalance::is_list_in_column_0)
        });
        let entered = |form: SyntaxNode| {
            let name = form.element(1).filter(|_| form.operator() == "in-package")?;
            Some((form.range.start, name.text().trim_matches(['#', ':', '"', '\'']).to_uppercase()))
        };
        Outline {
            starts: starts.map(|form| form.range.start).collect(),
            defined: root.definitions().map(|found| found.name.to_uppercase()).collect(),
            packages: root.elements().filter_map(entered).collect(),
        }
    }
}

impl<'p> Rechecker<'p> {
    pub fn new(program: Option<&'p Findings>, most_checks: usize) -> Rechecker<'p> {
        let (originals, outlines) = Default::default();
        Rechecker { program, checks_left: most_checks, originals, outlines }
    }

    /// The faults of the forms that a mend touches, as they are written.
    pub fn before(&mut self, vm: &mut Vm, mend: &Mend) -> Result<Option<&Faults>> {
        let range = self.forms_touched(mend);
        let faults = match self.originals.entry((mend.source.start, range.clone())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let (outline, text) = (&self.outlines[&mend.source.start], &mend.source.text);
                unknown.insert(outline.faults(
                    vm,
                    &text[range.clone()],
                    range.start,
                    self.program,
                )?)
            }
        };
        Ok(faults.as_ref())
    }

    /// The same once they are mended. `None` also if too many have been checked.
    pub fn after(&mut self, vm: &mut Vm, mend: &Mend) -> Result<Option<Faults>> {
        let Some(left) = self.checks_left.checked_sub(1) else { return Ok(None) };
        self.checks_left = left;
        let range = self.forms_touched(mend);
        let outline = &self.outlines[&mend.source.start];
        outline.faults(vm, &mend.applied_to(range.clone()), range.start, self.program)
    }

    /// Whether a mend brings no new error.
    pub fn does_no_harm(&mut self, vm: &mut Vm, mend: &Mend) -> Result<bool> {
        let Some(after) = self.after(vm, mend)? else { return Ok(false) };
        Ok(self.before(vm, mend)?.is_none_or(|before| !after.has_error_beyond(before)))
    }

    /// A warning's report, which shows its mend if that does no harm.
    pub fn with_tried_mend(&mut self, vm: &mut Vm, warning: &Warning) -> Result<Diagnostic> {
        let mut diagnostic = warning.diagnostic();
        if let Some(mend) = &warning.advice.mend
            && self.does_no_harm(vm, mend)?
        {
            mend.show_in(&mut diagnostic);
        }
        Ok(diagnostic)
    }

    fn forms_touched(&mut self, mend: &Mend) -> Range<usize> {
        let outline = || Outline::of(&SyntaxNode::root(&mend.source));
        let starts = &self.outlines.entry(mend.source.start).or_insert_with(outline).starts;
        let extent = mend.extent();
        let start = starts[..starts.partition_point(|start| *start <= extent.start)].last();
        let end =
            starts.get(starts.partition_point(|start| *start < extent.end.max(extent.start + 1)));
        start.map_or(0, |start| *start)..end.map_or(mend.source.text.len(), |end| *end)
    }
}

impl Outline {
    /// For some text that stands at `offset`. `None` if it cannot be read.
    fn faults(
        &self,
        vm: &mut Vm,
        text: &str,
        offset: usize,
        program: Option<&Findings>,
    ) -> Result<Option<Faults>> {
        let entered = self.packages.iter().rfind(|(start, _)| *start < offset);
        let package = entered.and_then(|(_, name)| vm.packages.find(name));
        let package = package.unwrap_or(vm.current_package()).value();
        let bindings = [(sym::PACKAGE, package), (sym::LOADING_SITE, Value::NIL)];
        vm.with_bindings(&bindings, |vm| {
            let mut faults = Faults::default();
            let (mut findings, mut trees) = (Findings::default(), Vec::new());
            let stream = source_stream(vm, PROMPT, text.to_owned());
            loop {
                vm.poll()?;
                let Ok((form, is_found)) = read_source_form(vm, stream) else { return Ok(None) };
                if !is_found {
                    break;
                }
                match compiler::inspect(vm, form, vm.sources.site_of(form), &mut findings) {
                    Ok(tree) => trees.push(tree),
                    Err(_) => faults.errors.push("a macro fails".to_owned()),
                }
            }
            let warnings = lints::in_program(vm, &trees, &findings);
            faults.warnings.extend(warnings.iter().map(|warning| warning.name));
            faults.errors.extend(findings.mistakes.iter().map(|mistake| message(vm, mistake)));
            for misuse in misuses::find(vm, &findings, program.unwrap_or(&findings))? {
                let name = vm.name_of(misuse.usage.name).unwrap_or_default();
                if !(misuse.is_undefined() && self.defined.contains(name)) {
                    faults.errors.push(message(vm, &misuse.incident));
                }
            }
            let root = syntax::parse(text);
            if root.elements().any(|form| has_swallowed_function(&form)) {
                faults.errors.push("one function is defined inside another".to_owned());
            }
            faults.misfits = imbalance::misfits(&root).count();
            faults.oddness = oddness::of(&root);
            Ok(Some(faults))
        })
    }
}

/// Whether a function's definition holds another that starts in column 0.
fn has_swallowed_function(form: &SyntaxNode) -> bool {
    let mut inner = form.definitions().skip(1);
    form.operator() == "defun" && inner.any(|inner| imbalance::is_list_in_column_0(&inner.form))
}
