//! Chasm source text to a syntax tree. Knows nothing of types or files.
//!
//! The lexer makes tokens, `nesting` pairs up blocks and brackets and decides which line breaks count, and the parser
//! builds the tree. Each step repairs what it reports, so one mistake gives one message.

mod diagnostic;
mod lexer;
mod nesting;
mod parser;
mod token;
pub mod tree;

pub use diagnostic::{Code, Diagnostic, FileId, Label, Severity, Span};
pub use nesting::{MAX_EXPRESSION_DEPTH, MAX_NESTING};
use smol_str::SmolStr;
use token::Kind;

/// The largest source file, in bytes. Spans are 32 bits, and this leaves them far from overflow.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;

/// After this many errors a file is probably not Chasm at all, and the rest of it is not read.
const MOST_ERRORS: usize = 100;

/// A file's tree, which is there even if the file has errors.
#[derive(Debug, Default)]
pub struct Parsed {
    pub items: Vec<tree::Item>,
    pub diagnostics: Vec<Diagnostic>,
    /// Stretches whose structure had to be guessed. Further errors there would mislead.
    pub damaged: Vec<Span>,
    /// Names in code that was damaged or skipped, which may have declared them.
    pub doubtful_names: Vec<SmolStr>,
    /// The file was too broken or too deeply nested to read, so there are no items.
    pub abandoned: bool,
}

/// Parses a file of at most [`MAX_SOURCE_BYTES`]. It recurses as deep as the code nests, within the two limits.
pub fn parse(source: &str, file: FileId) -> Parsed {
    let mut parsed = Parsed::default();
    let (tokens, strings) = lexer::lex(source, file, &mut parsed.diagnostics);
    let tokens = nesting::resolve(source, tokens, &mut parsed);
    if !parsed.abandoned {
        let mut doubtful = parser::parse(source, &tokens, &strings, &mut parsed);
        doubtful.extend(&parsed.damaged);
        for span in doubtful {
            let first = tokens.partition_point(|token| token.span.start < span.start);
            let inside = tokens[first..].iter().take_while(|token| token.span.end <= span.end);
            let names = inside.filter(|token| matches!(token.kind, Kind::Name | Kind::Attribute));
            parsed.doubtful_names.extend(names.map(|token| SmolStr::new(&source[token.span.range()])));
        }
    }
    parsed
}
