//! `course copy --gradescope`, run as Gradescope runs it.

use std::fs::File;
use std::process::Command;

use crate::helpers::workspace::{Finished, Workspace, project_file};

/// The results for one upload, in a folder that has nothing else of the teacher's.
fn grade(teacher: &Workspace, name: &str, text: &str) -> serde_json::Value {
    let grader = Workspace::new();
    let zip = File::open(teacher.path("out/autograder.zip")).unwrap();
    zip::ZipArchive::new(zip).unwrap().extract(grader.path("source")).unwrap();
    grader.write(&format!("submission/{name}"), text);
    for script in ["source/setup.sh", "source/run_autograder"] {
        let mut command = Command::new("sh");
        let finished =
            Finished::of(command.arg(grader.path(script)).env("AUTOGRADER", grader.path("")));
        assert_eq!(finished.status, 0, "{finished:?}");
    }
    serde_json::from_str(&grader.read("results/results.json")).unwrap()
}

#[test]
fn a_bundled_scheme_marks_an_upload() {
    let teacher = Workspace::new();
    teacher.expect(0, "course copy out --gradescope q2");
    assert_eq!(grade(&teacher, "q2.lisp", &project_file("lisp/q2.lisp"))["score"], 15.0);
}

#[test]
fn a_scheme_takes_its_files_along_unless_it_names_one_by_its_full_path() {
    let teacher = Workspace::new();
    let scheme = ";;; submit sums.lisp\n;;; model ../key/sums.lisp\n;;; supply given.lisp\n\
        > (load 'given)\n> (load 'sums)\n;;; part a: 2 marks\n> (double *n*)\n4\n\
        ;;; part b: 3 marks\n;;; agree 20: (double (random 9))\n";
    teacher.write("week/it's.transcript", scheme).write("week/given.lisp", "(defvar *n* 2)");
    teacher.write("key/sums.lisp", "(load \"helper\")\n(defun double (n) (times n 2))");
    teacher.write("key/helper.lisp", "(defun times (a b) (* a b))");
    let command = "course copy out --gradescope week/it's.transcript";
    teacher.expect(0, command);
    assert_eq!(grade(&teacher, "sums.lisp", "(defun double (n) (* n n))")["score"], 2.0);

    let full = teacher.path("week/given.lisp").display().to_string();
    teacher.write("week/it's.transcript", scheme.replace("given.lisp", &full));
    assert!(teacher.expect(2, command).stderr.contains("by its path from the scheme"));
    let refused = teacher.expect(2, "course copy out --gradescope q1 --binary key/sums.lisp");
    assert!(refused.stderr.contains("Linux download"));
}
