//! Letting code run on copies of some values, and then turning all that refers to the copies back to the values.

use ahash::{AHashMap, AHashSet};
use chasm_types::{MAP_ENTRY_PREFIX, Purpose, Slot, Type, TypeKind};
use indexmap::IndexSet;

use crate::heap::{Array, Map, fields_of, identity, retain};
use crate::{Runtime, Stop};

type Containers = IndexSet<Slot, ahash::RandomState>;

pub struct Rehearsal {
    /// The positions of the globals that are references.
    globals: Vec<usize>,
    /// Those that are to be kept, with what they held.
    kept: Vec<(usize, Slot)>,
    /// By their copies.
    originals: AHashMap<Slot, Slot>,
    /// Every container that there was at the start, and the copies. Each holds a count, so no new one gets its address.
    known: Containers,
}

impl Rehearsal {
    /// Makes whatever refers to a container within the `kept` globals refer to a copy of it.
    ///
    /// # Safety
    /// `globals` are the positions of all the references among the globals, and `kept` are some of them. Compiled code
    /// assumes nothing of those.
    pub unsafe fn begin(runtime: &mut Runtime, globals: Vec<usize>, kept: &[usize]) -> Result<Rehearsal, Stop> {
        let kept: Vec<_> = kept.iter().map(|&global| (global, runtime.globals[global])).collect();
        // SAFETY: the globals keep all these alive, and a copy has its original's type.
        unsafe {
            let mut known = containers_within(runtime, roots(runtime, &globals).into_iter());
            known.iter().for_each(|&container| retain(container));
            let mut copies = AHashMap::new();
            for original in containers_within(runtime, kept.iter().map(|kept| kept.1)) {
                let copy = runtime.heap.duplicate(Array::from_slot(original))?;
                runtime.heap.for_each_reference(copy, |place| retain(*place));
                copies.insert(original, copy.slot());
                known.insert(copy.slot());
            }
            redirect(runtime, &globals, known.iter().filter(|holder| !copies.contains_key(holder)), &copies);
            let originals = copies.into_iter().map(|(original, copy)| (copy, original)).collect();
            Ok(Rehearsal { globals, kept, originals, known })
        }
    }

    /// Whether these references lead to a host object that has been made since the start.
    ///
    /// # Safety
    /// They are live objects.
    pub unsafe fn reaches_new_object(&self, runtime: &Runtime, references: impl Iterator<Item = Slot>) -> bool {
        // SAFETY: the caller's promise.
        unsafe {
            containers_within(runtime, references)
                .iter()
                .any(|&one| runtime.types.as_object(identity(one).ty).is_some() && !self.known.contains(&one))
        }
    }

    /// Makes whatever refers to a copy refer to its original. So it goes for a new container that has taken an
    /// original's place in a kept value.
    ///
    /// # Safety
    /// It is the runtime that it began with, and has the same program.
    pub unsafe fn end(mut self, runtime: &mut Runtime) {
        // SAFETY: the globals and `known` keep all these alive, and the holders stay so while references change.
        unsafe {
            let roots = roots(runtime, &self.globals).into_iter();
            let holders = containers_within(runtime, roots.chain(self.originals.keys().copied()));
            holders.iter().for_each(|&holder| retain(holder));
            self.match_replacements(runtime);
            redirect(runtime, &self.globals, holders.iter(), &self.originals);
            holders.iter().chain(&self.known).for_each(|&container| runtime.heap.release(container));
        }
    }

    /// Walks the kept values as they are now beside what they were.
    unsafe fn match_replacements(&mut self, runtime: &Runtime) {
        let mut pairs: Vec<_> = self.kept.iter().map(|&(global, was)| (runtime.globals[global], was)).collect();
        let mut visited = AHashSet::new();
        while let Some((now, was)) = pairs.pop() {
            // SAFETY: both are alive.
            let (ty, old_type) = unsafe { (identity(now).ty, identity(was).ty) };
            // Two closures may have captures of the same types and nothing else in common.
            let is_state = ty != Type::STRING && runtime.heap.purpose(ty) != Some(Purpose::Captures);
            if ty == old_type && is_state && !self.known.contains(&now) {
                self.originals.entry(now).or_insert(was);
            }
            if let Some(&was) = self.originals.get(&now).filter(|_| visited.insert(now)) {
                // SAFETY: an original has its copy's type.
                unsafe { add_pairs(runtime, ty, [now, was], &mut pairs) };
            }
        }
    }
}

