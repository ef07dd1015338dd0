//! The pages that `draw-run` and `draw-search` write.
//!
//! Each holds its notes as JSON, and the scripts of `page`, which draw them. The notes on a [`run`]
//! and on a student's [`search`] are taken here, by spectators. Those on the course's searches are
//! taken by `search-picture.lisp`, which knows what their arguments mean.

mod anatomy;
mod objects;
mod run;
mod search;

use maud::{PreEscaped, html};
use serde::Serialize;
use serde_json::Value as Json;

use crate::compiler::instruments::live;
use crate::data::error::Exit;
use crate::host::IS_IN_BROWSER;
use crate::stdlib::prelude::*;
use crate::teaching::batch::page::{document, embedded};

const STYLE: &str = include_str!("page/style.css");
/// Each comes after those that it imports.
const MODULES: &[&str] = &[
    include_str!("page/elements.js"),
    include_str!("page/timeline.js"),
    include_str!("page/layout.js"),
    include_str!("page/card-rows.js"),
    include_str!("page/boards.js"),
    include_str!("page/tree.js"),
    include_str!("page/narration.js"),
    include_str!("page/tree-view.js"),
    include_str!("page/path-view.js"),
    include_str!("page/search-view.js"),
    include_str!("page/run/data.js"),
    include_str!("page/run/run.js"),
    include_str!("page/run/wording.js"),
    include_str!("page/run/boxes.js"),
    include_str!("page/run/diagram.js"),
    include_str!("page/run/call-tree.js"),
    include_str!("page/run/view.js"),
    include_str!("page/main.js"),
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

    /// Returns true if this interpreter is itself in a browser.
    #[lisp("IN-PAGE-P")]
    fn in_page_p(_vm: &mut Vm) -> Result<bool> {
        Ok(IS_IN_BROWSER)
    }

    /// Calls `function`, and returns its values. However that ends, `save` is then given the text
    /// of a page that draws the run.
    #[lisp("WATCH-RUN")]
    fn watch_run(vm: &mut Vm, title: String, function: Value, save: Value) -> Result<Values> {
        if !live::can_watch(vm) {
            return values_of(vm, function);
        }
        let (outcome, notes) = run::watch(vm, |vm| values_of(vm, function));
        save_page(vm, save, &title, &notes).and(outcome)
    }

    /// The same, for a page that draws a search, in which the function `successors` expands each
    /// state. `printer` is NIL, or a function that gives the text of a state.
    #[lisp("WATCH-SEARCH")]
    fn watch_search(
        vm: &mut Vm,
        title: String,
        function: Value,
        save: Value,
        successors: Value,
        printer: Value,
    ) -> Result<Values> {
        if !live::can_watch(vm) {
            return values_of(vm, function);
        }
        let (outcome, calls) = search::watch(vm, successors, |vm| values_of(vm, function));
        match search::notes(vm, calls, printer.non_nil(), ending(&outcome))? {
            Some(notes) => save_page(vm, save, &title, &notes).and(outcome),
            None => outcome.and_then(|_| vm.call(save, &[Value::NIL]).map(|_| Values(Vec::new()))),
        }
    }
);

fn values_of(vm: &mut Vm, function: Value) -> Result<Values> {
    let first = vm.call_at(None, function, &[])?;
    Ok(Values(vm.all_values(first)))
}

/// Why a run gave no value, if it did not.
fn ending<T>(outcome: &Result<T>) -> Option<String> {
    Some(match &*outcome.as_ref().err()?.0 {
        Exit::Stop(failure) => failure.to_string(),
        _ => "It was left by a jump, or by an error that was handled outside it".to_owned(),
    })
}

fn save_page(vm: &mut Vm, save: Value, title: &str, notes: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string(notes).expect("notes are plain data");
    vm.call(save, &[vm.string(&page(title, &json))]).map(drop)
}

fn page(title: &str, json: &str) -> String {
    let body = html! {
        main { noscript { "This page needs JavaScript to draw its picture." } }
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
