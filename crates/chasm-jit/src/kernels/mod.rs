//! Machine code for kernels. Cranelift's vectors stop at 128 bits, so where the processor has wider ones an assembler is used.

#[cfg(target_arch = "x86_64")]
mod avx;
#[cfg(target_arch = "x86_64")]
mod instructions;
mod portable;
#[cfg(target_arch = "x86_64")]
mod registers;

use chasm_ir::vector::Kernel;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Signature};
use cranelift_codegen::isa::{CallConv, TargetIsa};

/// It takes its buffer. It keeps every register, so a loop that is too short for it loses none.
pub fn signature() -> Signature {
    Signature { params: vec![AbiParam::new(I64)], ..Signature::new(CallConv::PreserveAll) }
}

/// The code refers to nothing outside itself.
pub fn compile(kernel: &Kernel, isa: &dyn TargetIsa) -> Option<Vec<u8>> {
    match kernel.lanes {
        #[cfg(target_arch = "x86_64")]
        4 | 8 => Some(avx::assemble(kernel)),
        _ => portable::compile(kernel, isa),
    }
}
