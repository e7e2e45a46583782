//! The type table. Every value is a run of slots: structs, enums and tuples are flattened.

use indexmap::{IndexMap, IndexSet};
use smol_str::SmolStr;

use crate::{ClosureType, Declared, ObjectType};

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
    /// A tag, which is 1 if there is a value, and then the value. Without one, its slots are as an enum's unused ones.
    Optional(Type),
    /// The parameters and the result; see [`ClosureType`].
    Function(Vec<Type>, Type),
    /// A reference to one value of that type.
    Instance(Purpose, Type),
    /// The results of a function that has several.
    Tuple(Vec<Type>),
    /// An element type that the checker has yet to learn. None is left in a checked program.
    Variable(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// It holds the struct of a class's fields.
    Class,
    /// A variable that closures share.
    Variable,
    /// A tuple of a closure's captures.
    Captures,
    /// See [`cursor`](crate::cursor).
    Cursor,
}

/// Which definition a struct or enum comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    /// The file of a sealed or standard module. The program's own namespace has none.
    pub owner: SmolStr,
    /// Without the arguments.
    pub name: SmolStr,
    pub arguments: Vec<Type>,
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
    /// A builtin's record has none.
    pub identity: Option<Identity>,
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
    pub identity: Identity,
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
    extents: Vec<usize>,
    pub structs: Vec<Struct>,
    pub enums: Vec<Enum>,
    atoms: IndexSet<SmolStr, ahash::RandomState>,
    pub(crate) closures: IndexMap<Type, Vec<ClosureType>, ahash::RandomState>,
    /// What builtins have declared, apart from the constants on [`Type`].
    pub(crate) declared: Vec<(Declared, Type)>,
    pub(crate) adopted: Vec<(Declared, Type)>,
    /// The array types that Rust code can make, by their elements.
    pub declared_arrays: Vec<(Declared, Type)>,
}

impl Default for Types {
    fn default() -> Self {
        use TypeKind::*;
        let mut types = Types {
            kinds: IndexSet::default(),
            layouts: Vec::new(),
            extents: Vec::new(),
            structs: Vec::new(),
            enums: Vec::new(),
            atoms: IndexSet::default(),
            closures: IndexMap::default(),
            declared: Vec::new(),
            adopted: Vec::new(),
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
            self.layouts.push(self.derived_slots(ty));
            let sum = |parts: &[Type]| parts.iter().map(|&part| self.extent(part)).fold(0, usize::saturating_add);
            let inside = match *self.kind(ty) {
                TypeKind::Array(part) | TypeKind::Map(_, part) | TypeKind::Optional(part) => self.extent(part),
                TypeKind::Function(ref parameters, result) => sum(parameters).saturating_add(self.extent(result)),
                TypeKind::Tuple(ref parts) => sum(parts) - parts.len(),
                _ => 0,
            };
            self.extents.push(inside.saturating_add(1));
        }
        ty
    }

    /// How many types are spelled out in this one, which bounds both the depth and the work of any walk over it.
    pub fn extent(&self, ty: Type) -> usize {
        self.extents[ty.index()]
    }

    fn derived_slots(&self, ty: Type) -> Vec<Type> {
        match self.kind(ty) {
            TypeKind::Void | TypeKind::Never | TypeKind::Struct(_) | TypeKind::Enum(_) => Vec::new(),
            TypeKind::Tuple(parts) => parts.iter().flat_map(|&part| self.slots(part)).copied().collect(),
            TypeKind::Optional(value) => [&[Type::INT], self.slots(*value)].concat(),
            TypeKind::Function(..) => vec![Type::INT, ty],
            _ => vec![ty],
        }
    }

    /// An optional of an optional is that optional.
    pub fn optional(&mut self, value: Type) -> Type {
        if self.as_optional(value).is_some() { value } else { self.intern(TypeKind::Optional(value)) }
    }

