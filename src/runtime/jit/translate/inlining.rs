//! Inlining. A function that is small and changes nothing is translated in its caller, with no
//! frame. If anything in it misses, the dispatch loop makes the whole call again, so an error's
//! report still has that call.

use std::rc::Rc;

use super::calls::Call;
use super::{Body, Known, MOST_INSTRUCTIONS, Seen, Sort, Translator};
use crate::runtime::code::{Code, Op};

/// The most instructions that are inlined for one call, with those of the calls that it makes.
const MOST_INLINED: usize = 32;
/// About how many instructions of the IR one of ours comes to.
const EXPANSION: usize = 20;

impl Translator<'_> {
    pub(super) fn should_inline(&self, code: &Code) -> bool {
        let has_room = self.ir.func.dfg.num_insts() < EXPANSION * MOST_INSTRUCTIONS;
        self.body.is_inlined()
            || has_room
                && !self.seen().has(Seen::OTHER)
                && self.room_after(code, MOST_INLINED).is_some()
    }

    /// How much of `room` is left after inlining some code. `None` if it cannot be inlined.
    fn room_after(&self, code: &Code, room: usize) -> Option<usize> {
        code.ops().iter().try_fold(room.checked_sub(code.ops().len())?, |room, op| {
            let is_usual = !self.vm.jit.evidence.of(op).has(Seen::OTHER);
            match Call::of(*op) {
                _ if !is_usual || op.target().is_some_and(|to| to < 0) => None,
                Some((_, Some(link))) if self.linked(link).is_none() => Some(room),
                Some((call, Some(link))) => {
                    let inner =
                        self.direct_code(link).filter(|own| own.signature().keywords.is_none())?;
                    inner.signature().arity().check(call.arguments.len()).ok()?;
                    self.room_after(&inner, room)
                }
                _ => can_be_repeated(*op).then_some(room),
            }
        })
    }

    pub(super) fn inline(&mut self, call: &Call, code: &Rc<Code>, parameters: &[Known]) {
        let (done, result) = self.junction();
        let mut body = Body::new(code, Some(done));
        body.known[..parameters.len()].copy_from_slice(parameters);
        let caller = std::mem::replace(&mut self.body, body);
        self.instructions();
        self.body = caller;
        self.open(done);
        if !self.body.is_inlined() {
            self.one_value();
        }
        self.write(call.dst, result, Sort::Any);
    }
}

/// Whether an instruction needs no frame, and has no effect but on registers and new objects.
#[rustfmt::skip]
fn can_be_repeated(op: Op) -> bool {
    use Op::*;
    op.is_return() || op.negated().is_some() || matches!(op,
        Move { .. } | Move2 { .. } | Clear { .. } | Const { .. } | Literal { .. } | Global { .. }
        | Jump { .. } | OrElse { .. } | Add { .. } | AddConst { .. } | Subtract { .. }
        | Multiply { .. } | MultiplyConst { .. } | Divide { .. } | Negate { .. } | Abs { .. }
        | Min { .. } | Max { .. } | Mod { .. } | Floor { .. } | Car { .. } | Cdr { .. }
        | Cadr { .. } | Caddr { .. } | Nth { .. } | Nthcdr { .. } | Member { .. } | Assoc { .. }
        | Count { .. } | Get { .. } | SymbolName { .. } | Cons { .. } | List2 { .. } | List3 { .. }
        | List { .. } | Length { .. } | Aref { .. } | Aref2 { .. } | Svref { .. } | Char { .. }
        | Slot { .. } | IsInstance { .. } | NewInstance { .. } | Truncate { .. } | Rem { .. })
}
