//! Tries a hand-in on inputs that the scheme makes at random.
//!
//! The model runs once, in a room of its own. Only text passes from there to a hand-in's room: the
//! calls, and never their results. An answer must match the model's, or else satisfy a predicate.

use std::time::Duration;

use super::verdict::Verdict;
use crate::data::number::{self, FloatFormat, Number};
use crate::teaching::confinement::{MachineFault, Room};
use crate::teaching::transcript::diff::{diff, excerpt};
use crate::teaching::transcript::lines::{Expected, significant, texts};
use crate::teaching::transcript::order::arranged_like;
use crate::teaching::transcript::outcome::{Ending, Outcome};
use crate::teaching::transcript::parse::Example;
use crate::teaching::transcript::wrapping::squeeze_values;
use crate::text::syntax;

/// How far a number may be from a float of the model's, as a share of that or else of 1.
const TOLERANCE: f64 = 1e-4;

/// Which random inputs are made. Those of a release tell nothing of those that carry the marks.
#[derive(Clone, Copy)]
pub enum Inputs {
    ForMarking,
    ForRelease,
}

pub struct Agreement {
    pub count: usize,
    pub in_any_order: bool,
    /// What judges an answer, in place of comparing it with the model's.
    pub predicate: Option<String>,
    /// The smallest first.
    pub cases: Vec<Case>,
}

#[derive(Default)]
pub struct Case {
    function: String,
    /// A form for each argument: its value written out, or else what makes it again.
    arguments: Vec<String>,
    /// The call for a reader, with every argument written out.
    shown: String,
    /// The model's answer.
    printed: Vec<String>,
    value: String,
    /// Whether the arguments can be compared, and the model leaves them as they were.
    pub keeps_arguments: bool,
}

/// Evaluates a form in the teacher's interpreter.
pub type AskTeacher<'a> = &'a mut dyn FnMut(&str) -> Result<Outcome, MachineFault>;

impl Agreement {
    /// Makes the cases in the teacher's room, and has the model answer them if there is one.
    pub fn prepare(
        &mut self,
        form: &str,
        room: &mut Room,
        has_model: bool,
        inputs: Inputs,
    ) -> Result<(), String> {
        // The inputs depend only on the form, so that no change elsewhere alters them.
        let hash =
            form.bytes().fold(0u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
        let first_seed = u64::from(hash) + ((inputs as u64) << 33);
        for seed in (first_seed..).take(self.count) {
            let mut case = Case::make(form, seed, room)?;
            if has_model {
                case.learn_answer(room)?;
            }
            if let Some(predicate) = self.predicate.as_ref().filter(|_| has_model) {
                let what = format!("on {}, the predicate", case.shown);
                if first_value(&ask(room, &case.judging(predicate, &case.value), &what)?) == "NIL" {
                    return Err(format!("{what} rejects the model's answer, {}", case.value));
                }
            }
            self.cases.push(case);
        }
        self.cases.sort_by_cached_key(|case| (case.size(), case.shown.len(), case.shown.clone()));
        self.cases.dedup_by(|a, b| a.arguments == b.arguments);
        Ok(())
    }

    /// All the cases share one time limit.
    pub fn try_on(
        &self,
        room: &mut Room,
        teacher: AskTeacher,
        limit: Duration,
        arguments_may_change: bool,
    ) -> Result<Verdict, MachineFault> {
        let (mut time, mut printed_more, mut first_damage) = (Duration::ZERO, false, None);
        for case in &self.cases {
            let mut run =
                room.run(&Example::of_form(&case.trying()), limit.saturating_sub(time))?;
            time += run.time;
            if time >= limit {
                run.outcome.ending = Ending::TimeLimit;
            }
            let printed = printed_lines(&run.outcome);
            printed_more |=
                (case.printed.is_empty() || self.predicate.is_some()) && !printed.is_empty();
            let difference = match &self.predicate {
                Some(predicate) => case.objection(predicate, &run.outcome, teacher)?,
                None => self.difference(case, &run.outcome, printed),
            };
            if let Some(difference) = difference {
                let report = self.report(case, &difference);
                let failed_call = Some(case.shown.clone());
                return Ok(Verdict { report, failed_call, ..Verdict::after(&run.outcome, time) });
            }
            if case.keeps_arguments
                && self.predicate.is_none()
                && !arguments_may_change
                && first_damage.is_none()
            {
                first_damage = case.damage(room)?.map(|damage| self.report(case, &damage));
            }
        }
        let changed_an_argument = first_damage.is_some();
        let report = first_damage.unwrap_or_default();
        Ok(Verdict {
            passed: !changed_an_argument,
            changed_an_argument,
            report,
            printed_more,
            time,
            ..Verdict::default()
        })
    }

    fn report(&self, case: &Case, difference: &str) -> String {
        let fault = if self.predicate.is_some() {
            "its answer is wrong"
        } else {
            "it differs from the model"
        };
        format!(
            "Of {} random inputs, the smallest on which {fault}:\n> {}\n{difference}",
            self.count, case.shown
        )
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
        let mut shown = Outcome { values: vec![value], ..outcome.clone() };
        shown.values.retain(|_| outcome.ending == Ending::Returned);
        if case.printed.is_empty() {
            shown.printed.clear();
        }
        Some(diff(&Example { expected: case.answer_lines(), ..Example::default() }, &shown))
    }
}

/// `what` is the subject of the sentence that tells of a failure.
fn ask(room: &mut Room, form: &str, what: &str) -> Result<Outcome, String> {
    let outcome = room.eval(form).map_err(|fault| fault.to_string())?.outcome;
    outcome.ending.trouble().map_or(Ok(outcome), |trouble| Err(format!("{what} {trouble}")))
}

fn call_text(function: &str, arguments: &[String]) -> String {
    format!("({})", [&[function.to_owned()], arguments].concat().join(" "))
}

impl Case {
    fn make(form: &str, seed: u64, room: &mut Room) -> Result<Case, String> {
        let elements = syntax::element_texts(form);
        let (function, makers) = (elements[0].to_owned(), elements[1..].join(" "));
        // The scheme's `*random-state*` may be private, and supplied files draw on the public one.
        let making = format!(
            "(let ((*random-state* (%%seeded-random-state {seed}))) \
             (progv '(*random-state*) (list *random-state*) (list {makers})))"
        );
        let made = ask(room, &format!("(values-list {making})"), "making the arguments")?.values;
        let shown: Vec<String> = made.iter().map(|text| quoted(&one_line(text))).collect();
        let argument = |(index, text): (usize, &String)| {
            if text.contains("#<") { format!("(nth {index} {making})") } else { text.clone() }
        };
        let arguments = shown.iter().enumerate().map(argument).collect();
        Ok(Case { shown: call_text(&function, &shown), function, arguments, ..Case::default() })
    }

