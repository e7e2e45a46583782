//! The vector IR's operations as instructions of AVX2 or AVX-512. In both, a mask is kept in a vector register.

use chasm_ir::vector::{Change, Operation};
use iced_x86::Code::{self, *};
use iced_x86::Register::{self as Named, K1, RAX, XMM0, YMM0, ZMM0};
use iced_x86::{Encoder, IcedError, Instruction, MemoryOperand};

use super::registers::Register;

/// These are for the steps of one node. Only the registers below them are given out, which every instruction can name.
pub const SCRATCH: [Register; 2] = [14, 15];

pub struct Writer {
    encoder: Encoder,
    lanes: usize,
    pub length: usize,
    /// Each jump ahead, by where it ends and where it leads.
    jumps: Vec<(usize, usize)>,
}

macro_rules! emit {
    ($writer:expr, $code:expr) => { $writer.encode(Ok(Instruction::with($code))) };
    ($writer:expr, $code:expr, $a:expr) => { $writer.encode(Instruction::with1($code, $a)) };
    ($writer:expr, $code:expr, $a:expr, $b:expr) => { $writer.encode(Instruction::with2($code, $a, $b)) };
    ($writer:expr, $code:expr, $a:expr, $b:expr, $c:expr) => { $writer.encode(Instruction::with3($code, $a, $b, $c)) };
    ($writer:expr, $code:expr, $($operand:expr),+) => { $writer.encode(Instruction::with4($code, $($operand),+)) };
}
pub(super) use emit;

pub fn xmm(register: Register) -> Named {
    XMM0 + register as u32
}

impl Writer {
    pub fn new(lanes: usize) -> Writer {
        Writer { encoder: Encoder::new(64), lanes, length: 0, jumps: Vec::new() }
    }

    pub fn encode(&mut self, instruction: Result<Instruction, IcedError>) {
        let length = instruction.and_then(|instruction| self.encoder.encode(&instruction, self.length as u64));
        self.length += length.expect("the operands fit the instruction");
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        let mut bytes = self.encoder.take_buffer();
        for (end, target) in self.jumps {
            bytes[end - size_of::<u32>()..end].copy_from_slice(&((target - end) as u32).to_le_bytes());
        }
        bytes
    }

    fn is_wide(&self) -> bool {
        self.lanes == 8
    }

    fn either<Choice>(&self, narrow: Choice, wide: Choice) -> Choice {
        if self.is_wide() { wide } else { narrow }
    }

    fn whole(&self, register: Register) -> Named {
        self.either(YMM0, ZMM0) + register as u32
    }

    /// Tests whether any bit is set, and gives a jump for [`Writer::land`].
    pub fn jump_on(&mut self, register: Register, jump: Code) -> usize {
        let vector = self.whole(register);
        if self.is_wide() {
            emit!(self, EVEX_Vptestmq_kr_k1_zmm_zmmm512b64, K1, vector, vector);
            emit!(self, VEX_Kortestb_kr_kr, K1, K1);
        } else {
            emit!(self, VEX_Vptest_ymm_ymmm256, vector, vector);
        }
        self.encode(Instruction::with_branch(jump, 0));
        self.length
    }

    pub fn land(&mut self, jump: Option<usize>) {
        self.jumps.extend(jump.map(|end| (end, self.length)));
    }

    pub fn load(&mut self, to: Register, from: MemoryOperand) {
        emit!(self, self.either(VEX_Vmovupd_ymm_ymmm256, EVEX_Vmovupd_zmm_k1z_zmmm512), self.whole(to), from);
    }

    pub fn store(&mut self, to: MemoryOperand, from: Register) {
        emit!(self, self.either(VEX_Vmovupd_ymmm256_ymm, EVEX_Vmovupd_zmmm512_k1z_zmm), to, self.whole(from));
    }

    pub fn copy(&mut self, to: Register, from: Register) {
        emit!(
            self,
            self.either(VEX_Vmovupd_ymm_ymmm256, EVEX_Vmovupd_zmm_k1z_zmmm512),
            self.whole(to),
            self.whole(from)
        );
    }

    pub fn broadcast(&mut self, to: Register, from: MemoryOperand) {
        emit!(self, self.either(VEX_Vbroadcastsd_ymm_m64, EVEX_Vbroadcastsd_zmm_k1z_xmmm64), self.whole(to), from);
    }

    pub fn constant(&mut self, to: Register, value: i64) {
        self.set_low(to, value);
        emit!(self, self.either(VEX_Vbroadcastsd_ymm_xmm, EVEX_Vbroadcastsd_zmm_k1z_xmmm64), self.whole(to), xmm(to));
    }

