//! Attributes, arrays, strings and counts, as inline loads and stores.

use std::mem::offset_of;

use chasm_ir::{Instruction, Object, Place};
use chasm_runtime::calls::Helper;
use chasm_runtime::heap::{ArrayObject, FIELDS_OFFSET, Header, Identity, TEXT_BYTES_OFFSET};
use chasm_types::{SlotKind, Type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, AliasRegionData, InstBuilder, MemFlagsData, Value};

use super::{SLOT_BYTES, Translator, machine_type};
use crate::context::{Context, Trap};

pub const COUNT: i32 = offset_of!(Identity, count) as i32;
pub const LENGTH: i32 = offset_of!(Header, length) as i32;
const CAPACITY: i32 = offset_of!(Header, capacity) as i32;
const ELEMENTS: i32 = offset_of!(ArrayObject, elements) as i32;

/// For what cannot change during the call, and can be read anywhere in it.
pub const UNCHANGING: MemFlagsData = MemFlagsData::trusted().with_readonly().with_can_move();

/// Kinds of memory that never overlap, so that a store to an element does not make Cranelift load a length again.
#[derive(Clone, Copy)]
pub struct Regions {
    globals: MemFlagsData,
    pub counts: MemFlagsData,
    pub shapes: MemFlagsData,
    pub elements: MemFlagsData,
}

impl Regions {
    pub fn new(function: &mut ir::Function) -> Regions {
        let [globals, counts, shapes, elements] = [0, 1, 2, 3].map(|user_id| {
            let region = function.dfg.alias_regions.insert(AliasRegionData { user_id, description: "".into() });
            MemFlagsData::trusted().with_alias_region(Some(region))
        });
        Regions { globals, counts, shapes, elements }
    }
}

impl Translator<'_, '_> {
    /// Loaded each time, which for what is seldom needed is cheaper than keeping it in a register.
    pub(super) fn fresh_context_field(&mut self, offset: usize) -> Value {
        let context = self.builder.ins().get_pinned_reg(I64);
        self.builder.ins().load(I64, MemFlagsData::trusted(), context, offset as i32)
    }

    fn context_field(&mut self, offset: usize) -> Value {
        self.builder.ins().load(I64, UNCHANGING, self.context, offset as i32)
    }

    fn global(&mut self, slot: u32) -> (Value, i32) {
        (self.context_field(offset_of!(Context, globals)), slot as i32 * SLOT_BYTES)
    }

    /// If the load could move, Cranelift would put all of a loop's strings before it. Keeping a long `case`'s alive
    /// made register allocation quadratic.
    pub(super) fn load_object(&mut self, index: u32) -> Value {
        let (globals, offset) = self.global(self.unit.program.globals.len() as u32 + index);
        self.builder.ins().load(I64, self.regions.globals, globals, offset)
    }

    pub(super) fn load_global(&mut self, slot: u32, result: chasm_ir::Value) -> Value {
        let (globals, offset) = self.global(slot);
        let fixed_length = self.unit.program.fixed_lengths.get(&slot).copied();
        self.fixed_lengths.extend(fixed_length.map(|length| (result, length)));
        // A function that reads the attribute is only called after its initialiser has finished.
        let flags = if fixed_length.is_some() { UNCHANGING } else { self.regions.globals };
        self.builder.ins().load(machine_type(self.function.kind(result)), flags, globals, offset)
    }

    pub(super) fn store_global(&mut self, slot: u32, value: chasm_ir::Value) {
        let (globals, offset) = self.global(slot);
        self.store(self.regions.globals, globals, offset, value);
    }

    /// Releases the reference that was there, if it is one.
    fn store(&mut self, region: MemFlagsData, address: Value, offset: i32, value: chasm_ir::Value) {
        let old = (self.function.kind(value) == SlotKind::Reference)
            .then(|| self.builder.ins().load(I64, region, address, offset));
        let value = self.value(value);
        self.builder.ins().store(region, value, address, offset);
        old.into_iter().for_each(|old| self.release(old));
    }

