//! Unbalanced code: says what was left open, and puts in the tokens that were most likely meant.

use super::foreign::{CLOSURE, foreign_closure};
use super::{Nesting, Open, Opening};
use crate::token::{Kind, Token};
use crate::{Code, Diagnostic, Span};

impl Nesting<'_> {
    pub(super) fn report(&mut self, error: Diagnostic) {
        if !self.is_confused {
            self.parsed.diagnostics.push(error);
        }
    }

    fn last_span(&self) -> Span {
        self.output.last().map_or(self.item_start, |token| token.span)
    }

    pub(super) fn insert(&mut self, kind: Kind) {
        self.output.push(Token { kind, span: self.last_span().after() });
    }

    /// Marks everything from the start of the line that `from` is on up to here.
    pub(super) fn damage_since(&mut self, from: Span) {
        let before = self.output.iter().rev().skip_while(|token| token.span.start > from.start);
        let first = before.take_while(|token| token.kind != Kind::Newline).take(100).last();
        let last = self.input[self.next - 1].span;
        self.parsed.damaged.push(first.map_or(from, |token| token.span).to(last));
    }

    pub(super) fn start_definition(&mut self, token: Token) {
        let is_nested = self.stack.first().is_some_and(|outermost| self.indentation > outermost.indentation);
        if is_nested {
            let title = format!("`{}` cannot be inside a block", self.text(token.span));
            let error = Diagnostic::new(Code::StrayKeyword, title, token.span, "move this to the top level");
            let help = match self.stack[0].opening {
                _ if token.kind != Kind::Def => None,
                Opening::Block(Kind::Defstruct | Kind::Defclass) => {
                    Some("a method is a function whose first parameter has the type: `p.f()` calls `def f(p :: Type)`")
                }
                Opening::Block(Kind::Def) => Some("a local function is a closure: `f = fn(x :: int) -> x + 1 end`"),
                _ => None,
            };
            self.report(error.label(self.stack[0].span, "the block starts here").maybe_help(help));
            self.is_confused = true;
        } else {
            self.finish_item(self.last_span().after());
            self.item_start = token.span;
        }
    }

    /// Closes whatever the item has left open.
    pub(super) fn finish_item(&mut self, end: Span) {
        if !self.stack.is_empty() {
            self.close_down_to(0);
            self.insert(Kind::Newline);
        }
        if std::mem::take(&mut self.is_confused) {
            self.parsed.damaged.push(self.item_start.to(end));
        }
        (self.underindented, self.overindented) = (None, None);
    }

    fn close_down_to(&mut self, depth: usize) {
        let mut has_reported_end = false;
        while self.stack.len() > depth {
            if self.header().is_some() {
                self.insert_missing_do();
            }
            let Some(open) = self.pop() else { break };
            match open.opening {
                Opening::Header(_) => continue,
                Opening::Block(_) if has_reported_end => {}
                Opening::Block(_) => {
                    self.missing_end(open);
                    has_reported_end = true;
                }
                _ => self.unclosed_bracket(open),
            }
            self.insert(if open.opening == Opening::BracedBlock { Kind::End } else { open.opening.closer() });
            self.damage_since(open.span);
        }
    }

    fn missing_end(&mut self, innermost: Open) {
        let (open, taken_end) = self.underindented.take().map_or((innermost, None), |(open, end)| (open, Some(end)));
        let mut error = Diagnostic::new(Code::MissingEnd, "this block is never closed", open.span, "it needs an `end`");
        if let Some(else_if) = open.else_if {
            error = error.label(else_if, "this starts a second `if`, with an `end` of its own");
            error = error.help("write `elsif` for `else if`, and the chain needs only one `end`");
        } else if let Some(end) = taken_end {
            error = error.label(end, "by its indentation, this belongs to an outer block");
            error = error.help("add an `end` after the block's last line");
        } else {
            error = error.help("add an `end` after the block's last line");
        }
        self.report(error);
    }

    fn unclosed_bracket(&mut self, open: Open) {
        // A string that never ends has taken the closing bracket with it, and has been reported.
        if self.previous() == Kind::Error {
            return;
        }
        let bracket = Span { start: open.span.end.saturating_sub(1), ..open.span };
        let closer = closing_bracket(open);
        let title = format!("this `{}` is never closed", self.text(bracket));
        let error = Diagnostic::new(Code::UnexpectedToken, title, bracket, "opened here");
        let last =
            self.output.iter().rev().find(|token| token.kind != Kind::Newline && token.span.start < token.span.end);
        let last = last.map(|token| token.span).filter(|&last| last != bracket);
        let error =
            last.into_iter().fold(error, |error, last| error.label(last, format!("expected `{closer}` after this")));
        self.report(error.help(format!("add the `{closer}`")));
    }

    pub(super) fn close_abandoned_brackets(&mut self) {
        let is_abandoned = |open: &Open| open.opening.ignores_line_breaks() && self.indentation <= open.indentation;
        let innermost = self.stack.iter().rposition(is_abandoned).unwrap_or(self.stack.len());
        let outer = self.stack[..innermost].iter().rposition(|open| !is_abandoned(open));
        self.close_down_to(outer.map_or(0, |position| position + 1));
    }

    /// How many brackets are open since the innermost block or hole.
    fn open_brackets(&self) -> usize {
        let is_bracket = |open: &&Open| open.opening.ignores_line_breaks() && open.opening != Opening::Hole;
        self.stack.iter().rev().take_while(is_bracket).count()
    }

    /// At a `do`, which cannot stand directly inside brackets.
    pub(super) fn close_brackets_of_header(&mut self) {
        let depth = self.stack.len() - self.open_brackets();
        if self.stack[..depth].last().is_some_and(|open| matches!(open.opening, Opening::Header(_))) {
            self.close_down_to(depth);
        }
    }

    /// Whether the rest of the line closes every open bracket, so that the one just read is spare.
    fn is_spare_closer(&self) -> bool {
        let line = self.input[self.next..].iter().take_while(|token| token.kind != Kind::Newline).take(100);
        let mut depth = self.open_brackets() as i32;
        depth > 0
            && line.take_while(|token| token.kind != Kind::End).any(|token| {
                depth += token.kind.depth_change();
                depth == 0
            })
    }

    pub(super) fn mismatched_closer(&mut self, token: Token) {
        if token.kind == Kind::End && self.header().is_some() {
            self.insert_missing_do();
            return self.close_innermost(token);
        }
        if !matches!(token.kind, Kind::End | Kind::HoleEnd) && self.is_spare_closer() {
            return self.spare_closer(token);
        }
        // Nothing inside a hole may close what is outside it.
        let mut candidates = self.stack.iter().enumerate().rev();
        let found = candidates.find(|(_, open)| open.opening.closer() == token.kind || open.opening == Opening::Hole);
        if let Some((position, open)) = found
            && open.opening.closer() == token.kind
        {
            self.close_down_to(position + 1);
            return self.close(token);
        }
        let text = &self.source[token.span.range()];
        if let Some(&open) = self.stack.last()
            && open.opening.ignores_line_breaks()
            && open.opening != Opening::Hole
            && token.kind != Kind::End
        {
            let title = format!("this `{text}` does not match its opening bracket");
            self.report(
                Diagnostic::new(Code::UnexpectedToken, title, token.span, "closed here")
                    .label(open.span, "opened here")
                    .help(format!("write `{}`", closing_bracket(open))),
            );
            self.close_innermost(Token { kind: open.opening.closer(), ..token });
            return self.damage_since(open.span);
        }
        if token.kind != Kind::End {
            return self.spare_closer(token);
        }
        let mut error = Diagnostic::new(Code::StrayKeyword, "one `end` too many", token.span, "no block is open here");
        if let Some(end) = self.overindented.take() {
            error = error.label(end, "by its indentation, this is the extra one");
        }
        let item = self.output.iter().rposition(|token| token.span.start < self.item_start.start);
        self.report(match foreign_closure(self.source, &self.output[item.map_or(0, |before| before + 1)..]) {
            Some(word) => {
                Diagnostic::new(Code::UnexpectedToken, "this does not start a closure", word, "here").help(CLOSURE)
            }
            None => error.help("remove it"),
        });
        self.damage_since(self.item_start);
    }

    fn spare_closer(&mut self, token: Token) {
        let starts_line = self.next >= 2 && self.input[self.next - 2].kind == Kind::Newline;
        let is_end = token.kind == Kind::CloseBrace && starts_line && matches!(self.top(), Some(Opening::Block(_)));
        let title = format!("unexpected `{}`", self.text(token.span));
        let error = Diagnostic::new(Code::UnexpectedToken, title, token.span, "nothing opens this");
        self.report(error.help(if is_end {
            "a block closes with `end`"
        } else {
            "remove it, or add its opening bracket"
        }));
        if is_end {
            self.close_innermost(Token { kind: Kind::End, ..token });
        }
        self.damage_since(token.span);
    }

    /// Remembers an `end` or `else` that starts a line but is not in line with its block.
    pub(super) fn note_indentation(&mut self, token: Token) {
        let Some(&open) = self.stack.last() else { return };
        if self.next < 2 || self.input[self.next - 2].kind != Kind::Newline {
            return;
        }
        if self.indentation < open.indentation {
            self.underindented.get_or_insert((open, token.span));
        } else if self.indentation > open.indentation {
            self.overindented.get_or_insert(token.span);
        }
    }

    /// Called where one operand follows another: a header cannot go on like that, so its `do` is missing.
    pub(super) fn check_header_goes_on(&mut self) {
        let is_inside_type = self.header() == Some(Kind::Def) && self.previous() == Kind::CloseBracket;
        let mut line = self.input[self.next..].iter().take_while(|token| token.kind != Kind::Newline).take(100);
        if self.header().is_some() && !is_inside_type && !line.any(|token| token.kind == Kind::Do) {
            self.insert_missing_do();
        }
    }

    pub(super) fn insert_missing_do(&mut self) {
        let (Some(keyword), Some(open)) = (self.header(), self.stack.last()) else { return };
        let (last, header) = (self.last_span(), open.span.to(self.last_span()));
        if self.previous() != Kind::Error {
            let error = Diagnostic::new(Code::MissingDo, "this block needs a `do`", header, "expected `do` after this");
            self.report(error.help("a block is written `do ... end`"));
        }
        self.continue_as(Opening::Block(keyword), Token { kind: Kind::Do, span: last.after() });
    }

    /// `then`, `:` or `{` in the place of `do`.
    pub(super) fn wrong_block_start(&mut self, token: Token) {
        let Some(keyword) = self.header() else { return };
        let title = format!("a block starts with `do`, not `{}`", self.text(token.span));
        let error = Diagnostic::new(Code::MissingDo, title, token.span, "write `do` here");
        self.report(error.help(match token.kind {
            Kind::OpenBrace => "a block is written `do ... end`, so its `}` becomes `end`",
            Kind::Colon => "a block is written `do ... end`; indentation does not close it",
            _ => "a block is written `do ... end`",
        }));
        let opening = if token.kind == Kind::OpenBrace { Opening::BracedBlock } else { Opening::Block(keyword) };
        self.continue_as(opening, Token { kind: Kind::Do, ..token });
    }

    /// The `}` of a block: an `end`, unless an `else` follows.
    pub(super) fn close_braced_block(&mut self, token: Token) {
        let ahead = usize::from(self.peek(0).kind == Kind::Newline);
        let (first, second) = (self.peek(ahead), self.peek(ahead + 1));
        let (kind, opening, length) = match (first.kind, second.kind) {
            (Kind::Else, Kind::OpenBrace) => (Kind::Else, Opening::BracedBlock, 2),
            (Kind::Else, Kind::If) => (Kind::Elsif, Opening::Header(Kind::If), 2),
            (Kind::Elsif, _) => (Kind::Elsif, Opening::Header(Kind::If), 1),
            _ => {
                self.pop();
                return self.output.push(Token { kind: Kind::End, ..token });
            }
        };
        self.next += ahead + length;
        self.continue_as(opening, Token { kind, ..first });
    }

    /// Reports the `end` of `if c do ... end else ... end`, where no outer `if` could take the `else`.
    pub(super) fn ends_before_else(&mut self, end: Token) -> bool {
        let is_if =
            |back| self.stack.iter().nth_back(back).is_some_and(|open| open.opening == Opening::Block(Kind::If));
        let is_early = is_if(0) && !is_if(1) && matches!(self.peek(0).kind, Kind::Else | Kind::Elsif);
        if is_early {
            let error = Diagnostic::new(Code::StrayKeyword, "this `end` comes too early", end.span, "remove this");
            self.report(error.help("one `end` closes the whole of `if ... do ... else ... end`"));
        }
        is_early
    }

    pub(super) fn stray_elsif(&mut self, token: Token) {
        // With an `end` missing above, that is the mistake, and it is reported when the item ends.
        if self.underindented.is_none() {
            self.report(Diagnostic::new(
                Code::StrayKeyword,
                "`elsif` without an `if`",
                token.span,
                "no `if` is open here",
            ));
            self.is_confused = true;
        }
        self.output.pop();
        self.output.push(Token { kind: Kind::If, ..token });
        self.open(Opening::Header(Kind::If), Token { kind: Kind::Error, ..token });
    }

    pub(super) fn leading_operator(&mut self, operator: Token) {
        let title = format!("a line cannot start with `{}`", self.text(operator.span));
        let error =
            Diagnostic::new(Code::UnexpectedToken, title, operator.span, "the statement ended on the line above");
        self.report(error.help("move it to the end of that line, or put the whole expression in parentheses"));
        self.damage_since(self.last_span());
    }
}

fn closing_bracket(open: Open) -> char {
    match open.opening.closer() {
        Kind::CloseParen => ')',
        Kind::CloseBracket => ']',
        _ => '}',
    }
}
