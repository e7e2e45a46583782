//! Builtins that take or give a value of any type, as a snapshot.

use std::marker::PhantomData;

use chasm_types::{Declared, Passed, Slot, Type};

use super::{Argument, Outcome};
use crate::heap::HeapId;
use crate::snapshot::{Restoration, Snapshot};
use crate::{Runtime, Stop};

/// A value that says which type a builtin's result has, and that is the result if nothing else fits.
pub struct Template<'a> {
    ty: Type,
    /// The value, and then one of each struct within it, with its defaults.
    slots: Vec<Slot>,
    borrowed: PhantomData<&'a ()>,
}

/// A result of the [`Template`]'s type. It owns its references.
pub struct Restored(Vec<Slot>, Type, HeapId);

impl Template<'_> {
    /// The template itself.
    pub fn keep(mut self, runtime: &mut Runtime) -> Restored {
        self.slots.truncate(runtime.types.size(self.ty));
        // SAFETY: the argument is still borrowed.
        unsafe { runtime.retain(self.ty, &self.slots) };
        Restored(self.slots, self.ty, runtime.heap.id)
    }

    /// The first of the snapshot's values, and a sentence on each kind of thing in it that could not be kept.
    pub fn restore(self, runtime: &mut Runtime, snapshot: &Snapshot) -> Result<(Restored, Vec<String>), Stop> {
        let ty = self.ty;
        if !snapshot.values.first().is_some_and(|saved| snapshot.fits(saved, ty, &runtime.types)) {
            let misfit = format!("the saved value does not fit `{}`, so the default is used", runtime.types.name(ty));
            return Ok((self.keep(runtime), vec![misfit]));
        }
        let (examples, structs) = (&self.slots[runtime.types.size(ty)..], runtime.types.structs_within(ty));
        let mut defaults = |runtime: &mut Runtime, owner: Type, position: usize, slots: &mut Vec<Slot>| {
            let types = &runtime.types;
            let first: usize =
                structs.iter().take_while(|&&other| other != owner).map(|&other| types.size(other)).sum();
            let Some(field) = types.as_struct(owner).map(|definition| &definition.fields[position]) else {
                return Ok(false);
            };
            let (start, field_type) = (slots.len(), field.ty);
            slots.extend(&examples[first + field.offset..][..types.size(field_type)]);
            // SAFETY: the arguments are still borrowed, and that is a value of the field's type.
            unsafe { runtime.deep_copy(field_type, slots[start..].as_mut_ptr()) }.map(|()| true)
        };
        let mut restoration = Restoration::new(snapshot).noting_removals();
        // SAFETY: the value fits, and the restoration is used with one runtime.
        unsafe {
            let slots = restoration.restore(Some(0), ty, runtime, &mut defaults)?;
            Ok((Restored(slots, ty, runtime.heap.id), restoration.finish(runtime).collect()))
        }
    }
}

/// Takes a type's number, and the slots of the types that `parts` gives for it.
unsafe fn typed_slots<'a>(
    runtime: *const Runtime,
    next: &mut *const Slot,
    parts: impl FnOnce(&chasm_types::Types, Type) -> Vec<Type>,
) -> (Type, &'a [Slot]) {
    // SAFETY: the caller has those slots. Only the types are borrowed, which no context changes before the call.
    unsafe {
        let (types, ty) = (&(*runtime).types, Type(**next as u32));
        let slots =
            std::slice::from_raw_parts(next.add(1), parts(types, ty).iter().map(|&part| types.size(part)).sum());
        *next = slots.as_ptr_range().end;
        (ty, slots)
    }
}

// SAFETY: it takes what `Passed::Any` describes.
unsafe impl Argument<'_> for Snapshot {
    const PASSED: Passed = Passed::Any;

    unsafe fn read(runtime: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop> {
        // SAFETY: the caller's promise.
        unsafe { Ok(Snapshot::take(&(*runtime).types, [typed_slots(runtime, next, |_, ty| vec![ty])])) }
    }
}

// SAFETY: it takes what `Passed::Template` describes.
unsafe impl<'call> Argument<'call> for Template<'call> {
    const PASSED: Passed = Passed::Template;

    unsafe fn read(runtime: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop> {
        // SAFETY: the caller's promise.
        let (ty, slots) =
            unsafe { typed_slots(runtime, next, |types, ty| [vec![ty], types.structs_within(ty)].concat()) };
        // SAFETY: the builtin, which may be lent the runtime, has not begun.
        unsafe { (*runtime).template = ty };
        Ok(Template { ty, slots: slots.into(), borrowed: PhantomData })
    }
}

// SAFETY: the checker gives the call the template's type, and one of another type is refused.
unsafe impl Outcome for Restored {
    const RESULT: Declared = Declared::Plain(Type::UNKNOWN);

    unsafe fn give(self, runtime: &mut Runtime, next: &mut *mut Slot) -> Result<(), Stop> {
        runtime.heap.require_own(self.2)?;
        if self.1 != runtime.template {
            return Err(Stop::fault("a builtin gave a value that it had restored as another type"));
        }
        // SAFETY: the caller has room for the result.
        unsafe { next.copy_from_nonoverlapping(self.0.as_ptr(), self.0.len()) };
        Ok(())
    }
}
