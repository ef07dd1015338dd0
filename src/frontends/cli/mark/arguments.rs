//! What `courselisp mark` is asked to read and write.

use std::fs;
use std::path::{Path, PathBuf};

use crate::frontends::cli::effort::Effort;
use crate::frontends::cli::messages::at_path;
use crate::host::files::is_device;
use crate::teaching::class::tree;
use crate::teaching::marking::scheme::Scheme;
use crate::teaching::marking::scheme::folder::{HANDOUT, MODEL, PRIVATE, SCHEME};

#[derive(clap::Args)]
pub struct Arguments {
    /// An assignment's folder, a scheme, or a bundled assignment such as q1, q2, hanoi, c4-array,
    /// assignment or homework-6
    #[arg(value_name = "ASSIGNMENT")]
    pub scheme: PathBuf,
    /// A folder or a zip of hand-ins, or one hand-in
    pub submissions: PathBuf,
    /// Write the marks as a spreadsheet
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write a text file for each student: in a folder, or in a zip to upload
    #[arg(long, value_name = "DIR|FILE.zip")]
    pub feedback: Option<PathBuf>,
    /// Write one page with the class's figures, and each student's work and results
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Serve a page on this machine in which to mark by hand, until Ctrl-C
    #[arg(long, conflicts_with = "gradescope")]
    pub review: bool,
    /// Keep marks by hand in this file. Any further ones are merged into it
    /// [default: ledger.jsonl in the assignment's folder, or else NAME.ledger.jsonl]
    #[arg(long, value_name = "FILE")]
    pub ledger: Vec<PathBuf>,
    /// Your name in the ledger [default: your user name]
    #[arg(long, value_name = "NAME")]
    pub marker: Option<String>,
    /// Show and take the marks by hand in this sheet too, which is made if it is missing
    #[arg(long, value_name = "FILE.csv")]
    pub manual: Option<PathBuf>,
    /// Fill in the grading sheet of Moodle, Canvas, Blackboard or Brightspace
    #[arg(long, num_args = 2, value_names = ["IN.csv", "OUT.csv"], action = clap::ArgAction::Set)]
    pub worksheet: Vec<PathBuf>,
    /// The assignment to fill in, where the grading sheet has several
    #[arg(long, value_name = "NAME", requires = "worksheet")]
    pub column: Option<String>,
    /// Convert the marks to the maximum that the grading sheet has
    #[arg(long, requires = "worksheet")]
    pub scale: bool,
    /// A sheet with the column `submission`, and `days` or `due` for those who have more time
    #[arg(long, value_name = "FILE.csv")]
    pub extensions: Option<PathBuf>,
    /// List the pairs of hand-ins that are built most alike
    #[arg(long, value_name = "FILE.csv")]
    pub similarity: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write Gradescope's results.json, for one hand-in
    #[arg(long, value_name = "FILE")]
    pub gradescope: Option<PathBuf>,
    #[command(flatten)]
    pub effort: Effort,
}

/// The same for two paths to one place, which need not exist yet.
fn identity(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or(path.to_owned());
    let resolved =
        |known: &Path| Some(fs::canonicalize(known).ok()?.join(path.strip_prefix(known).ok()?));
    path.ancestors().find_map(resolved).map_or(path.clone(), |found| found.components().collect())
}

impl Arguments {
    /// Everything that is written, apart from the ledger.
    pub fn report_paths(&self) -> impl Iterator<Item = &PathBuf> {
        let Arguments { csv, feedback, html, manual, similarity, junit, gradescope, .. } = self;
        let paths = [csv, feedback, html, manual, similarity, junit, gradescope];
        paths.into_iter().flatten().chain(self.worksheet.get(1))
    }

    /// `None` if there is nothing to keep: the run has no marks by hand, and no folder of its own.
    pub fn ledger_path(&self, scheme: &Scheme) -> Option<PathBuf> {
        let in_folder = scheme.folder.as_ref().map(|folder| folder.join("ledger.jsonl"));
        let usual = in_folder.unwrap_or_else(|| format!("{}.ledger.jsonl", scheme.name).into());
        let keeps_results = scheme.folder.is_some() && self.gradescope.is_none();
        let is_wanted = keeps_results || self.review || self.manual.is_some() || usual.exists();
        self.ledger.first().cloned().or(is_wanted.then_some(usual))
    }

    /// Refuses a place where a report would be handed out, or would replace something of value.
    pub fn check_report_paths(&self, scheme: Option<&Scheme>) -> Result<(), String> {
        let sources = scheme.iter().flat_map(|scheme| &scheme.sources).chain([&self.scheme]);
        let sources =
            Vec::from_iter(sources.filter(|path| path.is_file()).map(|path| identity(path)));
        let papers = scheme
            .iter()
            .flat_map(|scheme| &scheme.papers)
            .filter(|paper| paper.path.ends_with(SCHEME));
        let roles = papers.flat_map(|paper| {
            [HANDOUT, MODEL, PRIVATE].map(|role| identity(&paper.path.with_file_name(role)))
        });
        let (roles, submissions) = (Vec::from_iter(roles), identity(&self.submissions));
        let export = self
            .worksheet
            .first()
            .filter(|export| identity(export) != identity(&self.worksheet[1]));
        let inputs = export.into_iter().chain(&self.extensions).chain(self.ledger.iter().skip(1));
        let mut taken = Vec::from_iter(inputs.map(|path| identity(path)));
        let ledger = scheme.and_then(|scheme| self.ledger_path(scheme));
        for path in ledger.iter().chain(self.report_paths()).filter(|path| !is_device(path)) {
            let output = identity(path);
            let is_work = output == submissions
                || output.starts_with(&submissions) && tree::holds_lisp(&output);
            if sources.contains(&output) || is_work {
                return Err(at_path(path)(
                    "a report there would overwrite the scheme or a hand-in",
                ));
            } else if roles.iter().any(|role| output.starts_with(role)) {
                return Err(at_path(path)(
                    "a report there would reach students, or their programs",
                ));
            } else if taken.contains(&output) {
                return Err(at_path(path)("it is named for two purposes"));
            }
            taken.push(output);
        }
        Ok(())
    }
}
