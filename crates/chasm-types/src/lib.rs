//! What Chasm's compiler and runtime agree on: types and their layouts, builtin signatures, and the meaning of
//! each arithmetic operation. Knows nothing of syntax or execution.

pub mod arithmetic;
mod closures;
pub mod cursor;
mod cycles;
mod declared;
pub mod formula;
pub mod grid;
mod groups;
mod object;
mod role;
mod routine;
mod signature;
mod specification;
mod tasks;
mod types;

pub use closures::{Capture, ClosureName, ClosureType};
pub use declared::{Choice, Declared, Need, Record, RecordField};
pub use groups::Groups;
pub use object::{Access, HostObject, Layer, ObjectType};
pub use role::Role;
pub use routine::{Part, Routine, field_number};
pub use signature::{AtomSet, BuiltinId, Codes, Effect, ExternSignature, Parameter, Passed, Signature};
pub use specification::Specification;
pub use tasks::{TASKS_MODULE, WAITING_CALL};
pub use types::{Enum, Field, Identity, MAX_VALUE_SLOTS, Purpose, SlotKind, Struct, Type, TypeKind, Types, Variant};

/// One untagged 64-bit cell: an int, the bits of a float, or the address of a heap object.
pub type Slot = u64;

/// How deep calls may nest, on every back end.
pub const MAX_CALL_DEPTH: u64 = 200_000;

/// Slots that come before the key in a map's entry. The runtime keeps the entry's serial number there.
pub const MAP_ENTRY_PREFIX: u32 = 1;

/// Declares an index type, so that indices into different tables cannot be mixed up.
#[macro_export]
macro_rules! index_type {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
