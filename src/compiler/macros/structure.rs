//! `defstruct`.

use super::Call;
use super::{form, literal_value, macros, malformed, parts_of, quoted};
use crate::compiler::{LambdaList, Parameter};
use crate::data::error::{Fault, Result};
use crate::data::heap::{Value, sym};
use crate::runtime::Vm;
use crate::runtime::arguments::{FromValue, StringDesignator};

macros!(
    /// Defines a structure type, with a constructor, a predicate, a copier and an accessor for
    /// each slot. A slot is a name or `(name default)`.
    #[lisp("DEFSTRUCT")]
    fn defstruct(
        vm: &mut Vm,
        _call: Call,
        name_and_options: Value,
        slots: &[Value],
    ) -> Result<Value> {
        let mut structure = Structure::parse(vm, name_and_options)?;
        let documentation = slots.first().copied().filter(|first| first.as_string().is_some());
        structure.add_slots(vm, &slots[usize::from(documentation.is_some())..])?;
        structure.remember(vm);
        structure.definitions(vm, documentation)
    }
);

#[derive(Clone, Copy)]
struct Slot {
    /// Not a symbol for a place in a list or vector that holds a type's name or is padding.
    name: Value,
    default: Value,
    is_read_only: bool,
}

#[derive(Default)]
struct Structure {
    name: Value,
    /// Without one, a slot's name is its accessor.
    prefix: Option<String>,
    /// Each with its lambda list, or with `None` if it takes keywords.
    constructors: Vec<(Value, Option<Value>)>,
    copier: Value,
    predicate: Value,
    parent: Value,
    /// A form whose value is a function of an object and a stream.
    printer: Option<Value>,
    /// `list`, `vector` or `(vector type)`, or NIL for a real structure.
    representation: Value,
    /// Where a list or a vector holds the type's name.
    name_index: Option<usize>,
    slots: Vec<Slot>,
}

/// The slots that `remember` stored under a structure's name.
fn remembered_slots(vm: &Vm, name: Value) -> Option<Vec<Slot>> {
    let slot = |entry: Value| Slot {
        name: entry.car(),
        default: entry.nth(1),
        is_read_only: entry.nth(2).is_true(),
    };
    Some(vm.property(name, sym::STRUCTURE_SLOTS)?.cdr().items().map(slot).collect())
}

fn intern(vm: &Vm, name: &str) -> Value {
    vm.packages.intern(vm, name, vm.current_package())
}

impl Slot {
    fn parse(vm: &Vm, description: Value) -> Result<Slot> {
        let example = "slot-name or (slot-name default :type type :read-only t)";
        let parts = if description.is_symbol() {
            vec![description]
        } else {
            parts_of(vm, description, 1, usize::MAX, example)?
        };
        let options = parts.get(2..).unwrap_or_default();
        let is_option = |pair: &[Value]| {
            pair.len() == 2 && matches!(vm.keyword_name(pair[0]), Some("TYPE" | "READ-ONLY"))
        };
        if !parts[0].is_symbol() || !options.chunks(2).all(is_option) {
            return Err(malformed(vm, description, example));
        }
        let is_read_only = options
            .chunks(2)
            .any(|pair| vm.keyword_name(pair[0]) == Some("READ-ONLY") && pair[1].is_true());
        Ok(Slot {
            name: parts[0],
            default: parts.get(1).copied().unwrap_or_default(),
            is_read_only,
        })
    }

    fn unnamed(default: Value) -> Slot {
        Slot { name: Value::fixnum(0), default, is_read_only: true }
    }

    fn keyword(&self, vm: &Vm) -> Value {
        vm.keyword(vm.symbol(self.name).name())
    }

    fn is_called(&self, vm: &Vm, name: Value) -> bool {
        self.name.is_symbol() && vm.name_of(self.name) == vm.name_of(name)
    }
}

