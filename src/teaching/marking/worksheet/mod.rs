//! Fills in the marks in the grading sheet that a learning system has exported.

mod register;

use super::marks::{Marks, rounded};
use crate::teaching::batch::sheet::{Sheet, number};
use crate::teaching::class::downloads::System;
use register::{Register, Student};

/// The headings, in lower case, of the columns that hold something unique to a student.
#[rustfmt::skip]
const ID_HEADINGS: &[&str] = &[
    "email", "email address", "id number", "orgdefinedid", "sis login id", "sis user id",
    "student id", "username",
];

pub struct Worksheet {
    pub sheet: Sheet,
    system: System,
    /// The column to fill.
    column: usize,
    has_decimal_comma: bool,
    pub warnings: Vec<String>,
}

/// A column that holds an assignment's marks.
struct Assignment {
    column: usize,
    title: String,
    maximum: Option<String>,
}

impl Worksheet {
    /// `wanted` is the title or the whole heading of the column to fill.
    pub fn new(bytes: &[u8], wanted: Option<&str>, max_score: f64) -> Result<Worksheet, String> {
        let sheet = Sheet::new(bytes)?;
        let system = system_of(&sheet).ok_or(
            "its first row is not one that Moodle, Canvas, Blackboard or Brightspace exports",
        )?;
        let mut worksheet =
            Worksheet { sheet, system, column: 0, has_decimal_comma: false, warnings: Vec::new() };
        let Assignment { column, title, maximum } = worksheet.choose(wanted)?;
        match maximum.as_deref().and_then(number) {
            Some(most) if rounded(most) == rounded(max_score) => {}
            Some(most) => {
                return Err(format!(
                    "{title} is out of {most}, but the scheme is out of {}",
                    rounded(max_score)
                ));
            }
            None => worksheet.warnings.push(format!("it does not say what {title} is out of")),
        }
        worksheet.column = column;
        worksheet.has_decimal_comma = maximum.is_some_and(|most| most.contains(','));
        Ok(worksheet)
    }

    fn heading(&self, column: usize) -> &str {
        self.sheet.cell(0, column)
    }

    fn text(&self, row: usize, heading: &str) -> &str {
        let column = self.sheet.row(0).position(|cell| cell.trim().eq_ignore_ascii_case(heading));
        column.map_or("", |column| self.sheet.cell(row, column))
    }

