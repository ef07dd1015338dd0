//! What `find`, `count`, `remove`, `substitute` and their kin have in common: a scan
//! for the positions that match, made here or in Lisp, and then an action on them.

use super::basics::{copy_seq, elt};
use super::result_type::ResultType;
use super::{Span, store_element};
use crate::data::heap::ListBuilder;
use crate::stdlib::lists::{delete_positions, find_cons};
use crate::stdlib::matching::Matcher;
use crate::stdlib::prelude::*;

/// The `:count` argument. A negative one counts as zero.
#[derive(Clone, Copy)]
pub struct Count(usize);

impl FromValue for Count {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Count> {
        if !value.is_integer() {
            return Err(Error::wrong_type(value, "(or integer null)"));
        }
        Ok(Count(usize::from_value(vm, value).unwrap_or(0)))
    }
}

#[derive(Clone, Copy)]
pub enum Action {
    Find,
    Position,
    Count,
    Remove,
    Delete,
    Substitute(Value),
    Overwrite(Value),
}

impl Action {
    /// How Lisp carries an action, apart from its new element.
    pub fn code(self) -> Value {
        Value::fixnum(match self {
            Action::Find => 0,
            Action::Position => 1,
            Action::Count => 2,
            Action::Remove => 3,
            Action::Delete => 4,
            Action::Substitute(_) => 5,
            Action::Overwrite(_) => 6,
        })
    }

    fn from_code(code: Value, new: Value) -> Action {
        use Action::*;
        let actions = [Position, Count, Remove, Delete, Substitute(new), Overwrite(new)];
        actions.into_iter().find(|action| action.code() == code).unwrap_or(Find)
    }

    /// Acts on `positions`, which are in rising order.
    pub fn apply(self, vm: &mut Vm, sequence: Value, positions: &[usize]) -> Result<Value> {
        match (self, positions) {
            (Action::Count, _) => Ok(positions.len().into()),
            (Action::Find | Action::Position, []) => Ok(Value::NIL),
            (Action::Find, [position, ..]) => Ok(elt(vm, sequence, *position)?.unwrap_or_default()),
            (Action::Position, [position, ..]) => Ok((*position).into()),
            (_, []) => Ok(sequence),
            (Action::Remove, [.., last]) if sequence.is_list() => {
                let mut kept = ListBuilder::default();
                without(sequence.items().take(*last), positions)
                    .for_each(|item| kept.push(vm, item));
                Ok(kept.finish_with(sequence.skip(last + 1)))
            }
            (Action::Delete, _) if sequence.is_list() => Ok(delete_positions(sequence, positions)),
            (Action::Remove | Action::Delete, _) => self.shorten_vector(vm, sequence, positions),
            (Action::Substitute(new), _) => overwrite(copy_seq(vm, sequence)?, positions, new),
            (Action::Overwrite(new), _) => overwrite(sequence, positions, new),
        }
    }

    /// As in CLISP, `delete` changes a vector only if it has a fill pointer.
    fn shorten_vector(self, vm: &mut Vm, vector: Value, positions: &[usize]) -> Result<Value> {
        let span = Span::whole(vector)?;
        let length = span.len().saturating_sub(positions.len());
        let result = match (self, vector.as_array()) {
            (Action::Delete, Some(array)) if array.fill_pointer().is_some() => {
                array.set_fill_pointer(length);
                vector
            }
            _ => ResultType::like(span).make(vm, length)?,
        };
        Span::first(result, length).store(without(span.items(), positions))?;
        Ok(result)
    }
}

fn without(items: impl Iterator<Item = Value>, positions: &[usize]) -> impl Iterator<Item = Value> {
    let mut skipped = positions.iter().peekable();
    items
        .enumerate()
        .filter(move |(position, _)| skipped.next_if_eq(&position).is_none())
        .map(|(_, item)| item)
}

fn overwrite(sequence: Value, positions: &[usize], new: Value) -> Result<Value> {
    if let Some(elements) = sequence.as_vector() {
        positions.iter().try_for_each(|position| store_element(elements, *position, new))?;
    } else {
        let (mut rest, mut reached) = (sequence, 0);
        for &position in positions {
            (rest, reached) =
                (rest.conses().nth(position - reached).map_or(Value::NIL, Value::from), position);
            rest.as_cons().inspect(|cons| cons.set_car(new));
        }
    }
    Ok(sequence)
}

/// Where to look, and for how many.
#[derive(Clone, Copy)]
pub struct Scan {
    sequence: Value,
    from_end: bool,
    start: Option<usize>,
    end: OrNil<usize>,
    limit: Option<usize>,
}

