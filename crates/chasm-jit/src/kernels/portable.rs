//! A kernel of two lanes, through Cranelift.

use chasm_ir::vector::{Access, Change, Kernel, Node, Operation, Shape};
use cranelift_codegen::Context;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, F64X2, I64, I64X2};
use cranelift_codegen::ir::{Endianness, InstBuilder, MemFlagsData, Type, Value};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};

/// Not `trusted`, which would promise that a vector is aligned.
const FLAGS: MemFlagsData = MemFlagsData::new().with_notrap().with_endianness(Endianness::Little);

struct Writer<'a> {
    kernel: &'a Kernel,
    builder: FunctionBuilder<'a>,
    buffer: Value,
    /// Of the nodes so far.
    values: Vec<Value>,
    pointers: Vec<Variable>,
    carried: Vec<Variable>,
}

pub fn compile(kernel: &Kernel, isa: &dyn TargetIsa) -> Option<Vec<u8>> {
    let (mut context, mut builder_context) = (Context::new(), FunctionBuilderContext::new());
    context.func.signature = super::signature();
    let mut builder = FunctionBuilder::new(&mut context.func, &mut builder_context);
    let start = builder.create_block();
    let buffer = builder.append_block_param(start, I64);
    builder.switch_to_block(start);
    let mut writer = Writer { kernel, builder, buffer, values: Vec::new(), pointers: Vec::new(), carried: Vec::new() };
    writer.write();
    writer.builder.seal_all_blocks();
    writer.builder.finalize(isa.frontend_config());
    let code = context.compile(isa, &mut Default::default()).map_err(|error| error.inner);
    debug_assert!(code.as_ref().is_ok_and(|code| code.buffer.relocs().is_empty()), "{:?}", code.err());
    Some(code.ok()?.code_buffer().to_vec())
}

