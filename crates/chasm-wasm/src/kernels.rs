//! A kernel of two lanes, in WebAssembly's vectors.

use chasm_ir::vector::{Access, Change, Kernel, Node, NodeId, Operation, Shape};
use chasm_types::Slot;
use wasm_encoder::Instruction::{self, *};
use wasm_encoder::ValType::{F64, I32, I64, V128};

use crate::body::{Body, Operand, at};

pub const LANES: usize = 2;

struct Writer<'a> {
    kernel: &'a Kernel,
    body: Body,
    /// Locals, as are the next.
    nodes: Vec<Operand>,
    pointers: Vec<Operand>,
}

fn slot(slot: usize) -> usize {
    slot * size_of::<Slot>()
}

/// It takes nothing, since there is only one buffer.
pub fn translate(kernel: &Kernel) -> Body {
    let mut body = Body::new(Vec::new(), Vec::new());
    let nodes = kernel.nodes.iter().map(|_| body.new_local(V128)).collect();
    let mut writer = Writer { kernel, body, nodes, pointers: Vec::new() };
    writer.write();
    writer.body
}

impl Writer<'_> {
    fn write(&mut self) {
        let kernel = self.kernel;
        (0..kernel.first_varying).for_each(|node| self.compute(node));
        let groups = self.local_from(I64, 0);
        self.pointers =
            (0..kernel.streams.len()).map(|stream| self.local_from(I32, kernel.stream_slot(stream))).collect();
        let sums: Vec<_> =
            (0..kernel.ordered_sums.len()).map(|sum| self.local_from(F64, kernel.ordered_slot(sum))).collect();
        self.carry(|carried| carried.first);

        let (end, top) = (self.body.open(Block), self.body.open(Loop));
        (kernel.first_varying..kernel.nodes.len()).for_each(|node| self.compute(node));
        if let Some(doubt) = kernel.doubt {
            self.push(doubt);
            self.body.emit([V128AnyTrue, BrIf(self.body.label(end))]);
        }
        kernel.stores.iter().for_each(|&(access, node)| self.store(access, node));
        for (&local, sum) in sums.iter().zip(&kernel.ordered_sums) {
            self.body.push(local, F64);
            for lane in 0..2 {
                self.push(sum.addend);
                self.body.emit([F64x2ExtractLane(lane), F64Add]);
            }
            self.body.set(local);
        }
        self.carry(|carried| carried.next);
        for (&pointer, stream) in self.pointers.iter().zip(&kernel.streams) {
            self.body.push(pointer, I32);
            self.body.emit([I32Const(2 * stream.stride), I32Add]);
            self.body.set(pointer);
        }
        self.body.push(groups, I64);
        self.body.emit([I64Const(1), I64Sub]);
        self.body.set(groups);
        self.body.push_condition(groups, true);
        self.body.emit([BrIf(self.body.label(top))]);
        self.body.close();
        self.body.close();

        for (local, index) in [(groups, 0)].into_iter().chain(sums.into_iter().zip(kernel.ordered_slot(0)..)) {
            self.body.store_slot(Operand::Buffer, slot(index), local);
        }
        for index in 0..kernel.sums {
            self.body.push(Operand::Buffer, I32);
            self.push(kernel.own_node(index));
            self.body.emit([V128Store(at(slot(kernel.carried_slot(index))))]);
        }
    }

    fn local_from(&mut self, ty: wasm_encoder::ValType, index: usize) -> Operand {
        let local = self.body.new_local(ty);
        self.body.push(Operand::Buffer, I32);
        self.body.load_slot(ty, slot(index));
        self.body.set(local);
        local
    }

    fn carry(&mut self, source: fn(&chasm_ir::vector::Carried) -> NodeId) {
        for (index, carried) in self.kernel.carried.iter().enumerate() {
            self.body.assign(self.nodes[self.kernel.own_node(index).index()], self.nodes[source(carried).index()]);
        }
    }

    fn push(&mut self, node: NodeId) {
        self.body.push(self.nodes[node.index()], V128);
    }

    /// Gives the rest of the offset, which cannot be negative.
    fn push_address(&mut self, stream: usize, offset: i32) -> wasm_encoder::MemArg {
        self.body.push(self.pointers[stream], I32);
        if offset < 0 {
            self.body.emit([I32Const(offset), I32Add]);
        }
        at(offset.max(0) as usize)
    }

    fn compute(&mut self, index: usize) {
        let constant = |low: Slot, high: Slot| V128Const((u128::from(high) << 64 | u128::from(low)) as i128);
        let (operands, instruction) = match self.kernel.nodes[index] {
            Node::Input(input) => {
                self.body.push(Operand::Buffer, I32);
                (vec![], V128Load64Splat(at(slot(self.kernel.input_slot(input)))))
            }
            Node::Constant(bits) => (vec![], constant(bits, bits)),
            Node::Ramp(step) => (vec![], constant(0, step as Slot)),
            Node::Carried(_) => return,
            Node::Load(access) => (vec![], V128Load(self.push_address(access.stream, access.offset))),
            Node::Change(change, a) => {
                self.push(a);
                (vec![], self.change(change))
            }
            Node::Apply(operation, a, b) => {
                use Operation::{AndNot, FloatMaximum, FloatMinimum};
                let is_swapped = matches!(operation, AndNot | FloatMinimum | FloatMaximum);
                (if is_swapped { vec![b, a] } else { vec![a, b] }, instruction(operation))
            }
            Node::Blend(mask, set, clear) => (vec![set, clear, mask], V128Bitselect),
        };
        operands.into_iter().for_each(|operand| self.push(operand));
        self.body.emit([instruction]);
        self.body.set(self.nodes[index]);
    }

    fn change(&mut self, change: Change) -> Instruction<'static> {
        if let Change::ShiftLeft(bits) | Change::ShiftRight(bits) = change {
            self.body.emit([I32Const(bits.into())]);
        }
        match change {
            Change::ShiftLeft(_) => I64x2Shl,
            Change::ShiftRight(_) => I64x2ShrU,
            Change::SquareRoot => F64x2Sqrt,
            Change::Floor => F64x2Floor,
            Change::Ceiling => F64x2Ceil,
            Change::Truncate => F64x2Trunc,
        }
    }

    fn store(&mut self, access: Access, node: NodeId) {
        let (is_split, stride) = (access.shape == Shape::Singles, self.kernel.streams[access.stream].stride);
        for lane in 0..=u8::from(is_split) {
            let memarg = self.push_address(access.stream, access.offset + i32::from(lane) * stride);
            self.push(node);
            self.body.emit([if is_split { V128Store64Lane { memarg, lane } } else { V128Store(memarg) }]);
        }
    }
}

fn instruction(operation: Operation) -> Instruction<'static> {
    let same_lane_of_each =
        |lane: u8| I8x16Shuffle(std::array::from_fn(|byte| 8 * lane + byte as u8 + 8 * u8::from(byte >= 8)));
    match operation {
        Operation::Add => I64x2Add,
        Operation::Subtract => I64x2Sub,
        Operation::Multiply | Operation::MultiplySmall => I64x2Mul,
        Operation::And => V128And,
        Operation::AndNot => V128AndNot,
        Operation::Or => V128Or,
        Operation::Xor => V128Xor,
        Operation::Equal => I64x2Eq,
        Operation::Greater => I64x2GtS,
        Operation::FloatAdd => F64x2Add,
        Operation::FloatSubtract => F64x2Sub,
        Operation::FloatMultiply => F64x2Mul,
        Operation::FloatDivide => F64x2Div,
        Operation::FloatMinimum => F64x2PMin,
        Operation::FloatMaximum => F64x2PMax,
        Operation::FloatEqual => F64x2Eq,
        Operation::FloatLess => F64x2Lt,
        Operation::FloatLessOrEqual => F64x2Le,
        Operation::Firsts => same_lane_of_each(0),
        Operation::Seconds => same_lane_of_each(1),
    }
}
