//! Builds a value of a type from a reader.
//!
//! Each value is put together in a run of slots on a stack, and then moved into its container. A run starts as zeros, so
//! that after a misfit the references in it can be told from the slots that were not reached.

use chasm_data::{Hint, MAX_DEPTH, Problem, Reader, Value};
use chasm_types::{MAP_ENTRY_PREFIX, Purpose, Slot, SlotKind, Struct, Type, TypeKind, Types, field_number};
use smol_str::SmolStr;

use super::names::{Meaning, Names, fields_near};
use super::{Target, is_name};
use crate::heap::{Heap, Map, fields_of, retain};
use crate::snapshot::fit::is_scalar_of_type;
use crate::snapshot::restore::scalar_slot;
use crate::snapshot::{Loading, Saved};
use crate::stop::shortened;
use crate::{Builder, Runtime, Stop, quoted};

/// Of the names that are reported for one file.
const MOST_DOUBTS: usize = 20;
/// What the table of atoms takes for each, besides its name.
const ATOM_BYTES: usize = 64;

pub enum Failure {
    Misfit(Box<Misfit>),
    Stop(Stop),
}

pub struct Misfit {
    pub problem: Problem,
    /// The way to it, from the inside out.
    steps: Vec<String>,
}

/// One slot of a field that the file lacks, which holds a stand-in until the program has made the default.
pub struct Gap<Place = *mut Slot> {
    pub place: Place,
    /// Which of the wanted defaults, and which of its slots.
    pub default: u32,
    pub slot: u16,
    pub is_reference: bool,
}

type Outcome<Given = ()> = Result<Given, Failure>;

struct Reading<'a, Source> {
    reader: Source,
    types: &'a Types,
    heap: &'a mut Heap,
    made_by_code: &'a [Slot],
    names: Names,
    stack: Vec<Slot>,
    /// For each field of each struct that has been begun, whether the file has named it.
    is_named: Vec<bool>,
    near_misses: Vec<(SmolStr, usize)>,
    doubts: Vec<(SmolStr, Problem)>,
    wanted: Vec<(Type, usize)>,
    /// Those whose slots may still move, by their offsets in the stack or in the container that is being filled.
    moving_gaps: Vec<Gap<usize>>,
    gaps: Vec<Gap>,
    /// An empty string.
    stand_in: Slot,
    depth: usize,
}

/// With the names that were probably meant for fields.
pub fn read(target: Target, runtime: &mut Runtime, reader: impl Reader) -> Outcome<(Loading, Vec<Problem>)> {
    let Runtime { types, heap, .. } = runtime;
    let mut reading = Reading {
        stand_in: heap.new_text(b"")?.into_slot(),
        reader,
        types,
        heap,
        made_by_code: target.made_by_code,
        names: Names::default(),
        stack: Vec::new(),
        is_named: Vec::new(),
        near_misses: Vec::new(),
        doubts: Vec::new(),
        wanted: Vec::new(),
        moving_gaps: Vec::new(),
        gaps: Vec::new(),
        depth: 0,
    };
    let outcome = reading.in_run(&[target.ty], |reading, at| {
        reading.value(target.ty, at)?;
        reading.reader.finish()?;
        reading.heap.charge(reading.names.new_atoms.iter().map(|name| name.len() + ATOM_BYTES).sum())?;
        let mut value = reading.stack.clone();
        reading.settle_gaps(0, value.as_mut_ptr());
        Ok(value)
    });
    let Reading { names, doubts, wanted, gaps, stand_in, .. } = reading;
    // SAFETY: the reading had a count of its own.
    unsafe { runtime.heap.release(stand_in) };
    let value = outcome?;
    names.new_atoms.iter().for_each(|name| _ = runtime.types.atom(name));
    Ok((Loading::with_gaps(target.ty, value, wanted, gaps), doubts.into_iter().map(|doubt| doubt.1).collect()))
}

