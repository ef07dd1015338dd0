//! Chooses objects that between them show every difference among some types.

use dashu_int::IBig;
use dashu_ratio::RBig;
use rustc_hash::FxHashSet;

use super::arrays::{ArrayType, Dimensions};
use super::numbers::Range;
use super::{Predicates, expand, named_class, standard_name};
use crate::data::error::Result;
use crate::data::heap::{
    ElementType, Handle, MOST_NEGATIVE_FIXNUM, MOST_POSITIVE_FIXNUM, Shape, Value, sym,
};
use crate::data::number::{FloatFormat, Number};
use crate::data::objects::class::{Class, Metaclass};
use crate::data::objects::standard_classes::standard_classes;
use crate::runtime::Vm;

/// Ranks above this are not told apart.
const MOST_AXES: usize = 4096;

/// The classes that real objects below stand for. Any other gets a mock instance.
const COVERED: &str = "NUMBER COMPLEX REAL FLOAT RATIONAL RATIO INTEGER CHARACTER SYMBOL \
    SEQUENCE LIST CONS NULL \
                       ARRAY VECTOR STRING BIT-VECTOR";

/// Everything that some specifiers mention.
#[derive(Default)]
struct Landmarks {
    objects: Vec<Value>,
    limits: Vec<RBig>,
    /// The dimensions of arrays, with `None` for `*`.
    shapes: Vec<Vec<Option<usize>>>,
    classes: Vec<Handle<Class>>,
    cars: Vec<Value>,
    cdrs: Vec<Value>,
}

pub fn witnesses(vm: &mut Vm, specifiers: &[Value]) -> Result<Vec<Value>> {
    let mut landmarks = Landmarks::default();
    for specifier in specifiers {
        landmarks.note(vm, *specifier)?;
    }
    let mut found = vec![Value::NIL, Value::T, vm.temporary("WITNESS"), Value::builtin(0)];
    found.push(vm.make_symbol("WITNESS", vm.packages.keyword.value()));
    found.extend(characters(&landmarks.objects));
    found.extend(numbers(vm, std::mem::take(&mut landmarks.limits)));
    found.extend(arrays(vm, &landmarks.shapes));
    found.extend(instances(vm, &landmarks.classes));
    for car in distinct_witnesses(vm, &landmarks.cars)? {
        found.extend(
            distinct_witnesses(vm, &landmarks.cdrs)?.into_iter().map(|cdr| vm.cons(car, cdr)),
        );
    }
    found.extend(landmarks.objects);
    Ok(found)
}

/// One witness for each way in which an object can fit the specifiers.
fn distinct_witnesses(vm: &mut Vm, specifiers: &[Value]) -> Result<Vec<Value>> {
    if specifiers.is_empty() {
        return Ok(vec![Value::NIL]);
    }
    vm.poll()?;
    let (mut seen, mut distinct) = (FxHashSet::default(), Vec::new());
    for witness in witnesses(vm, specifiers)? {
        let cases =
            specifiers.iter().flat_map(|specifier| [(*specifier, false), (*specifier, true)]);
        let fits = cases
            .map(|(specifier, answer)| Predicates::Favouring(answer).test(vm, witness, specifier));
        if seen.insert(fits.collect::<Result<Vec<bool>>>()?) {
            distinct.push(witness);
        }
    }
    Ok(distinct)
}

impl Landmarks {
    fn note(&mut self, vm: &mut Vm, specifier: Value) -> Result<()> {
        vm.descend()?;
        let specifier = expand(vm, specifier)?;
        // A test of anything finds a specifier that is malformed.
        Predicates::Favouring(true).test(vm, Value::NIL, specifier)?;
        let Some(name) = standard_name(vm, specifier.car()).filter(|_| specifier.is_cons()) else {
            self.classes.extend(named_class(vm, specifier));
            return Ok(());
        };
        let parts = specifier.cdr();
        let given = |index: usize| parts.items().nth(index).filter(|part| *part != sym::TIMES);
        match name {
            "AND" | "OR" | "NOT" => parts.items().try_for_each(|part| self.note(vm, part))?,
            "COMPLEX" => given(0).into_iter().try_for_each(|part| self.note(vm, part))?,
            "MEMBER" | "EQL" => {
                self.objects.extend(parts.items());
                self.limits.extend(
                    parts
                        .items()
                        .filter_map(Value::as_number)
                        .map(|number| number.parts().0.to_rational()),
                );
            }
            "CONS" => {
                self.cars.extend(given(0));
                self.cdrs.extend(given(1));
            }
            _ => {
                let bounds = Range::parse(name, specifier)?
                    .into_iter()
                    .flat_map(|range| [range.lower, range.upper]);
                self.limits.extend(bounds.flatten().map(|bound| bound.limit.to_rational()));
                self.shapes.extend(
                    ArrayType::parse(vm, name, specifier)?
                        .and_then(|array| shape(array.dimensions)),
                );
            }
        }
        Ok(())
    }
}

