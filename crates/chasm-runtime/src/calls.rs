//! Every function that compiled code calls, with its true signature. None of them unwinds.
//!
//! The signatures derive from the functions' Rust types. The VM is Rust itself, and inlines the heap's operations.

use chasm_types::arithmetic::Binary;
use chasm_types::{Part, Slot, Type};

use crate::heap::{Array, LayerView, Map, Object, Reuse, bytes_of, same_text};
use crate::{Builtin, Runner, Runtime, Stop};

/// An `extern "C"` function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Call {
    pub address: *const (),
    pub parameters: &'static [Word],
    pub result: Option<Word>,
}

/// How an argument or a result is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    /// As wide as a pointer. A reference in a slot is an `Int`.
    Address,
    Int,
    Float,
}

/// A Rust type that is passed as one word.
pub trait AsWord {
    const WORD: Word;
}

macro_rules! words {
    ($($word:ident: $([$($generics:tt)*] $ty:ty),+;)*) => {$($(
        impl<$($generics)*> AsWord for $ty {
            const WORD: Word = Word::$word;
        }
    )+)*};
}

words! {
    Address: [T] &T, [T] &mut T, [T] *const T, [T] *mut T, [] Option<Stop>;
    Int: [] u64, [] i64;
    Float: [] f64;
}

/// The [`Call`] for a function, which must have exactly these types.
#[macro_export]
macro_rules! call_of {
    ($function:expr, ($($ty:ty),*) $(-> $result:ty)?) => {{
        let function: unsafe extern "C" fn($($ty),*) $(-> $result)? = $function;
        $crate::calls::Call {
            address: function as *const (),
            parameters: &[$(<$ty as $crate::calls::AsWord>::WORD),*],
            result: None$(.or(Some(<$result as $crate::calls::AsWord>::WORD)))?,
        }
    }};
}

impl Builtin {
    pub fn call(&self) -> Call {
        call_of!(self.glue, (*mut Runtime, *mut Slot) -> Option<Stop>)
    }

    pub fn call_on_floats(&self) -> Option<Call> {
        Some(call_of!(self.on_floats?, (f64, f64) -> f64))
    }
}

impl From<Runner> for Call {
    fn from(runner: Runner) -> Call {
        call_of!(runner.run, (&mut Runtime, u64, u64, *mut Slot) -> Option<Stop>)
    }
}

/// One operand of [`Helper::Concatenate`].
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Piece {
    pub value: Slot,
    pub part: Part,
}

macro_rules! helpers {
    ($($(#[$doc:meta])* $name:ident($($parameter:ident: $ty:ty),*) $(-> $result:ty)? $body:block)*) => {
        /// What compiled code calls besides builtins and routines: the slow parts of the IR's instructions.
        #[derive(Clone, Copy, Debug)]
        pub enum Helper {
            $($(#[$doc])* $name),*
        }

        impl From<Helper> for Call {
            fn from(helper: Helper) -> Call {
                match helper {$(
                    Helper::$name => {
                        #[allow(non_snake_case, unused_unsafe, reason = "a profile shows this name; a few are safe")]
                        unsafe extern "C" fn $name($($parameter: $ty),*) $(-> $result)? {
                            // SAFETY: compiled code passes what the IR instruction has, whose types are proved.
                            unsafe { $body }
                        }
                        call_of!($name, ($($ty),*) $(-> $result)?)
                    }
                )*}
            }
        }
    };
}

helpers! {
    Destroy(runtime: &mut Runtime, object: Slot) {
        runtime.heap.destroy(object)
    }

    MakeRoom(runtime: &mut Runtime, array: Slot) -> Option<Stop> {
        runtime.heap.reserve(Array::from_slot(array), 1).err()
    }

    /// Leaves the result in the first piece.
    Concatenate(runtime: &mut Runtime, pieces: *mut Piece, count: u64, departing_holders: u64) -> Option<Stop> {
        let parts = std::slice::from_raw_parts(pieces, count as usize).iter().map(|piece| (piece.part, piece.value));
        runtime.heap.concatenate(parts, Reuse { departing_holders }).map(|text| (*pieces).value = text).err()
    }

    /// The same for the commonest parts, two strings, which it takes from the first two pieces.
    Join(runtime: &mut Runtime, pieces: *mut Piece, departing_holders: u64) -> Option<Stop> {
        let (texts, reuse) = ([(*pieces).value, (*pieces.add(1)).value], Reuse { departing_holders });
        let joined = runtime.heap.join_quickly(texts, reuse).map_or_else(|| runtime.heap.join_slowly(texts, reuse), Ok);
        joined.map(|text| (*pieces).value = text).err()
    }

    FindWord(runtime: &Runtime, map: Slot, stride: u64, key: Slot) -> i64 {
        runtime.heap.find_word(Map::from_slot(map), stride as usize, key)
    }

    FindText(runtime: &Runtime, map: Slot, stride: u64, key: Slot) -> i64 {
        runtime.heap.find_text(Map::from_slot(map), stride as usize, key)
    }

    Find(runtime: &Runtime, map: Slot, key: *const Slot) -> i64 {
        runtime.heap.find(Map::from_slot(map), key)
    }

    ViewLayer(runtime: &Runtime, object: Slot, ty: u64, name: Slot) -> *const LayerView {
        Object::view_of(object, Type(ty as u32), name, &runtime.types)
    }

    TextEqual(a: Slot, b: Slot) -> u64 {
        same_text(a, b).into()
    }

    TextLess(a: Slot, b: Slot) -> u64 {
        (bytes_of(a) < bytes_of(b)).into()
    }

    /// On the floats' bits, since a back end may pass only ints to what it seldom calls.
    FloatRemainder(_runtime: &Runtime, a: Slot, b: Slot) -> Slot {
        Binary::FloatRemainder.apply(a, b).unwrap_or_default()
    }
}
