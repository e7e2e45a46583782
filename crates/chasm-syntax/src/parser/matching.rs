//! `case` and `match`, with their arms and patterns.

use chumsky::prelude::*;
use chumsky::primitive::select;

use super::expressions::spanned;
use super::{Expected, Grammar, Problem, Rule, list, quiet, separators, token};
use crate::token::Kind;
use crate::tree::{Arm, Block, Expression, ExpressionKind, Name, Pattern, TypeName};

impl<'a> Grammar<'a> {
    pub(super) fn matching(self, expression: Rule<'a, Expression>, body: Rule<'a, Block>) -> Rule<'a, ExpressionKind> {
        let patterns = self.pattern().separated_by(quiet(Kind::Comma)).at_least(1).collect();
        let head =
            quiet(Kind::When).or_not().ignore_then(patterns).map_with(|patterns, extra| (patterns, extra.span()));
        let head = head.then(quiet(Kind::Guard).ignore_then(expression.clone()).or_not()).boxed();
        let arms = |arrow, other_arrow, mistake| {
            let wrong_arrow = quiet(other_arrow)
                .validate(move |(), extra, emitter| emitter.emit(Problem::known(extra.span(), mistake)));
            let arm = head.clone().then_ignore(token(arrow).ignored().or(wrong_arrow)).then(body.clone());
            let broken = |span| Arm { patterns: vec![Pattern::Error], guard: None, body: Vec::new(), span };
            arm.map(|(((patterns, span), guard), body)| Arm { patterns, guard, body, span })
                .recover_with(via_parser(self.skip_until(|kind| kind == Kind::Newline).map(broken)))
                .padded_by(separators())
                .repeated()
                .collect()
        };
        let case_arms = arms(Kind::Arrow, Kind::FatArrow, &("an arm of `case` takes `->`", "`=>` belongs to `match`"));
        let match_arms = arms(Kind::FatArrow, Kind::Arrow, &("an arm of `match` takes `=>`", "`->` belongs to `case`"));
        let case = self.header(expression.clone()).then(case_arms).delimited_by(quiet(Kind::Case), token(Kind::End));
        let braced = match_arms.delimited_by(token(Kind::OpenBrace), token(Kind::CloseBrace));
        let whole = case.or(quiet(Kind::Match).ignore_then(expression).then(braced));
        whole.map(|(subject, arms)| ExpressionKind::Match(Box::new(subject), arms)).boxed()
    }

    fn pattern(self) -> Rule<'a, Pattern> {
        let bindings = quiet(Kind::OpenParen).ignore_then(list(self.name(), Kind::CloseParen));
        // A variant, after at most a module and an enum.
        let path = self.name().then(quiet(Kind::Dot).ignore_then(self.name()).repeated().at_most(2).collect());
        let named =
            path.then(bindings.or_not()).map(|((first, mut rest), bindings): ((Name, Vec<Name>), Option<_>)| {
                match (rest.pop(), rest.pop()) {
                    (None, _) if first.text == "_" && bindings.is_none() => Pattern::Wildcard,
                    (None, _) => Pattern::Named { qualifier: None, name: first, bindings },
                    (Some(name), None) => {
                        Pattern::Named { qualifier: Some(TypeName::named(None, first)), name, bindings }
                    }
                    (Some(name), Some(owner)) => {
                        Pattern::Named { qualifier: Some(TypeName::named(Some(first), owner)), name, bindings }
                    }
                }
            });
        let negative = quiet(Kind::Minus).ignore_then(select! {
            Kind::Int(value) => ExpressionKind::Int(value.wrapping_neg()),
            Kind::Float(value) => ExpressionKind::Float(-value),
        });
        let literal = select(move |kind, extra| self.single_token(kind, extra.span()).filter(|_| kind != Kind::Name));
        named.or(literal.or(negative).map_with(spanned).map(Pattern::Value)).labelled(Expected::PATTERN).boxed()
    }
}
