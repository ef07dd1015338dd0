//! Answers the VM's upward calls, by handing each to the layer that can.

use super::investigation::replay;
use super::{debugger, profiler};
use crate::analysis::diagnostics;
use crate::analysis::render::Style;
use crate::compiler;
use crate::data::error::diagnostic::Diagnostic;
use crate::data::error::{Condition, Incident, Result};
use crate::data::heap::{Handle, Value, sym};
use crate::data::objects::package::Package;
use crate::runtime::function::Function;
use crate::runtime::{Services, Vm};
use crate::stdlib::library;
use crate::text::{reader, streams};

pub struct UpperLayers;

impl Services for UpperLayers {
    fn compile(&self, vm: &mut Vm, function: Handle<Function>) -> Result<()> {
        compiler::compile_function(vm, function)
    }

    fn load_library(&self, vm: &mut Vm, name: Value) -> Result<()> {
        library::load(vm, name)
    }

    fn load_package(&self, vm: &mut Vm, name: &str) -> Result<Option<Handle<Package>>> {
        library::modules::load_package(vm, name)
    }

    fn missing_symbol(&self, vm: &Vm, package: Handle<Package>, name: &str) -> Option<Value> {
        library::modules::missing_symbol(vm, package, name)
    }

    fn offer_to_handlers(&self, vm: &mut Vm, incident: &Incident) -> Result<()> {
        use Condition::{DivisionByZero, FloatingPointOverflow, FloatingPointUnderflow};
        let mut initargs = Vec::new();
        for (name, value) in &incident.slots {
            initargs.extend([vm.keyword(name), *value]);
        }
        if let Some(expected) = &incident.expected {
            initargs
                .extend([vm.keyword("EXPECTED-TYPE"), reader::read_library_form(vm, &expected.0)?]);
        }
        if let DivisionByZero | FloatingPointOverflow | FloatingPointUnderflow = incident.condition
        {
            initargs.extend([vm.keyword("OPERATION"), incident.operator.unwrap_or_default()]);
        }
        // CLISP's own messages end with a newline, which programs that print a condition show.
        let message = diagnostics::message(vm, incident) + "\n";
        let class = vm.system_symbol(&incident.condition.name());
        vm.call(sym::SIGNAL_FAULT, &[class, vm.string(&message), vm.list(&initargs)]).map(drop)
    }

    fn diagnose(&self, vm: &mut Vm, incident: &Incident) -> Diagnostic {
        let is_replay = vm.options.instruments.are_for_replay();
        let is_debugged = vm.options.has_debugger && !is_replay;
        if (is_debugged || vm.options.keeps_failed_calls) && !compiler::is_surveying(vm) {
            debugger::calls::keep(vm, incident);
        }
        if is_replay { replay::diagnose(vm, incident) } else { diagnostics::diagnose(vm, incident) }
    }

    fn report(&self, vm: &mut Vm, diagnostic: &Diagnostic) -> Result<()> {
        if compiler::is_surveying(vm) {
            return Ok(());
        }
        let text = Style::of(&*vm.host.console).report(diagnostic) + "\n";
        streams::write(vm, streams::error_terminal(vm), &text)
    }

    fn sample(&self, vm: &Vm) {
        profiler::sample(vm);
    }
}
