//! The protocol's methods, and what is kept between them.

use std::rc::Rc;

use lsp_types::notification::{
    DidChangeTextDocument, DidChangeWatchedFiles, DidCloseTextDocument, DidOpenTextDocument,
    DidSaveTextDocument, Initialized, Notification, PublishDiagnostics,
};
use lsp_types::request::*;
use lsp_types::{
    Diagnostic, DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    InitializeParams, InitializeResult, PublishDiagnosticsParams, Range, TextDocumentIdentifier,
    TextDocumentPositionParams, Uri,
};
use serde_json::Value as Json;

use super::abilities::{self, Abilities};
use super::analysis::Analysis;
use super::document::Document;
use super::transport::{self, Answer, Refusal};
use super::workspace::Workspace;
use super::{assistance, findings, layout, navigation, renaming, uri};
use crate::frontends::editing::cursor;

/// A request of our own, for the range of the top-level form at a position.
enum FormRequest {}

impl Request for FormRequest {
    type Params = TextDocumentPositionParams;
    type Result = Option<Range>;
    const METHOD: &str = "courselisp/form";
}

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
    abilities: Abilities,
    workspace: Workspace,
    /// The files whose findings may be out of date, the most urgent last.
    unchecked: Vec<Uri>,
    /// The last one, until any file changes.
    analysis: Option<Analysis>,
}

/// Gives a handler the parameters of its request, and gives back its result as JSON.
fn handle<R: Request>(
    parameters: Json,
    handler: impl FnOnce(R::Params) -> Answer<R::Result>,
) -> Answer<Json> {
    Ok(serde_json::to_value(handler(serde_json::from_value(parameters)?)?)?)
}

impl Server {
    pub fn has_shut_down(&self) -> bool {
        self.phase == Phase::ShutDown
    }

    pub fn answer(&mut self, method: &str, parameters: Json) -> Answer<Json> {
        match (&self.phase, method) {
            (Phase::Starting, Initialize::METHOD) => {
                handle::<Initialize>(parameters, |asked| Ok(self.initialize(asked)))
            }
            (Phase::Starting, _) => Err(Refusal::NotInitialized),
            (Phase::ShutDown, _) | (_, Initialize::METHOD) => Err(Refusal::InvalidRequest),
            (_, Shutdown::METHOD) => {
                self.phase = Phase::ShutDown;
                self.unchecked.clear();
                Ok(Json::Null)
            }
            _ => self.serve(method, parameters),
        }
    }

    fn initialize(&mut self, editor: InitializeParams) -> InitializeResult {
        let folders = editor.workspace_folders.into_iter().flatten().map(|folder| folder.uri);
        #[expect(deprecated, reason = "some editors still name only a root")]
        let roots = folders.chain(editor.root_uri).filter_map(|root| uri::to_path(&root));
        self.workspace = Workspace::new(roots.collect());
        self.abilities = Abilities::of(editor.capabilities);
        self.phase = Phase::Serving;
        abilities::of_server()
    }

