//! What must not change when code becomes native. The cases have the results and the reports.

use crate::workspace::{Finished, Workspace};

const HOT: &str = "
(defun half (n) (floor n 2))
(defun down (n) (if (zerop n) 0 (1+ (down (1- n)))))
(defun total (count) (loop for i below count sum (half i)))
(total 200000)
(dotimes (i 300) (down 300))
";

fn run(program: &str, flags: &[&str]) -> Finished {
    let workspace = Workspace::new();
    workspace
        .write("program.lisp", format!("{HOT}{program}"))
        .run(&[flags, &["program.lisp"]].concat())
}

#[test]
fn native_code_recurses_a_million_deep_and_overflows_as_bytecode_does() {
    let program = "(print (list (down 1000000) (down 1000000))) (down -1)";
    let [native, bytecode] = [&[][..], &["--no-jit"]].map(|flags| run(program, flags));
    assert_eq!(native.stdout.trim(), "(1000000 1000000)");
    assert_eq!(
        native.stderr.lines().take(5).collect::<Vec<_>>(),
        bytecode.stderr.lines().take(5).collect::<Vec<_>>()
    );
}

#[test]
fn native_loops_meet_the_limits() {
    for (program, flag, limit, message) in [
        ("(total (expt 10 15))", "--time-limit", "1s", "The time limit ran out"),
        ("(loop for i from 0 collect (half i))", "--memory-limit", "32M", "Out of memory"),
    ] {
        let report = run(program, &[flag, limit]).stderr;
        assert!(report.starts_with(&format!("*** - {message}")), "{report}");
    }
}

#[test]
fn a_function_that_has_been_inlined_can_be_traced() {
    let traced = run("(trace half) (total 2) (untrace half) (print (total 200000))", &[]).stdout;
    assert_eq!(traced.matches("(HALF ").count(), 2, "{traced}");
    assert_eq!(traced.split_whitespace().last(), Some("9999900000"));
}

#[test]
fn code_that_is_thrown_away_is_freed() {
    let workspace = Workspace::new();
    let program = "(dotimes (i 1500) (eval `(defun f (x) (list x ,i))) (f 1)) (print (f 2))";
    let mut command = workspace.command();
    // Each translation takes a page, and those of 1,500 would not fit in this limit.
    command.env("COURSELISP_JIT", "always").args(["--memory-limit", "4M", "-q", "-x", program]);
    assert!(Finished::of(&mut command).stdout.contains("(2 1499)"));
}
