//! The grammar, in chumsky. Its tokens are balanced, so recovery only has to skip to the end of a statement.

mod advice;
mod expressions;
mod items;
mod matching;
mod problem;
mod statements;

use std::cell::{Cell, RefCell};

use chumsky::input::{InputRef, MappedInput};
use chumsky::prelude::*;
use problem::{Expected, Problem};

use crate::token::{Kind, Token};
use crate::tree::{Name, TypeName, TypeNameKind, TypePath};
use crate::{FileId, Parsed, Span};

type Tokens<'a> = MappedInput<'a, Kind, Span, &'a [Token], fn(&'a Token) -> (&'a Kind, &'a Span)>;
type Extra = extra::Err<Problem>;
/// Boxing each rule keeps the types, and with them the build time, small.
type Rule<'a, Output> = Boxed<'a, 'a, Tokens<'a>, Output, Extra>;

/// What the rules share.
#[derive(Clone, Copy)]
struct Grammar<'a> {
    source: &'a str,
    strings: &'a [Vec<u8>],
    skipped: &'a RefCell<Vec<Span>>,
    /// How often an expression has been read from each token, and from the end.
    readings: &'a [Cell<u8>],
}

/// Fills in the items and the errors, and returns the stretches that it had to skip.
pub fn parse(source: &str, tokens: &[Token], strings: &[Vec<u8>], parsed: &mut Parsed) -> Vec<Span> {
    let skipped = RefCell::default();
    let split: fn(&Token) -> (&Kind, &Span) = |token| (&token.kind, &token.span);
    let input = tokens.map(tokens[tokens.len() - 1].span, split);
    let readings = vec![Cell::new(0); tokens.len() + 1];
    let grammar = Grammar { source, strings, skipped: &skipped, readings: &readings };
    let (items, problems) = grammar.file().parse(input).into_output_errors();
    parsed.abandoned = items.is_none();
    parsed.items = items.unwrap_or_default();
    let skipped = skipped.take();
    let lexer_errors: Vec<Span> =
        tokens.iter().filter(|token| token.kind == Kind::Error).map(|token| token.span).collect();
    for problem in problems.into_iter().take(crate::MOST_ERRORS) {
        let diagnostic = problem.into_diagnostic(source, tokens);
        let start = Span { end: diagnostic.span().start, ..diagnostic.span() };
        let mut around = skipped.iter().filter(|skipped| skipped.contains(start));
        let is_known = around.any(|skipped| lexer_errors.iter().any(|&error| skipped.contains(error)))
            || parsed.damaged.iter().any(|damaged| damaged.contains(start));
        if !is_known {
            parsed.diagnostics.push(diagnostic);
        }
    }
    skipped
}

/// A token that errors name as expected.
fn token<'a>(kind: Kind) -> impl Parser<'a, Tokens<'a>, Kind, Extra> + Clone {
    just(kind)
}

/// A token that could come next but that errors should not list, like each of the operators.
fn quiet<'a>(kind: Kind) -> impl Parser<'a, Tokens<'a>, (), Extra> + Clone {
    select! { found if found == kind => () }
}

fn line_breaks<'a>() -> impl Parser<'a, Tokens<'a>, (), Extra> + Clone {
    quiet(Kind::Newline).repeated()
}

/// Between arms, fields and variants, commas and line breaks are both optional.
fn separators<'a>() -> impl Parser<'a, Tokens<'a>, (), Extra> + Clone {
    select! { Kind::Newline | Kind::Comma => () }.repeated()
}

/// A comma-separated list, from after its opening bracket.
fn list<'a, Item: 'a>(
    item: impl Parser<'a, Tokens<'a>, Item, Extra> + Clone + 'a,
    closer: Kind,
) -> impl Parser<'a, Tokens<'a>, Vec<Item>, Extra> + Clone {
    item.separated_by(token(Kind::Comma)).allow_trailing().collect().then_ignore(token(closer))
}

impl<'a> Grammar<'a> {
    fn name(self) -> impl Parser<'a, Tokens<'a>, Name, Extra> + Clone {
        quiet(Kind::Name).map_with(move |(), extra| self.name_at(extra.span())).labelled(Expected::NAME)
    }

    /// A name that has a meaning of its own here.
    fn word(self, word: &'static str) -> impl Parser<'a, Tokens<'a>, Span, Extra> + Clone {
        chumsky::primitive::select(move |kind, extra| {
            let span: Span = extra.span();
            (kind == Kind::Name && self.source[span.range()] == *word).then_some(span)
        })
    }

