//! A marking scheme: a transcript whose comments say what is handed in and what it is worth.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::names;
use crate::teaching::course::files::{self, SCHEMES};
use crate::teaching::transcript::document::{Document, DocumentError};
use crate::teaching::transcript::parse::{Comment, Example};

#[derive(Default)]
pub struct Scheme {
    pub name: String,
    /// The names of the files that must come from the student.
    pub submitted: Vec<String>,
    /// The teacher's files: a relative path, and the contents.
    pub supplied: Vec<(String, Vec<u8>)>,
    /// The set-up, and then the examples of each part.
    pub examples: Vec<Example>,
    pub parts: Vec<Part>,
}

pub struct Part {
    pub name: String,
    pub marks: f64,
    pub examples: Range<usize>,
    line: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum SchemeError {
    #[error(transparent)]
    Unreadable(#[from] DocumentError),
    #[error("{}:{line}: {problem}", path.display())]
    AtLine { path: PathBuf, line: usize, problem: String },
    #[error("{}: a marking scheme needs a line such as `{example}`", path.display())]
    Lacks { path: PathBuf, example: &'static str },
}

impl Scheme {
    /// Reads the file at `path` or, if there is none, the bundled scheme with that name.
    pub fn read(path: &Path) -> Result<Scheme, SchemeError> {
        let file_name = path.with_extension("transcript");
        let bundled = SCHEMES.iter().find(|(name, _)| Path::new(name) == file_name);
        Scheme::from_document(match bundled {
            Some((_, text)) if !path.is_file() => Document::from_bytes(path, text.as_bytes())?,
            _ => Document::read(path)?,
        })
    }

    fn from_document(Document { path, transcripts, .. }: Document) -> Result<Scheme, SchemeError> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut scheme = Scheme { name, ..Scheme::default() };
        let at_line = |line, problem| SchemeError::AtLine { path: path.clone(), line, problem };
        for transcript in transcripts {
            scheme.examples.extend(transcript.examples);
            for comment in &transcript.comments {
                let folder = path.parent().unwrap_or(&path);
                scheme.obey(comment, folder).map_err(|problem| at_line(comment.line, problem))?;
            }
        }
        let mut end = scheme.examples.len();
        for part in scheme.parts.iter_mut().rev() {
            part.examples =
                scheme.examples.partition_point(|example| example.line < part.line)..end;
            if part.examples.is_empty() {
                return Err(at_line(part.line, format!("the part {} has no examples", part.name)));
            }
            end = part.examples.start;
        }
        if scheme.submitted.is_empty() {
            return Err(SchemeError::Lacks { path, example: ";;; submit q1.lisp" });
        } else if scheme.parts.is_empty() {
            return Err(SchemeError::Lacks { path, example: ";;; part getline: 2 marks" });
        }
        Ok(scheme)
    }

    /// Acts on a comment if it is a directive. Prose may begin with the same words.
    fn obey(&mut self, comment: &Comment, folder: &Path) -> Result<(), String> {
        let Some((word, rest)) = comment.text.split_once(char::is_whitespace) else {
            return Ok(());
        };
        match word.trim_end_matches(':').to_lowercase().as_str() {
            "submit" => file_names(rest).into_iter().try_for_each(|name| self.submit(name)),
            "supply" if folder.join(rest.trim()).is_file() => self.supply(rest.trim(), folder),
            "supply" => file_names(rest).into_iter().try_for_each(|name| self.supply(name, folder)),
            "part" => self.start_part(rest.trim(), comment.line),
            _ => Ok(()),
        }?;
        let is_supplied =
            |name: &&String| self.supplied.iter().any(|(own, _)| names::stands_for(own, name));
        match self.submitted.iter().find(is_supplied) {
            Some(name) => Err(format!("{name} cannot be both submitted and supplied")),
            None => Ok(()),
        }
    }

    fn submit(&mut self, name: &str) -> Result<(), String> {
        if name.contains(['/', '\\', ':']) || names::is_litter(name) {
            return Err(format!("submit takes a file's name with no folder, not {name}"));
        }
        self.submitted.push(if name.contains('.') { name.into() } else { format!("{name}.lisp") });
        Ok(())
    }

    fn supply(&mut self, name: &str, folder: &Path) -> Result<(), String> {
        let path = folder.join(name);
        let contents = match (fs::read(&path), files::find(name)) {
            (Ok(contents), _) => contents,
            (Err(_), Some(file)) if !file.is_model_solution => file.text.into(),
            (Err(error), _) => return Err(format!("cannot supply {}: {error}", path.display())),
        };
        let name = if super::sandbox::stays_inside(name) { name } else { names::file_name(name) };
        self.supplied.push((name.to_owned(), contents));
        Ok(())
    }

    fn start_part(&mut self, text: &str, line: usize) -> Result<(), String> {
        let (name, worth) = text.rsplit_once(':').unwrap_or((text, ""));
        let worth = worth.to_lowercase();
        let figure = worth.trim_end_matches(['.', 's']).trim_end_matches("mark").trim();
        let marks = figure.parse().ok().filter(|marks| (0.0..=1e9).contains(marks));
        let name = name.trim().to_owned();
        let Some(marks) = marks else {
            let last_word = text.trim_end_matches(['.', 's', ')']).to_lowercase();
            let is_meant = last_word.ends_with("mark")
                || last_word.ends_with("point")
                || worth.trim().starts_with(|c: char| c.is_ascii_digit());
            return if is_meant {
                Err("write a part as `;;; part NAME: N marks`".into())
            } else {
                Ok(())
            };
        };
        if self.parts.iter().any(|part| part.name == name) {
            return Err(format!("there is already a part called {name}"));
        }
        self.parts.push(Part { name, marks, examples: 0..0, line });
        Ok(())
    }

    pub fn max_score(&self) -> f64 {
        self.parts.iter().map(|part| part.marks).sum()
    }

    /// The number of examples before the first part.
    pub fn set_up_count(&self) -> usize {
        self.parts.first().map_or(0, |part| part.examples.start)
    }

    /// The names that no other file of a hand-in may stand for.
    pub fn reserved_names(&self) -> Vec<String> {
        let course = files::BUNDLED.iter().filter(|file| !file.is_model_solution);
        let supplied = self.supplied.iter().map(|(name, _)| name.clone());
        course.map(|file| file.name.into()).chain(supplied).chain(self.submitted.clone()).collect()
    }

    #[cfg(test)]
    pub fn from_text(text: &str) -> Result<Scheme, SchemeError> {
        Scheme::from_document(Document::from_bytes(Path::new("s.transcript"), text.as_bytes())?)
    }
}

/// The files that a directive names, or none if it is a sentence.
fn file_names(text: &str) -> Vec<&str> {
    let words = text.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty());
    let words: Vec<&str> = words.collect();
    if words.len() == 1 || words.iter().all(|word| word.contains('.')) { words } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_share_out_the_examples_after_the_set_up() {
        let text = ";;; submit q1.lisp, q2.lisp\n;;; Submit your work on time.\n> 0\n\
                    ;;; part a: b: 1 mark\n> 1\n;;; part of the reason: none\n> 2\n\
                    [4]> ;;; Part c: 2.5 Marks\n3\n3";
        let scheme = Scheme::from_text(text).unwrap();
        assert_eq!(scheme.submitted, ["q1.lisp", "q2.lisp"]);
        let parts: Vec<_> =
            scheme.parts.iter().map(|part| (&*part.name, part.examples.clone())).collect();
        assert_eq!(parts, [("a: b", 1..3), ("c", 3..4)]);
        assert_eq!((scheme.set_up_count(), scheme.max_score()), (1, 3.5));
    }

    #[test]
    fn a_faulty_scheme_is_refused_with_its_line() {
        for (text, message) in [
            (";;; part a: 1 mark\n> 1", ";;; submit"),
            (";;; submit a\n> 1", ";;; part"),
            (";;; submit a\n;;; part a 2 marks\n> 1", ":2: write a part"),
            (";;; submit a\n;;; part a: -2 marks\n> 1", ":2: write a part"),
            (";;; submit a\n> 1\n;;; part a: 2 marks", ":3: the part a has no examples"),
            (";;; part a: 1 mark\n;;; part a: 1 mark", ":2: there is already"),
            (";;; supply q1.lisp", ":1: cannot supply"),
            (";;; supply minimax.lisp\n;;; submit minimax.lisp", ":2: minimax.lisp cannot be both"),
        ] {
            let error = Scheme::from_text(text).err().unwrap().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
