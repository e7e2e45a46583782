use chumsky::input::{InputRef, MapExtra};
use chumsky::pratt::{infix, left, postfix, prefix};
use chumsky::prelude::*;
use chumsky::primitive::select;

use super::{Expected, Extra, Grammar, Problem, Rule, Tokens, list, quiet, separators, token};
use crate::token::Kind;
use crate::tree::{Arm, Block, Call, Expression, ExpressionKind, Name, Operator, Pattern, TypeName, TypeNameKind};

/// What can follow an operand.
enum Suffix {
    Member(Name, Option<Vec<Expression>>),
    Index(Expression),
    With(Vec<(Name, Expression)>),
}

fn spanned<'a>(kind: ExpressionKind, extra: &mut MapExtra<'a, '_, Tokens<'a>, Extra>) -> Expression {
    Expression { kind, span: extra.span() }
}

impl<'a> Grammar<'a> {
    /// Completes the rule for an expression, given itself and the rules that it contains.
    pub(super) fn expression(
        self,
        expression: Rule<'a, Expression>,
        block: Rule<'a, Block>,
        arm_body: Rule<'a, Block>,
    ) -> Rule<'a, Expression> {
        let arguments = self.arguments(expression.clone());
        let field = self.name().then_ignore(token(Kind::Colon)).then(expression.clone());
        let fields = quiet(Kind::OpenFields).ignore_then(list(field, Kind::CloseBrace)).boxed();
        let suffix = choice((
            quiet(Kind::Dot)
                .ignore_then(self.name())
                .then(arguments.clone().or_not())
                .map(|(name, arguments)| Suffix::Member(name, arguments)),
            expression.clone().delimited_by(quiet(Kind::OpenBracket), token(Kind::CloseBracket)).map(Suffix::Index),
            quiet(Kind::With).ignore_then(fields.clone()).map(Suffix::With),
        ))
        .boxed();
        let operand = self.operand(expression, block, arm_body, arguments, fields);
        let binary = |lhs, operator, rhs, extra: &mut MapExtra<'a, '_, Tokens<'a>, Extra>| {
            spanned(ExpressionKind::Binary(operator, Box::new([lhs, rhs])), extra)
        };
        let level = |operators: fn(Kind) -> Option<Operator>| select(move |kind, _| operators(kind));
        let only = |kind, operator| quiet(kind).to(operator);
        let comparison = level(|kind| Some(operator(kind)?).filter(|operator| operator.compares()));
        let sum = level(|kind| operator(kind).filter(|_| matches!(kind, Kind::Plus | Kind::Minus)));
        let product = level(|kind| operator(kind).filter(|_| matches!(kind, Kind::Star | Kind::Slash | Kind::Percent)));
        let sign = select! { kind @ (Kind::Minus | Kind::Not | Kind::Bang) => kind };
        let operators = (
            postfix(9, suffix, |operand, suffix, extra| spanned(apply_suffix(operand, suffix), extra)),
            prefix(8, sign, |sign, operand, extra| {
                let make = if sign == Kind::Minus { ExpressionKind::Negate } else { ExpressionKind::Not };
                spanned(make(Box::new(operand)), extra)
            }),
            infix(left(7), product, binary),
            infix(left(6), sum, binary),
            infix(left(5), only(Kind::DotDot, Operator::Range), binary),
            infix(left(4), comparison, move |lhs: Expression, operator, rhs, extra| {
                // Parentheses widen an expression's span, so a bare comparison ends where its right side does.
                if let ExpressionKind::Binary(inner, sides) = &lhs.kind
                    && inner.compares()
                    && sides[1].span.end == lhs.span.end
                {
                    let span = extra.span();
                    extra.emit(Problem::known(span, &("comparisons cannot be chained", "write `a < b and b < c`")));
                    return spanned(ExpressionKind::Error, extra);
                }
                binary(lhs, operator, rhs, extra)
            }),
            infix(left(3), only(Kind::And, Operator::And), binary),
            infix(left(2), only(Kind::Or, Operator::Or), binary),
            infix(left(1), only(Kind::Pipe, Operator::Pipe), binary),
        );
        let general = operand.pratt(operators);
        // Half of all expressions are one token, and trying each operator after it would take most of the parser's time.
        custom(move |input: &mut InputRef<'a, '_, Tokens<'a>, Extra>| {
            let start = input.save();
            let (first, second) = (input.next(), input.peek());
            let span = input.span_since(start.cursor());
            if !self.may_read_expression(start.cursor().inner().0) {
                return Err(Problem::unexpected(span));
            }
            let is_alone = matches!(
                second,
                Some(Kind::Newline | Kind::Comma | Kind::Assign | Kind::Do | Kind::CloseParen | Kind::CloseBracket)
            );
            if is_alone && let Some(kind) = first.and_then(|kind| self.single_token(kind, span)) {
                return Ok(Expression { kind, span });
            }
            input.rewind(start);
            input.parse(&general)
        })
        .boxed()
    }

    /// After an error, operators and recovery go back and read the same tokens again, at every level of nesting. That
    /// would take exponential time, and the first readings have already left their error.
    fn may_read_expression(self, first_token: usize) -> bool {
        const MOST_READINGS: u8 = 4;
        let readings = &self.readings[first_token];
        readings.replace(readings.get().saturating_add(1)) < MOST_READINGS
    }

    fn operand(
        self,
        expression: Rule<'a, Expression>,
        block: Rule<'a, Block>,
        arm_body: Rule<'a, Block>,
        arguments: Rule<'a, Vec<Expression>>,
        fields: Rule<'a, Vec<(Name, Expression)>>,
    ) -> Rule<'a, Expression> {
        let call = self.name().then(arguments).map(|(name, arguments)| Call { receiver: None, name, arguments });
        let call = call.map(|call| ExpressionKind::Call(Box::new(call))).boxed();
        let structure =
            self.name().then(fields).map(|(name, fields)| ExpressionKind::Struct(Box::new(name), fields)).boxed();
        let parenthesised = expression.clone().delimited_by(quiet(Kind::OpenParen), token(Kind::CloseParen));
        let parenthesised = parenthesised.map(|inner| inner.kind).boxed();
        let array = quiet(Kind::OpenBracket).ignore_then(list(expression.clone(), Kind::CloseBracket));
        let array = array.map(ExpressionKind::Array).boxed();
        let interpolation = self.interpolation(expression.clone());
        let conditional = self.conditional(expression.clone(), block);
        let matching = self.matching(expression, arm_body);
        // The next two tokens decide, so look at them rather than try each rule in turn.
        custom(move |input: &mut InputRef<'a, '_, Tokens<'a>, Extra>| {
            let start = input.save();
            let (first, second) = (input.next(), input.peek());
            let span = input.span_since(start.cursor());
            let rule = match (first, second) {
                (Some(Kind::Name), Some(Kind::OpenParen)) => &call,
                (Some(Kind::Name), Some(Kind::OpenFields)) => &structure,
                (Some(Kind::OpenParen), _) => &parenthesised,
                (Some(Kind::OpenBracket), _) => &array,
                (Some(Kind::InterpolationStart), _) => &interpolation,
                (Some(Kind::If), _) => &conditional,
                (Some(Kind::Case | Kind::Match), _) => &matching,
                _ => {
                    let kind = first.and_then(|kind| self.single_token(kind, span));
                    return kind.ok_or_else(|| Problem::expecting(span, Expected::EXPRESSION));
                }
            };
            input.rewind(start);
            input.parse(rule)
        })
        .map_with(spanned)
        .boxed()
    }

    fn single_token(self, kind: Kind, span: crate::Span) -> Option<ExpressionKind> {
        let text = &self.source[span.range()];
        Some(match kind {
            Kind::Name => ExpressionKind::Variable(text.into()),
            Kind::Attribute => ExpressionKind::Attribute(text.into()),
            Kind::Atom => ExpressionKind::Atom(text[1..].into()),
            Kind::Int(value) => ExpressionKind::Int(value),
            Kind::Float(value) => ExpressionKind::Float(value),
            Kind::String(index) => ExpressionKind::String(self.strings[index].clone()),
            Kind::True | Kind::False => ExpressionKind::Bool(kind == Kind::True),
            _ => return None,
        })
    }

    fn arguments(self, expression: Rule<'a, Expression>) -> Rule<'a, Vec<Expression>> {
        let is_compound = |ty: &TypeName| matches!(ty.kind, TypeNameKind::Array(_) | TypeNameKind::Map(..));
        let type_name = self.type_name();
        // Tried quietly: that `[x]` is no type should never be the error.
        let leading_type = custom(move |input: &mut InputRef<'a, '_, Tokens<'a>, Extra>| {
            let start = input.save();
            let could_be_type = matches!(
                (input.next(), input.next()),
                (Some(Kind::OpenBracket), Some(Kind::CloseBracket)) | (Some(Kind::Name), Some(Kind::OpenBracket))
            );
            input.rewind(start.clone());
            let ty = could_be_type.then(|| input.parse(&type_name).ok().filter(is_compound)).flatten();
            if ty.is_none() || input.next() != Some(Kind::Comma) {
                input.rewind(start);
                return Ok(None);
            }
            Ok(ty.map(|ty| Expression { span: ty.span, kind: ExpressionKind::Type(Box::new(ty)) }))
        });
        let arguments = quiet(Kind::OpenParen).ignore_then(leading_type).then(list(expression, Kind::CloseParen));
        let with_type_first = |(ty, mut arguments): (Option<Expression>, Vec<Expression>)| {
            if let Some(ty) = ty {
                arguments.insert(0, ty);
            }
            arguments
        };
        arguments.map(with_type_first).boxed()
    }

    fn interpolation(self, expression: Rule<'a, Expression>) -> Rule<'a, ExpressionKind> {
        let text = select! { Kind::String(index) => ExpressionKind::String(self.strings[index].clone()) };
        let hole = expression.delimited_by(quiet(Kind::HoleStart), token(Kind::HoleEnd));
        let pieces = text.map_with(spanned).or(hole).repeated().collect();
        let string = pieces.delimited_by(quiet(Kind::InterpolationStart), quiet(Kind::InterpolationEnd));
        string.map(ExpressionKind::Interpolation).boxed()
    }

    /// An expression and the `do` after it. If it is broken, the block is still read.
    pub(super) fn header(self, expression: Rule<'a, Expression>) -> Rule<'a, Expression> {
        let skipped = self.skip_until(|kind| kind == Kind::Do).or_not().to(ExpressionKind::Error).map_with(spanned);
        expression.then_ignore(token(Kind::Do)).recover_with(via_parser(skipped.then_ignore(quiet(Kind::Do)))).boxed()
    }

    fn conditional(self, expression: Rule<'a, Expression>, block: Rule<'a, Block>) -> Rule<'a, ExpressionKind> {
        let branches =
            self.header(expression).then(block.clone()).separated_by(quiet(Kind::Elsif)).at_least(1).collect();
        let otherwise = quiet(Kind::Else).ignore_then(block).map(Box::new).or_not();
        let whole = branches.then(otherwise).delimited_by(quiet(Kind::If), token(Kind::End));
        whole.map(|(branches, otherwise)| ExpressionKind::If(branches, otherwise)).boxed()
    }

    fn matching(self, expression: Rule<'a, Expression>, arm_body: Rule<'a, Block>) -> Rule<'a, ExpressionKind> {
        let arms = |arrow, other_arrow, mistake| {
            let wrong_arrow = quiet(other_arrow)
                .validate(move |(), extra, emitter| emitter.emit(Problem::known(extra.span(), mistake)));
            let head = quiet(Kind::When)
                .or_not()
                .ignore_then(self.pattern())
                .map_with(|pattern, extra| (pattern, extra.span()));
            let arm = head.then_ignore(token(arrow).ignored().or(wrong_arrow)).then(arm_body.clone());
            let skipped = self.skip_until(|kind| kind == Kind::Newline);
            arm.map(|((pattern, span), body)| Arm { pattern, body, span })
                .recover_with(via_parser(skipped.map(|span| Arm { pattern: Pattern::Error, body: Vec::new(), span })))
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
        let path = self.name().then(quiet(Kind::Dot).ignore_then(self.name()).or_not());
        let named = path.then(bindings.or_not()).map(|(path, bindings)| match path {
            (name, None) if name.text == "_" && bindings.is_none() => Pattern::Wildcard,
            (name, None) => Pattern::Named { qualifier: None, name, bindings },
            (qualifier, Some(name)) => Pattern::Named { qualifier: Some(qualifier), name, bindings },
        });
        let negative = quiet(Kind::Minus).ignore_then(select! {
            Kind::Int(value) => ExpressionKind::Int(value.wrapping_neg()),
            Kind::Float(value) => ExpressionKind::Float(-value),
        });
        let literal = select(move |kind, extra| self.single_token(kind, extra.span()).filter(|_| kind != Kind::Name));
        named.or(literal.or(negative).map_with(spanned).map(Pattern::Value)).labelled(Expected::PATTERN).boxed()
    }
}

