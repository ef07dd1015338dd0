//! Reads the schemes of formats 1 and 2, whose directives had no `@`. No other module knows them.
//!
//! There, a comment was a directive if it fitted one exactly, and a hand-in saw all that the
//! scheme defined. Each comment is put into today's words, on the same line.

use super::Paper;
use super::directives::{self, Directive};
use super::slips::{Fits, intended};
use crate::teaching::confinement::insulation::variable_names;
use crate::teaching::transcript::document::Document;

const WORDS: [&str; 10] =
    ["submit", "supply", "part", "model", "include", "agree", "forbid", "over", "no", "trial"];
/// These could have a colon after them. After any other, it made the line a comment.
const WORDS_WITH_COLON: [&str; 3] = ["submit:", "supply:", "part:"];

/// Whether no directive has its `@`.
pub fn is_needed(document: &Document) -> bool {
    let is_directive = |text: &str| directives::parse(text).is_ok();
    !document.comments().any(|comment| comment.text.strip_prefix('@').is_some_and(is_directive))
}

pub struct Migrated {
    /// What the comment would say today.
    pub text: String,
    pub warning: Option<&'static str>,
}

/// It is an error if the comment is plainly a slip for a directive.
pub fn migrate(comment: &str, fits: Fits) -> Result<Migrated, String> {
    let (word, _) = directives::split(comment);
    let bare_word = word.trim_end_matches(':');
    let text = match intended(comment, fits) {
        Some(meant) if WORDS.contains(&bare_word) => {
            let directive = meant.map_err(|problem| problem.replace('@', ""))?;
            if word != bare_word && !WORDS_WITH_COLON.contains(&&*word) {
                return Err(format!("write `{bare_word}` with no colon after it"));
            }
            return Ok(Migrated { text: format!("@{directive}"), warning: None });
        }
        None if !comment.starts_with('@') => comment.to_owned(),
        // Today this prose would be taken for a directive.
        _ => format!("Note: {comment}"),
    };
    let warning = match directives::parse(comment) {
        Ok(Directive::Forbid(_)) => {
            Some("these are not all functions or macros, so this is only a comment")
        }
        Ok(Directive::Over(_)) => {
            Some("the model, named above it, does not define all these, so this is only a comment")
        }
        _ => None,
    };
    Ok(Migrated { text, warning })
}

/// Whether a comment that lacks its three semicolons could have been a directive.
pub fn knows(comment: &str) -> bool {
    WORDS.contains(&directives::split(comment).0.trim_end_matches(':'))
}

/// With no model to show which of the scheme's variables a hand-in needs, it still sees them all.
pub fn share_variables(paper: &mut Paper) {
    if paper.model.is_empty() {
        paper.shared = paper.forms().flat_map(|form| variable_names(&form)).collect();
    }
    if !paper.shared.is_empty() {
        let names = Vec::from_iter(paper.shared.iter().map(String::as_str));
        paper.text += &format!("\n;;; @share {}\n", names.join(" "));
    }
}
