//! `courselisp --fmt`: re-indents files in place.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Parser;

use super::subcommands::{CANNOT_RUN, at_path, show, warn};
use crate::analysis::indent::{self, Margin};
use crate::host::replace_file;
use crate::text::reader::decode::{decode, with_margins};

const UNTIDY: u8 = 1;

/// Re-indent Lisp files in place, as Emacs does
#[derive(Parser)]
#[command(bin_name = "courselisp")]
pub struct Arguments {
    /// Re-indent the files
    #[arg(long, required = true)]
    fmt: bool,
    /// With --fmt: change nothing, and list the lines that would change
    #[arg(long)]
    check: bool,
    /// With --fmt: re-indent even where the old indentation suggests a misplaced parenthesis
    #[arg(long)]
    force: bool,
    #[arg(required = true)]
    files: Vec<PathBuf>,
}

/// Runs the formatter, if the options at the start ask for it.
pub fn run(words: &[OsString]) -> Option<u8> {
    let is_ours = |word: &&OsString| ["--fmt", "--check", "--force"].iter().any(|own| word == own);
    words.iter().skip(1).take_while(is_ours).find(|word| *word == "--fmt")?;
    let arguments = Arguments::parse_from(words);
    let status = |path: &PathBuf| {
        format(path, &arguments).inspect_err(|why| warn(why)).unwrap_or(CANNOT_RUN)
    };
    arguments.files.iter().map(status).max()
}

fn format(path: &Path, arguments: &Arguments) -> Result<u8, String> {
    let (name, bytes) = (path.display(), fs::read(path).map_err(at_path(path))?);
    let text = decode(&bytes).map_err(at_path(path))?;
    let margins = match indent::margins(&text) {
        Ok(margins) if margins.is_empty() => return Ok(0),
        Ok(margins) => margins,
        Err(imbalance) => {
            warn(format!("{name} is left alone: {imbalance}"));
            return Ok(UNTIDY);
        }
    };
    let doubts = if arguments.force { Vec::new() } else { indent::doubts(&text) };
    for doubt in &doubts {
        warn(format!("{name}: a parenthesis may be misplaced: {doubt}"));
    }
    if arguments.check {
        for Margin { line, spaces, .. } in margins {
            show(&format!("{name}:{line}: the indentation should be {spaces}\n"));
        }
        return Ok(UNTIDY);
    }
    if !doubts.is_empty() {
        warn(format!("{name} is left alone. If its parentheses are right, use --force"));
        return Ok(UNTIDY);
    }
    let changes = margins.iter().map(|margin| (margin.line, margin.old_length, margin.spaces));
    replace_file(path, &with_margins(&bytes, changes)).map_err(at_path(path))?;
    Ok(0)
}
