//! The type table. Every value is a run of slots: structs, enums and tuples are flattened.

use indexmap::IndexSet;
use smol_str::SmolStr;

use crate::{Declared, ObjectType};

/// The most slots that one value may take. Nested structs multiply, so without a bound a few lines could ask for
/// gigabytes.
pub const MAX_VALUE_SLOTS: usize = 4096;

crate::index_type! {
    /// An interned type: equal types have equal indices.
    Type
}

impl Type {
    pub const VOID: Type = Type(0);
    /// The type of an expression that never finishes, such as `exit(1)`.
    pub const NEVER: Type = Type(1);
    /// Stands for a type that could not be worked out. It fits anywhere, so one mistake gives one message.
    pub const UNKNOWN: Type = Type(2);
    pub const INT: Type = Type(3);
    pub const FLOAT: Type = Type(4);
    pub const BOOL: Type = Type(5);
    pub const ATOM: Type = Type(6);
    pub const STRING: Type = Type(7);
    pub const BUILDER: Type = Type(8);
    pub const INT_ARRAY: Type = Type(9);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Never,
    Unknown,
    Int,
    Float,
    Bool,
    Atom,
    String,
    Builder,
    Object(&'static ObjectType),
    Array(Type),
    Map(Type, Type),
    /// An index into [`Types::structs`].
    Struct(usize),
    /// An index into [`Types::enums`].
    Enum(usize),
    /// The results of a function that has several.
    Tuple(Vec<Type>),
    /// An element type that the checker has yet to learn. None is left in a checked program.
    Variable(usize),
}

/// What a back end needs to know about a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SlotKind {
    Int,
    Float,
    /// A counted reference, never null.
    Reference,
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub name: SmolStr,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: SmolStr,
    pub ty: Type,
    pub offset: usize,
}

/// An enum's first slot is the variant's index. Variants share payload slots of the same type; a slot that the
/// variant does not use holds 0, or the empty string if it is a reference.
#[derive(Clone, Debug)]
pub struct Enum {
    pub name: SmolStr,
    pub variants: Vec<Variant>,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: SmolStr,
    pub payload: Vec<Type>,
    /// Where each slot of the flattened payload lies within the enum.
    pub slots: Vec<usize>,
}

/// All types and atoms of one program.
#[derive(Clone, Debug)]
pub struct Types {
    kinds: IndexSet<TypeKind, ahash::RandomState>,
    layouts: Vec<Vec<Type>>,
    pub structs: Vec<Struct>,
    pub enums: Vec<Enum>,
    atoms: IndexSet<SmolStr, ahash::RandomState>,
    /// What builtins have declared, apart from the constants on [`Type`].
    pub(crate) declared: Vec<(Declared, Type)>,
    /// The array types that Rust code can make, by their elements.
    pub declared_arrays: Vec<(Declared, Type)>,
}

impl Default for Types {
    fn default() -> Self {
        use TypeKind::*;
        let mut types = Types {
            kinds: IndexSet::default(),
            layouts: Vec::new(),
            structs: Vec::new(),
            enums: Vec::new(),
            atoms: IndexSet::default(),
            declared: Vec::new(),
            declared_arrays: Vec::new(),
        };
        // In the order of the constants on `Type`.
        for kind in [Void, Never, Unknown, Int, Float, Bool, Atom, String, Builder, Array(Type::INT)] {
            types.intern(kind);
        }
        // The zero atom.
        types.atom("");
        types
    }
}

