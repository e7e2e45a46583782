//! A kernel of four lanes in AVX2, or of eight in AVX-512. Each node has a home on the stack, which is where the unchanging
//! ones are made.

use chasm_ir::vector::{Access, Kernel, Node, NodeId, Shape};
use iced_x86::Code::*;
use iced_x86::Register::{self as Named, R8, R9, R10, R11, RAX, RBP, RCX, RDI, RDX, RSI, RSP};
use iced_x86::{Instruction, MemoryOperand};

use super::instructions::{SCRATCH, Writer, emit, xmm};
use super::registers::{Move, Register, Registers};

const CACHE_LINE_BYTES: usize = 64;
const PAGE_BYTES: usize = 4096;
/// Blends need three and a result.
const FEWEST_UNPINNED: usize = 4;
const MOST_PINNED_CARRIED: usize = 4;
const BUFFER: Named = RDI;
const GROUPS: Named = RCX;
/// The addresses of further streams stay in the buffer.
const POINTERS: [Named; 6] = [RSI, RDX, R8, R9, R10, R11];
const FLOAT_REGISTERS: usize = 16;
const KEPT_BYTES: usize = (FLOAT_REGISTERS + POINTERS.len() + 2) * size_of::<u64>();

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
    code: Writer,
}

fn at(base: Named, offset: i64) -> MemoryOperand {
    MemoryOperand::with_base_displ(base, offset)
}

fn slot(slot: usize) -> MemoryOperand {
    at(BUFFER, (slot * size_of::<u64>()) as i64)
}

fn home(node: NodeId) -> MemoryOperand {
    at(RSP, (node.index() * CACHE_LINE_BYTES) as i64)
}

fn kept(index: usize) -> MemoryOperand {
    at(RBP, -(((index + 1) * size_of::<u64>()) as i64))
}

/// The caller has one float in each, and never a vector.
fn kept_floats() -> impl Iterator<Item = (Named, MemoryOperand)> {
    (0..FLOAT_REGISTERS).map(|register| (xmm(register), kept(register)))
}

fn kept_words() -> impl Iterator<Item = (Named, MemoryOperand)> {
    [RAX, GROUPS].into_iter().chain(POINTERS).zip((FLOAT_REGISTERS..).map(kept))
}

