//! The sheet of marks by hand: a view of the ledger that can be edited in a spreadsheet.
//!
//! Columns are known by their headings and rows by their students, so both may be in any order,
//! and any that mean nothing here are kept. That is what lets the format grow with no version.

use super::standing::{Standing, mark_for, normalised};
use super::{Ledger, Subject, work_fingerprint};
use crate::teaching::batch::sheet::{Sheet, key};
use crate::teaching::class::handins::HandIn;
use crate::teaching::marking::marks::Marks;
use crate::teaching::marking::scheme::{Part, Scheme};

const SUBMISSION: &str = "submission";
const ID: &str = "id";
/// A cell that starts with this is meant, whatever the ledger has. Alone, it takes a value back.
const INSISTING: char = '!';

pub struct MarkSheet {
    pub sheet: Sheet,
    /// The index of the row of headings.
    top: usize,
    /// The row of each hand-in.
    rows: Vec<usize>,
    pub warnings: Vec<String>,
}

/// A cell, and what it is about.
struct Cell<'a> {
    row: usize,
    heading: String,
    part: &'a Part,
    subject: Subject,
    /// The fingerprint of the student's work.
    work: &'a str,
    /// That of the work in the last run, which is what the marker had to read.
    work_read: &'a str,
}

fn comment_heading(part: &Part) -> String {
    format!("{} comment", part.name)
}

impl MarkSheet {
    /// Reads the sheet, which may be empty, and gives it every row and column that it lacks.
    pub fn new(bytes: &[u8], scheme: &Scheme, hand_ins: &[HandIn]) -> Result<MarkSheet, String> {
        let mut sheet = Sheet::new(bytes)?;
        let is_new = sheet.height() == 0;
        if is_new {
            sheet.set(0, 0, SUBMISSION);
        }
        let top =
            (0..sheet.height()).find(|&row| sheet.row(row).any(|cell| key(cell) == SUBMISSION));
        let top = top
            .ok_or("it has no column called `submission`, so it is not a sheet of marks by hand")?;
        let mut marks = MarkSheet { sheet, top, rows: Vec::new(), warnings: Vec::new() };
        marks.check_shape(scheme)?;
        if hand_ins.iter().any(|hand_in| !hand_in.id.is_empty()) {
            marks.ensure_column(ID);
        }
        // With no part to mark by hand, a new sheet can only be wanted for overrides.
        let is_for_overrides = is_new && scheme.parts().all(|part| !part.is_by_hand);
        for part in scheme.parts().filter(|part| part.is_by_hand || is_for_overrides) {
            marks.ensure_column(&part.name);
            marks.ensure_column(&comment_heading(part));
        }
        marks.read_rows(scheme, hand_ins)?;
        Ok(marks)
    }

    /// Puts what has been typed into the ledger, and then shows in the sheet what the ledger has.
    pub fn synchronise(&mut self, ledger: &mut Ledger, class: &[Marks]) {
        let last_shown =
            ledger.latest(&Subject::Sheet).pop().map_or(String::new(), |entry| entry.time.clone());
        let mut has_news = false;
        for (marks, row) in class.iter().zip(self.rows.clone()) {
            let work = &work_fingerprint(marks);
            let work_read =
                &ledger.last_result(marks).map_or(work.clone(), |entry| entry.work.clone());
            for part in marks.parts.iter().map(|earned| earned.part) {
                let (student, name) = (marks.hand_in.key().to_owned(), part.name.clone());
                let mark = Subject::Mark { student: student.clone(), part: name.clone() };
                let comment = Subject::Comment { student, part: name.clone() };
                for (heading, subject) in [(name, mark), (comment_heading(part), comment)] {
                    let cell = Cell { row, heading, part, subject, work, work_read };
                    self.take_in(&cell, ledger, &last_shown);
                    self.show(&cell, ledger);
                    has_news |=
                        ledger.latest(&cell.subject).iter().any(|entry| entry.time > last_shown);
                }
            }
        }
        if has_news {
            ledger.record(Subject::Sheet, "".into(), "", |_| true);
        }
    }

