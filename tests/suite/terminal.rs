//! The REPL as a user meets it, through a real pseudo-terminal.

use std::process::Command;
use std::time::Duration;

use expectrl::session::OsSession;
use expectrl::{Eof, Expect, Session};

use crate::helpers::workspace::Workspace;

const CONTROL_C: &str = "\x03";
const CONTROL_D: &str = "\x04";
const UP: &str = "\x1b[A";
/// The editor turns bracketed paste on when it is ready for keys.
const READY: &str = "\x1b[?2004h";

struct Terminal(OsSession);

impl Terminal {
    fn start(folder: &Workspace, no_colour: &str) -> Terminal {
        let mut command = Command::new(crate::helpers::workspace::binary());
        command.arg("-q").current_dir(folder.path(""));
        command.env("HOME", folder.path("")).env("TERM", "xterm").env("NO_COLOR", no_colour);
        let mut terminal = Terminal(Session::spawn(command).unwrap());
        terminal.0.set_expect_timeout(Some(Duration::from_secs(60)));
        terminal.until(READY);
        terminal
    }

    fn plain(folder: &Workspace) -> Terminal {
        Terminal::start(folder, "1")
    }

    fn press(&mut self, keys: &str) -> &mut Terminal {
        self.0.send(keys).unwrap();
        self
    }

    /// What is shown before `text` appears.
    #[track_caller]
    fn until(&mut self, text: &str) -> String {
        let found = self.0.expect(text).unwrap_or_else(|error| panic!("no {text:?}: {error}"));
        String::from_utf8_lossy(found.before()).replace('\r', "")
    }

    /// Presses Enter after `keys`, and gives the output up to the next wait for input.
    #[track_caller]
    fn enter(&mut self, keys: &str) -> String {
        self.press(keys).press("\r").until("\x1b[?2004l");
        self.until(READY).trim_start_matches('\n').to_owned()
    }

    #[track_caller]
    fn check(&mut self, keys: &str, expected: &str) {
        let shown = self.enter(keys);
        assert!(shown.contains(expected), "{keys:?} showed {shown:?}, not {expected:?}");
    }

    fn leave(mut self) {
        self.press(CONTROL_D).0.expect(Eof).unwrap();
    }
}

#[test]
fn a_newcomer_plays_connect_4_to_the_end() {
    let folder = Workspace::new();
    let mut terminal = Terminal::plain(&folder);
    terminal.check("(load 'minimax)", "\nT\n");
    terminal.check("(play)", "Your move: ");
    terminal.check("3", "| | | |X| | | |");
    // Whatever the machine does, the game ends before every column has been tried seven times.
    let mut columns = (0..7).flat_map(|column| [column; 7]);
    let ending = columns.find_map(|column| {
        Some(terminal.enter(&column.to_string())).filter(|shown| shown.contains("[3]> "))
    });
    assert!(ending.unwrap().contains("I win."));
    terminal.leave();
}

#[test]
fn a_game_mentions_its_commands_and_marks_the_last_piece_but_not_in_a_dribble() {
    let folder = Workspace::new();
    let mut terminal = Terminal::start(&folder, "");
    terminal.enter("(progn (load 'minimax) (dribble \"log.txt\"))");
    terminal.check("(play)", "you can type :undo, :hint, :why, :help or :quit");
    let inverted = "\x1b[7m";
    assert_eq!(terminal.enter("3").matches(inverted).count(), 1);
    terminal.check(":quit", "Game abandoned.");
    terminal.enter("(dribble)");
    let dribble = folder.read("log.txt");
    assert!(dribble.contains("|O|") && !dribble.contains(":undo") && !dribble.contains('\x1b'));
}

#[test]
fn a_form_spans_lines_and_is_indented() {
    let folder = Workspace::new();
    let mut terminal = Terminal::plain(&folder);
    terminal.check("(defun twice (x)\r(+ x\rx))", "TWICE\n[2]> ");
    terminal.check("(twice 21)", "42\n");
    terminal.leave();
    let history = folder.read(".courselisp_history");
    assert!(history.contains(r"(defun twice (x)\n       (+ x\n          x))"), "{history}");
}

