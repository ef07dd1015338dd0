//! Hints for what a student carries over from other languages.

use crate::analysis::advice::Advice;
use crate::data::error::TypeName;
use crate::data::heap::Value;
use crate::runtime::Vm;
use crate::text::syntax::SyntaxNode;

/// Names from Scheme, Python and the C family, and what Common Lisp has instead.
const OPERATORS: &[(&[&str], &str)] = &[
    (&["=="], "= for numbers, or EQUAL for anything"),
    (&["!=", "<>"], "/= for numbers, or (not (equal ...)) for anything"),
    (&["&&"], "AND"),
    (&["%", "modulo"], "MOD"),
    (&["^", "pow"], "EXPT"),
    (&["+=", "++"], "INCF"),
    (&["-=", "--"], "DECF"),
    (&["=<"], "<="),
    (&["=>"], ">="),
    (&["define", "def", "defn"], "DEFUN for a function, and DEFPARAMETER for a variable"),
    (&["set!"], "SETF"),
    (&["begin"], "PROGN"),
    (&["display", "println"], "PRINC or FORMAT"),
    (&["len"], "LENGTH"),
    (&["null?", "empty?"], "NULL"),
    (&["pair?"], "CONSP"),
    (&["eq?"], "EQ"),
    (&["while"], "(loop while TEST do ...)"),
    (&["for"], "DOLIST, DOTIMES or (loop for ...)"),
    (&["else", "elif"], "COND, with T as the test of its last clause"),
];

pub fn for_operator(name: &str) -> Option<String> {
    let (_, ours) = OPERATORS.iter().find(|(theirs, _)| theirs.contains(&name))?;
    Some(format!("in Common Lisp, use {ours}"))
}

/// For a variable with no value, on a `line` of source.
pub fn for_word(name: &str, line: &str) -> Option<&'static str> {
    Some(match name {
        _ if line.trim_start().starts_with("//") => "in Lisp, a comment starts with a semicolon",
        _ if name.starts_with('[') => "Lisp has no square brackets: write (list ...) or '(...)",
        "true" | "else" => "in Lisp, write T for true, and for the test of the last COND clause",
        "false" => "in Lisp, write NIL for false",
        _ => return None,
    })
}

/// For a name such as `n-1`, in which a variable is joined to a number or to another variable.
pub fn for_arithmetic(name: &str, is_variable: impl Fn(&str) -> bool) -> Option<String> {
    name.match_indices(['+', '-', '*', '/']).find_map(|(at, operator)| {
        let (left, right) = (&name[..at], &name[at + 1..]);
        let is_operand = |word: &str| is_variable(word) || word.parse::<u32>().is_ok();
        let operands = match left {
            "" if operator == "-" && is_variable(right) => right.to_owned(),
            _ if is_operand(left) && is_operand(right) => format!("{left} {right}"),
            _ => return None,
        };
        Some(format!("{} is read as one name; write ({operator} {operands})", name.to_uppercase()))
    })
}

/// For a type error that comes of expecting another language's operator or order of arguments.
pub fn for_argument(vm: &Vm, operator: Value, datum: Value, expected: &TypeName) -> Option<String> {
    let is_data = datum.is_cons() || datum.as_string().is_some();
    let hint = match vm.name_of(operator)? {
        "=" | "/=" if is_data || (datum.is_symbol() && datum != Value::NIL) => {
            "= compares only numbers; EQUAL compares symbols, strings and lists"
        }
        "APPEND" if expected.0 == "list" => {
            "APPEND joins lists; for one element use CONS, or wrap it as (list element)"
        }
        "NTH" if datum.is_cons() => "the index comes first: (nth index list)",
        "AREF" if datum.is_cons() && expected.0 == "array" => {
            "for an element of a list, use (nth index list)"
        }
        _ => return None,
    };
    Some(hint.to_owned())
}

pub fn for_macro_as_function(name: &str) -> String {
    match name {
        "AND" => "to ask whether all of a list are true, write (every #'identity list)".to_owned(),
        "OR" => "to ask whether any of a list is true, write (some #'identity list)".to_owned(),
        _ => format!("pass a function that uses it: (lambda (x) ({} ...))", name.to_lowercase()),
    }
}

/// For a Windows path that is written in a string as it is elsewhere.
pub fn for_backslashes(form: &SyntaxNode) -> Option<Advice> {
    let is_path = |form: &SyntaxNode| {
        form.text().starts_with('"') && form.text().replace(r"\\", "").contains('\\')
    };
    let path = form
        .elements()
        .chain(form.element(1).iter().flat_map(SyntaxNode::elements))
        .find(is_path)?;
    let hint = "in a string, a backslash only escapes the next character; write / between folders";
    Some(path.advise(hint, path.replaced(path.text().replace(r"\\", "/").replace('\\', "/"))))
}
