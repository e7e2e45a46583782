//! Pairs up blocks and brackets, so that the parser only ever sees balanced tokens.
//!
//! Knowing what is open also settles what the grammar alone cannot: which line breaks end a statement, which `{`
//! starts fields, and where a keyword is only a field's name.

pub(crate) mod foreign;
mod repair;
mod words;

use crate::token::{Kind, Token};
use crate::{Code, Diagnostic, MOST_ERRORS, Parsed, Span};

/// How many blocks and brackets may be open at once. This and the next limit bound the compiler's recursion.
pub const MAX_NESTING: usize = 1000;
/// How many operators, calls and brackets may lie between a statement and its innermost part.
pub const MAX_EXPRESSION_DEPTH: usize = 20_000;

#[derive(Clone, Copy, PartialEq)]
enum Opening {
    Paren,
    /// Those of a `def` or a closure.
    Parameters,
    /// The parameters of an `extern fn`.
    ExternParen,
    Bracket,
    Fields,
    Map,
    Hole,
    /// The braces of a `match` or an `enum`.
    Braces,
    /// Between a keyword and its `do` or `{`.
    Header(Kind),
    Block(Kind),
    /// A block that was wrongly opened with `{`.
    BracedBlock,
}

#[derive(Clone, Copy)]
struct Open {
    opening: Opening,
    /// The bracket, or from the keyword to its `do`.
    span: Span,
    /// Of the line that it starts on.
    indentation: usize,
    /// An `else if` directly inside, whose `if` needs an `end` of its own.
    else_if: Option<Span>,
    /// The depth of the expression around it when it opened.
    outer: Depth,
}

/// An upper bound on the height of the tree that the tokens so far will make.
#[derive(Clone, Copy, Default)]
struct Depth {
    operators: usize,
    deepest_operand: usize,
    deepest_finished: usize,
}

impl Depth {
    fn total(self) -> usize {
        self.deepest_finished.max(self.operators + self.deepest_operand)
    }
}

struct Nesting<'a> {
    source: &'a str,
    input: Vec<Token>,
    next: usize,
    output: Vec<Token>,
    stack: Vec<Open>,
    depth: Depth,
    indentation: usize,
    /// Where the current definition or top-level block began.
    item_start: Span,
    /// The first block of this item whose `end` is indented less than its start: the likely one if an `end` is missing.
    underindented: Option<(Open, Span)>,
    /// The first `end` of this item that is indented more than its block's start: the likely one if there is one too many.
    overindented: Option<Span>,
    /// A keyword was used as a name in this item, so nothing more is said about its structure.
    is_confused: bool,
    parsed: &'a mut Parsed,
}

/// `tokens` ends with a line break, and so does the result.
pub fn resolve(source: &str, tokens: Vec<Token>, parsed: &mut Parsed) -> Vec<Token> {
    let last = tokens[tokens.len() - 1];
    let mut nesting = Nesting {
        source,
        output: Vec::with_capacity(tokens.len()),
        item_start: tokens[0].span,
        indentation: 0,
        input: tokens,
        next: 0,
        stack: Vec::new(),
        depth: Depth::default(),
        underindented: None,
        overindented: None,
        is_confused: false,
        parsed,
    };
    nesting.indentation = nesting.indentation_of(nesting.item_start);
    while !nesting.parsed.abandoned
        && let Some(&token) = nesting.input.get(nesting.next)
    {
        nesting.next += 1;
        if let Some(token) = nesting.reread_word(token) {
            nesting.token(token);
        }
        nesting.check_limits(token.span);
    }
    if !nesting.parsed.abandoned {
        nesting.finish_item(last.span);
        nesting.output.push(last);
    }
    nesting.output
}