impl Scan {
    #[inline]
    pub fn new(
        sequence: Value,
        from_end: Option<bool>,
        start: Option<usize>,
        end: OrNil<usize>,
    ) -> Scan {
        Scan { sequence, from_end: from_end == Some(true), start, end, limit: None }
    }

    #[inline]
    pub fn at_most(self, count: OrNil<Count>) -> Scan {
        Scan { limit: count.0.map(|count| count.0), ..self }
    }

    /// Whether this goes forwards through all of a list, which then need not be measured.
    fn is_plain_walk(&self) -> bool {
        self.sequence.is_list() && !self.from_end && self.start.is_none() && self.end.0.is_none()
    }

    #[inline(always)]
    pub fn run(mut self, vm: &mut Vm, action: Action, matcher: Matcher) -> Result<Value> {
        if let Action::Find | Action::Position = action {
            self.limit = Some(1);
        }
        if !matcher.is_native() {
            return Err(self.hand_over(vm, action, matcher)?);
        }
        let mut result = Value::NIL;
        match action {
            Action::Find => {
                self.each_match(vm, matcher, |_, element| result = element).map(|_| result)
            }
            Action::Position => {
                self.each_match(vm, matcher, |position, _| result = position.into()).map(|_| result)
            }
            Action::Count => self.each_match(vm, matcher, |_, _| {}).map(Value::from),
            _ => self.edit(vm, action, matcher),
        }
    }

    fn edit(self, vm: &mut Vm, action: Action, matcher: Matcher) -> Result<Value> {
        let mut positions = Vec::new();
        self.each_match(vm, matcher, |position, _| positions.push(position))?;
        if self.from_end {
            positions.reverse();
        }
        action.apply(vm, self.sequence, &positions)
    }

    /// Reports the position and element of each match, and returns their number.
    #[inline(always)]
    fn each_match(
        self,
        vm: &mut Vm,
        matcher: Matcher,
        mut report: impl FnMut(usize, Value),
    ) -> Result<usize> {
        let (limit, mut found) = (self.limit.unwrap_or(usize::MAX), 0);
        let mut is_last = |vm: &mut Vm, position: usize, element: Value| -> Result<bool> {
            if found < limit && matcher.matches(vm, element)? {
                report(position, element);
                found += 1;
            }
            Ok(found == limit)
        };
        if self.is_plain_walk() {
            let (mut position, identical) = (0, matcher.identical());
            find_cons(
                self.sequence,
                #[inline(always)]
                |cons| {
                    position += 1;
                    let is_other = identical.is_some_and(|item| item != cons.car());
                    Ok(!is_other && is_last(vm, position - 1, cons.car())?)
                },
            )?;
        } else {
            let span = Span::new(self.sequence, self.start, self.end)?;
            let elements = span.indexable(vm)?;
            for step in 0..span.len() {
                let index = if self.from_end { span.len() - 1 - step } else { step };
                if is_last(vm, span.start + index, elements.get(index).unwrap_or_default())? {
                    break;
                }
            }
        }
        Ok(found)
    }

    #[inline(never)]
    fn hand_over(self, vm: &mut Vm, action: Action, matcher: Matcher) -> Result<Error> {
        let new = match action {
            Action::Substitute(new) | Action::Overwrite(new) => new,
            _ => Value::NIL,
        };
        let limit = self.limit.map_or(Value::NIL, Value::from);
        if self.is_plain_walk() {
            return Ok(matcher.hand_over(
                vm,
                "%SCAN-LIST",
                &[action.code(), new, self.sequence, limit],
            ));
        }
        let span = Span::new(self.sequence, self.start, self.end)?;
        let end = span.start + span.len();
        let vector = match span.elements() {
            Some(_) => self.sequence,
            None => vm.vector(&Span::first(self.sequence, end).to_vec(vm)?),
        };
        let (start, from_end) = (span.start.into(), self.from_end.into());
        let arguments =
            [action.code(), new, self.sequence, limit, vector, start, end.into(), from_end];
        Ok(matcher.hand_over(vm, "%SCAN-VECTOR", &arguments))
    }
}

builtins!(
    /// Finishes a scan that was made in Lisp, given the positions that matched.
    #[lisp("%FINISH-SCAN")]
    fn finish_scan(
        vm: &mut Vm,
        action: Value,
        new: Value,
        sequence: Value,
        positions: Value,
    ) -> Result<Value> {
        let mut positions: Vec<usize> =
            positions.to_vec()?.into_iter().filter_map(Value::as_index).collect();
        positions.sort_unstable();
        // The user's test may have shortened the sequence.
        if let Some(last) = positions.last() {
            elt(vm, sequence, *last)?;
        }
        Action::from_code(action, new).apply(vm, sequence, &positions)
    }
);
