//! Following a value back through the record, to the step that made it.
//!
//! A value is *passed on* by a variable, a parameter, a branch or a return, or is *taken out* of
//! some data. In that case the data is followed back in turn, to whatever put the value in.

use std::cell::RefCell;

use super::steps::Steps;
use crate::analysis::meaning::{standard, standard_name};
use crate::compiler::instruments::record::Role;
use crate::compiler::list_path;
use crate::data::heap::{Value, sym};
use crate::data::objects::equality::{eql, equal};
use crate::runtime::Vm;

/// How many conses of a list are searched.
const MOST_CONSES: usize = 10_000;
/// What following one link counts for, in looks at the record.
const LINK_LOOKS: usize = 200;

/// Where some data has a value.
#[derive(Clone, Copy)]
pub struct Place {
    /// The step that gave the data.
    pub container: usize,
    /// The cons of that list, or else the array, the table or the structure itself.
    pub holder: Value,
}

enum Link {
    PassedOn(usize),
    TakenFrom(Vec<Place>),
}

pub struct Tracker<'r> {
    pub vm: &'r Vm,
    pub steps: &'r Steps<'r>,
    /// Every step that has been on some trail, since this was last emptied.
    pub visited: RefCell<Vec<usize>>,
}

fn conses(list: Value) -> impl Iterator<Item = Value> {
    let tails = std::iter::successors(Some(list), |tail| Some(tail.cdr()));
    tails.take_while(|tail| tail.is_cons()).take(MOST_CONSES)
}

