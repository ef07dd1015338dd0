//! The page that `draw-search` writes. `search-picture.lisp` takes the notes, and the scripts
//! beside this file draw them.

use maud::{PreEscaped, html};
use serde_json::Value as Json;

use crate::stdlib::prelude::*;
use crate::teaching::batch::page::{document, embedded};

const STYLE: &str = include_str!("style.css");
/// Each comes after those that it imports.
const MODULES: [&str; 8] = [
    include_str!("elements.js"),
    include_str!("boards.js"),
    include_str!("tree.js"),
    include_str!("narration.js"),
    include_str!("layout.js"),
    include_str!("tree-view.js"),
    include_str!("path-view.js"),
    include_str!("main.js"),
];
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

builtins!(
    /// Returns the text of a page that draws the notes on a search.
    #[lisp("SEARCH-PAGE")]
    fn search_page(vm: &mut Vm, title: String, notes: Value) -> Result<String> {
        let mut json = String::new();
        write_json(vm, notes, &mut json)?;
        Ok(page(&title, &json))
    }
);

fn page(title: &str, json: &str) -> String {
    let body = html! {
        main { noscript { "This page needs JavaScript to draw the search." } }
        script #notes type="application/json" { (PreEscaped(embedded(json))) }
        script type="module" { (PreEscaped(script())) }
    };
    document(title, POLICY, STYLE, body)
}

/// The modules as one, which needs none of their imports.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines());
    lines.filter(|line| !line.starts_with("import ")).flat_map(|line| [line, "\n"]).collect()
}

/// A list that starts with a keyword is an object. NIL is `null`, and another symbol is its name.
pub(super) fn write_json(vm: &Vm, value: Value, json: &mut String) -> Result<()> {
    vm.check_depth()?;
    vm.reserve(json.len(), size_of::<char>())?;
    if !value.is_cons() {
        *json += &atom(vm, value).to_string();
        return Ok(());
    }
    if !value.is_proper_list() {
        return Err(Error::improper(value));
    }
    let is_object = vm.keyword_name(value.car()).is_some();
    json.push(if is_object { '{' } else { '[' });
    for (index, item) in value.items().enumerate() {
        json.extend((index > 0).then_some(if is_object && index % 2 == 1 { ':' } else { ',' }));
        match vm.keyword_name(item).filter(|_| is_object && index % 2 == 0) {
            Some(key) => *json += &Json::from(key.to_lowercase()).to_string(),
            None => write_json(vm, item, json)?,
        }
    }
    json.push(if is_object { '}' } else { ']' });
    Ok(())
}

fn atom(vm: &Vm, value: Value) -> Json {
    match value {
        Value::NIL => Json::Null,
        Value::T => true.into(),
        _ if value.is_fixnum() => value.as_fixnum().into(),
        _ => match value.as_number().filter(|number| number.is_real()) {
            Some(number) => number.to_f64().clamp(f64::MIN, f64::MAX).into(),
            None => value.to_text().or_else(|| vm.name_of(value).map(String::from)).into(),
        },
    }
}
