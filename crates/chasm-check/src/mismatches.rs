//! Explaining a value of the wrong type: what fixed each of the two types, and how to convert.

use chasm_syntax::{Diagnostic, Span};
use chasm_types::{Type, TypeKind};

use crate::Checker;
use crate::declarations::Source;
use crate::inference::{Expected, Part};
use crate::typed::{Expression, Kind};

const GOT_TYPE: &str = "it got its type here";

impl Checker<'_> {
    pub(crate) fn mismatch(&self, found: Type, span: Span, expected: Expected) -> Diagnostic {
        let (wanted_name, found_name) = (self.types.name(expected.ty), self.types.name(found));
        let (title, message) = match found {
            Type::VOID => (format!("expected `{wanted_name}`, but this has no result"), "this gives nothing".into()),
            _ => (format!("expected `{wanted_name}`, found `{found_name}`"), format!("this is `{found_name}`")),
        };
        let is_inferred = expected.first_use.is_some() || expected.cause.is_some_and(|cause| cause.1 == GOT_TYPE);
        let help = match (found, expected.ty) {
            (Type::FLOAT, Type::INT) if is_inferred => {
                Some("start from a float, such as `0.0` for `0`, or convert this with `to_int(...)`")
            }
            _ if wanted_name == found_name => {
                Some("one is built in and the other is the program's own; rename that one")
            }
            _ if expected.first_use.is_some() => Some("a container holds one type; for a mixture, define an enum"),
            (Type::FLOAT, Type::INT) => Some("convert it with `to_int(...)`"),
            (Type::VOID, _) => None,
            (Type::INT | Type::FLOAT, Type::BOOL) => Some("compare it, as in `x != 0`"),
            (Type::STRING, Type::BOOL) => Some("compare it, as in `s != \"\"`"),
            (Type::BOOL, Type::INT) => Some("`to_int(...)` gives 1 or 0"),
            (Type::STRING, Type::INT) => Some("`str_to_int(...)` reads a number, and `s[0]` is the first byte"),
            (Type::STRING, Type::FLOAT) => Some("`str_to_float(...)` reads a number"),
            (Type::STRING, Type::ATOM) => Some("an atom is written `:name`"),
            (Type::ATOM, Type::INT) => Some("`color(...)` and `key_code(...)` give the int for a colour or key atom"),
            (_, Type::STRING) => Some("put it in a string: `\"#{...}\"`"),
            _ => None,
        };
        let error = Diagnostic::new(expected.code, title, span, message).maybe_help(help);
        match (expected.first_use, expected.cause) {
            (Some(first_use), _) => error.label(first_use, format!("this first use made it `{wanted_name}`")),
            (None, Some((cause, reason))) => error.label(cause, reason),
            (None, None) => error,
        }
    }

    /// Adds where a value got its type, if that is far from obvious.
    pub(crate) fn explain_value(&self, error: Diagnostic, value: &Expression) -> Diagnostic {
        if let Kind::Call(id, _) = value.kind
            && let Source::Function(function) = self.globals.units[id.index()].source
            && value.ty == Type::VOID
        {
            let help = format!("give it a result type: `def {}(...) :: int do`", function.name.text);
            return error.label(function.name.span, "defined without a result").help(help);
        }
        match self.learnt_at(value, Part::Value) {
            Some(first_use) if error.labels.iter().all(|label| label.span != first_use) => {
                error.label(first_use, "this first use fixed what the container holds")
            }
            _ => error,
        }
    }

    /// The use that fixed a part of the container which this value is, or is taken from.
    fn learnt_at(&self, value: &Expression, part: Part) -> Option<Span> {
        let creation = match &value.kind {
            Kind::Local(id) => self.scope.locals[id.index()].first_value?,
            Kind::Attribute(id) => self.globals.attribute(*id).first_value,
            Kind::Element(parts) => return self.learnt_at(&parts[0], Part::Value),
            Kind::Entry(parts) => return self.learnt_at(&parts[0], Part::Value),
            _ => return None,
        };
        self.first_use(creation, part)
    }

    /// The type of a place, with the declaration that fixed it.
    pub(crate) fn expected_by(&self, place: &Expression) -> Expected {
        let (span, reason) = match &place.kind {
            Kind::Local(id) => (self.scope.locals[id.index()].span, GOT_TYPE),
            Kind::Attribute(id) => (self.globals.attributes[id.index()].settled.span, GOT_TYPE),
            Kind::Element(parts) => return self.expected_inside(&parts[0], Part::Value, place.ty),
            Kind::Entry(parts) => return self.expected_inside(&parts[0], Part::Value, place.ty),
            Kind::Field(owner, offset) => {
                let TypeKind::Struct(index) = *self.types.kind(owner.ty) else { return place.ty.into() };
                let position = self.types.structs[index].fields.iter().rposition(|field| field.offset == *offset);
                let Some(source) = self.definitions.structs.get(&index) else { return place.ty.into() };
                (source.tree.fields[position.unwrap_or(0)].ty.span, "the field's type")
            }
            _ => return place.ty.into(),
        };
        Expected { first_use: self.learnt_at(place, Part::Value), ..Expected::because(place.ty, span, reason) }
    }

    /// The type of a container's keys or values.
    pub(crate) fn expected_inside(&self, container: &Expression, part: Part, ty: Type) -> Expected {
        let declared = self.expected_by(container).cause.map(|(span, _)| (span, "the container is declared here"));
        Expected { cause: declared, first_use: self.learnt_at(container, part), ..ty.into() }
    }
}
