//! The standard functions that have instructions of their own.

use super::Analyzer;
use crate::compiler::ir::{Expr, Node, Target, Test, VarId};
use crate::compiler::scope::{Namespace, Scope};
use crate::data::error::Result;
use crate::data::heap::{Flag, Handle, Value, sym};
use crate::data::objects::class::{Class, structure_class};
use crate::runtime::code::{Check, Op, Reg};

const CAR: Expr = Expr::Instruction(|dst, r| Op::Car { dst, a: r[0] });
const CDR: Expr = Expr::Instruction(|dst, r| Op::Cdr { dst, a: r[0] });
const CADR: Expr = Expr::Instruction(|dst, r| Op::Cadr { dst, a: r[0] });
const CADDR: Expr = Expr::Instruction(|dst, r| Op::Caddr { dst, a: r[0] });
const CONS: Expr = Expr::Instruction(|dst, r| Op::Cons { dst, a: r[0], b: r[1] });
const MEMBER: Expr = Expr::Instruction(|dst, r| Op::Member { dst, a: r[0], b: r[1] });
const NTHCDR: Expr = Expr::Instruction(|dst, r| Op::Nthcdr { dst, a: r[0], b: r[1] });
const FLOOR: fn(Reg, &[Reg]) -> Op = |dst, r| Op::Floor { dst, a: r[0], b: r[1] };
const TRUNCATE: fn(Reg, &[Reg]) -> Op = |dst, r| Op::Truncate { dst, a: r[0], b: r[1] };
const SET_CAR: Expr = Expr::Store(|r| Op::SetCar { a: r[1], b: r[0] });
const SET_CDR: Expr = Expr::Store(|r| Op::SetCdr { a: r[1], b: r[0] });