fn apply_suffix(operand: Expression, suffix: Suffix) -> ExpressionKind {
    match suffix {
        Suffix::Member(name, None) => ExpressionKind::Field(Box::new(operand), Box::new(name)),
        Suffix::Member(name, Some(arguments)) => {
            ExpressionKind::Call(Box::new(Call { receiver: Some(operand), name, arguments }))
        }
        Suffix::Index(index) => ExpressionKind::Index(Box::new([operand, index])),
        Suffix::With(fields) => ExpressionKind::With(Box::new(operand), fields),
    }
}

/// The operator that a token stands for, or that a compound assignment applies.
pub(super) fn operator(kind: Kind) -> Option<Operator> {
    Some(match kind {
        Kind::Equal => Operator::Equal,
        Kind::NotEqual => Operator::NotEqual,
        Kind::Less => Operator::Less,
        Kind::LessOrEqual => Operator::LessOrEqual,
        Kind::Greater => Operator::Greater,
        Kind::GreaterOrEqual => Operator::GreaterOrEqual,
        Kind::Plus | Kind::PlusAssign => Operator::Add,
        Kind::Minus | Kind::MinusAssign => Operator::Subtract,
        Kind::Star | Kind::StarAssign => Operator::Multiply,
        Kind::Slash | Kind::SlashAssign => Operator::Divide,
        Kind::Percent | Kind::PercentAssign => Operator::Remainder,
        _ => return None,
    })
}
