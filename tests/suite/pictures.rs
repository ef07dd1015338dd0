//! The notes of `draw-run` and `draw-search`. The browser tests look at the pages themselves.

use serde_json::Value as Json;

use crate::helpers::workspace::Workspace;

/// What a program prints, and the notes in the page that it writes.
fn draw(status: i32, program: &str) -> (String, Json) {
    let workspace = Workspace::new();
    workspace.write("main.lisp", format!("(load 'explain) {program}"));
    let printed = workspace.expect(status, "main.lisp").stdout;
    let page = workspace.read("p.html");
    let (_, notes) = page.split_once("type=\"application/json\">").unwrap();
    (printed, serde_json::from_str(notes.split_once("</script>").unwrap().0).unwrap())
}

/// Each node, as its state, its parent's, and its place among the visits.
fn nodes(notes: &Json) -> Vec<String> {
    let all = notes["nodes"].as_array().unwrap();
    let state =
        |node: &Json| notes["states"][node["state"].to_string()].as_str().unwrap().to_owned();
    let describe = |node: &Json| {
        let parent = node["parent"].as_u64().map(|parent| state(&all[parent as usize]));
        let visit = node["visit"].as_u64().map(|visit| format!(" #{visit}")).unwrap_or_default();
        format!("{}>{}{visit}", parent.unwrap_or_default(), state(node))
    };
    all.iter().map(describe).collect()
}

#[test]
fn a_drawn_run_does_just_what_it_does_undrawn() {
    let program =
        "(defvar *depth* 0) (defstruct box item) (defclass cup () ((item :accessor item)))
        (defmethod fill-it ((cup cup) &key (with 'tea)) (setf (item cup) with))
        (defun work (list &optional (box (make-box)))
          (let ((*depth* (1+ *depth*)) (sum 0))
            (mapc (lambda (x) (incf sum x)) list)
            (setf (box-item box) (sort (copy-list list) #'>))
            (print (random 1000))
            (print (catch 'out (dolist (x list) (when (> x 1) (throw 'out x)))))
            (print (handler-case (unwind-protect (car sum) (princ *depth*)) (error () 'caught)))
            (print (fill-it (make-instance 'cup)))
            (values (loop for x in list collect (floor sum x)) box)))";
    let plain = Workspace::new();
    plain.write("main.lisp", format!("{program} (print (multiple-value-list (work '(1 2 3))))"));
    let drawn = "(print (multiple-value-list (draw-run \"p.html\" (work '(1 2 3)))))";
    let (printed, notes) = draw(0, &format!("{program} {drawn}"));
    let printed = printed.replace("\n;; Wrote p.html. Open it in a browser.\n", "");
    assert_eq!(printed, plain.expect(0, "main.lisp").stdout);
    assert!(notes["output"].to_string().contains("CAUGHT") && notes["failure"].is_null());
}

#[test]
fn a_run_that_fails_or_is_too_long_is_still_drawn() {
    let (_, notes) = draw(1, "(defun f (x) (+ x 'a)) (draw-run \"p.html\" (f 1))");
    assert_eq!(notes["failure"], "+: A is not a number");
    let long =
        "(defun f (x) (1+ x)) (print (draw-run \"p.html\" (loop for i below 200000 sum (f i))))";
    let (printed, notes) = draw(0, long);
    assert!(printed.contains("20000100000"));
    assert!(notes["detailEnds"].is_u64() && notes["isCutShort"] == true);
    let (_, notes) = draw(1, "(defun f (x) (1+ (f (cons x x)))) (draw-run \"p.html\" (f 1))");
    assert!(notes["failure"].as_str().unwrap().to_lowercase().contains("stack"));
}

const ROADS: &str = "(defun roads (town) (cdr (assoc town '((a b c) (b d) (c d e) (d e)))))";

#[test]
fn a_breadth_first_search_is_drawn_whatever_its_successors_look_like() {
    let wanted = [">A #1", "A>B #2", "A>C #3", "B>D #4", "C>D #5", "C>E", "D>E", "D>E"];
    for (node, successor, town) in [
        ("'a", "to", "node"),
        ("'a", "(list 'drive to 5)", "node"),
        ("'a", "(cons 7 to)", "node"),
        ("(make-node :town 'a)", "(make-node :parent node :town to)", "(node-town node)"),
    ] {
        let as_node = match successor {
            "(list 'drive to 5)" => "second",
            "(cons 7 to)" => "cdr",
            _ => "identity",
        };
        let (_, notes) = draw(
            0,
            &format!(
                "{ROADS} (defstruct node parent town)
                 (defun next (limit node) (loop for to in (roads {town}) collect {successor}))
                 (defun bfs (queue)
                   (loop for node = (pop queue) until (eq {town} 'e)
                         do (setq queue (append queue (mapcar #'{as_node} (next 9 node))))))
                 (draw-search \"p.html\" (bfs (list {node})) :successors 'next)"
            ),
        );
        assert_eq!(nodes(&notes), wanted, "{successor}");
    }
}

#[test]
fn a_recursive_search_has_its_leaves_and_results_though_it_changes_one_board() {
    let program = "(defun moves (pile) (loop for n from 1 to (min 2 (aref pile 0)) collect n))
        (defun wins (pile)
          (and (plusp (aref pile 0))
               (dolist (n (moves pile))
                 (decf (aref pile 0) n)
                 (let ((reply (wins pile))) (incf (aref pile 0) n) (unless reply (return t))))))
        (defvar *printed* 0)
        (defun show (pile) (incf *printed*) (princ (aref pile 0)) (setf (aref pile 0) 'spoilt))
        (print (draw-search \"p.html\" (list (wins (vector 3)) *printed*)
                            :successors #'moves :printer 'show))";
    let (printed, notes) = draw(0, program);
    assert!(printed.contains("(NIL 0)"), "{printed}");
    assert_eq!(
        nodes(&notes),
        [">3 #1", "3>2 #2", "2>1 #3", "1>0 #4", "2>0 #5", "3>1 #6", "1>0 #7"]
    );
    let results = notes["nodes"].as_array().unwrap().iter().map(|node| &node["call"]["result"]);
    assert_eq!(Vec::from_iter(results), ["NIL", "T", "T", "NIL", "NIL", "T", "NIL"]);
}

#[test]
fn a_closure_can_give_the_successors_and_a_function_that_is_never_called_is_named() {
    let program = format!(
        "{ROADS} (defvar *next* (let ((count 0)) (lambda (town) (incf count) (roads town))))
         (defun dfs (town) (or (eq town 'd) (some #'dfs (funcall *next* town))))
         (draw-search \"p.html\" (dfs 'a) :successors *next*)
         (handler-case (draw-search \"q.html\" (dfs 'a) :successors 'rodes) (error (e) (princ e)))"
    );
    let (printed, notes) = draw(0, &program);
    assert_eq!(nodes(&notes), [">A #1", "A>B #2", "A>C", "B>D #3"]);
    assert!(printed.contains("never called RODES"), "{printed}");
}
