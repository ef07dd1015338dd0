//! `courselisp arena`.

use crate::helpers::workspace::{Workspace, project_file};

/// The table of a tournament, without the times.
fn standings(workspace: &Workspace, arguments: &str) -> Vec<Vec<String>> {
    workspace.expect(0, &format!("arena --time-limit 600 --csv table.csv {arguments}"));
    workspace.read_csv("table.csv").into_iter().skip(1).map(|row| row[..11].to_vec()).collect()
}

#[test]
fn a_seed_fixes_the_games_and_a_deeper_search_wins_more() {
    let workspace = Workspace::with_solutions();
    let table = standings(&workspace, "q1.lisp --depths 1,3");
    let order: Vec<String> = table.iter().map(|row| row[..3].join(" ")).collect();
    assert_eq!(order, ["q1.lisp 3 40", "q1.lisp 1 40", "random  40"]);
    assert_eq!(standings(&workspace, "q1.lisp --depths 1,3 --jobs 1"), table);
    assert_ne!(standings(&workspace, "q1.lisp --depths 1,3 --seed 2"), table);
}

#[test]
fn copies_of_the_courses_files_in_the_folder_play_as_the_bundled_ones_do() {
    let (alone, with_copies) = (Workspace::with_solutions(), Workspace::new());
    with_copies.expect(0, "course copy --solutions .");
    let arguments = "q1.lisp --depths 2 --games 4";
    assert_eq!(standings(&with_copies, arguments), standings(&alone, arguments));
}

#[test]
fn the_array_board_plays_exactly_as_the_list_board() {
    let table =
        standings(&Workspace::with_solutions(), "q1.lisp c4-array.lisp --depths 2 --games 6");
    assert_eq!(table[0][1..], table[1][1..]);
}

#[test]
fn an_entrant_that_errs_or_overruns_forfeits() {
    let workspace = Workspace::with_solutions();
    workspace.write("errs.lisp", "(defun static (board player) (error \"no idea\"))");
    workspace.write("loops.lisp", "(defun static (board player) (loop))");
    workspace.write("unclosed.lisp", "(defun static (board player)");
    for (file, reason) in
        [("errs", "no idea"), ("loops", "time limit"), ("unclosed", "while loading")]
    {
        let limit = if file == "loops" { 1 } else { 600 };
        let report = workspace
            .expect(0, &format!("arena {file}.lisp --games 2 --time-limit {limit}"))
            .stdout;
        assert!(report.contains("forfeited 2 games") && report.contains(reason), "{report}");
    }
    assert!(workspace.expect(2, "arena missing.lisp").stderr.contains("missing.lisp"));
}

