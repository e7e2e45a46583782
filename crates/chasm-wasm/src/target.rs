//! What the shared translation asks for, in WebAssembly's instructions.

use std::mem::offset_of;

use chasm_ir::FunctionId;
use chasm_runtime::calls::Call;
use chasm_translate::{Context, Region, Source, Target, Test, Trap, Width, fault_code};
use chasm_types::arithmetic::{Binary, Comparison, Unary};
use chasm_types::{Slot, SlotKind};
use wasm_encoder::Instruction::*;
use wasm_encoder::ValType::{self, F64, I32, I64};

use crate::body::{Operand, Scope, Step, at};
use crate::module::word_type;
use crate::translator::{Translator, parameter_types, value_type};

/// With the local that takes the value, if one is given to it.
#[derive(Clone, Copy)]
pub struct Label(Scope, Operand);

fn held_as(width: Width) -> ValType {
    match width {
        Width::Int => I64,
        Width::Float => F64,
        Width::Byte | Width::Bits32 | Width::Address | Width::Reference => I32,
    }
}

impl Translator<'_, '_> {
    /// A tail call keeps each of these to a few bytes, and spares the engine a place where they all meet.
    pub fn fault(&mut self, trap: Trap, values: &[Operand]) {
        self.body.emit([I64Const(fault_code(trap, self.site))]);
        self.body.push_all(&[values, &[Operand::Int(0); 2]].concat(), [I64; 2]);
        let failure = self.unit.failure(&self.body.results);
        self.body.step(Step::TailCall(failure));
    }

    fn give(&mut self, Label(scope, local): Label, value: Operand) {
        self.body.assign(local, value);
        self.body.emit([Br(self.body.label(scope))]);
    }
}

impl Target for Translator<'_, '_> {
    type Value = Operand;
    type Label = Label;

