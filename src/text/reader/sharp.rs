//! The syntax that starts with `#`.

use super::parser::{Open, Reader, Step};
use crate::data::error::{Error, Fault, Result};
use crate::data::heap::{ElementType, Handle, Value, sym};
use crate::data::objects::package::Package;
use crate::text::tokens;

/// What to do with the next form.
pub(super) enum Construct {
    Vector(Option<usize>),
    Array(Option<usize>),
    Complex,
    Structure,
    Pathname,
    Evaluate,
    Label(usize),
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
            '<' => Fault::UnreadableObject.raise(),
            _ => Fault::UnknownDispatch { character, sub: sub.escape_debug().to_string() }.raise(),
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
                let form = argument.and_then(|number| self.labels?.refer(self.vm, number));
                return form
                    .map(Step::Form)
                    .ok_or_else(|| self.mistake(Fault::UndefinedLabel.raise()));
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
                .ok_or_else(|| self.mistake(Fault::UnknownCharacter { name }.raise())),
        }
    }

    fn sharp_token(&mut self, kind: char, argument: Option<usize>, token: &str) -> Result<Value> {
        let radix = match (kind, argument) {
            (':', _) => return self.uninterned(token),
            ('*', _) => {
                let bit = |digit: char| digit.to_digit(2).map(|bit| Value::from(bit as usize));
                let bits: Option<Vec<Value>> = token.chars().map(bit).collect();
                let bits = bits.ok_or_else(|| Fault::BadBit.raise())?;
                return self.vector(ElementType::Bit, &bits, argument);
            }
            ('B', _) => 2,
            ('O', _) => 8,
            ('X', _) => 16,
            (_, Some(radix @ 2..=36)) => radix as u32,
            _ => {
                return Err(Fault::BadRadix.raise());
            }
        };
        let rational = self.number(token, radix)?.filter(|_| !token.contains('.'));
        rational.ok_or_else(|| {
            Fault::NotRational { token: token.into(), radix: radix as usize }.raise()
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
            return Err(Fault::WrongVectorLength { length, given: items.len() }.raise());
        }
        self.vm.reserve(length, element_type.bytes())?;
        let vector = self.vm.blank_vector(element_type, length);
        for index in 0..length {
            vector.elements().set(index, items[index.min(items.len() - 1)]);
        }
        Ok(vector.into())
    }

    fn define_label(&mut self, argument: Option<usize>) -> Result<Construct> {
        let number = argument.filter(|number| self.labels().open(*number));
        number.map(Construct::Label).ok_or_else(|| Fault::BadLabel.raise())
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
                let items = form.to_vec().map_err(|_| Fault::DottedVector.raise())?;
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
                    return Err(Fault::BadComplex { form }.raise());
                }
            },
            Construct::Evaluate if self.vm.variable(sym::READ_EVAL).is_nil() => {
                return Err(Fault::ReadEvalDisabled.raise());
            }
            Construct::Evaluate => self.construct("EVAL", &[form])?,
            Construct::Label(number) => {
                self.labels().close(self.vm, number, form).map(|()| form)?
            }
        }))
    }

    fn construct(&mut self, name: &str, arguments: &[Value]) -> Result<Value> {
        let function = self.vm.library_function(self.vm.system_symbol(name))?;
        let site = self.input.site(self.token_start);
        self.calling_lisp(|vm, _, checkpoint| vm.call_from(checkpoint, site, function, arguments))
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
            _ => Err(Fault::BadFeature { expression }.raise()),
        }
    }
}
