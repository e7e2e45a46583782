//! The few things that a back end must be able to emit.

use chasm_ir::{FunctionId, Instruction};
use chasm_runtime::calls::Call;
use chasm_types::arithmetic::{Binary, Comparison, Unary};
use chasm_types::{Slot, SlotKind};

use crate::{Source, Trap};

/// What is loaded or stored. An int of fewer bits is unsigned.
#[derive(Clone, Copy, PartialEq)]
pub enum Width {
    Byte,
    Bits32,
    /// A pointer or a `usize`.
    Address,
    /// An address in a slot.
    Reference,
    Int,
    Float,
}

impl From<SlotKind> for Width {
    fn from(kind: SlotKind) -> Width {
        match kind {
            SlotKind::Int => Width::Int,
            SlotKind::Float => Width::Float,
            SlotKind::Reference => Width::Reference,
        }
    }
}

/// The first four never overlap, so a store to an element does not mean that a length must be loaded again.
#[derive(Clone, Copy)]
pub enum Region {
    Globals,
    Counts,
    Shapes,
    Elements,
    /// What cannot change during the call, and can be read anywhere in it.
    Unchanging,
    Other,
}

/// On ints.
#[derive(Clone, Copy)]
pub enum Test {
    Equal,
    NotEqual,
    /// This and the next are unsigned.
    Below,
    NotBelow,
    AtLeast,
    AtMost,
}

/// One function's code, as far as it has been written. A *condition* is any int, and holds unless it is 0.
pub trait Target: Sized {
    type Value: Copy;
    /// A place further on.
    type Label: Copy;

    fn source(&self) -> &Source<'_>;
    fn define(&mut self, source: chasm_ir::Value, value: Self::Value);
    fn defined(&mut self, source: chasm_ir::Value) -> Self::Value;
    fn constant(&mut self, kind: SlotKind, bits: Slot) -> Self::Value;

    /// The address of the first global.
    fn globals(&mut self) -> Self::Value;
    fn runtime(&mut self) -> Self::Value;
    fn depth(&mut self) -> Self::Value;
    /// Where arguments and results pass. It is the same place each time.
    fn buffer(&mut self, bytes: usize) -> Self::Value;

    fn unary(&mut self, operation: Unary, a: Self::Value) -> Self::Value;
    /// An int divisor is neither 0 nor -1.
    fn binary(&mut self, operation: Binary, a: Self::Value, b: Self::Value) -> Self::Value;
    /// Likewise.
    fn remainder_by(&mut self, a: Self::Value, divisor: i64) -> Self::Value;
    /// The upper 64 bits of the unsigned product.
    fn multiply_high(&mut self, a: Self::Value, b: Self::Value) -> Self::Value;
    /// The lower 32 bits.
    fn lower_half(&mut self, a: Self::Value) -> Self::Value;
    fn upper_half(&mut self, a: Self::Value) -> Self::Value;
    /// 1 or 0.
    fn compare(&mut self, comparison: Comparison, a: Self::Value, b: Self::Value) -> Self::Value;
    /// Of use only as a condition.
    fn test(&mut self, test: Test, a: Self::Value, b: Self::Value) -> Self::Value;
    fn select(&mut self, condition: Self::Value, a: Self::Value, b: Self::Value) -> Self::Value;

    /// The address of an item that is known to exist.
    fn indexed(&mut self, first: Self::Value, index: Self::Value, bytes_each: usize) -> Self::Value;
    fn load(&mut self, width: Width, region: Region, base: Self::Value, offset: usize) -> Self::Value;
    fn store(&mut self, width: Width, region: Region, base: Self::Value, offset: usize, value: Self::Value);
    /// Stores a whole slot, whatever its kind.
    fn store_slot(&mut self, region: Region, base: Self::Value, offset: usize, value: Self::Value);

    fn call(&mut self, function: Call, arguments: &[Self::Value]) -> Option<Self::Value>;
    /// Like [`Target::call_runtime`], for a function without floats that should not cost the code around it anything.
    fn call_rarely(&mut self, function: Call, arguments: &[Self::Value]) -> Self::Value;
    /// Defines the instruction's results, and gives a condition that holds after a fault. The depth is the first argument.
    fn call_function(
        &mut self,
        callee: FunctionId,
        arguments: &[Self::Value],
        instruction: &Instruction,
    ) -> Self::Value;
    /// One of the source's.
    fn call_kernel(&mut self, number: usize, buffer: Self::Value);
    fn fault_if(&mut self, condition: Self::Value, trap: Trap, values: &[Self::Value]);

