//! `courselisp --fmt`: re-indents files in place.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Parser;

use super::messages::{CANNOT_RUN, at_path, show, warn};
use crate::analysis::indent::{self, Margin};
use crate::data::error::diagnostic::Span;
use crate::frontends::editing::checking::{TIME_ON_REQUEST, harmless_session};
use crate::host::capacity::on_large_stack;
use crate::host::files::MemoryFiles;
use crate::host::{SystemFiles, replace_file};
use crate::stdlib::loading::has_lisp_extension;
use crate::text::charset::{self, Charset};
use crate::text::reader::decode::{decode, with_margins};
use crate::text::syntax::{self, SyntaxNode};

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
    let is_ours =
        |word: &&OsString| ["--fmt", "--check", "--force"].iter().any(|option| word == option);
    words.iter().skip(1).take_while(is_ours).find(|word| *word == "--fmt")?;
    let arguments = Arguments::parse_from(words);
    let status = |path: &PathBuf| {
        format(path, &arguments).inspect_err(|why| warn(why)).unwrap_or(CANNOT_RUN)
    };
    arguments.files.iter().map(status).max()
}

fn format(path: &Path, arguments: &Arguments) -> Result<u8, String> {
    let name = path.display();
    let bytes = fs::read(path).map_err(at_path(path))?;
    let root = syntax::parse(&decode(&bytes).map_err(at_path(path))?);
    if let Some(reason) = why_not_lisp(path, &root).or_else(|| why_ambiguous(&bytes)) {
        return Err(format!("{name} is left alone: {reason}"));
    }
    let margins = match indent::margins(&root) {
        Ok(margins) if margins.is_empty() => return Ok(0),
        Ok(margins) => margins,
        Err(imbalance) => {
            warn(format!("{name} is left alone: {imbalance}"));
            return Ok(UNTIDY);
        }
    };
    let is_doubted = !arguments.force && !indent::doubts(&root).is_empty();
    let misplaced = if is_doubted { misplaced_parentheses(path) } else { Vec::new() };
    for message in &misplaced {
        warn(format!("{name}: a parenthesis may be misplaced: {message}"));
    }
    if arguments.check {
        for Margin { line, spaces, .. } in margins {
            show(&format!("{name}:{line}: the indentation should be {spaces}\n"));
        }
        return Ok(UNTIDY);
    }
    if !misplaced.is_empty() {
        warn(format!("{name} is left alone. If its parentheses are right, use --force"));
        return Ok(UNTIDY);
    }
    let changes = margins.iter().map(|margin| (margin.line, margin.old_length, margin.spaces));
    replace_file(path, &with_margins(&bytes, changes)).map_err(at_path(path))?;
    Ok(0)
}

/// Any text has a syntax tree, but in Lisp nearly all that is at the top level is a list. A file
/// that is named as Lisp may have a few stray words.
fn why_not_lisp(path: &Path, root: &SyntaxNode) -> Option<String> {
    let words: Vec<SyntaxNode> = root.elements().filter(SyntaxNode::is_atom).collect();
    let lists = root.elements().filter(|form| form.is_list() && form.begins_line()).count();
    let first = words.first().filter(|_| !has_lisp_extension(path) || words.len() > 10 * lists)?;
    let (line, word) = (first.line(), first.excerpt());
    Some(format!("it does not seem to be Lisp, since line {line} has `{word}` outside any list"))
}

/// In the encodings of East Asia, `\` and `|` can be the second byte of a character. A short text
/// may not be recognised as one of those, and where its strings end is then unknown.
fn why_ambiguous(bytes: &[u8]) -> Option<String> {
    let Charset::Standard(encoding) = charset::decode(bytes, None).charset else { return None };
    let is_ambiguous = |pair: &[u8]| !pair[0].is_ascii() && b"\\|".contains(&pair[1]);
    (encoding.is_single_byte() && bytes.windows(2).any(is_ambiguous))
        .then(|| "its encoding is unclear; save it as UTF-8".into())
}

/// What `check` says of the file's parentheses, where re-indenting would hide the evidence.
fn misplaced_parentheses(path: &Path) -> Vec<String> {
    let checked = on_large_stack(|| {
        let mut session = harmless_session(MemoryFiles::over(SystemFiles), Vec::new());
        session.set_time_limit(Some(TIME_ON_REQUEST));
        session.check(&[path.into()]).map(|checked| checked.misplaced).unwrap_or_default()
    });
    let is_here = |span: &Span| Path::new(&span.source) == path;
    let here = checked.into_iter().filter(|warning| warning.span.as_ref().is_some_and(is_here));
    here.map(|warning| warning.message).collect()
}
