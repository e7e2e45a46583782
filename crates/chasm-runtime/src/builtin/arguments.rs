//! What a builtin can take.

use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::time::Duration;

pub use chasm_types::Codes;
use chasm_types::{Declared, Need, Passed, Slot, Type};

use super::Stored;
use crate::heap::{Array, Heap, bytes_of};
use crate::{Runtime, Stop};

/// A type that a builtin can take.
///
/// # Safety
/// Compiled code trusts that `read` takes just the slots that `PASSED` describes. It borrows only for `'call`.
pub unsafe trait Argument<'call>: Sized {
    const PASSED: Passed;
    /// Whether it lends the heap, by itself or within the runtime.
    const HAS_HEAP: bool = false;

    /// # Safety
    /// Unless this is a context, `next` points to slots of the right type, whose value outlives `'call`. The runtime
    /// may be null for a value that [needs](Declared::need) nothing.
    unsafe fn read(runtime: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop>;
}

/// State of the host's own. Given to [`Runtime::add_host`], it reaches each builtin that takes a `&mut` of it.
pub trait Host: Any {
    /// A part of this state that builtins take by itself.
    fn part(&mut self, _wanted: TypeId) -> Option<&mut dyn Any> {
        None
    }

    /// The bytes that it holds for the script, such as textures. They count against the memory limit, and are asked
    /// for after each frame and whenever a builtin gives a [`Counted`](crate::Counted).
    fn memory(&self) -> usize {
        0
    }

    /// Is asked before a reload drops any data, to keep a copy of each save that the data may have come from. Gives a
    /// sentence on each copy. An error stops the reload.
    fn copy_saves(&mut self) -> Result<Vec<String>, String> {
        Ok(Vec::new())
    }

    /// The time since 1970, if the host has a calendar clock of its own.
    fn unix_time(&mut self) -> Option<Duration> {
        None
    }
}

impl dyn Host {
    /// This state or a part of it, if one has that type.
    #[inline(always)]
    pub(crate) fn find<State: Host>(&mut self) -> Option<&mut State> {
        if (self as &dyn Any).is::<State>() {
            return (self as &mut dyn Any).downcast_mut();
        }
        self.part(TypeId::of::<State>())?.downcast_mut()
    }
}

/// An int that a script may also give as an atom of the set.
pub struct Coded<Set>(pub i64, PhantomData<Set>);

impl<Set> From<i64> for Coded<Set> {
    fn from(code: i64) -> Self {
        Coded(code, PhantomData)
    }
}

/// A value of any type, as `print` shows it.
pub struct Shown<'a>(pub &'a [u8]);

/// A string, or the name of an atom.
pub struct Name<'a>(pub &'a [u8]);

/// A layer of the builtin's host object, which a script names by atom, string or index.
#[derive(Clone, Copy)]
pub struct LayerIndex(pub usize);

/// An atom's number; `Types::atom_name` has its name.
pub(crate) struct AtomNumber(pub i64);

/// A `strbuild`.
pub struct Builder<'a>(pub(crate) Array, PhantomData<&'a ()>);

/// An array.
pub struct Items<'a, Element>(Array, PhantomData<&'a Element>);

impl<'call, Element: Argument<'call> + Stored> Items<'_, Element> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Element> + Clone {
        const { assert!(matches!(Element::TYPE.need(), Need::Nothing), "take a `Vec` of these") };
        (0..self.len()).map(|index| {
            let next = &mut self.0.element(index, Element::SLOTS).cast_const();
            // SAFETY: the array is borrowed and holds this type, which needs no runtime.
            unsafe { Element::read(std::ptr::null_mut(), next) }.expect("only a context can be missing")
        })
    }
}

