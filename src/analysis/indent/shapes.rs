//! How each operator's form is laid out. The columns are those that Emacs gives Common Lisp.

use rustc_hash::FxHashMap;

use crate::text::syntax::{Definition, DefinitionKind, SyntaxNode};

/// What the form around a list makes of it.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Its own operator decides.
    Form,
    Data,
    Parameters,
    /// A test or a name, and then whatever goes with it.
    Clause,
    Clauses,
    /// A clause that starts with keys, as in `case`.
    Choice,
    /// A name, parameters and a body, as in `flet`.
    Definition,
    Definitions,
    /// The `(item list)` of `dolist`.
    Stepping,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// Each argument goes under the one before.
    Call,
    /// Each element goes under the first.
    Aligned(Role),
    Parameters,
    /// Each header has its own offset from the parenthesis, and the first of the rest has `body`.
    Block {
        headers: &'static [Header],
        body: usize,
        rest: Role,
    },
    /// Tags stand out from the forms, which are at `body`.
    Tagged {
        headers: &'static [Header],
        body: usize,
    },
    Loop,
}

/// With no offset, it is placed as an argument is.
pub type Header = (Option<usize>, Role);

const NAME: Header = (Some(4), Role::Form);
const PARAMETERS: Header = (Some(4), Role::Parameters);

const fn block(headers: &'static [Header]) -> Shape {
    Shape::Block { headers, body: 2, rest: Role::Form }
}

const fn clauses(headers: &'static [Header], rest: Role) -> Shape {
    Shape::Block { headers, body: 2, rest }
}

/// The shape of a list whose first element is not a symbol, or is not an operator there.
pub fn of_role(role: Role) -> Shape {
    match role {
        Role::Form => Shape::Call,
        Role::Data => Shape::Aligned(Role::Data),
        Role::Parameters => Shape::Parameters,
        Role::Clause | Role::Choice => Shape::Block { headers: &[], body: 1, rest: Role::Form },
        Role::Clauses => Shape::Aligned(Role::Clause),
        Role::Definition => block(&[PARAMETERS]),
        Role::Definitions => Shape::Aligned(Role::Definition),
        Role::Stepping => {
            Shape::Block { headers: &[(Some(2), Role::Form)], body: 1, rest: Role::Form }
        }
    }
}

/// `name` is in lower case, and has no package.
pub fn of_operator(name: &str) -> Option<Shape> {
    Some(match name {
        "progn" | "return" | "ignore-errors" | "with-standard-io-syntax" => block(&[]),
        "block"
        | "catch"
        | "eval-when"
        | "locally"
        | "multiple-value-call"
        | "multiple-value-prog1"
        | "multiple-value-setq"
        | "prog1"
        | "throw"
        | "unless"
        | "when"
        | "while"
        | "defpackage"
        | "with-output-to-string" => block(&[NAME]),
        "defvar" | "defparameter" | "defconstant" => block(&[NAME, (Some(2), Role::Form)]),
        "if" => Shape::Call,
        "%named-lambda" => block(&[NAME, PARAMETERS]),
        "prog2" | "progv" => block(&[NAME, NAME]),
        "return-from" => block(&[(None, Role::Form)]),
        "unwind-protect" => block(&[(Some(5), Role::Form)]),
        "let" | "let*" | "symbol-macrolet" | "handler-bind" | "restart-bind" => {
            block(&[(Some(4), Role::Clauses)])
        }
        "flet" | "labels" | "macrolet" => block(&[(Some(4), Role::Definitions)]),
        "dolist" | "dotimes" => block(&[(Some(4), Role::Stepping)]),
        "print-unreadable-object" => block(&[(Some(4), Role::Clause)]),
        "destructuring-bind"
        | "multiple-value-bind"
        | "%receive"
        | "with-condition-restarts"
        | "with-slots"
        | "with-accessors" => block(&[(Some(6), Role::Clause), NAME]),
        "lambda" | "%implicit-lambda" => {
            block(&[PARAMETERS, (Some(2), Role::Form), (Some(2), Role::Form)])
        }
        ":method" => block(&[PARAMETERS]),
        "cond" => clauses(&[], Role::Clause),
        "case" | "ccase" | "ecase" | "typecase" | "ctypecase" | "etypecase" | "defstruct" => {
            clauses(&[NAME], Role::Choice)
        }
        "handler-case" | "restart-case" => clauses(&[NAME], Role::Definition),
        "defclass" | "define-condition" => {
            clauses(&[(Some(6), Role::Form), NAME, (Some(2), Role::Clauses)], Role::Clause)
        }
        "defsetf" => block(&[NAME, PARAMETERS, NAME]),
        "do" | "do*" => {
            Shape::Tagged { headers: &[(None, Role::Clauses), (None, Role::Clause)], body: 2 }
        }
        "prog" | "prog*" => Shape::Tagged { headers: &[PARAMETERS], body: 3 },
        "tagbody" => Shape::Tagged { headers: &[], body: 3 },
        "loop" => Shape::Loop,
        _ if name.starts_with("def") => block(&[NAME, PARAMETERS]),
        _ if ["with-", "without-", "do-"]
            .iter()
            .any(|prefix| name.trim_start_matches('%').starts_with(prefix)) =>
        {
            block(&[PARAMETERS])
        }
        _ => return None,
    })
}

/// A method with a qualifier, such as `:after`, has one more header.
pub const QUALIFIED_METHOD: Shape = block(&[NAME, NAME, PARAMETERS]);

/// The macros that a text defines with `&body`, which says that they are laid out as blocks.
pub fn of_macros(root: &SyntaxNode) -> FxHashMap<String, Shape> {
    const HEADERS: &[Header] = &[NAME; 8];
    let shape = |definition: Definition| {
        let count = definition.lambda_list()?.elements().position(|word| word.is("&body"))?;
        Some((definition.name, block(HEADERS.get(..count)?)))
    };
    let macros = root.definitions().filter(|definition| definition.kind == DefinitionKind::Macro);
    macros.filter_map(shape).collect()
}

pub fn is_wrapper(name: &str) -> bool {
    ["progn", "when", "unless", "eval-when", "let", "let*", "flet", "labels", "macrolet"]
        .contains(&name)
}
