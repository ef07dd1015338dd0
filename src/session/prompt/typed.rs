//! What has been typed at a prompt and not yet evaluated.
//!
//! It is kept apart from the input because, as in CLISP, a program that reads takes the next line
//! and not the rest of this one.

use super::say;
use crate::data::error::Result;
use crate::runtime::Vm;
use crate::stdlib::library::usage;
use crate::text::streams;
use crate::text::syntax::{self, FormFinder};

#[derive(Default)]
pub struct Typed(String);

/// False only if the input is known to have ended.
pub fn has_input(vm: &mut Vm) -> Result<bool> {
    let ahead = streams::lookahead(vm, streams::terminal(vm))?;
    Ok(!syntax::is_blank(&ahead.text[ahead.offset..]) || !vm.host.console.has_ended())
}

impl Typed {
    /// Prompts, and takes the text of one form. `None` at the end of input.
    pub fn next_form(&mut self, vm: &mut Vm, prompt: &str) -> Result<Option<String>> {
        if syntax::is_blank(&self.0) {
            self.0.clear();
            if !has_input(vm)? {
                return Ok(None);
            }
        }
        say(vm, prompt)?;
        if vm.host.console.is_terminal() {
            vm.host.console.offer_names(usage::names(vm));
        }
        self.take_form(vm)
    }

    /// The same, with no prompt.
    pub fn take_form(&mut self, vm: &mut Vm) -> Result<Option<String>> {
        vm.host.console.expect_form(true);
        let taken = self.read_form(vm);
        vm.host.console.expect_form(false);
        taken.inspect_err(|_| self.0.clear())
    }

    fn read_form(&mut self, vm: &mut Vm) -> Result<Option<String>> {
        let mut finder = FormFinder::default();
        loop {
            if let Some(range) = finder.find(&self.0) {
                let form = self.0[range.clone()].to_owned();
                self.0.drain(..range.end);
                // A spare closing parenthesis is harmless here.
                if form != ")" {
                    return Ok(Some(form));
                }
                finder = FormFinder::default();
            } else if let Some((line, _)) = streams::read_line(vm, streams::terminal(vm))? {
                let line = if finder.is_blank() { without_prompt(&line) } else { &line };
                self.0.extend([line, "\n"]);
            } else {
                let text = std::mem::take(&mut self.0);
                return Ok((!finder.is_blank()).then(|| text.trim_start().to_owned()));
            }
        }
    }

    /// Whether anything follows on the line.
    pub fn has_more(&self) -> bool {
        !syntax::is_blank(&self.0)
    }

    /// The argument of a command.
    pub fn rest_of_line(&mut self) -> String {
        let rest = std::mem::take(&mut self.0);
        rest.split(" ;").next().unwrap_or_default().trim().to_owned()
    }
}

/// A line without the `[5]> `, `Break 1 [5]> ` or `> ` that it was copied with.
fn without_prompt(line: &str) -> &str {
    let after_number = || {
        let (start, rest) = line.split_once("]>")?;
        let (label, number) = start.rsplit_once('[')?;
        let is_label = matches!(
            label.split_whitespace().collect::<Vec<_>>()[..],
            [] | ["Break" | "Step" | "Debug", _]
        );
        (is_label && number.parse::<u64>().is_ok()).then_some(rest)
    };
    line.trim_start().strip_prefix("> ").or_else(after_number).unwrap_or(line)
}
