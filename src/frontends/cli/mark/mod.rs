//! `courselisp mark`: marks a class's hand-ins and writes the reports.

mod arguments;
mod reports;

use std::io::ErrorKind;
use std::path::Path;
use std::{env, fs};

use super::download::read_class;
use super::messages::{at_path, cannot_run, show, warn};
use crate::host::{Stop, Stopper, replace_file};
use crate::teaching::batch::count_of;
use crate::teaching::class::handins::{self, HandIn};
use crate::teaching::class::tree;
use crate::teaching::marking::agreement::Inputs;
use crate::teaching::marking::examiner::{self, Plan};
use crate::teaching::marking::lateness::{Timing, read_extensions};
use crate::teaching::marking::ledger::Ledger;
use crate::teaching::marking::ledger::sheet::MarkSheet;
use crate::teaching::marking::marks::Marks;
use crate::teaching::marking::preparation;
use crate::teaching::marking::report::gradescope;
use crate::teaching::marking::review::{Listener, Review};
use crate::teaching::marking::scheme::Scheme;
use crate::teaching::marking::similarity::Comparison;
use crate::teaching::marking::worksheet::{Target, Worksheet};
pub use arguments::Arguments;
use reports::{Reports, write_to};

/// What Gradescope calls the folder that holds one student's upload.
const GRADESCOPE_UPLOAD: &str = "submission";

pub fn run(arguments: Arguments) -> u8 {
    mark(&arguments).map_or_else(cannot_run, |()| 0)
}

fn mark(arguments: &Arguments) -> Result<(), String> {
    let plan = Plan {
        // Most of the later errors of a hand-in are the first one again.
        explanations: 1,
        wants_findings: arguments.html.is_some() || arguments.review,
        ..arguments.effort.plan()
    };
    let scheme = Scheme::read(&arguments.scheme);
    arguments.check_report_paths(scheme.as_ref().ok())?;
    let tell_gradescope = |cause: &String| {
        let results = gradescope::render_fault(cause);
        write_to(arguments.gradescope.as_ref(), |path| replace_file(path, results.as_bytes()))
            .unwrap_or_else(warn);
    };
    let prepared = scheme.and_then(|scheme| prepare(arguments, scheme, &plan));
    let (scheme, hand_ins) = prepared.inspect_err(tell_gradescope)?;

    // A mistake in any of these is found before the marking, which may be long.
    let worksheet = read_worksheet(arguments, &scheme, &hand_ins)?;
    let timings = read_timings(arguments, worksheet.as_ref(), &hand_ins)?;
    let ledger = open_ledger(arguments, &scheme)?;
    arguments.manual.as_ref().map(|path| read_mark_sheet(path, &scheme, &hand_ins)).transpose()?;

    let mut class = examiner::mark_all(&scheme, &hand_ins, &plan).inspect_err(tell_gradescope)?;
    scheme.late_policy.apply(&mut class, &timings, scheme.max_score()).into_iter().for_each(warn);
    worksheet.iter().for_each(|worksheet| worksheet.flag_unsafe_addresses(&mut class));
    let comparison = arguments.similarity.as_ref().map(|_| Comparison::new(&scheme, &class));
    let mut run = Run {
        arguments,
        scheme: &scheme,
        hand_ins: &hand_ins,
        class,
        ledger,
        comparison,
        worksheet,
    };

    // Ctrl-C is held back from here on, so that no file is left beside a report.
    let stopper = Stopper::default();
    stopper.stop_when_told_to_end(true);
    let reported = run.report();
    if arguments.review && reported.is_ok() && stopper.pending().is_none() {
        run.review(&stopper)?;
        return run.report();
    }
    if let Some(Stop::Signal(signal)) = stopper.pending() {
        Stopper::end_by_signal(signal);
    }
    reported
}

fn prepare(
    arguments: &Arguments,
    mut scheme: Scheme,
    plan: &Plan,
) -> Result<(Scheme, Vec<HandIn>), String> {
    let prepared = preparation::prepare(&mut scheme, plan.limits, Inputs::ForMarking);
    scheme.warnings.iter().for_each(warn);
    prepared?;
    let hand_ins = find_hand_ins(arguments, &scheme)?;
    Ok((scheme, hand_ins))
}

fn find_hand_ins(arguments: &Arguments, scheme: &Scheme) -> Result<Vec<HandIn>, String> {
    let (path, submitted) = (&arguments.submissions, scheme.submitted());
    let ledger = arguments.ledger_path(scheme);
    let ledger = Vec::from_iter(
        ledger.iter().flat_map(|path| [path.clone(), path.with_extension("address")]),
    );
    let sheets = arguments.worksheet.iter().chain(&arguments.extensions).chain(&arguments.ledger);
    let teachers = arguments
        .report_paths()
        .chain(sheets)
        .chain(&ledger)
        .chain(&scheme.sources)
        .chain(&scheme.folder);
    let (ignored, name) = (Vec::from_iter(teachers.cloned()), tree::name(path));
    if arguments.gradescope.is_some() && name == GRADESCOPE_UPLOAD {
        let files = tree::read(path, &ignored).map_err(at_path(path))?;
        return Ok(vec![HandIn { name, files, is_named_for_student: true, ..HandIn::default() }]);
    }
    let hand_ins = read_class(path, &ignored, &submitted)?;
    match (hand_ins.len(), &arguments.gradescope) {
        (1, _) | (2.., None) => Ok(hand_ins),
        (0, None) => Err(at_path(path)("there is no hand-in")),
        (count, Some(_)) => {
            handins::as_one(hand_ins, &name, &submitted).map(|one| vec![one]).ok_or_else(|| {
                format!(
                    "--gradescope is for one hand-in, but {} holds {}",
                    path.display(),
                    count_of(count, "hand-in")
                )
            })
        }
    }
}

