//! Attributes, arrays, strings and counts, as inline loads and stores.

use std::mem::offset_of;

use chasm_ir::{Instruction, Place, Value};
use chasm_runtime::calls::Helper;
use chasm_runtime::heap::{ArrayObject, FIELDS_OFFSET, HEAD_BYTES, Header, Identity, TEXT_BYTES_OFFSET};
use chasm_types::arithmetic::Binary;
use chasm_types::{Slot, Type};

use crate::{Region, Target, Test, Trap, Width, value};

pub const COUNT: usize = offset_of!(Identity, count);
pub const LENGTH: usize = offset_of!(Header, length);
const SLOT_BYTES: usize = size_of::<Slot>();

/// If the load could move, Cranelift would put all of a loop's strings before it. Keeping a long `case`'s alive made
/// register allocation quadratic.
pub fn load_object<T: Target>(code: &mut T, index: u32) -> T::Value {
    let (globals, slot) = (code.globals(), code.source().program.globals.len() + index as usize);
    code.load(Width::Reference, Region::Globals, globals, slot * SLOT_BYTES)
}

pub fn load_global<T: Target>(code: &mut T, slot: u32, result: Value) -> T::Value {
    let globals = code.globals();
    // A function that reads the attribute is only called after its initialiser has finished.
    code.load(code.width(result), unless_fixed(code, result, Region::Globals), globals, slot as usize * SLOT_BYTES)
}

fn unless_fixed(code: &impl Target, array: Value, region: Region) -> Region {
    if code.source().fixed_lengths.contains_key(&array) { Region::Unchanging } else { region }
}

pub fn store_global(code: &mut impl Target, slot: u32, source: Value) {
    let globals = code.globals();
    replace(code, Region::Globals, globals, slot as usize * SLOT_BYTES, source);
}

/// Releases the reference that was there, if it is one.
fn replace<T: Target>(code: &mut T, region: Region, base: T::Value, offset: usize, source: Value) {
    let old = (code.width(source) == Width::Reference).then(|| code.load(Width::Reference, region, base, offset));
    let new = value(code, source);
    code.store_slot(region, base, offset, new);
    old.into_iter().for_each(|old| release(code, old));
}

pub fn length<T: Target>(code: &mut T, container: Value) -> T::Value {
    if let Some(length) = code.source().known_length(container) {
        return code.int(length);
    }
    code.shape(container).map(|[length, _]| length).unwrap_or_else(|| {
        let container = value(code, container);
        code.load(Width::Address, Region::Shapes, container, LENGTH)
    })
}

/// The address of the first.
pub fn elements<T: Target>(code: &mut T, container: Value) -> T::Value {
    code.shape(container).map(|[_, first]| first).unwrap_or_else(|| {
        let (object, region) = (value(code, container), unless_fixed(code, container, Region::Shapes));
        code.load(Width::Address, region, object, offset_of!(ArrayObject, elements))
    })
}

pub fn check_index<T: Target>(code: &mut T, container: Value, index: T::Value, trap: Trap) {
    let length = length(code, container);
    let is_outside = code.test(Test::NotBelow, index, length);
    code.fault_if(is_outside, trap, &[index, length]);
}

/// As a base and an offset.
pub fn element<T: Target>(code: &mut T, ty: Type, container: Value, index: T::Value) -> (T::Value, usize) {
    let types = &code.source().program.types;
    if types.as_instance(ty).is_some() {
        return (value(code, container), FIELDS_OFFSET);
    }
    let (bytes, first) = (types.stride(ty) * SLOT_BYTES, elements(code, container));
    (code.indexed(first, index, bytes), 0)
}

pub fn load_element<T: Target>(
    code: &mut T,
    place: Place,
    container: Value,
    index: T::Value,
    width: Width,
) -> T::Value {
    let (base, offset) = element(code, place.container, container, index);
    code.load(width, Region::Elements, base, offset + place.offset as usize * SLOT_BYTES)
}

pub fn store_element<T: Target>(code: &mut T, place: Place, container: Value, index: T::Value, source: Value) {
    let (base, offset) = element(code, place.container, container, index);
    replace(code, Region::Elements, base, offset + place.offset as usize * SLOT_BYTES, source);
}