#[test]
fn a_class_plays_confined_and_no_bundled_file_stands_in() {
    let workspace = Workspace::with_solutions();
    let writes = "(ignore-errors (with-open-file (s \"table.csv\" :direction :output) (print 1 s)))
                  (with-open-file (s \"made\" :direction :output) (print 1 s))
                  (defun static (board player) (print board) 0)";
    for (name, text) in [
        ("good", project_file("lisp/q1.lisp").as_str()),
        ("writes", writes),
        ("borrows", "(load 'c4-array)"),
        ("errs", "(defun static (board player) (car 5))"),
        ("blank", ""),
    ] {
        workspace.write(&format!("q1/{name}/q1.lisp"), text);
    }
    let table = standings(&workspace, "q1 --depths 2 --games 4");
    let mut names: Vec<&str> = table.iter().map(|row| row[0].as_str()).collect();
    names[1..].sort();
    assert_eq!(names, ["good", "random", "writes"]);
    let report = workspace.expect(0, "arena q1 --depths 1 --games 2").stdout;
    let unloaded = "borrows does not play: q1.lisp gave an error as it loaded";
    for phrase in [unloaded, "errs does not play", "is empty"] {
        assert!(report.contains(phrase), "{report}");
    }
    assert!(!workspace.path("made").exists());
}

#[test]
fn each_meets_as_many_as_asked_and_a_file_brings_those_that_it_loads() {
    let workspace = Workspace::with_solutions();
    workspace
        .write("mine/a.lisp", "(load \"lib/b\")")
        .write("mine/lib/b.lisp", project_file("lisp/q1.lisp"));
    let table = standings(&workspace, "mine/a q1 --depths 1-3 --games 2 --opponents 2");
    assert!(
        table.len() == 7 && table.iter().all(|row| row[2] == "4" && row[6] == "0"),
        "{table:?}"
    );
}

#[test]
fn saved_games_replay_and_each_move_can_be_explained() {
    let workspace = Workspace::with_solutions();
    let options = "--depths 2 --games 2 --time-limit 600 --save games.csv --html chart.html";
    let report = workspace.expect(0, &format!("arena q1.lisp {options}")).stdout;
    assert!(report.contains("95% interval") && workspace.read("chart.html").contains("<svg"));
    let list = workspace.expect(0, "arena --replay games.csv").stdout;
    assert_eq!(list.matches("q1.lisp at depth 2").count(), 2, "{list}");

    // The model is X in the first game. After the opening, `why` must choose what it played.
    let replay = workspace.expect(0, "arena --replay games.csv --game 1").stdout;
    let side = if replay.contains("X is q1.lisp") { "X plays " } else { "O plays " };
    let moves = replay.lines().filter_map(|line| line.split_once(side)?.1.split_once("   "));
    let (columns, forms): (Vec<_>, String) = moves.filter(|step| step.1.starts_with('(')).unzip();
    let setting = "(load 'minimax) (load 'explain) (setq *max-depth* 2)";
    let shown = workspace.write("w.lisp", format!("{setting} {forms}")).expect(0, "w.lisp").stdout;
    let chosen = shown.lines().filter(|line| line.ends_with("<- chosen"));
    assert_eq!(Vec::from_iter(chosen.filter_map(|line| line.split_whitespace().next())), columns);
    assert!(!columns.is_empty());
}

#[test]
fn games_that_an_earlier_release_saved_still_replay() {
    let workspace = Workspace::with_solutions();
    let sample = project_file("tests/samples/arena-games.csv");
    let replay = workspace.write("g.csv", &sample).expect(0, "arena --replay g.csv --game 2");
    assert!(replay.stdout.ends_with("Result: O wins\n"), "{}", replay.stdout);
    assert!(workspace.expect(2, "arena --replay g.csv --game 3").stderr.contains("no game 3"));
    workspace.write("g.csv", sample.replace("0 1 0 1", "0 1 9 1"));
    assert!(workspace.expect(2, "arena --replay g.csv --game 1").stderr.contains("(9) is illegal"));
}

const GREEDY: &str = "(defun static (board player) (lead board player))";

fn with_games() -> Workspace {
    let workspace = Workspace::new();
    for game in ["othello.lisp", "tic-tac-toe.lisp"] {
        workspace.write(game, project_file(&format!("tests/games/{game}")));
    }
    workspace
}

#[test]
fn perfect_players_of_tic_tac_toe_draw_and_never_lose() {
    let workspace = with_games();
    workspace.write("copy.lisp", "");
    let options = "--depths 9 --opening-moves 1 --games 6 --save games.csv";
    let table = standings(&workspace, &format!("--game tic-tac-toe copy copy {options}"));
    assert!(table[..2].iter().all(|row| row[5] == "0" && row[6] == "0"), "{table:?}");
    let games = workspace.read_csv("games.csv");
    let between_copies =
        games.iter().filter(|game| game[1..3].iter().all(|it| it.contains("copy")));
    assert_eq!(Vec::from_iter(between_copies.map(|game| &*game[3])), ["drawn"; 6]);
}

#[test]
fn a_turn_can_be_passed_and_the_game_replays() {
    let workspace = with_games();
    workspace.write("greedy.lisp", GREEDY);
    let table = standings(&workspace, "--game othello.lisp greedy --depths 2 --save games.csv");
    assert!(table.iter().all(|row| row[6] == "0"), "{table:?}");
    let games = workspace.read_csv("games.csv");
    let game = games.iter().find(|game| game[6].contains("pass")).unwrap();
    let replay =
        workspace.expect(0, &format!("arena --replay games.csv --game {}", game[0])).stdout;
    assert!(replay.contains(" plays pass"), "{replay}");

    // The result is that of the discs on the last board.
    let board: String = replay.lines().rev().skip(2).take(4).collect();
    let lead = board.matches('X').count().cmp(&board.matches('O').count());
    assert_eq!(["O wins", "drawn", "X wins"][(lead as i8 + 1) as usize], game[3], "{replay}");

    let moved = Workspace::new();
    moved.write("games.csv", workspace.read("games.csv"));
    assert!(moved.expect(2, "arena --replay games.csv --game 1").stderr.contains("--game FILE"));
    moved.write("rules.lisp", workspace.read("othello.lisp"));
    moved.expect(0, "arena --replay games.csv --game 1 --game rules.lisp");
}

#[test]
fn moves_that_cannot_be_typed_are_numbered_by_the_games_movegen() {
    let workspace = with_games();
    let untyped = "(load 'tic-tac-toe)
        (let ((real #'make-move))
          (defun movegen (board player)
            (loop for square from 1 to 9 when (funcall real board player square) collect it)))
        (defun make-move (board player move) nil)";
    let reversed = "(let ((real #'movegen)) (defun movegen (b p) (reverse (funcall real b p))))";
    workspace.write("untyped.lisp", untyped).write("reversed.lisp", reversed);
    let options = "--depths 9 --opening-moves 1 --games 4 --save games.csv";
    let table = standings(&workspace, &format!("--game untyped reversed {options}"));
    assert_eq!([&*table[0][0], &table[0][5], &table[0][6]], ["reversed", "0", "0"]);
    assert!(workspace.read("games.csv").contains("no.1"));
}

#[test]
fn no_entrant_can_change_the_rules_and_bad_rules_are_named() {
    let workspace = with_games();
    let cheat = "(defun won? (board player) t) (defun static (board player) 0)
                 (defun minimax-a-b (board depth player) (make-list 9 :initial-element player))";
    workspace
        .write("class/ann/mine.lisp", cheat)
        .write("class/bob/mine.lisp", "(defun static (b p) 0)");
    let report = workspace.expect(0, "arena --game tic-tac-toe class --submit mine.lisp").stdout;
    assert!(report.contains("ann does not play: it chose no legal move"), "{report}");

    workspace.write("half.lisp", "(defvar *start* 0) (defun movegen (pos player) nil)");
    let message = workspace.expect(2, "arena --game half.lisp tic-tac-toe.lisp").stderr;
    assert!(
        message.contains("half.lisp cannot referee") && message.contains("OPPOSITE"),
        "{message}"
    );
    let command = "arena --game tic-tac-toe tic-tac-toe --opening-moves 9";
    assert!(workspace.expect(2, command).stderr.contains("over within an opening of 9 moves"));
}

#[test]
fn a_part_gives_marks_for_beating_opponents() {
    let workspace = Workspace::new();
    let scheme = ";;; @submit mine.lisp\n;;; @part play: 4 marks\n\
                  ;;; @beat random: 60% of 20 games at depth 3 in rules.lisp\n\
                  ;;; @beat rival.lisp: 50% of 6 games at depth 3 in rules.lisp\n";
    let sensible = "(defun static (b p) (cond ((won? b p) 1) ((won? b (opposite p)) -1) (t 0)))";
    workspace
        .write("week/scheme.transcript", scheme)
        .write("week/handout/rules.lisp", project_file("tests/games/tic-tac-toe.lisp"))
        .write("week/private/rival.lisp", sensible)
        .write("class/ann/mine.lisp", sensible)
        .write("class/bob/mine.lisp", sensible.replace("(cond", "(- (cond") + ")")
        .write("class/cy/mine.lisp", "(defun static (b p) (car 1))");
    workspace.expect(0, "mark week class --time-limit 600 --csv marks.csv --feedback out");
    let marks = workspace.read_csv("marks.csv");
    let column = marks[0].iter().position(|heading| heading == "score").unwrap();
    assert_eq!(Vec::from_iter(marks[1..].iter().map(|row| &*row[column])), ["4", "0", "0"]);
    assert!(workspace.read("out/bob.txt").contains("of 20 games, which is"));
    assert!(workspace.read("out/cy.txt").contains("forfeited"));

    workspace.expect(0, "course release week public");
    let checks = workspace.read("public/checks.transcript");
    assert!(checks.contains("@beat random: 60%") && !checks.contains("rival"), "{checks}");
    workspace.write("week/scheme.transcript", scheme.replace("rival", "nobody"));
    assert!(workspace.expect(2, "mark week class").stderr.contains("nobody.lisp is none of these"));
}
