//! The commands of `courselisp course` that make an assignment, check it and hand it out.

use std::fs;
use std::path::{Path, PathBuf};

use super::effort::Effort;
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

#[derive(clap::Args)]
pub struct PageArguments {
    /// The page, which is rewritten
    #[arg(value_name = "index.html")]
    page: PathBuf,
    /// An assignment. There may be several [default: the bundled ones]
    #[arg(long, value_name = "DIR")]
    with: Vec<PathBuf>,
    /// The page's title [default: the names of the assignments]
    #[arg(long, requires = "with")]
    title: Option<String>,
    /// Pages with one id share their students' files [default: the assignment's own]
    #[arg(long, requires = "with")]
    id: Option<String>,
    #[command(flatten)]
    effort: Effort,
}

/// The id is noted beside each scheme, so that any later edition has it too.
fn course_id(schemes: &[Scheme], chosen: Option<String>) -> Result<String, String> {
    let on_disk = schemes.iter().map(|scheme| &scheme.sources[0]).filter(|path| path.is_file());
    let notes = Vec::from_iter(on_disk.map(|path| path.with_extension("course-id")));
    let noted = notes.iter().find_map(|path| fs::read_to_string(path).ok());
    let name = &schemes[0].name;
    let new = || {
        if notes.is_empty() { name.clone() } else { format!("{name}-{:08x}", fastrand::u32(..)) }
    };
    let id = chosen.or(noted).unwrap_or_else(new).trim().to_owned();
    for path in &notes {
        replace_file(path, format!("{id}\n").as_bytes()).map_err(at_path(path))?;
    }
    show(&format!(
        "Students' files are kept under the id {id}. Give --id to share or to separate them.\n"
    ));
    Ok(id)
}

pub fn publish(
    PageArguments { page, with, title, id, effort }: PageArguments,
) -> Result<(), String> {
    let (page, assignments, plan) = (&page, &with, &effort.plan());
    let old = fs::read_to_string(page).map_err(at_path(page))?;
    let bundled = EXERCISES
        .iter()
        .filter_map(|exercise| Assignment::bundled(exercise.name.trim_end_matches(".lisp")));
    let bundled = bundled.filter(|_| assignments.is_empty()).map(Scheme::of);
    let schemes = bundled.chain(assignments.iter().map(|path| Scheme::read(path)));
    let schemes: Vec<Scheme> = schemes.collect::<Result<_, _>>()?;
    let names = Vec::from_iter(schemes.iter().map(|scheme| scheme.name.as_str())).join(", ");
    let title = (!assignments.is_empty()).then(|| title.unwrap_or(names));
    let id = (!assignments.is_empty()).then(|| course_id(&schemes, id)).transpose()?;
    let releases = schemes.into_iter().map(|scheme| make_release(scheme, plan));
    let releases: Vec<Release> = releases.collect::<Result<_, _>>()?;
    for release in &releases {
        release.handout.iter().for_each(|(name, _)| show(&format!("put in {name}\n")));
        release
            .checks
            .iter()
            .for_each(|checks| show(&format!("put in the checks of {}\n", checks.name)));
        release.remarks.iter().for_each(|remark| show(&format!("{remark}\n")));
    }
    let new = Edition::new(releases, id, title)?.put_into(&old).map_err(at_path(page))?;
    replace_file(page, new.as_bytes()).map_err(at_path(page))?;
    show(&format!("wrote {}\n", page.display()));
    Ok(())
}
