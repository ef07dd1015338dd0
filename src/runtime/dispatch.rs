//! The dispatch loop.
//!
//! Each instruction does its common case here and leaves the others to a builtin of the
//! same name, so both give the same results and errors. Calls between Lisp functions
//! stay inside the loop.
//!
//! Registers, jumps and indices are not checked here, because the verifier has checked them.

use std::cmp::Ordering;
use std::slice;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::call::{is_instance, result_register};
use super::code::{Check, Op};
use super::dynamic::Dynamic;
use super::execute::{Break, ONE_INSTRUCTION, WHOLE, WITHOUT_WAITING};
use super::function::{Function, SlotAccess};
use super::jit::{self, Seen};
use super::stack::Frame;
use super::{LINK_WORDS, Vm, arithmetic, sequences};
use crate::data::error::{Error, Result};
use crate::data::heap::{Value, sym};
use crate::data::limits::OPEN_ENDED_WORK;
use crate::data::objects::equality::{eql, equal, equal_at_a_glance};
use crate::host::platform;

impl Vm {
    /// Runs from the current frame, for as long as the mode says.
    #[inline(always)]
    pub(super) fn dispatch<const MODE: u8>(&mut self) -> Result<Break> {
        // `pc` is at the instruction being run, and moves on only after it. A frame's is at the
        // next. Keeping just one of the two saves a register of the processor.
        let (mut fp, mut pc) = (self.frame.registers, self.frame.pc);
        let tripwire: *const AtomicUsize = self.tripwire.word();

        macro_rules! r {
            ($register:expr) => {
                *fp.add($register as usize)
            };
        }
        macro_rules! here {
            () => {
                Frame { registers: fp, pc: pc.wrapping_add(1) }
            };
        }
        macro_rules! resume {
            ($frame:expr) => {{
                let frame = $frame;
                (fp, pc) = (frame.registers, frame.pc.wrapping_sub(1));
            }};
        }
        // Anything that can fail, collect or call back needs to know the frame.
        macro_rules! save {
            () => {
                self.frame = here!()
            };
        }
        macro_rules! fail {
            ($error:expr) => {{
                save!();
                return Err($error);
            }};
        }
        // Comes before anything that may wait, and before the instruction has had any effect.
        macro_rules! slowly {
            () => {
                if MODE == WITHOUT_WAITING {
                    self.frame = Frame { registers: fp, pc };
                    return Ok(Break::Next);
                }
                save!();
            };
        }
        // The same result in two ways, of which the first cannot wait but may give up.
        macro_rules! or_slowly {
            ($quick:expr, $slow:expr) => {
                match if MODE == WITHOUT_WAITING { $quick } else { None } {
                    Some(result) => result,
                    None => {
                        slowly!();
                        $slow
                    }
                }
            };
        }
        macro_rules! poll {
            ($($work:expr)?) => {
                poll!(1 $(* $work)?, then 0)
            };
            ($work:expr, then $to:expr) => {
                if platform::count($work) || fp as usize > (*tripwire).load(Relaxed) {
                    save!();
                    if MODE == WITHOUT_WAITING {
                        return Ok(Break::Safepoint(here!().pc.wrapping_byte_offset($to as isize)));
                    }
                    self.safepoint()?;
                }
            };
        }
        // Counts a call or a turn of a loop, for the JIT.
        macro_rules! tick {
            ($is_due:expr) => {
                if MODE == WHOLE && self.jit.tick($is_due) {
                    save!();
                    return Ok(Break::Sample);
                }
            };
        }
        // Gives the JIT type feedback for the instruction being run.
        macro_rules! note {
            ($seen:expr) => {
                // Machine code asks for one instruction only where it already knows of other cases.
                if MODE != ONE_INSTRUCTION {
                    jit::note(Frame { registers: fp, pc }, $seen)
                }
            };
        }
        macro_rules! jump_if {
            ($condition:expr, $to:expr) => {
                if $condition {
                    poll!(1, then $to);
                    pc = pc.wrapping_byte_offset($to as isize);
                    tick!($to < 0);
                }
            };
        }
        // Stores the quick result if there is one, and otherwise asks the builtin.
        macro_rules! compute {
            ($dst:expr, $quick:expr, $builtin:expr, $($argument:expr),+) => {
                compute!($dst, $quick, $builtin; &[$($argument),+])
            };
            ($dst:expr, $quick:expr, $builtin:expr; $arguments:expr) => {
                match $quick {
                    Some(value) => r!($dst) = value,
                    None => {
                        note!(Seen::OTHER);
                        slowly!();
                        r!($dst) = self.fall_back($builtin, $arguments)?;
                        poll!(OPEN_ENDED_WORK);
                    }
                }
            };
        }
        macro_rules! arithmetic {
            ($dst:expr, $quick:ident, $builtin:expr, $a:expr, $b:expr) => {{
                let (a, b) = ($a, $b);
                if a.doubled_pair(b).is_none() {
                    note!(Seen::numbers(a, b));
                }
                compute!($dst, arithmetic::$quick(self, a, b), $builtin, a, b)
            }};
        }
        macro_rules! bitwise {
            ($dst:expr, $operator:tt, $builtin:expr, $a:expr, $b:expr) => {{
                let quick = $a.doubled_pair($b).map(|(x, y)| Value::from_doubled(x $operator y));
                compute!($dst, quick, $builtin, $a, $b)
            }};
        }
        macro_rules! element {
            ($array:expr, $index:expr) => {{
                if r!($array).as_simple_vector().is_none() {
                    note!(Seen::VARIANT);
                }
                r!($array).general_element(&[r!($index)])
            }};
        }
        macro_rules! compare {
            ($a:expr, $relation:tt, $b:expr, $to:expr) => {{
                let (a, b) = ($a, $b);
                match a.doubled_pair(b) {
                    Some((x, y)) => jump_if!(x $relation y, $to),
                    None => {
                        note!(Seen::numbers(a, b));
                        let is_equality = matches!(stringify!($relation), "==" | "!=");
                        let ordering = or_slowly!(
                            arithmetic::compare_floats(a, b),
                            self.compare(a, b, is_equality)?
                        );
                        jump_if!(ordering $relation Ordering::Equal, $to);
                    }
                }
            }};
        }
        macro_rules! step {
            ($counter:expr, $limit:expr) => {{
                // Comparing with such a limit may wait, and by then the step has been taken.
                if MODE == WITHOUT_WAITING && !$limit.is_fixnum() {
                    slowly!();
                }
                step!($counter);
            }};
            ($counter:expr) => {{
                let counter = r!($counter);
                let next =
                    counter.doubled_pair(Value::fixnum(1)).and_then(|(x, one)| x.checked_add(one));
                compute!($counter, next.map(Value::from_doubled), sym::ONE_PLUS, counter);
            }};
        }
        macro_rules! add_last {
            ($dst:expr, $tail:expr, $item:expr) => {{
                let Some(last) = r!($tail).as_cons() else {
                    fail!(Error::wrong_type(r!($tail), "cons"))
                };
                let new = self.cons(r!($item), Value::NIL);
                last.set_cdr(new);
                r!($dst) = new;
            }};
        }
        macro_rules! list_step {
            ($list:expr, $field:ident) => {{
                let list = $list;
                match list.as_cons() {
                    Some(cons) => cons.$field(),
                    None if list.is_nil() => {
                        note!(Seen::VARIANT);
                        list
                    }
                    None => fail!(Error::wrong_type(list, "list")),
                }
            }};
        }
        macro_rules! next {
            ($dst:expr, $cursor:expr, $sequence:expr, $when:expr, $to:expr) => {{
                let cursor = r!($cursor);
                if let Some(cons) = cursor.as_cons() {
                    (r!($cursor), r!($dst)) = (cons.cdr(), cons.car());
                    jump_if!($when, $to);
                } else if cursor.is_nil() {
                    jump_if!(!$when, $to);
                } else {
                    note!(Seen::OTHER);
                    save!();
                    let step =
                        sequences::next_in_vector(r!($sequence), cursor, $sequence != $cursor)?;
                    if let Some(step) = step {
                        (r!($cursor), r!($dst)) = step;
                    }
                    jump_if!(step.is_some() == $when, $to);
                }
            }};
        }
        macro_rules! first {
            ($dst:expr, $list:expr, $when:expr, $to:expr) => {{
                let list = $list;
                if let Some(cons) = list.as_cons() {
                    r!($dst) = cons.car();
                    jump_if!($when, $to);
                } else if list.is_nil() {
                    jump_if!(!$when, $to);
                } else {
                    fail!(Error::wrong_type(list, "list"))
                }
            }};
        }
        macro_rules! further {
            ($dst:expr, $cursor:expr, $when:expr, $to:expr) => {{
                let rest = r!($cursor).cdr();
                r!($cursor) = rest;
                first!($dst, rest, $when, $to);
            }};
        }
        macro_rules! enter {
            ($base:expr, $closure:expr, $entry:expr) => {{
                Frame::link($base, $closure, here!());
                resume!(Frame { registers: $base, pc: $entry });
            }};
        }
        macro_rules! slow_call {
            ($start:expr) => {{
                slowly!();
                $start?;
                resume!(self.frame);
                // It may have been a builtin. A poll follows.
                platform::count(OPEN_ENDED_WORK);
            }};
        }
        macro_rules! indirect_call {
            ($callee:expr, $base:expr, $count:expr, $start:expr) => {{
                save!();
                if MODE == WITHOUT_WAITING
                    && self.start_simple_call($callee, $base, $count).is_some()
                {
                    resume!(self.frame);
                } else {
                    slow_call!($start);
                }
            }};
        }
        macro_rules! call {
            ($link:expr, $base:expr, $count:expr) => {{
                let (link, base) =
                    (self.definitions.links.get_unchecked($link), fp.add($base as usize));
                if link.direct_arity == u32::from($count) {
                    enter!(base, link.closure, link.entry);
                } else {
                    let (callee, count) = (link.closure, usize::from($count));
                    indirect_call!(callee, base, count, self.start_linked_call($link, base, count));
                }
                poll!();
                tick!(true);
            }};
        }
        macro_rules! builtin {
            ($dst:expr, $run:expr, $arguments:expr) => {{
                slowly!();
                self.returned.count = 1;
                r!($dst) = $run(self, $arguments)?;
                poll!(OPEN_ENDED_WORK);
            }};
        }
        macro_rules! leave {
            ($value:expr) => {{
                let value = $value;
                let caller = here!().caller();
                resume!(caller);
                r!(result_register(caller.pc)) = value;
            }};
        }
        macro_rules! run_of {
            ($first:expr, $count:expr) => {
                slice::from_raw_parts(fp.add($first as usize), $count as usize)
            };
        }
        macro_rules! capture {
            ($index:expr) => {
                (*fp.sub(LINK_WORDS)).capture_unchecked($index.into())
            };
        }
        macro_rules! cell {
            ($value:expr) => {
                $value.as_cell().expect("the compiler keeps cells apart from other values")
            };
        }
        macro_rules! slot {
            ($object:expr, $index:expr, $class:expr) => {{
                let access = SlotAccess { class: $class.foreign_unchecked(), index: $index };
                match access.exact_slot($object) {
                    Some(slot) => slot,
                    None => {
                        note!(Seen::OTHER);
                        slowly!();
                        access.slot(self, $object)?
                    }
                }
            }};
        }

        // SAFETY: see the module's header.
        unsafe {
            loop {
                match *pc {
                    Op::Move { dst, a } => r!(dst) = r!(a),
                    Op::Move2 { dst, a, second, b } => {
                        r!(dst) = r!(a);
                        r!(second) = r!(b);
                    }
                    Op::Clear { first, count } => {
                        // There are at least two, and seldom more.
                        let first = fp.add(first.into());
                        (*first, *first.add(1)) = (Value::NIL, Value::NIL);
                        (2..count)
                            .for_each(|index| first.add(index.into()).write_volatile(Value::NIL));
                    }
                    Op::Const { dst, value } => r!(dst) = value,
                    Op::Literal { dst, cell, .. } => r!(dst) = (*cell).get(),
                    Op::Global { dst, cell, .. } => match (*cell).get().bound() {
                        Some(value) => r!(dst) = value,
                        None => fail!(self.unbound_variable(self.innermost_call().origin().name)),
                    },
                    Op::SetGlobal { a, cell, .. } => (*cell).set(r!(a)),
                    Op::FunctionOf { dst, link } => {
                        slowly!();
                        r!(dst) = self.linked_function(link)?;
                    }

                    Op::Closure { dst, first, count, function } => {
                        r!(dst) = self.closure(function, run_of!(first, count))
                    }
                    Op::Capture { dst, index } => r!(dst) = capture!(index),
                    Op::CapturedCell { dst, index } => r!(dst) = cell!(capture!(index)).get(),
                    Op::SetCapturedCell { a, index } => cell!(capture!(index)).set(r!(a)),
                    Op::NewCell { dst, a } => r!(dst) = self.cell(r!(a)),
                    Op::CellValue { dst, a } => r!(dst) = cell!(r!(a)).get(),
                    Op::SetCell { a, b } => cell!(r!(a)).set(r!(b)),

                    Op::Jump { to } => jump_if!(true, to),
                    Op::OrElse { dst, a, to } => {
                        if r!(a).is_true() {
                            r!(dst) = r!(a);
                            jump_if!(true, to);
                        }
                    }
                    Op::IfIs { a, to, value } => jump_if!(r!(a) == value, to),
                    Op::IfIsNot { a, to, value } => jump_if!(r!(a) != value, to),
                    Op::IfEq { a, b, to } => jump_if!(r!(a) == r!(b), to),
                    Op::IfNotEq { a, b, to } => jump_if!(r!(a) != r!(b), to),
                    Op::IfEql { a, b, when, to } => jump_if!(eql(r!(a), r!(b)) == when, to),
                    Op::IfEqual { a, b, when, to } => {
                        let (a, b) = (r!(a), r!(b));
                        let is_equal = or_slowly!(equal_at_a_glance(a, b), equal(self, a, b)?);
                        jump_if!(is_equal == when, to);
                    }
                    Op::IfCons { a, to } => jump_if!(r!(a).is_cons(), to),
                    Op::IfAtom { a, to } => jump_if!(!r!(a).is_cons(), to),
                    Op::IfSymbol { a, when, to } => jump_if!(r!(a).is_symbol() == when, to),
                    Op::IfSameChar { a, b, when, to } => match (r!(a).as_char(), r!(b).as_char()) {
                        (Some(x), Some(y)) => jump_if!((x == y) == when, to),
                        (x, _) => fail!(Error::wrong_type(
                            if x.is_none() { r!(a) } else { r!(b) },
                            "character"
                        )),
                    },
                    Op::If { a, check, when, to } => {
                        if check == Check::Even && !r!(a).is_fixnum() {
                            slowly!();
                        }
                        save!();
                        jump_if!(self.check(check, r!(a))? == when, to);
                    }
                    Op::IfLess { a, b, to } => compare!(r!(a), <, r!(b), to),
                    Op::IfNotLess { a, b, to } => compare!(r!(a), >=, r!(b), to),
                    Op::IfSame { a, b, to } => compare!(r!(a), ==, r!(b), to),
                    Op::IfDifferent { a, b, to } => compare!(r!(a), !=, r!(b), to),
                    Op::IfLessThan { a, to, value } => compare!(r!(a), <, value, to),
                    Op::IfNotLessThan { a, to, value } => compare!(r!(a), >=, value, to),
                    Op::IfGreaterThan { a, to, value } => compare!(r!(a), >, value, to),
                    Op::IfNotGreaterThan { a, to, value } => compare!(r!(a), <=, value, to),
                    Op::IfSameAs { a, to, value } => compare!(r!(a), ==, value, to),
                    Op::IfDifferentFrom { a, to, value } => compare!(r!(a), !=, value, to),
                    Op::StepBelow { a, b, to } => {
                        step!(a, r!(b));
                        compare!(r!(a), <, r!(b), to);
                    }
                    Op::StepBelowConst { a, to, value } => {
                        step!(a, value);
                        compare!(r!(a), <, value, to);
                    }
                    Op::StepAndJump { a, to } => {
                        step!(a);
                        jump_if!(true, to);
                    }
                    Op::CollectIfNext { dst, cursor, tail, item, to } => {
                        add_last!(tail, tail, item);
                        next!(dst, cursor, cursor, true, to);
                    }
                    Op::IfFirst { dst, cursor, to } => first!(dst, r!(cursor), true, to),
                    Op::IfNoFirst { dst, cursor, to } => first!(dst, r!(cursor), false, to),
                    Op::IfFurther { dst, cursor, to } => further!(dst, cursor, true, to),
                    Op::IfNoFurther { dst, cursor, to } => further!(dst, cursor, false, to),
                    Op::CollectIfFurther { dst, cursor, tail, item, to } => {
                        add_last!(tail, tail, item);
                        further!(dst, cursor, true, to);
                    }
                    Op::IfSameCharAs { a, when, to, character } => match r!(a).as_char() {
                        Some(actual) => jump_if!((actual == character) == when, to),
                        None => fail!(Error::wrong_type(r!(a), "character")),
                    },
                    Op::IfNext { dst, cursor, sequence, to } => {
                        next!(dst, cursor, sequence, true, to)
                    }
                    Op::IfNoNext { dst, cursor, sequence, to } => {
                        next!(dst, cursor, sequence, false, to)
                    }

                    Op::Add { dst, a, b } => arithmetic!(dst, add, sym::PLUS, r!(a), r!(b)),
                    Op::AddConst { dst, a, value } => {
                        arithmetic!(dst, add, sym::PLUS, r!(a), value)
                    }
                    Op::Subtract { dst, a, b } => {
                        arithmetic!(dst, subtract, sym::MINUS, r!(a), r!(b))
                    }
                    Op::Multiply { dst, a, b } => {
                        arithmetic!(dst, multiply, sym::TIMES, r!(a), r!(b))
                    }
                    Op::MultiplyConst { dst, a, value } => {
                        arithmetic!(dst, multiply, sym::TIMES, r!(a), value)
                    }
                    Op::Divide { dst, a, b } => arithmetic!(dst, divide, sym::DIVIDE, r!(a), r!(b)),
                    Op::Negate { dst, a } => {
                        compute!(dst, arithmetic::negate(self, r!(a)), sym::MINUS, r!(a))
                    }
                    Op::Abs { dst, a } => {
                        compute!(dst, arithmetic::abs(self, r!(a)), sym::ABS, r!(a))
                    }
                    Op::Min { dst, a, b } => compute!(
                        dst,
                        arithmetic::extreme(r!(a), r!(b), Ordering::Less),
                        sym::MIN,
                        r!(a),
                        r!(b)
                    ),
                    Op::Max { dst, a, b } => compute!(
                        dst,
                        arithmetic::extreme(r!(a), r!(b), Ordering::Greater),
                        sym::MAX,
                        r!(a),
                        r!(b)
                    ),
                    Op::Mod { dst, a, b } => compute!(
                        dst,
                        arithmetic::floor(r!(a), r!(b)).map(|both| both.1),
                        sym::MOD,
                        r!(a),
                        r!(b)
                    ),
                    Op::Floor { dst, a, b } => compute!(
                        dst,
                        arithmetic::floor(r!(a), r!(b)).map(|both| both.0),
                        sym::FLOOR,
                        r!(a),
                        r!(b)
                    ),

                    Op::Rem { dst, a, b } => compute!(
                        dst,
                        arithmetic::truncate(r!(a), r!(b)).map(|both| both.1),
                        sym::REM,
                        r!(a),
                        r!(b)
                    ),
                    Op::Truncate { dst, a, b } => compute!(
                        dst,
                        arithmetic::truncate(r!(a), r!(b)).map(|both| both.0),
                        sym::TRUNCATE,
                        r!(a),
                        r!(b)
                    ),
                    Op::Logand { dst, a, b } => bitwise!(dst, &, sym::LOGAND, r!(a), r!(b)),
                    Op::Logior { dst, a, b } => bitwise!(dst, |, sym::LOGIOR, r!(a), r!(b)),
                    Op::Logxor { dst, a, b } => bitwise!(dst, ^, sym::LOGXOR, r!(a), r!(b)),
                    Op::Ash { dst, a, b } => {
                        compute!(dst, arithmetic::shift(r!(a), r!(b)), sym::ASH, r!(a), r!(b))
                    }

                    Op::Car { dst, a } => r!(dst) = list_step!(r!(a), car),
                    Op::Cdr { dst, a } => r!(dst) = list_step!(r!(a), cdr),
                    Op::Cadr { dst, a } => r!(dst) = list_step!(list_step!(r!(a), cdr), car),
                    Op::Caddr { dst, a } => {
                        r!(dst) = list_step!(list_step!(list_step!(r!(a), cdr), cdr), car)
                    }
                    Op::Nth { dst, a, b } => compute!(
                        dst,
                        sequences::nth_cons(r!(a), r!(b)).map(|cons| cons.car()),
                        sym::NTH,
                        r!(a),
                        r!(b)
                    ),
                    Op::Nthcdr { dst, a, b } => compute!(
                        dst,
                        sequences::nth_cons(r!(a), r!(b)).map(Value::from),
                        sym::NTHCDR,
                        r!(a),
                        r!(b)
                    ),
                    Op::Member { dst, a, b } => {
                        compute!(dst, sequences::member(r!(a), r!(b)), sym::MEMBER, r!(a), r!(b))
                    }
                    Op::Assoc { dst, a, b } => {
                        compute!(dst, sequences::assoc(r!(a), r!(b)), sym::ASSOC, r!(a), r!(b))
                    }
                    Op::Count { dst, a, b } => {
                        compute!(dst, sequences::count(r!(a), r!(b)), sym::COUNT, r!(a), r!(b))
                    }
                    Op::Get { dst, a, b } => {
                        compute!(dst, sequences::get(self, r!(a), r!(b)), sym::GET, r!(a), r!(b))
                    }
                    Op::SymbolName { dst, a, takes_any } => compute!(
                        dst,
                        r!(a).is_symbol().then(|| self.name_string(r!(a))),
                        if takes_any { sym::STRING } else { sym::SYMBOL_NAME },
                        r!(a)
                    ),
                    Op::List2 { dst, a, b } => r!(dst) = self.short_list([r!(a), r!(b)]),
                    Op::List3 { dst, a, b, c } => r!(dst) = self.short_list([r!(a), r!(b), r!(c)]),
                    Op::ListHead { dst, copy } => {
                        let head = self.cons(Value::NIL, Value::NIL);
                        (r!(dst), r!(copy)) = (head, head);
                    }
                    Op::Cons { dst, a, b } => r!(dst) = self.cons(r!(a), r!(b)),
                    Op::List { dst, first, count } => r!(dst) = self.list(run_of!(first, count)),
                    Op::AddLast { dst, a, b } => add_last!(dst, a, b),
                    Op::SetCar { a, b } => match r!(a).as_cons() {
                        Some(cons) => cons.set_car(r!(b)),
                        None => fail!(Error::wrong_type(r!(a), "cons")),
                    },
                    Op::SetCdr { a, b } => match r!(a).as_cons() {
                        Some(cons) => cons.set_cdr(r!(b)),
                        None => fail!(Error::wrong_type(r!(a), "cons")),
                    },
                    Op::Length { dst, a } => {
                        compute!(dst, sequences::length(r!(a)), sym::LENGTH, r!(a))
                    }
                    Op::Elt { dst, a, b } => {
                        compute!(dst, sequences::elt(r!(a), r!(b)), sym::ELT, r!(a), r!(b))
                    }
                    Op::Aref { dst, a, b } => compute!(
                        dst,
                        element!(a, b).map(|place| place.get()),
                        sym::AREF,
                        r!(a),
                        r!(b)
                    ),
                    Op::Aref2 { dst, a, b, c } => {
                        compute!(
                            dst,
                            r!(a).general_element(&[r!(b), r!(c)]).map(|place| place.get()),
                            sym::AREF,
                            r!(a),
                            r!(b),
                            r!(c)
                        );
                    }
                    Op::SetAref { value, a, b } => match element!(a, b) {
                        Some(place) => place.set(r!(value)),
                        None => {
                            slowly!();
                            self.fall_back(self.definitions.set_aref, &[r!(value), r!(a), r!(b)])?;
                        }
                    },
                    Op::SetAref2 { value, a, b, c } => {
                        match r!(a).general_element(&[r!(b), r!(c)]) {
                            Some(place) => place.set(r!(value)),
                            None => {
                                slowly!();
                                self.fall_back(
                                    self.definitions.set_aref,
                                    &[r!(value), r!(a), r!(b), r!(c)],
                                )?;
                            }
                        }
                    }
                    Op::ArefN { dst, first, count } => {
                        let place = r!(first).general_element(run_of!(first + 1, count - 1));
                        let element = place.map(|place| place.get());
                        compute!(dst, element, sym::AREF; run_of!(first, count))
                    }
                    Op::SetArefN { dst, first, count } => {
                        let place = r!(first + 1).general_element(run_of!(first + 2, count - 2));
                        let stored = place.map(|place| place.set(r!(first))).map(|()| r!(first));
                        compute!(dst, stored, self.definitions.set_aref; run_of!(first, count))
                    }
                    Op::Svref { dst, a, b } => compute!(
                        dst,
                        sequences::simple_element(r!(a), r!(b)).map(|place| place.get()),
                        sym::SVREF,
                        r!(a),
                        r!(b)
                    ),
                    Op::SetSvref { value, a, b } => match sequences::simple_element(r!(a), r!(b)) {
                        Some(place) => place.set(r!(value)),
                        None => {
                            slowly!();
                            self.fall_back(self.definitions.set_svref, &[r!(value), r!(a), r!(b)])?;
                        }
                    },
                    Op::Char { dst, a, b, is_simple } => compute!(
                        dst,
                        sequences::character(r!(a), r!(b)),
                        if is_simple { sym::SCHAR } else { sym::CHAR },
                        r!(a),
                        r!(b)
                    ),
                    Op::Slot { dst, a, index, class } => r!(dst) = slot!(r!(a), index, class).get(),
                    Op::SetSlot { value, a, index, class } => {
                        slot!(r!(a), index, class).set(r!(value))
                    }
                    Op::IsInstance { dst, a, class } => {
                        r!(dst) = is_instance(r!(a), class.foreign_unchecked()).into()
                    }
                    Op::NewInstance { dst, first, count, class } => {
                        r!(dst) = self.instance(class, run_of!(first, count))
                    }

                    Op::Call { base, count, link, .. } => call!(link, base, count),
                    Op::Call1 { base, a, link, .. } => {
                        r!(base) = r!(a);
                        call!(link, base, 1u16);
                    }
                    Op::Call2 { base, a, b, link, .. } => {
                        (r!(base), *fp.add(usize::from(base) + 1)) = (r!(a), r!(b));
                        call!(link, base, 2u16);
                    }
                    Op::Call3 { base, a, b, c, link, .. } => {
                        let arguments = fp.add(base.into());
                        (*arguments, *arguments.add(1), *arguments.add(2)) = (r!(a), r!(b), r!(c));
                        call!(link, base, 3u16);
                    }
                    Op::Funcall { base, count, function, .. } => {
                        let (closure, base) = (r!(function), fp.add(base.into()));
                        match Function::of(closure) {
                            Some(function) if function.direct_arity.get() == u32::from(count) => {
                                enter!(base, closure, function.entry.get())
                            }
                            _ => indirect_call!(
                                closure,
                                base,
                                count.into(),
                                self.start_call(closure, base, count.into())
                            ),
                        }
                        poll!();
                        tick!(true);
                    }
                    Op::Apply { base, count, function, .. } => {
                        slow_call!(self.start_apply(
                            r!(function),
                            fp.add(base.into()),
                            count.into()
                        ));
                        poll!();
                        tick!(true);
                    }
                    Op::Builtin { dst, first, count, run } => {
                        builtin!(dst, run, run_of!(first, count))
                    }
                    Op::Builtin1 { dst, a, run } => builtin!(dst, run, run_of!(a, 1)),
                    Op::Builtin2 { dst, a, b, run } => builtin!(dst, run, &[r!(a), r!(b)]),
                    Op::Return { a } => {
                        self.returned.count = 1;
                        leave!(r!(a));
                    }
                    Op::ReturnConst { value } => {
                        self.returned.count = 1;
                        leave!(value);
                    }
                    Op::ReturnValues { a } => leave!(r!(a)),
                    Op::Halt => return Ok(Break::Halt(r!(0))),

                    Op::OneValue => self.returned.count = 1,
                    Op::SetValues { dst, first, count } => {
                        r!(dst) = self.set_values(run_of!(first, count))
                    }
                    Op::TakeValues { first, count } => {
                        for index in 0..usize::from(count) {
                            *fp.add(usize::from(first) + index) = self.returned.nth(index + 1);
                        }
                    }
                    Op::ListValues { dst, a } => r!(dst) = self.list(self.returned.all(&r!(a))),

                    Op::Bind { a, symbol } => self.bind(symbol, r!(a)),
                    Op::Unbind => self.unbind(),
                    Op::Progv { a, b } => {
                        slowly!();
                        self.bind_all(r!(a), r!(b))?;
                    }
                    Op::Catch { dst, tag, live, to } => {
                        let landing =
                            Frame { registers: fp, pc: here!().pc.byte_offset(to as isize) };
                        self.dynamic.push(Dynamic::Catch { tag: r!(tag), landing, dst, live });
                    }
                    Op::Protect { a } => {
                        self.dynamic.push(Dynamic::Cleanup { function: r!(a), frame: here!() })
                    }
                    Op::Unwind { count } => {
                        slowly!();
                        self.unwind(count)?;
                    }
                    Op::Unprotect => drop(self.dynamic.pop()),
                    Op::Throw { tag, a, is_lexical } => {
                        fail!(self.throw(r!(tag), r!(a), is_lexical))
                    }
                    Op::Fail { index } => fail!(self.mistake(index)),

                    Op::Tally { cell, .. } => (*cell).update(|count| {
                        Value::fixnum(count.as_fixnum().unwrap_or(0).wrapping_add(1))
                    }),
                    Op::Poll => poll!(),
                }
                if MODE == ONE_INSTRUCTION {
                    save!();
                    return Ok(Break::Next);
                }
                pc = pc.wrapping_add(1);
            }
        }
    }
}
