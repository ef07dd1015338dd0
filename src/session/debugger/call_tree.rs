//! `:calls`: the tree of the calls that a form makes, a few levels deep.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use crate::compiler::instruments::live::{self, CallStart, Spectator};
use crate::data::error::Result;
use crate::data::heap::{Value, sym};
use crate::runtime::{Instruments, Vm};
use crate::text::{printer, shorten};

/// As many levels are shown as fit in this many lines.
const MOST_LINES: usize = 30;
const MOST_LEVELS: usize = 10;
/// How many of one call's calls are kept, and how many calls in all below the first two levels.
const MOST_CALLEES: usize = 12;
const MOST_KEPT: usize = 20_000;
const CALL_WIDTH: usize = 50;
const VALUE_WIDTH: usize = 30;

#[derive(Default)]
struct Call {
    text: String,
    result: Option<String>,
    callees: Vec<usize>,
    /// How many calls it has made itself that have not been kept.
    left_out: u64,
    /// How many calls had begun when it began, and when it ended.
    numbers: Range<u64>,
}

struct CallTree {
    /// The first stands for the form itself.
    calls: Vec<Call>,
    /// The running calls that are kept, and how many that are not are running inside the last.
    running: Vec<usize>,
    unseen_depth: usize,
    count: u64,
}

/// Does `work`, and gives the tree of the calls that it has made.
pub fn of<T>(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> T) -> (T, String) {
    if !live::can_watch(vm) {
        return (work(vm), "This run is being watched already.\n".to_owned());
    }
    let tree =
        CallTree { calls: vec![Call::default()], running: vec![0], unseen_depth: 0, count: 0 };
    let tree = Rc::new(RefCell::new(tree));
    let outcome = live::watch(vm, Instruments::Calls, tree.clone(), work);
    let mut tree = tree.borrow_mut();
    for index in std::mem::take(&mut tree.running) {
        tree.calls[index].numbers.end = tree.count;
    }
    let mut drawings = (1..=MOST_LEVELS).rev().map(|levels| tree.lines(0, levels));
    let lines = drawings.find(|lines| lines.len() <= MOST_LINES).unwrap_or_default();
    match lines.join("\n") {
        text if text.is_empty() => (outcome, "It called no function of yours.\n".to_owned()),
        text => (outcome, text + "\n"),
    }
}

impl Spectator for CallTree {
    fn enter_call(&mut self, vm: &mut Vm, call: CallStart) -> Result<()> {
        let (index, caller) = (self.calls.len(), self.running[self.running.len() - 1]);
        let has_room = self.running.len() <= MOST_LEVELS
            && self.calls[caller].callees.len() < MOST_CALLEES
            && (index <= MOST_KEPT || self.running.len() <= 2);
        self.count += 1;
        if self.unseen_depth > 0 || !has_room {
            self.calls[caller].left_out += u64::from(self.unseen_depth == 0);
            self.unseen_depth += 1;
            return Ok(());
        }
        let values = [call.name.non_nil().unwrap_or(sym::LAMBDA)].into_iter().chain(call.arguments);
        let words: Vec<String> =
            values.map(|value| printer::brief(vm, value, VALUE_WIDTH)).collect();
        let text = shorten::shortened(&format!("({})", words.join(" ")), CALL_WIDTH);
        self.calls[caller].callees.push(index);
        self.calls.push(Call { text, numbers: self.count..self.count, ..Call::default() });
        self.running.push(index);
        Ok(())
    }

    fn leave(&mut self, vm: &mut Vm, value: Option<Value>) -> Result<()> {
        if self.unseen_depth > 0 {
            self.unseen_depth -= 1;
        } else if let Some(index) = self.running.pop() {
            self.calls[index].result = value.map(|value| printer::brief(vm, value, VALUE_WIDTH));
            self.calls[index].numbers.end = self.count;
        }
        Ok(())
    }
}

impl CallTree {
    /// The lines for the calls that `caller` has made, down to this many levels.
    fn lines(&self, caller: usize, levels: usize) -> Vec<String> {
        let mut lines = Vec::new();
        for index in &self.calls[caller].callees {
            let Call { text, result, callees, numbers, .. } = &self.calls[*index];
            let result =
                result.as_ref().map_or("did not return".into(), |text| format!("=> {text}"));
            let inside = numbers.end - numbers.start;
            if inside > 0 && (levels == 1 || callees.is_empty()) {
                lines.push(format!("{text} {result}   [{} inside]", calls(inside)));
            } else {
                lines.push(format!("{text} {result}"));
                lines.extend(self.lines(*index, levels - 1).iter().map(|line| format!("| {line}")));
            }
        }
        let left_out = self.calls[caller].left_out;
        lines.extend((left_out > 0).then(|| format!("and {} more", calls(left_out))));
        lines
    }
}

fn calls(count: u64) -> String {
    format!("{count} call{}", if count == 1 { "" } else { "s" })
}
