//! What must not change when bytecode becomes machine code. The cases have the results and the
//! reports. Each test here fails if no machine code ran.

use std::process::Command;

use crate::helpers::workspace::{Finished, Workspace};

const HOT: &str = "
(defun half (n) (floor n 2))
(defun down (n) (if (zerop n) 0 (1+ (down (1- n)))))
(defun total (count) (loop for i below count sum (half i)))
(total 200000)
(dotimes (i 300) (down 300))
";

/// Runs a program after some hot code, with the JIT in its usual mode unless `prepare` changes it.
fn run(program: &str, prepare: impl FnOnce(&mut Command) -> &mut Command) -> (Finished, u64) {
    let workspace = Workspace::new();
    workspace.write("program.lisp", format!("{HOT}{program}"));
    let mut command = workspace.command();
    prepare(command.env_remove("COURSELISP_JIT")).arg("program.lisp");
    Finished::counting_machine_code(&mut command)
}

#[track_caller]
fn run_hot(program: &str, flags: &[&str]) -> Finished {
    let (finished, entries) = run(program, |command| command.args(flags));
    assert!(entries > 0, "no machine code ran: {finished:?}");
    finished
}

#[test]
fn machine_code_recurses_a_million_deep_and_overflows_as_bytecode_does() {
    let program = "(print (list (down 1000000) (down 1000000))) (down -1)";
    let hot = run_hot(program, &[]);
    let (bytecode, entries) = run(program, |command| command.arg("--no-jit"));
    assert_eq!(entries, 0);
    assert_eq!(hot.stdout.trim(), "(1000000 1000000)");
    assert!(hot.stderr.starts_with("*** - Stack overflow"), "{}", hot.stderr);
    assert!(hot.stderr.lines().take(5).eq(bytecode.stderr.lines().take(5)), "{}", hot.stderr);
}

#[test]
fn loops_in_machine_code_meet_the_limits() {
    for (program, flag, limit, message) in [
        ("(total (expt 10 15))", "--time-limit", "1s", "The time limit ran out"),
        ("(loop for i from 0 collect (half i))", "--memory-limit", "32M", "Out of memory"),
    ] {
        let report = run_hot(program, &[flag, limit]).stderr;
        assert!(report.starts_with(&format!("*** - {message}")), "{report}");
    }
}

#[test]
fn a_function_that_has_been_inlined_can_be_traced() {
    let traced = run_hot("(trace half) (total 2) (untrace half) (print (total 200000))", &[]);
    assert_eq!(traced.stdout.matches("(HALF ").count(), 2, "{}", traced.stdout);
    assert_eq!(traced.stdout.split_whitespace().last(), Some("9999900000"));
}

#[cfg(target_os = "linux")]
#[test]
fn the_system_gets_back_the_pages_of_code_that_is_thrown_away() {
    // Executable memory that belongs to no file is the JIT's.
    let program = r#"
      (dotimes (i 1500) (eval `(defun f (x) (list x ,i))) (f 1))
      (gc)
      (with-open-file (maps "/proc/self/maps")
        (print (loop for line = (read-line maps nil) while line
                     when (and (search " r-xp " line) (not (find #\/ line)))
                       sum (multiple-value-bind (start dash)
                               (parse-integer line :radix 16 :junk-allowed t)
                             (- (parse-integer line :start (1+ dash) :radix 16 :junk-allowed t)
                                start)))))"#;
    let (finished, entries) = run(program, |command| command.env("COURSELISP_JIT", "always"));
    assert!(entries >= 1500, "{finished:?}");
    let bytes: usize = finished.stdout.trim().parse().unwrap();
    assert!((1..500 * 4096).contains(&bytes), "{bytes} bytes of machine code are left");
}
