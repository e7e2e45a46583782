use chumsky::input::{InputRef, MapExtra};
use chumsky::pratt::{infix, left, postfix, prefix, right};
use chumsky::prelude::*;
use chumsky::primitive::select;

use super::{Expected, Extra, Grammar, Problem, Rule, Tokens, list, quiet, token};
use crate::Span;
use crate::token::Kind;
use crate::tree::{Block, Call, Closure, Expression, ExpressionKind, Name, Operator, TypeName, TypeNameKind};

pub(super) const NOT_A_TYPE: &str = "a block is written `do ... end`, and a struct `Name{ field: value }`";

/// What can follow an operand.
enum Suffix {
    Member(Name, Option<Vec<Expression>>),
    Index(Expression),
    With(Vec<(Name, Expression)>),
    Apply(Vec<Expression>),
    TypeArguments(Vec<TypeName>),
    Fields(Vec<(Name, Expression)>),
}

pub(super) fn spanned<'a>(kind: ExpressionKind, extra: &mut MapExtra<'a, '_, Tokens<'a>, Extra>) -> Expression {
    Expression { kind, span: extra.span() }
}

impl<'a> Grammar<'a> {
    /// Completes the rule for an expression, given itself and the rules that it contains.
    pub(super) fn expression(
        self,
        expression: Rule<'a, Expression>,
        block: Rule<'a, Block>,
        arm_body: Rule<'a, Block>,
        ty: Rule<'a, TypeName>,
    ) -> Rule<'a, Expression> {
        let arguments = self.arguments(expression.clone(), ty.clone());
        let field = self.name().then(token(Kind::Colon).ignore_then(expression.clone()).or_not());
        let field = field.map(|(name, value)| {
            let variable = || Expression { kind: ExpressionKind::Variable(name.text.clone()), span: name.span };
            let value = value.unwrap_or_else(variable);
            (name, value)
        });
        let attribute = quiet(Kind::Attribute).map_with(move |(), extra| self.name_at(extra.span()));
        let fields = quiet(Kind::OpenFields).ignore_then(list(field, Kind::CloseBrace)).boxed();
        let suffix = choice((
            quiet(Kind::Dot)
                .ignore_then(self.name().or(attribute))
                .then(arguments.clone().or_not())
                .map(|(name, arguments)| Suffix::Member(name, arguments)),
            expression.clone().delimited_by(quiet(Kind::OpenBracket), token(Kind::CloseBracket)).map(Suffix::Index),
            quiet(Kind::With).ignore_then(fields.clone()).map(Suffix::With),
            arguments.clone().map(Suffix::Apply),
            quiet(Kind::OpenTypes).ignore_then(list(ty.clone(), Kind::CloseBracket)).map(Suffix::TypeArguments),
            fields.map(Suffix::Fields),
        ));
        let starts_suffix = select! {
            Kind::Dot | Kind::OpenBracket | Kind::With | Kind::OpenParen | Kind::OpenTypes | Kind::OpenFields => ()
        };
        let suffix = starts_suffix.rewind().ignore_then(suffix).boxed();
        let operand = self.operand(expression, block, arm_body, arguments, ty);
        let binary = |lhs, operator, rhs, extra: &mut MapExtra<'a, '_, Tokens<'a>, Extra>| {
            spanned(ExpressionKind::Binary(operator, Box::new([lhs, rhs])), extra)
        };
        let level = |operators: fn(Kind) -> Option<Operator>| select(move |kind, _| operators(kind));
        let only = |kind, operator| quiet(kind).to(operator);
        let comparison = level(|kind| Some(operator(kind)?).filter(|operator| operator.compares()));
        let sum = level(|kind| operator(kind).filter(|_| matches!(kind, Kind::Plus | Kind::Minus)));
        let product = level(|kind| operator(kind).filter(|_| matches!(kind, Kind::Star | Kind::Slash | Kind::Percent)));
        let shift = level(|kind| operator(kind).filter(|_| matches!(kind, Kind::ShiftLeft | Kind::ShiftRight)));
        let range = select! { Kind::DotDot => Operator::Range, Kind::By => Operator::Step };
        let sign = select! { kind @ (Kind::Minus | Kind::Not | Kind::Bang | Kind::Tilde) => kind };
        let operators = (
            postfix(14, suffix, |operand, suffix, extra| {
                let span = extra.span();
                let kind = apply_suffix(operand, suffix, span).unwrap_or_else(|| {
                    extra.emit(Problem::known(span, &("this does not name a type", NOT_A_TYPE)));
                    ExpressionKind::Error
                });
                Expression { kind, span }
            }),
            prefix(13, sign, |sign, operand, extra| {
                let make = match sign {
                    Kind::Minus => ExpressionKind::Negate,
                    Kind::Tilde => ExpressionKind::Complement,
                    _ => ExpressionKind::Not,
                };
                spanned(make(Box::new(operand)), extra)
            }),
            infix(left(12), product, binary),
            infix(left(11), sum, binary),
            infix(left(10), shift, binary),
            infix(left(9), only(Kind::Ampersand, Operator::BitAnd), binary),
            infix(left(8), only(Kind::Caret, Operator::BitXor), binary),
            infix(left(7), only(Kind::Bar, Operator::BitOr), binary),
            infix(right(6), only(Kind::Otherwise, Operator::Otherwise), binary),
            infix(left(5), range, binary),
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
        ty: Rule<'a, TypeName>,
    ) -> Rule<'a, Expression> {
        let call = self.name().then(arguments).map(|(name, arguments)| Call { receiver: None, name, arguments });
        let call = call.map(|call| ExpressionKind::Call(Box::new(call))).boxed();
        let entry = expression.clone().then_ignore(token(Kind::FatArrow)).then(expression.clone());
        let map = quiet(Kind::OpenMap).ignore_then(list(entry.map(<[_; 2]>::from), Kind::CloseBrace));
        let map = map.map(ExpressionKind::Map).boxed();
        let closure = self.closure(block.clone(), ty);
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
                (Some(Kind::OpenMap), _) => &map,
                (Some(Kind::Fn), _) => &closure,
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

    fn closure(self, block: Rule<'a, Block>, ty: Rule<'a, TypeName>) -> Rule<'a, ExpressionKind> {
        let parameter = self.name().then(quiet(Kind::ColonColon).or(self.single_colon()).ignore_then(ty).or_not());
        let parameters = quiet(Kind::Fn).then(quiet(Kind::OpenParen)).ignore_then(list(parameter, Kind::CloseParen));
        let whole = parameters.then(block.delimited_by(quiet(Kind::Body), token(Kind::End)));
        whole.map(|(parameters, body)| ExpressionKind::Closure(Closure { parameters, body }.into())).boxed()
    }

    pub(super) fn single_token(self, kind: Kind, span: Span) -> Option<ExpressionKind> {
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

    /// The expression, or what `make` makes of it if a name and `follower` come first.
    fn perhaps_named(
        self,
        follower: Kind,
        expression: Rule<'a, Expression>,
        make: fn(Box<(Name, Expression)>) -> ExpressionKind,
    ) -> Rule<'a, Expression> {
        let named = move |(name, value): (Option<Name>, Expression)| match name {
            Some(name) => Expression { span: name.span.to(value.span), kind: make(Box::new((name, value))) },
            None => value,
        };
        self.name_before(follower).then(expression).map(named).boxed()
    }

    fn arguments(self, expression: Rule<'a, Expression>, type_name: Rule<'a, TypeName>) -> Rule<'a, Vec<Expression>> {
        let is_no_value = |ty: &TypeName| !matches!(ty.kind, TypeNameKind::Named(_) | TypeNameKind::Function(_, None));
        let argument = self.perhaps_named(Kind::Colon, expression, ExpressionKind::Named);
        // Tried quietly: that `[x]` is no type should never be the error.
        let leading_type = custom(move |input: &mut InputRef<'a, '_, Tokens<'a>, Extra>| {
            let start = input.save();
            let first = input.next();
            let word = &self.source[input.span_since(start.cursor()).range()];
            let could_be_type = match (first, input.next()) {
                (Some(Kind::OpenBracket), Some(Kind::CloseBracket)) | (Some(Kind::Question), _) => true,
                (Some(Kind::Name), Some(Kind::OpenBracket)) => word == "map",
                (Some(Kind::Name), Some(Kind::OpenParen)) => word == "fn",
                _ => false,
            };
            input.rewind(start.clone());
            let ty = could_be_type.then(|| input.parse(&type_name).ok().filter(is_no_value)).flatten();
            if ty.is_none() || input.next() != Some(Kind::Comma) {
                input.rewind(start);
                return Ok(None);
            }
            Ok(ty.map(|ty| Expression { span: ty.span, kind: ExpressionKind::Type(Box::new(ty)) }))
        });
        let arguments = quiet(Kind::OpenParen).ignore_then(leading_type).then(list(argument, Kind::CloseParen));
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
        let specification = quiet(Kind::Specification).map_with(move |(), extra| {
            let span: Span = extra.span();
            Name { span, ..self.name_at(Span { start: span.start + 1, ..span }) }
        });
        let hole = expression.then(specification.or_not()).map(|(value, specification)| match specification {
            Some(name) => {
                Expression { span: value.span.to(name.span), kind: ExpressionKind::Formatted(Box::new((value, name))) }
            }
            None => value,
        });
        let hole = hole.delimited_by(quiet(Kind::HoleStart), token(Kind::HoleEnd));
        let pieces = text.map_with(spanned).or(hole).repeated().collect();
        let string = pieces.delimited_by(quiet(Kind::InterpolationStart), quiet(Kind::InterpolationEnd));
        string.map(ExpressionKind::Interpolation).boxed()
    }

    /// An expression and the `do` after it. If it is broken, the block is still read.
    pub(super) fn header(self, expression: Rule<'a, Expression>) -> Rule<'a, Expression> {
        let skipped = self.skip_until(|kind| kind == Kind::Do).or_not().to(ExpressionKind::Error).map_with(spanned);
        expression.then_ignore(token(Kind::Do)).recover_with(via_parser(skipped.then_ignore(quiet(Kind::Do)))).boxed()
    }

    /// The header of an `if` or a `while`.
    pub(super) fn condition(self, expression: Rule<'a, Expression>) -> Rule<'a, Expression> {
        self.header(self.perhaps_named(Kind::Assign, expression, ExpressionKind::Bind))
    }

    fn conditional(self, expression: Rule<'a, Expression>, block: Rule<'a, Block>) -> Rule<'a, ExpressionKind> {
        let branches =
            self.condition(expression).then(block.clone()).separated_by(quiet(Kind::Elsif)).at_least(1).collect();
        let otherwise = quiet(Kind::Else).ignore_then(block).map(Box::new).or_not();
        let whole = branches.then(otherwise).delimited_by(quiet(Kind::If), token(Kind::End));
        whole.map(|(branches, otherwise)| ExpressionKind::If(branches, otherwise)).boxed()
    }
}

