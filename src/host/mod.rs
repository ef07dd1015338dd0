//! What an interpreter is attached to: a console and a file system.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

/// Names in lower case, each with how it is called if that is known.
pub type Names = BTreeMap<String, Option<String>>;

/// Standard input, output and error. A failed write stops the evaluation.
pub trait Console {
    fn write(&mut self, text: &str) -> io::Result<()>;

    fn write_error(&mut self, text: &str) -> io::Result<()>;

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

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Access {
    Read,
    Write,
}

/// Decides which files and environment variables a Lisp program can reach.
pub trait FileAccess {
    /// The real file behind a path. Every file operation goes through here.
    fn resolve(&self, path: &Path, _access: Access) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }

    fn environment_variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    /// The text of the bundled file that `load` may fall back to, given a name like `q1.lisp`.
    fn bundled(&self, name: &str) -> Option<&'static str> {
        crate::teaching::course::files::BUNDLED
            .iter()
            .find(|file| file.name == name)
            .map(|file| file.text)
    }
}

/// Lets a program reach whatever its user can.
pub struct AllFiles;

impl FileAccess for AllFiles {}

#[derive(Clone)]
pub struct Options {
    /// Whether Rust may stand in for the bundled `won?` and `board-value`.
    pub natives: bool,
    /// The most live data, in bytes.
    pub memory_limit: usize,
    /// The most time for one evaluation.
    pub time_limit: Option<Duration>,
    pub load_paths: Vec<PathBuf>,
    /// Where relative paths start, if not in the process's current folder.
    pub directory: Option<PathBuf>,
    /// Report a failing form of a loaded file and go on with the next.
    pub keep_loading: bool,
    /// Forms at the prompt use the built-in definitions, whatever a loaded file has redefined.
    pub guard_prompt: bool,
    pub files: Rc<dyn FileAccess>,
    /// Collect at every safepoint, to expose a value that the collector misses.
    pub gc_stress: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            natives: true,
            memory_limit: 1 << 30,
            time_limit: None,
            load_paths: Vec::new(),
            directory: None,
            keep_loading: false,
            guard_prompt: false,
            files: Rc::new(AllFiles),
            gc_stress: std::env::var_os("COURSELISP_GC_STRESS").is_some(),
        }
    }
}
