//! Prefix and infix operators.

use chasm_syntax::tree::{self, ExpressionKind, Name, Operator};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::Type;
use chasm_types::arithmetic::{Binary, Unary};

use crate::Checker;
use crate::arguments::{Argument, Site};
use crate::conversions::{Expected, Origin, to_float};
use crate::statements::Want;
use crate::typed::{Expression, Kind};

fn is_number(ty: Type) -> bool {
    matches!(ty, Type::INT | Type::FLOAT)
}

impl<'a> Checker<'a> {
    /// `-a` or `~a`.
    pub(crate) fn prefix(&mut self, sign: &str, operand: &'a tree::Expression, span: Span) -> Expression {
        let operand = self.infer(operand);
        let (ty, negates) = (operand.ty, sign == "-");
        let kind = match (&operand.kind, ty) {
            (Kind::Scalar(value), Type::INT) => Kind::Scalar(if negates { value.wrapping_neg() } else { !value }),
            (Kind::Scalar(value), Type::FLOAT) if negates => Kind::Scalar(Unary::FloatNegate.apply(*value)),
            (_, Type::INT | Type::FLOAT) if negates => Kind::Negate(Box::new(operand)),
            (_, Type::INT) => Kind::Binary(Binary::Xor, Box::new([operand, Expression::int(-1, span)])),
            _ if self.is_vague(ty) => return Expression::error(span),
            _ => {
                return self.defined_operator(sign, vec![operand], span).unwrap_or_else(|operands| {
                    let name = self.types.name(ty);
                    let title = if negates {
                        format!("cannot negate `{name}`")
                    } else {
                        format!("`~` does not work on `{name}`")
                    };
                    let error =
                        Diagnostic::new(Code::TypeMismatch, title, operands[0].span, format!("this is `{name}`"));
                    self.fail(
                        self.explain_value(error.maybe_help((ty == Type::BOOL).then_some("write `not`")), &operands[0]),
                    )
                });
            }
        };
        Expression::new(kind, ty, span)
    }

    /// Calls the program's operator that takes these operands, or gives them back. Every file sees every operator.
    fn defined_operator(
        &mut self,
        sign: &str,
        operands: Vec<Expression>,
        span: Span,
    ) -> Result<Expression, Vec<Expression>> {
        let found = self.names.anywhere(sign).to_vec();
        let site = Site::new(
            Name { text: sign.into(), span },
            operands.into_iter().map(Argument::from).collect(),
            Want::Any,
            span,
        );
        if self.takes_all(&found, &site) {
            return Ok(self.call_function(&found, site));
        }
        Err(site.arguments.into_iter().map(|operand| self.evaluate(operand, Want::Any)).collect())
    }

    /// Whether the program defines `<` for an array's elements.
    pub(crate) fn has_own_order(&mut self, array: Type, span: Span) -> bool {
        let element = Expression::new(Kind::Error, self.types.key_and_value(array).1, span);
        let found = self.names.anywhere("<").to_vec();
        element.ty > Type::STRING && !self.is_vague(element.ty) && self.takes_first(&found, &element.into())
    }

