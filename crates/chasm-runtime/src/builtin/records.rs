//! Structs that Rust and scripts both see.

/// Declares structs that builtins can take and give. Scripts see each under its name, with the same fields.
///
/// ```
/// chasm_runtime::records! {
///     /// Two dice.
///     pub struct Roll {
///         /// Their sum.
///         total: i64,
///         is_double: bool,
///     }
/// }
/// ```
#[macro_export]
macro_rules! records {
    ($(
        $(#[doc = $doc:literal])*
        $(#[derive($($derive:path),* $(,)?)])?
        $visibility:vis struct $name:ident {
            $($(#[doc = $field_doc:literal])* $field_visibility:vis $field:ident: $ty:ty),+ $(,)?
        }
    )*) => {$(
        $(#[doc = $doc])*
        $(#[derive($($derive),*)])?
        $visibility struct $name {
            $($(#[doc = $field_doc])* pub $field: $ty),+
        }

        // SAFETY: the declaration and the code list the same fields in the same order.
        unsafe impl $crate::Stored for $name {
            const TYPE: $crate::chasm_types::Declared = {
                static RECORD: $crate::chasm_types::Record = $crate::chasm_types::Record {
                    name: stringify!($name),
                    documentation: concat!($($doc, "\n"),*),
                    fields: &[$($crate::chasm_types::RecordField {
                        name: stringify!($field),
                        documentation: concat!($($field_doc, "\n"),*),
                        ty: <$ty as $crate::Stored>::TYPE,
                    }),+],
                };
                $crate::chasm_types::Declared::Record(&RECORD)
            };
            const SLOTS: usize = 0 $(+ <$ty as $crate::Stored>::SLOTS)+;

            #[inline(always)]
            unsafe fn store(
                self,
                to: &mut impl $crate::Destination,
                next: &mut *mut $crate::chasm_types::Slot,
            ) -> Result<(), $crate::Stop> {
                // SAFETY: the caller has room for all the fields.
                unsafe { $($crate::Stored::store(self.$field, to, next)?;)+ }
                Ok(())
            }
        }

        const _: () = assert!(<$name as $crate::Stored>::SLOTS <= $crate::chasm_types::MAX_VALUE_SLOTS, "too large");

        // SAFETY: so is each of its fields.
        unsafe impl $crate::Owned for $name where $($ty: $crate::Owned),+ {}

        // SAFETY: as for `Stored`.
        unsafe impl $crate::Argument<'_> for $name {
            const PASSED: $crate::chasm_types::Passed = $crate::chasm_types::Passed::Value(<$name as $crate::Stored>::TYPE);

            #[inline(always)]
            unsafe fn read(
                runtime: *mut $crate::Runtime,
                next: &mut *const $crate::chasm_types::Slot,
            ) -> Result<Self, $crate::Stop> {
                // SAFETY: the caller has all the fields there.
                unsafe { Ok($name { $($field: $crate::Argument::read(runtime, next)?),+ }) }
            }
        }
    )*};
}