fn shape(dimensions: Dimensions) -> Option<Vec<Option<usize>>> {
    match dimensions {
        Dimensions::Any => None,
        Dimensions::Rank(rank) => Some(vec![None; rank.min(MOST_AXES)]),
        Dimensions::Length(length) => Some(vec![Some(length)]),
        Dimensions::Each(list) => Some(list.items().map(Value::as_index).collect()),
    }
}

/// A standard character and another one, neither of them among `mentioned`.
fn characters(mentioned: &[Value]) -> impl Iterator<Item = Value> {
    [' '..='~', '\n'..='\n', '\u{80}'..=char::MAX]
        .into_iter()
        .filter_map(|range| range.map(Value::from).find(|character| !mentioned.contains(character)))
}

/// Numbers of every kind at, just below and just above each limit.
fn numbers(vm: &Vm, mut limits: Vec<RBig>) -> Vec<Value> {
    limits.extend([MOST_NEGATIVE_FIXNUM, 0, 1, MOST_POSITIVE_FIXNUM].map(RBig::from));
    limits.sort();
    limits.dedup();
    let gap = limits.windows(2).map(|pair| &pair[1] - &pair[0]).min().unwrap_or(RBig::ONE);
    let mut reals = Vec::new();
    for limit in &limits {
        reals.extend(
            [limit.floor() - IBig::ONE, limit.floor(), limit.floor() + IBig::ONE]
                .map(Number::Integer),
        );
        let margin = limit.clone() / RBig::from(1 << 20);
        // Of two different steps, at most one can land on an integer.
        let steps = [&gap / RBig::from(3), &gap / RBig::from(7)];
        let near =
            steps.iter().flat_map(|step| [limit - step, limit + step]).chain([limit.clone()]);
        for point in near.chain([limit - &margin, limit + &margin]) {
            let formats = [FloatFormat::Single, FloatFormat::Double, FloatFormat::Long];
            reals.extend(formats.into_iter().filter_map(|format| format.nearest(&point).ok()));
            reals.extend((!point.is_int()).then_some(Number::Ratio(point)));
        }
    }
    let mixed = reals
        .iter()
        .filter(|real| real.is_rational())
        .map(|real| Number::complex(real.clone(), Number::ONE));
    let complexes: Vec<Number> =
        reals.iter().map(|real| Number::complex(real.clone(), real.clone())).chain(mixed).collect();
    reals.into_iter().chain(complexes).map(|number| vm.number(number)).collect()
}

/// Arrays of each shape, and of each that two shapes have in common. They have no elements.
fn arrays(vm: &Vm, shapes: &[Vec<Option<usize>>]) -> Vec<Value> {
    let unmentioned = (1..)
        .find(|size| !shapes.iter().flatten().any(|dimension| *dimension == Some(*size)))
        .unwrap_or(0);
    let other_rank =
        (2..).find(|rank| !shapes.iter().any(|shape| shape.len() == *rank)).unwrap_or(0);
    let mut sizes = vec![vec![unmentioned], vec![unmentioned; other_rank]];
    for a in shapes {
        let merge = |b: &Vec<Option<usize>>| {
            a.iter().zip(b).map(|(a, b)| a.or(*b).unwrap_or(unmentioned)).collect()
        };
        sizes.extend(shapes.iter().filter(|b| b.len() == a.len()).map(merge));
    }
    let mut arrays = Vec::new();
    for element in [ElementType::Any, ElementType::Character, ElementType::Bit, ElementType::Byte] {
        let target = vm.blank_vector(element, 0).into();
        for (dimensions, adjustable) in sizes.iter().flat_map(|size| [(size, false), (size, true)])
        {
            arrays.push(
                vm.array(&Shape {
                    target,
                    displacement: None,
                    dimensions,
                    fill_pointer: None,
                    adjustable,
                })
                .into(),
            );
        }
    }
    arrays
}

/// A mock instance, with no slots, of each standard class and each class within one of `mentioned`.
fn instances(vm: &Vm, mentioned: &[Handle<Class>]) -> Vec<Value> {
    let mut classes: Vec<_> = standard_classes(vm).collect();
    if mentioned.iter().any(|class| class.metaclass != Metaclass::BuiltIn) {
        let is_relevant =
            |class: &Handle<Class>| mentioned.iter().any(|other| class.is_within(other.value()));
        classes.extend(vm.all_foreign::<Class>().into_iter().filter(is_relevant));
    }
    let is_covered = |name: &str| COVERED.split(' ').any(|covered| covered == name);
    classes.retain(|class| !standard_name(vm, class.name.get()).is_some_and(is_covered));
    classes.into_iter().map(|class| vm.instance(class.value(), &[])).collect()
}
