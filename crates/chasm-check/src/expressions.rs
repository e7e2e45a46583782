//! The way into each kind of expression, and the simplest kinds.

use chasm_syntax::tree::{self, ExpressionKind, Name};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Routine, Specification, Type, TypeKind};

use crate::analysis::too_early;
use crate::conversions::to_float;
use crate::names::Qualifier;
use crate::statements::Want;
use crate::typed::{AttributeId, Expression, Kind};
use crate::{Checker, MAX_PROGRAM_VALUES};

impl<'a> Checker<'a> {
    /// `want` guides the check; it is `check` that enforces a type.
    pub(crate) fn expression(&mut self, expression: &'a tree::Expression, want: Want) -> Expression {
        let span = expression.span;
        let scalar = |slot, ty| Expression::new(Kind::Scalar(slot), ty, span);
        let mut checked = match &expression.kind {
            _ if self.globals.is_past_limit => Expression::error(span),
            ExpressionKind::Int(value) => Expression::int(*value, span),
            ExpressionKind::Float(value) => scalar(value.to_bits(), Type::FLOAT),
            ExpressionKind::Bool(value) => scalar((*value).into(), Type::BOOL),
            ExpressionKind::Atom(name) => self.atom(name, span),
            ExpressionKind::String(bytes) => Expression::new(Kind::String(bytes.clone()), Type::STRING, span),
            ExpressionKind::Interpolation(parts) => Expression::new(
                Kind::Concatenate(parts.iter().map(|part| self.infer(part)).collect()),
                Type::STRING,
                span,
            ),
            ExpressionKind::Variable(name) if self.is_cursor(name) => self.at_cursor(None, want, span),
            ExpressionKind::Formatted(hole) => self.formatted(&hole.0, &hole.1, span),
            ExpressionKind::Variable(name) => self.name(expression, name, want),
            ExpressionKind::Attribute(name) if let Some(id) = self.find_attribute(name) => self.attribute(id, span),
            ExpressionKind::Attribute(name) => self.unknown_attribute(name, span),
            ExpressionKind::Array(elements) => self.array(elements, want, span),
            ExpressionKind::Map(entries) => self.map(entries, want, span),
            ExpressionKind::Struct(ty, fields) => self.struct_literal(ty, fields, want, span),
            ExpressionKind::With(base, fields) => self.with(base, fields, span),
            ExpressionKind::Negate(operand) => self.prefix("-", operand, span),
            ExpressionKind::Complement(operand) => self.prefix("~", operand, span),
            ExpressionKind::Not(_) | ExpressionKind::Binary(tree::Operator::And | tree::Operator::Or, _) => {
                self.logic(expression)
            }
            ExpressionKind::Closure(closure) => self.closure(expression, closure, want),
            ExpressionKind::Apply(callee, arguments) => {
                self.apply(callee, arguments.iter().map(Into::into).collect(), want, span)
            }
            // The parser puts these only where they are taken apart.
            ExpressionKind::Named(named) | ExpressionKind::Bind(named) => self.expression(&named.1, want),
            ExpressionKind::Binary(operator, sides) => self.binary(*operator, sides, want, span),
            ExpressionKind::Field(owner, name) if self.is_cursor(&name.text) => self.at_cursor(Some(owner), want, span),
            ExpressionKind::Field(owner, name) => self.field(expression, owner, name, want),
            ExpressionKind::Index(parts) => self.index(&parts[0], &parts[1], span),
            ExpressionKind::Call(call) => self.call(call, None, want, span),
            ExpressionKind::If(branches, otherwise) => self.conditional(branches, otherwise.as_deref(), want, span),
            ExpressionKind::Match(subject, arms) => self.matching(subject, arms, want, span),
            ExpressionKind::Type(_) => {
                self.fail(Diagnostic::new(Code::TypeMismatch, "expected a value", span, "this is a type"))
            }
            ExpressionKind::Error => Expression::error(span),
        };
        checked.ty = self.resolve(checked.ty);
        if checked.ty > Type::INT_ARRAY && self.types.extent(checked.ty) > chasm_syntax::MAX_NESTING + 1 {
            return self.fail(crate::type_definitions::nested_too_deeply(span));
        }
        self.weigh(&checked);
        checked
    }

    /// Reports the expression that takes the program past its limit.
    fn weigh(&mut self, expression: &Expression) {
        let before = self.values;
        self.values += self.types.size(expression.ty).max(1);
        if (before..self.values).contains(&MAX_PROGRAM_VALUES) {
            let message = format!("here its expressions pass {MAX_PROGRAM_VALUES} values");
            let error = Diagnostic::new(Code::PastLimit, "this program is too large", expression.span, message);
            self.report(
                error.help("a struct counts once for each of its fields; keep much data in arrays, or in a file"),
            );
        }
    }

