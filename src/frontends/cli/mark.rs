//! `courselisp mark`: marks a class's hand-ins and writes the reports.

use crate::host::files::is_device;
use std::fs;
use std::io::{self, ErrorKind};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::download::read_class;
use super::messages::{at_path, cannot_run, show, warn};
use super::units;
use crate::host::{Stop, Stopper, replace_file};
use crate::teaching::batch::{self, count_of};
use crate::teaching::class::handins::{self, HandIn};
use crate::teaching::class::tree;
use crate::teaching::confinement::Limits;
use crate::teaching::marking::by_hand::ByHand;
use crate::teaching::marking::examiner::{self, Plan};
use crate::teaching::marking::marks::Marks;
use crate::teaching::marking::model;
use crate::teaching::marking::report::{feedback, gradescope, html, junit, summary};
use crate::teaching::marking::scheme::Scheme;
use crate::teaching::marking::similarity::Comparison;
use crate::teaching::marking::worksheet::Worksheet;

/// What Gradescope calls the folder that holds one student's upload.
const GRADESCOPE_UPLOAD: &str = "submission";

#[derive(clap::Args)]
pub struct Arguments {
    /// A transcript with `;;; submit` and `;;; part` lines, or a bundled one such as
    /// q1, q2, hanoi, c4-array, assignment or homework-6
    scheme: PathBuf,
    /// A folder or a zip of hand-ins, or one hand-in
    submissions: PathBuf,
    /// Write the marks as a spreadsheet
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a text file for each student: in a folder, or in a zip to upload
    #[arg(long, value_name = "DIR|FILE.zip")]
    feedback: Option<PathBuf>,
    /// Write one page with the class's figures, and each student's work and results
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Take the marks given by hand from this sheet, which is made if it is missing
    #[arg(long, value_name = "FILE.csv")]
    manual: Option<PathBuf>,
    /// Fill in the grading sheet of Moodle, Canvas, Blackboard or Brightspace
    #[arg(long, num_args = 2, value_names = ["IN.csv", "OUT.csv"], action = clap::ArgAction::Set)]
    worksheet: Vec<PathBuf>,
    /// The assignment to fill in, where the grading sheet has several
    #[arg(long, value_name = "NAME", requires = "worksheet")]
    column: Option<String>,
    /// List the pairs of hand-ins that are built most alike
    #[arg(long, value_name = "FILE.csv")]
    similarity: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write Gradescope's results.json, for one hand-in
    #[arg(long, value_name = "FILE")]
    gradescope: Option<PathBuf>,
    /// The processor time for one example
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = units::seconds)]
    time_limit: Duration,
    /// The most live data, in megabytes or with a unit
    #[arg(long, value_name = "SIZE", default_value = "256M", value_parser = units::bytes)]
    memory_limit: usize,
    /// The most output from one example, in megabytes or with a unit
    #[arg(long, value_name = "SIZE", default_value = "1M", value_parser = units::bytes)]
    output_limit: usize,
    /// Hand-ins to mark at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Arguments {
    /// Everything that is written.
    fn report_paths(&self) -> impl Iterator<Item = &PathBuf> {
        let Arguments { csv, feedback, html, manual, similarity, junit, gradescope, .. } = self;
        let paths = [csv, feedback, html, manual, similarity, junit, gradescope];
        paths.into_iter().flatten().chain(self.worksheet.get(1))
    }
}

pub fn run(arguments: Arguments) -> u8 {
    mark(&arguments).map_or_else(cannot_run, |()| 0)
}

