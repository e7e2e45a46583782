//! Builtins that take or give a value of any type.

use chasm_data::Format;
use chasm_types::{Declared, Passed, Slot, Type};

use super::{Argument, Outcome};
use crate::heap::HeapId;
use crate::snapshot::data::Target;
use crate::snapshot::{Loading, Snapshot};
use crate::{Runtime, Stop};

/// A value that says which type a builtin's result has, and that is the result if nothing else fits.
pub struct Template<'a> {
    ty: Type,
    value: &'a [Slot],
    /// The numbers of the fields within the type that have defaults, in order.
    has_default: &'a [Slot],
}

/// The type that the context of a call expects, which is the type of the builtin's result.
pub struct Wanted<'a, const IS_OPTIONAL: bool>(Target<'a>);

/// A value of any type, where it lies.
pub(crate) struct AnyValue<'a> {
    pub ty: Type,
    pub slots: &'a [Slot],
}

/// A result of the [`Template`]'s or the [`Wanted`] type, which the code after the call completes.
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

impl Wanted<'_, false> {
    /// The value in a file's text, and a sentence on each name that is ignored but looks like a field's.
    pub fn load(
        self,
        runtime: &mut Runtime,
        file: (&str, Format),
        text: &str,
    ) -> Result<(Restored, Vec<String>), Stop> {
        let (loading, doubts) = self.0.load(runtime, file, text)?;
        Ok((Restored(loading, runtime.heap.id), doubts))
    }
}

impl Wanted<'_, true> {
    pub(crate) fn parse_json(self, runtime: &mut Runtime, text: &[u8]) -> Result<Restored, Stop> {
        Ok(Restored(self.0.parse_json(runtime, text)?, runtime.heap.id))
    }
}

/// Takes a count, and that many slots.
unsafe fn counted_slots<'a>(next: &mut *const Slot) -> &'a [Slot] {
    // SAFETY: the caller has those slots.
    let slots = unsafe { std::slice::from_raw_parts(next.add(1), **next as usize) };
    *next = slots.as_ptr_range().end;
    slots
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
            Ok(Template { ty, value, has_default: counted_slots(next) })
        }
    }
}

// SAFETY: it takes what `Passed::Any` describes.
unsafe impl<'call> Argument<'call> for AnyValue<'call> {
    const PASSED: Passed = Passed::Any;

    unsafe fn read(runtime: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop> {
        // SAFETY: the caller's promise.
        let (ty, slots) = unsafe { typed_slots(runtime, next) };
        Ok(AnyValue { ty, slots })
    }
}

// SAFETY: it takes what `Passed::Wanted` describes.
unsafe impl<'call, const IS_OPTIONAL: bool> Argument<'call> for Wanted<'call, IS_OPTIONAL> {
    const PASSED: Passed = Passed::Wanted { is_optional: IS_OPTIONAL };

    unsafe fn read(runtime: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop> {
        // SAFETY: the caller's promise.
        unsafe {
            let ty = Type(**next as u32);
            ((*runtime).template, *next) = (ty, next.add(1));
            Ok(Wanted(Target { ty, made_by_code: counted_slots(next) }))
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
