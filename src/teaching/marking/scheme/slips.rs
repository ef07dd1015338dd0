//! Tells prose from a comment that was meant as a directive, and would otherwise be passed over.

use super::directives::{self, Directive};

/// Whether a well-formed directive makes sense where it stands, as prose with its words would not.
pub type Fits<'a> = &'a dyn Fn(&Directive) -> bool;

/// The directive that a comment with no `@` would be, or what is wrong with it. `None` for prose.
pub fn intended(comment: &str, fits: Fits) -> Option<Result<String, String>> {
    let (word, rest) = directives::split(comment);
    let word = word.trim_end_matches(':');
    let text = format!("{word} {rest}");
    match directives::parse(&text) {
        Ok(directive) => fits(&directive).then(|| Ok(text.clone())),
        Err(problem) => is_attempt(word, rest).then_some(Err(problem)),
    }
}

/// Whether words that are no directive have enough of the shape of one.
fn is_attempt(word: &str, rest: &str) -> bool {
    let starts_with_digit = |text: &str| text.trim().starts_with(|c: char| c.is_ascii_digit());
    match word {
        "part" => {
            let ending = rest.trim_end_matches(['.', 's', ')']).to_lowercase();
            ending.ends_with("mark")
                || ending.ends_with("point")
                || rest.rsplit_once(':').is_some_and(|(_, worth)| starts_with_digit(worth))
        }
        "agree" | "judge" => starts_with_digit(rest) && rest.contains('('),
        _ => false,
    }
}
