//! The special forms, and the few macros that the compiler handles itself.

use super::{Analyzer, Use};
use crate::compiler::ir::{Expr, Node, Stride, Target, VarId};
use crate::compiler::macros::{form, quoted};
use crate::compiler::scope::{Binding, Namespace, Scope};
use crate::compiler::{Macro, macro_of};
use crate::data::body::Body;
use crate::data::error::Arity;
use crate::data::error::{Fault, Result};
use crate::data::heap::{Flag, Value, sym};
use crate::data::source::Site;
use crate::runtime::function::Kind;

fn arity_of(operator: Value) -> Arity {
    let (least, most) = match operator {
        sym::QUOTE | sym::FUNCTION | sym::GO => (1, 1),
        sym::IF => (2, 3),
        sym::RETURN_FROM | sym::LOAD_TIME_VALUE => (1, 2),
        sym::THE | sym::THROW => (2, 2),
        sym::PROGV => (2, usize::MAX),
        _ => (1, usize::MAX),
    };
    Arity { least, most }
}

impl Analyzer<'_> {
    /// `None` if the form is not one of these.
    pub(super) fn special_form(
        &mut self,
        form: Value,
        arguments: &[Value],
        scope: Scope,
    ) -> Result<Option<Node>> {
        let operator = form.car();
        let is_standard = operator.is_symbol()
            && (!self.vm.symbol(operator).has(Flag::Shadowed) || self.is_library);
        Ok(Some(match (operator, arguments) {
            (sym::QUOTE, [object]) => self.constant(*object),
            (sym::FUNCTION, [function]) => self.function(*function, scope)?,
            (sym::PROGN, forms) => self.progn(forms, scope)?,
            (sym::IF, [test, then]) => {
                self.with_parts(Expr::If, &[*test, *then, Value::NIL], scope)?
            }
            (sym::IF, [_, _, _]) => self.with_parts(Expr::If, arguments, scope)?,
            (sym::THE, [_, value]) => self.form(*value, scope)?,
            (sym::SETQ, pairs) => self.setq(pairs, scope)?,
            (sym::LET | sym::LET_STAR, [bindings, body @ ..]) => {
                self.let_form(form, *bindings, body, scope)?
            }
            (sym::FLET | sym::LABELS, [definitions, body @ ..]) => {
                self.local_functions(*definitions, body, operator == sym::LABELS, scope)?
            }
            (sym::MACROLET, [definitions, body @ ..]) => {
                self.macrolet(*definitions, body, scope)?
            }
            (sym::SYMBOL_MACROLET, [definitions, body @ ..]) => {
                self.symbol_macrolet(*definitions, body, scope)?
            }
            (sym::LOCALLY, body) => self.body(&Body::parse(body, false), scope)?,
            (sym::BLOCK, [name, body @ ..]) => self.block(*name, body, scope)?,
            (sym::RETURN_FROM, [name] | [name, _]) => {
                self.return_from(*name, &arguments[1..], scope)?
            }
            (sym::TAGBODY, statements) => self.tagbody(statements, scope)?,
            (sym::GO, [tag]) => self.go(*tag, scope)?,
            (sym::CATCH, [_, body @ ..]) => {
                self.with_body(Expr::Catch, &arguments[..1], body, scope)?
            }
            (sym::THROW, [_, _]) => {
                self.with_parts(Expr::Throw { is_lexical: false }, arguments, scope)?
            }
            (sym::PROGV, [_, _, body @ ..]) => {
                self.with_body(Expr::Progv, &arguments[..2], body, scope)?
            }
            (sym::UNWIND_PROTECT, [protected, cleanup @ ..]) => {
                self.unwind_protect(*protected, cleanup, scope)?
            }
            (sym::MULTIPLE_VALUE_PROG1, [_, others @ ..]) => {
                let keep = self.keep_values();
                self.with_body(keep, &arguments[..1], others, scope)?
            }
            (sym::MULTIPLE_VALUE_CALL, [function, producers @ ..]) => {
                let lists = self.vm.list_of(
                    producers.iter().map(|producer| self.vm.list(&[sym::LIST_VALUES, *producer])),
                );
                self.form(
                    form!(
                        self.vm,
                        "(apply ,function (append ,@lists))",
                        function = *function,
                        lists
                    ),
                    scope,
                )?
            }
            (sym::EVAL_WHEN, [situations, body @ ..]) => {
                let runs = crate::compiler::expand::runs_now(self.vm, *situations)?;
                self.progn(if runs { body } else { &[] }, scope)?
            }
            (sym::LOAD_TIME_VALUE, [value] | [value, _]) => self.load_time_value(form, *value)?,
            (sym::IF, [_, _, _, ..]) => {
                let error = Fault::TooManyBranches { parts: arguments.len() }.raise();
                return Err(error.with_hint(
                    "to do several things in one branch, wrap them in \
                    (progn ...), or use WHEN or COND",
                ));
            }
            _ if sym::is_special_operator(operator) => {
                return arity_of(operator).check(arguments.len()).map(|()| None);
            }
            (sym::DECLARE, _) => {
                return Err(Fault::MisplacedDeclaration.raise());
            }

            (sym::OR, [_, _, ..]) if is_standard => self.with_parts(Expr::Or, arguments, scope)?,
            (sym::AND, [tests @ .., last]) if is_standard && tests.len() < 1000 => {
                let (tests, last) = (self.forms(tests, scope)?, self.form(*last, scope)?);
                tests.into_iter().rfold(last, |then, test| {
                    self.node(Expr::If, vec![test, then, self.constant(Value::NIL)])
                })
            }
            (sym::LATER, [form]) if self.is_for_code => {
                self.put_off(form!(self.vm, "(progn ,form)", form = *form), scope)?
            }
            (sym::LATER, [form]) => self.form(*form, scope)?,
            (sym::UNSET, []) => self.leaf(Expr::Unset),
            (sym::LIST_VALUES, [_]) => self.with_parts(Expr::ListValues, arguments, scope)?,
            (sym::RECEIVE, [variables, producer, body @ ..]) => {
                self.receive(*variables, *producer, body, scope)?
            }
            (sym::IMPLICIT_LAMBDA, [_, ..]) => {
                self.anonymous_lambda(form.cdr(), Kind::Implicit, scope)?
            }
            (sym::NAMED_LAMBDA | sym::MACRO_LAMBDA, [name, _, ..]) => {
                let kind =
                    if operator == sym::NAMED_LAMBDA { Kind::Ordinary } else { Kind::Expander };
                self.named_lambda(*name, form.skip(2), kind, scope)?
            }
            (sym::NEXT, [element, cursor, _])
            | (sym::NEXT | sym::TAKE_FIRST | sym::FURTHER, [element, cursor]) => {
                self.next(operator, *element, *cursor, arguments.get(2).copied(), scope)?
            }
            (sym::AT, [site, inner, operator @ ..]) => {
                self.origin.name = operator
                    .first()
                    .copied()
                    .filter(|name| name.is_symbol())
                    .unwrap_or(self.origin.name);
                self.origin.site = Site::decode(*site).or(self.origin.site);
                self.form(*inner, scope)?
            }
            (sym::WILL_BE_SPECIAL, [name]) if name.is_symbol() => {
                self.coming_specials.push(*name);
                self.note(|findings| findings.variables.insert(*name));
                self.note(|findings| findings.specials.insert(*name));
                self.constant(Value::NIL)
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn with_parts(&mut self, expr: Expr, forms: &[Value], scope: Scope) -> Result<Node> {
        self.forms(forms, scope).map(|parts| self.node(expr, parts))
    }

    fn with_body(
        &mut self,
        expr: Expr,
        forms: &[Value],
        body: &[Value],
        scope: Scope,
    ) -> Result<Node> {
        let mut parts = self.forms(forms, scope)?;
        parts.push(self.progn(body, scope)?);
        Ok(self.node(expr, parts))
    }

    /// `(%next element cursor [sequence])` takes one element, and is false at the end. So do
    /// `%first` and `%further`, for a list.
    fn next(
        &mut self,
        operator: Value,
        element: Value,
        cursor: Value,
        sequence: Option<Value>,
        scope: Scope,
    ) -> Result<Node> {
        let Ok(element) = self.assigned(element, scope) else {
            let template = "(let (($element nil))
                              (if (,operator $element ,cursor ,@sequence)
                                  (progn (setq ,element $element) t)))";
            return self.form(form!(self.vm, template, operator, element, cursor, sequence), scope);
        };
        let cursor = self.assigned(cursor, scope)?;
        let sequence = sequence.map_or(Ok(cursor), |sequence| self.lexical(sequence, scope))?;
        let stride = match operator {
            sym::TAKE_FIRST => Stride::First,
            sym::FURTHER => Stride::Further,
            _ => Stride::Next,
        };
        Ok(self.leaf(Expr::Next { stride, element, cursor, sequence }))
    }

    fn lexical(&mut self, name: Value, scope: Scope) -> Result<VarId> {
        match scope.find(name, Namespace::Variable) {
            Some(Binding::Variable(id)) => {
                self.reach(id);
                Ok(id)
            }
            _ => Err(Fault::NotALexicalVariable { name }.raise()),
        }
    }

    fn assigned(&mut self, name: Value, scope: Scope) -> Result<VarId> {
        self.lexical(name, scope).and_then(|id| self.assignable(id))
    }

    fn assignable(&mut self, id: VarId) -> Result<VarId> {
        if self.copied.contains(&id) {
            return Err(Fault::AssignedTooLate { name: self.variables[id].name }.raise());
        }
        self.variables[id].is_assigned = true;
        Ok(id)
    }

    fn setq(&mut self, pairs: &[Value], scope: Scope) -> Result<Node> {
        if !pairs.len().is_multiple_of(2) {
            return Err(Fault::UnpairedAssignment { place: pairs[pairs.len() - 1] }.raise());
        }
        let mut parts = pairs
            .chunks(2)
            .map(|pair| self.assignment(pair[0], pair[1], scope))
            .collect::<Result<Vec<Node>>>()?;
        Ok(if parts.len() > 1 {
            self.node(Expr::Progn, parts)
        } else {
            parts.pop().unwrap_or_else(|| self.constant(Value::NIL))
        })
    }

    fn assignment(&mut self, name: Value, value: Value, scope: Scope) -> Result<Node> {
        if !name.is_symbol() {
            let error = Fault::NotASymbol { name }.raise();
            return Err(match name.car() {
                sym::QUOTE => {
                    error.with_hint("SETQ quotes the name itself, so leave the quote out")
                }
                _ if name.is_cons() => {
                    error.with_hint("to change part of a list, an array or a structure, use SETF")
                }
                _ => error,
            });
        }
        if let Some(Macro::Symbol(place)) = macro_of(self.vm, name, scope, self.is_library)? {
            return self.form(form!(self.vm, "(setf ,place ,value)", place, value), scope);
        }
        if let Ok(id) = self.lexical(name, scope) {
            let id = self.assignable(id)?;
            return self.with_parts(Expr::SetLocal(id), &[value], scope);
        }
        if self.vm.symbol(name).has(Flag::Constant) {
            return Err(Fault::ConstantAsVariable { name }.raise());
        }
        self.load_variable(name)?;
        self.note(|findings| findings.variables.insert(name));
        let assignment = Use { name, site: self.origin.site, count: None, scope };
        self.note(|findings| findings.assignments.push(assignment));
        self.with_parts(Expr::SetGlobal(name), &[value], scope)
    }

    pub(super) fn block(&mut self, name: Value, body: &[Value], scope: Scope) -> Result<Node> {
        if !name.is_symbol() {
            return Err(Fault::BadBlockName { name }.raise());
        }
        let id = self.new_variable(Value::UNBOUND);
        self.with_body(Expr::Block(id), &[], body, scope.with(self.vm, name, Binding::Block(id)))
    }

    fn return_from(&mut self, name: Value, value: &[Value], scope: Scope) -> Result<Node> {
        let Some(Binding::Block(id)) = scope.find(name, Namespace::Block) else {
            let error = Fault::UnknownBlock { name }.raise().in_operator(sym::RETURN_FROM);
            let is_function =
                |(_, binding): &(Value, Binding)| matches!(binding, Binding::Block(_));
            let outermost = scope
                .bindings()
                .filter(is_function)
                .last()
                .and_then(|(name, _)| self.vm.name_of(name));
            return Err(match outermost.filter(|_| name.is_nil()) {
                Some(function) => error.with_hint(format!(
                    "RETURN leaves a loop; to leave the function, write (return-from {} ...)",
                    function.to_lowercase()
                )),
                None => error,
            });
        };
        let value = self.progn(value, scope)?;
        Ok(if self.is_in_this_function(id) {
            self.node(Expr::Leave(id), vec![value])
        } else {
            self.throw_to(id, value)
        })
    }

    fn is_in_this_function(&self, id: VarId) -> bool {
        self.variables[id].depth == self.captures.len()
    }

    fn throw_to(&mut self, id: VarId, value: Node) -> Node {
        let tag = self.local(id);
        self.node(Expr::Throw { is_lexical: true }, vec![tag, value])
    }

    fn tagbody(&mut self, statements: &[Value], mut scope: Scope) -> Result<Node> {
        let id = self.new_variable(Value::UNBOUND);
        let is_tag = |statement: &&Value| statement.is_symbol() || statement.is_integer();
        for (index, tag) in statements.iter().filter(is_tag).enumerate() {
            scope = scope.with(self.vm, *tag, Binding::Tag(id, index));
        }
        let (mut parts, mut tags) = (Vec::with_capacity(statements.len()), 0);
        for statement in statements {
            parts.push(if is_tag(&statement) {
                self.leaf(Expr::Tag(id, tags))
            } else {
                self.form(*statement, scope)?
            });
            tags += usize::from(is_tag(&statement));
        }
        Ok(self.node(Expr::Tagbody { id, tags }, parts))
    }

    fn go(&mut self, tag: Value, scope: Scope) -> Result<Node> {
        match scope.find(tag, Namespace::Tag) {
            Some(Binding::Tag(id, index)) if self.is_in_this_function(id) => {
                Ok(self.leaf(Expr::Go(id, index)))
            }
            Some(Binding::Tag(id, index)) => Ok(self.throw_to(id, self.constant(index.into()))),
            _ => Err(Fault::UnknownTag { tag }.raise()),
        }
    }

    fn keep_values(&self) -> Expr {
        Expr::KeepValues(self.native(sym::VALUES_LIST))
    }

    fn unwind_protect(
        &mut self,
        protected: Value,
        cleanup: &[Value],
        scope: Scope,
    ) -> Result<Node> {
        let source = form!(self.vm, "(() (progn ,@cleanup))", cleanup = self.vm.list(cleanup));
        let protected = self.form(protected, scope)?;
        let function = self.closure(Value::NIL, source, Kind::Fragment, scope)?;
        let id = self.new_variable(Value::UNBOUND);
        let guarded = self.node(Expr::Protect, vec![self.leaf(Expr::Local(id)), protected]);
        let clean_up =
            self.node(Expr::Funcall { spreads: false }, vec![self.leaf(Expr::Local(id))]);
        let body = self.node(self.keep_values(), vec![guarded, clean_up]);
        Ok(self.node(
            Expr::Let { targets: vec![Target::Lexical(id)], is_parallel: false },
            vec![function, body],
        ))
    }

    fn load_time_value(&mut self, whole: Value, form: Value) -> Result<Node> {
        if self.findings.is_some() {
            return self.form(form, Scope::default());
        }
        let value = match self.expansions.recall(whole, Scope::default()) {
            Some(quoted) => quoted.nth(1),
            None => {
                let function = crate::compiler::compile_form(
                    self.vm,
                    form,
                    self.origin.site,
                    self.is_library,
                )?;
                self.vm.call(function, &[])?
            }
        };
        self.expansions.keep(self.vm, whole, quoted(self.vm, value), Scope::default());
        Ok(self.constant(value))
    }
}
