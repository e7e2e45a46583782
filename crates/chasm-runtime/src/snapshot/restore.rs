//! From a snapshot to a heap, whose program may have other types.
//!
//! Fields, variants and atoms are matched by name, an int fits a float, a whole float an int, a value its optional, and a
//! struct a class, and the other way round.
//! A field that is new or no longer fits takes its default, and a variant that is gone becomes its enum's first; the rest
//! of the value stays.

use std::collections::VecDeque;
use std::rc::Rc;

use chasm_types::{Enum, Field, Purpose, Slot, SlotKind, Struct, Type, TypeKind, Types};
use indexmap::{IndexMap, IndexSet};

use super::containers::{Key, Made, Source};
use super::fit::{Fit, variant_index};
use super::{Container, Saved, Snapshot};
use crate::stop::shortened;
use crate::{Runtime, Stop};

/// What the module `tasks` keeps in a task's `_left` while it runs.
const RUNNING: f64 = -1.0;

/// Adds the slots of the default of a struct's field, given by its position, and says whether it has one. The
/// references in it are owned.
pub type Defaults<'a> = dyn FnMut(&mut Runtime, Type, usize, &mut Vec<Slot>) -> Result<bool, Stop> + 'a;

/// A value of the same type that today's code has made, which says whether the arrays in a save are fixed.
pub(super) type Example<'a> = Option<&'a [Slot]>;

/// A struct or enum, with the index of its definition.
type Wanted<'a> = (Type, usize, Example<'a>);

/// By struct and position, the examples for the fields of a struct that has none of its own.
pub(super) type FieldExamples = IndexMap<(Type, usize), Option<Rc<[Slot]>>, ahash::RandomState>;

/// Restores any of a snapshot's values into one runtime. What they shared, they share again.
pub struct Restoration<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) fit: Fit<'a>,
    /// Each holds a count until [`Restoration::finish`].
    pub(super) made: IndexMap<Key, Made<'a>, ahash::RandomState>,
    /// Positions in `made`.
    pub(super) unfilled: VecDeque<usize>,
    /// The cursors that wait for their containers to be filled.
    pub(super) unplaced: Vec<(&'a Saved, Slot, Type)>,
    losses: IndexSet<Loss>,
    /// For a save. Each field that is looked for in vain is added.
    pub(super) examples: Option<&'a mut FieldExamples>,
}

/// A kind of thing that could not be kept.
#[derive(PartialEq, Eq, Hash)]
pub struct Loss {
    pub sentence: String,
    /// Whether the program has no place for it any more, which is no news to whoever has just removed that.
    pub is_removal: bool,
}

/// One call's borrows.
pub(super) struct Restoring<'a, 'b> {
    pub state: &'b mut Restoration<'a>,
    pub runtime: &'b mut Runtime,
    defaults: &'b mut Defaults<'b>,
}

