//! Moving an instance's state to a new heap: for a new version of its program, or to shed what faults have left behind.
//!
//! The old heap is not touched until the new one is complete, so a failure changes nothing.

use std::rc::Rc;

use ahash::AHashMap;
use chasm_check::typed::Attribute;
use chasm_runtime::snapshot::{Restoration, Snapshot};
use chasm_runtime::{Runtime, Stop};
use chasm_types::{Slot, Type};

use crate::{Color, Error, Exposure, Instance, Lifetime, Options, Program, Report, Sources, Stopped};

/// After a fault, the heap is copied once it has grown by this and by an eighth, so that many faults stay cheap.
const TOLERATED_BYTES: usize = 256 << 10;

/// Which attributes keep their values across a reload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    Persistent,
    /// Also the script attributes whose initialisers read as before; and `on_init` does not run again.
    State,
}

/// What a person should know about code that was taken on.
#[derive(Debug)]
pub struct Remarks {
    pub warnings: Report,
    /// A sentence on each kind of value that could not be kept.
    pub losses: Vec<String>,
}

impl Remarks {
    /// Whole lines; empty if there is nothing to say.
    pub fn render(&self, color: Color) -> String {
        self.warnings.render(color) + &self.losses.iter().map(|loss| format!("Note: {loss}\n")).collect::<String>()
    }
}

/// The values that go on to a new instance.
pub(crate) struct Heritage {
    snapshot: Snapshot,
    /// For each attribute of the new program, its value in the snapshot.
    values: Vec<Option<usize>>,
    losses: Vec<String>,
}

impl Instance {
    /// Replaces the program with a new version, whose kept attributes take their old values, matched by name.
    /// Then `on_reload_migrate` runs, or else whichever of the top-level statements and `on_init` ran before.
    ///
    /// If the source has errors or any of that stops early, the old program goes on as it was.
    pub fn reload(&mut self, sources: Sources, keep: Keep) -> Result<Remarks, Error> {
        let needed = if keep == Keep::State { Exposure::Everything } else { Exposure::Reload };
        let options = Options { exposure: self.program.options.exposure.max(needed), ..self.program.options.clone() };
        let program = Rc::new(crate::compile(sources, &options)?);
        let kept = self.kept_by_name(&program, keep);
        Ok(self.hand_over(program, &kept, |next, heritage| next.resume(heritage, keep))?)
    }

    /// Each attribute that a reload keeps, with its place in the new program.
    pub(crate) fn kept_by_name(&self, program: &Program, keep: Keep) -> Vec<(usize, usize)> {
        let key = |attribute: &Attribute| (attribute.name.clone(), attribute.is_standard);
        let ready = self.program.attributes.iter().enumerate().filter(|&(index, _)| self.ready[index]);
        let old: AHashMap<_, usize> = ready.map(|(index, attribute)| (key(attribute), index)).collect();
        let declared = program
            .attributes
            .iter()
            .enumerate()
            .filter(|(_, new)| new.inherited.is_none() && new.initialiser.is_some());
        let pairs = declared.filter_map(|(index, new)| Some((*old.get(&key(new))?, index)));
        let is_kept = |&(old, new): &(usize, usize)| {
            let (old, new) = (&self.program.attributes[old], &program.attributes[new]);
            let is_unchanged =
                || self.program.report.sources.text(old.first_value) == program.report.sources.text(new.first_value);
            new.lifetime == Lifetime::Persistent
                || (new.lifetime == Lifetime::Script && keep == Keep::State && is_unchanged())
        };
        pairs.filter(is_kept).collect()
    }

    /// Goes on with a program in a new heap, if its initialisers and `then` succeed. `kept` is as for [`Instance::link`],
    /// but the types may differ.
    pub(crate) fn hand_over(
        &mut self,
        program: Rc<Program>,
        kept: &[(usize, usize)],
        then: impl FnOnce(&mut Instance, &mut Heritage) -> Result<(), Stopped>,
    ) -> Result<Remarks, Stopped> {
        let warnings = program.report.clone();
        let losses = self.succeed(program, kept, |next, heritage| {
            if !next.inherit(heritage, true)? {
                // A default was needed before the attributes that it uses had their values.
                next.inherit(heritage, false)?;
            }
            next.is_prepared = true;
            then(next, heritage)
        });
        Ok(Remarks { warnings, losses: losses? })
    }

    fn succeed(
        &mut self,
        program: Rc<Program>,
        kept: &[(usize, usize)],
        fill: impl FnOnce(&mut Instance, &mut Heritage) -> Result<(), Stopped>,
    ) -> Result<Vec<String>, Stopped> {
        let value = |&(old, _): &(usize, usize)| {
            (self.program.attributes[old].ty, &self.runtime.globals()[self.program.slots(old)])
        };
        // SAFETY: kept attributes are ready.
        let snapshot = unsafe { Snapshot::take(self.runtime.types(), kept.iter().map(value)) };
        let mut heritage = Heritage { snapshot, values: vec![None; program.attributes.len()], losses: Vec::new() };
        kept.iter().enumerate().for_each(|(value, &(_, new))| heritage.values[new] = Some(value));

        // SAFETY: a running program would have borrowed the instance.
        let runtime = unsafe { self.runtime.successor() };
        let mut next = Instance::unlinked(program.clone(), runtime, self.machine.watchdog.clone());
        next.has_started = self.has_started;
        if let Err(stopped) = next.link(program, &[]).and_then(|()| fill(&mut next, &mut heritage)) {
            self.runtime.swap_surroundings(&mut next.runtime);
            return Err(stopped);
        }
        next.clean_bytes = next.runtime.heap.used_bytes();
        *self = next;
        Ok(heritage.losses)
    }

