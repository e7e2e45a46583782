//! Operations that work on any type. The runtime implements them and the back ends call them like builtins.

use crate::{Slot, SlotKind, Type};

/// Each routine is given a type, then its arguments flattened into slots. It borrows the arguments, and the caller
/// owns the results. For the array and map routines the type is the container's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Routine {
    /// `(capacity, is_fixed) -> array`
    ArrayNew,
    /// `(count, is_fixed, element) -> array`. Each element is a deep copy.
    ArrayFilled,
    /// `(bytes) -> array`. The string holds the elements' slots, little-endian.
    ArrayFromBytes,
    /// `(array) -> int`
    ArrayCapacity,
    /// `(array)`
    ArrayClear,
    /// `(array, index, element)`
    ArrayInsert,
    /// `(array, index) -> element`
    ArrayRemove,
    /// `(array, index) -> element`
    ArraySwapRemove,
    /// `(array, element)`
    ArrayFill,
    /// `(array)`
    ArrayReverse,
    /// `(array, element) -> int`, -1 if absent.
    ArrayIndexOf,
    /// `(array, from, to) -> array`
    ArraySlice,
    /// `(array)`
    ArrayShuffle,
    /// `(array, offset)`: stable, by the slot at that offset in each element.
    ArraySort,
    /// `(capacity) -> map`
    MapNew,
    /// `(map, key, value)`. The key must be absent.
    MapInsert,
    /// `(map, entry)`
    MapRemove,
    /// `(map)`
    MapClear,
    /// `(map) -> int`
    MapCount,
    /// `(map) -> int`: the serial number that the next new entry will get.
    MapNextSerial,
    /// `(map, entry, serial, end) -> entry`: the first live entry whose serial number is in `serial..end`, or -1.
    /// The entry given is where to start looking.
    MapNext,
    /// `(string, from, to) -> string`. This and the next two keep both ends within the string.
    TextSlice,
    /// `(string, from, to, other) -> bool`
    SliceEquals,
    /// `(string, from, to, map) -> entry`, or -1.
    FindSlice,
    /// `() -> builder or host object`: its zero.
    New,
    /// `(object, name) -> int`: a layer's index. The type is the name's.
    FindLayer,
    /// `(object, name, x, y, value)`. The type is the name's.
    SetCell,
    /// `(field..) -> instance`. Unlike the others, it takes over its arguments' counts.
    InstanceNew,
    /// `(container, index) -> cursor`. For this and the next, the type is the [cursor](crate::cursor)'s.
    Follow,
    /// `(container, move, index, index)`: brings the container's cursors up to date.
    Move,
    /// `(a, b) -> bool`
    Equal,
    /// `(value) -> value`
    DeepCopy,
    /// `(value) -> string`
    Format,
    /// `(int, float or string, specification..) -> string`
    FormatAs,
    /// `(message)`: faults.
    Fail,
    /// `(a, b)`: faults, showing both.
    FailAssertEqual,
    /// `(value)`: faults, because no arm matches the value.
    FailMatch,
    /// `() -> int`: the [`field_number`] of the next default that the value being loaded needs, or -1.
    WantedDefault,
    /// `(value)`: gives it that default.
    GiveDefault,
    /// `() -> value`: the result of the last builtin that took a template.
    FinishLoading,
    /// `(argument.., index) -> result..`: calls a function of the host's. The type is a tuple of the arguments.
    CallHost,
    /// `(atom, set) -> int`, where the set is an index into the program's atom sets.
    AtomCode,
}

impl Routine {
    /// Whether it may move, replace or remove elements of its first argument.
    pub fn changes_container(self) -> bool {
        use Routine::*;
        self.resizes_container() || matches!(self, ArrayFill | ArrayReverse | ArrayShuffle | ArraySort | Move)
    }

    pub fn resizes_container(self) -> bool {
        use Routine::*;
        matches!(self, ArrayClear | ArrayInsert | ArrayRemove | ArraySwapRemove | MapInsert | MapRemove | MapClear)
    }
}

/// Names a struct's field in one slot.
pub fn field_number(owner: Type, position: usize) -> Slot {
    Slot::from(owner.0) << 32 | position as Slot
}

/// How one operand of a string concatenation is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Part {
    String,
    Int,
    Float,
}

impl Part {
    pub fn of(kind: SlotKind) -> Part {
        match kind {
            SlotKind::Reference => Part::String,
            SlotKind::Int => Part::Int,
            SlotKind::Float => Part::Float,
        }
    }
}
