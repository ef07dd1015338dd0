//! Line wrapping by CLISP's rules, in one pass.
//!
//! A *group*, such as a list, is a row of *blocks*, such as its elements. Each block
//! is laid out as if it began a line at the group's indentation. If it then needs
//! several lines it shares none with its neighbours; if it needs one, it joins the
//! block before it where there is room. So the space before a block becomes a line
//! break or not as soon as the block ends.

use crate::text::streams::column_after;

/// Indentation stops growing here, which keeps the text of a very deep object linear.
const DEEPEST_INDENT: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// As many blocks on a line as fit.
    Fill,
    /// All blocks on one line, or each on its own.
    Linear,
}

struct Group {
    style: Style,
    indent: usize,
    /// The width of the brackets that follow the last block.
    trail: usize,
    on_last_block: bool,
    block_start: usize,
    first_column: usize,
    /// The space before the present block: its offset, and the column that it is at.
    gap: Option<(usize, usize)>,
    /// The number of line ends in the whole text when the present block began.
    lines_before: Option<usize>,
    follows_many_lines: bool,
    /// A linear group's spaces, and whether they are to be breaks.
    gaps: Vec<usize>,
    is_broken: bool,
}

#[derive(Default)]
pub struct Layout {
    pub text: String,
    pub column: usize,
    /// `None` if nothing is to be wrapped.
    margin: Option<usize>,
    /// The column of the stream. CLISP ignores it in measuring anything but a linear group.
    origin: usize,
    groups: Vec<Group>,
    /// The offsets of the spaces that become line ends, each with the next line's indentation.
    breaks: Vec<(usize, usize)>,
    /// The spaces that the breaks will add.
    indentation: usize,
    lines: usize,
}

impl Layout {
    pub fn new(margin: Option<usize>, origin: usize) -> Layout {
        Layout {
            margin,
            origin,
            column: if margin.is_some() { 0 } else { origin },
            ..Layout::default()
        }
    }

    /// Roughly the memory that the finished text needs.
    pub fn bytes(&self) -> usize {
        self.text.len() + self.breaks.len() * size_of::<(usize, usize)>() + self.indentation
    }

    pub fn write(&mut self, text: &str) {
        let start = self.text.len();
        self.text.push_str(text);
        self.account_for_text_from(start);
    }

    /// Takes note of what was appended to `text` directly.
    pub fn account_for_text_from(&mut self, start: usize) {
        let added = &self.text[start..];
        self.lines += usize::from(added.contains('\n'));
        self.column = column_after(self.column, added);
        // A block with a line end in it starts a line anyway, so CLISP drops those at its start.
        if self.margin.is_some()
            && self.groups.last().is_some_and(|group| group.block_start == start)
        {
            let blank = added.len() - added.trim_start_matches('\n').len();
            self.text.drain(start..start + blank);
        }
    }

    pub fn open_groups(&self) -> usize {
        self.groups.len()
    }

    /// Forgets the groups that a failed print left open.
    pub fn abandon_groups(&mut self, keep: usize) {
        self.groups.truncate(keep);
    }

    /// Starts a group that is indented by the width of `opener` and will end in `closer`.
    pub fn open(&mut self, opener: &str, closer: &str, style: Style) {
        self.write(opener);
        let outer = self.groups.last();
        self.groups.push(Group {
            style,
            indent: (outer.map_or(0, |outer| outer.indent) + opener.len()).min(DEEPEST_INDENT),
            trail: outer.filter(|outer| outer.on_last_block).map_or(0, |outer| outer.trail)
                + closer.len(),
            on_last_block: false,
            block_start: self.text.len(),
            first_column: self.column,
            gap: None,
            lines_before: None,
            follows_many_lines: false,
            gaps: Vec::new(),
            is_broken: false,
        });
    }

    pub fn start_block(&mut self, is_last: bool) {
        self.end_block();
        let Some(group) = self.groups.last_mut() else { return };
        if group.lines_before.is_some() {
            group.gap = Some((self.text.len(), self.column));
            self.text.push(' ');
            self.column = if self.margin.is_some() { group.indent } else { self.column + 1 };
        }
        group.block_start = self.text.len();
        (group.lines_before, group.on_last_block) = (Some(self.lines), is_last);
    }

    fn end_block(&mut self) {
        let (Some(margin), Some(group)) = (self.margin, self.groups.last_mut()) else { return };
        let has_many_lines = group.lines_before.is_some_and(|before| before != self.lines);
        let stands_alone =
            std::mem::replace(&mut group.follows_many_lines, has_many_lines) || has_many_lines;
        let Some((offset, column)) = group.gap else { return };
        let joined = column + 1 + self.column.saturating_sub(group.indent);
        let trail = if group.on_last_block { group.trail } else { 0 };
        let end = match group.style {
            Style::Fill => joined,
            Style::Linear => {
                (self.origin + group.indent + joined).saturating_sub(group.first_column)
            }
        };
        group.is_broken |= stands_alone || end + trail > margin;
        if !group.is_broken {
            self.column = joined;
        }
        if group.style == Style::Linear {
            group.gaps.push(offset);
        } else if std::mem::take(&mut group.is_broken) {
            self.breaks.push((offset, group.indent));
            self.indentation += group.indent;
            self.lines += 1;
        }
    }

    pub fn close(&mut self, closer: &str) {
        self.end_block();
        if let Some(group) = self.groups.pop().filter(|group| group.is_broken) {
            self.breaks.extend(group.gaps.iter().map(|offset| (*offset, group.indent)));
            self.indentation += group.gaps.len() * group.indent;
            self.lines += 1;
        }
        self.write(closer);
    }

    /// The text. Several lines start on a line of their own.
    pub fn finish(mut self) -> String {
        if self.margin.is_none() || (self.breaks.is_empty() && !self.text.contains('\n')) {
            return self.text;
        }
        let mut wrapped =
            String::from(if self.origin == 0 || self.text.starts_with('\n') { "" } else { "\n" });
        let mut start = 0;
        self.breaks.sort_unstable();
        for (offset, indent) in self.breaks {
            wrapped.push_str(&self.text[start..offset]);
            wrapped.push('\n');
            wrapped.extend(std::iter::repeat_n(' ', indent));
            start = offset + 1;
        }
        wrapped + &self.text[start..]
    }
}
