//! Tests an assignment before any student does: on the model, on no work, and on small slips.

use super::examiner::{self, Plan};
use super::marks::{Marks, rounded};
use super::scheme::{Paper, Scheme};
use super::sitting::{Access, Sitting};
use crate::teaching::batch;
use crate::teaching::class::handins::HandIn;
use crate::teaching::confinement::{File, Limits, top_level_forms};
use crate::text::reader::decode::decode;
use crate::text::syntax::{self, SyntaxNode};

/// With more places for a slip than this, they are taken at even steps.
const MOST_SLIPS: usize = 120;
/// A slip often makes an endless loop, so it gets this share of the time limit.
const TIME_DIVISOR: u32 = 5;

/// Each word, and what a student might write in its place.
#[rustfmt::skip]
const SLIPS: &[(&str, &str)] = &[
    ("<", "<="), ("<=", "<"), (">", ">="), (">=", ">"), ("=", "/="), ("+", "-"), ("-", "+"),
    ("*", "+"), ("/", "*"), ("1+", "1-"), ("1-", "1+"), ("min", "max"), ("max", "min"),
    ("and", "or"), ("or", "and"), ("when", "unless"), ("unless", "when"), ("not", "identity"),
    ("car", "cadr"), ("first", "second"), ("second", "first"), ("cdr", "cddr"), ("rest", "cddr"),
    ("equal", "eq"), ("every", "some"), ("some", "every"), ("reverse", "identity"),
    ("append", "list"), ("plusp", "zerop"), ("zerop", "plusp"), ("evenp", "oddp"),
    ("oddp", "evenp"), ("remove-if", "remove-if-not"), ("remove-if-not", "remove-if"),
];

/// The marks that the model misses, and those that the starter or an empty file earns.
pub fn faults(scheme: &Scheme, plan: &Plan) -> Result<Vec<String>, String> {
    type Work = fn(&Paper) -> Vec<File>;
    let works: [(&str, Work); 3] = [
        ("the model", |paper| paper.model.clone()),
        ("the starter", |paper| paper.starters.clone()),
        ("an empty file", Paper::empty_work),
    ];
    let hand_ins = works.map(|(name, work)| HandIn::of(name, scheme.papers.iter().flat_map(work)));
    let class = examiner::mark_all(scheme, &hand_ins, plan)?;
    let mut faults = Vec::new();
    let papers = scheme.papers.iter().flat_map(|paper| paper.parts.iter().map(move |_| paper));
    for (index, paper) in papers.enumerate() {
        faults.extend(marks_missed(paper, &class[0], index));
        for marks in &class[1..] {
            let earned = &marks.parts[index];
            let share = rounded(earned.part.marks / earned.questions().count() as f64);
            for step in earned
                .questions()
                .filter(|step| earned.has_passed(*step) && earned.automatic_score() > 0.0)
            {
                let place = paper.place(earned.steps[step].example.line);
                faults.push(format!(
                    "{place}: {} earns this example's {share} of {}",
                    marks.name(),
                    earned.part.name
                ));
            }
        }
    }
    for paper in
        scheme.papers.iter().filter(|paper| paper.model.is_empty() && !paper.steps.is_empty())
    {
        faults.push(format!("{}: there is no model to try it on", paper.path.display()));
    }
    Ok(faults)
}

fn marks_missed(paper: &Paper, model: &Marks, part: usize) -> Vec<String> {
    let earned = &model.parts[part];
    let mut missed = Vec::new();
    for (step, verdict) in
        earned.steps.iter().zip(&earned.verdicts).filter(|(_, verdict)| !verdict.passed)
    {
        let place = paper.place(step.example.line);
        missed.push(
            format!("{place}: the model fails this\n{}", verdict.report).trim_end().to_owned(),
        );
    }
    if let Some(reason) = &earned.forfeit {
        let (place, name) = (paper.place(earned.part.line), &earned.part.name);
        missed.push(format!("{place}: the model gets no marks for {name}, since {reason}"));
    }
    missed
}

struct Slip<'a> {
    paper: &'a Paper,
    /// The model, with the slip in it.
    work: Vec<File>,
    description: String,
}

/// Returns how many slips were tried, and describes those that no example catches.
pub fn uncaught_slips(scheme: &Scheme, plan: &Plan) -> Result<(usize, Vec<String>), String> {
    let slips: Vec<Slip> = scheme.papers.iter().flat_map(slips).collect();
    let limits = Limits { time: plan.limits.time / TIME_DIVISOR, ..plan.limits };
    let survives = |slip: &Slip| -> Result<bool, String> {
        let mut sitting = Sitting::new(slip.paper, slip.work.clone(), limits, Access::Closed);
        for (index, step) in slip.paper.steps.iter().enumerate() {
            let verdict = sitting.take(index, limits.time).map_err(|fault| fault.to_string())?;
            if step.carries_marks() && !verdict.passed {
                return Ok(false);
            }
        }
        Ok(true)
    };
    let survivals = batch::try_map("Trying slips", &slips, plan.jobs, survives)?;
    let uncaught = slips.iter().zip(survivals).filter(|(_, survives)| *survives);
    Ok((slips.len(), uncaught.map(|(slip, _)| slip.description.clone()).collect()))
}

/// One for each place in the model's functions that the scheme leads to.
fn slips(paper: &Paper) -> Vec<Slip<'_>> {
    let reached =
        syntax::names_reached(paper.names_reached(&paper.steps), top_level_forms(&paper.model));
    let mut places = Vec::new();
    for (index, (_, bytes)) in paper.model.iter().enumerate() {
        let root = syntax::parse(&decode(bytes).unwrap_or_default());
        for definition in root.elements().filter_map(|form| form.definition()) {
            if definition.kind.is_operator() && reached.contains(&definition.name) {
                places.extend(
                    definition.form.code().filter_map(|word| Some((index, mistaken(&word)?, word))),
                );
            }
        }
    }
    let slip = |(index, mistake, word): &(usize, String, SyntaxNode)| {
        let (mut work, mut text) = (paper.model.clone(), word.source.text.to_string());
        text.replace_range(word.range.clone(), mistake);
        work[*index].1 = text.into();
        let around =
            word.parent().map_or(String::new(), |list| list.text().lines().take(1).collect());
        let description = format!(
            "{}:{}: {mistake} for {} in {around}",
            work[*index].0,
            word.line(),
            word.text()
        );
        Slip { paper, work, description }
    };
    places.iter().step_by(places.len().div_ceil(MOST_SLIPS).max(1)).map(slip).collect()
}

fn mistaken(word: &SyntaxNode) -> Option<String> {
    if let Ok(number) = word.text().parse::<i32>() {
        return Some((i64::from(number) + 1).to_string());
    }
    let is_operator = word.is_head() || word.has_prefix("#'");
    let (_, mistake) = SLIPS.iter().find(|(right, _)| is_operator && word.is(right))?;
    Some((*mistake).to_owned())
}
