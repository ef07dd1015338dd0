//! The comments that mean something in a scheme. Prose may begin with the same words.

use crate::text::syntax::{self, first_form, is_blank};

const MOST_CASES: usize = 10_000;

#[derive(Debug, PartialEq)]
pub enum Directive<'a> {
    Submit(&'a str),
    Supply(&'a str),
    Model(&'a str),
    Include(&'a str),
    Part { name: &'a str, marks: f64, is_hidden: bool, is_by_hand: bool },
    Trial(&'a str),
    Agree { count: usize, in_any_order: bool, form: &'a str },
    Forbid(Vec<String>),
    Over(Vec<String>),
    NeedsAgreement,
}

/// `None` for prose. It is an error if it is plainly meant as a directive, and is not one.
pub fn parse(text: &str) -> Result<Option<Directive<'_>>, String> {
    let Some((word, rest)) = text.split_once(char::is_whitespace) else { return Ok(None) };
    let (rest, lower) = (rest.trim(), rest.trim().to_lowercase().replace('’', "'"));
    let names =
        |text: &str| words(text).into_iter().flat_map(|word| syntax::parse(word).names()).collect();
    Ok(match word.trim_end_matches(':').to_lowercase().as_str() {
        "submit" => Some(Directive::Submit(rest)),
        "supply" => Some(Directive::Supply(rest)),
        "part" => part(rest)?,
        _ if word.ends_with(':') => None,
        "model" => Some(Directive::Model(rest)),
        "include" => Some(Directive::Include(rest)),
        "agree" => agreement(rest)?,
        "forbid" => Some(Directive::Forbid(names(rest))),
        "over" => lower.strip_prefix("the model's ").map(names).map(Directive::Over),
        "no" => (lower == "marks without agreement").then_some(Directive::NeedsAgreement),
        "trial" => rest.strip_suffix(": no marks").map(Directive::Trial),
        _ => None,
    })
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty()).collect()
}

/// The files that a directive names, or none if it is a sentence.
pub fn file_names(text: &str) -> Vec<&str> {
    let words = words(text);
    if words.len() == 1 || words.iter().all(|word| word.contains('.')) { words } else { Vec::new() }
}

fn part(text: &str) -> Result<Option<Directive<'_>>, String> {
    let (name, worth) = text.rsplit_once(':').unwrap_or((text, ""));
    let worth = worth.to_lowercase();
    let mut clauses = worth.trim_end_matches('.').split(',').map(str::trim);
    let figure = clauses.next().unwrap_or_default().trim_end_matches('s').trim_end_matches("mark");
    let marks = figure.trim().parse().ok().filter(|marks| (0.0..=1e9).contains(marks));
    let (name, kinds) = (name.trim(), clauses.collect::<Vec<_>>());
    let (is_hidden, is_by_hand) = (kinds == ["hidden"], kinds == ["by hand"]);
    if let Some(marks) = marks.filter(|_| kinds.is_empty() || is_hidden || is_by_hand) {
        return Ok(Some(Directive::Part { name, marks, is_hidden, is_by_hand }));
    }
    let last_word = text.trim_end_matches(['.', 's', ')']).to_lowercase();
    let is_meant = last_word.ends_with("mark")
        || last_word.ends_with("point")
        || worth.trim().starts_with(|c: char| c.is_ascii_digit());
    match is_meant {
        true => Err("write a part as `;;; part NAME: N marks`, which `, hidden` or `, by hand` \
                     may follow"
            .into()),
        false => Ok(None),
    }
}

fn agreement(text: &str) -> Result<Option<Directive<'_>>, String> {
    let (count, form) = text.split_once(':').unwrap_or((text, ""));
    let (figure, form) = (count.trim_end_matches("in any order"), form.trim());
    let Some(number) = figure.trim().parse::<usize>().ok().filter(|_| form.starts_with('(')) else {
        return Ok(None);
    };
    let end = first_form(form).ok_or("the form of an `agree` must end on its own line")?.end;
    if !is_blank(&form[end..]) {
        return Ok(None);
    }
    match (1..=MOST_CASES).contains(&number)
        && syntax::parse(form).elements().any(|call| !call.operator().is_empty())
    {
        true => {
            let in_any_order = figure != count;
            Ok(Some(Directive::Agree { count: number, in_any_order, form: &form[..end] }))
        }
        false => {
            Err(format!("write `;;; agree N: (FUNCTION ARG...)`, with N from 1 to {MOST_CASES}"))
        }
    }
}
