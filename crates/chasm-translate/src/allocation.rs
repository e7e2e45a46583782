//! Making an instance or a small array from the free lists, by its [`Recipe`].

use std::mem::offset_of;

use chasm_ir::Instruction;
use chasm_runtime::heap::{ArrayObject, ArrayRecipe, FIELDS_OFFSET, Header, Identity, Recipe};
use chasm_types::{Routine, Slot, Type};

use crate::memory::{COUNT, LENGTH};
use crate::{Region, Target, Test, Width, calls};

/// A free block's link lies where an object's count will.
const LISTS: Region = Region::Counts;

pub fn new<T: Target>(
    code: &mut T,
    routine: Routine,
    ty: Type,
    arguments: &[T::Value],
    instruction: &Instruction,
) -> T::Value {
    let by_routine = |code: &mut T| {
        calls::routine(code, T::call_runtime, routine, ty, arguments, instruction);
        code.defined(instruction.result())
    };
    let (program, function) = (code.source().program, code.source().function);
    let (types, is_cyclic) = (&program.types, program.cyclic[ty.index()]);
    let constant = |position: usize| usize::try_from(function.scalar(instruction.arguments[position])?).ok();
    match routine {
        Routine::InstanceNew if let Some(recipe) = Recipe::new(types, ty, is_cyclic) => {
            code.quick_or_slow(Width::Reference, |code, slow| instance(code, recipe, arguments, slow), by_routine)
        }
        Routine::ArrayNew
            if let (Some(capacity), Some(0)) = (constant(0), constant(1))
                && let Some(recipe) = ArrayRecipe::new(types, ty, is_cyclic, capacity) =>
        {
            code.quick_or_slow(Width::Reference, |code, slow| array(code, recipe, arguments[0], slow), by_routine)
        }
        _ => by_routine(code),
    }
}

fn instance<T: Target>(code: &mut T, recipe: Recipe, fields: &[T::Value], slow: T::Label) -> T::Value {
    let (object, _) = take_blocks(code, recipe, None, slow);
    code.store_slots(Region::Elements, object, FIELDS_OFFSET, fields);
    object
}

fn array<T: Target>(code: &mut T, recipe: ArrayRecipe, capacity: T::Value, slow: T::Label) -> T::Value {
    let (object, elements) = take_blocks(code, recipe.object, recipe.elements, slow);
    let (zero, dangling) = (code.int(0), code.int(align_of::<Slot>() as i64));
    for (offset, value) in [
        (LENGTH, zero),
        (offset_of!(Header, capacity), capacity),
        (offset_of!(ArrayObject, elements), elements.unwrap_or(dangling)),
        (offset_of!(ArrayObject, front), zero),
    ] {
        code.store(Width::Address, Region::Shapes, object, offset, value);
    }
    object
}

/// The object, with its identity, and a block from the second list. Nothing is changed before all is known to be there.
fn take_blocks<T: Target>(
    code: &mut T,
    recipe: Recipe,
    second: Option<u32>,
    slow: T::Label,
) -> (T::Value, Option<T::Value>) {
    let runtime = code.runtime();
    let mut follow = |base, offset: u32| {
        let block = code.load(Width::Address, LISTS, base, offset as usize);
        code.require(block, slow);
        block
    };
    let object = follow(runtime, recipe.list);
    let block = second.map(|list| if list == recipe.list { follow(object, 0) } else { follow(runtime, list) });
    if recipe.work > 0 {
        let allowance = code.load(Width::Int, LISTS, runtime, Recipe::ALLOWANCE);
        let (rest, zero) = (code.plus(allowance, -i64::from(recipe.work)), code.int(0));
        let is_enough = code.test(Test::AtLeast, rest, zero);
        code.require(is_enough, slow);
        code.store(Width::Int, LISTS, runtime, Recipe::ALLOWANCE, rest);
    }
    for (list, block) in [(recipe.list, object)].into_iter().chain(second.zip(block)) {
        let next = code.load(Width::Address, LISTS, block, 0);
        code.store(Width::Address, LISTS, runtime, list as usize, next);
    }
    // One word has the type and an `extra` of 0, since every target is little-endian.
    let (count, ty) = (code.int(recipe.count as i64), code.int(recipe.ty.0.into()));
    code.store(Width::Int, LISTS, object, COUNT, count);
    code.store(Width::Int, LISTS, object, offset_of!(Identity, ty), ty);
    (object, block)
}
