//! The names that learning systems give to the files of a bulk download.

use chrono::NaiveDateTime;

const BLACKBOARD_MARK: &str = "_attempt_";
const BLACKBOARD_TIME: &str = "0000-00-00-00-00-00";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum System {
    /// A folder or a file for each student, named by the teacher.
    #[default]
    Unknown,
    Moodle,
    Canvas,
    Blackboard,
    Brightspace,
}

/// Whose a file or folder of a download is.
#[derive(Debug, Default, PartialEq)]
pub struct Origin<'a> {
    pub system: System,
    pub student: &'a str,
    /// The system's own id for the student.
    pub id: &'a str,
    /// When it was handed in, if the system keeps every attempt. Later ones sort later.
    pub attempt: String,
    pub time: Option<NaiveDateTime>,
    pub is_late: bool,
    /// The name that the student gave it. Empty for a folder or a receipt made by the system.
    pub file_name: &'a str,
    /// What a path in a zip of feedback starts with, for the system to give it to this student.
    pub return_address: Option<String>,
}

/// `task` is the start that [`blackboard_task`] found for this download.
pub fn origin<'a>(name: &'a str, task: &str) -> Option<Origin<'a>> {
    (moodle(name).or_else(|| blackboard(name, task)))
        .or_else(|| brightspace(name))
        .or_else(|| anonymous_canvas(name))
        .or_else(|| canvas(name))
}

/// `Full Name_123_assignsubmission_file`, then nothing, `_` or `_q1.lisp`.
fn moodle(name: &str) -> Option<Origin<'_>> {
    let (who, rest) = name.split_once("_assignsubmission_")?;
    let (student, id) = who.rsplit_once('_').filter(|(_, id)| is_number(id)).unwrap_or((who, ""));
    let file_name = rest.split_once('_').map_or("", |(_, file_name)| file_name);
    let return_address = Some(format!("{who}_assignsubmission_file/"));
    Some(Origin {
        system: System::Moodle,
        student,
        id,
        file_name,
        return_address,
        ..Origin::default()
    })
}

/// `lastfirst_123_456_q1.lisp`, with `LATE_` before the numbers if it is late.
fn canvas(name: &str) -> Option<Origin<'_>> {
    name.match_indices('_').filter(|(at, _)| *at > 0).find_map(|(at, _)| {
        let (is_late, rest) = without_late(&name[at + 1..]);
        let (id, rest) = rest.split_once('_').filter(|(id, _)| is_number(id))?;
        Some(Origin { student: &name[..at], id, is_late, ..canvas_file(name, rest)? })
    })
}

/// `anon_aB3xZ_456_q1.lisp`, after `LATE_` if it is late.
fn anonymous_canvas(name: &str) -> Option<Origin<'_>> {
    let (is_late, who) = without_late(name);
    let (id, rest) = who.strip_prefix("anon_")?.split_once('_')?;
    let student = &who[.."anon_".len() + id.len()];
    Some(Origin { student, is_late, ..canvas_file(name, rest)? })
}

fn without_late(text: &str) -> (bool, &str) {
    let after = text.strip_prefix("LATE_").or_else(|| text.strip_prefix("late_"));
    (after.is_some(), after.unwrap_or(text))
}

/// From the `rest` of a name after the student: `456_q1.lisp`, or what stands for typed text.
fn canvas_file<'a>(name: &str, rest: &'a str) -> Option<Origin<'a>> {
    let (file_name, has_file_id) = match rest.split_once('_') {
        Some((file_id, file_name)) if is_number(file_id) => (file_name, true),
        _ if ["text.html", "link.html"].contains(&rest) => (rest, false),
        _ => return None,
    };
    let return_address = has_file_id.then(|| name[..name.len() - file_name.len()].to_owned());
    Some(Origin { system: System::Canvas, file_name, return_address, ..Origin::default() })
}

/// `1234-5678 - Full Name - Sep 24, 2026 926 PM`, then nothing or ` - q1.lisp`.
fn brightspace(name: &str) -> Option<Origin<'_>> {
    let (numbers, rest) = name.split_once(" - ")?;
    let (id, _) = numbers.split_once('-').filter(|(id, task)| is_number(id) && is_number(task))?;
    let starts_with_date = |&(at, _): &(usize, &str)| {
        rest[at..]
            .split(" - ")
            .nth(1)
            .is_some_and(|field| field.contains(|c: char| c.is_ascii_digit()))
    };
    let (at, separator) = rest.match_indices(" - ").find(starts_with_date)?;
    let (student, rest) = (&rest[..at], &rest[at + separator.len()..]);
    let (date, file_name) = rest.split_once(" - ").unwrap_or((rest, ""));
    let time = brightspace_time(date);
    Some(Origin {
        system: System::Brightspace,
        student,
        id,
        attempt: time.map_or(date.to_owned(), |time| time.format("%Y-%m-%d %H:%M").to_string()),
        time,
        file_name,
        return_address: Some(format!("{numbers} - {student} - {date}/")),
        is_late: false,
    })
}

