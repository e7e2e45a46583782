//! Each operation on registers, with its GLSL and its meaning on the CPU.

use chasm_types::Slot;
use chasm_types::arithmetic::{Binary, Comparison, Unary};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Unary(Unary),
    /// A shader cannot fault, so dividing an int by zero gives 0.
    Binary(Binary),
    Compare(Comparison),
    /// The condition, and the values for true and for false.
    Select,
    Maths(Maths),
    /// The single float or int at a position.
    Float,
    Int,
    /// The same among the elements of the arrays.
    FloatElement,
    IntElement,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Maths {
    Power,
    Exponential,
    Logarithm,
    Sine,
    Cosine,
    Tangent,
    Arcsine,
    Arccosine,
    Angle,
}

impl Maths {
    pub(crate) fn apply(self, a: Slot, b: Slot) -> Slot {
        let (a, b) = (f64::from_bits(a), f64::from_bits(b));
        f64::to_bits(match self {
            Maths::Power => pxfm::f_pow(a, b),
            Maths::Exponential => pxfm::f_exp(a),
            Maths::Logarithm => pxfm::f_log(a),
            Maths::Sine => pxfm::f_sin(a),
            Maths::Cosine => pxfm::f_cos(a),
            Maths::Tangent => pxfm::f_tan(a),
            Maths::Arcsine => pxfm::f_asin(a),
            Maths::Arccosine => pxfm::f_acos(a),
            Maths::Angle => pxfm::f_atan2(a, b),
        })
    }
}

/// An operation's position here is its code. `$0` to `$2` stand for the operands.
pub const OPERATIONS: &[(Operation, &str)] = &[
    (Operation::Unary(Unary::Absolute), "abs($0)"),
    (Operation::Unary(Unary::ToFloat), "float($0)"),
    (Operation::Unary(Unary::ToInt), "int($0)"),
    (Operation::Unary(Unary::FloatNegate), "-$0"),
    (Operation::Unary(Unary::FloatAbsolute), "abs($0)"),
    (Operation::Unary(Unary::SquareRoot), "sqrt($0)"),
    (Operation::Unary(Unary::Floor), "floor($0)"),
    (Operation::Unary(Unary::Ceiling), "ceil($0)"),
    (Operation::Unary(Unary::Round), "sign($0) * floor(abs($0) + 0.5)"),
    (Operation::Binary(Binary::Add), "$0 + $1"),
    (Operation::Binary(Binary::Subtract), "$0 - $1"),
    (Operation::Binary(Binary::Multiply), "$0 * $1"),
    // GLSL does not define these two for negative numbers.
    (Operation::Binary(Binary::Divide), "abs($0) / max(abs($1), 1) * sign($0) * sign($1)"),
    (Operation::Binary(Binary::Remainder), "abs($0) % max(abs($1), 1) * sign($0)"),
    (Operation::Binary(Binary::And), "$0 & $1"),
    (Operation::Binary(Binary::Or), "$0 | $1"),
    (Operation::Binary(Binary::Xor), "$0 ^ $1"),
    (Operation::Binary(Binary::ShiftLeft), "$0 << ($1 & 31)"),
    (Operation::Binary(Binary::ShiftRight), "$0 >> min($1 & 63, 31)"),
    (Operation::Binary(Binary::Minimum), "min($0, $1)"),
    (Operation::Binary(Binary::Maximum), "max($0, $1)"),
    (Operation::Binary(Binary::FloatAdd), "$0 + $1"),
    (Operation::Binary(Binary::FloatSubtract), "$0 - $1"),
    (Operation::Binary(Binary::FloatMultiply), "$0 * $1"),
    (Operation::Binary(Binary::FloatDivide), "$0 / $1"),
    (Operation::Binary(Binary::FloatRemainder), "$0 - $1 * trunc($0 / $1)"),
    (Operation::Binary(Binary::FloatMinimum), "min($0, $1)"),
    (Operation::Binary(Binary::FloatMaximum), "max($0, $1)"),
    (Operation::Compare(Comparison::Equal), "int($0 == $1)"),
    (Operation::Compare(Comparison::Less), "int($0 < $1)"),
    (Operation::Compare(Comparison::Below), "int(uint($0) < uint($1))"),
    (Operation::Compare(Comparison::FloatEqual), "int($0 == $1)"),
    (Operation::Compare(Comparison::FloatLess), "int($0 < $1)"),
    (Operation::Compare(Comparison::FloatLessOrEqual), "int($0 <= $1)"),
    (Operation::Select, "$0 != 0 ? $1 : $2"),
    // Nor this for a negative base or a zero exponent.
    (
        Operation::Maths(Maths::Power),
        "$1 == 0.0 ? 1.0 : pow(abs($0), $1) * ($0 < 0.0 && mod($1, 2.0) == 1.0 ? -1.0 : 1.0)",
    ),
    (Operation::Maths(Maths::Exponential), "exp($0)"),
    (Operation::Maths(Maths::Logarithm), "log($0)"),
    (Operation::Maths(Maths::Sine), "sin($0)"),
    (Operation::Maths(Maths::Cosine), "cos($0)"),
    (Operation::Maths(Maths::Tangent), "tan($0)"),
    (Operation::Maths(Maths::Arcsine), "asin($0)"),
    (Operation::Maths(Maths::Arccosine), "acos($0)"),
    (Operation::Maths(Maths::Angle), "$0 == 0.0 && $1 == 0.0 ? 0.0 : atan($0, $1)"),
    (Operation::Float, "float_at($0)"),
    (Operation::Int, "int_at($0)"),
    (Operation::FloatElement, "float_at(clamp(FLOATS + $0, 0, floats.length() * 4 - 1))"),
    (Operation::IntElement, "int_at(clamp(INTS + $0, 0, ints.length() * 4 - 1))"),
];

impl Operation {
    pub(crate) fn code(self) -> usize {
        OPERATIONS.iter().position(|known| known.0 == self).expect("every operation is listed")
    }

    /// What it gives for these operands, unless it reads a uniform.
    #[inline(always)]
    pub fn apply(self, [a, b, c]: [Slot; 3]) -> Option<Slot> {
        Some(match self {
            Operation::Unary(unary) => unary.apply(a),
            Operation::Binary(binary) => binary.apply(a, b).unwrap_or(0),
            Operation::Compare(comparison) => comparison.holds(a, b).into(),
            Operation::Select => [c, b][usize::from(a != 0)],
            Operation::Maths(maths) => maths.apply(a, b),
            Operation::Float | Operation::Int | Operation::FloatElement | Operation::IntElement => return None,
        })
    }
}
