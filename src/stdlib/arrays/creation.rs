//! Making and adjusting arrays.

use super::RANK_LIMIT;
use crate::data::heap::{Array, ElementType, Elements, Shape};
use crate::stdlib::prelude::*;
use crate::stdlib::sequences::{Span, copy_elements, store_element};
use crate::stdlib::types::{element_specifier, is_subtype, upgraded_element_type};

/// One dimension, or a list of them.
pub struct Dimensions(Vec<usize>);

impl FromValue for Dimensions {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Dimensions> {
        let given = if value.is_list() { value.to_vec()? } else { vec![value] };
        if given.len() >= RANK_LIMIT {
            return Err(Fault::TooManyDimensions { limit: RANK_LIMIT }.raise());
        }
        let dimension = |size: Value| {
            usize::from_value(vm, size).map_err(|_| {
                let error = Fault::BadDimension { size }.raise();
                let is_quoted_name = value.is_cons() && size.is_symbol() && size.is_true();
                let hint = "nothing inside a quoted list is evaluated: write (list rows columns)";
                if is_quoted_name { error.with_hint(hint) } else { error }
                    .expecting(size, "(integer 0 *)")
            })
        };
        given.into_iter().map(dimension).collect::<Result<_>>().map(Dimensions)
    }
}

fn total_size(dimensions: &[usize]) -> usize {
    dimensions.iter().copied().fold(1, usize::saturating_mul)
}

fn blank_storage(vm: &Vm, element: ElementType, dimensions: &[usize]) -> Result<Array> {
    vm.reserve(total_size(dimensions), element.bytes())?;
    Ok(vm.blank_vector(element, total_size(dimensions)))
}

/// A simple array of NILs, null characters or zeros.
pub fn blank_array(vm: &Vm, element: ElementType, dimensions: &[usize]) -> Result<Array> {
    let target = blank_storage(vm, element, dimensions)?.into();
    Ok(build(
        vm,
        &Shape { target, displacement: None, dimensions, fill_pointer: None, adjustable: false },
    ))
}

/// A plain vector needs no header.
fn build(vm: &Vm, shape: &Shape) -> Array {
    let is_plain = shape.dimensions.len() == 1
        && !shape.adjustable
        && shape.fill_pointer.or(shape.displacement).is_none();
    shape.target.as_array().filter(|_| is_plain).unwrap_or_else(|| vm.array(shape))
}

pub fn checked_fill_pointer(given: Value, size: usize) -> Result<usize> {
    given.as_index().filter(|index| *index <= size).ok_or_else(|| {
        Fault::BadFillPointer { size, given }
            .raise()
            .expecting(given, format!("(integer 0 {size})"))
    })
}

fn fill_pointer_for(given: Option<Value>, dimensions: &[usize]) -> Result<Option<usize>> {
    match (given, dimensions) {
        (None, _) => Ok(None),
        (Some(Value::T), [size]) => Ok(Some(*size)),
        (Some(given), [size]) => checked_fill_pointer(given, *size).map(Some),
        _ => Err(Fault::FillPointerOnArray { rank: dimensions.len() }.raise()),
    }
}

/// Where a new or adjusted array gets its elements.
#[derive(Clone, Copy)]
enum Source {
    Blank,
    Element(Value),
    Contents(Value),
    Displaced(Array, usize),
}

impl Source {
    fn new(
        element: Option<Value>,
        contents: Option<Value>,
        target: OrNil<Array>,
        offset: Option<usize>,
    ) -> Result<Source> {
        match (element, contents, target.0) {
            (_, _, None) if offset.is_some_and(|offset| offset > 0) => {
                Err(Fault::OffsetWithoutDisplacement.raise())
            }
            (None, None, None) => Ok(Source::Blank),
            (Some(element), None, None) => Ok(Source::Element(element)),
            (None, Some(contents), None) => Ok(Source::Contents(contents)),
            (None, None, Some(target)) => Ok(Source::Displaced(target, offset.unwrap_or(0))),
            _ => Err(Fault::SeveralInitialContents.raise()),
        }
    }

    /// The array that holds the elements, and the displacement into it.
    fn storage(
        self,
        vm: &Vm,
        element: ElementType,
        dimensions: &[usize],
    ) -> Result<(Array, Option<usize>)> {
        if let Source::Displaced(target, offset) = self {
            check_displacement(vm, target, offset, element, total_size(dimensions))?;
            return Ok((target, Some(offset)));
        }
        let storage = blank_storage(vm, element, dimensions)?;
        match self {
            Source::Element(element) => Span::whole(storage.into())?.fill(element)?,
            Source::Contents(contents) => {
                store_contents(vm, storage.elements(), dimensions, contents)?
            }
            Source::Blank | Source::Displaced(..) => {}
        }
        Ok((storage, None))
    }
}

fn check_displacement(
    vm: &Vm,
    target: Array,
    offset: usize,
    element: ElementType,
    size: usize,
) -> Result<()> {
    if target.element_type() != element {
        return Err(Fault::WrongDisplacementType {
            element_type: element_specifier(vm, element),
            target: Value::from(target),
        }
        .raise());
    }
    if offset.saturating_add(size) > target.total_size() {
        return Err(Fault::DisplacementTooLarge { size, offset, room: target.total_size() }.raise());
    }
    Ok(())
}

