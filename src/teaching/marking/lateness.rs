//! What it costs to hand in late.

use chrono::{NaiveDate, NaiveDateTime, TimeDelta};

use super::marks::{Marks, rounded};
use crate::teaching::batch::count_of;
use crate::teaching::batch::sheet::{Sheet, key, number};
use crate::teaching::class::handins::HandIn;

#[derive(Default)]
pub struct LatePolicy {
    pub due: Option<NaiveDateTime>,
    pub penalty: Option<Penalty>,
}

/// A share of the assignment's marks, for each period that has begun.
#[derive(Clone, Copy)]
pub struct Penalty {
    pub percent: f64,
    pub period: TimeDelta,
}

/// What is known of when one hand-in came, and of when it had to.
#[derive(Clone, Default)]
pub struct Timing {
    pub handed_in: Option<NaiveDateTime>,
    /// As the learning system has it, by its own deadline.
    pub late_by: Option<TimeDelta>,
    /// Whether the system has given this student more time, so that only it knows the deadline.
    pub is_extended_there: bool,
    pub extra_time: TimeDelta,
    pub extended_to: Option<NaiveDateTime>,
}

/// A time with no seconds is the end of its minute, and a date alone is the end of its day.
pub fn parse_deadline(text: &str) -> Option<NaiveDateTime> {
    let text = text.trim().replace('T', " ");
    let at_minute = NaiveDateTime::parse_from_str(&text, "%Y-%m-%d %H:%M").ok();
    let at_day = || NaiveDate::parse_from_str(&text, "%Y-%m-%d").ok()?.and_hms_opt(23, 59, 0);
    let exact = || NaiveDateTime::parse_from_str(&text, "%Y-%m-%d %H:%M:%S").ok();
    at_minute.or_else(at_day).map(|time| time + TimeDelta::seconds(59)).or_else(exact)
}

/// Reads a sheet with the column `submission`, and any of `days`, `due` and `handed in`. Each
/// row is for the hand-in of that name or id.
pub fn read_extensions(
    bytes: &[u8],
    hand_ins: &[HandIn],
    timings: &mut [Timing],
) -> Result<(), String> {
    let sheet = Sheet::new(bytes)?;
    let column = |row, heading: &str| sheet.row(row).position(|cell| key(cell) == heading);
    let top = (0..sheet.height()).find(|row| column(*row, "submission").is_some());
    let top = top.ok_or("it has no column called `submission`")?;
    if ["days", "due", "handed in"].iter().all(|heading| column(top, heading).is_none()) {
        return Err("it needs a column called `days`, `due` or `handed in`".into());
    }
    for row in top + 1..sheet.height() {
        let text = |heading| {
            column(top, heading).map(|at| sheet.cell(row, at)).filter(|text| !text.is_empty())
        };
        let Some(who) = text("submission") else { continue };
        let refuse = |problem: String| format!("row {}: {problem}", row + 1);
        let is_theirs = |index: &usize| {
            let HandIn { name, id, other_ids, .. } = &hand_ins[*index];
            [name, id].into_iter().chain(other_ids).any(|known| key(known) == key(who))
        };
        let timing = match Vec::from_iter((0..hand_ins.len()).filter(is_theirs))[..] {
            [index] => &mut timings[index],
            [] => return Err(refuse(format!("no hand-in is called {who}"))),
            _ => return Err(refuse(format!("several students are called {who}, so give the id"))),
        };
        let date = |heading| {
            let unclear = |text| refuse(format!("write the date `{text}` as 2026-03-01 23:59"));
            text(heading).map(|text| parse_deadline(text).ok_or_else(|| unclear(text))).transpose()
        };
        timing.extended_to = date("due")?;
        timing.handed_in = date("handed in")?.or(timing.handed_in);
        if let Some(days) = text("days") {
            let figure = number(days).filter(|days| (0.0..=1e4).contains(days));
            let figure =
                figure.ok_or_else(|| refuse(format!("`{days}` is not a number of days")))?;
            timing.extra_time = TimeDelta::seconds((figure * 86_400.0) as i64);
        }
    }
    Ok(())
}

impl LatePolicy {
    /// `None` if it cannot be told.
    fn delay(&self, timing: &Timing) -> Option<TimeDelta> {
        let due = timing.extended_to.or(self.due.filter(|_| !timing.is_extended_there));
        let by_dates = timing.handed_in.zip(due).map(|(handed_in, due)| handed_in - due);
        let by_system =
            timing.late_by.filter(|delay| timing.extended_to.is_none() || delay.is_zero());
        Some(by_dates.or(by_system)? - timing.extra_time)
    }

    /// Returns a warning that names those whose lateness cannot be told, if there are any.
    pub fn apply(&self, class: &mut [Marks], timings: &[Timing], max_score: f64) -> Option<String> {
        let mut unknown = Vec::new();
        for (marks, timing) in class.iter_mut().zip(timings) {
            match self.delay(timing) {
                _ if marks.has_nothing_to_mark() => {}
                Some(delay) if delay > TimeDelta::zero() => {
                    let mut note = format!("late by {}", describe(delay));
                    if let Some(Penalty { percent, period }) = self.penalty {
                        let periods = (delay.as_seconds_f64() / period.as_seconds_f64()).ceil();
                        marks.deduction = max_score * (periods * percent / 100.0).min(1.0);
                        note += &format!(", which costs {}", rounded(marks.deduction));
                    }
                    marks.notes.retain(|note| note != "late");
                    marks.notes.insert(0, note);
                }
                None if marks.hand_in.is_late != Some(false) => {
                    unknown.push(marks.hand_in.name.as_str())
                }
                _ => {}
            }
        }
        (self.penalty.is_some() && !unknown.is_empty()).then(|| {
            let whom = if unknown.len() > 10 {
                count_of(unknown.len(), "hand-in")
            } else {
                unknown.join(", ")
            };
            format!(
                "nothing is taken for lateness from {whom}, for want of a date. \
                 Give the scheme a `@due` line, or --extensions a column called `handed in`"
            )
        })
    }
}

fn describe(delay: TimeDelta) -> String {
    let units = [
        (delay.num_days(), "day"),
        (delay.num_hours() % 24, "hour"),
        (delay.num_minutes() % 60, "minute"),
    ];
    let parts = units
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, unit)| count_of(*count as usize, unit));
    let text = Vec::from_iter(parts.take(2)).join(" ");
    if text.is_empty() { "less than a minute".into() } else { text }
}
