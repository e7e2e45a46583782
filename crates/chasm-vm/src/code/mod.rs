//! The instruction set.
//!
//! A [`Source`] gives a value: a register, a constant, or an operation on other sources. A [`Step`] does something
//! with sources. Both are generic, and each combination that the compiler uses becomes a handler of its own, so a
//! fused instruction like "jump if `a + 1 < b`" needs no code beyond its parts. Each part is declared once, and its
//! operand list, disassembly and encoding are derived from that.

pub mod operands;
pub mod sources;
pub mod steps;

use chasm_types::Slot;
use operands::{Operand, Operands, Target};

use crate::machine::{Halt, Handler, Machine, Step, Word, handle, words_of};

pub trait Source: Operands + Clone + 'static {
    /// # Safety
    /// As for [`Step::run`].
    unsafe fn read(&self, machine: &Machine) -> Result<Slot, Halt>;
}

/// A step whose type has been forgotten, as the compiler handles it.
pub trait Instruction: Operands {
    fn words(&self) -> usize;
    fn diverges(&self) -> bool;
    fn duplicate(&self) -> Box<dyn Instruction>;
    /// Appends the handler's address and a bitwise copy, which borrows the lists that this one owns.
    fn encode(&self, code: &mut Vec<Word>);
}

/// A source that a block ends by branching on. Which way round is decided once the blocks are laid out.
pub trait Condition: Operands {
    fn jump_if(&self, holds: bool, target: Target) -> Box<dyn Instruction>;
}

impl<S: Step + Operands + Clone + 'static> Instruction for S {
    fn words(&self) -> usize {
        words_of::<S>()
    }

    fn diverges(&self) -> bool {
        S::DIVERGES
    }

    fn duplicate(&self) -> Box<dyn Instruction> {
        Box::new(self.clone())
    }

    fn encode(&self, code: &mut Vec<Word>) {
        const { assert!(align_of::<S>() <= align_of::<Word>()) };
        let start = code.len();
        code.resize(start + words_of::<S>(), 0);
        let at = code.as_mut_ptr().wrapping_add(start);
        // SAFETY: the words were just added, and are aligned for both. The copy is never dropped.
        unsafe {
            at.cast::<Handler>().write(handle::<S>);
            at.add(1).cast::<S>().copy_from_nonoverlapping(self, 1);
        }
    }
}

impl<S: Source> Condition for S {
    fn jump_if(&self, holds: bool, target: Target) -> Box<dyn Instruction> {
        let condition = self.clone();
        if holds {
            Box::new(steps::JumpIf { condition, target })
        } else {
            Box::new(steps::JumpUnless { condition, target })
        }
    }
}

/// The operands of anything, in order.
pub fn for_each_operand(owner: &mut dyn Operands, mut visit: impl FnMut(Operand)) {
    owner.operands(&mut visit);
}

/// Declares sources or steps: the struct, its operand list, and what it does.
macro_rules! declare {
    ($(
        $(#[$doc:meta])+
        $role:ident $name:ident $(<$($parameter:ident: $bound:path),+>)? { $($field:ident: $ty:ty),* }
        $($diverges:ident)? |$machine:ident| $body:expr;
    )*) => {$(
        $(#[$doc])+
        #[derive(Clone)]
        pub struct $name $(<$($parameter),+>)? { $(pub $field: $ty),* }

        impl $(<$($parameter: $bound),+>)? Operands for $name $(<$($parameter),+>)? {
            fn operands(&mut self, visit: &mut dyn FnMut(Operand)) {
                visit(Operand::Open(stringify!($name)));
                $(self.$field.operands(visit);)*
                visit(Operand::Close);
            }
        }

        impl $(<$($parameter: $bound),+>)? $role for $name $(<$($parameter),+>)? {
            $(const $diverges: bool = true;)?
            declare!(@method $role $name { $($field)* } $machine $body);
        }
    )*};
    (@method Source $name:ident { $($field:ident)* } $machine:ident $body:expr) => {
        #[inline(always)]
        #[allow(unused_unsafe, reason = "a few only read the machine's fields")]
        unsafe fn read(&self, $machine: &Machine) -> Result<Slot, Halt> {
            let $name { $($field),* } = self;
            // SAFETY: see the top of `machine.rs`.
            Ok(unsafe { $body })
        }
    };
    (@method Step $name:ident { $($field:ident)* } $machine:ident $body:expr) => {
        #[inline(always)]
        #[allow(unused_unsafe, unreachable_code, reason = "a few only halt")]
        unsafe fn run(&self, $machine: &mut Machine) -> Result<(), Halt> {
            let $name { $($field),* } = self;
            // SAFETY: see the top of `machine.rs`.
            unsafe { $body };
            Ok(())
        }
    };
}
use declare;
