//! A cursor lets a ref or a loop keep up with an element while its array or map is rearranged. It is an instance, whose
//! fields compiled code reads and the runtime updates.

use crate::Type;

/// The container that holds the element now. Once the element has been removed, that is one of its own.
pub const HOLDER: usize = 0;
/// The element's place in the holder, or [`NO_ELEMENT`].
pub const INDEX: usize = 1;
/// In a map, the serial number of the entry.
pub const SERIAL: usize = 2;
/// The array that a loop goes over, the index that it visits next, and the one before which it ends.
pub const SOURCE: usize = 3;
pub const NEXT: usize = 4;
pub const END: usize = 5;
/// A task's loop over a map has serial numbers in those two, and here the entry that is likely to be next.
pub const GUESS: usize = 6;
/// Its place in the runtime's list of the source's cursors, which can be as long as there are tasks.
pub const LISTED: usize = 7;

/// None is being followed, or a sort has lost it.
pub const NO_ELEMENT: i64 = -1;

pub fn fields(container: Type) -> Vec<Type> {
    vec![container, Type::INT, Type::INT, container, Type::INT, Type::INT, Type::INT, Type::INT]
}

/// What is about to happen to a container, at up to two indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Insert,
    Remove,
    SwapRemove,
    Pop,
    Swap,
    Clear,
    Reverse,
    Reorder,
    RemoveEntry,
    /// No element moves yet, but loops count this one as removed.
    PassOver,
    /// This one has already happened: a map's entries may have been moved up.
    Squeezed,
}

impl Move {
    pub const ALL: [Move; 11] = {
        use Move::*;
        [Insert, Remove, SwapRemove, Pop, Swap, Clear, Reverse, Reorder, RemoveEntry, PassOver, Squeezed]
    };

    /// Whether it changes which element a loop visits next.
    pub fn shifts(self) -> bool {
        matches!(self, Move::Insert | Move::Remove | Move::SwapRemove | Move::PassOver)
    }
}