impl Types {
    /// The type of this kind. A struct or enum has no slots until [`Types::lay_out`] is called on it.
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        let (index, is_new) = self.kinds.insert_full(kind);
        let ty = Type::new(index);
        if is_new {
            self.layouts.push(match &self.kinds[index] {
                TypeKind::Void | TypeKind::Never | TypeKind::Struct(_) | TypeKind::Enum(_) => Vec::new(),
                TypeKind::Tuple(parts) => parts.iter().flat_map(|&part| self.slots(part)).copied().collect(),
                _ => vec![ty],
            });
        }
        ty
    }

    /// Gives a struct or enum its slots. The types that it holds by value must have theirs.
    /// Returns false, leaving it without slots, if it would pass [`MAX_VALUE_SLOTS`].
    pub fn lay_out(&mut self, ty: Type) -> bool {
        let mut slots: Vec<Type> = Vec::new();
        match *self.kind(ty) {
            TypeKind::Struct(index) => {
                for field in &mut self.structs[index].fields {
                    field.offset = slots.len();
                    slots.extend(&self.layouts[field.ty.index()]);
                    if slots.len() > MAX_VALUE_SLOTS {
                        return false;
                    }
                }
            }
            TypeKind::Enum(index) => {
                slots.push(Type::INT);
                for variant in &mut self.enums[index].variants {
                    let mut taken = vec![false; slots.len()];
                    for &leaf in variant.payload.iter().flat_map(|part| &self.layouts[part.index()]) {
                        let shared = (1..taken.len()).find(|&slot| slots[slot] == leaf && !taken[slot]);
                        variant.slots.push(shared.unwrap_or(slots.len()));
                        match shared {
                            Some(slot) => taken[slot] = true,
                            None => slots.push(leaf),
                        }
                        if slots.len() > MAX_VALUE_SLOTS {
                            return false;
                        }
                    }
                }
            }
            _ => return true,
        }
        self.layouts[ty.index()] = slots;
        true
    }

    pub fn all(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.kinds.len()).map(Type::new)
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> &TypeKind {
        &self.kinds[ty.index()]
    }

    /// The one-slot types that a value is flattened into.
    #[inline]
    pub fn slots(&self, ty: Type) -> &[Type] {
        &self.layouts[ty.index()]
    }

    #[inline]
    pub fn size(&self, ty: Type) -> usize {
        self.slots(ty).len()
    }

    /// Where each value starts if they are laid end to end, and then where the last one ends.
    pub fn first_slots(&self, values: impl Iterator<Item = Type>) -> Vec<usize> {
        let mut end = 0;
        let ends = values.map(|ty| {
            end += self.size(ty);
            end
        });
        [0].into_iter().chain(ends).collect()
    }

    pub fn slot_kinds(&self, ty: Type) -> impl Iterator<Item = SlotKind> {
        self.slots(ty).iter().map(|&leaf| match self.kind(leaf) {
            TypeKind::Float => SlotKind::Float,
            TypeKind::String | TypeKind::Builder | TypeKind::Object(_) | TypeKind::Array(_) | TypeKind::Map(..) => {
                SlotKind::Reference
            }
            _ => SlotKind::Int,
        })
    }

    /// The slots from one element of an array, or one entry of a map, to the next.
    pub fn stride(&self, container: Type) -> usize {
        match *self.kind(container) {
            TypeKind::Array(element) => self.size(element),
            TypeKind::Map(key, value) => crate::MAP_ENTRY_PREFIX as usize + self.size(key) + self.size(value),
            _ => 0,
        }
    }

    /// What indexes an array or map, and what it holds. Void for any other type.
    pub fn key_and_value(&self, container: Type) -> (Type, Type) {
        match *self.kind(container) {
            TypeKind::Array(element) => (Type::INT, element),
            TypeKind::Map(key, value) => (key, value),
            _ => (Type::VOID, Type::VOID),
        }
    }

    pub fn as_struct(&self, ty: Type) -> Option<&Struct> {
        if let TypeKind::Struct(index) = *self.kind(ty) { Some(&self.structs[index]) } else { None }
    }

    pub fn as_enum(&self, ty: Type) -> Option<&Enum> {
        if let TypeKind::Enum(index) = *self.kind(ty) { Some(&self.enums[index]) } else { None }
    }

    pub fn as_object(&self, ty: Type) -> Option<&'static ObjectType> {
        if let TypeKind::Object(object) = *self.kind(ty) { Some(object) } else { None }
    }

    /// Each struct that a value of this type is or can hold, once.
    pub fn structs_within(&self, ty: Type) -> Vec<Type> {
        let (mut met, mut next) = (IndexSet::<Type, ahash::RandomState>::from_iter([ty]), 0);
        while let Some(&ty) = met.get_index(next) {
            match *self.kind(ty) {
                TypeKind::Struct(index) => met.extend(self.structs[index].fields.iter().map(|field| field.ty)),
                TypeKind::Enum(index) => {
                    met.extend(self.enums[index].variants.iter().flat_map(|one| one.payload.clone()))
                }
                TypeKind::Array(element) => met.extend([element]),
                TypeKind::Map(key, value) => met.extend([key, value]),
                _ => {}
            }
            next += 1;
        }
        met.into_iter().filter(|&ty| self.as_struct(ty).is_some()).collect()
    }

    /// The number that stands for an atom at run time.
    pub fn atom(&mut self, name: &str) -> i64 {
        self.atoms.get_index_of(name).unwrap_or_else(|| self.atoms.insert_full(name.into()).0) as i64
    }

    /// The atoms that the program has named.
    pub fn atom_names(&self) -> impl Iterator<Item = &str> {
        self.atoms.iter().skip(1).map(SmolStr::as_str)
    }

    pub fn atom_name(&self, atom: i64) -> &str {
        &self.atoms[atom as usize]
    }

    /// The type as a program spells it.
    pub fn name(&self, ty: Type) -> String {
        match self.kind(ty) {
            TypeKind::Void | TypeKind::Never => "void".into(),
            TypeKind::Unknown | TypeKind::Variable(_) => "_".into(),
            TypeKind::Int => "int".into(),
            TypeKind::Float => "float".into(),
            TypeKind::Bool => "bool".into(),
            TypeKind::Atom => "atom".into(),
            TypeKind::String => "string".into(),
            TypeKind::Builder => "strbuild".into(),
            TypeKind::Object(object) => object.name.into(),
            TypeKind::Array(element) => format!("[]{}", self.name(*element)),
            TypeKind::Map(key, value) => format!("map[{}]{}", self.name(*key), self.name(*value)),
            TypeKind::Struct(index) => self.structs[*index].name.to_string(),
            TypeKind::Enum(index) => self.enums[*index].name.to_string(),
            TypeKind::Tuple(parts) => {
                format!("({})", parts.iter().map(|&part| self.name(part)).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
