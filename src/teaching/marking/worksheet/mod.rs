//! Fills in the marks in the grading sheet that a learning system has exported.

mod layout;
mod register;
mod status;

use super::lateness::Timing;
use super::marks::{Marks, rounded};
use crate::teaching::batch::sheet::{Sheet, key, number};
use crate::teaching::class::downloads::System;
use crate::teaching::class::handins::HandIn;
use layout::{Grades, Layout};
use register::{Register, Student};

pub struct Worksheet {
    layout: Layout,
    /// The column to fill.
    column: usize,
    /// What a score is multiplied by, to be out of the column's maximum.
    scale: f64,
    has_decimal_comma: bool,
    /// Each row, with the index of its hand-in or the reason why it has none.
    rows: Vec<(Student, Result<usize, String>)>,
    pub warnings: Vec<String>,
}

/// Which column to fill, and how.
pub struct Target<'a> {
    /// Its title or its whole heading.
    pub column: Option<&'a str>,
    pub max_score: f64,
    /// Whether to scale the marks, if the column has another maximum.
    pub may_scale: bool,
}

impl Worksheet {
    pub fn new(bytes: &[u8], target: Target, hand_ins: &[HandIn]) -> Result<Worksheet, String> {
        let layout = Layout::of(Sheet::new(bytes)?)?;
        let Grades { column, title, maximum } = layout.choose(target.column)?;
        let (mut scale, mut warnings) = (1.0, Vec::new());
        let silence = format!("it does not say what {title} is out of");
        match maximum.as_deref().and_then(number) {
            Some(most) if rounded(most) == rounded(target.max_score) => {}
            Some(most) if target.may_scale && target.max_score > 0.0 => {
                scale = most / target.max_score
            }
            Some(most) => {
                let ours = rounded(target.max_score);
                return Err(format!(
                    "{title} is out of {most}, but the scheme is out of {ours}. \
                     --scale converts the marks"
                ));
            }
            None if target.may_scale => return Err(silence + ", so the marks cannot be scaled"),
            None => warnings.push(silence),
        }
        let students = register::students(&layout, hand_ins);
        let register = Register::new(hand_ins, &students, layout.system);
        let found = Vec::from_iter(students.iter().map(|student| register.find(student)));
        let has_decimal_comma = maximum.is_some_and(|most| most.contains(','));
        let rows = students.into_iter().zip(found).collect();
        Ok(Worksheet { layout, column, scale, has_decimal_comma, rows, warnings })
    }

    /// Each row that has a hand-in, and its index.
    fn matched(&self) -> impl Iterator<Item = (&Student, usize)> {
        self.rows.iter().filter_map(|(student, found)| Some((student, *found.as_ref().ok()?)))
    }

    /// Adds what the sheet knows of when each hand-in came.
    pub fn read_timings(&self, timings: &mut [Timing]) {
        for (student, index) in self.matched().filter(|_| self.layout.system == System::Moodle) {
            status::read_timing(&self.layout, student.row, &mut timings[index]);
        }
    }

    /// An older Moodle gives a team's feedback to the participant who has the team's number.
    pub fn flag_unsafe_addresses(&self, class: &mut [Marks]) {
        for (member, index) in self.matched().filter(|(student, _)| !student.team.is_empty()) {
            let number = key(&class[index].hand_in.id);
            let is_outsider = |(other, found): &(Student, Result<usize, String>)| {
                other.id == number && other.team != member.team && *found != Ok(index)
            };
            class[index].has_unsafe_address = self.rows.iter().any(is_outsider);
        }
    }

    /// Returns the filled sheet, how many cells were filled, and a line for each student who needs
    /// looking at.
    pub fn fill(&self, class: &[Marks]) -> (Vec<u8>, usize, Vec<String>) {
        let mut sheet = self.layout.sheet.clone();
        let (mut filled, mut lines, mut is_placed) = (0, Vec::new(), vec![false; class.len()]);
        let matched_rows = Vec::from_iter(self.matched().map(|(student, _)| student.row));
        for (student @ Student { row, .. }, found) in &self.rows {
            found.iter().for_each(|&index| is_placed[index] = true);
            let remarks = match found.clone().and_then(|index| self.can_take(*row, &class[index])) {
                Ok(marks) => {
                    let score = rounded(marks.score() * self.scale);
                    let point = if self.has_decimal_comma { "," } else { "." };
                    sheet.set(*row, self.column, &score.to_string().replace('.', point));
                    filled += 1;
                    self.remarks(*row, marks, score, &matched_rows)
                }
                Err(reason) => vec![format!("left alone, {reason}")],
            };
            if !remarks.is_empty() {
                lines.push(format!("{} (row {}): {}", student.name, row + 1, remarks.join("; ")));
            }
        }
        let unplaced = class.iter().zip(is_placed).filter(|(_, is_placed)| !is_placed);
        lines.extend(
            unplaced.map(|(marks, _)| format!("{}: no row is certainly theirs", marks.name())),
        );
        (sheet.to_bytes(), filled, lines)
    }

    fn can_take<'m>(&self, row: usize, marks: &'m Marks<'m>) -> Result<&'m Marks<'m>, String> {
        if let Some(unmarked) = marks.unmarked() {
            Err(unmarked)
        } else if key(self.layout.text(row, "grade can be changed")) == "no" {
            Err("the grade is locked".into())
        } else if key(self.layout.sheet.cell(row, self.column)) == "ex" {
            Err("excused".into())
        } else {
            Ok(marks)
        }
    }

    fn remarks(
        &self,
        row: usize,
        marks: &Marks,
        score: f64,
        matched_rows: &[usize],
    ) -> Vec<String> {
        let old = self.layout.sheet.cell(row, self.column);
        let is_placeholder = ["", "-", "needs grading"].contains(&&*key(old));
        let replacement = (!is_placeholder && number(old).map(rounded) != Some(score))
            .then(|| format!("{score} replaces the gradebook's {old}"));
        let nothing =
            marks.has_nothing_to_mark().then(|| format!("given {score}: {}", marks.note()));
        let status = status::unusual(&self.layout, row, matched_rows)
            .filter(|_| self.layout.system == System::Moodle);
        let status = status.map(|status| format!("given {score}, with the status `{status}`"));
        [replacement, nothing, status].into_iter().flatten().chain(marks.queries.clone()).collect()
    }
}