/// `None` if the operand should be a type and is not.
fn apply_suffix(operand: Expression, suffix: Suffix, span: Span) -> Option<ExpressionKind> {
    Some(match suffix {
        Suffix::Apply(arguments) => ExpressionKind::Apply(Box::new(operand), arguments),
        Suffix::TypeArguments(types) => ExpressionKind::Type(Box::new(operand.as_type()?.with_arguments(types, span)?)),
        Suffix::Fields(fields) => ExpressionKind::Struct(Box::new(operand.as_type()?), fields),
        Suffix::Member(name, None) => ExpressionKind::Field(Box::new(operand), Box::new(name)),
        Suffix::Member(name, Some(arguments)) => {
            ExpressionKind::Call(Box::new(Call { receiver: Some(operand), name, arguments }))
        }
        Suffix::Index(index) => ExpressionKind::Index(Box::new([operand, index])),
        Suffix::With(fields) => ExpressionKind::With(Box::new(operand), fields),
    })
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
        Kind::Ampersand | Kind::AmpersandAssign => Operator::BitAnd,
        Kind::Bar | Kind::BarAssign => Operator::BitOr,
        Kind::Caret | Kind::CaretAssign => Operator::BitXor,
        Kind::ShiftLeft | Kind::ShiftLeftAssign => Operator::ShiftLeft,
        Kind::ShiftRight | Kind::ShiftRightAssign => Operator::ShiftRight,
        _ => return None,
    })
}
