//! Divides a tree of files among the students.

use std::collections::{BTreeMap, BTreeSet};

use super::downloads::{self, Origin};
use super::names::{self, Likeness};
use super::tree::{Content, Entry};

#[derive(Debug, Default)]
pub struct HandIn {
    /// The student's name, as the download gives it.
    pub name: String,
    pub files: Vec<Entry>,
    pub notes: Vec<String>,
    /// Whether its files bear the student's name, in place of the submitted one.
    pub is_named_for_student: bool,
}

pub struct Class {
    pub hand_ins: Vec<HandIn>,
    /// Files that are nobody's.
    pub strays: Vec<String>,
}

/// `tree_name` names the hand-in if the whole tree turns out to be one student's.
pub fn divide(mut entries: Vec<Entry>, tree_name: &str, submitted: &[String]) -> Class {
    while is_wrapped(&entries, submitted) {
        entries = entries.into_iter().filter_map(without_top_folder).collect();
    }
    if is_one_hand_in(&entries, submitted) {
        let hand_in = HandIn { name: tree_name.into(), files: entries, ..HandIn::default() };
        return Class { hand_ins: vec![hand_in], strays: Vec::new() };
    }
    let task = downloads::blackboard_task(entries.iter().map(top_name));
    let is_download = entries.iter().any(is_from_download);
    let mut students: BTreeMap<(String, String), Student> = BTreeMap::new();
    let mut strays = Vec::new();
    for entry in entries {
        let top = top_name(&entry).to_owned();
        let is_loose = is_loose(&entry);
        let origin = match downloads::origin(&top, &task) {
            Some(origin) => origin,
            None if is_loose
                && (is_download && !names::is_lisp(&top) || names::is_paperwork(&top)) =>
            {
                strays.push(top);
                continue;
            }
            None if is_loose => Origin {
                student: owner_of_file(&top, submitted),
                own_name: &top,
                ..Origin::default()
            },
            None => Origin { student: without_zip(&top), ..Origin::default() },
        };
        let student = students.entry((origin.student.into(), origin.id.into())).or_default();
        student.is_late |= origin.is_late;
        student.is_named_for_student |= origin.own_name == top;
        let is_receipt = is_loose && origin.own_name.is_empty() && !origin.attempt.is_empty();
        let path = format!("{}{}", origin.own_name, &entry.path[top.len()..]);
        let path = if path.is_empty() { top.as_str() } else { path.trim_start_matches('/') };
        let files = student.attempts.entry(origin.attempt.into()).or_default();
        files.extend((!is_receipt).then(|| Entry { path: path.into(), content: entry.content }));
    }
    let names: Vec<String> = students.keys().map(|(name, _)| name.clone()).collect();
    let hand_ins = students.into_iter().map(|((name, id), student)| {
        let is_shared = names.iter().filter(|other| **other == name).count() > 1;
        student.into_hand_in(name, (is_shared && !id.is_empty()).then_some(id))
    });
    Class { hand_ins: hand_ins.collect(), strays }
}

/// Puts together what must be one student's work, unless there is code from several.
pub fn as_one(hand_ins: Vec<HandIn>, name: &str) -> Option<HandIn> {
    let has_code = |hand_in: &&HandIn| hand_in.files.iter().any(|file| names::is_lisp(&file.path));
    let is_one = hand_ins.iter().filter(has_code).count() <= 1;
    let files = hand_ins.into_iter().flat_map(|hand_in| hand_in.files).collect();
    is_one.then(|| HandIn { name: name.into(), files, ..HandIn::default() })
}

#[derive(Default)]
struct Student {
    attempts: BTreeMap<String, Vec<Entry>>,
    is_late: bool,
    is_named_for_student: bool,
}

impl Student {
    fn into_hand_in(self, name: String, id: Option<String>) -> HandIn {
        let mut notes = Vec::from_iter(id.map(|id| format!("id {id}")));
        notes.extend(self.is_late.then(|| "late".to_owned()));
        let count = self.attempts.len();
        let (time, files) =
            self.attempts.into_iter().rfind(|(_, files)| !files.is_empty()).unwrap_or_default();
        if count > 1 && !time.is_empty() {
            notes.push(format!("of {count} attempts, marked that of {time}"));
        }
        HandIn { name, files, notes, is_named_for_student: self.is_named_for_student }
    }
}

fn top_name(entry: &Entry) -> &str {
    entry.path.split('/').next().unwrap_or_default()
}

fn without_top_folder(entry: Entry) -> Option<Entry> {
    Some(Entry { path: entry.path.split_once('/')?.1.into(), content: entry.content })
}

fn is_loose(entry: &Entry) -> bool {
    !entry.path.contains('/') && entry.content != Content::Folder
}

fn is_from_download(entry: &Entry) -> bool {
    downloads::origin(top_name(entry), "").is_some()
}

fn has_submitted_name(entry: &Entry, submitted: &[String]) -> bool {
    let is_alike = |name: &String| {
        names::likeness(&entry.path, name).is_some_and(|likeness| likeness < Likeness::Decorated)
    };
    entry.content != Content::Folder && submitted.iter().any(is_alike)
}