impl Structure {
    fn parse(vm: &mut Vm, name_and_options: Value) -> Result<Structure> {
        let name =
            if name_and_options.is_cons() { name_and_options.car() } else { name_and_options };
        let text = vm
            .name_of(name)
            .filter(|_| name.is_true())
            .ok_or_else(|| malformed(vm, name_and_options, "name or (name option ...)"))?
            .to_owned();
        let mut structure =
            Structure { name, prefix: Some(format!("{text}-")), ..Structure::default() };
        let (mut copier, mut predicate, mut has_constructor, mut is_named, mut offset) =
            (None, None, false, false, 0);
        let standard_constructor = |vm: &Vm| intern(vm, &format!("MAKE-{text}"));
        for option in name_and_options.cdr().to_vec()? {
            let parts = if option.is_cons() { option.to_vec()? } else { vec![option] };
            match (vm.keyword_name(parts[0]).unwrap_or_default(), &parts[1..]) {
                ("CONC-NAME", [] | [Value::NIL]) => structure.prefix = None,
                ("CONC-NAME", [prefix]) => {
                    structure.prefix = Some(StringDesignator::from_value(vm, *prefix)?.to_text())
                }
                ("CONSTRUCTOR", arguments @ ([] | [_] | [_, _])) => {
                    has_constructor = true;
                    let name =
                        arguments.first().copied().unwrap_or_else(|| standard_constructor(vm));
                    structure
                        .constructors
                        .extend(name.non_nil().map(|name| (name, arguments.get(1).copied())));
                }
                ("COPIER", arguments @ ([] | [_])) => copier = arguments.first().copied(),
                ("PREDICATE", arguments @ ([] | [_])) => predicate = arguments.first().copied(),
                ("INCLUDE", [parent, changes @ ..]) => structure.include(vm, *parent, changes)?,
                ("PRINT-FUNCTION" | "PRINT-OBJECT", []) => structure.printer = Some(Value::NIL),
                (kind @ ("PRINT-FUNCTION" | "PRINT-OBJECT"), [function]) => {
                    let function =
                        if function.car() == sym::FUNCTION { function.nth(1) } else { *function };
                    let template = if kind == "PRINT-FUNCTION" {
                        "(function (lambda ($object $stream)
                           (funcall (function ,function) $object $stream (%print-depth $stream))))"
                    } else {
                        "(function (lambda ($object $stream)
                           (funcall (function ,function) $object $stream)))"
                    };
                    structure.printer = Some(form!(vm, template, function));
                }
                ("TYPE", [representation]) => structure.representation = *representation,
                ("NAMED", []) => is_named = true,
                ("INITIAL-OFFSET", [count]) => offset = count.as_index().unwrap_or(0).min(1 << 16),
                _ => {
                    return Err(Fault::UnknownOption { option }
                        .raise()
                        .with_hint("the slots come after the name: (defstruct point x y)"));
                }
            }
        }
        if !has_constructor {
            structure.constructors.push((standard_constructor(vm), None));
        }
        if structure.representation.is_true() {
            structure.slots.extend((0..offset).map(|_| Slot::unnamed(Value::NIL)));
            structure.name_index = is_named.then_some(structure.slots.len());
            structure.slots.extend(is_named.then(|| Slot::unnamed(quoted(vm, name))));
        }
        structure.copier = copier.unwrap_or_else(|| intern(vm, &format!("COPY-{text}")));
        if is_named || structure.representation.is_nil() {
            structure.predicate = predicate.unwrap_or_else(|| intern(vm, &format!("{text}-P")));
        }
        Ok(structure)
    }

    fn include(&mut self, vm: &Vm, parent: Value, changes: &[Value]) -> Result<()> {
        let inherited = parent.is_symbol().then(|| remembered_slots(vm, parent)).flatten();
        self.slots = inherited.ok_or_else(|| Fault::UndefinedParent { parent }.raise())?;
        self.parent = parent;
        for change in changes {
            let new = Slot::parse(vm, *change)?;
            let old = self.slots.iter_mut().find(|slot| slot.is_called(vm, new.name));
            let old =
                old.ok_or_else(|| Fault::UnknownInheritedSlot { parent, slot: new.name }.raise())?;
            (old.default, old.is_read_only) = (new.default, old.is_read_only || new.is_read_only);
        }
        Ok(())
    }

    fn add_slots(&mut self, vm: &Vm, descriptions: &[Value]) -> Result<()> {
        for description in descriptions {
            let slot = Slot::parse(vm, *description)?;
            if self.slots.iter().any(|other| other.is_called(vm, slot.name)) {
                return Err(Fault::DuplicateSlot { slot: slot.name }.raise());
            }
            self.slots.push(slot);
        }
        Ok(())
    }

    /// Stores the slots at once, for a structure later in the same form that includes this one.
    fn remember(&self, vm: &Vm) {
        let slots = vm.list_of(
            self.slots
                .iter()
                .map(|slot| vm.list(&[slot.name, slot.default, slot.is_read_only.into()])),
        );
        vm.set_property(self.name, sym::STRUCTURE_SLOTS, vm.cons(self.name, slots));
    }

    fn accessor(&self, vm: &Vm, slot: &Slot) -> Value {
        let name = vm.symbol(slot.name).name();
        self.prefix.as_ref().map_or(slot.name, |prefix| intern(vm, &format!("{prefix}{name}")))
    }

    fn definitions(&self, vm: &Vm, documentation: Option<Value>) -> Result<Value> {
        let name = self.name;
        let mut forms = if self.representation.is_nil() {
            self.class_definitions(vm)
        } else {
            self.sequence_definitions(vm)
        };
        for (constructor, lambda_list) in &self.constructors {
            let (parameters, values) = match lambda_list {
                Some(lambda_list) => self.positional_parameters(vm, *lambda_list)?,
                None => self.keyword_parameters(vm),
            };
            let template = match vm.name_of(self.representation) {
                Some("NIL") => "(%make-structure ',name ,@values)",
                Some("LIST") => "(list ,@values)",
                Some(_) => "(vector ,@values)",
                None => "(coerce (list ,@values) ',representation)",
            };
            let body = form!(vm, template, name, values, representation = self.representation);
            forms.push(form!(
                vm,
                "(defun ,constructor ,parameters ,body)",
                constructor,
                parameters,
                body
            ));
            if lambda_list.is_none() && self.representation.is_nil() {
                let entry = |slot: &Slot| {
                    vm.cons(slot.keyword(vm), vm.list(literal_value(vm, slot.default).as_slice()))
                };
                let defaults = vm.list_of(self.slots.iter().map(entry));
                let template = "(%mark-constructor ',name ',constructor ',defaults)";
                forms.push(form!(vm, template, name, constructor, defaults));
            }
        }
        forms.extend(
            documentation.map(|text| {
                form!(vm, "(setf (documentation ',name 'structure) ,text)", name, text)
            }),
        );
        Ok(form!(vm, "(let () ,@forms ',name)", forms, name))
    }

    fn class_definitions(&self, vm: &Vm) -> Vec<Value> {
        let Structure { name, parent, predicate, copier, .. } = *self;
        let slots =
            vm.list_of(self.slots.iter().map(|slot| {
                vm.list(&[slot.name, self.accessor(vm, slot), slot.is_read_only.into()])
            }));
        let mut forms = vec![form!(
            vm,
            "(%define-structure ',name ',parent ',slots ',predicate)",
            name,
            parent,
            slots,
            predicate
        )];
        forms.extend(copier.non_nil().map(|copier| {
            form!(vm, "(defun ,copier ($old) (%copy-structure $old ',name))", copier, name)
        }));
        forms.extend(
            self.printer.map(|printer| {
                form!(vm, "(%set-structure-printer ',name ,printer)", name, printer)
            }),
        );
        forms
    }

    fn sequence_definitions(&self, vm: &Vm) -> Vec<Value> {
        let Structure { name, predicate, copier, .. } = *self;
        let is_list = vm.name_of(self.representation) == Some("LIST");
        let (object, mut forms) = (vm.temporary("OBJECT"), Vec::new());
        let place = |index: usize| {
            form!(
                vm,
                if is_list { "(nth ,index ,object)" } else { "(aref ,object ,index)" },
                object,
                index = Value::from(index)
            )
        };
        for (index, slot) in self.slots.iter().enumerate().filter(|(_, slot)| slot.name.is_symbol())
        {
            let (reader, place) = (self.accessor(vm, slot), place(index));
            forms.push(form!(vm, "(defun ,reader (,object) ,place)", reader, object, place));
            if !slot.is_read_only {
                forms.push(form!(
                    vm,
                    "(defun ,writer ($new ,object) (setf ,place $new))",
                    writer = vm.list(&[sym::SETF, reader]),
                    object,
                    place
                ));
            }
        }
        if let (Some(index), true) = (self.name_index, predicate.is_true()) {
            let template =
                "(defun ,predicate (,object) (%holds-name-p ,object ,is_list ,index ',name))";
            forms.push(form!(
                vm,
                template,
                predicate,
                object,
                is_list = Value::from(is_list),
                index = Value::from(index),
                name
            ));
        }
        forms.extend(copier.non_nil().map(|copier| {
            form!(vm, "(defun ,copier (,object) (copy-seq ,object))", copier, object)
        }));
        forms
    }

    /// The lambda list of a keyword constructor, and a form for each slot's value.
    fn keyword_parameters(&self, vm: &Vm) -> (Value, Vec<Value>) {
        let (mut parameters, mut values) = (vec![sym::AND_KEY], Vec::new());
        for slot in &self.slots {
            if !slot.name.is_symbol() {
                values.push(slot.default);
                continue;
            }
            let variable = vm.make_symbol(vm.symbol(slot.name).name().clone(), Value::NIL);
            parameters.push(vm.list(&[vm.list(&[slot.keyword(vm), variable]), slot.default]));
            values.push(variable);
        }
        (vm.list(&parameters), values)
    }

    /// Like `keyword_parameters`, for a constructor with its own lambda list.
    fn positional_parameters(&self, vm: &Vm, lambda_list: Value) -> Result<(Value, Vec<Value>)> {
        let list = LambdaList::parse(vm, lambda_list, false)?;
        let with_default = |parameter: &Parameter| {
            let slot = self.slots.iter().find(|slot| slot.is_called(vm, parameter.variable));
            let variable = parameter
                .keyword
                .non_nil()
                .map_or(parameter.variable, |keyword| vm.list(&[keyword, parameter.variable]));
            let default = parameter.default.or(slot.map(|slot| slot.default)).unwrap_or_default();
            vm.list_of([variable, default].into_iter().chain(parameter.supplied))
        };
        let mut parameters = list.required.clone();
        parameters
            .extend([sym::AND_OPTIONAL].into_iter().chain(list.optional.iter().map(with_default)));
        parameters.extend(list.rest.into_iter().flat_map(|rest| [sym::AND_REST, rest]));
        parameters.extend(list.keywords.iter().flat_map(|keywords| {
            [sym::AND_KEY].into_iter().chain(keywords.iter().map(with_default))
        }));
        parameters.extend(list.allows_other_keywords.then_some(sym::AND_ALLOW_OTHER_KEYS));
        parameters.push(sym::AND_AUX);
        parameters.extend(list.auxiliary.iter().map(|parameter| {
            vm.list(&[parameter.variable, parameter.default.unwrap_or_default()])
        }));

        let others =
            list.optional.iter().chain(list.keywords.iter().flatten()).chain(&list.auxiliary);
        let others =
            others.flat_map(|parameter| [Some(parameter.variable), parameter.supplied]).flatten();
        let variables: Vec<Value> =
            list.required.iter().copied().chain(list.rest).chain(others).collect();
        let value = |slot: &Slot| {
            variables
                .iter()
                .copied()
                .find(|variable| slot.is_called(vm, *variable))
                .unwrap_or(slot.default)
        };
        Ok((vm.list(&parameters), self.slots.iter().map(value).collect()))
    }
}
