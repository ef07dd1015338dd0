//! Finds what is where in a learning system's grading sheet, however a spreadsheet has saved it.

use crate::teaching::batch::sheet::{Sheet, key, number};
use crate::teaching::class::downloads::System;

/// A title and the like may stand above the headings.
const MOST_ROWS_ABOVE: usize = 20;

pub struct Layout {
    pub sheet: Sheet,
    pub system: System,
    /// The row of the headings.
    pub top: usize,
    /// The column of the system's own ids, if it shows them.
    pub ids: Option<usize>,
}

/// A column that holds an assignment's marks.
pub struct Grades {
    pub column: usize,
    pub title: String,
    pub maximum: Option<String>,
}

impl Layout {
    pub fn of(sheet: Sheet) -> Result<Layout, &'static str> {
        let rows = 0..sheet.height().min(MOST_ROWS_ABOVE);
        let by_headings = rows.clone().find_map(|top| Some((top, recognise(&sheet, top)?)));
        let translated = || {
            rows.clone()
                .find_map(|top| Some((top, (System::Moodle, Some(participants(&sheet, top)?)))))
        };
        let (top, (system, ids)) = by_headings.or_else(translated).ok_or(
            "it has no row of headings that Moodle, Canvas, Blackboard or Brightspace exports",
        )?;
        Ok(Layout { sheet, system, top, ids })
    }

    pub fn rows(&self) -> std::ops::Range<usize> {
        self.top + 1..self.sheet.height()
    }

    pub fn columns(&self) -> std::ops::Range<usize> {
        0..self.sheet.row(self.top).count()
    }

    fn heading(&self, column: usize) -> &str {
        self.sheet.cell(self.top, column)
    }

    /// `heading` is in lower case.
    pub fn column(&self, heading: &str) -> Option<usize> {
        self.sheet.row(self.top).position(|cell| key(cell) == heading)
    }

    pub fn text(&self, row: usize, heading: &str) -> &str {
        self.column(heading).map_or("", |column| self.sheet.cell(row, column))
    }

    /// `wanted` is the title or the whole heading of the column.
    pub fn choose(&self, wanted: Option<&str>) -> Result<Grades, String> {
        let wanted = wanted.map(key);
        let mut found = Vec::from_iter(
            self.columns().filter_map(|column| self.grades(column, wanted.as_ref())),
        );
        let all = Vec::from_iter(found.iter().map(|item| self.heading(item.column))).join("; ");
        if let Some(wanted) = wanted {
            found.retain(|item| {
                key(&item.title) == wanted || key(self.heading(item.column)) == wanted
            });
        }
        match (found.pop(), found.is_empty()) {
            (Some(only), true) => Ok(only),
            _ if all.is_empty() => {
                Err("no column of marks was found; name it with --column".into())
            }
            _ => Err(format!("choose one of these with --column: {all}")),
        }
    }

    fn grades(&self, column: usize, wanted: Option<&String>) -> Option<Grades> {
        let heading = self.heading(column);
        let first_word =
            |text: &str| text.trim_start().split([' ', ']', '>']).next().map(str::to_owned);
        let (title, maximum) = match self.system {
            // Moodle's headings are in the teacher's language, but the maximum follows the grade.
            System::Moodle => {
                let maximum = self
                    .sheet
                    .cell(self.top + 1, self.column("maximum grade").unwrap_or(column + 1));
                let is_named = key(heading) == "grade" || wanted == Some(&key(heading));
                let is_before_maximum = number(maximum).is_some()
                    && maximum.contains([',', '.'])
                    && number(self.sheet.cell(self.top + 1, column + 2)).is_none();
                let must_guess = wanted.is_none() && self.column("grade").is_none();
                (is_named || must_guess && is_before_maximum)
                    .then(|| (heading, Some(maximum.to_owned())))?
            }
            System::Canvas => {
                let (title, id) = heading.strip_suffix(')')?.rsplit_once('(')?;
                id.parse::<u64>().ok()?;
                let row = self
                    .rows()
                    .find(|row| self.sheet.row(*row).any(|cell| key(cell) == "points possible"));
                (title, row.map(|row| self.sheet.cell(row, column).to_owned()))
            }
            System::Blackboard => {
                let (title, rest) = split_at(heading, "[total pts:")?;
                split_at(rest, "up to").is_none().then(|| (title, first_word(rest)))?
            }
            System::Brightspace | System::Unknown => {
                let (title, rest) = split_at(heading, " points grade")?;
                (title, split_at(rest, "maxpoints:").and_then(|(_, rest)| first_word(rest)))
            }
        };
        Some(Grades { column, title: title.trim().to_owned(), maximum })
    }
}

/// What is before and after some words, which are in lower case here but may be in any there.
fn split_at<'a>(text: &'a str, words: &str) -> Option<(&'a str, &'a str)> {
    let start = text.to_ascii_lowercase().find(words)?;
    Some((&text[..start], &text[start + words.len()..]))
}

fn recognise(sheet: &Sheet, row: usize) -> Option<(System, Option<usize>)> {
    let column = |heading: &str| sheet.row(row).position(|cell| key(cell) == heading);
    let mentions = |words| sheet.row(row).any(|cell| split_at(cell, words).is_some());
    if column("id").is_some() && column("student").or(column("lastname")).is_some() {
        Some((System::Canvas, column("id")))
    } else if mentions("[total pts:") {
        Some((System::Blackboard, None))
    } else if mentions(" points grade") {
        Some((System::Brightspace, None))
    } else {
        column("identifier").map(|ids| (System::Moodle, Some(ids)))
    }
}

/// The first column that has a participant in every row below this one.
fn participants(sheet: &Sheet, top: usize) -> Option<usize> {
    let rows = Vec::from_iter(
        (top + 1..sheet.height()).filter(|row| sheet.row(*row).any(|cell| !cell.is_empty())),
    );
    let is_of_participants = |column: &usize| {
        !sheet.cell(top, *column).is_empty()
            && rows.iter().all(|row| split_participant(sheet.cell(*row, *column)).is_some())
    };
    (0..sheet.row(top).count()).find(is_of_participants).filter(|_| !rows.is_empty())
}

/// The word and the number of `Participant 123`, in any language.
pub fn split_participant(cell: &str) -> Option<(&str, &str)> {
    let word = cell.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_word = word.ends_with(|c: char| c.is_whitespace() || c.is_alphabetic());
    (is_word && word != cell).then(|| (word, &cell[word.len()..]))
}
