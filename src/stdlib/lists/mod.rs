//! The Conses chapter. The mapping functions, and the loops that call a user's
//! `:test` or `:key`, are in `lisp/lib`.

pub mod accessors;
pub mod building;
pub mod searching;
pub mod sets;
pub mod trees;

use super::prelude::*;
use crate::data::heap::Cons;

/// The first cons of `list` that `is_wanted`. The list must be proper as far as the search goes.
#[inline(always)]
pub fn find_cons(
    list: Value,
    mut is_wanted: impl FnMut(Cons) -> Result<bool>,
) -> Result<Option<Cons>> {
    let (mut rest, mut stretch, mut landmark) = (list, 64usize, Value::NIL);
    // Brent's method: a walk round a ring comes back to the landmark.
    'walk: loop {
        for _ in 0..stretch {
            let Some(cons) = rest.as_cons() else { break 'walk };
            if is_wanted(cons)? {
                return Ok(Some(cons));
            }
            rest = cons.cdr();
            if rest == landmark {
                break 'walk;
            }
        }
        (stretch, landmark) = (2 * stretch, rest);
    }
    if rest.is_nil() { Ok(None) } else { Err(Error::improper(list)) }
}

/// Visits every cons of a proper list.
#[inline(always)]
pub fn each_cons(list: Value, mut visit: impl FnMut(Cons) -> Result<()>) -> Result<()> {
    find_cons(list, |cons| visit(cons).map(|()| false)).map(drop)
}

/// Unlinks the conses at `positions`, which are in rising order, and returns what is left.
pub fn delete_positions(list: Value, positions: &[usize]) -> Value {
    let (mut head, mut previous) = (list, None::<Cons>);
    let mut doomed = positions.iter().peekable();
    for (position, cons) in
        list.conses().enumerate().take(positions.last().map_or(0, |last| last + 1))
    {
        match (doomed.next_if_eq(&&position), previous) {
            (None, _) => previous = Some(cons),
            (Some(_), Some(previous)) => previous.set_cdr(cons.cdr()),
            (Some(_), None) => head = cons.cdr(),
        }
    }
    head
}
