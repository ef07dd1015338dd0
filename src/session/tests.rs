//! The compiler needs a whole interpreter around it, so its unit tests are here.

use super::*;
use crate::data::error::diagnostic::{Point, Step};
use crate::host::Silence;
use crate::host::capacity::on_large_stack;
use crate::host::files::{Files, MemoryFiles};
use crate::runtime::code::{Code, Home};

fn with_files(files: MemoryFiles, work: impl FnOnce(&mut Session)) {
    work(&mut Session::new(Options::default(), Host::new(Silence, files)));
}

/// Shows `look` the code of the function that `form` gives.
fn with_code(form: &str, look: impl FnOnce(&Vm, &Code) + Send) {
    on_large_stack(|| {
        with_files(MemoryFiles::default(), |session| {
            session.eval(form).unwrap();
            let function = session.vm.variable(sym::TIMES);
            let code = session.vm.code_of(function).unwrap().unwrap();
            look(&session.vm, &code);
        })
    });
}

#[track_caller]
fn assert_compiles_to(form: &str, expected: &str) {
    with_code(form, |_, code| {
        let names: Vec<&str> = code.ops().iter().map(|op| op.name()).collect();
        assert_eq!(names.join(" "), expected, "{form}");
    });
}

#[test]
fn a_test_becomes_a_branch_with_no_value() {
    assert_compiles_to("(lambda (a b) (if (not (< a b)) a b))", "IfLess Return Return");
}

#[test]
fn a_variable_that_never_changes_needs_no_register() {
    assert_compiles_to("(lambda (a) (let* ((b a) (one 1)) (+ b one)))", "AddConst Return");
}

#[test]
fn only_a_variable_that_is_captured_and_assigned_needs_a_cell() {
    assert_compiles_to("(lambda (a) (lambda () a))", "Move Closure Return");
    assert_compiles_to("(lambda (a) (lambda () (setq a 1)))", "NewCell Move Closure Return");
}

#[test]
fn an_exit_within_one_function_is_a_jump() {
    let form = "(lambda (list) (dolist (x list) (when x (return x))))";
    with_code(form, |_, code| {
        assert!(code.ops().iter().all(|op| !["Catch", "Throw"].contains(&op.name())));
    });
}

#[test]
fn mapping_a_lambda_makes_no_closure_and_no_call() {
    with_code("(lambda (list n) (mapcar (lambda (x) (+ x n)) list))", |_, code| {
        let is_slow =
            |name: &str| ["Closure", "Call", "Funcall"].iter().any(|start| name.starts_with(start));
        assert!(!code.ops().iter().any(|op| is_slow(op.name())));
    });
}

#[test]
fn a_standard_function_is_built_in_but_an_alias_of_it_is_called() {
    assert_compiles_to("(lambda (a) (car a))", "Car Return");
    let alias = "(setf (symbol-function 'head) #'car) (lambda (a) (head a))";
    assert_compiles_to(alias, "Call1 ReturnValues");
}

#[test]
fn a_malformed_form_fails_only_if_it_is_reached() {
    assert_compiles_to("(lambda (a) (if a (let (1)) a))", "IfIs Fail Return");
}

#[test]
fn the_table_has_each_variable_where_it_is_in_scope() {
    let form = "(funcall (lambda (outer)
                  (lambda (a) (let ((b (cdr a)) (c 5)) (print (list outer b c))) (car a))) 1)";
    with_code(form, |vm, code| {
        let variables_at = |name| {
            let index = code.ops().iter().position(|op| op.name() == name).unwrap();
            let named = code
                .variables_at(index)
                .map(|variable| (vm.name_of(variable.name).unwrap(), variable.home));
            named.collect::<Vec<_>>()
        };
        let outer = [("A", Home::Register(0)), ("OUTER", Home::Capture(0))];
        let inner = [("C", Home::Literal(0)), ("B", Home::Register(1))];
        assert_eq!([variables_at("Cdr"), variables_at("Car")], [outer; 2]);
        assert_eq!(variables_at("List3"), [inner, outer].concat());
    });
}

#[test]
fn an_error_in_a_file_in_memory_comes_back_as_data() {
    on_large_stack(|| {
        let files = MemoryFiles::default();
        files.write(Path::new("a.lisp"), b"(defun f (x)\n  (car\n   x))\n(f 1)").unwrap();
        with_files(files, |session| {
            let Err(Failure::Error(diagnostic)) = session.load(Path::new("a")) else { panic!() };
            let span = diagnostic.span.unwrap();
            assert_eq!((diagnostic.kind, &*span.source), ("WrongType", "a.lisp"));
            assert_eq!(
                [span.start, span.end],
                [Point { line: 2, column: 3 }, Point { line: 3, column: 6 }]
            );
            let [Step::Call { words, .. }, Step::TopLevel(_)] = &diagnostic.backtrace[..] else {
                panic!("{:?}", diagnostic.backtrace)
            };
            assert_eq!(words, &["F", "1"]);
        });
    });
}
