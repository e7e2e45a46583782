//! Prefix and infix operators.

use chasm_syntax::tree::{self, ExpressionKind, Operator};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::Type;
use chasm_types::arithmetic::{Binary, Unary};

use crate::Checker;
use crate::inference::Origin;
use crate::statements::Want;
use crate::typed::{Expression, Kind};

fn is_number(ty: Type) -> bool {
    matches!(ty, Type::INT | Type::FLOAT)
}

impl<'a> Checker<'a> {
    pub(crate) fn negate(&mut self, operand: &'a tree::Expression, span: Span) -> Expression {
        let operand = self.infer(operand);
        let kind = match (&operand.kind, operand.ty) {
            (Kind::Scalar(value), Type::INT) => Kind::Scalar(value.wrapping_neg()),
            (Kind::Scalar(value), Type::FLOAT) => Kind::Scalar(Unary::FloatNegate.apply(*value)),
            (_, Type::INT | Type::FLOAT) => {
                return Expression { span, ty: operand.ty, kind: Kind::Negate(Box::new(operand)) };
            }
            (_, ty) if self.is_vague(ty) => return Expression::error(span),
            (_, ty) => {
                let name = self.types.name(ty);
                let error = Diagnostic::new(
                    Code::TypeMismatch,
                    format!("cannot negate `{name}`"),
                    operand.span,
                    format!("this is `{name}`"),
                );
                return self.fail(error.maybe_help((ty == Type::BOOL).then_some("write `not`")));
            }
        };
        Expression::new(kind, operand.ty, span)
    }

    pub(crate) fn binary(
        &mut self,
        operator: Operator,
        sides: &'a [tree::Expression; 2],
        want: Want,
        span: Span,
    ) -> Expression {
        let [left, right] = sides;
        match operator {
            Operator::Pipe => self.pipe(left, right, want, span),
            Operator::And | Operator::Or => {
                let sides = Box::new([self.check(left, Type::BOOL), self.check(right, Type::BOOL)]);
                Expression::new(
                    if operator == Operator::And { Kind::And(sides) } else { Kind::Or(sides) },
                    Type::BOOL,
                    span,
                )
            }
            Operator::Range => {
                let joins_text = [self.infer(left), self.infer(right)].iter().any(|side| side.ty == Type::STRING);
                let error =
                    Diagnostic::new(Code::TypeMismatch, "a range can only follow `for ... in`", span, "not a value");
                self.fail(error.help(if joins_text {
                    "to join strings, write `a + b`"
                } else {
                    "for part of a string or array, write `x.slice(from, to)`"
                }))
            }
            _ => {
                let left = match &left.kind {
                    ExpressionKind::Not(operand) if operator.compares() => self.compared_not(operand, left.span),
                    _ => self.infer(left),
                };
                let right = self.infer(right);
                if operator.compares() {
                    self.comparison(operator, left, right, span)
                } else {
                    self.arithmetic(operator, left, right, span)
                }
            }
        }
    }

    /// The left side of `not a == b`, which is seldom meant as it is read.
    fn compared_not(&mut self, operand: &'a tree::Expression, span: Span) -> Expression {
        let operand = self.infer(operand);
        if matches!(operand.ty, Type::BOOL | Type::NEVER) || self.is_vague(operand.ty) {
            return Expression::new(Kind::Not(Box::new(self.coerce(operand, Type::BOOL))), Type::BOOL, span);
        }
        let error = self.mismatch(operand.ty, operand.span, Type::BOOL.into());
        self.fail(error.help("`not` binds tighter than a comparison; write `not (a == b)`"))
    }

    fn pipe(
        &mut self,
        value: &'a tree::Expression,
        target: &'a tree::Expression,
        want: Want,
        span: Span,
    ) -> Expression {
        match &target.kind {
            ExpressionKind::Call(call) => self.call(call, Some(value), want, span),
            _ => {
                self.infer(value);
                let error = Diagnostic::new(
                    Code::UnexpectedToken,
                    "a call must follow `|>`",
                    target.span,
                    "this is not a call",
                );
                self.fail(error.help("`x |> f(a)` means `f(x, a)`, and `x |> f()` means `f(x)`"))
            }
        }
    }

    /// Whether either side's type is unknown, so that nothing can be said.
    fn are_vague(&mut self, left: &Expression, right: &Expression) -> bool {
        self.hint(left.ty, right.ty);
        self.hint(right.ty, left.ty);
        self.is_vague(left.ty) || self.is_vague(right.ty)
    }

