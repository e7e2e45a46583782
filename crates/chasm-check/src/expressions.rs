//! Names, fields, indexing and `if`.

use chasm_syntax::tree::{self, Block, ExpressionKind, Name};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Role, Type, TypeKind};

use crate::inference::{Expected, Part};
use crate::spelling::listed;
use crate::statements::Want;
use crate::typed::{Expression, Kind};
use crate::{Checker, MAX_PROGRAM_VALUES};

impl<'a> Checker<'a> {
    /// `want` guides the check; it is `check` that enforces a type.
    pub(crate) fn expression(&mut self, expression: &'a tree::Expression, want: Want) -> Expression {
        let span = expression.span;
        let scalar = |slot, ty| Expression::new(Kind::Scalar(slot), ty, span);
        let mut checked = match &expression.kind {
            ExpressionKind::Int(value) => Expression::int(*value, span),
            ExpressionKind::Float(value) => scalar(value.to_bits(), Type::FLOAT),
            ExpressionKind::Bool(value) => scalar((*value).into(), Type::BOOL),
            ExpressionKind::Atom(name) => scalar(self.types.atom(name) as u64, Type::ATOM),
            ExpressionKind::String(bytes) => Expression::new(Kind::String(bytes.clone()), Type::STRING, span),
            ExpressionKind::Interpolation(parts) => Expression::new(
                Kind::Concatenate(parts.iter().map(|part| self.infer(part)).collect()),
                Type::STRING,
                span,
            ),
            ExpressionKind::Variable(name) if self.is_cursor(name) => self.at_cursor(None, want, span),
            ExpressionKind::Variable(name) => self.read_variable(name, span),
            ExpressionKind::Attribute(name) => self.attribute(name, span),
            ExpressionKind::Array(elements) => self.array(elements, want, span),
            ExpressionKind::Struct(name, fields) => self.struct_literal(name, fields, span),
            ExpressionKind::With(base, fields) => self.with(base, fields, span),
            ExpressionKind::Negate(operand) => self.negate(operand, span),
            ExpressionKind::Not(operand) => {
                Expression::new(Kind::Not(Box::new(self.check(operand, Type::BOOL))), Type::BOOL, span)
            }
            ExpressionKind::Binary(operator, sides) => self.binary(*operator, sides, want, span),
            ExpressionKind::Field(owner, name) if self.is_cursor(&name.text) => self.at_cursor(Some(owner), want, span),
            ExpressionKind::Field(owner, name) => self.field(owner, name, span),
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
        let mut levels = std::iter::successors(Some(checked.ty), |&ty| {
            Some(self.types.key_and_value(ty).1).filter(|&inner| inner != Type::VOID)
        });
        if levels.nth(chasm_syntax::MAX_NESTING + 1).is_some() {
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

    pub(crate) fn read_variable(&mut self, name: &str, span: Span) -> Expression {
        let Some(id) = self.scope.find(name) else {
            return self.old_variable(name, span).unwrap_or_else(|| self.unknown_variable(name, span));
        };
        self.note(span, |this| this.variable_symbol(id));
        let local = self.scope.local(id);
        (local.unread, local.is_used) = (None, true);
        let ty = local.ty;
        Expression::new(Kind::Local(id), self.resolve(ty), span)
    }

    fn attribute(&mut self, name: &str, span: Span) -> Expression {
        let Some(id) = self.find_attribute(name) else { return self.unknown_attribute(name, span) };
        self.note(span, |this| this.attribute_symbol(id));
        if let Some(initialising) = self.scope.initialising.filter(|&initialising| id >= initialising) {
            return self.fail(self.too_early(id, initialising, span, "used here"));
        }
        self.scope.is_provisional |= !self.globals.attributes[id.index()].is_settled;
        if self.scope.uses.last_attribute.is_none_or(|(last, _)| id > last) {
            self.scope.uses.last_attribute = Some((id, span));
        }
        Expression::new(Kind::Attribute(id), self.globals.attribute(id).ty, span)
    }

    /// The enum that an expression names, unless a variable hides it.
    pub(crate) fn named_enum(&mut self, expression: &tree::Expression) -> Option<Type> {
        let ExpressionKind::Variable(name) = &expression.kind else { return None };
        let ty = self.scope.find(name).is_none().then(|| self.find_type(name))??;
        self.types.as_enum(ty)?;
        self.note(expression.span, |this| this.type_symbol(name, ty));
        Some(ty)
    }

    fn field(&mut self, owner: &'a tree::Expression, name: &'a Name, span: Span) -> Expression {
        if let Some(ty) = self.named_enum(owner) {
            return self.variant(ty, name, &[], span);
        }
        let owner = self.infer(owner);
        if let Some(definition) = self.types.as_struct(owner.ty)
            && let Some(position) = self.member(owner.ty, &name.text)
        {
            let chasm_types::Field { offset, ty, .. } = definition.fields[position];
            self.note(name.span, |this| this.member_symbol(owner.ty, position));
            return Expression::new(Kind::Field(Box::new(owner), offset), ty, span);
        }
        if self.is_vague(owner.ty) {
            return Expression::error(span);
        }
        let is_method = self.has_method(owner.ty, &name.text);
        if self.is_property(owner.ty, &name.text) {
            return self.method(owner, name, &[], span);
        }
        let error = self.explain_value(self.unknown_member(owner.ty, name), &owner);
        let is_method = is_method || self.find_callable(self.scope.module, &name.text).is_some();
        self.fail_unknown(
            &name.text,
            error.maybe_help(is_method.then(|| format!("to call it, write `.{}(...)`", name.text))),
        )
    }

    /// For a field that a type lacks, or a variant.
    pub(crate) fn unknown_member(&self, ty: Type, name: &Name) -> Diagnostic {
        let (noun, known): (&str, Vec<&str>) = match *self.types.kind(ty) {
            TypeKind::Struct(index) => {
                ("field", self.types.structs[index].fields.iter().map(|field| &*field.name).collect())
            }
            TypeKind::Enum(index) => {
                ("variant", self.types.enums[index].variants.iter().map(|variant| &*variant.name).collect())
            }
            _ => ("field", self.method_names(ty).into_iter().filter(|name| self.is_property(ty, name)).collect()),
        };
        let title = format!("`{}` has no {noun} `{}`", self.types.name(ty), name.text);
        let error = Diagnostic::new(Code::UnknownField, title, name.span, format!("unknown {noun}"));
        let all = (!known.is_empty()).then(|| format!("it has {}", listed(known.iter().copied())).into());
        let error = error.maybe_help(self.suggest(&name.text, known.iter().copied()).or(all));
        self.definition_span(ty).into_iter().fold(error, |error, span| error.label(span, "defined here"))
    }

    fn index(&mut self, owner: &'a tree::Expression, index: &'a tree::Expression, span: Span) -> Expression {
        let owner = self.infer(owner);
        match self.types.kind(owner.ty) {
            TypeKind::Array(_) | TypeKind::Map(..) => self.element(owner, index, span),
            TypeKind::String if let Some(byte) = self.builtin_for(Role::TextByte) => {
                let arguments = vec![owner, self.check(index, Type::INT)];
                self.call_chosen(byte, arguments, span)
            }
            _ => {
                self.infer(index);
                if self.is_vague(owner.ty) {
                    return Expression::error(span);
                }
                let name = self.types.name(owner.ty);
                let error = Diagnostic::new(
                    Code::TypeMismatch,
                    format!("cannot index `{name}`"),
                    owner.span,
                    format!("this is `{name}`"),
                );
                self.fail(error.help("only arrays, maps and strings take `[...]`"))
            }
        }
    }

    /// `container[index]`, for an array or a map.
    pub(crate) fn element(&mut self, container: Expression, index: &'a tree::Expression, span: Span) -> Expression {
        match *self.types.kind(container.ty) {
            TypeKind::Map(key, value) => {
                let (key, zero) =
                    (self.check(index, self.expected_inside(&container, Part::Key, key)), self.zero(value, span));
                Expression::new(Kind::Entry(Box::new([container, key, zero])), value, span)
            }
            TypeKind::Array(element) => {
                let index = self.check(index, Type::INT);
                Expression::new(Kind::Element(Box::new([container, index])), element, span)
            }
            _ => Expression::error(span),
        }
    }

    fn conditional(
        &mut self,
        branches: &'a [(tree::Expression, Block)],
        otherwise: Option<&'a Block>,
        want: Want,
        span: Span,
    ) -> Expression {
        let keyword = Span { end: span.start + 2, ..span };
        let arm_want = if otherwise.is_some() { want } else { Want::Nothing };
        let check = |(condition, body): &'a (_, Block)| {
            (self.check(condition, Type::BOOL), self.block(body, arm_want, keyword))
        };
        let (conditions, mut bodies): (Vec<_>, Vec<_>) = branches.iter().map(check).unzip();
        let Some(otherwise) = otherwise else {
            if matches!(want, Want::Nothing) {
                return Expression::new(Kind::If(conditions.into_iter().zip(bodies).collect(), None), Type::VOID, span);
            }
            let error = Diagnostic::new(
                Code::TypeMismatch,
                "an `if` without `else` is not a value",
                keyword,
                "this may give nothing",
            );
            return self.fail(error.help("add an `else`"));
        };
        bodies.push(self.block(otherwise, want, keyword));
        let (ty, mut bodies) = self.join(bodies, want);
        let otherwise = bodies.pop().map(Box::new);
        Expression::new(Kind::If(conditions.into_iter().zip(bodies).collect(), otherwise), ty, span)
    }

    /// The one type of several alternatives, and each fitted to it. Ints among floats become floats.
    pub(crate) fn join(&mut self, values: Vec<Expression>, want: Want) -> (Type, Vec<Expression>) {
        let finishing = || values.iter().filter(|value| value.ty != Type::NEVER);
        let Some(first) = finishing().find(|value| !self.is_vague(value.ty)).or(finishing().next()) else {
            return (Type::NEVER, values);
        };
        let expected = match want {
            Want::Nothing => return (Type::VOID, values),
            Want::Type(expected) => expected,
            Want::Any if first.ty == Type::INT && finishing().any(|value| value.ty == Type::FLOAT) => {
                Type::FLOAT.into()
            }
            Want::Any => Expected::because(first.ty, first.span, "the first one decides the type"),
        };
        let fitted = values.into_iter().map(|value| self.coerce(value, expected)).collect();
        (expected.ty, fitted)
    }
}
