//! Chooses the instructions for arithmetic, comparisons and branches.

use chasm_ir::{self as ir, Op, Value};
use chasm_types::SlotKind;
use chasm_types::arithmetic::{Binary, Comparison, Unary};

use super::choose::{fixed, operations, source};
use super::select::Selector;
use crate::code::Condition;
use crate::code::operands::{Constant, Out};
use crate::code::sources::{Apply, Combine, Kept, Quotient, Reciprocal, Remainder, Select, Test, TextEqual};

/// Binds two operands in each of the ways that are worth a handler: at most one is a constant, and at most one is
/// the latest result unless both are.
macro_rules! pair {
    ($selector:ident, $last:ident, $a:expr, $b:expr, |$first:ident, $second:ident| $body:expr) => {
        match $selector.constant($a) {
            Some($first) => source!($selector, $b, [$last], |$second| $body),
            None => {
                source!($selector, $a, [$last], |$first| source!($selector, $b, [constant, $last], |$second| $body))
            }
        }
    };
}

/// Binds a comparison as a source.
macro_rules! test {
    ($selector:ident, $comparison:expr, $a:expr, $b:expr, |$test:ident| $body:expr) => {
        match $comparison {
            Comparison::Equal | Comparison::Less | Comparison::Below => test!(@ $selector, last_int, {Equal, Less, Below}, $comparison, $a, $b, $test, $body),
            _ => test!(@ $selector, last_float, {FloatEqual, FloatLess, FloatLessOrEqual}, $comparison, $a, $b, $test, $body),
        }
    };
    (@ $selector:ident, $last:ident, $variants:tt, $comparison:expr, $a:expr, $b:expr, $test:ident, $body:expr) => {
        fixed!($comparison, Comparison::$variants, |_comparison| pair!($selector, $last, $a, $b, |a, b| {
            let $test = Test { _comparison, a, b };
            $body
        }))
    };
}

impl Selector<'_> {
    pub fn unary(&mut self, result: Value, operation: Unary, a: Value) {
        match operation {
            Unary::Absolute => {
                source!(self, a, [last_int], |a| self.set_int(result, Apply { _operation: operations::Absolute, a }))
            }
            Unary::ToFloat => {
                source!(self, a, [last_int], |a| self.set_float(result, Apply { _operation: operations::ToFloat, a }))
            }
            Unary::ToInt => {
                source!(self, a, [last_float], |a| self.set_int(result, Apply { _operation: operations::ToInt, a }))
            }
            _ => {
                fixed!(operation, Unary::{FloatNegate, FloatAbsolute, SquareRoot, Floor, Ceiling, Round}, |_operation| {
                    source!(self, a, [last_float], |a| self.set_float(result, Apply { _operation, a }));
                })
            }
        }
    }

    pub fn binary(&mut self, result: Value, operation: Binary, a: Value, b: Value) {
        if self.fused[a.index()].or(self.fused[b.index()]).is_some() {
            return self.multiply_and_add(result, operation, a, b);
        }
        let divisor = self.constant(b).filter(|divisor| divisor.0 as i64 >= 2);
        match (operation, divisor) {
            (Binary::Divide | Binary::Remainder, Some(divisor)) => {
                let by = Reciprocal::new(divisor.0 as i64);
                source!(self, a, [last_int], |a| match operation {
                    Binary::Divide => self.set_int(result, Quotient { a, by }),
                    _ => self.set_int(result, Remainder { a, by, divisor }),
                });
            }
            _ if operation.result() == SlotKind::Int => fixed!(
                operation,
                Binary::{Add, Subtract, Multiply, Divide, Remainder, And, Or, Xor, ShiftLeft, ShiftRight, Minimum, Maximum},
                |_operation| pair!(self, last_int, a, b, |a, b| self.set_int(result, Combine { _operation, a, b }))
            ),
            _ => fixed!(
                operation,
                Binary::{FloatAdd, FloatSubtract, FloatMultiply, FloatDivide, FloatRemainder, FloatMinimum, FloatMaximum},
                |_operation| pair!(self, last_float, a, b, |a, b| self.set_float(result, Combine { _operation, a, b }))
            ),
        }
    }

    /// A sum or difference, one side of which is a product. It is still rounded twice.
    fn multiply_and_add(&mut self, result: Value, operation: Binary, a: Value, b: Value) {
        let product_is_first = self.fused[a.index()].is_some();
        let (product, other) = if product_is_first { (a, b) } else { (b, a) };
        let factors = &self.fused[product.index()].expect("one side is fused").arguments;
        macro_rules! operands {
            ($last:ident, $multiply:ident, |$product:ident, $other:ident| $body:expr) => {{
                let (a, b) =
                    if self.$last(factors[1]).is_some() { (factors[1], factors[0]) } else { (factors[0], factors[1]) };
                source!(self, a, [$last], |a| source!(self, b, [constant], |b| source!(
                    self,
                    other,
                    [constant, $last],
                    |$other| {
                        let $product = Combine { _operation: operations::$multiply, a, b };
                        $body
                    }
                )))
            }};
        }
        if operation == Binary::Add {
            return operands!(last_int, Multiply, |a, b| self
                .set_int(result, Combine { _operation: operations::Add, a, b }));
        }
        operands!(last_float, FloatMultiply, |product, other| match (operation, product_is_first) {
            (Binary::FloatAdd, _) =>
                self.set_float(result, Combine { _operation: operations::FloatAdd, a: product, b: other }),
            (_, true) =>
                self.set_float(result, Combine { _operation: operations::FloatSubtract, a: product, b: other }),
            (_, false) =>
                self.set_float(result, Combine { _operation: operations::FloatSubtract, a: other, b: product }),
        });
    }

    pub fn compare(&mut self, result: Value, comparison: Comparison, a: Value, b: Value) {
        test!(self, comparison, a, b, |test| self.set_int(result, test));
    }

    pub fn select(&mut self, result: Value, arguments: &[Value]) {
        let (yes, no) = (self.register(arguments[1]), self.register(arguments[2]));
        match self.fused[arguments[0].index()].map(|test| (test.op, &test.arguments)) {
            Some((Op::Compare(comparison), sides)) => {
                test!(self, comparison, sides[0], sides[1], |condition| self
                    .set(result, Select { condition, yes, no }));
            }
            _ => source!(self, arguments[0], [], |condition| self.set(result, Select { condition, yes, no })),
        }
    }

    /// `step` is the addition that gives the comparison its left side, if that is done here too.
    pub fn condition(&mut self, condition: Value, step: Option<&ir::Instruction>) -> Box<dyn Condition> {
        let Some(ir::Instruction { op, arguments: sides, .. }) = self.fused[condition.index()] else {
            return source!(self, condition, [last_int], |condition| Box::new(condition));
        };
        match (*op, step) {
            (_, Some(step)) => {
                let (a, b) =
                    (self.register(step.arguments[0]), self.constant(step.arguments[1]).unwrap_or(Constant(0)));
                let a = Kept { to: Out(step.result().0), value: Combine { _operation: operations::Add, a, b } };
                source!(self, sides[1], [constant], |b| Box::new(Test { _comparison: operations::Less, a, b }))
            }
            (Op::Compare(comparison), _) => test!(self, comparison, sides[0], sides[1], |test| Box::new(test)),
            _ => Box::new(TextEqual { a: self.register(sides[0]), b: self.register(sides[1]) }),
        }
    }
}
