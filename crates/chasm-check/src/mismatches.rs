//! Explaining a value of the wrong type: what fixed each of the two types, and how to convert.

use chasm_syntax::{Diagnostic, Span};
use chasm_types::Type;

use crate::Checker;
use crate::conversions::Expected;
use crate::inference::Part;
use crate::typed::{Expression, Kind};

const GOT_TYPE: &str = "it got its type here";
pub const TEST_IT_FIRST: &str =
    "it may be `nil`; test it with `if x = value do`, or give a default with `value ?? other`";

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
            _ if wanted_name == found_name => Some("these are two types of one name, from different modules"),
            _ if expected.first_use.is_some() => Some("a container holds one type; for a mixture, define an enum"),
            (Type::FLOAT, Type::INT) => Some("convert it with `to_int(...)`"),
            (Type::VOID, _) => None,
            (_, Type::BOOL) if self.types.as_optional(found).is_some() => {
                Some("compare it, as in `x != nil`; for a default, write `x ?? other`")
            }
            (Type::INT | Type::FLOAT, Type::BOOL) => Some("compare it, as in `x != 0`"),
            (Type::STRING, Type::BOOL) => Some("compare it, as in `s != \"\"`"),
            (Type::BOOL, Type::INT) => Some("`to_int(...)` gives 1 or 0"),
            (Type::STRING, Type::INT) => Some("`str_to_int(...)` reads a number, and `s[0]` is the first byte"),
            (Type::STRING, Type::FLOAT) => Some("`str_to_float(...)` reads a number"),
            (Type::STRING, Type::ATOM) => Some("an atom is written `:name`"),
            (Type::ATOM, Type::INT) => {
                Some("declare it as `colour` or `key`, or convert this with `color(...)` or `key_code(...)`")
            }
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

    /// Whether it is an optional that has not been tested, or a function that has not been called.
    pub(crate) fn needs_explaining(&self, value: &Expression) -> bool {
        self.types.as_optional(value.ty).is_some() || self.uncalled(value).is_some()
    }

    fn uncalled(&self, value: &Expression) -> Option<&str> {
        let Kind::Closure(position) = value.kind else { return None };
        self.scope.closures[position].1.function.as_ref().map(|_| self.text(value.span))
    }

    /// Adds where a value got its type, if that is far from obvious.
    pub(crate) fn explain_value(&self, error: Diagnostic, value: &Expression) -> Diagnostic {
        if let Some(name) = self.uncalled(value).filter(|_| !error.title.starts_with("expected `fn")) {
            return error.help(format!("`{name}` is a function; call it: `{name}(...)`"));
        }
        if self.types.as_optional(value.ty).is_some()
            && !["expected `?", "expected `bool"].iter().any(|one| error.title.starts_with(one))
        {
            let is_named =
                matches!(value.kind, Kind::Attribute(_) | Kind::Field(..) | Kind::Element(_) | Kind::Entry(_));
            if let Kind::Local(id) = value.kind
                && let Some(assignment) = self.scope.locals[id.index()].reassigned
            {
                return error.label(assignment, "no test from before this holds after it").help(TEST_IT_FIRST);
            }
            return error.help(match self.text(value.span) {
                text if is_named && text.len() <= 40 => format!(
                    "it may be `nil`, and a test narrows only a variable: write `if x = {text} do`, or `{text} ?? other`"
                ),
                _ => TEST_IT_FIRST.into(),
            });
        }
        if let Kind::Call(id, _) = value.kind
            && let Some(function) = self.globals.units[id.index()].function()
            && value.ty == Type::VOID
        {
            if self.modules[function.name.span.file.0 as usize].is_standard {
                return error.help(format!("`{}` gives nothing; call it as a statement", function.name.text));
            }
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
        let (unit, creation) = match &value.kind {
            Kind::Local(id) => (self.scope.unit, self.scope.locals[id.index()].first_value?),
            Kind::Attribute(id) => (self.globals.attribute(*id).initialiser?, self.globals.attribute(*id).first_value),
            Kind::Element(parts) => return self.learnt_at(&parts[0], Part::Value),
            Kind::Entry(parts) => return self.learnt_at(&parts[0], Part::Value),
            _ => return None,
        };
        self.first_use(unit, creation, part)
    }

    /// The type of a place, with the declaration that fixed it.
    pub(crate) fn expected_by(&self, place: &Expression) -> Expected {
        let (span, atoms) = match &place.kind {
            Kind::Local(id) => (self.scope.locals[id.index()].span, self.scope.locals[id.index()].atoms),
            Kind::Attribute(id) => (self.globals.attribute(*id).span, self.globals.attribute(*id).atoms),
            _ if let Some(&atoms) = self.argument_atoms.get(&place.span) => {
                return Expected::from(place.ty).or_atoms(Some(atoms));
            }
            Kind::Call(id, arguments) => {
                let unit = &self.globals.units[id.index()];
                let first = arguments.first().filter(|_| !unit.type_arguments.is_empty());
                let atoms = unit.result.atoms.or_else(|| self.expected_by(first?).atoms);
                return Expected { atoms, ..place.ty.into() };
            }
            Kind::Instance(inner) | Kind::Reference { place: inner, .. } => {
                return Expected::from(place.ty).or_atoms(self.expected_by(inner).atoms);
            }
            Kind::Element(parts) => return self.expected_inside(&parts[0], Part::Value, place.ty),
            Kind::Entry(parts) => return self.expected_inside(&parts[0], Part::Value, place.ty),
            Kind::Field(owner, offset) => {
                let fields = self
                    .types
                    .as_struct(owner.ty)
                    .into_iter()
                    .flat_map(|definition| definition.fields.iter().enumerate());
                let declared = match fields.rev().find(|(_, field)| field.offset == *offset) {
                    Some((position, _)) => match self.expected_of_field(owner.ty, position) {
                        declared if self.type_parts(owner.ty).is_empty() => declared,
                        declared => declared.or_atoms(self.expected_by(owner).atoms),
                    },
                    None => self.expected_by(owner),
                };
                return Expected { ty: place.ty, ..declared };
            }
            _ => return place.ty.into(),
        };
        Expected { first_use: self.learnt_at(place, Part::Value), atoms, ..Expected::because(place.ty, span, GOT_TYPE) }
    }

    /// The type of a container's keys or values.
    pub(crate) fn expected_inside(&self, container: &Expression, part: Part, ty: Type) -> Expected {
        let Expected { cause, atoms, .. } = self.expected_by(container);
        let position = usize::from(matches!(part, Part::Value));
        Expected {
            atoms: if self.types.is_map(container.ty) { self.atoms_of_part(atoms, position) } else { atoms },
            cause: cause.map(|(span, _)| (span, "the container is declared here")),
            first_use: self.learnt_at(container, part),
            ..ty.into()
        }
    }
}