impl<Source: Reader> Reading<'_, Source> {
    /// Writes the reader's next value to the stack.
    #[inline(always)]
    fn value(&mut self, ty: Type, at: usize) -> Outcome {
        self.stack[at] = match ty {
            Type::INT => self.scalar(Type::INT, Hint::Int)?,
            Type::FLOAT => self.scalar(Type::FLOAT, Hint::Float)?,
            Type::BOOL => self.scalar(Type::BOOL, Hint::Bool)?,
            Type::STRING | Type::ATOM | Type::BUILDER => self.text(ty)?,
            _ => return self.compound(ty, at),
        };
        Ok(())
    }

    #[inline(always)]
    fn scalar(&mut self, ty: Type, hint: Hint) -> Outcome<Slot> {
        let slot = match self.reader.value(hint)? {
            Value::Int(int) => fitted(Saved::Int(int), ty),
            Value::Float(float) => fitted(Saved::Float(float), ty),
            Value::Bool(bool) => fitted(Saved::Bool(bool), ty),
            Value::Text(word @ ("nan" | "inf" | "-inf")) if ty == Type::FLOAT => word.parse().ok().map(f64::to_bits),
            other => {
                let found = kind_of(&other);
                return Err(self.misfit(found, ty));
            }
        };
        slot.ok_or_else(|| self.misfit(None, ty))
    }

    fn text(&mut self, ty: Type) -> Outcome<Slot> {
        match self.reader.value(Hint::Other)? {
            Value::Text(text) if ty == Type::STRING => Ok(self.heap.finished_text(text.as_bytes())?.into_slot()),
            Value::Text(text) if ty == Type::ATOM => Ok(self.names.atom(self.types, text)),
            Value::Text(text) => {
                let builder = self.heap.new_array(ty, text.len(), false)?;
                // SAFETY: it has just been made as one.
                unsafe { Builder::of(builder) }.append(self.heap, text.as_bytes())?;
                Ok(builder.slot())
            }
            other => {
                let found = kind_of(&other);
                Err(self.misfit(found, ty))
            }
        }
    }

    fn compound(&mut self, ty: Type, at: usize) -> Outcome {
        let types = self.types;
        let kind = types.kind(ty);
        if let TypeKind::Optional(value) = *kind {
            if self.reader.take_null()? {
                self.blank(ty, at);
                return Ok(());
            }
            self.stack[at] = 1;
            return self.value(value, at + 1);
        }
        let is_list = match (self.reader.value(Hint::Other)?, kind) {
            (Value::Text(name), TypeKind::Enum(_)) => {
                let variant = self.names.variant(types, ty, name);
                return self.variant(ty, variant, false, at);
            }
            (Value::List, TypeKind::Array(_) | TypeKind::Enum(_)) => true,
            (Value::List, &TypeKind::Map(key, _)) if !is_name(types, key) => true,
            (Value::Object, &TypeKind::Map(key, _)) if is_name(types, key) => false,
            (Value::Object, TypeKind::Struct(_) | TypeKind::Instance(Purpose::Class, _)) => false,
            (other, _) => {
                let found = kind_of(&other);
                return Err(self.misfit(found, ty));
            }
        };
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.problem(format!("it nests deeper than the limit of {MAX_DEPTH}")));
        }
        match *kind {
            TypeKind::Struct(index) => self.fields(ty, &types.structs[index], at)?,
            TypeKind::Array(element) => self.array(ty, element, at)?,
            TypeKind::Map(key, value) => self.map(ty, [key, value], is_list, at)?,
            TypeKind::Instance(_, body) => self.instance(ty, body, at)?,
            _ => {
                let has_name = self.reader.has_element(true)?;
                let variant = match has_name.then(|| self.reader.value(Hint::Other)).transpose()? {
                    Some(Value::Text(name)) => self.names.variant(types, ty, name),
                    _ => return Err(self.misfit(Some("a list that does not start with a name"), ty)),
                };
                self.variant(ty, variant, true, at)?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn fields(&mut self, ty: Type, definition: &Struct, at: usize) -> Outcome {
        let (fields, first, first_miss) = (&definition.fields[..], self.is_named.len(), self.near_misses.len());
        self.is_named.resize(first + fields.len(), false);
        let (mut is_first, mut next, mut named) = (true, 0, 0);
        while let Some(key) = self.reader.key(std::mem::take(&mut is_first))? {
            let is_next = fields.get(next).is_some_and(|field| field.name == key);
            let position = match if is_next { Meaning::Member(next) } else { self.names.field(ty, definition, key) } {
                Meaning::Member(position) => position,
                meaning => {
                    if matches!(meaning, Meaning::NearMiss) && self.doubts.len() < MOST_DOUBTS {
                        self.near_misses.push((key.into(), self.reader.offset()));
                    }
                    self.reader.skip()?;
                    continue;
                }
            };
            let field = &fields[position];
            let outcome = if std::mem::replace(&mut self.is_named[first + position], true) {
                Err(self.problem("it is given twice".into()))
            } else if !self.reader.take_null()? {
                self.value(field.ty, at + field.offset)
            } else if self.types.as_optional(field.ty).is_some() {
                self.blank(field.ty, at + field.offset);
                Ok(())
            } else {
                self.default(ty, definition, position, at)
            };
            outcome.map_err(|failure| failure.within(|| format!(".{}", field.name)))?;
            (next, named) = (position + 1, named + 1);
        }
        if named < fields.len() {
            for position in 0..fields.len() {
                if !self.is_named[first + position] {
                    self.default(ty, definition, position, at)?;
                }
            }
            self.note_near_misses(definition, first, first_miss);
        }
        self.is_named.truncate(first);
        self.near_misses.truncate(first_miss);
        Ok(())
    }

    fn note_near_misses(&mut self, definition: &Struct, first: usize, first_miss: usize) {
        for (name, offset) in self.near_misses.drain(first_miss..) {
            if self.doubts.len() < MOST_DOUBTS
                && self.doubts.iter().all(|doubt| doubt.0 != name)
                && let Some(position) = fields_near(definition, &name).find(|position| !self.is_named[first + position])
            {
                let (owner, field, shown) =
                    (&definition.name, &definition.fields[position].name, quoted(name.as_bytes()));
                let cause = format!("`{owner}` has no field {shown}, so that is ignored. Did you mean `{field}`?");
                self.doubts.push((name, Problem { offset, cause }));
            }
        }
    }

    fn default(&mut self, owner: Type, definition: &Struct, position: usize, at: usize) -> Outcome {
        let (ty, at) = (definition.fields[position].ty, at + definition.fields[position].offset);
        self.blank(ty, at);
        if self.made_by_code.binary_search(&field_number(owner, position)).is_ok() {
            self.heap
                .require_room(size_of::<Gap>() * (self.wanted.len() + self.gaps.len() + self.moving_gaps.len()))?;
            let default = self.wanted.len() as u32;
            self.wanted.push((owner, position));
            self.moving_gaps.extend(self.types.slot_kinds(ty).enumerate().map(|(slot, kind)| Gap {
                place: at + slot,
                default,
                slot: slot as u16,
                is_reference: kind == SlotKind::Reference,
            }));
        }
        Ok(())
    }

    fn instance(&mut self, ty: Type, body: Type, at: usize) -> Outcome {
        let definition = self.types.as_struct(body).expect("a class holds a struct");
        let first_gap = self.moving_gaps.len();
        self.in_run(&[body], |this, run| {
            this.fields(body, definition, run)?;
            // SAFETY: the run is whole, and the instance takes over its counts.
            this.stack[at] = unsafe { this.heap.new_instance(ty, this.stack[run..].as_ptr())? }.slot();
            this.move_gaps(first_gap, |place| place - run);
            this.settle_gaps(first_gap, fields_of(this.stack[at]));
            Ok(())
        })
    }

    fn array(&mut self, ty: Type, element: Type, at: usize) -> Outcome {
        let (array, size) = (self.heap.new_array(ty, 0, false)?, self.types.size(element));
        let first_gap = self.moving_gaps.len();
        self.stack[at] = array.slot();
        self.in_run(&[element], |this, run| {
            while this.reader.has_element(array.is_empty())? {
                let (index, first_gap) = (array.len(), this.moving_gaps.len());
                this.value(element, run).map_err(|failure| failure.within(|| format!("[{index}]")))?;
                this.heap.reserve(array, 1)?;
                // SAFETY: there is room for one more, and the array takes over the run's counts.
                unsafe {
                    let place = array.element(index, size);
                    match &mut this.stack[run..] {
                        [only] => place.write(std::mem::take(only)),
                        slots => {
                            place.copy_from_nonoverlapping(slots.as_ptr(), size);
                            slots.fill(0);
                        }
                    }
                    array.set_len(index + 1);
                }
                this.move_gaps(first_gap, |place| place - run + index * size);
            }
            Ok(())
        })?;
        self.settle_gaps(first_gap, array.element(0, 0));
        Ok(())
    }

    fn map(&mut self, ty: Type, entry: [Type; 2], is_list: bool, at: usize) -> Outcome {
        let (map, stride, first_gap) = (self.heap.new_map(ty, 0)?, self.types.stride(ty), self.moving_gaps.len());
        self.stack[at] = map.entries().slot();
        self.in_run(&entry, |this, run| {
            loop {
                let (index, first_gap) = (map.count(), this.moving_gaps.len());
                let has_entry = match is_list {
                    true => this.pair(map, entry, run).map_err(|failure| failure.within(|| format!("[{index}]")))?,
                    false => this.named_entry(map, entry, run)?,
                };
                if !has_entry {
                    return Ok(());
                }
                // SAFETY: the run is a key that is absent, and a value.
                unsafe { this.heap.insert_entry(map, this.stack[run..].as_ptr())? };
                this.release(&entry, run);
                this.move_gaps(first_gap, |place| place - run + index * stride + MAP_ENTRY_PREFIX as usize);
            }
        })?;
        self.settle_gaps(first_gap, map.entries().element(0, 0));
        Ok(())
    }

    /// False at the object's end.
    fn named_entry(&mut self, map: Map, [key, value]: [Type; 2], run: usize) -> Outcome<bool> {
        let Some(name) = self.reader.key(map.count() == 0)? else { return Ok(false) };
        let slot = match key {
            Type::STRING => Some(self.heap.finished_text(name.as_bytes())?.into_slot()),
            Type::ATOM => Some(self.names.atom(self.types, name)),
            Type::INT => name.parse().ok().map(|int: i64| int as Slot),
            Type::FLOAT => name.parse().ok().map(f64::to_bits),
            Type::BOOL => name.parse::<bool>().ok().map(Slot::from),
            _ => self.names.variant(self.types, key, name).map(|variant| variant as Slot),
        };
        let name = SmolStr::new(&name[..name.floor_char_boundary(60)]);
        let Some(slot) = slot else { return Err(self.misfit(Some(&format!("the key {name:?}")), key)) };
        self.stack[run] = slot;
        let outcome = self.check_new_key(map, run).and_then(|()| self.value(value, run + 1));
        outcome.map(|()| true).map_err(|failure| failure.within(|| format!("[{name:?}]")))
    }

    /// False at the list's end.
    fn pair(&mut self, map: Map, [key, value]: [Type; 2], run: usize) -> Outcome<bool> {
        if !self.reader.has_element(map.count() == 0)? {
            return Ok(false);
        }
        let (first_gap, no_pair) = (self.moving_gaps.len(), || "each entry is a list of a key and a value".to_owned());
        if !matches!(self.reader.value(Hint::Other)?, Value::List) || !self.reader.has_element(true)? {
            return Err(self.problem(no_pair()));
        }
        self.value(key, run)?;
        if self.moving_gaps.len() > first_gap {
            return Err(self.problem("a key has to give all its fields".into()));
        }
        self.check_new_key(map, run)?;
        let has_value = self.reader.has_element(false)?;
        has_value.then(|| self.value(value, run + self.types.size(key))).transpose()?;
        if !has_value || self.reader.has_element(false)? { Err(self.problem(no_pair())) } else { Ok(true) }
    }

    fn check_new_key(&self, map: Map, run: usize) -> Outcome {
        // SAFETY: the run starts with a key of the map's type.
        let is_new = unsafe { self.heap.find(map, self.stack[run..].as_ptr()) } < 0;
        if is_new { Ok(()) } else { Err(self.problem("it is given twice".into())) }
    }

    /// The reader has given its name. In a list, its payload follows.
    fn variant(&mut self, ty: Type, position: Option<usize>, is_in_list: bool, at: usize) -> Outcome {
        let definition = self.types.as_enum(ty).expect("it has variants");
        let Some(position) = position else { return Err(self.misfit(None, ty)) };
        let (variant, first_gap) = (&definition.variants[position], self.moving_gaps.len());
        self.stack[at] = position as Slot;
        let miscounted = |this: &Self| {
            let parts = variant.payload.iter().map(|&part| format!(", {}", this.types.name(part)));
            let (owner, name, parts) = (&definition.name, &variant.name, parts.collect::<String>());
            this.problem(format!("`{owner}.{name}` is written as the list [\"{name}\"{parts}]"))
        };
        if is_in_list || !variant.payload.is_empty() {
            self.in_run(&variant.payload, |this, run| {
                let mut next = run;
                for (index, &part) in (1..).zip(&variant.payload) {
                    if !is_in_list || !this.reader.has_element(false)? {
                        return Err(miscounted(this));
                    }
                    this.value(part, next).map_err(|failure| failure.within(|| format!("[{index}]")))?;
                    next += this.types.size(part);
                }
                if this.reader.has_element(false)? {
                    return Err(miscounted(this));
                }
                variant.slots.iter().zip(run..).for_each(|(slot, part)| this.stack[at + slot] = this.stack[part]);
                this.move_gaps(first_gap, |place| at + variant.slots[place - run]);
                Ok(())
            })?;
        }
        self.blank(ty, at);
        Ok(())
    }

    /// Gives `work` a run for values of these types, which it must move elsewhere unless it fails.
    #[inline(always)]
    fn in_run<Given>(
        &mut self,
        types: &[Type],
        work: impl FnOnce(&mut Self, usize) -> Outcome<Given>,
    ) -> Outcome<Given> {
        let run = self.stack.len();
        self.stack.resize(run + types.iter().map(|&ty| self.types.size(ty)).sum::<usize>(), 0);
        let outcome = work(self, run);
        if outcome.is_err() {
            self.release(types, run);
        }
        self.stack.truncate(run);
        outcome
    }

    /// Makes a run zeros again.
    fn release(&mut self, types: &[Type], run: usize) {
        for (kind, slot) in types.iter().flat_map(|&ty| self.types.slot_kinds(ty)).zip(&mut self.stack[run..]) {
            if let (SlotKind::Reference, object @ 1..) = (kind, std::mem::take(slot)) {
                // SAFETY: a reference that has been written has a count.
                unsafe { self.heap.release(object) };
            }
        }
    }

    /// Puts the stand-in where a value has no reference yet.
    fn blank(&mut self, ty: Type, at: usize) {
        for (kind, slot) in self.types.slot_kinds(ty).zip(&mut self.stack[at..]) {
            if kind == SlotKind::Reference && *slot == 0 {
                *slot = self.stand_in;
                // SAFETY: the reading keeps it alive.
                unsafe { retain(self.stand_in) };
            }
        }
    }

    #[inline(always)]
    fn move_gaps(&mut self, first: usize, moved: impl Fn(usize) -> usize) {
        self.moving_gaps[first..].iter_mut().for_each(|gap| gap.place = moved(gap.place));
    }

    /// Their container is complete, and its slots start here.
    #[inline(always)]
    fn settle_gaps(&mut self, first: usize, start: *mut Slot) {
        if self.moving_gaps.len() > first {
            let settle = |Gap { place, default, slot, is_reference }| Gap {
                place: start.wrapping_add(place),
                default,
                slot,
                is_reference,
            };
            self.gaps.extend(self.moving_gaps.drain(first..).map(settle));
        }
    }

    #[cold]
    fn problem(&self, cause: String) -> Failure {
        Problem::new(self.reader.offset(), cause).into()
    }

    /// Unless `found` says otherwise, it is the reader's latest value.
    #[cold]
    fn misfit(&self, found: Option<&str>, ty: Type) -> Failure {
        let written = format!("`{}`", shortened(self.reader.written().as_bytes()).replace(char::is_control, " "));
        let name = self.types.name(ty);
        let form = match *self.types.kind(ty) {
            TypeKind::Int => "a whole number of 64 bits".into(),
            TypeKind::Float => "a number".into(),
            TypeKind::Bool => "true or false".into(),
            TypeKind::String | TypeKind::Atom | TypeKind::Builder => "text in quotes".into(),
            TypeKind::Array(_) => "a list".into(),
            TypeKind::Map(key, _) if !is_name(self.types, key) => "a list of pairs".into(),
            TypeKind::Map(..) | TypeKind::Struct(_) | TypeKind::Instance(Purpose::Class, _) => "an object".into(),
            TypeKind::Enum(index) => {
                let names = Vec::from_iter(self.types.enums[index].variants.iter().map(|one| one.name.as_str()));
                format!("one of {}", shortened(names.join(", ").as_bytes()))
            }
            _ => "nothing from a file".into(),
        };
        self.problem(format!("{} does not fit `{name}`, which takes {form}", found.unwrap_or(&written)))
    }
}

#[inline(always)]
fn fitted(scalar: Saved, ty: Type) -> Option<Slot> {
    // It owns nothing, and the call that would find that out is not inlined.
    let scalar = std::mem::ManuallyDrop::new(scalar);
    is_scalar_of_type(&scalar, ty).then(|| scalar_slot(&scalar, ty))
}

/// What a message calls a value that it does not quote.
fn kind_of(value: &Value) -> Option<&'static str> {
    match value {
        Value::List => Some("a list"),
        Value::Object => Some("an object"),
        _ => None,
    }
}

impl Failure {
    #[cold]
    fn within(mut self, step: impl FnOnce() -> String) -> Failure {
        if let Failure::Misfit(misfit) = &mut self {
            misfit.steps.push(step());
        }
        self
    }
}

impl Misfit {
    /// As in `enemies[3].hp`.
    pub fn field(&self) -> Option<String> {
        const MOST_STEPS: usize = 12;
        let steps: String = self.steps.iter().take(MOST_STEPS).rev().map(String::as_str).collect();
        let start = if self.steps.len() > MOST_STEPS { "..." } else { "" };
        (!steps.is_empty()).then(|| [start, steps.trim_start_matches('.')].concat())
    }
}

impl From<Box<Problem>> for Failure {
    #[cold]
    fn from(problem: Box<Problem>) -> Failure {
        Failure::Misfit(Box::new(Misfit { problem: *problem, steps: Vec::new() }))
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Failure {
        Failure::Stop(stop)
    }
}
