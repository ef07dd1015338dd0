//! Says whose marks differ from those of the last run, and why.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Entry, Ledger, Subject, fingerprint, work_fingerprint};
use crate::teaching::marking::marks::{Marks, rounded};
use crate::teaching::marking::scheme::Scheme;

/// What a run gave one student.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Scores {
    total: Option<f64>,
    /// By the names of the parts.
    automatic: BTreeMap<String, f64>,
    by_hand: BTreeMap<String, f64>,
    deduction: f64,
    /// The fingerprint of the assignment.
    scheme: String,
}

impl Scores {
    fn of(marks: &Marks, scheme: &str) -> Scores {
        let mut scores = Scores {
            total: marks.total().map(rounded),
            deduction: rounded(marks.deduction),
            scheme: scheme.to_owned(),
            ..Scores::default()
        };
        for earned in &marks.parts {
            if earned.is_automatic() {
                scores
                    .automatic
                    .insert(earned.part.name.clone(), rounded(earned.automatic_score()));
            }
            if let Some(given) = earned.given() {
                scores.by_hand.insert(earned.part.name.clone(), rounded(given));
            }
        }
        scores
    }
}

fn shown(figure: Option<f64>) -> String {
    figure.map_or("no mark".into(), |figure| figure.to_string())
}

fn differences(old: &BTreeMap<String, f64>, new: &BTreeMap<String, f64>) -> Option<String> {
    let parts = BTreeSet::from_iter(old.keys().chain(new.keys()));
    let changed = parts.into_iter().filter(|part| old.get(*part) != new.get(*part));
    let describe = |part: &String| {
        format!(
            "{part} from {} to {}",
            shown(old.get(part).copied()),
            shown(new.get(part).copied())
        )
    };
    Some(Vec::from_iter(changed.map(describe)).join(", ")).filter(|text| !text.is_empty())
}

fn reasons(old: &Scores, new: &Scores, is_new_work: bool) -> Vec<String> {
    let cause = if is_new_work {
        "the work is new"
    } else if old.scheme != new.scheme {
        "the assignment has changed"
    } else {
        "the same work ran differently, or under other limits"
    };
    let automatic =
        differences(&old.automatic, &new.automatic).map(|parts| format!("{cause}: {parts}"));
    let new_work = (is_new_work && automatic.is_none()).then(|| cause.to_owned());
    let by_hand = differences(&old.by_hand, &new.by_hand).map(|parts| format!("by hand: {parts}"));
    let lateness = (old.deduction != new.deduction)
        .then(|| format!("lateness costs {}, not {}", new.deduction, old.deduction));
    [automatic, new_work, by_hand, lateness].into_iter().flatten().collect()
}

impl Ledger {
    pub fn last_result(&self, marks: &Marks) -> Option<&Entry> {
        self.latest(&Subject::Result { student: marks.hand_in.key().into() }).pop()
    }

    /// Notes this run's scores. Returns a line for each student who had others before.
    pub fn record_results(&mut self, scheme: &Scheme, class: &[Marks]) -> Vec<String> {
        let contents = scheme.papers.iter().flat_map(|paper| {
            let files = [&paper.starters, &paper.supplied, &paper.private, &paper.model];
            files.into_iter().flatten().map(|(_, bytes)| &bytes[..]).chain([paper.text.as_bytes()])
        });
        let (version, mut lines) = (fingerprint(contents), Vec::new());
        for marks in class {
            let (new, work) = (Scores::of(marks, &version), work_fingerprint(marks));
            if let Some(last) = self.last_result(marks) {
                let old: Scores = serde_json::from_value(last.value.clone()).unwrap_or_default();
                if old == new && last.work == work {
                    continue;
                }
                let reasons = reasons(&old, &new, last.work != work);
                if !reasons.is_empty() {
                    let (name, reasons) = (marks.name(), reasons.join("; "));
                    lines.push(format!(
                        "{name}: was {}, is {} ({reasons})",
                        shown(old.total),
                        shown(new.total)
                    ));
                }
            }
            self.record(
                Subject::Result { student: marks.hand_in.key().into() },
                json!(new),
                &work,
                |_| true,
            );
        }
        lines
    }
}