#[test]
fn history_outlives_the_session_and_leaves_out_answers() {
    let folder = Workspace::new();
    let mut first = Terminal::plain(&folder);
    first.enter("(* 6 (read))");
    first.check("7", "42\n");
    first.leave();
    let mut second = Terminal::plain(&folder);
    second.enter(UP);
    second.check("2", "12\n");
}

#[test]
fn tab_completes_symbols_and_file_names() {
    let folder = Workspace::new();
    folder.write("my work/answers.lisp", "(defun meaning-of-life () 42)");
    let mut terminal = Terminal::plain(&folder);
    terminal.check("(load \"my\tans\t\")", "Loaded file");
    terminal.check("(multiple-value-l\t (meaning-\t))", "(42)\n");
    terminal.check("(load 'c4l\t)", "c4lines");
}

#[test]
fn the_lambda_list_of_the_call_is_shown() {
    let folder = Workspace::new();
    let mut terminal = Terminal::plain(&folder);
    terminal.enter("(defun area (width &optional (height 1)) (* width height))");
    terminal.press("(area ").until("; (area width &optional (height 1))");
    terminal.press("(gethash ").until("; (gethash key table &optional default)");
    terminal
        .press("(with-open-file ")
        .until("; (with-open-file (variable file &rest options) &body body)");
}

#[test]
fn parentheses_match_in_colour_unless_it_is_refused() {
    let folder = Workspace::new();
    let mut terminal = Terminal::start(&folder, "");
    let (matched, green, plain) = ("\x1b[1m\x1b[7m", "\x1b[32m", "\x1b[0m");
    let coloured = format!("{matched}({plain}foo {green}\"a\"{plain}{matched})");
    terminal.press("(foo \"a\")").until(&coloured);
    let mut terminal = Terminal::plain(&folder);
    assert!(!terminal.press("(list \"a\")\r").until("[2]> ").contains("\x1b[0m"));
}

#[test]
fn many_forms_can_be_pasted() {
    let folder = Workspace::new();
    let mut terminal = Terminal::plain(&folder);
    let shown =
        terminal.enter("\x1b[200~(defun f (x)\r\t(1+ x))\r\r; a comment\r(f 1)\r(f 41)\r\x1b[201~");
    assert!(["F\n", "2\n", "42\n[4]> "].iter().all(|value| shown.contains(value)), "{shown:?}");
    // Without the brackets, a paste is only fast typing.
    terminal.press("(f\r\t99)\r(f 999)\r").until("100\r\n");
    terminal.until("1000\r\n");
}

#[test]
fn control_c_keeps_the_session() {
    let folder = Workspace::new();
    let mut terminal = Terminal::plain(&folder);
    terminal.enter("(defvar *kept* 42)");
    terminal.press("(half typed").until("typed");
    terminal.press(CONTROL_C).until(READY);
    for (form, sign) in [
        ("(progn (print 'busy) (loop))", "BUSY"),
        ("(progn (print 'idle) (sleep 999))", "IDLE"),
        ("(read)", READY),
    ] {
        terminal.press(form).press("\r").until(sign);
        terminal.press(CONTROL_C).until("Interrupted");
        terminal.until(READY);
    }
    terminal.check("*kept*", "42\n");
}

#[test]
fn errors_return_to_the_prompt_and_break_can_be_continued() {
    let folder = Workspace::new();
    let mut terminal = Terminal::plain(&folder);
    terminal.check(":help", "Ctrl-C");
    terminal.enter("(defun inner (x) (break \"at ~a\" x) (car x))");
    terminal.check("(inner 5)", "Break 1 [");
    terminal.check("(+ 1 2)", "3\nBreak 1 [");
    terminal.check(":c", "5 is not a list");
    terminal.check(":bt", "(INNER 5)");
    assert!(terminal.enter(":a").starts_with('['));
}

