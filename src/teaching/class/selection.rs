//! Picks the files of a hand-in that are asked for, and says what it chose.

use super::downloads::System;
use super::handins::HandIn;
use super::names;
use super::tree::{Content, Entry};
use crate::text::reader::decode::decode;

const MOST_NAMES_LISTED: usize = 5;

#[derive(Default)]
pub struct Selection<'a> {
    /// The student's files as the program will see them. Empty if there is nothing to mark.
    pub files: Vec<(String, &'a [u8])>,
    pub notes: Vec<String>,
}

/// No file but a submitted one may stand for a `reserved` name.
pub fn select<'a>(hand_in: &'a HandIn, submitted: &[String], reserved: &[String]) -> Selection<'a> {
    let files: Vec<&Entry> =
        hand_in.files.iter().filter(|file| file.content != Content::Folder).collect();
    let mut selection = Selection::default();
    let mut folders = Vec::new();
    for wanted in submitted {
        let mut candidates = candidates(&files, wanted, reserved);
        if candidates.is_empty() && hand_in.is_named_for_student && submitted.len() == 1 {
            candidates.extend(files.iter().filter(|file| names::is_code(&file.path)));
            candidates.sort_by_key(|file| !names::is_lisp(&file.path));
        }
        if candidates.is_empty() {
            candidates.extend(only_program(&files, submitted, reserved));
        }
        let Some((chosen, others)) = candidates.split_first() else {
            selection.notes.push(why_missing(wanted, &files));
            continue;
        };
        match program(chosen) {
            Ok(bytes) => {
                selection.files.push((wanted.clone(), bytes));
                selection.notes.extend(describe_choice(chosen, wanted, others));
                folders.push(names::folder(&chosen.path));
            }
            Err(reason) => selection.notes.push(reason),
        }
    }
    // The files beside a submitted one come too, since it may load them.
    for file in files {
        if let Content::File(bytes) = &file.content
            && let Some(path) = folders.iter().find_map(|folder| file.path.strip_prefix(folder))
            && !reserved.iter().any(|name| names::stands_for(path, name))
        {
            selection.files.push((path.into(), bytes));
        }
    }
    if hand_in.system == System::Canvas {
        selection.restore_first_names(reserved);
    }
    selection
}

impl<'a> Selection<'a> {
    pub fn has(&self, name: &str) -> bool {
        self.files.iter().any(|(selected, _)| selected == name)
    }

    pub fn copies(&self) -> Vec<(String, Vec<u8>)> {
        self.files.iter().map(|(name, bytes)| (name.clone(), bytes.to_vec())).collect()
    }

    /// Each file once, though it may be here under two names.
    pub fn distinct(&self) -> impl Iterator<Item = &(String, &'a [u8])> {
        let mut seen = std::collections::HashSet::new();
        self.files.iter().filter(move |(_, bytes)| seen.insert(bytes.as_ptr()))
    }

    /// Lets a file that was sent again be loaded by the name that its author knows.
    fn restore_first_names(&mut self, reserved: &[String]) {
        let renamed =
            |(path, bytes): &(String, &'a [u8])| Some((names::before_resubmission(path)?, *bytes));
        let mut copies: Vec<_> = self.files.iter().filter_map(renamed).collect();
        copies.sort_by_key(|((_, number), _)| std::cmp::Reverse(*number));
        for ((name, _), bytes) in copies {
            if !self.has(&name) && !reserved.iter().any(|taken| names::stands_for(&name, taken)) {
                self.files.push((name, bytes));
            }
        }
    }
}

/// The files that could be `wanted`, the likeliest first.
fn candidates<'a>(files: &[&'a Entry], wanted: &str, reserved: &[String]) -> Vec<&'a Entry> {
    let rank = |file: &&'a Entry| {
        let is_another =
            |name: &String| names::stands_for(&file.path, name) && !names::stands_for(wanted, name);
        let likeness =
            names::likeness(&file.path, wanted).filter(|_| !reserved.iter().any(is_another))?;
        Some(((likeness, file.path.matches('/').count()), *file))
    };
    let mut ranked: Vec<_> = files.iter().filter_map(rank).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, file)| file).collect()
}

