//! Chasm source text to a syntax tree. Knows nothing of types or files.
//!
//! The lexer makes tokens, `nesting` pairs up blocks and brackets and decides which line breaks count, and the parser
//! builds the tree. Each step repairs what it reports, so one mistake gives one message.

mod declaration;
mod diagnostic;
mod editing;
mod lexer;
mod nesting;
mod parser;
mod parts;
mod stack;
mod token;
pub mod tree;
mod typing;

pub use declaration::{Declaration, Member};
pub use diagnostic::{Code, Diagnostic, FileId, Help, Label, Remedy, Severity, Span};
pub use editing::parse_edited;
pub use nesting::{MAX_EXPRESSION_DEPTH, MAX_NESTING};
pub use parts::Node;
use smol_str::SmolStr;
pub use stack::on_compiler_stack;
pub use token::{Kind, Token};
pub use typing::{Draft, raw_tokens};

/// The largest source file, in bytes. Spans are 32 bits, and this leaves them far from overflow.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;

/// The most tokens in a file. Its tree takes about 100 bytes for each.
pub const MAX_TOKENS: usize = 10_000_000;

/// After this many errors a file is probably not Chasm at all, and the rest of it is not read.
const MOST_ERRORS: usize = 100;

/// A file's tree, which is there even if the file has errors.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    pub items: Vec<tree::Item>,
    pub diagnostics: Vec<Diagnostic>,
    /// Stretches whose structure had to be guessed. Further errors there would mislead.
    pub damaged: Vec<Span>,
    /// Stretches that did not parse, and that the tree lacks.
    pub skipped: Vec<Span>,
    /// Names in code that was damaged or skipped, which may have declared them.
    pub doubtful_names: Vec<SmolStr>,
    /// The file was too broken or too deeply nested to read, so there are no items.
    pub abandoned: bool,
}

/// The tokens that the parser read. Only the line breaks that end something are among them, and the `do` of `else do`
/// is not. Between them lie white space and comments.
#[derive(Debug)]
pub struct Tokens {
    pub list: Vec<Token>,
    /// The value of each [`Kind::String`].
    pub strings: Vec<Vec<u8>>,
}

/// Parses a file of at most [`MAX_SOURCE_BYTES`]. It recurses as deep as the code nests, within the two limits.
pub fn parse(source: &str, file: FileId) -> Parsed {
    parse_with_tokens(source, file).0
}

/// Like [`parse`], for tools that also need to know how the code was written.
pub fn parse_with_tokens(source: &str, file: FileId) -> (Parsed, Tokens) {
    let mut parsed = Parsed::default();
    let (tokens, strings) = lexer::lex(source, file, &mut parsed.diagnostics);
    // A NUL in a string or a comment is harmless, but together with unreadable text it means that all else is noise.
    if let Some(unreadable) = tokens.iter().find(|token| token.kind == Kind::Error)
        && source.contains('\0')
    {
        let error = Diagnostic::new(Code::UnexpectedToken, "this is not a text file", unreadable.span, "binary data");
        let diagnostics = vec![error.help("save the script as UTF-8 text")];
        return (Parsed { diagnostics, abandoned: true, ..parsed }, Tokens { list: tokens, strings });
    }
    if let Some(token) = tokens.get(MAX_TOKENS) {
        let message = format!("here it passes {MAX_TOKENS} words, numbers and signs");
        let error = Diagnostic::new(Code::PastLimit, "this file is too long", token.span, message);
        let diagnostics = vec![error.help("keep much data in a file that the program reads")];
        return (Parsed { diagnostics, abandoned: true, ..parsed }, Tokens { list: tokens, strings });
    }
    let tokens = nesting::resolve(source, tokens, &mut parsed);
    if !parsed.abandoned {
        parsed.skipped = parser::parse(source, &tokens, &strings, &mut parsed);
        for span in parsed.skipped.iter().chain(&parsed.damaged) {
            let first = tokens.partition_point(|token| token.span.start < span.start);
            let inside = (first..tokens.len()).take_while(|&position| tokens[position].span.end <= span.end);
            let names = inside.filter(|&position| may_declare(&tokens, position));
            parsed.doubtful_names.extend(names.map(|position| SmolStr::new(&source[tokens[position].span.range()])));
        }
    }
    (parsed, Tokens { list: tokens, strings })
}

/// Whether this token is a name that broken code might be declaring, rather than plainly using.
fn may_declare(tokens: &[Token], position: usize) -> bool {
    use Kind::*;
    let kind = |position: usize| tokens.get(position).map_or(Newline, |token| token.kind);
    let (previous, next) = (kind(position.wrapping_sub(1)), kind(position + 1));
    let is_use = previous.is_infix() || next.is_infix() || matches!(next, OpenParen | OpenFields);
    matches!(kind(position), Name | Attribute) && (!is_use || previous.starts_definition() || previous == Name)
}

/// The text with the only line end that the parser knows.
pub fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
