//! The meaning of each operation on slots, written once for constant folding and the interpreter.

use crate::{Slot, SlotKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Absolute,
    ToFloat,
    /// Truncates and saturates; NaN gives 0.
    ToInt,
    FloatNegate,
    FloatAbsolute,
    SquareRoot,
    Floor,
    Ceiling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    /// Faults on a zero divisor, as does `Remainder`.
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Minimum,
    Maximum,
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
    FloatRemainder,
    FloatMinimum,
    FloatMaximum,
}

/// A test that gives 1 or 0. The other comparisons are these with the operands swapped or the outcome inverted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    Less,
    /// Unsigned "less": one test for `0 <= a and a < b`.
    Below,
    FloatEqual,
    FloatLess,
    FloatLessOrEqual,
}

impl Unary {
    #[inline(always)]
    pub fn apply(self, a: Slot) -> Slot {
        let float = f64::from_bits(a);
        match self {
            Unary::Absolute => (a as i64).wrapping_abs() as Slot,
            Unary::ToFloat => (a as i64 as f64).to_bits(),
            Unary::ToInt => float as i64 as Slot,
            Unary::FloatNegate => (-float).to_bits(),
            Unary::FloatAbsolute => float.abs().to_bits(),
            Unary::SquareRoot => float.sqrt().to_bits(),
            Unary::Floor => float.floor().to_bits(),
            Unary::Ceiling => float.ceil().to_bits(),
        }
    }

    pub fn result(self) -> SlotKind {
        if matches!(self, Unary::Absolute | Unary::ToInt) { SlotKind::Int } else { SlotKind::Float }
    }
}

impl Binary {
    /// The result, or `None` for an int division by zero.
    #[inline(always)]
    pub fn apply(self, a: Slot, b: Slot) -> Option<Slot> {
        let (int_a, int_b) = (a as i64, b as i64);
        let (float_a, float_b) = (f64::from_bits(a), f64::from_bits(b));
        Some(match self {
            Binary::Add => a.wrapping_add(b),
            Binary::Subtract => a.wrapping_sub(b),
            Binary::Multiply => a.wrapping_mul(b),
            Binary::Divide | Binary::Remainder if b == 0 => return None,
            Binary::Divide => int_a.wrapping_div(int_b) as Slot,
            Binary::Remainder => int_a.wrapping_rem(int_b) as Slot,
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::ShiftLeft => a.wrapping_shl(b as u32),
            Binary::ShiftRight => int_a.wrapping_shr(b as u32) as Slot,
            Binary::Minimum => int_a.min(int_b) as Slot,
            Binary::Maximum => int_a.max(int_b) as Slot,
            Binary::FloatAdd => (float_a + float_b).to_bits(),
            Binary::FloatSubtract => (float_a - float_b).to_bits(),
            Binary::FloatMultiply => (float_a * float_b).to_bits(),
            Binary::FloatDivide => (float_a / float_b).to_bits(),
            Binary::FloatRemainder => (float_a % float_b).to_bits(),
            // Spelled out because `f64::min` may return either zero, and back ends must agree to the bit.
            Binary::FloatMinimum => (if float_a < float_b { float_a } else { float_b }).to_bits(),
            Binary::FloatMaximum => (if float_a > float_b { float_a } else { float_b }).to_bits(),
        })
    }

    pub fn result(self) -> SlotKind {
        if self as u8 >= Binary::FloatAdd as u8 { SlotKind::Float } else { SlotKind::Int }
    }

    pub fn commutes(self) -> bool {
        use Binary::*;
        matches!(self, Add | Multiply | And | Or | Xor | Minimum | Maximum | FloatAdd | FloatMultiply)
    }
}

impl Comparison {
    #[inline(always)]
    pub fn holds(self, a: Slot, b: Slot) -> bool {
        match self {
            Comparison::Equal => a == b,
            Comparison::Less => (a as i64) < b as i64,
            Comparison::Below => a < b,
            Comparison::FloatEqual => f64::from_bits(a) == f64::from_bits(b),
            Comparison::FloatLess => f64::from_bits(a) < f64::from_bits(b),
            Comparison::FloatLessOrEqual => f64::from_bits(a) <= f64::from_bits(b),
        }
    }
}

/// A factor and a shift that divide by multiplying: the quotient of `a >= 0` is `a * factor >> 64 >> shift` (Granlund
/// and Montgomery, "Division by Invariant Integers using Multiplication"). `divisor` is at least 2.
pub fn reciprocal(divisor: i64) -> (u64, u32) {
    let shift = (divisor - 1).ilog2();
    (((1u128 << (64 + shift)) / divisor as u128 + 1) as u64, shift)
}
