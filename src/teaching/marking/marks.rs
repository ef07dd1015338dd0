//! One student's marks, and the notes that explain them.

use super::scheme::{Paper, Part, Step};
use super::verdict::Verdict;
use crate::analysis::diagnostics::RESUMPTION;
use crate::teaching::batch::count_of;
use crate::teaching::class::handins::HandIn;
use crate::teaching::class::selection::Selection;
use crate::teaching::confinement::MachineFault;
use crate::teaching::transcript::outcome::headline;

/// How many kinds of trouble a note lists. The feedback has them all.
const MOST_TROUBLES: usize = 2;

pub struct Marks<'a> {
    pub hand_in: &'a HandIn,
    pub selection: Selection<'a>,
    /// What can be said of the hand-in without quoting any example that carries marks.
    pub notes: Vec<String>,
    pub parts: Vec<PartMarks<'a>>,
    pub set_up: Vec<Verdict>,
    /// The places of the examples whose `load` found no file.
    pub failed_loads: Vec<String>,
    /// What `check` and `--fmt --check` say, if they were asked.
    pub findings: Vec<String>,
    /// Why some of the work could not be run, through no fault of the student's.
    pub machine_fault: Option<MachineFault>,
    /// What is taken from the total for lateness.
    pub deduction: f64,
    /// Whether the learning system could give this student's feedback to another.
    pub has_unsafe_address: bool,
    pub line_comments: Vec<LineComment>,
    /// What the teacher has to look into, and the student is not told.
    pub queries: Vec<String>,
}

pub struct LineComment {
    pub file: String,
    pub line: usize,
    pub text: String,
}

#[derive(Clone)]
pub struct PartMarks<'a> {
    pub part: &'a Part,
    pub steps: &'a [Step],
    /// One for each step, or none if there was nothing to mark.
    pub verdicts: Vec<Verdict>,
    /// False if the machine failed to run them, so that only a teacher can give the mark.
    pub could_run: bool,
    /// Why the examples that passed earn nothing.
    pub forfeit: Option<String>,
    pub remarks: Vec<String>,
    pub by_hand: ByHand,
}

/// What people have said of one part of one student's work.
#[derive(Clone, Default)]
pub struct ByHand {
    pub mark: Option<f64>,
    pub comment: String,
    /// The rubric's items that apply: the points of each, if it has any, and its text.
    pub items: Vec<(Option<f64>, String)>,
    /// Whether two markers disagree, so that there is no mark until one of them decides.
    pub is_disputed: bool,
}

