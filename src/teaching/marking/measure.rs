//! A figure that is measured for each hand-in, such as the number of calls that a search makes.

use std::fmt;

use super::marks::Marks;
use super::scheme::Task;
use super::verdict::Verdict;
use crate::teaching::batch::table::Table;
use crate::teaching::confinement::Run;
use crate::teaching::transcript::parse::Example;

pub struct Measure {
    pub label: String,
    /// The function whose calls are counted. With none, the figure is the form's value.
    counted: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Threshold {
    pub figure: f64,
    pub is_upper: bool,
}

impl Measure {
    pub fn new(label: &str) -> Option<Measure> {
        let counted = label.strip_prefix("calls of ").map(|name| name.trim().to_owned());
        let is_one_name = counted.as_ref().is_none_or(|name| !name.contains([' ', '(', ')', '"']));
        (is_one_name && !label.is_empty()).then(|| Measure { label: label.to_owned(), counted })
    }

    /// What gives the figure. A search that finds nothing, or goes round the function, has none.
    pub fn example(&self, form: &str) -> Example {
        let Some(name) = &self.counted else { return Example::of_form(form) };
        Example::of_form(&format!(
            "(let ((%%counted (symbol-function '{name})) (%%count 0))
               (setf (symbol-function '{name})
                     (lambda (&rest %%all) (incf %%count) (apply %%counted %%all)))
               (and (unwind-protect {form} (setf (symbol-function '{name}) %%counted))
                    (plusp %%count)
                    %%count))"
        ))
    }

    pub fn verdict(&self, form: &str, run: &Run) -> Verdict {
        let figure =
            run.outcome.values.first().and_then(|value| super::agreement::as_number(value));
        let verdict = Verdict::after(&run.outcome, run.time);
        let reason = match (&verdict.trouble, &self.counted) {
            _ if figure.is_some() => {
                return Verdict {
                    passed: true,
                    figure: figure.map(|figure| figure.to_f64()),
                    ..verdict
                };
            }
            (Some(trouble), _) => trouble.clone(),
            (None, Some(name)) => format!("returned NIL, or never called {name}"),
            (None, None) => "returned no number".into(),
        };
        Verdict {
            report: format!("> {form}\nThere is no figure for {}, as this {reason}\n", self.label),
            ..verdict
        }
    }
}

impl Threshold {
    /// If there is no figure, the measure's own verdict says why.
    pub fn verdict(self, form: &str, figure: Option<f64>) -> Verdict {
        let Some(figure) = figure else { return Verdict::default() };
        let passed = if self.is_upper { figure <= self.figure } else { figure >= self.figure };
        let report =
            if passed { String::new() } else { format!("> {form}\n- {self}\n+ {figure}\n") };
        Verdict { passed, report, ..Verdict::default() }
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at {} {}", if self.is_upper { "most" } else { "least" }, self.figure)
    }
}

/// The class in order of one measure.
pub struct Ranking {
    pub part: usize,
    pub label: String,
    pub is_lower_better: bool,
    /// Each one's rank from 1, index in the class, and figure. Equal figures share a rank.
    pub places: Vec<(usize, usize, f64)>,
}

/// A lower figure is better, unless the measure's first threshold is an `at least`.
pub fn rankings(class: &[Marks]) -> Vec<Ranking> {
    let mut rankings = Vec::new();
    for (part, earned) in class.iter().take(1).flat_map(|marks| marks.parts.iter().enumerate()) {
        for (index, step) in earned.steps.iter().enumerate() {
            let Task::Measure(measure) = &step.task else { continue };
            let next = earned.steps.get(index + 1).map(|step| &step.task);
            let is_lower_better = !matches!(next, Some(Task::Threshold(bound)) if !bound.is_upper);
            let figure = |(student, marks): (usize, &Marks)| {
                let earned = Some(&marks.parts[part]).filter(|earned| earned.forfeit.is_none())?;
                Some((student, earned.verdicts.get(index)?.figure?))
            };
            let mut figures: Vec<(usize, f64)> =
                class.iter().enumerate().filter_map(figure).collect();
            figures.sort_by(
                |(_, a), (_, b)| if is_lower_better { a.total_cmp(b) } else { b.total_cmp(a) },
            );
            let mut places = Vec::new();
            for tied in figures.chunk_by(|a, b| a.1 == b.1) {
                let rank = places.len() + 1;
                places.extend(tied.iter().map(|(student, figure)| (rank, *student, *figure)));
            }
            rankings.push(Ranking { part, label: measure.label.clone(), is_lower_better, places });
        }
    }
    rankings
}

/// Tells each student their figures and ranks.
pub fn announce_ranks(class: &mut [Marks]) {
    for Ranking { part, label, places, .. } in rankings(class) {
        for &(rank, student, figure) in &places {
            let rank = if places.len() > 1 {
                format!(", which ranks {rank} of {}", places.len())
            } else {
                String::new()
            };
            let earned = &mut class[student].parts[part];
            // A hand-in can choose its figure, and so could spell out a hidden input with it.
            let figure =
                if earned.part.is_hidden { "hidden".to_owned() } else { figure.to_string() };
            earned.remarks.push(format!("{label}: {figure}{rank}"));
        }
    }
}

impl Ranking {
    pub fn table(&self, class: &[Marks]) -> Table {
        let heading = vec!["rank".to_owned(), "submission".into(), self.label.clone()];
        let row = |&(rank, student, figure): &(usize, usize, f64)| {
            vec![rank.to_string(), class[student].name().to_owned(), figure.to_string()]
        };
        Table([heading].into_iter().chain(self.places.iter().map(row)).collect())
    }
}