/// The one Lisp file that is neither the teacher's nor asked for, if the student has no other.
fn only_program<'a>(
    files: &[&'a Entry],
    submitted: &[String],
    reserved: &[String],
) -> Option<&'a Entry> {
    let is_among =
        |file: &Entry, list: &[String]| list.iter().any(|name| names::stands_for(&file.path, name));
    let is_students = |file: &&Entry| !is_among(file, reserved) || is_among(file, submitted);
    let programs = files.iter().copied().filter(|file| names::is_lisp(&file.path));
    match programs.filter(is_students).collect::<Vec<_>>()[..] {
        [only] if submitted.iter().all(|name| names::likeness(&only.path, name).is_none()) => {
            Some(only)
        }
        _ => None,
    }
}

/// The contents of a file, if it holds any text.
fn program(file: &Entry) -> Result<&[u8], String> {
    let path = &file.path;
    match &file.content {
        Content::File(bytes) => match decode(bytes) {
            Ok(text) if text.trim().is_empty() => Err(format!("{path} is empty")),
            Ok(_) => Ok(bytes),
            Err(error) => Err(format!("{path}: {error}")),
        },
        Content::Refused(reason) => Err(format!("{path}: {reason}")),
        Content::Folder | Content::Document => Err(format!("{path} is not plain text")),
    }
}

fn describe_choice(chosen: &Entry, wanted: &str, others: &[&Entry]) -> Option<String> {
    let choice = format!("used {} as {wanted}", chosen.path);
    match others {
        [] => (chosen.path != wanted).then_some(choice),
        _ => Some(format!("{choice}, not {}", list(others))),
    }
}

fn why_missing(wanted: &str, files: &[&Entry]) -> String {
    let refused = files.iter().find(|file| matches!(file.content, Content::Refused(_)));
    match refused.and_then(|file| program(file).err()) {
        Some(reason) => format!("no {wanted}: {reason}"),
        None if files.is_empty() => format!("no {wanted}: no file was handed in"),
        None => format!("no {wanted} among {}", list(files)),
    }
}

fn list(files: &[&Entry]) -> String {
    let paths: Vec<&str> = files.iter().take(MOST_NAMES_LISTED).map(|file| &*file.path).collect();
    paths.join(", ") + if files.len() > paths.len() { " and more" } else { "" }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selected(files: &[(&str, &str)]) -> (String, String) {
        let reserved = ["q1.lisp", "minimax.lisp"].map(String::from);
        let entry = |(path, text): &(&str, &str)| Entry {
            path: path.to_string(),
            content: Content::File(text.as_bytes().to_vec()),
        };
        let hand_in = HandIn { files: files.iter().map(entry).collect(), ..HandIn::default() };
        let selection = select(&hand_in, &reserved[..1], &reserved);
        let show =
            |(path, bytes): &(String, &[u8])| format!("{path}={}", String::from_utf8_lossy(bytes));
        (selection.files.iter().map(show).collect::<Vec<_>>().join(" "), selection.notes.join("; "))
    }

    #[test]
    fn the_likeliest_file_is_used_with_its_neighbours() {
        let (files, notes) = selected(&[
            ("w/Q1.LISP", "1"),
            ("w/q1.lsp", "2"),
            ("w/more.lisp", "3"),
            ("w/Minimax", "4"),
            ("other.lisp", "5"),
        ]);
        assert_eq!(files, "q1.lisp=1 more.lisp=3");
        assert_eq!(notes, "used w/Q1.LISP as q1.lisp, not w/q1.lsp");
    }

    #[test]
    fn with_nothing_to_mark_the_reason_is_given() {
        for (files, reason) in [
            (&[][..], "no file was handed in"),
            (&[("q2.lisp", "1"), ("q3.lisp", "1")], "no q1.lisp among q2.lisp, q3.lisp"),
            (&[("q1.lisp", " \r\n")], "q1.lisp is empty"),
            (&[("q1.lisp", "%PDF-1.4")], "PDF"),
        ] {
            let (chosen, notes) = selected(files);
            assert!(chosen.is_empty() && notes.contains(reason), "{notes}");
        }
    }
}