impl Writer<'_> {
    fn write(&mut self) {
        let (kernel, [top, stores, end]) = (self.kernel, [(); 3].map(|()| self.builder.create_block()));
        kernel.nodes[..kernel.first_varying].iter().for_each(|&node| self.compute(node));
        let groups = self.variable_from(I64, 0);
        self.pointers =
            (0..kernel.streams.len()).map(|stream| self.variable_from(I64, kernel.stream_slot(stream))).collect();
        let sums: Vec<_> =
            (0..kernel.ordered_sums.len()).map(|sum| self.variable_from(F64, kernel.ordered_slot(sum))).collect();
        self.carried = kernel.carried.iter().map(|carried| self.variable(self.values[carried.first.index()])).collect();
        self.builder.ins().jump(top, &[]);

        self.builder.switch_to_block(top);
        kernel.nodes[kernel.first_varying..].iter().for_each(|&node| self.compute(node));
        match kernel.doubt.map(|doubt| self.builder.ins().vany_true(self.values[doubt.index()])) {
            Some(is_doubtful) => self.builder.ins().brif(is_doubtful, end, &[], stores, &[]),
            None => self.builder.ins().jump(stores, &[]),
        };
        self.builder.switch_to_block(stores);
        kernel.stores.iter().for_each(|&(access, node)| self.store(access, self.values[node.index()]));
        for (&variable, sum) in sums.iter().zip(&kernel.ordered_sums) {
            let (addends, before) = (self.cast(F64X2, self.values[sum.addend.index()]), self.builder.use_var(variable));
            let after = (0..2).fold(before, |total, lane| {
                let addend = self.builder.ins().extractlane(addends, lane);
                self.builder.ins().fadd(total, addend)
            });
            self.builder.def_var(variable, after);
        }
        for (index, carried) in kernel.carried.iter().enumerate() {
            self.builder.def_var(self.carried[index], self.values[carried.next.index()]);
        }
        (0..kernel.streams.len())
            .for_each(|stream| _ = self.advance(self.pointers[stream], 2 * kernel.streams[stream].stride));
        let left = self.advance(groups, -1);
        self.builder.ins().brif(left, top, &[], end, &[]);

        self.builder.switch_to_block(end);
        let ordered = sums.into_iter().zip(kernel.ordered_slot(0)..);
        let carried = (0..kernel.sums).map(|index| (self.carried[index], kernel.carried_slot(index)));
        for (variable, slot) in Vec::from_iter([(groups, 0)].into_iter().chain(ordered).chain(carried)) {
            let value = self.builder.use_var(variable);
            self.builder.ins().store(FLAGS, value, self.buffer, (slot * size_of::<u64>()) as i32);
        }
        self.builder.ins().return_(&[]);
    }

    fn load_slot(&mut self, ty: Type, slot: usize) -> Value {
        self.builder.ins().load(ty, FLAGS, self.buffer, (slot * size_of::<u64>()) as i32)
    }

    fn variable(&mut self, first: Value) -> Variable {
        let variable = self.builder.declare_var(self.builder.func.dfg.value_type(first));
        self.builder.def_var(variable, first);
        variable
    }

    fn variable_from(&mut self, ty: Type, slot: usize) -> Variable {
        let first = self.load_slot(ty, slot);
        self.variable(first)
    }

    fn advance(&mut self, variable: Variable, step: i32) -> Value {
        let (before, step) = (self.builder.use_var(variable), self.builder.ins().iconst(I64, i64::from(step)));
        let after = self.builder.ins().iadd(before, step);
        self.builder.def_var(variable, after);
        after
    }

    fn cast(&mut self, ty: Type, value: Value) -> Value {
        let flags = MemFlagsData::new().with_endianness(Endianness::Little);
        if self.builder.func.dfg.value_type(value) == ty { value } else { self.builder.ins().bitcast(ty, flags, value) }
    }

    fn constant(&mut self, lanes: [i64; 2]) -> Value {
        let constant = self.builder.func.dfg.constants.insert(lanes.map(i64::to_le_bytes).as_flattened().into());
        self.builder.ins().vconst(I64X2, constant)
    }

    /// Each is kept as ints.
    fn compute(&mut self, node: Node) {
        let operands: Vec<Value> = node.operands().map(|operand| self.values[operand.index()]).collect();
        let value = match node {
            Node::Input(input) => {
                let scalar = self.load_slot(I64, self.kernel.input_slot(input));
                self.builder.ins().splat(I64X2, scalar)
            }
            Node::Constant(bits) => self.constant([bits as i64; 2]),
            Node::Ramp(step) => self.constant([0, step]),
            Node::Carried(index) => self.builder.use_var(self.carried[index]),
            Node::Load(access) => {
                let pointer = self.builder.use_var(self.pointers[access.stream]);
                self.builder.ins().load(I64X2, FLAGS, pointer, access.offset)
            }
            Node::Change(change, _) => self.change(change, operands[0]),
            Node::Apply(operation, ..) => self.apply(operation, operands[0], operands[1]),
            Node::Blend(..) => self.builder.ins().bitselect(operands[0], operands[1], operands[2]),
        };
        let value = self.cast(I64X2, value);
        self.values.push(value);
    }

    fn change(&mut self, change: Change, a: Value) -> Value {
        let bits = if let Change::ShiftLeft(bits) | Change::ShiftRight(bits) = change { bits } else { 0 };
        let (floats, bits) = (self.cast(F64X2, a), self.builder.ins().iconst(I64, i64::from(bits)));
        let insert = self.builder.ins();
        match change {
            Change::ShiftLeft(_) => insert.ishl(a, bits),
            Change::ShiftRight(_) => insert.ushr(a, bits),
            Change::SquareRoot => insert.sqrt(floats),
            Change::Floor => insert.floor(floats),
            Change::Ceiling => insert.ceil(floats),
            Change::Truncate => insert.trunc(floats),
        }
    }

    fn apply(&mut self, operation: Operation, a: Value, b: Value) -> Value {
        let [x, y] = [a, b].map(|ints| self.cast(F64X2, ints));
        let insert = self.builder.ins();
        match operation {
            Operation::Add => insert.iadd(a, b),
            Operation::Subtract => insert.isub(a, b),
            Operation::Multiply | Operation::MultiplySmall => insert.imul(a, b),
            Operation::And => insert.band(a, b),
            Operation::AndNot => {
                let inverted = insert.bnot(a);
                self.builder.ins().band(b, inverted)
            }
            Operation::Or => insert.bor(a, b),
            Operation::Xor => insert.bxor(a, b),
            Operation::Equal => insert.icmp(IntCC::Equal, a, b),
            Operation::Greater => insert.icmp(IntCC::SignedGreaterThan, a, b),
            Operation::FloatAdd => insert.fadd(x, y),
            Operation::FloatSubtract => insert.fsub(x, y),
            Operation::FloatMultiply => insert.fmul(x, y),
            Operation::FloatDivide => insert.fdiv(x, y),
            Operation::FloatEqual => insert.fcmp(FloatCC::Equal, x, y),
            Operation::FloatLess => insert.fcmp(FloatCC::LessThan, x, y),
            Operation::FloatLessOrEqual => insert.fcmp(FloatCC::LessThanOrEqual, x, y),
            Operation::FloatMinimum | Operation::FloatMaximum => {
                let (low, high) = if operation == Operation::FloatMinimum { (x, y) } else { (y, x) };
                let takes_first = insert.fcmp(FloatCC::LessThan, low, high);
                self.builder.ins().bitselect(takes_first, a, b)
            }
            Operation::Firsts | Operation::Seconds => {
                let (kept, moved, lane) = if operation == Operation::Firsts { (x, y, 0) } else { (y, x, 1) };
                let moved = insert.extractlane(moved, lane);
                self.builder.ins().insertlane(kept, moved, 1 - lane)
            }
        }
    }

    fn store(&mut self, access: Access, value: Value) {
        let pointer = self.builder.use_var(self.pointers[access.stream]);
        if access.shape != Shape::Singles {
            self.builder.ins().store(FLAGS, value, pointer, access.offset);
            return;
        }
        for (lane, distance) in [(0, 0), (1, self.kernel.streams[access.stream].stride)] {
            let single = self.builder.ins().extractlane(value, lane);
            self.builder.ins().store(FLAGS, single, pointer, access.offset + distance);
        }
    }
}
