//! The plain code that runs before a kernel: it works out what is the same in all lanes, and how many turns are safe.

use ahash::AHashMap;
use chasm_types::SlotKind;
use chasm_types::arithmetic::{Binary, Comparison};
use smallvec::SmallVec;

use crate::{Function, Instruction, Op, SiteId, Value, Values};

/// A value that grows by `step` with each turn. At the first, it is the constant plus each term times its factor. One that is
/// not an int is its only term.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    /// In order.
    pub terms: SmallVec<[(Value, i64); 3]>,
    pub constant: i64,
    pub step: i64,
}

impl Linear {
    pub fn as_constant(&self) -> Option<i64> {
        (self.terms.is_empty() && self.step == 0).then_some(self.constant)
    }

    /// This plus the other times the factor.
    pub fn plus(mut self, other: &Linear, factor: i64) -> Linear {
        let add = |sum: &mut i64, part: i64| *sum = sum.wrapping_add(part.wrapping_mul(factor));
        for &(value, times) in &other.terms {
            let position = self.terms.binary_search_by_key(&value, |term| term.0).unwrap_or_else(|position| {
                self.terms.insert(position, (value, 0));
                position
            });
            add(&mut self.terms[position].1, times);
        }
        self.terms.retain(|term| term.1 != 0);
        add(&mut self.constant, other.constant);
        add(&mut self.step, other.step);
        self
    }

    /// The operation's result, if that is linear too.
    pub fn combine(operation: Binary, a: &Linear, b: &Linear) -> Option<Linear> {
        let times = |linear, factor| Linear::default().plus(linear, factor);
        Some(match (operation, a.as_constant(), b.as_constant()) {
            (Binary::Add, ..) => a.clone().plus(b, 1),
            (Binary::Subtract, ..) => a.clone().plus(b, -1),
            (Binary::Multiply, _, Some(factor)) => times(a, factor),
            (Binary::Multiply, Some(factor), _) => times(b, factor),
            (Binary::ShiftLeft, _, Some(bits)) => times(a, 1i64.wrapping_shl(bits as u32)),
            _ => return None,
        })
    }
}

pub enum Step {
    Do(Instruction),
    /// Unless the value holds, the plain loop makes some turns first.
    Require(Value),
    /// Unless it holds, the loop is about to end.
    RequireForGood(Value),
}

pub struct Guard<'a> {
    pub function: &'a mut Function,
    pub steps: Vec<Step>,
    /// Each is a number of turns that the kernel must not pass, and whether the loop ends there.
    pub limits: Vec<(Value, bool)>,
    known: AHashMap<(Op, Values), Value>,
    required: Vec<Value>,
}

impl<'a> Guard<'a> {
    pub fn new(function: &'a mut Function) -> Guard<'a> {
        let (steps, limits, known, required) = Default::default();
        Guard { function, steps, limits, known, required }
    }

    /// The instruction must not be able to fault here.
    pub fn compute(&mut self, op: Op, arguments: &[Value], kind: SlotKind) -> Value {
        *self.known.entry((op, arguments.into())).or_insert_with(|| {
            let instruction = self.function.new_instruction(op, arguments.into(), [kind], SiteId(0));
            let result = instruction.result();
            self.steps.push(Step::Do(instruction));
            result
        })
    }

    pub fn binary(&mut self, operation: Binary, a: Value, b: Value) -> Value {
        match (operation, self.function.scalar(a), self.function.scalar(b)) {
            (Binary::Add, Some(0), _) => b,
            (Binary::Add, _, Some(0)) | (Binary::Multiply | Binary::Divide, _, Some(1)) => a,
            _ => self.compute(Op::Binary(operation), &[a, b], SlotKind::Int),
        }
    }

    pub fn with(&mut self, operation: Binary, a: Value, constant: i64) -> Value {
        let b = self.function.int(constant);
        self.binary(operation, a, b)
    }

    pub fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> Value {
        self.compute(Op::Compare(comparison), &[a, b], SlotKind::Int)
    }

    pub fn require(&mut self, condition: Value) {
        if !self.required.contains(&condition) && self.function.scalar(condition).is_none_or(|bits| bits == 0) {
            self.required.push(condition);
            self.steps.push(Step::Require(condition));
        }
    }

    pub fn require_that(&mut self, comparison: Comparison, a: Value, b: Value) {
        let holds = self.compare(comparison, a, b);
        self.require(holds);
    }

    /// Keeps the kernel to turns in which a value that starts at `first` and rises by `step` is less than `end`.
    pub fn keep_below(&mut self, first: Value, step: i64, end: Value, ends_loop: bool) {
        let (is_less, room) = (self.compare(Comparison::Less, first, end), self.binary(Binary::Subtract, end, first));
        self.steps.push(if ends_loop { Step::RequireForGood(is_less) } else { Step::Require(is_less) });
        let turns = self.with(Binary::Divide, room, step);
        self.limits.push((turns, ends_loop));
    }

    pub fn same_for_all(&self, value: Value) -> Linear {
        match self.function.scalar(value).filter(|_| self.function.kind(value) == SlotKind::Int) {
            Some(bits) => Linear { constant: bits as i64, ..Linear::default() },
            None => Linear { terms: smallvec::smallvec![(value, 1)], ..Linear::default() },
        }
    }

    /// What it is at the kernel's first turn.
    pub fn first(&mut self, linear: &Linear) -> Value {
        // The float 0 must not be taken for the int.
        if let [(value, _)] = linear.terms[..]
            && self.function.kind(value) != SlotKind::Int
        {
            return value;
        }
        let zero = self.function.int(0);
        let sum = linear.terms.iter().fold(zero, |sum, &(value, factor)| {
            let term = self.with(Binary::Multiply, value, factor);
            self.binary(Binary::Add, sum, term)
        });
        self.with(Binary::Add, sum, linear.constant)
    }
}
