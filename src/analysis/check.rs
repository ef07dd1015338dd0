//! `courselisp check`: finds mistakes without running the program.
//!
//! Only what later forms need in order to be understood is evaluated: the definitions of
//! functions, macros, structures and packages. Everything else is analysed and thrown away.

use std::ops::Range;
use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::diagnostics::hints::Known;
use super::diagnostics::{self, hints};
use super::lints;
use super::meaning::{self, arity_of};
use super::outline::{self, Outline};
use super::passage::Advice;
use crate::compiler::ir::{Node, Tree};
use crate::compiler::macros::literal_value;
use crate::compiler::scope::Scope;
use crate::compiler::{self, Findings, TopLevel, Use, macro_of, top_level_forms};
use crate::data::error::Arity;
use crate::data::error::{Exit, Failure, Incident};
use crate::data::heap::Flag;
use crate::data::source::Site;

use super::render::Style;
use crate::data::error::diagnostic::{Diagnostic, Severity, Step};
use crate::stdlib::loading::{SourceFile, missing_file, read_source_form, source_stream};
use crate::stdlib::prelude::*;
use crate::stdlib::{bundle, encodings};
use crate::text::printer;
use crate::text::spans::{self, Mark};
use crate::text::streams;

#[rustfmt::skip]
const DEFINERS: &[&str] = &[
    "DEFUN", "DEFMACRO", "DEFSTRUCT", "DEFPACKAGE", "IN-PACKAGE", "DEFSETF", "DEFINE-SETF-EXPANDER",
    "DEFINE-MODIFY-MACRO", "DEFINE-SYMBOL-MACRO", "DEFTYPE", "DEFCLASS", "DEFINE-CONDITION",
    "DEFGENERIC", "DEFMETHOD", "DECLAIM", "PROCLAIM", "USE-PACKAGE", "EXPORT", "IMPORT", "SHADOW",
    "SET-MACRO-CHARACTER", "SET-DISPATCH-MACRO-CHARACTER",
];

struct Problem {
    site: Option<Site>,
    diagnostic: Diagnostic,
}

#[derive(Default)]
struct Checker {
    findings: Findings,
    problems: Vec<Problem>,
    files: FxHashSet<String>,
    /// The same files by their true paths, since one may be loaded under several spellings.
    paths: FxHashSet<PathBuf>,
    /// Whether some top-level form has been analysed, but not evaluated.
    has_skipped: bool,
    /// Each form that has been analysed, with its tree.
    analysed: Vec<(Value, Option<Site>, Tree)>,
    outlines: Vec<Outline>,
    /// Definitions are evaluated only by the command, whose interpreter is thrown away.
    defines: bool,
}

pub struct Checked {
    /// In the order of their places.
    pub problems: Vec<Diagnostic>,
    pub outlines: Vec<Outline>,
}

/// Checks some files, which are taken to be one program.
pub fn check(vm: &mut Vm, files: &[Value], defines: bool) -> Result<Checked> {
    let mut checker = Checker { defines, ..Checker::default() };
    vm.with_bindings(&[(sym::HANDLER_CLUSTERS, Value::NIL)], |vm| {
        files.iter().try_for_each(|file| checker.file(vm, *file, None))?;
        checker.conclude(vm)
    })?;
    let is_own = |problem: &Problem| {
        problem
            .site
            .and_then(|site| vm.sources.find(site))
            .is_none_or(|(source, _)| !bundle::holds(vm, &source))
    };
    checker.problems.retain(is_own);
    checker.problems.sort_by_cached_key(|Problem { site, diagnostic }| {
        (*site, diagnostic.severity, diagnostic.message.clone())
    });
    checker.problems.dedup_by(|a, b| a.diagnostic == b.diagnostic);
    let problems = checker.problems.into_iter().map(|problem| problem.diagnostic).collect();
    Ok(Checked { problems, outlines: checker.outlines })
}

builtins!(
    /// Reports the malformed forms of a file on standard error. Returns their number, and 0.
    #[lisp("%CHECK-FILE")]
    fn check_file(vm: &mut Vm, file: Value, format: Value) -> Result<(usize, usize)> {
        let is_named = vm.keyword_name(format) != Some("DEFAULT");
        let encoding =
            Vec::from_iter(is_named.then_some((encodings::default_variable(vm), format)));
        let problems = vm.with_bindings(&encoding, |vm| check(vm, &[file], false))?.problems;
        for problem in &problems {
            streams::write(
                vm,
                streams::error_terminal(vm),
                &format!("{}\n", Style::of(&*vm.host.console).finding(problem)),
            )?;
        }
        Ok((problems.len(), 0))
    }
);

