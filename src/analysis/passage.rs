//! Forms as they are written, for quoting them and for showing how they should be.

use std::ops::Range;
use std::rc::Rc;

use crate::data::Image;
use crate::data::error::diagnostic::{MendedLines, Span};
use crate::data::heap::Value;
use crate::data::source::{Site, Source};
use crate::text::reader::scan::{self, Kind};
use crate::text::{shorten, spans};

const QUOTED_WIDTH: usize = 50;

/// The text of one form.
#[derive(Clone)]
pub struct Passage {
    pub source: Rc<Source>,
    pub range: Range<usize>,
}

/// A stretch of a source, and what should stand there.
pub type Edit = (Range<usize>, String);

/// What to do about a mistake.
#[derive(Default)]
pub struct Advice {
    pub hint: String,
    pub mend: Vec<MendedLines>,
}

impl<T: Into<String>> From<T> for Advice {
    fn from(hint: T) -> Advice {
        Advice { hint: hint.into(), mend: Vec::new() }
    }
}

impl Passage {
    pub fn at(image: &Image, site: Site) -> Option<Passage> {
        let (source, offset) = image.sources.find(site)?;
        Some(Passage { range: spans::form_range(&source.text, offset, site), source })
    }

    pub fn of(image: &Image, form: Value) -> Option<Passage> {
        Passage::at(image, image.sources.site_of(form)?)
    }

    /// All the text of a source.
    pub fn whole(source: &Rc<Source>) -> Passage {
        Passage { source: Rc::clone(source), range: 0..source.text.len() }
    }

    pub fn top_level_forms(&self) -> impl Iterator<Item = Passage> {
        scan::forms_from(&self.source.text, 0).map(|range| self.with(range))
    }

    /// Another form of the same source.
    pub fn with(&self, range: Range<usize>) -> Passage {
        Passage { source: Rc::clone(&self.source), range }
    }

    pub fn starting_at(&self, offset: usize) -> Passage {
        let end = self.source.text.len();
        self.with(scan::form_at(&self.source.text, offset).unwrap_or(offset..end))
    }

    pub fn site(&self) -> Site {
        Site::at(self.source.start + self.range.start as u32)
    }

    pub fn span(&self) -> Span {
        spans::of_range(&self.source, self.range.clone())
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// Whether it is this word, in any case.
    pub fn is(&self, word: &str) -> bool {
        self.text().eq_ignore_ascii_case(word)
    }

    pub fn is_list(&self) -> bool {
        self.text().starts_with('(')
    }

    /// On one line, without comments, and in about `most` characters at most.
    pub fn in_width(&self, most: usize) -> String {
        let (text, mut line, mut end) = (self.text(), String::new(), 0);
        for token in scan::tokens(text, 0).filter(|own| own.kind != Kind::Comment).take(2 * most) {
            let is_apart = token.range.start > end && token.kind != Kind::Close;
            line.extend([if is_apart { " " } else { "" }, &text[token.range.clone()]]);
            end = token.range.end;
        }
        shorten::shortened(&line.replace('\n', " "), most)
    }

    /// Short enough for a sentence.
    pub fn quoted(&self) -> String {
        self.in_width(QUOTED_WIDTH)
    }

    pub fn line(&self) -> usize {
        self.source.line_at(self.range.start).0
    }

    pub fn elements(&self) -> impl Iterator<Item = Passage> {
        scan::elements(&self.source.text, self.range.start).map(|range| self.with(range))
    }

    pub fn element(&self, index: usize) -> Option<Passage> {
        self.elements().nth(index)
    }

    /// The word that a list starts with, in lower case. It is empty if there is none.
    pub fn operator(&self) -> String {
        let first = self.element(0).filter(|first| !first.is_list());
        first.map_or(String::new(), |first| first.text().to_lowercase())
    }

    /// Each symbol, number and character in it that is not in a quoted list or quoted itself.
    pub fn words(&self) -> impl Iterator<Item = Passage> {
        let (text, mut quoted_to) = (self.source.text.as_str(), 0);
        let tokens = scan::tokens(text, self.range.start);
        tokens.take_while(|token| token.range.start < self.range.end).filter_map(move |token| {
            if token.range.start >= quoted_to && text[token.range.clone()].ends_with('\'') {
                quoted_to = scan::form_at(text, token.range.start).map_or(0, |form| form.end);
            }
            let is_code = token.kind == Kind::Atom && token.range.start >= quoted_to;
            is_code.then(|| self.with(token.range))
        })
    }

    /// The code before it, up to the last character that is not a space.
    pub fn before(&self) -> &str {
        self.source.text[..self.range.start].trim_end()
    }

    /// The lists around it, innermost first.
    pub fn enclosing(&self) -> impl Iterator<Item = Passage> {
        let openers = scan::open_lists(&self.source.text, self.range.start);
        openers.into_iter().rev().map(|opener| self.starting_at(opener))
    }

    pub fn replaced(&self, text: impl Into<String>) -> Vec<Edit> {
        vec![(self.range.clone(), text.into())]
    }

    pub fn wrapped(&self, before: &str, after: &str) -> Vec<Edit> {
        let Range { start, end } = self.range;
        vec![(start..start, before.to_owned()), (end..end, after.to_owned())]
    }

    /// A hint, with the lines of this source as they are after some edits that do not overlap.
    pub fn advise(&self, hint: impl Into<String>, mut edits: Vec<Edit>) -> Advice {
        let (source, text) = (&self.source, self.source.text.as_str());
        let line = |offset| source.line_at(offset).0;
        edits.sort_by_key(|(range, _)| range.start);
        let mend = |edits: &[Edit]| {
            let (first, mut end) = source.line_at(edits[0].0.start);
            let mut mended = String::new();
            for (range, replacement) in edits {
                mended.extend([&text[end..range.start], replacement]);
                end = range.end;
            }
            mended.extend(text[end..].lines().next());
            let lines = mended.lines().map(str::to_owned).collect();
            MendedLines { numbers: first..=line(end), lines }
        };
        let together = edits.chunk_by(|one, next| line(one.0.end) == line(next.0.start));
        Advice { hint: hint.into(), mend: together.map(mend).collect() }
    }
}
