//! Serves the marking page on this machine, and puts what is typed there into the ledger.
//!
//! It listens on loopback only. Each address has a random token, which other users of the machine
//! lack, and a request must name this host, which a web page that has rebound its own name cannot.

use std::fs;
use std::io::{self, Cursor, Read, Write};
use std::net::Ipv4Addr;
use std::path::Path;
use std::time::Duration;

use serde_json::{Map, Value as Json, json};
use tiny_http::{Header, Method, Request, Response, Server};

use super::ledger::{Entry, Ledger, Subject, work_fingerprint};
use super::marks::Marks;
use super::report::html::{self, Editor};
use super::report::{part_heading, summary, total_out_of};
use super::scheme::Scheme;
use super::similarity::Comparison;

const SCRIPT: &str = include_str!("page.js");
const LARGEST_REQUEST: u64 = 16 << 20;
const PATROL_INTERVAL: Duration = Duration::from_millis(100);

pub struct Listener {
    server: Server,
    port: u16,
    token: String,
}

impl Listener {
    /// Takes the address that is noted beside the ledger, if it is free. A page that was open when
    /// the last server ended can then send what it still holds.
    pub fn start(ledger: &Path) -> io::Result<Listener> {
        let note = ledger.with_extension("address");
        let noted = fs::read_to_string(&note).unwrap_or_default();
        let again = noted
            .split_once(' ')
            .and_then(|(port, token)| Listener::bind(port.parse().ok()?, token).ok());
        if let Some(listener) = again {
            return Ok(listener);
        }
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(io::Error::other)?;
        let listener = Listener::bind(0, &format!("{:032x}", u128::from_le_bytes(random)))?;
        // Only its owner can read a temporary file.
        let mut file =
            tempfile::NamedTempFile::new_in(std::path::absolute(&note)?.with_file_name(""))?;
        write!(file, "{} {}", listener.port, listener.token)?;
        file.persist(note)?;
        Ok(listener)
    }

    fn bind(port: u16, token: &str) -> io::Result<Listener> {
        let server = Server::http((Ipv4Addr::LOCALHOST, port)).map_err(io::Error::other)?;
        let port = server.server_addr().to_ip().map_or(port, |address| address.port());
        Ok(Listener { server, port, token: token.trim().to_owned() })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    /// What follows the token in a request's address, if it may be answered.
    fn route(&self, request: &Request) -> Option<String> {
        let host = request.headers().iter().find(|header| header.field.equiv("Host"))?;
        let (name, port) = host.value.as_str().rsplit_once(':')?;
        let is_ours = ["127.0.0.1", "localhost"].contains(&name) && port == self.port.to_string();
        let (token, route) = request.url().strip_prefix('/')?.split_once('/')?;
        (is_ours && token == self.token).then(|| route.to_owned())
    }
}

pub struct Review<'r, 'a> {
    pub scheme: &'a Scheme,
    pub class: &'r mut [Marks<'a>],
    pub ledger: &'r mut Ledger,
    pub comparison: Option<&'r Comparison>,
}

type Reply = Response<Cursor<Vec<u8>>>;

fn reply(status: u16, kind: &str, body: String) -> Reply {
    let kind = format!("{kind}; charset=utf-8");
    let headers = [
        ("Content-Type", &*kind),
        ("Cache-Control", "no-store"),
        ("Referrer-Policy", "no-referrer"),
    ];
    let headers =
        headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
    headers.fold(Response::from_string(body).with_status_code(status), Response::with_header)
}

impl Review<'_, '_> {
    pub fn serve(&mut self, listener: &Listener, must_stop: impl Fn() -> bool) -> io::Result<()> {
        while !must_stop() {
            let Some(mut request) = listener.server.recv_timeout(PATROL_INTERVAL)? else {
                continue;
            };
            let reply = match listener.route(&request) {
                Some(route) => self
                    .answer(&route, &mut request)
                    .unwrap_or_else(|cause| reply(500, "text/plain", cause)),
                None => {
                    reply(403, "text/plain", "Open the address that courselisp printed.".into())
                }
            };
            // A page that has gone sends its entries again when it is next opened.
            let _ = request.respond(reply);
        }
        Ok(())
    }

    fn answer(&mut self, route: &str, request: &mut Request) -> Result<Reply, String> {
        self.ledger.refresh()?;
        if (request.method(), route) == (&Method::Post, "entries") {
            let body = request.as_reader().take(LARGEST_REQUEST);
            let entries: Vec<Entry> = serde_json::from_reader(io::BufReader::new(body))
                .map_err(|error| error.to_string())?;
            entries.into_iter().for_each(|entry| self.ledger.add(entry));
            self.ledger.save().map_err(|error| format!("the ledger cannot be written: {error}"))?;
        } else if route == format!("state?known={}", self.version()) {
            return Ok(reply(204, "text/plain", String::new()));
        }
        self.ledger.apply(self.class);
        if !route.is_empty() {
            return Ok(reply(200, "application/json", self.state().to_string()));
        }
        let Ledger { marker, assignment, .. } = &*self.ledger;
        let settings = json!({ "marker": marker, "assignment": assignment, "state": self.state() });
        let editor = Editor { script: SCRIPT, settings: settings.to_string() };
        Ok(reply(
            200,
            "text/html",
            html::render(self.scheme, self.class, self.comparison, Some(editor)),
        ))
    }

    /// A new server may have marked new work, with no new entry.
    fn version(&self) -> String {
        format!("{}-{}", std::process::id(), self.ledger.version())
    }

    /// The entries that stand, and the scores that they come to.
    fn state(&self) -> Json {
        let typed = self
            .ledger
            .subjects()
            .filter(|subject| !matches!(subject, Subject::Result { .. } | Subject::Sheet));
        let student = |marks: &Marks| {
            let parts = marks
                .parts
                .iter()
                .map(|earned| (earned.part.name.clone(), part_heading(earned).into()));
            let scores = json!({
                "work": work_fingerprint(marks),
                "total": total_out_of(marks, self.scheme.max_score()),
                "share": marks.score() / self.scheme.max_score().max(f64::MIN_POSITIVE),
                "note": marks.note(),
                "isMarked": marks.unmarked().is_none() && marks.queries.is_empty(),
                "parts": Map::from_iter(parts),
            });
            (marks.hand_in.key().to_owned(), scores)
        };
        json!({
            "version": self.version(),
            "entries": Vec::from_iter(typed.flat_map(|subject| self.ledger.latest(subject))),
            "students": Map::from_iter(self.class.iter().map(student)),
            "summary": summary::one_line(self.scheme, self.class),
        })
    }
}