impl<'a> PartMarks<'a> {
    pub fn new(paper: &'a Paper, index: usize) -> PartMarks<'a> {
        let (part, steps) = (&paper.parts[index], &paper.steps[paper.steps_of(Some(index))]);
        let (verdicts, forfeit, remarks, by_hand) = Default::default();
        PartMarks { part, steps, verdicts, could_run: true, forfeit, remarks, by_hand }
    }

    pub fn has_passed(&self, step: usize) -> bool {
        self.verdicts.get(step).is_some_and(|verdict| verdict.passed)
    }

    /// The indexes of the steps that share its marks.
    pub fn questions(&self) -> impl Iterator<Item = usize> {
        (0..self.steps.len()).filter(|&step| self.steps[step].carries_marks())
    }

    pub fn passes(&self) -> usize {
        self.questions().filter(|&step| self.has_passed(step)).count()
    }

    pub fn has_passed_all(&self) -> bool {
        self.questions().all(|step| self.has_passed(step))
    }

    pub fn lacks_agreement(&self) -> bool {
        let agrees = |step: usize| self.steps[step].agreement().is_some() && self.has_passed(step);
        self.part.needs_agreement && !self.questions().any(agrees)
    }

    pub fn require_agreement(&mut self) {
        if self.lacks_agreement() && self.passes() > 0 {
            self.forfeit = Some("none of its sets of random inputs passed".into());
        }
    }

    pub fn automatic_score(&self) -> f64 {
        let passes = if self.forfeit.is_none() { self.passes() } else { 0 };
        self.part.marks * passes as f64 / self.questions().count().max(1) as f64
    }

    /// Whether it has a score without a teacher.
    pub fn is_automatic(&self) -> bool {
        self.could_run && !self.part.is_by_hand
    }

    /// The mark that was typed. Failing that, the rubric's points are added to the automatic
    /// score, or to full marks where there is none.
    pub fn given(&self) -> Option<f64> {
        let points =
            self.by_hand.items.iter().filter_map(|(points, _)| *points).reduce(|a, b| a + b);
        let start = if self.is_automatic() { self.automatic_score() } else { self.part.marks };
        self.by_hand.mark.or(points.map(|points| (start + points).clamp(0.0, self.part.marks)))
    }

    /// `None` if it is not yet marked.
    pub fn score(&self) -> Option<f64> {
        let automatic = self.is_automatic().then(|| self.automatic_score());
        self.given().or(automatic).filter(|_| !self.by_hand.is_disputed)
    }

    pub fn is_full(&self) -> bool {
        self.score().is_some_and(|score| rounded(score) >= rounded(self.part.marks))
    }

    /// Why the score is not simply the share of the examples that passed.
    pub fn explanation(&self) -> Option<String> {
        let automatic = rounded(self.automatic_score());
        let given = self.given().filter(|_| self.is_automatic());
        let changed =
            given.map(|given| format!("changed by hand from {automatic} to {}", rounded(given)));
        changed.or(self.forfeit.as_ref().map(|reason| format!("no marks, since {reason}")))
    }

    /// The verdicts that the student may see.
    pub fn open_verdicts(&self) -> &[Verdict] {
        if self.part.is_hidden { &[] } else { &self.verdicts }
    }
}

impl<'a> Marks<'a> {
    pub fn new(hand_in: &'a HandIn, selection: Selection<'a>) -> Marks<'a> {
        let notes = [&hand_in.notes[..], &selection.notes].concat();
        let (parts, set_up, failed_loads, findings, line_comments, queries) = Default::default();
        Marks {
            hand_in,
            selection,
            notes,
            parts,
            set_up,
            failed_loads,
            findings,
            machine_fault: None,
            deduction: 0.0,
            has_unsafe_address: false,
            line_comments,
            queries,
        }
    }

    /// Leaves the parts of a paper without marks, since a 0 would blame the student.
    pub fn add_unrun_paper(&mut self, paper: &'a Paper, cause: MachineFault) {
        let unrun = |index| PartMarks { could_run: false, ..PartMarks::new(paper, index) };
        self.parts.extend((0..paper.parts.len()).map(unrun));
        self.notes.insert(0, format!("not marked, since it could not be run: {cause}"));
        self.machine_fault = Some(cause);
    }

    pub fn add_paper(&mut self, paper: &Paper, set_up: Vec<Verdict>, parts: Vec<PartMarks<'a>>) {
        let in_parts = parts.iter().flat_map(|earned| earned.steps.iter().zip(&earned.verdicts));
        let lacking = paper
            .steps
            .iter()
            .zip(&set_up)
            .chain(in_parts)
            .filter(|(_, verdict)| verdict.lacks_a_file);
        self.failed_loads.extend(lacking.map(|(step, _)| paper.place(step.example.line)));
        self.set_up.extend(set_up);
        self.parts.extend(parts);
    }

    /// Two papers may load one file.
    pub fn add_findings(&mut self, mut findings: Vec<String>) {
        findings.retain(|finding| !self.findings.contains(finding));
        self.findings.extend(findings);
    }

    pub fn name(&self) -> &str {
        &self.hand_in.name
    }