fn read_worksheet(
    arguments: &Arguments,
    scheme: &Scheme,
    hand_ins: &[HandIn],
) -> Result<Option<Worksheet>, String> {
    let Some(path) = arguments.worksheet.first() else { return Ok(None) };
    let bytes = fs::read(path).map_err(at_path(path))?;
    let target = Target {
        column: arguments.column.as_deref(),
        max_score: scheme.max_score(),
        may_scale: arguments.scale,
    };
    let worksheet = Worksheet::new(&bytes, target, hand_ins).map_err(at_path(path))?;
    worksheet.warnings.iter().map(at_path(path)).for_each(warn);
    Ok(Some(worksheet))
}

fn read_timings(
    arguments: &Arguments,
    worksheet: Option<&Worksheet>,
    hand_ins: &[HandIn],
) -> Result<Vec<Timing>, String> {
    let mut timings = Vec::from_iter(
        hand_ins.iter().map(|hand_in| Timing { handed_in: hand_in.time, ..Timing::default() }),
    );
    worksheet.iter().for_each(|worksheet| worksheet.read_timings(&mut timings));
    if let Some(path) = &arguments.extensions {
        let bytes = fs::read(path).map_err(at_path(path))?;
        read_extensions(&bytes, hand_ins, &mut timings).map_err(at_path(path))?;
    }
    Ok(timings)
}

fn open_ledger(arguments: &Arguments, scheme: &Scheme) -> Result<Ledger, String> {
    let user = || ["USER", "USERNAME"].iter().find_map(|name| env::var(name).ok());
    let marker = arguments.marker.clone().or_else(user).unwrap_or("a marker".into());
    let mut ledger = Ledger::open(arguments.ledger_path(scheme), &scheme.name, &marker)?;
    arguments.ledger.iter().skip(1).try_for_each(|other| ledger.merge(other))?;
    Ok(ledger)
}

/// The sheet, and its bytes as they were. With no file, it is blank.
fn read_mark_sheet(
    path: &Path,
    scheme: &Scheme,
    hand_ins: &[HandIn],
) -> Result<(MarkSheet, Vec<u8>), String> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read.map_err(at_path(path))?,
    };
    Ok((MarkSheet::new(&bytes, scheme, hand_ins).map_err(at_path(path))?, bytes))
}

/// A class that has been through the examiner.
struct Run<'a> {
    arguments: &'a Arguments,
    scheme: &'a Scheme,
    hand_ins: &'a [HandIn],
    class: Vec<Marks<'a>>,
    ledger: Ledger,
    comparison: Option<Comparison>,
    worksheet: Option<Worksheet>,
}

impl Run<'_> {
    /// Adds the marks by hand as they now stand, and writes every report that it can.
    fn report(&mut self) -> Result<(), String> {
        let Run { arguments, scheme, .. } = *self;
        self.ledger.refresh()?;
        let new_sheet = self.take_in_sheet()?;
        let ledger_path = &self.ledger.path.clone().unwrap_or_default();
        self.ledger.warnings.drain(..).for_each(warn);
        self.ledger.apply(&mut self.class).into_iter().map(at_path(ledger_path)).for_each(warn);
        // The sheet is replaced only once the ledger has all that was in it.
        let mut failures = Vec::from_iter(self.ledger.save().map_err(at_path(ledger_path)).err());
        if let Some(bytes) = new_sheet.filter(|_| failures.is_empty()) {
            failures.extend(
                write_to(arguments.manual.as_ref(), |path| replace_file(path, &bytes)).err(),
            );
        }
        let changes = self.ledger.record_results(scheme, &self.class);
        if let Err(error) = self.ledger.save()
            && failures.is_empty()
        {
            warn(at_path(ledger_path)(format!(
                "the next run cannot be compared with this one: {error}"
            )));
        }
        let (comparison, worksheet) = (self.comparison.as_ref(), self.worksheet.as_ref());
        let reports = Reports { scheme, class: &self.class, comparison, worksheet };
        reports.show(&changes);
        failures.extend(reports.write(arguments));
        if failures.is_empty() {
            Ok(())
        } else {
            Err(format!("cannot write {}", failures.join("; ")))
        }
    }

    /// Returns the sheet of marks by hand, if it has to change. It is read now, so that what was
    /// typed during the marking is kept.
    fn take_in_sheet(&mut self) -> Result<Option<Vec<u8>>, String> {
        let Some(path) = &self.arguments.manual else { return Ok(None) };
        let (mut marks, as_read) = read_mark_sheet(path, self.scheme, self.hand_ins)?;
        marks.synchronise(&mut self.ledger, &self.class);
        marks.warnings.iter().map(at_path(path)).for_each(warn);
        Ok(Some(marks.sheet.to_bytes()).filter(|bytes| *bytes != as_read))
    }

    fn review(&mut self, stopper: &Stopper) -> Result<(), String> {
        let path = &self.ledger.path.clone().unwrap_or_default();
        let listener =
            Listener::start(path).map_err(|error| format!("cannot serve the page: {error}"))?;
        show(&format!(
            "\nMark by hand at {}\nWhat you type is saved in {}. \
             Press Ctrl-C here when you have finished.\n",
            listener.address(),
            path.display()
        ));
        let Run { scheme, class, ledger, comparison, .. } = self;
        let mut review = Review { scheme, class, ledger, comparison: comparison.as_ref() };
        review
            .serve(&listener, || stopper.pending().is_some())
            .map_err(|error| format!("the server has failed: {error}"))
    }
}
