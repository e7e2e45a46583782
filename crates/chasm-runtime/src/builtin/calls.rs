//! What a host can call a script's function with, and get back from it.

use chasm_types::{Declared, Slot, Type};

use super::{Outcome, Owned};
use crate::{Runtime, Stop};

/// A tuple of up to eight values to call a function with: anything [`Owned`], or `&str`.
///
/// # Safety
/// `write` gives one value of each of `TYPES`.
pub unsafe trait Arguments {
    #[doc(hidden)]
    const TYPES: &[Declared];

    /// # Safety
    /// `next` has room for them.
    #[doc(hidden)]
    unsafe fn write(self, runtime: &mut Runtime, next: &mut *mut Slot) -> Result<(), Stop>;
}

/// What a function gives: `()`, anything [`Owned`], or a tuple of two to four of those.
///
/// # Safety
/// `read` takes a value of `TYPE`, and borrows nothing from it.
pub unsafe trait Results: Sized {
    #[doc(hidden)]
    const TYPE: Declared;

    /// # Safety
    /// `next` points to such a value.
    #[doc(hidden)]
    unsafe fn read(runtime: &mut Runtime, next: &mut *const Slot) -> Result<Self, Stop>;
}

macro_rules! arguments {
    ($(($($part:ident $index:tt)*))*) => {$(
        // SAFETY: it gives each part in order.
        unsafe impl<$($part: Outcome),*> Arguments for ($($part,)*) {
            const TYPES: &[Declared] = &[$($part::RESULT),*];

            #[inline]
            unsafe fn write(self, _runtime: &mut Runtime, _next: &mut *mut Slot) -> Result<(), Stop> {
                // SAFETY: the caller's promise.
                $(unsafe { self.$index.give(_runtime, _next)? };)*
                Ok(())
            }
        }
    )*};
}

arguments! {
    () (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6) (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}

macro_rules! results {
    ($([$($part:ident)*] $ty:ty, $declared:expr;)*) => {$(
        // SAFETY: it takes each part in order, and those are owned.
        #[allow(unused_parens, unused_unsafe, clippy::needless_question_mark, reason = "for one part, and for none")]
        unsafe impl<$($part: Owned),*> Results for $ty {
            const TYPE: Declared = $declared;

            #[inline]
            unsafe fn read(_runtime: &mut Runtime, _next: &mut *const Slot) -> Result<Self, Stop> {
                // SAFETY: the caller's promise.
                unsafe { Ok(($($part::read(_runtime, _next)?),*)) }
            }
        }
    )*};
}

results! {
    [] (), Declared::Plain(Type::VOID);
    [A] A, A::RESULT;
    [A B] (A, B), Declared::Tuple(&[A::RESULT, B::RESULT]);
    [A B C] (A, B, C), Declared::Tuple(&[A::RESULT, B::RESULT, C::RESULT]);
    [A B C D] (A, B, C, D), Declared::Tuple(&[A::RESULT, B::RESULT, C::RESULT, D::RESULT]);
}
