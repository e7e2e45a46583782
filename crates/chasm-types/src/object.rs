//! Types that a host adds to the language.

use std::any::{Any, TypeId};
use std::fmt;
use std::hash::{Hash, Hasher};

use crate::grid::ChunkEntry;

/// A Rust value that scripts hold by counted reference, once `host_object!` has named it. `Display` is how it prints,
/// and `Clone` how it is copied.
///
/// What it shows to scripts should change only through `&mut self`: the optimiser shares reads between such changes.
pub trait HostObject: Any + fmt::Display {
    /// What a field or attribute holds until it is given a value.
    fn zero() -> Self
    where
        Self: Sized;

    /// `==` on two different objects.
    fn equals(&self, other: &Self) -> bool
    where
        Self: Sized;

    /// The bytes that count against the memory limit.
    fn memory(&self) -> usize;

    /// What the REPL shows.
    fn inspect(&self) -> String {
        self.to_string()
    }

    /// What stands for it in a save. Without that, saving it is a fault.
    fn save(&self) -> Option<String> {
        None
    }

    /// The reverse of `save`, if the text is valid.
    fn load(_text: &str) -> Option<Self>
    where
        Self: Sized,
    {
        None
    }

    /// One of its grids, numbered from 0. This and what follows are for objects whose cells compiled code reads and
    /// writes in place.
    fn layer(&self, _index: usize) -> Option<Layer<'_>> {
        None
    }

    /// The answer for a name is remembered until the number of layers or `layer_order` changes.
    fn find_layer(&self, name: &str) -> Option<usize> {
        (0..).map_while(|index| self.layer(index)).position(|layer| layer.name == name)
    }

    /// Any number that changes when layers change places.
    fn layer_order(&self) -> u64 {
        0
    }

    /// How compiled code may reach a layer's cells.
    fn access(&self, _layer: usize) -> Access<'_> {
        Access::InPlace
    }

    /// The same cells that `layer` gives, if it gives any.
    fn cells_mut(&mut self, _layer: usize) -> &mut [u32] {
        &mut []
    }

    /// A write that cannot be done in place: outside the cells, or of a value that no cell holds. An error is a fault.
    fn set_cell(&mut self, _layer: usize, _x: i64, _y: i64, _value: i64) -> Result<(), String> {
        Ok(())
    }
}

/// How compiled code reaches the cells of a [`Layer`].
pub enum Access<'a> {
    /// It reads and writes them itself.
    InPlace,
    /// It reads them itself, and writes through `set_cell`.
    Watched,
    /// Likewise, but the layer has no edges, and these stand for its cells.
    Chunked { table: &'a [ChunkEntry], cells: &'a [u32] },
}

/// One grid of a [`HostObject`].
pub struct Layer<'a> {
    pub name: &'a str,
    pub width: u32,
    pub height: u32,
    /// Row by row. While there are none, every cell reads as 0.
    pub cells: &'a [u32],
}

/// A [`HostObject`]'s type, with what cannot be asked of a value of it.
#[derive(Debug)]
pub struct ObjectType {
    id: TypeId,
    pub name: &'static str,
    /// `x.f()` is the builtin whose name is this and then `f`.
    pub prefix: &'static str,
    pub zero: fn() -> Box<dyn HostObject>,
    pub copy: fn(&dyn HostObject) -> Box<dyn HostObject>,
    pub equals: fn(&dyn HostObject, &dyn HostObject) -> bool,
    pub load: fn(&str) -> Option<Box<dyn HostObject>>,
}

impl ObjectType {
    pub const fn of<Value: HostObject + Clone>(name: &'static str, prefix: &'static str) -> ObjectType {
        fn typed<Value: HostObject>(object: &dyn HostObject) -> &Value {
            object.downcast().expect("an object is used with its own type")
        }
        ObjectType {
            id: TypeId::of::<Value>(),
            name,
            prefix,
            zero: || Box::new(Value::zero()),
            copy: |object| Box::new(typed::<Value>(object).clone()),
            equals: |a, b| typed::<Value>(a).equals(typed(b)),
            load: |text| Some(Box::new(Value::load(text)?)),
        }
    }

    pub fn has(&self, object: &dyn HostObject) -> bool {
        self.id == (object as &dyn Any).type_id()
    }
}

impl dyn HostObject {
    pub fn downcast<Value: HostObject>(&self) -> Option<&Value> {
        (self as &dyn Any).downcast_ref()
    }
}

impl fmt::Debug for dyn HostObject {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl PartialEq for ObjectType {
    fn eq(&self, other: &ObjectType) -> bool {
        self.id == other.id
    }
}

impl Eq for ObjectType {}

impl Hash for ObjectType {
    fn hash<State: Hasher>(&self, state: &mut State) {
        self.id.hash(state)
    }
}