    /// A fault abandons the references that its calls held, so those objects would never be freed.
    pub(crate) fn shed_what_faults_left(&mut self) {
        if std::mem::take(&mut self.machine.has_faulted)
            && self.runtime.heap.used_bytes() > self.clean_bytes + self.clean_bytes / 8 + TOLERATED_BYTES
        {
            let kept: Vec<_> =
                (0..self.ready.len()).filter(|&index| self.ready[index]).map(|index| (index, index)).collect();
            // If there is no room for a copy, the old heap serves on.
            _ = self.succeed(self.program.clone(), &kept, |next, heritage| next.inherit(heritage, false).map(drop));
        }
    }

    /// Gives the kept attributes their values, in order, and if asked the others theirs. Says whether every default
    /// that was needed could be had.
    fn inherit(&mut self, heritage: &mut Heritage, initialises: bool) -> Result<bool, Stopped> {
        let (program, mut restoration) = (self.program.clone(), Restoration::new(&heritage.snapshot));
        let mut had_defaults = true;
        for (index, attribute) in program.attributes.iter().enumerate() {
            if let Some(value) = heritage.values[index] {
                let fits = heritage.snapshot.fits(&heritage.snapshot.values[value], attribute.ty, self.runtime.types());
                if !fits {
                    let (name, ty) = (&attribute.name, self.runtime.types().name(attribute.ty));
                    heritage
                        .losses
                        .push(format!("`{name}` is initialised afresh, since its old value does not fit `{ty}`"));
                    heritage.values[index] = None;
                }
                // Without an initialiser, a zero has to do.
                if fits || attribute.inherited.is_some() {
                    let available = if initialises { index } else { usize::MAX };
                    let slots = self.restore(
                        &mut restoration,
                        heritage.values[index],
                        attribute.ty,
                        available,
                        &mut had_defaults,
                    )?;
                    // SAFETY: those are a new value of the attribute's type.
                    unsafe { self.replace(index, &slots) };
                }
            }
            if initialises {
                self.initialise(index)?;
            }
        }
        // SAFETY: it has only been used with this runtime.
        let notes = unsafe { restoration.finish(&mut self.runtime) };
        heritage.losses.extend(notes.filter(|_| initialises));
        Ok(had_defaults)
    }

    /// The first `available` attributes have their values.
    fn restore(
        &mut self,
        restoration: &mut Restoration,
        value: Option<usize>,
        ty: Type,
        available: usize,
        had_defaults: &mut bool,
    ) -> Result<Vec<Slot>, Stopped> {
        let (Instance { program, runtime, machine, .. }, mut stopped) = (self, None);
        let mut defaults = |runtime: &mut Runtime, owner, position, slots: &mut Vec<Slot>| {
            let Some(default) = program.defaults.get(&(owner, position)) else { return Ok(false) };
            if default.attributes_needed > available {
                *had_defaults = false;
                return Ok(false);
            }
            // SAFETY: it takes nothing, and the attributes that it uses are ready.
            stopped = unsafe { machine.run(program, runtime, default.function, &[]) }.err();
            if stopped.is_some() {
                return Err(Stop::interrupted());
            }
            slots.extend(machine.vm.results(program.ir.functions[default.function.index()].results.len()));
            Ok(true)
        };
        // SAFETY: the caller keeps to one runtime, and a default has its field's type.
        let restored = unsafe { restoration.restore(value, ty, runtime, &mut defaults) };
        restored.map_err(|stop| stopped.unwrap_or_else(|| program.stopped(stop, &[])))
    }

    /// # Safety
    /// The slots are a value of the attribute's type, whose counts it takes over. Unless the program is new, the
    /// attribute is exposed.
    pub(crate) unsafe fn replace(&mut self, attribute: usize, slots: &[Slot]) {
        // SAFETY: the caller's promise.
        let place = &mut unsafe { self.runtime.globals_mut() }[self.program.slots(attribute)];
        let old = place.to_vec();
        place.copy_from_slice(slots);
        self.ready[attribute] = true;
        // SAFETY: the attribute held those counts.
        unsafe { self.runtime.release(self.program.attributes[attribute].ty, &old) };
    }

    /// What runs after a reload.
    pub(crate) fn resume(&mut self, heritage: &mut Heritage, keep: Keep) -> Result<(), Stopped> {
        let (hooks, [has_started, has_initialised]) = (self.program.hooks, self.has_started);
        if hooks.on_reload.is_some() || keep == Keep::State {
            return self.hook(hooks.on_reload, 0).and_then(|()| self.flush());
        }
        let has_top_level = !hooks.has_main || self.program.continuation.progress.is_some();
        let again = [hooks.start.filter(|_| has_started && has_top_level), hooks.on_init.filter(|_| has_initialised)];
        if again == [None; 2] {
            return self.flush();
        }
        // The hooks work on copies. The values themselves wait here, since initialisers may have shared them.
        let program = self.program.clone();
        let kept = (0..heritage.values.len()).filter(|&index| heritage.values[index].is_some());
        let kept = kept.filter(|&index| !program.attributes[index].is_variable());
        let waiting: Vec<_> =
            kept.map(|index| (index, self.runtime.globals()[program.slots(index)].to_vec())).collect();
        // SAFETY: each is its attribute's value, and gets a count of its own that goes back to the attribute.
        unsafe {
            waiting.iter().for_each(|(index, slots)| self.runtime.retain(program.attributes[*index].ty, slots));
            self.inherit(heritage, false)?;
            again.into_iter().try_for_each(|hook| self.hook(hook, 0))?;
            waiting.iter().for_each(|(index, slots)| self.replace(*index, slots));
        }
        self.flush()
    }
}
