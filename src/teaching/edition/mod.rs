//! An edition of the browser page: the handouts and the public checks that it comes with.
//!
//! Whatever is in a page is public, so all that goes in is a [`Release`].

pub mod contents;

use serde::{Deserialize, Serialize};

use super::batch::page::embedded;
use super::class::names;
use super::confinement::{File, top_level_forms};
use super::course::files::{BUNDLED, BundledFile};
use super::marking::release::Release;
use crate::text::syntax;
use contents::Contents;

/// How the page's element for its edition starts.
const SLOT: &str = concat!(
    r#"<script id="edition" type="application/json" data-version=""#,
    env!("CARGO_PKG_VERSION"),
    r#"">"#
);

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Edition {
    /// What the browser keeps the student's work under. The page of no course has none.
    id: Option<String>,
    title: Option<String>,
    /// Whether any assignment is about Connect-4.
    has_game: bool,
    /// What a student finds on the first visit.
    starters: Vec<(String, Contents)>,
    course: Vec<CourseFile>,
    checks: Vec<PublicChecks>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct CourseFile {
    /// Whether the assignments build on it, so that it is worth a place in the list.
    is_used: bool,
    name: &'static str,
    summary: &'static str,
    text: &'static str,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PublicChecks {
    pub name: String,
    pub submitted: Vec<String>,
    pub text: String,
    pub supplied: Vec<(String, Contents)>,
}

impl Edition {
    pub fn new(
        releases: Vec<Release>,
        id: Option<String>,
        title: Option<String>,
    ) -> Result<Edition, String> {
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
        let texts = checks.iter().map(|checks| syntax::parse(&checks.text));
        let loaded = Vec::from_iter(
            texts.chain(top_level_forms(&handout)).flat_map(|form| form.loaded_names()),
        );
        let is_loaded = |name| loaded.iter().any(|loaded| names::stands_for(name, loaded));
        let has_game = ["connect-4", "c4lines"].into_iter().any(is_loaded);
        let course = BUNDLED.iter().map(|&BundledFile { name, summary, text, .. }| {
            let is_used = is_loaded(name) || has_game && name != "heuristic-search.lisp";
            CourseFile { is_used, name, summary, text }
        });
        Ok(Edition {
            id,
            title,
            has_game,
            starters: as_contents(handout),
            course: course.collect(),
            checks,
        })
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
