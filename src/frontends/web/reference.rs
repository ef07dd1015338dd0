//! Documentation for the page. Only the reference's own Markdown becomes HTML.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};

use super::messages::{Description, Topic};
use crate::frontends::editing::documentation::Documentation;
use crate::stdlib::reference;
use crate::teaching::course::files::BUNDLED;
use crate::teaching::transcript::document::Document;
use crate::teaching::transcript::parse::{Example, Transcript};
use crate::text::syntax;

pub fn topics() -> Vec<Topic> {
    let topic = |(names, text): (_, &str)| {
        let transcripts =
            Document::from_bytes("topic.md".as_ref(), text.as_bytes()).map(|read| read.transcripts);
        let forms = |transcript: &Transcript| {
            Vec::from_iter(transcript.examples.iter().map(Example::source)).join("\n")
        };
        Topic {
            names,
            html: to_html(text),
            examples: transcripts.iter().flatten().map(forms).collect(),
        }
    };
    reference::sections().map(topic).collect()
}

/// The user's own definition, in one of the `texts`, comes before the reference's.
pub fn describe(name: &str, texts: &[String]) -> Option<Description> {
    let name = name.to_lowercase();
    let course = BUNDLED.iter().map(|file| file.text);
    let roots = texts.iter().map(String::as_str).chain(course).map(syntax::parse);
    let found = roots.flat_map(|root| root.definitions()).find(|found| found.name == name);
    Some(
        match found.as_ref().map(Documentation::of).or_else(|| Documentation::standard(&name))? {
            Documentation::Plain { usage, text } => Description::Plain { usage, text },
            Documentation::Reference(entry) => Description::Reference { html: to_html(entry.text) },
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
