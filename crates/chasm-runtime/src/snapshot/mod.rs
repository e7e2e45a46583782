//! Values taken out of a heap, with the names that let another program put them into its own.
//!
//! Hot reload, going on after a fault, and saved games all pass through here, so they match fields, variants, atoms
//! and closures in the same way. Containers lie in one flat list, which keeps sharing and cycles and needs no recursion.

mod closures;
mod containers;
mod cursors;
pub(crate) mod data;
mod fit;
mod loading;
mod rehearsal;
mod restore;
mod take;

use std::rc::Rc;
use std::sync::Arc;

use chasm_types::{HostObject, Slot, Type};
pub(crate) use loading::Loading;
pub use rehearsal::Rehearsal;
pub(crate) use restore::blank;
pub use restore::{Defaults, Loss, Restoration};
use smol_str::SmolStr;

#[derive(Debug, Default)]
pub struct Snapshot {
    pub values: Vec<Saved>,
    pub containers: Vec<Container>,
    /// For each function that a closure comes from, the hashes of the texts of all its closures.
    pub texts: Vec<Arc<[u64]>>,
}

#[derive(Debug)]
pub enum Saved {
    /// An optional that has a value is that value.
    Nil,
    Int(i64),
    Float(f64),
    Bool(bool),
    Atom(SmolStr),
    /// One value for each of the names.
    Struct(Rc<Names>, Box<[Saved]>),
    /// The variant is the only name, and the values are its payload.
    Variant(Rc<Names>, Box<[Saved]>),
    /// A function that is used as a value. The zero has no name.
    Function(SmolStr),
    /// An index into [`Snapshot::containers`].
    Container(usize),
}

#[derive(Debug)]
pub struct Names {
    /// The type's owner and name, as in its [`Identity`](chasm_types::Identity). Without them, the value fits a struct
    /// or enum of any name. It does too once no type has this name.
    pub of_type: Option<[SmolStr; 2]>,
    pub members: Vec<SmolStr>,
}

#[derive(Debug)]
pub enum Container {
    String(Vec<u8>),
    Builder(Vec<u8>),
    Array(Room, Vec<Saved>),
    /// An array of ints, floats or bools as its slots, because those are the large ones.
    Scalars(Room, Type, Vec<Slot>),
    Map(Vec<[Saved; 2]>),
    /// An instance of a class, with the struct of its fields.
    Instance(Saved),
    /// A variable that closures share.
    Variable(Saved),
    Closure(Box<Closure>),
    /// A host object, after the name of its type.
    Object(&'static str, Box<dyn HostObject>),
    /// The name of a host object's type, and what [`HostObject::save`] gave.
    SavedObject(String, String),
}

/// See [`ClosureName::Literal`](chasm_types::ClosureName).
#[derive(Debug)]
pub struct Closure {
    pub within: SmolStr,
    /// An index into [`Snapshot::texts`], and a position in that list.
    pub texts: usize,
    pub position: usize,
    /// For a call of that code that is waiting, the same for the place where it waits.
    pub wait: Option<[usize; 2]>,
    /// A struct with a field for each.
    pub captures: Saved,
}

/// What an array has besides its elements.
#[derive(Clone, Copy, Debug, Default)]
pub struct Room {
    pub capacity: usize,
    pub is_fixed: bool,
}

impl Snapshot {
    pub fn container(&self, saved: &Saved) -> Option<&Container> {
        if let Saved::Container(index) = *saved { Some(&self.containers[index]) } else { None }
    }

    /// Roughly how much memory it takes.
    pub fn bytes(&self) -> usize {
        /// What the allocator adds to a block.
        const OVERHEAD: usize = 16;
        fn of_values(values: &[Saved]) -> usize {
            let inner = |value: &Saved| match value {
                Saved::Struct(_, parts) | Saved::Variant(_, parts) => OVERHEAD + of_values(parts),
                _ => 0,
            };
            size_of_val(values) + values.iter().map(inner).sum::<usize>()
        }
        let own = |container: &Container| match container {
            Container::String(bytes) | Container::Builder(bytes) => bytes.len(),
            Container::Scalars(_, _, slots) => size_of_val(&slots[..]),
            Container::Object(_, object) => object.memory(),
            _ => of_values(container.parts()),
        };
        of_values(&self.values)
            + self.containers.iter().map(|one| size_of_val(one) + OVERHEAD + own(one)).sum::<usize>()
    }

    /// What a shared variable holds. Any other value stands for itself.
    fn contents<'a>(&'a self, saved: &'a Saved) -> &'a Saved {
        if let Some(Container::Variable(held)) = self.container(saved) { held } else { saved }
    }

    /// The same, but of an instance its fields. So a struct fits a class and back, and a variable may become shared.
    fn plain<'a>(&'a self, saved: &'a Saved) -> &'a Saved {
        let saved = self.contents(saved);
        if let Some(Container::Instance(fields)) = self.container(saved) { fields } else { saved }
    }
}

impl Container {
    /// The values that lie directly in it.
    pub fn parts(&self) -> &[Saved] {
        match self {
            Container::Array(_, elements) => elements,
            Container::Map(entries) => entries.as_flattened(),
            Container::Instance(held) | Container::Variable(held) => std::slice::from_ref(held),
            Container::Closure(closure) => std::slice::from_ref(&closure.captures),
            _ => &[],
        }
    }
}

impl Saved {
    /// That of a struct, by name. It is looked for first at the likely position.
    fn field(&self, name: &str, likely: usize) -> Option<&Saved> {
        let Saved::Struct(names, values) = self else { return None };
        let is_it = |&position: &usize| names.members.get(position).is_some_and(|member| member == name);
        values.get([likely].into_iter().chain(0..values.len()).find(is_it)?)
    }

    /// A slot of [`Container::Scalars`].
    pub fn scalar(ty: Type, slot: Slot) -> Saved {
        match ty {
            Type::FLOAT => Saved::Float(f64::from_bits(slot)),
            Type::BOOL => Saved::Bool(slot != 0),
            _ => Saved::Int(slot as i64),
        }
    }
}
