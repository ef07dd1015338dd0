//! What happens when a program meets a limit, or the system refuses it something.

use crate::helpers::workspace::{Finished, Workspace};

fn run(program: &str, flags: &[&str]) -> Finished {
    Workspace::new().write("program.lisp", program).run(&[flags, &["program.lisp"]].concat())
}

#[test]
fn the_time_limit_says_where_the_program_was() {
    let program =
        "(defun ready () t)\n(defun spin (n)\n  (loop (setq n (mod (1+ n) 9))))\n(spin 0)";
    let finished = run(program, &["--time-limit", "0.2s"]);
    assert_eq!(finished.status, 1);
    assert!(finished.stderr.starts_with("*** - The time limit ran out\n --> program.lisp:3:"));
    assert!(finished.stderr.contains("top level at program.lisp:4:1"), "{}", finished.stderr);
}

#[test]
fn the_time_limit_stops_arithmetic_that_would_take_minutes() {
    let huge = "(random (ash 1 8000000))";
    let programs = ["gcd", "lcm", "/"].map(|operation| format!("({operation} {huge} {huge})"));
    for program in programs.into_iter().chain(["(expt #c(2/3 1/7) 2000000)".into()]) {
        let finished = run(&program, &["--time-limit", "0.5s"]);
        assert!(finished.stderr.contains("The time limit ran out"), "{}", finished.stderr);
    }
}

#[test]
fn the_time_limit_stops_a_walk_of_a_tree_with_shared_parts() {
    let walks = ["(typep 1 tree)", "(subtypep tree 'list)", "(eval `(loop for ,tree in nil))"];
    for walk in walks {
        let program =
            format!("(let ((tree 'cons)) (dotimes (i 60) (setq tree `(or ,tree ,tree))) {walk})");
        let finished = run(&program, &["--time-limit", "0.2s"]);
        assert!(finished.stderr.contains("The time limit ran out"), "{walk}: {}", finished.stderr);
    }
}

#[test]
fn a_factorial_that_is_too_large_is_refused_before_it_is_worked_out() {
    let report = run("(! 100000000)", &["--time-limit", "60"]).stderr;
    assert!(report.contains("the result is too large"), "{report}");
}

#[test]
fn an_endless_collection_runs_out_of_memory() {
    let finished = run("(loop collect 1)", &["--memory-limit", "16M"]);
    assert!(finished.stderr.starts_with("*** - Out of memory"), "{}", finished.stderr);
}

#[test]
fn the_code_that_eval_keeps_does_not_fill_the_memory() {
    let program = "(dotimes (i 5000) (eval `(boundp (if nil ,(intern (format nil \"V~d\" i))))))";
    let finished = run(program, &["--memory-limit", "8M"]);
    assert_eq!(finished.status, 0, "{}", finished.stderr);
}

#[test]
fn a_report_does_not_spell_out_a_huge_number() {
    let finished = run("(car (ash 1 16000000))", &[]);
    assert!(finished.stderr.contains("CAR: #<number of about 4816480 digits> is not a list"));
}

#[test]
fn handlers_that_keep_failing_are_a_stack_overflow() {
    let program = "(defun again (c) (handler-bind ((error #'again)) (car (list c)) (car 1)))
                   (again nil)";
    let finished = run(program, &["--memory-limit", "256M"]);
    assert!(finished.stderr.starts_with("*** - Stack overflow"), "{}", finished.stderr);
}

#[test]
fn what_callbacks_keep_still_counts_towards_the_limit() {
    let program = "(defstruct (deep (:print-function (lambda (self stream depth)
                                                       (let ((kept (make-list 100000)))
                                                         (prin1 self stream)
                                                         (length kept))))))
                   (print (make-deep))";
    let finished = run(program, &["--memory-limit", "16M"]);
    assert!(finished.stderr.lines().next().unwrap().contains("16 MB"), "{}", finished.stderr);
}

#[cfg(target_os = "linux")]
mod system {
    use std::io::{BufRead, BufReader, Read};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    use super::*;
    use crate::helpers::workspace::binary;

    /// Runs `program.lisp` from a shell `script`, in which the binary is `$0`.
    fn in_shell(script: &str, program: &str) -> Finished {
        let workspace = Workspace::new();
        workspace.write("program.lisp", program);
        let mut command = Command::new("sh");
        command.args(["-c", script]).arg(binary());
        Finished::of(command.current_dir(workspace.path("")))
    }

    #[test]
    fn memory_that_the_system_refuses_is_a_lisp_error() {
        let script = "ulimit -v 600000; $0 --memory-limit 1000G program.lisp";
        for greed in [
            "(make-array 20000000000)",
            "(let (all) (loop (push (make-list 100) all)))",
            "(let ((all (make-hash-table))) (dotimes (i 999999999) (setf (gethash i all) i)))",
            "(with-output-to-string (out) (loop (write-string \"more and more\" out)))",
        ] {
            let program = format!("(princ (handler-case {greed} (storage-condition () 'full)))");
            let finished = in_shell(script, &program);
            assert_eq!(finished.stdout, "FULL\n", "{greed}: {}", finished.stderr);
        }
    }

