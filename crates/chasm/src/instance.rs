//! A program that is running: its attributes, its heap, and the calls that a host can make.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use chasm_ir::FunctionId;
use chasm_runtime::{Host, Initial, Reason, Runtime, Settings, Stop};
use chasm_syntax::Span;
use chasm_syntax::tree::Lifetime;
use chasm_types::{Slot, SlotKind};
use chasm_vm::Vm;

use crate::{Color, Program, render};

pub struct Instance {
    program: Program,
    runtime: Runtime,
    vm: Vm,
    frame_initialisers: Vec<FunctionId>,
    /// How many initialisers have run. Compiled code takes it for granted that attributes have their values.
    initialised: usize,
}

/// Why a program stopped early.
#[derive(Debug)]
pub struct Stopped {
    pub reason: Reason,
    /// For a fault: the message with its source line and call stack, plain and in colour.
    rendered: [String; 2],
}

impl Stopped {
    pub fn render(&self, color: Color) -> &str {
        &self.rendered[color as usize]
    }
}

impl Instance {
    /// Runs nothing yet.
    pub fn new(program: Program, settings: Settings) -> Result<Instance, Stopped> {
        let attributes = program
            .ir
            .globals
            .iter()
            .map(|&kind| if kind == SlotKind::Reference { Initial::String(b"") } else { Initial::Zero });
        let globals = attributes.chain(program.ir.strings.iter().map(|bytes| Initial::String(bytes)));
        let runtime = Runtime::new(program.ir.types.clone(), &program.atom_sets, globals, settings);
        let runtime = runtime.map_err(|stop| program.stopped(stop, &[]))?;
        let frame_initialisers =
            program.initialisers.iter().filter(|entry| entry.1 == Lifetime::Frame).map(|entry| entry.0).collect();
        Ok(Instance { program, runtime, vm: Vm::default(), frame_initialisers, initialised: 0 })
    }

    /// The state that the host's builtins take, made on first use.
    pub fn host<State: Host + Default>(&mut self) -> &mut State {
        self.runtime.host.take_if(|host| host.find::<State>().is_none());
        let host = self.runtime.host.get_or_insert_with(|| Box::new(State::default()));
        host.find().expect("it has just been checked")
    }

    /// Set this from any thread to stop the script at its next loop turn or call.
    pub fn interrupt_flag(&self) -> Arc<AtomicBool> {
        self.runtime.interrupt.clone()
    }

    /// Runs the initialisers, and then `main` or the top-level statements.
    pub fn start(&mut self) -> Result<(), Stopped> {
        self.hook(self.program.hooks.start, 0).and_then(|()| self.flush())
    }

    pub fn init(&mut self) -> Result<(), Stopped> {
        self.hook(self.program.hooks.on_init, 0).and_then(|()| self.flush())
    }

    /// Initialises the frame attributes again, and runs `on_tick`.
    pub fn tick(&mut self, dt: f64) -> Result<(), Stopped> {
        (0..self.frame_initialisers.len()).try_for_each(|index| self.hook(Some(self.frame_initialisers[index]), 0))?;
        self.hook(self.program.hooks.on_tick, dt.to_bits())
    }

    /// Runs `on_draw`, which ends the frame.
    pub fn draw(&mut self) -> Result<(), Stopped> {
        self.hook(self.program.hooks.on_draw, 0).and_then(|()| self.flush())
    }

    pub fn unload(&mut self) -> Result<(), Stopped> {
        self.hook(self.program.hooks.on_unload, 0).and_then(|()| self.flush())
    }

    /// With [`Settings::debug_heap`], how many blocks are still held once the attributes are gone. Unless the program
    /// has stopped early or made a cycle, any is a bug in the runtime.
    pub fn count_leaks(self) -> usize {
        let kinds = &self.program.ir.globals;
        let references = (0..self.runtime.globals.len())
            .filter(|&index| kinds.get(index).is_none_or(|&kind| kind == SlotKind::Reference));
        // SAFETY: those are the attributes that hold references, and the strings.
        unsafe { self.runtime.count_leaks(references) }
    }

    fn flush(&mut self) -> Result<(), Stopped> {
        self.runtime.flush().map_err(|stop| self.program.stopped(stop, &[]))
    }

    fn hook(&mut self, function: Option<FunctionId>, argument: Slot) -> Result<(), Stopped> {
        while let Some(&(initialiser, _)) = self.program.initialisers.get(self.initialised) {
            self.call(initialiser, 0)?;
            self.initialised += 1;
        }
        function.map_or(Ok(()), |function| self.call(function, argument))
    }

    fn call(&mut self, function: FunctionId, argument: Slot) -> Result<(), Stopped> {
        // SAFETY: the runtime is this program's. An entry point takes nothing or a float, and every frame has a
        // register for that. `hook` runs the initialisers first and in order.
        let outcome = unsafe { self.vm.call(&self.program.code, &mut self.runtime, function, &[argument]) };
        outcome.map_err(|chasm_vm::Stopped { stop, sites }| {
            // What was printed comes before the fault's message. If that fails too, the first reason matters more.
            let flushed = self.runtime.flush();
            let stop = if matches!(*stop.0, Reason::Exit(0)) { flushed.err().unwrap_or(stop) } else { stop };
            self.program.stopped(stop, &sites)
        })?;
        let kinds = &self.program.ir.functions[function.index()].results;
        for (&result, _) in
            self.vm.results(kinds.len()).iter().zip(kinds).filter(|(_, kind)| **kind == SlotKind::Reference)
        {
            // SAFETY: the function has handed this reference over, and nobody wants a hook's result.
            unsafe { self.runtime.heap.release(result) };
        }
        Ok(())
    }
}

impl Program {
    fn stopped(&self, stop: Stop, sites: &[chasm_ir::SiteId]) -> Stopped {
        let rendered = match &*stop.0 {
            Reason::Fault(message) => {
                let frames = sites.iter().flat_map(|&site| self.ir.frames(site));
                let frames: Vec<(&str, Span)> = frames.map(|(name, span)| (name.as_str(), span)).collect();
                [Color::Never, Color::Always].map(|color| render::fault(message, &frames, &self.report.sources, color))
            }
            Reason::Exit(_) | Reason::Interrupted => Default::default(),
        };
        Stopped { reason: *stop.0, rendered }
    }
}
