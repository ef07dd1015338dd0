//! One interpreter, as a front end uses it: evaluate, load, check, and hear why that failed.
//!
//! Only text and plain data pass in and out. No Lisp value ever leaves, which is what lets an
//! evaluation start with nothing frozen.

pub mod apart;
mod debugger;
mod history;
pub mod investigation;
#[cfg_attr(not(target_family = "wasm"), allow(dead_code))]
pub mod observer;
mod profiler;
mod prompt;
mod services;
#[cfg(test)]
mod tests;
mod unit_tests;

use debugger::calls::Calls;
use history::History;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::analysis::digest::{self, Digest, Renaming};
use crate::analysis::mentions::{self, Meaning};
use crate::analysis::review::{self, Review};
use crate::analysis::{check, diagnostics};

use crate::compiler::{macros, surroundings};
use crate::data::error::diagnostic::{Diagnostic, Place, Severity};
use crate::data::error::{Failure, Fault, Result};
use crate::data::heap::{Root, Value, sym};
use crate::data::source::{PROMPT, Site};
use crate::host::journal::Journal;
use crate::host::{Host, Names};
use crate::runtime::builtin::Builtin;
use crate::runtime::function::{Function, Role, SlotAccess};
use crate::runtime::{Checkpoint, Options, Services, Vm};
use crate::stdlib;
use crate::stdlib::bundle::{self, Bundle};
use crate::stdlib::loading::source_stream;
use crate::text::charset::Charset;
use crate::text::syntax::SyntaxNode;
use crate::text::{printer, spans, streams};

/// One interpreter. Make and use it on a large stack.
pub struct Session {
    vm: Box<Vm>,
    history: Option<History>,
    has_met_bug: bool,
    is_in_failed_call: bool,
}

type Outcome<T = ()> = std::result::Result<T, Failure>;

/// What becomes of the later forms when one has an error.
#[derive(Clone, Copy, PartialEq)]
pub enum AfterError {
    Stop,
    GoOn,
}

impl Session {
    pub fn new(options: Options, mut host: Host) -> Session {
        let mut history = None;
        if options.keeps_journal {
            let journal;
            (host, journal) = Journal::attach(host);
            history = Some(History::new(journal));
        }
        let mut vm = Box::new(Vm::new(options, host, &services::UpperLayers));
        stdlib::install(&mut vm);
        debugger::stepper::install(&mut vm);
        let upper_layers = [
            check::BUILTINS,
            review::BUILTINS,
            debugger::BUILTINS,
            debugger::stepper::BUILTINS,
            unit_tests::BUILTINS,
        ];
        macros::TOPICS.iter().chain(&upper_layers).for_each(|topic| vm.define_builtins(topic));
        streams::install(&mut vm);
        printer::install(&mut vm);
        Session { vm, history, has_met_bug: false, is_in_failed_call: false }
    }

    /// Adds files for `load` to fall back to, and the builtins that they call as `sys::name`.
    pub fn with_bundle(mut self, bundle: Bundle, topics: &[&'static [Builtin]]) -> Session {
        let topics = topics.to_vec();
        self.configure(move |vm| {
            bundle::installed(vm).set(bundle.clone());
            topics.iter().for_each(|builtins| vm.define_builtins(builtins));
            for builtin in topics.iter().copied().flatten() {
                vm.packages.system.enter(vm, vm.system_symbol(builtin.name), false);
            }
        });
        self
    }

    #[cfg(target_family = "wasm")]
    pub fn with_observer(self, observer: impl observer::Observer + 'static) -> Session {
        self.vm.plain_part::<observer::Observed>().0.get_or_init(|| Box::new(observer));
        self
    }

    /// State that an upper layer keeps for its own builtins.
    #[cfg(target_family = "wasm")]
    pub fn part<T: Default + Send + 'static>(&self) -> std::rc::Rc<T> {
        self.vm.plain_part()
    }

