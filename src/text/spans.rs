//! From a site, which is only where a form starts, to the stretch of text that it covers.

use super::syntax::SyntaxNode;
use crate::data::Image;
use crate::data::error::diagnostic::{Place, Span};
use crate::data::heap::Value;
use crate::data::source::Site;

/// What to underline at a site.
#[derive(Clone, Copy)]
pub enum Mark {
    Form,
    /// A variable, which has no position of its own, inside the form.
    Symbol(Value),
}

/// The least nested mention of `name` in a form. One that is quoted, or is the form's operator, is
/// the last resort.
pub fn find_symbol(form: &SyntaxNode, name: &str) -> Option<SyntaxNode> {
    let name = name.to_lowercase();
    let operator = form.element(0);
    let mentions = form.descendants().filter(|node| node.name() == name);
    mentions.min_by_key(|word| {
        let is_quoted = word.has_prefix("'") || word.has_prefix("#'");
        (is_quoted, operator.as_ref() == Some(word), word.enclosing().count())
    })
}

pub fn place(image: &Image, site: Site) -> Option<Place> {
    let (source, mut start) = image.sources.find(site)?;
    if site.element_index().is_some() {
        start = SyntaxNode::at(image, site)?.range.start;
    }
    Some(Place { source: source.name.clone(), point: source.point_at(start) })
}

pub fn span(image: &Image, site: Site, mark: Mark) -> Option<Span> {
    let form = SyntaxNode::at(image, site)?;
    let word = match mark {
        Mark::Symbol(symbol) => image.name_of(symbol).and_then(|name| find_symbol(&form, name)),
        Mark::Form => None,
    };
    Some(word.unwrap_or(form).span())
}
