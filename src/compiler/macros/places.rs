//! `setf` and the macros that update a place.

use super::{Call, form, literal_value, macros, placed};
use crate::compiler::expand::call_expander;
use crate::compiler::scope::{Namespace, Scope};
use crate::compiler::{self, Macro};
use crate::data::error::{Fault, Result};
use crate::data::heap::{Value, sym};
use crate::runtime::Vm;

/// How to read and write a place while evaluating its subforms only once.
pub struct Place {
    pub temporaries: Vec<Value>,
    pub subforms: Vec<Value>,
    /// The variables that hold the new values while `writer` runs.
    pub stores: Vec<Value>,
    pub writer: Value,
    pub reader: Value,
}

impl Place {
    pub fn of(vm: &mut Vm, place: Value, scope: Scope) -> Result<Place> {
        vm.descend()?;
        let operator = place.car();
        if place.is_cons()
            && operator.is_symbol()
            && scope.find(operator, Namespace::Function).is_none()
        {
            vm.autoload(operator)?;
            if let Some(expander) = vm.property(operator, sym::SETF_EXPANDER) {
                let first = call_expander(vm, vm.sources.site_of(place), expander, place, scope)?;
                let values = vm.all_values(first);
                let value = |index: usize| values.get(index).copied().unwrap_or_default();
                let (temporaries, subforms, stores) =
                    (value(0).to_vec()?, value(1).to_vec()?, value(2).to_vec()?);
                return Ok(Place {
                    temporaries,
                    subforms,
                    stores,
                    writer: value(3),
                    reader: value(4),
                });
            }
        }
        if let Some(expansion) = compiler::expand_once(vm, place, scope, None, false)? {
            return Place::of(vm, expansion, scope);
        }
        let new = vm.temporary("NEW");
        let mut result = Place {
            temporaries: Vec::new(),
            subforms: Vec::new(),
            stores: vec![new],
            writer: Value::NIL,
            reader: place,
        };
        if place.is_symbol() {
            result.writer = vm.list(&[sym::SETQ, place, new]);
            return Ok(result);
        }
        if !place.is_cons() || !operator.is_symbol() || sym::is_special_operator(operator) {
            let error = Fault::NotAPlace { place }.raise();
            return Err(if operator == sym::QUOTE {
                error.with_hint("the place is not evaluated, so leave the quote out")
            } else {
                error
            });
        }
        let arguments: Vec<Value> =
            place.cdr().to_vec()?.into_iter().map(|argument| result.saved(vm, argument)).collect();
        result.writer = form!(
            vm,
            "(funcall (function ,setter) ,new ,@arguments)",
            setter = vm.list(&[sym::SETF, operator]),
            new,
            arguments
        );
        result.reader = vm.cons(operator, vm.list(&arguments));
        Ok(result)
    }

    /// A form that gives the value of `subform` without evaluating it again.
    fn saved(&mut self, vm: &Vm, subform: Value) -> Value {
        if literal_value(vm, subform).is_some() {
            return subform;
        }
        self.temporaries.push(vm.temporary("ARGUMENT"));
        self.subforms.push(subform);
        self.temporaries[self.temporaries.len() - 1]
    }

    /// Like `of`, but errors in reading and writing point at the place.
    fn located(vm: &mut Vm, place: Value, scope: Scope) -> Result<Place> {
        let site = vm.sources.site_of(place);
        let mut result = Place::of(vm, place, scope).map_err(|error| error.at(site))?;
        (result.reader, result.writer) =
            (placed(vm, site, result.reader), placed(vm, site, result.writer));
        Ok(result)
    }

    /// Evaluates the subforms, and then `body`.
    fn around(&self, vm: &Vm, body: Value) -> Value {
        let bindings = vm.list_of(
            self.temporaries
                .iter()
                .zip(&self.subforms)
                .map(|(name, value)| vm.list(&[*name, *value])),
        );
        if bindings.is_nil() { body } else { vm.list(&[sym::LET_STAR, bindings, body]) }
    }

