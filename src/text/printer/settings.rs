//! The printer's variables, read once for each print.

use crate::data::error::{Fault, Result};
use crate::data::heap::{Value, sym};
use crate::data::number::FloatFormat;
use crate::runtime::Vm;

const LINE_LENGTH: usize = 79;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Case {
    Upper,
    Lower,
    Capitalized,
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub escape: bool,
    pub readably: bool,
    pub base: u32,
    pub radix: bool,
    pub case: Case,
    pub circle: bool,
    pub gensym: bool,
    pub array: bool,
    pub length: usize,
    pub level: usize,
    /// `None` if lines are not wrapped.
    pub margin: Option<usize>,
    pub float_format: FloatFormat,
    /// For an error report: the text stops soon after this many bytes, and no Lisp is called.
    pub brief: Option<usize>,
}

pub fn install(vm: &mut Vm) {
    for name in ["*PRINT-ARRAY*", "*PRINT-ESCAPE*", "*PRINT-GENSYM*", "*PRINT-PRETTY*"] {
        vm.define_variable(name, Value::T);
    }
    let unset = "*PRINT-CIRCLE* *PRINT-LENGTH* *PRINT-LEVEL* *PRINT-LINES* *PRINT-MISER-WIDTH* \
                 *PRINT-PPRINT-DISPATCH* *PRINT-RADIX* *PRINT-READABLY* *PRINT-RIGHT-MARGIN*";
    for name in unset.split(' ') {
        vm.define_variable(name, Value::NIL);
    }
    vm.define_variable("*PRINT-BASE*", Value::fixnum(10));
    vm.define_variable("*PRINT-CASE*", vm.keyword("UPCASE"));
}

impl Settings {
    /// The variables' settings. `escape` is true for `prin1`, false for `princ` and `None` for
    /// `write`.
    #[inline]
    pub fn current(vm: &Vm, escape: Option<bool>) -> Result<Settings> {
        let is_set = |variable| vm.variable(variable).is_true();
        let readably = is_set(sym::PRINT_READABLY) && escape != Some(false);
        let count = |variable| match vm.variable(variable) {
            value if value.is_nil() || value.is_integer() && !value.is_fixnum() => Ok(None),
            value => value
                .as_index()
                .map(Some)
                .ok_or_else(|| reset(vm, variable, Value::NIL, "(or null (integer 0 *))")),
        };
        let limit = |variable| {
            count(variable).map(|limit| limit.filter(|_| !readably).unwrap_or(usize::MAX))
        };
        Ok(Settings {
            escape: readably || escape.unwrap_or_else(|| is_set(sym::PRINT_ESCAPE)),
            readably,
            base: match vm.variable(sym::PRINT_BASE).as_index() {
                Some(base @ 2..=36) => base as u32,
                _ => return Err(reset(vm, sym::PRINT_BASE, Value::fixnum(10), "(integer 2 36)")),
            },
            radix: readably || is_set(sym::PRINT_RADIX),
            case: match vm.name_of(vm.variable(sym::PRINT_CASE)) {
                Some("UPCASE") => Case::Upper,
                Some("DOWNCASE") => Case::Lower,
                Some("CAPITALIZE") => Case::Capitalized,
                _ => {
                    return Err(reset(
                        vm,
                        sym::PRINT_CASE,
                        vm.keyword("UPCASE"),
                        "(member :upcase :downcase :capitalize)",
                    ));
                }
            },
            circle: readably || is_set(sym::PRINT_CIRCLE),
            gensym: readably || is_set(sym::PRINT_GENSYM),
            array: readably || is_set(sym::PRINT_ARRAY),
            length: limit(sym::PRINT_LENGTH)?,
            level: limit(sym::PRINT_LEVEL)?,
            margin: Some(count(sym::PRINT_RIGHT_MARGIN)?.unwrap_or(LINE_LENGTH))
                .filter(|_| is_set(sym::PRINT_PRETTY)),
            float_format: match vm.variable(sym::READ_DEFAULT_FLOAT_FORMAT) {
                sym::DOUBLE_FLOAT => FloatFormat::Double,
                sym::LONG_FLOAT => FloatFormat::Long,
                _ => FloatFormat::Single,
            },
            brief: None,
        })
    }

    pub fn brief(most_characters: usize) -> Settings {
        Settings {
            escape: true,
            readably: false,
            base: 10,
            radix: false,
            case: Case::Upper,
            circle: false,
            gensym: true,
            array: true,
            length: usize::MAX,
            level: usize::MAX,
            margin: None,
            float_format: FloatFormat::Single,
            brief: Some(most_characters.saturating_mul(char::MAX.len_utf8())),
        }
    }
}

/// A bad setting is put right as well as reported, or nothing could ever be printed again.
#[cold]
fn reset(
    vm: &Vm,
    variable: Value,
    standard: Value,
    expected: &'static str,
) -> crate::data::error::Error {
    let bad = vm.symbol(variable).value.replace(standard).bound().unwrap_or_default();
    Fault::BadPrinterVariable { variable, value: bad, expected: expected.to_uppercase(), standard }
        .raise()
        .expecting(bad, expected)
}
