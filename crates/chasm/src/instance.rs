//! A program that is running: its attributes, its heap, and the hooks that a host calls.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use chasm_ir::{Constant, FunctionId, Object};
use chasm_runtime::heap::{Heap, retain};
use chasm_runtime::{Host, Linkage, NewString, Reason, Runtime, Settings, Stop};
use chasm_types::{Slot, SlotKind};
use chasm_vm::Vm;

use crate::inspect::{Phase, see_through};
use crate::watchdog::Watchdog;
use crate::{Lifetime, Program, Stopped};

pub struct Instance {
    pub(crate) program: Rc<Program>,
    pub(crate) runtime: Runtime,
    pub(crate) machine: Machine,
    /// Which attributes have values. Compiled code takes it for granted that those it uses do. The others hold 0 or "".
    pub(crate) ready: Vec<bool>,
    /// Whether every initialiser has run, and nothing has stopped early since that was last looked into.
    pub(crate) is_prepared: bool,
    /// Which of `start` and `init` have been called, for a reload to do the same.
    pub(crate) has_started: [bool; 2],
    /// The heap's size when it was last known to hold nothing that a fault had left behind.
    pub(crate) clean_bytes: usize,
    /// Differs for each instance, and changes with its program.
    pub(crate) epoch: u64,
    frame_initialisers: Vec<FunctionId>,
}

/// What makes a call.
pub(crate) struct Machine {
    pub vm: Vm,
    pub watchdog: Option<Rc<Watchdog>>,
    /// Whether a call has stopped early since the heap was last looked into.
    pub has_faulted: bool,
    /// What an inspector keeps with the heap.
    pub inspected: Vec<Box<dyn std::any::Any>>,
}

static EPOCHS: AtomicU64 = AtomicU64::new(0);

impl Instance {
    /// Runs nothing yet: the initialisers run before whatever is asked for first. Instances can share a program.
    pub fn new(program: impl Into<Rc<Program>>, settings: Settings) -> Result<Instance, Stopped> {
        let limit = settings.max_time;
        // SAFETY: the instance never lets go of it.
        let runtime = unsafe { Runtime::new(settings) };
        let watchdog = limit.map(|limit| Rc::new(Watchdog::new(limit, runtime.interrupt().clone())));
        let mut instance = Instance::unlinked(program.into(), runtime, watchdog);
        instance.link(instance.program.clone(), &[])?;
        Ok(instance)
    }

    /// The state that the host's builtins take, made on first use. An instance has one of each type.
    pub fn host<State: Host + Default>(&mut self) -> &mut State {
        if self.runtime.host::<State>().is_none() {
            self.runtime.add_host(State::default());
        }
        self.runtime.host().expect("it has just been added")
    }

    /// The program that is running, which a reload replaces.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Set this from any thread to stop the script at its next loop turn or call. It is cleared when that happens.
    pub fn interrupt_flag(&self) -> Arc<AtomicBool> {
        self.runtime.interrupt().clone()
    }

    /// Runs `main` or the top-level statements.
    pub fn start(&mut self) -> Result<(), Stopped> {
        self.has_started[0] = true;
        self.hook(self.program.hooks.start, 0).and_then(|()| self.flush())
    }

    /// Runs `on_init`.
    pub fn init(&mut self) -> Result<(), Stopped> {
        self.has_started[1] = true;
        self.hook(self.program.hooks.on_init, 0).and_then(|()| self.flush())
    }

    /// Initialises the frame attributes again, and runs `on_tick`.
    pub fn tick(&mut self, dt: f64) -> Result<(), Stopped> {
        self.program.note(Phase::FrameBegins);
        (0..self.frame_initialisers.len()).try_for_each(|index| self.hook(Some(self.frame_initialisers[index]), 0))?;
        self.hook(self.program.hooks.on_tick, dt.to_bits())
    }

    /// Runs `on_draw`, which ends the frame.
    pub fn draw(&mut self) -> Result<(), Stopped> {
        self.program.note(Phase::DrawBegins);
        self.hook(self.program.hooks.on_draw, 0).and_then(|()| self.flush())?;
        self.program.note(Phase::FrameEnds);
        self.runtime.count_host_memory().map_err(|stop| self.program.stopped(stop, &[]))
    }

    /// Runs `on_unload`.
    pub fn unload(&mut self) -> Result<(), Stopped> {
        self.hook(self.program.hooks.on_unload, 0).and_then(|()| self.flush())
    }

    /// Sends what the script has printed on its way. The hooks that end a frame or a run do so themselves.
    pub fn flush(&mut self) -> Result<(), Stopped> {
        self.runtime.flush().map_err(|stop| self.program.stopped(stop, &[]))
    }

