//! The words that start with a colon, and are not evaluated.

use super::{Leave, Prompt, documentation, print_values, remember, say};

use crate::analysis::render::Style;
use crate::data::error::Result;
use crate::runtime::{Checkpoint, Vm};
use crate::session::debugger::calls::Calls;
use crate::session::debugger::{breakpoints, call_tree, cells};
use crate::session::profiler::Profiler;
use crate::stdlib::bundle;
use crate::text::printer::string_literal;

const INTRODUCTION: &str =
    "Type a form to evaluate it. * is the last value, ** the one before, and + the last form.";

const HELP: &str = "
  :doc NAME                how to use a function or a macro, with examples
  (describe 'name)         what a name means; (apropos \"part\") finds names
  :cause                   look longer for the cause of the last error, and for a mend
  :bt                      the calls that were running at the last error, numbered
  :locals [N]              the variables of one of those calls
  :debug [N]               a prompt inside one of them; :q leaves it
  (step form)              go through a form: :s steps in, :n over, :o out, and :back back
  :break NAME, FILE:LINE   stop there from now on, or add: if TEST; :unbreak ends that
  :c                       go on after a break; :a or :q gives up instead
  (trace name)             show each call of a function; (untrace) stops that
  :calls FORM              the tree of the calls that a form makes
  :cells FORM              the conses of its value, as boxes and arrows
  :profile FORM            which functions take the time; (time form) gives only the total
  :pwd, :cd FOLDER         the folder in which files are looked for
  (dribble \"file\")         record the session; (dribble) stops that
  Ctrl-C                   stop a computation
  (exit) or Ctrl-D         leave
";

pub enum Obeyed {
    /// The text of a form to evaluate: what was typed, unless that was short for something.
    StandsFor(String),
    Done,
    /// Only the session can look into an error, since that takes another interpreter.
    AsksForCause,
    Leaves(Leave),
}

impl Prompt {
    pub(super) fn obey(&mut self, vm: &mut Vm, top: &Checkpoint, word: &str) -> Result<Obeyed> {
        let is_nested = self.calls.is_some();
        let step = |leave| Ok(Obeyed::Leaves(leave));
        let answer = match word.to_lowercase().as_str() {
            ":c" | ":continue" => return Ok(Obeyed::Leaves(Leave::Continue)),
            ":a" | ":q" | ":abort" | ":quit" | ":r1" | ":r2" | ":r3" => {
                return Ok(Obeyed::Leaves(Leave::Abort));
            }
            ":s" | ":step" if self.can_step => return step(Leave::StepInto),
            ":n" | ":next" if self.can_step => return step(Leave::StepOver),
            ":o" | ":over" if self.can_step => return step(Leave::StepOut),
            ":back" if self.can_step => return step(Leave::StepBack),
            ":s" | ":n" | ":o" | ":back" if is_nested => {
                "Stepping starts from (step form), or from a stop that :break has set.".to_owned()
            }
            ":h" | ":help" => {
                let start = bundle::installed(vm).bundle().help;
                format!("{INTRODUCTION}\n  {start}{HELP}")
            }
            ":cause" => return Ok(Obeyed::AsksForCause),
            ":pwd" | ":cd" => {
                let folder = self.typed.rest_of_line();
                return Ok(Obeyed::StandsFor(match folder.trim_matches('"') {
                    "" => "(ext:cd)".to_owned(),
                    folder => format!("(ext:cd {})", string_literal(folder)),
                }));
            }
            ":doc" => documentation::of(vm, &self.typed.rest_of_line()),
            ":break" => breakpoints::set(vm, &self.typed.rest_of_line()),
            ":unbreak" => breakpoints::remove(vm, &self.typed.rest_of_line()),
            ":bt" | ":backtrace" => match self.calls(vm).steps {
                steps if steps.is_empty() => NO_CALLS.to_owned(),
                steps => Style::of(&*vm.host.console).backtrace(&steps, true),
            },
            ":locals" => self
                .chosen_call(vm)
                .map_or_else(|why| why, |(calls, number)| locals(vm, &calls, number)),
            ":debug" => match self.chosen_call(vm) {
                Ok((calls, number)) => return self.debug(vm, calls, number),
                Err(why) => why,
            },
            ":calls" if self.typed.has_more() => return self.show_calls(vm, top),
            ":calls" => "Say whose calls to show, as in :calls (fib 4)".to_owned(),
            ":cells" if self.typed.has_more() => return self.show_cells(vm, top),
            ":cells" => "Say what to draw, as in :cells '(a (b) . c)".to_owned(),
            ":profile" if self.typed.has_more() => return self.profile(vm, top),
            ":profile" => "Say what to profile, as in :profile (solve 8)".to_owned(),
            _ => return Ok(Obeyed::StandsFor(word.to_owned())),
        };
        say(vm, &format!("{}\n", answer.trim_end())).map(|()| Obeyed::Done)
    }

    fn calls(&self, vm: &Vm) -> Calls {
        self.calls.clone().unwrap_or_else(|| Calls::of_last_error(vm))
    }

    /// The call whose number follows the command, or else the one that the prompt is in.
    fn chosen_call(&mut self, vm: &Vm) -> std::result::Result<(Calls, usize), String> {
        let (calls, word) = (self.calls(vm), self.typed.rest_of_line());
        let number = if word.is_empty() { Some(self.call) } else { word.parse().ok() };
        match number.filter(|number| (1..=calls.count()).contains(number)) {
            _ if calls.count() == 0 => Err(NO_CALLS.to_owned()),
            None => Err(format!(
                "There is no call {word}. :bt numbers them, from 1 to {}.",
                calls.count()
            )),
            Some(number) if calls.surroundings(number).is_none() => {
                Err(format!("The variables of call {number} have not been kept."))
            }
            Some(number) => Ok((calls, number)),
        }
    }

    fn debug(&mut self, vm: &mut Vm, calls: Calls, number: usize) -> Result<Obeyed> {
        let heading = heading(vm, &calls, number);
        if self.label == "Debug" {
            (self.call, self.level) = (number, Some(number));
            return say(vm, &heading).map(|()| Obeyed::Done);
        }
        say(
            vm,
            &format!("{heading}Forms now see the variables of this call. Type :q to leave.\n"),
        )?;
        let inner = Prompt { label: "Debug", level: Some(number), ..Prompt::inside(calls, number) };
        Ok(match inner.run_nested(vm)? {
            Leave::Continue => Obeyed::Leaves(Leave::Continue),
            _ => Obeyed::Done,
        })
    }

    fn show_calls(&mut self, vm: &mut Vm, top: &Checkpoint) -> Result<Obeyed> {
        let form = self.typed.take_form(vm)?.unwrap_or_default();
        let (outcome, tree) = call_tree::of(vm, |vm| self.evaluate(vm, top, &form, print_values));
        say(vm, &tree).and(outcome).map(|()| Obeyed::Done)
    }

    fn show_cells(&mut self, vm: &mut Vm, top: &Checkpoint) -> Result<Obeyed> {
        let form = self.typed.take_form(vm)?.unwrap_or_default();
        self.evaluate(vm, top, &form, |vm, form, values| {
            remember(vm, form, values);
            let drawing = cells::draw(vm, values.first().copied().unwrap_or_default());
            say(vm, &drawing)
        })?;
        Ok(Obeyed::Done)
    }

    fn profile(&mut self, vm: &mut Vm, top: &Checkpoint) -> Result<Obeyed> {
        let form = self.typed.take_form(vm)?.unwrap_or_default();
        let profiler = Profiler::start(vm);
        let outcome = self.evaluate(vm, top, &form, print_values);
        let table = profiler.map_or("The profiler is running already.\n".to_owned(), |profiler| {
            profiler.finish(vm)
        });
        say(vm, &table).and(outcome).map(|()| Obeyed::Done)
    }
}

const NO_CALLS: &str = "No function was running at the last error.";

fn heading(vm: &Vm, calls: &Calls, number: usize) -> String {
    let line = calls
        .step(number)
        .map(|step| Style::of(&*vm.host.console).step(step, &format!("{number}: ")));
    line.map_or(format!("Call {number}:\n"), |line| format!("{}\n", line.trim_start()))
}

fn locals(vm: &mut Vm, calls: &Calls, number: usize) -> String {
    let (mut text, variables) = (heading(vm, calls, number), calls.readings(vm, number));
    if variables.is_empty() {
        text += "  It has no variables.";
    }
    for reading in variables {
        text += &format!("  {} = {}\n", reading.name, reading.value);
    }
    text
}
