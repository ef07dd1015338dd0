//! Divides a tree of files among the students.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDateTime;

use super::downloads::{self, Origin, System};
use super::names::{self, Likeness};
use super::paperwork;
use super::tree::{Content, Entry, GRADESCOPE_INDEX};

#[derive(Debug, Default)]
pub struct HandIn {
    /// The student's name, as the download gives it.
    pub name: String,
    pub system: System,
    /// The system's own id for the student, if the download has one.
    pub id: String,
    /// Student numbers and e-mail addresses, of each member of a team.
    pub other_ids: Vec<String>,
    pub return_address: Option<ReturnAddress>,
    /// When it was handed in, if the download says.
    pub time: Option<NaiveDateTime>,
    /// Whether it is late, if the download says.
    pub is_late: Option<bool>,
    pub files: Vec<Entry>,
    pub notes: Vec<String>,
    /// Whether its files bear the student's name, in place of the submitted one.
    pub is_named_for_student: bool,
}

#[derive(Debug)]
pub struct ReturnAddress {
    /// See [`Origin::return_address`].
    pub prefix: String,
    /// The student's file whose name Canvas will give to the feedback.
    pub shown_as: String,
}

impl HandIn {
    pub fn of(name: &str, files: impl IntoIterator<Item = (String, Vec<u8>)>) -> HandIn {
        let files =
            files.into_iter().map(|(path, bytes)| Entry { path, content: Content::File(bytes) });
        HandIn { name: name.into(), files: files.collect(), ..HandIn::default() }
    }

    /// What tells this student from the others, in any download of the class.
    pub fn key(&self) -> &str {
        if self.id.is_empty() { &self.name } else { &self.id }
    }
}

pub struct Class {
    pub hand_ins: Vec<HandIn>,
    /// Files that are nobody's.
    pub strays: Vec<String>,
}

/// `tree_name` names the hand-in if the whole tree turns out to be one student's.
pub fn divide(
    mut entries: Vec<Entry>,
    tree_name: &str,
    submitted: &[String],
) -> Result<Class, String> {
    while is_wrapped(&entries, submitted) {
        entries = entries.into_iter().filter_map(without_top_folder).collect();
    }
    if is_one_hand_in(&entries, submitted) {
        let hand_in = HandIn { name: tree_name.into(), files: entries, ..HandIn::default() };
        return Ok(Class { hand_ins: vec![hand_in], strays: Vec::new() });
    }
    let index = entries.extract_if(.., |entry| entry.path == GRADESCOPE_INDEX).next();
    let submitters = index.as_ref().map(paperwork::gradescope_submitters).transpose()?;
    let mut class = by_names(entries, submitted);
    for hand_in in &mut class.hand_ins {
        let people = submitters.as_ref().and_then(|all| all.get(&hand_in.name));
        hand_in.time = hand_in.time.or(people.and_then(|people| people.time));
        if let Some(people) = people.filter(|people| !people.names.is_empty()) {
            hand_in.id = people.ids.first().unwrap_or(&hand_in.name).clone();
            (hand_in.name, hand_in.other_ids) = (people.names.join(", "), people.ids.clone());
        }
    }
    class.hand_ins.sort_by(|a, b| a.name.cmp(&b.name));
    let namesakes =
        class.hand_ins.chunk_by_mut(|a, b| a.name == b.name).filter(|group| group.len() > 1);
    for hand_in in namesakes.flatten().filter(|hand_in| !hand_in.id.is_empty()) {
        hand_in.notes.insert(0, format!("id {}", hand_in.id));
    }
    Ok(class)
}

