//! The protocol's methods, and what is kept between them.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::analysis::Analysis;
use super::document::{Document, Position, Stretch};
use super::transport::{self, Answer, Refusal};
use super::workspace::Workspace;
use super::{assistance, findings, layout, navigation, renaming, uri};
use crate::frontends::editing::syntax;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Starting,
    Serving,
    ShutDown,
}

#[derive(Default)]
pub struct Server {
    phase: Phase,
    /// What the editor says that it can do.
    abilities: Json,
    workspace: Workspace,
    /// The URIs of the files whose findings may be out of date, the most urgent last.
    unchecked: Vec<String>,
    /// The last one, until any file changes.
    analysis: Option<Analysis>,
}

#[derive(Deserialize)]
struct Change {
    range: Option<Stretch>,
    text: String,
}

fn field<'a, T: Deserialize<'a>>(parameters: &'a Json, pointer: &str) -> Result<T, Refusal> {
    Ok(T::deserialize(parameters.pointer(pointer).unwrap_or(&Json::Null))?)
}

impl Server {
    pub fn has_shut_down(&self) -> bool {
        self.phase == Phase::ShutDown
    }

    pub fn answer(&mut self, method: &str, parameters: &Json) -> Answer {
        match (&self.phase, method) {
            (Phase::Starting, "initialize") => Ok(self.initialize(parameters)),
            (Phase::Starting, _) => Err(Refusal::NotInitialized),
            (Phase::ShutDown, _) | (_, "initialize") => Err(Refusal::InvalidRequest),
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                self.unchecked.clear();
                Ok(Json::Null)
            }
            _ => self.serve(method, parameters),
        }
    }

    fn initialize(&mut self, parameters: &Json) -> Json {
        let folder = |pointer| uri::to_path(field(parameters, pointer).ok()?);
        let root = folder("/workspaceFolders/0/uri").or_else(|| folder("/rootUri"));
        self.workspace.root = root.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        (self.phase, self.abilities) = (Phase::Serving, parameters["capabilities"].clone());
        json!({
            "serverInfo": { "name": "courselisp", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": "utf-16",
                "textDocumentSync": { "openClose": true, "change": 2, "save": true },
                "codeActionProvider": { "codeActionKinds": ["quickfix"] },
                "completionProvider": { "resolveProvider": true },
                "signatureHelpProvider": { "triggerCharacters": [" "] },
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "renameProvider": { "prepareProvider": true },
                "documentSymbolProvider": true,
                "workspaceSymbolProvider": true,
                "documentFormattingProvider": true,
                "documentRangeFormattingProvider": true,
                "documentOnTypeFormattingProvider": { "firstTriggerCharacter": "\n" },
            },
        })
    }

    fn editor_has(&self, ability: &str) -> bool {
        self.abilities.pointer(ability).is_some_and(|own| own.is_object() || *own == true)
    }

    fn serve(&mut self, method: &str, parameters: &Json) -> Answer {
        let document =
            field(parameters, "/textDocument/uri").and_then(|uri| self.workspace.document(uri));
        let position = field::<Position>(parameters, "/position");
        Ok(match method.trim_start_matches("textDocument/") {
            "formatting" => layout::format(&*document?, 0..=usize::MAX),
            "rangeFormatting" => {
                let Stretch { start, end } = field(parameters, "/range")?;
                layout::format(&*document?, start.line..=end.line)
            }
            "onTypeFormatting" => layout::indent_line(&*document?, position?.line),
            "documentSymbol"
                if self.editor_has(
                    "/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport",
                ) =>
            {
                navigation::outline(&*document?)
            }
            "documentSymbol" => navigation::symbols(&[document?], ""),
            "workspace/symbol" => {
                let files = self.workspace.in_folder(&self.workspace.root);
                navigation::symbols(&files, field(parameters, "/query")?)
            }
            "courselisp/form" => {
                let document = document?;
                let form = syntax::form_near(&document.text, document.offset(position?));
                json!(form.map(|form| document.stretch(&form)))
            }
            "codeAction" => {
                findings::quick_fixes(self.analyse(document?).1, field(parameters, "/range")?)
            }
            "completionItem/resolve" => {
                match self.workspace.document(parameters["data"].as_str().unwrap_or_default()) {
                    Ok(document) => assistance::resolve(self.analyse(document).1, parameters),
                    Err(_) => parameters.clone(),
                }
            }
            name @ ("completion" | "signatureHelp" | "hover" | "definition" | "references"
            | "prepareRename" | "rename") => {
                self.serve_at_cursor(name, document?, position?, parameters)?
            }
            _ => return Err(Refusal::UnknownMethod(method.into())),
        })
    }

    fn serve_at_cursor(
        &mut self,
        method: &str,
        document: Rc<Document>,
        position: Position,
        parameters: &Json,
    ) -> Answer {
        let takes_offsets = self.editor_has(concat!(
            "/textDocument/signatureHelp/signatureInformation",
            "/parameterInformation/labelOffsetSupport"
        ));
        let can_ask = self.editor_has("/workspace/workspaceEdit/changeAnnotationSupport");
        let (cursor, (workspace, analysis)) = (document.offset(position), self.analyse(document));
        match method {
            "completion" => Ok(assistance::complete(workspace, analysis, cursor)),
            "signatureHelp" => Ok(json!(assistance::signature(analysis, cursor, takes_offsets))),
            "hover" => assistance::hover(analysis, cursor),
            "definition" => navigation::definition(workspace, analysis, cursor),
            "references" => navigation::references(
                analysis,
                cursor,
                parameters["context"]["includeDeclaration"] != false,
            ),
            "prepareRename" => renaming::prepare(analysis, cursor),
            _ => renaming::rename(analysis, cursor, field(parameters, "/newName")?, can_ask),
        }
    }

    pub fn hear(&mut self, method: &str, parameters: &Json) -> Result<(), Refusal> {
        let uri = field::<&str>(parameters, "/textDocument/uri");
        let version = parameters["textDocument"]["version"].as_i64();
        match method {
            _ if self.phase != Phase::Serving => return Ok(()),
            "textDocument/didOpen" => {
                self.workspace.put(uri?, field(parameters, "/textDocument/text")?, version, false);
            }
            "textDocument/didChange" => {
                self.change(uri?, field(parameters, "/contentChanges")?, version)?
            }
            "textDocument/didClose" => {
                self.workspace.open.remove(uri?).inspect(|closed| publish(closed, Vec::new()));
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {}
            _ => return Ok(()),
        }
        // Any file may be part of any other's program.
        (self.analysis, self.unchecked) = (None, self.workspace.open.keys().cloned().collect());
        self.unchecked.sort_by_key(|uri| parameters["textDocument"]["uri"] == *uri);
        Ok(())
    }

    fn change(
        &mut self,
        uri: &str,
        changes: Vec<Change>,
        version: Option<i64>,
    ) -> Result<(), Refusal> {
        for Change { range, text } in changes {
            let old = self.workspace.document(uri)?;
            let (start, end) = range
                .map_or((0, old.text.len()), |own| (old.offset(own.start), old.offset(own.end)));
            let text = [&old.text[..start], &text, &old.text[end.max(start)..]].concat();
            self.workspace.put(uri, &text, version, old.has_crlf && range.is_some());
        }
        Ok(())
    }

    /// Sends the findings in one file. False if all are up to date.
    pub fn check_next(&mut self) -> bool {
        let Some(uri) = self.unchecked.pop() else { return false };
        if let Some(document) = self.workspace.open.get(&uri).cloned() {
            let is_ours = self.workspace.is_course_copy(&document);
            let found = if is_ours {
                Vec::new()
            } else {
                findings::all(self.analyse(Rc::clone(&document)).1)
            };
            publish(&document, found);
        }
        true
    }

    fn analyse(&mut self, document: Rc<Document>) -> (&Workspace, &mut Analysis) {
        self.analysis.take_if(|own| !Rc::ptr_eq(&own.document, &document));
        let analysis =
            self.analysis.get_or_insert_with(|| Analysis::new(&self.workspace, document));
        (&self.workspace, analysis)
    }
}

fn publish(document: &Document, findings: Vec<Json>) {
    let parameters =
        json!({ "uri": document.uri, "version": document.version, "diagnostics": findings });
    transport::notify("textDocument/publishDiagnostics", parameters);
}
