//! `:calls`: the tree of the calls that a form makes, a few levels deep.

use std::cell::RefCell;
use std::rc::Rc;

use crate::compiler::instruments::live::{self, CallStart, Spectator};
use crate::data::error::Result;
use crate::data::heap::{Value, sym};
use crate::runtime::{Instruments, Vm};
use crate::text::{printer, shorten};

const MOST_LEVELS: usize = 6;
/// How many of one call's calls are shown, and how many calls in all.
const MOST_CALLEES: usize = 8;
const MOST_SHOWN: usize = 100;
const CALL_WIDTH: usize = 50;
const VALUE_WIDTH: usize = 30;

#[derive(Default)]
struct Call {
    text: String,
    result: Option<String>,
    callees: Vec<usize>,
    /// How many calls inside it are not shown, nor counted by one that is.
    left_out: u64,
}

struct CallTree {
    /// The first stands for the form itself.
    calls: Vec<Call>,
    /// The running calls that are shown, and how many that are not are running inside the last.
    running: Vec<usize>,
    unseen_depth: usize,
}

/// Does `work`, and gives the tree of the calls that it has made.
pub fn of<T>(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> T) -> (T, String) {
    if !live::can_watch(vm) {
        return (work(vm), "This run is being watched already.\n".to_owned());
    }
    let tree = CallTree { calls: vec![Call::default()], running: vec![0], unseen_depth: 0 };
    let tree = Rc::new(RefCell::new(tree));
    let outcome = live::watch(vm, Instruments::Calls, tree.clone(), work);
    let mut text = String::new();
    tree.borrow().write_callees(0, 0, &mut text);
    if text.is_empty() {
        text += "It called no function of yours.\n";
    }
    (outcome, text)
}

impl Spectator for CallTree {
    fn enter_call(&mut self, vm: &mut Vm, call: CallStart) -> Result<()> {
        let (index, caller) = (self.calls.len(), self.running[self.running.len() - 1]);
        let has_room = self.running.len() <= MOST_LEVELS
            && self.calls[caller].callees.len() < MOST_CALLEES
            && index <= MOST_SHOWN;
        if self.unseen_depth > 0 || !has_room {
            self.unseen_depth += 1;
            self.calls[caller].left_out += 1;
            return Ok(());
        }
        let values = [call.name.non_nil().unwrap_or(sym::LAMBDA)].into_iter().chain(call.arguments);
        let words: Vec<String> =
            values.map(|value| printer::brief(vm, value, VALUE_WIDTH)).collect();
        let text = shorten::shortened(&format!("({})", words.join(" ")), CALL_WIDTH);
        self.calls[caller].callees.push(index);
        self.calls.push(Call { text, ..Call::default() });
        self.running.push(index);
        Ok(())
    }

    fn leave(&mut self, vm: &mut Vm, value: Option<Value>) -> Result<()> {
        if self.unseen_depth > 0 {
            self.unseen_depth -= 1;
        } else if let Some(index) = self.running.pop() {
            self.calls[index].result = value.map(|value| printer::brief(vm, value, VALUE_WIDTH));
        }
        Ok(())
    }
}

impl CallTree {
    fn write_callees(&self, caller: usize, level: usize, text: &mut String) {
        let (Call { callees, left_out, .. }, margin) = (&self.calls[caller], "| ".repeat(level));
        for index in callees {
            let call = &self.calls[*index];
            *text += &match &call.result {
                Some(result) => format!("{margin}{} => {result}\n", call.text),
                None => format!("{margin}{} did not return\n", call.text),
            };
            self.write_callees(*index, level + 1, text);
        }
        match left_out {
            0 => {}
            1 => *text += &format!("{margin}... 1 more call\n"),
            _ => *text += &format!("{margin}... {left_out} more calls\n"),
        }
    }
}
