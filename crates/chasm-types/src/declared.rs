//! Types as builtins declare them, before any program has a table to number them in.

use crate::{Enum, Field, ObjectType, Struct, Type, TypeKind, Types};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Declared {
    /// One of the constants on [`Type`].
    Plain(Type),
    Array(&'static Declared),
    Optional(&'static Declared),
    Record(&'static Record),
    Object(&'static ObjectType),
    Tuple(&'static [Declared]),
    Map(&'static Declared, &'static Declared),
    Enum(&'static Choice),
    /// The parameters and the result.
    Function(&'static [Declared], &'static Declared),
}

/// What it takes, besides a heap, to read or make a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Nothing,
    Atoms,
    /// A type of the program's own that has [adopted](Types::adopt) it. So no builtin can take or give it.
    Program,
}

/// An enum of the host's, with the name and payload of each variant. Each is a `static`, which its address identifies.
#[derive(Debug)]
pub struct Choice {
    pub name: &'static str,
    pub variants: &'static [(&'static str, &'static [Declared])],
}

impl PartialEq for Choice {
    fn eq(&self, other: &Choice) -> bool {
        std::ptr::eq(self, other)
    }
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
            _ => true,
        }
    }

    pub const fn need(self) -> Need {
        let (mut need, mut position) = (Need::Nothing, 0);
        loop {
            let part = match self {
                Declared::Plain(Type::ATOM) => return Need::Atoms,
                Declared::Map(..) | Declared::Enum(_) | Declared::Function(..) => return Need::Program,
                Declared::Array(held) | Declared::Optional(held) => return held.need(),
                Declared::Record(record) if position < record.fields.len() => record.fields[position].ty.need(),
                Declared::Tuple(parts) if position < parts.len() => parts[position].need(),
                _ => return need,
            };
            (need, position) = (if part as u8 > need as u8 { part } else { need }, position + 1);
        }
    }

    /// The types that lie directly in it.
    fn parts(self) -> Vec<Declared> {
        match self {
            Declared::Plain(_) | Declared::Object(_) => Vec::new(),
            Declared::Array(&held) | Declared::Optional(&held) => vec![held],
            Declared::Record(record) => record.fields.iter().map(|field| field.ty).collect(),
            Declared::Tuple(parts) => parts.into(),
            Declared::Map(&key, &value) => vec![key, value],
            Declared::Enum(choice) => choice.variants.iter().flat_map(|variant| variant.1).copied().collect(),
            Declared::Function(parameters, &result) => [parameters, &[result]].concat(),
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
            Declared::Map(key, value) => write!(formatter, "map[{key}]{value}"),
            Declared::Function(parameters, Declared::Plain(Type::VOID)) => {
                write!(formatter, "fn{}", Declared::Tuple(parameters))
            }
            Declared::Function(parameters, result) => {
                write!(formatter, "fn{} -> {result}", Declared::Tuple(parameters))
            }
            Declared::Record(Record { name, .. })
            | Declared::Object(ObjectType { name, .. })
            | Declared::Enum(Choice { name, .. }) => formatter.write_str(name),
            Declared::Tuple(parts) => {
                write!(formatter, "({})", parts.iter().map(Declared::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl Types {
    /// Adds a type that a builtin or the host uses, unless it is there. Of one that the program has to define, it adds
    /// only the parts.
    pub fn declare(&mut self, declared: Declared) -> Type {
        let kind = match declared {
            Declared::Plain(ty) => return ty,
            _ if let Some(known) = self.declared.iter().find(|known| known.0 == declared) => return known.1,
            _ if declared.need() == Need::Program => {
                declared.parts().into_iter().for_each(|part| _ = self.declare(part));
                return Type::UNKNOWN;
            }
            Declared::Map(..) | Declared::Enum(_) | Declared::Function(..) => unreachable!("those need the program"),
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
    /// struct with the same name and fields. If so, Rust can make them from now on.
    pub fn adopt(&mut self, declared: Declared, ty: Type) -> bool {
        let parts = match (declared, self.kind(ty)) {
            (Declared::Plain(plain), _) => return plain == ty,
            (Declared::Object(own), &TypeKind::Object(other)) => return own == other,
            // Their tags and layouts mean something in only one type, though sealed modules may have namesakes.
            (Declared::Enum(_) | Declared::Function(..), _) if let Some(only) = self.adopted(declared) => {
                return only == ty;
            }
            (Declared::Array(_), &TypeKind::Array(held)) | (Declared::Optional(_), &TypeKind::Optional(held)) => {
                vec![held]
            }
            (Declared::Map(..), &TypeKind::Map(key, value)) => vec![key, value],
            (Declared::Tuple(_), TypeKind::Tuple(parts)) => parts.clone(),
            (Declared::Function(..), TypeKind::Function(parameters, result)) => [&parameters[..], &[*result]].concat(),
            (Declared::Record(record), _)
                if let Some(Struct { name, fields, .. }) = self.as_struct(ty)
                    && record.name == name
                    && record.fields.iter().map(|own| own.name).eq(fields.iter().map(|other| &other.name)) =>
            {
                fields.iter().map(|field| field.ty).collect()
            }
            (Declared::Enum(choice), _)
                if let Some(Enum { name, variants, .. }) = self.as_enum(ty)
                    && let own = choice.variants.iter().map(|&(name, payload)| (name, payload.len()))
                    && choice.name == name
                    && own.clone().eq(variants.iter().map(|other| (other.name.as_str(), other.payload.len()))) =>
            {
                variants.iter().flat_map(|variant| &variant.payload).copied().collect()
            }
            _ => return false,
        };
        let own = declared.parts();
        if own.len() != parts.len() || !own.into_iter().zip(parts).all(|(own, other)| self.adopt(own, other)) {
            return false;
        }
        if let Declared::Array(&element) = declared
            && !self.declared_arrays.contains(&(element, ty))
        {
            self.declared_arrays.push((element, ty));
        }
        if declared.need() == Need::Program && self.adopted(declared).is_none() {
            self.adopted.push((declared, ty));
        }
        true
    }

    /// The first type that has adopted one which [needs](Need::Program) that. Any later one has the same slots.
    pub fn adopted(&self, declared: Declared) -> Option<Type> {
        self.adopted.iter().find(|known| known.0 == declared).map(|known| known.1)
    }

    /// The type that [`Types::declare`] has given.
    pub fn declared(&self, declared: Declared) -> Type {
        match declared {
            Declared::Plain(ty) => ty,
            _ => self.declared.iter().find(|known| known.0 == declared).map_or(Type::UNKNOWN, |known| known.1),
        }
    }
}