impl Checker {
    fn add(&mut self, vm: &Vm, site: Option<Site>, mark: Mark, mut diagnostic: Diagnostic) {
        diagnostic.span = site.and_then(|site| spans::span(vm, site, mark));
        self.problems.push(Problem { site, diagnostic });
    }

    fn add_incident(
        &mut self,
        vm: &mut Vm,
        incident: &Incident,
        site: Option<Site>,
        known: &Known,
    ) {
        let (site, message) = (incident.site.or(site), diagnostics::message(vm, incident));
        let advice = hints::for_mistake(vm, incident, site, known);
        self.add(vm, site, Mark::Form, error(incident.fault.kind(), message, advice));
    }

    /// Notes an error, unless it is one that ends the whole check.
    fn note<T>(
        &mut self,
        vm: &mut Vm,
        outcome: Result<T>,
        site: Option<Site>,
    ) -> Result<Option<T>> {
        match outcome.map_err(|error| *error.0) {
            Ok(result) => return Ok(Some(result)),
            Err(Exit::Fault(incident)) => self.add_incident(vm, &incident, site, &Known::default()),
            Err(Exit::Stop(Failure::Error(own))) if self.may_be_for_not_running(&own) => {
                self.findings.has_unknown_loads = true
            }
            Err(Exit::Stop(Failure::Error(own))) => {
                self.add(vm, site, Mark::Form, error(own.kind, own.message, None))
            }
            Err(other) => return Err(other.into()),
        }
        Ok(None)
    }

    /// Whether an error in running a macro or a definition may be the check's own fault, because
    /// it has skipped the forms that set the program up. The form may then define anything.
    fn may_be_for_not_running(&self, diagnostic: &Diagnostic) -> bool {
        let calls = diagnostic.backtrace.iter().filter(|step| matches!(step, Step::Call { .. }));
        match diagnostic.kind {
            // One that the program never has is found by analysis.
            "UnboundVariable" => true,
            "StackOverflow" | "OutOfMemory" | "PatternMismatch" | "UnknownKeyword" => false,
            "TooFewArguments" | "TooManyArguments" => false,
            _ => self.has_skipped && calls.count() > 0,
        }
    }

    fn file(&mut self, vm: &mut Vm, designator: Value, loaded_at: Option<Site>) -> Result<()> {
        let found = SourceFile::find(vm, designator, None)
            .and_then(|file| file.ok_or_else(|| missing_file(vm, designator)));
        self.findings.has_unknown_loads |= found.is_err();
        // A program that opens files may write this one before it loads it.
        let writes_files =
            || self.findings.function_uses.iter().any(|call| vm.name_of(call.name) == Some("OPEN"));
        if found.is_err() && loaded_at.is_some() && writes_files() {
            return Ok(());
        }
        let Some(file) = self.note(vm, found, loaded_at)? else { return Ok(()) };
        let path = file.path.as_ref().and_then(|path| vm.host.files.canonical(path).ok());
        if path.is_some_and(|path| !self.paths.insert(path))
            || !self.files.insert(file.name.clone())
        {
            return Ok(());
        }
        let kept =
            [sym::PACKAGE, sym::READTABLE, sym::LOADING_SITE].map(|name| (name, vm.variable(name)));
        let (folder, stream) = (file.folder(vm), source_stream(vm, &file.name, file.text));
        vm.with_bindings(&[&kept[..], &[(sym::SOURCE_FOLDER, folder)]].concat(), |vm| {
            loop {
                let read = read_source_form(vm, stream);
                let site = Site::decode(vm.variable(sym::LOADING_SITE));
                match self.note(vm, read, site)? {
                    Some((_, false)) => return Ok(()),
                    Some((form, true)) if self.defines => self.form(vm, form, site)?,
                    _ => {}
                }
            }
        })
    }

