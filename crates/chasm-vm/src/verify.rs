//! Checks compiled functions once, so that the handlers need not. A failure is a bug in the compiler, not in the script.

use crate::code::for_each_operand;
use crate::code::operands::Operand;
use crate::compile::Compiled;
use crate::machine::function_frame;

/// Returns how many scratch slots the code needs.
pub fn verify(functions: &mut [Compiled], globals: usize) -> usize {
    let is_compiled: Vec<bool> = functions.iter().map(|function| !function.instructions.is_empty()).collect();
    let mut scratch_slots = 1;
    for function in functions {
        let (registers, length) = (function.registers, function.instructions.len());
        let mut is_sound = function.instructions.last().is_none_or(|last| last.0.diverges());
        for (instruction, _) in &mut function.instructions {
            for_each_operand(&mut **instruction, |operand| match operand {
                Operand::Read(register) | Operand::Write(register) => is_sound &= *register < registers,
                Operand::Target(target) => is_sound &= (*target as usize) < length,
                Operand::Callee(callee) => is_sound &= is_compiled.get(*callee as usize) == Some(&true),
                Operand::Frame(distance) => is_sound &= *distance as usize == function_frame(registers),
                Operand::Global(global) => is_sound &= (global as usize) < globals,
                Operand::Scratch(slots) => scratch_slots = scratch_slots.max(slots),
                Operand::Open(_) | Operand::Close | Operand::Constant(_) | Operand::Detail(_) => {}
            });
        }
        assert!(is_sound, "internal error: the bytecode of `{}` is malformed", function.name);
    }
    scratch_slots
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::Instruction;
    use crate::code::operands::{Global, Register, Target};
    use crate::code::steps::{Jump, Retain, Return};

    fn accepts(instruction: impl Instruction + 'static) -> bool {
        let instructions = vec![(Box::new(instruction) as Box<dyn Instruction>, None)];
        let mut functions = [Compiled { name: "f".into(), registers: 2, instructions }];
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| verify(&mut functions, 3))).is_ok()
    }

    #[test]
    fn each_bound_holds_from_both_sides() {
        assert!(accepts(Return { value: Register(1) }) && !accepts(Return { value: Register(2) }));
        assert!(accepts(Return { value: Global(2) }) && !accepts(Return { value: Global(3) }));
        assert!(
            accepts(Jump { target: Target(0) })
                && !accepts(Jump { target: Target(1) })
                && !accepts(Jump { target: Target(-1) })
        );
        assert!(!accepts(Retain { object: Register(0) }), "it would run off the end");
    }
}
