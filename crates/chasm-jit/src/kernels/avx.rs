//! A kernel of four lanes in AVX2. Each node has a home on the stack, which is where the unchanging ones are made.

use chasm_ir::vector::{Access, Change, Kernel, Node, NodeId, Operation, Shape};
use iced_x86::Code::{self, *};
use iced_x86::Register::{self as Named, R8, R9, R10, R11, RAX, RBP, RCX, RDI, RDX, RSI, RSP, XMM0, YMM0};
use iced_x86::{Encoder, IcedError, Instruction, MemoryOperand};

use super::registers::{Move, Register, Registers};

const VECTOR_BYTES: usize = 32;
const PAGE_BYTES: usize = 4096;
/// The last two of the sixteen are for the steps of one node.
const SCRATCH: [Register; 2] = [14, 15];
/// Blends need three and a result.
const FEWEST_UNPINNED: usize = 4;
const MOST_PINNED_CARRIED: usize = 4;
const BUFFER: Named = RDI;
const GROUPS: Named = RCX;
/// The addresses of further streams stay in the buffer.
const POINTERS: [Named; 6] = [RSI, RDX, R8, R9, R10, R11];

/// What a group does, in order.
#[derive(Clone, Copy)]
enum Step {
    Compute(NodeId),
    Doubt,
    Store(Access),
    AddInOrder(usize),
    Carry(NodeId),
}

struct Assembler<'a> {
    kernel: &'a Kernel,
    encoder: Encoder,
    length: usize,
    /// Each jump ahead, by where it ends and where it leads.
    jumps: Vec<(usize, usize)>,
}

macro_rules! emit {
    ($assembler:expr, $code:expr) => { $assembler.encode(Ok(Instruction::with($code))) };
    ($assembler:expr, $code:expr, $a:expr) => { $assembler.encode(Instruction::with1($code, $a)) };
    ($assembler:expr, $code:expr, $a:expr, $b:expr) => { $assembler.encode(Instruction::with2($code, $a, $b)) };
    ($assembler:expr, $code:expr, $a:expr, $b:expr, $c:expr) => { $assembler.encode(Instruction::with3($code, $a, $b, $c)) };
    ($assembler:expr, $code:expr, $($operand:expr),+) => { $assembler.encode(Instruction::with4($code, $($operand),+)) };
}

fn ymm(register: Register) -> Named {
    YMM0 + register as u32
}

fn xmm(register: Register) -> Named {
    XMM0 + register as u32
}

fn at(base: Named, offset: i64) -> MemoryOperand {
    MemoryOperand::with_base_displ(base, offset)
}

fn slot(slot: usize) -> MemoryOperand {
    at(BUFFER, (slot * size_of::<u64>()) as i64)
}

fn home(node: NodeId) -> MemoryOperand {
    at(RSP, (node.index() * VECTOR_BYTES) as i64)
}

pub fn assemble(kernel: &Kernel) -> Vec<u8> {
    let owns: Vec<NodeId> = (0..kernel.carried.len()).map(|index| kernel.own_node(index)).collect();
    let (steps, operands) = steps(kernel, &owns);
    let mut registers = plan_registers(kernel, &owns, &steps, &operands);
    let mut code = Assembler { kernel, encoder: Encoder::new(64), length: 0, jumps: Vec::new() };
    code.begin(&owns, &registers);
    let (top, mut doubt) = (code.length, None);
    for (&step, operands) in steps.iter().zip(&operands) {
        let sources = registers.take(operands);
        let result = if let Step::Compute(node) = step { registers.give(node) } else { 0 };
        for transfer in registers.moves.drain(..) {
            match transfer {
                Move::Spill(node, register) => emit!(code, VEX_Vmovupd_ymmm256_ymm, home(node), ymm(register)),
                Move::Load(node, register) => emit!(code, VEX_Vmovupd_ymm_ymmm256, ymm(register), home(node)),
            }
        }
        match step {
            Step::Compute(node) => code.compute(kernel.nodes[node.index()], result, &sources),
            Step::Doubt => doubt = Some(code.jump_on(sources[0], Jne_rel32_64)),
            Step::Store(access) => code.store(access, sources[0]),
            Step::AddInOrder(sum) => code.add_in_order(code.ordered_register(sum), &sources),
            Step::Carry(own) => match registers.pinned(own) {
                Some(register) => emit!(code, VEX_Vmovupd_ymm_ymmm256, ymm(register), ymm(sources[0])),
                None => emit!(code, VEX_Vmovupd_ymmm256_ymm, home(own), ymm(sources[0])),
            },
        }
    }
    code.repeat(top);
    code.land(doubt);
    code.finish(&owns, &registers)
}

