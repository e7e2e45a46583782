//! What instructions are made of, and how the compiler, the verifier and the disassembler get at it.

use std::fmt::Debug;

use chasm_runtime::heap::Recipe;
use chasm_runtime::{Builtin, Runner};
use chasm_types::{Part, Slot, Type};

use super::Source;
use crate::machine::{Halt, Link, Machine};

pub enum Operand<'a> {
    /// The start and end of a source or step, with its name.
    Open(&'static str),
    Close,
    Read(&'a mut u32),
    Write(&'a mut u32),
    /// A block, then an instruction, and once linked the distance in bytes from the next instruction.
    Target(&'a mut i32),
    /// A function, and once linked the distance in bytes from the next instruction.
    Callee(&'a mut i32),
    /// The size of the caller's frame.
    Frame(&'a mut u32),
    Global(u32),
    /// How many of the scratch slots are used.
    Scratch(usize),
    Constant(Slot),
    Detail(&'a dyn Debug),
}

pub trait Operands: Send {
    fn operands(&mut self, visit: &mut dyn FnMut(Operand));
}

/// A register that is read.
#[derive(Clone, Copy)]
pub struct Register(pub u32);

/// A register that is written, after everything has been read.
#[derive(Clone, Copy)]
pub struct Out(pub u32);

/// Packed, so that an instruction has no padding around it.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub struct Constant(pub Slot);

#[derive(Clone, Copy)]
pub struct Global(pub u32);

#[derive(Clone, Copy)]
pub struct Target(pub i32);

#[derive(Clone, Copy)]
pub struct Callee(pub i32);

/// A choice that is part of an instruction's type, and so costs nothing when it runs.
pub trait Fixed<T>: Operands + Copy + 'static {
    const VALUE: T;
}

/// A list that is an array when it is short, so that loops over it are unrolled.
pub trait List<T>: Operands + AsRef<[T]> + Clone + 'static {}

impl<T, L: Operands + AsRef<[T]> + Clone + 'static> List<T> for L {}

/// Values that pass through the scratch slots.
#[derive(Clone)]
pub struct Staged<L>(pub L);

/// A number of scratch slots that something else fills.
#[derive(Clone)]
pub struct Reserved(pub usize);

macro_rules! operands {
    ($($ty:ty, |$this:ident, $visit:ident| $body:expr;)*) => {$(
        impl Operands for $ty {
            fn operands(&mut self, $visit: &mut dyn FnMut(Operand)) {
                let $this = self;
                $body
            }
        }
    )*};
}

operands! {
    Register, |this, visit| visit(Operand::Read(&mut this.0));
    Out, |this, visit| visit(Operand::Write(&mut this.0));
    Constant, |this, visit| visit(Operand::Constant(this.0));
    Global, |this, visit| visit(Operand::Global(this.0));
    Target, |this, visit| visit(Operand::Target(&mut this.0));
    Callee, |this, visit| visit(Operand::Callee(&mut this.0));
    Link, |this, visit| [Operand::Frame(&mut this.distance), Operand::Write(&mut this.result)].into_iter().for_each(visit);
    Reserved, |this, visit| visit(Operand::Scratch(this.0));
    u32, |this, visit| visit(Operand::Detail(this));
    Part, |this, visit| visit(Operand::Detail(this));
    Runner, |this, visit| visit(Operand::Detail(&this.routine));
    Recipe, |this, visit| visit(Operand::Detail(&this.ty));
    Type, |this, visit| visit(Operand::Detail(this));
    &'static Builtin, |this, visit| visit(Operand::Detail(&format_args!("{}", this.signature.name())));
}

impl<A: Operands, B: Operands> Operands for (A, B) {
    fn operands(&mut self, visit: &mut dyn FnMut(Operand)) {
        self.0.operands(visit);
        self.1.operands(visit);
    }
}

impl<T: Operands, const LENGTH: usize> Operands for [T; LENGTH] {
    fn operands(&mut self, visit: &mut dyn FnMut(Operand)) {
        self.iter_mut().for_each(|item| item.operands(visit));
    }
}

impl<T: Operands> Operands for Vec<T> {
    fn operands(&mut self, visit: &mut dyn FnMut(Operand)) {
        self.iter_mut().for_each(|item| item.operands(visit));
    }
}

impl<L: Operands> Operands for Staged<L> {
    fn operands(&mut self, visit: &mut dyn FnMut(Operand)) {
        let mut count = 0;
        self.0.operands(&mut |operand| {
            count += 1;
            visit(operand);
        });
        visit(Operand::Scratch(count));
    }
}

impl Register {
    #[inline(always)]
    pub unsafe fn get(self, machine: &Machine) -> Slot {
        // SAFETY: the verifier keeps registers within the frame.
        unsafe { *machine.registers.add(self.0 as usize) }
    }
}

impl Out {
    #[inline(always)]
    pub unsafe fn set(self, machine: &Machine, value: Slot) {
        // SAFETY: the verifier keeps registers within the frame.
        unsafe { *machine.registers.add(self.0 as usize) = value }
    }
}

impl Global {
    #[inline(always)]
    pub unsafe fn address(self, machine: &Machine) -> *mut Slot {
        // SAFETY: the verifier keeps globals within the program's.
        unsafe { (*machine.context).globals.add(self.0 as usize) }
    }
}

impl Target {
    #[inline(always)]
    pub unsafe fn jump(self, machine: &mut Machine) -> Result<(), Halt> {
        // SAFETY: the verifier keeps targets on instructions of the same function.
        unsafe {
            machine.poll()?;
            machine.next = machine.next.byte_offset(self.0 as isize);
        }
        Ok(())
    }
}

impl<L> Staged<L> {
    /// Copies registers to the scratch slots, and returns those.
    #[inline(always)]
    pub unsafe fn store(&self, machine: &Machine) -> *mut Slot
    where
        L: List<Register>,
    {
        // SAFETY: there are as many scratch slots as the longest list needs.
        unsafe {
            let scratch = (*machine.context).scratch;
            self.0
                .as_ref()
                .iter()
                .enumerate()
                .for_each(|(index, register)| *scratch.add(index) = register.get(machine));
            scratch
        }
    }

    /// Copies the scratch slots to registers.
    #[inline(always)]
    pub unsafe fn load(&self, machine: &Machine)
    where
        L: List<Out>,
    {
        // SAFETY: as for `store`.
        unsafe {
            self.0
                .as_ref()
                .iter()
                .enumerate()
                .for_each(|(index, out)| out.set(machine, *(*machine.context).scratch.add(index)))
        }
    }
}

impl Source for Register {
    #[inline(always)]
    unsafe fn read(&self, machine: &Machine) -> Result<Slot, Halt> {
        // SAFETY: the caller's promise.
        Ok(unsafe { self.get(machine) })
    }
}

impl Source for Constant {
    #[inline(always)]
    unsafe fn read(&self, _: &Machine) -> Result<Slot, Halt> {
        Ok(self.0)
    }
}

impl Source for Global {
    #[inline(always)]
    unsafe fn read(&self, machine: &Machine) -> Result<Slot, Halt> {
        // SAFETY: the caller's promise.
        Ok(unsafe { *self.address(machine) })
    }
}