    /// The bytes of heap that the attributes of each lifetime keep alive, longest first. What several reach counts
    /// for the longest.
    pub fn memory(&self) -> [(Lifetime, usize); 3] {
        let lifetimes = [Lifetime::Persistent, Lifetime::Script, Lifetime::Frame];
        let references = lifetimes.map(|lifetime| {
            let attributes = self.program.attributes.iter().enumerate().filter(|(_, one)| one.lifetime == lifetime);
            let slots = attributes.flat_map(|(index, _)| self.program.slots(index));
            slots.filter(|&slot| is_reference(&self.program, slot)).map(|slot| self.runtime.globals()[slot]).collect()
        });
        // SAFETY: the globals hold those.
        let bytes = unsafe { self.runtime.measure(references) };
        std::array::from_fn(|index| (lifetimes[index], bytes[index]))
    }

    /// With [`Settings::debug_heap`], how many blocks are still held once the attributes are gone. Unless the program
    /// has stopped early, any is a bug in the runtime.
    pub fn count_leaks(mut self) -> usize {
        // SAFETY: nothing reads them again.
        unsafe {
            self.runtime.let_go_of_all_held();
            let globals = std::mem::take(self.runtime.globals_mut());
            release_globals(&mut self.runtime, &self.program, &globals);
        }
        self.runtime.heap.collect_all();
        self.runtime.heap.live_blocks()
    }

    /// Nothing but [`Instance::link`] may be done with it.
    pub(crate) fn unlinked(program: Rc<Program>, runtime: Runtime, watchdog: Option<Rc<Watchdog>>) -> Instance {
        let (ready, frame_initialisers, has_started) = Default::default();
        let machine = Machine { vm: Vm::default(), watchdog, has_faulted: false, inspected: Vec::new() };
        Instance {
            program,
            runtime,
            machine,
            ready,
            is_prepared: false,
            has_started,
            clean_bytes: 0,
            epoch: 0,
            frame_initialisers,
        }
    }

    /// Goes on in the same heap with a program whose types extend the runtime's. Each pair is an attribute of the
    /// present program, and the one of the same type in the next that takes its value. A failure changes nothing.
    pub(crate) fn link(&mut self, program: Rc<Program>, kept: &[(usize, usize)]) -> Result<(), Stopped> {
        let ir = &program.ir;
        let mut globals = first_globals(ir, &mut self.runtime.heap).map_err(|stop| program.stopped(stop, &[]))?;
        let mut old = self.runtime.globals().to_vec();
        self.ready = vec![false; program.attributes.len()];
        for &(from, to) in kept {
            old[self.program.slots(from)].swap_with_slice(&mut globals[program.slots(to)]);
            self.ready[to] = true;
        }
        let linkage = Linkage {
            types: ir.types.clone(),
            atom_sets: &program.atom_sets,
            host_functions: &program.options.functions,
        };
        // SAFETY: what is left of the old globals is not read again, and the new ones are the program's.
        unsafe {
            *self.runtime.globals_mut() = globals.into();
            release_globals(&mut self.runtime, &self.program, &old);
            self.runtime.link(linkage, |globals| references(&program, globals).collect());
        }
        let each_frame = program.attributes.iter().filter(|attribute| attribute.lifetime == Lifetime::Frame);
        self.frame_initialisers = each_frame.filter_map(|attribute| attribute.initialiser).collect();
        (self.program, self.is_prepared, self.epoch) = (program, false, EPOCHS.fetch_add(1, Ordering::Relaxed) + 1);
        Ok(())
    }

    /// What has to be done before any of the program but an initialiser runs.
    #[inline]
    pub(crate) fn prepare(&mut self) -> Result<(), Stopped> {
        if self.is_prepared { Ok(()) } else { self.prepare_now() }
    }

    #[cold]
    fn prepare_now(&mut self) -> Result<(), Stopped> {
        self.shed_what_faults_left();
        (0..self.ready.len()).try_for_each(|attribute| self.initialise(attribute))?;
        self.is_prepared = true;
        Ok(())
    }

    /// Every attribute before this one that has an initialiser must be ready.
    pub(crate) fn initialise(&mut self, attribute: usize) -> Result<(), Stopped> {
        if let (false, Some(initialiser)) = (self.ready[attribute], self.program.attributes[attribute].initialiser) {
            // SAFETY: it takes nothing, and uses only earlier attributes.
            unsafe { self.run_noted(initialiser, &[])? };
            self.ready[attribute] = true;
        }
        Ok(())
    }

    pub(crate) fn hook(&mut self, function: Option<FunctionId>, argument: Slot) -> Result<(), Stopped> {
        self.prepare()?;
        let Some(function) = function else { return Ok(()) };
        // SAFETY: a hook takes nothing or a float, and every frame has a register for that. Nobody wants its result.
        unsafe {
            self.run_noted(function, &[argument])?;
            let kinds = &self.program.ir.functions[function.index()].results;
            let results = self.machine.vm.results(kinds.len()).iter().zip(kinds);
            results
                .filter(|result| *result.1 == SlotKind::Reference)
                .for_each(|result| self.runtime.heap.release(*result.0));
        }
        Ok(())
    }

    /// # Safety
    /// As for [`Vm::call`].
    unsafe fn run_noted(&mut self, function: FunctionId, arguments: &[Slot]) -> Result<(), Stopped> {
        self.program.note(Phase::CallBegins);
        // SAFETY: the caller's promise.
        let outcome = unsafe { self.run(function, arguments) };
        self.program.note(Phase::CallEnds);
        outcome
    }