/// With the operands of each.
fn steps(kernel: &Kernel, owns: &[NodeId]) -> (Vec<Step>, Vec<Vec<NodeId>>) {
    let varying = (kernel.first_varying..kernel.nodes.len()).map(NodeId::new).filter(|node| !owns.contains(node));
    let computed = varying.map(|node| (Step::Compute(node), kernel.nodes[node.index()].operands().collect()));
    let doubt = kernel.doubt.map(|doubt| (Step::Doubt, vec![doubt]));
    let stores = kernel.stores.iter().map(|&(access, node)| (Step::Store(access), vec![node]));
    let sums = kernel.ordered_sums.iter().enumerate();
    let sums =
        sums.map(|(index, sum)| (Step::AddInOrder(index), [sum.addend].into_iter().chain(sum.matters).collect()));
    let carried = owns.iter().zip(&kernel.carried).map(|(&own, carried)| (Step::Carry(own), vec![carried.next]));
    computed.chain(doubt).chain(stores).chain(sums).chain(carried).unzip()
}

/// A dry run shows how many registers the varying nodes leave for the others.
fn plan_registers(kernel: &Kernel, owns: &[NodeId], steps: &[Step], operands: &[Vec<NodeId>]) -> Registers {
    let count = SCRATCH[0] - kernel.ordered_sums.len();
    let is_at_home = |index| index < kernel.first_varying || owns.contains(&NodeId::new(index));
    let is_at_home: Vec<bool> = (0..kernel.nodes.len()).map(is_at_home).collect();
    let plan = |pinned: &[NodeId]| Registers::new(count, pinned, operands, is_at_home.clone(), kernel.first_varying);
    let mut pinned = owns[..owns.len().min(MOST_PINNED_CARRIED).min(count - FEWEST_UNPINNED)].to_vec();
    let mut trial = plan(&pinned);
    for (step, operands) in steps.iter().zip(operands) {
        trial.take(operands);
        if let Step::Compute(node) = step {
            trial.give(*node);
        }
    }
    let uses = |node: &NodeId| operands.iter().flatten().filter(|&operand| operand == node).count();
    let mut unchanging: Vec<NodeId> =
        (0..kernel.first_varying).map(NodeId::new).filter(|node| uses(node) > 0).collect();
    unchanging.sort_by_key(|node| std::cmp::Reverse(uses(node)));
    pinned.extend(unchanging.into_iter().take(count - pinned.len() - trial.most_used.max(FEWEST_UNPINNED)));
    plan(&pinned)
}

