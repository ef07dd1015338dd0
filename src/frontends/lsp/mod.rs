//! `courselisp --lsp`: the Language Server Protocol, version 3.17.
//!
//! One thread takes the messages in order, and checks the open files whenever none is waiting.
//! Nothing is run but macros, in an interpreter that cannot change the disk.

mod analysis;
mod assistance;
mod document;
mod findings;
mod layout;
mod mentions;
mod navigation;
mod renaming;
mod server;
mod transport;
mod uri;
mod workspace;

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::Value as Json;

use crate::host::capacity::on_large_stack;
use server::Server;
use transport::{Refusal, respond};

/// Serves until the editor says `exit`. The status is 0 if it has said `shutdown` first.
pub fn run() -> u8 {
    on_large_stack(|| {
        let (mut server, incoming) = (Server::default(), transport::incoming());
        loop {
            let waiting = incoming.try_recv().ok();
            if waiting.is_none() && guarded(|| Ok(server.check_next())).unwrap_or(true) {
                continue;
            }
            match waiting.or_else(|| incoming.recv().ok()) {
                Some(Ok(message)) if message["method"] != "exit" => take(&mut server, &message),
                Some(Err(error)) => respond(&Json::Null, Err(Refusal::NotJson(error))),
                _ => return u8::from(!server.has_shut_down()),
            }
        }
    })
}

fn take(server: &mut Server, message: &Json) {
    let parameters = &message["params"];
    match (message["method"].as_str(), message.get("id")) {
        (Some(method), Some(id)) => respond(id, guarded(|| server.answer(method, parameters))),
        (Some(method), None) => {
            if let Err(refusal) = guarded(|| server.hear(method, parameters)) {
                eprintln!("courselisp: {method}: {refusal}");
            }
        }
        // The server asks nothing, so it has no use for a response.
        _ if message.get("result").or(message.get("error")).is_some() => {}
        _ => respond(&message["id"], Err(Refusal::InvalidRequest)),
    }
}

/// A bug of ours should not cost the user the rest of the server.
fn guarded<T>(work: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Refusal::Bug))
}
