//! Calls to other functions, to builtins and to the runtime.

use std::mem::offset_of;

use chasm_ir::{FunctionId, Instruction, Value};
use chasm_runtime::Runner;
use chasm_runtime::calls::{Call, Helper, Piece};
use chasm_types::arithmetic::Comparison;
use chasm_types::{BuiltinId, MAX_CALL_DEPTH, Part, Role, Routine, Type};

use crate::{Region, Target, Test, Trap, Width, memory};

pub fn function<T: Target>(code: &mut T, callee: FunctionId, arguments: &[T::Value], instruction: &Instruction) {
    let (depth, inlined) = (code.depth(), code.source().program.sites[instruction.site.index()].inlined_calls);
    let (depth, limit) = (code.plus(depth, i64::from(inlined) + 1), code.int(MAX_CALL_DEPTH as i64));
    let is_too_deep = code.test(Test::Below, limit, depth);
    code.fault_if(is_too_deep, Trap::TooDeep, &[]);
    let has_failed = code.call_function(callee, &[&[depth], arguments].concat(), instruction);
    code.fault_if(has_failed, Trap::InCallee, &[]);
}

pub fn builtin<T: Target>(code: &mut T, id: BuiltinId, arguments: &[T::Value], instruction: &Instruction) {
    let builtin = code.source().builtins[id.index()];
    if let Some(function) = builtin.call_on_floats() {
        let result = code.call_for_result(function, &[arguments[0], arguments[arguments.len() - 1]]);
        return code.define(instruction.result(), result);
    }
    let call_with = |call: fn(&mut T, Call, &[T::Value]) -> T::Value| {
        move |code: &mut T| staged(code, arguments, instruction, |code, slots| call(code, builtin.call(), &[slots]))
    };
    match builtin.signature.role {
        Some(Role::PushByte) => {
            memory::push_byte(code, instruction.arguments[0], arguments[1], call_with(T::call_rarely))
        }
        _ => call_with(T::call_runtime)(code),
    }
}

/// `call` is `call_runtime` or `call_rarely`.
pub fn routine<T: Target>(
    code: &mut T,
    call: fn(&mut T, Call, &[T::Value]) -> T::Value,
    routine: Routine,
    ty: Type,
    arguments: &[T::Value],
    instruction: &Instruction,
) {
    let (run, number, ty) = (Runner::of(routine).into(), code.int(routine as i64), code.int(ty.0.into()));
    staged(code, arguments, instruction, |code, slots| call(code, run, &[number, ty, slots]));
}

fn staged<T: Target>(
    code: &mut T,
    arguments: &[T::Value],
    instruction: &Instruction,
    call: impl FnOnce(&mut T, T::Value) -> T::Value,
) {
    let slots = code.stage(arguments, instruction.results().len());
    let stop = call(code, slots);
    code.fault_on(stop);
    code.load_slots(Region::Other, slots, instruction.results());
}

/// `reuse` has the two operands that make it an `Append`.
pub fn concatenate<T: Target>(code: &mut T, parts: &[Value], reuse: Option<(T::Value, bool)>) -> T::Value {
    let (values, pieces) = (crate::values(code, parts), code.buffer(parts.len().max(1) * size_of::<Piece>()));
    let is_join = parts.len() == 2 && parts.iter().all(|&part| code.width(part) == Width::Reference);
    for (index, (&part, &value)) in parts.iter().zip(&values).enumerate() {
        let start = index * size_of::<Piece>();
        let part = code.int(Part::of(code.source().function.kind(part)) as i64);
        code.store_slot(Region::Other, pieces, start + offset_of!(Piece, value), value);
        if !is_join {
            code.store(Width::Byte, Region::Other, pieces, start + offset_of!(Piece, part), part);
        }
    }
    let departing_holders = match reuse {
        Some((replaced, is_owned)) => {
            let is_replaced = code.compare(Comparison::Equal, replaced, values[0]);
            code.plus(is_replaced, is_owned.into())
        }
        None => code.int(0),
    };
    let count = code.int(parts.len() as i64);
    let stop = match is_join {
        true => code.call_runtime(Helper::Join.into(), &[pieces, departing_holders]),
        false => code.call_runtime(Helper::Concatenate.into(), &[pieces, count, departing_holders]),
    };
    code.fault_on(stop);
    code.load(Width::Reference, Region::Other, pieces, offset_of!(Piece, value))
}
