//! The interpreter as the browser page uses it: one request in, and events and an answer out.
//!
//! Only the [`prompt`] keeps any state.

mod archives;
mod channel;
mod jobs;
mod messages;
mod prompt;
mod reference;
mod typing;

use crate::teaching::edition::contents::Contents;
use messages::{Answer, Event, Request};

/// Takes the next request, and answers it.
#[unsafe(no_mangle)]
extern "C" fn serve() {
    std::panic::set_hook(Box::new(|panic| channel::send(Event::Panic(panic.to_string()))));
    let Some(request) = channel::receive() else { return };
    channel::send(answer(request).map_or_else(Event::Refusal, Event::Answer));
}

fn answer(request: Request) -> Result<Answer, String> {
    Ok(match request {
        Request::Tokens { text } => typing::tokens(&text),
        Request::Cursor { before, margin } => typing::cursor(&before, margin),
        Request::Form { before, after } => Answer::Form(typing::form_near(&before, &after)),
        Request::Margins { text } => typing::margins(&text)?,
        Request::Complete { before, names, files, texts } => {
            typing::complete(&before, names, &files, &texts)
        }
        Request::Describe { name, texts } => Answer::Describe(reference::describe(&name, &texts)),
        Request::Definitions { text } => Answer::Definitions(typing::defined_names(&text)),
        Request::Reference {} => Answer::Reference(reference::topics()),
        Request::Decode { contents } => {
            Answer::Decode(Contents::of_saved_file(&contents.into_bytes()))
        }
        Request::Unpack { name, contents } => archives::unpack(&name, contents)?,
        Request::Zip { files } => {
            Answer::Zip(archives::zip(files).map_err(|error| error.to_string())?)
        }
        Request::Check { files, file } => Answer::Check(jobs::check(files, &file)?),
        Request::Mark { files, checks } => jobs::mark(files, checks)?,
        Request::Rate { files, file, deepest } => Answer::Rate(jobs::rate(files, &file, deepest)?),
        Request::Prompt {} => {
            prompt::run();
            Answer::Prompt(())
        }
    })
}
