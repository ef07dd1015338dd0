//! An edition of the browser page: the handouts and the public checks that it comes with.
//!
//! Whatever is in a page is public, so all that goes in is a [`Release`].

pub mod contents;

use serde::{Deserialize, Serialize};

use super::batch::page::embedded;
use super::confinement::File;
use super::course::files::BUNDLED;
use super::marking::release::Release;
use contents::Contents;

/// How the page's element for its edition starts.
const SLOT: &str = concat!(
    r#"<script id="edition" type="application/json" data-version=""#,
    env!("CARGO_PKG_VERSION"),
    r#"">"#
);

#[derive(Serialize)]
pub struct Edition {
    /// What a student finds on the first visit.
    starters: Vec<(String, Contents)>,
    course: Vec<CourseFile>,
    checks: Vec<PublicChecks>,
}

#[derive(Serialize)]
struct CourseFile {
    name: &'static str,
    summary: &'static str,
    text: &'static str,
}

#[derive(Serialize, Deserialize)]
pub struct PublicChecks {
    pub name: String,
    pub submitted: Vec<String>,
    pub text: String,
    pub supplied: Vec<(String, Contents)>,
}

impl Edition {
    pub fn new(releases: Vec<Release>) -> Result<Edition, String> {
        let (mut handout, mut checks) = (Vec::<File>::new(), Vec::new());
        for release in releases {
            for file in release.handout {
                match handout.iter().find(|(name, _)| *name == file.0) {
                    None => handout.push(file),
                    Some(other) if *other == file => {}
                    Some(_) => {
                        return Err(format!("two handouts have different files called {}", file.0));
                    }
                }
            }
            checks.extend(release.checks.into_iter().map(|checks| PublicChecks {
                supplied: as_contents(checks.supplied),
                name: checks.name,
                submitted: checks.submitted,
                text: checks.text,
            }));
        }
        let course = BUNDLED.iter().map(|file| CourseFile {
            name: file.name,
            summary: file.summary,
            text: file.text,
        });
        Ok(Edition { starters: as_contents(handout), course: course.collect(), checks })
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
}

fn as_contents(files: Vec<File>) -> Vec<(String, Contents)> {
    files.into_iter().map(|(name, bytes)| (name, Contents::of_saved_file(&bytes))).collect()
}
