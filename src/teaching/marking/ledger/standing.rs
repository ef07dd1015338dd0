//! What the ledger's entries come to, for the work as it is now.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;

use super::{Ledger, Subject, work_fingerprint};
use crate::teaching::batch::count_of;
use crate::teaching::batch::sheet::number;
use crate::teaching::batch::table::printable;
use crate::teaching::marking::marks::{ByHand, LineComment, Marks, rounded};
use crate::teaching::marking::scheme::Part;

pub enum Standing {
    Blank,
    Settled(String),
    /// It was typed for another version of the work.
    Stale(String),
    /// Each value, and whose it is.
    Disputed(Vec<String>),
}

/// The same for two texts that differ only in how they were typed or saved.
pub fn normalised(subject: &Subject, text: &str) -> String {
    let is_figure = matches!(subject, Subject::Mark { .. } | Subject::ItemPoints { .. });
    match number(text).filter(|_| is_figure) {
        Some(figure) => figure.to_string(),
        None => printable(&text.trim().replace('\r', "")).nfc().collect(),
    }
}

pub fn mark_for(part: &Part, text: &str) -> Result<f64, String> {
    let most = rounded(part.marks);
    let mark = number(text).filter(|mark| (0.0..=most.max(part.marks)).contains(mark));
    mark.ok_or_else(|| format!("`{text}` is not a mark from 0 to {most}"))
}

/// An item of the rubric.
struct Item {
    part: String,
    text: String,
    points: Standing,
}

impl Ledger {
    pub fn standing(&self, subject: &Subject, work: &str) -> Standing {
        let typed = self.latest(subject).into_iter().filter(|entry| !entry.text().is_empty());
        let (current, stale): (Vec<_>, Vec<_>) = typed.partition(|entry| entry.work == work);
        let markers: BTreeMap<String, &String> = current
            .iter()
            .map(|entry| (normalised(subject, entry.text()), &entry.marker))
            .collect();
        match (markers.keys().next(), stale.last()) {
            _ if markers.len() > 1 => Standing::Disputed(
                markers.iter().map(|(value, marker)| format!("`{value}` ({marker})")).collect(),
            ),
            (Some(value), _) => Standing::Settled(value.clone()),
            (None, Some(entry)) => Standing::Stale(normalised(subject, entry.text())),
            (None, None) => Standing::Blank,
        }
    }

    /// By their ids. One with no text has been deleted.
    fn rubric(&self) -> BTreeMap<&String, Item> {
        let mut rubric = BTreeMap::new();
        for subject in self.subjects() {
            if let Subject::ItemText { part, item } = subject
                && let Some(entry) =
                    self.latest(subject).into_iter().rfind(|entry| !entry.text().is_empty())
            {
                let points = self
                    .standing(&Subject::ItemPoints { part: part.clone(), item: item.clone() }, "");
                rubric.insert(item, Item { part: part.clone(), text: entry.text().into(), points });
            }
        }
        rubric
    }

    /// Gives each student what people have said of their work, in place of what they had before.
    /// Returns a warning for whatever has been typed, and belongs to no hand-in or to no part.
    pub fn apply(&self, class: &mut [Marks]) -> Vec<String> {
        let mut by_student: BTreeMap<&str, Vec<&Subject>> = BTreeMap::new();
        for subject in self.subjects() {
            if let Subject::Mark { student, .. }
            | Subject::Comment { student, .. }
            | Subject::LineComment { student, .. }
            | Subject::Tick { student, .. } = subject
                && self.latest(subject).iter().any(|entry| !entry.text().is_empty())
            {
                by_student.entry(student).or_default().push(subject);
            }
        }
        let (rubric, mut lost_parts) = (self.rubric(), BTreeSet::new());
        for marks in class {
            marks.parts.iter_mut().for_each(|part| part.by_hand = ByHand::default());
            (marks.line_comments, marks.queries) = Default::default();
            let Some(subjects) = by_student.remove(marks.hand_in.key()) else { continue };
            let work = work_fingerprint(marks);
            for subject in subjects {
                lost_parts
                    .extend(enter(marks, subject, self.standing(subject, &work), &rubric).err());
            }
        }
        let lost = lost_parts
            .iter()
            .map(|part| format!("it has entries for {part}, which is no part's name now"));
        let absent = (!by_student.is_empty()).then(|| {
            format!(
                "it keeps entries for {} with no hand-in here",
                count_of(by_student.len(), "student")
            )
        });
        lost.chain(absent).collect()
    }
}

/// The error is the name of a part that the scheme lacks.
fn enter(
    marks: &mut Marks,
    subject: &Subject,
    standing: Standing,
    rubric: &BTreeMap<&String, Item>,
) -> Result<(), String> {
    let (part, what) = match subject {
        Subject::Mark { part, .. } => (part, "the mark".to_owned()),
        Subject::Comment { part, .. } => (part, "the comment".to_owned()),
        Subject::Tick { item, .. } => {
            let Some(item) = rubric.get(item) else { return Ok(()) };
            (&item.part, format!("the tick for `{}`", item.text))
        }
        Subject::LineComment { file, line, .. } => {
            let place = format!("{file}:{line}");
            if let Some(text) = settled(standing, &place, "the comment", &mut marks.queries) {
                marks.line_comments.push(LineComment { file: file.clone(), line: *line, text });
            }
            return Ok(());
        }
        _ => return Ok(()),
    };
    let earned = marks.parts.iter_mut().find(|earned| earned.part.name == *part).ok_or(part)?;
    let (by_hand, queries) = (&mut earned.by_hand, &mut marks.queries);
    by_hand.is_disputed |=
        matches!((subject, &standing), (Subject::Mark { .. }, Standing::Disputed(_)));
    let Some(text) = settled(standing, part, &what, queries) else { return Ok(()) };
    match subject {
        Subject::Mark { .. } => match mark_for(earned.part, &text) {
            Ok(mark) => by_hand.mark = Some(mark),
            Err(problem) => queries.push(format!("{part}: {problem}")),
        },
        Subject::Tick { item, .. } => {
            let Item { text, points, .. } = &rubric[item];
            let figure = if let Standing::Settled(points) = points { number(points) } else { None };
            if figure.is_none() && !matches!(points, Standing::Blank) {
                by_hand.is_disputed = true;
                queries.push(format!(
                    "{part}: the points for `{text}` are disputed, or are no number"
                ));
            }
            by_hand.items.push((figure, text.clone()));
        }
        _ => by_hand.comment = text,
    }
    Ok(())
}

/// The value, if it can be used. If there is one that cannot, the teacher is asked about it.
fn settled(
    standing: Standing,
    place: &str,
    what: &str,
    queries: &mut Vec<String>,
) -> Option<String> {
    match standing {
        Standing::Settled(text) => return Some(text),
        Standing::Blank => {}
        Standing::Stale(text) => {
            let figure = number(&text).map_or(String::new(), |figure| format!(" {figure}"));
            queries.push(format!(
                "{place}: {what}{figure} is for an earlier version of the work, and is not applied"
            ));
        }
        Standing::Disputed(values) => {
            queries.push(format!(
                "{place}: markers disagree on {what}, with {}",
                values.join(" and ")
            ));
        }
    }
    None
}