    fn form(&mut self, vm: &mut Vm, form: Value, site: Option<Site>) -> Result<()> {
        let site = vm.sources.site_of(form).or(site);
        let operator =
            vm.name_of(form.car()).filter(|_| vm.is_library_symbol(form.car())).unwrap_or_default();
        if DEFINERS.contains(&operator) {
            let mistakes = self.findings.mistakes.len();
            if !self.analyse(vm, form, site)? {
                return Ok(());
            }
            let defined = vm.call(sym::EVAL_AT, &[form, Site::encode(site)]);
            let is_news = self.findings.mistakes.len() == mistakes;
            return self
                .note(
                    vm,
                    defined.map(drop).or_else(|error| if is_news { Err(error) } else { Ok(()) }),
                    site,
                )
                .map(drop);
        }
        // A macro of the user's may expand into definitions.
        if operator.is_empty()
            && form.is_cons()
            && macro_of(vm, form, Scope::default(), false)?.is_some()
        {
            let expansion = vm
                .check_depth()
                .and_then(|()| compiler::expand_once(vm, form, Scope::default(), site, false));
            return self
                .note(vm, expansion, site)?
                .flatten()
                .map_or(Ok(()), |expansion| self.form(vm, expansion, site));
        }
        let expanded = vm.check_depth().and_then(|()| top_level_forms(vm, form, site, false));
        match self.note(vm, expanded, site)? {
            Some(TopLevel::Several(forms)) => {
                forms.items().try_for_each(|form| self.form(vm, form, site))
            }
            Some(TopLevel::One(expansion)) => {
                self.has_skipped = true;
                self.analyse(vm, expansion, site).and_then(|_| self.initialise(vm, form))
            }
            None => Ok(()),
        }
    }

    /// Gives a variable a constant value, or a constant's definition, since macros may use it.
    fn initialise(&mut self, vm: &mut Vm, form: Value) -> Result<()> {
        let is_assignment = matches!(
            form.car(),
            sym::DEFVAR | sym::DEFPARAMETER | sym::DEFCONSTANT | sym::SETQ | sym::SETF
        );
        if is_assignment && form.nth(1).is_symbol() && !vm.is_library_symbol(form.nth(1)) {
            let symbol = vm.symbol(form.nth(1));
            if let (Some(value), false) =
                (literal_value(vm, form.nth(2)), symbol.has(Flag::Constant))
            {
                symbol.value.set(value);
            }
        }
        Ok(())
    }

    /// False if a macro in the form could not be expanded.
    fn analyse(&mut self, vm: &mut Vm, form: Value, site: Option<Site>) -> Result<bool> {
        let outcome = compiler::inspect(vm, form, site, &mut self.findings);
        let tree = self.note(vm, outcome, site)?;
        let is_whole = tree.is_some();
        self.outlines.extend(tree.as_ref().and_then(|tree| outline::of(vm, form, site?, tree)));
        self.analysed.extend(tree.map(|tree| (form, site, tree)));
        for (argument, site) in std::mem::take(&mut self.findings.loads) {
            let argument = if vm.name_of(argument.car()) == Some("COMPILE-FILE") {
                argument.nth(1)
            } else {
                argument
            };
            match literal_value(vm, argument) {
                Some(file) => self.file(vm, file, site)?,
                // An undefined variable there is a name that lacks its quote.
                None => {
                    let is_global =
                        self.findings.variable_uses.iter().any(|own| own.name == argument);
                    self.findings.has_unknown_loads |=
                        !is_global || self.findings.variables.contains(&argument)
                }
            }
        }
        Ok(is_whole)
    }

    fn conclude(&mut self, vm: &mut Vm) -> Result<()> {
        let findings = std::mem::take(&mut self.findings);
        // The arguments of a macro that is defined further down need not be code.
        let late = late_macro_calls(vm, &findings);
        let is_inside_late_macro = |site: Option<Site>| {
            site.is_some_and(|site| late.iter().any(|call| call.contains(&site.position)))
        };
        for mistake in &findings.mistakes {
            if !is_inside_late_macro(mistake.site) {
                self.add_incident(vm, mistake, None, &Known::default());
            }
        }
        for call in &findings.function_uses {
            if !is_inside_late_macro(call.site) {
                self.function_use(vm, call, &findings)?;
            }
        }
        for Use { name, site, scope, .. } in &findings.variable_uses {
            let is_known = vm.symbol(*name).value.get() != Value::UNBOUND
                || vm.symbol(*name).has(Flag::Special)
                || findings.variables.contains(name)
                || findings.local_specials.contains(name)
                || hints::is_supplied(vm, *name, hints::VARIABLE_DEFINERS);
            if !is_known && !findings.has_unknown_loads && !is_inside_late_macro(*site) {
                let incident = Fault::UnboundVariable { name: *name }.into();
                let advice = hints::for_mistake(vm, &incident, *site, &known(&findings, *scope));
                let message = format!("undefined variable {}", printer::brief(vm, *name, 80));
                self.add(vm, *site, Mark::Symbol(*name), error("UnboundVariable", message, advice));
            }
        }
        self.lint(vm, findings, &late)
    }

