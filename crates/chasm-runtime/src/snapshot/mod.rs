//! Values taken out of a heap, with the names that let another program put them into its own.
//!
//! Hot reload, going on after a fault, and saved games all pass through here, so they match fields, variants and atoms
//! in the same way. Containers lie in one flat list, which keeps sharing and cycles and needs no recursion.

mod fit;
mod loading;
mod rehearsal;
mod restore;
mod take;

use std::rc::Rc;

use chasm_types::{HostObject, Slot, Type};
pub(crate) use loading::Loading;
pub use rehearsal::Rehearsal;
pub use restore::{Defaults, Loss, Restoration};
use smol_str::SmolStr;

#[derive(Debug, Default)]
pub struct Snapshot {
    pub values: Vec<Saved>,
    pub containers: Vec<Container>,
}

#[derive(Debug)]
pub enum Saved {
    Int(i64),
    Float(f64),
    Bool(bool),
    Atom(SmolStr),
    /// One value for each of the names.
    Struct(Rc<Names>, Box<[Saved]>),
    /// The variant is the only name, and the values are its payload.
    Variant(Rc<Names>, Box<[Saved]>),
    /// An index into [`Snapshot::containers`].
    Container(usize),
}

#[derive(Debug)]
pub struct Names {
    /// Without one, the value fits a struct or enum of any name. It does too once no type has this name.
    pub of_type: Option<SmolStr>,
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
    /// A host object, after the name of its type.
    Object(&'static str, Box<dyn HostObject>),
    /// The name of a host object's type, and what [`HostObject::save`] gave.
    SavedObject(String, String),
}

/// What an array has besides its elements.
#[derive(Clone, Copy, Debug, Default)]
pub struct Room {
    pub capacity: usize,
    pub is_fixed: bool,
}

impl Saved {
    /// A slot of [`Container::Scalars`].
    pub fn scalar(ty: Type, slot: Slot) -> Saved {
        match ty {
            Type::FLOAT => Saved::Float(f64::from_bits(slot)),
            Type::BOOL => Saved::Bool(slot != 0),
            _ => Saved::Int(slot as i64),
        }
    }
}
