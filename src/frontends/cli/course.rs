//! `courselisp course`: lists the bundled files, and copies them out.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::subcommands::{at_path, cannot_run, show};
use crate::teaching::batch::table::Table;
use crate::teaching::course::files::{BUNDLED, BundledFile, Kind, SCHEMES};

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
        /// Write the marking schemes instead
        #[arg(long)]
        schemes: bool,
    },
}

pub fn run(arguments: Arguments) -> u8 {
    let copied = match arguments.action {
        None => return list(),
        Some(Action::Copy { folder, schemes: true }) => copy(&folder, SCHEMES.iter().copied()),
        Some(Action::Copy { folder, .. }) => {
            copy(&folder, BUNDLED.iter().map(|file| (file.name, file.handout)))
        }
    };
    copied.map_or_else(cannot_run, |()| 0)
}

fn list() -> u8 {
    let row = |file: &BundledFile| {
        let kind = match file.kind {
            Kind::Supplied => "supplied",
            Kind::Solution => "model solution",
            Kind::Tool => "tool",
        };
        [file.name, kind, file.summary].map(String::from).to_vec()
    };
    show(&Table(BUNDLED.iter().map(row).collect()).to_text());
    0
}

fn copy<'a>(folder: &Path, files: impl Iterator<Item = (&'a str, &'a str)>) -> Result<(), String> {
    fs::create_dir_all(folder).map_err(at_path(folder))?;
    for (name, text) in files {
        let path = folder.join(name);
        match File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
            Ok(()) => show(&format!("wrote {}\n", path.display())),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                show(&format!("kept  {}, which already exists\n", path.display()));
            }
            Err(error) => return Err(at_path(&path)(error)),
        }
    }
    Ok(())
}