impl<'a> Restoration<'a> {
    /// Arrays stay fixed or growable as they were.
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let (made, unfilled, unplaced, losses) = Default::default();
        Restoration { snapshot, fit: Fit::new(snapshot), made, unfilled, unplaced, losses, examples: None }
    }

    /// Arrays are fixed only where their examples are.
    pub(super) fn of_save(snapshot: &'a Snapshot, examples: &'a mut FieldExamples) -> Self {
        Restoration { examples: Some(examples), ..Restoration::new(snapshot) }
    }

    /// [`Snapshot::fits`], for one of its values.
    pub fn fits(&mut self, index: usize, ty: Type, types: &Types) -> bool {
        self.fit.fits(&self.snapshot.values[index], ty, types)
    }

    /// The slots of one of the snapshot's values, or without an index of the type's zero. The caller owns the references.
    ///
    /// # Safety
    /// The value [fits](Snapshot::fits) the type, every call is given the same runtime,
    /// and `defaults` gives values of the fields' types.
    pub unsafe fn restore(
        &mut self,
        index: Option<usize>,
        ty: Type,
        runtime: &mut Runtime,
        defaults: &mut Defaults,
    ) -> Result<Vec<Slot>, Stop> {
        // SAFETY: the caller's promise.
        unsafe { self.restore_like(index, ty, None, runtime, defaults) }
    }

    /// # Safety
    /// As for [`Restoration::restore`], and the examples are live values of their types.
    pub(super) unsafe fn restore_like(
        &mut self,
        index: Option<usize>,
        ty: Type,
        example: Example,
        runtime: &mut Runtime,
        defaults: &mut Defaults,
    ) -> Result<Vec<Slot>, Stop> {
        let saved = index.map(|index| &self.snapshot.values[index]);
        let (mut restoring, mut slots) = (Restoring { state: self, runtime, defaults }, Vec::new());
        restoring.value(saved, ty, example, &mut slots)?;
        while let Some(position) = restoring.state.unfilled.pop_front() {
            restoring.fill(position)?;
        }
        while let Some((saved, cursor, ty)) = restoring.state.unplaced.pop() {
            // SAFETY: it has just been filled, and so has all else.
            unsafe { restoring.place_cursor(saved, cursor, ty)? };
        }
        Ok(slots)
    }

    /// # Safety
    /// The runtime is the one that was restored into.
    pub unsafe fn finish(self, runtime: &mut Runtime) -> Vec<Loss> {
        // SAFETY: each holds a count.
        self.made.into_values().for_each(|made| unsafe { runtime.heap.release(made.object) });
        self.losses.into_iter().collect()
    }

    pub(super) fn fields_without_examples(&self) -> impl Iterator<Item = (Type, usize)> {
        self.examples.iter().flat_map(|examples| examples.keys().copied())
    }

    pub fn note(&mut self, sentence: String, is_removal: bool) {
        self.losses.insert(Loss { sentence, is_removal });
    }
}

/// Adds the slots of a value that must not be read: the nil of an optional, the zero of a function, or a stand-in.
pub(crate) fn blank(runtime: &mut Runtime, ty: Type, slots: &mut Vec<Slot>) -> Result<(), Stop> {
    for kind in runtime.types.slot_kinds(ty) {
        slots.push(if kind == SlotKind::Reference { runtime.heap.new_text(b"")?.into_slot() } else { 0 });
    }
    Ok(())
}

#[inline]
pub(super) fn scalar_slot(saved: &Saved, ty: Type) -> Slot {
    match (saved, ty) {
        (&Saved::Int(int), Type::FLOAT) => (int as f64).to_bits(),
        (&Saved::Int(int), _) => int as Slot,
        (&Saved::Float(float), Type::INT) => float as i64 as Slot,
        (Saved::Float(float), _) => float.to_bits(),
        _ => matches!(saved, Saved::Bool(true)).into(),
    }
}