    fn serve(&mut self, method: &str, json: Json) -> Answer<Json> {
        let abilities = self.abilities;
        match method {
            Formatting::METHOD => handle::<Formatting>(json, |asked| {
                Ok(Some(layout::format(self.analyse(&asked.text_document)?, 0..=u32::MAX)))
            }),
            RangeFormatting::METHOD => handle::<RangeFormatting>(json, |asked| {
                let lines = asked.range.start.line..=asked.range.end.line;
                Ok(Some(layout::format(self.analyse(&asked.text_document)?, lines)))
            }),
            OnTypeFormatting::METHOD => handle::<OnTypeFormatting>(json, |asked| {
                let place = asked.text_document_position;
                let document = self.workspace.document(&place.text_document.uri)?;
                Ok(layout::indent_line(&document, place.position.line).map(|edit| vec![edit]))
            }),
            DocumentSymbolRequest::METHOD => handle::<DocumentSymbolRequest>(json, |asked| {
                let document = self.workspace.document(&asked.text_document.uri)?;
                Ok(Some(match abilities.nests_symbols {
                    true => navigation::outline(&document).into(),
                    false => navigation::symbols(&[document], "").into(),
                }))
            }),
            WorkspaceSymbolRequest::METHOD => handle::<WorkspaceSymbolRequest>(json, |asked| {
                let symbols = navigation::symbols(&self.workspace.all_files(), &asked.query);
                Ok(Some(lsp_types::WorkspaceSymbolResponse::Flat(symbols)))
            }),
            FormRequest::METHOD => handle::<FormRequest>(json, |place| {
                let document = self.workspace.document(&place.text_document.uri)?;
                let form = cursor::form_near(&document.root, document.offset(place.position));
                Ok(form.map(|form| document.range(&form.range)))
            }),
            CodeActionRequest::METHOD => handle::<CodeActionRequest>(json, |asked| {
                Ok(Some(findings::quick_fixes(self.analyse(&asked.text_document)?, asked.range)))
            }),
            Completion::METHOD => handle::<Completion>(json, |asked| {
                let (analysis, cursor) = self.analyse_at(asked.text_document_position)?;
                Ok(Some(assistance::complete(analysis, cursor).into()))
            }),
            ResolveCompletionItem::METHOD => handle::<ResolveCompletionItem>(json, |item| {
                let file = serde_json::from_value(item.data.clone().unwrap_or_default())?;
                Ok(assistance::resolve(self.analyse(&file)?, item, abilities))
            }),
            SignatureHelpRequest::METHOD => handle::<SignatureHelpRequest>(json, |asked| {
                let (analysis, cursor) = self.analyse_at(asked.text_document_position_params)?;
                Ok(assistance::signature(analysis, cursor, abilities))
            }),
            HoverRequest::METHOD => handle::<HoverRequest>(json, |asked| {
                let (analysis, cursor) = self.analyse_at(asked.text_document_position_params)?;
                assistance::hover(analysis, cursor, abilities)
            }),
            GotoDefinition::METHOD => handle::<GotoDefinition>(json, |asked| {
                let (analysis, cursor) = self.analyse_at(asked.text_document_position_params)?;
                let found = navigation::definitions(analysis, cursor)?;
                let locations = found.iter().filter_map(|(file, range)| {
                    Some(self.workspace.openable(file)?.location(range))
                });
                Ok(Some(Vec::from_iter(locations).into()))
            }),
            References::METHOD => handle::<References>(json, |asked| {
                let (analysis, cursor) = self.analyse_at(asked.text_document_position)?;
                navigation::references(analysis, cursor, asked.context.include_declaration)
            }),
            PrepareRenameRequest::METHOD => handle::<PrepareRenameRequest>(json, |place| {
                let (analysis, cursor) = self.analyse_at(place)?;
                renaming::prepare(analysis, cursor).map(Some)
            }),
            Rename::METHOD => handle::<Rename>(json, |asked| {
                let (analysis, cursor) = self.analyse_at(asked.text_document_position)?;
                renaming::rename(analysis, cursor, &asked.new_name, abilities).map(Some)
            }),
            _ => Err(Refusal::UnknownMethod(method.into())),
        }
    }

    pub fn hear(&mut self, method: &str, parameters: Json) -> Answer<()> {
        let mut edited = None;
        match method {
            _ if self.phase != Phase::Serving => return Ok(()),
            Initialized::METHOD if self.abilities.watches_files => {
                transport::ask::<RegisterCapability>(abilities::file_watching())
            }
            DidOpenTextDocument::METHOD => {
                let DidOpenTextDocumentParams { text_document: file } =
                    serde_json::from_value(parameters)?;
                self.workspace.open(file.uri.clone(), &file.text, file.version);
                edited = Some(file.uri);
            }
            DidChangeTextDocument::METHOD => {
                let DidChangeTextDocumentParams { text_document: file, content_changes } =
                    serde_json::from_value(parameters)?;
                for change in content_changes {
                    self.workspace.change(&file.uri, change, file.version)?;
                }
                edited = Some(file.uri);
            }
            DidCloseTextDocument::METHOD => {
                let closed: DidCloseTextDocumentParams = serde_json::from_value(parameters)?;
                if let Some(document) = self.workspace.close(&closed.text_document.uri) {
                    publish(&document, Vec::new());
                }
            }
            DidSaveTextDocument::METHOD | DidChangeWatchedFiles::METHOD => {}
            _ => return Ok(()),
        }
        // Any file may be part of any other's program.
        self.analysis = None;
        self.unchecked = self.workspace.open_files().map(|file| file.uri.clone()).collect();
        self.unchecked.sort_by_key(|uri| Some(uri) == edited.as_ref());
        Ok(())
    }

    /// Sends the findings in one file. False if all are up to date.
    pub fn check_next(&mut self) -> bool {
        let Some(uri) = self.unchecked.pop() else { return false };
        if !self.workspace.is_course_copy(&uri)
            && let Ok(analysis) = self.analyse(&TextDocumentIdentifier { uri })
        {
            publish(&analysis.document, findings::all(analysis));
        }
        true
    }

    fn analyse(&mut self, file: &TextDocumentIdentifier) -> Answer<&mut Analysis> {
        let document = self.workspace.document(&file.uri)?;
        self.analysis.take_if(|last| !Rc::ptr_eq(&last.document, &document));
        Ok(self.analysis.get_or_insert_with(|| Analysis::new(&self.workspace, document)))
    }

    /// The analysis of a place's file, and the offset of that place.
    fn analyse_at(&mut self, place: TextDocumentPositionParams) -> Answer<(&mut Analysis, usize)> {
        let analysis = self.analyse(&place.text_document)?;
        let cursor = analysis.document.offset(place.position);
        Ok((analysis, cursor))
    }
}

fn publish(document: &Document, diagnostics: Vec<Diagnostic>) {
    let (uri, version) = (document.uri.clone(), document.version);
    transport::notify::<PublishDiagnostics>(PublishDiagnosticsParams { uri, diagnostics, version });
}