    pub(crate) fn arithmetic(
        &mut self,
        operator: Operator,
        left: Expression,
        right: Expression,
        span: Span,
    ) -> Expression {
        if self.are_vague(&left, &right) {
            return Expression::error(span);
        }
        let (left_type, right_type) = operand_types(&left, &right);
        if operator == Operator::Add && (left_type, right_type) == (Type::STRING, Type::STRING) {
            let mut parts = match left.kind {
                Kind::Concatenate(parts) => parts,
                _ => vec![left],
            };
            match right.kind {
                Kind::Concatenate(more) => parts.extend(more),
                _ => parts.push(right),
            }
            return Expression::new(Kind::Concatenate(parts), Type::STRING, span);
        }
        if !is_number(left_type) || !is_number(right_type) {
            let has_text = operator == Operator::Add && (left.ty == Type::STRING || right.ty == Type::STRING);
            let error = self.wrong_operands(operator, &left, &right);
            return self
                .fail(error.maybe_help(has_text.then_some("put the value into the string: `\"text #{value}\"`")));
        }
        let divides_as_float =
            operator == Operator::Divide && [&left, &right].iter().any(|side| self.origin(side) == Origin::Limited);
        let ty = if divides_as_float || left_type == Type::FLOAT || right_type == Type::FLOAT {
            Type::FLOAT
        } else {
            Type::INT
        };
        let (on_ints, on_floats) = match operator {
            Operator::Add => (Binary::Add, Binary::FloatAdd),
            Operator::Subtract => (Binary::Subtract, Binary::FloatSubtract),
            Operator::Multiply => (Binary::Multiply, Binary::FloatMultiply),
            Operator::Divide => (Binary::Divide, Binary::FloatDivide),
            _ => (Binary::Remainder, Binary::FloatRemainder),
        };
        let sides = Box::new([self.coerce(left, ty), self.coerce(right, ty)]);
        Expression::new(Kind::Binary(if ty == Type::INT { on_ints } else { on_floats }, sides), ty, span)
    }

    fn comparison(&mut self, operator: Operator, left: Expression, right: Expression, span: Span) -> Expression {
        let sides = self.comparable(operator, left, right);
        Expression::new(sides.map_or(Kind::Error, |sides| Kind::Compare(operator, sides)), Type::BOOL, span)
    }

    /// The two sides with one type, if the operator can compare them.
    pub(crate) fn comparable(
        &mut self,
        operator: Operator,
        left: Expression,
        right: Expression,
    ) -> Option<Box<[Expression; 2]>> {
        if self.are_vague(&left, &right) {
            return None;
        }
        let (left_type, right_type) = operand_types(&left, &right);
        if is_number(left_type) && is_number(right_type) {
            let ty = left_type.max(right_type);
            return Some(Box::new([self.coerce(left, ty), self.coerce(right, ty)]));
        }
        let is_ordering = !matches!(operator, Operator::Equal | Operator::NotEqual);
        if (!is_ordering || left_type == Type::STRING) && self.unify(left_type, right_type, left.span.to(right.span)) {
            return Some(Box::new([left, right]));
        }
        let help = match (left_type, right_type) {
            (Type::ATOM, Type::STRING) | (Type::STRING, Type::ATOM) => Some("an atom is written `:name`"),
            (Type::INT, Type::STRING) | (Type::STRING, Type::INT) => {
                Some("`s[i]` is a byte, an int; compare it with `\"a\"[0]`")
            }
            _ if left_type == right_type => Some("only numbers and strings have an order"),
            _ => None,
        };
        self.report(self.wrong_operands(operator, &left, &right).maybe_help(help));
        None
    }

    fn wrong_operands(&self, operator: Operator, left: &Expression, right: &Expression) -> Diagnostic {
        let (left_name, right_name) = (self.types.name(left.ty), self.types.name(right.ty));
        let title = format!("`{}` does not work on `{left_name}` and `{right_name}`", operator.text());
        let error = Diagnostic::new(Code::TypeMismatch, title, left.span, format!("this is `{left_name}`"))
            .label(right.span, format!("this is `{right_name}`"));
        self.explain_value(self.explain_value(error, left), right)
    }
}

/// A side that never finishes, like `todo()`, goes along with the other.
fn operand_types(left: &Expression, right: &Expression) -> (Type, Type) {
    match (left.ty, right.ty) {
        (Type::NEVER, other) | (other, Type::NEVER) => (other, other),
        both => both,
    }
}
