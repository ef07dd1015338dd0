//! The syntax that starts with `#`.

use rustc_hash::FxHashSet;

use super::parser::{Open, Reader, Step};
use super::tokens;
use crate::data::error::{Error, Result, fault};
use crate::data::heap::{ElementType, Handle, Value, sym};
use crate::data::objects::package::Package;

/// What to do with the next form.
pub(super) enum Construct {
    Vector(Option<usize>),
    Array(Option<usize>),
    Complex,
    Structure,
    Pathname,
    Evaluate,
    Label(Value),
    /// The feature expression, which is read in the keyword package, of `#+` or `#-`.
    Condition {
        wanted: bool,
        package: Handle<Package>,
        suppression: usize,
    },
    Skip,
}

impl Reader<'_, '_> {
    pub(super) fn dispatch(&mut self, character: char, is_standard: bool) -> Result<Step> {
        let parsed = self.input.parse(self.vm, false, |text| {
            let argument = |digits: &str| {
                (!digits.is_empty())
                    .then(|| digits.parse().unwrap_or(usize::MAX >> 2).min(usize::MAX >> 2))
            };
            tokens::rest_of_dispatch(text)
                .map(|(rest, (digits, sub))| (rest, (argument(digits), sub)))
        })?;
        let (argument, sub) = parsed.ok_or_else(|| self.unfinished("# form"))?;
        let key = (character, sub.to_ascii_uppercase());
        match self
            .dialect
            .readtable
            .and_then(|readtable| readtable.dispatch.borrow().get(&key).copied())
        {
            Some(function) => {
                self.call_macro(function, &[sub.into(), argument.map_or(Value::NIL, Value::from)])
            }
            None if is_standard => self.standard_sharp(argument, sub),
            None => Err(self.undefined_dispatch(character, sub)),
        }
    }

    fn undefined_dispatch(&self, character: char, sub: char) -> Error {
        let error = match sub {
            '<' => fault!("READER-ERROR", "objects printed as #<...> cannot be read back in"),
            _ => fault!(
                "READER-ERROR",
                "{}{} is not Lisp syntax",
                character,
                sub.escape_debug().to_string()
            ),
        };
        self.mistake(if sub == ' ' {
            error.with_hint("a comment starts with a semicolon")
        } else {
            error
        })
    }

    pub(super) fn standard_sharp(&mut self, argument: Option<usize>, sub: char) -> Result<Step> {
        let is_suppressed = self.suppression > 0;
        let construct = match self.straightened(sub)?.to_ascii_uppercase() {
            '\'' => return Ok(Step::Begin(Open::Wrap(sym::FUNCTION))),
            '(' => {
                self.begin(Open::Sharp(Construct::Vector(argument)));
                return Ok(Step::Begin(Open::list(')')));
            }
            '|' => {
                return self
                    .input
                    .parse(self.vm, false, tokens::rest_of_block_comment)?
                    .map(|()| Step::Nothing)
                    .ok_or_else(|| self.unfinished("#| comment"));
            }
            '!' => {
                return self
                    .input
                    .parse(self.vm, true, |text| {
                        tokens::rest_of_line(text).map(|(rest, _)| (rest, ()))
                    })
                    .map(|_| Step::Nothing);
            }
            '\\' => return self.character().map(Step::Form),
            kind @ (':' | '*' | 'B' | 'O' | 'X' | 'R') => {
                let token = self.atom_text()?;
                let form = if is_suppressed {
                    Ok(Value::NIL)
                } else {
                    self.sharp_token(kind, argument, &token)
                };
                return form.map(Step::Form).map_err(|error| self.mistake(error));
            }
            sign @ ('+' | '-') => Construct::Condition {
                wanted: sign == '+',
                package: std::mem::replace(&mut self.package, self.vm.packages.keyword),
                suppression: std::mem::take(&mut self.suppression),
            },
            '=' if is_suppressed => return Ok(Step::Nothing),
            '#' if is_suppressed => return Ok(Step::Form(Value::NIL)),
            '=' => self.define_label(argument).map_err(|error| self.mistake(error))?,
            '#' => {
                let label = self.labels.iter().find(|(label, _)| Some(*label) == argument);
                return label.map(|(_, form)| Step::Form(*form)).ok_or_else(|| {
                    self.mistake(fault!("READER-ERROR", "this label has not been defined"))
                });
            }
            'A' => Construct::Array(argument),
            'C' => Construct::Complex,
            'S' => Construct::Structure,
            'P' => Construct::Pathname,
            '.' => Construct::Evaluate,
            other if is_suppressed && other != '<' && other != ')' && !tokens::is_space(other) => {
                return Ok(Step::Nothing);
            }
            _ => return Err(self.undefined_dispatch('#', sub)),
        };
        Ok(Step::Begin(Open::Sharp(construct)))
    }

