//! Rust closures that scripts call through `extern fn`, and the Rust values that pass between host and script.

use std::cell::RefCell;
use std::rc::Rc;

use chasm_types::{Declared, ExternSignature, Passed, Slot, Type};

use super::{Argument, AtomNumber, Items, List, Outcome, Stored};
use crate::heap::Heap;
use crate::{Runtime, Stop};

/// A value that a host can be handed: `i64`, `f64`, `bool`, `String`, [`AtomName`], a [record](crate::records) or a `Vec`.
///
/// # Safety
/// It borrows nothing from the heap, and its `PASSED` is a value of its `RESULT`.
pub unsafe trait Owned: for<'call> Argument<'call> + Outcome + 'static {}

/// An atom, by its name without the colon.
#[derive(Clone, Debug, PartialEq, Eq)]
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

// SAFETY: it takes one atom.
unsafe impl Argument<'_> for AtomName {
    const PASSED: Passed = AtomNumber::PASSED;

    unsafe fn read(runtime: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop> {
        // SAFETY: the caller's promise. It cannot be stored, so it is never read without a runtime.
        unsafe { Ok(AtomName((*runtime).types.atom_name(AtomNumber::read(runtime, next)?.0).into())) }
    }
}

// SAFETY: it gives one atom.
unsafe impl Outcome for AtomName {
    const RESULT: Declared = Declared::Plain(Type::ATOM);

    unsafe fn give(self, runtime: &mut Runtime, next: &mut *mut Slot) -> Result<(), Stop> {
        // SAFETY: the caller's promise; an atom is its number.
        unsafe { runtime.types.atom(&self.0).give(runtime, next) }
    }
}

// SAFETY: it takes what `Items` does.
unsafe impl<'call, Element: Argument<'call> + Stored + 'call> Argument<'call> for Vec<Element> {
    const PASSED: Passed = Passed::Value(Self::TYPE);

    unsafe fn read(runtime: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop> {
        // SAFETY: the caller's promise.
        Ok(unsafe { Items::<Element>::read(runtime, next) }?.iter().collect())
    }
}

// SAFETY: it stores what `List` does.
unsafe impl<Element: Stored> Stored for Vec<Element> {
    const TYPE: Declared = List::<Element>::TYPE;

    unsafe fn store(self, heap: &mut Heap, next: &mut *mut Slot) -> Result<(), Stop> {
        // SAFETY: the caller's promise.
        unsafe { List::<Element>::collect(heap, self)?.store(heap, next) }
    }
}

type Call = dyn Fn(&mut Runtime, *mut Slot) -> Result<(), Stop>;

/// A closure of the host's, under the name that `extern fn` binds it by.
#[derive(Clone)]
pub struct HostFunction {
    signature: ExternSignature,
    call: Rc<Call>,
}

/// A closure of up to eight [`Owned`] parameters. It returns nothing, a value, a tuple, or a `Result` of one with a
/// [`Stop`] that becomes the script's fault.
pub trait IntoHostFunction<Parameters> {
    fn named(self, name: &str) -> HostFunction;
}

impl HostFunction {
    pub fn signature(&self) -> &ExternSignature {
        &self.signature
    }
}

impl Runtime {
    /// # Safety
    /// `slots` holds that function's arguments, and has room for its results.
    #[inline]
    pub(crate) unsafe fn call_host(&mut self, index: usize, slots: *mut Slot) -> Result<(), Stop> {
        let call = Rc::as_ptr(&self.host_functions[index].call);
        // SAFETY: the closure is not given the runtime, so nothing can drop it during the call.
        unsafe { (*call)(self, slots) }
    }
}

macro_rules! closures {
    ($(($($parameter:ident)*))*) => {$(
        impl<Closure, Given: Outcome, $($parameter: Owned),*> IntoHostFunction<($($parameter,)*)> for Closure
        where
            Closure: FnMut($($parameter),*) -> Given + 'static,
        {
            fn named(self, name: &str) -> HostFunction {
                let closure = RefCell::new(self);
                let call = move |runtime: &mut Runtime, slots: *mut Slot| {
                    let _next = &mut slots.cast_const();
                    // SAFETY: the checker has matched the call against the signature below.
                    let outcome = Stop::guard(|| unsafe {
                        let given = closure.borrow_mut()($($parameter::read(runtime, _next)?),*);
                        given.give(runtime, &mut { slots })
                    });
                    outcome.map_or(Ok(()), Err)
                };
                let parameters = vec![$($parameter::RESULT),*];
                HostFunction { signature: ExternSignature { name: name.into(), parameters, result: Given::RESULT }, call: Rc::new(call) }
            }
        }
    )*};
}

closures! { () (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) (A B C D E F G H) }
