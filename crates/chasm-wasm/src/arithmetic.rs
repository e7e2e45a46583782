//! The operations of `chasm_types::arithmetic` as instructions. WebAssembly neither fuses nor reorders floats.

use chasm_runtime::calls::Helper;
use chasm_translate::{Target, Test};
use chasm_types::arithmetic::{Binary, Comparison, Unary};
use wasm_encoder::Instruction::{self, *};
use wasm_encoder::ValType::{F64, I32, I64};

use crate::body::Operand;
use crate::translator::Translator;

impl Translator<'_, '_> {
    fn on_ints(&mut self, instruction: Instruction<'static>, a: Operand, b: Operand) -> Operand {
        self.apply(instruction, &[a, b], I64, I64)
    }

    fn on_floats(&mut self, instruction: Instruction<'static>, operands: &[Operand]) -> Operand {
        self.apply(instruction, operands, F64, F64)
    }

    pub fn unary_instruction(&mut self, operation: Unary, a: Operand) -> Operand {
        match operation {
            Unary::Absolute => {
                let sign = self.on_ints(I64ShrS, a, Operand::Int(63));
                let flipped = self.on_ints(I64Xor, a, sign);
                self.on_ints(I64Sub, flipped, sign)
            }
            Unary::ToFloat => self.apply(F64ConvertI64S, &[a], I64, F64),
            Unary::ToInt => self.apply(I64TruncSatF64S, &[a], F64, I64),
            Unary::FloatNegate => self.on_floats(F64Neg, &[a]),
            Unary::FloatAbsolute => self.on_floats(F64Abs, &[a]),
            Unary::SquareRoot => self.on_floats(F64Sqrt, &[a]),
            Unary::Floor => self.on_floats(F64Floor, &[a]),
            Unary::Ceiling => self.on_floats(F64Ceil, &[a]),
            Unary::Round => {
                // A whole half would carry the float just below it up to 1.
                let step = self.on_floats(F64Copysign, &[Operand::Float(0.5f64.next_down()), a]);
                let moved = self.on_floats(F64Add, &[a, step]);
                self.on_floats(F64Trunc, &[moved])
            }
        }
    }

    pub fn binary_instruction(&mut self, operation: Binary, a: Operand, b: Operand) -> Operand {
        let mut choose = |comparison, low, high| {
            let takes_first = self.comparison(comparison, low, high);
            self.select(takes_first, a, b)
        };
        let are_narrow = a.common_type(b) == I32;
        match operation {
            Binary::Minimum => choose(Comparison::Less, a, b),
            Binary::Maximum => choose(Comparison::Less, b, a),
            Binary::FloatMinimum => choose(Comparison::FloatLess, a, b),
            Binary::FloatMaximum => choose(Comparison::FloatLess, b, a),
            Binary::And if a.ty() == I32 || b.ty() == I32 => self.apply(I32And, &[a, b], I32, I32),
            Binary::Or if are_narrow => self.apply(I32Or, &[a, b], I32, I32),
            Binary::Xor if are_narrow => self.apply(I32Xor, &[a, b], I32, I32),
            Binary::Add => self.on_ints(I64Add, a, b),
            Binary::Subtract => self.on_ints(I64Sub, a, b),
            Binary::Multiply => self.on_ints(I64Mul, a, b),
            Binary::Divide => self.on_ints(I64DivS, a, b),
            Binary::Remainder => self.on_ints(I64RemS, a, b),
            Binary::And => self.on_ints(I64And, a, b),
            Binary::Or => self.on_ints(I64Or, a, b),
            Binary::Xor => self.on_ints(I64Xor, a, b),
            Binary::ShiftLeft => self.on_ints(I64Shl, a, b),
            Binary::ShiftRight => self.on_ints(I64ShrS, a, b),
            Binary::FloatAdd => self.on_floats(F64Add, &[a, b]),
            Binary::FloatSubtract => self.on_floats(F64Sub, &[a, b]),
            Binary::FloatMultiply => self.on_floats(F64Mul, &[a, b]),
            Binary::FloatDivide => self.on_floats(F64Div, &[a, b]),
            Binary::FloatRemainder => {
                let bits = self.call_runtime(Helper::FloatRemainder.into(), &[a, b]);
                self.apply(F64ReinterpretI64, &[bits], I64, F64)
            }
        }
    }

    /// From the products of the halves, since there is no instruction for it.
    pub fn upper_product(&mut self, a: Operand, b: Operand) -> Operand {
        let [[a_low, a_high], [b_low, b_high]] = [a, b].map(|whole| [self.lower_half(whole), self.upper_half(whole)]);
        let multiply_add = |code: &mut Self, a, b, addend| {
            let product = code.on_ints(I64Mul, a, b);
            code.on_ints(I64Add, product, addend)
        };
        let lowest = self.on_ints(I64Mul, a_low, b_low);
        let carry = self.upper_half(lowest);
        let first = multiply_add(self, a_high, b_low, carry);
        let (first_low, first_high) = (self.lower_half(first), self.upper_half(first));
        let second = multiply_add(self, a_low, b_high, first_low);
        let (highest, carry) = (multiply_add(self, a_high, b_high, first_high), self.upper_half(second));
        self.on_ints(I64Add, highest, carry)
    }

    pub fn comparison(&mut self, comparison: Comparison, a: Operand, b: Operand) -> Operand {
        match comparison {
            Comparison::Equal => self.int_test(Test::Equal, a, b),
            Comparison::Below => self.int_test(Test::Below, a, b),
            Comparison::Less if a.common_type(b) == I32 => self.int_test(Test::Below, a, b),
            Comparison::Less => self.apply(I64LtS, &[a, b], I64, I32),
            Comparison::FloatEqual => self.apply(F64Eq, &[a, b], F64, I32),
            Comparison::FloatLess => self.apply(F64Lt, &[a, b], F64, I32),
            Comparison::FloatLessOrEqual => self.apply(F64Le, &[a, b], F64, I32),
        }
    }

    pub fn int_test(&mut self, test: Test, a: Operand, b: Operand) -> Operand {
        let (narrow, wide) = match test {
            Test::Equal => (I32Eq, I64Eq),
            Test::NotEqual => (I32Ne, I64Ne),
            Test::Below => (I32LtU, I64LtU),
            Test::NotBelow => (I32GeU, I64GeU),
            Test::AtLeast => (I32GeU, I64GeS),
            Test::AtMost => (I32LeU, I64LeS),
        };
        let (instruction, ty) = if a.common_type(b) == I32 { (narrow, I32) } else { (wide, I64) };
        self.apply(instruction, &[a, b], ty, I32)
    }
}
