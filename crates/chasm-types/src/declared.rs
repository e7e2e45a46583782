//! Types as builtins declare them, before any program has a table to number them in.

use crate::{Field, ObjectType, Struct, Type, TypeKind, Types};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Declared {
    /// One of the constants on [`Type`].
    Plain(Type),
    Array(&'static Declared),
    Optional(&'static Declared),
    Record(&'static Record),
    Object(&'static ObjectType),
    Tuple(&'static [Declared]),
}

/// A struct that builtins take or give. Each is a `static`, which its address identifies.
#[derive(Debug)]
pub struct Record {
    pub name: &'static str,
    pub documentation: &'static str,
    pub fields: &'static [RecordField],
}

#[derive(Debug)]
pub struct RecordField {
    pub name: &'static str,
    pub documentation: &'static str,
    pub ty: Declared,
}

impl PartialEq for Record {
    fn eq(&self, other: &Record) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Declared {
    /// Whether it is one of the constants on [`Type`] from `first` to `last`.
    pub(crate) const fn is_among(self, first: Type, last: Type) -> bool {
        matches!(self, Declared::Plain(ty) if ty.0 >= first.0 && ty.0 <= last.0)
    }

    /// Whether a value of it can lead to a host object.
    pub(crate) const fn holds_object(self) -> bool {
        const fn any(fields: &[RecordField]) -> bool {
            matches!(fields, [first, rest @ ..] if first.ty.holds_object() || any(rest))
        }
        match self {
            Declared::Plain(ty) => ty.0 == Type::UNKNOWN.0,
            Declared::Array(element) | Declared::Optional(element) => element.holds_object(),
            Declared::Record(record) => any(record.fields),
            Declared::Object(_) | Declared::Tuple(_) => true,
        }
    }
}

/// As a program spells it.
impl std::fmt::Display for Declared {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        static PLAIN: std::sync::LazyLock<Types> = std::sync::LazyLock::new(Types::default);
        match *self {
            Declared::Plain(ty) => formatter.write_str(&PLAIN.name(ty)),
            Declared::Array(element) => write!(formatter, "[]{element}"),
            Declared::Optional(value) => write!(formatter, "?{value}"),
            Declared::Record(Record { name, .. }) | Declared::Object(ObjectType { name, .. }) => {
                formatter.write_str(name)
            }
            Declared::Tuple(parts) => {
                write!(formatter, "({})", parts.iter().map(Declared::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl Types {
    /// Adds a type that a builtin uses, unless it is there.
    pub fn declare(&mut self, declared: Declared) -> Type {
        let kind = match declared {
            Declared::Plain(ty) => return ty,
            _ if let Some(known) = self.declared.iter().find(|known| known.0 == declared) => return known.1,
            Declared::Object(object) => TypeKind::Object(object),
            Declared::Array(element) => TypeKind::Array(self.declare(*element)),
            Declared::Optional(value) => TypeKind::Optional(self.declare(*value)),
            Declared::Tuple(parts) => TypeKind::Tuple(parts.iter().map(|&part| self.declare(part)).collect()),
            Declared::Record(record) => {
                let fields = record.fields.iter();
                let fields =
                    fields.map(|field| Field { name: field.name.into(), ty: self.declare(field.ty), offset: 0 });
                let definition = Struct { name: record.name.into(), fields: fields.collect(), identity: None };
                self.structs.push(definition);
                TypeKind::Struct(self.structs.len() - 1)
            }
        };
        let ty = self.intern(kind);
        self.lay_out(ty);
        self.declared.push((declared, ty));
        self.adopt(declared, ty);
        ty
    }

    /// The structs that builtins have declared.
    pub fn records(&self) -> impl Iterator<Item = (&'static Record, Type)> {
        let record = |&(declared, ty)| if let Declared::Record(record) = declared { Some((record, ty)) } else { None };
        self.declared.iter().filter_map(record)
    }

    /// The records and host objects that builtins have declared, by name.
    pub fn declared_names(&self) -> impl Iterator<Item = (&'static str, Type)> {
        self.declared.iter().filter_map(|&(declared, ty)| match declared {
            Declared::Record(Record { name, .. }) | Declared::Object(ObjectType { name, .. }) => Some((*name, ty)),
            _ => None,
        })
    }

    /// Whether Rust's values of a declared type can stand for a program's values of another, as a record can for a
    /// struct with the same name and fields. If so, Rust can make the arrays in it from now on.
    pub fn adopt(&mut self, declared: Declared, ty: Type) -> bool {
        match (declared, self.kind(ty).clone()) {
            (Declared::Plain(plain), _) => plain == ty,
            (Declared::Object(own), TypeKind::Object(other)) => own == other,
            (Declared::Array(&element), TypeKind::Array(held)) => {
                let is_same = self.adopt(element, held);
                if is_same && !self.declared_arrays.contains(&(element, ty)) {
                    self.declared_arrays.push((element, ty));
                }
                is_same
            }
            (Declared::Optional(&value), TypeKind::Optional(held)) => self.adopt(value, held),
            (Declared::Tuple(parts), TypeKind::Tuple(others)) => {
                parts.len() == others.len() && parts.iter().zip(others).all(|(&part, other)| self.adopt(part, other))
            }
            (Declared::Record(record), TypeKind::Struct(index)) => {
                let Struct { name, fields, .. } = self.structs[index].clone();
                (record.name, record.fields.len()) == (&name, fields.len())
                    && record
                        .fields
                        .iter()
                        .zip(fields)
                        .all(|(own, other)| own.name == other.name && self.adopt(own.ty, other.ty))
            }
            _ => false,
        }
    }

    /// The type that [`Types::declare`] has given.
    pub fn declared(&self, declared: Declared) -> Type {
        match declared {
            Declared::Plain(ty) => ty,
            _ => self.declared.iter().find(|known| known.0 == declared).map_or(Type::UNKNOWN, |known| known.1),
        }
    }
}
