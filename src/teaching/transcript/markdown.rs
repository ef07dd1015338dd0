//! Finds the `transcript` code blocks of a Markdown file, as CommonMark reads it.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

pub struct Block {
    /// How many lines of the file come before `text`.
    pub offset: usize,
    /// The lines between the fences, without their margin.
    pub text: String,
    /// What a new line needs before it: a list item's indentation, or the marks of a quotation.
    pub margin: String,
}

impl Block {
    pub fn lines(&self) -> Range<usize> {
        self.offset..self.offset + self.text.lines().count()
    }
}

/// Whether the line could open or close a code block, at some depth of lists and quotations.
pub fn is_fence(line: &str) -> bool {
    let first = Parser::new(line.trim_start_matches([' ', '\t', '>'])).next();
    first.is_some_and(|event| language(&event).is_some())
}

pub fn transcript_blocks(page: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut events = Parser::new(page).into_offset_iter();
    while let Some((event, range)) = events.next() {
        if language(&event).is_some_and(|name| name.eq_ignore_ascii_case("transcript")) {
            let before: Vec<&str> = page[..range.start].split('\n').collect();
            let pieces = events.by_ref().map_while(|(event, _)| match event {
                Event::Text(piece) => Some(piece.into_string()),
                _ => None,
            });
            let margin = margin_below(before[before.len() - 1]);
            blocks.push(Block { offset: before.len(), text: pieces.collect(), margin });
        }
    }
    blocks
}

/// The first word after the fence, if the event opens a fenced block.
fn language<'a>(event: &'a Event) -> Option<&'a str> {
    match event {
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => info.split([' ', ',']).next(),
        _ => None,
    }
}

/// The margin of the lines below a fence that has `lead` before it on its own line.
fn margin_below(lead: &str) -> String {
    let mut margin = String::new();
    for (index, mark) in lead.char_indices() {
        margin += match mark {
            // Markdown takes one space after a `>` as part of it, and that must not be the text's.
            '>' if !lead[index + 1..].starts_with([' ', '\t']) => "> ",
            '>' => ">",
            '\t' => "\t",
            // A list item's bullet or number is not repeated.
            _ => " ",
        };
    }
    margin
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_one_block(page: &str, lines: Range<usize>, text: &str, margin: &str) {
        let [block] = &transcript_blocks(page)[..] else { panic!("not one block in {page}") };
        assert_eq!((block.lines(), &*block.text, &*block.margin), (lines, text, margin));
    }

    #[test]
    fn only_transcript_blocks_count() {
        let page = "```lisp\n> 1\n```\n````markdown\n```transcript\n> 2\n```\n````\n\
                    - item\n  ~~~Transcript,slow\n  > 3\n  ~~~";
        assert_one_block(page, 10..11, "> 3\n", "  ");
    }

    #[test]
    fn a_fence_may_start_on_the_line_of_a_list_item() {
        assert_one_block("- ```transcript\n  > 1\n\n   1\n  ```\n", 1..4, "> 1\n\n 1\n", "  ");
        assert_one_block("> 10. ```transcript\n>     > 1\n>     ```\n", 1..2, "> 1\n", ">     ");
        assert_one_block("-\t```transcript\n\t> 1\n\t```\n", 1..2, "> 1\n", " \t");
        assert_one_block("- ```lisp\n  1\n  ```\n\n```transcript\n> 2\n```\n", 5..6, "> 2\n", "");
    }

    #[test]
    fn a_fence_in_a_comment_or_in_indented_code_is_no_fence() {
        assert!(transcript_blocks("<!--\n\n```transcript\n> 1\n```\n\n-->\n").is_empty());
        assert!(transcript_blocks("Write:\n\n    ```transcript\n    > 1\n    ```\n").is_empty());
        assert_one_block("<!--\n```\n-->\n```transcript\n> 2\n```\n", 4..5, "> 2\n", "");
    }

    #[test]
    fn an_indented_fence_has_its_indentation_as_a_margin() {
        assert_one_block("  ```transcript\n  > 1\n   1\n  ```\n", 1..3, "> 1\n 1\n", "  ");
    }

    #[test]
    fn a_block_ends_with_its_quotation() {
        assert_one_block(">```transcript\n> > 1\n>1\n\nProse\n", 1..3, "> 1\n1\n", "> ");
    }
}