    /// Evaluates each form of `text` and prints its values, as the prompt does.
    /// Error reports call the text `name`.
    pub fn eval_print(&mut self, name: &str, text: &str, after_error: AfterError) -> Outcome {
        let (name, text) = (name.to_owned(), text.to_owned());
        self.run_and_remember(text.len(), move |vm, top| {
            let source = source_of(vm, &name, &text);
            loop {
                match each_form(vm, top, &source, || None, prompt::print_values)
                    .map_err(|error| vm.failure(error))
                {
                    Err(Failure::Error(diagnostic)) if after_error == AfterError::GoOn => {
                        streams::fresh_line(vm, streams::terminal(vm))?;
                        services::UpperLayers.report(vm, &diagnostic)?;
                    }
                    outcome => return Ok(outcome?),
                }
            }
        })
    }

    /// Evaluates each form of `text`, and gives the last one's values as `prin1` prints them.
    pub fn eval(&mut self, text: &str) -> Outcome<Vec<String>> {
        let (text, is_in_failed_call) = (text.to_owned(), self.is_in_failed_call);
        self.run_and_remember(text.len(), move |vm, top| {
            let mut printed = Vec::new();
            let source = source_of(vm, PROMPT, &text);
            let calls = is_in_failed_call.then(|| Calls::of_last_error(vm));
            each_form(
                vm,
                top,
                &source,
                || calls.as_ref()?.surroundings(1),
                |vm, form, values| {
                    prompt::remember(vm, form, values);
                    printed = values
                        .iter()
                        .map(|value| printer::to_text(vm, *value, true))
                        .collect::<Result<_>>()?;
                    Ok(())
                },
            )?;
            Ok(printed)
        })
    }

    /// Like `eval`, for text typed after a prompt: on a new line, and with no input left over.
    pub fn eval_at_prompt(&mut self, text: &str) -> Outcome<Vec<String>> {
        self.start_new_line()?;
        self.eval(text)
    }

    fn start_new_line(&mut self) -> Outcome {
        self.run_and_remember(0, |vm, _| {
            prompt::drop_unread_input(vm)?;
            streams::fresh_line(vm, streams::terminal(vm)).map(drop)
        })
    }

    /// Has `eval` see the variables of the call that failed last, as CLISP's debugger does.
    /// Turning that off forgets the call.
    pub fn look_into_failed_call(&mut self, is_inside: bool) {
        self.is_in_failed_call = is_inside;
        if !is_inside {
            self.vm.failed_calls.take();
        }
    }

    pub fn set_time_limit(&mut self, limit: Option<Duration>) {
        self.vm.options.time_limit = limit;
    }

    pub fn machine_code_entries(&self) -> u64 {
        self.vm.machine_code_entries()
    }

    /// The time on the host's clock.
    pub fn elapsed(&self) -> Duration {
        self.vm.host.clock.elapsed()
    }

    /// The names of the files that have been loaded, as reports give them.
    pub fn loaded_files(&self) -> Vec<String> {
        self.vm.sources.files().iter().map(|source| source.name.clone()).collect()
    }

    /// The undefined functions that have been called since this was last asked, in lower case.
    pub fn take_missing_functions(&mut self) -> BTreeSet<String> {
        std::mem::take(&mut self.vm.definitions.missing_functions)
    }

