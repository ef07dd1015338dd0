//! Where a program's text goes, and where its input comes from.

use std::collections::BTreeMap;
use std::io;

/// Names in lower case, each with how it is called if that is known.
pub type Names = BTreeMap<String, Option<String>>;

/// Standard input, output and error. A failed write stops the evaluation, quietly if
/// the error's kind is `BrokenPipe`.
pub trait Console {
    fn write(&mut self, text: &str) -> io::Result<()>;

    fn write_error(&mut self, text: &str) -> io::Result<()>;

    /// Shows a line to the user, apart from the output. A console that records drops it.
    fn write_note(&mut self, _line: &str) -> io::Result<()> {
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()>;

    /// The next line with its newline, or `None` at the end of input.
    /// An error of kind `Interrupted` means Ctrl-C.
    fn read_line(&mut self) -> io::Result<Option<String>>;

    /// Whether typed lines appear among the output, so that reading one returns to column 0.
    fn echoes_input(&self) -> bool {
        false
    }

    /// Whether the input is known to have ended, in which case no prompt is shown.
    fn has_ended(&mut self) -> bool {
        false
    }

    /// Says whether the lines to come are a form at the prompt, or else the program's input.
    fn expect_form(&mut self, _is_form: bool) {}

    /// Offers, before a prompt, the names that could be completed.
    fn offer_names(&mut self, _names: Names) {}

    /// Throws away whatever has been typed or pasted ahead.
    fn discard_input(&mut self) {}

    fn is_terminal(&self) -> bool {
        false
    }

    fn wants_colour(&self) -> bool {
        false
    }

    /// Whether the text is shown in Emacs, which can follow places that are written its way.
    fn is_in_emacs(&self) -> bool {
        false
    }
}

/// A console that shows nothing and has no input.
pub struct Silence;

impl Console for Silence {
    fn write(&mut self, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn write_error(&mut self, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn read_line(&mut self) -> io::Result<Option<String>> {
        Ok(None)
    }
}
