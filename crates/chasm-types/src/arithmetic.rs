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
    /// Takes halves away from zero.
    Round,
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
            // As the back ends do it. mingw's `round` carries the float just below a half up to 1.
            Unary::Round => (float + 0.5f64.next_down().copysign(float)).trunc().to_bits(),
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
            Binary::FloatRemainder => float_remainder(float_a, float_b).to_bits(),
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

/// Exactly `a % b`, which the maths library works out a bit at a time.
///
/// A quotient of 26 bits times either half of the divisor is exact, and so are the two subtractions (Cody and Waite's
/// argument reduction). Rounding can make the quotient one too large, which leaves a negative rest.
#[inline]
fn float_remainder(a: f64, b: f64) -> f64 {
    let (dividend, divisor) = (a.abs(), b.abs());
    let quotient = dividend / divisor;
    // NaN, infinity and a zero divisor all fail this test.
    if !(quotient < f64::from(1 << 26) && dividend + divisor < f64::MAX / 2.0) {
        return a % b;
    }
    let (whole, upper_half) = (f64::from(quotient as i32), f64::from_bits(divisor.to_bits() >> 27 << 27));
    let rest = dividend - whole * upper_half - whole * (divisor - upper_half);
    (if rest < 0.0 { rest + divisor } else { rest }).copysign(a)
}

/// A factor and a shift that divide by multiplying: the quotient of `a >= 0` is `a * factor >> 64 >> shift` (Granlund
/// and Montgomery, "Division by Invariant Integers using Multiplication"). `divisor` is at least 2.
pub fn reciprocal(divisor: i64) -> (u64, u32) {
    let shift = (divisor - 1).ilog2();
    (((1u128 << (64 + shift)) / divisor as u128 + 1) as u64, shift)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_float_remainder_has_the_librarys_bits() {
        let check = |a: f64, b: f64| {
            let (ours, exact) = (float_remainder(a, b), a % b);
            assert!(ours.to_bits() == exact.to_bits() || (ours.is_nan() && exact.is_nan()), "{a:e} % {b:e}");
        };
        let edges = [0.0, 5e-324, 1e-310, f64::MIN_POSITIVE, 0.1, 1.0, 360.0, 1e300, f64::MAX, f64::INFINITY, f64::NAN];
        let edges = || edges.into_iter().flat_map(|edge| [edge, -edge]);
        edges().for_each(|a| edges().for_each(|b| check(a, b)));
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200_000 {
            let (divisor, bits) = (f64::from_bits(random.u64(..)), random.u32(1..30));
            let multiple = divisor * f64::from(random.u32(..1 << bits));
            for dividend in [multiple, multiple.next_down(), multiple.next_up(), -multiple * random.f64()] {
                check(dividend, divisor);
            }
        }
    }
}
