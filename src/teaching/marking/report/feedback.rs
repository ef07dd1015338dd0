//! A plain text file for each student: in a folder, or in a zip that their system takes back.

use std::collections::HashSet;
use std::io::{self, Cursor, Write};
use std::path::Path;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{
    DIFF_KEY, describe_failures, describe_score, describe_set_up, part_heading, total_out_of,
};
use crate::host::replace_file;
use crate::teaching::batch::table::printable;
use crate::teaching::class::handins::ReturnAddress;
use crate::teaching::class::names;
use crate::teaching::marking::marks::{LineComment, Marks};
use crate::teaching::marking::scheme::Scheme;
use crate::teaching::transcript::document::has_extension;
use crate::text::reader::decode::decode;

const LONGEST_FILE_NAME: usize = 60;

pub fn write(path: &Path, scheme: &Scheme, class: &[Marks]) -> io::Result<()> {
    let mut files = class.iter().zip(file_names(class));
    if !has_extension(path, "zip") || path.is_dir() {
        std::fs::create_dir_all(path)?;
        return files.try_for_each(|(marks, name)| {
            replace_file(&path.join(name), text(scheme, marks).as_bytes())
        });
    }
    let mut entries = Vec::new();
    for (marks, name) in files {
        let text = text(scheme, marks).into_bytes();
        entries.push(
            match marks.hand_in.return_address.as_ref().filter(|_| !marks.has_unsafe_address) {
                Some(ReturnAddress { prefix, shown_as }) if names::extension(shown_as) == "zip" => {
                    (format!("{prefix}feedback.zip"), zipped(vec![("feedback.txt".into(), text)])?)
                }
                Some(ReturnAddress { prefix, .. }) => (format!("{prefix}feedback.txt"), text),
                None => (name, text),
            },
        );
    }
    replace_file(path, &zipped(entries)?)
}

fn zipped(files: Vec<(String, Vec<u8>)>) -> io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

fn describe_line_comments(marks: &Marks) -> String {
    let describe = |LineComment { file, line, text }: &LineComment| {
        let source = marks.selection.files.iter().find(|(name, _)| name == file);
        let source = source.and_then(|(_, bytes)| decode(bytes).ok()).unwrap_or_default();
        let code = source.lines().nth(line.saturating_sub(1)).unwrap_or_default().trim();
        format!("{file}:{line}: {code}\n    {}\n", text.replace('\n', "\n    "))
    };
    marks.line_comments.iter().map(describe).collect()
}

fn file_names(class: &[Marks]) -> impl Iterator<Item = String> {
    let mut taken = HashSet::new();
    class.iter().map(move |marks| {
        let is_unsafe = |c: char| c.is_control() || "/\\:*?\"<>|".contains(c);
        let stem: String =
            marks.name().replace(is_unsafe, "_").chars().take(LONGEST_FILE_NAME).collect();
        let stem = if is_reserved(&stem) { format!("_{stem}") } else { stem };
        let mut name = format!("{stem}.txt");
        let mut namesakes = 1;
        while !taken.insert(name.to_lowercase()) {
            namesakes += 1;
            name = format!("{stem} ({namesakes}).txt");
        }
        name
    })
}

/// Whether Windows takes the name for a device, whatever extension it is given.
fn is_reserved(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL"].contains(&&*stem)
        || port.is_some_and(|number| {
            number.chars().count() == 1 && number.starts_with(char::is_numeric)
        })
}

fn text(scheme: &Scheme, marks: &Marks) -> String {
    let total = total_out_of(marks, scheme.max_score());
    let so_far = if marks.unmarked().is_some() && marks.total().is_some() { " so far" } else { "" };
    let mut text = format!("{}\n{}: {total}{so_far}\n", marks.name(), scheme.name);
    text.extend(marks.all_notes().iter().map(|note| format!("Note: {note}\n")));
    if marks.parts.iter().flat_map(|part| part.open_verdicts()).any(|verdict| !verdict.passed) {
        text += &format!("\n{DIFF_KEY}\n");
    }
    let mut add_section = |heading: &str, body: String| {
        text += &format!("\n{heading}\n");
        text.extend(body.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n"));
    };
    let set_up = describe_set_up(marks);
    if !set_up.is_empty() {
        add_section("Loading", set_up);
    }
    for part in &marks.parts {
        add_section(&part_heading(part), describe_score(part) + &describe_failures(part));
    }
    if !marks.line_comments.is_empty() {
        add_section("Comments on your code", describe_line_comments(marks));
    }
    printable(&text)
}