impl Tracker<'_> {
    /// The steps by which a step came to have its value, from itself back. The last made the
    /// value, or made some data that had it from the start.
    pub fn trail(&self, start: usize) -> Vec<usize> {
        self.extend(vec![start], self.link(start))
    }

    /// The same for an `element` of a step's list or vector.
    pub fn trail_of_element(&self, container: usize, element: Value) -> Vec<usize> {
        let mut trail = vec![container];
        let places = self.places_of(element, container);
        let next = self.filler(&mut trail, &places, element);
        self.extend(trail, next.map(Link::PassedOn))
    }

    fn extend(&self, mut trail: Vec<usize>, mut link: Option<Link>) -> Vec<usize> {
        while self.steps.may_look(LINK_LOOKS) && self.vm.check_depth().is_ok() {
            let value = self.steps.value(trail[trail.len() - 1]);
            let next = match link {
                Some(Link::PassedOn(step)) => Some(step),
                Some(Link::TakenFrom(places)) => self.filler(&mut trail, &places, value),
                None => None,
            };
            let Some(step) = next else { break };
            trail.push(step);
            link = self.link(step);
        }
        self.visited.borrow_mut().extend(&trail);
        trail
    }

    fn link(&self, step: usize) -> Option<Link> {
        let steps = self.steps;
        let value = steps.value(step);
        let source = match steps.role(step) {
            Role::Constant | Role::Other => return None,
            Role::Read(variable) => steps.last_write(step, variable)?,
            Role::Element(_, cursor) => {
                let sequence = steps.last_write(step, cursor)?;
                return Some(Link::TakenFrom(self.places_of(value, sequence)));
            }
            Role::Parameter(_, index) => return self.link_to_argument(step, index),
            Role::Call(_) => return self.link_of_call(step),
            _ => *steps.parts(step).last()?,
        };
        steps.gives(source, value).then_some(Link::PassedOn(source))
    }

    fn link_to_argument(&self, parameter: usize, index: usize) -> Option<Link> {
        let (steps, value) = (self.steps, self.steps.value(parameter));
        let inputs = steps.inputs(parameter);
        let callee = steps.callee(&inputs)?;
        let position = match standard_name(self.vm, callee) {
            None => Some(index),
            Some("FUNCALL") => Some(index + 1),
            Some(_) => None,
        };
        let by_position = position.and_then(|position| inputs.get(position).copied());
        let argument = by_position.filter(|argument| steps.gives(*argument, value));
        if let Some(argument) = argument.or_else(|| self.only_giver(&inputs, value)) {
            return Some(Link::PassedOn(argument));
        }
        Some(Link::TakenFrom(self.places_among(value, &inputs)))
    }

    fn link_of_call(&self, call: usize) -> Option<Link> {
        let (steps, value) = (self.steps, self.steps.value(call));
        let (name, inputs) = (self.steps.operator(self.vm, call), steps.parts(call));
        if name.is_empty() || standard::RETURN_A_CALLS_VALUE.contains(name) {
            let is_result = |part: &&usize| steps.is_function(**part) && steps.gives(**part, value);
            if let Some(body) = inputs.iter().rfind(is_result) {
                return Some(Link::PassedOn(*body));
            }
        }
        if let Some(place) = self.place_read(name, &inputs) {
            // The rest of a list is a part of that list, and nothing has put it there.
            let is_tail = list_path(name).is_some_and(|path| path.starts_with('D'));
            return (!is_tail || !value.is_list()).then(|| Link::TakenFrom(vec![place]));
        }
        // Two NILs or two numbers are often the same by chance.
        let is_common = value.is_nil() || value == Value::T || value.is_number();
        let passed = match standard::passed_argument(name) {
            Some(position) => inputs.get(position).copied().filter(|at| steps.gives(*at, value)),
            None if is_common => None,
            None => self.only_giver(&inputs, value),
        };
        match passed {
            Some(argument) => Some(Link::PassedOn(argument)),
            None if is_common => None,
            None => Some(Link::TakenFrom(self.places_among(value, &inputs))),
        }
    }

    /// The place that an accessor reads, given these arguments. The name of a user's is empty.
    pub fn place_read(&self, name: &str, arguments: &[usize]) -> Option<Place> {
        let position = if matches!(name, "NTH" | "GETHASH") { 1 } else { 0 };
        let container = *arguments.get(position)?;
        let data = self.steps.value(container);
        let index = |position: usize| self.steps.value(*arguments.get(position)?).as_index();
        let holder = match (name, list_path(name)) {
            (_, Some(path)) => {
                let follow =
                    |list: Value, letter| if letter == 'A' { list.car() } else { list.cdr() };
                path[1..].chars().rev().fold(data, follow)
            }
            ("NTH", _) => conses(data).nth(index(0)?)?,
            ("ELT", _) if data.is_list() => conses(data).nth(index(1)?)?,
            ("AREF" | "SVREF" | "ELT" | "GETHASH" | "GET" | "SLOT-VALUE", _) => data,
            ("", _) if data.as_instance().is_some() => data,
            _ => return None,
        };
        (holder.is_cons() || list_path(name).is_none()).then_some(Place { container, holder })
    }

    /// The first few places in a step's list that have a value, or the only one in its vector.
    pub fn places_of(&self, value: Value, container: usize) -> Vec<Place> {
        let data = self.steps.value(container);
        if let Some(elements) = data.as_vector() {
            let count = elements.iter().take(MOST_CONSES).filter(|item| eql(*item, value)).count();
            return Vec::from_iter((count == 1).then_some(Place { container, holder: data }));
        }
        let holders = conses(data).filter(|cons| self.steps.may_look(1) && eql(cons.car(), value));
        holders.take(3).map(|holder| Place { container, holder }).collect()
    }

    fn places_among(&self, value: Value, containers: &[usize]) -> Vec<Place> {
        containers.iter().flat_map(|step| self.places_of(value, *step)).take(3).collect()
    }

    /// The first of some steps to give a value, provided that no other form gave it too.
    fn only_giver(&self, candidates: &[usize], value: Value) -> Option<usize> {
        let mut givers = candidates.iter().filter(|step| self.steps.gives(**step, value));
        let first = *givers.next()?;
        givers
            .all(|other| self.steps.all[*other].probe == self.steps.all[first].probe)
            .then_some(first)
    }

    /// Adds the step that put a value in its place to a trail, and gives the step that had the
    /// value for it. Where there are several places, one form must have filled them all.
    fn filler(&self, trail: &mut Vec<usize>, places: &[Place], value: Value) -> Option<usize> {
        let reader = trail[trail.len() - 1];
        let found: Vec<_> = places.iter().map(|place| self.fill(*place, value, reader)).collect();
        let (putter, giver) = (*found.first()?)?;
        let probe_of =
            |(putter, giver): (usize, Option<usize>)| self.steps.all[giver.unwrap_or(putter)].probe;
        if found.iter().any(|other| other.map(probe_of) != Some(probe_of((putter, giver)))) {
            return None;
        }
        trail.push(putter);
        giver
    }

    fn fill(
        &self,
        mut place: Place,
        value: Value,
        reader: usize,
    ) -> Option<(usize, Option<usize>)> {
        let steps = self.steps;
        let mut time = reader;
        loop {
            let is_store = |step: &usize| self.is_store(*step, place, value, reader);
            if let Some(store) = steps.before(time).find(is_store) {
                let mut inputs = steps.parts(store).into_iter();
                return Some((store, inputs.find(|input| steps.gives(*input, value))));
            }
            let (maker, inputs) = self.maker_of(place)?;
            if let Some(giver) = self.giver_to(maker, &inputs, place.holder, value, reader) {
                return Some((maker, Some(giver)));
            }
            // A function such as `reverse` has copied the value from another list.
            match self.places_among(value, &inputs)[..] {
                [original] if place.holder.is_cons() => (place, time) = (original, maker),
                _ => return Some((maker, None)),
            }
        }
    }

    /// The step that made the holder of a place, and its inputs.
    fn maker_of(&self, Place { mut container, holder }: Place) -> Option<(usize, Vec<usize>)> {
        while self.steps.may_look(LINK_LOOKS) {
            let maker = *self.trail(container).last()?;
            let inputs = self.steps.inputs(maker);
            let shares = |input: &&usize| conses(self.steps.value(**input)).any(|at| at == holder);
            match inputs.iter().rfind(shares) {
                Some(input) => container = *input,
                None => return Some((maker, inputs)),
            }
        }
        None
    }

    /// Which input of a call that made some data has become the value in it.
    fn giver_to(
        &self,
        maker: usize,
        inputs: &[usize],
        holder: Value,
        value: Value,
        reader: usize,
    ) -> Option<usize> {
        let steps = self.steps;
        let giver = match self.steps.operator(self.vm, maker) {
            "CONS" if eql(holder.car(), value) => *inputs.first()?,
            "LIST" => *inputs.get(conses(steps.value(maker)).position(|cons| cons == holder)?)?,
            _ if holder.is_cons() => self.only_giver(inputs, value)?,
            _ => {
                let keyword_of = |step: &usize| self.vm.keyword_name(steps.value(*step));
                let slot = self.slot_read(reader).unwrap_or("INITIAL-ELEMENT");
                let is_for_slot = |pair: &&[usize]| {
                    keyword_of(&pair[0]).is_some_and(|keyword| slot.ends_with(keyword))
                };
                inputs.windows(2).find(is_for_slot)?[1]
            }
        };
        steps.gives(giver, value).then_some(giver)
    }

    /// The name of the accessor or the slot by which a step reads a structure or an instance.
    pub fn slot_read(&self, reader: usize) -> Option<&str> {
        let Role::Call(accessor) = self.steps.role(reader) else { return None };
        let arguments = self.steps.parts(reader);
        self.steps.value(*arguments.first()?).as_instance()?;
        match self.steps.operator(self.vm, reader) {
            "SLOT-VALUE" => self.vm.name_of(self.steps.value(*arguments.get(1)?)),
            _ => self.vm.name_of(accessor),
        }
    }

    /// Whether a step has put the value in the place that `reader` later found it in.
    fn is_store(&self, step: usize, place: Place, value: Value, reader: usize) -> bool {
        let steps = self.steps;
        let Role::Call(symbol) = steps.role(step) else { return false };
        if place.holder.is_cons() && steps.value(step) == place.holder {
            let is_in_car = eql(place.holder.car(), value);
            let putters = if is_in_car { ["RPLACA", "%ADD-LAST"] } else { ["RPLACD", "RPLACD"] };
            return putters.contains(&self.steps.operator(self.vm, step));
        }
        if !steps.gives(step, value) {
            return false;
        }
        let setter = self.vm.name_behind(symbol);
        if setter.car() != sym::SETF {
            return false;
        }
        let accessor = standard_name(self.vm, setter.nth(1)).unwrap_or_default();
        let arguments = steps.parts(step).into_iter().skip(1).collect::<Vec<_>>();
        if self.place_read(accessor, &arguments).is_none_or(|set| set.holder != place.holder) {
            return false;
        }
        if place.holder.as_instance().is_some() && arguments.len() == 1 {
            return steps.role(reader) == Role::Call(setter.nth(1));
        }
        // The subscripts or the keys must be the same too.
        let is_same = |(stored, read): (&usize, usize)| {
            equal(self.vm, steps.value(*stored), steps.value(read)).unwrap_or(false)
        };
        let is_by_accessor = matches!(steps.role(reader), Role::Call(_)) && !place.holder.is_cons();
        !is_by_accessor || arguments.iter().zip(steps.parts(reader)).all(is_same)
    }
}
