//! JUnit XML: a suite for each student, and a case for each example that carries marks.

use std::io;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::describe_set_up;
use crate::teaching::batch::table::printable;
use crate::teaching::marking::marks::{Marks, PartMarks, rounded};
use crate::teaching::marking::scheme::Scheme;

pub fn render(scheme: &Scheme, class: &[Marks]) -> io::Result<String> {
    let mut report = Report::new(xml_text(&scheme.name));
    for marks in class {
        let mut suite = TestSuite::new(xml_text(marks.name()));
        if let Some(total) = marks.total() {
            suite.add_property(("score", rounded(total).to_string().as_str()));
        }
        suite.add_property(("max_score", rounded(scheme.max_score()).to_string().as_str()));
        suite.add_property(("note", xml_text(&marks.all_notes().join("; ")).as_str()));
        for part in &marks.parts {
            suite.add_test_cases(part.questions().map(|step| case(marks, part, step)));
        }
        suite.set_system_err(xml_text(&describe_set_up(marks)));
        report.add_test_suite(suite);
    }
    report.to_string().map_err(io::Error::other)
}

fn case(marks: &Marks, part: &PartMarks, step: usize) -> TestCase {
    let (verdict, shown) = (part.verdicts.get(step), part.open_verdicts().get(step));
    let mut status = TestCaseStatus::success();
    if !part.has_passed(step) || part.forfeit.is_some() {
        let message = match verdict {
            Some(_) => shown.and_then(|verdict| verdict.trouble.clone()).or(part.forfeit.clone()),
            None => Some(marks.all_notes().join("; ")),
        };
        status = TestCaseStatus::non_success(if part.could_run {
            NonSuccessKind::Failure
        } else {
            NonSuccessKind::Error
        });
        status.set_message(xml_text(message.as_deref().unwrap_or("gave another result")));
        status.set_description(xml_text(shown.map_or("", |verdict| &verdict.report)));
    }
    let name = format!("{} (line {})", part.part.name, part.steps[step].example.line);
    let mut case = TestCase::new(xml_text(&name), status);
    case.set_classname(xml_text(marks.name()));
    case.set_time(verdict.map(|verdict| verdict.time).unwrap_or_default());
    case
}

/// XML has no way to write these characters, even escaped.
fn xml_text(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