    fn learn_answer(&mut self, model: &mut Room) -> Result<(), String> {
        let answer = ask(model, &self.trying(), &format!("on {}, the model", self.shown))?;
        (self.printed, self.value) = (printed_lines(&answer), first_value(&answer));
        self.keeps_arguments = self.call() == self.shown
            && self.damage(model).map_err(|fault| fault.to_string())?.is_none();
        Ok(())
    }

    /// The case that an example of some public checks records.
    pub fn recorded(example: &Example) -> Option<Case> {
        let shown = example.source();
        let mut arguments: Vec<String> =
            syntax::element_texts(&shown).into_iter().map(String::from).collect();
        let function = (!arguments.is_empty()).then(|| arguments.remove(0))?;
        let mut printed = texts(&Expected::of(example).lines);
        let value = printed.pop().unwrap_or_default();
        Some(Case { function, arguments, shown, printed, value, keeps_arguments: true })
    }

    pub fn call(&self) -> String {
        call_text(&self.function, &self.arguments)
    }

    /// What the model printed, and then its value.
    pub fn answer_lines(&self) -> Vec<String> {
        [&self.printed[..], std::slice::from_ref(&self.value)].concat()
    }

    /// The call, which keeps its arguments to be looked at afterwards.
    fn trying(&self) -> String {
        let kept = (0..self.arguments.len()).map(|index| format!("(nth {index} %%given)"));
        let call = call_text(&self.function, &Vec::from_iter(kept));
        format!("(let () (setq %%given {}) {call})", call_text("list", &self.arguments))
    }

    /// NIL counts for nothing, so a board with few pieces is small.
    fn size(&self) -> usize {
        syntax::parse(&self.shown).names().filter(|name| name != "nil").count()
    }

    /// What the last call has done to its arguments, if anything.
    fn damage(&self, room: &mut Room) -> Result<Option<String>, MachineFault> {
        let form = format!("(values {} %%given)", call_text("list", &self.arguments));
        let mut outcome = room.eval(&form)?.outcome;
        let expected = match &outcome.values[..] {
            [before, after] if before == after => return Ok(None),
            [before, _] => vec![one_line(before)],
            _ => Vec::new(),
        };
        outcome.values = outcome.values.iter().skip(1).map(|after| one_line(after)).collect();
        let change = diff(&Example { expected, ..Example::default() }, &outcome);
        Ok(Some(format!("The result is right, but an argument was changed:\n{change}")))
    }

    /// The call of a predicate on an answer. That is a student's text, so it is only ever data.
    fn judging(&self, predicate: &str, answer: &str) -> String {
        let function = if predicate.starts_with(['#', '\'']) {
            predicate.into()
        } else {
            format!("#'{predicate}")
        };
        let text = crate::text::printer::string_literal(answer);
        let answer = format!("(let ((*read-eval* nil)) (read-from-string {text}))");
        format!("(and (funcall {function} {answer} {}) t)", self.arguments.join(" "))
    }

    /// What is wrong with an answer, if the predicate does not accept it.
    fn objection(
        &self,
        predicate: &str,
        outcome: &Outcome,
        teacher: AskTeacher,
    ) -> Result<Option<String>, MachineFault> {
        if outcome.ending != Ending::Returned {
            let failure = Outcome { printed: String::new(), ..outcome.clone() };
            return Ok(Some(diff(&Example::default(), &failure)));
        }
        // An answer of the wrong shape may give the predicate an error, which is a refusal too.
        let answer = first_value(outcome);
        let is_accepted = teacher(&self.judging(predicate, &answer))?.values == ["T"];
        Ok((!is_accepted).then(|| format!("+ {}\n", excerpt(&answer).trim())))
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

pub fn as_number(text: &str) -> Option<Number> {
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
