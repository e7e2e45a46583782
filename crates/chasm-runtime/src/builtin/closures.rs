//! Rust closures that scripts call through `extern fn`.

use std::cell::RefCell;
use std::rc::Rc;

use chasm_types::{ExternSignature, Slot};

use super::{Outcome, Owned};
use crate::{Runtime, Stop};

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
