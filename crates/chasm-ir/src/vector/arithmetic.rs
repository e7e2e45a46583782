//! The operations of `chasm_types::arithmetic` on lanes. Some are only right for numbers of an everyday size, and leave
//! the others to the plain loop. `active` is the mask of the lanes whose results matter.

use chasm_types::Slot;
use chasm_types::arithmetic::{Binary, Comparison, Unary};

use super::kernel::Operation::*;
use super::kernel::{Change, Node, NodeId};
use super::nodes::Nodes;

pub const SIGN: Slot = 1 << 63;
/// One and a half times two to the 52nd. Around it, a float's bits count in ones.
const MAGIC: Slot = 0x4338 << 48;
const LARGEST_SMALL: u64 = u32::MAX as u64;
/// A larger divisor means a dividend that is likely to be past 31 bits.
const LARGEST_SMALL_DIVISOR: u64 = 1 << 16;

impl Nodes {
    pub fn unary(&mut self, operation: Unary, a: NodeId, active: NodeId) -> NodeId {
        match operation {
            Unary::Absolute => self.without_sign(a).0,
            Unary::ToFloat => {
                let moved = self.with(Add, a, MAGIC);
                let float = self.with(FloatSubtract, moved, MAGIC);
                self.if_near_zero(float, a, active)
            }
            Unary::ToInt => {
                let whole = self.change(Change::Truncate, a);
                let moved = self.with(FloatAdd, whole, MAGIC);
                let int = self.with(Subtract, moved, MAGIC);
                self.if_near_zero(int, int, active)
            }
            Unary::FloatNegate => self.with(Xor, a, SIGN),
            Unary::FloatAbsolute => self.with(And, a, !SIGN),
            Unary::SquareRoot => self.change(Change::SquareRoot, a),
            Unary::Floor => self.change(Change::Floor, a),
            Unary::Ceiling => self.change(Change::Ceiling, a),
            Unary::Round => {
                let sign = self.with(And, a, SIGN);
                let step = self.with(Or, sign, 0.5f64.next_down().to_bits());
                let moved = self.apply(FloatAdd, a, step);
                self.change(Change::Truncate, moved)
            }
        }
    }

