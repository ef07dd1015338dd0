//! Goes through a program's files as `load` would, but evaluates only definitions.

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::problems::Problems;
use super::systems;
use super::watchdog::Watchdog;
use crate::analysis::diagnostics::hints::Known;
use crate::analysis::outline::{self, Outline};
use crate::compiler::ir::Tree;
use crate::compiler::macros::literal_value;
use crate::compiler::scope::Scope;
use crate::compiler::{self, Findings, TopLevel, macro_of, top_level_forms};
use crate::data::error::diagnostic::{Diagnostic, Step};
use crate::data::error::{Exit, Failure};
use crate::data::heap::Flag;
use crate::data::source::Site;
use crate::stdlib::loading::{SourceFile, missing_file, read_source_form, source_stream};
use crate::stdlib::prelude::*;
use crate::text::streams;
use crate::text::syntax::SyntaxNode;

/// The top-level forms that are evaluated.
#[rustfmt::skip]
const DEFINERS: &[&str] = &[
    "DEFUN", "DEFMACRO", "DEFSTRUCT", "DEFPACKAGE", "IN-PACKAGE", "DEFSETF", "DEFINE-SETF-EXPANDER",
    "DEFINE-MODIFY-MACRO", "DEFINE-SYMBOL-MACRO", "DEFTYPE", "DEFCLASS", "DEFINE-CONDITION",
    "DEFGENERIC", "DEFMETHOD", "DECLAIM", "PROCLAIM", "USE-PACKAGE", "EXPORT", "IMPORT", "SHADOW",
    "SET-MACRO-CHARACTER", "SET-DISPATCH-MACRO-CHARACTER",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// To find what cannot be read. Nothing at all is evaluated.
    Syntax,
    Analysis,
}

/// One of a program's files.
pub struct File {
    pub root: SyntaxNode,
    /// A bundled file has none.
    pub path: Option<PathBuf>,
}

/// What has been learnt of a program.
#[derive(Default)]
pub struct Program {
    pub files: Vec<File>,
    /// Each top-level form that has been analysed, with its tree.
    pub forms: Vec<(Value, Option<Site>, Tree)>,
    pub outlines: Vec<Outline>,
    pub findings: Findings,
    pub problems: Problems,
}

struct Walk {
    program: Program,
    purpose: Purpose,
    /// The files that have been begun, by their true paths, since one may have several spellings.
    begun: FxHashSet<PathBuf>,
    /// Whether some top-level form has been analysed, but not evaluated.
    has_skipped: bool,
    watchdog: Option<Watchdog>,
}

impl Program {
    pub fn read(vm: &mut Vm, files: &[Value], purpose: Purpose) -> Result<Program> {
        let time_limit = vm.options.time_limit.filter(|_| purpose == Purpose::Analysis);
        let mut walk = Walk {
            program: Program::default(),
            purpose,
            begun: FxHashSet::default(),
            has_skipped: false,
            watchdog: time_limit.map(|limit| Watchdog::start(vm, limit)),
        };
        for file in files {
            walk.file_in_project(vm, *file)?;
        }
        Ok(walk.program)
    }
}

impl Walk {
    /// A file that belongs to a system is read with the whole of it, in the system's order.
    fn file_in_project(&mut self, vm: &mut Vm, designator: Value) -> Result<()> {
        let path = PathBuf::from(designator.to_text().unwrap_or_default());
        let is_wanted = self.purpose == Purpose::Analysis && vm.host.files.is_file(&path);
        let definitions =
            if is_wanted { systems::definitions_around(vm, &path) } else { Vec::new() };
        if !definitions.is_empty() {
            let names = definitions.iter().map(|path| vm.string(&path.to_string_lossy()));
            let files = vm.call_library("%FILES-OF-PROJECT", &[designator, vm.list_of(names)]);
            // A broken definition nearby is no fault of a file that may have nothing to do with it.
            if files.is_ok() || systems::is_definition(&path) {
                self.files_of_system(vm, files, None)?;
            }
        }
        if is_wanted && systems::is_definition(&path) {
            Ok(())
        } else {
            self.file(vm, designator, None)
        }
    }

    fn files_of_system(
        &mut self,
        vm: &mut Vm,
        files: Result<Value>,
        site: Option<Site>,
    ) -> Result<()> {
        let Some(files) = self.noting_errors(vm, files, site)? else {
            self.program.findings.has_unknown_loads = true;
            return Ok(());
        };
        vm.with_bindings(&[(sym::PACKAGE, vm.packages.user.value())], |vm| {
            files.items().try_for_each(|file| self.file(vm, file, site))
        })
    }