impl Assembler<'_> {
    fn encode(&mut self, instruction: Result<Instruction, IcedError>) {
        let length = instruction.and_then(|instruction| self.encoder.encode(&instruction, self.length as u64));
        self.length += length.expect("the operands fit the instruction");
    }

    fn ordered_register(&self, sum: usize) -> Register {
        SCRATCH[0] - 1 - sum
    }

    fn begin(&mut self, owns: &[NodeId], registers: &Registers) {
        let kernel = self.kernel;
        emit!(self, Push_r64, RBP);
        emit!(self, Mov_r64_rm64, RBP, RSP);
        emit!(self, And_rm64_imm8, RSP, -(VECTOR_BYTES as i32));
        // Windows commits a stack page by page.
        for page in kernel.nodes.chunks(PAGE_BYTES / VECTOR_BYTES) {
            emit!(self, Sub_rm64_imm32, RSP, (page.len() * VECTOR_BYTES) as i32);
            emit!(self, Mov_rm64_r64, at(RSP, 0), RAX);
        }
        for (index, &node) in kernel.nodes[..kernel.first_varying].iter().enumerate() {
            for (operand, register) in node.operands().zip(0..) {
                emit!(self, VEX_Vmovupd_ymm_ymmm256, ymm(register), home(operand));
            }
            self.compute(node, 0, &[0, 1, 2]);
            emit!(self, VEX_Vmovupd_ymmm256_ymm, home(NodeId::new(index)), ymm(0));
        }
        for (&own, carried) in owns.iter().zip(&kernel.carried) {
            emit!(self, VEX_Vmovupd_ymm_ymmm256, ymm(0), home(carried.first));
            emit!(self, VEX_Vmovupd_ymmm256_ymm, home(own), ymm(0));
        }
        for node in (0..kernel.nodes.len()).map(NodeId::new) {
            registers
                .pinned(node)
                .into_iter()
                .for_each(|register| emit!(self, VEX_Vmovupd_ymm_ymmm256, ymm(register), home(node)));
        }
        for sum in 0..kernel.ordered_sums.len() {
            emit!(self, VEX_Vmovsd_xmm_m64, xmm(self.ordered_register(sum)), slot(kernel.ordered_slot(sum)));
        }
        for (stream, pointer) in (0..kernel.streams.len()).zip(POINTERS) {
            emit!(self, Mov_r64_rm64, pointer, slot(kernel.stream_slot(stream)));
        }
        emit!(self, Mov_r64_rm64, GROUPS, slot(0));
    }

    fn repeat(&mut self, top: usize) {
        for (index, stream) in self.kernel.streams.iter().enumerate() {
            match POINTERS.get(index) {
                Some(&pointer) => emit!(self, Add_rm64_imm32, pointer, stream.stride * 4),
                None => emit!(self, Add_rm64_imm32, slot(self.kernel.stream_slot(index)), stream.stride * 4),
            }
        }
        emit!(self, Sub_rm64_imm8, GROUPS, 1);
        self.encode(Instruction::with_branch(Jne_rel32_64, top as u64));
    }

    fn finish(mut self, owns: &[NodeId], registers: &Registers) -> Vec<u8> {
        emit!(self, Mov_rm64_r64, slot(0), GROUPS);
        for sum in 0..self.kernel.ordered_sums.len() {
            emit!(self, VEX_Vmovsd_m64_xmm, slot(self.kernel.ordered_slot(sum)), xmm(self.ordered_register(sum)));
        }
        for (index, &own) in owns.iter().enumerate().take(self.kernel.sums) {
            let register = registers.pinned(own).unwrap_or_else(|| {
                emit!(self, VEX_Vmovupd_ymm_ymmm256, ymm(SCRATCH[0]), home(own));
                SCRATCH[0]
            });
            emit!(self, VEX_Vmovupd_ymmm256_ymm, slot(self.kernel.carried_slot(index)), ymm(register));
        }
        emit!(self, VEX_Vzeroupper);
        emit!(self, Leaveq);
        emit!(self, Retnq);
        let mut bytes = self.encoder.take_buffer();
        for (end, target) in self.jumps {
            bytes[end - size_of::<u32>()..end].copy_from_slice(&((target - end) as u32).to_le_bytes());
        }
        bytes
    }

    /// Tests whether any bit is set, and gives a jump for [`Assembler::land`].
    fn jump_on(&mut self, register: Register, jump: Code) -> usize {
        emit!(self, VEX_Vptest_ymm_ymmm256, ymm(register), ymm(register));
        self.encode(Instruction::with_branch(jump, 0));
        self.length
    }

    fn land(&mut self, jump: Option<usize>) {
        self.jumps.extend(jump.map(|end| (end, self.length)));
    }

    /// Where each of the group's turns has it.
    fn places(&mut self, access: Access) -> [MemoryOperand; 4] {
        let base = POINTERS.get(access.stream).copied().unwrap_or_else(|| {
            emit!(self, Mov_r64_rm64, RAX, slot(self.kernel.stream_slot(access.stream)));
            RAX
        });
        [0, 1, 2, 3].map(|turn| at(base, (access.offset + turn * self.kernel.streams[access.stream].stride).into()))
    }

    /// The result may be in the register of a source.
    fn compute(&mut self, node: Node, result: Register, sources: &[Register]) {
        let (to, from) = (ymm(result), |index: usize| ymm(sources[index]));
        match node {
            Node::Input(input) => emit!(self, VEX_Vbroadcastsd_ymm_m64, to, slot(self.kernel.input_slot(input))),
            Node::Constant(bits) => {
                self.set_low(result, bits as i64);
                emit!(self, VEX_Vbroadcastsd_ymm_xmm, to, xmm(result));
            }
            Node::Ramp(step) => {
                for (register, lane) in [(result, 0), (SCRATCH[0], 2)] {
                    self.set_low(register, step.wrapping_mul(lane));
                    self.set_low(SCRATCH[1], step.wrapping_mul(lane + 1));
                    emit!(self, VEX_Vunpcklpd_xmm_xmm_xmmm128, xmm(register), xmm(register), xmm(SCRATCH[1]));
                }
                emit!(self, VEX_Vinsertf128_ymm_ymm_xmmm128_imm8, to, to, xmm(SCRATCH[0]), 1);
            }
            Node::Carried(_) => unreachable!("it is no step"),
            Node::Load(access) => match (access.shape, self.places(access)) {
                (Shape::Whole, [first, ..]) => emit!(self, VEX_Vmovupd_ymm_ymmm256, to, first),
                (_, [first, _, third, _]) => {
                    emit!(self, VEX_Vmovupd_xmm_xmmm128, xmm(result), first);
                    emit!(self, VEX_Vinsertf128_ymm_ymm_xmmm128_imm8, to, to, third, 1);
                }
            },
            Node::Change(change, _) => self.change(change, to, from(0)),
            Node::Apply(operation, ..) => self.apply(operation, to, from(0), from(1)),
            Node::Blend(..) => emit!(self, VEX_Vblendvpd_ymm_ymm_ymmm256_ymm, to, from(2), from(1), from(0)),
        }
    }

    fn set_low(&mut self, register: Register, value: i64) {
        emit!(self, Mov_r64_imm64, RAX, value);
        emit!(self, VEX_Vmovq_xmm_rm64, xmm(register), RAX);
    }

    fn change(&mut self, change: Change, to: Named, a: Named) {
        const QUIETLY: u8 = 8;
        let (code, detail) = match change {
            Change::SquareRoot => return emit!(self, VEX_Vsqrtpd_ymm_ymmm256, to, a),
            Change::ShiftLeft(bits) => (VEX_Vpsllq_ymm_ymm_imm8, bits),
            Change::ShiftRight(bits) => (VEX_Vpsrlq_ymm_ymm_imm8, bits),
            Change::Floor => (VEX_Vroundpd_ymm_ymmm256_imm8, QUIETLY | 1),
            Change::Ceiling => (VEX_Vroundpd_ymm_ymmm256_imm8, QUIETLY | 2),
            Change::Truncate => (VEX_Vroundpd_ymm_ymmm256_imm8, QUIETLY | 3),
        };
        emit!(self, code, to, a, u32::from(detail));
    }

    fn apply(&mut self, operation: Operation, to: Named, a: Named, b: Named) {
        let code = match operation {
            Operation::Multiply => return self.multiply(to, a, b),
            Operation::FloatEqual => return emit!(self, VEX_Vcmppd_ymm_ymm_ymmm256_imm8, to, a, b, 0),
            Operation::FloatLess => return emit!(self, VEX_Vcmppd_ymm_ymm_ymmm256_imm8, to, a, b, 1),
            Operation::FloatLessOrEqual => return emit!(self, VEX_Vcmppd_ymm_ymm_ymmm256_imm8, to, a, b, 2),
            Operation::Add => VEX_Vpaddq_ymm_ymm_ymmm256,
            Operation::Subtract => VEX_Vpsubq_ymm_ymm_ymmm256,
            Operation::MultiplySmall => VEX_Vpmuludq_ymm_ymm_ymmm256,
            Operation::And => VEX_Vpand_ymm_ymm_ymmm256,
            Operation::AndNot => VEX_Vpandn_ymm_ymm_ymmm256,
            Operation::Or => VEX_Vpor_ymm_ymm_ymmm256,
            Operation::Xor => VEX_Vpxor_ymm_ymm_ymmm256,
            Operation::Equal => VEX_Vpcmpeqq_ymm_ymm_ymmm256,
            Operation::Greater => VEX_Vpcmpgtq_ymm_ymm_ymmm256,
            Operation::FloatAdd => VEX_Vaddpd_ymm_ymm_ymmm256,
            Operation::FloatSubtract => VEX_Vsubpd_ymm_ymm_ymmm256,
            Operation::FloatMultiply => VEX_Vmulpd_ymm_ymm_ymmm256,
            Operation::FloatDivide => VEX_Vdivpd_ymm_ymm_ymmm256,
            Operation::FloatMinimum => VEX_Vminpd_ymm_ymm_ymmm256,
            Operation::FloatMaximum => VEX_Vmaxpd_ymm_ymm_ymmm256,
            Operation::Firsts => VEX_Vunpcklpd_ymm_ymm_ymmm256,
            Operation::Seconds => VEX_Vunpckhpd_ymm_ymm_ymmm256,
        };
        emit!(self, code, to, a, b);
    }

    /// From the products of the halves.
    fn multiply(&mut self, to: Named, a: Named, b: Named) {
        let [first, second] = SCRATCH.map(ymm);
        for (cross, high, low) in [(first, a, b), (second, b, a)] {
            self.change(Change::ShiftRight(32), cross, high);
            self.apply(Operation::MultiplySmall, cross, cross, low);
        }
        self.apply(Operation::Add, first, first, second);
        self.change(Change::ShiftLeft(32), first, first);
        self.apply(Operation::MultiplySmall, to, a, b);
        self.apply(Operation::Add, to, to, first);
    }

    fn store(&mut self, access: Access, source: Register) {
        let [first, second, third, fourth] = self.places(access);
        match access.shape {
            Shape::Whole => emit!(self, VEX_Vmovupd_ymmm256_ymm, first, ymm(source)),
            Shape::Pairs => {
                emit!(self, VEX_Vmovupd_xmmm128_xmm, first, xmm(source));
                emit!(self, VEX_Vextractf128_xmmm128_ymm_imm8, third, ymm(source), 1);
            }
            Shape::Singles => {
                emit!(self, VEX_Vextractf128_xmmm128_ymm_imm8, xmm(SCRATCH[0]), ymm(source), 1);
                for (half, low, high) in [(source, first, second), (SCRATCH[0], third, fourth)] {
                    emit!(self, VEX_Vmovlpd_m64_xmm, low, xmm(half));
                    emit!(self, VEX_Vmovhpd_m64_xmm, high, xmm(half));
                }
            }
        }
    }

    /// The sources are the addend, and perhaps where it matters.
    fn add_in_order(&mut self, sum: Register, sources: &[Register]) {
        let skip = sources.get(1).map(|&matters| self.jump_on(matters, Je_rel32_64));
        emit!(self, VEX_Vextractf128_xmmm128_ymm_imm8, xmm(SCRATCH[0]), ymm(sources[0]), 1);
        for half in [sources[0], SCRATCH[0]].map(xmm) {
            emit!(self, VEX_Vaddsd_xmm_xmm_xmmm64, xmm(sum), xmm(sum), half);
            emit!(self, VEX_Vunpckhpd_xmm_xmm_xmmm128, xmm(SCRATCH[1]), half, half);
            emit!(self, VEX_Vaddsd_xmm_xmm_xmmm64, xmm(sum), xmm(sum), xmm(SCRATCH[1]));
        }
        self.land(skip);
    }
}
