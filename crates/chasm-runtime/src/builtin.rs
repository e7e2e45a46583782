//! How a builtin is declared: one documented Rust function, from which [`builtins!`] derives the checker's signature
//! and the glue that back ends call.

use std::any::{Any, TypeId};
use std::convert::Infallible;
use std::marker::PhantomData;

use chasm_types::{AtomSet, Passed, Signature, Slot, Type};

use crate::heap::{Array, Heap, Text, bytes_of};
use crate::{Runtime, Stop};

/// Calls a builtin on the arguments in the slots, and leaves its result in the first.
///
/// # Safety
/// The slots hold live values of the signature's types, and there is at least one slot.
pub type Glue = unsafe extern "C" fn(*mut Runtime, *mut Slot) -> Option<Stop>;

pub struct Builtin {
    pub signature: Signature,
    pub glue: Glue,
}

/// Declares a list of builtins.
///
/// A parameter is any [`Argument`] and the result any [`Outcome`]. `as "a" "b"` gives the names that scripts use, if
/// those are not just the function's own. Functions that share a name are overloads, tried in order.
///
/// ```
/// chasm_runtime::builtins! {
///     pub static DICE;
///
///     /// The average roll of a die.
///     fn average(sides: i64) -> f64 as "average_roll" "mean_roll" {
///         (sides + 1) as f64 / 2.0
///     }
/// }
/// assert_eq!(DICE[0].signature.name(), "average_roll");
/// ```
#[macro_export]
macro_rules! builtins {
    (
        $(#[$list_doc:meta])* $visibility:vis static $list:ident;
        $(
            $(#[doc = $doc:literal])+
            fn $function:ident($($parameter:ident: $ty:ty),* $(,)?) $(-> $result:ty)? $(as $($name:literal)+)? $body:block
        )*
    ) => {
        $(
            $(#[doc = $doc])+
            #[inline(always)]
            #[allow(clippy::too_many_arguments, reason = "the script's signature")]
            fn $function($($parameter: $ty),*) $(-> $result)? $body
        )*

        $(#[$list_doc])*
        $visibility static $list: &[$crate::Builtin] = &[$($crate::Builtin {
            signature: $crate::chasm_types::Signature::new(
                $crate::builtins!(@names $function $($($name)+)?),
                concat!($($doc, "\n"),+),
                &[$($crate::chasm_types::Parameter {
                    name: stringify!($parameter),
                    passed: <$ty as $crate::Argument>::PASSED,
                }),*],
                <$crate::builtins!(@result $($result)?) as $crate::Outcome>::TYPE,
                <$crate::builtins!(@result $($result)?) as $crate::Outcome>::CAN_FAULT,
            ),
            glue: {
                unsafe extern "C" fn glue(_runtime: *mut $crate::Runtime, slots: *mut $crate::chasm_types::Slot) -> Option<$crate::Stop> {
                    // SAFETY: the signature above comes from the same types, and back ends pass what it says.
                    $crate::Stop::guard(|| unsafe {
                        let _next = &mut slots.cast_const();
                        let outcome = $function($(<$ty as $crate::Argument>::read(_runtime, _next)?),*);
                        $crate::Outcome::into_slot(outcome).map(|slot| slots.write(slot))
                    })
                }
                glue
            },
        }),*];
    };
    (@names $function:ident) => { &[stringify!($function)] };
    (@names $function:ident $($name:literal)+) => { &[$($name),+] };
    (@result) => { () };
    (@result $result:ty) => { $result };
}

/// A type that a builtin can take.
pub trait Argument: Sized + sealed::Sealed {
    const PASSED: Passed;

    /// # Safety
    /// Unless this is a context, `next` points to a slot of the right type, whose value outlives the result.
    unsafe fn read(runtime: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop>;
}

/// A type that a builtin can return.
pub trait Outcome: sealed::Sealed {
    const TYPE: Type;
    const CAN_FAULT: bool = false;

    fn into_slot(self) -> Result<Slot, Stop>;
}

/// Compiled code trusts what these traits say about a type, so no other crate may implement them.
mod sealed {
    pub trait Sealed {}
}

/// State of the host's own. Stored in [`Runtime::host`], it reaches each builtin that takes a `&mut` of it.
pub trait Host: Any {
    /// A part of this state that builtins take by itself.
    fn part(&mut self, _wanted: TypeId) -> Option<&mut dyn Any> {
        None
    }
}

impl dyn Host {
    /// This state or a part of it, if one has that type.
    #[inline(always)]
    pub fn find<State: Host>(&mut self) -> Option<&mut State> {
        if (self as &dyn Any).is::<State>() {
            return (self as &mut dyn Any).downcast_mut();
        }
        self.part(TypeId::of::<State>())?.downcast_mut()
    }
}

/// A type that stands for an atom set; see [`Coded`].
pub trait Codes {
    const SET: &'static AtomSet;
}

/// An int that a script may also give as an atom of the set.
pub struct Coded<Set>(pub i64, PhantomData<Set>);

/// A value of any type, as `print` shows it.
pub struct Shown<'a>(pub &'a [u8]);

/// An atom's number; `Types::atom_name` has its name.
pub(crate) struct Atom(pub i64);

/// A `strbuild`.
pub struct Builder<'a>(pub(crate) Array, PhantomData<&'a ()>);

/// A `[]string` argument.
#[derive(Clone, Copy)]
pub struct Strings<'a>(&'a [Slot]);

/// A new `strbuild` or `[]string`, on its way to the script.
pub(crate) struct New<const TYPE: u32>(pub Array);
pub(crate) type NewBuilder = New<{ Type::BUILDER.0 }>;
pub(crate) type NewStrings = New<{ Type::STRING_ARRAY.0 }>;

impl<'a> Strings<'a> {
    pub fn iter(self) -> impl Iterator<Item = &'a [u8]> {
        // SAFETY: the borrowed array keeps its strings alive.
        self.0.iter().map(|&slot| unsafe { bytes_of(slot) })
    }
}

impl NewStrings {
    pub fn collect<'a>(heap: &mut Heap, strings: impl Iterator<Item = &'a [u8]>) -> Result<Self, Stop> {
        let array = heap.new_array(Type::STRING_ARRAY, 16, false)?;
        for bytes in strings {
            heap.reserve(array, 1)?;
            // SAFETY: there is room for one more, and the array takes over the new string's count.
            unsafe {
                *array.element(array.len(), 1) = heap.new_text(bytes)?.into_slot();
                array.set_len(array.len() + 1);
            }
        }
        Ok(New(array))
    }
}