fn mark(arguments: &Arguments) -> Result<(), String> {
    let limits = Limits {
        time: arguments.time_limit,
        memory: arguments.memory_limit,
        output: arguments.output_limit,
    };
    let plan = Plan {
        limits,
        jobs: batch::job_count(arguments.jobs),
        wants_findings: arguments.html.is_some(),
    };
    let scheme = Scheme::read(&arguments.scheme);
    check_report_paths(arguments, scheme.as_ref().map_or(&[], |scheme| &scheme.sources))?;
    let tell_gradescope = |cause: &String| {
        let results = gradescope::render_fault(cause);
        let written =
            write_to(arguments.gradescope.as_ref(), |path| replace_file(path, results.as_bytes()));
        written.unwrap_or_else(warn);
    };
    let prepared = scheme.and_then(|scheme| prepare(arguments, scheme, limits));
    let (scheme, hand_ins) = prepared.inspect_err(tell_gradescope)?;
    let worksheet = arguments
        .worksheet
        .first()
        .map(|path| read_worksheet(path, arguments, &scheme))
        .transpose()?;
    // A mistake in the sheet is found before the marking, and what is typed during it is kept.
    read_by_hand(arguments, &scheme, &hand_ins)?;
    let mut class = examiner::mark_all(&scheme, &hand_ins, &plan).inspect_err(tell_gradescope)?;
    let (by_hand, as_read) = read_by_hand(arguments, &scheme, &hand_ins)?;
    by_hand.apply(&mut class);
    show(&format!(
        "{}\n{}\n",
        summary::table(&scheme, &class).to_text(),
        summary::one_line(&scheme, &class)
    ));
    for marks in class.iter().filter(|marks| marks.total().is_none()) {
        warn(format!("{} is not marked: see the note, and run the marking again", marks.name()));
    }
    let comparison = arguments.similarity.as_ref().map(|_| Comparison::new(&scheme, &class));
    let has_grown = by_hand.sheet.to_bytes() != as_read;
    let results = Results { scheme: &scheme, class: &class, by_hand, has_grown, comparison };
    without_interruption(|| results.write(arguments, worksheet))
}

fn prepare(
    arguments: &Arguments,
    mut scheme: Scheme,
    limits: Limits,
) -> Result<(Scheme, Vec<HandIn>), String> {
    let prepared = model::prepare(&mut scheme, limits);
    scheme.warnings.iter().for_each(warn);
    prepared?;
    let hand_ins = find_hand_ins(arguments, &scheme)?;
    Ok((scheme, hand_ins))
}

/// Refuses a place where a report would replace the scheme, a student's work or another report.
fn check_report_paths(arguments: &Arguments, sources: &[PathBuf]) -> Result<(), String> {
    let identity = |path: &PathBuf| {
        fs::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or(path.clone())
    };
    let sources: Vec<PathBuf> = sources
        .iter()
        .chain([&arguments.scheme])
        .filter(|path| path.is_file())
        .map(identity)
        .collect();
    let (submissions, mut taken) = (identity(&arguments.submissions), Vec::new());
    taken.extend(
        arguments
            .worksheet
            .first()
            .map(identity)
            .filter(|source| *source != identity(&arguments.worksheet[1])),
    );
    for path in arguments.report_paths().filter(|path| !is_device(path)) {
        let output = identity(path);
        if sources.contains(&output)
            || output == submissions
            || output.starts_with(&submissions) && tree::holds_lisp(&output)
        {
            return Err(at_path(path)("a report there would overwrite the scheme or a hand-in"));
        } else if taken.contains(&output) {
            return Err(at_path(path)("it is named for two purposes"));
        }
        taken.push(output);
    }
    Ok(())
}

fn find_hand_ins(arguments: &Arguments, scheme: &Scheme) -> Result<Vec<HandIn>, String> {
    let (path, submitted) = (&arguments.submissions, scheme.submitted());
    let teachers = arguments.report_paths().chain(&arguments.worksheet).chain(&scheme.sources);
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
    path: &Path,
    arguments: &Arguments,
    scheme: &Scheme,
) -> Result<Worksheet, String> {
    let bytes = fs::read(path).map_err(at_path(path))?;
    let worksheet = Worksheet::new(&bytes, arguments.column.as_deref(), scheme.max_score())
        .map_err(at_path(path))?;
    worksheet.warnings.iter().map(at_path(path)).for_each(warn);
    Ok(worksheet)
}

