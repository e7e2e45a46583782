//! How a builtin is declared: one documented Rust function, from which [`builtins!`] derives the checker's signature
//! and the glue that back ends call. [`records!`](crate::records) does the same for a struct.

mod any;
mod arguments;
mod calls;
mod closures;
mod outcomes;
mod records;

pub use any::*;
pub use arguments::*;
pub use calls::*;
use chasm_types::{Effect, Signature, Slot};
pub use closures::*;
pub use outcomes::*;

use crate::{Runtime, Stop};

/// Calls a builtin on the arguments in the slots, and leaves its result there.
///
/// # Safety
/// The slots hold live values of the signature's types, and have room for its result.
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
        $visibility static $list: &[$crate::Builtin] = &[$({
            const SIGNATURE: $crate::chasm_types::Signature = $crate::chasm_types::Signature::new(
                $crate::builtins!(@names $function $($($name)+)?),
                concat!($($doc, "\n"),+),
                stringify!($list),
                &[$($crate::chasm_types::Parameter {
                    name: stringify!($parameter),
                    passed: <$ty as $crate::Argument>::PASSED,
                }),*],
                <$crate::builtins!(@result $($result)?) as $crate::Outcome>::RESULT,
                <$crate::builtins!(@result $($result)?) as $crate::Outcome>::CAN_FAULT,
            );
            unsafe extern "C" fn glue(runtime: *mut $crate::Runtime, slots: *mut $crate::chasm_types::Slot) -> Option<$crate::Stop> {
                // SAFETY: the signature above comes from the same types, and back ends pass what it says.
                unsafe {
                    $crate::run_builtin(SIGNATURE.effect, runtime, slots, |_next| {
                        Ok($function($(<$ty as $crate::Argument>::read(runtime, _next)?),*))
                    })
                }
            }
            $crate::Builtin { signature: SIGNATURE, glue }
        }),*];
    };
    (@names $function:ident) => { &[stringify!($function)] };
    (@names $function:ident $($name:literal)+) => { &[$($name),+] };
    (@result) => { () };
    (@result $result:ty) => { $result };
}

/// The body of a [`Glue`].
///
/// # Safety
/// As for [`Glue`], and `call` reads the arguments that the signature describes.
#[doc(hidden)]
#[inline(always)]
pub unsafe fn run_builtin<Given: Outcome>(
    effect: Effect,
    runtime: *mut Runtime,
    slots: *mut Slot,
    call: impl FnOnce(&mut *const Slot) -> Result<Given, Stop>,
) -> Option<Stop> {
    // SAFETY: the caller's promise. The borrow of the runtime that `call` may have made is over when it returns.
    unsafe {
        let changed = (effect == Effect::ChangesTilemap).then(|| *slots);
        let stop = Stop::guard(|| call(&mut slots.cast_const())?.give(&mut *runtime, &mut { slots }));
        let refused = changed.and_then(|map| (*runtime).heap.tilemap_changed(map).err());
        stop.or(refused)
    }
}
