//! Making an instance, as `Recipe::follow` does.

use std::mem::offset_of;

use chasm_ir::Instruction;
use chasm_runtime::heap::{FIELDS_OFFSET, Identity, Recipe};
use chasm_types::{Routine, Type};

use crate::memory::COUNT;
use crate::{Region, Target, Test, Width, calls};

pub fn new<T: Target>(code: &mut T, ty: Type, fields: &[T::Value], instruction: &Instruction) -> T::Value {
    let by_routine = |code: &mut T| {
        calls::routine(code, T::call_runtime, Routine::InstanceNew, ty, fields, instruction);
        code.defined(instruction.result())
    };
    let program = code.source().program;
    match Recipe::new(&program.types, ty, program.cyclic[ty.index()]) {
        Some(recipe) => {
            code.quick_or_slow(Width::Reference, |code, slow| follow(code, recipe, fields, slow), by_routine)
        }
        None => by_routine(code),
    }
}

fn follow<T: Target>(code: &mut T, recipe: Recipe, fields: &[T::Value], slow: T::Label) -> T::Value {
    // A free block's link lies where its count will.
    let (region, runtime) = (Region::Counts, code.runtime());
    let block = code.load(Width::Address, region, runtime, recipe.list as usize);
    code.require(block, slow);
    if recipe.work > 0 {
        let allowance = code.load(Width::Int, region, runtime, Recipe::ALLOWANCE);
        let (rest, zero) = (code.plus(allowance, -i64::from(recipe.work)), code.int(0));
        let is_enough = code.test(Test::AtLeast, rest, zero);
        code.require(is_enough, slow);
        code.store(Width::Int, region, runtime, Recipe::ALLOWANCE, rest);
    }
    let next = code.load(Width::Address, region, block, 0);
    code.store(Width::Address, region, runtime, recipe.list as usize, next);
    // One word has the type and an `extra` of 0, since every target is little-endian.
    let (count, ty) = (code.int(recipe.count as i64), code.int(recipe.ty.0.into()));
    code.store(Width::Int, region, block, COUNT, count);
    code.store(Width::Int, region, block, offset_of!(Identity, ty), ty);
    code.store_slots(Region::Elements, block, FIELDS_OFFSET, fields);
    block
}
