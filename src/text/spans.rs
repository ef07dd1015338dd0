//! From a site, which is only where a form starts, to the stretch of text that it covers.

use std::ops::Range;

use super::reader::scan::{self, Kind};
use crate::data::Image;
use crate::data::error::diagnostic::{Place, Span};
use crate::data::heap::Value;
use crate::data::source::{Site, Source};

/// What to underline at a site.
#[derive(Clone, Copy)]
pub enum Mark {
    Form,
    /// A variable, which has no position of its own, inside the form.
    Symbol(Value),
}

pub fn form_range(text: &str, offset: usize, site: Site) -> Range<usize> {
    let element = site.element_index().and_then(|index| scan::elements(text, offset).nth(index));
    // A form that is never closed is marked from where it opens.
    element.or_else(|| scan::form_at(text, offset)).unwrap_or(offset..text.len())
}

/// The least nested mention of `name` in a form. An operator's place is the last resort.
pub fn find_symbol(text: &str, form: Range<usize>, name: &str) -> Option<Range<usize>> {
    let (mut depth, mut previous, mut best) = (0usize, Kind::Atom, None);
    for token in scan::tokens(text, form.start).take_while(|token| token.range.start < form.end) {
        let word = text[token.range.clone()].rsplit(':').next().unwrap_or_default();
        let is_quoted = previous == Kind::Prefix && text[..token.range.start].ends_with('\'');
        let rank = (is_quoted, previous == Kind::Open && depth == 1, depth);
        if token.kind == Kind::Atom
            && word.to_uppercase() == name
            && best.as_ref().is_none_or(|(best, _)| rank < *best)
        {
            best = Some((rank, token.range));
        }
        depth = depth.saturating_add_signed(
            isize::from(token.kind == Kind::Open) - isize::from(token.kind == Kind::Close),
        );
        previous = token.kind;
    }
    best.map(|(_, range)| range)
}

pub fn place(image: &Image, site: Site) -> Option<Place> {
    let (source, mut start) = image.sources.find(site)?;
    if site.element_index().is_some() {
        start = form_range(&source.text, start, site).start;
    }
    Some(Place { source: source.name.clone(), point: source.point_at(start) })
}

pub fn span(image: &Image, site: Site, mark: Mark) -> Option<Span> {
    let (source, offset) = image.sources.find(site)?;
    let (text, mut range) = (source.text.as_str(), form_range(&source.text, offset, site));
    if let Mark::Symbol(name) = mark {
        range = image
            .name_of(name)
            .and_then(|name| find_symbol(text, range.clone(), name))
            .unwrap_or(range);
    }
    Some(of_range(&source, range))
}

pub fn of_range(source: &Source, range: Range<usize>) -> Span {
    let (_, line_start) = source.line_at(range.start);
    Span {
        source: source.name.clone(),
        start: source.point_at(range.start),
        end: source.point_at(range.end),
        first_line: source.text[line_start..].lines().next().unwrap_or_default().to_owned(),
    }
}
