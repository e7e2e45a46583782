//! Machine code for kernels. Cranelift's vectors stop at 128 bits, so where the processor has AVX2 an assembler is used.

#[cfg(target_arch = "x86_64")]
mod avx;
mod portable;
#[cfg(target_arch = "x86_64")]
mod registers;

use chasm_ir::vector::Kernel;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Signature};
use cranelift_codegen::isa::{CallConv, TargetIsa};

/// The most that the processor has, or that `CHASM_LANES` asks for. One means no kernels.
pub fn lanes() -> usize {
    #[cfg(target_arch = "x86_64")]
    let most = if is_x86_feature_detected!("avx2") { 4 } else { 1 + usize::from(is_x86_feature_detected!("sse4.2")) };
    #[cfg(not(target_arch = "x86_64"))]
    let most = 2;
    match std::env::var("CHASM_LANES").as_deref() {
        Ok("1") => 1,
        Ok("2") => most.min(2),
        _ => most,
    }
}

/// It takes its buffer.
pub fn signature() -> Signature {
    Signature { params: vec![AbiParam::new(I64)], ..Signature::new(CallConv::SystemV) }
}

/// The code refers to nothing outside itself.
pub fn compile(kernel: &Kernel, isa: &dyn TargetIsa) -> Option<Vec<u8>> {
    match kernel.lanes {
        #[cfg(target_arch = "x86_64")]
        4 => Some(avx::assemble(kernel)),
        _ => portable::compile(kernel, isa),
    }
}