    /// Takes a name and the token after it if that is `follower`, and else nothing.
    fn name_before(self, follower: Kind) -> impl Parser<'a, Tokens<'a>, Option<Name>, Extra> + Clone {
        custom(move |input: &mut InputRef<'a, '_, Tokens<'a>, Extra>| {
            let start = input.save();
            if input.next() != Some(Kind::Name) || input.peek() != Some(follower) {
                input.rewind(start);
                return Ok(None);
            }
            let name = self.name_at(input.span_since(start.cursor()));
            input.skip();
            Ok(Some(name))
        })
    }

    fn name_at(self, span: Span) -> Name {
        Name { text: self.source[span.range()].into(), span }
    }

    /// Recovery: takes whole blocks and brackets up to a token that `stops`, or to the end of the enclosing block.
    /// Fails if there is nothing to take.
    fn skip_until(self, stops: fn(Kind) -> bool) -> impl Parser<'a, Tokens<'a>, Span, Extra> + Clone {
        custom(move |input: &mut InputRef<'a, '_, Tokens<'a>, Extra>| {
            let start = input.cursor();
            let (mut depth, mut is_empty) = (0, true);
            let mut reopens = false;
            while let Some(kind) = input.peek() {
                if depth == 0 && !reopens && (stops(kind) || kind.depth_change() < 0) {
                    break;
                }
                depth += kind.depth_change();
                reopens = (reopens || kind == Kind::Elsif) && kind != Kind::Do;
                is_empty = false;
                input.skip();
            }
            let span = input.span_since(&start);
            if is_empty {
                return Err(Problem::unexpected(span));
            }
            self.skipped.borrow_mut().push(span);
            Ok(span)
        })
    }

    /// Built once and handed round, since building rules is most of the time that a short file takes.
    fn type_name(self) -> Rule<'a, TypeName> {
        recursive(|type_name| {
            let in_brackets = type_name.clone().delimited_by(quiet(Kind::OpenBracket), token(Kind::CloseBracket));
            let map = self.word("map").ignore_then(in_brackets).then(type_name.clone());
            let array = quiet(Kind::OpenBracket).then(token(Kind::CloseBracket)).ignore_then(type_name.clone());
            let optional = select! { Kind::Question | Kind::Otherwise => () }.ignore_then(type_name.clone());
            let function = (self.word("fn").then(quiet(Kind::OpenParen)))
                .ignore_then(list(type_name.clone(), Kind::CloseParen))
                .then(quiet(Kind::Arrow).ignore_then(type_name.clone()).map(Box::new).or_not());
            let arguments = type_name.clone().separated_by(quiet(Kind::Comma)).at_least(1).allow_trailing().collect();
            let arguments = arguments.delimited_by(quiet(Kind::OpenBracket), token(Kind::CloseBracket));
            // With a bracket after it, `map` is never a name.
            let path = (self.word("map").then(quiet(Kind::OpenBracket)).not())
                .ignore_then(self.name())
                .then(quiet(Kind::Dot).ignore_then(self.name()).or_not())
                .then(arguments.or_not().map(Option::unwrap_or_default));
            let path = path.map(|(names, arguments)| match names {
                (name, None) => TypePath { module: None, name, arguments },
                (module, Some(name)) => TypePath { module: Some(module), name, arguments },
            });
            choice((
                map.map(|(key, value)| TypeNameKind::Map(Box::new(key), Box::new(value))),
                function.map(|(parameters, result)| TypeNameKind::Function(parameters, result)),
                path.map(|path| TypeNameKind::Named(Box::new(path))),
                optional.map(|inner| TypeNameKind::Optional(Box::new(inner))),
                array.map(|element| TypeNameKind::Array(Box::new(element))),
                quiet(Kind::OpenParen).ignore_then(list(type_name, Kind::CloseParen)).map(TypeNameKind::Tuple),
            ))
            .map_with(|kind, extra| TypeName { kind, span: extra.span() })
            .labelled(Expected::TYPE)
        })
        .boxed()
    }
}

impl chumsky::span::Span for Span {
    type Context = FileId;
    type Offset = u32;

    fn new(file: FileId, range: std::ops::Range<u32>) -> Span {
        Span { file, start: range.start, end: range.end.max(range.start) }
    }

    fn context(&self) -> FileId {
        self.file
    }

    fn start(&self) -> u32 {
        self.start
    }

    fn end(&self) -> u32 {
        self.end
    }
}