impl Builder<'_> {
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
        impl<$($generics)*> sealed::Sealed for $ty {}

        impl<$($generics)*> Argument for $ty {
            const PASSED: Passed = $passed;

            #[inline(always)]
            unsafe fn read(_: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop> {
                // SAFETY: the caller's promise.
                unsafe {
                    let $slot = **next;
                    *next = next.add(1);
                    Ok($value)
                }
            }
        }
    )*};
}

arguments! {
    [] i64, Passed::Value(Type::INT), |slot| slot as i64;
    [] f64, Passed::Value(Type::FLOAT), |slot| f64::from_bits(slot);
    [] bool, Passed::Value(Type::BOOL), |slot| slot != 0;
    [] Atom, Passed::Value(Type::ATOM), |slot| Atom(slot as i64);
    [] &[u8], Passed::Value(Type::STRING), |slot| bytes_of(slot);
    [] &[i64], Passed::Value(Type::INT_ARRAY), |slot| Array::from_slot(slot).view();
    [] Strings<'_>, Passed::Value(Type::STRING_ARRAY), |slot| Strings(Array::from_slot(slot).view());
    [] Builder<'_>, Passed::Value(Type::BUILDER), |slot| Builder(Array::from_slot(slot), PhantomData);
    [] Shown<'_>, Passed::Shown, |slot| Shown(bytes_of(slot));
    [Set: Codes] Coded<Set>, Passed::Code(Set::SET), |slot| Coded(slot as i64, PhantomData);
}

macro_rules! contexts {
    ($([$($generics:tt)*] $ty:ty, |$runtime:ident| $value:expr;)*) => {$(
        impl<$($generics)*> sealed::Sealed for &mut $ty {}

        impl<$($generics)*> Argument for &mut $ty {
            const PASSED: Passed = Passed::Context;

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
    [] Runtime, |runtime| Ok(runtime);
    [] Heap, |runtime| Ok(&mut runtime.heap);
    [State: Host] State, |runtime| {
        let state = runtime.host.as_mut().and_then(|host| host.find());
        state.ok_or_else(|| Stop::fault("the host has not set this function up"))
    };
}

macro_rules! outcomes {
    ($($ty:ty, $script_type:expr, |$value:pat_param| $slot:expr;)*) => {$(
        impl Outcome for $ty {
            const TYPE: Type = $script_type;

            #[inline(always)]
            fn into_slot(self) -> Result<Slot, Stop> {
                let $value = self;
                Ok($slot)
            }
        }
    )*};
}

outcomes! {
    (), Type::VOID, |()| 0;
    i64, Type::INT, |value| value as Slot;
    f64, Type::FLOAT, |value| value.to_bits();
    bool, Type::BOOL, |value| value.into();
    Text, Type::STRING, |text| text.into_slot();
    NewBuilder, Type::BUILDER, |new| new.0.slot();
    NewStrings, Type::STRING_ARRAY, |new| new.0.slot();
    Infallible, Type::NEVER, |_| 0;
}

impl sealed::Sealed for () {}
impl sealed::Sealed for Text {}
impl sealed::Sealed for Infallible {}
impl<const TYPE: u32> sealed::Sealed for New<TYPE> {}
impl<Value> sealed::Sealed for Result<Value, Stop> {}

impl<Value: Outcome> Outcome for Result<Value, Stop> {
    const TYPE: Type = Value::TYPE;
    const CAN_FAULT: bool = true;

    #[inline(always)]
    fn into_slot(self) -> Result<Slot, Stop> {
        self?.into_slot()
    }
}
