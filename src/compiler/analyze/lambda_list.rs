//! Taking apart lambda lists, for the compiler and for macros.

use crate::data::error::{Error, Fault, Result};
use crate::data::heap::{ListEnd, Value, sym};
use crate::runtime::Vm;
use crate::runtime::code::Signature;

/// An optional, keyword or auxiliary parameter.
#[derive(Clone, Copy)]
pub struct Parameter {
    /// A symbol or, when destructuring, a pattern.
    pub variable: Value,
    pub default: Option<Value>,
    pub supplied: Option<Value>,
    /// NIL unless this is a keyword parameter.
    pub keyword: Value,
}

#[derive(Default)]
pub struct LambdaList {
    pub whole: Option<Value>,
    pub environment: Option<Value>,
    pub required: Vec<Value>,
    pub optional: Vec<Parameter>,
    pub rest: Option<Value>,
    pub keywords: Option<Vec<Parameter>>,
    pub allows_other_keywords: bool,
    pub auxiliary: Vec<Parameter>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Section {
    Required,
    Optional,
    Rest,
    Key,
    AfterKeys,
    Aux,
}

impl LambdaList {
    /// With `destructures`, this is the lambda list of a macro or a pattern inside one.
    pub fn parse(vm: &Vm, list: Value, destructures: bool) -> Result<LambdaList> {
        let malformed = |why: &'static str| Fault::BadLambdaList { list, why }.raise();
        let mut parsed = LambdaList::default();
        let tail = match list.measure() {
            (_, ListEnd::Proper) => None,
            (_, ListEnd::Dotted(tail)) if destructures => Some(tail),
            (0, _) => {
                return Err(malformed("it must be a list")
                    .with_hint("a function with no parameters has the empty list, ()"));
            }
            _ => return Err(malformed("it must be a proper list")),
        };
        let (mut items, mut section) = (list.items(), Section::Required);
        while let Some(item) = items.next() {
            let mut variable = || {
                items
                    .next()
                    .filter(|next| !is_marker(*next))
                    .ok_or_else(|| malformed("a variable must follow each & word"))
            };
            let next = match item {
                sym::AND_OPTIONAL => Section::Optional,
                sym::AND_REST | sym::AND_BODY => Section::Rest,
                sym::AND_KEY => Section::Key,
                sym::AND_ALLOW_OTHER_KEYS if section == Section::Key => Section::AfterKeys,
                sym::AND_AUX => Section::Aux,
                sym::AND_WHOLE | sym::AND_ENVIRONMENT if destructures => {
                    *(if item == sym::AND_WHOLE {
                        &mut parsed.whole
                    } else {
                        &mut parsed.environment
                    }) = Some(variable()?);
                    continue;
                }
                _ if is_marker(item) => Section::Required,
                _ => {
                    parsed
                        .add(vm, item, section)
                        .map_err(|error| error.at(vm.sources.site_of(item)))?;
                    continue;
                }
            };
            if next <= section {
                return Err(malformed(
                    "the order must be &optional, &rest, &key, &allow-other-keys, &aux",
                ));
            }
            section = next;
            match section {
                Section::Rest => parsed.rest = Some(variable()?),
                Section::Key => parsed.keywords = Some(Vec::new()),
                Section::AfterKeys => parsed.allows_other_keywords = true,
                _ => {}
            }
        }
        parsed.rest = parsed.rest.or(tail);
        Ok(parsed)
    }

    pub fn signature(&self) -> Signature {
        Signature {
            required: self.required.len(),
            optional: self.optional.len(),
            has_rest: self.rest.is_some(),
            keywords: self
                .keywords
                .as_ref()
                .map(|parameters| parameters.iter().map(|parameter| parameter.keyword).collect()),
            allows_other_keywords: self.allows_other_keywords,
        }
    }

    fn add(&mut self, vm: &Vm, item: Value, section: Section) -> Result<()> {
        match section {
            Section::Required => self.required.push(item),
            Section::Optional => self.optional.push(parameter(item, 3)?),
            Section::Aux => self.auxiliary.push(parameter(item, 2)?),
            Section::Key => {
                let mut key = parameter(item, 3)?;
                (key.keyword, key.variable) =
                    match (vm.name_of(key.variable), key.variable.to_vec().as_deref()) {
                        (Some(name), _) => (vm.keyword(name), key.variable),
                        (_, Ok([keyword, variable])) if keyword.is_symbol() => {
                            (*keyword, *variable)
                        }
                        _ => return Err(bad_parameter(item)),
                    };
                self.keywords.get_or_insert_default().push(key);
            }
            Section::Rest | Section::AfterKeys => {
                return Err(Fault::ParameterAfterRest { parameter: item }.raise());
            }
        }
        Ok(())
    }
}

fn is_marker(item: Value) -> bool {
    use sym::*;
    matches!(
        item,
        AND_OPTIONAL
            | AND_REST
            | AND_BODY
            | AND_KEY
            | AND_ALLOW_OTHER_KEYS
            | AND_AUX
            | AND_WHOLE
            | AND_ENVIRONMENT
    )
}

fn bad_parameter(item: Value) -> Error {
    Fault::BadParameter { parameter: item }.raise()
}

fn parameter(item: Value, most_parts: usize) -> Result<Parameter> {
    let parts =
        if item.is_cons() { item.to_vec().map_err(|_| bad_parameter(item))? } else { vec![item] };
    if parts.len() > most_parts {
        return Err(bad_parameter(item));
    }
    Ok(Parameter {
        variable: parts[0],
        default: parts.get(1).copied(),
        supplied: parts.get(2).copied(),
        keyword: Value::NIL,
    })
}