    fn choose(&self, wanted: Option<&str>) -> Result<Assignment, String> {
        let columns = 0..self.sheet.row(0).count();
        let mut found: Vec<Assignment> =
            columns.filter_map(|column| self.assignment(column, wanted)).collect();
        let all = found.iter().map(|item| self.heading(item.column)).collect::<Vec<_>>().join("; ");
        if let Some(wanted) = wanted.map(|wanted| wanted.trim().to_lowercase()) {
            found.retain(|item| {
                [&item.title, self.heading(item.column)]
                    .iter()
                    .any(|name| name.to_lowercase() == wanted)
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

    fn assignment(&self, column: usize, wanted: Option<&str>) -> Option<Assignment> {
        let heading = self.heading(column);
        let first_word = |text: &str| text.split([' ', ']', '>']).next().map(str::to_owned);
        let (title, maximum) = match self.system {
            // Moodle's headings are in the teacher's language, but their order is fixed.
            System::Moodle => {
                let maximum = self.sheet.cell(1, column + 1);
                let is_grade = heading == "Grade"
                    || wanted.is_some_and(|wanted| wanted.to_lowercase() == heading.to_lowercase());
                let has_maximum = number(maximum).is_some() && maximum.contains([',', '.']);
                let is_only_guess =
                    wanted.is_none() && self.sheet.row(0).all(|cell| cell != "Grade");
                (is_grade || is_only_guess && has_maximum)
                    .then_some((heading, Some(maximum.to_owned())))?
            }
            System::Canvas => {
                let (title, id) = heading.strip_suffix(')')?.rsplit_once('(')?;
                let row = (1..self.sheet.height())
                    .find(|&row| self.sheet.cell(row, 0).contains("Points Possible"));
                id.parse::<u64>()
                    .ok()
                    .map(|_| (title, row.map(|row| self.sheet.cell(row, column).to_owned())))?
            }
            System::Blackboard => {
                let (title, rest) = heading.split_once("[Total Pts: ")?;
                (!rest.starts_with("up to")).then(|| (title, first_word(rest)))?
            }
            System::Brightspace | System::Unknown => {
                let (title, rest) = heading.split_once(" Points Grade")?;
                (title, rest.split_once("MaxPoints:").and_then(|(_, rest)| first_word(rest)))
            }
        };
        Some(Assignment { column, title: title.trim().to_owned(), maximum })
    }

    /// Returns how many cells were filled, and a line for each student who needs looking at.
    pub fn fill(&mut self, class: &[Marks]) -> (usize, Vec<String>) {
        let students: Vec<Student> =
            (1..self.sheet.height()).filter_map(|row| self.student(row)).collect();
        let register = Register::new(class, &students, self.system);
        let (mut filled, mut remarks, mut is_placed) = (0, Vec::new(), vec![false; class.len()]);
        for student in &students {
            let found = register.find(student);
            found.iter().for_each(|&index| is_placed[index] = true);
            let outcome = found.and_then(|index| self.enter(student.row, &class[index]));
            filled += usize::from(outcome.is_ok());
            let remark = outcome.unwrap_or_else(|reason| Some(format!("left alone, {reason}")));
            remarks.extend(
                remark
                    .map(|remark| format!("{} (row {}): {remark}", student.name, student.row + 1)),
            );
        }
        let unplaced = class.iter().zip(is_placed).filter(|(_, is_placed)| !is_placed);
        remarks.extend(
            unplaced.map(|(marks, _)| format!("{}: no row is certainly theirs", marks.name())),
        );
        (filled, remarks)
    }

    fn enter(&mut self, row: usize, marks: &Marks) -> Result<Option<String>, String> {
        if let Some(unmarked) = marks.unmarked() {
            return Err(unmarked);
        } else if self.text(row, "Grade can be changed") == "No" {
            return Err("the grade is locked".into());
        } else if self.sheet.cell(row, self.column).eq_ignore_ascii_case("EX") {
            return Err("excused".into());
        }
        let score = rounded(marks.score()).to_string();
        self.sheet.set(
            row,
            self.column,
            &score.replace('.', if self.has_decimal_comma { "," } else { "." }),
        );
        Ok(marks.has_nothing_to_mark().then(|| format!("given {score}: {}", marks.note())))
    }

    fn student(&self, row: usize) -> Option<Student> {
        let cell = |column| self.sheet.cell(row, column);
        let (id, name) = match self.system {
            System::Moodle => {
                let has_names = self.sheet.row(0).all(|cell| cell != "Status")
                    || !self.text(row, "Full name").is_empty();
                let name = Some(self.text(row, "Full name")).filter(|name| !name.is_empty());
                (
                    participant_number(cell(0))?,
                    name.unwrap_or(cell(usize::from(has_names))).to_owned(),
                )
            }
            System::Canvas => (Some(cell(1)).filter(|id| !id.is_empty())?, cell(0).to_owned()),
            _ => ("", format!("{} {}", self.text(row, "First Name"), self.text(row, "Last Name"))),
        };
        let ids = ID_HEADINGS.iter().map(|heading| self.text(row, heading).trim_start_matches('#'));
        let other_ids: Vec<String> =
            ids.filter(|id| !id.is_empty()).map(str::to_lowercase).collect();
        let name = Some(name.trim())
            .filter(|name| !name.is_empty())
            .or(other_ids.first().map(String::as_str))?;
        let group = self.text(row, "Group").to_owned();
        Some(Student { row, id: id.to_owned(), name: name.to_owned(), other_ids, group })
    }
}

fn system_of(sheet: &Sheet) -> Option<System> {
    let has = |text: &str| sheet.row(0).any(|heading| heading.contains(text));
    Some(match (sheet.cell(0, 0), sheet.cell(0, 1)) {
        ("Student", "ID") => System::Canvas,
        _ if has("[Total Pts: ") => System::Blackboard,
        _ if has(" Points Grade") => System::Brightspace,
        ("Identifier", _) => System::Moodle,
        _ => participant_number(sheet.cell(1, 0)).map(|_| System::Moodle)?,
    })
}

/// 123 for `Participant 123`, in any language.
fn participant_number(cell: &str) -> Option<&str> {
    let word = cell.trim_end_matches(|c: char| c.is_ascii_digit());
    (word.ends_with(|c: char| c.is_whitespace() || c.is_alphabetic()) && word != cell)
        .then(|| &cell[word.len()..])
}