/// The sheet, and its bytes as they were. With no file, it is blank.
fn read_by_hand(
    arguments: &Arguments,
    scheme: &Scheme,
    hand_ins: &[HandIn],
) -> Result<(ByHand, Vec<u8>), String> {
    let path = arguments.manual.as_deref().unwrap_or(Path::new(""));
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read.map_err(at_path(path))?,
    };
    Ok((ByHand::new(&bytes, scheme, hand_ins).map_err(at_path(path))?, bytes))
}

/// Holds Ctrl-C back until `work` is done, so that no file is left beside a report.
fn without_interruption<T>(work: impl FnOnce() -> T) -> T {
    let stopper = Stopper::default();
    stopper.stop_when_told_to_end(true);
    let result = work();
    if let Some(Stop::Signal(signal)) = stopper.pending() {
        Stopper::end_by_signal(signal);
    }
    result
}

fn write_to(
    path: Option<&PathBuf>,
    writer: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<(), String> {
    let Some(path) = path else { return Ok(()) };
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| writer(path))
        .map_err(at_path(path))
}

struct Results<'a> {
    scheme: &'a Scheme,
    class: &'a [Marks<'a>],
    by_hand: ByHand,
    /// Whether that sheet has new rows or columns.
    has_grown: bool,
    comparison: Option<Comparison>,
}

impl Results<'_> {
    /// Writes every report that it can, and then names those that it could not.
    fn write(&self, arguments: &Arguments, worksheet: Option<Worksheet>) -> Result<(), String> {
        let Results { scheme, class, by_hand, comparison, .. } = self;
        let manual = arguments.manual.as_ref();
        manual.iter().flat_map(|path| by_hand.warnings.iter().map(at_path(path))).for_each(warn);
        let sheet_name = manual.and_then(|path| path.file_name()?.to_str());
        let has_entry = manual.is_some() || scheme.parts().any(|part| part.is_by_hand);
        let entry = has_entry.then_some((by_hand, sheet_name.unwrap_or("manual.csv")));
        let text = |path: &Path, text: String| replace_file(path, text.as_bytes());
        let outcomes = [
            write_to(manual.filter(|_| self.has_grown), |path| {
                replace_file(path, &by_hand.sheet.to_bytes())
            }),
            write_to(arguments.csv.as_ref(), |path| summary::table(scheme, class).write_csv(path)),
            write_to(arguments.feedback.as_ref(), |path| feedback::write(path, scheme, class)),
            write_to(arguments.html.as_ref(), |path| {
                text(path, html::render(scheme, class, entry, comparison.as_ref()))
            }),
            write_to(arguments.junit.as_ref(), |path| text(path, junit::render(scheme, class)?)),
            write_to(arguments.gradescope.as_ref(), |path| {
                text(path, gradescope::render(&class[0]))
            }),
            write_to(arguments.similarity.as_ref(), |path| {
                comparison.iter().try_for_each(|comparison| comparison.table().write_csv(path))
            }),
            write_to(arguments.worksheet.get(1), |path| {
                worksheet.map_or(Ok(()), |worksheet| self.fill(worksheet, path))
            }),
        ];
        let failures: Vec<String> = outcomes.into_iter().filter_map(Result::err).collect();
        if failures.is_empty() {
            Ok(())
        } else {
            Err(format!("cannot write {}", failures.join("; ")))
        }
    }

    fn fill(&self, mut worksheet: Worksheet, path: &Path) -> io::Result<()> {
        let (filled, remarks) = worksheet.fill(self.class);
        replace_file(path, &worksheet.sheet.to_bytes())?;
        show(&format!("\n{}: {} filled in.\n", path.display(), count_of(filled, "mark")));
        remarks.iter().for_each(|remark| show(&format!("  {remark}\n")));
        Ok(())
    }
}
