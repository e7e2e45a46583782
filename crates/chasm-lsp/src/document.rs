//! A file's text as the compiler sees it, and the editor's positions in that.

use std::ops::Range;
use std::sync::Arc;

use chasm::assist::{Edit, Lines};
use chasm_syntax::with_lf;
use lsp_types::{Position, TextDocumentContentChangeEvent as Change, TextEdit, Uri};

const BYTE_ORDER_MARK: char = '\u{feff}';

pub struct Document {
    pub uri: Uri,
    /// Only an open document has one.
    pub version: Option<i32>,
    /// Without a byte-order mark, and with LF line ends. Neither changes the number of a line.
    pub text: Arc<str>,
    lines: Lines,
    /// Whether the editor counts a byte-order mark as the first line's first column. Most hide it.
    has_mark: bool,
    has_crlf: bool,
}

impl Document {
    pub fn new(uri: Uri, version: Option<i32>, text: &str) -> Document {
        let clean: Arc<str> = with_lf(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)).into();
        let (has_mark, has_crlf) = (text.starts_with(BYTE_ORDER_MARK), text.contains("\r\n"));
        Document { uri, version, lines: Lines::new(&clean), text: clean, has_mark, has_crlf }
    }

    pub fn change(&mut self, change: Change) {
        let (text, has_crlf) = match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => (whole.text, false),
            Change::TextDocumentContentChangePartial(part) => {
                let (start, end) = (self.offset(part.range.start), self.offset(part.range.end));
                let keeps_mark = self.has_mark && part.range.start != Position::new(0, 0);
                let mark = String::from_iter(keeps_mark.then_some(BYTE_ORDER_MARK));
                let (before, after) = (&self.text[..start], &self.text[end.max(start)..]);
                ([&mark, before, &with_lf(&part.text), after].concat(), self.has_crlf || part.text.contains("\r\n"))
            }
        };
        *self = Document::new(self.uri.clone(), self.version, &text);
        self.has_crlf |= has_crlf;
    }

    /// As the protocol says, a column past the end of its line means that end.
    pub fn offset(&self, position: Position) -> usize {
        let (start, line) = self.lines.line(&self.text, position.line as usize);
        let mut column = self.hidden_columns(position.line as usize);
        let is_reached = |character: char| {
            column += character.len_utf16();
            column > position.character as usize
        };
        start + line.find(is_reached).unwrap_or(line.len())
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp_types::Range {
        let position = |offset| {
            let (line, before) = self.lines.locate(&self.text, offset);
            Position::new(line as u32, (self.hidden_columns(line) + before.encode_utf16().count()) as u32)
        };
        lsp_types::Range::new(position(bytes.start), position(bytes.end))
    }

    pub fn text_edit(&self, edit: &Edit) -> TextEdit {
        let text = if self.has_crlf { edit.text.replace('\n', "\r\n") } else { edit.text.clone() };
        TextEdit::new(self.range(edit.range.clone()), text)
    }

    fn hidden_columns(&self, line: usize) -> usize {
        usize::from(self.has_mark && line == 0)
    }
}