impl Nesting<'_> {
    fn token(&mut self, token: Token) {
        use Kind::*;
        if self.previous().ends_operand() && token.kind.starts_afresh() {
            self.check_header_goes_on();
            self.finish_expression();
        }
        if token.kind.starts_definition() {
            self.start_definition(token);
        }
        match token.kind {
            Newline => self.line_break(token),
            If | While | For | Case | Match | Def | Defstruct | Defclass | Enum | Fn => self.open_header(token),
            Body if self.header() == Some(Fn) => self.continue_as(Opening::Block(Fn), token),
            Body => self.open(Opening::Block(Fn), token),
            Elsif => self.elsif(token),
            Else => self.otherwise(token),
            Do => self.open_block(token),
            OpenParen if self.recent(2) == Extern => self.open(Opening::ExternParen, token),
            OpenParen if matches!(self.header(), Some(Def | Fn)) => self.open(Opening::Parameters, token),
            OpenParen => self.open(Opening::Paren, token),
            OpenBracket | OpenTypes => self.open(Opening::Bracket, token),
            OpenMap => self.open(Opening::Map, token),
            HoleStart => self.open(Opening::Hole, token),
            OpenBrace => self.open_brace(token),
            End | CloseParen | CloseBracket | CloseBrace | HoleEnd => self.close(token),
            Colon if self.peek(0).kind == Newline && self.header().is_some() => self.wrong_block_start(token),
            kind => {
                if kind == Comma || kind.is_assignment() {
                    self.finish_expression();
                }
                self.depth.operators +=
                    usize::from(kind.is_infix() || matches!(kind, Minus | Not | Bang | Tilde | Question));
                self.output.push(token);
            }
        }
    }

    fn previous(&self) -> Kind {
        self.recent(0)
    }

    /// The kind of the token written this many before the last.
    fn recent(&self, back: usize) -> Kind {
        self.output.iter().rev().nth(back).map_or(Kind::Newline, |token| token.kind)
    }

    fn peek(&self, ahead: usize) -> Token {
        self.input[(self.next + ahead).min(self.input.len() - 1)]
    }

    /// The tokens to come, without line breaks.
    fn upcoming(&self) -> impl Iterator<Item = Kind> {
        self.input[self.next..].iter().map(|token| token.kind).filter(|&kind| kind != Kind::Newline)
    }

    fn text(&self, span: Span) -> &str {
        &self.source[span.range()]
    }

    fn top(&self) -> Option<Opening> {
        self.stack.last().map(|open| open.opening)
    }

    /// The keyword whose `do` is due.
    fn header(&self) -> Option<Kind> {
        match self.top() {
            Some(Opening::Header(keyword)) if !matches!(keyword, Kind::Match | Kind::Enum) => Some(keyword),
            _ => None,
        }
    }

    /// The white space just before a token.
    fn indentation_of(&self, span: Span) -> usize {
        let before = self.source.as_bytes()[..span.start as usize].iter().rev();
        before.take_while(|&&byte| byte == b' ' || byte == b'\t').count()
    }

    fn finish_expression(&mut self) {
        self.depth = Depth { deepest_finished: self.depth.total(), ..Depth::default() };
    }

    fn open(&mut self, opening: Opening, token: Token) {
        let outer = std::mem::take(&mut self.depth);
        self.stack.push(Open { opening, span: token.span, indentation: self.indentation, else_if: None, outer });
        self.output.push(token);
    }

    fn pop(&mut self) -> Option<Open> {
        let open = self.stack.pop()?;
        let deepest_operand = open.outer.deepest_operand.max(self.depth.total());
        self.depth = Depth { operators: open.outer.operators + 1, deepest_operand, ..open.outer };
        Some(open)
    }

    /// Changes what the innermost opening is, as from a header to its block.
    fn continue_as(&mut self, opening: Opening, token: Token) {
        if let Some(open) = self.stack.last_mut() {
            (open.opening, open.span) = (opening, open.span.to(token.span));
        }
        self.output.push(token);
    }

    fn open_header(&mut self, token: Token) {
        if self.stack.is_empty() && self.indentation == 0 && !self.is_confused {
            self.finish_item(token.span);
            self.item_start = token.span;
        }
        if token.kind == Kind::If
            && let [.., before, _] = self.input[..self.next]
            && before.kind == Kind::Else
            && let Some(outer) = self.stack.last_mut()
        {
            outer.else_if = Some(before.span.to(token.span));
        }
        self.open(Opening::Header(token.kind), token);
    }

    fn open_block(&mut self, token: Token) {
        self.close_brackets_of_header();
        match self.header() {
            Some(keyword) => self.continue_as(Opening::Block(keyword), token),
            None if self.previous() == Kind::Else => {}
            None => self.open(Opening::Block(Kind::Do), token),
        }
    }

    fn otherwise(&mut self, token: Token) {
        if self.header().is_some() {
            self.insert_missing_do();
        }
        self.note_indentation(token);
        self.finish_expression();
        self.output.push(token);
    }

    fn elsif(&mut self, token: Token) {
        self.otherwise(token);
        match self.stack.last_mut() {
            Some(open) if open.opening == Opening::Block(Kind::If) => open.opening = Opening::Header(Kind::If),
            _ => self.stray_elsif(token),
        }
    }

    fn open_brace(&mut self, token: Token) {
        let mut upcoming = self.upcoming();
        let starts_with_field = match (upcoming.next(), upcoming.next()) {
            (Some(Kind::CloseBrace), _) => true,
            (Some(name), Some(Kind::Colon | Kind::Atom)) => name == Kind::Name || name.is_keyword(),
            // `Tile{ x, y }` touches its brace, as `if done { stop }` does not.
            (Some(Kind::Name), Some(Kind::Comma)) => true,
            (Some(Kind::Name), Some(Kind::CloseBrace)) => self.follows_directly(token) || self.previous() == Kind::With,
            _ => false,
        };
        drop(upcoming);
        match self.top() {
            Some(Opening::Header(Kind::Match | Kind::Enum)) if self.previous() != Kind::With => {
                self.continue_as(Opening::Braces, token);
            }
            Some(Opening::Header(keyword))
                if keyword != Kind::Match
                    && (!starts_with_field
                        || matches!(keyword, Kind::Def | Kind::Defstruct | Kind::Defclass)
                        || self.previous() == Kind::CloseParen) =>
            {
                self.wrong_block_start(token);
            }
            _ => self.open(Opening::Fields, Token { kind: Kind::OpenFields, ..token }),
        }
    }

    fn close(&mut self, token: Token) {
        if self.top().is_some_and(|opening| opening.closer() == token.kind && !matches!(opening, Opening::Header(_))) {
            self.close_innermost(token);
        } else {
            self.mismatched_closer(token);
        }
    }

    fn close_innermost(&mut self, token: Token) {
        if self.top() == Some(Opening::BracedBlock) {
            return self.close_braced_block(token);
        }
        if token.kind == Kind::End && self.ends_before_else(token) {
            return;
        }
        if token.kind == Kind::End {
            self.note_indentation(token);
        }
        self.pop();
        self.output.push(token);
    }

    fn line_break(&mut self, token: Token) {
        while self.peek(0).kind == Kind::Newline && self.next < self.input.len() {
            self.next += 1;
        }
        let next = self.peek(0);
        self.indentation = self.indentation_of(next.span);
        let continues_chain =
            next.kind == Kind::Dot && self.peek(1).kind == Kind::Name && self.previous().ends_operand();
        if !self.previous().ends_statement() || next.kind == Kind::Pipe || continues_chain {
            return;
        }
        let enclosing = self.stack.iter().rev().find(|open| !matches!(open.opening, Opening::Header(_)));
        if let Some(bracket) = enclosing.filter(|open| open.opening.ignores_line_breaks()) {
            // Two operands in a row, the second back at the margin: the bracket should have been closed.
            if !next.kind.starts_afresh() || self.indentation > bracket.indentation {
                return;
            }
            self.close_abandoned_brackets();
        }
        if next.kind.is_infix() && self.previous().ends_operand() {
            return self.leading_operator(next);
        }
        match self.top() {
            Some(Opening::Header(_)) if matches!(next.kind, Kind::Do | Kind::OpenBrace) => return,
            Some(Opening::Header(Kind::Match | Kind::Enum)) => _ = self.pop(),
            Some(Opening::Header(_)) if let Some(keyword) = self.trailing_if() => self.close_trailing_if(keyword),
            Some(Opening::Header(_)) => return self.insert_missing_do(),
            _ => {}
        }
        self.finish_expression();
        self.output.push(token);
    }

    fn check_limits(&mut self, span: Span) {
        let error = if self.stack.len() > MAX_NESTING {
            let message = format!("more than {MAX_NESTING} blocks and brackets are open here");
            Diagnostic::new(Code::PastLimit, "this code is nested too deeply", span, message)
                .help("move the inner part into a function, or chain conditions with `elsif`")
        } else if self.depth.total() > MAX_EXPRESSION_DEPTH {
            let message = format!("more than {MAX_EXPRESSION_DEPTH} operations are chained by here");
            Diagnostic::new(Code::PastLimit, "this expression is too long", span, message)
                .help("split it into several statements")
        } else {
            self.parsed.abandoned = self.parsed.diagnostics.len() >= MOST_ERRORS;
            return;
        };
        self.parsed.diagnostics.push(error);
        self.parsed.abandoned = true;
    }
}

impl Opening {
    fn closer(self) -> Kind {
        match self {
            Opening::Paren | Opening::Parameters | Opening::ExternParen => Kind::CloseParen,
            Opening::Bracket => Kind::CloseBracket,
            Opening::Hole => Kind::HoleEnd,
            Opening::Fields | Opening::Map | Opening::Braces | Opening::BracedBlock => Kind::CloseBrace,
            Opening::Header(Kind::Match | Kind::Enum) => Kind::Newline,
            Opening::Header(_) | Opening::Block(_) => Kind::End,
        }
    }

    fn ignores_line_breaks(self) -> bool {
        !matches!(self, Opening::Braces | Opening::Header(_) | Opening::Block(_) | Opening::BracedBlock)
    }
}
