//! What each IR instruction does, as loads, stores, tests and calls into the runtime. It is written once for the back
//! ends that compile, each of which is a [`Target`] and lays out the blocks itself. Knows no instruction set.
//!
//! A compiled function takes the call depth and its arguments, and gives a status and its results. A fault is recorded
//! in the [`Context`] with its site, and returns a failing status. Each caller adds its own site on the way out, so
//! there is no unwinding and no signal handler.

mod allocation;
mod calls;
mod context;
mod kernels;
mod layers;
mod maps;
mod memory;
mod source;
mod target;

use chasm_ir::{Constant, Instruction, Op, Value};
use chasm_runtime::calls::Helper;
use chasm_types::Routine;
use chasm_types::arithmetic::Binary;
pub use context::{Context, Trap, fault_code, fault_recorder, witness_recorder};
pub use memory::{elements, length};
pub use source::Source;
pub use target::{Region, Target, Test, Width};

pub fn value<T: Target>(code: &mut T, value: Value) -> T::Value {
    let function = code.source().function;
    match function.constant(value) {
        None => code.defined(value),
        Some(Constant::Scalar(bits)) => code.constant(function.kind(value), bits),
        Some(Constant::Object(index)) => memory::load_object(code, index),
    }
}

pub fn values<T: Target>(code: &mut T, sources: &[Value]) -> Vec<T::Value> {
    sources.iter().map(|&source| value(code, source)).collect()
}

pub fn instruction<T: Target>(code: &mut T, instruction: &Instruction) {
    let (sources, arguments) = (&instruction.arguments[..], values(code, &instruction.arguments));
    let result = match instruction.op {
        Op::Unary(operation) => code.unary(operation, arguments[0]),
        Op::Binary(operation) => match (operation, code.source().function.scalar(sources[1])) {
            (Binary::Divide | Binary::Remainder, None | Some(0 | u64::MAX)) => {
                guarded_division(code, operation, arguments[0], arguments[1])
            }
            (Binary::Remainder, Some(divisor)) => code.remainder_by(arguments[0], divisor as i64),
            _ => code.binary(operation, arguments[0], arguments[1]),
        },
        Op::Compare(comparison) => code.compare(comparison, arguments[0], arguments[1]),
        Op::Select => code.select(arguments[0], arguments[1], arguments[2]),
        Op::LoadGlobal(slot) => memory::load_global(code, slot, instruction.result()),
        Op::StoreGlobal(slot) => return memory::store_global(code, slot, sources[0]),
        Op::Length(_) => memory::length(code, sources[0]),
        Op::CheckIndex(_) => return memory::check_index(code, sources[0], arguments[1], Trap::ArrayIndex),
        Op::LoadElement(place) => {
            let width = code.width(instruction.result());
            memory::load_element(code, place, sources[0], arguments[1], width)
        }
        Op::StoreElement(place) => return memory::store_element(code, place, sources[0], arguments[1], sources[2]),
        Op::LoadByte => memory::load_byte(code, sources[0], arguments[1]),
        Op::Push(ty) => return memory::push(code, ty, sources[0], &arguments[1..]),
        Op::Pop(ty) => return memory::pop(code, ty, sources[0], instruction),
        Op::FindEntry(ty) => maps::find(code, ty, sources[0], &arguments[1..]),
        Op::FlatCell => layers::flat_cell(code, sources[0], std::array::from_fn(|index| arguments[index + 1])),
        Op::FlatNeighbours => {
            layers::flat_neighbours(code, sources[0], std::array::from_fn(|index| arguments[index + 1]))
        }
        Op::ViewLayer(ty) => layers::view_layer(code, ty, arguments[0], arguments[1]),
        Op::GetCell(ty) => layers::get_cell(code, ty, &arguments, instruction),
        Op::SetCell(ty) => return layers::set_cell(code, ty, &arguments, instruction),
        Op::TextEqual => memory::text_equal(code, sources[0], sources[1]),
        Op::TextLess => code.call_for_result(Helper::TextLess.into(), &arguments),
        Op::Concatenate => calls::concatenate(code, sources, None),
        Op::Append { is_owned } => calls::concatenate(code, &sources[1..], Some((arguments[0], is_owned))),
        Op::Call(callee) => return calls::function(code, callee, &arguments, instruction),
        Op::Builtin(id, _) => return calls::builtin(code, id, &arguments, instruction),
        Op::Routine(routine @ (Routine::InstanceNew | Routine::ArrayNew), ty) => {
            allocation::new(code, routine, ty, &arguments, instruction)
        }
        Op::Routine(routine, ty) => return calls::routine(code, T::call_runtime, routine, ty, &arguments, instruction),
        Op::Kernel(number) => return kernels::call(code, number as usize, &arguments, instruction),
        Op::Inspect(_) => return,
        Op::Retain => return memory::retain(code, arguments[0]),
        Op::Release => return memory::release(code, arguments[0]),
    };
    code.define(instruction.result(), result);
}

/// A processor traps on 0, and on -1 with the smallest dividend.
fn guarded_division<T: Target>(code: &mut T, operation: Binary, a: T::Value, b: T::Value) -> T::Value {
    let (zero, minus_one) = (code.int(0), code.int(-1));
    let is_zero = code.test(Test::Equal, b, zero);
    code.fault_if(is_zero, Trap::DivisionByZero, &[a]);
    code.merged(Width::Int, |code, done| {
        let by_minus_one = if operation == Binary::Divide { code.binary(Binary::Subtract, zero, a) } else { zero };
        let is_ordinary = code.test(Test::NotEqual, b, minus_one);
        code.require_or_give(is_ordinary, done, by_minus_one);
        code.binary(operation, a, b)
    })
}
