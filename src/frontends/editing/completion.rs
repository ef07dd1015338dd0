//! What Tab offers: file names in a string or after `(load '`, and symbols elsewhere.

use std::path::{Path, is_separator};

use super::cursor;
use super::vocabulary::Vocabulary;
use crate::data::source::SyntaxKind;
use crate::host::Files;
use crate::teaching::course::files::BUNDLED;

/// Where the word at the end of `text` starts, and the words that could replace it.
pub fn candidates(text: &str, vocabulary: &Vocabulary, files: &dyn Files) -> (usize, Vec<String>) {
    let last = cursor::node_at_end(text);
    let (start, word) = (last.range.start, last.text());
    let is_loading = cursor::operators(text)
        .next()
        .is_some_and(|operator| operator.eq_ignore_ascii_case("load"));
    let bundled = || BUNDLED.iter().filter(|_| is_loading).map(|file| file.name.to_owned());
    let (start, mut found): (_, Vec<String>) = match last.kind() {
        SyntaxKind::Unfinished if word.starts_with('"') => {
            let (folder, name) =
                word[1..].split_at(word[1..].rfind(is_separator).map_or(0, |index| index + 1));
            let names = file_names(files, folder).chain(bundled().filter(|_| folder.is_empty()));
            (text.len() - name.len(), names.filter(|file| file.starts_with(name)).collect())
        }
        SyntaxKind::Atom if is_loading && last.has_prefix("'") => {
            let stems = file_names(files, "")
                .chain(bundled())
                .filter_map(|file| Some(file.strip_suffix(".lisp")?.to_lowercase()));
            (start, stems.filter(|stem| stem.starts_with(&word.to_lowercase())).collect())
        }
        SyntaxKind::Atom => {
            let is_shouted =
                word.contains(char::is_uppercase) && !word.contains(char::is_lowercase);
            let in_case =
                |name: &str| if is_shouted { name.to_uppercase() } else { name.to_owned() };
            (start, vocabulary.starting_with(word).map(in_case).collect())
        }
        _ => (text.len(), Vec::new()),
    };
    found.sort();
    found.dedup();
    (start, found)
}

/// The visible names in a folder. That of a folder ends in a slash.
fn file_names(files: &dyn Files, folder: &str) -> impl Iterator<Item = String> {
    let folder = Path::new(".").join(folder);
    let entries = files.list(&folder).into_iter().flatten();
    entries.filter(|entry| !entry.name.starts_with('.')).map(move |entry| {
        let is_folder = files.metadata(&folder.join(&entry.name)).is_ok_and(|file| file.is_folder);
        entry.name + if is_folder { "/" } else { "" }
    })
}
