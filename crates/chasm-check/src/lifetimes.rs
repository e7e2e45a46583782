//! E008: an attribute cannot be assigned something that lives shorter than it does.

use chasm_syntax::tree::Lifetime;
use chasm_syntax::{Code, Diagnostic, Help, Remedy, Span};
use chasm_types::{Routine, Type, TypeKind};

use crate::Checker;
use crate::typed::{AttributeId, Expression, Kind, Method, Provenance};

/// How long a value lives, and the place that says so.
#[derive(Clone, Copy)]
pub struct Life {
    pub lifetime: Lifetime,
    pub cause: Span,
}

impl Checker<'_> {
    pub(crate) fn check_lifetime(&mut self, id: AttributeId, value: &Expression) {
        let attribute = self.globals.attribute(id);
        let Some(life) = self.life(value).filter(|life| life.lifetime < attribute.lifetime) else { return };
        let (short, long) = (life.lifetime.name(), attribute.lifetime.name());
        let title = format!("a {short} value cannot be kept in the {long} attribute `{}`", attribute.name);
        let mut error = Diagnostic::new(Code::Lifetime, title, value.span, format!("this has {short} lifetime"));
        if !value.span.contains(life.cause) {
            error = error.label(life.cause, format!("{short} lifetime comes from here"));
        }
        let copy = if attribute.lifetime == Lifetime::Script { "copy_to_script" } else { "persist_copy" };
        let help = Help::new(format!("copy it: `{copy}(...)`"), Remedy::Call(copy));
        self.report(error.label(attribute.span, format!("this has {long} lifetime")).help(help));
    }

    pub(crate) fn life_of_parameter(&self, ty: Type, cause: Span) -> Option<Life> {
        matches!(self.types.kind(ty), TypeKind::Array(_) | TypeKind::Map(..))
            .then_some(Life { lifetime: Lifetime::Frame, cause })
    }

    /// `None` if no part of the value counts, so that it fits anywhere.
    pub(crate) fn life(&self, value: &Expression) -> Option<Life> {
        let forever = Some(Life { lifetime: Lifetime::Persistent, cause: value.span });
        let of_field = |owner: &Expression| {
            let is_parameter = matches!(owner.kind, Kind::Local(id) if self.scope.locals[id.index()].provenance == Provenance::Parameter);
            let life = self.life(owner);
            if is_parameter || life.is_some_and(|life| life.lifetime == Lifetime::Frame) { forever } else { life }
        };
        let held = self.types.as_optional(value.ty).unwrap_or(value.ty);
        match &value.kind {
            _ if matches!(self.types.kind(held), TypeKind::Instance(..) | TypeKind::Function(..)) => None,
            Kind::Scalar(_) | Kind::String(_) | Kind::Array(_) | Kind::Record(None, _) | Kind::Error => forever,
            Kind::Variant(_, payload) if payload.is_empty() => forever,
            Kind::Routine(Routine::ArrayNew | Routine::ArrayFilled | Routine::MapNew | Routine::FinishLoading, ..) => {
                forever
            }
            Kind::Copy(lifetime, _) => Some(Life { lifetime: *lifetime, cause: value.span }),
            Kind::Local(id) => self.scope.locals[id.index()].life,
            Kind::Attribute(id) => {
                let attribute = self.globals.attribute(*id);
                Some(Life { lifetime: attribute.lifetime, cause: attribute.span })
            }
            Kind::Field(owner, _) => of_field(owner),
            Kind::Method(Method::Length, owner)
            | Kind::Routine(Routine::ArrayCapacity | Routine::MapCount, _, owner) => of_field(&owner[0]),
            Kind::Negate(inner) | Kind::Unary(_, inner) | Kind::Not(inner) => self.life(inner),
            Kind::Element(sides)
            | Kind::Binary(_, sides)
            | Kind::Compare(_, sides)
            | Kind::And(sides)
            | Kind::Or(sides) => self.longest(sides.iter()),
            Kind::Entry(parts) => self.longest(parts[..2].iter()),
            Kind::Record(Some(base), parts) => self.longest(parts.iter().map(|part| &part.1).chain([&**base])),
            Kind::Variant(_, parts)
            | Kind::Concatenate(parts)
            | Kind::Call(_, parts)
            | Kind::Builtin(_, parts)
            | Kind::Routine(_, _, parts)
            | Kind::Method(_, parts) => self.longest(parts.iter()),
            Kind::Block(statements) => self.life(statements.last()?),
            Kind::If(branches, otherwise) => self
                .longest(branches.iter().flat_map(|(condition, body)| [condition, body]).chain(otherwise.as_deref())),
            Kind::Match(matching) => self.longest(matching.arms.iter().map(|arm| &arm.body).chain([&matching.subject])),
            _ => None,
        }
    }

    fn longest<'e>(&self, parts: impl Iterator<Item = &'e Expression>) -> Option<Life> {
        parts.filter_map(|part| self.life(part)).max_by_key(|life| life.lifetime)
    }
}
