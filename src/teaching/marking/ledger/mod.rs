//! The ledger: all that people have said of a class's work, in a file that only ever grows.
//!
//! Each line is an [`Entry`] in JSON. It gives a value to one [`Subject`], and names the entries
//! that its writer saw and meant to replace. So no entry can erase one that it has not seen, the
//! order of the lines means nothing, and two ledgers are merged by joining them.

pub mod changes;
pub mod sheet;
pub mod standing;

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use chrono::{SecondsFormat, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use super::marks::Marks;

const FORMAT: u32 = 1;
/// How every entry starts. A quotation mark inside a value is escaped, so no value has this.
const ENTRY_START: &str = r#"{"format":"#;

/// A `student` is the learning system's id if there is one, and otherwise the name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Subject {
    Mark {
        student: String,
        part: String,
    },
    Comment {
        student: String,
        part: String,
    },
    LineComment {
        student: String,
        file: String,
        line: usize,
    },
    /// Whether an item of the rubric applies.
    Tick {
        student: String,
        item: String,
    },
    ItemText {
        part: String,
        item: String,
    },
    ItemPoints {
        part: String,
        item: String,
    },
    /// The scores that a run gave.
    Result {
        student: String,
    },
    /// A sheet of marks by hand has been given all the earlier entries.
    Sheet,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    format: u32,
    pub id: String,
    /// In UTC, so that later ones sort later.
    pub time: String,
    pub marker: String,
    assignment: String,
    #[serde(flatten)]
    pub subject: Subject,
    /// What was typed, except for a result. An empty text takes the last one back.
    pub value: Json,
    /// The [fingerprint](work_fingerprint) of the work that it is about, if it is about any.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub work: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    replaces: Vec<String>,
}

impl Entry {
    pub fn text(&self) -> &str {
        self.value.as_str().unwrap_or_default().trim()
    }
}

#[derive(Default)]
pub struct Ledger {
    /// With none, it is kept only in memory.
    pub path: Option<PathBuf>,
    pub assignment: String,
    pub marker: String,
    entries: BTreeMap<Subject, Vec<Entry>>,
    ids: HashSet<String>,
    unsaved: Vec<Entry>,
    /// The length of the file when it was last read.
    length_read: u64,
    pub warnings: Vec<String>,
}

impl Ledger {
    pub fn open(path: Option<PathBuf>, assignment: &str, marker: &str) -> Result<Ledger, String> {
        let mut ledger = Ledger {
            path,
            assignment: assignment.into(),
            marker: marker.into(),
            ..Ledger::default()
        };
        ledger.refresh()?;
        Ok(ledger)
    }

    /// Reads what another process has added.
    pub fn refresh(&mut self) -> Result<(), String> {
        let Some(path) = self.path.clone() else { return Ok(()) };
        let length = match fs::metadata(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => 0,
            found => found.map_err(|error| format!("{}: {error}", path.display()))?.len(),
        };
        if std::mem::replace(&mut self.length_read, length) != length && length > 0 {
            for entry in self.read(&path)? {
                self.insert(entry);
            }
        }
        Ok(())
    }

    /// Takes in the entries of another marker's ledger, which stays as it is.
    pub fn merge(&mut self, path: &Path) -> Result<(), String> {
        self.read(path)?.into_iter().for_each(|entry| self.add(entry));
        Ok(())
    }

