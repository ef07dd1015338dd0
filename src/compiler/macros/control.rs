//! Conditionals, sequencing and multiple values.

use super::Call;
use super::{form, macros, malformed, parts_of, placed, quoted};
use crate::data::body::Body;
use crate::data::error::{Fault, Result};
use crate::data::heap::{Value, sym};
use crate::runtime::Vm;

macros!(
    /// Evaluates `body` if `test` is true.
    #[lisp("WHEN")]
    fn when(vm: &mut Vm, _call: Call, test: Value, body: &[Value]) -> Result<Value> {
        Ok(form!(vm, "(if ,test (progn ,@body))", test, body))
    }

    /// Evaluates `body` if `test` is false.
    #[lisp("UNLESS")]
    fn unless(vm: &mut Vm, _call: Call, test: Value, body: &[Value]) -> Result<Value> {
        Ok(form!(vm, "(if (not ,test) (progn ,@body))", test, body))
    }

    /// Evaluates `forms` until one is false, and returns the last value.
    #[lisp("AND")]
    fn and(vm: &mut Vm, _call: Call, forms: &[Value]) -> Result<Value> {
        let Some((last, tests)) = forms.split_last() else { return Ok(Value::T) };
        Ok(tests.iter().rfold(*last, |then, test| vm.list(&[sym::IF, *test, then])))
    }

    /// Evaluates `forms` until one is true, and returns that value.
    #[lisp("OR")]
    fn or(vm: &mut Vm, _call: Call, forms: &[Value]) -> Result<Value> {
        let Some((last, tests)) = forms.split_last() else { return Ok(Value::NIL) };
        Ok(tests.iter().rfold(*last, |otherwise, test| {
            form!(vm, "(let (($value ,test)) (if $value $value ,otherwise))", test, otherwise)
        }))
    }

    /// Each clause is `(test form ...)`. Evaluates the forms of the first whose test is true.
    #[lisp("COND")]
    fn cond(vm: &mut Vm, _call: Call, clauses: &[Value]) -> Result<Value> {
        clauses.iter().try_rfold(Value::NIL, |otherwise, clause| {
            let parts =
                parts_of(vm, *clause, 1, usize::MAX, "(test form ...)").map_err(|error| {
                    error.with_hint(
                        "each clause has its own parentheses: (cond ((= x 0) 'zero) (t 'other))",
                    )
                })?;
            let (test, body) = (parts[0], &parts[1..]);
            Ok(match test {
                _ if body.is_empty() => form!(vm, "(or ,test ,otherwise)", test, otherwise),
                Value::T => progn(vm, body),
                _ => vm.list(&[sym::IF, test, progn(vm, body), otherwise]),
            })
        })
    }

    /// Each clause is `(keys form ...)`. Evaluates the forms of the first with a key that is
    /// `eql` to the value of `key`. The keys are not evaluated; `t` or `otherwise` matches
    /// anything.
    #[lisp("CASE")]
    fn case(vm: &mut Vm, _call: Call, key: Value, clauses: &[Value]) -> Result<Value> {
        select(vm, key, clauses, Selector::Keys, false)
    }

    /// Like `case`, but it is an error if no clause matches.
    #[lisp("ECASE")]
    fn ecase(vm: &mut Vm, _call: Call, key: Value, clauses: &[Value]) -> Result<Value> {
        select(vm, key, clauses, Selector::Keys, true)
    }

    /// Each clause is `(type form ...)`. Evaluates the forms of the first type that `key` has.
    #[lisp("TYPECASE")]
    fn typecase(vm: &mut Vm, _call: Call, key: Value, clauses: &[Value]) -> Result<Value> {
        select(vm, key, clauses, Selector::Type, false)
    }

    /// Like `typecase`, but it is an error if no clause matches.
    #[lisp("ETYPECASE")]
    fn etypecase(vm: &mut Vm, _call: Call, key: Value, clauses: &[Value]) -> Result<Value> {
        select(vm, key, clauses, Selector::Type, true)
    }

    /// Evaluates all the forms, and returns the value of the first.
    #[lisp("PROG1")]
    fn prog1(vm: &mut Vm, _call: Call, first: Value, others: &[Value]) -> Result<Value> {
        Ok(form!(vm, "(let (($first ,first)) (progn ,@others) $first)", first, others))
    }

    /// Evaluates all the forms, and returns the value of the second.
    #[lisp("PROG2")]
    fn prog2(
        vm: &mut Vm,
        _call: Call,
        first: Value,
        second: Value,
        others: &[Value],
    ) -> Result<Value> {
        Ok(form!(vm, "(progn ,first (prog1 ,second ,@others))", first, second, others))
    }

    /// A `let` around a `tagbody`, in a block named NIL.
    #[lisp("PROG")]
    fn prog(vm: &mut Vm, _call: Call, bindings: Value, body: &[Value]) -> Result<Value> {
        Ok(program(vm, sym::LET, bindings, body))
    }

    /// A `let*` around a `tagbody`, in a block named NIL.
    #[lisp("PROG*")]
    fn prog_star(vm: &mut Vm, _call: Call, bindings: Value, body: &[Value]) -> Result<Value> {
        Ok(program(vm, sym::LET_STAR, bindings, body))
    }

    /// Leaves the innermost loop, or block named NIL, with the value of `result`.
    #[lisp("RETURN")]
    fn return_(vm: &mut Vm, _call: Call, result: Option<Value>) -> Result<Value> {
        Ok(form!(vm, "(return-from nil ,@result)", result))
    }

    /// Makes a function with no name.
    #[lisp("LAMBDA")]
    fn lambda(vm: &mut Vm, call: Call, _parameters: Value, _body: &[Value]) -> Result<Value> {
        Ok(vm.list(&[sym::FUNCTION, call.form]))
    }

    /// Binds `variables` to the values of `form`, and evaluates `body`.
    #[lisp("MULTIPLE-VALUE-BIND")]
    fn multiple_value_bind(
        vm: &mut Vm,
        _call: Call,
        variables: Value,
        form: Value,
        body: &[Value],
    ) -> Result<Value> {
        parts_of(vm, variables, 0, usize::MAX, "(variable ...)")?;
        Ok(form!(vm, "(%receive ,variables ,form ,@body)", variables, form, body))
    }

    /// Returns a list of the values of `form`.
    #[lisp("MULTIPLE-VALUE-LIST")]
    fn multiple_value_list(vm: &mut Vm, _call: Call, form: Value) -> Result<Value> {
        Ok(vm.list(&[sym::LIST_VALUES, form]))
    }

    /// Assigns the values of `form` to `variables`, and returns the first.
    #[lisp("MULTIPLE-VALUE-SETQ")]
    fn multiple_value_setq(
        vm: &mut Vm,
        _call: Call,
        variables: Value,
        form: Value,
    ) -> Result<Value> {
        let variables = parts_of(vm, variables, 0, usize::MAX, "(variable ...)")?;
        Ok(form!(
            vm,
            if variables.is_empty() {
                "(values ,form)"
            } else {
                "(values (setf (values ,@variables) ,form))"
            },
            variables,
            form
        ))
    }

    /// Returns the value of `form` at `index`, counting from 0.
    #[lisp("NTH-VALUE")]
    fn nth_value(vm: &mut Vm, _call: Call, index: Value, form: Value) -> Result<Value> {
        let Some(index) = index.as_index().filter(|index| *index < 8) else {
            return Ok(form!(vm, "(nth ,index (%list-values ,form))", index, form));
        };
        let variables: Vec<Value> = (0..=index).map(|_| vm.temporary("VALUE")).collect();
        Ok(form!(
            vm,
            "(%receive ,variables ,form ,wanted)",
            variables,
            form,
            wanted = variables[index]
        ))
    }
);