/// Adds the references that two containers of this type have in the same places.
unsafe fn add_pairs(runtime: &Runtime, ty: Type, [a, b]: [Slot; 2], pairs: &mut Vec<(Slot, Slot)>) {
    let (heap, stride) = (&runtime.heap, runtime.heap.stride(ty));
    if !heap.has_references(ty) {
        return;
    }
    // SAFETY: the caller has such containers, and indices stay below their lengths.
    unsafe {
        let mut add = |ty: Type, first: *mut Slot, second: *mut Slot| {
            let size = runtime.types.size(ty);
            let references = |value| Runtime::references(&runtime.types, ty, std::slice::from_raw_parts(value, size));
            pairs.extend(references(first).zip(references(second)));
        };
        let (first, second) = (Array::from_slot(a), Array::from_slot(b));
        match *runtime.types.kind(ty) {
            TypeKind::Instance(Purpose::Class, held) => add(held, fields_of(a), fields_of(b)),
            TypeKind::Array(element) => (0..first.len().min(second.len()))
                .for_each(|index| add(element, first.element(index, stride), second.element(index, stride))),
            TypeKind::Map(key, value) => {
                let offset = MAP_ENTRY_PREFIX as usize + runtime.types.size(key);
                for entry in Map::from_slot(a).live_entries(stride) {
                    if let Ok(other) = heap.find(Map::from_slot(b), entry.add(MAP_ENTRY_PREFIX as usize)).try_into() {
                        add(value, entry.add(offset), second.element(other, stride).add(offset));
                    }
                }
            }
            _ => {}
        }
    }
}

/// What these globals and the host hold.
fn roots(runtime: &Runtime, globals: &[usize]) -> Vec<Slot> {
    globals.iter().map(|&global| runtime.globals[global]).chain(runtime.holdings.references()).collect()
}

/// All that these live objects are or lead to, except strings.
unsafe fn containers_within(runtime: &Runtime, roots: impl Iterator<Item = Slot>) -> Containers {
    // SAFETY: the caller's promise.
    unsafe {
        let is_container = |&object: &Slot| identity(object).ty != Type::STRING;
        let (mut met, mut next): (Containers, _) = (roots.filter(is_container).collect(), 0);
        while let Some(&container) = met.get_index(next) {
            runtime
                .heap
                .for_each_reference(Array::from_slot(container), |place| met.extend(Some(*place).filter(is_container)));
            next += 1;
        }
        met
    }
}

/// Changes the references in the globals and the holders. Something else keeps the old targets alive.
unsafe fn redirect<'a>(
    runtime: &mut Runtime,
    globals: &[usize],
    holders: impl Iterator<Item = &'a Slot>,
    to: &AHashMap<Slot, Slot>,
) {
    // SAFETY: the caller's promise, and each place holds a count.
    unsafe {
        let mut replaced = Vec::new();
        let mut change = |place: *mut Slot| {
            if let Some(&target) = to.get(&*place) {
                retain(target);
                replaced.push(place.replace(target));
            }
        };
        globals.iter().for_each(|&global| change(&raw mut runtime.globals[global]));
        let mut cursors = Vec::new();
        runtime.holdings.places().for_each(|place| change(place));
        for &holder in holders {
            cursors.extend(runtime.heap.disown_cursor(holder).then_some(holder));
            runtime.heap.for_each_reference(Array::from_slot(holder), &mut change);
            if runtime.heap.has_instance_keys(identity(holder).ty) {
                runtime.heap.link_all(Map::from_slot(holder));
            }
        }
        cursors.into_iter().for_each(|cursor| runtime.heap.adopt_cursor(cursor));
        replaced.into_iter().for_each(|old| runtime.heap.release(old));
    }
}
