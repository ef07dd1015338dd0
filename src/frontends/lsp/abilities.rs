//! What the editor and the server tell each other that they can do.

use lsp_types::notification::{DidChangeWatchedFiles, Notification};
use lsp_types::*;

/// What the editor can do, as far as the server cares.
#[derive(Clone, Copy, Default)]
pub struct Abilities {
    pub shows_markdown: bool,
    pub nests_symbols: bool,
    /// Whether a parameter in a signature can be given by its offsets, and not only by its text.
    pub takes_label_offsets: bool,
    /// Whether it can ask the user about each edit of a renaming.
    pub confirms_edits: bool,
    pub watches_files: bool,
}

impl Abilities {
    pub fn of(editor: ClientCapabilities) -> Abilities {
        let text = editor.text_document.unwrap_or_default();
        let workspace = editor.workspace.unwrap_or_default();
        let formats = text.hover.and_then(|hover| hover.content_format);
        let signatures = text.signature_help.and_then(|help| help.signature_information);
        let parameters = signatures.and_then(|signatures| signatures.parameter_information);
        let edits = workspace.workspace_edit.unwrap_or_default();
        let symbols = text.document_symbol.unwrap_or_default();
        let watching = workspace.did_change_watched_files.unwrap_or_default();
        Abilities {
            shows_markdown: formats.is_none_or(|formats| formats.contains(&MarkupKind::Markdown)),
            nests_symbols: symbols.hierarchical_document_symbol_support == Some(true),
            takes_label_offsets: parameters.and_then(|each| each.label_offset_support)
                == Some(true),
            // Neovim has only the second of these, and asks once for a whole file.
            confirms_edits: edits.document_changes == Some(true)
                && edits.change_annotation_support.is_some(),
            watches_files: watching.dynamic_registration == Some(true),
        }
    }
}

pub fn of_server() -> InitializeResult {
    let synchronisation = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let capabilities = ServerCapabilities {
        position_encoding: Some(PositionEncodingKind::UTF16),
        text_document_sync: Some(synchronisation.into()),
        code_action_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions {
            resolve_provider: Some(true),
            ..Default::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: Some(vec![" ".into()]),
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        document_range_formatting_provider: Some(OneOf::Left(true)),
        document_on_type_formatting_provider: Some(DocumentOnTypeFormattingOptions {
            first_trigger_character: "\n".into(),
            more_trigger_character: None,
        }),
        ..Default::default()
    };
    let version = Some(env!("CARGO_PKG_VERSION").into());
    let server_info = Some(ServerInfo { name: "courselisp".into(), version });
    InitializeResult { capabilities, server_info }
}

/// Asks to be told when a Lisp file changes on the disk.
pub fn file_watching() -> RegistrationParams {
    let pattern = format!("**/*.{{{}}}", crate::stdlib::loading::EXTENSIONS.join(","));
    let watchers = vec![FileSystemWatcher { glob_pattern: pattern.into(), kind: None }];
    let options = serde_json::to_value(DidChangeWatchedFilesRegistrationOptions { watchers });
    let method = DidChangeWatchedFiles::METHOD.to_owned();
    let registration = Registration { id: method.clone(), method, register_options: options.ok() };
    RegistrationParams { registrations: vec![registration] }
}
