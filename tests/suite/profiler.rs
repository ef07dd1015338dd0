//! `--profile` and `:profile`. How long anything takes is not tested, only what it is put down to.

use crate::helpers::workspace::Workspace;

/// The calls of a function, and its share of the time: its own, and with its callees.
fn row(table: &str, name: &str) -> (usize, usize, usize) {
    let line = table.lines().find(|line| line.contains(&format!(" {name} at "))).expect(table);
    let words: Vec<&str> = line.split_whitespace().collect();
    let number = |index: usize| words[index].trim_end_matches('%').parse().unwrap();
    (number(6), number(2), number(5))
}

#[test]
fn time_goes_to_the_function_that_spends_it() {
    let program = "(defun idle (n) n)
                   (defun busy (n) (dotimes (i n)))
                   (defun main () (dotimes (i 10) (idle i) (busy 5000000) (idle i)))
                   (main)
                   (princ 'done)";
    let finished = Workspace::new().write("p.lisp", program).expect(0, "--profile p.lisp");
    assert_eq!(finished.stdout, "DONE\n");
    let [idle, busy, main] = ["IDLE", "BUSY", "MAIN"].map(|name| row(&finished.stderr, name));
    assert_eq!((idle.0, busy.0, main.0), (20, 10, 1));
    assert!(busy.1 > idle.1 + main.1 && main.2 >= busy.2, "{}", finished.stderr);
}

#[test]
fn calls_are_counted_through_exits_errors_and_redefinition() {
    let program = "(defun fib (n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))
                   (defun thrower () (throw 'out nil))
                   (fib 10)
                   (defvar n)
                   (fib 10)
                   (dotimes (i 3) (catch 'out (thrower)))
                   (thrower)";
    let table = Workspace::new().write("p.lisp", program).expect(1, "--profile p.lisp").stderr;
    // Each (fib 10) makes 2 F(11) - 1 = 177 calls.
    assert_eq!((row(&table, "FIB").0, row(&table, "THROWER").0), (354, 4));
}

#[test]
fn the_prompt_profiles_one_form_at_a_time() {
    let printed =
        Workspace::new().type_in("(defun f () 7)\n(f)\n:profile (+ (f)\n(f))\n:profile (f)\n");
    let tables: Vec<&str> = printed.split("Profile of").collect();
    assert!(tables[0].ends_with("\n14\n"), "{printed}");
    assert_eq!((row(tables[1], "F").0, row(tables[2], "F").0), (2, 1));
}
