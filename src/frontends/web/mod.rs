//! The interpreter as the browser page uses it: one request in, and events and an answer out.
//!
//! `page/interpreter/protocol.ts` has the same messages in TypeScript.
//! Only the [`prompt`] keeps any state.

mod archives;
mod channel;
mod jobs;
mod prompt;
mod reference;
mod typing;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::teaching::edition::PublicChecks;
use crate::teaching::edition::contents::Contents;

/// Each file's name and contents.
type Folder = Vec<(String, Contents)>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    Tokens { text: String },
    Cursor { before: String, margin: usize },
    Form { before: String, after: String },
    Margins { text: String },
    Complete { before: String, names: Vec<String>, files: Vec<String>, texts: Vec<String> },
    Describe { name: String, texts: Vec<String> },
    Definitions { text: String },
    Reference {},
    Board { text: String },
    Unpack { name: String, contents: Contents },
    Zip { files: Folder },
    Check { files: Folder, file: String },
    Mark { files: Folder, checks: PublicChecks },
    Rate { files: Folder, file: String, deepest: u8 },
    Prompt {},
}

/// Takes the next request, and answers it.
#[unsafe(no_mangle)]
extern "C" fn serve() {
    std::panic::set_hook(Box::new(|panic| channel::send("panic", panic.to_string())));
    let Some(request) = channel::receive() else { return };
    match answer(request) {
        Ok(answer) => channel::send("answer", answer),
        Err(reason) => channel::send("refusal", reason),
    }
}

fn answer(request: Request) -> Result<Json, String> {
    Ok(match request {
        Request::Tokens { text } => typing::tokens(&text),
        Request::Cursor { before, margin } => typing::cursor(&before, margin),
        Request::Form { before, after } => json(typing::form_near(&before, &after)),
        Request::Margins { text } => json(typing::margins(&text)?),
        Request::Complete { before, names, files, texts } => {
            typing::complete(&before, names, &files, &texts)
        }
        Request::Describe { name, texts } => json(reference::describe(&name, &texts)),
        Request::Definitions { text } => json(typing::defined_names(&text)),
        Request::Reference {} => reference::entries(),
        Request::Board { text } => typing::board(&text),
        Request::Unpack { name, contents } => archives::unpack(&name, contents)?,
        Request::Zip { files } => json(archives::zip(files).map_err(|error| error.to_string())?),
        Request::Check { files, file } => json(jobs::check(files, &file)?),
        Request::Mark { files, checks } => jobs::mark(files, checks)?,
        Request::Rate { files, file, deepest } => json(jobs::rate(files, &file, deepest)?),
        Request::Prompt {} => prompt::run(),
    })
}

fn json(value: impl Serialize) -> Json {
    json!(value)
}