impl Builder<'_> {
    /// # Safety
    /// The array is a live builder.
    pub(crate) unsafe fn of(array: Array) -> Self {
        Builder(array, PhantomData)
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: a builder's elements are bytes, and it is borrowed.
        unsafe { self.0.view() }
    }

    #[inline(always)]
    pub(crate) fn append(self, heap: &mut Heap, bytes: &[u8]) -> Result<(), Stop> {
        heap.reserve(self.0, bytes.len())?;
        // SAFETY: there is room now.
        unsafe {
            let end = self.0.element(0, 0).cast::<u8>().add(self.0.len());
            crate::heap::copy_bytes(bytes, end);
            self.0.set_len(self.0.len() + bytes.len());
        }
        Ok(())
    }
}

macro_rules! arguments {
    ($([$($generics:tt)*] $ty:ty, $passed:expr, |$slot:ident| $value:expr;)*) => {$(
        // SAFETY: each of these is one slot.
        unsafe impl<'call, $($generics)*> Argument<'call> for $ty {
            const PASSED: Passed = $passed;

            #[inline(always)]
            unsafe fn read(_: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop> {
                // SAFETY: the caller's promise.
                unsafe {
                    // A plain read is merged with the next into one wide load, which has to wait until the caller's
                    // two stores have reached the cache. That made a builtin of eight floats twice as slow.
                    let $slot = next.read_volatile();
                    *next = next.add(1);
                    Ok($value)
                }
            }
        }
    )*};
}

const fn plain(ty: Type) -> Passed {
    Passed::Value(Declared::Plain(ty))
}

/// Most strings are short and ASCII, and for them the general check costs as much as the copy.
#[inline]
fn owned_text(bytes: &[u8]) -> String {
    if bytes.is_ascii() {
        // SAFETY: ASCII is UTF-8.
        unsafe { str::from_utf8_unchecked(bytes) }.into()
    } else {
        String::from_utf8_lossy(bytes).into()
    }
}

arguments! {
    [] i64, plain(Type::INT), |slot| slot as i64;
    [] f64, plain(Type::FLOAT), |slot| f64::from_bits(slot);
    [] bool, plain(Type::BOOL), |slot| slot != 0;
    [] AtomNumber, plain(Type::ATOM), |slot| AtomNumber(slot as i64);
    [] &'call [u8], plain(Type::STRING), |slot| bytes_of(slot);
    [] String, plain(Type::STRING), |slot| owned_text(bytes_of(slot));
    [] &'call [i64], plain(Type::INT_ARRAY), |slot| Array::from_slot(slot).view();
    [] Builder<'call>, plain(Type::BUILDER), |slot| Builder::of(Array::from_slot(slot));
    [] LayerIndex, Passed::Layer, |slot| LayerIndex(slot as usize);
    [] Shown<'call>, Passed::Shown, |slot| Shown(bytes_of(slot));
    [] Name<'call>, Passed::Name, |slot| Name(bytes_of(slot));
    [Set: Codes] Coded<Set>, Passed::Code(Set::SET), |slot| Coded::from(slot as i64);
    [Element: Argument<'call> + Stored] Items<'call, Element>, Passed::Value(Declared::Array(&Element::TYPE)),
        |slot| Items(Array::from_slot(slot), PhantomData);
}

macro_rules! contexts {
    ($([$($generics:tt)*] $ty:ty, $has_heap:literal, |$runtime:ident| $value:expr;)*) => {$(
        // SAFETY: a context takes no slot.
        unsafe impl<'call, $($generics)*> Argument<'call> for &'call mut $ty {
            const PASSED: Passed = Passed::Context;
            const HAS_HEAP: bool = $has_heap;

            #[inline(always)]
            unsafe fn read(runtime: *mut Runtime, _: &mut *const Slot) -> Result<Self, Stop> {
                // SAFETY: `Signature::new` allows one context, so this is the only borrow.
                let $runtime = unsafe { &mut *runtime };
                $value
            }
        }
    )*};
}

contexts! {
    [] Runtime, true, |runtime| Ok(runtime);
    [] Heap, true, |runtime| Ok(&mut runtime.heap);
    [State: Host] State, false, |runtime| {
        runtime.host().ok_or_else(|| Stop::fault("the host has not set this function up"))
    };
}