    fn source(&self) -> &Source<'_> {
        &self.source
    }

    fn define(&mut self, source: chasm_ir::Value, value: Operand) {
        let home = match self.homes.temporaries.iter().rposition(|&temporary| temporary == value) {
            Some(position) => self.homes.temporaries.swap_remove(position),
            None if matches!(value, Operand::Local(..)) => {
                let home = self.body.new_local(value.ty());
                self.body.assign(home, value);
                home
            }
            None => value,
        };
        self.homes.temporaries.extend(self.homes.of[source.index()].replace(home));
    }

    fn defined(&mut self, source: chasm_ir::Value) -> Operand {
        self.homes.of[source.index()].expect("definitions come before uses")
    }

    fn constant(&mut self, kind: SlotKind, bits: Slot) -> Operand {
        if kind == SlotKind::Float { Operand::Float(f64::from_bits(bits)) } else { Operand::Int(bits as i64) }
    }

    fn globals(&mut self) -> Operand {
        Operand::address_of(self.unit.globals)
    }

    fn runtime(&mut self) -> Operand {
        self.load(Width::Address, Region::Other, Operand::address_of(self.unit.running), offset_of!(Context, runtime))
    }

    fn depth(&mut self) -> Operand {
        self.body.parameter(0)
    }

    fn buffer(&mut self, bytes: usize) -> Operand {
        self.unit.buffer_bytes = bytes.max(self.unit.buffer_bytes);
        Operand::Buffer
    }

    fn unary(&mut self, operation: Unary, a: Operand) -> Operand {
        self.unary_instruction(operation, a)
    }

    fn binary(&mut self, operation: Binary, a: Operand, b: Operand) -> Operand {
        self.binary_instruction(operation, a, b)
    }

    fn remainder_by(&mut self, a: Operand, divisor: i64) -> Operand {
        self.binary(Binary::Remainder, a, Operand::Int(divisor))
    }

    fn multiply_high(&mut self, a: Operand, b: Operand) -> Operand {
        self.upper_product(a, b)
    }

    fn lower_half(&mut self, a: Operand) -> Operand {
        self.apply(I32WrapI64, &[a], I64, I32)
    }

    fn upper_half(&mut self, a: Operand) -> Operand {
        self.apply(I64ShrU, &[a, Operand::Int(32)], I64, I64)
    }

    fn compare(&mut self, comparison: Comparison, a: Operand, b: Operand) -> Operand {
        self.comparison(comparison, a, b)
    }

    fn test(&mut self, test: Test, a: Operand, b: Operand) -> Operand {
        self.int_test(test, a, b)
    }

    fn select(&mut self, condition: Operand, a: Operand, b: Operand) -> Operand {
        let ty = a.common_type(b);
        self.body.push_all(&[a, b], [ty; 2]);
        self.body.push_condition(condition, true);
        self.body.emit([Select]);
        self.pop(ty)
    }

    fn indexed(&mut self, first: Operand, index: Operand, bytes_each: usize) -> Operand {
        self.body.push_all(&[first, index], [I32; 2]);
        self.body.emit([I32Const(bytes_each as i32), I32Mul, I32Add]);
        self.pop(I32)
    }

    fn load(&mut self, width: Width, _: Region, base: Operand, offset: usize) -> Operand {
        self.body.push(base, I32);
        match width {
            Width::Byte => self.body.emit([I32Load8U(at(offset))]),
            _ => self.body.load_slot(held_as(width), offset),
        }
        self.pop(held_as(width))
    }

    fn store(&mut self, width: Width, _: Region, base: Operand, offset: usize, value: Operand) {
        let store = match width {
            Width::Byte => I32Store8,
            Width::Bits32 | Width::Address => I32Store,
            Width::Reference | Width::Int | Width::Float => return self.body.store_slot(base, offset, value),
        };
        self.body.push_all(&[base, value], [I32; 2]);
        self.body.emit([store(at(offset))]);
    }

    fn store_slot(&mut self, _: Region, base: Operand, offset: usize, value: Operand) {
        self.body.store_slot(base, offset, value);
    }

    fn call(&mut self, function: Call, arguments: &[Operand]) -> Option<Operand> {
        self.body.push_all(arguments, function.parameters.iter().copied().map(word_type));
        self.body.emit([wasm_encoder::Instruction::Call(self.unit.import(function))]);
        function.result.map(|word| self.pop(word_type(word)))
    }

    fn call_rarely(&mut self, function: Call, arguments: &[Operand]) -> Operand {
        self.call_runtime(function, arguments)
    }

    fn call_function(&mut self, callee: FunctionId, arguments: &[Operand], call: &chasm_ir::Instruction) -> Operand {
        self.body.push_all(arguments, parameter_types(&self.source.program.functions[callee.index()]));
        self.body.step(Step::Call(self.unit.own_index(callee)));
        self.body.widest_call = self.body.widest_call.max(arguments.len() + call.results().len());
        for result in Vec::from_iter(call.results()).into_iter().rev() {
            let value = self.pop(value_type(self.source.function.kind(result)));
            self.define(result, value);
        }
        self.pop(I32)
    }

    fn call_kernel(&mut self, number: usize, _: Operand) {
        self.body.step(Step::Call(self.unit.add_helper(crate::kernels::translate(&self.source.kernels[number]))));
    }

    fn fault_if(&mut self, condition: Operand, trap: Trap, values: &[Operand]) {
        self.rarely(condition, |code| code.fault(trap, values));
    }

    fn merged(&mut self, width: Width, code: impl FnOnce(&mut Self, Label) -> Operand) -> Operand {
        let done = Label(self.body.open(Block), self.temporary(held_as(width)));
        let last = code(self, done);
        self.body.assign(done.1, last);
        self.body.close();
        done.1
    }

    fn require_or_give(&mut self, condition: Operand, done: Label, value: Operand) {
        self.body.push_condition(condition, false);
        self.body.open(If);
        self.give(done, value);
        self.body.close();
    }

    fn attempt(&mut self, done: Label, quick: impl FnOnce(&mut Self, Label) -> Operand) {
        let slow = Label(self.body.open(Block), done.1);
        let value = quick(self, slow);
        self.give(done, value);
        self.body.close();
    }

    fn require(&mut self, condition: Operand, otherwise: Label) {
        self.body.push_condition(condition, false);
        self.body.step(Step::Unlikely);
        self.body.emit([BrIf(self.body.label(otherwise.0))]);
    }

    fn retry(
        &mut self,
        first: Operand,
        turn: impl FnOnce(&mut Self, Operand, Label) -> Operand,
        between: impl FnOnce(&mut Self, Operand),
    ) -> Operand {
        let number = self.temporary(I64);
        self.body.assign(number, first);
        let (done, top, again) = (self.body.open(Block), self.body.open(Loop), self.body.open(Block));
        let value = turn(self, number, Label(again, number));
        self.body.emit([Br(self.body.label(done))]);
        self.body.close();
        between(self, value);
        let following = self.plus(number, 1);
        self.give(Label(top, number), following);
        self.body.close();
        self.body.close();
        value
    }

    fn rarely(&mut self, condition: Operand, code: impl FnOnce(&mut Self)) {
        self.body.push_condition(condition, true);
        self.body.open_unlikely_if();
        code(self);
        self.body.close();
    }
}