fn by_names(entries: Vec<Entry>, submitted: &[String]) -> Class {
    let task = downloads::blackboard_task(entries.iter().map(top_name));
    let is_download = entries.iter().any(is_from_download);
    let receipts = entries.iter().filter(|entry| is_receipt(entry));
    let original_names: BTreeMap<_, _> = receipts.flat_map(paperwork::original_names).collect();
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
                file_name: &top,
                ..Origin::default()
            },
            None => Origin { student: names::without_archive_extension(&top), ..Origin::default() },
        };
        let student = students.entry((origin.student.into(), origin.id.into())).or_default();
        student.system = origin.system;
        student.is_late |= origin.is_late;
        student.is_named_for_student |= origin.file_name == top;
        let file_name = original_names.get(&top).map_or(origin.file_name, String::as_str);
        let path = format!("{file_name}{}", &entry.path[top.len()..]);
        let path = if path.is_empty() { top.as_str() } else { path.trim_start_matches('/') };
        let attempt = student.attempts.entry(origin.attempt).or_default();
        attempt.time = origin.time;
        let shown_as = if origin.system == System::Canvas { origin.file_name } else { "" };
        let address =
            origin.return_address.map(|prefix| ReturnAddress { prefix, shown_as: shown_as.into() });
        let addresses = attempt.return_address.take().into_iter().chain(address);
        attempt.return_address = addresses.min_by_key(|address| unsuitability(address, submitted));
        if !is_receipt(&entry) {
            attempt.files.push(Entry { path: path.into(), content: entry.content });
        }
    }
    let hand_ins = students.into_iter().map(|((name, id), student)| student.into_hand_in(name, id));
    Class { hand_ins: hand_ins.collect(), strays }
}

/// Feedback will open under the name of a text file, or of a zip once it is put in one.
fn unsuitability(
    ReturnAddress { shown_as, .. }: &ReturnAddress,
    submitted: &[String],
) -> [bool; 3] {
    let is_marked = submitted.iter().any(|name| names::likeness(shown_as, name).is_some());
    [!names::is_code(shown_as), !is_marked, names::extension(shown_as) != "zip"]
}

/// Puts together what must be one student's work, unless several have a submitted file.
pub fn as_one(hand_ins: Vec<HandIn>, name: &str, submitted: &[String]) -> Option<HandIn> {
    let is_unrivalled = |wanted: &String| {
        let has_it = |hand_in: &&HandIn| {
            hand_in.files.iter().any(|file| has_submitted_name(file, std::slice::from_ref(wanted)))
        };
        hand_ins.iter().filter(has_it).count() <= 1
    };
    let is_one = submitted.iter().all(is_unrivalled)
        && hand_ins.iter().all(|hand_in| hand_in.system == System::Unknown);
    let files = hand_ins.into_iter().flat_map(|hand_in| hand_in.files).collect();
    is_one.then(|| HandIn { name: name.into(), files, ..HandIn::default() })
}

#[derive(Default)]
struct Student {
    system: System,
    attempts: BTreeMap<String, Attempt>,
    is_late: bool,
    is_named_for_student: bool,
}

#[derive(Default)]
struct Attempt {
    files: Vec<Entry>,
    return_address: Option<ReturnAddress>,
    time: Option<NaiveDateTime>,
}

impl Student {
    /// Takes the last attempt with code in it, since a report is often handed in by itself.
    fn into_hand_in(self, name: String, id: String) -> HandIn {
        let Student { system, attempts, is_late, is_named_for_student } = self;
        let mut notes = Vec::from_iter(is_late.then(|| "late".to_owned()));
        let count = attempts.len();
        let worth = |(_, Attempt { files, .. }): &(String, Attempt)| {
            (files.iter().any(|file| names::is_code(&file.path)), !files.is_empty())
        };
        let (attempt, Attempt { files, return_address, time }) =
            attempts.into_iter().max_by_key(worth).unwrap_or_default();
        if count > 1 && !attempt.is_empty() {
            notes.push(format!("of {count} attempts, marked that of {attempt}"));
        }
        let other_ids = Vec::new();
        let is_late = (system == System::Canvas).then_some(is_late);
        HandIn {
            name,
            system,
            id,
            other_ids,
            return_address,
            time,
            is_late,
            files,
            notes,
            is_named_for_student,
        }
    }
}

fn is_receipt(entry: &Entry) -> bool {
    let origin = downloads::origin(&entry.path, "").filter(|_| is_loose(entry));
    origin.is_some_and(|origin| origin.system == System::Blackboard && origin.file_name.is_empty())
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
    inside.iter().any(|entry| is_from_download(entry) || entry.path == GRADESCOPE_INDEX)
        || with_code.len() > 1 && !is_one_hand_in(&inside, submitted)
        || is_wrapped(&inside, submitted)
}

/// Whether a submitted file lies at the top, and no folder holds another student's.
fn is_one_hand_in(entries: &[Entry], submitted: &[String]) -> bool {
    let mut found = entries.iter().filter(|entry| has_submitted_name(entry, submitted)).peekable();
    found.peek().is_some() && found.all(is_loose) && !entries.iter().any(is_from_download)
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
        let class = divide(paths.iter().map(entry).collect(), "top", &["q1.lisp".into()]).unwrap();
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
