//! Calls of every function and macro with arbitrary arguments.

use std::process::Command;

use fastrand::Rng;

use super::{Fuzzer, objects, pick};

/// These end the session, wait, or read the forms that follow from it.
const LEFT_OUT: [&str; 9] =
    ["EXIT", "QUIT", "BYE", "SLEEP", "BREAK", "INVOKE-DEBUGGER", "Y-OR-N-P", "YES-OR-NO-P", "CD"];

const KEYWORDS: [&str; 22] = [
    ":start",
    ":end",
    ":start1",
    ":end1",
    ":start2",
    ":end2",
    ":key",
    ":test",
    ":test-not",
    ":count",
    ":from-end",
    ":initial-element",
    ":initial-contents",
    ":initial-value",
    ":element-type",
    ":fill-pointer",
    ":displaced-to",
    ":adjustable",
    ":radix",
    ":base",
    ":stream",
    ":size",
];

/// Prints how a call of each operator starts, including the library's own and `setf` functions.
const LIST_OPERATORS: &str = r#"
(let ((*print-pretty* nil))
  (do-symbols (name "SYSTEM")
    (when (fboundp name) (format t "~s~%" name))
    (when (fboundp (list 'setf name)) (format t "funcall #'(setf ~s)~%" name)))
  (values))"#;

fn operators() -> Vec<String> {
    let listing = Command::new(crate::helpers::workspace::binary())
        .args(["-q", "-x", LIST_OPERATORS])
        .output()
        .unwrap();
    let is_wanted = |line: &&str| {
        !line.is_empty() && !line.rsplit(':').next().is_some_and(|name| LEFT_OUT.contains(&name))
    };
    let mut operators: Vec<String> = String::from_utf8_lossy(&listing.stdout)
        .lines()
        .filter(is_wanted)
        .map(String::from)
        .collect();
    operators.sort();
    operators.dedup();
    assert!(operators.len() > 700, "{listing:?}");
    operators
}

fn arguments(random: &mut Rng) -> Vec<&'static str> {
    let most = if random.u8(..5) == 0 { 6 } else { 3 };
    let mut arguments = objects(random, most);
    if arguments.is_empty() || random.u8(..4) == 0 {
        for value in objects(random, 2) {
            arguments.extend((!arguments.is_empty()).then(|| pick(random, &KEYWORDS)));
            arguments.push(value);
        }
    }
    arguments
}

#[test]
fn no_call_crashes_under_collector_stress() {
    let operators = operators();
    let batch = |random: &mut Rng, _: &_| {
        let mut forms: Vec<String> = operators
            .iter()
            .map(|operator| format!("({operator} {})", arguments(random).join(" ")))
            .collect();
        random.shuffle(&mut forms);
        forms
    };
    Fuzzer { quick_batches: 1, gc_stress: true, batch }.run();
}

/// Compiles each argument once, and reports no errors, so that it makes far more calls.
const TRY_CALLS: &str = "
(defvar *makers* (make-hash-table :test 'equal))
(defun make (form)
  (funcall (or (gethash form *makers*) (setf (gethash form *makers*) (eval `(lambda () ,form))))))
(defmacro try (call &rest argument-lists)
  `(dolist (forms ',argument-lists)
     (handler-case (apply #',(first call) ,@(rest call) (mapcar #'make forms))
       (serious-condition () nil))))";

#[test]
fn no_call_crashes_among_many() {
    let operators = operators();
    let batch = |random: &mut Rng, _: &_| {
        let mut forms = vec![TRY_CALLS.to_owned()];
        for operator in random.choose_multiple(&operators, 200) {
            let lists: Vec<String> =
                (0..100).map(|_| format!("({})", arguments(random).join(" "))).collect();
            forms.push(format!("(try ({operator}) {})", lists.join(" ")));
        }
        forms
    };
    Fuzzer { quick_batches: 1, gc_stress: false, batch }.run();
}
