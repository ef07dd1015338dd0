//! What a file's name says about it. Paths here have `/` between their parts on every system.

use std::path::{Component, Path};

/// What `load` adds to a name, and what editors and download sites add to that.
const CODE_EXTENSIONS: &[&str] = &["lisp", "lsp", "cl", "txt"];

const ARCHIVE_EXTENSIONS: &[&str] = &[".zip", ".tar", ".tar.gz", ".tgz"];

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The folder of `path`, with its final slash.
pub fn folder(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

/// The file's extension in lower case, or nothing.
pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase()
}

/// The file's name without any extensions of code: `Q1` for `Q1.lisp.txt`.
pub fn stem(path: &str) -> &str {
    let mut name = file_name(path).trim();
    while CODE_EXTENSIONS.contains(&extension(name).as_str()) {
        name = name.rsplit_once('.').map_or(name, |(stem, _)| stem.trim_end());
    }
    name
}

pub fn without_archive_extension(name: &str) -> &str {
    let before = |extension: &&str| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(extension.len())?)?;
        end.eq_ignore_ascii_case(extension).then_some(stem)
    };
    ARCHIVE_EXTENSIONS.iter().find_map(before).unwrap_or(name)
}

pub fn is_archive(name: &str) -> bool {
    without_archive_extension(name) != name
}

/// Whether a relative path leads to something inside the folder that it starts from.
pub fn stays_inside(path: &str) -> bool {
    let mut parts = Path::new(path).components();
    parts.all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// `utils.lisp` and 2 for `utils-2.lisp`, which is how Canvas names a file that is sent again.
pub fn before_resubmission(path: &str) -> Option<(String, u32)> {
    let (stem, extension) = path.rsplit_once('.')?;
    let (stem, number) = stem.rsplit_once('-')?;
    Some((format!("{stem}.{extension}"), number.parse().ok()?))
}

pub fn is_code(path: &str) -> bool {
    stem(path) != file_name(path).trim()
}

pub fn is_lisp(path: &str) -> bool {
    is_code(path) && (extension(path) != "txt" || path.to_lowercase().contains(".lisp"))
}

/// Whether `load` could take the file at `path` when it is asked for `name`.
pub fn stands_for(path: &str, name: &str) -> bool {
    let path = path.to_lowercase();
    stem(path.strip_suffix(".fas").unwrap_or(&path)) == stem(name).to_lowercase()
}

/// How closely a file's name resembles a submitted name, from the closest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Exact,
    OtherCase,
    OtherExtension,
    /// `q1-2.lisp` or `q1 (2).lisp`. A later copy has a higher number, and comes first.
    Copy(std::cmp::Reverse<u32>),
    /// `q1_final.lisp`.
    Decorated,
}

pub fn likeness(path: &str, wanted: &str) -> Option<Likeness> {
    let (actual, base) = (stem(path).to_lowercase(), stem(wanted).to_lowercase());
    if file_name(path) == wanted {
        return Some(Likeness::Exact);
    } else if file_name(path).eq_ignore_ascii_case(wanted) {
        return Some(Likeness::OtherCase);
    } else if actual == base {
        return Some(Likeness::OtherExtension);
    } else if !is_code(path) {
        return None;
    }
    let is_word = |&(at, _): &(usize, &str)| {
        !actual[..at].ends_with(char::is_alphanumeric)
            && !actual[at + base.len()..].starts_with(char::is_alphanumeric)
    };
    let (at, _) = actual.match_indices(&base).find(is_word)?;
    let suffix = actual[at + base.len()..].trim_start_matches(".lisp");
    match suffix.trim_matches([' ', '-', '_', '(', ')']).parse() {
        Ok(number) if at == 0 => Some(Likeness::Copy(std::cmp::Reverse(number))),
        _ => is_lisp(path).then_some(Likeness::Decorated),
    }
}

/// Whether a file beside the hand-ins is the teacher's, by the look of its name.
pub fn is_paperwork(name: &str) -> bool {
    stem(name).eq_ignore_ascii_case("readme")
        || ["csv", "html", "json", "md", "transcript", "xlsx", "xml"]
            .contains(&extension(name).as_str())
}

/// Whether a file or folder is left by an operating system or an editor.
pub fn is_litter(name: &str) -> bool {
    name.starts_with('.')
        || name.ends_with('~')
        || name.starts_with('#') && name.ends_with('#')
        || ["__MACOSX", "Thumbs.db", "desktop.ini"].contains(&name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_ranked_by_likeness() {
        let names =
            ["a/q1.lisp", "Q1.LISP", "q1.lisp.txt", "q1 (2).lisp", "q1-1.lisp", "my_q1.lsp"];
        let ranks = names.map(|name| likeness(name, "q1.lisp").unwrap());
        assert!(ranks.is_sorted_by(|a, b| a < b), "{ranks:?}");
    }

    #[test]
    fn other_files_are_not_alike() {
        for name in ["q10.lisp", "q2.lisp", "faq1.lisp", "q1.pdf", "q1.fas", "q1 notes.txt"] {
            assert_eq!(likeness(name, "q1.lisp"), None, "{name}");
        }
    }
}
