//! The library's face: make an interpreter, evaluate, load, and hear why that failed.

pub mod repl;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};

use crate::compiler::macros;
pub use crate::data::error::Failure;
use crate::data::error::{Report, Result};
use crate::data::heap::{Value, sym};
use crate::data::source::{PROMPT, Site};
use crate::host::Console;
pub use crate::host::Options;
use crate::runtime::Vm;
pub use crate::runtime::{MOST_OVERRUNS_IN_A_LOAD, Stopper, on_large_stack};
use crate::stdlib;
use crate::stdlib::loading::source_stream;
use crate::text::printer;
use crate::text::streams;

/// One interpreter. Make and use it inside [`on_large_stack`].
pub struct Session {
    pub(crate) vm: Box<Vm>,
}

impl Session {
    pub fn new(options: Options, console: Box<dyn Console>) -> Session {
        let mut vm = Box::new(Vm::new(options, console));
        stdlib::install(&mut vm);
        macros::TOPICS.iter().for_each(|topic| vm.define_builtins(topic));
        streams::install(&mut vm);
        printer::install(&mut vm);
        Session { vm }
    }

    /// Evaluates each form of `text` and prints its values, as the prompt does.
    /// Error reports call the text `name`.
    pub fn eval_print(&mut self, name: &str, text: &str) -> std::result::Result<(), Failure> {
        self.run(|vm| each_form(vm, name, text, repl::print_values))
    }

    /// Evaluates each form of `text`, and gives the last one's values as `prin1` prints them.
    pub fn eval(&mut self, text: &str) -> std::result::Result<Vec<String>, Failure> {
        let mut printed = Vec::new();
        self.run(|vm| {
            each_form(vm, PROMPT, text, |vm, form, values| {
                repl::remember(vm, form, values);
                printed = values
                    .iter()
                    .map(|value| printer::to_text(vm, *value, true))
                    .collect::<Result<_>>()?;
                Ok(())
            })
        })?;
        Ok(printed)
    }

    /// Like `eval`, for text typed after a prompt: on a new line, and with no input left over.
    pub(crate) fn eval_at_prompt(
        &mut self,
        text: &str,
    ) -> std::result::Result<Vec<String>, Failure> {
        self.run(|vm| {
            let terminal = streams::terminal(vm);
            let ahead = streams::lookahead(vm, terminal)?;
            streams::advance(vm, terminal, ahead.text.len() - ahead.offset)?;
            if vm.options.guard_prompt {
                restore_standard_syntax(vm)?;
            }
            streams::fresh_line(vm, terminal)
        })?;
        self.eval(text)
    }

    pub(crate) fn set_time_limit(&mut self, limit: Option<std::time::Duration>) {
        self.vm.options.time_limit = limit;
    }

    pub fn load(&mut self, path: &Path) -> std::result::Result<(), Failure> {
        self.run(|vm| {
            let loader = vm.library_function(vm.system_symbol("%LOAD-FILE"))?;
            let arguments = [
                vm.string(&path.to_string_lossy()),
                vm.variable(sym::LOAD_VERBOSE),
                Value::NIL,
                Value::T,
            ];
            vm.call_outermost(loader, &arguments).map(drop)
        })
    }

    /// Whether `load` prints its notices, as it does at the prompt.
    pub fn set_load_verbose(&mut self, is_verbose: bool) {
        self.vm.symbol(sym::LOAD_VERBOSE).value.set(is_verbose.into());
    }

    /// Sets `*args*`.
    pub fn set_arguments(&mut self, arguments: &[String]) {
        let list = self.vm.list_of(arguments.iter().map(|argument| self.vm.string(argument)));
        self.vm.symbol(sym::ARGS).value.set(list);
    }

    pub fn stopper(&self) -> Stopper {
        self.vm.stopper.clone()
    }

    /// Ends an unfinished line of output, and saves the files that are still open.
    pub fn finish(&mut self) {
        let terminal = streams::terminal(&self.vm);
        // Output that has been closed needs no ending.
        let _ = streams::fresh_line(&mut self.vm, terminal);
        streams::close_all(&mut self.vm);
        let _ = self.vm.console.flush();
    }

    /// Does one evaluation under the time limit, and leaves the interpreter ready for the next.
    pub(crate) fn run<T>(
        &mut self,
        work: impl FnOnce(&mut Vm) -> Result<T>,
    ) -> std::result::Result<T, Failure> {
        let vm = &mut *self.vm;
        vm.reset();
        let watchdog = vm.options.time_limit.map(|limit| {
            let ((done, waiting), stopper) = (mpsc::channel::<()>(), vm.stopper.clone());
            // A load that skips an endless form goes on, with the same time again.
            let watch = move || {
                while waiting.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
                    stopper.time_out();
                }
            };
            (done, std::thread::spawn(watch))
        });
        let outcome =
            catch_unwind(AssertUnwindSafe(|| work(vm).map_err(|error| vm.failure(error))));
        if let Some((done, thread)) = watchdog {
            drop(done);
            let _ = thread.join();
        }
        // A bug of ours should not cost the user their definitions.
        let message = "courselisp has a bug, which stopped this evaluation".to_owned();
        outcome.unwrap_or(Err(Failure::Error(Report { message, details: String::new() })))
    }
}

/// Undoes reader macros and shadowing, so that the next text is read as the standard has it.
fn restore_standard_syntax(vm: &mut Vm) -> Result<()> {
    let standard = vm.call_library("COPY-READTABLE", &[Value::NIL])?;
    vm.symbol(sym::READTABLE).value.set(standard);
    let package = vm.current_package();
    let present: Vec<Value> = package.present.borrow().values().map(|entry| entry.symbol).collect();
    for own in present {
        let standard = vm.packages.lisp.external(vm.symbol(own).name());
        if let Some(standard) = standard.filter(|standard| *standard != own) {
            package.remove(vm, own);
            package.enter(vm, standard, false);
        }
    }
    Ok(())
}

/// Reads and evaluates the forms of `text`, and shows `receive` each one with its values.
fn each_form(
    vm: &mut Vm,
    name: &str,
    text: &str,
    mut receive: impl FnMut(&mut Vm, Value, &[Value]) -> Result<()>,
) -> Result<()> {
    // A stream never moves, and the binding keeps it alive.
    let stream = source_stream(vm, name, text.to_owned());
    vm.with_bindings(&[(sym::PROMPT_INPUT, stream), (sym::LOADING_SITE, Value::NIL)], |vm| {
        while let (form, true) = stdlib::loading::read_source_form(vm, stream)? {
            let site = Site::decode(vm.symbol(sym::LOADING_SITE).value.get());
            vm.symbol(sym::MINUS).value.set(form);
            let first = vm.call_outermost(sym::EVAL_AT, &[form, Site::encode(site)])?;
            let values = vm.all_values(first);
            receive(vm, vm.variable(sym::MINUS), &values)?;
        }
        Ok(())
    })
}
