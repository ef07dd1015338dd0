//! The reference to the standard names. It is the manual's own Markdown, built into the program.
//!
//! An entry is a `##` heading with one or more names, a block with a line of usage for each, and
//! then prose and examples.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

macro_rules! pages {
    ($($name:literal)*) => {
        &[$(include_str!(concat!("../../docs/reference/", $name, ".md"))),*]
    };
}

const PAGES: &[&str] = pages! {
    "arrays" "control" "files" "functions" "lists" "loops" "macros" "mapping" "numbers" "objects"
    "printing" "sequences" "strings" "symbols" "tables" "tools" "types" "variables"
};

#[derive(Clone, Copy)]
pub struct Entry {
    /// How this name is used, on one line.
    pub usage: &'static str,
    /// The Markdown under the heading, which may be shared with other names.
    pub text: &'static str,
}

/// The names and the Markdown of each entry, in the manual's order.
pub fn sections() -> impl Iterator<Item = (Vec<&'static str>, &'static str)> {
    let sections = PAGES.iter().flat_map(|page| page.split("\n## ").skip(1));
    sections.filter_map(|section| section.split_once('\n')).map(|(heading, text)| {
        (heading.trim_end().split(", ").map(|name| name.trim_matches('`')).collect(), text)
    })
}

static ENTRIES: LazyLock<FxHashMap<&str, Entry>> = LazyLock::new(|| {
    let entries = sections().flat_map(|(names, text)| {
        let usages = text.trim_start().lines().skip(1);
        names.into_iter().zip(usages).map(move |(name, usage)| (name, Entry { usage, text }))
    });
    entries.collect()
});

/// `name` is in lower case.
pub fn entry(name: &str) -> Option<Entry> {
    ENTRIES.get(name).copied()
}

pub fn names() -> impl Iterator<Item = &'static str> {
    ENTRIES.keys().copied()
}

impl Entry {
    /// For a terminal: the usage and the examples are indented, and the markup is left out.
    pub fn plain_text(self) -> String {
        let (mut plain, mut is_in_block) = (String::new(), false);
        for line in self.text.trim().lines() {
            match line {
                _ if line.starts_with("```") => is_in_block = !is_in_block,
                _ if is_in_block => plain.extend(["  ", line, "\n"]),
                _ => plain.extend([&plain_line(line), "\n"]),
            }
        }
        plain
    }
}

/// A table keeps its columns, a link becomes its words, and a name stands out in capitals.
fn plain_line(line: &str) -> String {
    use pulldown_cmark::{Event, Parser};
    if line.starts_with('|') {
        return line.replace('`', " ");
    }
    let words = |event| match event {
        Event::Code(name)
            if name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-') =>
        {
            Some(name.to_uppercase())
        }
        Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => Some(text.into_string()),
        _ => None,
    };
    Parser::new(line).filter_map(words).collect()
}