    /// Puts the values of `value` in the store variables, and then evaluates `body`.
    fn receiving(&self, vm: &Vm, value: Value, body: Value) -> Value {
        match self.stores[..] {
            [store] => form!(vm, "(let ((,store ,value)) ,body)", store, value, body),
            _ => form!(vm, "(%receive ,stores ,value ,body)", stores = self.stores, value, body),
        }
    }

    fn storing(&self, vm: &Vm, value: Value) -> Value {
        if self.is_variable() {
            vm.list(&[sym::SETQ, self.reader, value])
        } else {
            self.receiving(vm, value, self.writer)
        }
    }

    fn is_variable(&self) -> bool {
        self.reader.is_symbol()
            && self.writer.car() == sym::SETQ
            && self.stores[..] == [self.writer.nth(2)]
    }
}

macros!(
    /// Takes pairs of a place and a value. Stores each value in its place, and returns the last.
    #[lisp("SETF")]
    fn setf(vm: &mut Vm, call: Call, pairs: &[Value]) -> Result<Value> {
        let mut forms = Vec::new();
        for [place, value] in paired(pairs)? {
            let place = Place::located(vm, *place, call.scope)?;
            forms.push(place.around(vm, place.storing(vm, *value)));
        }
        Ok(if let [only] = forms[..] { only } else { vm.cons(sym::PROGN, vm.list(&forms)) })
    }

    /// Like `setf`, but evaluates every value before it stores any. Returns NIL.
    #[lisp("PSETF")]
    fn psetf(vm: &mut Vm, call: Call, pairs: &[Value]) -> Result<Value> {
        let pairs = paired(pairs)?;
        let places = places(vm, call, pairs.iter().map(|[place, _]| *place))?;
        let writers = writing_all(vm, &places);
        Ok(places.iter().zip(pairs).rfold(writers, |body, (place, [_, value])| {
            place.around(vm, place.receiving(vm, *value, body))
        }))
    }

    /// Like `setq`, but evaluates every value before it assigns any. Returns NIL.
    #[lisp("PSETQ")]
    fn psetq(vm: &mut Vm, call: Call, pairs: &[Value]) -> Result<Value> {
        match pairs.iter().step_by(2).find(|name| !name.is_symbol()) {
            Some(name) => Err(Fault::NotASymbol { name: *name }.raise()),
            None => psetf(vm, call, pairs),
        }
    }

    /// Gives each place the value of the next, and the last place that of the first. Returns NIL.
    #[lisp("ROTATEF")]
    fn rotatef(vm: &mut Vm, call: Call, forms: &[Value]) -> Result<Value> {
        let places = places(vm, call, forms.iter().copied())?;
        let last = places.first().map_or(Value::NIL, |first| first.reader);
        Ok(places.iter().rfold(shifted(vm, &places, last), |body, place| place.around(vm, body)))
    }

    /// Gives each place the value of the next argument, and returns the old value of the first.
    #[lisp("SHIFTF")]
    fn shiftf(
        vm: &mut Vm,
        call: Call,
        place: Value,
        second: Value,
        others: &[Value],
    ) -> Result<Value> {
        let forms = [&[place, second], others].concat();
        let places = places(vm, call, forms[..forms.len() - 1].iter().copied())?;
        let body = form!(
            vm,
            "(multiple-value-prog1 ,old ,shift)",
            old = places[0].reader,
            shift = shifted(vm, &places, forms[forms.len() - 1])
        );
        Ok(places.iter().rfold(body, |body, place| place.around(vm, body)))
    }

    /// Adds `delta`, or else 1, to the number in `place`, and returns the sum.
    #[lisp("INCF")]
    fn incf(vm: &mut Vm, call: Call, place: Value, delta: Option<Value>) -> Result<Value> {
        update(vm, call, place, sym::PLUS, delta)
    }

    /// Subtracts `delta`, or else 1, from the number in `place`, and returns the difference.
    #[lisp("DECF")]
    fn decf(vm: &mut Vm, call: Call, place: Value, delta: Option<Value>) -> Result<Value> {
        update(vm, call, place, sym::MINUS, delta)
    }

    /// Puts `item` at the front of the list in `place`, and returns the new list.
    #[lisp("PUSH")]
    fn push(vm: &mut Vm, call: Call, item: Value, place: Value) -> Result<Value> {
        extend(vm, call, item, place, "(cons ,item ,old)", &[])
    }

    /// Like `push`, unless `item` is in the list already. Takes the keywords of `adjoin`.
    #[lisp("PUSHNEW")]
    fn pushnew(
        vm: &mut Vm,
        call: Call,
        item: Value,
        place: Value,
        keywords: &[Value],
    ) -> Result<Value> {
        extend(vm, call, item, place, "(adjoin ,item ,old ,@keywords)", keywords)
    }

    /// Removes the first element of the list in `place`, and returns it.
    #[lisp("POP")]
    fn pop(vm: &mut Vm, call: Call, place: Value) -> Result<Value> {
        let (place, list) = (Place::located(vm, place, call.scope)?, vm.temporary("LIST"));
        let store = place.storing(vm, form!(vm, "(cdr ,list)", list));
        Ok(place.around(
            vm,
            form!(
                vm,
                "(let* ((,list ,old) ($first (car ,list))) ,store $first)",
                list,
                old = place.reader,
                store
            ),
        ))
    }
);

