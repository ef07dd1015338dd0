//! What Moodle's worksheet says of each submission: whether it is a draft, and when it came.

use chrono::{NaiveDateTime, TimeDelta};

use super::layout::Layout;
use crate::teaching::marking::lateness::Timing;

const SUBMITTED: &str = "submitted for grading";

/// The status of a row, unless it is that of ordinary work. `rows` are those that have a hand-in.
pub fn unusual<'a>(layout: &'a Layout, row: usize, rows: &[usize]) -> Option<&'a str> {
    let status = layout.text(row, "status");
    let lower_case = status.to_lowercase();
    let is_ordinary = if layout.column("identifier").is_some() {
        lower_case.starts_with(SUBMITTED) && delay(&lower_case).is_none()
    } else {
        // In another language, ordinary is what most of the class have, with no figure in it.
        let alike = rows.iter().filter(|other| layout.text(**other, "status") == status).count();
        2 * alike > rows.len() && !status.contains(|c: char| c.is_ascii_digit())
    };
    (!is_ordinary && !status.is_empty()).then_some(status)
}

pub fn read_timing(layout: &Layout, row: usize, timing: &mut Timing) {
    let status = layout.text(row, "status").to_lowercase();
    if status.starts_with(SUBMITTED) {
        timing.late_by = Some(delay(&status).unwrap_or_default());
    }
    timing.is_extended_there = status.contains("extension granted");
    let formats = ["%A, %d %B %Y, %I:%M %p", "%A, %B %d, %Y, %I:%M %p", "%A, %d %B %Y, %H:%M"];
    let date = layout.text(row, "last modified (submission)");
    let time = formats.iter().find_map(|format| NaiveDateTime::parse_from_str(date, format).ok());
    timing.handed_in = time.or(timing.handed_in);
}

/// From a status such as `submitted for grading - 2 days 3 hours late - graded`.
fn delay(status: &str) -> Option<TimeDelta> {
    let words = Vec::from_iter(status.split_once(" late")?.0.split_whitespace());
    let units = [("year", 365 * 86_400), ("day", 86_400), ("hour", 3600), ("min", 60), ("sec", 1)];
    let seconds = |pair: &[&str]| {
        let (_, length) = units.iter().find(|(unit, _)| pair[1].starts_with(unit))?;
        Some(i64::from(pair[0].parse::<u16>().ok()?) * length)
    };
    Some(TimeDelta::seconds(words.windows(2).filter_map(seconds).sum::<i64>().max(1)))
}