    fn follow_systems(&mut self, vm: &mut Vm, argument: Value, site: Option<Site>) -> Result<()> {
        let Some(names) = literal_value(vm, argument) else {
            self.program.findings.has_unknown_loads = true;
            return Ok(());
        };
        for name in if names.is_list() { names.items().collect() } else { vec![names] } {
            let files = vm.call_library("%FILES-OF-SYSTEM", &[name]);
            self.files_of_system(vm, files, site)?;
        }
        Ok(())
    }

    fn file(&mut self, vm: &mut Vm, designator: Value, loaded_at: Option<Site>) -> Result<()> {
        let Some(file) = self.find_file(vm, designator, loaded_at)? else { return Ok(()) };
        let path = file.path.as_ref().and_then(|path| vm.host.files.canonical(path).ok());
        if !self.begun.insert(path.clone().unwrap_or_else(|| file.name.clone().into())) {
            return Ok(());
        }
        let bindings = [
            (sym::PACKAGE, vm.variable(sym::PACKAGE)),
            (sym::READTABLE, vm.variable(sym::READTABLE)),
            (sym::LOADING_SITE, vm.variable(sym::LOADING_SITE)),
            (sym::SOURCE_FOLDER, file.folder(vm)),
        ];
        let stream = source_stream(vm, &file.name, file.text);
        let origin = streams::lookahead(vm, stream)?.origin;
        vm.with_bindings(&bindings, |vm| self.forms(vm, stream))?;
        if let Some((source, _)) = origin.and_then(|start| vm.sources.find(Site::at(start))) {
            self.program.files.push(File { root: SyntaxNode::root(&source), path });
        }
        Ok(())
    }

    fn find_file(
        &mut self,
        vm: &mut Vm,
        designator: Value,
        loaded_at: Option<Site>,
    ) -> Result<Option<SourceFile>> {
        let found = SourceFile::find(vm, designator, None)
            .and_then(|file| file.ok_or_else(|| missing_file(vm, designator)));
        if found.is_err() {
            let findings = &mut self.program.findings;
            findings.has_unknown_loads = true;
            // A program that opens files may write this one before it loads it.
            let mut called = findings.function_uses.iter().map(|call| vm.name_of(call.name));
            if loaded_at.is_some() && called.any(|name| name == Some("OPEN")) {
                return Ok(None);
            }
        }
        self.noting_errors(vm, found, loaded_at)
    }

    fn forms(&mut self, vm: &mut Vm, stream: Value) -> Result<()> {
        loop {
            if let Some(watchdog) = &self.watchdog {
                watchdog.note_progress();
            }
            let read = read_source_form(vm, stream);
            let site = Site::decode(vm.variable(sym::LOADING_SITE));
            match self.noting_errors(vm, read, site)? {
                Some((_, false)) => return Ok(()),
                Some((form, true)) if self.purpose == Purpose::Analysis => {
                    self.form(vm, form, site)?
                }
                _ => {}
            }
        }
    }

    fn form(&mut self, vm: &mut Vm, form: Value, site: Option<Site>) -> Result<()> {
        let site = vm.sources.site_of(form).or(site);
        let is_standard = vm.is_library_symbol(form.car());
        if is_standard && vm.name_of(form.car()).is_some_and(|name| DEFINERS.contains(&name)) {
            return self.define(vm, form, site);
        }
        // A macro of the user's may expand into definitions.
        if !is_standard && form.is_cons() && macro_of(vm, form, Scope::default(), false)?.is_some()
        {
            let expansion = vm
                .check_depth()
                .and_then(|()| compiler::expand_once(vm, form, Scope::default(), site, false));
            return match self.noting_errors(vm, expansion, site)? {
                Some(Some(expansion)) => self.form(vm, expansion, site),
                _ => Ok(()),
            };
        }
        let expanded = vm.check_depth().and_then(|()| top_level_forms(vm, form, site, false));
        match self.noting_errors(vm, expanded, site)? {
            Some(TopLevel::Several(forms)) => {
                let situations =
                    if form.car() == sym::EVAL_WHEN { form.nth(1) } else { Value::NIL };
                let is_for_macros = situations.items().any(|situation| {
                    matches!(vm.name_of(situation), Some("COMPILE-TOPLEVEL" | "COMPILE"))
                });
                for form in forms.items() {
                    // What is assigned at compile time is there for later macros to use.
                    match is_for_macros && matches!(form.car(), sym::SETF | sym::SETQ) {
                        true => self.define(vm, form, site)?,
                        false => self.form(vm, form, site)?,
                    }
                }
            }
            Some(TopLevel::One(expansion)) => {
                self.has_skipped = true;
                self.analyse(vm, expansion, site)?;
                assign_constant(vm, form);
            }
            None => {}
        }
        Ok(())
    }

