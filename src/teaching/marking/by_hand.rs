//! The sheet in which a teacher gives marks. Rows and columns are added, and nothing is changed.
//!
//! Columns are known by their headings and rows by their students, so both may be in any order,
//! and any that mean nothing here are kept. That is what lets the format grow with no version.

use super::marks::{Marks, rounded};
use super::scheme::{Part, Scheme};
use crate::teaching::batch::sheet::{Sheet, number};
use crate::teaching::class::handins::HandIn;

const SUBMISSION: &str = "submission";
const ID: &str = "id";

pub struct ByHand {
    pub sheet: Sheet,
    /// The index of the row of headings.
    pub top: usize,
    /// The row of each hand-in.
    pub rows: Vec<usize>,
    /// For each hand-in and each part, the mark and the comment.
    entries: Vec<Vec<(Option<f64>, String)>>,
    pub warnings: Vec<String>,
}

pub fn comment_heading(part: &Part) -> String {
    format!("{} comment", part.name)
}

/// What is left of a name after a spreadsheet and a typist have had it.
fn key(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    text.parse::<u64>().map_or(text, |number| number.to_string())
}

impl ByHand {
    /// Reads the sheet, which may be empty, and gives it every row and column that it lacks.
    pub fn new(bytes: &[u8], scheme: &Scheme, hand_ins: &[HandIn]) -> Result<ByHand, String> {
        let mut sheet = Sheet::new(bytes)?;
        let is_new = sheet.height() == 0;
        if is_new {
            sheet.set(0, 0, SUBMISSION);
        }
        let top =
            (0..sheet.height()).find(|&row| sheet.row(row).any(|cell| key(cell) == SUBMISSION));
        let top = top
            .ok_or("it has no column called `submission`, so it is not a sheet of marks by hand")?;
        let (rows, entries, warnings) = Default::default();
        let mut by_hand = ByHand { sheet, top, rows, entries, warnings };
        by_hand.check_shape(scheme)?;
        if hand_ins.iter().any(|hand_in| !hand_in.id.is_empty()) {
            by_hand.ensure_column(ID);
        }
        // With no part to mark by hand, a new sheet can only be wanted for overrides.
        let is_for_overrides = is_new && scheme.parts().all(|part| !part.is_by_hand);
        for part in scheme.parts().filter(|part| part.is_by_hand || is_for_overrides) {
            by_hand.ensure_column(&part.name);
            by_hand.ensure_column(&comment_heading(part));
        }
        by_hand.read_rows(scheme, hand_ins)?;
        Ok(by_hand)
    }

    pub fn apply(&self, class: &mut [Marks]) {
        for (marks, entries) in class.iter_mut().zip(&self.entries) {
            for (part, entry) in marks.parts.iter_mut().zip(entries) {
                (part.given, part.comment) = entry.clone();
            }
        }
    }

    fn width(&self) -> usize {
        self.sheet.row(self.top).count()
    }

    pub fn column(&self, heading: &str) -> Option<usize> {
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
            let entries =
                scheme.parts().map(|part| self.entry(row, part)).collect::<Result<_, _>>()?;
            self.rows.push(row);
            self.entries.push(entries);
        }
        Ok(())
    }

    /// The hand-ins that a row could be for. An id decides, where both have one.
    fn owners(&self, row: usize, hand_ins: &[HandIn], keys: &[(String, String)]) -> Vec<usize> {
        let written = self.text(row, SUBMISSION);
        let (name, id) = (key(written), key(self.text(row, ID)));
        let fits = |(own_name, own_id): &(String, String)| match id.is_empty() || own_id.is_empty()
        {
            true => *own_name == name,
            false => *own_id == id,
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

    fn entry(&mut self, row: usize, part: &Part) -> Result<(Option<f64>, String), String> {
        let (text, comment) =
            (self.text(row, &part.name), self.text(row, &comment_heading(part)).to_owned());
        let place = format!("row {}, {}, {}", row + 1, self.text(row, SUBMISSION), part.name);
        let mark =
            number(text).filter(|mark| (0.0..=rounded(part.marks).max(part.marks)).contains(mark));
        if mark.is_none() && !text.is_empty() {
            return Err(format!(
                "{place}: `{text}` is not a mark from 0 to {}",
                rounded(part.marks)
            ));
        } else if mark.is_some() && !part.is_by_hand && comment.is_empty() {
            self.warnings.push(format!(
                "{place}: give the reason for this change under `{}`",
                comment_heading(part)
            ));
        }
        Ok((mark, comment))
    }
}
