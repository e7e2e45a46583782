//! Builtins that take or give a value of any type, as a snapshot.

use std::io::Write;

use chasm_types::{Declared, Passed, Slot, Type};

use super::{Argument, Outcome};
use crate::snapshot::{Restoration, Snapshot};
use crate::{Runtime, Stop};

/// A value that says which type a builtin's result has, and that is the result if nothing else fits.
pub struct Template {
    ty: Type,
    /// The value, and then one of each struct within it, with its defaults.
    slots: Vec<Slot>,
}

/// A result of the [`Template`]'s type.
pub struct Restored {
    template: Template,
    /// With what to call it in messages.
    source: Option<(Snapshot, String)>,
}

impl Template {
    /// The first of the snapshot's values. What of it does not fit is reported on standard error, under `name`.
    pub fn restore(self, snapshot: Snapshot, name: String) -> Restored {
        Restored { template: self, source: Some((snapshot, name)) }
    }

    /// The template itself.
    pub fn keep(self) -> Restored {
        Restored { template: self, source: None }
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
unsafe impl Argument for Snapshot {
    const PASSED: Passed = Passed::Any;

    unsafe fn read(runtime: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop> {
        // SAFETY: the caller's promise.
        unsafe { Ok(Snapshot::take(&(*runtime).types, [typed_slots(runtime, next, |_, ty| vec![ty])])) }
    }
}

// SAFETY: it takes what `Passed::Template` describes.
unsafe impl Argument for Template {
    const PASSED: Passed = Passed::Template;

    unsafe fn read(runtime: *mut Runtime, next: &mut *const Slot) -> Result<Self, Stop> {
        // SAFETY: the caller's promise.
        let (ty, slots) =
            unsafe { typed_slots(runtime, next, |types, ty| [vec![ty], types.structs_within(ty)].concat()) };
        Ok(Template { ty, slots: slots.into() })
    }
}

// SAFETY: the checker gives the call the template's type, and each way below gives a value of that.
unsafe impl Outcome for Restored {
    const RESULT: Declared = Declared::Plain(Type::UNKNOWN);
    const CAN_FAULT: bool = true;

    unsafe fn give(self, runtime: &mut Runtime, next: &mut *mut Slot) -> Result<(), Stop> {
        let Template { ty, slots } = self.template;
        let (fallback, examples) = slots.split_at(runtime.types.size(ty));
        let structs = runtime.types.structs_within(ty);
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
        // SAFETY: the restoration is used with one runtime; the caller has room for the result.
        unsafe {
            let mut restored = None;
            if let Some((snapshot, name)) = &self.source {
                let mut restoration = Restoration::new(snapshot);
                if snapshot.values.first().is_some_and(|saved| snapshot.fits(saved, ty, &runtime.types)) {
                    restored = Some(restoration.restore(Some(0), ty, runtime, &mut defaults)?);
                }
                let misfit = format!("it is not a `{}`, so the default is used", runtime.types.name(ty));
                for note in restoration.finish(runtime).chain(restored.is_none().then_some(misfit)) {
                    _ = writeln!(std::io::stderr(), "chasm: {name}: {note}");
                }
            }
            if restored.is_none() {
                runtime.retain(ty, fallback);
            }
            next.copy_from_nonoverlapping(restored.as_deref().unwrap_or(fallback).as_ptr(), fallback.len());
        }
        Ok(())
    }
}
