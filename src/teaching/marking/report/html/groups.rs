//! The class, grouped by what went wrong, so that one comment can serve a group.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::{diffs, item_form};
use crate::teaching::batch::count_of;
use crate::teaching::marking::marks::{Marks, PartMarks};
use crate::teaching::marking::report::{describe_notes, failures};

/// Two students have made the same mistake if they fail the same steps, the first in the same way.
fn signature(earned: &PartMarks) -> Option<(Vec<usize>, String)> {
    let failed =
        Vec::from_iter((0..earned.verdicts.len()).filter(|step| !earned.has_passed(*step)));
    let symptom = match failed.first().map(|step| &earned.verdicts[*step]) {
        // An error's report, and the reason for a forfeit, name lines that differ between students.
        Some(verdict) => verdict.trouble.clone().unwrap_or_else(|| verdict.report.clone()),
        None => {
            let reason = earned.forfeit.as_ref()?;
            reason.split_once(" uses ").map_or(&**reason, |(_, name)| name).to_owned()
        }
    };
    Some((failed, symptom))
}

pub fn render(class: &[Marks], is_editable: bool) -> Markup {
    let mut groups: Vec<(usize, Vec<usize>)> = Vec::new();
    for part in 0..class.first().map_or(0, |marks| marks.parts.len()) {
        let mut alike: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (student, marks) in class.iter().enumerate() {
            if let Some(signature) = signature(&marks.parts[part]) {
                alike.entry(signature).or_default().push(student);
            }
        }
        groups.extend(
            alike
                .into_values()
                .filter(|students| students.len() > 1)
                .map(|students| (part, students)),
        );
    }
    groups.sort_by_key(|(_, students)| std::cmp::Reverse(students.len()));
    let group = |(part, students): &(usize, Vec<usize>)| {
        let earned = &class[students[0]].parts[*part];
        let first = failures(earned, &earned.verdicts)
            .into_iter()
            .next()
            .unwrap_or_else(|| describe_notes(earned));
        let gist = first.lines().find(|line| line.starts_with("> ")).or(first.lines().next());
        html! {
            details.group {
                summary {
                    b { (earned.part.name) }
                    span.figure { (count_of(students.len(), "student")) }
                    span.quiet.gist { (gist.unwrap_or_default()) }
                }
                (diffs(&first))
                p { @for student in students {
                    a href=(format!("#student-{student}")) { (class[*student].name()) } " "
                } }
                @if is_editable { (item_form(&earned.part.name, students, "Give to all of them")) }
            }
        }
    };
    html! {
        @if !groups.is_empty() { h2 { "The same mistake" } }
        @for found in &groups { (group(found)) }
        @if is_editable { datalist #items {} }
    }
}
