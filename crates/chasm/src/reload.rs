//! Moving an instance's state to a new heap: for a new version of its program, or to shed what faults have left behind.
//!
//! The old heap is not touched until the new one is complete, so a failure changes nothing.

mod moments;

use std::rc::Rc;

use ahash::AHashMap;
use chasm_check::typed::Attribute;
use chasm_runtime::snapshot::{Loss, Rehearsal, Restoration, Snapshot};
use chasm_runtime::{Held, Runtime, Stop};
use chasm_types::{Declared, Slot, Type};

use crate::instance::is_reference;
use crate::program::compile_after;
use crate::{Color, Error, Exposure, Instance, Lifetime, Options, Program, Report, Sources, Stopped};

pub use moments::Moment;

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
    /// The kept attributes that `on_init` or the top level gave a new host object, such as a tilemap, in vain.
    pub kept_maps: Vec<String>,
}

impl Remarks {
    pub fn of_warnings(warnings: Report) -> Remarks {
        Remarks { warnings, losses: Vec::new(), kept_maps: Vec::new() }
    }

    /// Whole lines; empty if there is nothing to say.
    pub fn render(&self, color: Color) -> String {
        self.warnings.render(color) + &self.losses.iter().map(|loss| format!("Note: {loss}\n")).collect::<String>()
    }
}

/// The values that go on to a new instance.
pub(crate) struct Heritage {
    snapshot: Rc<Snapshot>,
    /// For each attribute of the new program, its value in the snapshot.
    values: Vec<Option<usize>>,
    /// The function values that the host holds, which are the snapshot's first.
    held: Vec<(Held, Declared)>,
    losses: Vec<Loss>,
    kept_maps: Vec<String>,
}

impl Instance {
    /// Replaces the program with a new version, whose kept attributes take their old values, matched by name.
    /// Then `on_reload_migrate` runs, or else whichever of the top-level statements and `on_init` ran before.
    ///
    /// If the source has errors or any of that stops early, the old program goes on as it was.
    pub fn reload(&mut self, sources: Sources, keep: Keep) -> Result<Remarks, Error> {
        let needed = if keep == Keep::State { Exposure::Everything } else { Exposure::Reload };
        let options = Options { exposure: self.program.options.exposure.max(needed), ..self.program.options.clone() };
        let program = Rc::new(compile_after(sources, &options, None, Some(self.runtime.types()))?);
        self.refuse_emptied_files(&program)?;
        let kept = self.kept_by_name(&program, keep);
        Ok(self.hand_over(program, &kept, |next, heritage| next.resume(heritage, keep))?)
    }

    /// Many programs empty a file before they write it, and a reload at that moment would drop all that it declares.
    pub(crate) fn refuse_emptied_files(&self, program: &Program) -> Result<(), Error> {
        let (old, new) = (&self.program.report.sources, &program.report.sources);
        let had_text = |path| old.files().any(|file| file.path == path && !file.text.trim().is_empty());
        let mut empty = new.files().filter(|file| file.text.trim().is_empty()).map(|file| file.path);
        match empty.find(|&path| had_text(path) && new.paths().any(|read| read == path)) {
            Some(path) => Err(Error::Refused(format!(
                "{} is empty, so it is not reloaded; if that is meant, put a comment in it",
                path.display()
            ))),
            None => Ok(()),
        }
    }

    /// Each attribute that a reload keeps, with its place in the new program.
    pub(crate) fn kept_by_name(&self, program: &Program, keep: Keep) -> Vec<(usize, usize)> {
        let key = |attribute: &Attribute| (attribute.name.clone(), attribute.owner.clone());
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
        let (mut remarks, dropped) = (Remarks::of_warnings(program.report.clone()), self.dropped_attributes(kept));
        self.succeed(program, kept, |next, heritage| {
            next.inherit(heritage, true)?;
            heritage.losses.extend(dropped);
            remarks.losses = next.spare_saves(std::mem::take(&mut heritage.losses))?;
            next.is_prepared = true;
            then(next, heritage).map(|()| remarks.kept_maps.append(&mut heritage.kept_maps))
        })?;
        Ok(remarks)
    }

    fn dropped_attributes(&self, kept: &[(usize, usize)]) -> Vec<Loss> {
        let attributes = &self.program.attributes;
        let kept: ahash::AHashSet<_> = kept.iter().map(|&(old, _)| &attributes[old].name).collect();
        let is_dropped = |one: &&Attribute| {
            one.lifetime == Lifetime::Persistent && one.name.starts_with('@') && !kept.contains(&one.name)
        };
        let ready = attributes.iter().zip(&self.ready).filter_map(|(one, &is_ready)| is_ready.then_some(one));
        let loss = |one: &Attribute| Loss { sentence: format!("`{}` is no longer kept", one.name), is_removal: true };
        ready.filter(is_dropped).map(loss).collect()
    }

