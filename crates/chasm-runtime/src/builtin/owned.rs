//! The Rust values that pass between host and script, as copies.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use chasm_types::{Declared, MAP_ENTRY_PREFIX, Need, Passed, Slot, Type};

use super::{Argument, AtomNumber, Destination, List, Outcome, Stored, put};
use crate::heap::{Array, Map};
use crate::{Runtime, Stop};

/// A value that a host can be handed: `i64`, `f64`, `bool`, `String`, [`AtomName`], a [record](crate::records), an
/// [enum](crate::enums), a function value, or a `Vec`, `Option`, `HashMap` or `BTreeMap` of those.
///
/// # Safety
/// It borrows nothing from the heap, and its `PASSED` is a value of its `RESULT`.
pub unsafe trait Owned: for<'call> Argument<'call> + Outcome + 'static {}

/// An atom, by its name without the colon.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AtomName(pub String);

// SAFETY: these are plain copies.
unsafe impl Owned for i64 {}
// SAFETY: likewise.
unsafe impl Owned for f64 {}
// SAFETY: likewise.
unsafe impl Owned for bool {}
// SAFETY: likewise.
unsafe impl Owned for String {}
// SAFETY: likewise.
unsafe impl Owned for AtomName {}
// SAFETY: likewise.
unsafe impl<Element: Owned + Stored> Owned for Vec<Element> {}
// SAFETY: likewise.
unsafe impl<Value: Owned + Stored> Owned for Option<Value> {}

impl Runtime {
    /// The program's type that stands for one which [needs](Need::Program) that.
    pub(crate) fn adopted(&self, declared: Declared) -> Result<Type, Stop> {
        self.types.adopted(declared).ok_or_else(|| Stop::internal("a value's type has not been matched"))
    }
}

// SAFETY: it takes one atom.
unsafe impl Argument<'_> for AtomName {
    const PASSED: Passed = AtomNumber::PASSED;

    unsafe fn read(runtime: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop> {
        // SAFETY: the caller's promise, which includes the runtime that this type needs.
        unsafe { Ok(AtomName((*runtime).types.atom_name(AtomNumber::read(runtime, next)?.0).into())) }
    }
}

// SAFETY: it gives one atom.
unsafe impl Stored for AtomName {
    const TYPE: Declared = Declared::Plain(Type::ATOM);

    unsafe fn store(self, to: &mut impl Destination, next: &mut *mut Slot) -> Result<(), Stop> {
        // SAFETY: the caller's promise; an atom is its number.
        unsafe { to.runtime()?.types.atom(&self.0).store(to, next) }
    }
}

// SAFETY: it takes one array.
unsafe impl<'call, Element: Argument<'call> + Stored + 'call> Argument<'call> for Vec<Element> {
    const PASSED: Passed = Passed::Value(Self::TYPE);

    unsafe fn read(runtime: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop> {
        // SAFETY: the caller's promise. The elements lie end to end, and each takes its own slots.
        unsafe {
            let array = Array::from_slot(i64::read(runtime, next)? as Slot);
            let (mut all, element) = (Vec::with_capacity(array.len()), &mut array.element(0, 0).cast_const());
            for _ in 0..array.len() {
                all.push(Element::read(runtime, element)?);
            }
            Ok(all)
        }
    }
}

// SAFETY: it stores what `List` does.
unsafe impl<Element: Stored> Stored for Vec<Element> {
    const TYPE: Declared = List::<Element>::TYPE;

    unsafe fn store(self, to: &mut impl Destination, next: &mut *mut Slot) -> Result<(), Stop> {
        // SAFETY: the caller's promise.
        unsafe { List::<Element>::collect_in(to, self)?.store(to, next) }
    }
}

// SAFETY: it takes a tag and then the value's slots, used or not.
unsafe impl<'call, Value: Argument<'call> + Stored> Argument<'call> for Option<Value> {
    const PASSED: Passed = Passed::Value(Self::TYPE);

    unsafe fn read(runtime: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop> {
        // SAFETY: the caller's promise.
        unsafe {
            if bool::read(runtime, next)? {
                return Value::read(runtime, next).map(Some);
            }
            *next = next.add(match const { Value::TYPE.need() } {
                Need::Program => (*runtime).types.size((*runtime).adopted(Value::TYPE)?),
                _ => Value::SLOTS,
            });
            Ok(None)
        }
    }
}

macro_rules! maps {
    ($([$($generics:tt)*] $ty:ty, [$($key:tt)*];)*) => {$(
        // SAFETY: it is a copy.
        unsafe impl<Key: Owned + Stored + $($key)*, Value: Owned + Stored, $($generics)*> Owned for $ty {}

        // SAFETY: it takes one map.
        unsafe impl<Key: Owned + Stored + $($key)*, Value: Owned + Stored, $($generics)*> Argument<'_> for $ty {
            const PASSED: Passed = Passed::Value(Self::TYPE);

            unsafe fn read(runtime: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop> {
                // SAFETY: the caller's promise. An entry has its key and then its value.
                unsafe {
                    let stride = (*runtime).heap.stride((*runtime).adopted(Self::TYPE)?);
                    let read = |entry: *mut Slot| {
                        let pair = &mut entry.add(MAP_ENTRY_PREFIX as usize).cast_const();
                        Ok((Key::read(runtime, pair)?, Value::read(runtime, pair)?))
                    };
                    Map::from_slot(i64::read(runtime, next)? as Slot).live_entries(stride).map(read).collect()
                }
            }
        }

        // SAFETY: it gives one new map.
        unsafe impl<Key: Stored, Value: Stored, $($generics)*> Stored for $ty {
            const TYPE: Declared = Declared::Map(&Key::TYPE, &Value::TYPE);

            unsafe fn store(self, to: &mut impl Destination, next: &mut *mut Slot) -> Result<(), Stop> {
                let map = to.runtime()?.new_map_of(Self::TYPE, self.into_iter())?;
                // SAFETY: the caller's promise.
                unsafe { put(map, next) };
                Ok(())
            }
        }
    )*};
}

maps! {
    [Hasher: BuildHasher + Default + 'static] HashMap<Key, Value, Hasher>, [Hash + Eq];
    [] BTreeMap<Key, Value>, [Ord];
}

impl Runtime {
    /// `declared` is the type of a map of such entries.
    fn new_map_of(
        &mut self,
        declared: Declared,
        entries: impl ExactSizeIterator<Item = (impl Stored, impl Stored)>,
    ) -> Result<Slot, Stop> {
        let ty = self.adopted(declared)?;
        let (map, (key_type, value_type)) = (self.heap.new_map(ty, entries.len())?, self.types.key_and_value(ty));
        let mut pair = vec![0; self.heap.stride(ty)];
        for (key, value) in entries {
            // SAFETY: the pair has room for both. The map takes counts of its own, so these are given up.
            unsafe {
                let next = &mut pair.as_mut_ptr();
                key.store(self, next).and_then(|()| value.store(self, next))?;
                // Rust's keys may differ where the script's do not.
                if self.heap.find(map, pair.as_ptr()) < 0 {
                    self.heap.insert_entry(map, pair.as_ptr())?;
                }
                self.release(key_type, &pair);
                self.release(value_type, &pair[self.types.size(key_type)..]);
            }
        }
        Ok(map.entries().slot())
    }
}
