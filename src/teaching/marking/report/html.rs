//! One self-contained page: the spread of marks, the parts most often missed, and every diff.
//!
//! The page has no script, and every text from a scheme or a hand-in goes through [`escape`].

use super::{DIFF_KEY, describe_failures, describe_set_up, out_of, summary};
use crate::teaching::batch::table::printable;
use crate::teaching::marking::marks::{Marks, rounded};
use crate::teaching::marking::scheme::{Part, Scheme};

const STYLE: &str = include_str!("style.css");
const MOST_BARS: f64 = 20.0;

pub fn render(scheme: &Scheme, class: &[Marks]) -> String {
    let title = format!("Marks for {}", escape(&scheme.name));
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{STYLE}</style>
</head>
<body>
<h1>{title}</h1>
<p>{summary}</p>
<h2>Spread of marks</h2>
<div class="spread">
{spread}</div>
<h2>Parts most often missed</h2>
<table>
<tr><th>Part</th><th colspan="2">Students who lost marks</th><th>Mean</th><th>Example most often failed</th></tr>
{parts}</table>
<h2>Students</h2>
<p class="quiet">Open a row to see its diffs. {DIFF_KEY}</p>
{students}</body>
</html>
"#,
        summary = summary::one_line(scheme, class),
        spread = spread(scheme, class),
        parts = missed_parts(scheme, class),
        students = class.iter().map(|marks| student(scheme, marks)).collect::<String>(),
    )
}

/// A bar for each whole mark, or for each few if there are many.
fn spread(scheme: &Scheme, class: &[Marks]) -> String {
    let most = scheme.max_score().floor() as usize;
    let width = (most as f64 / MOST_BARS).ceil().max(1.0) as usize;
    let mut counts = vec![0; most / width + 1];
    for marks in class {
        counts[(rounded(marks.score) as usize).min(most) / width] += 1;
    }
    let tallest = counts.iter().copied().max().unwrap_or(0);
    let bar = |(index, &count): (usize, &usize)| {
        let (low, high) = (index * width, (index * width + width - 1).min(most));
        let label = if low == high { low.to_string() } else { format!("{low}–{high}") };
        let figure = if count == 0 { String::new() } else { count.to_string() };
        let height = percent(count, tallest) / 10.0;
        format!(
            "<div><b>{figure}</b><i style=\"height:{height:.2}rem\"></i><span>{label}</span></div>\n"
        )
    };
    counts.iter().enumerate().map(bar).collect()
}

fn missed_parts(scheme: &Scheme, class: &[Marks]) -> String {
    let missed_by = |part: &Part| class.iter().filter(|marks| !marks.has_passed_all(part)).count();
    let mut parts: Vec<&Part> = scheme.parts.iter().collect();
    parts.sort_by_key(|part| std::cmp::Reverse(missed_by(part)));
    let row = |part: &Part| {
        let passes =
            |&example: &usize| class.iter().filter(|marks| marks.has_passed(example)).count();
        let hardest = part.examples.clone().min_by_key(passes).filter(|_| missed_by(part) > 0);
        let total: f64 = class.iter().map(|marks| marks.score_for(part)).sum();
        format!(
            "<tr><td>{}</td><td class=\"figure\">{}</td><td>{}</td><td class=\"figure\">{}</td>\
             <td><code>{}</code></td></tr>\n",
            escape(&part.name),
            missed_by(part),
            meter("missed", percent(missed_by(part), class.len())),
            out_of(total / class.len().max(1) as f64, part.marks),
            escape(&hardest.map(|example| scheme.examples[example].source()).unwrap_or_default()),
        )
    };
    parts.into_iter().map(row).collect()
}

fn student(scheme: &Scheme, marks: &Marks) -> String {
    let section =
        |heading: &str, text: String| format!("<h3>{}</h3>\n{}", escape(heading), listing(&text));
    let set_up = describe_set_up(scheme, marks);
    let mut body = if set_up.is_empty() { set_up } else { section("Loading", set_up) };
    for part in &scheme.parts {
        let heading = format!("{}: {}", part.name, out_of(marks.score_for(part), part.marks));
        body += &section(&heading, describe_failures(scheme, marks, part));
    }
    format!(
        "<details><summary><b>{}</b><span class=\"figure\">{}</span>{}<span class=\"quiet\">{}</span></summary>\n\
         {body}</details>\n",
        escape(&marks.name),
        out_of(marks.score, scheme.max_score()),
        meter("earned", 100.0 * marks.score / scheme.max_score().max(f64::MIN_POSITIVE)),
        escape(&marks.note()),
    )
}

/// Text with the lines of its diffs coloured.
fn listing(text: &str) -> String {
    let line = |line: &str| match line.get(..2) {
        Some("- ") => format!("<del>{}</del>\n", escape(line)),
        Some("+ ") => format!("<ins>{}</ins>\n", escape(line)),
        _ => escape(line) + "\n",
    };
    if text.is_empty() {
        String::new()
    } else {
        format!("<pre>{}</pre>\n", text.lines().map(line).collect::<String>())
    }
}

fn meter(kind: &str, percent: f64) -> String {
    format!("<span class=\"meter\"><i class=\"{kind}\" style=\"width:{percent:.0}%\"></i></span>")
}

fn percent(count: usize, whole: usize) -> f64 {
    100.0 * count as f64 / whole.max(1) as f64
}

fn escape(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
