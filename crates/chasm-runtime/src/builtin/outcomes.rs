//! What a builtin can give.

use std::convert::Infallible;
use std::marker::PhantomData;

use chasm_types::{Declared, Need, Slot, Type};

use crate::heap::{Array, Heap, HeapId, Text};
use crate::snapshot::blank;
use crate::{Runtime, Stop};

/// A type that a builtin can return.
///
/// # Safety
/// Compiled code trusts that `give` writes a value of `RESULT`, and owns its references.
pub unsafe trait Outcome {
    const RESULT: Declared;
    const CAN_FAULT: bool = false;

    /// # Safety
    /// `next` has room for the value.
    unsafe fn give(self, runtime: &mut Runtime, next: &mut *mut Slot) -> Result<(), Stop>;
}

/// An outcome that can also be an array's element or a record's field.
///
/// # Safety
/// As for [`Outcome`], and the value takes `SLOTS` slots unless it [needs](Need::Program) the program.
pub unsafe trait Stored {
    const TYPE: Declared;
    const SLOTS: usize = 1;

    /// # Safety
    /// `next` has room for the value.
    unsafe fn store(self, to: &mut impl Destination, next: &mut *mut Slot) -> Result<(), Stop>;
}

/// Where a value is stored: a runtime, or only its heap if the value [needs](Declared::need) no more.
pub trait Destination {
    fn heap(&mut self) -> &mut Heap;
    fn runtime(&mut self) -> Result<&mut Runtime, Stop>;
}

impl Destination for Heap {
    #[inline(always)]
    fn heap(&mut self) -> &mut Heap {
        self
    }

    fn runtime(&mut self) -> Result<&mut Runtime, Stop> {
        Err(Stop::fault("a `List` cannot be made of these; give a `Vec`"))
    }
}

impl Destination for Runtime {
    #[inline(always)]
    fn heap(&mut self) -> &mut Heap {
        &mut self.heap
    }

    #[inline(always)]
    fn runtime(&mut self) -> Result<&mut Runtime, Stop> {
        Ok(self)
    }
}

/// Enough for most lists whose length is not known in advance, such as a line's words.
const FIRST_CAPACITY: usize = 8;