    /// # Safety
    /// As for [`Vm::call`].
    #[inline]
    pub(crate) unsafe fn run(&mut self, function: FunctionId, arguments: &[Slot]) -> Result<(), Stopped> {
        // SAFETY: the caller's promise, and the runtime is this program's.
        let outcome = unsafe { self.machine.run(&self.program, &mut self.runtime, &self.ready, function, arguments) };
        if let Err(stopped) = outcome {
            self.is_prepared = false;
            return Err(stopped);
        }
        // Made anew, since copying the whole result took a third of a short call.
        Ok(())
    }
}

impl Machine {
    /// # Safety
    /// As for [`Vm::call`]. `ready` says of no attribute that it has a value unless it does.
    #[inline]
    pub unsafe fn run(
        &mut self,
        program: &Program,
        runtime: &mut Runtime,
        ready: &[bool],
        function: FunctionId,
        arguments: &[Slot],
    ) -> Result<(), Stopped> {
        self.watchdog.iter().for_each(|watchdog| watchdog.begin());
        // SAFETY: the caller's promise.
        let outcome = unsafe { self.vm.call(&program.code, runtime, function, arguments) };
        let overtime = self.watchdog.as_ref().and_then(|watchdog| watchdog.end());
        // SAFETY: the call has halted.
        outcome.or_else(|stopped| unsafe { explain(stopped, overtime, self, program, runtime, ready) })
    }
}

/// A call that has only halted for its inspector may yet succeed.
///
/// # Safety
/// The runtime is the program's, and the machine's latest call was to that.
#[cold]
unsafe fn explain(
    stopped: chasm_vm::Stopped,
    overtime: Option<Stop>,
    machine: &mut Machine,
    program: &Program,
    runtime: &mut Runtime,
    ready: &[bool],
) -> Result<(), Stopped> {
    let outcome = match &program.options.inspector {
        // SAFETY: the caller's promise.
        Some(inspector) if program.ir.inspection.detail.is_any() => unsafe {
            see_through(&**inspector, stopped, (machine, program, runtime, ready))
        },
        _ => Err((stopped, Vec::new())),
    };
    let Err((stopped, locals)) = outcome else { return Ok(()) };
    machine.has_faulted = true;
    // What was printed comes before the fault's message. If that fails too, the first reason matters more.
    let flushed = runtime.flush();
    if *stopped.stop.0 == Reason::Interrupted {
        runtime.interrupt().store(false, Ordering::Relaxed);
    }
    // SAFETY: the caller's promise.
    let origins = unsafe { crate::tasks::abandon_running(&mut machine.vm, program, runtime) };
    Err(match *stopped.stop.0 {
        Reason::Exit(0) => program.stopped(flushed.err().unwrap_or(stopped.stop), &stopped.sites),
        // The checks for an interrupt have no place in the source.
        Reason::Interrupted => program.stopped(overtime.unwrap_or(stopped.stop), &[]),
        _ => program.stopped_in_tasks(stopped.stop, &stopped.sites, &origins, &locals),
    })
}

/// Blank attributes, and then the program's objects.
pub(crate) fn first_globals(ir: &chasm_ir::Program, heap: &mut Heap) -> Result<Vec<Slot>, Stop> {
    let mut globals = Vec::with_capacity(ir.globals.len() + ir.objects.len());
    for &kind in &ir.globals {
        globals.push(if kind == SlotKind::Reference { NewString::new(heap, b"")?.into_slot() } else { 0 });
    }
    for object in &ir.objects {
        globals.push(match object {
            Object::Text(bytes) => NewString::new(heap, bytes)?.into_slot(),
            Object::Table { ty, length, slots } => {
                let slots = slots.iter().map(|&slot| match slot {
                    Constant::Scalar(bits) => bits,
                    Constant::Object(index) => {
                        let part = globals[ir.globals.len() + index as usize];
                        // SAFETY: it has just been made.
                        unsafe { retain(part) };
                        part
                    }
                });
                // SAFETY: the optimiser took these from an array of this type.
                unsafe { heap.new_table(*ty, *length, slots)? }
            }
        });
    }
    Ok(globals)
}

/// The objects come after the attributes.
pub(crate) fn is_reference(program: &Program, global: usize) -> bool {
    program.ir.globals.get(global).is_none_or(|&kind| kind == SlotKind::Reference)
}

/// # Safety
/// They are laid out as this program's, or empty, and the caller gives up their counts.
pub(crate) unsafe fn release_globals(runtime: &mut Runtime, program: &Program, globals: &[Slot]) {
    // SAFETY: the caller's promise.
    references(program, globals).for_each(|object| unsafe { runtime.heap.release(object) });
}

pub(crate) fn references(program: &Program, globals: &[Slot]) -> impl Iterator<Item = Slot> {
    (0..globals.len()).filter(|&index| is_reference(program, index)).map(|index| globals[index])
}
