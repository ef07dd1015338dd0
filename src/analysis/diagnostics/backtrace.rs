//! The user's own running calls, with repeats folded.

use super::place;
use crate::data::heap::{Handle, Value, sym};
use crate::data::source::Site;
use crate::runtime::function::{Function, Kind};
use crate::runtime::{Frame, Vm};
use crate::text::printer;

const ARGUMENT_WIDTH: usize = 40;
/// The most functions in a cycle of recursion that is folded.
const LONGEST_CYCLE: usize = 6;

#[derive(Clone, Copy)]
struct Call {
    frame: Frame,
    function: Handle<Function>,
    /// The frame whose instruction is running, which may be a fragment of this one.
    running: Frame,
}

fn calls(vm: &Vm) -> impl Iterator<Item = Call> + Clone + use<> {
    let mut fragment = None;
    vm.frames().filter_map(move |frame| {
        let function = frame.function().filter(|function| !function.is_library)?;
        if function.kind == Kind::Fragment {
            fragment.get_or_insert(frame);
            return None;
        }
        Some(Call { frame, function, running: fragment.take().unwrap_or(frame) })
    })
}

impl Call {
    fn line(&self, vm: &mut Vm) -> Option<String> {
        let site: Option<Site> = self.running.origin().site.or(self.function.site);
        let at = site.map_or(String::new(), |site| format!(" at {}", place(vm, site)));
        if self.function.kind == Kind::TopLevel {
            return site.map(|_| format!("\n  top level{at}"));
        }
        let mut words = vec![self.function.name.get().non_nil().unwrap_or(sym::LAMBDA)];
        words.extend(self.frame.arguments());
        let shown: Vec<String> = words
            .iter()
            .take(9)
            .map(|word: &Value| printer::brief(vm, *word, ARGUMENT_WIDTH))
            .collect();
        let call = (self.function.kind == Kind::Expander)
            .then(|| self.frame.caller().origin().site)
            .flatten();
        let note = call.map_or(String::new(), |call| {
            format!(", expanding the macro call at {}", place(vm, call))
        });
        Some(format!(
            "\n  ({}{}){at}{note}",
            shown.join(" "),
            if words.len() > shown.len() { " ..." } else { "" }
        ))
    }
}

/// The length of the cycle that the calls start with, and for how many calls it goes on.
fn repetition(calls: &(impl Iterator<Item = Call> + Clone)) -> Option<(usize, usize)> {
    (1..=LONGEST_CYCLE).find_map(|cycle| {
        let repeats = calls
            .clone()
            .zip(calls.clone().skip(cycle))
            .take_while(|(a, b)| a.function == b.function)
            .count();
        (repeats >= 4 * cycle).then_some((cycle, cycle + repeats))
    })
}

/// About `most_lines` lines, each after a newline. Nothing if no function is running.
pub fn render(vm: &mut Vm, most_lines: usize) -> String {
    if calls(vm).all(|call| call.function.kind == Kind::TopLevel) && calls(vm).count() < 2 {
        return String::new();
    }
    let (mut rest, mut lines) = (calls(vm).peekable(), Vec::new());
    while rest.peek().is_some() && lines.len() < most_lines {
        let Some((cycle, length)) = repetition(&rest) else {
            lines.extend(rest.next().and_then(|call| call.line(vm)));
            continue;
        };
        // The outermost of them shows the arguments that the recursion began with.
        let shown = cycle.max(most_lines / 20).max(2).min(length - 2);
        lines.extend(rest.by_ref().take(shown).filter_map(|call| call.line(vm)));
        lines.push(format!("\n  ... {} more calls like these ...", length - shown - 1));
        lines.extend(rest.nth(length - shown - 1).and_then(|call| call.line(vm)));
    }
    let (left, last) = rest.fold((0, None), |(count, _), call| (count + 1, Some(call)));
    if left > 1 {
        lines.push(format!("\n  ... {} more calls ...", left - 1));
    }
    lines.extend(last.and_then(|call| call.line(vm)));
    format!("\nBacktrace, innermost call first:{}", lines.concat())
}