/// Whether the tree is one folder or zip with the class inside it.
fn is_wrapped(entries: &[Entry], submitted: &[String]) -> bool {
    let tops: BTreeSet<&str> = entries.iter().map(top_name).collect();
    if tops.len() != 1 || entries.iter().any(is_from_download) {
        return false;
    }
    let outline = |entry: &Entry| {
        let content =
            if entry.content == Content::Folder { Content::Folder } else { Content::Document };
        without_top_folder(Entry { path: entry.path.clone(), content })
    };
    let inside: Vec<Entry> = entries.iter().filter_map(outline).collect();
    let with_code: BTreeSet<&str> =
        inside.iter().filter(|entry| names::is_lisp(&entry.path)).map(top_name).collect();
    inside.iter().any(is_from_download)
        || with_code.len() > 1 && !is_one_hand_in(&inside, submitted)
        || is_wrapped(&inside, submitted)
}

/// Whether a submitted file lies at the top, and no folder holds another student's.
fn is_one_hand_in(entries: &[Entry], submitted: &[String]) -> bool {
    let mut found = entries.iter().filter(|entry| has_submitted_name(entry, submitted)).peekable();
    found.peek().is_some() && found.all(is_loose) && !entries.iter().any(is_from_download)
}

fn without_zip(name: &str) -> &str {
    if names::extension(name) == "zip" { &name[..name.len() - ".zip".len()] } else { name }
}

/// The student after whom a loose file is named. With two files to hand in, each adds its own name.
fn owner_of_file<'a>(name: &'a str, submitted: &[String]) -> &'a str {
    let stem = match name.rsplit_once('.') {
        Some((stem, _)) if !names::is_code(name) => stem,
        _ => names::stem(name),
    };
    let before =
        |wanted: &String| stem.strip_suffix(names::stem(wanted))?.strip_suffix(['_', '-', ' ']);
    submitted.iter().filter(|_| submitted.len() > 1).find_map(before).unwrap_or(stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each hand-in as `name: files (notes)`. A path that ends in a slash is a folder.
    fn divided(paths: &[&str]) -> Vec<String> {
        let entry = |path: &&str| match path.strip_suffix('/') {
            Some(path) => Entry { path: path.into(), content: Content::Folder },
            None => Entry { path: path.to_string(), content: Content::File(Vec::new()) },
        };
        let describe = |hand_in: HandIn| {
            let files = hand_in.files.iter().filter(|entry| entry.content != Content::Folder);
            let files: Vec<&str> = files.map(|entry| entry.path.as_str()).collect();
            format!("{}: {} ({})", hand_in.name, files.join(" "), hand_in.notes.join("; "))
        };
        let class = divide(paths.iter().map(entry).collect(), "top", &["q1.lisp".into()]);
        class.hand_ins.into_iter().map(describe).collect()
    }

    #[test]
    fn a_student_has_a_folder_a_zip_or_a_file() {
        assert_eq!(
            divided(&["a/q1.lisp", "b.zip/src/q1.lisp", "c.d.lisp", "c.d.pdf", "e/", "README.txt"]),
            ["a: q1.lisp ()", "b: src/q1.lisp ()", "c.d: c.d.lisp c.d.pdf ()", "e:  ()"]
        );
    }

    #[test]
    fn a_folder_around_the_class_is_not_a_student() {
        assert_eq!(divided(&["x/y/a/q1.lisp", "x/y/b.lisp"]), ["a: q1.lisp ()", "b: b.lisp ()"]);
        assert_eq!(divided(&["x/a_1_2_q1.lisp"]), ["a: q1.lisp ()"]);
        assert_eq!(divided(&["a/q1.lisp", "a/more.lisp"]), ["a: q1.lisp more.lisp ()"]);
        assert_eq!(divided(&["a/src/q1.lisp", "a/report.pdf"]), ["a: src/q1.lisp report.pdf ()"]);
    }

    #[test]
    fn a_submitted_file_at_the_top_makes_one_hand_in() {
        assert_eq!(divided(&["Q1.lisp", "more.lisp"]), ["top: Q1.lisp more.lisp ()"]);
    }

    #[test]
    fn namesakes_late_work_and_attempts_are_noted() {
        let paths = [
            "a_1_assignsubmission_file/q1.lisp",
            "a_2_assignsubmission_file_q1.lisp",
            "a_2_assignsubmission_onlinetext/onlinetext.html",
            "b_LATE_3_4_work.zip/q1.lisp",
            "index.html",
            "t_c_attempt_2026-01-30-09-00-00_old.lisp",
            "t_c_attempt_2026-01-31-09-00-00.txt",
            "t_c_attempt_2026-01-31-09-00-00_q1.lisp",
        ];
        let hand_ins = [
            "a: q1.lisp (id 1)",
            "a: q1.lisp onlinetext.html (id 2)",
            "b: work.zip/q1.lisp (late)",
            "c: q1.lisp (of 2 attempts, marked that of 2026-01-31-09-00-00)",
        ];
        assert_eq!(divided(&paths), hand_ins);
    }
}