    /// An operator can only be added for operands that have none yet.
    pub(crate) fn check_operator(&mut self, function: &tree::Function, parameters: &[Expected]) {
        let sign = function.name.text.as_str();
        let orders = ["<", "<=", ">", ">="].contains(&sign);
        let is_plain = |one: &tree::Parameter| one.reference.is_none() && one.default.is_none();
        let problem = match Vec::from_iter(parameters.iter().map(|parameter| parameter.ty))[..] {
            _ if sign.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') => return,
            _ if ["==", "!="].contains(&sign) => "every type has this already",
            ref all if all.len() != if sign == "~" { 1 } else { 2 } && (sign, all.len()) != ("-", 1) => {
                "it has another number of operands"
            }
            _ if !function.parameters.iter().all(is_plain) => "an operand is never a ref, and has no default",
            ref all if all.iter().all(|&ty| is_number(ty)) => "numbers have their own",
            [Type::STRING, Type::STRING] if orders || sign == "+" => "strings have their own",
            [a, b] if orders && a == b && self.types.is_plain_enum(a) => "plain enums have their own",
            _ => return,
        };
        self.report(Diagnostic::new(
            Code::DefinedTwice,
            format!("`{sign}` cannot be defined like this"),
            function.name.span,
            problem,
        ));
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
            Operator::Otherwise => self.otherwise(sides, want, span),
            Operator::Equal | Operator::NotEqual if self.is_nil(right) => self.compare_with_nil(operator, left, span),
            Operator::Equal | Operator::NotEqual if self.is_nil(left) => self.compare_with_nil(operator, right, span),
            Operator::Step => {
                let error =
                    Diagnostic::new(Code::TypeMismatch, "only a range takes a step", left.span, "this is not a range");
                self.fail(error.help("write `for i in 0..n by 2 do`"))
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
                // A function's name has to know which of its kind it is compared with.
                let is_function = self.types.as_function(left.ty).is_some() && operator.compares();
                let right =
                    if is_function { self.expression(right, Want::Type(left.ty.into())) } else { self.infer(right) };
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
            ExpressionKind::Apply(callee, rest) => {
                self.apply(callee, [value].into_iter().chain(rest).map(Argument::from).collect(), want, span)
            }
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
        let (on_ints, on_floats) = match operator {
            Operator::Add => (Binary::Add, Some(Binary::FloatAdd)),
            Operator::Subtract => (Binary::Subtract, Some(Binary::FloatSubtract)),
            Operator::Multiply => (Binary::Multiply, Some(Binary::FloatMultiply)),
            Operator::Divide => (Binary::Divide, Some(Binary::FloatDivide)),
            Operator::Remainder => (Binary::Remainder, Some(Binary::FloatRemainder)),
            Operator::BitAnd => (Binary::And, None),
            Operator::BitOr => (Binary::Or, None),
            Operator::BitXor => (Binary::Xor, None),
            Operator::ShiftLeft => (Binary::ShiftLeft, None),
            _ => (Binary::ShiftRight, None),
        };
        let suits =
            |side: &Expression, ty| is_number(ty) && (on_floats.is_some() || ty == Type::INT || self.can_narrow(side));
        if !suits(&left, left_type) || !suits(&right, right_type) {
            return self.defined_operator(operator.text(), vec![left, right], span).unwrap_or_else(|sides| {
                self.fail(self.wrong_operands(
                    operator,
                    &sides[0],
                    &sides[1],
                    arithmetic_help(operator, left_type, right_type),
                ))
            });
        }
        let has_float = left_type == Type::FLOAT || right_type == Type::FLOAT;
        let is_limited = || [&left, &right].iter().any(|side| self.origin(side) == Origin::Limited);
        let divides_as_float = operator == Operator::Divide && !has_float && is_limited();
        if divides_as_float {
            self.warn_of_float_division(span);
        }
        let (operation, ty, sides) = match on_floats.filter(|_| has_float || divides_as_float) {
            Some(operation) => (operation, Type::FLOAT, [left, right].map(float_operand)),
            None => (on_ints, Type::INT, [left, right].map(|side| self.coerce(side, Type::INT))),
        };
        Expression::new(Kind::Binary(operation, Box::new(sides)), ty, span)
    }

    /// With `<` defined, the other three follow from it.
    fn defined_order(
        &mut self,
        operator: Operator,
        sides: Vec<Expression>,
        span: Span,
    ) -> Result<Expression, Vec<Expression>> {
        let sides = match self.defined_operator(operator.text(), sides, span) {
            Err(sides) if operator != Operator::Less && !self.names.anywhere("<").is_empty() => sides,
            outcome => return outcome,
        };
        // The call evaluates them as they are written all the same.
        let is_swapped = matches!(operator, Operator::Greater | Operator::LessOrEqual);
        let arranged = |mut sides: Vec<Expression>| {
            sides.rotate_left(is_swapped.into());
            sides
        };
        let less = self.defined_operator("<", arranged(sides), span).map_err(arranged)?;
        Ok(if operator == Operator::Greater { less } else { self.coerce(less, Type::BOOL).wrap(Kind::Not, Type::BOOL) })
    }

    fn comparison(&mut self, operator: Operator, left: Expression, right: Expression, span: Span) -> Expression {
        let mut sides = vec![left, right];
        if !matches!(operator, Operator::Equal | Operator::NotEqual)
            && sides.iter().all(|side| !self.is_vague(side.ty))
            && sides.iter().any(|side| !is_number(side.ty))
        {
            sides = match self.defined_order(operator, sides, span) {
                Ok(call) => return call,
                Err(sides) => sides,
            };
        }
        let Ok([left, right]) = <[Expression; 2]>::try_from(sides) else { return Expression::error(span) };
        let sides = self.comparable(operator, left, right);
        Expression::new(sides.map_or(Kind::Error, |sides| Kind::Compare(operator, sides)), Type::BOOL, span)
    }

    /// The two sides with one type, if the operator can compare them.
    pub(crate) fn comparable(
        &mut self,
        operator: Operator,
        mut left: Expression,
        mut right: Expression,
    ) -> Option<Box<[Expression; 2]>> {
        if self.are_vague(&left, &right) {
            return None;
        }
        let is_ordering = !matches!(operator, Operator::Equal | Operator::NotEqual);
        if !is_ordering {
            right = self.made_like(right, &left);
            left = self.made_like(left, &right);
            [&left, &right].into_iter().for_each(|side| self.note_compared(side));
        }
        let (left_type, right_type) = operand_types(&left, &right);
        if is_number(left_type) && is_number(right_type) {
            let convert =
                |side: Expression| if left_type != right_type && side.ty == Type::INT { to_float(side) } else { side };
            return Some(Box::new([left, right].map(convert)));
        }
        let has_order = left_type == Type::STRING || self.types.is_plain_enum(left_type);
        if (!is_ordering || has_order) && self.unify(left_type, right_type, left.span.to(right.span)) {
            return Some(Box::new([left, right]));
        }
        let help = match (left_type, right_type) {
            (Type::ATOM, Type::STRING) | (Type::STRING, Type::ATOM) => Some("an atom is written `:name`"),
            (Type::INT, Type::STRING) | (Type::STRING, Type::INT) => {
                Some("`s[i]` is a byte, an int; compare it with `\"a\"[0]`")
            }
            _ if left_type == right_type => {
                Some("only numbers, strings and plain enums have an order, unless you define `<`")
            }
            _ => None,
        };
        self.report(self.wrong_operands(operator, &left, &right, help));
        None
    }

    /// A value can be compared with an optional, and an atom with a colour or a key.
    fn made_like(&mut self, value: Expression, other: &Expression) -> Expression {
        if value.ty == other.ty || (self.types.as_optional(other.ty).is_none() && value.ty != Type::ATOM) {
            return value;
        }
        let expected = self.expected_by(other);
        if self.conversions(&value, expected).is_some() { self.coerce(value, expected) } else { value }
    }

    fn wrong_operands(
        &self,
        operator: Operator,
        left: &Expression,
        right: &Expression,
        help: Option<&str>,
    ) -> Diagnostic {
        let (left_name, right_name) = (self.types.name(left.ty), self.types.name(right.ty));
        let title = format!("`{}` does not work on `{left_name}` and `{right_name}`", operator.text());
        let error = Diagnostic::new(Code::TypeMismatch, title, left.span, format!("this is `{left_name}`"))
            .label(right.span, format!("this is `{right_name}`"));
        self.explain_value(self.explain_value(error.maybe_help(help), left), right)
    }
}

fn arithmetic_help(operator: Operator, left: Type, right: Type) -> Option<&'static str> {
    Some(match operator {
        Operator::Add if left == Type::STRING || right == Type::STRING => {
            "put the value into the string: `\"text #{value}\"`"
        }
        Operator::BitAnd | Operator::BitOr if left == Type::BOOL => "for conditions, write `and` or `or`",
        Operator::BitXor if is_number(left) && is_number(right) => {
            "`^` is exclusive or; for a power, write `pow(a, b)`"
        }
        _ => return None,
    })
}

/// A literal int is not folded, so that a sum can still be seen to be whole.
fn float_operand(side: Expression) -> Expression {
    if side.ty == Type::INT { side.wrap(|int| Kind::Unary(Unary::ToFloat, int), Type::FLOAT) } else { side }
}

/// A side that never finishes, like `todo()`, goes along with the other.
fn operand_types(left: &Expression, right: &Expression) -> (Type, Type) {
    match (left.ty, right.ty) {
        (Type::NEVER, other) | (other, Type::NEVER) => (other, other),
        both => both,
    }
}
