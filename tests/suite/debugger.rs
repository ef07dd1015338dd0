//! The debugger, through a pipe. `terminal.rs` has it as a user meets it.

use crate::helpers::workspace::{Finished, Workspace, project_file};

/// The lines that are not empty, each without its prompt.
fn answers(text: &str) -> Vec<&str> {
    let lines = text.lines().map(|line| if line.contains("]> ") { "" } else { line.trim_end() });
    lines.filter(|line| !line.is_empty()).collect()
}

#[test]
fn the_manuals_walk_through_is_what_happens() {
    let page = project_file("docs/debugging.md");
    let blocks = |tag: &str| -> String {
        page.split(&format!("```{tag}\n"))
            .skip(1)
            .map(|block| block.split("```").next().unwrap())
            .collect()
    };
    let session = blocks("text");
    let typed =
        session.lines().filter_map(|line| Some(line.split_once("]> ")?.1.to_owned() + "\n"));
    let printed =
        Workspace::new().write("score.lisp", blocks("lisp")).type_in(&typed.collect::<String>());
    assert_eq!(answers(&printed), answers(&session));
}

#[test]
fn each_call_shows_its_own_binding_of_a_special_variable() {
    let printed = Workspace::new().type_in(
        "(defvar depth 0)
         (defun down (depth) (if (= depth 3) (car depth) (down (1+ depth))))
         (down 1)\n:locals 2\n:debug 3\n(list depth)\n:q\n(list depth)\n",
    );
    assert!(printed.contains("  DEPTH = 2\n") && printed.contains("\n(1)\n"), "{printed}");
    assert!(printed.ends_with("\n(0)\n"), "{printed}");
}

#[test]
fn the_outermost_call_of_a_runaway_recursion_is_kept() {
    let printed = Workspace::new().type_in(
        "(defun down (n) (if (= n 5000) (car n) (down (1+ n))))
         (down 1)\n:locals 5000\n:locals 2000\n",
    );
    assert!(
        printed.contains("  N = 1\n") && printed.contains("call 2000 have not been kept"),
        "{printed}"
    );
}

#[test]
fn the_failed_calls_do_not_cost_a_later_computation_its_memory() {
    let workspace = Workspace::new();
    let program = "(defun f (fails)
                     (let ((big (make-list 1500000)))
                       (if fails (1+ big) (length big))))\n(f t)\n(f nil)\n";
    let input = std::fs::File::open(workspace.write("in", program).path("in")).unwrap();
    let mut command = workspace.command();
    let printed = Finished::of(command.args(["-q", "--memory-limit", "32M"]).stdin(input)).stdout;
    assert!(printed.ends_with("\n1500000\n"), "{printed}");
}

