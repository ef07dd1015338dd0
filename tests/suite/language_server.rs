//! `courselisp --lsp`.

use serde_json::{Value as Json, json};

use crate::helpers::editor::Editor;
use crate::helpers::workspace::project_file;

const REQUEST_FAILED: i32 = -32803;

fn editing(text: &str) -> Editor {
    let mut editor = Editor::start(json!({}));
    editor.open("my work.lisp", text);
    editor
}

fn range(line: u32, start: u32, end: u32) -> Json {
    let position = |character| json!({ "line": line, "character": character });
    json!({ "start": position(start), "end": position(end) })
}

#[test]
fn findings_count_in_utf_16_follow_edits_and_have_their_mends() {
    let mut editor = Editor::start(json!({}));
    let found = editor.open("a.lisp", "\u{feff}(defun f (x)\r\n  (list \"😀é\" (lenght x)))\r\n");
    assert_eq!((found.len(), &found[0]["range"]), (1, &range(1, 14, 24)));
    let fixes = editor.ask("codeAction", "", json!({ "range": found[0]["range"] }));
    assert_eq!(
        editor.after(&fixes[0]["edit"]),
        "\u{feff}(defun f (x)\r\n  (list \"😀é\" (length x)))\r\n"
    );
    assert!(editor.change(json!({ "range": range(1, 15, 21), "text": "length" })).is_empty());
    assert_eq!(editor.change(json!({ "text": "(defun f (x)" }))[0]["severity"], 1);
}

#[test]
fn a_file_is_checked_with_its_program_as_it_is_in_the_editor() {
    let mut editor = Editor::start(json!({}));
    editor.folder.write("main.lisp", "(load \"util\") (load 'game)").write("util.lisp", "");
    let game = "(defun g (board) (helper (getval board 0 0)))";
    assert_eq!(editor.open("game.lisp", game).len(), 1);
    editor.open("util.lisp", "(defun helper (x) x)");
    assert!(editor.open("game.lisp", game).is_empty());
}

