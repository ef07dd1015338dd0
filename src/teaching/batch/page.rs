//! The frame of a web page that stands alone and makes no request.

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// `policy` says what the browser may run.
pub fn document(title: &str, policy: &str, style: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                title { (title) }
                style { (PreEscaped(style)) }
            }
            body { (body) }
        }
    };
    page.into_string()
}

/// JSON for a script element. With no `<` in it, no text of the user's can end the element.
pub fn embedded(json: &str) -> String {
    json.replace('<', "\\u003c")
}