#[test]
fn a_trace_is_indented_and_a_dribble_has_no_colour() {
    let folder = Workspace::new();
    let mut terminal = Terminal::start(&folder, "");
    terminal.enter("(defun down (n) (if (zerop n) 0 (down (1- n))))");
    terminal.enter("(trace down)");
    terminal.check("(down 1)", "1. Trace: (DOWN '1)\n  2. Trace: (DOWN '0)\n");
    terminal.enter("(dribble \"log.txt\")");
    terminal.check("(progn (sys::write-coloured \"X\" :red) (read))", "\x1b[1m\x1b[31mX");
    terminal.enter("yes");
    terminal.enter("(dribble)");
    let dribble = folder.read("log.txt");
    assert!(
        dribble.contains(
            "[5]> (progn (sys::write-coloured \"X\" :red) (read))\nXyes\nYES\n[6]> (dribble)\n"
        ),
        "{dribble}"
    );
}

#[test]
fn tabs_in_a_paste_complete_nothing() {
    let folder = Workspace::new();
    let mut terminal = Terminal::plain(&folder);
    // LEN and ROW each have one completion, A has many, and LIST is whole already.
    terminal.check("(let ((len\t3) (row\t\t4) (a\t5))\t; three\r(list\tlen\trow a))", "(3 4 5)\n");
    terminal.check("(char-code (char \"a\tb\" 1))", "9\n");
}

#[test]
fn a_pasted_prompt_is_understood() {
    let folder = Workspace::new();
    let mut terminal = Terminal::plain(&folder);
    terminal.check("[5]> (+ 1\r2)", "3\n[2]> ");
    terminal.check("> (> 2 1)", "T\n[3]> ");
    terminal.check("Break 1 [7]> (list 1)", "(1)\n[4]> ");
}

#[test]
fn a_line_that_wraps_under_a_usage_hint_erases_nothing() {
    let folder = Workspace::new();
    let mut terminal = Terminal::plain(&folder);
    let mut screen = vt100::Parser::new(24, 80, 0);
    terminal.0.get_process_mut().set_window_size(80, 24).unwrap();
    for keys in ["'first\r".to_owned(), format!("(list{})\r", " 1".repeat(50))] {
        let shown = terminal.press(&keys).0.expect(READY).unwrap();
        screen.process(shown.before());
    }
    assert!(
        screen.screen().contents().contains("FIRST\n[2]> (list 1"),
        "{}",
        screen.screen().contents()
    );
}

