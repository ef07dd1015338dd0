//! CLISP's flags, exit statuses and prompt on a pipe, and how `load` finds files.

use std::io::Read;
use std::process::Stdio;

use crate::helpers::workspace::{Finished, Workspace};

fn on_a_pipe(workspace: &Workspace, input: &str) -> Finished {
    let input = std::fs::File::open(workspace.write("input", input).path("input")).unwrap();
    Finished::of(workspace.command().arg("-q").stdin(input))
}

#[test]
fn expressions_print_their_values() {
    let finished = Workspace::new().run(&[
        "-q",
        "-norc",
        "-E",
        "utf-8",
        "-x",
        "(+ 1 2) (floor 7 2) (values) *args*",
        "--",
        "-a",
        "b c",
    ]);
    assert_eq!(finished.stdout, "3\n3 ;\n1\n\n(\"-a\" \"b c\")\n");
}

#[test]
fn words_after_the_file_are_its_arguments() {
    let finished = Workspace::new().write("my prógram.lisp", "(prin1 ext:*args*)").run(&[
        "my prógram.lisp",
        "-q",
        "b c",
    ]);
    assert_eq!((finished.status, &*finished.stdout), (0, "(\"-q\" \"b c\")\n"));
}

#[test]
fn exit_statuses_are_those_of_clisp() {
    let workspace = Workspace::new();
    for (form, status) in [
        ("(exit 3)", 3),
        ("(ext:quit)", 0),
        ("(bye 2)", 2),
        ("(car 1)", 1),
        ("(read)", 1),
        ("(", 1),
    ] {
        assert_eq!(workspace.run(&["-x", form]).status, status, "{form}");
    }
    assert!(workspace.expect(1, "absent.lisp").stderr.contains("absent.lisp does not exist"));
    assert!(workspace.expect(1, "-nonsense").stderr.contains("-nonsense"));
}

#[test]
fn an_init_file_is_loaded_first_and_aloud() {
    let workspace = Workspace::new();
    workspace.write("f.lisp", "(defun f () 1)");
    assert_eq!(
        workspace.expect(0, "-q -i f.lisp -x (f)").stdout,
        ";; Loading file f.lisp ...\n;; Loaded file f.lisp\n1\n"
    );
    assert_eq!(workspace.expect(0, "-q -q -i f.lisp -x (f)").stdout, "1\n");
}

#[test]
fn the_prompt_on_a_pipe_shares_its_input_with_read() {
    let finished =
        on_a_pipe(&Workspace::new(), "(+ 1\n2))\n(princ \"hi\")\n(read)\nword\n(list * ** +)\n");
    assert_eq!(
        finished.stdout,
        "[1]> \n3\n[2]> hi\n\"hi\"\n[3]> \nWORD\n[4]> \n(WORD \"hi\" (READ))\n"
    );
}

#[test]
fn an_error_at_the_prompt_keeps_the_definitions() {
    let workspace = Workspace::new();
    workspace.write("half.lisp", "(defun f () 7)\n(car 5)\n(defun g () 8)\n");
    let finished = on_a_pipe(&workspace, "(load 'half)\n:a\n(list (f) (fboundp 'g))\n");
    assert_eq!(finished.status, 0);
    assert!(finished.stdout.contains("half.lisp stopped at line 2"), "{}", finished.stdout);
    assert!(finished.stdout.ends_with("(7 NIL)\n"), "{}", finished.stdout);
}

#[test]
fn load_looks_here_then_beside_then_on_the_path_then_in_the_bundle() {
    let workspace = Workspace::new();
    workspace.write(
        "sub/main.lisp",
        "(dolist (name '(a b c q1)) (load name)) (load 'c4lines) (princ (length *all-c4-lines*))",
    );
    for file in ["a.lisp", "sub/a.lisp", "sub/b.lsp", "lib/b.lisp", "lib/c.cl", "Q1.LISP"] {
        workspace.write(file, format!("(princ \"{file} \")"));
    }
    assert_eq!(
        workspace.expect(0, "-lp lib sub/main.lisp").stdout,
        "a.lisp sub/b.lsp lib/c.cl Q1.LISP 69\n"
    );
}

#[test]
fn a_compiled_file_can_be_loaded() {
    let workspace = Workspace::new();
    workspace
        .write("f.lisp", "(defun f () 'compiled)")
        .write("main.lisp", "(load (compile-file \"f\" :verbose nil)) (princ (f))");
    assert_eq!(workspace.expect(0, "main.lisp").stdout, "COMPILED\n");
}

#[test]
fn limits_stop_a_program_with_their_cause() {
    let workspace = Workspace::new();
    let stubborn = "(loop (ignore-errors (unwind-protect (loop) (loop))))";
    assert!(workspace.run(&["--time-limit", "0.2", "-x", stubborn]).stderr.contains("time limit"));
    let hog = "(handler-case (let (l) (loop (push 1 l)))
                 (storage-condition () (length (make-list 100000))))";
    assert_eq!(workspace.run(&["--memory-limit", "16M", "-x", hog]).stdout, "100000\n");
}