    /// An int's divisor is not 0. The error says what cannot be done.
    pub fn binary(&mut self, operation: Binary, a: NodeId, b: NodeId, active: NodeId) -> Result<NodeId, &'static str> {
        let plain = match operation {
            Binary::Add => Add,
            Binary::Subtract => Subtract,
            Binary::And => And,
            Binary::Or => Or,
            Binary::Xor => Xor,
            Binary::FloatAdd => FloatAdd,
            Binary::FloatSubtract => FloatSubtract,
            Binary::FloatMultiply => FloatMultiply,
            Binary::FloatDivide => FloatDivide,
            Binary::FloatMinimum => FloatMinimum,
            Binary::FloatMaximum => FloatMaximum,
            Binary::FloatRemainder => return Err("it takes the remainder of floats"),
            Binary::Multiply => return Ok(self.multiply(a, b)),
            Binary::Divide | Binary::Remainder => return Ok(self.divide(a, b, operation == Binary::Remainder, active)),
            Binary::ShiftLeft | Binary::ShiftRight => {
                let Node::Constant(bits) = self[b] else { return Err("it shifts by a number that is not a constant") };
                return Ok(self.shift(a, bits as u8 % 64, operation == Binary::ShiftLeft));
            }
            Binary::Minimum | Binary::Maximum => {
                let is_greater = self.apply(Greater, a, b);
                let (set, clear) = if operation == Binary::Minimum { (b, a) } else { (a, b) };
                return Ok(self.blend(is_greater, set, clear));
            }
        };
        if let (And | Or | Xor, Some(a), Some(b)) = (plain, self.known_mask(a), self.known_mask(b)) {
            let mask = self.apply(plain, a, b);
            return Ok(self.truth(mask));
        }
        let is_cut_off = |shift| matches!(self[b], Node::Constant(kept) if kept.leading_zeros() >= u32::from(shift));
        let a = match self.signed_shift(a) {
            Some((whole, bits)) if plain == And && is_cut_off(bits) => self.change(Change::ShiftRight(bits), whole),
            _ => a,
        };
        Ok(self.apply(plain, a, b))
    }

    /// A mask.
    pub fn compare(&mut self, comparison: Comparison, a: NodeId, b: NodeId) -> NodeId {
        match comparison {
            Comparison::Equal => match (self.known_mask(a), self[b]) {
                (Some(mask), Node::Constant(0)) => self.not(mask),
                (Some(mask), Node::Constant(1)) => mask,
                _ => self.apply(Equal, a, b),
            },
            Comparison::Less => self.apply(Greater, b, a),
            Comparison::Below => {
                let [a, b] = [a, b].map(|unsigned| self.with(Xor, unsigned, SIGN));
                self.apply(Greater, b, a)
            }
            Comparison::FloatEqual => self.apply(FloatEqual, a, b),
            Comparison::FloatLess => self.apply(FloatLess, a, b),
            Comparison::FloatLessOrEqual => self.apply(FloatLessOrEqual, a, b),
        }
    }

    /// The result, which is right if the int is within two to the 51st of 0.
    fn if_near_zero(&mut self, result: NodeId, int: NodeId, active: NodeId) -> NodeId {
        if self.bound(int) >= 1 << 51 {
            let moved = self.with(Add, int, 1 << 51);
            self.risk(result, moved, 52, active);
        }
        result
    }

    /// The result is only right if `unsigned` has no more than these bits.
    fn risk(&mut self, result: NodeId, unsigned: NodeId, bits: u8, active: NodeId) {
        let excess = self.change(Change::ShiftRight(bits), unsigned);
        let excess = self.apply(And, excess, active);
        self.risks.push((result, excess));
    }

    /// With the mask of where it had one.
    fn without_sign(&mut self, a: NodeId) -> (NodeId, NodeId) {
        let zero = self.constant(0);
        let sign = if self.bound(a) < SIGN { zero } else { self.apply(Greater, zero, a) };
        (self.negated_where(sign, a), sign)
    }

    fn negated_where(&mut self, mask: NodeId, a: NodeId) -> NodeId {
        let flipped = self.apply(Xor, a, mask);
        self.apply(Subtract, flipped, mask)
    }

    fn shift(&mut self, a: NodeId, bits: u8, is_left: bool) -> NodeId {
        let shifted = self.change(if is_left { Change::ShiftLeft(bits) } else { Change::ShiftRight(bits) }, a);
        if is_left || self.bound(a) < SIGN {
            return shifted;
        }
        let flipped = self.with(Xor, shifted, SIGN >> bits);
        self.with(Subtract, flipped, SIGN >> bits)
    }

    /// What `shift` was given, if it made this node by shifting right with the sign.
    fn signed_shift(&self, id: NodeId) -> Option<(NodeId, u8)> {
        let Node::Apply(Subtract, flipped, sign) = self[id] else { return None };
        let Node::Apply(Xor, shifted, same) = self[flipped] else { return None };
        let Node::Change(Change::ShiftRight(bits), whole) = self[shifted] else { return None };
        (same == sign && self[sign] == Node::Constant(SIGN >> bits)).then_some((whole, bits))
    }

    fn multiply(&mut self, a: NodeId, b: NodeId) -> NodeId {
        match (self[a], self[b]) {
            (Node::Constant(_), other) if !matches!(other, Node::Constant(_)) => self.multiply(b, a),
            (_, Node::Constant(factor)) if factor.is_power_of_two() => self.shift(a, factor.ilog2() as u8, true),
            _ if self.bound(a).max(self.bound(b)) <= LARGEST_SMALL => self.apply(MultiplySmall, a, b),
            _ => self.apply(Multiply, a, b),
        }
    }

    fn divide(&mut self, a: NodeId, b: NodeId, gives_remainder: bool, active: NodeId) -> NodeId {
        let is_easy =
            |divisor: u64| divisor < SIGN && divisor.is_power_of_two() || (1..LARGEST_SMALL_DIVISOR).contains(&divisor);
        if let Node::Constant(divisor) = self[b]
            && is_easy(divisor)
        {
            let (size, sign) = self.without_sign(a);
            let result = self.divide_unsigned(size, divisor, gives_remainder, active);
            return self.negated_where(sign, result);
        }
        // With both this near to zero, rounding cannot carry a quotient to the next whole number.
        let [dividend, divisor] = [a, b].map(|int| self.unary(Unary::ToFloat, int, active));
        let quotient = self.apply(FloatDivide, dividend, divisor);
        let quotient = self.unary(Unary::ToInt, quotient, active);
        if !gives_remainder {
            return quotient;
        }
        let multiple = self.multiply(quotient, b);
        self.apply(Subtract, a, multiple)
    }

    /// As `chasm_types::arithmetic::reciprocal` has it, for 31 bits.
    fn divide_unsigned(&mut self, a: NodeId, divisor: u64, gives_remainder: bool, active: NodeId) -> NodeId {
        let bits = divisor.next_power_of_two().ilog2() as u8;
        match (divisor.is_power_of_two(), gives_remainder) {
            (true, true) => return self.with(And, a, divisor - 1),
            (true, false) => return self.change(Change::ShiftRight(bits), a),
            _ => {}
        }
        let product = self.with(MultiplySmall, a, (1 << (31 + bits)) / divisor + 1);
        let quotient = self.change(Change::ShiftRight(31 + bits), product);
        if self.bound(a) >= 1 << 31 {
            self.risk(quotient, a, 31, active);
        }
        if !gives_remainder {
            return quotient;
        }
        let multiple = self.with(MultiplySmall, quotient, divisor);
        self.apply(Subtract, a, multiple)
    }
}
