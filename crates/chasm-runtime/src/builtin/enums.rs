//! Enums that Rust and a script both define.

use chasm_types::{Declared, Slot, SlotKind, Type};
use smallvec::{SmallVec, smallvec};

use super::{Destination, put};
use crate::{Runtime, Stop};

type Payload = SmallVec<[Slot; 16]>;

/// Declares enums that stand for a script's enums of the same name, variants and payloads.
///
/// ```
/// chasm_runtime::enums! {
///     #[derive(Debug)]
///     pub enum Order { Wait, Move(i64, i64), Say(String) }
/// }
/// ```
#[macro_export]
macro_rules! enums {
    ($(
        $(#[doc = $doc:literal])*
        $(#[derive($($derive:path),* $(,)?)])?
        $visibility:vis enum $name:ident {
            $($(#[doc = $variant_doc:literal])* $variant:ident $(($($ty:ty),+ $(,)?))?),+ $(,)?
        }
    )*) => {$(
        $(#[doc = $doc])*
        $(#[derive($($derive),*)])?
        $visibility enum $name {
            $($(#[doc = $variant_doc])* $variant $(($($ty),+))?),+
        }

        // SAFETY: the declaration and the code list the same variants and parts in the same order.
        unsafe impl $crate::Stored for $name {
            const TYPE: $crate::chasm_types::Declared = {
                static CHOICE: $crate::chasm_types::Choice = $crate::chasm_types::Choice {
                    name: stringify!($name),
                    variants: &[$((stringify!($variant), &[$($(<$ty as $crate::Stored>::TYPE),+)?])),+],
                };
                $crate::chasm_types::Declared::Enum(&CHOICE)
            };

            #[allow(irrefutable_let_patterns, reason = "there may be one variant")]
            unsafe fn store(
                self,
                to: &mut impl $crate::Destination,
                next: &mut *mut $crate::chasm_types::Slot,
            ) -> Result<(), $crate::Stop> {
                let mut indices = 0..;
                $(
                    let index = indices.next().unwrap_or(0);
                    $crate::enums!(@store self, $name::$variant, index, to, next, [] $($($ty),+)?);
                )+
                unreachable!("it is one of the variants")
            }
        }

        // SAFETY: so is each part of its payloads.
        unsafe impl $crate::Owned for $name where $($($($ty: $crate::Owned,)+)?)+ {}

        // SAFETY: as for `Stored`.
        unsafe impl $crate::Argument<'_> for $name {
            const PASSED: $crate::chasm_types::Passed = $crate::chasm_types::Passed::Value(<$name as $crate::Stored>::TYPE);

            unsafe fn read(
                runtime: *mut $crate::Runtime,
                next: &mut *const $crate::chasm_types::Slot,
            ) -> Result<Self, $crate::Stop> {
                // SAFETY: the caller has such an enum there, whose variant has these parts.
                unsafe {
                    let (index, payload) = (*runtime).read_variant(<$name as $crate::Stored>::TYPE, next)?;
                    let (mut indices, _parts) = (0.., &mut payload.as_ptr());
                    $(if indices.next() == Some(index) {
                        return Ok($name::$variant $(($(<$ty as $crate::Argument>::read(runtime, _parts)?),+))?);
                    })+
                    unreachable!("it is one of the variants")
                }
            }
        }
    )*};
    // Each step makes one more name for a part.
    (@store $value:expr, $name:ident::$variant:ident, $index:ident, $to:ident, $next:ident, [$($part:ident)*] $first:ty $(, $rest:ty)*) => {
        $crate::enums!(@store $value, $name::$variant, $index, $to, $next, [$($part)* part] $($rest),*)
    };
    (@store $value:expr, $name:ident::$variant:ident, $index:ident, $to:ident, $next:ident, [$($($part:ident)+)?]) => {
        if let $name::$variant $(($($part),+))? = $value {
            // SAFETY: the caller has room for the enum, and these are that variant's parts.
            return unsafe {
                $crate::store_variant($to, <$name as $crate::Stored>::TYPE, $index, $next, |_runtime, _parts| {
                    $($($crate::Stored::store($part, _runtime, _parts)?;)+)?
                    Ok(())
                })
            };
        }
    };
}

impl Runtime {
    /// Gives each slot of an enum in turn. It takes over the payload's counts.
    pub(crate) fn lay_out_variant(
        &mut self,
        ty: Type,
        variant: usize,
        payload: &[Slot],
        mut give: impl FnMut(Slot),
    ) -> Result<(), Stop> {
        let places = &self.types.as_enum(ty).expect("it has variants").variants[variant].slots;
        for (slot, kind) in self.types.slot_kinds(ty).enumerate() {
            give(match places.iter().position(|&place| place == slot) {
                _ if slot == 0 => variant as Slot,
                Some(part) => payload[part],
                None if kind == SlotKind::Reference => self.heap.new_text(b"")?.into_slot(),
                None => 0,
            });
        }
        Ok(())
    }

    /// An enum's variant, and its payload in order.
    ///
    /// # Safety
    /// `next` points to a value of the enum that has adopted this one.
    #[doc(hidden)]
    pub unsafe fn read_variant(&self, declared: Declared, next: &mut *const Slot) -> Result<(usize, Payload), Stop> {
        let ty = self.adopted(declared)?;
        // SAFETY: the caller's promise.
        let slots = unsafe { std::slice::from_raw_parts(*next, self.types.size(ty)) };
        *next = slots.as_ptr_range().end;
        let variant = &self.types.as_enum(ty).expect("only an enum adopts one").variants[slots[0] as usize];
        Ok((slots[0] as usize, variant.slots.iter().map(|&slot| slots[slot]).collect()))
    }
}

/// # Safety
/// `next` has room for the enum, and `store_payload` stores the parts of that variant.
#[doc(hidden)]
pub unsafe fn store_variant(
    to: &mut impl Destination,
    declared: Declared,
    index: usize,
    next: &mut *mut Slot,
    store_payload: impl FnOnce(&mut Runtime, &mut *mut Slot) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let runtime = to.runtime()?;
    let ty = runtime.adopted(declared)?;
    let mut payload: Payload = smallvec![0; runtime.types.size(ty)];
    store_payload(runtime, &mut payload.as_mut_ptr())?;
    // SAFETY: the caller's promise.
    runtime.lay_out_variant(ty, index, &payload, |slot| unsafe { put(slot, next) })
}