/// Stores nested sequences, one level for each dimension.
fn store_contents(
    vm: &Vm,
    elements: Elements,
    dimensions: &[usize],
    contents: Value,
) -> Result<()> {
    let Some((&length, inner)) = dimensions.split_first() else {
        return store_element(elements, 0, contents);
    };
    let rows = Span::whole(contents)?;
    if rows.len() != length {
        return Err(
            Fault::WrongContentsLength { contents, given: rows.len(), dimension: length }.raise()
        );
    }
    if inner.len() > 1 {
        vm.descend()?;
    }
    let stride = total_size(inner);
    rows.items().enumerate().try_for_each(|(row, item)| {
        store_contents(vm, elements.slice(row * stride, usize::MAX), inner, item)
    })
}

/// Copies the elements whose subscripts are in both arrays.
fn copy_common(vm: &Vm, to: (Elements, &[usize]), from: (Elements, &[usize])) -> Result<()> {
    let ([to_rows, to_inner @ ..], [from_rows, from_inner @ ..]) = (to.1, from.1) else {
        return copy_elements(to.0, from.0);
    };
    if to_inner == from_inner || to.0.len().min(from.0.len()) == 0 {
        return copy_elements(to.0, from.0);
    }
    vm.descend()?;
    let (to_stride, from_stride) = (total_size(to_inner), total_size(from_inner));
    (0..*to_rows.min(from_rows)).try_for_each(|row| {
        let to_row = to.0.slice(row * to_stride, (row + 1) * to_stride);
        let from_row = from.0.slice(row * from_stride, (row + 1) * from_stride);
        copy_common(vm, (to_row, to_inner), (from_row, from_inner))
    })
}

/// CLISP has arrays of 16-bit and 32-bit integers, which start out as zeros and not as NILs.
fn starts_as_zeros(vm: &mut Vm, element_type: Value) -> Result<bool> {
    let small_integer = vm.list(&[vm.system_symbol("UNSIGNED-BYTE"), Value::fixnum(32)]);
    Ok(element_type.is_cons() && is_subtype(vm, element_type, small_integer)? == Some(true))
}

builtins!(
    /// Returns a simple vector of `objects`.
    #[lisp("VECTOR")]
    fn vector(vm: &mut Vm, objects: &[Value]) -> Result<Value> {
        Ok(vm.vector(objects))
    }

    /// Returns an array of `dimensions`, which is one size or a list of them. Its elements
    /// are NIL unless they are given.
    #[lisp("MAKE-ARRAY")]
    fn make_array(
        vm: &mut Vm,
        dimensions: Dimensions,
        #[key] initial_element: Option<Value>,
        #[key] initial_contents: Option<Value>,
        #[key] element_type: Option<Value>,
        #[key] adjustable: Option<bool>,
        #[key] fill_pointer: OrNil<Value>,
        #[key] displaced_to: OrNil<Array>,
        #[key] displaced_index_offset: Option<usize>,
    ) -> Result<Array> {
        let (dimensions, element_type) = (&dimensions.0[..], element_type.unwrap_or(Value::T));
        let element = if element_type == Value::T {
            ElementType::Any
        } else {
            upgraded_element_type(vm, element_type)?
        };
        let source = match Source::new(
            initial_element,
            initial_contents,
            displaced_to,
            displaced_index_offset,
        )? {
            Source::Blank if element == ElementType::Any && starts_as_zeros(vm, element_type)? => {
                Source::Element(Value::fixnum(0))
            }
            source => source,
        };
        let fill_pointer = fill_pointer_for(fill_pointer.0, dimensions)?;
        let (storage, displacement) = source.storage(vm, element, dimensions)?;
        let adjustable = adjustable == Some(true);
        Ok(build(
            vm,
            &Shape { target: storage.into(), displacement, dimensions, fill_pointer, adjustable },
        ))
    }

    /// Returns an array like `array` with new `dimensions`, keeping the elements that still
    /// fit. An adjustable array is changed in place.
    #[lisp("ADJUST-ARRAY")]
    fn adjust_array(
        vm: &mut Vm,
        array: Array,
        dimensions: Dimensions,
        #[key] initial_element: Option<Value>,
        #[key] initial_contents: Option<Value>,
        #[key] element_type: Option<Value>,
        #[key] fill_pointer: OrNil<Value>,
        #[key] displaced_to: OrNil<Array>,
        #[key] displaced_index_offset: Option<usize>,
    ) -> Result<Array> {
        let (dimensions, element, old) =
            (&dimensions.0[..], array.element_type(), Value::from(array));
        if dimensions.len() != array.rank() {
            return Err(Fault::RankChanged { array: old, rank: dimensions.len() }.raise());
        }
        if let Some(specifier) = element_type
            && upgraded_element_type(vm, specifier)? != element
        {
            return Err(Fault::ElementTypeChanged { array: old, specifier }.raise());
        }
        if fill_pointer.0.is_some() && array.fill_pointer().is_none() {
            return Err(Fault::NoFillPointerToAdjust { array: old }.raise());
        }
        let fill_pointer =
            fill_pointer_for(fill_pointer.0.or(array.fill_pointer().map(Value::from)), dimensions)?;
        let source =
            Source::new(initial_element, initial_contents, displaced_to, displaced_index_offset)?;
        let (storage, displacement) = source.storage(vm, element, dimensions)?;
        if let Source::Blank | Source::Element(_) = source {
            copy_common(
                vm,
                (storage.elements(), dimensions),
                (array.elements(), &array.dimensions().collect::<Vec<_>>()),
            )?;
        }
        let shape = Shape {
            target: storage.into(),
            displacement,
            dimensions,
            fill_pointer,
            adjustable: array.is_adjustable(),
        };
        if !shape.adjustable {
            return Ok(build(vm, &shape));
        }
        array.reshape(&shape).map(|()| array).ok_or_else(|| Fault::DisplacedToItself.raise())
    }
);