    /// Gives a type its slots anew. The types that it holds by value must have theirs.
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
            _ => slots = self.derived_slots(ty),
        }
        self.layouts[ty.index()] = slots;
        true
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = Type> + use<> {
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
        self.slots(ty).iter().map(|&leaf| self.slot_kind(leaf))
    }

    /// Of one of [`Types::slots`]. There a function type stands for the environment alone.
    pub fn slot_kind(&self, leaf: Type) -> SlotKind {
        match self.kind(leaf) {
            TypeKind::Float => SlotKind::Float,
            TypeKind::String | TypeKind::Builder | TypeKind::Object(_) | TypeKind::Array(_) | TypeKind::Map(..) => {
                SlotKind::Reference
            }
            TypeKind::Function(..) | TypeKind::Instance(..) => SlotKind::Reference,
            _ => SlotKind::Int,
        }
    }

    /// Whether a map's keys are hashed by more than their bits.
    pub fn has_text_in_keys(&self, map: Type) -> bool {
        self.slots(self.key_and_value(map).0).contains(&Type::STRING)
    }

    /// The slots from one element of an array, or one entry of a map, to the next.
    pub fn stride(&self, container: Type) -> usize {
        match *self.kind(container) {
            TypeKind::Array(element) | TypeKind::Instance(_, element) => self.size(element),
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

    pub fn is_map(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Map(..))
    }

    pub fn is_plain_enum(&self, ty: Type) -> bool {
        self.as_enum(ty).is_some_and(|definition| definition.variants.iter().all(|variant| variant.payload.is_empty()))
    }

    pub fn as_optional(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Optional(value) = *self.kind(ty) { Some(value) } else { None }
    }

    pub fn as_function(&self, ty: Type) -> Option<(&[Type], Type)> {
        if let TypeKind::Function(parameters, result) = self.kind(ty) { Some((parameters, *result)) } else { None }
    }

    /// What an instance holds.
    pub fn as_instance(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Instance(_, held) = *self.kind(ty) { Some(held) } else { None }
    }

    /// The struct of a class's fields, or else the type itself.
    pub fn body(&self, ty: Type) -> Type {
        self.as_instance(ty).unwrap_or(ty)
    }

    /// Of a struct, a class or an enum that a program defines.
    pub fn identity(&self, ty: Type) -> Option<&Identity> {
        match *self.kind(self.body(ty)) {
            TypeKind::Struct(index) => self.structs[index].identity.as_ref(),
            TypeKind::Enum(index) => Some(&self.enums[index].identity),
            _ => None,
        }
    }

    /// Whether a copy of a value shares something with it that can change.
    pub fn is_shared_within(&self, ty: Type) -> bool {
        self.slots(ty).iter().any(|&leaf| leaf > Type::STRING)
    }

    pub fn holds_functions(&self, ty: Type) -> bool {
        self.is_shared_within(ty) && self.within(ty).iter().any(|&part| self.as_function(part).is_some())
    }

    /// Each type that a value of this one is or can hold, once, short of what closures have captured.
    pub fn within(&self, ty: Type) -> Vec<Type> {
        let (mut met, mut next) = (IndexSet::<Type, ahash::RandomState>::from_iter([ty]), 0);
        while let Some(&ty) = met.get_index(next) {
            match *self.kind(ty) {
                TypeKind::Struct(index) => met.extend(self.structs[index].fields.iter().map(|field| field.ty)),
                TypeKind::Enum(index) => {
                    met.extend(self.enums[index].variants.iter().flat_map(|one| one.payload.clone()))
                }
                TypeKind::Array(held) | TypeKind::Optional(held) | TypeKind::Instance(_, held) => met.extend([held]),
                TypeKind::Tuple(ref parts) => met.extend(parts),
                TypeKind::Map(key, value) => met.extend([key, value]),
                _ => {}
            }
            next += 1;
        }
        met.into_iter().collect()
    }

    /// The number that stands for an atom at run time.
    pub fn atom(&mut self, name: &str) -> i64 {
        self.atoms.get_index_of(name).unwrap_or_else(|| self.atoms.insert_full(name.into()).0) as i64
    }

    pub fn find_atom(&self, name: &str) -> Option<i64> {
        self.atoms.get_index_of(name).map(|atom| atom as i64)
    }

    /// Which is the number that the next new one gets.
    pub fn atom_count(&self) -> usize {
        self.atoms.len()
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
            TypeKind::Optional(value) => format!("?{}", self.name(*value)),
            TypeKind::Instance(_, held) => self.name(*held),
            TypeKind::Function(parameters, Type::VOID) => format!("fn({})", self.names(parameters)),
            TypeKind::Function(parameters, result) => {
                format!("fn({}) -> {}", self.names(parameters), self.name(*result))
            }
            TypeKind::Tuple(parts) => format!("({})", self.names(parts)),
        }
    }

    /// With commas between them.
    pub fn names(&self, types: &[Type]) -> String {
        types.iter().map(|&ty| self.name(ty)).collect::<Vec<_>>().join(", ")
    }
}
