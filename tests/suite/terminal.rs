//! The REPL as a user meets it, through a real pseudo-terminal.

use std::process::Command;
use std::time::Duration;

use expectrl::session::OsSession;
use expectrl::{Eof, Expect, Session};

use crate::workspace::Workspace;

const CONTROL_C: &str = "\x03";
const CONTROL_D: &str = "\x04";
const UP: &str = "\x1b[A";
/// The editor turns bracketed paste on when it is ready for keys.
const READY: &str = "\x1b[?2004h";

struct Terminal(OsSession);

impl Terminal {
    fn start(folder: &Workspace, no_colour: &str) -> Terminal {
        let mut command = Command::new(env!("CARGO_BIN_EXE_courselisp"));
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
