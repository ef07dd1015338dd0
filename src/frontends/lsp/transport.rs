//! JSON-RPC over standard input and output, framed as the protocol's base layer says.
//!
//! The `lsp-server` crate is not used, because it cannot answer a malformed message and go on, and
//! it allocates whatever length a header claims.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value as Json, json};

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("the message is not JSON: {0}")]
    NotJson(serde_json::Error),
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
    /// For the user to read.
    #[error("{0}")]
    Failed(String),
}

pub type Answer = Result<Json, Refusal>;

impl Refusal {
    fn code(&self) -> i32 {
        match self {
            Refusal::NotJson(_) => -32700,
            Refusal::InvalidRequest => -32600,
            Refusal::UnknownMethod(_) => -32601,
            Refusal::InvalidParameters(_) => -32602,
            Refusal::Bug => -32603,
            Refusal::NotInitialized => -32002,
            Refusal::Failed(_) => -32803,
        }
    }
}

/// Messages come from a thread, so that the server can tell when none is waiting.
pub fn incoming() -> Receiver<serde_json::Result<Json>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        let mut bodies = std::iter::from_fn(|| read_body(&mut input));
        bodies.try_for_each(|body| sender.send(parse(&body)).ok())
    });
    receiver
}

/// Anything before a header is skipped, such as the rest of a message whose length was wrong.
fn read_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    for line in input.split(b'\n') {
        let line = String::from_utf8_lossy(&line.ok()?).to_lowercase();
        match line.rsplit_once("content-length:") {
            Some((_, digits)) => length = digits.trim().parse().ok(),
            None if length.is_some() && line.trim().is_empty() => break,
            None => {}
        }
    }
    let mut body = Vec::new();
    let count = input.take(length?).read_to_end(&mut body).ok()?;
    (count as u64 == length?).then_some(body)
}

fn parse(body: &[u8]) -> serde_json::Result<Json> {
    serde_json::from_str(&String::from_utf8_lossy(body))
}

/// If the editor has gone, its end of the input closes too, and that ends the server.
fn send(message: Json) {
    let (body, mut out) = (message.to_string(), io::stdout().lock());
    let _ = write!(out, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| out.flush());
}

pub fn respond(id: &Json, answer: Answer) {
    send(match answer {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err(refusal) => {
            let error = json!({ "code": refusal.code(), "message": refusal.to_string() });
            json!({ "jsonrpc": "2.0", "id": id, "error": error })
        }
    });
}

pub fn notify(method: &str, parameters: Json) {
    send(json!({ "jsonrpc": "2.0", "method": method, "params": parameters }));
}
