//! The lowest and highest that each int can be. An operation that might wrap can give anything.

use ahash::AHashMap;
use chasm_types::arithmetic::{Binary, Comparison};
use chasm_types::{SlotKind, Type};

use super::{Available, Simplifier};
use crate::flow::Flow;
use crate::{BlockId, ExitKind, Function, Op, Value};

/// Both ends included.
#[derive(Clone, Copy, PartialEq)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

/// A loop's parameter that only ever rises by one.
pub struct Counter {
    pub position: usize,
    /// What it is tested against before the loop goes back. If it is tested at the top instead, `None`.
    end: Option<Value>,
}

impl Range {
    pub const FULL: Range = Range { low: i64::MIN, high: i64::MAX };

    pub fn union(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// For an operation whose extremes lie at the ends of its operands.
    fn corners(self, other: Range, apply: fn(i64, i64) -> Option<i64>) -> Range {
        let corners = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        let results = corners
            .into_iter()
            .map(|(a, b)| apply(a, b).map_or(Range::FULL, |value| Range { low: value, high: value }));
        results.reduce(Range::union).unwrap_or(Range::FULL)
    }
}

pub fn find_counters(function: &Function, flow: &Flow) -> AHashMap<BlockId, Counter> {
    let headers = (0..function.blocks.len()).map(BlockId::new).filter(|&block| flow.is_header(block));
    headers.filter_map(|header| Some((header, find_counter(function, flow, header)?))).collect()
}

fn find_counter(function: &Function, flow: &Flow, id: BlockId) -> Option<Counter> {
    let mut latches = flow.latches(id);
    let (Some(latch), None) = (latches.next(), latches.next()) else { return None };
    let (header, latch) = (&function.blocks[id.index()], &function.blocks[latch.index()]);
    if let Some(counter) = crate::counted::counter(header, latch, function).filter(|_| latch.exit.edges[0].target == id)
    {
        return Some(Counter { position: counter.position, end: Some(counter.end) });
    }
    // `while i < n do ... i = i + 1 end`: the test at the top keeps the addition from wrapping.
    let test = header
        .body
        .last()
        .filter(|test| test.op == Op::Compare(Comparison::Less) && header.exit.kind == ExitKind::Branch)?;
    (header.exit.arguments[0] == test.result() && !flow.is_inside(header.exit.edges[1].target, id)).then_some(())?;
    let position = header.parameters.iter().position(|&parameter| parameter == test.arguments[0])?;
    let next = latch.exit.edges.iter().find(|edge| edge.target == id)?.arguments[position];
    let step = latch.body.iter().find(|step| step.op == Op::Binary(Binary::Add) && step.result() == next)?;
    (step.arguments[0] == test.arguments[0] && function.scalar(step.arguments[1]) == Some(1))
        .then_some(Counter { position, end: None })
}

impl Simplifier<'_> {
    pub(super) fn range(&self, value: Value) -> Range {
        match self.function.scalar(value) {
            Some(bits) if self.function.kind(value) == SlotKind::Int => Range { low: bits as i64, high: bits as i64 },
            _ => self.ranges.get(value.index()).copied().unwrap_or(Range::FULL),
        }
    }

    pub(super) fn counter_range(&mut self, counter: &Counter, first: Range) -> Range {
        match counter.end.map(|end| self.aliases.resolve(end)) {
            None => Range { high: i64::MAX, ..first },
            Some(end) if first.high < i64::MAX => {
                Range { high: first.high.max(self.range(end).high.saturating_sub(1)), ..first }
            }
            Some(_) => Range::FULL,
        }
    }

    /// A counter that starts below its end stays below it.
    pub(super) fn note_below_end(&mut self, counter: &Counter, parameter: Value, firsts: &[Value]) {
        let Some(end) = counter.end.map(|end| self.aliases.resolve(end)) else { return };
        if firsts.iter().all(|&first| self.is_less(first, end)) {
            let holds = Available { value: self.function.int(1), block: self.current, since: self.history.now() };
            self.available.insert((Op::Compare(Comparison::Less), [parameter, end][..].into()), holds);
        }
    }

