//! Places in the source, and messages about them as plain data.

use std::ops::Range;

/// A file's position in the list of a program's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Span {
        Span { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of a later one.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.start), ..self }
    }

    /// The empty span just behind this one.
    pub fn after(self) -> Span {
        Span { start: self.end, ..self }
    }

    pub fn contains(self, other: Span) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// The number in a message's `E000` or `W000`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    UnknownVariable = 1,
    TypeMismatch = 2,
    ArgumentCount = 3,
    UnknownType = 4,
    UnknownFunction = 5,
    WrongResult = 6,
    UnknownField = 7,
    Lifetime = 8,
    DefinedTwice = 9,
    MissingVariant = 10,
    UsedBeforeInitialised = 11,
    Import = 12,
    NotAssignable = 13,
    UnknownAtom = 14,
    ImpossibleType = 15,
    Ambiguous = 16,
    LostWrite = 17,
    KeptReference = 18,
    WaitOutsideTask = 19,
    WaitWithRef = 20,
    NotForShaders = 21,
    StrayKeyword = 100,
    MissingDo = 101,
    MissingEnd = 102,
    UnexpectedToken = 103,
    BadLiteral = 104,
    PastLimit = 105,
    Truncation = 200,
    LostAssignment = 201,
    NeverRuns = 202,
    UnusedValue = 203,
    Suspicious = 204,
    ReplacedBuiltin = 205,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub code: Code,
    pub title: String,
    /// The first label is the place of the problem; the others show its causes.
    pub labels: Vec<Label>,
    /// What to try.
    pub help: Option<String>,
    pub remedy: Option<Remedy>,
}

/// What to try, and how an editor can do it.
pub struct Help {
    pub text: String,
    remedy: Option<Remedy>,
}

/// A change that mends the place of a problem.
#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    Replace(String),
    /// Pass the value there through this function.
    Call(&'static str),
    /// Import this standard module.
    Import(&'static str),
}

impl Help {
    pub fn new(text: String, remedy: Remedy) -> Help {
        Help { text, remedy: Some(remedy) }
    }
}

impl<Text: Into<String>> From<Text> for Help {
    fn from(text: Text) -> Help {
        Help { text: text.into(), remedy: None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

impl Diagnostic {
    pub fn new(code: Code, title: impl Into<String>, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { code, title: title.into(), labels: Vec::new(), help: None, remedy: None }.label(span, message)
    }

    pub fn label(mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.labels.push(Label { span, message: message.into() });
        self
    }

    pub fn help(self, help: impl Into<Help>) -> Diagnostic {
        let Help { text, remedy } = help.into();
        Diagnostic { help: Some(text), remedy, ..self }
    }

    /// Adds the help if there is any.
    pub fn maybe_help(self, help: Option<impl Into<Help>>) -> Diagnostic {
        help.into_iter().fold(self, Diagnostic::help)
    }

    pub fn span(&self) -> Span {
        self.labels[0].span
    }

    pub fn severity(&self) -> Severity {
        if self.code as u32 >= Code::Truncation as u32 { Severity::Warning } else { Severity::Error }
    }

    /// Such as `E008`.
    pub fn code_text(&self) -> String {
        format!("{}{:03}", if self.severity() == Severity::Error { 'E' } else { 'W' }, self.code as u32)
    }
}
