//! Making arrays, structs and variants, and each type's zero.

use chasm_syntax::tree::{self, ExpressionKind, Name};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Routine, Type, TypeKind};

use crate::Checker;
use crate::inference::Expected;
use crate::statements::Want;
use crate::typed::{Expression, Kind};

impl<'a> Checker<'a> {
    /// The element type that the context asks for.
    pub(crate) fn wanted_element(&mut self, want: Want) -> Option<Expected> {
        let Want::Type(expected) = want else { return None };
        let wanted = self.resolve(expected.ty);
        let TypeKind::Array(ty) = *self.types.kind(wanted) else { return None };
        (!self.is_vague(ty)).then_some(Expected { ty, ..expected })
    }

    pub(crate) fn array(&mut self, elements: &'a [tree::Expression], want: Want, span: Span) -> Expression {
        let (element, elements) = match self.wanted_element(want) {
            Some(expected) => (expected.ty, elements.iter().map(|element| self.check(element, expected)).collect()),
            None if elements.is_empty() => (self.variable(span, 0), Vec::new()),
            None => {
                let elements = elements.iter().map(|element| self.infer(element)).collect();
                self.join(elements, Want::Any)
            }
        };
        Expression::new(Kind::Array(elements), self.array_of(element), span)
    }

    pub(crate) fn tuple(&mut self, parts: Vec<Expression>, span: Span) -> Expression {
        let types: Vec<Type> = parts.iter().map(|part| part.ty).collect();
        let parts = self.types.first_slots(types.iter().copied()).into_iter().zip(parts).collect();
        Expression::new(Kind::Record(None, parts), self.types.intern(TypeKind::Tuple(types)), span)
    }

    pub(crate) fn struct_literal(
        &mut self,
        name: &Name,
        fields: &'a [(Name, tree::Expression)],
        span: Span,
    ) -> Expression {
        let ty = self.named_type(&name.text, name.span);
        self.record(None, ty, name.span, fields, span)
    }

    pub(crate) fn with(
        &mut self,
        base: &'a tree::Expression,
        fields: &'a [(Name, tree::Expression)],
        span: Span,
    ) -> Expression {
        let base = self.infer(base);
        let (ty, base_span) = (base.ty, base.span);
        self.record(Some(Box::new(base)), ty, base_span, fields, span)
    }

    fn record(
        &mut self,
        base: Option<Box<Expression>>,
        ty: Type,
        type_span: Span,
        fields: &'a [(Name, tree::Expression)],
        span: Span,
    ) -> Expression {
        let TypeKind::Struct(index) = *self.types.kind(ty) else {
            fields.iter().for_each(|field| _ = self.check(&field.1, Type::UNKNOWN));
            if self.is_vague(ty) {
                return Expression::error(span);
            }
            let title = format!("`{}` is not a struct", self.types.name(ty));
            return self.fail(Diagnostic::new(Code::TypeMismatch, title, type_span, "it has no fields to set"));
        };
        let declared = self.definitions.structs.get(&index).map(|source| &source.tree.fields);
        let mut given: Vec<Option<Span>> = vec![None; self.types.structs[index].fields.len()];
        let mut parts = Vec::new();
        for (name, value) in fields {
            let Some(position) = self.member(ty, &name.text) else {
                if self.is_cursor(&name.text) {
                    self.at_field_cursor(ty, fields);
                }
                self.fail_unknown(&name.text, self.unknown_member(ty, name));
                self.check(value, Type::UNKNOWN);
                continue;
            };
            self.note(name.span, |this| this.member_symbol(ty, position));
            self.check_unique(name, *given[position].get_or_insert(name.span));
            let field = &self.types.structs[index].fields[position];
            let cause = declared.map(|fields| (fields[position].ty.span, "the field's type"));
            let (offset, expected) = (field.offset, Expected { cause, ..field.ty.into() });
            parts.push((offset, self.check(value, expected)));
        }
        if base.is_none() {
            parts.extend(
                (0..given.len())
                    .filter(|&position| given[position].is_none())
                    .map(|position| self.field_default(index, position, span)),
            );
        }
        Expression::new(Kind::Record(base, parts), ty, span)
    }

    /// The offset and the value of a field that was left out.
    pub(crate) fn field_default(&mut self, index: usize, position: usize, span: Span) -> (usize, Expression) {
        let field = &self.types.structs[index].fields[position];
        let (offset, ty) = (field.offset, field.ty);
        let Some(source) = self.definitions.structs.get(&index) else { return (offset, self.zero(ty, span)) };
        let value = match (&source.tree.fields[position].default, source.defaults[position]) {
            (
                Some(
                    literal @ tree::Expression {
                        kind: ExpressionKind::Int(_) | ExpressionKind::Float(_) | ExpressionKind::Bool(_),
                        ..
                    },
                ),
                _,
            ) => self.check(literal, ty),
            (_, Some(function)) => {
                self.scope.uses.calls.push((function, span));
                Expression::new(Kind::Call(function, Vec::new()), ty, span)
            }
            _ => self.zero(ty, span),
        };
        (offset, value)
    }

    pub(crate) fn zero(&mut self, ty: Type, span: Span) -> Expression {
        let kind = match *self.types.kind(ty) {
            TypeKind::String => Kind::String(Vec::new()),
            TypeKind::Builder | TypeKind::Object(_) => Kind::Routine(Routine::New, ty, Vec::new()),
            TypeKind::Array(_) => Kind::Array(Vec::new()),
            TypeKind::Map(..) => Kind::Routine(Routine::MapNew, ty, vec![Expression::int(0, span)]),
            TypeKind::Struct(_) | TypeKind::Enum(_) if self.types.size(ty) == 0 => Kind::Record(None, Vec::new()),
            TypeKind::Struct(index) => {
                let count = self.types.structs[index].fields.len();
                Kind::Record(None, (0..count).map(|position| self.field_default(index, position, span)).collect())
            }
            TypeKind::Enum(index) => {
                let payload = self.types.enums[index].variants[0].payload.clone();
                Kind::Variant(0, payload.into_iter().map(|part| self.zero(part, span)).collect())
            }
            _ => Kind::Scalar(0),
        };
        Expression::new(kind, ty, span)
    }

    pub(crate) fn variant(
        &mut self,
        ty: Type,
        name: &'a Name,
        arguments: &[&'a tree::Expression],
        span: Span,
    ) -> Expression {
        let (TypeKind::Enum(index), Some(position)) = (self.types.kind(ty).clone(), self.member(ty, &name.text)) else {
            self.check_in_vain(arguments);
            return self.fail_unknown(&name.text, self.unknown_member(ty, name));
        };
        self.note(name.span, |this| this.member_symbol(ty, position));
        let (declared, written) = &self.definitions.enums[&index].variants[position];
        let types = self.types.enums[index].variants[position].payload.iter();
        let payload: Vec<Expected> = types
            .zip(written)
            .map(|(&ty, written)| Expected::because(ty, written.span, "the payload's type"))
            .collect();
        match self.arguments(name, None, arguments, &payload, Some(declared.span)) {
            Some(payload) => Expression::new(Kind::Variant(position, payload), ty, span),
            None => Expression::new(Kind::Error, ty, span),
        }
    }
}
