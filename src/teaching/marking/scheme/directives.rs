//! The lines of a scheme that start with `;;; @`.

use chrono::{NaiveDateTime, TimeDelta};

use crate::teaching::class::names;
use crate::teaching::marking::agreement::Agreement;
use crate::teaching::marking::contest::Contest;
use crate::teaching::marking::lateness::{Penalty, parse_deadline};
use crate::teaching::marking::measure::{Measure, Threshold};
use crate::text::syntax::{self, first_form, is_blank};

const MOST_CASES: usize = 10_000;

/// The first word of each directive, and how the whole is written.
const USAGES: &[(&str, &str)] = &[
    ("agree", "agree N: (FUNCTION ARG...)`, which may have `in any order` after N"),
    ("arguments", "arguments may change`"),
    ("at", "at most NUMBER` or `@at least NUMBER`"),
    ("beat", "beat OPPONENT: 60% of 20 games at depth 2`, which `in GAME.lisp` may follow"),
    ("checks", "checks NAME`"),
    ("due", "due 2026-03-01 23:59`"),
    ("exempt", "exempt DEFINITION: NAME...`"),
    ("forbid", "forbid NAME...`"),
    ("hint", "hint TEXT`"),
    ("include", "include ASSIGNMENT`"),
    ("judge", "judge N: (FUNCTION ARG...) with PREDICATE`"),
    ("late", "late 10% a day`, or `an hour`"),
    ("measure", "measure calls of FUNCTION: FORM` or `@measure LABEL: FORM`"),
    ("model", "model FILE`"),
    ("needs", "needs PART`"),
    ("no", "no marks without agreement`"),
    ("only", "only NAME...`"),
    ("over", "over the model's NAME...`"),
    ("part", "part NAME: N marks`, which `, hidden` or `, by hand` may follow"),
    ("recorded", "recorded N`"),
    ("share", "share NAME...`"),
    ("submit", "submit FILE...`"),
    ("supply", "supply FILE...`"),
    ("tests", "tests FILE.lisp`"),
    ("trial", "trial NAME: no marks`"),
    ("withheld", "withheld N`"),
];

