//! Rust values that scripts hold by reference.

/// Makes a [`HostObject`](crate::HostObject) that is `Clone` a type of the language, under its own name, in each
/// program whose builtins or host functions mention it.
///
/// Builtins take `&` or `&mut` of it, and give new ones by value. Those whose names start with the prefix are its
/// methods. It crosses to and from the host as a copy.
#[macro_export]
macro_rules! host_object {
    ($name:ident, $prefix:literal) => {
        // SAFETY: it is one new reference, whose type the heap finds from the value.
        unsafe impl $crate::Stored for $name {
            const TYPE: $crate::chasm_types::Declared = $crate::chasm_types::Declared::Object(
                &$crate::chasm_types::ObjectType::of::<$name>(stringify!($name), $prefix),
            );

            unsafe fn store(
                self,
                heap: &mut $crate::heap::Heap,
                next: &mut *mut $crate::chasm_types::Slot,
            ) -> Result<(), $crate::Stop> {
                let slot = heap.new_object(::std::boxed::Box::new(self))? as i64;
                // SAFETY: the caller's promise.
                unsafe { $crate::Stored::store(slot, heap, next) }
            }
        }

        // SAFETY: it is a copy.
        unsafe impl $crate::Owned for $name {}

        // SAFETY: it takes one reference to an object of this type.
        unsafe impl<'call> $crate::Argument<'call> for $name {
            const PASSED: $crate::chasm_types::Passed =
                $crate::chasm_types::Passed::Value(<$name as $crate::Stored>::TYPE);

            #[inline(always)]
            unsafe fn read(
                runtime: *mut $crate::Runtime,
                next: &mut *const $crate::chasm_types::Slot,
            ) -> Result<Self, $crate::Stop> {
                // SAFETY: the caller's promise.
                unsafe { <&$name as $crate::Argument>::read(runtime, next).cloned() }
            }
        }

        // SAFETY: it takes one reference to an object of this type.
        unsafe impl<'call> $crate::Argument<'call> for &'call $name {
            const PASSED: $crate::chasm_types::Passed =
                $crate::chasm_types::Passed::Value(<$name as $crate::Stored>::TYPE);

            #[inline(always)]
            unsafe fn read(
                runtime: *mut $crate::Runtime,
                next: &mut *const $crate::chasm_types::Slot,
            ) -> Result<Self, $crate::Stop> {
                // SAFETY: the caller's promise.
                unsafe { Ok(&*$crate::heap::Object::address(<i64 as $crate::Argument>::read(runtime, next)?)) }
            }
        }

        // SAFETY: it takes one reference to an object of this type, which `Signature::new` lets no other argument hold.
        unsafe impl<'call> $crate::Argument<'call> for &'call mut $name {
            const PASSED: $crate::chasm_types::Passed =
                $crate::chasm_types::Passed::Changed(<$name as $crate::Stored>::TYPE);

            #[inline(always)]
            unsafe fn read(
                runtime: *mut $crate::Runtime,
                next: &mut *const $crate::chasm_types::Slot,
            ) -> Result<Self, $crate::Stop> {
                // SAFETY: the caller's promise.
                unsafe { Ok(&mut *$crate::heap::Object::address(<i64 as $crate::Argument>::read(runtime, next)?)) }
            }
        }
    };
}
