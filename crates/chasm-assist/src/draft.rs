//! Source that is being typed, changed at the cursor so that the statement there parses.

use std::ops::Range;

use chasm_check::index::CURSOR;
use chasm_syntax::{FileId, Kind, Token};

use crate::{is_in_name, line_end, line_start};

/// What an unfinished statement may lack after the cursor, each with what must have been written before for that.
const ENDINGS: [(&str, &str); 8] = [
    ("", ""),
    (": 0", "{"),
    (" -> 0", "case"),
    (" => 0", "match"),
    (" => 0", "%{"),
    (" {}", "match"),
    (" = 0", "::"),
    ("}\"", "\""),
];

#[derive(Debug)]
pub struct Draft {
    /// What to analyse in the place of the source.
    pub text: String,
    /// The part of the word that lies before the cursor, with its `@` or `:`.
    pub(crate) typed: Range<usize>,
    pub(crate) word: Word,
    /// Whether the statement at the cursor parses now.
    pub(crate) is_mended: bool,
    /// The token before the word.
    pub(crate) previous: Kind,
    pub(crate) precedes_colon: bool,
    pub(crate) call: Option<OpenCall>,
}

/// What is being typed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Word {
    Name,
    Attribute,
    Atom,
    Import,
    /// A comment, a string or a number.
    Other,
}

/// The innermost call whose parentheses are around the cursor.
#[derive(Debug, Default)]
pub(crate) struct OpenCall {
    pub name_start: usize,
    /// How many arguments without a name stand before the cursor's, and the names of the others.
    pub unnamed: usize,
    pub names: Vec<String>,
    /// That of the cursor's argument.
    pub current_name: Option<String>,
    /// Whether the cursor is where an argument starts.
    pub is_at_start: bool,
}

/// The item around the cursor with one change.
struct Attempt {
    text: String,
    tokens: Vec<Token>,
    is_mended: bool,
}

impl Draft {
    /// `source` has LF line ends and no byte-order mark. A cursor past its end or inside a character moves back.
    pub fn new(source: &str, cursor: usize) -> Draft {
        let cursor = source.floor_char_boundary(cursor);
        let start = source[..cursor].trim_end_matches(is_in_name).len();
        let end = source.len() - source[cursor..].trim_start_matches(is_in_name).len();
        // Only the item is parsed for each attempt, which keeps them quick in a long file.
        let (item, line_end) = (item_around(source, cursor), line_end(source, cursor));
        let before = &source[item.start..start];
        let needs_call = before.trim_end().ends_with("|>") && !source[end..].starts_with(['(', '.']);
        let name = if needs_call { format!("{CURSOR}()") } else { CURSOR.into() };
        let attempt = |filler: &str, resume: usize| {
            Attempt::new([before, filler, &source[resume..item.end]].concat(), before.len())
        };
        let mut chosen = attempt(&name, end);
        if !chosen.is_mended {
            let changes = repairs(&name, before, chosen.split(before.len()).0, [start, end, line_end]);
            let mut attempts = changes.iter().map(|(filler, resume)| attempt(filler, *resume));
            chosen = attempts.find(|attempt| attempt.is_mended).unwrap_or(chosen);
        }
        let (earlier, later) = chosen.split(before.len());
        // What the parser has made up, such as a missing `do`, takes no room.
        let previous =
            earlier.iter().rfind(|token| token.span.start < token.span.end).map_or(Kind::Newline, |token| token.kind);
        let current = later.first().filter(|token| token.span.start as usize <= before.len());
        let follows_number =
            matches!(earlier, [.., Token { kind: Kind::Int(_) | Kind::Float(_), .. }, Token { kind: Kind::Dot, .. }]);
        let (word, typed_start) = match current.map(|token| (token.kind, item.start + token.span.start as usize)) {
            _ if source[start..cursor].starts_with(|first: char| first.is_ascii_digit()) => (Word::Other, cursor),
            _ if !chosen.text.contains(CURSOR) => (Word::Name, start),
            Some((Kind::Name, _)) if !follows_number => (Word::Name, start),
            Some((Kind::Attribute, sign)) => (Word::Attribute, sign),
            Some((Kind::Atom, colon)) => (Word::Atom, colon),
            Some((_, quote)) if previous == Kind::Import && source[quote..start].starts_with('"') => {
                (Word::Import, quote + 1)
            }
            _ => (Word::Other, cursor),
        };
        let call =
            open_call(&chosen.text, earlier).map(|call| OpenCall { name_start: item.start + call.name_start, ..call });
        let precedes_colon = later.get(1).is_some_and(|token| token.kind == Kind::Colon);
        let text = [&source[..item.start], &chosen.text, &source[item.end..]].concat();
        Draft { text, typed: typed_start..cursor, word, is_mended: chosen.is_mended, previous, precedes_colon, call }
    }

    /// Whether the cursor is in the string of an `import`.
    pub fn is_in_import(&self) -> bool {
        self.word == Word::Import
    }

    /// Whether only a few things can stand at the cursor, as after a dot, so that they are worth showing unasked.
    pub fn is_narrow(&self) -> bool {
        self.word != Word::Other && (self.word != Word::Name || self.previous == Kind::Dot)
    }

    pub fn is_in_call(&self) -> bool {
        self.call.is_some()
    }
}

