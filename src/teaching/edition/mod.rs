//! An edition of the browser page: the files and the schemes that it comes with.
//!
//! Whatever is in a page is public. So a scheme goes in as data, without its comments or its
//! [`secrets`], and a teacher's other files go in only if they are none of those.

pub mod contents;
mod secrets;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::batch::count_of;
use super::batch::page::embedded;
use super::class::names;
use super::class::tree::{self, Content};
use super::confinement::File;
use super::course::files::{self, BUNDLED, EXERCISES};
use super::marking::scheme::Scheme;
use super::transcript::document::is_markdown;
use crate::text::reader::decode::decode;
use contents::Contents;
use secrets::Secrets;

const BUNDLED_SCHEMES: [&str; 4] = ["q1", "q2", "hanoi", "c4-array"];
/// How the page's element for its edition starts.
const SLOT: &str = concat!(
    r#"<script id="edition" type="application/json" data-version=""#,
    env!("CARGO_PKG_VERSION"),
    r#"">"#
);

#[derive(Default, Serialize)]
pub struct Edition {
    /// What a student finds on the first visit.
    starters: Vec<(String, Contents)>,
    course: Vec<CourseFile>,
    schemes: Vec<PublicScheme>,
    /// What has been put in and left out, for the teacher.
    #[serde(skip)]
    pub remarks: Vec<String>,
}

#[derive(Serialize)]
struct CourseFile {
    name: &'static str,
    summary: &'static str,
    text: &'static str,
}

#[derive(Serialize, Deserialize)]
pub struct PublicScheme {
    pub scheme: Scheme,
    pub submitted: Vec<String>,
    /// For each part, how many of its examples are not there.
    pub unchecked: Vec<usize>,
}

impl Edition {
    pub fn new(folder: Option<&Path>, has_solutions: bool) -> Result<Edition, String> {
        let (mut edition, top) = (Edition::default(), folder.unwrap_or(Path::new("")));
        let (own_schemes, handed_in): (Vec<File>, Vec<File>) =
            folder.map_or(Ok(Vec::new()), read_folder)?.into_iter().partition(is_scheme);
        let mut schemes = read_schemes(top, &own_schemes)?;
        edition.remarks.extend(schemes.iter().flat_map(|scheme| scheme.warnings.clone()));
        let (mut secrets, own_count) = (secrets_of(&schemes, has_solutions), schemes.len());
        own_schemes.iter().for_each(|(_, bytes)| secrets.add(bytes));
        for name in BUNDLED_SCHEMES {
            if schemes[..own_count].iter().all(|scheme| scheme.name != name) {
                schemes.push(Scheme::bundled(name)?);
            }
        }
        edition.add_files(handed_in, &secrets);
        schemes.into_iter().for_each(|scheme| edition.add_scheme(scheme, &secrets));
        let offered = BUNDLED.iter().filter(|file| !secrets.has(file.text.as_bytes()));
        edition.course.extend(offered.map(|file| CourseFile {
            name: file.name,
            summary: file.summary,
            text: file.text,
        }));
        edition.remarks.push(
            match has_solutions {
                true => {
                    "The bundled model solutions are in the page. --no-solutions leaves them out."
                }
                false => "The bundled model solutions are left out.",
            }
            .into(),
        );
        Ok(edition)
    }

    /// The page, with this edition in place of its own.
    pub fn put_into(&self, page: &str) -> Result<String, String> {
        let parts = page
            .split_once(SLOT)
            .and_then(|(before, rest)| Some((before, rest.split_once("</script>")?.1)));
        let (before, after) = parts.ok_or("it is not the page of this version of courselisp")?;
        let json = serde_json::to_string(self).map_err(|error| error.to_string())?;
        Ok(format!("{before}{SLOT}{}</script>{after}", embedded(&json)))
    }

    fn add_files(&mut self, own: Vec<File>, secrets: &Secrets) {
        let (hidden, open): (Vec<File>, Vec<File>) =
            own.into_iter().partition(|(_, bytes)| secrets.has(bytes));
        let mut starters = BTreeMap::new();
        for (name, bytes) in open {
            let is_course_file =
                files::with_solutions().any(|file| file.0 == name && file.1.as_bytes() == bytes);
            if is_by_product(&name) {
                self.remarks.push(format!("left out {name}: it is a backup, or compiled"));
            } else if !is_course_file {
                self.remarks.push(format!("put in   {name}"));
                starters.insert(name, Contents::of_saved_file(&bytes));
            }
        }
        for (name, _) in hidden {
            self.remarks.push(format!("left out {name}: it is a model, or only for hidden parts"));
        }
        for file in EXERCISES {
            let own = starters.remove(file.name);
            self.starters
                .push((file.name.into(), own.unwrap_or(Contents::Text(file.starter.into()))));
        }
        self.starters.splice(..0, starters);
    }

