//! A small editor, with a folder of its own and a server in a thread.

use std::collections::BTreeMap;
use std::thread::JoinHandle;

use lsp_server::{Connection, Message, Notification, Request, ResponseError};
use serde_json::{Value, json};

pub struct Editor {
    connection: Connection,
    server: JoinHandle<Result<(), String>>,
    folder: tempfile::TempDir,
    /// By name.
    open: BTreeMap<String, String>,
    diagnostics: BTreeMap<String, Vec<Value>>,
    version: i32,
}

pub fn options() -> chasm::Options {
    let mut options = chasm::Options::default();
    options.builtins.extend(chasm_game::builtins());
    options
}

impl Editor {
    /// These files are on disk, and the first is open.
    pub fn new(files: &[(&str, &str)]) -> Editor {
        let capabilities = json!({ "textDocument": {
            "hover": { "contentFormat": ["markdown"] },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "publishDiagnostics": { "relatedInformation": true },
        }});
        Editor::with_capabilities(files, capabilities)
    }

    pub fn with_main(text: &str) -> Editor {
        Editor::new(&[("main", text)])
    }

    pub fn with_capabilities(files: &[(&str, &str)], capabilities: Value) -> Editor {
        let (connection, other_end) = Connection::memory();
        let server = std::thread::spawn(|| chasm_lsp::serve(other_end, options()));
        let (folder, (open, diagnostics, version)) = (tempfile::tempdir().unwrap(), Default::default());
        let mut editor = Editor { connection, server, folder, open, diagnostics, version };
        files.iter().for_each(|(name, text)| editor.write(name, text));
        editor.request("initialize", json!({ "rootUri": editor.root(), "capabilities": capabilities })).unwrap();
        editor.notify("initialized", json!({}));
        files.iter().take(1).for_each(|(name, text)| editor.open(name, text));
        editor
    }

    fn root(&self) -> String {
        format!("file:///{}/", self.folder.path().to_str().unwrap().replace('\\', "/").trim_start_matches('/'))
    }

    pub fn document(&self, name: &str) -> Value {
        let uri = if name.contains(':') { name.into() } else { format!("{}{name}.chasm", self.root()) };
        json!({ "uri": uri, "version": self.version })
    }

    fn name(&self, uri: &str) -> String {
        uri.trim_start_matches(&self.root()).trim_end_matches(".chasm").into()
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.folder.path().join(format!("{}.chasm", name.trim_start_matches("file://")))
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    /// The open document, or else the file.
    pub fn text(&self, name: &str) -> String {
        self.open.get(name).cloned().unwrap_or_else(|| std::fs::read_to_string(self.path(name)).unwrap())
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let mut item = self.document(name);
        (item["languageId"], item["text"]) = ("chasm".into(), text.into());
        self.notify("textDocument/didOpen", json!({ "textDocument": item }));
        self.open.insert(name.into(), text.into());
    }

    pub fn close(&mut self, name: &str) {
        self.notify("textDocument/didClose", json!({ "textDocument": self.document(name) }));
        self.open.remove(name);
    }

    pub fn set_text(&mut self, name: &str, text: &str) {
        self.change(name, json!([{ "text": text }]));
        self.open.insert(name.into(), text.into());
    }

    fn change(&mut self, name: &str, changes: Value) {
        self.version += 1;
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": self.document(name), "contentChanges": changes }),
        );
    }

    /// Makes the edits last to first, and tells the server of each by its range.
    pub fn apply(&mut self, name: &str, edits: &Value) {
        let mut text = self.text(name);
        if !self.open.contains_key(name) {
            self.open(name, &text);
        }
        let changes = edits.as_array().unwrap().iter().rev().map(|edit| {
            text.replace_range(bytes(&text, &edit["range"]), edit["newText"].as_str().unwrap());
            json!({ "range": edit["range"], "text": edit["newText"] })
        });
        self.change(name, changes.collect());
        self.open.insert(name.into(), text);
    }

    pub fn apply_all(&mut self, edit: &Value) {
        edit["changes"].as_object().unwrap().iter().for_each(|(uri, edits)| self.apply(&self.name(uri), edits));
    }

    pub fn notify(&self, method: &str, parameters: Value) {
        self.connection.sender.send(Notification::new(method.into(), parameters).into()).unwrap();
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Result<Value, ResponseError> {
        self.connection.sender.send(Request::new(1.into(), method.into(), parameters).into()).unwrap();
        loop {
            match self.connection.receiver.recv().unwrap() {
                Message::Response(response) => return response.response_result,
                Message::Notification(Notification { method, params }) => {
                    assert_eq!(method, "textDocument/publishDiagnostics", "{params}");
                    let name = self.name(params["uri"].as_str().unwrap());
                    self.diagnostics.insert(name, params["diagnostics"].as_array().unwrap().clone());
                }
                Message::Request(request) => panic!("{request:?} was not allowed"),
            }
        }
    }

    /// Asks about the place of the `$` in a piece of a document. `more` has any other parameters.
    pub fn try_ask(&mut self, method: &str, name: &str, marked: &str, more: Value) -> Result<Value, ResponseError> {
        let text = self.text(name);
        let offset = text.find(&marked.replace('$', "")).expect(marked) + marked.find('$').unwrap_or(0);
        self.ask_at(method, name, offset, more)
    }

    pub fn ask_at(&mut self, method: &str, name: &str, offset: usize, mut more: Value) -> Result<Value, ResponseError> {
        let text = self.text(name);
        let line = text[..offset].rsplit('\n').next().unwrap();
        let position =
            json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() });
        more["range"] = json!({ "start": position, "end": position });
        (more["textDocument"], more["position"]) = (self.document(name), position);
        self.request(&format!("textDocument/{method}"), more)
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, marked: &str) -> Value {
        self.try_ask(method, "main", marked, json!({})).unwrap()
    }

    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        // The server publishes what is due before it answers.
        self.request("$/nothing", Value::Null).unwrap_err();
        self.diagnostics.get(name).cloned().unwrap_or_default()
    }

    /// Each code with the text that it underlines.
    pub fn problems(&mut self, name: &str) -> Vec<String> {
        let text = self.text(name);
        let show = |one: &Value| format!("{} {}", one["code"].as_str().unwrap(), &text[bytes(&text, &one["range"])]);
        self.diagnostics(name).iter().map(show).collect()
    }

    /// The file's name and the line, with the range in `<>`.
    pub fn show(&self, location: &Value) -> String {
        let name = self.name(location["uri"].as_str().unwrap());
        let text = self.text(&name);
        let range = bytes(&text, &location["range"]);
        let (before, after) = (text[..range.start].rsplit('\n').next().unwrap(), text[range.end..].lines().next());
        format!(
            "{}: {}<{}>{}",
            name.rsplit('/').next().unwrap(),
            before.trim_start(),
            &text[range],
            after.unwrap_or("")
        )
    }

    pub fn exit(self) -> Result<(), String> {
        self.notify("exit", Value::Null);
        self.server.join().unwrap()
    }
}

pub fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    let offset = |position: &Value| {
        let [line, column] = ["line", "character"].map(|part| position[part].as_u64().unwrap() as usize);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        start + String::from_utf16(&text[start..].encode_utf16().take(column).collect::<Vec<_>>()).unwrap().len()
    };
    offset(&range["start"])..offset(&range["end"])
}

/// This field of each element.
pub fn each<'v>(list: &'v Value, field: &str) -> Vec<&'v str> {
    list.as_array().unwrap().iter().map(|element| element[field].as_str().unwrap()).collect()
}