impl<'a> Restoring<'a, '_> {
    /// Adds the slots of a value that is of this type, or else of the type's zero.
    pub fn value(
        &mut self,
        saved: Option<&'a Saved>,
        ty: Type,
        example: Example,
        slots: &mut Vec<Slot>,
    ) -> Result<(), Stop> {
        let (snapshot, object) = (self.state.snapshot, || example.map(|slots| slots[0]));
        let slot = match (saved.map(|saved| snapshot.plain(saved)), self.runtime.types.kind(ty)) {
            (Some(_), TypeKind::Instance(Purpose::Variable, _)) => self.variable(saved, ty, false)?,
            (None | Some(Saved::Nil), TypeKind::Optional(_)) => return blank(self.runtime, ty, slots),
            (_, &TypeKind::Optional(value)) => {
                slots.push(1);
                return self.value(saved, value, example.filter(|slots| slots[0] == 1).map(|slots| &slots[1..]), slots);
            }
            (Some(Saved::Nil), _) => {
                self.state.note(format!("a `nil` becomes the zero of `{}`", self.runtime.types.name(ty)), false);
                return self.value(None, ty, None, slots);
            }
            (saved, &TypeKind::Struct(index)) => return self.fields(saved, (ty, index, example), slots),
            (saved, &TypeKind::Enum(index)) => return self.variant(saved, (ty, index, example), slots),
            (saved, TypeKind::Function(..)) => return self.function(saved, ty, slots),
            (Some(fields), TypeKind::Instance(..)) => self.object(Source::Held(fields, false), ty, object())?,
            (None, &TypeKind::Instance(_, held)) => {
                let mut fields = Vec::new();
                self.value(None, held, None, &mut fields)?;
                // SAFETY: those are what it holds, and it takes over their counts.
                unsafe { self.runtime.heap.new_instance(ty, fields.as_ptr())?.slot() }
            }
            (Some(Saved::Atom(name)), _) => self.runtime.types.atom(name) as Slot,
            (Some(&Saved::Container(index)), _) => {
                self.object(Source::Container(&snapshot.containers[index]), ty, object())?
            }
            (Some(scalar), _) => scalar_slot(scalar, ty),
            (_, TypeKind::String) => self.runtime.heap.new_text(b"")?.into_slot(),
            (_, TypeKind::Array(_) | TypeKind::Builder) => self.runtime.heap.new_array(ty, 0, false)?.slot(),
            (_, TypeKind::Map(..)) => self.runtime.heap.new_map(ty, 0)?.entries().slot(),
            (_, TypeKind::Object(kind)) => self.runtime.heap.new_object((kind.zero)())?,
            _ => 0,
        };
        slots.push(slot);
        Ok(())
    }

    /// The part if it fits, and else a note.
    pub fn fitting(&mut self, part: Option<&'a Saved>, ty: Type, note: impl Fn(&Types) -> String) -> Option<&'a Saved> {
        if !self.state.fit.fits(part?, ty, &self.runtime.types) {
            self.state.note(note(&self.runtime.types), false);
            return None;
        }
        part
    }

    fn function(&mut self, saved: Option<&'a Saved>, ty: Type, slots: &mut Vec<Slot>) -> Result<(), Stop> {
        let Some(saved) = saved else { return blank(self.runtime, ty, slots) };
        let closure = match self.state.snapshot.container(saved) {
            Some(Container::Closure(closure)) => Some(closure),
            _ => None,
        };
        let tag = self.state.fit.tag(saved, ty, &self.runtime.types).unwrap_or_else(|| {
            let (what, name) = match saved {
                Saved::Function(name) => ("the function", name.as_str()),
                _ => ("a closure from", closure.map_or("", |one| &one.within)),
            };
            let name = shortened(name.as_bytes()).escape_debug().to_string();
            self.state.note(format!("{what} `{name}` has no match in the code, and now does nothing"), false);
            0
        });
        let environment = tag.checked_sub(1).and_then(|index| self.runtime.types.closures(ty)[index].environment);
        let captures = match environment.zip(closure) {
            Some((held, closure)) => self.object(Source::Captures(&closure.captures, ty, tag), held, None)?,
            None => self.runtime.heap.new_text(b"")?.into_slot(),
        };
        slots.extend([tag as Slot, captures]);
        Ok(())
    }

    fn fields(&mut self, saved: Option<&'a Saved>, wanted: Wanted, slots: &mut Vec<Slot>) -> Result<(), Stop> {
        let (ty, index, example) = wanted;
        if self.runtime.types.is_task(ty) && self.end_task(saved, ty, slots)? {
            return Ok(());
        }
        if let Some(Saved::Struct(names, _)) = saved {
            let Struct { name, fields, .. } = &self.runtime.types.structs[index];
            let is_kept = |position: usize, member| {
                fields.get(position).into_iter().chain(fields).any(|field| &field.name == member)
            };
            for (_, member) in names.members.iter().enumerate().filter(|&(position, member)| !is_kept(position, member))
            {
                let member = shortened(member.as_bytes());
                self.state.note(
                    format!("`{name}` has no field `{}`, so that value is left out", member.escape_debug()),
                    true,
                );
            }
        }
        for position in 0..self.runtime.types.structs[index].fields.len() {
            let field = &self.runtime.types.structs[index].fields[position];
            let (field_type, example) = (field.ty, example.map(|slots| &slots[field.offset..]));
            let part = saved.and_then(|saved| saved.field(&field.name, position));
            let part = self.fitting(part, field_type, |types| {
                let (name, field) = (types.name(ty), &types.structs[index].fields[position].name);
                format!("`{name}.{field}` cannot hold its old value, and takes its default")
            });
            if part.is_some() || !(self.defaults)(self.runtime, ty, position, slots)? {
                let default =
                    part.filter(|_| example.is_none()).and_then(|_| self.field_example(ty, position, field_type));
                self.value(part, field_type, example.or(default.as_deref()), slots)?;
            }
        }
        Ok(())
    }

    /// Adds the slots of a task that is done, unless this one can go on.
    fn end_task(&mut self, saved: Option<&'a Saved>, ty: Type, slots: &mut Vec<Slot>) -> Result<bool, Stop> {
        let types = &self.runtime.types;
        let Some([done, rest, left, origin]) = types.as_struct(ty).map(|task| &task.fields[..]) else {
            return Ok(false);
        };
        let part = |field: &Field| saved?.field(&field.name, 0);
        let why = match (part(done), part(rest), part(left)) {
            (Some(Saved::Bool(false)), _, Some(&Saved::Float(RUNNING))) => Some("it was running when it was saved"),
            (Some(Saved::Bool(false)), Some(saved), _) if self.state.fit.fits(saved, rest.ty, types) => {
                return Ok(false);
            }
            (Some(Saved::Bool(false)), ..) => Some("the code that it was in, or a variable there, has no match"),
            _ => None,
        };
        let origin = match part(origin).and_then(|origin| self.state.snapshot.container(origin)) {
            Some(Container::String(origin)) => shortened(origin).escape_debug().to_string(),
            _ => "an unknown place".into(),
        };
        let done = slots.len() + done.offset;
        why.into_iter()
            .for_each(|why| self.state.note(format!("the task started at {origin} ends, since {why}"), false));
        blank(self.runtime, ty, slots)?;
        slots[done] = 1;
        Ok(true)
    }

    fn field_example(&mut self, owner: Type, position: usize, ty: Type) -> Option<Rc<[Slot]>> {
        let (examples, types) = (self.state.examples.as_mut()?, &self.runtime.types);
        let can_hold_array = |&leaf: &Type| matches!(types.kind(leaf), TypeKind::Array(_) | TypeKind::Map(..));
        types.slots(ty).iter().any(can_hold_array).then(|| examples.entry((owner, position)).or_default().clone())?
    }

    fn variant(&mut self, saved: Option<&'a Saved>, wanted: Wanted, slots: &mut Vec<Slot>) -> Result<(), Stop> {
        let (ty, index, example) = wanted;
        let saved = self.fitting(saved, ty, |types| {
            let first = &types.enums[index].variants[0].name;
            format!("a variant that `{}` no longer has becomes `{first}`", types.name(ty))
        });
        let (chosen, parts) = match saved {
            Some(Saved::Variant(names, parts)) => (variant_index(names, ty, &self.runtime.types), &parts[..]),
            _ => (None, &[][..]),
        };
        let (chosen, mut payload) = (chosen.unwrap_or(0), Vec::new());
        let Enum { name, variants, .. } = &self.runtime.types.enums[index];
        let gathered = |example: &[Slot]| variants[chosen].slots.iter().map(|&slot| example[slot]).collect();
        let example: Option<Vec<Slot>> = example.filter(|example| example[0] == chosen as Slot).map(gathered);
        if parts.len() > variants[chosen].payload.len() {
            let variant = &variants[chosen].name;
            self.state.note(format!("`{name}.{variant}` has a shorter payload, so the rest is left out"), true);
        }
        for position in 0..self.runtime.types.enums[index].variants[chosen].payload.len() {
            let part_type = self.runtime.types.enums[index].variants[chosen].payload[position];
            let part = self.fitting(parts.get(position), part_type, |types| {
                let variant = &types.enums[index].variants[chosen].name;
                format!("`{}.{variant}` cannot hold its old payload, and takes a zero", types.name(ty))
            });
            self.value(part, part_type, example.as_ref().map(|slots| &slots[payload.len()..]), &mut payload)?;
        }
        self.runtime.lay_out_variant(ty, chosen, &payload, |slot| slots.push(slot))
    }
}
