//! Making an instance, as `Recipe::follow` does.

use std::mem::offset_of;

use chasm_ir::Instruction;
use chasm_runtime::heap::{FIELDS_OFFSET, Identity, Recipe};
use chasm_types::{Routine, Type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::memory::COUNT;
use super::{SLOT_BYTES, Translator};
use crate::context::Context;

impl Translator<'_, '_> {
    pub(super) fn new_instance(&mut self, ty: Type, fields: &[Value], instruction: &Instruction) -> Value {
        let by_routine = |this: &mut Self| {
            this.call_routine(Self::call_runtime, Routine::InstanceNew, ty, fields, instruction);
            this.value(instruction.result())
        };
        match Recipe::new(&self.unit.program.types, ty, self.unit.program.cyclic[ty.index()]) {
            Some(recipe) => self.quick_or_slow(|this, slow| this.follow(recipe, fields, slow), by_routine),
            None => by_routine(self),
        }
    }

    fn follow(&mut self, recipe: Recipe, fields: &[Value], slow: Block) -> Value {
        // A free block's link lies where its count will.
        let (flags, runtime) = (self.regions.counts, self.fresh_context_field(offset_of!(Context, runtime)));
        let block = self.builder.ins().load(I64, flags, runtime, recipe.list as i32);
        self.require_or_leave(block, slow);
        if recipe.work > 0 {
            let allowance = self.builder.ins().load(I64, flags, runtime, Recipe::ALLOWANCE as i32);
            let (rest, zero) = (self.plus(allowance, -i64::from(recipe.work)), self.int(0));
            let is_enough = self.builder.ins().icmp(IntCC::SignedGreaterThanOrEqual, rest, zero);
            self.require_or_leave(is_enough, slow);
            self.builder.ins().store(flags, rest, runtime, Recipe::ALLOWANCE as i32);
        }
        let next = self.builder.ins().load(I64, flags, block, 0);
        self.builder.ins().store(flags, next, runtime, recipe.list as i32);
        // One word has the type and an `extra` of 0, since the JIT's targets are little-endian.
        let (count, ty) = (self.int(recipe.count as i64), self.int(recipe.ty.0.into()));
        self.builder.ins().store(flags, count, block, COUNT);
        self.builder.ins().store(flags, ty, block, offset_of!(Identity, ty) as i32);
        for (&value, index) in fields.iter().zip(0..) {
            self.builder.ins().store(self.regions.elements, value, block, FIELDS_OFFSET as i32 + index * SLOT_BYTES);
        }
        block
    }
}
