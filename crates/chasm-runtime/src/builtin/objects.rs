//! Rust values that scripts hold by reference.

/// Makes a [`HostObject`](crate::HostObject) that is `Clone` a type of the language, under its own name, in each
/// program whose builtins or host functions mention it.
///
/// Builtins take `&` or `&mut` of it, and give new ones by value. Those whose names start with the prefix are its
/// methods. It crosses to and from the host as a copy.
#[macro_export]
macro_rules! host_object {
    ($name:ident, $prefix:literal) => {
        const _: () = {
            use $crate::{chasm_types as types, heap};

            // SAFETY: it is one new reference, whose type the heap finds from the value.
            unsafe impl $crate::Stored for $name {
                const TYPE: types::Declared =
                    types::Declared::Object(&types::ObjectType::of::<$name>(stringify!($name), $prefix));

                unsafe fn store(
                    self,
                    to: &mut impl $crate::Destination,
                    next: &mut *mut u64,
                ) -> Result<(), $crate::Stop> {
                    // SAFETY: the caller's promise.
                    unsafe {
                        $crate::Stored::store(to.heap().new_object(::std::boxed::Box::new(self))? as i64, to, next)
                    }
                }
            }

            // SAFETY: it is a copy.
            unsafe impl $crate::Owned for $name {}

            // SAFETY: it takes one reference to an object of this type.
            unsafe impl<'call> $crate::Argument<'call> for $name {
                const PASSED: types::Passed = types::Passed::Value(<$name as $crate::Stored>::TYPE);

                #[inline(always)]
                unsafe fn read(_: *mut $crate::Runtime, next: &mut *const u64) -> Result<Self, $crate::Stop> {
                    // SAFETY: the caller's promise.
                    Ok(unsafe { ::std::clone::Clone::clone(&*heap::Object::take(next)) })
                }
            }

            // SAFETY: likewise.
            unsafe impl<'call> $crate::Argument<'call> for &'call $name {
                const PASSED: types::Passed = types::Passed::Value(<$name as $crate::Stored>::TYPE);

                #[inline(always)]
                unsafe fn read(_: *mut $crate::Runtime, next: &mut *const u64) -> Result<Self, $crate::Stop> {
                    // SAFETY: the caller's promise.
                    Ok(unsafe { &*heap::Object::take(next) })
                }
            }

            // SAFETY: likewise, and `Signature::new` lets no other argument hold it.
            unsafe impl<'call> $crate::Argument<'call> for &'call mut $name {
                const PASSED: types::Passed = types::Passed::Changed(<$name as $crate::Stored>::TYPE);

                #[inline(always)]
                unsafe fn read(_: *mut $crate::Runtime, next: &mut *const u64) -> Result<Self, $crate::Stop> {
                    // SAFETY: the caller's promise.
                    Ok(unsafe { &mut *heap::Object::take(next) })
                }
            }
        };
    };
}