#[test]
fn a_closed_pipe_ends_the_process_quietly() {
    let workspace = Workspace::new();
    let mut child = workspace
        .command()
        .args(["-x", "(loop (print 1))"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn a_program_reads_the_next_line_and_not_the_rest_of_its_own() {
    let finished = on_a_pipe(&Workspace::new(), "(read) 5\n7\n(read-line) (+ 1 2)\nabc\n");
    assert_eq!(finished.stdout, "[1]> \n7\n[2]> \n5\n[3]> \n\"abc\" ;\nNIL\n[4]> \n3\n");
}

#[test]
fn on_error_says_what_follows_an_error() {
    let workspace = Workspace::new();
    workspace.write("bad.lisp", "(princ 'a) (car 1) (princ 'b)");
    let run = |action: &str, rest: &[&str]| {
        let finished = workspace.run(&[&["-q", "-q", "-on-error", action], rest].concat());
        assert!(finished.stderr.contains("CAR: 1 is not a list"), "{}", finished.stderr);
        (finished.status, finished.stdout)
    };
    assert_eq!(run("exit", &["-x", "1 (car 1) 2"]), (1, "1\n".into()));
    assert_eq!(run("abort", &["-x", "1 (car 1) 2"]), (0, "1\n2\n".into()));
    assert_eq!(run("abort", &["-i", "bad.lisp", "-x", "2"]), (0, "A\n2\n".into()));
    assert_eq!(run("debug", &["bad.lisp"]), (0, "A\n".into()));
    assert_eq!(run("exit", &["-repl", "bad.lisp"]), (1, "A\n".into()));
}

#[test]
fn checking_loads_init_files_and_writes_only_a_sound_output() {
    let workspace = Workspace::new();
    workspace.write("macros.lisp", "(defmacro with-one (name form) `(let ((,name 1)) ,form))");
    workspace.write("main.lisp", "(princ (with-one a (+ a 41)))");
    workspace.expect(1, "-c main.lisp -o built.fas");
    assert!(!workspace.path("built.fas").exists());
    workspace.expect(0, "-q -i macros.lisp -c main -o built.fas");
    assert_eq!(workspace.expect(0, "-i macros.lisp built.fas").stdout, "42\n");
}

#[test]
fn a_macro_cannot_change_files_during_a_check() {
    let workspace = Workspace::new();
    let program = "(defmacro m () (delete-file \"kept\") (open \"new\" :direction :output) 1) (m)";
    workspace.write("kept", "text").write("program.lisp", program).expect(0, "check program.lisp");
    assert!(workspace.path("kept").exists() && !workspace.path("new").exists());
}

#[test]
fn options_of_clisp_are_accepted_alone_or_in_one_word() {
    let workspace = Workspace::new();
    workspace.write("program.lisp", "(prin1 (list 'a *args*))");
    let options = "-K base -v -Eforeign utf-8 -disable-readline -traditional -L english -m10MB";
    assert_eq!(workspace.run(&[options, "program.lisp", "x y"]).stdout, "(A (\"x y\"))\n");
    assert_eq!(workspace.expect(0, "-modern program.lisp").stdout, "(a nil)\n");
    workspace.write("package.lisp", "(defpackage :own (:use :cl))");
    let inside = workspace.expect(0, "-q -q -i package.lisp -p OWN -x *package*");
    assert_eq!(inside.stdout, "#<PACKAGE OWN>\n");
}

#[test]
fn a_dash_takes_the_program_from_standard_input() {
    let workspace = Workspace::new();
    workspace.write("input", "(+ 1 2) (prin1 (list *args* (read))) datum\n(car 1)");
    let input = std::fs::File::open(workspace.path("input")).unwrap();
    let finished = Finished::of(workspace.command().args(["-", "a"]).stdin(input));
    assert_eq!((finished.status, &*finished.stdout), (1, "((\"a\") DATUM)\n"));
    assert!(finished.stderr.contains("<standard input>:2:1"), "{}", finished.stderr);
}

#[test]
fn replacing_a_function_of_another_file_is_warned_about() {
    let workspace = Workspace::new();
    workspace.write("first.lisp", "(defun f () 1)").write("second.lisp", "\n(defun f () 2)");
    assert_eq!(workspace.expect(0, "-i first.lisp ./first.lisp").stderr, "");
    assert_eq!(
        workspace.expect(0, "-i first.lisp second.lisp").stderr,
        "WARNING: second.lisp:2:1: redefining F, which was defined at first.lisp:1:1.\n"
    );
}

#[test]
fn a_program_cannot_take_away_the_forms_that_follow_it() {
    let forms =
        "(progn (setq sys::*prompt-input* nil) (dotimes (i 5) (make-list 100000)) 1) (+ 1 2)";
    assert_eq!(Workspace::new().run(&["-x", forms]).stdout, "1\n3\n");
}