    fn set_low(&mut self, register: Register, value: i64) {
        emit!(self, Mov_r64_imm64, RAX, value);
        emit!(self, VEX_Vmovq_xmm_rm64, xmm(register), RAX);
    }

    pub fn ramp(&mut self, to: Register, step: i64) {
        let (insert, [low, high]) = (self.insertion(), SCRATCH);
        for pair in 0..self.lanes as i32 / 2 {
            self.set_low(low, step.wrapping_mul(2 * i64::from(pair)));
            self.set_low(high, step.wrapping_mul(2 * i64::from(pair) + 1));
            emit!(self, VEX_Vunpcklpd_xmm_xmm_xmmm128, xmm(low), xmm(low), xmm(high));
            emit!(self, insert, self.whole(to), self.whole(to), xmm(low), pair);
        }
    }

    fn insertion(&self) -> Code {
        self.either(VEX_Vinsertf128_ymm_ymm_xmmm128_imm8, EVEX_Vinsertf64x2_zmm_k1z_zmm_xmmm128_imm8)
    }

    fn extraction(&self) -> Code {
        self.either(VEX_Vextractf128_xmmm128_ymm_imm8, EVEX_Vextractf64x2_xmmm128_k1z_zmm_imm8)
    }

    /// The pairs are numbered from 0, which comes first.
    pub fn load_pair(&mut self, to: Register, pair: i32, from: MemoryOperand) {
        match pair {
            0 => emit!(self, VEX_Vmovupd_xmm_xmmm128, xmm(to), from),
            _ => emit!(self, self.insertion(), self.whole(to), self.whole(to), from, pair),
        }
    }

    pub fn store_pair(&mut self, to: MemoryOperand, from: Register, pair: i32) {
        match pair {
            0 => emit!(self, VEX_Vmovupd_xmmm128_xmm, to, xmm(from)),
            _ => emit!(self, self.extraction(), to, self.whole(from), pair),
        }
    }

    /// A register that has just those two lanes.
    pub fn pair(&mut self, from: Register, pair: i32) -> Named {
        if pair > 0 {
            emit!(self, self.extraction(), xmm(SCRATCH[0]), self.whole(from), pair);
        }
        xmm(if pair > 0 { SCRATCH[0] } else { from })
    }

    pub fn blend(&mut self, to: Register, [mask, set, clear]: [Register; 3]) {
        if !self.is_wide() {
            let [to, mask, set, clear] = [to, mask, set, clear].map(|register| self.whole(register));
            return emit!(self, VEX_Vblendvpd_ymm_ymm_ymmm256_ymm, to, clear, set, mask);
        }
        // The instruction overwrites its first operand, and takes a table of results for the bits of all three.
        let (others, table) = match to {
            _ if to == set => ([mask, clear], 0xe2),
            _ if to == clear => ([mask, set], 0xb8),
            _ => ([set, clear], 0xca),
        };
        if ![mask, set, clear].contains(&to) {
            self.copy(to, mask);
        }
        let [to, second, third] = [to, others[0], others[1]].map(|register| self.whole(register));
        emit!(self, EVEX_Vpternlogq_zmm_k1z_zmm_zmmm512b64_imm8, to, second, third, table);
    }

    pub fn change(&mut self, change: Change, to: Register, a: Register) {
        const QUIETLY: u8 = 8;
        let (to, a) = (self.whole(to), self.whole(a));
        let round = self.either(VEX_Vroundpd_ymm_ymmm256_imm8, EVEX_Vrndscalepd_zmm_k1z_zmmm512b64_imm8_sae);
        let (code, detail) = match change {
            Change::SquareRoot => {
                return emit!(self, self.either(VEX_Vsqrtpd_ymm_ymmm256, EVEX_Vsqrtpd_zmm_k1z_zmmm512b64_er), to, a);
            }
            Change::ShiftLeft(bits) => {
                (self.either(VEX_Vpsllq_ymm_ymm_imm8, EVEX_Vpsllq_zmm_k1z_zmmm512b64_imm8), bits)
            }
            Change::ShiftRight(bits) => {
                (self.either(VEX_Vpsrlq_ymm_ymm_imm8, EVEX_Vpsrlq_zmm_k1z_zmmm512b64_imm8), bits)
            }
            Change::Floor => (round, QUIETLY | 1),
            Change::Ceiling => (round, QUIETLY | 2),
            Change::Truncate => (round, QUIETLY | 3),
        };
        emit!(self, code, to, a, u32::from(detail));
    }

