//! The conversation: its start and end, and which function answers which message.

use std::panic::{AssertUnwindSafe, catch_unwind};

use chasm::Options;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::client::Client;
use crate::diagnostics::Published;
use crate::workspace::Workspace;
use crate::{Answer, editing, error, navigation, renaming, typing, uris};

struct Server<'a> {
    connection: &'a Connection,
    workspace: Workspace,
    published: Published,
    /// Whether something has changed since diagnostics were last sent.
    is_stale: bool,
    is_shut_down: bool,
}

pub fn run(connection: &Connection, options: Options) -> Result<(), String> {
    let (id, parameters) = connection.initialize_start().map_err(|error| error.to_string())?;
    let workspace = Workspace::new(options, Client::new(&parameters["capabilities"]), folders(&parameters));
    let mut server =
        Server { connection, workspace, published: Published::default(), is_stale: false, is_shut_down: false };
    let about = json!({ "name": "chasm", "version": env!("CARGO_PKG_VERSION") });
    server.send(Response::new_ok(id, json!({ "capabilities": server.capabilities(), "serverInfo": about })));
    while let Some(message) = server.receive() {
        match message {
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(_) if server.is_shut_down => {}
            Message::Notification(notification) => server.take_note(notification),
            Message::Request(request) => server.answer(request),
            Message::Response(_) => {}
        }
    }
    if server.is_shut_down { Ok(()) } else { Err("the editor left without a `shutdown` request".into()) }
}

impl Server<'_> {
    fn capabilities(&self) -> Value {
        let client = &self.workspace.client;
        json!({
            "positionEncoding": "utf-16",
            "textDocumentSync": { "openClose": true, "change": 2, "save": true },
            "hoverProvider": true,
            "completionProvider": { "triggerCharacters": [".", ":", "@", "\""] },
            "signatureHelpProvider": { "triggerCharacters": ["(", ","], "retriggerCharacters": [")"] },
            "definitionProvider": true,
            "referencesProvider": true,
            "documentHighlightProvider": true,
            "documentSymbolProvider": true,
            "documentFormattingProvider": true,
            "renameProvider": if client.prepares_renames { json!({ "prepareProvider": true }) } else { json!(true) },
            "codeActionProvider": true,
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        })
    }

    fn send(&self, message: impl Into<Message>) {
        // If the editor is gone, the next attempt to receive says so.
        _ = self.connection.sender.send(message.into());
    }

    /// Diagnostics wait for a pause, so that a burst of keystrokes is checked once.
    fn receive(&mut self) -> Option<Message> {
        self.connection.receiver.try_recv().ok().or_else(|| {
            self.publish();
            self.connection.receiver.recv().ok()
        })
    }

    fn publish(&mut self) {
        if std::mem::take(&mut self.is_stale) {
            let changed = contained(|| Ok(self.published.update(&self.workspace)));
            for parameters in changed.inspect_err(|error| self.log(&error.message)).unwrap_or_default() {
                self.send(Notification::new("textDocument/publishDiagnostics".into(), parameters));
            }
        }
    }

    fn log(&self, message: &str) {
        self.send(Notification::new("window/logMessage".into(), json!({ "type": 1, "message": message })));
    }

    fn answer(&mut self, Request { id, method, params }: Request) {
        // Someone is waiting for these two in the middle of a word.
        if !["textDocument/completion", "textDocument/signatureHelp"].contains(&method.as_str()) {
            self.publish();
        }
        let response_result = contained(|| self.result(&method, params));
        self.send(Response { id, response_result });
    }

    fn result(&mut self, method: &str, parameters: Value) -> Answer<Value> {
        macro_rules! call {
            ($handler:path) => {
                Ok(json!($handler(&mut self.workspace, serde_json::from_value(parameters).map_err(invalid)?)?))
            };
        }
        match method {
            _ if self.is_shut_down => Err(error(ErrorCode::InvalidRequest, "the server has been shut down")),
            "initialize" => Err(error(ErrorCode::InvalidRequest, "the server is already initialised")),
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            "textDocument/completion" => call!(typing::completion),
            "textDocument/signatureHelp" => call!(typing::signature_help),
            "textDocument/hover" => call!(navigation::hover),
            "textDocument/definition" => call!(navigation::definition),
            "textDocument/references" => call!(navigation::references),
            "textDocument/documentHighlight" => call!(navigation::highlights),
            "textDocument/documentSymbol" => call!(navigation::symbols),
            "textDocument/prepareRename" => call!(renaming::prepare),
            "textDocument/rename" => call!(renaming::rename),
            "textDocument/formatting" => call!(editing::formatting),
            "textDocument/codeAction" => call!(editing::quick_fixes),
            _ => Err(error(ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
        }
    }

    fn take_note(&mut self, Notification { method, params }: Notification) {
        match contained(|| self.note(&method, params).map_err(invalid)) {
            Ok(has_changed) => self.is_stale |= has_changed,
            Err(error) => self.log(&format!("{method}: {}", error.message)),
        }
    }

    /// Says whether diagnostics may have changed.
    fn note(&mut self, method: &str, parameters: Value) -> serde_json::Result<bool> {
        match method {
            "textDocument/didOpen" => self.workspace.open(serde_json::from_value(parameters)?),
            "textDocument/didChange" => self.workspace.change(serde_json::from_value(parameters)?),
            "textDocument/didClose" => self.workspace.close(serde_json::from_value(parameters)?),
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.workspace.read_disk_again(),
            "workspace/didChangeWorkspaceFolders" => {
                let [added, removed] = ["added", "removed"].map(|which| folder_list(&parameters["event"][which]));
                self.workspace.change_folders(added, &removed);
            }
            "initialized" if self.workspace.client.watches_files => self.ask_to_watch_files(),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn ask_to_watch_files(&self) {
        let registration = json!({
            "id": "scripts",
            "method": "workspace/didChangeWatchedFiles",
            "registerOptions": { "watchers": [{ "globPattern": "**/*.chasm" }, { "globPattern": "**/chasm.toml" }] },
        });
        self.send(Request::new(
            0.into(),
            "client/registerCapability".into(),
            json!({ "registrations": [registration] }),
        ));
    }
}

fn invalid(cause: serde_json::Error) -> lsp_server::ResponseError {
    error(ErrorCode::InvalidParams, cause.to_string())
}

/// A bug of ours should cost one answer, not the editor's session.
fn contained<Output>(work: impl FnOnce() -> Answer<Output>) -> Answer<Output> {
    let bug = "this is a bug in chasm, not in your program: please report it with the server's error output";
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(error(ErrorCode::InternalError, bug)))
}

fn folders(initialisation: &Value) -> Vec<std::path::PathBuf> {
    let listed = folder_list(&initialisation["workspaceFolders"]);
    if listed.is_empty() { initialisation["rootUri"].as_str().map(uris::path).into_iter().collect() } else { listed }
}

fn folder_list(folders: &Value) -> Vec<std::path::PathBuf> {
    folders.as_array().into_iter().flatten().filter_map(|folder| folder["uri"].as_str()).map(uris::path).collect()
}
