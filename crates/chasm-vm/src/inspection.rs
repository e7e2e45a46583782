//! Looking at the calls of a script that has halted, and going on after a visit.

use std::sync::atomic::{AtomicBool, AtomicU32};

use chasm_ir::inspection::Callee;
use chasm_ir::{FunctionId, SiteId};
use chasm_runtime::Runtime;
use chasm_types::Slot;

use crate::code::operands::{Operand, Operands};
use crate::code::{Instruction, for_each_operand};
use crate::compile::Argument;
use crate::machine::{Context, FrameHeader, HEADER_SLOTS, Word};
use crate::{Code, Stopped, Vm};

/// Unless it is 0, code that has visits halts at the next one. Any thread, or a signal's handler, may add to it.
pub static VISITS_DUE: AtomicU32 = AtomicU32::new(0);

/// Where the innermost call was when the script halted.
#[derive(Clone, Copy)]
pub struct Halted {
    pub(crate) next: *const Word,
    /// In the stack.
    pub(crate) registers: usize,
    /// At a visit, what the code before it has called.
    pub visit: Option<Callee>,
    /// How many of a fault's sites are machine code's. They stand in for the innermost frame.
    pub native_sites: usize,
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub site: SiteId,
    /// How many calls are active, this one included.
    pub depth: u64,
    word: *const Word,
    registers: usize,
}

/// One value of a witness.
#[derive(Clone, Copy)]
pub enum Witnessed {
    Register(*mut Slot),
    Constant(Slot),
}

/// It takes no room in the code, and only keeps registers from being reused.
#[derive(Clone)]
pub(crate) struct Witness(pub Vec<Argument>);

/// The values for the instructions that lie between two positions.
pub(crate) struct LinkedWitness {
    pub from: usize,
    pub to: usize,
    pub values: Vec<Argument>,
}

impl Operands for Witness {
    fn operands(&mut self, visit: &mut dyn FnMut(Operand)) {
        self.0.iter_mut().for_each(|argument| match argument {
            Argument::Register(register) => register.operands(visit),
            Argument::Constant(constant) => constant.operands(visit),
            Argument::Object(global) => global.operands(visit),
        });
    }
}

impl Instruction for Witness {
    fn words(&self) -> usize {
        0
    }

    fn diverges(&self) -> bool {
        false
    }

    fn duplicate(&self) -> Box<dyn Instruction> {
        Box::new(self.clone())
    }

    fn encode(&self, _: &mut Vec<Word>) {}
}

impl LinkedWitness {
    pub fn new(witness: &mut dyn Instruction, from: usize, to: usize) -> LinkedWitness {
        use crate::code::operands::{Constant, Global, Register};
        let mut values = Vec::new();
        for_each_operand(witness, |operand| match operand {
            Operand::Read(register) => values.push(Argument::Register(Register(*register))),
            Operand::Constant(bits) => values.push(Argument::Constant(Constant(bits))),
            Operand::Global(global) => values.push(Argument::Object(Global(global))),
            _ => {}
        });
        LinkedWitness { from, to, values }
    }
}

impl Code {
    /// By site, whether a visit there halts even if none is due. Empty if the code has no visits.
    pub fn armed(&self) -> &[AtomicBool] {
        &self.handover.armed
    }
}

impl Vm {
    /// After a call that has stopped early.
    pub fn halted(&self) -> Option<Halted> {
        self.halted
    }

    /// Innermost first, without those that are at no site.
    ///
    /// # Safety
    /// The latest call was to this code, and has stopped early.
    pub unsafe fn frames<'a>(&'a self, code: &'a Code) -> impl Iterator<Item = Frame> + 'a {
        // SAFETY: the caller's promise. Each frame has a header before its registers.
        let header =
            |registers: usize| unsafe { &*self.stack[registers - HEADER_SLOTS..].as_ptr().cast::<FrameHeader>() };
        let innermost = self.halted.map(|it| (it.next.wrapping_sub(it.visit.is_some().into()), it.registers));
        let frames = std::iter::successors(innermost, move |&(_, registers)| {
            let FrameHeader { return_to, link, .. } = *header(registers);
            (return_to != code.finish()).then(|| (return_to.wrapping_sub(1), registers - link.distance as usize))
        });
        frames.skip(self.halted.map_or(0, |it| it.native_sites.min(1))).filter_map(move |(word, registers)| {
            Some(Frame { site: code.site_at(word)?, depth: header(registers).depth, word, registers })
        })
    }

    /// The values of the frame's witness, if it has one.
    pub fn witnessed(&mut self, code: &Code, runtime: &Runtime, frame: Frame) -> Option<Vec<Witnessed>> {
        let offset = code.offset_of(frame.word);
        let witness = code.witnesses.get(code.witnesses.partition_point(|witness| witness.to <= offset))?;
        let registers = self.stack.as_mut_ptr().wrapping_add(frame.registers);
        let value = |argument: &Argument| match *argument {
            Argument::Register(register) => Witnessed::Register(registers.wrapping_add(register.0 as usize)),
            Argument::Constant(constant) => Witnessed::Constant(constant.0),
            Argument::Object(global) => Witnessed::Constant(runtime.globals()[global.0 as usize]),
        };
        (witness.from <= offset).then(|| witness.values.iter().map(value).collect())
    }

    /// Calls a function without parameters, and passes its visits by.
    ///
    /// # Safety
    /// As for [`Vm::call`].
    pub unsafe fn call_unvisited(
        &mut self,
        code: &Code,
        runtime: &mut Runtime,
        function: FunctionId,
    ) -> Result<(), Stopped> {
        // SAFETY: the caller's promise, and it is resumed only from a visit.
        unsafe {
            let mut outcome = self.call(code, runtime, function, &[]);
            while !cfg!(target_family = "wasm") && outcome.is_err() && self.halted.is_some_and(|it| it.visit.is_some())
            {
                outcome = self.resume(code, runtime);
            }
            outcome
        }
    }

    /// Goes on from a visit.
    ///
    /// # Safety
    /// The latest call was to this code with this runtime, and has halted at one.
    pub unsafe fn resume(&mut self, code: &Code, runtime: &mut Runtime) -> Result<(), Stopped> {
        let halted = self.halted.take().expect("it has halted");
        let mut context = Context::new(runtime, &mut self.scratch, &mut self.stack, code.largest_frame, &code.handover);
        // SAFETY: the caller's promise.
        let outcome = unsafe { context.resume(halted, code.finish(), |word| code.site_at(word)) };
        outcome.inspect_err(|_| self.halted = context.halted())
    }
}