    /// The ledger's entries up to the time `last_shown` have been in a sheet.
    fn take_in(&mut self, cell: &Cell, ledger: &mut Ledger, last_shown: &String) {
        let (subject, text) = (&cell.subject, self.text(cell.row, &cell.heading));
        let is_known = |value: &String| {
            ledger.history(subject).iter().any(|entry| normalised(subject, entry.text()) == *value)
        };
        let insisted = text.strip_prefix(INSISTING).map(|rest| normalised(subject, rest));
        let is_mark = matches!(subject, Subject::Mark { .. });
        if let Some(value) = insisted.filter(|value| is_mark || value.is_empty() || is_known(value))
        {
            ledger.record(subject.clone(), value.into(), cell.work, |_| true);
            return self.set(cell, "");
        }
        let value = normalised(subject, text);
        if !value.is_empty() && !is_known(&value) {
            return ledger.record(subject.clone(), value.into(), cell.work_read, |entry| {
                entry.time <= *last_shown
            });
        }
        let latest = ledger.latest(subject);
        let is_current = latest.iter().any(|entry| normalised(subject, entry.text()) == value);
        if let Some(kept) = latest.last().filter(|entry| !is_current && entry.time <= *last_shown) {
            let (place, kept) = (self.place(cell.row, &cell.heading), kept.text());
            let state = if value.is_empty() {
                "it is blank".into()
            } else {
                format!("`{value}` is an older value")
            };
            self.warnings.push(format!(
                "{place}: {state}, so the ledger's `{kept}` stands. \
                 If you mean it, type {INSISTING}{value}"
            ));
        }
    }

    fn show(&mut self, cell: &Cell, ledger: &Ledger) {
        let value = match ledger.standing(&cell.subject, cell.work) {
            Standing::Settled(value) | Standing::Stale(value) => value,
            Standing::Blank => String::new(),
            Standing::Disputed(_) => return,
        };
        let is_mark = matches!(cell.subject, Subject::Mark { .. });
        let would_be_refused = is_mark && !value.is_empty() && mark_for(cell.part, &value).is_err();
        if !would_be_refused
            && normalised(&cell.subject, self.text(cell.row, &cell.heading)) != value
        {
            self.set(cell, &value);
        }
    }

    fn set(&mut self, cell: &Cell, text: &str) {
        self.ensure_column(&cell.heading);
        if let Some(column) = self.column(&cell.heading) {
            self.sheet.set(cell.row, column, text);
        }
    }

    fn place(&self, row: usize, heading: &str) -> String {
        format!("row {}, {}, {heading}", row + 1, self.text(row, SUBMISSION))
    }

    fn width(&self) -> usize {
        self.sheet.row(self.top).count()
    }

    fn column(&self, heading: &str) -> Option<usize> {
        let at = |column: &usize| self.sheet.cell(self.top, *column);
        let exact = (0..self.width()).find(|column| at(column) == heading);
        exact.or_else(|| (0..self.width()).find(|column| key(at(column)) == key(heading)))
    }

    fn text(&self, row: usize, heading: &str) -> &str {
        self.column(heading).map_or("", |column| self.sheet.cell(row, column))
    }

    fn ensure_column(&mut self, heading: &str) {
        if self.column(heading).is_none() {
            let column = self.width();
            self.sheet.set(self.top, column, heading);
            (self.top + 1..self.sheet.height()).for_each(|row| self.sheet.set(row, column, ""));
        }
    }

    fn check_shape(&mut self, scheme: &Scheme) -> Result<(), String> {
        let width = self.width();
        let is_too_wide =
            |&row: &usize| self.sheet.row(row).skip(width).any(|cell| !cell.trim().is_empty());
        if let Some(row) = (self.top..self.sheet.height()).find(is_too_wide) {
            return Err(format!(
                "row {} has more cells than there are headings; is a comma not in quotes?",
                row + 1
            ));
        }
        let of_parts = scheme.parts().flat_map(|part| [part.name.clone(), comment_heading(part)]);
        let known: Vec<String> =
            [SUBMISSION.into(), ID.into()].into_iter().chain(of_parts).collect();
        for column in 0..width {
            let heading = self.sheet.cell(self.top, column);
            if known.iter().any(|usual| self.column(usual) == Some(column)) || heading.is_empty() {
                continue;
            } else if known.iter().any(|usual| key(usual) == key(heading)) {
                return Err(format!("there are two columns called {heading}"));
            }
            self.warnings.push(format!("the column {heading} is no part's, and is not used"));
        }
        Ok(())
    }