/// An atom, by its name.
pub struct Atom(pub &'static str);

/// The result of a builtin that may have changed [`Host::memory`](crate::Host::memory).
#[derive(Debug)]
pub struct Counted<Value>(pub Value);

/// A new `strbuild`.
pub(crate) struct NewBuilder(pub Array);

impl NewBuilder {
    pub fn new(heap: &mut Heap) -> Result<NewBuilder, Stop> {
        heap.new_array(Type::BUILDER, 64, false).map(NewBuilder)
    }
}

/// A new array.
pub struct List<Element>(Array, HeapId, PhantomData<Element>);

/// A new string.
pub struct NewString(Slot, HeapId);

impl NewString {
    pub fn new(heap: &mut Heap, bytes: &[u8]) -> Result<NewString, Stop> {
        Ok(NewString(heap.new_text(bytes)?.into_slot(), heap.id))
    }

    /// With its one count.
    pub fn into_slot(self) -> Slot {
        self.0
    }
}

impl<Element: Stored> List<Element> {
    #[inline]
    pub fn collect<Item: Stored>(heap: &mut Heap, items: impl IntoIterator<Item = Item>) -> Result<Self, Stop> {
        List::collect_in(heap, items)
    }

    #[inline]
    pub(super) fn collect_in<Item: Stored>(
        to: &mut impl Destination,
        items: impl IntoIterator<Item = Item>,
    ) -> Result<Self, Stop> {
        let heap = to.heap();
        let ty = heap.declared_array(Element::TYPE).filter(|_| Item::TYPE == Element::TYPE);
        let ty = ty.ok_or_else(|| Stop::internal("a list has items of the wrong type"))?;
        let items = items.into_iter();
        let array = heap.new_array(ty, items.size_hint().0.max(FIRST_CAPACITY), false)?;
        let stride = if const { matches!(Item::TYPE.need(), Need::Program) } { heap.stride(ty) } else { Item::SLOTS };
        for item in items {
            to.heap().reserve(array, 1)?;
            // SAFETY: there is room for one more, and the array takes over the item's references.
            unsafe {
                item.store(to, &mut array.element(array.len(), stride))?;
                array.set_len(array.len() + 1);
            }
        }
        Ok(List(array, to.heap().id, PhantomData))
    }
}

#[inline(always)]
pub(super) unsafe fn put(slot: Slot, next: &mut *mut Slot) {
    // SAFETY: the caller has room for one slot.
    unsafe {
        next.write(slot);
        *next = next.add(1);
    }
}

macro_rules! stored {
    ($([$($generics:tt)*] $ty:ty, $declared:expr, |$value:ident, $heap:pat_param| $slot:expr;)*) => {$(
        // SAFETY: each of these is one slot, and a reference is a new one.
        unsafe impl<$($generics)*> Stored for $ty {
            const TYPE: Declared = $declared;

            #[inline(always)]
            unsafe fn store(self, to: &mut impl Destination, next: &mut *mut Slot) -> Result<(), Stop> {
                let ($value, $heap) = (self, to.heap());
                let slot = $slot;
                // SAFETY: the caller's promise.
                unsafe { put(slot, next) };
                Ok(())
            }
        }
    )*};
}

stored! {
    [] i64, Declared::Plain(Type::INT), |value, _| value as Slot;
    [] f64, Declared::Plain(Type::FLOAT), |value, _| value.to_bits();
    [] bool, Declared::Plain(Type::BOOL), |value, _| value.into();
    [] Text, Declared::Plain(Type::STRING), |text, _| text.into_slot();
    [] &[u8], Text::TYPE, |bytes, heap| heap.new_text(bytes)?.into_slot();
    [] &str, Text::TYPE, |text, heap| heap.new_text(text.as_bytes())?.into_slot();
    [] String, Text::TYPE, |text, heap| heap.new_text(text.as_bytes())?.into_slot();
    [] NewString, Text::TYPE, |text, heap| heap.require_own(text.1).map(|()| text.0)?;
    [] NewBuilder, Declared::Plain(Type::BUILDER), |builder, _| builder.0.slot();
    [Element: Stored] List<Element>, Declared::Array(&Element::TYPE), |list, heap| heap.require_own(list.1).map(|()| list.0.slot())?;
}

// SAFETY: a tag and then the value, or what an enum's unused slots hold.
unsafe impl<Value: Stored> Stored for Option<Value> {
    const TYPE: Declared = Declared::Optional(&Value::TYPE);
    const SLOTS: usize = 1 + Value::SLOTS;

    unsafe fn store(self, to: &mut impl Destination, next: &mut *mut Slot) -> Result<(), Stop> {
        // SAFETY: the caller's promise.
        unsafe {
            self.is_some().store(to, next)?;
            match self {
                Some(value) => value.store(to, next),
                None if const { matches!(Value::TYPE.need(), Need::Program) } => {
                    let (runtime, mut slots) = (to.runtime()?, Vec::new());
                    blank(runtime, runtime.adopted(Value::TYPE)?, &mut slots)?;
                    slots.into_iter().for_each(|slot| put(slot, next));
                    Ok(())
                }
                None => store_unused(Value::TYPE, to.heap(), next),
            }
        }
    }
}

unsafe fn store_unused(ty: Declared, heap: &mut Heap, next: &mut *mut Slot) -> Result<(), Stop> {
    // SAFETY: the caller has room for a value of this type.
    unsafe {
        match ty {
            Declared::Plain(Type::INT | Type::FLOAT | Type::BOOL | Type::ATOM) => 0_i64.store(heap, next),
            Declared::Optional(value) => 0_i64.store(heap, next).and_then(|()| store_unused(*value, heap, next)),
            Declared::Record(record) => record.fields.iter().try_for_each(|field| store_unused(field.ty, heap, next)),
            _ => "".store(heap, next),
        }
    }
}

macro_rules! outcomes {
    ($([$($generics:tt)*] $ty:ty, $declared:expr, $can_fault:expr,
        |$value:pat_param, $runtime:pat_param, $next:pat_param| $give:expr;)*) => {$(
        // SAFETY: each gives its parts in order.
        unsafe impl<$($generics)*> Outcome for $ty {
            const RESULT: Declared = $declared;
            const CAN_FAULT: bool = $can_fault;

            #[inline(always)]
            #[allow(unused_unsafe, reason = "some give nothing")]
            unsafe fn give(self, $runtime: &mut Runtime, $next: &mut *mut Slot) -> Result<(), Stop> {
                let $value = self;
                // SAFETY: the caller's promise.
                unsafe { $give };
                Ok(())
            }
        }
    )*};
}

outcomes! {
    [] (), Declared::Plain(Type::VOID), false, |(), _, _| {};
    [] Infallible, Declared::Plain(Type::NEVER), false, |_, _, _| {};
    [] Atom, Declared::Plain(Type::ATOM), false, |atom, runtime, next| put(runtime.types.atom(atom.0) as Slot, next);
    [Value: Stored] Value, Value::TYPE, false, |value, runtime, next| value.store(runtime, next)?;
    [Value: Outcome] Counted<Value>, Value::RESULT, true,
        |value, runtime, next| { runtime.count_host_memory()?; value.0.give(runtime, next)? };
    [Value: Outcome] Result<Value, Stop>, Value::RESULT, true, |value, runtime, next| value?.give(runtime, next)?;
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),+))*) => {outcomes! {$(
        [$($part: Stored),+] ($($part,)+), Declared::Tuple(&[$($part::TYPE),+]), false,
            |parts, runtime, next| { $(parts.$index.store(runtime, next)?;)+ };
    )*}};
}

tuples! { (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) }