    /// The value that `code` gives either at its end, or early by [`Target::require_or_give`] to the label.
    fn merged(&mut self, width: Width, code: impl FnOnce(&mut Self, Self::Label) -> Self::Value) -> Self::Value;
    fn require_or_give(&mut self, condition: Self::Value, done: Self::Label, value: Self::Value);
    /// Gives what `quick` makes to `done`. If that leaves by [`Target::require`] for its own label, the code goes on, out of line.
    fn attempt(&mut self, done: Self::Label, quick: impl FnOnce(&mut Self, Self::Label) -> Self::Value);
    fn require(&mut self, condition: Self::Value, otherwise: Self::Label);
    /// What `turn` gives for the first number from `first` up for which it does not leave for its label. `between` runs
    /// after each turn that does, and gets the same value, which must have been made by then.
    fn retry(
        &mut self,
        first: Self::Value,
        turn: impl FnOnce(&mut Self, Self::Value, Self::Label) -> Self::Value,
        between: impl FnOnce(&mut Self, Self::Value),
    ) -> Self::Value;
    /// Runs code, out of line, if the condition holds.
    fn rarely(&mut self, condition: Self::Value, code: impl FnOnce(&mut Self));

    /// A container's length and the address of its elements, if those are at hand.
    fn shape(&self, _container: chasm_ir::Value) -> Option<[Self::Value; 2]> {
        None
    }

    fn width(&self, source: chasm_ir::Value) -> Width {
        self.source().function.kind(source).into()
    }

    fn int(&mut self, value: i64) -> Self::Value {
        self.constant(SlotKind::Int, value as Slot)
    }

    fn plus(&mut self, value: Self::Value, constant: i64) -> Self::Value {
        let constant = self.int(constant);
        self.binary(Binary::Add, value, constant)
    }

    fn require_below(&mut self, value: Self::Value, limit: Self::Value, otherwise: Self::Label) {
        let is_below = self.test(Test::Below, value, limit);
        self.require(is_below, otherwise);
    }

    /// The value that `quick` gives, or if that leaves for its label, the one that `slow` gives.
    fn quick_or_slow(
        &mut self,
        width: Width,
        quick: impl FnOnce(&mut Self, Self::Label) -> Self::Value,
        slow: impl FnOnce(&mut Self) -> Self::Value,
    ) -> Self::Value {
        self.merged(width, |code, done| {
            code.attempt(done, quick);
            slow(code)
        })
    }

    fn call_for_result(&mut self, function: Call, arguments: &[Self::Value]) -> Self::Value {
        self.call(function, arguments).expect("the function has a result")
    }

    /// The same, with the runtime as the first argument.
    fn call_runtime(&mut self, function: Call, arguments: &[Self::Value]) -> Self::Value {
        let runtime = self.runtime();
        self.call_for_result(function, &[&[runtime], arguments].concat())
    }

    /// Faults if a call has returned a `Stop`.
    fn fault_on(&mut self, stop: Self::Value) {
        self.fault_if(stop, Trap::Returned, &[stop]);
    }

    fn store_slots(&mut self, region: Region, base: Self::Value, offset: usize, values: &[Self::Value]) {
        for (index, &value) in values.iter().enumerate() {
            self.store_slot(region, base, offset + index * size_of::<Slot>(), value);
        }
    }

    /// Defines these as what lies in a row of slots.
    fn load_slots(&mut self, region: Region, first: Self::Value, sources: impl Iterator<Item = chasm_ir::Value>) {
        for (index, source) in sources.enumerate() {
            let value = self.load(self.width(source), region, first, index * size_of::<Slot>());
            self.define(source, value);
        }
    }

    /// Puts values in the buffer, which also gets room for this many results.
    fn stage(&mut self, values: &[Self::Value], results: usize) -> Self::Value {
        let buffer = self.buffer(values.len().max(results).max(1) * size_of::<Slot>());
        self.store_slots(Region::Other, buffer, 0, values);
        buffer
    }
}
