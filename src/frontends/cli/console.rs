//! The process's own standard input, output and error.

use std::io::{self, BufRead, BufWriter, ErrorKind, IsTerminal, Stdout, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use crate::analysis::render::Style;
use crate::host::{Console, Stopper};
use crate::text::charset::{self, Charset};
use crate::text::streams::ExternalFormat;

/// How long a wait for input goes on before it looks for Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(50);

pub struct Stdio {
    out: BufWriter<Stdout>,
    shows_output: bool,
    /// Lines come from a thread, so that waiting for one can be interrupted.
    lines: Option<Receiver<String>>,
    peeked: Option<String>,
    stopper: Stopper,
    /// The one that the user has named. Otherwise output is in UTF-8.
    charset: Option<Charset>,
}

impl Stdio {
    pub fn new(stopper: Stopper, charset: Option<Charset>) -> Stdio {
        Stdio {
            out: BufWriter::new(io::stdout()),
            shows_output: io::stdout().is_terminal(),
            lines: None,
            peeked: None,
            stopper,
            charset,
        }
    }

    /// Whether the text goes out in UTF-8, which is all that the line editor knows.
    pub fn is_unicode(&self) -> bool {
        self.charset.is_none_or(|charset| charset == Charset::UTF_8)
    }

    fn wait_for_line(&mut self) -> Result<String, RecvTimeoutError> {
        let named = self.charset;
        let lines = self.lines.get_or_insert_with(|| {
            let (sender, receiver) = mpsc::sync_channel(256);
            std::thread::spawn(move || {
                let (mut input, mut bytes) = (io::stdin().lock(), Vec::new());
                while input.read_until(b'\n', &mut bytes).is_ok_and(|count| count > 0) {
                    let text = charset::decode(&bytes, named).text;
                    let line = text.replace("\r\n", "\n").replace('\r', "\n");
                    bytes.clear();
                    if sender.send(line).is_err() {
                        break;
                    }
                }
            });
            receiver
        });
        self.peeked.take().map_or_else(|| lines.recv_timeout(PATIENCE), Ok)
    }
}

/// Whether the output goes to one of Emacs's buffers, on which nothing can be drawn.
fn is_in_emacs() -> bool {
    let variable = |name| std::env::var(name).unwrap_or_default();
    ["dumb", "emacs"].contains(&&*variable("TERM"))
        || variable("INSIDE_EMACS").ends_with(",compile")
}

/// How places are written on the process's own output.
pub fn style() -> Style {
    if is_in_emacs() { Style::Emacs } else { Style::Plain }
}

impl Console for Stdio {
    fn write(&mut self, text: &str) -> io::Result<()> {
        self.out.write_all(&ExternalFormat::of(self.charset).encode(text)?)?;
        if self.shows_output { self.out.flush() } else { Ok(()) }
    }

    fn write_error(&mut self, text: &str) -> io::Result<()> {
        self.out.flush()?;
        // A report is better shown in the wrong character set than not at all.
        let bytes = ExternalFormat::of(self.charset).encode(text).unwrap_or(text.as_bytes().into());
        io::stderr().write_all(&bytes)
    }

    fn write_note(&mut self, line: &str) -> io::Result<()> {
        self.write_error(&format!("{line}\n"))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn read_line(&mut self) -> io::Result<Option<String>> {
        loop {
            match self.wait_for_line() {
                Ok(line) => return Ok(Some(line)),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(_) if self.stopper.pending().is_some() => {
                    return Err(ErrorKind::Interrupted.into());
                }
                Err(_) => {}
            }
        }
    }

    fn has_ended(&mut self) -> bool {
        !io::stdin().is_terminal()
            && self.wait_for_line().map(|line| self.peeked = Some(line))
                == Err(RecvTimeoutError::Disconnected)
    }

    fn echoes_input(&self) -> bool {
        self.is_terminal()
    }

    fn is_terminal(&self) -> bool {
        self.shows_output && io::stdin().is_terminal()
    }

    fn wants_colour(&self) -> bool {
        let is_refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        // A Windows console shows escape sequences as text until it is told otherwise.
        let can_colour = || anstyle_query::windows::enable_ansi_colors().unwrap_or(true);
        self.shows_output && !is_refused && !is_in_emacs() && can_colour()
    }

    fn is_in_emacs(&self) -> bool {
        is_in_emacs()
    }
}