    /// What has gone wrong, if anything, for which the program is not to blame.
    pub fn own_fault(&self) -> Option<&'static str> {
        let bug = self.has_met_bug.then_some("courselisp has a bug, which stopped an evaluation");
        let was_refused = self.vm.guards.has_been_refused_memory.get();
        bug.or(was_refused.then_some("the system refused it memory that was within its limit"))
    }

    pub fn load(&mut self, path: &Path) -> Outcome {
        let path = path.to_owned();
        self.run_and_remember(0, move |vm, top| {
            let loader = vm.library_function(vm.system_symbol("%LOAD-FILE"))?;
            let name = vm.string(&path.to_string_lossy());
            note_loading(vm, name);
            let arguments = [name, vm.variable(sym::LOAD_VERBOSE), Value::NIL, Value::T];
            vm.call_from(top, None, loader, &arguments).map(drop)
        })
    }

    /// Loads a program that is also its own standard input.
    pub fn load_input(&mut self, name: &'static str, text: String) -> Outcome {
        self.run_and_remember(text.len(), move |vm, top| {
            let loader = vm.library_function(vm.system_symbol("%LOAD-STREAM"))?;
            let stream = source_stream(vm, name, text.clone());
            note_loading(vm, stream);
            vm.with_bindings(&[(sym::STANDARD_INPUT, stream)], |vm| {
                vm.call_from(top, None, loader, &[stream, Value::NIL]).map(drop)
            })
        })
    }

    /// The text of the file that `load` would find.
    pub fn source_text(&mut self, path: &Path) -> Outcome<String> {
        self.run(|vm, _| {
            Ok(stdlib::loading::source_text(vm, vm.string(&path.to_string_lossy()), None)?.0)
        })
    }

    /// Makes the package of this name current. False if there is none.
    pub fn enter_package(&mut self, name: &str) -> bool {
        let (exists, name) = (self.vm.packages.find(name).is_some(), name.to_owned());
        self.configure(move |vm| {
            if let Some(package) = vm.packages.find(&name) {
                vm.symbol(sym::PACKAGE).value.set(package.value());
            }
        });
        exists
    }

    /// Has files read and written in this character set, unless the program names another.
    pub fn set_file_charset(&mut self, charset: Charset) {
        self.configure(move |vm| {
            let variable = stdlib::encodings::default_variable(vm);
            vm.symbol(variable).value.set(vm.keyword(&charset.name()));
        });
    }

    /// Has symbols printed in lower case.
    pub fn set_lower_case(&mut self) {
        self.configure(|vm| vm.symbol(sym::PRINT_CASE).value.set(vm.keyword("DOWNCASE")));
    }

    /// Finds the mistakes in a program without running it. Its definitions stay in the session.
    pub fn check(&mut self, files: &[PathBuf]) -> Outcome<check::Checked> {
        self.run(|vm, _| check::check(vm, &file_names(vm, files)))
    }

    /// What each top-level form of a program means, for trying out a renaming. Macros run.
    pub fn digests(
        &mut self,
        files: &[PathBuf],
        renaming: &Renaming,
        is_applied: bool,
    ) -> Outcome<Vec<Digest>> {
        self.run(|vm, _| digest::of_program(vm, &file_names(vm, files), renaming, is_applied))
    }

    /// What each mention of one name in a top-level form means. Macros run, as in a check.
    pub fn meanings(&mut self, words: &[SyntaxNode]) -> Outcome<Vec<Meaning>> {
        self.run(|vm, _| mentions::meanings(vm, words))
    }

    /// The names that mean something in the current package.
    pub fn names(&self) -> Names {
        stdlib::library::usage::names(&self.vm)
    }

    /// Where the form starts that has defined a function, such as a structure's accessor.
    pub fn place_of_function(&self, name: &str) -> Option<Place> {
        let (symbol, _) = self.vm.current_package().find(&name.to_uppercase())?;
        let definition = self.vm.symbol(symbol).function.get();
        let mut function = Function::of(definition.as_macro().unwrap_or(definition))?;
        // These have no code, but the same form has made a constructor.
        if let Role::Reader(SlotAccess { class, .. }) | Role::Predicate(class) = function.role() {
            function = Function::of(self.vm.symbol(class.constructor.get()).function.get())?;
        }
        spans::place(&self.vm, function.site?)
    }

    /// Whether `load` prints its notices, as it does at the prompt.
    pub fn set_load_verbose(&mut self, is_verbose: bool) {
        self.configure(move |vm| vm.symbol(sym::LOAD_VERBOSE).value.set(is_verbose.into()));
    }

    /// Has `load` show the warnings that are certain, if someone is at a terminal to see them.
    pub fn review_loads(&mut self) {
        self.vm.plain_part::<Review>().is_on.set(self.vm.host.console.is_terminal());
    }

    /// Does `work`, and gives a table of where the time went in the user's functions.
    pub fn profile<T>(&mut self, work: impl FnOnce(&mut Session) -> T) -> (T, String) {
        let profiler = profiler::Profiler::start(&mut self.vm);
        let result = work(self);
        (result, profiler.map(|profiler| profiler.finish(&mut self.vm)).unwrap_or_default())
    }

    /// Sets `*args*`.
    pub fn set_arguments(&mut self, arguments: &[String]) {
        let arguments = arguments.to_vec();
        self.configure(move |vm| {
            let list = vm.list_of(arguments.iter().map(|argument| vm.string(argument)));
            vm.symbol(sym::ARGS).value.set(list);
        });
    }

    /// Ends an unfinished line of output, and sends on all that has been written.
    pub fn end_line(&mut self) -> Outcome {
        let (terminal, vm) = (streams::terminal(&self.vm), &mut *self.vm);
        let ended = streams::fresh_line(vm, terminal).and_then(|_| streams::flush(vm, terminal));
        ended.map_err(|error| vm.failure(error))
    }

    /// Ends the line, and saves the files that are still open.
    pub fn finish(&mut self) -> Outcome {
        let ended = self.end_line();
        streams::close_all(&self.vm).map_err(|error| self.vm.failure(error)).and(ended)
    }

    /// Does one evaluation under the time limit. `work` is given a checkpoint to call Lisp from.
    fn run<T>(&mut self, work: impl FnOnce(&mut Vm, &Checkpoint) -> Result<T>) -> Outcome<T> {
        let vm = &mut *self.vm;
        // SAFETY: Lisp code cannot reach its session, so none is running. The session holds no
        // value, and the work in this module holds none across a call from the checkpoint.
        let top = unsafe {
            vm.reset();
            Checkpoint::holding_nothing()
        };
        let _alarm = vm.options.time_limit.map(|limit| {
            let stopper = vm.host.stopper.clone();
            vm.host.clock.set_alarm(limit, Box::new(move || stopper.time_out()))
        });
        let outcome =
            catch_unwind(AssertUnwindSafe(|| work(vm, &top).map_err(|error| vm.failure(error))));
        // A bug of ours should not cost the user their definitions.
        outcome.unwrap_or_else(|_| {
            self.has_met_bug = true;
            let message = diagnostics::wording(vm, &Fault::Bug);
            Err(Failure::Error(
                Diagnostic::new(Severity::Error, Fault::Bug.kind(), message, None).into(),
            ))
        })
    }
}