pub fn assemble(kernel: &Kernel) -> Vec<u8> {
    let owns: Vec<NodeId> = (0..kernel.carried.len()).map(|index| kernel.own_node(index)).collect();
    let (steps, operands) = steps(kernel, &owns);
    let mut registers = plan_registers(kernel, &owns, &steps, &operands);
    let mut assembler = Assembler { kernel, code: Writer::new(kernel.lanes) };
    assembler.begin(&owns, &registers);
    let (top, mut doubt) = (assembler.code.length, None);
    for (&step, operands) in steps.iter().zip(&operands) {
        let sources = registers.take(operands);
        let result = if let Step::Compute(node) = step { registers.give(node) } else { 0 };
        for transfer in registers.moves.drain(..) {
            match transfer {
                Move::Spill(node, register) => assembler.code.store(home(node), register),
                Move::Load(node, register) => assembler.code.load(register, home(node)),
            }
        }
        match step {
            Step::Compute(node) => assembler.compute(kernel.nodes[node.index()], result, &sources),
            Step::Doubt => doubt = Some(assembler.code.jump_on(sources[0], Jne_rel32_64)),
            Step::Store(access) => assembler.store(access, sources[0]),
            Step::AddInOrder(sum) => assembler.add_in_order(ordered_register(sum), &sources),
            Step::Carry(own) => match registers.pinned(own) {
                Some(register) => assembler.code.copy(register, sources[0]),
                None => assembler.code.store(home(own), sources[0]),
            },
        }
    }
    assembler.repeat(top);
    assembler.code.land(doubt);
    assembler.finish(&owns, &registers)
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

fn ordered_register(sum: usize) -> Register {
    SCRATCH[0] - 1 - sum
}

impl Assembler<'_> {
    fn begin(&mut self, owns: &[NodeId], registers: &Registers) {
        let kernel = self.kernel;
        emit!(self.code, Push_r64, RBP);
        emit!(self.code, Mov_r64_rm64, RBP, RSP);
        emit!(self.code, Sub_rm64_imm32, RSP, KEPT_BYTES as i32);
        kept_words().for_each(|(register, place)| emit!(self.code, Mov_rm64_r64, place, register));
        kept_floats().for_each(|(register, place)| emit!(self.code, VEX_Vmovsd_m64_xmm, place, register));
        emit!(self.code, And_rm64_imm8, RSP, -(CACHE_LINE_BYTES as i32));
        // Windows commits a stack page by page.
        for page in kernel.nodes.chunks(PAGE_BYTES / CACHE_LINE_BYTES) {
            emit!(self.code, Sub_rm64_imm32, RSP, (page.len() * CACHE_LINE_BYTES) as i32);
            emit!(self.code, Mov_rm64_r64, at(RSP, 0), RAX);
        }
        for (index, &node) in kernel.nodes[..kernel.first_varying].iter().enumerate() {
            node.operands().zip(0..).for_each(|(operand, register)| self.code.load(register, home(operand)));
            self.compute(node, 0, &[0, 1, 2]);
            self.code.store(home(NodeId::new(index)), 0);
        }
        for (&own, carried) in owns.iter().zip(&kernel.carried) {
            self.code.load(0, home(carried.first));
            self.code.store(home(own), 0);
        }
        let code = &mut self.code;
        for node in (0..kernel.nodes.len()).map(NodeId::new) {
            registers.pinned(node).into_iter().for_each(|register| code.load(register, home(node)));
        }
        for sum in 0..kernel.ordered_sums.len() {
            emit!(code, VEX_Vmovsd_xmm_m64, xmm(ordered_register(sum)), slot(kernel.ordered_slot(sum)));
        }
        for (stream, pointer) in (0..kernel.streams.len()).zip(POINTERS) {
            emit!(code, Mov_r64_rm64, pointer, slot(kernel.stream_slot(stream)));
        }
        emit!(code, Mov_r64_rm64, GROUPS, slot(0));
        // A short loop then lies within one line.
        while !code.length.is_multiple_of(CACHE_LINE_BYTES) {
            match CACHE_LINE_BYTES - code.length % CACHE_LINE_BYTES {
                7.. => emit!(code, Nop_rm32, MemoryOperand::with_base_displ_size(RAX, 0, 8)),
                _ => emit!(code, Nopd),
            }
        }
    }

    fn repeat(&mut self, top: usize) {
        let Assembler { kernel, code } = self;
        for (index, stream) in kernel.streams.iter().enumerate() {
            let step = stream.stride * kernel.lanes as i32;
            match POINTERS.get(index) {
                Some(&pointer) => emit!(code, Add_rm64_imm32, pointer, step),
                None => emit!(code, Add_rm64_imm32, slot(kernel.stream_slot(index)), step),
            }
        }
        emit!(code, Sub_rm64_imm8, GROUPS, 1);
        code.encode(Instruction::with_branch(Jne_rel32_64, top as u64));
    }

    fn finish(self, owns: &[NodeId], registers: &Registers) -> Vec<u8> {
        let Assembler { kernel, mut code } = self;
        emit!(code, Mov_rm64_r64, slot(0), GROUPS);
        for sum in 0..kernel.ordered_sums.len() {
            emit!(code, VEX_Vmovsd_m64_xmm, slot(kernel.ordered_slot(sum)), xmm(ordered_register(sum)));
        }
        for (index, &own) in owns.iter().enumerate().take(kernel.sums) {
            let register = registers.pinned(own).unwrap_or_else(|| {
                code.load(SCRATCH[0], home(own));
                SCRATCH[0]
            });
            code.store(slot(kernel.carried_slot(index)), register);
        }
        emit!(code, VEX_Vzeroupper);
        kept_words().for_each(|(register, place)| emit!(code, Mov_r64_rm64, register, place));
        kept_floats().for_each(|(register, place)| emit!(code, VEX_Vmovsd_xmm_m64, register, place));
        emit!(code, Leaveq);
        emit!(code, Retnq);
        code.into_bytes()
    }

    /// Where each of the group's turns has it.
    fn places(&mut self, access: Access) -> impl Fn(i32) -> MemoryOperand + use<> {
        let base = POINTERS.get(access.stream).copied().unwrap_or_else(|| {
            emit!(self.code, Mov_r64_rm64, RAX, slot(self.kernel.stream_slot(access.stream)));
            RAX
        });
        let stride = self.kernel.streams[access.stream].stride;
        move |turn| at(base, (access.offset + turn * stride).into())
    }

    fn pairs(&self) -> std::ops::Range<i32> {
        0..self.kernel.lanes as i32 / 2
    }

    /// The result may be in the register of a source.
    fn compute(&mut self, node: Node, to: Register, sources: &[Register]) {
        match node {
            Node::Input(input) => self.code.broadcast(to, slot(self.kernel.input_slot(input))),
            Node::Constant(bits) => self.code.constant(to, bits as i64),
            Node::Ramp(step) => self.code.ramp(to, step),
            Node::Carried(_) => unreachable!("it is no step"),
            Node::Load(access) => match (access.shape, self.places(access)) {
                (Shape::Whole, place) => self.code.load(to, place(0)),
                (_, place) => self.pairs().for_each(|pair| self.code.load_pair(to, pair, place(2 * pair))),
            },
            Node::Change(change, _) => self.code.change(change, to, sources[0]),
            Node::Apply(operation, ..) => self.code.apply(operation, to, sources[0], sources[1]),
            Node::Blend(..) => self.code.blend(to, [0, 1, 2].map(|index| sources[index])),
        }
    }

    fn store(&mut self, access: Access, source: Register) {
        let place = self.places(access);
        match access.shape {
            Shape::Whole => self.code.store(place(0), source),
            Shape::Pairs => self.pairs().for_each(|pair| self.code.store_pair(place(2 * pair), source, pair)),
            Shape::Singles => self.pairs().for_each(|pair| {
                let both = self.code.pair(source, pair);
                emit!(self.code, VEX_Vmovlpd_m64_xmm, place(2 * pair), both);
                emit!(self.code, VEX_Vmovhpd_m64_xmm, place(2 * pair + 1), both);
            }),
        }
    }

    /// The sources are the addend, and perhaps where it matters.
    fn add_in_order(&mut self, sum: Register, sources: &[Register]) {
        let skip = sources.get(1).map(|&matters| self.code.jump_on(matters, Je_rel32_64));
        for pair in self.pairs() {
            let both = self.code.pair(sources[0], pair);
            emit!(self.code, VEX_Vaddsd_xmm_xmm_xmmm64, xmm(sum), xmm(sum), both);
            emit!(self.code, VEX_Vunpckhpd_xmm_xmm_xmmm128, xmm(SCRATCH[1]), both, both);
            emit!(self.code, VEX_Vaddsd_xmm_xmm_xmmm64, xmm(sum), xmm(sum), xmm(SCRATCH[1]));
        }
        self.code.land(skip);
    }
}
