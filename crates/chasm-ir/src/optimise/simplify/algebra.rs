//! Constant folding and identities. Floats are only folded, never rearranged, so results stay the same to the bit.

use chasm_types::arithmetic::{Binary, Comparison, Unary};
use chasm_types::{Slot, SlotKind};

use super::Simplifier;
use crate::{Constant, Instruction, Op, Value};

impl Simplifier<'_> {
    /// The value that an instruction comes to, if that exists already. It may instead rewrite the instruction.
    pub(super) fn fold(&mut self, instruction: &mut Instruction) -> Option<Value> {
        let first = instruction.arguments.first().copied().unwrap_or_default();
        match instruction.op {
            Op::Unary(operation) => match self.function.scalar(first) {
                Some(bits) => Some(self.scalar(operation.result(), operation.apply(bits))),
                None => (operation == Unary::Absolute && self.range(first).low >= 0).then_some(first),
            },
            Op::Binary(operation) => self.fold_binary(operation, instruction),
            Op::Compare(comparison) => self.fold_comparison(comparison, instruction),
            Op::Select => {
                self.function.scalar(first).map(|condition| instruction.arguments[if condition == 0 { 2 } else { 1 }])
            }
            Op::LoadGlobal(slot) => {
                let constant = self.attributes.facts(slot).constant?;
                Some(self.function.new_constant(self.function.kind(instruction.result()), constant))
            }
            Op::Length(_) => self.fixed_length(first).map(|length| self.function.int(length)),
            // The program's strings are all different.
            Op::TextEqual => {
                let (a, b) = (self.function.constant(first)?, self.function.constant(instruction.arguments[1])?);
                Some(self.function.int((a == b).into()))
            }
            _ => None,
        }
    }

    fn fixed_length(&self, array: Value) -> Option<i64> {
        let (Op::LoadGlobal(slot), _) = self.definition(array)? else { return None };
        self.attributes.facts(slot).length
    }

    pub(super) fn is_surely_in_range(&self, array: Value, index: Value) -> bool {
        let range = self.range(index);
        self.fixed_length(array).is_some_and(|length| range.low >= 0 && range.high < length)
    }

    fn scalar(&mut self, kind: SlotKind, bits: Slot) -> Value {
        self.function.new_constant(kind, Constant::Scalar(bits))
    }

    /// Leaves a constant on the right wherever the operation allows.
    fn fold_binary(&mut self, operation: Binary, instruction: &mut Instruction) -> Option<Value> {
        use Binary::*;
        if operation.commutes() && self.function.scalar(instruction.arguments[0]).is_some() {
            instruction.arguments.swap(0, 1);
        }
        let (a, bits) = (instruction.arguments[0], self.function.scalar(instruction.arguments[1])?);
        if let Some(left) = self.function.scalar(a) {
            return Some(self.scalar(operation.result(), operation.apply(left, bits)?));
        }
        let (constant, range) = (bits as i64, self.range(a));
        let (operation, a, bits) = match operation {
            Add | Subtract | Or | Xor | ShiftLeft | ShiftRight if constant == 0 => return Some(a),
            Multiply | Divide if constant == 1 => return Some(a),
            Multiply | And if constant == 0 => return Some(self.function.int(0)),
            Remainder if constant == 1 => return Some(self.function.int(0)),
            Remainder if range.low >= 0 && range.high < constant => return Some(a),
            Subtract => (Add, a, bits.wrapping_neg()),
            Divide if range.low >= 0 && constant > 0 && bits.is_power_of_two() => (ShiftRight, a, bits.ilog2().into()),
            Remainder if range.low >= 0 && constant > 0 && bits.is_power_of_two() => (And, a, bits - 1),
            // The reciprocal of a power of two is exact.
            FloatDivide
                if bits << 12 == 0 && f64::from_bits(bits).is_normal() && f64::from_bits(bits).recip().is_normal() =>
            {
                (FloatMultiply, a, f64::from_bits(bits).recip().to_bits())
            }
            Add | Multiply => {
                let (_, [inner, other]) =
                    self.definition(a).filter(|definition| definition.0 == Op::Binary(operation))?;
                (operation, inner, operation.apply(self.function.scalar(other)?, bits)?)
            }
            _ => return None,
        };
        instruction.op = Op::Binary(operation);
        (instruction.arguments[0], instruction.arguments[1]) = (a, self.scalar(operation.result(), bits));
        self.fold_binary(operation, instruction)
    }

    fn fold_comparison(&mut self, comparison: Comparison, instruction: &mut Instruction) -> Option<Value> {
        if comparison == Comparison::Equal && self.function.scalar(instruction.arguments[0]).is_some() {
            instruction.arguments.swap(0, 1);
        }
        let (a, b) = (instruction.arguments[0], instruction.arguments[1]);
        let (left, right) = (self.range(a), self.range(b));
        let holds = match (comparison, self.function.scalar(a), self.function.scalar(b)) {
            (_, Some(a), Some(b)) => comparison.holds(a, b),
            (Comparison::Equal, ..) if a == b => true,
            (Comparison::Equal, ..) if left.high < right.low || right.high < left.low => false,
            (Comparison::Equal, _, Some(1)) if (left.low, left.high) == (0, 1) => return Some(a),
            (Comparison::Less, ..) if left.high < right.low => true,
            (Comparison::Less, ..) if left.low >= right.high || a == b => false,
            _ => return None,
        };
        Some(self.function.int(holds.into()))
    }
}