    #[test]
    fn garbage_from_callbacks_takes_no_memory() {
        let garbage = "(length (make-list 3000))";
        let cell = format!("(defstruct (cell (:print-object (lambda (c s) (princ {garbage} s)))))");
        let cells = "(loop repeat 10000 collect (make-cell))";
        for program in [
            format!("{cell} (format nil \"~{{~a~}}\" {cells})"),
            format!("{cell} (prin1-to-string {cells})"),
            format!("(defun f (&rest r) {garbage}) (format nil \"~{{~/f/~}}\" (make-list 10000))"),
            format!("'({})", format!("#.{garbage}").repeat(10000)),
            format!("(defmacro m () {garbage}) (defun f () {}) (f)", "(m)".repeat(10000)),
            format!("(defun f (n) (unwind-protect (if (= n 0) (throw 0 0) (f (1- n))) {garbage}))")
                + "(catch 0 (f 10000))",
        ] {
            let finished =
                in_shell("ulimit -v 400000; $0 --memory-limit 32M program.lisp", &program);
            assert_eq!(finished.status, 0, "{:.100}: {}", program, finished.stderr);
        }
    }

    #[test]
    fn output_that_cannot_be_written_is_a_failure() {
        let on_screen = in_shell("$0 program.lisp >/dev/full", "(print 1) (exit)");
        assert_eq!(on_screen.status, 1);
        assert!(on_screen.stderr.contains("the output could not be written: No space left"));
        let left_open = "(print 1 (open \"/dev/full\" :direction :output :if-exists :append))";
        let in_file = in_shell("$0 program.lisp", left_open);
        assert_eq!(in_file.status, 1);
        assert!(in_file.stderr.contains("No space left"), "{}", in_file.stderr);
    }

    #[test]
    fn a_signal_loses_no_output() {
        for (name, number) in [("TERM", 15), ("INT", 2)] {
            let workspace = Workspace::new();
            let program = "(defvar *log* (open \"log\" :direction :output))
                           (progn (format *error-output* \"ready~%\")
                                  (princ 'kept) (princ 'saved *log*) (loop))";
            let mut command = workspace.write("program.lisp", program).command();
            command.arg("program.lisp").stdout(Stdio::piped()).stderr(Stdio::piped());
            let mut child = command.spawn().unwrap();
            BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
            // Nothing tells from outside that the loop has been reached, since that is the point.
            std::thread::sleep(std::time::Duration::from_millis(500));
            let kill = format!("kill -s {name} {}", child.id());
            assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
            let mut printed = String::new();
            child.stdout.as_mut().unwrap().read_to_string(&mut printed).unwrap();
            let mut report = String::new();
            child.stderr.as_mut().unwrap().read_to_string(&mut report).unwrap();
            assert_eq!(report.contains("program.lisp:3"), name == "INT", "{report}");
            assert_eq!(child.wait().unwrap().signal(), Some(number));
            assert_eq!((&*printed, &*workspace.read("log")), ("KEPT\n", "SAVED"));
        }
    }

    #[test]
    fn a_file_with_no_end_is_not_read_whole() {
        let program =
            "(with-open-file (zeros \"/dev/zero\") (princ (char-code (read-char zeros))))";
        assert_eq!(in_shell("$0 program.lisp", program).stdout, "0\n");
    }

    #[test]
    fn a_pipe_that_nobody_opens_meets_the_time_limit() {
        let finished = in_shell("mkfifo pipe; $0 --time-limit 0.3 program.lisp", "(open \"pipe\")");
        assert!(finished.stderr.starts_with("*** - The time limit ran out"), "{finished:?}");
    }

    #[test]
    fn a_hand_in_whose_process_dies_is_not_marked_and_the_class_goes_on() {
        let workspace = Workspace::new();
        workspace
            .write(
                "s.transcript",
                ";;; submit a.lisp\n;;; part a: 1 mark\n> (load 'a)\n> (one)\n1\n",
            )
            .write("class/endless/a.lisp", "(defun one () (loop))")
            .write("class/right/a.lisp", "(defun one () 1)");
        // The system kills a process that has used its seconds, long before the time limit.
        let script = "ulimit -t 2; $0 mark s.transcript class --time-limit 60 --csv marks.csv";
        let mut command = Command::new("sh");
        command.args(["-c", script]).arg(binary()).current_dir(workspace.path(""));
        let finished = Finished::of(&mut command);
        let marks = workspace.read_csv("marks.csv");
        assert_eq!([&marks[1][..2], &marks[2][..2]], [["endless", ""], ["right", "1"]]);
        assert!(finished.stdout.contains("not marked"), "{finished:?}");
    }
}
