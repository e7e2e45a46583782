//! What the editor has said that it can do.

use lsp_types::{MarkupContent, MarkupKind};
use serde_json::Value;

pub struct Client {
    pub hover_format: Format,
    pub shows_related_places: bool,
    pub nests_symbols: bool,
    pub takes_parameter_offsets: bool,
    pub prepares_renames: bool,
    pub watches_files: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Plain,
    Markdown,
}

impl Client {
    /// Reads only what it needs, so that a capability in a shape of its own cannot keep an editor out.
    pub fn new(capabilities: &Value) -> Client {
        let has = |path: &str| capabilities.pointer(path) == Some(&Value::Bool(true));
        let formats = capabilities.pointer("/textDocument/hover/contentFormat").and_then(Value::as_array);
        let has_markdown = formats.is_some_and(|formats| formats.iter().any(|format| format == "markdown"));
        Client {
            hover_format: if has_markdown { Format::Markdown } else { Format::Plain },
            shows_related_places: has("/textDocument/publishDiagnostics/relatedInformation"),
            nests_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            takes_parameter_offsets: has(
                "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
            prepares_renames: has("/textDocument/rename/prepareSupport"),
            watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
        }
    }
}

impl Format {
    /// Code, and the paragraphs that are not empty.
    pub fn page(self, code: &str, paragraphs: &[&str]) -> MarkupContent {
        let paragraphs = paragraphs.iter().filter(|paragraph| !paragraph.is_empty());
        let (kind, parts): (_, Vec<String>) = match self {
            Format::Plain => {
                (MarkupKind::PlainText, [&code].into_iter().chain(paragraphs).map(|&part| part.into()).collect())
            }
            Format::Markdown => {
                let block = format!("```chasm\n{code}\n```");
                (MarkupKind::Markdown, [block].into_iter().chain(paragraphs.map(|text| escaped(text))).collect())
            }
        };
        MarkupContent { kind, value: parts.join("\n\n") }
    }
}

/// A comment is text with `code` in it, so `a * b * c` and `<b>` must show as they are.
fn escaped(comment: &str) -> String {
    let escaped_line = |line: &str| {
        let (mut text, mut is_code) = (String::new(), false);
        for (offset, character) in line.char_indices() {
            let is_quote = character == '`' && (is_code || line[offset + 1..].contains('`'));
            is_code ^= is_quote;
            if !is_code && !is_quote && "\\`*<[&#".contains(character) {
                text.push('\\');
            }
            text.push(character);
        }
        text
    };
    // An indented line is an example, in which Markdown reads nothing.
    let line = |line: &str| if line.starts_with("    ") { line.into() } else { escaped_line(line) };
    comment.lines().map(line).collect::<Vec<_>>().join("\n")
}