    fn read_rows(&mut self, scheme: &Scheme, hand_ins: &[HandIn]) -> Result<(), String> {
        let keys: Vec<_> =
            hand_ins.iter().map(|hand_in| (key(&hand_in.name), key(&hand_in.id))).collect();
        let mut rows: Vec<Option<usize>> = vec![None; hand_ins.len()];
        for row in self.top + 1..self.sheet.height() {
            let name = self.text(row, SUBMISSION).to_owned();
            match (&self.owners(row, hand_ins, &keys)[..], self.has_entries(row, scheme)) {
                (&[owner], false) => rows[owner] = rows[owner].or(Some(row)),
                (&[owner], true) => {
                    if let Some(other) = rows[owner]
                        .replace(row)
                        .filter(|earlier| self.has_entries(*earlier, scheme))
                    {
                        return Err(format!(
                            "rows {} and {} both have marks for {name}",
                            other + 1,
                            row + 1
                        ));
                    }
                }
                (_, false) => {}
                ([], true) => self
                    .warnings
                    .push(format!("row {} is kept, but {name} has no hand-in", row + 1)),
                (_, true) => {
                    return Err(format!(
                        "row {}: several students are called {name}, so it needs an id",
                        row + 1
                    ));
                }
            }
        }
        for (hand_in, row) in hand_ins.iter().zip(rows) {
            let row = row.unwrap_or_else(|| self.add_row(hand_in));
            scheme.parts().try_for_each(|part| self.check_mark(row, part))?;
            self.rows.push(row);
        }
        Ok(())
    }

    /// The hand-ins that a row could be for. An id decides, where both have one.
    fn owners(&self, row: usize, hand_ins: &[HandIn], keys: &[(String, String)]) -> Vec<usize> {
        let written = self.text(row, SUBMISSION);
        let (name, id) = (key(written), key(self.text(row, ID)));
        let fits = |(their_name, their_id): &(String, String)| match id.is_empty()
            || their_id.is_empty()
        {
            true => *their_name == name,
            false => *their_id == id,
        };
        let mut owners: Vec<usize> = (0..keys.len()).filter(|&index| fits(&keys[index])).collect();
        if owners.iter().any(|&index| hand_ins[index].name == written) {
            owners.retain(|&index| hand_ins[index].name == written);
        }
        owners
    }

    fn has_entries(&self, row: usize, scheme: &Scheme) -> bool {
        let is_filled = |heading: &str| !self.text(row, heading).is_empty();
        scheme.parts().any(|part| is_filled(&part.name) || is_filled(&comment_heading(part)))
    }

    fn add_row(&mut self, hand_in: &HandIn) -> usize {
        let row = self.sheet.height();
        self.sheet.set(row, self.width() - 1, "");
        for (heading, text) in [(SUBMISSION, &hand_in.name), (ID, &hand_in.id)] {
            if let Some(column) = self.column(heading) {
                self.sheet.set(row, column, text);
            }
        }
        row
    }

    fn check_mark(&mut self, row: usize, part: &Part) -> Result<(), String> {
        let text = self.text(row, &part.name).trim_start_matches(INSISTING);
        if text.is_empty() {
            return Ok(());
        }
        let (place, comments) = (self.place(row, &part.name), comment_heading(part));
        mark_for(part, text).map_err(|problem| format!("{place}: {problem}"))?;
        if !part.is_by_hand && self.text(row, &comments).is_empty() {
            self.warnings
                .push(format!("{place}: give the reason for this change under `{comments}`"));
        }
        Ok(())
    }
}
