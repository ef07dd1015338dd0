//! An editor that talks to `courselisp --lsp` over its real protocol.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value as Json, json};

use crate::helpers::workspace::Workspace;

pub struct Editor {
    pub folder: Workspace,
    pub server: Child,
    output: BufReader<ChildStdout>,
    /// The open file that requests are about.
    uri: String,
    text: String,
    version: u32,
}

impl Editor {
    pub fn uninitialized() -> Editor {
        let folder = Workspace::new();
        let mut command = folder.command();
        let mut server =
            command.arg("--lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        Editor { folder, server, output, uri: String::new(), text: String::new(), version: 0 }
    }

    pub fn start(abilities: Json) -> Editor {
        let mut editor = Editor::uninitialized();
        editor.request(
            "initialize",
            json!({ "rootUri": editor.uri_of(""), "capabilities": abilities }),
        );
        editor
    }

    pub fn uri_of(&self, name: &str) -> String {
        let path = self.folder.path(name).display().to_string().replace('\\', "/");
        format!("file:///{}", path.trim_start_matches('/').replace(' ', "%20"))
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.server.stdin.as_ref().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: impl ToString) {
        let body = body.to_string();
        self.write(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, parameters: Json) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": parameters }));
    }

    /// The next message that `is_wanted`.
    pub fn receive(&mut self, is_wanted: impl Fn(&Json) -> bool) -> Json {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert_ne!(self.output.read_line(&mut header).unwrap(), 0, "the server has ended");
        }
        let mut body = vec![0; header["Content-Length: ".len()..].trim().parse().unwrap()];
        self.output.read_exact(&mut body).unwrap();
        let message = serde_json::from_slice(&body).unwrap();
        if is_wanted(&message) { message } else { self.receive(is_wanted) }
    }

    /// The result, or else the error.
    pub fn request(&mut self, method: &str, parameters: Json) -> Json {
        self.send(json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": parameters }));
        let response = self.receive(|message| message["id"] == 7);
        response.get("result").unwrap_or(&response["error"]).clone()
    }

    /// Opens a file without saving it, and returns its findings.
    pub fn open(&mut self, name: &str, text: &str) -> Vec<Json> {
        (self.uri, self.text, self.version) = (self.uri_of(name), text.into(), self.version + 1);
        let document =
            json!({ "uri": self.uri, "languageId": "lisp", "version": self.version, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self.findings()
    }

    pub fn change(&mut self, change: Json) -> Vec<Json> {
        self.version += 1;
        let document = json!({ "uri": self.uri, "version": self.version });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [change] }),
        );
        self.findings()
    }

    fn findings(&mut self) -> Vec<Json> {
        let version = self.version;
        let message = self.receive(|message| message["params"]["version"] == version);
        message["params"]["diagnostics"].as_array().unwrap().clone()
    }

    /// Asks about the open file, with the cursor after the first occurrence of `before`.
    pub fn ask(&mut self, method: &str, before: &str, mut parameters: Json) -> Json {
        let before = &self.text[..self.text.find(before).unwrap() + before.len()];
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        parameters["position"] =
            json!({ "line": before.matches('\n').count(), "character": character });
        parameters["textDocument"] = json!({ "uri": self.uri });
        // Some requests must have these, and the others ignore them.
        parameters["options"] = json!({ "tabSize": 2, "insertSpaces": true });
        parameters["ch"] = json!("\n");
        if let "references" | "codeAction" = method {
            parameters["context"] = json!({ "includeDeclaration": true, "diagnostics": [] });
        }
        self.request(&format!("textDocument/{method}"), parameters)
    }

    /// The open file's text after the changes of a workspace edit.
    pub fn after(&self, edit: &Json) -> String {
        self.with_edits(edit["changes"].get(&self.uri).unwrap_or_else(|| panic!("{edit}")))
    }

    pub fn with_edits(&self, edits: &Json) -> String {
        let mut units: Vec<u16> = self.text.encode_utf16().collect();
        let offset = |position: &Json| {
            let lines =
                self.text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize);
            lines.flat_map(str::encode_utf16).count()
                + position["character"].as_u64().unwrap() as usize
        };
        for edit in edits.as_array().unwrap().iter().rev() {
            let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
            units.splice(range, edit["newText"].as_str().unwrap().encode_utf16());
        }
        String::from_utf16(&units).unwrap()
    }
}