    fn add_scheme(&mut self, mut scheme: Scheme, secrets: &Secrets) {
        let mut unchecked = Vec::new();
        for paper in &mut scheme.papers {
            unchecked.extend(secrets.remove_from(paper));
            paper.path = paper.path.file_name().unwrap_or_default().into();
        }
        self.remarks.push(format!("put in   the scheme {}", scheme.name));
        for (part, lost) in scheme.parts().zip(&unchecked).filter(|(_, lost)| **lost > 0) {
            let reason = if part.is_hidden {
                "it is hidden"
            } else {
                "for lack of the model, or of a hidden part"
            };
            let examples = count_of(*lost, "example");
            self.remarks.push(format!("         without {examples} of {}: {reason}", part.name));
        }
        self.schemes.push(PublicScheme { submitted: scheme.submitted(), scheme, unchecked });
    }
}

fn read_folder(folder: &Path) -> Result<Vec<File>, String> {
    let failed = |why: String| format!("{}: {why}", folder.display());
    if !fs::metadata(folder).map_err(|error| failed(error.to_string()))?.is_dir() {
        return Err(failed("it is not a folder".into()));
    }
    let entries = tree::read_whole(folder).map_err(|error| failed(error.to_string()))?;
    let file = |entry: tree::Entry| match entry.content {
        Content::File(bytes) => Some(Ok((entry.path, bytes))),
        Content::Refused(why) => Some(Err(failed(format!("{}: {why}", entry.path)))),
        Content::Folder | Content::Document => None,
    };
    entries.into_iter().filter_map(file).collect()
}

/// Whatever its name, since a scheme that was taken for a plain file would be published whole.
fn is_scheme((name, bytes): &File) -> bool {
    let text = decode(bytes).unwrap_or_default().to_lowercase();
    let has = |directive: &str| {
        let mut comments = text.lines().filter_map(|line| line.split_once(";;;"));
        comments.any(|(_, comment)| comment.trim_start().starts_with(directive))
    };
    let is_transcript = names::extension(name) == "transcript" || is_markdown(Path::new(name));
    has("part") && (is_transcript || has("submit") && text.contains("\n>"))
        || is_transcript && has("include")
}

/// A file that is only for others to include need not be a whole scheme.
fn read_schemes(top: &Path, files: &[File]) -> Result<Vec<Scheme>, String> {
    let paths =
        files.iter().filter(|(name, _)| !is_by_product(name)).map(|(name, _)| top.join(name));
    let read: Vec<_> =
        paths.map(|path| (fs::canonicalize(&path).ok(), Scheme::read(&path))).collect();
    let sources = read.iter().flat_map(|(_, own)| own).flat_map(|scheme| &scheme.sources[1..]);
    let included: Vec<_> = sources.map(|path| fs::canonicalize(path).ok()).collect();
    let whole = read.into_iter().filter(|(path, own)| own.is_ok() || !included.contains(path));
    whole.map(|(_, scheme)| scheme).collect()
}

fn secrets_of(schemes: &[Scheme], has_solutions: bool) -> Secrets {
    let solutions: Vec<&[u8]> = EXERCISES.iter().map(|file| file.solution.as_bytes()).collect();
    let mut secrets = Secrets::default();
    solutions.iter().filter(|_| !has_solutions).for_each(|text| secrets.add(text));
    for paper in schemes.iter().flat_map(|scheme| &scheme.papers) {
        let own_models = paper.model.iter().filter(|(_, bytes)| !solutions.contains(&&bytes[..]));
        own_models.for_each(|(_, bytes)| secrets.add(bytes));
        secrets.add_hidden_files(paper);
        secrets.add(&fs::read(&paper.path).unwrap_or_default());
    }
    secrets
}

/// Such a file may hold an earlier state of a secret.
fn is_by_product(name: &str) -> bool {
    ["bak", "fas", "fasl", "lib", "old", "orig", "swp"].contains(&&*names::extension(name))
}
