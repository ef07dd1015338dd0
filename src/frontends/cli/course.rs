//! `courselisp course`: lists the bundled files and copies them out, and leads to the commands for
//! an assignment.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::assignment;
use super::effort::Effort;
use super::messages::{at_path, cannot_run, show, warn};
use crate::host::replace_file;
use crate::teaching::batch::table::Table;
use crate::teaching::course::files::{self, BUNDLED, EXERCISES, Kind, SCHEMES};
use crate::teaching::marking::autograder;
use crate::teaching::marking::scheme::Scheme;
use crate::teaching::marking::scheme::folder::Assignment;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write the supplied files and a starter for each solution. Nothing is overwritten
    Copy {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Write the worked solutions in place of the starters
        #[arg(long, conflicts_with_all = ["schemes", "gradescope"])]
        solutions: bool,
        /// Write the bundled assignments instead, a folder for each
        #[arg(long)]
        schemes: bool,
        /// Write or replace autograder.zip instead, for Gradescope to mark this assignment
        #[arg(long, value_name = "ASSIGNMENT", conflicts_with = "schemes")]
        gradescope: Option<PathBuf>,
        /// The courselisp for Linux to put in that zip [default: this one]
        #[arg(long, value_name = "FILE", requires = "gradescope")]
        binary: Option<PathBuf>,
    },
    /// Write a small assignment that works, to edit
    New {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Make it from this scheme instead, and the files that the scheme names
        #[arg(long, value_name = "OLD.transcript")]
        from: Option<PathBuf>,
    },
    /// Try an assignment on its model, its starter, an empty file and small slips
    Check {
        #[arg(value_name = "DIR")]
        assignment: PathBuf,
        #[command(flatten)]
        effort: Effort,
    },
    /// Write an assignment's handout, and public checks for `courselisp test`
    Release {
        #[arg(value_name = "DIR")]
        assignment: PathBuf,
        #[arg(value_name = "OUT")]
        folder: PathBuf,
        #[command(flatten)]
        effort: Effort,
    },
    /// Put the release of an assignment into the browser page
    Page(assignment::PageArguments),
}

pub fn run(arguments: Arguments) -> u8 {
    let Some(action) = arguments.action else { return list() };
    let done = match action {
        Action::Copy { folder, gradescope: Some(scheme), binary, .. } => {
            write_autograder(&folder, &scheme, binary)
        }
        Action::Copy { folder, schemes: true, .. } => copy_assignments(&folder),
        Action::Copy { folder, solutions: true, .. } => copy(&folder, files::with_solutions()),
        Action::Copy { folder, .. } => copy(&folder, files::handouts()),
        Action::New { folder, from } => assignment::create(&folder, from.as_deref()),
        Action::Check { assignment, effort } => {
            return assignment::check(&assignment, &effort.plan())
                .map_or_else(cannot_run, |is_sound| u8::from(!is_sound));
        }
        Action::Release { assignment, folder, effort } => {
            assignment::release(&assignment, &folder, &effort.plan())
        }
        Action::Page(arguments) => assignment::publish(arguments),
    };
    done.map_or_else(cannot_run, |()| 0)
}

fn copy_assignments(folder: &Path) -> Result<(), String> {
    for assignment in SCHEMES.iter().filter_map(|(name, _)| Assignment::bundled(name)) {
        let scheme = Scheme::of(assignment)?;
        copy(&folder.join(&scheme.name), scheme.as_folder().map_err(at_path(folder))?)?;
    }
    Ok(())
}

fn write_autograder(folder: &Path, name: &Path, binary: Option<PathBuf>) -> Result<(), String> {
    let scheme = Scheme::read(name)?;
    scheme.warnings.iter().for_each(warn);
    let is_static = binary.is_some() || cfg!(target_feature = "crt-static");
    let binary =
        binary.map_or_else(std::env::current_exe, Ok).map_err(|error| error.to_string())?;
    let program = fs::read(&binary).map_err(at_path(&binary))?;
    if !autograder::is_for_the_grader(&program) {
        return Err(at_path(&binary)(
            "Gradescope cannot run it. Give --binary the courselisp of the Linux download",
        ));
    } else if !is_static {
        warn(
            "this build needs a system as new as yours. The Linux download does not: see --binary",
        );
    }
    let (zip, path) = (autograder::zip(&scheme, name, &program), folder.join("autograder.zip"));
    let zip = zip.map_err(at_path(name))?;
    fs::create_dir_all(folder).and_then(|()| replace_file(&path, &zip)).map_err(at_path(&path))?;
    show(&format!("wrote {}, for {}\n", path.display(), scheme.submitted().join(" and ")));
    Ok(())
}

fn list() -> u8 {
    let bundled = BUNDLED.iter().map(|file| {
        let kind = if file.kind == Kind::Supplied { "supplied" } else { "tool" };
        [file.name, kind, file.summary]
    });
    let exercises = EXERCISES.iter().map(|exercise| [exercise.name, "yours", exercise.summary]);
    let rows = bundled.chain(exercises).map(|row| row.map(String::from).to_vec());
    show(&Table(rows.collect()).to_text());
    show(
        "\n`courselisp course copy DIR` writes these out, with a starter for each of yours.\n\
         With --solutions, it writes the worked solutions in place of the starters.\n",
    );
    0
}

/// Writes each file, unless there is one of that name with somebody's work in it.
fn copy(
    folder: &Path,
    files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>,
) -> Result<(), String> {
    for (name, contents) in files {
        let (name, bytes) = (name.as_ref(), contents.as_ref());
        let path = folder.join(name);
        fs::create_dir_all(path.with_file_name("")).map_err(at_path(folder))?;
        let is_untouched_starter = files::exercise(name).is_some_and(|exercise| {
            fs::read(&path).is_ok_and(|there| there == exercise.starter.as_bytes())
        });
        let written = if is_untouched_starter {
            replace_file(&path, bytes)
        } else {
            File::create_new(&path).and_then(|mut file| file.write_all(bytes))
        };
        match written {
            Ok(()) => show(&format!("wrote {}\n", path.display())),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                show(&format!("kept  {}, which already exists\n", path.display()));
            }
            Err(error) => return Err(at_path(&path)(error)),
        }
    }
    Ok(())
}
