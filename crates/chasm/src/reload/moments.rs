//! An instance as it once was, for going back in time, and from there on to newer code.

use std::rc::Rc;
use std::sync::atomic::Ordering;

use ahash::AHashMap;
use chasm_check::typed::Attribute;
use chasm_runtime::snapshot::{Restoration, Snapshot};

use super::Heritage;
use crate::program::compile_after;
use crate::{Error, Exposure, Instance, Lifetime, Options, Program, Remarks, Stopped};

/// Roughly what a program holds for each of its instructions: trees, IR, bytecode and machine code.
const BYTES_FOR_EACH_INSTRUCTION: usize = 300;

/// An instance's program, attributes and random numbers. It has nothing of the host's state or [callbacks](crate::Callback).
pub struct Moment {
    program: Rc<Program>,
    snapshot: Rc<Snapshot>,
    /// For each attribute that is ready, its value in the snapshot.
    values: Vec<Option<usize>>,
    random: u64,
}

impl Moment {
    /// Roughly what it takes, without its program.
    pub fn bytes(&self) -> usize {
        self.snapshot.bytes() + size_of_val(&self.values[..])
    }

    pub fn program_bytes(&self) -> usize {
        let instructions: usize = self.program.ir.functions.iter().map(|function| function.size()).sum();
        (instructions + self.values.len() + self.program.report.sources.len()) * BYTES_FOR_EACH_INSTRUCTION
    }

    pub fn has_program(&self, program: &Program) -> bool {
        std::ptr::eq(&*self.program, program)
    }

    /// Stops making machine code for its program, which another has replaced.
    pub fn retire_program(&self) {
        self.program.code.handover.is_retired.store(true, Ordering::Relaxed);
    }

    fn heritage(&self, values: Vec<Option<usize>>) -> Heritage {
        Heritage {
            snapshot: self.snapshot.clone(),
            values,
            held: Vec::new(),
            losses: Vec::new(),
            kept_maps: Vec::new(),
        }
    }

    /// For each attribute of another program, the one here that has its name and a value.
    fn namesakes(&self, program: &Program) -> Vec<Option<usize>> {
        if self.has_program(program) {
            return self.values.iter().enumerate().map(|(index, value)| value.and(Some(index))).collect();
        }
        let key = |attribute: &Attribute| (attribute.name.clone(), attribute.owner.clone());
        let ready = self.program.attributes.iter().enumerate().filter(|&(index, _)| self.values[index].is_some());
        let mut own: AHashMap<_, usize> = ready.map(|(index, attribute)| (key(attribute), index)).collect();
        // In a session, a later one hides an earlier.
        let mut namesakes: Vec<_> = program.attributes.iter().rev().map(|one| own.remove(&key(one))).collect();
        namesakes.reverse();
        namesakes
    }
}

impl Instance {
    /// What has been taken from the system for the script, and counts against its limit.
    pub fn used_bytes(&self) -> usize {
        self.runtime.heap.used_bytes()
    }

    pub fn remember(&self) -> Moment {
        let (mut values, mut taken) = (vec![None; self.ready.len()], Vec::new());
        for index in (0..self.ready.len()).filter(|&index| self.ready[index]) {
            values[index] = Some(taken.len());
            taken.push((self.program.attributes[index].ty, &self.runtime.globals()[self.program.slots(index)]));
        }
        // SAFETY: those attributes are ready.
        let snapshot = Rc::new(unsafe { Snapshot::take(self.runtime.types(), taken) });
        Moment { program: self.program.clone(), snapshot, values, random: self.runtime.random_state() }
    }

    /// Goes back to a moment, and to the program of that time. It fails only for lack of memory, which changes nothing.
    pub fn recall(&mut self, moment: &Moment) -> Result<(), Stopped> {
        let mut heritage = moment.heritage(moment.values.clone());
        self.move_to_new_heap(moment.program.clone(), |next| next.inherit(&mut heritage, false))?;
        self.runtime.seed_random(moment.random);
        Ok(())
    }

    /// After [`Instance::recall`], takes on the code of a later moment, as a reload with [`Keep::State`](crate::Keep::State)
    /// would. After an error the instance is at that later moment.
    pub fn catch_up(&mut self, present: &Moment) -> Result<Remarks, Error> {
        let mut program = present.program.clone();
        // The optimiser may have relied on the values that initialisers give.
        if program.options.exposure < Exposure::Everything {
            let options = Options { exposure: Exposure::Everything, ..program.options.clone() };
            program =
                Rc::new(compile_after(program.report.sources.clone(), &options, None, Some(self.runtime.types()))?);
        }
        self.catch_up_in(&[program], true, present)
    }

    /// The same for a session, by way of these programs.
    pub(crate) fn catch_up_through(&mut self, mut way: Vec<Rc<Program>>, present: &Moment) -> Result<Remarks, Error> {
        let has_new_code = !way.is_empty();
        way.extend(way.last().is_none_or(|last| !present.has_program(last)).then(|| present.program.clone()));
        self.catch_up_in(&way, has_new_code, present)
    }

    fn catch_up_in(&mut self, way: &[Rc<Program>], migrates: bool, present: &Moment) -> Result<Remarks, Error> {
        let (mut losses, random) = (Vec::new(), self.runtime.random_state());
        let outcome =
            way.iter().try_for_each(|program| self.carry_to(program, present).map(|lost| losses.extend(lost)));
        self.runtime.seed_random(random);
        let migration = self.program.hooks.on_reload.filter(|_| migrates);
        if let Err(stopped) = outcome.and_then(|()| self.hook(migration, 0)).and_then(|()| self.flush()) {
            return Err(self.recall(present).err().unwrap_or(stopped).into());
        }
        let warnings = crate::Report { diagnostics: Vec::new(), ..self.program.report.clone() };
        Ok(Remarks { losses, ..Remarks::of_warnings(warnings) })
    }

    /// Gives a sentence on each loss. What a session has declared since, and its variables, are as in `present`.
    fn carry_to(&mut self, program: &Rc<Program>, present: &Moment) -> Result<Vec<String>, Stopped> {
        let past = self.remember();
        let is_kept = |old: &Attribute, new: &Attribute| {
            let is_unchanged =
                || past.program.report.sources.text(old.first_value) == program.report.sources.text(new.first_value);
            new.name.starts_with('@') && (new.lifetime == Lifetime::Persistent || is_unchanged())
        };
        let values = past
            .namesakes(program)
            .into_iter()
            .zip(&program.attributes)
            .map(|(old, new)| past.values[old.filter(|&old| is_kept(&past.program.attributes[old], new))?]);
        let mut heritage = past.heritage(values.collect());
        self.move_to_new_heap(program.clone(), |next| {
            let mut restoration = Restoration::new(&present.snapshot);
            for (index, (attribute, now)) in program.attributes.iter().zip(present.namesakes(program)).enumerate() {
                let is_typed = attribute.initialiser.is_none() || program.report.sources.is_line(attribute.span.file);
                let value = now.and_then(|now| present.values[now]).filter(|_| is_typed && !attribute.name.is_empty());
                let value = value.filter(|&value| restoration.fits(value, attribute.ty, next.runtime.types()));
                if heritage.values[index].is_none() && (value.is_some() || attribute.inherited.is_some()) {
                    next.restore_attribute(&mut restoration, value, index, 0)?;
                }
            }
            // SAFETY: it has only been used with this runtime.
            unsafe { restoration.finish(&mut next.runtime) };
            next.inherit(&mut heritage, true)
        })?;
        Ok(heritage.losses.into_iter().filter(|loss| !loss.is_removal).map(|loss| loss.sentence).collect())
    }
}