impl Attempt {
    fn new(text: String, cursor: usize) -> Attempt {
        let (parsed, tokens) = chasm_syntax::parse_with_tokens(&text, FileId(0));
        let is_mended = !parsed.skipped.iter().any(|span| (span.start..=span.end).contains(&(cursor as u32)));
        Attempt { text, tokens: tokens.list, is_mended }
    }

    /// The tokens that end by the cursor, and the others.
    fn split(&self, cursor: usize) -> (&[Token], &[Token]) {
        self.tokens.split_at(self.tokens.iter().take_while(|token| token.span.end as usize <= cursor).count())
    }
}

/// What to try when `name` alone does not parse, mildest first: text to put after `before`, and where in the source to
/// go on. `tokens` are those of `before`.
fn repairs(name: &str, before: &str, tokens: &[Token], [start, end, line_end]: [usize; 3]) -> Vec<(String, usize)> {
    let line = line_start(before, before.len());
    let mut closers = Vec::new();
    for token in tokens.iter().filter(|token| token.span.start as usize >= line && token.span.start < token.span.end) {
        match token.kind {
            Kind::OpenParen => closers.push(")"),
            Kind::OpenBracket | Kind::OpenTypes => closers.push("]"),
            Kind::OpenBrace | Kind::OpenFields | Kind::OpenMap => closers.push("}"),
            Kind::Body => closers.push(" end"),
            // A block's `end` is likely to be on a later line.
            Kind::Do => closers.push(""),
            Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace | Kind::End | Kind::Elsif => _ = closers.pop(),
            _ => {}
        }
    }
    let closers: String = closers.into_iter().rev().collect();
    let mut repairs = Vec::new();
    // With a comma, the line can be one item of a longer list.
    for (closers, resume) in [("", end), (&closers, line_end), (&format!("{closers},"), line_end), ("", line_end)] {
        let endings = ENDINGS.iter().filter(|(_, sign)| before.contains(sign));
        for repair in endings.map(|(ending, _)| ([name, ending, closers].concat(), resume)) {
            let is_new = repair != (name.into(), end) && !repairs.contains(&repair);
            repairs.extend(is_new.then_some(repair));
        }
    }
    // Just after a whole operand no name can stand.
    if tokens.last().is_some_and(|token| token.kind.ends_operand()) {
        repairs.extend([(String::new(), start), (closers, line_end)]);
    }
    repairs
}

/// Whole lines around the cursor's, from one that starts something at the margin to the next.
fn item_around(source: &str, cursor: usize) -> Range<usize> {
    let starts_item = |&offset: &usize| {
        let word = source[offset..].split(|character| !is_in_name(character)).next().unwrap_or_default();
        source[offset..].starts_with('@') || !["", "end", "else", "elsif", "when", "do", "_"].contains(&word)
    };
    let earlier = source[..line_start(source, cursor).saturating_sub(1)].rmatch_indices('\n');
    let later = source[cursor..].match_indices('\n');
    let start = earlier.map(|(newline, _)| newline + 1).find(starts_item);
    let end = later.map(|(newline, _)| cursor + newline + 1).find(starts_item);
    start.unwrap_or(0)..end.unwrap_or(source.len())
}

/// `tokens` are those of the text before the cursor.
fn open_call(text: &str, tokens: &[Token]) -> Option<OpenCall> {
    // The closing brackets that the parser has made up just before the cursor belong after it.
    let tokens = &tokens[..tokens.iter().rposition(|token| token.span.start < token.span.end)? + 1];
    let (mut depth, mut call, mut is_current) = (0, OpenCall::default(), true);
    for (position, token) in tokens.iter().enumerate().rev() {
        depth -= token.kind.depth_change();
        if depth < 0 || (depth == 0 && token.kind == Kind::Comma) {
            let argument = &tokens[position + 1..];
            let is_named = matches!(argument, [Token { kind: Kind::Name, .. }, Token { kind: Kind::Colon, .. }, ..]);
            match (std::mem::take(&mut is_current), is_named.then(|| text[argument[0].span.range()].to_string())) {
                (true, name) => (call.current_name, call.is_at_start) = (name, argument.is_empty()),
                (false, Some(name)) => call.names.push(name),
                (false, None) => call.unnamed += 1,
            }
        }
        if depth < 0 {
            if let (Kind::OpenParen, [earlier @ .., name]) = (token.kind, without_type_arguments(&tokens[..position])) {
                if earlier.last().is_some_and(|keyword| keyword.kind == Kind::Def) {
                    return None;
                } else if matches!(name.kind, Kind::Name | Kind::Attribute) {
                    return Some(OpenCall { name_start: name.span.start as usize, ..call });
                }
            }
            (depth, call, is_current) = (0, OpenCall::default(), true);
        }
    }
    None
}

/// Leaves out the square brackets that the tokens end with, as in `largest[int]`.
fn without_type_arguments(tokens: &[Token]) -> &[Token] {
    let [.., Token { kind: Kind::CloseBracket, .. }] = tokens else { return tokens };
    let mut depth = 0;
    let is_opener = |token: &Token| {
        depth += token.kind.depth_change();
        depth == 0
    };
    &tokens[..tokens.iter().rposition(is_opener).unwrap_or(0)]
}
