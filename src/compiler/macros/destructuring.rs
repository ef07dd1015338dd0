//! Destructuring lambda lists, as the bindings of a `let*`.

use super::Call;
use super::{form, macros};
use crate::compiler::{LambdaList, Parameter};
use crate::data::body::Body;
use crate::data::error::Result;
use crate::data::heap::Value;
use crate::runtime::Vm;

macros!(
    /// Binds the variables in `pattern` to the matching parts of a list, and evaluates `body`.
    #[lisp("DESTRUCTURING-BIND")]
    fn destructuring_bind(
        vm: &mut Vm,
        _call: Call,
        pattern: Value,
        list: Value,
        body: &[Value],
    ) -> Result<Value> {
        let mut destructurer = Destructurer { vm, bindings: Vec::new(), name: Value::NIL };
        let whole = destructurer.temporary(list);
        destructurer.list(pattern, whole, whole)?;
        Ok(form!(vm, "(let* ,bindings ,@body)", bindings = destructurer.bindings, body))
    }
);

/// Turns a macro's `(lambda-list . body)` into that of a function of a form and an environment.
pub fn expander_source(vm: &Vm, name: Value, source: Value) -> Result<Value> {
    let (form, environment, body) =
        (vm.temporary("FORM"), vm.temporary("ENVIRONMENT"), source.cdr().to_vec()?);
    let mut destructurer = Destructurer { vm, bindings: Vec::new(), name };
    if let Some(variable) = LambdaList::parse(vm, source.car(), true)?.environment {
        destructurer.bind(variable, environment)?;
    }
    let arguments = destructurer.temporary(form!(vm, "(cdr ,form)", form));
    destructurer.list(source.car(), form, arguments)?;
    let Body { declarations, forms, .. } = Body::parse(&body, true);
    let template = "((,form ,environment) (let* ,bindings ,@declarations ,@forms))";
    Ok(form!(
        vm,
        template,
        form,
        environment,
        bindings = destructurer.bindings,
        declarations,
        forms
    ))
}

struct Destructurer<'v> {
    vm: &'v Vm,
    bindings: Vec<Value>,
    /// The macro to blame for a mismatch, or NIL.
    name: Value,
}

impl Destructurer<'_> {
    fn temporary(&mut self, value: Value) -> Value {
        let variable = self.vm.temporary("PART");
        self.bindings.push(self.vm.list(&[variable, value]));
        variable
    }

    fn bind(&mut self, pattern: Value, value: Value) -> Result<()> {
        if !pattern.is_list() {
            self.bindings.push(self.vm.list(&[pattern, value]));
            return Ok(());
        }
        let part = self.temporary(value);
        if pattern.is_nil() { Ok(()) } else { self.list(pattern, part, part) }
    }

    /// Matches `pattern` against the list in the variable `rest`.
    fn list(&mut self, pattern: Value, whole: Value, mut rest: Value) -> Result<()> {
        let vm = self.vm;
        vm.descend()?;
        let list = LambdaList::parse(vm, pattern, true)?;
        let (least, is_open) =
            (list.required.len(), list.rest.is_some() || list.keywords.is_some());
        let template = "(%check-shape ,rest ,least ,most ,is_open ',pattern ',name)";
        let most = Value::from(least + list.optional.len());
        self.temporary(form!(
            vm,
            template,
            rest,
            least = Value::from(least),
            most,
            is_open = Value::from(is_open),
            pattern,
            name = self.name
        ));
        if let Some(variable) = list.whole {
            self.bind(variable, whole)?;
        }
        for variable in &list.required {
            self.bind(*variable, form!(vm, "(car ,rest)", rest))?;
            rest = self.temporary(form!(vm, "(cdr ,rest)", rest));
        }
        for parameter in &list.optional {
            self.defaulted(parameter, rest)?;
            rest = self.temporary(form!(vm, "(if (consp ,rest) (cdr ,rest) ,rest)", rest));
        }
        if let Some(variable) = list.rest {
            self.bind(variable, rest)?;
        }
        if let Some(parameters) = &list.keywords {
            let keywords: Vec<Value> =
                parameters.iter().map(|parameter| parameter.keyword).collect();
            self.temporary(form!(
                vm,
                "(%check-keywords ,rest ',keywords ,allows)",
                rest,
                keywords,
                allows = Value::from(list.allows_other_keywords)
            ));
            for parameter in parameters {
                let found = self.temporary(form!(
                    vm,
                    "(%keyword-tail ,rest ',keyword)",
                    rest,
                    keyword = parameter.keyword
                ));
                self.defaulted(parameter, found)?;
            }
        }
        list.auxiliary.iter().try_for_each(|parameter| {
            self.bind(parameter.variable, parameter.default.unwrap_or_default())
        })
    }

    /// Binds a parameter to the car of the variable `tail`, if that is a cons.
    fn defaulted(&mut self, parameter: &Parameter, tail: Value) -> Result<()> {
        let default = parameter.default.unwrap_or_default();
        self.bind(
            parameter.variable,
            form!(self.vm, "(if (consp ,tail) (car ,tail) ,default)", tail, default),
        )?;
        parameter
            .supplied
            .map_or(Ok(()), |variable| self.bind(variable, form!(self.vm, "(consp ,tail)", tail)))
    }
}