fn progn(vm: &Vm, forms: &[Value]) -> Value {
    if let [only] = forms { *only } else { vm.cons(sym::PROGN, vm.list(forms)) }
}

fn program(vm: &Vm, binder: Value, bindings: Value, body: &[Value]) -> Value {
    let Body { declarations, forms, .. } = Body::parse(body, false);
    form!(
        vm,
        "(block nil (,binder ,bindings ,@declarations (tagbody ,@forms)))",
        binder,
        bindings,
        declarations,
        forms
    )
}

#[derive(PartialEq)]
enum Selector {
    Keys,
    Type,
}

fn select(
    vm: &Vm,
    key: Value,
    clauses: &[Value],
    selector: Selector,
    must_match: bool,
) -> Result<Value> {
    let (variable, mut branches, mut accepted) = (vm.temporary("KEY"), Vec::new(), Vec::new());
    for (index, clause) in clauses.iter().enumerate() {
        let parts = parts_of(vm, *clause, 1, usize::MAX, "(key form ...)")?;
        let is_default = !must_match && matches!(parts[0], Value::T | sym::OTHERWISE);
        let test = match selector {
            _ if is_default && index + 1 == clauses.len() => Value::T,
            Selector::Keys if is_default => {
                return Err(Fault::DefaultClauseNotLast { key: parts[0] }
                    .raise()
                    .at(vm.sources.site_of(*clause)));
            }
            Selector::Keys => {
                let keys = if parts[0].is_list() {
                    parts[0].to_vec().map_err(|_| malformed(vm, parts[0], "(key ...)"))?
                } else {
                    vec![parts[0]]
                };
                let tests: Vec<Value> = keys
                    .iter()
                    .map(|key| form!(vm, "(eql ,variable ',key)", variable, key))
                    .collect();
                accepted.extend(keys);
                vm.cons(sym::OR, vm.list(&tests))
            }
            Selector::Type => {
                accepted.push(parts[0]);
                placed(
                    vm,
                    vm.sources.site_of(*clause),
                    form!(vm, "(typep ,variable ',specifier)", variable, specifier = parts[0]),
                )
            }
        };
        branches.push((test, progn(vm, &parts[1..])));
    }
    let expected = quoted(
        vm,
        vm.cons(
            vm.system_symbol(if selector == Selector::Keys { "MEMBER" } else { "OR" }),
            vm.list(&accepted),
        ),
    );
    let failure = if must_match {
        form!(vm, "(%no-clause ',key ,variable ,expected)", key, variable, expected)
    } else {
        Value::NIL
    };
    let choice = branches
        .into_iter()
        .rfold(failure, |otherwise, (test, then)| vm.list(&[sym::IF, test, then, otherwise]));
    Ok(form!(vm, "(let ((,variable ,key)) ,choice)", variable, key, choice))
}
