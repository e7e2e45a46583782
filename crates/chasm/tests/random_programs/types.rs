//! The types of generated programs. Each is built from earlier ones, apart from a class's link to its own kind.

use std::fmt::{self, Display};
use std::rc::Rc;

use crate::twins::{CALLABLE, either};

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
    Optional(Rc<Type>),
    Function(Rc<Callable>),
}

/// A struct, a class or a variant. Fields are called `field0`, `field1` and so on.
#[derive(Default, PartialEq)]
pub struct Record {
    pub name: String,
    pub fields: Vec<Type>,
    pub is_class: bool,
    /// It also has `next`, an optional of its own type.
    pub is_linked: bool,
}

#[derive(PartialEq)]
pub struct Callable {
    /// Function types are numbered from 1.
    pub rank: usize,
    pub parameters: Vec<Type>,
    /// At most one.
    pub results: Vec<Type>,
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

impl Callable {
    pub fn plain_name(&self) -> String {
        format!("{CALLABLE}{}", self.rank)
    }

    pub fn result_annotation(&self) -> String {
        result_annotation(&self.results)
    }
}

pub fn type_names(types: &[Type]) -> Vec<String> {
    types.iter().map(Type::to_string).collect()
}

pub fn result_annotation(results: &[Type]) -> String {
    match results {
        [] => String::new(),
        [ty] => format!(" :: {ty}"),
        several => format!(" :: ({})", type_names(several).join(", ")),
    }
}

impl Type {
    pub fn optional(self) -> Type {
        if matches!(self, Type::Optional(_)) { self } else { Type::Optional(self.into()) }
    }

    pub fn is_class(&self) -> bool {
        matches!(self, Type::Struct(record) if record.is_class)
    }

    pub fn is_linked(&self) -> bool {
        matches!(self, Type::Struct(record) if record.is_linked)
    }

    /// The types of the values directly inside one of this type.
    fn contents(&self) -> Vec<&Type> {
        match self {
            Type::Enum(declared) => declared.variants.iter().flat_map(|variant| &variant.fields).collect(),
            Type::Map(key, value) => vec![key, value],
            Type::Optional(value) => vec![value],
            _ => self.parts().iter().collect(),
        }
    }

    pub fn holds(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self) || self.contents().iter().any(|part| part.holds(test))
    }

    /// Among the function values that it can hold, or 0.
    pub fn highest_rank(&self) -> usize {
        match self {
            Type::Function(callable) => callable.rank,
            _ => self.contents().iter().map(|part| part.highest_rank()).max().unwrap_or(0),
        }
    }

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
            Type::Optional(value) => value.size(),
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
            Type::Optional(value) => write!(formatter, "?{value}"),
            Type::Function(callable) => {
                let result: String = callable.results.iter().map(|ty| format!(" -> {ty}")).collect();
                let rich = format!("fn({}){result}", type_names(&callable.parameters).join(", "));
                write!(formatter, "{}", either(rich, callable.plain_name()))
            }
        }
    }
}
