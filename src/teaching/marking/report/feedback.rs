//! A plain text file for each student.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::Path;

use super::{DIFF_KEY, describe_failures, describe_set_up, out_of};
use crate::teaching::batch::table::printable;
use crate::teaching::marking::marks::Marks;
use crate::teaching::marking::scheme::Scheme;

const LONGEST_FILE_NAME: usize = 60;

pub fn write(folder: &Path, scheme: &Scheme, class: &[Marks]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut taken = HashSet::new();
    for marks in class {
        let is_unsafe = |c: char| c.is_control() || "/\\:*?\"<>|".contains(c);
        let stem: String =
            marks.name.replace(is_unsafe, "_").chars().take(LONGEST_FILE_NAME).collect();
        let mut name = format!("{stem}.txt");
        let mut namesakes = 1;
        while !taken.insert(name.to_lowercase()) {
            namesakes += 1;
            name = format!("{stem} ({namesakes}).txt");
        }
        fs::write(folder.join(name), printable(&text(scheme, marks)))?;
    }
    Ok(())
}

fn text(scheme: &Scheme, marks: &Marks) -> String {
    let mut text =
        format!("{}\n{}: {}\n", marks.name, scheme.name, out_of(marks.score, scheme.max_score()));
    text.extend(marks.notes.iter().map(|note| format!("Note: {note}\n")));
    if marks.verdicts.iter().skip(scheme.set_up_count()).any(|verdict| !verdict.passed) {
        text += &format!("\n{DIFF_KEY}\n");
    }
    let mut add_section = |heading: &str, body: String| {
        text += &format!("\n{heading}\n");
        text.extend(body.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n"));
    };
    let set_up = describe_set_up(scheme, marks);
    if !set_up.is_empty() {
        add_section("Loading", set_up);
    }
    for part in &scheme.parts {
        let heading = format!("{}: {}", part.name, out_of(marks.score_for(part), part.marks));
        add_section(&heading, describe_failures(scheme, marks, part));
    }
    text
}