    fn lint(&mut self, vm: &mut Vm, mut findings: Findings, late: &[Range<u32>]) -> Result<()> {
        let mut trees = Vec::new();
        for (form, site, tree) in std::mem::take(&mut self.analysed) {
            let is_late = |node: &Node| {
                node.origin
                    .site
                    .is_some_and(|own| late.iter().any(|call| call.start == own.position))
            };
            if !late.is_empty() && tree.root.descendants().any(is_late) {
                let again = compiler::inspect(vm, form, site, &mut findings);
                let is_unknown = |node: &Node| meaning::callee(vm, node).is_some() && is_late(node);
                trees.extend(again.ok().filter(|tree| !tree.root.descendants().any(is_unknown)));
            } else {
                trees.push(tree);
            }
        }
        let mut sources = vm.sources.all();
        sources.retain(|source| self.defines && self.files.contains(&source.name));
        for warning in lints::in_program(vm, &trees, &findings, &sources) {
            let (site, diagnostic) = (Some(warning.place.site()), warning.diagnostic());
            let is_told = |other: &Problem| {
                !diagnostic.mend.is_empty() && other.diagnostic.mend == diagnostic.mend
            };
            if !self.problems.iter().any(is_told) {
                self.problems.push(Problem { site, diagnostic });
            }
        }
        vm.poll()
    }

    fn function_use(&mut self, vm: &mut Vm, call: &Use, findings: &Findings) -> Result<()> {
        let name = vm.name_behind(call.name);
        let mut arities: Vec<Option<Arity>> =
            findings.functions.get(&call.name).into_iter().flatten().copied().map(Some).collect();
        if let (true, Some(function)) = (arities.is_empty(), vm.definition(call.name, false)?) {
            arities.push(arity_of(vm, function));
        }

        // With several definitions of one name, a call that fits any of them may be right.
        let misfits: Option<Vec<Error>> = arities
            .iter()
            .map(|arity| arity.zip(call.count).and_then(|(arity, count)| arity.check(count).err()))
            .collect();
        if arities.is_empty()
            && !findings.has_unknown_loads
            && !findings.may_define.contains(&call.name)
            && !hints::is_supplied(vm, name, hints::FUNCTION_DEFINERS)
        {
            let fault = match vm.symbol(call.name).has(Flag::LeftOut) {
                true => Fault::Unsupported { name },
                false => Fault::UndefinedFunction { name },
            };
            self.add_incident(vm, &fault.into(), call.site, &known(findings, call.scope));
        } else if let Some(misfit) = misfits.and_then(|mut misfits| misfits.pop()) {
            self.note::<()>(vm, Err(misfit.in_operator(name)), call.site)?;
        }
        Ok(())
    }
}

fn error(kind: &'static str, message: String, advice: Option<Advice>) -> Diagnostic {
    let (hint, mend) = advice.map(|advice| (advice.hint, advice.mend)).unzip();
    Diagnostic {
        hint,
        mend: mend.unwrap_or_default(),
        ..Diagnostic::new(Severity::Error, kind, message, None)
    }
}

fn known(findings: &Findings, scope: Scope) -> Known {
    let variables = findings.variables.iter().map(|name| (*name, None)).collect();
    let mut known = Known { variables, functions: findings.functions.keys().copied().collect() };
    known.add_scope(scope);
    known
}

/// The extents of what was taken for function calls, but have since become calls of macros,
/// or may be in a file that could not be followed.
fn late_macro_calls(vm: &Vm, findings: &Findings) -> Vec<Range<u32>> {
    let is_macro_call = |call: &&Use| {
        let definition = vm.symbol(call.name).function.get();
        let may_be_loaded = findings.has_unknown_loads
            && definition == Value::UNBOUND
            && !findings.functions.contains_key(&call.name);
        call.count.is_some() && (definition.as_macro().is_some() || may_be_loaded)
    };
    let extent = |call: &Use| {
        let (start, (source, offset)) = (call.site?.position, vm.sources.find(call.site?)?);
        Some(start..start + crate::text::reader::scan::form_at(&source.text, offset)?.len() as u32)
    };
    findings.function_uses.iter().filter(is_macro_call).filter_map(extent).collect()
}