/// The time has no colon, and its hour no leading zero.
fn brightspace_time(date: &str) -> Option<NaiveDateTime> {
    let mut words: Vec<String> = date.split_whitespace().map(str::to_owned).collect();
    let time = words.get_mut(3)?;
    *time = format!("{time:0>4}");
    let date = words.join(" ").replace(',', "");
    let formats = ["%B %d %Y %I%M %p", "%d %B %Y %I%M %p", "%B %d %Y %H%M", "%d %B %Y %H%M"];
    formats.iter().find_map(|format| NaiveDateTime::parse_from_str(&date, format).ok())
}

/// `task_user_attempt_2026-01-31-09-00-00_q1.lisp`, or the same with `.txt` for its receipt.
fn blackboard<'a>(name: &'a str, task: &str) -> Option<Origin<'a>> {
    let (who, time, rest) = split_at_attempt(name)?;
    let student = match who.strip_prefix(task) {
        Some(student) if !task.is_empty() => student,
        _ => who.rsplit('_').next()?,
    };
    let (attempt, file_name) = (time.to_owned(), rest.strip_prefix('_').unwrap_or_default());
    let time = NaiveDateTime::parse_from_str(time, "%Y-%m-%d-%H-%M-%S").ok();
    Some(Origin {
        system: System::Blackboard,
        student,
        attempt,
        time,
        file_name,
        ..Origin::default()
    })
}

fn split_at_attempt(name: &str) -> Option<(&str, &str, &str)> {
    name.match_indices(BLACKBOARD_MARK).find_map(|(at, _)| {
        let (time, rest) =
            name[at + BLACKBOARD_MARK.len()..].split_at_checked(BLACKBOARD_TIME.len())?;
        let is_time = time.replace(|c: char| c.is_ascii_digit(), "0") == BLACKBOARD_TIME;
        is_time.then_some((&name[..at], time, rest))
    })
}

/// The task's name with its underscore. Both it and a user's name may hold underscores, so it is
/// known only as what all of a Blackboard download's names begin with.
pub fn blackboard_task<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut owners = names.filter_map(|name| Some(split_at_attempt(name)?.0));
    let up_to_underscore = |text: &'a str| &text[..text.rfind('_').map_or(0, |at| at + 1)];
    let mut task = up_to_underscore(owners.next().unwrap_or_default());
    for owner in owners {
        while !owner.starts_with(task) {
            task = up_to_underscore(&task[..task.len() - 1]);
        }
    }
    task.to_owned()
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_site_names_the_student_and_the_file() {
        for (name, student, file_name) in [
            ("Student 001_123_assignsubmission_file", "Student 001", ""),
            ("Student 001_123_assignsubmission_file_", "Student 001", ""),
            ("Student_É_123_assignsubmission_file_my_q1.lisp", "Student_É", "my_q1.lisp"),
            ("student001_123_456_q1-1.lisp", "student001", "q1-1.lisp"),
            ("student_a_LATE_123_456_1_q1.lisp", "student_a", "1_q1.lisp"),
            ("student001_123_text.html", "student001", "text.html"),
            ("LATE_anon_12345_456_q1.lisp", "anon_12345", "q1.lisp"),
            ("12-34 - Student A - B - Sep 24, 2026 926 PM", "Student A - B", ""),
            ("12-34 - Student A - 24 September, 2026 2126 - q1.lisp", "Student A", "q1.lisp"),
            ("Task_1_2_s001_attempt_2026-01-31-09-00-00_q1.lisp", "s001", "q1.lisp"),
            ("Task_s001_attempt_2026-01-31-09-00-00.txt", "s001", ""),
        ] {
            let found = origin(name, "").unwrap();
            assert_eq!((found.student, found.file_name), (student, file_name));
        }
        assert_eq!(origin("student_001_q1.lisp", ""), None);
    }

    #[test]
    fn brightspace_times_sort_as_times() {
        let dates = [
            "Sep 29, 2026 1205 AM",
            "Sep 29, 2026 926 AM",
            "29 Sep, 2026 2126",
            "Oct 2, 2026 105 PM",
        ];
        assert!(dates.map(|date| brightspace_time(date).unwrap()).is_sorted());
    }

    #[test]
    fn a_blackboard_user_may_have_an_underscore() {
        let names =
            ["HW_6_a_b_attempt_2026-01-31-09-00-00.txt", "HW_6_c_attempt_2026-01-31-09-00-00.txt"];
        let task = blackboard_task(names.into_iter());
        assert_eq!(origin(names[0], &task).unwrap().student, "a_b");
    }
}