    fn character(&mut self) -> Result<Value> {
        let dialect = self.dialect;
        let name = self.input.parse(self.vm, true, |text| {
            tokens::character_name(text, |character| dialect.ends_atom(character))
                .map(|(rest, name)| (rest, name.to_owned()))
        })?;
        let name = name.ok_or_else(|| self.unfinished("character"))?;
        match name.parse::<char>() {
            _ if self.suppression > 0 => Ok(Value::NIL),
            Ok(character) => Ok(character.into()),
            Err(_) => (self.vm.call_library("NAME-CHAR", &[self.vm.string(&name)])?.non_nil())
                .ok_or_else(|| {
                    self.mistake(fault!(
                        "READER-ERROR",
                        "there is no character with name \"{}\"",
                        name
                    ))
                }),
        }
    }

    fn sharp_token(&mut self, kind: char, argument: Option<usize>, token: &str) -> Result<Value> {
        let radix = match (kind, argument) {
            (':', _) => return self.uninterned(token),
            ('*', _) => {
                let bit = |digit: char| digit.to_digit(2).map(|bit| Value::from(bit as usize));
                let bits: Option<Vec<Value>> = token.chars().map(bit).collect();
                let bits = bits.ok_or_else(|| {
                    fault!("READER-ERROR", "only the digits 0 and 1 may follow #*")
                })?;
                return self.vector(ElementType::Bit, &bits, argument);
            }
            ('B', _) => 2,
            ('O', _) => 8,
            ('X', _) => 16,
            (_, Some(radix @ 2..=36)) => radix as u32,
            _ => {
                return Err(fault!(
                    "READER-ERROR",
                    "the radix between # and R must be from 2 to 36"
                ));
            }
        };
        let rational = self.number(token, radix)?.filter(|_| !token.contains('.'));
        rational.ok_or_else(|| {
            fault!("READER-ERROR", "{} is not a rational number in base {}", token, radix)
        })
    }

    /// A vector of `items`, with the last repeated up to `length`.
    fn vector(
        &self,
        element_type: ElementType,
        items: &[Value],
        length: Option<usize>,
    ) -> Result<Value> {
        let length = length.unwrap_or(items.len());
        if items.len() > length || (items.is_empty() && length > 0) {
            return Err(fault!(
                "READER-ERROR",
                "a vector of length {} cannot be made from {} elements",
                length,
                items.len()
            ));
        }
        self.vm.reserve(length, element_type.bytes())?;
        let vector = self.vm.blank_vector(element_type, length);
        for index in 0..length {
            vector.elements().set(index, items[index.min(items.len() - 1)]);
        }
        Ok(vector.into())
    }

    fn define_label(&mut self, argument: Option<usize>) -> Result<Construct> {
        let Some(label) =
            argument.filter(|label| self.labels.iter().all(|(other, _)| other != label))
        else {
            return Err(fault!("READER-ERROR", "a new label number must come between # and ="));
        };
        let placeholder = self.vm.temporary("LABEL");
        self.labels.push((label, placeholder));
        Ok(Construct::Label(placeholder))
    }

