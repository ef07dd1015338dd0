//! Finds the `transcript` code blocks of a Markdown file.

use std::ops::Range;

pub struct Block {
    /// The lines between the fences.
    pub lines: Range<usize>,
    /// What stands before each line: the indentation of a list item, or the marks of a quotation.
    pub margin: String,
}

impl Block {
    pub fn strip_margin<'a>(&self, line: &'a str) -> &'a str {
        let shared = self.margin.bytes().zip(line.bytes()).take_while(|(a, b)| a == b).count();
        &line[shared..]
    }
}

struct Fence<'a> {
    margin: &'a str,
    marks: &'a str,
    info: &'a str,
}

fn fence(line: &str) -> Option<Fence<'_>> {
    let text = line.trim_start_matches([' ', '\t', '>']);
    let mark = text.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let info = text.trim_start_matches(mark);
    let marks = &text[..text.len() - info.len()];
    let margin = &line[..line.len() - text.len()];
    (marks.len() >= 3 && !info.contains('`')).then(|| Fence { margin, marks, info: info.trim() })
}

pub fn is_fence(line: &str) -> bool {
    fence(line).is_some()
}

pub fn transcript_blocks(lines: &[&str]) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut next = 0;
    while next < lines.len() {
        next += 1;
        let Some(opening) = fence(lines[next - 1]) else { continue };
        let closes = |line: &&str| {
            fence(line)
                .is_some_and(|end| end.marks.starts_with(opening.marks) && end.info.is_empty())
        };
        let end = lines[next..].iter().position(closes).map_or(lines.len(), |count| next + count);
        let language = opening.info.split([' ', ',']).next().unwrap_or_default();
        if language.eq_ignore_ascii_case("transcript") {
            blocks.push(Block { lines: next..end, margin: opening.margin.to_owned() });
        }
        next = end + 1;
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_transcript_blocks_count() {
        let text = "```lisp\n> 1\n```\n````markdown\n```transcript\n> 2\n```\n````\n\
                    - item\n  ~~~transcript\n  > 3\n  ~~~";
        let lines: Vec<&str> = text.lines().collect();
        let blocks = transcript_blocks(&lines);
        assert_eq!(blocks.len(), 1);
        assert_eq!(blocks[0].lines, 10..11);
        assert_eq!(blocks[0].strip_margin(lines[10]), "> 3");
    }
}
