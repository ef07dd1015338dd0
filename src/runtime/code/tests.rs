use std::ptr::null;

use super::verify::Flaw;
use super::*;
use crate::data::heap::{Heap, sym};
use crate::host::Tripwire;
use crate::runtime::function::{Function, Kind};
use crate::runtime::links::Links;

const RETURN: Op = Op::Return { a: 0 };

/// The target that skips this many instructions.
fn over(count: i32) -> i32 {
    count * size_of::<Op>() as i32
}

fn heap() -> Heap {
    Heap::new(1 << 30, Tripwire::default())
}

/// With six registers, and the literals T and 7.
fn draft(ops: &[Op]) -> Draft {
    let (notes, literals) = (vec![Note::default(); ops.len()], [Value::T, Value::fixnum(7)]);
    let literals = literals.map(Cell::new).into();
    Draft { ops: ops.into(), notes, literals, frame_size: 6, ..Draft::default() }
}

/// As the code of a function with one capture, where there is one link.
fn verified(heap: &Heap, draft: Draft) -> Result<Code, Flaw> {
    let links = Links::default();
    links.of(sym::LENGTH, false);
    draft.verified(heap, &links, 1)
}

fn flaw(ops: &[Op]) -> Option<Flaw> {
    verified(&heap(), draft(ops)).err()
}

#[test]
fn registers_must_lie_in_the_frame() {
    for (inside, outside) in [
        (Op::Move { dst: 5, a: 0 }, Op::Move { dst: 6, a: 0 }),
        (Op::List { dst: 0, first: 4, count: 2 }, Op::List { dst: 0, first: 4, count: 3 }),
        (Op::TakeValues { first: 6, count: 0 }, Op::TakeValues { first: 6, count: 1 }),
        (
            Op::Call1 { dst: 0, base: 3, a: 0, link: 0 },
            Op::Call1 { dst: 0, base: 2, a: 0, link: 0 },
        ),
        (
            Op::Call3 { dst: 0, base: 3, a: 0, b: 0, c: 0, link: 0 },
            Op::Call3 { dst: 0, base: 4, a: 0, b: 0, c: 0, link: 0 },
        ),
    ] {
        assert_eq!(flaw(&[inside, RETURN]), None, "{inside:?}");
        assert_eq!(flaw(&[outside, RETURN]), Some(Flaw::Register), "{outside:?}");
    }
    let signature = Signature { required: 6, has_rest: true, ..Signature::default() };
    assert_eq!(
        verified(&heap(), Draft { signature, ..draft(&[RETURN]) }).err(),
        Some(Flaw::Register)
    );
}

#[test]
fn control_must_stay_on_instructions() {
    let branch = |to| flaw(&[Op::IfCons { a: 0, to }, RETURN, RETURN]);
    assert_eq!([over(-1), over(0), over(1)].map(branch), [None; 3]);
    assert_eq!([over(-2), over(2), 8].map(branch), [Some(Flaw::Jump); 3]);
    for ops in [&[][..], &[Op::OneValue], &[Op::Halt]] {
        assert_eq!(flaw(ops), Some(Flaw::Ending), "{ops:?}");
    }
}

#[test]
fn indices_must_lie_in_their_tables() {
    for op in [
        Op::Literal { dst: 0, index: 2, cell: null() },
        Op::Capture { dst: 0, index: 1 },
        Op::FunctionOf { dst: 0, link: 1 },
        Op::Fail { index: 0 },
    ] {
        assert_eq!(flaw(&[op, RETURN]), Some(Flaw::Index), "{op:?}");
    }
}

#[test]
fn constants_must_have_their_types() {
    let heap = heap();
    let function =
        heap.foreign(Function::new(Value::NIL, Value::NIL, Kind::Ordinary, None, true, 2));
    let closure = |count| Op::Closure { dst: 0, first: 0, count, function: function.value() };
    assert!(verified(&heap, draft(&[closure(2), RETURN])).is_ok());
    for op in [
        closure(1),
        Op::Const { dst: 0, value: heap.string("moves") },
        Op::Global { dst: 0, symbol: 1, cell: null() },
        Op::IsInstance { dst: 0, a: 0, class: function.value() },
    ] {
        assert_eq!(verified(&heap, draft(&[op, RETURN])).err(), Some(Flaw::Constant), "{op:?}");
    }
}

#[test]
fn some_instructions_need_a_least_count() {
    assert_eq!(flaw(&[Op::Clear { first: 5, count: 1 }, RETURN]), Some(Flaw::Count));
    let apply = Op::Apply { dst: 0, base: 3, count: 0, function: 0 };
    assert_eq!(flaw(&[apply, RETURN]), Some(Flaw::Count));
}

#[test]
fn nothing_on_the_dynamic_stack_may_outlive_its_frame() {
    let catch = |to| Op::Catch { dst: 0, tag: 0, live: 1, to };
    assert_eq!(flaw(&[catch(over(1)), Op::Unwind { count: 1 }, RETURN]), None);
    let skips_unbind =
        [Op::Protect { a: 0 }, Op::IfCons { a: 0, to: over(1) }, Op::Unprotect, RETURN];
    for ops in [&[catch(over(0)), RETURN][..], &[Op::Unbind, RETURN], &skips_unbind] {
        assert_eq!(flaw(ops), Some(Flaw::DynamicStack), "{ops:?}");
    }
}

#[test]
fn places_are_filled_in_whatever_the_draft_says() {
    let (heap, wild) = (heap(), std::ptr::dangling());
    let code = verified(&heap, draft(&[Op::Global { dst: 0, symbol: 0, cell: wild }, RETURN]));
    let Op::Global { cell, .. } = code.unwrap().ops()[0] else { unreachable!() };
    assert!(std::ptr::eq(cell, &heap.symbol(Value::T).value));
}

fn members(registers: &Registers) -> Vec<usize> {
    (0..6).filter(|register| registers.contains(*register)).collect()
}

#[test]
fn a_register_is_needed_only_until_its_last_read_on_any_path() {
    let ops = [
        Op::Car { dst: 1, a: 2 },
        Op::IfNoNext { dst: 3, cursor: 1, sequence: 1, to: over(2) },
        Op::Cons { dst: 0, a: 3, b: 0 },
        Op::Jump { to: over(-3) },
        RETURN,
    ];
    let code = verified(&heap(), draft(&ops)).unwrap();
    let needed: Vec<_> = (0..5).map(|index| members(&code.needed_at(index))).collect();
    assert_eq!(needed, [vec![0, 2], vec![0, 1], vec![0, 1, 3], vec![0, 1], vec![0]]);
}

#[test]
fn a_variable_in_scope_is_needed_though_nothing_reads_it() {
    let mut draft = draft(&[Op::OneValue, RETURN]);
    draft.variables.push(Local { name: sym::LENGTH, home: Home::Register(4), outer: None });
    draft.notes[0].scope = Some(0);
    let code = verified(&heap(), draft).unwrap();
    assert_eq!([0, 1].map(|index| members(&code.needed_at(index))), [vec![0, 4], vec![0]]);
}
