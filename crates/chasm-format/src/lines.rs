//! Tokens and comments, grouped into the lines that the author wrote.

use std::ops::Range;

use chasm_syntax::{Kind, Token};
use unicode_width::UnicodeWidthStr;

use crate::Script;
use crate::roles::Role;
use crate::spacing::{self, Spacing};

/// A line that is not blank. A `"""` string makes it several lines of text.
#[derive(Default)]
pub struct Line<'a> {
    pub pieces: Vec<Piece<'a>>,
    pub comment: Option<Comment<'a>>,
    pub follows_blank: bool,
    /// How far the author indented it.
    pub written_column: usize,
}

/// A token, or a whole string with its holes.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub role: Option<Role>,
    /// The spaces before it. For the first of a line, they come on top of the indentation.
    pub gap: usize,
    /// The value of a `"""` string that can be indented afresh.
    pub block: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub struct Comment<'a> {
    pub text: &'a str,
    pub written_column: usize,
}

impl Piece<'_> {
    /// Whether it starts a statement, definition, field, variant or arm.
    pub fn starts_entry(&self) -> bool {
        !matches!(self.role, None | Some(Role::Type(_)))
    }
}

impl Script<'_> {
    pub fn lines(&self) -> Vec<Line<'_>> {
        let mut reader = Reader { source: self.source, ..Reader::default() };
        let mut tokens = self.tokens.list.iter().filter(|token| token.kind != Kind::Newline);
        let (mut position, mut previous) = (0, Kind::Newline);
        while let Some(&Token { mut kind, mut span }) = tokens.next() {
            let mut block = None;
            if let Kind::String(index) = kind {
                block = movable_block(&self.source[span.range()], &self.tokens.strings[index]);
            } else if kind == Kind::InterpolationStart {
                let mut depth = 1;
                let last = tokens.find(|token| {
                    depth += token.kind.depth_change();
                    depth == 0
                });
                // From outside, it is a string like any other.
                (kind, span) = (Kind::String(0), last.map_or(span, |last| span.to(last.span)));
            } else if previous == Kind::Def {
                // Here an operator's sign is a name.
                kind = Kind::Name;
            } else if kind == Kind::OpenTypes {
                kind = Kind::OpenBracket;
            }
            reader.between_tokens(position..span.range().start);
            let role = if kind.starts_definition() { Some(Role::Statement) } else { self.roles.at(span) };
            reader.push(Piece { kind, text: &self.source[span.range()], role, gap: 0, block }, span.range().start);
            (position, previous) = (span.range().end, kind);
        }
        reader.between_tokens(position..self.source.len());
        reader.end_line();
        reader.lines
    }
}

/// A `"""` string's indentation is no part of its value, if its text has lines to itself.
fn movable_block<'a>(written: &str, value: &'a [u8]) -> Option<&'a str> {
    let inside = written.strip_prefix("\"\"\"")?.strip_suffix("\"\"\"")?;
    let (first, last) = (inside.split_once('\n')?.0, inside.rsplit_once('\n')?.1);
    let is_movable = first.trim_ascii().is_empty() && last.trim_ascii().is_empty() && !value.trim_ascii().is_empty();
    str::from_utf8(value).ok().filter(|_| is_movable)
}

#[derive(Default)]
struct Reader<'a> {
    source: &'a str,
    lines: Vec<Line<'a>>,
    line: Line<'a>,
    spacing: Spacing,
}

impl<'a> Reader<'a> {
    fn between_tokens(&mut self, Range { mut start, end }: Range<usize>) {
        while let Some(skipped) = self.source[start..end].find(['\n', '#', 'd']) {
            start += skipped;
            let rest = &self.source[start..end];
            if rest.starts_with('\n') {
                self.end_line();
                start += 1;
            } else if rest.starts_with('#') {
                let text = rest.split_once('\n').map_or(rest, |(text, _)| text);
                self.line.comment = Some(Comment { text: text.trim_ascii_end(), written_column: self.column(start) });
                start += text.len();
            } else {
                // The `do` of `else do` opens nothing, so it counts as more of the `else`.
                self.push(Piece { kind: Kind::Else, text: "do", role: None, gap: 0, block: None }, start);
                start += "do".len();
            }
        }
    }

    fn push(&mut self, mut piece: Piece<'a>, start: usize) {
        let gap = self.spacing.before(&piece, start);
        if self.line.pieces.is_empty() {
            self.line.written_column = self.column(start);
        } else {
            piece.gap = gap;
        }
        self.line.pieces.push(piece);
    }

    fn column(&self, position: usize) -> usize {
        last_line(&self.source[..position]).width()
    }

    fn end_line(&mut self) {
        if self.line.pieces.is_empty() && self.line.comment.is_none() {
            self.line.follows_blank = !self.lines.is_empty();
        } else {
            spacing::end_line(&mut self.line.pieces);
            self.lines.push(std::mem::take(&mut self.line));
        }
    }
}

pub fn last_line(text: &str) -> &str {
    text.rsplit_once('\n').map_or(text, |(_, last)| last)
}
