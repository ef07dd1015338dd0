//! Showing a place in the source.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::data::heap::Value;
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::text::reader::scan::{self, Kind};

/// What to underline at a site.
#[derive(Clone, Copy)]
pub enum Mark {
    Form,
    /// A variable, which has no position of its own, inside the form.
    Symbol(Value),
}

fn form_range(text: &str, offset: usize, site: Site) -> Range<usize> {
    let element = site.element_index().and_then(|index| scan::elements(text, offset).nth(index));
    // A form that is never closed is marked from where it opens.
    element.or_else(|| scan::form_at(text, offset)).unwrap_or(offset..text.len())
}

/// The least nested mention of `name` in a form. An operator's place is the last resort.
fn find_symbol(text: &str, form: Range<usize>, name: &str) -> Option<Range<usize>> {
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

/// `file:line:column`
pub fn place(vm: &Vm, site: Site) -> String {
    let Some((source, offset)) = vm.sources.find(site) else { return String::new() };
    let start = if site.element_index().is_some() {
        form_range(&source.text, offset, site).start
    } else {
        offset
    };
    let column =
        source.text[..start].chars().rev().take_while(|character| *character != '\n').count() + 1;
    format!("{}:{}:{column}", source.name, source.line_of(start))
}

/// The place and its line, with the form underlined. Starts with a newline.
pub fn snippet(vm: &Vm, site: Site, mark: Mark) -> String {
    let Some((source, offset)) = vm.sources.find(site) else { return String::new() };
    let (text, mut range) = (source.text.as_str(), form_range(&source.text, offset, site));
    if let Mark::Symbol(name) = mark {
        range = vm
            .name_of(name)
            .and_then(|name| find_symbol(text, range.clone(), name))
            .unwrap_or(range);
    }
    let line_start = text[..range.start].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let span = range.start - line_start
        ..(range.end - line_start).min(line.trim_end().len()).max(range.start - line_start);
    let snippet = Snippet::source(line).path(&source.name).line_start(source.line_of(range.start));
    let group = Group::with_level(Level::ERROR)
        .element(snippet.annotation(AnnotationKind::Primary.span(span)));
    format!("\n{}", Renderer::plain().render(&[group]).trim_end())
}

/// Whether the user wrote `name` in the form at `site`, rather than a macro having made it.
pub fn mentions(vm: &Vm, site: Option<Site>, name: Value) -> bool {
    let found = || {
        let (source, offset) = vm.sources.find(site?)?;
        find_symbol(&source.text, form_range(&source.text, offset, site?), vm.name_of(name)?)
    };
    found().is_some()
}
