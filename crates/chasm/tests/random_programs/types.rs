//! The types of generated programs. Each is built from earlier ones, so no value can reach itself.

use std::fmt::{self, Display};
use std::rc::Rc;

/// A list never has fewer elements, so that small indices need no guard.
pub const SHORTEST_LIST: usize = 2;
/// A list stops growing here, which bounds the loops over it.
pub const LONGEST_LIST: usize = 6;

#[derive(Clone, PartialEq)]
pub enum Type {
    Int,
    Float,
    Bool,
    Atom,
    String,
    Struct(Rc<Record>),
    Enum(Rc<Enum>),
    /// An array that is pushed and popped.
    List(Rc<Type>),
    /// An array that keeps this length. To the language it is the same type as a list.
    Fixed(Rc<Type>, usize),
    Map(Rc<Type>, Rc<Type>),
}

/// A struct or a variant. A struct's fields are called `field0`, `field1` and so on.
#[derive(PartialEq)]
pub struct Record {
    pub name: String,
    pub fields: Vec<Type>,
}

#[derive(PartialEq)]
pub struct Enum {
    pub name: String,
    pub variants: Vec<Record>,
}

impl Record {
    /// A variant as it is declared, built or matched.
    pub fn applied_to(&self, parts: &[String]) -> String {
        if parts.is_empty() { self.name.clone() } else { format!("{}({})", self.name, parts.join(", ")) }
    }
}

impl Type {
    /// The element type of an array, and a length that it has at least.
    pub fn as_array(&self) -> Option<(&Type, usize)> {
        match self {
            Type::List(element) => Some((element, SHORTEST_LIST)),
            Type::Fixed(element, length) => Some((element, *length)),
            _ => None,
        }
    }

    pub fn is_container(&self) -> bool {
        matches!(self, Type::List(_) | Type::Fixed(..) | Type::Map(..))
    }

    /// The types that one step of a path leads to.
    pub fn parts(&self) -> &[Type] {
        match self {
            Type::Struct(record) => &record.fields,
            Type::List(element) | Type::Fixed(element, _) => std::slice::from_ref(element),
            // An absent key would give an empty array, which the indices here are not made for.
            Type::Map(_, value) if value.as_array().is_none() => std::slice::from_ref(value),
            _ => &[],
        }
    }

    pub fn leads_to(&self, wanted: &Type) -> bool {
        self == wanted || self.parts().iter().any(|part| part.leads_to(wanted))
    }

    /// Roughly how many scalars a value holds.
    pub fn size(&self) -> usize {
        let total = |record: &Record| record.fields.iter().map(Type::size).sum::<usize>();
        match self {
            Type::Struct(record) => total(record),
            Type::Enum(declared) => 1 + declared.variants.iter().map(total).max().unwrap_or(0),
            Type::List(part) | Type::Map(_, part) => 3 * part.size(),
            Type::Fixed(element, length) => length * element.size(),
            _ => 1,
        }
    }
}

impl Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Int => write!(formatter, "int"),
            Type::Float => write!(formatter, "float"),
            Type::Bool => write!(formatter, "bool"),
            Type::Atom => write!(formatter, "atom"),
            Type::String => write!(formatter, "string"),
            Type::Struct(record) => write!(formatter, "{}", record.name),
            Type::Enum(declared) => write!(formatter, "{}", declared.name),
            Type::List(element) | Type::Fixed(element, _) => write!(formatter, "[]{element}"),
            Type::Map(key, value) => write!(formatter, "map[{key}]{value}"),
        }
    }
}
