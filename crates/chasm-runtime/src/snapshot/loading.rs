//! Loading a save or a data file from within a running script.
//!
//! A builtin cannot call the script's code, and a field's default is code. So the builtin only tries the restoration,
//! and notes which defaults that asks for. The code after the call evaluates those, and then has it done in earnest.
//! A data file is read only once, and the defaults go into the gaps that it left.

use std::rc::Rc;

use chasm_types::{Slot, Type, field_number};

use super::data::Gap;
use super::restore::{FieldExamples, blank};
use super::{Restoration, Snapshot};
use crate::{Runtime, Stop};

/// A struct, and a position in it.
type Field = (Type, usize);

pub struct Loading {
    pub ty: Type,
    /// The result, or the template if there is a second try to come. It owns its references.
    value: Vec<Slot>,
    second_try: Option<Box<SecondTry>>,
}

struct SecondTry {
    work: Work,
    /// The fields whose defaults are needed, once for each value.
    wanted: Vec<Field>,
    /// Those that have been evaluated, with their types. They own their references.
    given: Vec<(Type, Rc<[Slot]>)>,
}

enum Work {
    /// With how many of the first defaults are only examples.
    Restore(Snapshot, usize),
    Fill(Vec<Gap>),
}

impl Loading {
    /// Takes over the value, which the gaps lie in and which nothing else holds.
    pub(super) fn with_gaps(ty: Type, value: Vec<Slot>, wanted: Vec<Field>, gaps: Vec<Gap>) -> Loading {
        let has_gaps = !wanted.is_empty();
        let second_try = has_gaps.then(|| Box::new(SecondTry { work: Work::Fill(gaps), wanted, given: Vec::new() }));
        Loading { ty, value, second_try }
    }

    /// # Safety
    /// It is a live value of this type.
    pub(crate) unsafe fn of_value(runtime: &mut Runtime, ty: Type, value: &[Slot]) -> Loading {
        // SAFETY: the caller's promise.
        unsafe { runtime.retain(ty, value) };
        Loading { ty, value: value.into(), second_try: None }
    }

    /// With a sentence on each kind of thing that cannot be kept. `has_default` has the numbers of the fields that do.
    ///
    /// # Safety
    /// The snapshot's first value fits the type, and the template is a live value of it.
    pub(crate) unsafe fn of_snapshot(
        runtime: &mut Runtime,
        snapshot: Snapshot,
        (ty, template): (Type, &[Slot]),
        has_default: &[Slot],
    ) -> Result<(Loading, Vec<String>), Stop> {
        let has_default =
            |&(owner, position): &Field| has_default.binary_search(&field_number(owner, position)).is_ok();
        let (mut examples, mut lacking) = (FieldExamples::default(), Vec::new());
        let mut stand_ins = |runtime: &mut Runtime, owner: Type, position: usize, slots: &mut Vec<Slot>| {
            let definition = runtime.types.as_struct(owner).filter(|_| has_default(&(owner, position)));
            let Some(definition) = definition else { return Ok(false) };
            lacking.push((owner, position));
            blank(runtime, definition.fields[position].ty, slots).map(|()| true)
        };
        let mut restoration = Restoration::of_save(&snapshot, &mut examples);
        // SAFETY: the caller's promise. A value with stand-ins is only freed, for which any object does.
        unsafe {
            let value = restoration.restore_like(Some(0), ty, Some(template), runtime, &mut stand_ins)?;
            let mut wanted: Vec<Field> = restoration.fields_without_examples().filter(has_default).collect();
            let example_count = wanted.len();
            wanted.append(&mut lacking);
            if !wanted.is_empty() {
                restoration.empty(runtime)?;
                runtime.release(ty, &value);
            }
            let losses = restoration.finish(runtime).into_iter().map(|loss| loss.sentence).collect();
            if wanted.is_empty() {
                return Ok((Loading { ty, value, second_try: None }, losses));
            }
            let second_try =
                Some(Box::new(SecondTry { work: Work::Restore(snapshot, example_count), wanted, given: Vec::new() }));
            Ok((Loading { second_try, ..Loading::of_value(runtime, ty, template) }, losses))
        }
    }
}

impl Runtime {
    /// [`Host::copy_saves`](crate::Host::copy_saves), for each host.
    pub fn copy_saves(&mut self) -> Result<Vec<String>, String> {
        self.hosts.iter_mut().try_fold(Vec::new(), |all, host| Ok([all, host.copy_saves()?].concat()))
    }

    fn second_try(&mut self) -> Option<&mut SecondTry> {
        self.scratch.loadings.last_mut()?.second_try.as_deref_mut()
    }

    /// See `Routine::WantedDefault`.
    pub(crate) fn wanted_default(&mut self) -> Slot {
        let next = self.second_try().and_then(|second| second.wanted.get(second.given.len()));
        next.map_or(Slot::MAX, |&(owner, position)| field_number(owner, position))
    }

    /// # Safety
    /// It is a live value of this type, which is the wanted field's.
    pub(crate) unsafe fn give_default(&mut self, ty: Type, value: &[Slot]) {
        // SAFETY: the caller's promise.
        unsafe { self.retain(ty, value) };
        self.second_try().expect("a default is wanted").given.push((ty, value.into()));
    }

    /// # Safety
    /// The latest loading has this type, and wants no more defaults.
    pub(crate) unsafe fn finish_loading(&mut self, ty: Type) -> Result<Vec<Slot>, Stop> {
        let Loading { value, second_try, .. } = self.scratch.loadings.pop().expect("a builtin has begun it");
        let Some(second_try) = second_try else { return Ok(value) };
        let SecondTry { work, wanted, given } = *second_try;
        let (snapshot, example_count) = match work {
            Work::Restore(snapshot, example_count) => (snapshot, example_count),
            Work::Fill(gaps) => {
                for gap in gaps {
                    // SAFETY: nothing could reach the value to move it. Each slot of a default has one gap, which takes
                    // over its count.
                    unsafe {
                        let stand_in = gap.place.replace(given[gap.default as usize].1[usize::from(gap.slot)]);
                        gap.is_reference.then(|| self.heap.release(stand_in));
                    }
                }
                return Ok(value);
            }
        };
        let mut answers = wanted.into_iter().zip(&given).peekable();
        let examples = answers.by_ref().take(example_count);
        let mut examples = examples.map(|(field, (_, value))| (field, Some(value.clone()))).collect();
        let mut defaults = |runtime: &mut Runtime, owner: Type, position: usize, slots: &mut Vec<Slot>| {
            let Some((_, (ty, value))) = answers.next_if(|answer| answer.0 == (owner, position)) else {
                return Ok(false);
            };
            // SAFETY: `given` keeps it alive.
            unsafe { runtime.retain(*ty, value) };
            slots.extend_from_slice(value);
            Ok(true)
        };
        let mut restoration = Restoration::of_save(&snapshot, &mut examples);
        // SAFETY: as on the first try, with defaults of the right types. Their counts and the template's end here.
        unsafe {
            let restored = restoration.restore_like(Some(0), ty, Some(&value), self, &mut defaults)?;
            restoration.finish(self);
            given.iter().for_each(|(ty, value)| self.release(*ty, value));
            self.release(ty, &value);
            Ok(restored)
        }
    }
}
