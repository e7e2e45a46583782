//! Indices as linear values. One that wraps round or is clamped at an edge is linear for most turns, and the kernel is kept to
//! those.

use chasm_types::arithmetic::{Binary, Comparison};

use super::body::{Body, Term};
use super::guard::Linear;
use crate::{Op, Value};

impl Body<'_> {
    pub fn index(&mut self, value: Value) -> Option<Linear> {
        if let Term::Linear(linear) = self.term(value) {
            return Some(linear);
        }
        let instruction = self.the_loop.definition(value)?;
        let linear = match (instruction.op, &instruction.arguments[..]) {
            (Op::Binary(operation), &[a, b]) => {
                let (a, b) = (self.index(a)?, self.index(b)?);
                Linear::combine(operation, &a, &b).or_else(|| self.away_from_edges(operation, a, b))?
            }
            (Op::Select, &[condition, a, b]) => self.usual_choice(condition, a, b)?,
            _ => return None,
        };
        self.terms.insert(value, Term::Linear(linear.clone()));
        Some(linear)
    }

    fn away_from_edges(&mut self, operation: Binary, a: Linear, b: Linear) -> Option<Linear> {
        let (rising, edge) = if a.step == 0 && operation.commutes() { (b, a) } else { (a, b) };
        (rising.step > 0 && edge.step == 0).then_some(())?;
        let (guard, step) = (&mut self.guard, rising.step);
        let (first, limit, zero) = (guard.first(&rising), guard.first(&edge), guard.function.int(0));
        let end = match operation {
            Binary::Minimum => {
                guard.keep_below(first, step, limit, false);
                return Some(rising);
            }
            Binary::Maximum => {
                let (is_less, largest) = (guard.compare(Comparison::Less, first, limit), guard.function.int(i64::MAX));
                guard.require_that(Comparison::Equal, is_less, zero);
                // Only so that it cannot wrap round.
                let positive = guard.binary(Binary::Maximum, first, zero);
                guard.keep_below(positive, step, largest, false);
                return Some(rising);
            }
            Binary::Remainder => {
                // Far enough from both ends that it stays positive.
                let far = guard.function.int(1 << 60);
                guard.require_that(Comparison::Below, first, far);
                guard.require_that(Comparison::Below, limit, far);
                limit
            }
            Binary::And => {
                let size = edge.as_constant()?.checked_add(1).filter(|&size| size > 0 && size.count_ones() == 1)?;
                guard.function.int(size)
            }
            _ => return None,
        };
        let wrapped = guard.binary(operation, first, limit);
        guard.keep_below(wrapped, step, end, false);
        Some(Linear { step, ..guard.same_for_all(wrapped) })
    }

    /// The side that rises, if only one does.
    fn usual_choice(&mut self, condition: Value, a: Value, b: Value) -> Option<Linear> {
        let (a, b, condition) = (self.index(a)?, self.index(b)?, self.lanes(&self.term(condition)).ok()?);
        ((a.step == 0) != (b.step == 0)).then_some(())?;
        let takes_first = self.nodes.mask(condition);
        let is_unusual = if a.step == 0 { takes_first } else { self.nodes.not(takes_first) };
        // In every lane, since the value may also be used outside the present block.
        self.doubt = self.nodes.apply(super::kernel::Operation::Or, self.doubt, is_unusual);
        Some(if a.step == 0 { b } else { a })
    }
}
