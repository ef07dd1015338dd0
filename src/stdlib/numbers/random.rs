//! Random numbers. Every interpreter starts with the same state, as in CLISP.

use std::cell::Cell;

use super::machine_float;
use crate::data::heap::Foreign;
use crate::data::heap::Kind;
use crate::data::number::{Number, Random};
use crate::stdlib::prelude::*;

pub struct RandomState(pub Cell<Random>);

// SAFETY: it holds no value.
unsafe impl Foreign for RandomState {
    fn kind(&self) -> Kind {
        Kind::RandomState
    }
}

impl LispType for RandomState {
    const TYPE: &'static str = "random-state";
}

pub fn install(vm: &Vm) {
    vm.define_variable("*RANDOM-STATE*", vm.foreign(RandomState(Cell::default())).value());
}

fn current_state(vm: &mut Vm) -> Result<Handle<RandomState>> {
    Handle::from_value(vm, vm.variable(sym::RANDOM_STATE))
}

fn is_limit(number: &Number) -> bool {
    let has_right_type = matches!(number, Number::Integer(_)) || number.float_format().is_some();
    has_right_type && !number.is_negative() && !number.is_zero()
}

/// The usual case of [`Random::number_below`] for a machine float. `None` leaves the generator as
/// it was.
fn float_below(vm: &Vm, generator: &mut Random, limit: Value) -> Option<Value> {
    let (mut advanced, bound) = (*generator, machine_float(limit)?);
    let double = advanced.fraction() * bound;
    let is_single = limit.as_single().is_some();
    let rounded = if is_single { f64::from(double as f32) } else { double };
    (f64::from(f32::MIN_POSITIVE)..bound).contains(&rounded).then(|| {
        *generator = advanced;
        if is_single { Value::from(double as f32) } else { vm.double(double) }
    })
}

builtins!(
    /// Returns a random number of the same type as `limit`, from zero up to but not including it.
    #[lisp("RANDOM")]
    fn random(vm: &mut Vm, limit: Value, state: Option<Handle<RandomState>>) -> Result<Value> {
        let state = state.map_or_else(|| current_state(vm), Ok)?;
        let mut generator = state.0.get();
        let result = if let Some(small @ 1..) = limit.as_natural() {
            Value::fixnum(generator.below(small) as i64)
        } else if let Some(float) = float_below(vm, &mut generator, limit) {
            float
        } else if let Some(number) = limit.as_number().filter(|number| is_limit(number)) {
            vm.number(generator.number_below(&number))
        } else {
            let error = Fault::BadRandomLimit { limit }.raise();
            return Err(error.expecting(limit, "(or (integer 1 *) (float (0.0) *))"));
        };
        state.0.set(generator);
        Ok(result)
    }

    /// Returns a copy of `state`, or of the current one for NIL. Given T, returns a state that
    /// differs from run to run.
    #[lisp("MAKE-RANDOM-STATE")]
    fn make_random_state(vm: &mut Vm, state: OrNil<Value>) -> Result<Handle<RandomState>> {
        let generator = match state.0 {
            None => current_state(vm)?.0.get(),
            Some(Value::T) => Random::new(vm.host.clock.fresh_seed()),
            Some(other) => {
                let state = other.foreign::<RandomState>();
                state.ok_or_else(|| Error::wrong_type(other, "(or random-state boolean)"))?.0.get()
            }
        };
        Ok(vm.foreign(RandomState(generator.into())))
    }

    /// Returns a random state that depends only on `seed`.
    #[lisp("%SEEDED-RANDOM-STATE")]
    fn seeded_random_state(vm: &mut Vm, seed: i64) -> Result<Handle<RandomState>> {
        Ok(vm.foreign(RandomState(Random::new(seed as u64).into())))
    }

    /// Returns true if `object` is a random state.
    #[lisp("RANDOM-STATE-P")]
    fn random_state_p(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.foreign::<RandomState>().is_some())
    }
);