    /// Any value may have come from a save, which the next `save_value` would replace with what is left. So in a program
    /// that uses saves, those are copied, and removals are told of too.
    fn spare_saves(&mut self, losses: Vec<Loss>) -> Result<Vec<String>, Stopped> {
        let copies = if losses.is_empty() { Ok(Vec::new()) } else { self.runtime.copy_saves() };
        let copies = copies.map_err(|cause| self.program.stopped(Stop::fault(cause), &[]))?;
        let told = losses.into_iter().filter(|loss| !loss.is_removal || !copies.is_empty()).map(|loss| loss.sentence);
        Ok([told.collect(), copies].concat())
    }

    fn succeed(
        &mut self,
        program: Rc<Program>,
        kept: &[(usize, usize)],
        fill: impl FnOnce(&mut Instance, &mut Heritage) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        let value = |&(old, _): &(usize, usize)| {
            (self.program.attributes[old].ty, &self.runtime.globals()[self.program.slots(old)])
        };
        let held = self.runtime.all_held();
        let values = held.iter().filter_map(|(held, _)| self.runtime.held(held).ok()).chain(kept.iter().map(value));
        // SAFETY: kept attributes are ready.
        let snapshot = Rc::new(unsafe { Snapshot::take(self.runtime.types(), values) });
        let mut heritage = Heritage {
            snapshot,
            values: vec![None; program.attributes.len()],
            held,
            losses: Vec::new(),
            kept_maps: Vec::new(),
        };
        (heritage.held.len()..).zip(kept).for_each(|(value, &(_, new))| heritage.values[new] = Some(value));
        self.move_to_new_heap(program, |next| fill(next, &mut heritage))
    }

    fn move_to_new_heap(
        &mut self,
        program: Rc<Program>,
        fill: impl FnOnce(&mut Instance) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        // SAFETY: a running program would have borrowed the instance.
        let runtime = unsafe { self.runtime.successor() };
        let mut next = Instance::unlinked(program.clone(), runtime, self.machine.watchdog.clone());
        next.has_started = self.has_started;
        if let Err(stopped) = next.link(program, &[]).and_then(|()| fill(&mut next)) {
            // SAFETY: both are borrowed mutably, so nothing is running.
            unsafe { self.runtime.swap_surroundings(&mut next.runtime) };
            return Err(stopped);
        }
        next.clean_bytes = next.runtime.heap.used_bytes();
        *self = next;
        Ok(())
    }

    /// A fault abandons the references that its calls held, so those objects would never be freed.
    pub(crate) fn shed_what_faults_left(&mut self) {
        if std::mem::take(&mut self.machine.has_faulted)
            && self.runtime.heap.used_bytes() > self.clean_bytes + self.clean_bytes / 8 + TOLERATED_BYTES
        {
            let kept: Vec<_> =
                (0..self.ready.len()).filter(|&index| self.ready[index]).map(|index| (index, index)).collect();
            // If there is no room for a copy, the old heap serves on.
            _ = self.succeed(self.program.clone(), &kept, |next, heritage| next.inherit(heritage, false));
        }
    }

    /// Gives the kept attributes their values, in order, and if asked the others theirs.
    fn inherit(&mut self, heritage: &mut Heritage, initialises: bool) -> Result<(), Stopped> {
        let (program, mut restoration) = (self.program.clone(), Restoration::new(&heritage.snapshot));
        let (mut had_defaults, mut restored) = (true, Vec::new());
        for (index, attribute) in program.attributes.iter().enumerate() {
            if let Some(value) = heritage.values[index] {
                let fits = restoration.fits(value, attribute.ty, self.runtime.types());
                if !fits {
                    let (name, ty) = (&attribute.name, self.runtime.types().name(attribute.ty));
                    let sentence = match self.runtime.types().as_function(self.runtime.types().body(attribute.ty)) {
                        Some(_) => {
                            format!("`{name}` is initialised afresh, since no `{ty}` in the code matches its old value")
                        }
                        None => format!("`{name}` is initialised afresh, since its old value does not fit `{ty}`"),
                    };
                    heritage.losses.push(Loss { sentence, is_removal: false });
                    heritage.values[index] = None;
                }
                // Without an initialiser, a zero has to do.
                if fits || attribute.inherited.is_some() {
                    let available = if initialises { index } else { usize::MAX };
                    had_defaults &=
                        self.restore_attribute(&mut restoration, heritage.values[index], index, available)?;
                    restored.push(index);
                }
            }
            if initialises {
                self.initialise(index)?;
            }
        }
        if !had_defaults {
            // A default was needed before the attributes that it uses had their values.
            restoration.start_over();
            for index in restored {
                self.restore_attribute(&mut restoration, heritage.values[index], index, usize::MAX)?;
            }
        }
        let functions = self.runtime.types().all().filter(|&ty| self.runtime.types().as_function(ty).is_some());
        let functions: Vec<Type> = functions.collect();
        for (value, (held, declared)) in heritage.held.iter().enumerate() {
            let is_it =
                |&ty: &Type| restoration.fits(value, ty, self.runtime.types()) && self.runtime.adopt(*declared, ty);
            let Some(ty) = functions.iter().copied().find(is_it) else {
                let sentence = format!("a `{declared}` that the host holds has no match in the code");
                restoration.note(sentence, false);
                continue;
            };
            let (slots, _) = self.restore(&mut restoration, Some(value), ty, usize::MAX)?;
            // SAFETY: those are a new value of that type, which has adopted the token's.
            unsafe { self.runtime.hold_again(held, ty, &slots) };
        }
        // SAFETY: it has only been used with this runtime.
        heritage.losses.extend(unsafe { restoration.finish(&mut self.runtime) });
        Ok(())
    }

