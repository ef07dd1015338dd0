//! Files that have been edited since they were loaded.

use std::rc::Rc;

use super::backtrace;
use crate::data::error::{Fault, Incident};
use crate::data::source::Source;
use crate::runtime::Vm;
use crate::runtime::function::Function;
use crate::stdlib::loading::SourceFile;

/// How many calls, and how many loaded texts, are looked at.
const MOST: usize = 50;

/// A note for each changed file that has a part in the incident.
pub fn notes(vm: &Vm, incident: &Incident) -> Vec<String> {
    let operator = incident.operator.and_then(|name| vm.symbol_behind(name));
    let called = operator.and_then(|symbol| Function::of(vm.symbol(symbol).function.get()));
    let functions = backtrace::calls(vm).take(MOST).map(|call| call.function).chain(called);
    let running: Vec<Rc<Source>> =
        functions.filter_map(|function| Some(vm.sources.find(function.site?)?.0)).collect();
    let missing = match incident.fault {
        Fault::UndefinedFunction { name } | Fault::UnboundVariable { name } => vm.name_of(name),
        _ => None,
    };
    let all = vm.sources.files();
    let note = |source: &Rc<Source>| {
        let is_running = running.iter().any(|other| Rc::ptr_eq(other, source));
        let path = source.path.get().filter(|_| is_running || missing.is_some())?;
        // Reading a pipe again would wait, or take what is meant for the program.
        vm.host.files.metadata(path).ok().filter(|found| found.length > 0)?;
        let SourceFile { text, fingerprint, .. } = SourceFile::read(vm, path.clone(), None).ok()?;
        let mentions = |text: &str| missing.map(|name| text.to_uppercase().matches(name).count());
        if fingerprint == source.fingerprint.get()
            || !(is_running || mentions(&text) > mentions(&source.text))
        {
            return None;
        }
        let name = &source.name;
        if all
            .iter()
            .any(|other| other.path.get() == Some(path) && other.fingerprint.get() == fingerprint)
        {
            let note = format!("Some of this code is left over from an earlier version of {name}.");
            return is_running.then_some(note);
        }
        Some(format!("{name} has changed since it was loaded. Load it again: (load {name:?})"))
    };
    let files = all.iter().rev().filter(|source| source.path.get().is_some());
    let mut notes: Vec<String> = files.take(MOST).filter_map(note).collect();
    notes.sort();
    notes.dedup();
    notes
}