const SCORES: &str = "\
(defun weight (piece)
  (cond ((eq piece 'pawn) 1)))

(defun total (pieces)
  (let ((sum 0))
    (dolist (piece pieces sum)
      (incf sum (weight piece)))))
";

fn with_scores(folder: &Workspace) -> Terminal {
    let mut terminal = Terminal::plain(folder.write("scores.lisp", SCORES));
    terminal.check("(load 'scores)", "\nT\n");
    terminal
}

#[test]
fn a_break_sees_and_sets_the_local_variables() {
    let folder = Workspace::new();
    let mut terminal = Terminal::plain(&folder);
    terminal.enter("(defun f (a) (let ((b 2) (c a)) (flet ((g () b)) (break) (list a b c))))");
    terminal.check("(f 1)", "Break 1 [1]> ");
    terminal.check(":locals", "  A = 1\n  B = 2\n  C = 1\n");
    terminal.enter("(setq a 5 b 20)");
    terminal.check("(g)", "20\n");
    terminal.check(":c", "(5 20 1)\n");
}

#[test]
fn the_failed_calls_outlive_a_slip_and_can_be_entered() {
    let folder = Workspace::new();
    let mut terminal = with_scores(&folder);
    terminal.check("(total '(pawn pawn rook))", "NIL is not a number");
    terminal.check("(totl nil)", "undefined function");
    terminal.check("(car sum)", "SUM has no value");
    terminal.check(":bt", "1: (TOTAL (PAWN PAWN ROOK)) at scores.lisp:7:7");
    terminal.check(":locals 1", "  SUM = 2\n  PIECE = ROOK\n");
    terminal.check(":debug 1", "Debug 1 [1]> ");
    terminal.check("(car sum)", "2 is not a list");
    terminal.check("(list sum (weight piece))", "(2 NIL)\n");
    assert!(terminal.enter(":q").starts_with('['));
}

#[test]
fn control_c_says_where_the_program_was_and_keeps_its_calls() {
    let folder = Workspace::new();
    let mut terminal = Terminal::plain(&folder);
    terminal.enter("(defun spin (label) (print label) (loop))");
    terminal.press("(spin 'busy)\r").until("BUSY");
    terminal.press(CONTROL_C).until("(SPIN BUSY) at <prompt 1>");
    terminal.until(READY);
    terminal.check(":locals", "LABEL = BUSY");
}

#[test]
fn the_stepper_shows_each_form_and_its_value() {
    let folder = Workspace::new();
    let mut terminal = with_scores(&folder);
    terminal.check("(step (list (weight 'pawn) (weight 'rook) 3))", "step 1 --> (list (weight");
    terminal.check(":s", "step 2 --> (weight 'pawn)");
    terminal.check(":n", "step 2 ==> value: 1  of (weight 'pawn)\nstep 2 --> (weight 'rook)");
    terminal.check(
        ":s",
        "step 3 --> (cond ((eq piece 'pawn) 1))  at scores.lisp:2:3\nValues: PIECE = ROOK",
    );
    terminal.enter("(setq piece 'pawn)");
    terminal.check(":o", "value: 1  of (weight 'rook)\nstep 1 ==> value: (1 1 3)  of (list");
}

#[test]
fn a_breakpoint_stops_a_file_that_is_not_edited() {
    let folder = Workspace::new();
    let mut terminal = with_scores(&folder);
    terminal.enter(":break scores.lisp:7");
    terminal.check("(total '(pawn pawn))", "scores.lisp:7:7");
    terminal.enter("(setq sum 10)");
    terminal.check(":c", "scores.lisp:7:7");
    terminal.check(":c", "12\n[");
    terminal.enter(":unbreak");
    terminal.enter(":break weight");
    terminal.check("(total '(pawn))", "calling (WEIGHT PAWN)");
    terminal.check(":n", "step 1 --> (cond");
    terminal.check(":c", "1\n[");
}

#[test]
fn a_load_shows_each_certain_warning_once_and_expands_nothing_twice() {
    let folder = Workspace::new();
    let program = "(defmacro noisy (form) (princ 'expanded) form)
                   (defun f (items unused) (remove 1 items) (noisy items))";
    let mut terminal = Terminal::plain(folder.write("f.lisp", program));
    terminal.enter("(dribble \"log.txt\")");
    let shown = terminal.enter("(load 'f)");
    assert_eq!(
        (shown.matches("warning").count(), shown.matches("EXPANDED").count()),
        (1, 1),
        "{shown}"
    );
    assert!(shown.contains("[discarded-value]"));
    assert!(!terminal.enter("(load 'f)").contains("warning"));
    terminal.enter("(dribble)");
    assert!(!folder.read("log.txt").contains("warning"));
    assert_eq!(folder.expect(0, "f.lisp").stderr, "");
}

#[test]
fn a_file_that_has_changed_is_to_be_loaded_again() {
    let folder = Workspace::new();
    let mut terminal = with_scores(&folder);
    assert!(!terminal.enter("(total '(rook))").contains("has changed"));
    folder.write("scores.lisp", format!("{SCORES}(defun extra ())"));
    terminal.check("(total '(rook))", "Load it again: (load \"scores.lisp\")");
    terminal.check("(extra)", "Load it again");
    assert!(!terminal.enter("(car 1)").contains("has changed"));
}
