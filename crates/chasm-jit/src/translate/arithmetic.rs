//! The operations of `chasm_types::arithmetic` as instructions. Cranelift neither fuses nor reorders floats.

use chasm_runtime::calls::{Call, Helper};
use chasm_translate::{Target, Width};
use chasm_types::arithmetic::{Binary, Comparison, Unary, reciprocal};
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, InstructionData, MemFlagsData, Opcode, Value};
use cranelift_module::Module;

use super::Translator;

impl Translator<'_, '_> {
    pub(super) fn unary_instruction(&mut self, operation: Unary, a: Value) -> Value {
        let insert = self.builder.ins();
        match operation {
            Unary::Absolute => insert.iabs(a),
            Unary::ToFloat => insert.fcvt_from_sint(F64, a),
            Unary::ToInt => insert.fcvt_to_sint_sat(I64, a),
            Unary::FloatNegate => insert.fneg(a),
            Unary::FloatAbsolute => insert.fabs(a),
            Unary::SquareRoot => insert.sqrt(a),
            Unary::Floor => insert.floor(a),
            Unary::Ceiling => insert.ceil(a),
            Unary::Round => {
                // A whole half would carry the float just below it up to 1.
                let almost_half = insert.f64const(0.5f64.next_down());
                let step = self.builder.ins().fcopysign(almost_half, a);
                let moved = self.builder.ins().fadd(a, step);
                self.builder.ins().trunc(moved)
            }
        }
    }

    pub(super) fn binary_instruction(&mut self, operation: Binary, a: Value, b: Value) -> Value {
        let insert = self.builder.ins();
        match operation {
            Binary::Add => insert.iadd(a, b),
            Binary::Subtract => insert.isub(a, b),
            Binary::Multiply => insert.imul(a, b),
            Binary::Divide => insert.sdiv(a, b),
            Binary::Remainder => insert.srem(a, b),
            Binary::And => insert.band(a, b),
            Binary::Or => insert.bor(a, b),
            Binary::Xor => insert.bxor(a, b),
            Binary::ShiftLeft => insert.ishl(a, b),
            Binary::ShiftRight => insert.sshr(a, b),
            Binary::Minimum => insert.smin(a, b),
            Binary::Maximum => insert.smax(a, b),
            Binary::FloatAdd => insert.fadd(a, b),
            Binary::FloatSubtract => insert.fsub(a, b),
            Binary::FloatMultiply => insert.fmul(a, b),
            Binary::FloatDivide => insert.fdiv(a, b),
            Binary::FloatRemainder => self.float_remainder(a, b),
            Binary::FloatMinimum | Binary::FloatMaximum => {
                let (low, high) = if operation == Binary::FloatMinimum { (a, b) } else { (b, a) };
                let takes_first = insert.fcmp(FloatCC::LessThan, low, high);
                self.builder.ins().select(takes_first, a, b)
            }
        }
    }

    /// Hardly any program takes the remainder of a negative number, and leaving that case to a branch shortens the
    /// chain of dependent instructions by a third.
    pub(super) fn remainder_of_positive_first(&mut self, a: Value, divisor: i64) -> Value {
        let (zero, b) = (self.int(0), self.int(divisor));
        let of_positive = |this: &mut Self, negative| {
            let is_positive = this.builder.ins().icmp(IntCC::SignedGreaterThanOrEqual, a, zero);
            this.require(is_positive, negative);
            if divisor.count_ones() == 1 {
                return this.builder.ins().urem(a, b);
            }
            let (factor, shift) = reciprocal(divisor);
            let (factor, shift) = (this.int(factor as i64), this.int(shift.into()));
            let high = this.builder.ins().umulhi(a, factor);
            let quotient = this.builder.ins().ushr(high, shift);
            let multiple = this.builder.ins().imul(quotient, b);
            this.builder.ins().isub(a, multiple)
        };
        self.quick_or_slow(Width::Int, of_positive, |this| this.builder.ins().srem(a, b))
    }

    /// The fused operation rounds once, and a true remainder needs no rounding. So whatever the division has rounded
    /// to, a rest within the divisor is the exact one.
    fn float_remainder(&mut self, a: Value, b: Value) -> Value {
        let cast = |this: &mut Self, ty, value| this.builder.ins().bitcast(ty, MemFlagsData::new(), value);
        let exact = |this: &mut Self, call: fn(&mut Self, Call, &[Value]) -> Value| {
            let bits = [a, b].map(|float| cast(this, I64, float));
            let rest = call(this, Helper::FloatRemainder.into(), &bits);
            cast(this, F64, rest)
        };
        if !self.unit.module.isa().has_native_fma() {
            return exact(self, Self::call_runtime);
        }
        let fused = |this: &mut Self, wrong| {
            let (dividend, divisor) = (this.builder.ins().fabs(a), this.builder.ins().fabs(b));
            let quotient = this.builder.ins().fdiv(dividend, divisor);
            let whole = this.builder.ins().trunc(quotient);
            let negated = this.builder.ins().fneg(whole);
            let rest = this.builder.ins().fma(negated, divisor, dividend);
            // As bits, a negative rest and NaN are above every divisor too.
            let [bits, limit] = [rest, divisor].map(|float| cast(this, I64, float));
            this.require_below(bits, limit, wrong);
            this.builder.ins().fcopysign(rest, a)
        };
        self.quick_or_slow(Width::Float, fused, |this| exact(this, Self::call_rarely))
    }

    pub(super) fn opposite(&mut self, condition: Value) -> Value {
        let graph = &self.builder.func.dfg;
        let made = |value: Value| graph.value_def(value).inst().map(|instruction| graph.insts[instruction]);
        // Cranelift turns a comparison of ints round by itself. It has the opposites for floats only on x86-64.
        if let Some(InstructionData::Unary { opcode: Opcode::Uextend, arg }) = made(condition)
            && let Some(InstructionData::FloatCompare { args: [a, b], cond, .. }) = made(arg)
            && cfg!(target_arch = "x86_64")
        {
            return self.builder.ins().fcmp(cond.complement(), a, b);
        }
        let zero = self.int(0);
        self.builder.ins().icmp(IntCC::Equal, condition, zero)
    }

    pub(super) fn comparison(&mut self, comparison: Comparison, a: Value, b: Value) -> Value {
        let insert = self.builder.ins();
        let holds = match comparison {
            Comparison::Equal => insert.icmp(IntCC::Equal, a, b),
            Comparison::Less => insert.icmp(IntCC::SignedLessThan, a, b),
            Comparison::Below => insert.icmp(IntCC::UnsignedLessThan, a, b),
            Comparison::FloatEqual => insert.fcmp(FloatCC::Equal, a, b),
            Comparison::FloatLess => insert.fcmp(FloatCC::LessThan, a, b),
            Comparison::FloatLessOrEqual => insert.fcmp(FloatCC::LessThanOrEqual, a, b),
        };
        self.builder.ins().uextend(I64, holds)
    }
}