    fn read(&mut self, path: &Path) -> Result<Vec<Entry>, String> {
        let bytes = fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
        let (mut entries, mut damaged) = (Vec::new(), Vec::new());
        for (index, line) in String::from_utf8_lossy(&bytes).lines().enumerate() {
            let line = line.trim_start_matches('\u{feff}').trim();
            let place = format!("{}:{}", path.display(), index + 1);
            // After a write that was cut short, the next entry may be on the same line.
            let start = line.rfind(ENTRY_START).unwrap_or(0);
            for text in [&line[..start], &line[start..]].into_iter().filter(|text| !text.is_empty())
            {
                let json: Json = serde_json::from_str(text).unwrap_or_default();
                if json["format"].as_u64().is_some_and(|format| format > FORMAT.into()) {
                    return Err(format!("{place}: a newer courselisp wrote this entry"));
                }
                match serde_json::from_value(json) {
                    Ok(entry) => entries.push(entry),
                    Err(_) => {
                        damaged.push(format!("{place}: this is no whole entry, and is not used"))
                    }
                }
            }
        }
        if entries.is_empty() && !damaged.is_empty() && !bytes.starts_with(ENTRY_START.as_bytes()) {
            return Err(format!("{}: it is not a ledger", path.display()));
        }
        damaged.retain(|warning| !self.warnings.contains(warning));
        self.warnings.extend(damaged);
        Ok(entries)
    }

    /// False if it is there already.
    fn insert(&mut self, entry: Entry) -> bool {
        let is_new = self.ids.insert(entry.id.clone());
        if is_new {
            self.entries.entry(entry.subject.clone()).or_default().push(entry);
        }
        is_new
    }

    pub fn add(&mut self, entry: Entry) {
        if self.insert(entry.clone()) {
            self.unsaved.push(entry);
        }
    }

    /// Adds an entry of this marker's, in place of those standing ones that they have seen.
    pub fn record(
        &mut self,
        subject: Subject,
        value: Json,
        work: &str,
        was_seen: impl Fn(&Entry) -> bool,
    ) {
        let seen = self.latest(&subject).into_iter().filter(|entry| was_seen(entry));
        self.add(Entry {
            format: FORMAT,
            id: format!("{:016x}", fastrand::u64(..)),
            time: Utc::now().to_rfc3339_opts(SecondsFormat::Millis, true),
            marker: self.marker.clone(),
            assignment: self.assignment.clone(),
            replaces: seen.map(|entry| entry.id.clone()).collect(),
            subject,
            value,
            work: work.to_owned(),
        });
    }

    /// Appends the new entries in one write, and waits until the disk has them.
    pub fn save(&mut self) -> io::Result<()> {
        let Some(path) = self.path.as_ref().filter(|_| !self.unsaved.is_empty()) else {
            return Ok(());
        };
        let mut text = String::new();
        for entry in &self.unsaved {
            text += &(serde_json::to_string(entry)? + "\n");
        }
        let mut file = OpenOptions::new().append(true).create(true).open(path)?;
        file.write_all(text.as_bytes())?;
        file.sync_data()?;
        self.unsaved.clear();
        // If another process has written too, the lengths differ, and the file is read again.
        self.length_read += text.len() as u64;
        Ok(())
    }

    /// It grows whenever the ledger does.
    pub fn version(&self) -> usize {
        self.ids.len()
    }

    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.entries.keys()
    }

    pub fn history(&self, subject: &Subject) -> &[Entry] {
        self.entries.get(subject).map_or(&[], Vec::as_slice)
    }

    /// The entries that nothing has replaced, the oldest first.
    pub fn latest(&self, subject: &Subject) -> Vec<&Entry> {
        let history = self.history(subject);
        let replaced: HashSet<&String> = history.iter().flat_map(|entry| &entry.replaces).collect();
        let mut latest =
            Vec::from_iter(history.iter().filter(|entry| !replaced.contains(&entry.id)));
        latest.sort_by_key(|entry| &entry.time);
        latest
    }
}

pub fn fingerprint<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hash = Sha256::new();
    for piece in pieces {
        hash.update((piece.len() as u64).to_le_bytes());
        hash.update(piece);
    }
    hash.finalize()[..10].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// It depends on what the files hold and not on their names, which a second upload may change.
pub fn work_fingerprint(marks: &Marks) -> String {
    let mut contents = Vec::from_iter(marks.selection.distinct().map(|(_, bytes)| *bytes));
    contents.sort();
    fingerprint(contents)
}