#[test]
fn a_break_sees_local_macros_and_can_leave_a_block() {
    let printed = Workspace::new().type_in(
        "(defun f (pair) (symbol-macrolet ((head (car pair))) (break) 'late))
         (f (list 7))\n(return-from f (list head 'early))\n",
    );
    assert!(printed.ends_with("\n(7 EARLY)\n"), "{printed}");
}

#[test]
fn only_the_call_that_has_stopped_can_be_changed() {
    let printed = Workspace::new().type_in(
        "(defun inner () (break))\n(defun outer (x) (inner) x)
         (outer 1)\n:debug 2\n(setq x 2)\n:c\n",
    );
    assert!(
        printed.contains("X cannot be assigned here") && printed.ends_with("\n1\n"),
        "{printed}"
    );
}

#[test]
fn stepping_changes_no_result() {
    let program = "(defun f (items)
                     (let ((seen nil))
                       (catch 'done
                         (dolist (item items)
                           (unwind-protect (when (> item 1) (throw 'done nil))
                             (push (lambda () item) seen))))
                       (loop for n from 1 to 3
                             when (= n 2) do (return-from f (values n (length seen))))))";
    let printed = Workspace::new()
        .type_in(&format!("{program}\n(step (f '(1 2 3)))\n{}", ":s\n".repeat(100)));
    assert!(printed.contains("step 1 ==> values: 2, 2  of (f '(1 2 3))\n2 ;\n2\n"), "{printed}");
}

#[test]
fn with_nobody_to_ask_step_only_evaluates() {
    let workspace = Workspace::new();
    assert_eq!(
        workspace.write("p.lisp", "(princ (step (+ 1 2)))").expect(0, "p.lisp").stdout,
        "3\n"
    );
    workspace.write("t.transcript", "> (step (+ 1 2))\n3\n").expect(0, "test t.transcript");
}

#[test]
fn a_breakpoint_that_could_never_stop_is_refused() {
    let workspace = Workspace::new();
    workspace.write("f.lisp", "(defun f (x)\n  x)\n");
    let printed = workspace
        .type_in(":break f\n:break f.lisp:1\n(load 'f)\n:break f.lisp:2\n:break car\n:break\n");
    for words in [
        "no function F",
        "No file f.lisp",
        "starts on line 2",
        "not a function of your own",
        "no breakpoints",
    ] {
        assert!(printed.contains(words), "{words}\n{printed}");
    }
}

const FIB: &str = "(defun fib (n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))\n";

#[test]
fn going_back_can_enter_a_form_that_was_stepped_over_and_repeats_no_effect() {
    let printed = Workspace::new().type_in(
        "(defun noisy (n) (princ 'effect) (* n 2))
         (defun both (n) (list (noisy n) (noisy (incf n)) (1+ n)))
         (step (both 1))\n:s\n:s\n:n\n:n\n:back\n:back\n:s\n:n\n(list n)\n:c\n",
    );
    assert_eq!(printed.matches("> EFFECT\n").count(), 2, "{printed}");
    let (_, past) = printed.split_once("back to step 3 --> (noisy n)").unwrap();
    assert!(past.contains("step 4 --> (* n 2)") && past.contains("\n(1)\n"), "{printed}");
    assert!(past.ends_with("(2 4 3)\n"), "{printed}");
}

#[test]
fn a_breakpoint_stops_only_when_its_condition_holds() {
    let typed = format!("{FIB}:break fib if (= (fib n) 2)\n(fib 5)\n:c\n:c\n:break fib if (n\n");
    let printed = Workspace::new().type_in(&typed);
    assert_eq!(printed.matches("Break: calling").count(), 2, "{printed}");
    assert_eq!(printed.matches("Break: calling (FIB 3)").count(), 2, "{printed}");
    assert!(printed.contains("\n5\n") && printed.contains("one whole form"), "{printed}");
}

#[test]
fn a_large_tree_of_calls_is_cut_to_a_few_levels_and_counts_the_rest() {
    let printed = Workspace::new().type_in(&format!("{FIB}:calls (fib 20)\n:calls (fib 'a)\n"));
    assert!(printed.contains("| | | (FIB 17) => 1597   [5166 calls inside]\n"), "{printed}");
    assert!(
        printed.contains("(FIB A) did not return") && !printed.contains("| | | | "),
        "{printed}"
    );
}

#[test]
fn a_tree_of_calls_has_the_users_lambdas_and_not_those_that_standard_macros_make() {
    let printed = Workspace::new().type_in(
        "(defun head (x) (car x))
         (defun heads (lists) (when lists (mapcar #'(lambda (x) (ignore-errors (head x))) lists)))
         :calls (heads '(1))\n",
    );
    assert!(printed.contains("| (LAMBDA 1) => NIL\n| | (HEAD 1) did not return\n"), "{printed}");
    assert_eq!(printed.matches("(LAMBDA").count(), 1, "{printed}");
}

#[test]
fn circular_and_long_lists_are_drawn_in_few_lines() {
    let printed = Workspace::new()
        .type_in(":cells (let ((x (list 1 2))) (nconc x x))\n:cells (make-list 100000)\n");
    assert!(printed.contains("#1=[1|*]-->[2|#1#]\n") && printed.contains("[NIL|...]"), "{printed}");
}

#[test]
fn trace_takes_a_depth_and_a_failed_assertion_shows_what_it_compared() {
    let typed = format!("{FIB}(trace (fib :max-depth 1))\n(assert (= (fib 5) (+ 2 2)))\n");
    let printed = Workspace::new().type_in(&typed);
    assert!(printed.contains("1. Trace: (FIB '5)\n1. Trace: FIB ==> 5\n"), "{printed}");
    assert!(printed.contains("Values: (fib 5) = 5, (+ 2 2) = 4\n"), "{printed}");
}