pub enum Directive<'a> {
    Submit(Vec<&'a str>),
    /// One file, whose name may have spaces, or several.
    Supply(&'a str),
    Model(&'a str),
    Include(&'a str),
    Part {
        name: &'a str,
        marks: f64,
        is_hidden: bool,
        is_by_hand: bool,
    },
    Trial(&'a str),
    Tests(&'a str),
    /// An `agree` or a `judge`, and its form.
    Agree(Agreement, &'a str),
    NeedsAgreement,
    ArgumentsMayChange,
    Needs(&'a str),
    Hint(&'a str),
    Forbid(Vec<String>),
    Only(Vec<String>),
    Over(Vec<String>),
    Share(Vec<String>),
    Measure(Measure, &'a str),
    Threshold(Threshold),
    Beat(Contest),
    Due(NaiveDateTime),
    Late(Penalty),
    /// The rest are those that `course release` writes.
    Checks(&'a str),
    /// The next examples are the cases of this agreement.
    Recorded(Agreement),
    Exempt(String, Vec<String>),
    Withheld(usize),
}

/// The first word in lower case, and the rest.
pub fn split(text: &str) -> (String, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word.to_lowercase(), rest.trim())
}

/// `text` is what follows the `@`.
pub fn parse(text: &str) -> Result<Directive<'_>, String> {
    let (word, rest) = split(text);
    let well_formed = if rest.is_empty() { None } else { directive(&word, rest) };
    well_formed.ok_or_else(|| {
        let word = word.trim_end_matches(':');
        let distance = |(known, _): &&(&str, &str)| strsim::damerau_levenshtein(known, word);
        let nearest = USAGES.iter().min_by_key(distance).filter(|usage| distance(usage) <= 2);
        match nearest {
            Some((known, usage)) if *known == word => format!("write this as `;;; @{usage}"),
            Some((known, _)) => format!("there is no directive @{word}; did you mean @{known}?"),
            None => format!("there is no directive @{word}"),
        }
    })
}

fn directive<'a>(word: &str, rest: &'a str) -> Option<Directive<'a>> {
    let phrase = rest.to_lowercase().replace('’', "'");
    match word {
        "submit" => file_names(rest).map(Directive::Submit),
        "supply" => Some(Directive::Supply(rest)),
        "model" => Some(Directive::Model(rest)),
        "include" => Some(Directive::Include(rest)),
        "part" => part(rest),
        "tests" => names::is_lisp(rest).then_some(Directive::Tests(rest)),
        "trial" => rest.strip_suffix(": no marks").map(Directive::Trial),
        "agree" | "judge" => {
            let (count, call) = rest.split_once(':')?;
            let (form, after) = split_form(call)?;
            let agreement = agreement(count, after)?;
            let is_call = !syntax::parse(form).element(0)?.operator().is_empty();
            let is_right_kind = agreement.predicate.is_some() == (word == "judge");
            (is_call && is_right_kind).then_some(Directive::Agree(agreement, form))
        }
        "recorded" => {
            let (count, predicate) = rest.split_at(rest.find(" with ").unwrap_or(rest.len()));
            agreement(count, predicate).map(Directive::Recorded)
        }
        "no" => (phrase == "marks without agreement").then_some(Directive::NeedsAgreement),
        "arguments" => (phrase == "may change").then_some(Directive::ArgumentsMayChange),
        "needs" => Some(Directive::Needs(rest)),
        "hint" => Some(Directive::Hint(rest)),
        "forbid" => Some(Directive::Forbid(symbols(rest))),
        "only" => Some(Directive::Only(symbols(rest))),
        "share" => Some(Directive::Share(symbols(rest))),
        "over" => phrase.strip_prefix("the model's ").map(symbols).map(Directive::Over),
        "measure" => {
            let (label, text) = rest.split_once(':')?;
            let (form, _) = split_form(text).filter(|(_, after)| is_blank(after))?;
            Some(Directive::Measure(Measure::new(label.trim())?, form))
        }
        "at" => {
            let (bound, figure) = phrase.split_once(' ')?;
            let figure = figure.trim().parse().ok().filter(|figure: &f64| figure.is_finite())?;
            let is_upper =
                [("most", true), ("least", false)].iter().find(|(word, _)| *word == bound)?.1;
            Some(Directive::Threshold(Threshold { figure, is_upper }))
        }
        "beat" => Contest::parse(rest).map(Directive::Beat),
        "due" => parse_deadline(rest).map(Directive::Due),
        "late" => {
            let (percent, period) = phrase.split_once('%')?;
            let percent = percent.parse().ok().filter(|percent| (0.0..=100.0).contains(percent))?;
            let period = match period.trim() {
                "a day" => TimeDelta::days(1),
                "an hour" => TimeDelta::hours(1),
                _ => return None,
            };
            Some(Directive::Late(Penalty { percent, period }))
        }
        "checks" => Some(Directive::Checks(rest)),
        "exempt" => {
            let (definition, names) = phrase.rsplit_once(": ")?;
            Some(Directive::Exempt(definition.to_owned(), symbols(names)))
        }
        "withheld" => rest.parse().ok().map(Directive::Withheld),
        _ => None,
    }
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty()).collect()
}

fn symbols(text: &str) -> Vec<String> {
    words(text).into_iter().flat_map(|word| syntax::parse(word).names()).collect()
}

/// The files that a directive names, unless it is a sentence.
pub fn file_names(text: &str) -> Option<Vec<&str>> {
    let words = words(text);
    let are_files = words.len() == 1 || words.iter().all(|word| word.contains('.'));
    (are_files && !words.is_empty()).then_some(words)
}

/// The first form of a text, and what follows it.
fn split_form(text: &str) -> Option<(&str, &str)> {
    let range = first_form(text)?;
    Some((&text[range.clone()], &text[range.end..]))
}

fn part(text: &str) -> Option<Directive<'_>> {
    let (name, worth) = text.rsplit_once(':')?;
    let worth = worth.to_lowercase();
    let mut clauses = worth.trim_end_matches('.').split(',').map(str::trim);
    let figure = clauses.next()?.trim_end_matches('s').trim_end_matches("mark");
    let marks = figure.trim().parse().ok().filter(|marks| (0.0..=1e9).contains(marks))?;
    let kinds: Vec<&str> = clauses.collect();
    let (is_hidden, is_by_hand) = (kinds == ["hidden"], kinds == ["by hand"]);
    let is_known = kinds.is_empty() || is_hidden || is_by_hand;
    is_known.then_some(Directive::Part { name: name.trim(), marks, is_hidden, is_by_hand })
}

/// From a count such as `20 in any order`, and an ending that is blank or `with PREDICATE`.
fn agreement(count: &str, ending: &str) -> Option<Agreement> {
    let figure = count.trim().trim_end_matches("in any order");
    let in_any_order = figure != count.trim();
    let count = figure.trim().parse().ok().filter(|count| (1..=MOST_CASES).contains(count))?;
    let predicate = match ending.trim_start().strip_prefix("with ") {
        Some(text) => Some(split_form(text).filter(|(_, after)| is_blank(after))?.0.to_owned()),
        None if is_blank(ending) => None,
        None => return None,
    };
    Some(Agreement { count, in_any_order, predicate, cases: Vec::new() })
}