    pub fn apply(&mut self, operation: Operation, to: Register, a: Register, b: Register) {
        use Operation::*;
        let (narrow, wide) = match operation {
            Multiply if !self.is_wide() => return self.multiply_by_halves(to, a, b),
            Multiply => (INVALID, EVEX_Vpmullq_zmm_k1z_zmm_zmmm512b64),
            MultiplySmall => (VEX_Vpmuludq_ymm_ymm_ymmm256, EVEX_Vpmuludq_zmm_k1z_zmm_zmmm512b64),
            Add => (VEX_Vpaddq_ymm_ymm_ymmm256, EVEX_Vpaddq_zmm_k1z_zmm_zmmm512b64),
            Subtract => (VEX_Vpsubq_ymm_ymm_ymmm256, EVEX_Vpsubq_zmm_k1z_zmm_zmmm512b64),
            And => (VEX_Vpand_ymm_ymm_ymmm256, EVEX_Vpandq_zmm_k1z_zmm_zmmm512b64),
            AndNot => (VEX_Vpandn_ymm_ymm_ymmm256, EVEX_Vpandnq_zmm_k1z_zmm_zmmm512b64),
            Or => (VEX_Vpor_ymm_ymm_ymmm256, EVEX_Vporq_zmm_k1z_zmm_zmmm512b64),
            Xor => (VEX_Vpxor_ymm_ymm_ymmm256, EVEX_Vpxorq_zmm_k1z_zmm_zmmm512b64),
            Equal => (VEX_Vpcmpeqq_ymm_ymm_ymmm256, EVEX_Vpcmpeqq_kr_k1_zmm_zmmm512b64),
            Greater => (VEX_Vpcmpgtq_ymm_ymm_ymmm256, EVEX_Vpcmpgtq_kr_k1_zmm_zmmm512b64),
            FloatAdd => (VEX_Vaddpd_ymm_ymm_ymmm256, EVEX_Vaddpd_zmm_k1z_zmm_zmmm512b64_er),
            FloatSubtract => (VEX_Vsubpd_ymm_ymm_ymmm256, EVEX_Vsubpd_zmm_k1z_zmm_zmmm512b64_er),
            FloatMultiply => (VEX_Vmulpd_ymm_ymm_ymmm256, EVEX_Vmulpd_zmm_k1z_zmm_zmmm512b64_er),
            FloatDivide => (VEX_Vdivpd_ymm_ymm_ymmm256, EVEX_Vdivpd_zmm_k1z_zmm_zmmm512b64_er),
            FloatMinimum => (VEX_Vminpd_ymm_ymm_ymmm256, EVEX_Vminpd_zmm_k1z_zmm_zmmm512b64_sae),
            FloatMaximum => (VEX_Vmaxpd_ymm_ymm_ymmm256, EVEX_Vmaxpd_zmm_k1z_zmm_zmmm512b64_sae),
            FloatEqual | FloatLess | FloatLessOrEqual => {
                (VEX_Vcmppd_ymm_ymm_ymmm256_imm8, EVEX_Vcmppd_kr_k1_zmm_zmmm512b64_imm8_sae)
            }
            Firsts => (VEX_Vunpcklpd_ymm_ymm_ymmm256, EVEX_Vunpcklpd_zmm_k1z_zmm_zmmm512b64),
            Seconds => (VEX_Vunpckhpd_ymm_ymm_ymmm256, EVEX_Vunpckhpd_zmm_k1z_zmm_zmmm512b64),
        };
        let predicate = [FloatEqual, FloatLess, FloatLessOrEqual].iter().position(|&known| known == operation);
        let gives_bits = self.is_wide() && (predicate.is_some() || matches!(operation, Equal | Greater));
        let (code, [to, a, b]) = (self.either(narrow, wide), [to, a, b].map(|register| self.whole(register)));
        match (predicate, if gives_bits { K1 } else { to }) {
            (Some(predicate), result) => emit!(self, code, result, a, b, predicate as u32),
            (None, result) => emit!(self, code, result, a, b),
        }
        if gives_bits {
            emit!(self, EVEX_Vpmovm2q_zmm_kr, to, K1);
        }
    }

    fn multiply_by_halves(&mut self, to: Register, a: Register, b: Register) {
        let [first, second] = SCRATCH;
        for (cross, high, low) in [(first, a, b), (second, b, a)] {
            self.change(Change::ShiftRight(32), cross, high);
            self.apply(Operation::MultiplySmall, cross, cross, low);
        }
        self.apply(Operation::Add, first, first, second);
        self.change(Change::ShiftLeft(32), first, first);
        self.apply(Operation::MultiplySmall, to, a, b);
        self.apply(Operation::Add, to, to, first);
    }
}
