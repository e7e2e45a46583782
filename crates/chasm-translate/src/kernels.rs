//! Calling a [`Kernel`](chasm_ir::vector::Kernel), whose code each back end makes itself.

use chasm_ir::Instruction;
use chasm_types::Slot;
use chasm_types::arithmetic::Binary;

use crate::{Region, Target, Width, memory};

pub fn call<T: Target>(code: &mut T, number: usize, arguments: &[T::Value], instruction: &Instruction) {
    let kernel = &code.source().kernels[number];
    let (streams, lanes, end) = (kernel.streams.clone(), kernel.lanes, kernel.carried_slot(kernel.carried.len()));
    let sums: Vec<usize> = (0..kernel.sums).map(|sum| kernel.carried_slot(sum)).collect();
    let ordered = kernel.ordered_slot(0)..kernel.carried_slot(0);
    let mut slots = vec![arguments[0]];
    for (stream, position) in streams.iter().zip((1..).step_by(2)) {
        slots.push(memory::element(code, stream.ty, instruction.arguments[position], arguments[position + 1]).0);
    }
    slots.extend(&arguments[1 + 2 * streams.len()..]);
    let buffer = code.stage(&slots, end);
    code.call_kernel(number, buffer);

    let load = |code: &mut T, width, slot: usize| code.load(width, Region::Other, buffer, slot * size_of::<Slot>());
    let mut results = vec![load(code, Width::Int, 0)];
    for first in sums {
        let zero = code.int(0);
        results.push((first..first + lanes).fold(zero, |sum, slot| {
            let lane = load(code, Width::Int, slot);
            code.binary(Binary::Add, sum, lane)
        }));
    }
    results.extend(ordered.map(|slot| load(code, Width::Float, slot)));
    instruction.results().zip(results).for_each(|(result, value)| code.define(result, value));
}
