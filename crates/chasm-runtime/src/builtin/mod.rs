//! How a builtin is declared: one documented Rust function, from which [`builtins!`] derives the checker's signature
//! and the glue that back ends call. [`records!`](crate::records) does the same for a struct.

mod any;
mod arguments;
mod calls;
mod closures;
mod enums;
mod held;
mod objects;
mod outcomes;
mod owned;
mod records;

pub use any::*;
pub use arguments::*;
pub use calls::*;
use chasm_types::{Effect, Signature, Slot};
pub use closures::*;
pub use enums::*;
pub use held::*;
pub use outcomes::*;
pub use owned::*;

use crate::{Runtime, Stop};

/// Calls a builtin on the arguments in the slots, and leaves its result there.
///
/// # Safety
/// The slots hold live values of the signature's types, and have room for its result.
pub type Glue = unsafe extern "C" fn(*mut Runtime, *mut Slot) -> Option<Stop>;

/// Only [`builtins!`](crate::builtins) makes one, and its parts can only be read, so they always agree.
pub struct Builtin(Parts);

pub struct Parts {
    pub signature: Signature,
    pub glue: Glue,
    /// A quicker way in for machine code. A builtin of one float ignores the second.
    pub on_floats: Option<extern "C" fn(f64, f64) -> f64>,
}

impl std::ops::Deref for Builtin {
    type Target = Parts;