    /// Whether an index has been tested against the length that the array still has.
    pub(super) fn is_below_length(&self, ty: Type, array: Value, index: Value) -> bool {
        self.range(index).low >= 0
            && self.known(Op::Length(ty), &[array]).is_some_and(|length| self.is_less(index, length))
    }

    fn is_less(&self, a: Value, b: Value) -> bool {
        self.known(Op::Compare(Comparison::Less), &[a, b]).is_some_and(|holds| self.range(holds).low == 1)
    }

    pub(super) fn result_range(&self, op: Op, arguments: &[Value]) -> Range {
        let between = |low, high| Range { low, high };
        let Op::Binary(operation) = op else {
            return match op {
                Op::Compare(_) | Op::TextEqual | Op::TextLess => between(0, 1),
                Op::Length(_) => between(0, i64::MAX),
                Op::FindEntry(_) => between(-1, u32::MAX.into()),
                Op::GetCell(_) => between(0, u32::MAX.into()),
                Op::LoadByte => between(0, 255),
                Op::FlatNeighbours => between(0, 15),
                _ => Range::FULL,
            };
        };
        let (a, b) = (self.range(arguments[0]), self.range(arguments[1]));
        match operation {
            Binary::Add => a.corners(b, i64::checked_add),
            Binary::Subtract => a.corners(b, i64::checked_sub),
            Binary::Multiply => a.corners(b, i64::checked_mul),
            Binary::Divide if b.low > 0 => a.corners(b, i64::checked_div),
            Binary::Remainder if b.low > 0 => between(if a.low >= 0 { 0 } else { 1 - b.high }, b.high - 1),
            Binary::And if b.low >= 0 => between(0, b.high),
            Binary::ShiftRight if b.low >= 0 && b.high < 64 => a.corners(b, |a, b| Some(a >> b)),
            Binary::Minimum => a.corners(b, |a, b| Some(a.min(b))),
            Binary::Maximum => a.corners(b, |a, b| Some(a.max(b))),
            _ => Range::FULL,
        }
    }

    /// Learns what follows from having come along this edge.
    pub(super) fn assume_edge(&mut self, from: usize, edge: usize) {
        let exit = &self.function.blocks[from].exit;
        if exit.kind != ExitKind::Branch {
            return;
        }
        let (condition, holds) = (exit.arguments[0], edge == 0);
        let Some((Op::Compare(comparison), [a, b])) = self.definition(condition) else {
            return if holds { self.narrow_bool(condition) } else { self.narrow(condition, 0, 0) };
        };
        self.narrow(condition, holds.into(), holds.into());
        let (left, right) = (self.range(a), self.range(b));
        match (comparison, holds) {
            (Comparison::Less, true) => {
                self.narrow(a, i64::MIN, right.high.saturating_sub(1));
                self.narrow(b, left.low.saturating_add(1), i64::MAX);
            }
            (Comparison::Less, false) => {
                self.narrow(a, right.low, i64::MAX);
                self.narrow(b, i64::MIN, left.high);
            }
            (Comparison::Equal, true) => self.narrow(a, right.low, right.high),
            _ => {}
        }
    }

    fn narrow_bool(&mut self, condition: Value) {
        if self.range(condition) == (Range { low: 0, high: 1 }) {
            self.narrow(condition, 1, 1);
        }
    }

    fn narrow(&mut self, value: Value, low: i64, high: i64) {
        let before = self.range(value);
        let after = Range { low: low.max(before.low), high: high.min(before.high) };
        // An empty range means that this code never runs; the old one is still true.
        if after != before && after.low <= after.high {
            self.narrowed.push((value, before));
            self.ranges[value.index()] = after;
        }
    }

    pub(super) fn widen_to(&mut self, length: usize) {
        self.narrowed.drain(length..).rev().for_each(|(value, before)| self.ranges[value.index()] = before);
    }
}
