//! Builtins that take or give a value of any type, as a snapshot.

use chasm_types::{Declared, Passed, Slot, Type};

use super::{Argument, Outcome};
use crate::heap::HeapId;
use crate::snapshot::{Loading, Snapshot};
use crate::{Runtime, Stop};

/// A value that says which type a builtin's result has, and that is the result if nothing else fits.
pub struct Template<'a> {
    ty: Type,
    value: &'a [Slot],
    /// The numbers of the fields within the type that have defaults, in order.
    has_default: &'a [Slot],
}

/// A result of the [`Template`]'s type, which the code after the call completes.
pub struct Restored(Loading, HeapId);

impl Template<'_> {
    /// The template itself.
    pub fn keep(self, runtime: &mut Runtime) -> Restored {
        // SAFETY: the argument is still borrowed.
        Restored(unsafe { Loading::of_value(runtime, self.ty, self.value) }, runtime.heap.id)
    }

    /// The first of the snapshot's values, and a sentence on each kind of thing in it that could not be kept.
    pub fn restore(self, runtime: &mut Runtime, snapshot: Snapshot) -> Result<(Restored, Vec<String>), Stop> {
        let ty = self.ty;
        if !snapshot.values.first().is_some_and(|saved| snapshot.fits(saved, ty, &runtime.types)) {
            let misfit = format!("the saved value does not fit `{}`, so the default is used", runtime.types.name(ty));
            return Ok((self.keep(runtime), vec![misfit]));
        }
        // SAFETY: the value fits, and the argument is still borrowed.
        let (loading, losses) = unsafe { Loading::of_snapshot(runtime, snapshot, (ty, self.value), self.has_default)? };
        Ok((Restored(loading, runtime.heap.id), losses))
    }
}

/// Takes a type's number, and a value of that type.
unsafe fn typed_slots<'a>(runtime: *const Runtime, next: &mut *const Slot) -> (Type, &'a [Slot]) {
    // SAFETY: the caller has those slots. Only the types are borrowed, which no context changes before the call.
    unsafe {
        let (types, ty) = (&(*runtime).types, Type(**next as u32));
        let slots = std::slice::from_raw_parts(next.add(1), types.size(ty));
        *next = slots.as_ptr_range().end;
        (ty, slots)
    }
}

// SAFETY: it takes what `Passed::Any` describes.
unsafe impl Argument<'_> for Snapshot {
    const PASSED: Passed = Passed::Any;

    unsafe fn read(runtime: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop> {
        // SAFETY: the caller's promise.
        unsafe { Ok(Snapshot::take(&(*runtime).types, [typed_slots(runtime, next)])) }
    }
}

// SAFETY: it takes what `Passed::Template` describes.
unsafe impl<'call> Argument<'call> for Template<'call> {
    const PASSED: Passed = Passed::Template;

    unsafe fn read(runtime: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop> {
        // SAFETY: the caller's promise.
        unsafe {
            let (ty, value) = typed_slots(runtime, next);
            (*runtime).template = ty;
            let has_default = std::slice::from_raw_parts(next.add(1), **next as usize);
            *next = has_default.as_ptr_range().end;
            Ok(Template { ty, value, has_default })
        }
    }
}

// SAFETY: the checker follows the call with `Routine::FinishLoading` for the template's type, and one of another type is refused.
unsafe impl Outcome for Restored {
    const RESULT: Declared = Declared::Plain(Type::UNKNOWN);

    unsafe fn give(self, runtime: &mut Runtime, _: &mut *mut Slot) -> Result<(), Stop> {
        runtime.heap.require_own(self.1)?;
        if self.0.ty != runtime.template {
            return Err(Stop::fault("a builtin gave a value that it had restored as another type"));
        }
        runtime.scratch.loadings.push(self.0);
        Ok(())
    }
}