#[test]
fn only_macros_run_and_they_can_do_no_harm() {
    let mut editor = Editor::start(json!({}));
    editor.open(
        "a.lisp",
        "(open \"ran\" :direction :output) (loop)
        (defmacro m () (print (read-line nil nil))
          (close (open \"made\" :direction :output)) nil) (m)",
    );
    assert!(!editor.folder.path("ran").exists() && !editor.folder.path("made").exists());
}

#[test]
fn a_macro_that_never_finishes_costs_only_the_forms_that_use_it() {
    let mut editor = Editor::start(json!({}));
    let text = "(defmacro forever (x) (loop while (copy-tree x)))\n(defun f (a) (forever a))\n\
                (forever 2)\n(defun g (b) (lenght (f b)))";
    let found = editor.open("a.lisp", text);
    let codes: Vec<&Json> = found.iter().map(|finding| &finding["code"]).collect();
    assert_eq!(codes, ["unfinished-check", "unfinished-check", "UndefinedFunction"]);
    let edit = editor.ask("rename", "g (b", json!({ "newName": "c" }));
    assert!(editor.after(&edit).ends_with("(defun g (c) (lenght (f c)))"));
    assert_eq!(editor.ask("rename", "f (a", json!({ "newName": "c" }))["code"], REQUEST_FAILED);
}

#[test]
fn a_request_that_is_cancelled_while_it_waits_is_not_begun() {
    let mut editor = editing("");
    let text = "(defmacro forever () (loop)) (forever)";
    let file = json!({ "uri": editor.uri_of("my work.lisp"), "version": 2 });
    let change = json!({ "textDocument": file, "contentChanges": [{ "text": text }] });
    editor.notify("textDocument/didChange", change);
    // The first request keeps the server busy while the others arrive.
    for id in [1, 2] {
        let place = json!({ "textDocument": file, "position": range(0, 3, 3)["start"] });
        editor.send(json!({ "id": id, "method": "textDocument/hover", "params": place }));
    }
    editor.notify("$/cancelRequest", json!({ "id": 2 }));
    assert_eq!(editor.receive(|message| message["id"] == 2)["error"]["code"], -32800);
}

#[test]
fn hover_is_plain_text_for_an_editor_that_shows_no_markdown() {
    let mut editor =
        Editor::start(json!({ "textDocument": { "hover": { "contentFormat": ["plaintext"] } } }));
    editor.open("a.lisp", "(defun area (side) \"Of a square.\" side)");
    let contents = &editor.ask("hover", "(defun ar", json!({}))["contents"];
    assert_eq!(*contents, json!({ "kind": "plaintext", "value": "(area side)\nOf a square.\n" }));
}

#[test]
fn symbols_are_found_throughout_the_workspace() {
    let mut editor = editing("");
    editor.folder.write("week-1/deep/a.lisp", "(defun needle ())");
    let found = editor.request("workspace/symbol", json!({ "query": "need" }));
    assert_eq!(found[0]["location"]["uri"], editor.uri_of("week-1/deep/a.lisp"));
}

#[test]
fn a_half_typed_form_is_completed_and_explained() {
    let mut editor = editing(
        "(defstruct node state)\n(defun area (width height) \"``` <b>\" 1)\n\
         (defun f (list wanted)\n  (sort list #'< :key (node-st (getv wan (area 1 ",
    );
    for (before, word) in [("node-st", "node-state"), ("getv", "getval"), ("getv wan", "wanted")] {
        assert_eq!(editor.ask("completion", before, json!({}))["items"][0]["label"], word);
    }
    for (before, parameter) in [("area 1 ", "height"), (":key ", "key"), ("(sort ", "sequence")] {
        let help = editor.ask("signatureHelp", before, json!({}));
        let active = help["activeParameter"].as_u64().unwrap() as usize;
        assert_eq!(help["signatures"][0]["parameters"][active]["label"], parameter);
    }
    for (before, text) in
        [("(sor", "> (sort"), ("sort lis", "local variable"), ("(are", "````text\n``` <b>")]
    {
        let hover = editor.ask("hover", before, json!({}));
        assert!(hover["contents"]["value"].as_str().unwrap().contains(text), "{hover}");
    }
}

#[test]
fn a_tools_names_are_offered_only_once_it_is_loaded() {
    for (first_line, count) in [("", 0), ("(load 'explain)", 1)] {
        let mut editor = editing(&format!("{first_line}\n(defun f () (minimax-wh"));
        let answer = editor.ask("completion", "(minimax-wh", json!({}));
        let items = answer["items"].as_array().unwrap();
        assert_eq!(items.iter().filter(|item| item["label"] == "minimax-why").count(), count);
    }
}

#[test]
fn definitions_are_found_in_scope_in_other_files_and_in_the_course() {
    let mut editor = editing(
        "(load 'util)\n(defstruct node state)\n(defun f (x)\n\
         \x20 (let ((x x))\n    (helper x (node-state (getval x 0 0)))))",
    );
    editor.folder.write("util.lisp", "\n(defun helper (a b) (list a b))");
    editor.notify("workspace/didChangeWatchedFiles", json!({}));
    for (before, file, place) in [
        ("(x x", "my work.lisp", range(2, 10, 11)),
        ("helper x", "my work.lisp", range(3, 9, 10)),
        ("(help", "util.lisp", range(1, 7, 13)),
        ("'ut", "util.lisp", range(0, 0, 0)),
        ("(node-s", "my work.lisp", range(1, 0, 0)),
    ] {
        let found = editor.ask("definition", before, json!({}));
        assert_eq!(found, json!([{ "uri": editor.uri_of(file), "range": place }]), "{before}");
    }
    let found = &editor.ask("definition", "(getv", json!({}))[0];
    let line = project_file("lisp/connect-4.lisp")
        .lines()
        .position(|line| line.starts_with("(defun getval"));
    assert_eq!(found["range"], range(line.unwrap() as u32, 7, 13));
    let path = found["uri"].as_str().unwrap().trim_start_matches(if cfg!(windows) {
        "file:///"
    } else {
        "file://"
    });
    assert!(std::fs::read_to_string(path).unwrap().contains("(defun getval"));
}

/// Each `@` marks a mention of one thing that is called `x`. Any other `x` is something else.
#[test]
fn renaming_follows_scopes_and_namespaces() {
    for marked in [
        "(defun f (@) (declare (fixnum @)) (x @ 'x \"x\") (let ((x @)) (setq x 1)) (incf @)) ; x",
        "(defun f (x) (dolist (@ x @) (print @)) x)",
        "(defun f (x) (loop for @ in x collect @) (do ((x 0 (1+ x))) ((> x 1))))",
        "(defun x (x) (labels ((@ (x) (return-from @ (@ x)))) (mapcar #'@ x)) (x x))",
        "(defun @ (x) (return-from @ (flet ((x () (@ x))) (x))))
         (mapcar '@ '(x)) #'@ (defmacro m (x) `(@ ,x))",
        "(defvar @ 1)\n(defun x () (let ((@ 2)) (setq @ @)))",
        "(defmacro with (name &body body) `(let ((,name 1)) ,@body))
         (defun f (x) (with @ (print @)) x)",
        "(defun f (@)\n  (list @ (car @\n(defun g (x) x)",
    ] {
        let named = |name: &str| marked.replace(",@", "~").replace('@', name).replace('~', ",@");
        let (before, _) = marked.rsplit_once('@').unwrap();
        let before = before.replace(",@", "~").replace('@', "x").replace('~', ",@");
        let mut editor = editing(&named("x"));
        let edit = editor.ask("rename", &before, json!({ "newName": "new" }));
        assert_eq!(editor.after(&edit), named("new"));
    }
}

#[test]
fn renaming_reaches_callers_spares_other_programs_and_asks_about_data() {
    let edits = json!({ "documentChanges": true, "changeAnnotationSupport": {} });
    let mut editor = Editor::start(json!({ "workspace": { "workspaceEdit": edits } }));
    editor
        .folder
        .write("tests/caller.lisp", "(load \"../a\") (move)")
        .write("other.lisp", "(defun move ()) (move)");
    editor.open("a.lisp", "(defun move ())\n(defvar *operators* '(move))");
    assert_eq!(editor.ask("references", "(defun mo", json!({})).as_array().unwrap().len(), 3);
    let edit = editor.ask("rename", "(defun mo", json!({ "newName": "go-on" }));
    let changes = edit["documentChanges"].as_array().unwrap();
    assert_eq!(
        (changes.len(), &changes[1]["textDocument"]["uri"]),
        (2, &json!(editor.uri_of("tests/caller.lisp")))
    );
    assert_eq!(
        [0, 1].map(|index| changes[0]["edits"][index]["annotationId"].is_string()),
        [false, true]
    );
}

#[test]
fn a_renaming_that_would_break_the_program_is_refused() {
    let mut editor =
        editing("(defstruct node a)\n(defun f (a b &key c) (list a b c (node-a (getval a 0 0))))");
    for (before, name) in [
        ("(a", "b"),
        ("(a", "two words"),
        ("(a", "12"),
        ("(defun f", "list"),
        ("&key c", "d"),
        ("(lis", "g"),
        ("(getv", "g"),
        ("(node-", "g"),
        ("struct no", "g"),
    ] {
        assert_eq!(
            editor.ask("rename", before, json!({ "newName": name }))["code"],
            REQUEST_FAILED,
            "{before}"
        );
    }
}

#[test]
fn a_renaming_is_tried_and_refused_if_any_form_would_change_its_meaning() {
    let twice = "(defmacro twice (x) `(let ((tmp 2)) (* tmp ,x))) (defun f (n) (twice n))";
    let shown = "(defmacro show (x) `(print (list ',x ,x))) (defun f (n) (show n))";
    for (text, before, name) in [
        (twice, "f (n", "tmp"),
        (shown, "f (n", "m"),
        ("(defstruct (p (:constructor mk (x y))) x y)", "mk (x", "z"),
        ("(defvar depth 1) (defun peek () depth) (defun f (n) (+ n (peek)))", "f (n", "depth"),
        ("(defvar *a* 1) (defun f (b) (lambda () b))", "(defvar *a", "b"),
        ("(defun f () 1) (flet ((g () 2)) (+ (f) (g)))", "(defun f", "g"),
        ("(defun f () 1) (dolist (name '(f)) (funcall name))", "(defun f", "g"),
        ("(defun f (a) a)", "(a", "nil"),
    ] {
        let answer = editing(text).ask("rename", before, json!({ "newName": name }));
        assert_eq!(answer["code"], REQUEST_FAILED, "{text}: {answer}");
    }
}

#[test]
fn a_name_is_renamed_however_often_one_form_has_it() {
    let text = |name: &str| {
        format!("(defun f ({name}) (let ((y {name})) (+ y{})))", format!(" {name}").repeat(99))
    };
    let mut editor = editing(&text("x"));
    let edit = editor.ask("rename", "f (x", json!({ "newName": "z" }));
    assert_eq!(editor.after(&edit), text("z"));
}

#[test]
fn an_unopened_file_whose_columns_are_uncertain_is_not_edited() {
    let mut editor = editing("(defun area (side) side)");
    editor.folder.write("user.lisp", b"(load \"my work\")\n(print (list \"\xC3\xE6\" (area 1)))");
    editor.notify("workspace/didChangeWatchedFiles", json!({}));
    let answer = editor.ask("rename", "(defun ar", json!({ "newName": "size" }));
    assert!(answer["message"].as_str().unwrap().contains("line 2 of user.lisp"), "{answer}");
}

#[test]
fn the_outline_and_the_indentation_are_those_of_the_text() {
    let mut editor = editing("(defvar *n* 1)\r\n(defun f (x)\r\n\t(list x\r\n 1))");
    let symbols = editor.ask("documentSymbol", "", json!({}));
    assert_eq!([0, 1].map(|index| &symbols[index]["name"]), ["*n*", "f"]);
    let edits = editor.ask("formatting", "", json!({}));
    assert_eq!(
        editor.with_edits(&edits),
        "(defvar *n* 1)\r\n(defun f (x)\r\n  (list x\r\n        1))"
    );
    editor.open("open.lisp", "(defun f (x)\n");
    assert_eq!(editor.ask("formatting", "", json!({})), json!([]));
    assert_eq!(editor.ask("onTypeFormatting", "\n", json!({}))[0]["newText"], "  ");
}

#[test]
fn malformed_messages_are_passed_over_and_the_server_goes_on() {
    let mut editor = Editor::uninitialized();
    assert_eq!(editor.request("textDocument/hover", json!({}))["code"], -32002);
    editor.request("initialize", json!({ "capabilities": {} }));
    for body in ["{nonsense", "", "[]", r#"{"id": 1}"#] {
        editor.send(body);
    }
    editor.notify("textDocument/didOpen", json!({ "textDocument": 3 }));
    assert_eq!(editor.request("no/such", json!({}))["code"], -32601);
    assert_eq!(editor.request("textDocument/hover", json!([1]))["code"], -32602);
    editor.open("a.lisp", "(car 😀)");
    assert_eq!(editor.change(json!({ "range": range(9, 99, 1), "text": ")" })).len(), 2);
    assert_eq!(editor.request("shutdown", Json::Null), Json::Null);
    assert_eq!(editor.request("textDocument/hover", json!({}))["code"], -32600);
    editor.notify("exit", Json::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}

#[test]
fn any_prefix_of_a_file_can_be_asked_about() {
    let (text, mut editor) = (project_file("lisp/q1.lisp"), Editor::start(json!({})));
    for end in (text.find("(defun").unwrap()..text.len()).step_by(37) {
        editor.open("q1.lisp", &text[..end]);
        for method in
            ["completion", "signatureHelp", "hover", "definition", "references", "documentSymbol"]
        {
            let answer = editor.ask(method, &text[..end], json!({}));
            assert!(answer.get("code").is_none(), "{method} at {end}: {answer}");
        }
    }
}
