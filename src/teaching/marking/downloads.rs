//! The names that Moodle, Canvas and Blackboard give to the files of a bulk download.

const BLACKBOARD_MARK: &str = "_attempt_";
const BLACKBOARD_TIME: &str = "0000-00-00-00-00-00";

/// Whose a file or folder of a download is.
#[derive(Debug, Default, PartialEq)]
pub struct Origin<'a> {
    pub student: &'a str,
    /// Tells apart two students with one name.
    pub id: &'a str,
    /// When it was handed in, if the site keeps every attempt. Later ones sort later.
    pub attempt: &'a str,
    pub is_late: bool,
    /// The name that the student gave it. Empty for a folder or a receipt made by the site.
    pub own_name: &'a str,
}

/// `task` is the start that [`blackboard_task`] found for this download.
pub fn origin<'a>(name: &'a str, task: &str) -> Option<Origin<'a>> {
    moodle(name).or_else(|| blackboard(name, task)).or_else(|| canvas(name))
}

/// `Full Name_123_assignsubmission_file`, then nothing, `_` or `_q1.lisp`.
fn moodle(name: &str) -> Option<Origin<'_>> {
    let (who, rest) = name.split_once("_assignsubmission_")?;
    let (student, id) = who.rsplit_once('_').filter(|(_, id)| is_number(id)).unwrap_or((who, ""));
    let own_name = rest.split_once('_').map_or("", |(_, own_name)| own_name);
    Some(Origin { student, id, own_name, ..Origin::default() })
}

/// `lastfirst_123_456_q1.lisp`, with `LATE_` before the numbers if it is late.
fn canvas(name: &str) -> Option<Origin<'_>> {
    name.match_indices('_').filter(|(at, _)| *at > 0).find_map(|(at, _)| {
        let (student, rest) = (&name[..at], &name[at + 1..]);
        let after_late = rest.strip_prefix("LATE_").or_else(|| rest.strip_prefix("late_"));
        let (id, rest) =
            after_late.unwrap_or(rest).split_once('_').filter(|(id, _)| is_number(id))?;
        let own_name = match rest.split_once('_') {
            Some((file_id, own_name)) if is_number(file_id) => own_name,
            _ if ["text.html", "link.html"].contains(&rest) => rest,
            _ => return None,
        };
        Some(Origin { student, id, own_name, is_late: after_late.is_some(), attempt: "" })
    })
}

/// `task_user_attempt_2026-01-31-09-00-00_q1.lisp`, or the same with `.txt` for its receipt.
fn blackboard<'a>(name: &'a str, task: &str) -> Option<Origin<'a>> {
    let (who, attempt, rest) = split_at_attempt(name)?;
    let student = match who.strip_prefix(task) {
        Some(student) if !task.is_empty() => student,
        _ => who.rsplit('_').next()?,
    };
    let own_name = rest.strip_prefix('_').unwrap_or_default();
    Some(Origin { student, attempt, own_name, ..Origin::default() })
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
        for (name, student, own_name) in [
            ("Student 001_123_assignsubmission_file", "Student 001", ""),
            ("Student 001_123_assignsubmission_file_", "Student 001", ""),
            ("Student_É_123_assignsubmission_file_my_q1.lisp", "Student_É", "my_q1.lisp"),
            ("student001_123_456_q1-1.lisp", "student001", "q1-1.lisp"),
            ("student_a_LATE_123_456_1_q1.lisp", "student_a", "1_q1.lisp"),
            ("student001_123_text.html", "student001", "text.html"),
            ("Task_1_2_s001_attempt_2026-01-31-09-00-00_q1.lisp", "s001", "q1.lisp"),
            ("Task_s001_attempt_2026-01-31-09-00-00.txt", "s001", ""),
        ] {
            let found = origin(name, "").unwrap();
            assert_eq!((found.student, found.own_name), (student, own_name));
        }
        assert_eq!(origin("student_001_q1.lisp", ""), None);
    }

    #[test]
    fn a_blackboard_user_may_have_an_underscore() {
        let names =
            ["HW_6_a_b_attempt_2026-01-31-09-00-00.txt", "HW_6_c_attempt_2026-01-31-09-00-00.txt"];
        let task = blackboard_task(names.into_iter());
        assert_eq!(origin(names[0], &task).unwrap().student, "a_b");
    }
}
