//! Keeps a program's machine code within reach of its own calls.
//!
//! Cranelift maps a few pages at a time, wherever the system puts them, and panics if a call then spans more than 2 GB.
//! That happens when a script takes much memory while it is compiled. Its arena would not do: that panics where
//! executable memory is refused.

use std::io;

use chasm_ir::{Function, Program};
use cranelift_jit::{BranchProtection, JITMemoryKind, JITMemoryProvider, SystemMemoryProvider};
use cranelift_module::ModuleResult;

/// Several times what most code takes, so that one piece is nearly always enough. Untouched pages cost nothing.
const BYTES_PER_INSTRUCTION: usize = 256;
const SMALLEST_PIECE: usize = 64 << 10;
/// No byte is farther than this from the first, and so none is 2 GB from another.
const REACH: usize = (1 << 30) - 1;

pub struct NearMemory {
    system: SystemMemoryProvider,
    piece_bytes: usize,
    first: Option<usize>,
    /// The addresses of the latest piece that are still free.
    free: std::ops::Range<usize>,
}

impl NearMemory {
    pub fn for_program(program: &Program) -> NearMemory {
        let size: usize = program.functions.iter().map(Function::size).sum();
        NearMemory::in_pieces_of((SMALLEST_PIECE + size * BYTES_PER_INSTRUCTION).min(REACH / 4))
    }

    fn in_pieces_of(piece_bytes: usize) -> NearMemory {
        NearMemory { system: SystemMemoryProvider::new(), piece_bytes, first: None, free: 0..0 }
    }
}

impl JITMemoryProvider for NearMemory {
    /// An error leaves the program on the VM.
    fn allocate(&mut self, size: usize, align: u64, kind: JITMemoryKind) -> io::Result<*mut u8> {
        assert!(matches!(kind, JITMemoryKind::Executable), "a program defines no data");
        let mut start = self.free.start.next_multiple_of(align as usize);
        if start + size > self.free.end {
            let bytes = self.piece_bytes.max(size);
            start = self.system.allocate(bytes, align, kind)?.expose_provenance();
            self.free.end = start + bytes;
        }
        self.free.start = start + size;
        if self.first.get_or_insert(start).abs_diff(start) + size > REACH {
            return Err(io::Error::other("there is no memory near the rest of the code"));
        }
        Ok(std::ptr::with_exposed_provenance_mut(start))
    }

    unsafe fn free_memory(&mut self) {
        // SAFETY: the caller's promise.
        unsafe { self.system.free_memory() }
    }

    fn finalize(&mut self, protection: BranchProtection) -> ModuleResult<()> {
        self.free = 0..0;
        self.system.finalize(protection)
    }
}

#[test]
fn code_is_packed_into_one_piece_and_refused_out_of_reach() {
    let mut memory = NearMemory::in_pieces_of(SMALLEST_PIECE);
    let starts = [(); 3].map(|()| memory.allocate(5000, 64, JITMemoryKind::Executable).unwrap().addr());
    assert_eq!(starts, [0, 5056, 10112].map(|offset| starts[0] + offset));
    memory.first = Some(starts[0] ^ (1 << 31));
    assert!(memory.allocate(1, 64, JITMemoryKind::Executable).is_err());
}
