//! `courselisp course`.

use crate::helpers::workspace::{Workspace, project_file};

#[test]
fn the_bundled_files_are_listed_a_line_each() {
    let listing = Workspace::new().expect(0, "course").stdout;
    let names: Vec<&str> =
        listing.lines().filter_map(|line| Some(line.split_once(".lisp")?.0)).collect();
    let supplied = ["minimax", "minimax-prompt", "connect-4", "c4lines", "heuristic-search"];
    let tools = ["explain", "minimax-why", "search-picture", "run-picture", "model-game"];
    let exercises = ["q1", "q2", "hanoi", "c4-array"];
    assert_eq!(names, [&supplied[..], &tools, &exercises].concat());
}

#[test]
fn copy_writes_starters_that_load_and_overwrites_nothing() {
    let workspace = Workspace::new();
    workspace.write("ai/q2.lisp", "; mine").expect(0, "course copy ai");
    assert_eq!(workspace.read("ai/q2.lisp"), "; mine");
    assert_eq!(
        workspace.read("ai/minimax.lisp").replace("\r\n", "\n"),
        project_file("lisp/minimax.lisp")
    );
    workspace.expect(0, "course copy fresh");
    for name in ["q1", "q2", "hanoi", "c4-array"] {
        let starter = workspace.read(&format!("fresh/{name}.lisp"));
        assert!(
            ["Name:", "Student number:", "Findings:"].iter().all(|field| starter.contains(field))
        );
        workspace.expect(0, &format!("fresh/{name}.lisp"));
        workspace.expect(0, &format!("mark {name} fresh/{name}.lisp --csv marks.csv"));
        assert_eq!(workspace.read_csv("marks.csv")[1][1], "0", "{name}");
    }
}

#[test]
fn the_schemes_can_be_copied_out() {
    let workspace = Workspace::with_solutions();
    workspace.expect(0, "course copy --schemes schemes");
    assert!(workspace.expect(0, "test schemes").stdout.ends_with(" 0 failed\n"));
}

#[test]
fn a_students_own_why_and_explain_file_are_left_alone() {
    let workspace = Workspace::new();
    let mine = "(defun why (x) (list :mine x))";
    workspace.write("before.lisp", format!("{mine} (load 'explain) (print (why 1))"));
    workspace.write("after.lisp", format!("(load 'explain) {mine} (print (why 1))"));
    for file in ["before.lisp", "after.lisp"] {
        assert!(workspace.expect(0, file).stdout.contains("(:MINE 1)"));
    }
    workspace.write("explain.lisp", mine);
    let shown =
        workspace.type_in("(load 'explain)\n(load 'minimax)\n(play)\n3\n:why\n:quit\n(why 2)");
    assert!(shown.contains("<- chosen") && shown.contains("(:MINE 2)"), "{shown}");
}

#[test]
fn drawing_a_search_changes_neither_its_result_nor_its_count() {
    let workspace = Workspace::with_solutions();
    let program = "(load 'minimax) (load 'c4-array) (load 'explain) (setq *max-depth* 3)
        (defun counted (search)
          (setq *static-evaluations* 0)
          (list (funcall search) *static-evaluations*))
        (print (equalp (counted (lambda () (minimax-a-b *start* 0 'x)))
                       (counted (lambda () (draw-search \"t.html\" (minimax-a-b *start* 0 'x))))))
        (print (ignore-errors (draw-search \"t.html\" (+ 1 2))))
        (print (ignore-errors (draw-search \"main.lisp\" (minimax *start* 0 'x))))";
    let shown = workspace.write("main.lisp", program).expect(0, "main.lisp").stdout;
    assert!(shown.ends_with("\nT \nNIL \nNIL \n"), "{shown}");
    assert!(workspace.read("t.html").contains(r#""other":343"#));
    assert_eq!(workspace.read("main.lisp"), program);
}
