//! These use nothing but the heap, so they are quick under AddressSanitizer.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::space::CHUNK_WORDS;
use super::*;

fn heap() -> Heap {
    let mut heap = Heap::new(1 << 30, Tripwire::default());
    heap.stress = true;
    heap
}

/// The tests keep each value that they use again in a root, or freeze it.
fn collect(heap: &mut Heap, frozen: Option<Freeze>) {
    // SAFETY: as just said.
    unsafe { heap.collect(frozen, |_| {}) };
}

fn numbers(heap: &Heap, count: usize) -> Value {
    heap.list_of((0..count).map(Value::from))
}

fn holds_numbers(list: Value, count: usize) -> bool {
    list.items().eq((0..count).map(Value::from))
}

/// A foreign object whose life can be seen from outside.
struct Holder {
    contents: Cell<Value>,
    _witness: Rc<()>,
}

// SAFETY: its one value is traced.
unsafe impl Foreign for Holder {
    fn trace(&self, tracer: &mut Tracer) {
        self.contents.trace(tracer);
    }
}

fn holder(heap: &Heap, contents: Value, witness: &Rc<()>) -> Value {
    heap.foreign(Holder { contents: contents.into(), _witness: Rc::clone(witness) }).value()
}

#[test]
fn a_root_follows_every_kind_of_object() {
    let mut heap = heap();
    let (symbol, witness) = (heap.make_symbol("FRESH", Value::NIL), Rc::new(()));
    heap.symbol(symbol).plist.set(numbers(&heap, 2));
    let parts = [
        heap.string("naïve"),
        heap.double(2.5),
        heap.cell(numbers(&heap, 3)),
        heap.instance(Value::T, &[symbol]),
        holder(&heap, numbers(&heap, 4), &witness),
        heap.integer(i64::MAX),
    ];
    let old = heap.vector(&parts);
    let root = heap.root(Cell::new(old));
    collect(&mut heap, None);
    assert_ne!(root.get(), old);
    let parts: Vec<Value> = root.get().as_simple_vector().unwrap().values().collect();
    assert_eq!(parts[0].to_text().unwrap(), "naïve");
    assert_eq!(parts[1].as_double(), Some(2.5));
    assert!(holds_numbers(parts[2].outside_cell(), 3));
    assert_eq!(parts[3].as_instance().unwrap().slots[0].get(), symbol);
    assert!(holds_numbers(heap.symbol(symbol).plist.get(), 2));
    assert!(holds_numbers(parts[4].foreign::<Holder>().unwrap().contents.get(), 4));
    assert_eq!(parts[5].as_number().unwrap().to_f64(), i64::MAX as f64);
}

#[test]
fn sharing_and_cycles_survive() {
    let mut heap = heap();
    let ring = heap.cons(Value::NIL, Value::NIL);
    ring.as_cons().unwrap().set_cdr(ring);
    let root = heap.root(RefCell::new(vec![ring, heap.cons(ring, ring)]));
    collect(&mut heap, None);
    let [ring, pair] = root.borrow()[..] else { unreachable!() };
    assert_eq!([ring.cdr(), pair.car(), pair.cdr()], [ring; 3]);
}

#[test]
fn dropping_a_root_frees_what_it_held() {
    let (mut heap, witness) = (heap(), Rc::new(()));
    collect(&mut heap, None);
    let empty = heap.survived_bytes();
    let symbol = heap.make_symbol("FRESH", Value::NIL);
    let root = heap.root(Cell::new(heap.list(&[symbol, holder(&heap, Value::NIL, &witness)])));
    collect(&mut heap, None);
    assert!(heap.survived_bytes() > empty && Rc::strong_count(&witness) == 2);
    drop(root);
    collect(&mut heap, None);
    assert_eq!((heap.survived_bytes(), Rc::strong_count(&witness)), (empty, 1));
}

#[test]
fn a_freeze_keeps_older_objects_in_place_and_follows_what_they_come_to_hold() {
    let (mut heap, witness) = (heap(), Rc::new(()));
    let (old, foreign) = (numbers(&heap, 3), holder(&heap, Value::NIL, &witness));
    let (parent, frozen) = (heap.cons(Value::NIL, Value::NIL), heap.freeze());
    parent.as_cons().unwrap().set_car(numbers(&heap, 5));
    holder(&heap, numbers(&heap, 100), &witness);
    for _ in 0..3 {
        collect(&mut heap, Some(frozen));
        assert!(holds_numbers(old, 3) && holds_numbers(parent.car(), 5));
        assert!(foreign.foreign::<Holder>().is_some() && Rc::strong_count(&witness) == 2);
    }
}

#[test]
fn frozen_garbage_is_kept_but_not_counted_as_reachable() {
    let mut heap = heap();
    let before = heap.reachable_bytes(|_| {});
    let _root = heap.root(Cell::new(numbers(&heap, 10)));
    numbers(&heap, 200);
    let frozen = heap.freeze();
    collect(&mut heap, Some(frozen));
    assert_eq!(heap.reachable_bytes(|_| {}), before + 10 * 16);
    assert!(heap.survived_bytes() >= before + 210 * 16);
}

#[test]
fn a_large_object_stays_where_it_is_and_allocation_goes_on_around_it() {
    let mut heap = heap();
    numbers(&heap, 1);
    let frozen = heap.freeze();
    let large = heap.string_with(2 * CHUNK_WORDS + 8, |_| 'x');
    let root = heap.root(RefCell::new(vec![large]));
    for round in 1..4 {
        collect(&mut heap, Some(frozen));
        root.borrow_mut().push(numbers(&heap, round));
    }
    collect(&mut heap, None);
    assert_eq!(root.borrow()[0], large);
    assert!((1..4).all(|round| holds_numbers(root.borrow()[round], round)));
}

#[test]
fn the_verifier_finds_a_value_that_has_outlived_its_object() {
    let witness = Rc::new(());
    for kind in 0..3 {
        let mut heap = heap();
        let symbol = heap.make_symbol("FRESH", Value::NIL);
        let mut stale = [numbers(&heap, 1), holder(&heap, Value::NIL, &witness), symbol][kind];
        assert_eq!(heap.verify(|tracer| tracer.update(&mut stale)), Ok(()));
        collect(&mut heap, None);
        assert_eq!(heap.verify(|tracer| tracer.update(&mut stale)), Err(stale));
    }
}

#[test]
fn the_verifier_finds_a_pointer_into_the_middle_of_an_object() {
    let heap = heap();
    let vector = heap.vector(&[Value::T; 5]);
    let inside = Value::pointer(vector.address().wrapping_add(2), value::tag::CONS);
    heap.cons(inside, Value::NIL);
    assert_eq!(heap.verify(|_| {}), Err(inside));
}

#[test]
fn a_collection_is_asked_for_only_when_the_budget_is_spent() {
    let heap = Heap::new(1 << 30, Tripwire::default());
    heap.tripwire.word().store(1, std::sync::atomic::Ordering::SeqCst);
    numbers(&heap, 10);
    assert!(!heap.wants_collection() && !heap.tripwire.is_tripped());
    heap.note_growth(4 << 20);
    assert!(heap.wants_collection() && heap.tripwire.is_tripped());
}
