//! Documentation for the page. Only the reference's own Markdown becomes HTML.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};
use serde_json::{Value as Json, json};

use super::typing::course_texts;
use crate::frontends::editing::documentation::Documentation;
use crate::stdlib::reference;
use crate::text::syntax;

pub fn entries() -> Json {
    let entry = |(names, text)| json!({ "names": names, "html": to_html(text) });
    reference::sections().map(entry).collect()
}

/// The user's own definition, in one of the `texts`, comes before the reference's.
pub fn describe(name: &str, texts: &[String]) -> Option<Json> {
    let name = name.to_lowercase();
    let users = texts.iter().map(|text| syntax::parse(text));
    let roots = users.chain(course_texts().map(syntax::parse));
    let found = roots.flat_map(|root| root.definitions()).find(|found| found.name == name);
    Some(
        match found.as_ref().map(Documentation::of).or_else(|| Documentation::standard(&name))? {
            Documentation::Plain { usage, text } => json!({ "usage": usage, "text": text }),
            Documentation::Reference(entry) => json!({ "html": to_html(entry.text) }),
        },
    )
}

/// A link becomes its words, since the manual is not in the page.
fn to_html(markdown: &str) -> String {
    let events =
        Parser::new_ext(markdown, Options::ENABLE_TABLES).filter_map(|event| match event {
            Event::Start(Tag::Link { .. }) | Event::End(TagEnd::Link) => None,
            Event::InlineHtml(text) => Some(Event::Text(text)),
            other => Some(other),
        });
    let mut page = String::new();
    html::push_html(&mut page, events);
    page
}
