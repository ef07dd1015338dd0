//! Inlining. A function that is small and changes nothing is translated in its caller, with no
//! frame. If a guard in it fails, the dispatch loop makes the whole call again, so an error's
//! report still has that call.

use std::rc::Rc;

use super::calls::Call;
use super::{Body, Known, KnownType, MOST_INSTRUCTIONS, Seen, Translator};
use crate::runtime::code::Code;

/// The most instructions that are inlined for one call, with those of the calls that it makes.
const MOST_INLINED: usize = 32;
/// About how many instructions of the IR one of ours comes to.
const EXPANSION: usize = 20;

impl Translator<'_> {
    pub(super) fn should_inline(&self, callee: &Code) -> bool {
        // The outermost call has already been judged together with all the calls inside it.
        if self.body.is_inlined() {
            return true;
        }
        self.ir.func.dfg.num_insts() < EXPANSION * MOST_INSTRUCTIONS
            && !self.seen().has(Seen::OTHER)
            && self.budget_after(callee, MOST_INLINED).is_some()
    }

    /// How much of a `budget` of instructions is left after inlining `code` and all that it calls.
    /// `None` if it cannot be inlined.
    fn budget_after(&self, code: &Code, budget: usize) -> Option<usize> {
        let mut budget = budget.checked_sub(code.ops().len())?;
        if code.may_read_unset_register() {
            return None;
        }
        for (index, op) in code.ops().iter().enumerate() {
            if code.jit.feedback.of(index).has(Seen::OTHER) || op.jumps_back() {
                return None;
            }
            match Call::of(*op) {
                // A call that has never been made becomes an exit, which costs nothing.
                Some((_, Some(link))) if self.linked(link).is_none() => {}
                Some((call, Some(link))) => {
                    let callee = self.direct_code(link)?;
                    let signature = callee.signature();
                    if signature.keywords.is_some() {
                        return None;
                    }
                    signature.arity().check(call.arguments.len()).ok()?;
                    budget = self.budget_after(&callee, budget)?;
                }
                _ if op.is_pure() => {}
                _ => return None,
            }
        }
        Some(budget)
    }

    pub(super) fn inline(&mut self, call: &Call, callee: &Rc<Code>, parameters: &[Known]) {
        // The callee's own code may be freed before this machine code is.
        for value in callee.constants() {
            self.assumptions.constants.add(value);
        }
        let (done, result) = self.junction();
        let mut body = Body::new(callee, Some(done));
        body.known[..parameters.len()].copy_from_slice(parameters);
        let caller = std::mem::replace(&mut self.body, body);
        self.instructions();
        self.body = caller;
        self.open(done);
        if !self.body.is_inlined() {
            self.one_value();
        }
        self.write(call.dst, result, KnownType::Any);
    }
}
