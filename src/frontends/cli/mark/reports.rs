//! Shows and writes the results of `courselisp mark`.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::Arguments;
use crate::frontends::cli::messages::{at_path, show, warn};
use crate::host::replace_file;
use crate::teaching::batch::count_of;
use crate::teaching::marking::marks::Marks;
use crate::teaching::marking::measure::rankings;
use crate::teaching::marking::report::{feedback, gradescope, html, junit, summary};
use crate::teaching::marking::scheme::Scheme;
use crate::teaching::marking::similarity::Comparison;
use crate::teaching::marking::worksheet::Worksheet;
use crate::teaching::transcript::document::has_extension;

/// The terminal shows this many of a ranking. The HTML report has them all.
const MOST_RANKS: usize = 10;

pub struct Reports<'a> {
    pub scheme: &'a Scheme,
    pub class: &'a [Marks<'a>],
    pub comparison: Option<&'a Comparison>,
    pub worksheet: Option<&'a Worksheet>,
}

pub fn write_to(
    path: Option<&PathBuf>,
    writer: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<(), String> {
    let Some(path) = path else { return Ok(()) };
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| writer(path))
        .map_err(at_path(path))
}

impl Reports<'_> {
    /// `changes` has a line for each student whose marks differ from the last run's.
    pub fn show(&self, changes: &[String]) {
        let Reports { scheme, class, .. } = self;
        show(&format!(
            "{}\n{}\n",
            summary::table(scheme, class).to_text(),
            summary::one_line(scheme, class)
        ));
        for ranking in rankings(class) {
            let mut table = ranking.table(class);
            table.0.truncate(1 + MOST_RANKS);
            show(&format!("\n{}", table.to_text()));
        }
        if !changes.is_empty() {
            show(&format!("\nChanged since the last run:\n  {}\n", changes.join("\n  ")));
        }
        for marks in class.iter().filter(|marks| marks.total().is_none()) {
            warn(format!(
                "{} is not marked: see the note, and run the marking again",
                marks.name()
            ));
        }
    }

    /// Writes every report that it can, and returns why it could not write the others.
    pub fn write(&self, arguments: &Arguments) -> Vec<String> {
        let Reports { scheme, class, comparison, .. } = *self;
        let text = |path: &Path, text: String| replace_file(path, text.as_bytes());
        let outcomes = [
            write_to(arguments.csv.as_ref(), |path| summary::table(scheme, class).write_csv(path)),
            write_to(arguments.feedback.as_ref(), |path| self.write_feedback(path)),
            write_to(arguments.html.as_ref(), |path| {
                text(path, html::render(scheme, class, comparison, None))
            }),
            write_to(arguments.junit.as_ref(), |path| text(path, junit::render(scheme, class)?)),
            write_to(arguments.gradescope.as_ref(), |path| {
                text(path, gradescope::render(&class[0]))
            }),
            write_to(arguments.similarity.as_ref(), |path| {
                comparison.iter().try_for_each(|comparison| comparison.table().write_csv(path))
            }),
            write_to(arguments.worksheet.get(1), |path| {
                self.worksheet.map_or(Ok(()), |worksheet| self.fill(worksheet, path))
            }),
        ];
        outcomes.into_iter().filter_map(Result::err).collect()
    }

    fn write_feedback(&self, path: &Path) -> io::Result<()> {
        for marks in
            self.class.iter().filter(|marks| marks.has_unsafe_address && has_extension(path, "zip"))
        {
            warn(at_path(path)(format!(
                "give {} their feedback yourself. It has no address, since an older Moodle would \
                 send it to the participant who has their team's number",
                marks.name()
            )));
        }
        feedback::write(path, self.scheme, self.class)
    }

    fn fill(&self, worksheet: &Worksheet, path: &Path) -> io::Result<()> {
        let (bytes, filled, remarks) = worksheet.fill(self.class);
        replace_file(path, &bytes)?;
        show(&format!("\n{}: {} filled in.\n", path.display(), count_of(filled, "mark")));
        remarks.iter().for_each(|remark| show(&format!("  {remark}\n")));
        Ok(())
    }
}