    /// Gives an attribute its value, while the first `available` have theirs. Says whether every default that was needed
    /// could be had.
    fn restore_attribute(
        &mut self,
        restoration: &mut Restoration,
        value: Option<usize>,
        attribute: usize,
        available: usize,
    ) -> Result<bool, Stopped> {
        let (slots, had_defaults) =
            self.restore(restoration, value, self.program.attributes[attribute].ty, available)?;
        // SAFETY: those are a new value of the attribute's type.
        unsafe { self.replace(attribute, &slots) };
        Ok(had_defaults)
    }

    fn restore(
        &mut self,
        restoration: &mut Restoration,
        value: Option<usize>,
        ty: Type,
        available: usize,
    ) -> Result<(Vec<Slot>, bool), Stopped> {
        let (Instance { program, runtime, machine, .. }, mut stopped, mut had_defaults) = (&mut *self, None, true);
        let mut defaults = |runtime: &mut Runtime, owner, position, slots: &mut Vec<Slot>| {
            let Some(default) = program.defaults.get(&(owner, position)) else { return Ok(false) };
            if default.attributes_needed > available {
                had_defaults = false;
                return Ok(false);
            }
            // SAFETY: it takes nothing, and the attributes that it uses are ready.
            stopped = unsafe { machine.run(program, runtime, &[], default.function, &[]) }.err();
            if stopped.is_some() {
                return Err(Stop::interrupted());
            }
            slots.extend(machine.vm.results(program.ir.functions[default.function.index()].results.len()));
            Ok(true)
        };
        // SAFETY: the caller keeps to one runtime, and a default has its field's type.
        let restored = unsafe { restoration.restore(value, ty, runtime, &mut defaults) };
        let slots = restored.map_err(|stop| stopped.unwrap_or_else(|| program.stopped(stop, &[])))?;
        Ok((slots, had_defaults))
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
        // The hooks work on copies. The values themselves wait here.
        let program = self.program.clone();
        let kept = (0..heritage.values.len()).filter(|&index| heritage.values[index].is_some());
        let kept = kept.filter(|&index| !program.attributes[index].is_variable());
        let waiting: Vec<_> =
            kept.map(|index| (index, self.runtime.globals()[program.slots(index)].to_vec())).collect();
        let is_reference = |&global: &usize| is_reference(&program, global);
        let globals = (0..self.runtime.globals().len()).filter(is_reference).collect();
        let kept: Vec<_> = waiting.iter().flat_map(|&(index, _)| program.slots(index)).filter(is_reference).collect();
        // SAFETY: each is its attribute's value, and gets a count of its own that goes back to the attribute. Kept
        // attributes are exposed.
        unsafe {
            waiting.iter().for_each(|(index, slots)| self.runtime.retain(program.attributes[*index].ty, slots));
            let rehearsal =
                Rehearsal::begin(&mut self.runtime, globals, &kept).map_err(|stop| program.stopped(stop, &[]))?;
            again.into_iter().try_for_each(|hook| self.hook(hook, 0))?;
            for &(index, _) in &waiting {
                let references = program.slots(index).filter(is_reference).map(|global| self.runtime.globals()[global]);
                if rehearsal.reaches_new_object(&self.runtime, references) {
                    heritage.kept_maps.push(program.attributes[index].name.to_string());
                }
            }
            rehearsal.end(&mut self.runtime);
            waiting.iter().for_each(|(index, slots)| self.replace(*index, slots));
        }
        self.flush()
    }
}