/// The functions that are exactly one node, by their name and number of arguments.
fn simple(name: &str, count: usize) -> Option<Expr> {
    Some(match (name, count) {
        ("NOT" | "NULL", 1) => Expr::Test(Test::Not),
        ("EQ", 2) => Expr::Test(Test::Eq),
        ("EQL", 2) => Expr::Test(Test::Eql),
        ("EQUAL", 2) => Expr::Test(Test::Equal),
        ("<", 2) => Expr::Test(Test::Less),
        (">", 2) => Expr::Test(Test::Greater),
        ("=", 2) => Expr::Test(Test::Same),
        ("CHAR=", 2) => Expr::Test(Test::SameChar),
        ("CONSP", 1) => Expr::Test(Test::Cons),
        ("SYMBOLP", 1) => Expr::Test(Test::Symbol),
        ("LISTP", 1) => Expr::Test(Test::Other(Check::List)),
        ("NUMBERP", 1) => Expr::Test(Test::Other(Check::Number)),
        ("INTEGERP", 1) => Expr::Test(Test::Other(Check::Integer)),
        ("STRINGP", 1) => Expr::Test(Test::Other(Check::String)),
        ("EVENP", 1) => Expr::Test(Test::Other(Check::Even)),
        ("ENDP", 1) => Expr::Test(Test::Other(Check::End)),
        ("+", 2) => Expr::Add,
        ("-", 2) => Expr::Subtract,
        ("*", 2) => Expr::Multiply,
        ("/", 2) => Expr::Instruction(|dst, r| Op::Divide { dst, a: r[0], b: r[1] }),
        ("-", 1) => Expr::Instruction(|dst, r| Op::Negate { dst, a: r[0] }),
        ("ABS", 1) => Expr::Instruction(|dst, r| Op::Abs { dst, a: r[0] }),
        ("MIN", 2) => Expr::Instruction(|dst, r| Op::Min { dst, a: r[0], b: r[1] }),
        ("MAX", 2) => Expr::Instruction(|dst, r| Op::Max { dst, a: r[0], b: r[1] }),
        ("MOD", 2) => Expr::Instruction(|dst, r| Op::Mod { dst, a: r[0], b: r[1] }),
        ("REM", 2) => Expr::Instruction(|dst, r| Op::Rem { dst, a: r[0], b: r[1] }),
        ("LOGAND", 2) => Expr::Instruction(|dst, r| Op::Logand { dst, a: r[0], b: r[1] }),
        ("LOGIOR", 2) => Expr::Instruction(|dst, r| Op::Logior { dst, a: r[0], b: r[1] }),
        ("LOGXOR", 2) => Expr::Instruction(|dst, r| Op::Logxor { dst, a: r[0], b: r[1] }),
        ("ASH", 2) => Expr::Instruction(|dst, r| Op::Ash { dst, a: r[0], b: r[1] }),
        ("CONS", 2) => CONS,
        ("RPLACA", 2) => Expr::Store(|r| Op::SetCar { a: r[0], b: r[1] }),
        ("RPLACD", 2) => Expr::Store(|r| Op::SetCdr { a: r[0], b: r[1] }),
        ("LIST", 2) => Expr::Instruction(|dst, r| Op::List2 { dst, a: r[0], b: r[1] }),
        ("LIST", 3) => Expr::Instruction(|dst, r| Op::List3 { dst, a: r[0], b: r[1], c: r[2] }),
        ("LIST", 1..) => Expr::List,
        ("%LIST-HEAD", 0) => Expr::Instruction(|dst, _| Op::ListHead { dst, copy: dst }),
        ("MEMBER", 2) => MEMBER,
        ("ASSOC", 2) => Expr::Instruction(|dst, r| Op::Assoc { dst, a: r[0], b: r[1] }),
        ("COUNT", 2) => Expr::Instruction(|dst, r| Op::Count { dst, a: r[0], b: r[1] }),
        ("GET", 2) => Expr::Instruction(|dst, r| Op::Get { dst, a: r[0], b: r[1] }),
        ("SYMBOL-NAME", 1) => {
            Expr::Instruction(|dst, r| Op::SymbolName { dst, a: r[0], takes_any: false })
        }
        ("STRING", 1) => {
            Expr::Instruction(|dst, r| Op::SymbolName { dst, a: r[0], takes_any: true })
        }
        ("ELT", 2) => Expr::Instruction(|dst, r| Op::Elt { dst, a: r[0], b: r[1] }),
        ("NTH", 2) => Expr::Instruction(|dst, r| Op::Nth { dst, a: r[0], b: r[1] }),
        ("NTHCDR", 2) => NTHCDR,
        ("%ADD-LAST", 2) => Expr::Instruction(|dst, r| Op::AddLast { dst, a: r[0], b: r[1] }),
        ("LENGTH", 1) => Expr::Instruction(|dst, r| Op::Length { dst, a: r[0] }),
        ("AREF", 2) => Expr::Instruction(|dst, r| Op::Aref { dst, a: r[0], b: r[1] }),
        ("SVREF", 2) => Expr::Instruction(|dst, r| Op::Svref { dst, a: r[0], b: r[1] }),
        ("(SETF SVREF)", 3) => Expr::Store(|r| Op::SetSvref { value: r[0], a: r[1], b: r[2] }),
        ("AREF", 3) => Expr::Instruction(|dst, r| Op::Aref2 { dst, a: r[0], b: r[1], c: r[2] }),
        ("(SETF AREF)", 3) => Expr::Store(|r| Op::SetAref { value: r[0], a: r[1], b: r[2] }),
        ("(SETF AREF)", 4) => {
            Expr::Store(|r| Op::SetAref2 { value: r[0], a: r[1], b: r[2], c: r[3] })
        }
        ("AREF", 4..) => Expr::OnRun(|dst, first, count| Op::ArefN { dst, first, count }),
        ("(SETF AREF)", 5..) => Expr::OnRun(|dst, first, count| Op::SetArefN { dst, first, count }),
        ("CHAR", 2) => {
            Expr::Instruction(|dst, r| Op::Char { dst, a: r[0], b: r[1], is_simple: false })
        }
        ("SCHAR", 2) => {
            Expr::Instruction(|dst, r| Op::Char { dst, a: r[0], b: r[1], is_simple: true })
        }
        ("APPLY", 2..) => Expr::Funcall { spreads: true },
        ("VALUES", _) => Expr::Values,
        _ => return None,
    })
}