    pub(super) fn finish_sharp(&mut self, construct: Construct, form: Value) -> Result<Step> {
        Ok(Step::Form(match construct {
            Construct::Condition { wanted, package, suppression } => {
                (self.package, self.suppression) = (package, suppression);
                if self.has_feature(form)? == wanted {
                    return Ok(Step::Nothing);
                }
                self.suppression += 1;
                return Ok(Step::Begin(Open::Sharp(Construct::Skip)));
            }
            Construct::Skip => {
                self.suppression -= 1;
                return Ok(Step::Nothing);
            }
            _ if self.suppression > 0 => Value::NIL,
            Construct::Vector(length) => {
                let items = form
                    .to_vec()
                    .map_err(|_| fault!("READER-ERROR", "a vector cannot have a dot in it"))?;
                self.vector(ElementType::Any, &items, length)?
            }
            Construct::Array(rank) => {
                self.construct("%READ-ARRAY", &[rank.map_or(Value::NIL, Value::from), form])?
            }
            Construct::Structure => self.construct("%READ-STRUCTURE", &[form])?,
            Construct::Pathname => self.construct("PATHNAME", &[form])?,
            Construct::Complex => match form.to_vec().as_deref() {
                Ok(parts @ [_, _]) => self.construct("COMPLEX", parts)?,
                _ => {
                    return Err(fault!(
                        "READER-ERROR",
                        "#C must be followed by a list of two numbers, not {}",
                        form
                    ));
                }
            },
            Construct::Evaluate if self.vm.variable(sym::READ_EVAL).is_nil() => {
                return Err(fault!("READER-ERROR", "#. is not allowed while *READ-EVAL* is NIL"));
            }
            Construct::Evaluate => self.construct("EVAL", &[form])?,
            Construct::Label(placeholder) if form == placeholder => {
                return Err(fault!("READER-ERROR", "a label cannot stand for itself alone"));
            }
            Construct::Label(placeholder) => {
                self.labels
                    .iter_mut()
                    .filter(|(_, value)| *value == placeholder)
                    .for_each(|(_, value)| *value = form);
                tie(form, placeholder);
                form
            }
        }))
    }

    fn construct(&mut self, name: &str, arguments: &[Value]) -> Result<Value> {
        let function = self.vm.library_function(self.vm.system_symbol(name))?;
        self.vm.call_at(self.input.site(self.token_start), function, arguments)
    }

    fn has_feature(&self, expression: Value) -> Result<bool> {
        self.vm.check_depth()?;
        if expression.is_symbol() {
            return Ok(self.vm.variable(sym::FEATURES).to_vec()?.contains(&expression));
        }
        let parts = expression.to_vec().unwrap_or_default();
        let truths = parts
            .iter()
            .skip(1)
            .map(|part| self.has_feature(*part))
            .collect::<Result<Vec<bool>>>()?;
        match (self.vm.name_of(expression.car()), &truths[..]) {
            (Some("AND"), _) => Ok(!truths.contains(&false)),
            (Some("OR"), _) => Ok(truths.contains(&true)),
            (Some("NOT"), [truth]) => Ok(!truth),
            _ => Err(fault!("READER-ERROR", "{} is not a feature expression", expression)),
        }
    }
}

/// Makes every occurrence of `placeholder` inside `form` refer to `form` itself.
fn tie(form: Value, placeholder: Value) {
    let (mut pending, mut seen) = (vec![form], FxHashSet::default());
    while let Some(object) = pending.pop() {
        let mut tied = |part: Value| {
            if part.moves() && seen.insert(part) {
                pending.push(part);
            }
            if part == placeholder { form } else { part }
        };
        if let Some(cons) = object.as_cons() {
            cons.set_car(tied(cons.car()));
            cons.set_cdr(tied(cons.cdr()));
        } else if let Some(instance) = object.as_instance() {
            instance.slots.iter().for_each(|slot| slot.set(tied(slot.get())));
        } else if let Some(crate::data::heap::Elements::Any(elements)) =
            object.as_array().map(|array| array.elements())
        {
            elements.iter().for_each(|element| element.set(tied(element.get())));
        }
    }
}