    fn define(&mut self, vm: &mut Vm, form: Value, site: Option<Site>) -> Result<()> {
        let mistakes_before = self.program.findings.mistakes.len();
        if !self.analyse(vm, form, site)? {
            // What could not be analysed is still meant to be defined.
            self.program.findings.may_define.insert(form.nth(1));
            return Ok(());
        }
        let defined = vm.call(sym::EVAL_AT, &[form, Site::encode(site)]);
        // If analysis has found a mistake, a failure here would only repeat it.
        if self.program.findings.mistakes.len() == mistakes_before {
            self.noting_errors(vm, defined, site)?;
        }
        Ok(())
    }

    /// False if a macro in the form could not be expanded.
    fn analyse(&mut self, vm: &mut Vm, form: Value, site: Option<Site>) -> Result<bool> {
        let outcome = compiler::inspect(vm, form, site, &mut self.program.findings);
        let tree = self.noting_errors(vm, outcome, site)?;
        let is_whole = tree.is_some();
        if let Some(tree) = tree {
            self.program.outlines.extend(site.and_then(|site| outline::of(vm, form, site, &tree)));
            self.program.forms.push((form, site, tree));
        }
        for (argument, site) in std::mem::take(&mut self.program.findings.loads) {
            self.follow_load(vm, argument, site)?;
        }
        for (argument, site) in std::mem::take(&mut self.program.findings.systems) {
            self.follow_systems(vm, argument, site)?;
        }
        Ok(is_whole)
    }

    fn follow_load(&mut self, vm: &mut Vm, mut argument: Value, site: Option<Site>) -> Result<()> {
        if vm.name_of(argument.car()) == Some("COMPILE-FILE") {
            argument = argument.nth(1);
        }
        if let Some(file) = literal_value(vm, argument) {
            // What is required may be a system, if it is no file.
            let form = site.and_then(|site| SyntaxNode::at(vm, site));
            if form.is_some_and(|form| form.operator() == "require")
                && SourceFile::find(vm, file, None).is_ok_and(|found| found.is_none())
                && let Ok(files) = vm.call_library("%FILES-OF-SYSTEM", &[file])
            {
                return self.files_of_system(vm, Ok(files), site);
            }
            return self.file(vm, file, site);
        }
        // An undefined variable there is a name that lacks its quote, and loads nothing.
        let findings = &mut self.program.findings;
        let is_global = findings.variable_uses.iter().any(|usage| usage.name == argument);
        findings.has_unknown_loads |= !is_global || findings.variables.contains(&argument);
        Ok(())
    }

    /// Turns an error into a problem and gives `None`, unless it is one that ends the whole check.
    fn noting_errors<T>(
        &mut self,
        vm: &mut Vm,
        outcome: Result<T>,
        site: Option<Site>,
    ) -> Result<Option<T>> {
        let exit = match outcome {
            Ok(result) => return Ok(Some(result)),
            Err(error) => *error.0,
        };
        match exit {
            Exit::Fault(incident) => {
                self.program.problems.add_incident(vm, &incident, site, &Known::default())
            }
            Exit::Stop(Failure::Error(report)) if self.may_be_for_not_running(&report) => {
                self.program.findings.has_unknown_loads = true
            }
            Exit::Stop(Failure::Error(report)) => {
                self.program.problems.add_error(vm, site, report.kind, report.message)
            }
            Exit::Stop(Failure::TimeLimit(_))
                if self.watchdog.as_ref().is_some_and(Watchdog::has_stopped_form) =>
            {
                vm.host.stopper.reset();
                compiler::withhold_last_failed_macro(vm);
                self.program.problems.add_unchecked_form(vm, site);
            }
            other => return Err(other.into()),
        }
        Ok(None)
    }

    /// Whether an error in running a macro or a definition may be the check's own fault, because
    /// it has skipped the forms that set the program up. The form may then define anything.
    fn may_be_for_not_running(&self, report: &Diagnostic) -> bool {
        match report.kind {
            // A variable that the program never has is found by analysis.
            "UnboundVariable" => true,
            "StackOverflow" | "OutOfMemory" | "PatternMismatch" | "UnknownKeyword" => false,
            "TooFewArguments" | "TooManyArguments" => false,
            _ => {
                let is_call = |step: &Step| matches!(step, Step::Call { .. });
                self.has_skipped && report.backtrace.iter().any(is_call)
            }
        }
    }
}

/// Carries out a top-level assignment of a constant value, since macros may use the variable.
fn assign_constant(vm: &Vm, form: Value) {
    let is_assignment = matches!(
        form.car(),
        sym::DEFVAR | sym::DEFPARAMETER | sym::DEFCONSTANT | sym::SETQ | sym::SETF
    );
    let variable = form.nth(1);
    if is_assignment
        && variable.is_symbol()
        && !vm.is_library_symbol(variable)
        && !vm.symbol(variable).has(Flag::Constant)
        && let Some(value) = literal_value(vm, form.nth(2))
    {
        vm.symbol(variable).value.set(value);
    }
}
