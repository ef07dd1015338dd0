//! Messages to and from the editor, over standard input and output.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::sync::mpsc::{self, Receiver};

use lsp_server::{ErrorCode, Message, Request, RequestId, Response};
use lsp_types::notification::{Cancel, Notification};
use serde_json::Value as Json;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("the message is not a request that can be taken now")]
    InvalidRequest,
    #[error("there is no method {0}")]
    UnknownMethod(String),
    #[error("the parameters are wrong: {0}")]
    InvalidParameters(#[from] serde_json::Error),
    #[error("courselisp has a bug, which stopped this request")]
    Bug,
    #[error("the first request must be initialize")]
    NotInitialized,
    #[error("the request was cancelled")]
    Cancelled,
    /// The reason is for the user to read.
    #[error("{0}")]
    Failed(String),
}

pub type Answer<T> = Result<T, Refusal>;

impl Refusal {
    fn code(&self) -> ErrorCode {
        match self {
            Refusal::InvalidRequest => ErrorCode::InvalidRequest,
            Refusal::UnknownMethod(_) => ErrorCode::MethodNotFound,
            Refusal::InvalidParameters(_) => ErrorCode::InvalidParams,
            Refusal::Bug => ErrorCode::InternalError,
            Refusal::NotInitialized => ErrorCode::ServerNotInitialized,
            Refusal::Cancelled => ErrorCode::RequestCanceled,
            Refusal::Failed(_) => ErrorCode::RequestFailed,
        }
    }
}

/// The messages that have not been taken yet.
///
/// An editor sends a request for most keys, and cancels it at the next. So all that has arrived is
/// looked through before any is taken, and a request that has been cancelled is never begun.
pub struct Inbox {
    arrivals: Receiver<Message>,
    waiting: VecDeque<Message>,
}

impl Inbox {
    /// The crate's `Connection` would end the server at the first message that it cannot parse.
    pub fn open() -> Inbox {
        let (sender, arrivals) = mpsc::channel();
        std::thread::spawn(move || {
            loop {
                match Message::read(&mut io::stdin().lock()) {
                    Ok(Some(message)) => drop(sender.send(message)),
                    Err(error) if error.kind() == ErrorKind::InvalidData => {
                        eprintln!("courselisp: a message is ignored: {:.200}", error.to_string())
                    }
                    Ok(None) | Err(_) => return,
                }
            }
        });
        Inbox { arrivals, waiting: VecDeque::new() }
    }

    pub fn is_empty(&mut self) -> bool {
        while let Ok(message) = self.arrivals.try_recv() {
            self.add(message);
        }
        self.waiting.is_empty()
    }

    /// Waits for a message. `None` once the editor has gone.
    pub fn next(&mut self) -> Option<Message> {
        while self.is_empty() {
            let message = self.arrivals.recv().ok()?;
            self.add(message);
        }
        self.waiting.pop_front()
    }

    fn add(&mut self, message: Message) {
        match message {
            Message::Notification(news) if news.method == Cancel::METHOD => {
                if let Ok(id) = serde_json::from_value(news.params["id"].clone()) {
                    self.cancel(id);
                }
            }
            other => self.waiting.push_back(other),
        }
    }

    fn cancel(&mut self, id: RequestId) {
        let is_it =
            |message: &Message| matches!(message, Message::Request(asked) if asked.id == id);
        if let Some(index) = self.waiting.iter().position(is_it) {
            self.waiting.remove(index);
            respond(id, Err(Refusal::Cancelled));
        }
    }
}

/// If the editor has gone, its end of the input closes too, and that ends the server.
fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}

pub fn respond(id: RequestId, answer: Answer<Json>) {
    send(match answer {
        Ok(result) => Response::new_ok(id, result),
        Err(refusal) => Response::new_err(id, refusal.code() as i32, refusal.to_string()),
    });
}

pub fn notify<N: Notification>(parameters: N::Params) {
    send(lsp_server::Notification::new(N::METHOD.into(), parameters));
}

/// Sends a request whose answer is not waited for. Each method is asked at most once.
pub fn ask<R: lsp_types::request::Request>(parameters: R::Params) {
    send(Request::new(R::METHOD.to_owned().into(), R::METHOD.into(), parameters));
}
