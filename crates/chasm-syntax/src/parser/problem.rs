//! The parser's error type. chumsky makes one for every alternative that fails, so it is small and never allocates.

use std::cmp::Ordering;

use chumsky::DefaultExpected;
use chumsky::error::Error;
use chumsky::label::LabelError;
use chumsky::util::MaybeRef;

use super::{Tokens, advice};
use crate::token::{Kind, Token};
use crate::{Code, Diagnostic, Span};

pub struct Problem {
    span: Span,
    expected: Expected,
    /// Set for a mistake that a rule knows by name: the title and the help.
    known: Option<&'static (&'static str, &'static str)>,
}

/// A set of things that could have come next, one bit for each of `DESCRIPTIONS`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Expected(u32);

const DESCRIPTIONS: [(&str, Option<Kind>); 21] = [
    ("an expression", None),
    ("a name", None),
    ("a type", None),
    ("a pattern", None),
    ("a string", None),
    ("`,`", Some(Kind::Comma)),
    ("`(`", Some(Kind::OpenParen)),
    ("`)`", Some(Kind::CloseParen)),
    ("`]`", Some(Kind::CloseBracket)),
    ("`{`", Some(Kind::OpenBrace)),
    ("`}`", Some(Kind::CloseBrace)),
    ("`}`", Some(Kind::HoleEnd)),
    ("`:`", Some(Kind::Colon)),
    ("`::`", Some(Kind::ColonColon)),
    ("`=`", Some(Kind::Assign)),
    ("`->`", Some(Kind::Arrow)),
    ("`=>`", Some(Kind::FatArrow)),
    ("`in`", Some(Kind::In)),
    ("`do`", Some(Kind::Do)),
    ("`end`", Some(Kind::End)),
    ("`fn`", None),
];

impl Expected {
    pub const EXPRESSION: Expected = Expected(1);
    pub const NAME: Expected = Expected(1 << 1);
    pub const TYPE: Expected = Expected(1 << 2);
    pub const PATTERN: Expected = Expected(1 << 3);
    pub const STRING: Expected = Expected(1 << 4);
    pub const FN: Expected = Expected(1 << 20);

    pub fn token(kind: Kind) -> Expected {
        Expected(DESCRIPTIONS.iter().position(|entry| entry.1 == Some(kind)).map_or(0, |bit| 1 << bit))
    }

    pub fn has(self, kind: Kind) -> bool {
        self.0 & Expected::token(kind).0 != 0
    }

    pub fn has_expression(self) -> bool {
        self.0 & Expected::EXPRESSION.0 != 0
    }

    fn describe(self) -> Option<String> {
        let bits = (0..DESCRIPTIONS.len()).filter(|bit| self.0 >> bit & 1 == 1);
        let descriptions: Vec<&str> = bits.map(|bit| DESCRIPTIONS[bit].0).collect();
        let (last, others) = descriptions.split_last()?;
        Some(if others.is_empty() {
            format!("expected {last}")
        } else {
            format!("expected {} or {last}", others.join(", "))
        })
    }
}

impl Problem {
    pub fn unexpected(span: Span) -> Problem {
        Problem { span, expected: Expected::default(), known: None }
    }

    pub fn expecting(span: Span, expected: Expected) -> Problem {
        Problem { expected, ..Problem::unexpected(span) }
    }

    pub fn known(span: Span, title_and_help: &'static (&'static str, &'static str)) -> Problem {
        Problem { known: Some(title_and_help), ..Problem::unexpected(span) }
    }

    pub fn into_diagnostic(self, source: &str, tokens: &[Token]) -> Diagnostic {
        if let Some(&(title, help)) = self.known {
            return Diagnostic::new(Code::UnexpectedToken, title, self.span, "here").help(help);
        }
        let position = tokens.partition_point(|token| token.span.end < self.span.end).min(tokens.len() - 1);
        let (found, previous) = (tokens[position], tokens[position.saturating_sub(1)]);
        let message = self.expected.describe().unwrap_or_else(|| "this cannot come here".into());
        let text = &source[found.span.range()];
        let (title, span) = match found.kind {
            Kind::Newline if text.is_empty() => ("unexpected end of file".into(), previous.span),
            Kind::Newline => ("unexpected end of line".into(), previous.span),
            Kind::String(_) | Kind::InterpolationStart => ("unexpected string".into(), found.span),
            _ => (format!("unexpected `{}`", text.chars().take(40).collect::<String>()), found.span),
        };
        let advice = advice::advise(source, tokens, position, self.expected);
        let is_stray = matches!(found.kind, Kind::Else | Kind::Elsif | Kind::When | Kind::In | Kind::Do | Kind::End)
            && matches!(previous.kind, Kind::Newline | Kind::Do | Kind::Else | Kind::End)
            || position == 0 && found.kind.is_keyword();
        if is_stray {
            return Diagnostic::new(Code::StrayKeyword, title, span, "this cannot come here").maybe_help(advice);
        }
        let message = if span == found.span { message } else { message + " after this" };
        Diagnostic::new(Code::UnexpectedToken, title, span, message).maybe_help(advice)
    }
}

impl<'a> Error<'a, Tokens<'a>> for Problem {
    /// chumsky files an error from within a `custom` rule under the rule's start, so the spans decide which got further.
    #[inline]
    fn merge(self, other: Problem) -> Problem {
        match self.span.start.cmp(&other.span.start) {
            Ordering::Less => other,
            Ordering::Equal => Problem { expected: Expected(self.expected.0 | other.expected.0), ..self },
            Ordering::Greater => self,
        }
    }
}

impl<'a> LabelError<'a, Tokens<'a>, DefaultExpected<'a, Kind>> for Problem {
    #[inline]
    fn expected_found<All>(all: All, _: Option<MaybeRef<'a, Kind>>, span: Span) -> Problem
    where
        All: IntoIterator<Item = DefaultExpected<'a, Kind>>,
    {
        let bit = |one| if let DefaultExpected::Token(kind) = one { Expected::token(*kind).0 } else { 0 };
        Problem::expecting(span, Expected(all.into_iter().map(bit).sum()))
    }
}

impl<'a> LabelError<'a, Tokens<'a>, Expected> for Problem {
    #[inline]
    fn expected_found<All: IntoIterator<Item = Expected>>(
        all: All,
        _: Option<MaybeRef<'a, Kind>>,
        span: Span,
    ) -> Problem {
        Problem::expecting(span, Expected(all.into_iter().map(|one| one.0).sum()))
    }

    #[inline]
    fn label_with(&mut self, label: Expected) {
        self.expected = label;
    }
}
