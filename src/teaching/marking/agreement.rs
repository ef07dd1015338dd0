//! Compares a hand-in with the model, on inputs that the scheme makes at random.
//!
//! The model runs once, in a room of its own. Only text passes from there to a hand-in's room: the
//! calls, and never their results.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::verdict::Verdict;
use crate::data::number::{self, FloatFormat, Number};
use crate::teaching::confinement::{MachineFault, Room};
use crate::teaching::transcript::diff::diff;
use crate::teaching::transcript::lines::{significant, texts};
use crate::teaching::transcript::order::arranged_like;
use crate::teaching::transcript::outcome::{Ending, Outcome};
use crate::teaching::transcript::parse::Example;
use crate::teaching::transcript::wrapping::squeeze_values;
use crate::text::syntax;

/// How far a number may be from a float of the model's, as a share of that or else of 1.
const TOLERANCE: f64 = 1e-4;
/// The quoted arguments of the last call, as they are now.
const LAST_ARGUMENTS: &str = "(rest +)";

#[derive(Serialize, Deserialize)]
pub struct Agreement {
    pub count: usize,
    in_any_order: bool,
    /// The smallest first.
    #[serde(skip)]
    cases: Vec<Case>,
}

struct Case {
    /// The call, with each argument written out.
    call: String,
    /// The same for a reader, if some argument can only be made again.
    shown: String,
    printed: Vec<String>,
    value: String,
    /// The arguments, if they can be compared and the model leaves them as they were.
    intact: Option<String>,
}

impl Agreement {
    pub fn new(count: usize, in_any_order: bool) -> Agreement {
        Agreement { count, in_any_order, cases: Vec::new() }
    }

    /// Makes the cases, and has the model answer them.
    pub fn prepare(&mut self, form: &str, model: &mut Room) -> Result<(), String> {
        // The inputs depend only on the form, so that no change elsewhere alters them.
        let start =
            form.bytes().fold(0u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
        for seed in (u64::from(start)..).take(self.count) {
            self.cases.push(Case::make(form, seed, model)?);
        }
        self.cases.sort_by_cached_key(|case| (case.size(), case.shown.len(), case.shown.clone()));
        self.cases.dedup_by(|a, b| a.call == b.call);
        Ok(())
    }

    /// All the cases share one time limit.
    pub fn judge(&self, room: &mut Room, limit: Duration) -> Result<Verdict, MachineFault> {
        let (mut time, mut printed_more) = (Duration::ZERO, false);
        for case in &self.cases {
            let mut run = room.run(&Example::of_form(&case.call), limit.saturating_sub(time))?;
            time += run.time;
            if time >= limit {
                run.outcome.ending = Ending::TimeLimit;
            }
            let printed = printed_lines(&run.outcome);
            printed_more |= case.printed.is_empty() && !printed.is_empty();
            let difference = match self.difference(case, &run.outcome, printed) {
                None => case.damage(room)?,
                difference => difference,
            };
            if let Some(difference) = difference {
                let report = format!(
                    "Of {} random inputs, the smallest on which it differs from the model:\n\
                     > {}\n{difference}",
                    self.count, case.shown
                );
                return Ok(Verdict { report, ..Verdict::after(&run.outcome, time) });
            }
        }
        Ok(Verdict { passed: true, printed_more, time, ..Verdict::default() })
    }

    fn difference(&self, case: &Case, outcome: &Outcome, printed: Vec<String>) -> Option<String> {
        let mut value = first_value(outcome);
        if self.in_any_order {
            value = arranged_like(&case.value, &value, are_alike);
        }
        let prints_alike = case.printed.is_empty() || printed == case.printed;
        if outcome.ending == Ending::Returned && prints_alike && are_alike(&case.value, &value) {
            return None;
        }
        let expected = case.printed.iter().cloned().chain([case.value.clone()]).collect();
        let mut shown = Outcome { values: vec![value], ..outcome.clone() };
        shown.values.retain(|_| outcome.ending == Ending::Returned);
        if case.printed.is_empty() {
            shown.printed.clear();
        }
        Some(diff(&Example { expected, ..Example::default() }, &shown))
    }
}

impl Case {
    fn make(form: &str, seed: u64, model: &mut Room) -> Result<Case, String> {
        let mut ask = |form: &str, what: &str| {
            let outcome = model.eval(form).map_err(|fault| fault.to_string())?.outcome;
            outcome.ending.trouble().map_or(Ok(outcome), |trouble| Err(format!("{what} {trouble}")))
        };
        let elements = syntax::element_texts(form);
        let (function, makers) = (elements[0], elements[1..].join(" "));
        let making =
            format!("(let ((*random-state* (sys::%seeded-random-state {seed}))) (list {makers}))");
        let made = ask(&format!("(values-list {making})"), "making the arguments")?.values;
        let shown: Vec<String> = made.iter().map(|text| quoted(&one_line(text))).collect();
        let written = shown.iter().enumerate().map(|(index, text)| match text.contains("#<") {
            true => format!("'#.(nth {index} {making})"),
            false => text.clone(),
        });
        let call_with = |arguments: Vec<String>| {
            format!("({})", [vec![function.to_owned()], arguments].concat().join(" "))
        };
        let (call, shown) = (call_with(written.collect()), call_with(shown));
        let before = first_value(&ask(&format!("(rest '{call})"), "reading the arguments")?);
        let answer = ask(&call, &format!("on {shown}, the model"))?;
        let after = first_value(&ask(LAST_ARGUMENTS, "printing the arguments")?);
        let intact = (call == shown && before == after).then_some(after);
        Ok(Case {
            call,
            shown,
            printed: printed_lines(&answer),
            value: first_value(&answer),
            intact,
        })
    }