pub fn load_byte<T: Target>(code: &mut T, text: Value, index: T::Value) -> T::Value {
    check_index(code, text, index, Trap::StringIndex);
    let text = value(code, text);
    let moved = code.indexed(text, index, 1);
    code.load(Width::Byte, Region::Elements, moved, TEXT_BYTES_OFFSET)
}

/// Lengths and heads settle most comparisons without a call.
pub fn text_equal<T: Target>(code: &mut T, a: Value, b: Value) -> T::Value {
    let (length_a, length_b, a, b) = (length(code, a), length(code, b), value(code, a), value(code, b));
    let (no, yes, head) = (code.int(0), code.int(1), code.int(HEAD_BYTES as i64));
    let lengths = code.binary(Binary::Xor, length_a, length_b);
    let difference = (0..HEAD_BYTES).step_by(SLOT_BYTES).fold(lengths, |so_far, offset| {
        let [a, b] = [a, b].map(|text| code.load(Width::Int, Region::Elements, text, TEXT_BYTES_OFFSET + offset));
        let words = code.binary(Binary::Xor, a, b);
        code.binary(Binary::Or, so_far, words)
    });
    code.merged(Width::Int, |code, done| {
        let same_start = code.test(Test::Equal, difference, no);
        code.require_or_give(same_start, done, no);
        let is_longer = code.test(Test::Below, head, length_b);
        code.require_or_give(is_longer, done, yes);
        code.call_for_result(Helper::TextEqual.into(), &[a, b])
    })
}

pub fn push<T: Target>(code: &mut T, ty: Type, array: Value, slots: &[T::Value]) {
    let (object, length) = (value(code, array), length(code, array));
    let capacity = code.load(Width::Address, Region::Shapes, object, offset_of!(Header, capacity));
    let is_full = code.test(Test::Equal, length, capacity);
    code.rarely(is_full, |code| {
        let stop = code.call_rarely(Helper::MakeRoom.into(), &[object]);
        code.fault_on(stop);
    });
    let (end, _) = element(code, ty, array, length);
    code.store_slots(Region::Elements, end, 0, slots);
    let longer = code.plus(length, 1);
    code.store(Width::Address, Region::Shapes, object, LENGTH, longer);
}

/// `otherwise` does it if the builder is full.
pub fn push_byte<T: Target>(code: &mut T, builder: Value, byte: T::Value, otherwise: impl FnOnce(&mut T)) {
    let with_room = |code: &mut T, full| {
        let (object, length, first) = (value(code, builder), length(code, builder), elements(code, builder));
        let capacity = code.load(Width::Address, Region::Shapes, object, offset_of!(Header, capacity));
        code.require_below(length, capacity, full);
        let (end, longer) = (code.indexed(first, length, 1), code.plus(length, 1));
        code.store(Width::Byte, Region::Elements, end, 0, byte);
        code.store(Width::Address, Region::Shapes, object, LENGTH, longer);
        byte
    };
    code.quick_or_slow(Width::Int, with_room, |code| {
        otherwise(code);
        byte
    });
}

pub fn pop(code: &mut impl Target, ty: Type, array: Value, instruction: &Instruction) {
    let (object, length, zero) = (value(code, array), length(code, array), code.int(0));
    let is_empty = code.test(Test::Equal, length, zero);
    code.fault_if(is_empty, Trap::EmptyPop, &[]);
    let last = code.plus(length, -1);
    code.store(Width::Address, Region::Shapes, object, LENGTH, last);
    let (end, _) = element(code, ty, array, last);
    code.load_slots(Region::Elements, end, instruction.results());
}

/// Changes an object's count, and gives the new one.
fn count<T: Target>(code: &mut T, object: T::Value, change: i64) -> T::Value {
    let count = code.load(Width::Int, Region::Counts, object, COUNT);
    let count = code.plus(count, change);
    code.store(Width::Int, Region::Counts, object, COUNT, count);
    count
}

pub fn retain<T: Target>(code: &mut T, object: T::Value) {
    count(code, object, 1);
}

pub fn release<T: Target>(code: &mut T, object: T::Value) {
    let (count, zero) = (count(code, object, -1), code.int(0));
    let is_last_or_watched = code.test(Test::AtMost, count, zero);
    code.rarely(is_last_or_watched, |code| {
        let runtime = code.runtime();
        code.call(Helper::Destroy.into(), &[runtime, object]);
    });
}