    /// The sum of the parts that have been marked, less what lateness costs.
    pub fn score(&self) -> f64 {
        let sum =
            self.parts.iter().filter_map(PartMarks::score).fold(0.0, |sum, score| sum + score);
        (sum - self.deduction).max(0.0)
    }

    /// The same, or `None` while a part that could not be run has no mark by hand either.
    pub fn total(&self) -> Option<f64> {
        let is_lost = |marks: &PartMarks| {
            !marks.could_run && !marks.part.is_by_hand && marks.given().is_none()
        };
        (!self.parts.iter().any(is_lost)).then(|| self.score())
    }

    pub fn has_nothing_to_mark(&self) -> bool {
        self.selection.files.is_empty()
    }

    /// Names the parts that are waiting for the teacher, if any are.
    pub fn unmarked(&self) -> Option<String> {
        let waiting = self.parts.iter().filter(|earned| earned.score().is_none());
        let names: Vec<&str> = waiting.map(|earned| earned.part.name.as_str()).collect();
        (!names.is_empty()).then(|| format!("not yet marked: {}", names.join(", ")))
    }

    fn open_verdicts(&self) -> impl Iterator<Item = &Verdict> {
        self.set_up.iter().chain(self.parts.iter().flat_map(PartMarks::open_verdicts))
    }

    pub fn skipped_forms(&self) -> impl Iterator<Item = &String> {
        self.open_verdicts().flat_map(|verdict| &verdict.skipped_forms)
    }

    /// The notes that give away no expected answer.
    pub fn safe_notes(&self) -> Vec<String> {
        let printed_more = self.open_verdicts().any(|verdict| verdict.printed_more);
        let printing =
            printed_more.then(|| "printed more than was asked for, at no cost".to_owned());
        let explained = self
            .parts
            .iter()
            .filter_map(|earned| Some(format!("{}: {}", earned.part.name, earned.explanation()?)));
        let notes = self.notes.iter().cloned().chain(self.skipped_forms_note()).chain(printing);
        notes.chain(explained).chain(self.unmarked()).collect()
    }

    pub fn all_notes(&self) -> Vec<String> {
        [self.safe_notes(), self.trouble_notes()].concat()
    }

    /// All that the teacher is told.
    pub fn note(&self) -> String {
        let changed_arguments = |earned: &PartMarks| {
            earned.verdicts.iter().any(|verdict| verdict.changed_an_argument).then(|| {
                let name = &earned.part.name;
                format!(
                    "{name}: right but for changing an argument, \
                     which `@arguments may change` allows"
                )
            })
        };
        let changed = self.parts.iter().filter_map(changed_arguments).collect();
        [self.queries.clone(), self.all_notes(), changed].concat().join("; ")
    }

    fn skipped_forms_note(&self) -> Option<String> {
        let first = headline(self.skipped_forms().next()?);
        let mut lines = self.skipped_forms().flat_map(|report| report.lines()).map(str::trim);
        let resumption = lines.find(|line| line.starts_with(RESUMPTION));
        let resumption =
            resumption.map_or(String::new(), |line| format!(" ({})", line.trim_end_matches('.')));
        Some(format!(
            "skipped {}: {first}{resumption}",
            count_of(self.skipped_forms().count(), "top-level form")
        ))
    }

    fn trouble_notes(&self) -> Vec<String> {
        let mut counts: Vec<(&String, usize)> = Vec::new();
        for trouble in self.open_verdicts().filter_map(|verdict| verdict.trouble.as_ref()) {
            match counts.iter_mut().find(|(known, _)| *known == trouble) {
                Some((_, count)) => *count += 1,
                None => counts.push((trouble, 1)),
            }
        }
        let note = |(trouble, count): (&String, usize)| {
            format!("{} {trouble}", count_of(count, "example"))
        };
        counts.into_iter().take(MOST_TROUBLES).map(note).collect()
    }
}

/// A score to the two decimal places that reports show.
pub fn rounded(score: f64) -> f64 {
    (score * 100.0).round() / 100.0
}