/// The `a`s and `d`s of a name such as `CADR`, or of its equivalent.
pub fn list_path(name: &str) -> Option<&str> {
    const ORDINALS: [&str; 10] = [
        "FIRST", "SECOND", "THIRD", "FOURTH", "FIFTH", "SIXTH", "SEVENTH", "EIGHTH", "NINTH",
        "TENTH",
    ];
    match ORDINALS.iter().position(|ordinal| *ordinal == name) {
        Some(index) => Some(&"ADDDDDDDDD"[..=index]),
        None if name == "REST" => Some("D"),
        None => name
            .strip_prefix('C')?
            .strip_suffix('R')
            .filter(|path| !path.is_empty() && path.chars().all(|step| "AD".contains(step))),
    }
}

impl Analyzer<'_> {
    pub(super) fn primitive(
        &mut self,
        symbol: Value,
        arguments: &[Value],
        scope: Scope,
    ) -> Result<Option<Node>> {
        let cells = self.vm.cells_of(symbol);
        let name: &str = cells.name();
        if let Some(expr) = simple(name, arguments.len()) {
            return self.with_parts(expr, arguments, scope).map(Some);
        }
        if let (Some(path), [list]) = (list_path(name), arguments) {
            return self.list_access(path.to_owned(), *list, scope).map(Some);
        }
        let place = name.strip_prefix("(SETF ").and_then(|name| name.strip_suffix(')'));
        if let (Some(path), [value, list]) = (place.and_then(list_path), arguments) {
            let (value, list) = (self.form(*value, scope)?, self.form(*list, scope)?);
            return Ok(Some(self.node(
                if path.starts_with('A') { SET_CAR } else { SET_CDR },
                vec![value, self.follow(&path[1..], list)],
            )));
        }
        let (zero, one) = (Value::fixnum(0), Value::fixnum(1));
        Ok(Some(match (name, arguments) {
            ("FUNCALL", [function, others @ ..]) => self.funcall(*function, others, scope)?,
            ("%MAKE-STRUCTURE", [name, values @ ..]) => {
                let class = self.quoted_structure(*name);
                let Some(class) =
                    class.filter(|class| class.slot_names.borrow().len() == values.len())
                else {
                    return Ok(None);
                };
                self.assume(class.name.get(), Flag::AssumedDefinition);
                self.with_parts(Expr::NewInstance(class.value()), values, scope)?
            }
            ("TYPEP", [object, name])
                if let Some(class) = self.quoted_structure(*name)
                    && !self.vm.is_library_symbol(class.name.get()) =>
            {
                self.assume(class.name.get(), Flag::AssumedDefinition);
                self.with_parts(Expr::IsInstance(class.value()), &[*object], scope)?
            }
            ("1+", [number]) => self.with_parts(Expr::Add, &[*number, one], scope)?,
            ("1-", [number]) => self.with_parts(Expr::Subtract, &[*number, one], scope)?,
            ("ZEROP", [number]) => {
                self.with_parts(Expr::Test(Test::Same), &[*number, zero], scope)?
            }
            ("PLUSP", [number]) => {
                self.with_parts(Expr::Test(Test::Greater), &[*number, zero], scope)?
            }
            ("MINUSP", [number]) => {
                self.with_parts(Expr::Test(Test::Less), &[*number, zero], scope)?
            }
            ("ATOM", [_]) => self.negated(Test::Cons, arguments, scope)?,
            ("ODDP", [_]) => self.negated(Test::Other(Check::Even), arguments, scope)?,
            ("/=", [_, _]) => self.negated(Test::Same, arguments, scope)?,
            ("<=", [_, _]) => self.negated(Test::Greater, arguments, scope)?,
            (">=", [_, _]) => self.negated(Test::Less, arguments, scope)?,
            ("CHAR/=", [_, _]) => self.negated(Test::SameChar, arguments, scope)?,
            ("FLOOR", [_, _]) => {
                self.with_parts(Expr::FirstValue(self.native(symbol), FLOOR), arguments, scope)?
            }
            ("TRUNCATE", [_, _]) => {
                self.with_parts(Expr::FirstValue(self.native(symbol), TRUNCATE), arguments, scope)?
            }
            ("ADJOIN", [_, _]) => self.with_variables(arguments, scope, |this, ids| {
                let local = |index: usize| this.leaf(Expr::Local(ids[index]));
                let both = |expr| this.node(expr, vec![local(0), local(1)]);
                this.node(Expr::If, vec![both(MEMBER), local(1), both(CONS)])
            })?,
            ("ACONS", [key, value, list]) => {
                let pair = self.with_parts(CONS, &[*key, *value], scope)?;
                self.form(*list, scope).map(|list| self.node(CONS, vec![pair, list]))?
            }
            ("+" | "-" | "*" | "MIN" | "MAX" | "LOGAND" | "LOGIOR" | "LOGXOR", _)
                if (3..=16).contains(&arguments.len()) =>
            {
                self.fold(name, arguments, scope)?
            }
            ("LIST*", [items @ .., tail]) if items.len() < 16 && !items.is_empty() => {
                let (items, tail) = (self.forms(items, scope)?, self.form(*tail, scope)?);
                items.into_iter().rfold(tail, |rest, item| self.node(CONS, vec![item, rest]))
            }
            ("(SETF NTH)", [value, others @ ..]) if others.len() == 2 => {
                let parts =
                    vec![self.form(*value, scope)?, self.with_parts(NTHCDR, others, scope)?];
                self.node(SET_CAR, parts)
            }
            _ => return Ok(None),
        }))
    }

    /// The class of a form such as `'node`, if that names a structure.
    fn quoted_structure(&self, form: Value) -> Option<Handle<Class>> {
        let name = Some(form.nth(1)).filter(|name| form.car() == sym::QUOTE && name.is_symbol())?;
        structure_class(self.vm, name).ok()
    }

    /// Evaluates the arguments into variables, and then what `body` makes of those.
    fn with_variables(
        &mut self,
        arguments: &[Value],
        scope: Scope,
        body: impl FnOnce(&Self, &[VarId]) -> Node,
    ) -> Result<Node> {
        let mut parts = self.forms(arguments, scope)?;
        let ids: Vec<VarId> = parts.iter().map(|_| self.new_variable(Value::UNBOUND)).collect();
        parts.push(body(self, &ids));
        let targets = ids.into_iter().map(Target::Lexical).collect();
        Ok(self.node(Expr::Let { targets, is_parallel: true }, parts))
    }

    /// Combines the arguments two at a time. All are evaluated first, since a step can fail.
    fn fold(&mut self, name: &str, arguments: &[Value], scope: Scope) -> Result<Node> {
        self.with_variables(arguments, scope, |this, ids| {
            let local = |id: &VarId| this.leaf(Expr::Local(*id));
            let steps = ids[1..].iter().filter_map(|id| Some((simple(name, 2)?, local(id))));
            steps.fold(local(&ids[0]), |left, (expr, right)| this.node(expr, vec![left, right]))
        })
    }

    /// Joins a `(car (cdr x))` that a macro has made into one path.
    fn list_access(&mut self, mut path: String, mut list: Value, scope: Scope) -> Result<Node> {
        while list.car() == sym::CDR
            && list.cdr().is_cons()
            && list.skip(2).is_nil()
            && path.len() < 3
            && path.starts_with('A')
        {
            let is_changed = scope.find(sym::CDR, Namespace::Function).is_some()
                || self.vm.symbol(sym::CDR).has(Flag::Shadowed);
            if is_changed || self.is_instrumented || self.site_of(list).is_some() {
                break;
            }
            path.push('D');
            list = list.nth(1);
        }
        self.form(list, scope).map(|list| self.follow(&path, list))
    }

    fn negated(&mut self, test: Test, arguments: &[Value], scope: Scope) -> Result<Node> {
        self.with_parts(Expr::Test(test), arguments, scope)
            .map(|node| self.node(Expr::Test(Test::Not), vec![node]))
    }

    /// Takes the cars and cdrs of a path, from its last letter to its first.
    fn follow(&self, path: &str, list: Node) -> Node {
        let steps = [("ADD", CADDR), ("AD", CADR), ("A", CAR), ("D", CDR)];
        match steps
            .into_iter()
            .find_map(|(letters, expr)| Some((path.strip_suffix(letters)?, expr)))
        {
            Some((earlier, expr)) => self.follow(earlier, self.node(expr, vec![list])),
            None => list,
        }
    }
}