    pub(super) fn length(&mut self, container: chasm_ir::Value) -> Value {
        if let Some(&length) = self.fixed_lengths.get(&container) {
            return self.int(length);
        }
        if let Some(chasm_ir::Constant::Object(index)) = self.function.constant(container) {
            return self.int(match &self.unit.program.objects[index as usize] {
                Object::Text(bytes) => bytes.len(),
                Object::Table { length, .. } => *length,
            } as i64);
        }
        let container = self.value(container);
        self.builder.ins().load(I64, self.regions.shapes, container, LENGTH)
    }

    pub(super) fn check_index(&mut self, container: chasm_ir::Value, index: Value, trap: Trap) {
        let length = self.length(container);
        let is_outside = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, length);
        self.fault_if(is_outside, trap, &[index, length]);
    }

    fn element(&mut self, ty: Type, container: chasm_ir::Value, index: Value) -> Value {
        if self.unit.program.types.as_instance(ty).is_some() {
            let instance = self.value(container);
            return self.plus(instance, FIELDS_OFFSET as i64);
        }
        let flags = if self.fixed_lengths.contains_key(&container) { UNCHANGING } else { self.regions.shapes };
        let container = self.value(container);
        let first = self.builder.ins().load(I64, flags, container, ELEMENTS);
        self.indexed(first, index, self.unit.program.types.stride(ty) as i64 * i64::from(SLOT_BYTES))
    }

    pub(super) fn indexed(&mut self, first: Value, index: Value, bytes_each: i64) -> Value {
        let size = self.int(bytes_each);
        let distance = self.builder.ins().imul(index, size);
        self.builder.ins().iadd(first, distance)
    }

    pub(super) fn load_element(
        &mut self,
        place: Place,
        container: chasm_ir::Value,
        index: Value,
        ty: ir::Type,
    ) -> Value {
        let element = self.element(place.container, container, index);
        self.builder.ins().load(ty, self.regions.elements, element, place.offset as i32 * SLOT_BYTES)
    }

    pub(super) fn store_element(
        &mut self,
        place: Place,
        container: chasm_ir::Value,
        index: Value,
        value: chasm_ir::Value,
    ) {
        let element = self.element(place.container, container, index);
        self.store(self.regions.elements, element, place.offset as i32 * SLOT_BYTES, value);
    }

    pub(super) fn load_byte(&mut self, text: chasm_ir::Value, index: Value) -> Value {
        self.check_index(text, index, Trap::StringIndex);
        let text = self.value(text);
        let address = self.builder.ins().iadd(text, index);
        self.byte_at(address)
    }

    fn byte_at(&mut self, address: Value) -> Value {
        self.builder.ins().uload8(I64, self.regions.elements, address, TEXT_BYTES_OFFSET as i32)
    }

    /// Lengths and first bytes settle most comparisons without a call.
    pub(super) fn text_equal(&mut self, a: chasm_ir::Value, b: chasm_ir::Value) -> Value {
        let (length_a, length_b, a, b) = (self.length(a), self.length(b), self.value(a), self.value(b));
        let (no, yes) = (self.int(0), self.int(1));
        self.merged(|this, done| {
            let same_length = this.builder.ins().icmp(IntCC::Equal, length_a, length_b);
            this.require(same_length, done, no);
            this.require(length_b, done, yes);
            let (first_a, first_b) = (this.byte_at(a), this.byte_at(b));
            let same_start = this.builder.ins().icmp(IntCC::Equal, first_a, first_b);
            this.require(same_start, done, no);
            let is_longer = this.builder.ins().icmp(IntCC::NotEqual, length_b, yes);
            this.require(is_longer, done, yes);
            this.call_support(Helper::TextEqual.into(), &[a, b])
        })
    }

    pub(super) fn push(&mut self, ty: Type, array: chasm_ir::Value, element: &[Value]) {
        let (object, length) = (self.value(array), self.length(array));
        let capacity = self.builder.ins().load(I64, self.regions.shapes, object, CAPACITY);
        let is_full = self.builder.ins().icmp(IntCC::Equal, length, capacity);
        self.rarely(is_full, |this| {
            let stop = this.call_rarely(Helper::MakeRoom.into(), &[object]);
            this.fault_on(stop);
        });
        let end = self.element(ty, array, length);
        for (&value, offset) in element.iter().zip(0..) {
            self.builder.ins().store(self.regions.elements, value, end, offset * SLOT_BYTES);
        }
        let longer = self.plus(length, 1);
        self.builder.ins().store(self.regions.shapes, longer, object, LENGTH);
    }

    pub(super) fn pop(&mut self, ty: Type, array: chasm_ir::Value, instruction: &Instruction) {
        let (object, length, zero) = (self.value(array), self.length(array), self.int(0));
        let is_empty = self.builder.ins().icmp(IntCC::Equal, length, zero);
        self.fault_if(is_empty, Trap::EmptyPop, &[]);
        let last = self.plus(length, -1);
        self.builder.ins().store(self.regions.shapes, last, object, LENGTH);
        let end = self.element(ty, array, last);
        self.load_results(instruction, self.regions.elements, end);
    }

    pub(super) fn load_results(&mut self, instruction: &Instruction, flags: MemFlagsData, first: Value) {
        for (result, offset) in instruction.results().zip(0..) {
            let ty = machine_type(self.function.kind(result));
            self.values[result.index()] = Some(self.builder.ins().load(ty, flags, first, offset * SLOT_BYTES));
        }
    }

    /// `FlatGrid::cell`. A row or a width past the length is outside either way, which rules out overflow.
    pub(super) fn flat_cell(
        &mut self,
        cells: chasm_ir::Value,
        width: Value,
        x: Value,
        y: Value,
        outside: Value,
    ) -> Value {
        let (length, zero) = (self.length(cells), self.int(0));
        let width = self.builder.ins().smax(width, zero);
        let width = self.builder.ins().umin(width, length);
        self.merged(|this, done| {
            let row = this.builder.ins().imul(y, width);
            let index = this.builder.ins().iadd(row, x);
            for (value, limit) in [(x, width), (y, length), (index, length)] {
                let is_inside = this.builder.ins().icmp(IntCC::UnsignedLessThan, value, limit);
                this.require(is_inside, done, outside);
            }
            this.load_element(Place { container: Type::INT_ARRAY, offset: 0 }, cells, index, I64)
        })
    }

    /// `FlatGrid::neighbours`.
    pub(super) fn flat_neighbours(
        &mut self,
        cells: chasm_ir::Value,
        width: Value,
        x: Value,
        y: Value,
        id: Value,
    ) -> Value {
        let zero = self.int(0);
        [(0, 1), (1, 0), (-1, 0), (0, -1)].into_iter().fold(zero, |mask, (dx, dy)| {
            let (x, y) = (self.plus(x, dx), self.plus(y, dy));
            let neighbour = self.flat_cell(cells, width, x, y, zero);
            let (is_joined, shifted) = (self.test(IntCC::Equal, neighbour, id), self.builder.ins().iadd(mask, mask));
            self.builder.ins().iadd(shifted, is_joined)
        })
    }

    /// Changes an object's count, and gives the new one.
    fn count(&mut self, object: Value, change: i64) -> Value {
        let count = self.builder.ins().load(I64, self.regions.counts, object, COUNT);
        let count = self.plus(count, change);
        self.builder.ins().store(self.regions.counts, count, object, COUNT);
        count
    }

    pub(super) fn retain(&mut self, object: Value) {
        self.count(object, 1);
    }

    pub(super) fn release(&mut self, object: Value) {
        let (count, zero) = (self.count(object, -1), self.int(0));
        let is_last_or_watched = self.builder.ins().icmp(IntCC::SignedLessThanOrEqual, count, zero);
        self.rarely(is_last_or_watched, |this| {
            let runtime = this.fresh_context_field(offset_of!(Context, runtime));
            this.call_native(Helper::Destroy.into(), &[runtime, object]);
        });
    }
}
