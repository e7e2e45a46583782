//! A script's function value in the hands of the host.

use std::marker::PhantomData;

use chasm_runtime::{Argument, Arguments, Destination, Held, Owned, Results, Runtime, Stop, Stored};
use chasm_types::{Declared, Passed, Slot};

use crate::{Error, Instance};

/// A script's function value, which keeps what it has captured alive. `Callback<(i64,), bool>` is `fn(int) -> bool`.
///
/// It goes through a reload as a persistent attribute does. Using one that had no match there, or using it with
/// another instance, is an error.
pub struct Callback<Taken, Given> {
    held: Held,
    types: PhantomData<fn(Taken) -> Given>,
}

impl<Taken: Arguments, Given: Results> Callback<Taken, Given> {
    pub fn call(&self, instance: &mut Instance, arguments: Taken) -> Result<Given, Error> {
        instance.prepare()?;
        let (program, refusal) = (instance.program.clone(), |why: &str| Error::Refused(why.into()));
        let (ty, _) = instance.runtime.held(&self.held).map_err(refusal)?;
        let call = program.callers.get(&ty).ok_or_else(|| {
            refusal(&format!(
                "the host cannot call a `{}` in this program, unless an `extern fn` takes one",
                <Self as Stored>::TYPE
            ))
        })?;
        // SAFETY: the value's type has adopted these, and its caller takes the value and then its arguments.
        unsafe {
            call.make(instance, |runtime, next| {
                self.clone().store(runtime, next)?;
                arguments.write(runtime, next)
            })
        }
    }
}

impl<Taken, Given> Clone for Callback<Taken, Given> {
    fn clone(&self) -> Self {
        Callback { held: self.held.clone(), types: PhantomData }
    }
}

impl<Taken: Arguments, Given: Results> std::fmt::Debug for Callback<Taken, Given> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}", <Self as Stored>::TYPE)
    }
}

// SAFETY: it is only a token.
unsafe impl<Taken: Arguments + 'static, Given: Results + 'static> Owned for Callback<Taken, Given> {}

// SAFETY: it takes one function value.
unsafe impl<Taken: Arguments, Given: Results> Argument<'_> for Callback<Taken, Given> {
    const PASSED: Passed = Passed::Value(<Self as Stored>::TYPE);

    unsafe fn read(runtime: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop> {
        // SAFETY: the caller's promise. No builtin takes one, so nothing else has borrowed the runtime.
        unsafe {
            let value = next.cast::<[Slot; 2]>().read();
            *next = next.add(2);
            Ok(Callback { held: (*runtime).hold(<Self as Stored>::TYPE, value)?, types: PhantomData })
        }
    }
}

// SAFETY: it gives one function value, of the only type that has adopted this one.
unsafe impl<Taken: Arguments, Given: Results> Stored for Callback<Taken, Given> {
    const TYPE: Declared = Declared::Function(Taken::TYPES, &Given::TYPE);

    unsafe fn store(self, to: &mut impl Destination, next: &mut *mut Slot) -> Result<(), Stop> {
        let runtime = to.runtime()?;
        let (ty, value) = runtime.held(&self.held).map_err(Stop::fault)?;
        let value = [value[0], value[1]];
        // SAFETY: the runtime holds it, and the caller has room.
        unsafe {
            runtime.retain(ty, &value);
            next.cast::<[Slot; 2]>().write(value);
            *next = next.add(2);
        }
        Ok(())
    }
}