    /// NIL counts for nothing, so a board with few pieces is small.
    fn size(&self) -> usize {
        syntax::parse(&self.shown).names().filter(|name| name != "nil").count()
    }

    /// What the last call has done to its arguments, if anything.
    fn damage(&self, room: &mut Room) -> Result<Option<String>, MachineFault> {
        let Some(intact) = &self.intact else { return Ok(None) };
        let outcome = room.eval(LAST_ARGUMENTS)?.outcome;
        Ok((first_value(&outcome) != *intact).then(|| {
            let before = Example { expected: vec![intact.clone()], ..Example::default() };
            let after = Outcome { values: vec![first_value(&outcome)], ..outcome };
            format!("The result is right, but an argument was changed:\n{}", diff(&before, &after))
        }))
    }
}

fn one_line(value: &str) -> String {
    squeeze_values(&[value.to_owned()]).join("\n")
}

fn first_value(outcome: &Outcome) -> String {
    outcome.values.first().map_or_else(|| "NIL".to_owned(), |value| one_line(value))
}

fn printed_lines(outcome: &Outcome) -> Vec<String> {
    texts(&significant(&outcome.printed.lines().collect::<Vec<_>>()))
}

fn as_number(text: &str) -> Option<Number> {
    number::parse(text, 10, FloatFormat::Single).ok()?.filter(Number::is_real)
}

fn quoted(value: &str) -> String {
    let is_constant = value.starts_with(['"', ':']) || ["T", "NIL"].contains(&value);
    format!("{}{value}", if is_constant || as_number(value).is_some() { "" } else { "'" })
}

/// Whether two printed values are the same, but for the last digits where the model has a float.
fn are_alike(models: &str, students: &str) -> bool {
    let is_near = |models: &str, students: &str| {
        let wanted = as_number(models).filter(|number| !number.is_rational())?.to_f64();
        Some((as_number(students)?.to_f64() - wanted).abs() <= TOLERANCE * wanted.abs().max(1.0))
    };
    let words = |text| {
        syntax::parse(text).tokens().map(move |token| &text[token.range]).collect::<Vec<&str>>()
    };
    models == students || {
        let (models, students) = (words(models), words(students));
        let mut pairs = models.iter().zip(&students);
        models.len() == students.len() && pairs.all(|(a, b)| a == b || is_near(a, b) == Some(true))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_float_of_the_models_has_a_tolerance() {
        assert!(are_alike("(0.6 (A 0.0))", "(3/5 (A 0))") && are_alike("1.0E9", "1.00001d9"));
        for (models, students) in
            [("14", "14.0"), ("0.6", "0.601"), ("(A)", "(A A)"), ("\"a\"", "\"A\"")]
        {
            assert!(!are_alike(models, students), "{models} {students}");
        }
    }
}
