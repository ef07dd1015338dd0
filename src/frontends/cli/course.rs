//! `courselisp course`: lists the bundled files, copies them out, and puts them in the page.

use crate::teaching::marking::autograder;
use crate::teaching::marking::scheme::Scheme;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::messages::{at_path, cannot_run, show, warn};
use crate::host::replace_file;
use crate::teaching::batch::table::Table;
use crate::teaching::course::files::{self, BUNDLED, EXERCISES, Kind, SCHEMES};
use crate::teaching::edition::Edition;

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
        /// Write the marking schemes instead
        #[arg(long)]
        schemes: bool,
        /// Write or replace autograder.zip instead, for Gradescope to mark by this scheme
        #[arg(long, value_name = "SCHEME", conflicts_with = "schemes")]
        gradescope: Option<PathBuf>,
        /// The courselisp for Linux to put in that zip [default: this one]
        #[arg(long, value_name = "FILE", requires = "gradescope")]
        binary: Option<PathBuf>,
    },
    /// Put the course's files and schemes, and any of your own, into the browser page
    Page {
        /// The page, which is rewritten
        #[arg(value_name = "index.html")]
        page: PathBuf,
        /// Add the files and the schemes in this folder, without their models and hidden parts
        #[arg(long, value_name = "DIR")]
        with: Option<PathBuf>,
        /// Leave out the bundled model solutions
        #[arg(long)]
        no_solutions: bool,
    },
}

pub fn run(arguments: Arguments) -> u8 {
    let done = match arguments.action {
        None => return list(),
        Some(Action::Page { page, with, no_solutions }) => publish(&page, with, !no_solutions),
        Some(Action::Copy { folder, gradescope: Some(scheme), binary, .. }) => {
            write_autograder(&folder, &scheme, binary)
        }
        Some(Action::Copy { folder, schemes: true, .. }) => copy(&folder, SCHEMES.iter().copied()),
        Some(Action::Copy { folder, solutions: true, .. }) => {
            copy(&folder, files::with_solutions())
        }
        Some(Action::Copy { folder, .. }) => copy(&folder, files::handouts()),
    };
    done.map_or_else(cannot_run, |()| 0)
}

fn publish(page: &Path, folder: Option<PathBuf>, has_solutions: bool) -> Result<(), String> {
    let edition = Edition::new(folder.as_deref(), has_solutions)?;
    let old = fs::read_to_string(page).map_err(at_path(page))?;
    let new = edition.put_into(&old).map_err(at_path(page))?;
    replace_file(page, new.as_bytes()).map_err(at_path(page))?;
    show(&format!("{}\nwrote {}\n", edition.remarks.join("\n"), page.display()));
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
fn copy<'a>(folder: &Path, files: impl Iterator<Item = (&'a str, &'a str)>) -> Result<(), String> {
    fs::create_dir_all(folder).map_err(at_path(folder))?;
    for (name, text) in files {
        let path = folder.join(name);
        let is_untouched_starter = files::exercise(name).is_some_and(|exercise| {
            fs::read(&path).is_ok_and(|bytes| bytes == exercise.starter.as_bytes())
        });
        let written = if is_untouched_starter {
            replace_file(&path, text.as_bytes())
        } else {
            File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes()))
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
