//! The commands of `courselisp course` that make an assignment, check it and hand it out.

use std::fs;
use std::path::{Path, PathBuf};

use super::messages::{at_path, show, warn};
use crate::host::replace_file;
use crate::teaching::batch::count_of;
use crate::teaching::class::handins::HandIn;
use crate::teaching::class::tree;
use crate::teaching::confinement::File;
use crate::teaching::course::files::{EXERCISES, NEW_ASSIGNMENT};
use crate::teaching::edition::Edition;
use crate::teaching::marking::agreement::Inputs;
use crate::teaching::marking::examiner::{self, Plan};
use crate::teaching::marking::release::Release;
use crate::teaching::marking::scheme::Scheme;
use crate::teaching::marking::scheme::folder::Assignment;
use crate::teaching::marking::{audit, preparation};

pub fn create(folder: &Path, old_scheme: Option<&Path>) -> Result<(), String> {
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(at_path(folder)("it is not empty"));
    }
    let files = match old_scheme {
        Some(path) => {
            let scheme = Scheme::read(path)?;
            scheme.warnings.iter().for_each(warn);
            scheme.as_folder().map_err(at_path(path))?
        }
        None => NEW_ASSIGNMENT
            .iter()
            .map(|(name, text)| (name.to_string(), text.as_bytes().into()))
            .collect(),
    };
    write_files(folder, files)?;
    show(&format!("\nEdit these, and then run: courselisp course check {}\n", folder.display()));
    Ok(())
}

fn write_files(folder: &Path, files: impl IntoIterator<Item = File>) -> Result<(), String> {
    for (name, bytes) in files {
        let path = folder.join(name);
        let written =
            fs::create_dir_all(path.with_file_name("")).and_then(|()| replace_file(&path, &bytes));
        written.map_err(at_path(&path))?;
        show(&format!("wrote {}\n", path.display()));
    }
    Ok(())
}

/// Returns whether the assignment is free of faults.
pub fn check(path: &Path, plan: &Plan) -> Result<bool, String> {
    let mut scheme = Scheme::read(path)?;
    scheme.warnings.drain(..).for_each(warn);
    let faults = preparation::prepare(&mut scheme, plan.limits, Inputs::ForMarking)
        .and_then(|()| audit::faults(&scheme, plan));
    let mut faults = faults.unwrap_or_else(|fault| vec![fault]);
    if faults.is_empty() {
        faults = check_release(path, &scheme, plan).unwrap_or_else(|fault| vec![fault]);
    }
    if !faults.is_empty() {
        show(&format!("{}\n\n{}.\n", faults.join("\n"), count_of(faults.len(), "fault")));
        return Ok(false);
    }
    show("The model earns every mark, and the starter and an empty file earn none.\n");
    let (tried, uncaught) = audit::uncaught_slips(&scheme, plan)?;
    show(&format!(
        "The examples catch {} of {} in the model.\n",
        tried - uncaught.len(),
        count_of(tried, "small slip")
    ));
    if !uncaught.is_empty() {
        show(&format!(
            "These get full marks. Add an example for each that is a real mistake:\n  {}\n",
            uncaught.join("\n  ")
        ));
    }
    Ok(true)
}

/// A public example may rely on something that is not handed out.
fn check_release(path: &Path, scheme: &Scheme, plan: &Plan) -> Result<Vec<String>, String> {
    let model =
        [HandIn::of("the model", scheme.papers.iter().flat_map(|paper| paper.model.clone()))];
    let mut faults = Vec::new();
    for checks in make_release(Scheme::read(path)?, plan)?.checks {
        let mut public = checks.scheme()?;
        preparation::prepare(&mut public, plan.limits, Inputs::ForMarking)?;
        for earned in &examiner::mark_all(&public, &model, plan)?[0].parts {
            let failed = earned.verdicts.iter().filter(|verdict| !verdict.passed);
            faults.extend(failed.map(|verdict| {
                format!("in the release, the model fails this\n{}", verdict.report)
            }));
        }
    }
    Ok(faults)
}

fn make_release(mut scheme: Scheme, plan: &Plan) -> Result<Release, String> {
    let prepared = preparation::prepare(&mut scheme, plan.limits, Inputs::ForRelease);
    scheme.warnings.iter().for_each(warn);
    prepared?;
    Release::of(scheme)
}

pub fn release(path: &Path, folder: &Path, plan: &Plan) -> Result<(), String> {
    let release = make_release(Scheme::read(path)?, plan)?;
    // The folder will be handed out whole, and what is there may be somebody's work.
    if folder.exists() {
        let files = Vec::from_iter(release.files());
        let is_ours = |entry: &tree::Entry| match &entry.content {
            tree::Content::Folder => true,
            tree::Content::File(bytes) => files.iter().any(|(name, new)| {
                *name == entry.path
                    && (new == bytes
                        || release.checks.iter().any(|checks| checks.file_name == *name))
            }),
            _ => false,
        };
        if let Some(other) =
            tree::read_whole(folder).map_err(at_path(folder))?.iter().find(|entry| !is_ours(entry))
        {
            let name = &other.path;
            return Err(at_path(folder)(format!(
                "its {name} is not of this release. Name a new folder, or empty this one"
            )));
        }
    }
    write_files(folder, release.files())?;
    release.remarks.iter().for_each(|remark| show(&format!("{remark}\n")));
    Ok(())
}

/// With no `assignments`, the page has the bundled ones.
pub fn publish(page: &Path, assignments: &[PathBuf], plan: &Plan) -> Result<(), String> {
    let old = fs::read_to_string(page).map_err(at_path(page))?;
    let bundled = EXERCISES
        .iter()
        .filter_map(|exercise| Assignment::bundled(exercise.name.trim_end_matches(".lisp")));
    let bundled = bundled.filter(|_| assignments.is_empty()).map(Scheme::of);
    let schemes = bundled.chain(assignments.iter().map(|path| Scheme::read(path)));
    let releases: Vec<Release> =
        schemes.map(|scheme| make_release(scheme?, plan)).collect::<Result<_, _>>()?;
    for release in &releases {
        release.handout.iter().for_each(|(name, _)| show(&format!("put in {name}\n")));
        release
            .checks
            .iter()
            .for_each(|checks| show(&format!("put in the checks of {}\n", checks.name)));
        release.remarks.iter().for_each(|remark| show(&format!("{remark}\n")));
    }
    let new = Edition::new(releases)?.put_into(&old).map_err(at_path(page))?;
    replace_file(page, new.as_bytes()).map_err(at_path(page))?;
    show(&format!("wrote {}\n", page.display()));
    Ok(())
}
