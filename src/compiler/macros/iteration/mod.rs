//! The iteration macros.

mod drivers;
mod loop_body;
mod loop_parser;

use super::Call;
use super::{form, macros, parts_of, placed};
use crate::data::body::Body;
use crate::data::error::Result;
use crate::data::heap::{Value, sym};
use crate::runtime::Vm;

macros!(
    /// `(dolist (variable list [result]) ...)` evaluates `body` once for each element of the list.
    #[lisp("DOLIST")]
    fn dolist(vm: &mut Vm, _call: Call, header: Value, body: &[Value]) -> Result<Value> {
        let parts = parts_of(vm, header, 2, 3, "(variable list) or (variable list result)")?;
        let (variable, list, Body { declarations, forms, .. }) =
            (parts[0], parts[1], Body::parse(body, false));
        let (rest, site) = (vm.temporary("REST"), vm.sources.site_of(header));
        let [first, further] = [sym::TAKE_FIRST, sym::FURTHER]
            .map(|operator| placed(vm, site, vm.list(&[operator, variable, rest])));
        let result = parts
            .get(2)
            .map(|result| form!(vm, "(progn (setq ,variable nil) ,result)", variable, result));
        let template = "(block nil
                          (let* ((,rest ,list) (,variable (%unset)))
                            (declare (ignorable ,variable))
                            ,@declarations
                            (tagbody (if ,first nil (go $end))
                             $again ,@forms (if ,further (go $again))
                             $end)
                            ,@result))";
        Ok(form!(vm, template, rest, list, variable, declarations, first, further, forms, result))
    }

    /// `(dotimes (variable count [result]) ...)` evaluates `body` for each integer from 0 below
    /// the count.
    #[lisp("DOTIMES")]
    fn dotimes(vm: &mut Vm, _call: Call, header: Value, body: &[Value]) -> Result<Value> {
        let parts = parts_of(vm, header, 2, 3, "(variable count) or (variable count result)")?;
        let (variable, count, Body { declarations, forms, .. }) =
            (parts[0], parts[1], Body::parse(body, false));
        let limit = vm.temporary("LIMIT");
        let test = placed(
            vm,
            vm.sources.site_of(header),
            form!(vm, "(>= ,variable ,limit)", variable, limit),
        );
        let template = "(block nil
                          (let* ((,limit ,count) (,variable 0))
                            ,@declarations
                            (tagbody $again (if ,test (go $end))
                              ,@forms (setq ,variable (1+ ,variable)) (go $again)
                             $end)
                            ,@result))";
        Ok(form!(
            vm,
            template,
            limit,
            count,
            variable,
            declarations,
            test,
            forms,
            result = parts.get(2).copied()
        ))
    }

    /// `(do ((variable init step) ...) (end-test result ...) ...)` binds and steps in parallel.
    #[lisp("DO")]
    fn do_(
        vm: &mut Vm,
        _call: Call,
        variables: Value,
        end: Value,
        body: &[Value],
    ) -> Result<Value> {
        general_loop(vm, variables, end, body, true)
    }

    /// Like `do`, but binds and steps each variable in turn.
    #[lisp("DO*")]
    fn do_star(
        vm: &mut Vm,
        _call: Call,
        variables: Value,
        end: Value,
        body: &[Value],
    ) -> Result<Value> {
        general_loop(vm, variables, end, body, false)
    }

    /// Repeats its forms for ever, or follows clauses such as `for x in list collect (f x)`.
    #[lisp("LOOP")]
    fn loop_(vm: &mut Vm, call: Call, clauses: &[Value]) -> Result<Value> {
        if clauses.iter().all(|clause| clause.is_cons()) {
            return Ok(form!(vm, "(block nil (tagbody $again ,@clauses (go $again)))", clauses));
        }
        loop_parser::Loop::new(vm, call.form, clauses).expand()
    }

    /// Ends the innermost `loop` as if it had run out, so that `finally` runs.
    #[lisp("LOOP-FINISH")]
    fn loop_finish(vm: &mut Vm, _call: Call) -> Result<Value> {
        Ok(form!(vm, "(go %end-loop)"))
    }
);

fn general_loop(
    vm: &Vm,
    variables: Value,
    end: Value,
    body: &[Value],
    is_parallel: bool,
) -> Result<Value> {
    let (mut bindings, mut steps) = (Vec::new(), Vec::new());
    for specification in parts_of(vm, variables, 0, usize::MAX, "((variable init step) ...)")? {
        let parts = if specification.is_symbol() {
            vec![specification]
        } else {
            parts_of(vm, specification, 1, 3, "(variable init step)")?
        };
        bindings.push(vm.list(&parts[..parts.len().min(2)]));
        steps.extend(parts.get(2).into_iter().flat_map(|step| [parts[0], *step]));
    }
    let end = parts_of(vm, end, 1, usize::MAX, "(end-test result ...)")?;
    let Body { declarations, forms, .. } = Body::parse(body, false);
    let step = form!(
        vm,
        if is_parallel && steps.len() > 2 { "(psetq ,@steps)" } else { "(setq ,@steps)" },
        steps
    );
    let template = "(block nil
                      (,binder ,bindings
                        ,@declarations
                        (tagbody $again (if ,test (go $end)) ,@forms ,step (go $again) $end)
                        (progn ,@results)))";
    let binder = if is_parallel { sym::LET } else { sym::LET_STAR };
    Ok(form!(
        vm,
        template,
        binder,
        bindings,
        declarations,
        test = end[0],
        forms,
        step,
        results = &end[1..]
    ))
}