    #[inline(always)]
    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl Builtin {
    /// # Safety
    /// The glue, and the signature's formula, take and give what the signature says.
    #[doc(hidden)]
    pub const unsafe fn new(signature: Signature, glue: Glue) -> Builtin {
        Builtin(Parts { signature, glue, on_floats: None })
    }

    /// # Safety
    /// It takes one or two floats, and gives one.
    #[doc(hidden)]
    pub const unsafe fn with_on_floats(self, on_floats: extern "C" fn(f64, f64) -> f64) -> Builtin {
        Builtin(Parts { on_floats: Some(on_floats), ..self.0 })
    }

    #[doc(hidden)]
    pub extern "C" fn glue_of_formula(_: *mut Runtime, _: *mut Slot) -> Option<Stop> {
        Some(Stop::internal("a formula was called"))
    }
}

/// Declares a list of builtins.
///
/// A parameter is any [`Argument`] and the result any [`Outcome`]. `as "a" "b"` gives the names that scripts use, if
/// those are not just the function's own. Functions that share a name are overloads, tried in order. The last
/// parameters of one without overloads may have whole numbers as defaults: `sides: i64 = 6`.
///
/// With `formula` in place of `fn`, it takes and gives [terms](chasm_types::formula), and a call costs nothing. With
/// `maths`, it takes one or two floats, gives one and cannot panic, and machine code passes them in registers.
///
/// `#[role(..)]`, after the documentation, gives it a [`Role`](chasm_types::Role).
///
/// ```
/// use chasm_runtime::chasm_types::formula::Int;
///
/// chasm_runtime::builtins! {
///     pub static DICE;
///
///     /// The average roll of a die.
///     fn average(sides: i64) -> f64 as "average_roll" "mean_roll" {
///         (sides + 1) as f64 / 2.0
///     }
///
///     /// The face on the other side.
///     formula opposite(face: Int) -> Int {
///         7 - face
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
            $(#[role($role:ident $(($($detail:literal),+))?)])?
            $kind:ident $function:ident($($parameter:ident: $ty:ty $(= $default:literal)?),* $(,)?) $(-> $result:ty)? $(as $($name:literal)+)? $body:block
        )*
    ) => {
        $(
            $(#[doc = $doc])+
            #[inline(always)]
            #[allow(clippy::too_many_arguments, reason = "the script's signature")]
            fn $function($($parameter: $ty),*) $(-> $result)? $body
        )*

        $(#[$list_doc])*
        $visibility static $list: &[$crate::Builtin] = &[$(
            $crate::builtins!(@$kind $function($($parameter: $ty $(= $default)?),*) -> $crate::builtins!(@result $($result)?), [
                $crate::builtins!(@names $function $($($name)+)?), concat!($($doc, "\n"),+), stringify!($list)
            ] $(, $crate::chasm_types::Role::$role $(($($detail),+))?)?)
        ),*];
    };
    (@fn $function:ident($($parameter:ident: $ty:ty $(= $default:literal)?),*) -> $result:ty, [$($description:expr),+] $(, $role:expr)?) => {{
        const SIGNATURE: $crate::chasm_types::Signature = $crate::chasm_types::Signature::new(
            $($description,)+
            &[$($crate::chasm_types::Parameter {
                name: stringify!($parameter),
                passed: <$ty as $crate::Argument>::PASSED,
                default: $crate::builtins!(@default $($default)?),
            }),*],
            <$result as $crate::Outcome>::RESULT,
            <$result as $crate::Outcome>::CAN_FAULT,
        )$(.with_role($role))?;
        unsafe extern "C" fn glue(runtime: *mut $crate::Runtime, slots: *mut $crate::chasm_types::Slot) -> Option<$crate::Stop> {
            let (named, _call) = ($function, ());
            // Called out here, where only a safe function can be.
            let function = |$($parameter),*| named($($parameter),*);
            // SAFETY: the signature above comes from the same types, and back ends pass what it says.
            unsafe {
                let has_heap = false $(|| <$ty as $crate::Argument>::HAS_HEAP)*;
                $crate::run_builtin::<$result>(SIGNATURE.effect, has_heap, runtime, slots, |_next| {
                    Ok(function($($crate::lend::<$ty>(&_call, runtime, _next)?),*))
                })
            }
        }
        // SAFETY: likewise.
        unsafe { $crate::Builtin::new(SIGNATURE, glue) }
    }};
    (@maths $function:ident($a:ident: $a_type:ty $(, $b:ident: $b_type:ty)?) -> $result:ty, $($rest:tt)+) => {{
        extern "C" fn on_floats($a: f64, _second: f64) -> f64 {
            $(let $b = _second;)?
            $function($a $(, $b)?)
        }
        const PLAIN: $crate::Builtin = $crate::builtins!(@fn $function($a: $a_type $(, $b: $b_type)?) -> $result, $($rest)+);
        // SAFETY: it calls the same function, which takes and gives floats.
        unsafe { PLAIN.with_on_floats(on_floats) }
    }};
    (@formula $function:ident($($parameter:ident: $ty:ty),*) -> $result:ty, [$($description:expr),+] $(, $role:expr)?) => {{
        use $crate::chasm_types::{Parameter, Signature, formula::{Formula, Term}};
        const PARAMETERS: &[Parameter] = &[$(Parameter { name: stringify!($parameter), passed: <$ty>::PASSED, default: None }),*];
        let formula = Formula(|| {
            let named = $function;
            $(let $parameter: $ty = Term::argument();)*
            let result: $result = named($($parameter),*);
            Term::position(result)
        });
        let signature = Signature::new($($description,)+ PARAMETERS, <$result>::TYPE, false)$(.with_role($role))?;
        // SAFETY: the signature comes from the same terms.
        unsafe { $crate::Builtin::new(signature.with_formula(formula), $crate::Builtin::glue_of_formula) }
    }};
    (@names $function:ident) => { &[stringify!($function)] };
    (@names $function:ident $($name:literal)+) => { &[$($name),+] };
    (@default) => { None };
    (@default $default:literal) => { Some($default) };
    (@result) => { () };
    (@result $result:ty) => { $result };
}

/// Reads an argument that borrows for no longer than the glue's own variable lives.
///
/// # Safety
/// As for [`Argument::read`].
#[doc(hidden)]
#[inline(always)]
pub unsafe fn lend<'call, Taken: Argument<'call>>(
    _: &'call (),
    runtime: *mut Runtime,
    next: &mut *const Slot,
) -> Result<Taken, Stop> {
    // SAFETY: the caller's promise.
    unsafe { Taken::read(runtime, next) }
}

/// A builtin that runs a second instance can come to hold two heaps, and `mem::swap` is safe. Neither script could go on
/// after that, nor be dropped.
struct LentHeap(*const Runtime, crate::heap::HeapId);

impl Drop for LentHeap {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        extern "C" fn abort() -> ! {
            panic!("a builtin has exchanged the heaps of two instances")
        }
        // SAFETY: the builtin's borrow of the runtime is over, and the call is not.
        if unsafe { (*self.0).heap.id } != self.1 {
            abort()
        }
    }
}

/// The body of a [`Glue`].
///
/// # Safety
/// As for [`Glue`], and `call` reads the arguments that the signature describes.
#[doc(hidden)]
#[inline(always)]
pub unsafe fn run_builtin<Given: Outcome>(
    effect: Effect,
    has_heap: bool,
    runtime: *mut Runtime,
    slots: *mut Slot,
    call: impl FnOnce(&mut *const Slot) -> Result<Given, Stop>,
) -> Option<Stop> {
    // SAFETY: the caller's promise. The borrow of the runtime that `call` may have made is over when it returns.
    unsafe {
        let changed = (effect == Effect::ChangesObject).then(|| *slots);
        let stop = Stop::guard(|| {
            let lent = has_heap.then(|| LentHeap(runtime, (*runtime).heap.id));
            let given = call(&mut slots.cast_const());
            drop(lent);
            given?.give(&mut *runtime, &mut { slots })
        });
        let refused = changed.and_then(|object| (*runtime).heap.object_changed(object));
        stop.or(refused)
    }
}