fn paired(forms: &[Value]) -> Result<&[[Value; 2]]> {
    match forms.as_chunks() {
        (pairs, []) => Ok(pairs),
        (_, odd) => Err(Fault::UnpairedAssignment { place: odd[0] }.raise()),
    }
}

fn places(vm: &mut Vm, call: Call, forms: impl Iterator<Item = Value>) -> Result<Vec<Place>> {
    forms.map(|form| Place::located(vm, form, call.scope)).collect()
}

fn writing_all(vm: &Vm, places: &[Place]) -> Value {
    form!(
        vm,
        "(progn ,@writers nil)",
        writers = vm.list_of(places.iter().map(|place| place.writer))
    )
}

/// Stores in each place what the next holds, and `last` in the last.
fn shifted(vm: &Vm, places: &[Place], last: Value) -> Value {
    let source = |index: usize| places.get(index + 1).map_or(last, |next| next.reader);
    places.iter().enumerate().rfold(writing_all(vm, places), |body, (index, place)| {
        place.receiving(vm, source(index), body)
    })
}

fn update(
    vm: &mut Vm,
    call: Call,
    place: Value,
    operator: Value,
    delta: Option<Value>,
) -> Result<Value> {
    let place = Place::located(vm, place, call.scope)?;
    let (old, delta) = (place.reader, delta.unwrap_or(Value::fixnum(1)));
    // The place is read last, because computing the delta may change it.
    let value = match delta.is_cons() {
        true => form!(vm, "(let (($delta ,delta)) (,operator ,old $delta))", operator, old, delta),
        false => form!(vm, "(,operator ,old ,delta)", operator, old, delta),
    };
    Ok(place.around(vm, place.storing(vm, value)))
}

/// The item is evaluated before the subforms of the place.
fn extend(
    vm: &mut Vm,
    call: Call,
    mut item: Value,
    place: Value,
    template: &'static str,
    keywords: &[Value],
) -> Result<Value> {
    let is_plain = place.is_symbol()
        && !matches!(compiler::macro_of(vm, place, call.scope, false)?, Some(Macro::Symbol(_)));
    let mut place = Place::located(vm, place, call.scope)?;
    if !is_plain {
        place.subforms.insert(0, item);
        item = vm.temporary("ITEM");
        place.temporaries.insert(0, item);
    }
    Ok(place.around(vm, place.storing(vm, form!(vm, template, item, old = place.reader, keywords))))
}