fn file_names(vm: &Vm, files: &[PathBuf]) -> Vec<Value> {
    files.iter().map(|file| vm.string(&file.to_string_lossy())).collect()
}

/// While a file runs, CLISP's `-` holds a form, and some programs use it as a true value.
fn note_loading(vm: &Vm, file: Value) {
    vm.symbol(sym::MINUS).value.set(vm.list(&[sym::LOAD, file]));
}

/// A stream on some forms.
fn source_of(vm: &mut Vm, name: &str, text: &str) -> Root<Cell<Value>> {
    let stream = source_stream(vm, name, text.to_owned());
    vm.root(Cell::new(stream))
}

/// Reads and evaluates the forms of a stream, and shows `receive` each one with its values.
/// `inside` gives the surroundings to evaluate them in, if there are any.
fn each_form(
    vm: &mut Vm,
    checkpoint: &Checkpoint,
    stream: &Root<Cell<Value>>,
    inside: impl Fn() -> Option<Value>,
    mut receive: impl FnMut(&mut Vm, Value, &[Value]) -> Result<()>,
) -> Result<()> {
    vm.with_bindings(&[(sym::LOADING_SITE, Value::NIL)], |vm| {
        while let (form, true) = stdlib::loading::read_source_form(vm, stream.get())? {
            let site = Site::decode(vm.symbol(sym::LOADING_SITE).value.get());
            vm.symbol(sym::MINUS).value.set(form);
            let first = match inside() {
                Some(place) => surroundings::compile(vm, form, site, place)
                    .and_then(|function| vm.call_from(checkpoint, None, function, &[]))?,
                None => {
                    vm.call_from(checkpoint, None, sym::EVAL_AT, &[form, Site::encode(site)])?
                }
            };
            let values = vm.all_values(first);
            receive(vm, vm.variable(sym::MINUS), &values)?;
        }
        Ok(())
    })
}
