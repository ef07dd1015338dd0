//! `courselisp --lsp`: the Language Server Protocol, version 3.17.
//!
//! One thread takes the messages in order, and checks the open files whenever none is waiting.
//! Nothing is run but macros, in an interpreter that cannot change the disk.

mod abilities;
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

use lsp_server::Message;
use lsp_types::notification::{Exit, Notification};

use crate::host::capacity::on_large_stack;
use server::Server;
use transport::{Answer, Inbox, Refusal, respond};

/// Serves until the editor says `exit`. The status is 0 if it has said `shutdown` first.
pub fn run() -> u8 {
    on_large_stack(|| {
        let (mut server, mut inbox) = (Server::default(), Inbox::open());
        loop {
            if inbox.is_empty() && guarded(|| Ok(server.check_next())).unwrap_or(true) {
                continue;
            }
            match inbox.next() {
                Some(Message::Request(request)) => {
                    respond(request.id, guarded(|| server.answer(&request.method, request.params)))
                }
                Some(Message::Notification(news)) if news.method != Exit::METHOD => {
                    if let Err(refusal) = guarded(|| server.hear(&news.method, news.params)) {
                        eprintln!("courselisp: {}: {refusal}", news.method);
                    }
                }
                // The server asks only to be told of changed files, and carries on either way.
                Some(Message::Response(_)) => {}
                _ => return u8::from(!server.has_shut_down()),
            }
        }
    })
}

/// A bug of ours should not cost the user the rest of the server.
fn guarded<T>(work: impl FnOnce() -> Answer<T>) -> Answer<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Refusal::Bug))
}