    /// A single value of whatever type it has.
    pub(crate) fn infer(&mut self, expression: &'a tree::Expression) -> Expression {
        let value = self.expression(expression, Want::Any);
        self.single(value)
    }

    pub(crate) fn single(&mut self, value: Expression) -> Expression {
        let error = |message| Diagnostic::new(Code::TypeMismatch, "expected one value", value.span, message);
        let error = match self.types.kind(value.ty) {
            TypeKind::Void => self.explain_value(error("this gives nothing"), &value),
            TypeKind::Tuple(_) => error("this gives several").help("take them apart first: `a, b = f()`"),
            _ => return value,
        };
        self.fail(error)
    }

    /// A name by itself: a variable, or else `nil` or a function.
    fn name(&mut self, whole: &'a tree::Expression, name: &str, want: Want) -> Expression {
        match self.scope.find(name) {
            Some(_) => self.read_variable(name, whole.span),
            None if let Some(old) = self.old_variable(name, whole.span) => old,
            None if name == "nil" => self.nil(want, whole.span),
            None => self.function_value(whole, want).unwrap_or_else(|| self.unknown_variable(name, whole.span)),
        }
    }

    pub(crate) fn read_variable(&mut self, name: &str, span: Span) -> Expression {
        let Some(id) = self.scope.find(name) else {
            return self.old_variable(name, span).unwrap_or_else(|| self.unknown_variable(name, span));
        };
        self.note(span, |this| this.variable_symbol(id));
        self.scope.note_use(id);
        let value = Expression::new(Kind::Local(id), self.resolve(self.scope.locals[id.index()].ty), span);
        if self.scope.present.contains(&id) { self.unwrapped(value) } else { value }
    }

    pub(crate) fn qualified_attribute(&mut self, qualifier: Qualifier, name: &Name) -> Expression {
        match self.latest_attribute(&name.text, |module| self.names.offers(qualifier, module)) {
            Some(id) => self.attribute(id, name.span),
            None => self.unknown_in_module(qualifier, name),
        }
    }

    fn attribute(&mut self, id: AttributeId, span: Span) -> Expression {
        self.note(span, |this| this.attribute_symbol(id));
        if let Some(initialising) = self.scope.body.initialising.filter(|&initialising| id >= initialising) {
            return self.fail(too_early(
                self.globals.attribute(id),
                self.globals.attribute(initialising),
                span,
                "used here",
            ));
        }
        self.scope.is_provisional |= !self.globals.attributes[id.index()].is_settled;
        Expression::new(Kind::Attribute(id), self.globals.attribute(id).ty, span)
    }

    /// A hole with a specification.
    fn formatted(&mut self, written: &'a tree::Expression, text: &Name, span: Span) -> Expression {
        let mut value = self.infer(written);
        let wrong = |message: String| {
            Diagnostic::new(Code::BadLiteral, format!("`:{}` cannot be used here", text.text), text.span, message)
                .help("some that can are `#{n:03}`, `#{n:x}`, `#{x:+.2}`, `#{s:>8}` and `#{s:*^8}`")
        };
        let Some(specification) = Specification::parse(&text.text) else {
            return self.fail(wrong("this is not `[[fill]align][+][#][0][width][.precision][x X o b e]`".into()));
        };
        let Specification { has_sign, has_prefix, pads_with_zeros, precision, style, .. } = specification;
        let (needs_int, needs_float) = (has_prefix || style.is_some_and(|style| style != 'e'), style == Some('e'));
        value = match value.ty {
            ty if self.is_vague(ty) => return Expression::error(span),
            Type::INT | Type::FLOAT if needs_int && precision.is_none() => self.coerce(value, Type::INT),
            Type::INT if !needs_int && !needs_float && precision.is_none() => value,
            Type::INT if !needs_int => to_float(value),
            Type::FLOAT if !needs_int => value,
            ty if needs_int || needs_float || has_sign || pads_with_zeros => {
                return self.fail(wrong(format!("this does not suit `{}`", self.types.name(ty))));
            }
            _ if self.types.as_optional(value.ty).is_some_and(|ty| matches!(ty, Type::INT | Type::FLOAT))
                && precision.is_some() =>
            {
                return self.fail(self.explain_value(wrong("this needs a number".into()), &value));
            }
            _ => value.wrap(|value| Kind::Concatenate(vec![*value]), Type::STRING),
        };
        let (ty, numbers) = (value.ty, specification.to_slots().map(|slot| Expression::int(slot as i64, span)));
        Expression::new(
            Kind::Routine(Routine::FormatAs, ty, [value].into_iter().chain(numbers).collect()),
            Type::STRING,
            span,
        )
    }
}
