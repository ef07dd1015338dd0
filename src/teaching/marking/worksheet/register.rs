//! Matches the rows of a grading sheet with hand-ins: by an id if there is one, and else by name.

use std::collections::{HashMap, HashSet};

use super::layout::{Layout, split_participant};
use crate::teaching::batch::sheet::key;
use crate::teaching::class::downloads::System;
use crate::teaching::class::handins::HandIn;

/// The headings, in lower case, of the columns that hold something unique to a student.
#[rustfmt::skip]
const ID_HEADINGS: &[&str] = &[
    "email", "email address", "id number", "orgdefinedid", "sis login id", "sis user id",
    "student id", "username",
];

/// A row of the sheet.
#[derive(Default)]
pub struct Student {
    pub row: usize,
    /// The system's own, which a download's names also have.
    pub id: String,
    pub name: String,
    other_ids: Vec<String>,
    /// The name of their Moodle team, as [`letters`] has it.
    pub team: String,
    /// What Moodle calls everybody in blind marking.
    anonymous_name: String,
}

fn words(name: &str) -> Vec<String> {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// The words of a person's name in any order, since `One, Student` is `Student One`.
fn name_key(name: &str) -> String {
    let mut words = words(name);
    words.sort_unstable();
    words.join(" ")
}

/// What is left of a name once Moodle has made a folder's of it. The order of its words matters.
fn letters(name: &str) -> String {
    let kept = name.replace(['&', '<', '>', '"', '`', '|', '\'', ':', '/', '\\'], "");
    key(&kept.replace('_', " "))
}

/// Moodle's column of teams has a heading in the teacher's language, so it is found by its cells.
fn team_column(layout: &Layout, hand_ins: &[HandIn], names: usize) -> Option<usize> {
    let folders: HashSet<String> = hand_ins.iter().map(|hand_in| letters(&hand_in.name)).collect();
    let matches = |column: usize| {
        let cells = layout.rows().map(|row| letters(layout.sheet.cell(row, column)));
        cells.filter(|cell| folders.contains(cell)).count()
    };
    let best =
        layout.columns().filter(|column| *column != names).max_by_key(|column| matches(*column));
    layout.column("group").or(best.filter(|column| matches(*column) > matches(names)))
}

pub fn students(layout: &Layout, hand_ins: &[HandIn]) -> Vec<Student> {
    let ids = layout.ids.unwrap_or(0);
    let names = layout.column("full name").unwrap_or(if layout.column("status") == Some(ids + 1) {
        ids
    } else {
        ids + 1
    });
    let teams = team_column(layout, hand_ins, names).filter(|_| layout.system == System::Moodle);
    let student = |row: usize| {
        let cell = |column| layout.sheet.cell(row, column);
        let mut student = Student {
            row,
            team: teams.map(cell).map(letters).unwrap_or_default(),
            ..Student::default()
        };
        let headings = ["student", "first name", "firstname", "last name", "lastname"];
        student.name = headings.map(|heading| layout.text(row, heading)).join(" ");
        if layout.system == System::Moodle {
            let (word, number) = split_participant(cell(ids))?;
            (student.id, student.name, student.anonymous_name) =
                (key(number), cell(names).into(), letters(word));
        } else if layout.system == System::Canvas {
            student.id = Some(key(cell(ids))).filter(|id| !id.is_empty())?;
        }
        let other_ids =
            ID_HEADINGS.iter().map(|heading| layout.text(row, heading).trim_start_matches('#'));
        student.other_ids = other_ids.filter(|id| !id.is_empty()).map(key).collect();
        student.name = Vec::from_iter(student.name.split_whitespace()).join(" ");
        if student.name.is_empty() {
            student.name = student
                .other_ids
                .first()
                .or(Some(&student.id))
                .filter(|id| !id.is_empty())?
                .clone();
        }
        Some(student)
    };
    layout.rows().filter_map(student).collect()
}

/// The hand-ins, under each thing by which a row may be matched with one.
#[derive(Default)]
pub struct Register<'a> {
    hand_ins: &'a [HandIn],
    by_id: HashMap<String, Vec<usize>>,
    by_other_id: HashMap<String, Vec<usize>>,
    by_team: HashMap<String, Vec<usize>>,
    by_name: HashMap<String, Vec<usize>>,
    rows_by_name: HashMap<String, usize>,
}

impl<'a> Register<'a> {
    pub fn new(hand_ins: &'a [HandIn], students: &[Student], system: System) -> Register<'a> {
        let mut register = Register { hand_ins, ..Register::default() };
        for student in students {
            *register.rows_by_name.entry(name_key(&student.name)).or_default() += 1;
        }
        let teams: HashSet<&String> = students.iter().map(|student| &student.team).collect();
        for (index, hand_in @ HandIn { name, id, other_ids, .. }) in hand_ins.iter().enumerate() {
            let add =
                |map: &mut HashMap<_, Vec<_>>, key: String| map.entry(key).or_default().push(index);
            let has_sheets_id =
                hand_in.system == system && !id.is_empty() && system != System::Brightspace;
            // A Moodle team has its group's number, which may be some participant's too.
            if teams.contains(&letters(name)) {
                add(&mut register.by_team, letters(name));
            } else if has_sheets_id {
                add(&mut register.by_id, key(id));
            } else {
                other_ids
                    .iter()
                    .chain([name])
                    .for_each(|id| add(&mut register.by_other_id, key(id)));
                add(&mut register.by_name, name_key(name));
            }
        }
        register
    }

    /// The index of the student's hand-in, or why there is none.
    pub fn find(&self, student: &Student) -> Result<usize, String> {
        let name = name_key(&student.name);
        let by_team = self.by_team.get(&student.team).filter(|_| !student.team.is_empty());
        let by_id = self.by_id.get(&student.id).filter(|_| by_team.is_none());
        if let Some(HandIn { system: System::Moodle, name: folder, .. }) =
            by_id.map(|found| &self.hand_ins[found[0]])
            && name_key(&letters(folder)) != name_key(&letters(&student.name))
            && letters(folder) != student.anonymous_name
        {
            return Err(format!("the hand-in with this number is that of {folder}"));
        }
        let certain = by_id
            .or_else(|| student.other_ids.iter().find_map(|id| self.by_other_id.get(id)))
            .or(by_team);
        match certain.or(self.by_name.get(&name)).map(Vec::as_slice) {
            None => Err("no hand-in".into()),
            Some(_) if certain.is_none() && self.rows_by_name[&name] > 1 => {
                Err("another row has this name".into())
            }
            Some([first, others @ ..]) if others.iter().all(|other| other == first) => Ok(*first),
            Some(_) => Err("several hand-ins could be theirs".into()),
        }
    }
}
