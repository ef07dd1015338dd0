//! Matches the rows of a grading sheet with hand-ins: by an id if there is one, and else by name.

use std::collections::HashMap;

use crate::teaching::class::downloads::System;
use crate::teaching::class::handins::HandIn;
use crate::teaching::marking::marks::Marks;

/// A row of the sheet.
pub struct Student {
    pub row: usize,
    /// The system's own, which a download's names also have.
    pub id: String,
    pub name: String,
    pub other_ids: Vec<String>,
    pub group: String,
}

/// The words of a name in any order, since `One, Student` is `Student One`.
fn name_key(name: &str) -> String {
    let name = name.to_lowercase();
    let mut words: Vec<&str> =
        name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.sort_unstable();
    words.join(" ")
}

/// The hand-ins, under each thing by which a row may be matched with one.
#[derive(Default)]
pub struct Register {
    by_id: HashMap<String, Vec<usize>>,
    by_other_id: HashMap<String, Vec<usize>>,
    by_group: HashMap<String, Vec<usize>>,
    by_name: HashMap<String, Vec<usize>>,
    rows_by_name: HashMap<String, usize>,
}

impl Register {
    pub fn new(class: &[Marks], students: &[Student], system: System) -> Register {
        let mut register = Register::default();
        for student in students {
            *register.rows_by_name.entry(name_key(&student.name)).or_default() += 1;
        }
        let groups: Vec<String> = students
            .iter()
            .filter(|student| !student.group.is_empty())
            .map(|student| name_key(&student.group))
            .collect();
        for (index, marks) in class.iter().enumerate() {
            let HandIn { name, id, other_ids, .. } = marks.hand_in;
            let add =
                |map: &mut HashMap<_, Vec<_>>, key: String| map.entry(key).or_default().push(index);
            let has_sheets_id =
                marks.hand_in.system == system && !id.is_empty() && system != System::Brightspace;
            // A Moodle team has its group's number, which may be some participant's too.
            if groups.contains(&name_key(name)) {
                add(&mut register.by_group, name_key(name));
            } else if has_sheets_id {
                add(&mut register.by_id, id.clone());
            } else {
                other_ids
                    .iter()
                    .chain([name])
                    .for_each(|id| add(&mut register.by_other_id, id.to_lowercase()));
                add(&mut register.by_name, name_key(name));
            }
        }
        register
    }

    pub fn find(&self, student: &Student) -> Result<usize, String> {
        let name = name_key(&student.name);
        let certain = (self.by_id.get(&student.id))
            .or_else(|| student.other_ids.iter().find_map(|id| self.by_other_id.get(id)))
            .or_else(|| self.by_group.get(&name_key(&student.group)));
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
