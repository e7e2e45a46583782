use chasm_types::{MAP_ENTRY_PREFIX, Slot, Type, TypeKind};

use crate::heap::{Array, Heap, Map, Object, Text, bytes_of, fields_of};
use crate::{Runtime, Stop, number_text};

/// What is still to be written, last first.
pub enum Step {
    Literal(&'static str),
    Value(Type, Source),
    /// The name of a field of a struct.
    Label(Type, usize),
    /// The elements or entries of a container from this index on, and how many came before.
    Rest(Type, Slot, usize, usize),
    /// How many are left out.
    More(usize),
    /// The end of an instance.
    Leave(Slot),
}

/// The elements of one container, and the bytes of one string or of the whole, after which the rest is left out.
#[derive(Clone, Copy)]
struct Limits {
    elements: usize,
    bytes: usize,
    /// Whether a float has all the digits that tell it from others.
    is_exact: bool,
}

const WHOLE: Limits = Limits { elements: usize::MAX, bytes: usize::MAX, is_exact: false };
const BRIEF: Limits = Limits { elements: 100, bytes: 2000, is_exact: true };

/// Where a value's slots are.
#[derive(Clone, Copy)]
pub enum Source {
    At(*const Slot),
    /// An enum's payload is scattered, so it is first gathered at this offset in the scratch slots.
    Gathered(usize),
}

impl Source {
    fn offset(self, slots: usize) -> Source {
        match self {
            Source::At(address) => Source::At(address.wrapping_add(slots)),
            Source::Gathered(offset) => Source::Gathered(offset + slots),
        }
    }
}

impl Runtime {
    /// A value as `print` shows it. A string inside another value is quoted, and a container inside itself is `...`.
    ///
    /// # Safety
    /// `value` points to a value of this type.
    pub(crate) unsafe fn format(&mut self, ty: Type, value: *const Slot) -> Result<Text, Stop> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.types.as_optional(ty) {
                Some(held) if *value != 0 => self.format(held, value.add(1)),
                _ if ty == Type::STRING => self.heap.new_text(bytes_of(*value)),
                _ if ty == Type::BUILDER => self.heap.new_text(Array::from_slot(*value).view()),
                _ => self.format_within(ty, value, WHOLE, |_| ()),
            }
        }
    }

    /// A value as a person looks at it: a string is quoted, a float has all its digits, a host object shows its insides,
    /// and what is long is cut short. One that has parts comes as its opening, its parts with the separators between
    /// them, and its closing.
    ///
    /// # Safety
    /// `value` points to a value of this type.
    pub unsafe fn format_in_pieces(&mut self, ty: Type, value: *const Slot) -> Result<Vec<String>, Stop> {
        // SAFETY: the caller's promise.
        unsafe {
            if self.types.as_object(ty).is_some() {
                return Ok(vec![Object::value(*value).inspect()]);
            }
            let (mut cuts, is_tuple) = (vec![0], matches!(self.types.kind(ty), TypeKind::Tuple(_)));
            let text = self.format_within(ty, value, BRIEF, |cut| cuts.extend((!is_tuple).then_some(cut)))?;
            cuts.push(text.bytes().len());
            cuts.dedup();
            let pieces =
                cuts.windows(2).map(|ends| String::from_utf8_lossy(&text.bytes()[ends[0]..ends[1]]).into()).collect();
            self.heap.discard(text);
            Ok(pieces)
        }
    }

    /// Tells `cut` where the outermost value's punctuation starts and ends.
    unsafe fn format_within(
        &mut self,
        ty: Type,
        value: *const Slot,
        limits: Limits,
        mut cut: impl FnMut(usize),
    ) -> Result<Text, Stop> {
        let mut text = self.heap.text_with_capacity(16)?;
        self.scratch.forget_containers();
        self.scratch.slots.clear();
        self.scratch.to_format.clear();
        // SAFETY: the caller's promise.
        unsafe { self.start_value(&mut text, ty, Source::At(value), limits)? };
        cut(text.bytes().len());
        // The steps from this position on belong to a part.
        let mut inner = usize::MAX;
        while let Some(step) = self.scratch.to_format.pop() {
            if self.scratch.to_format.len() < inner {
                inner = if let Step::Value(..) = step { self.scratch.to_format.len() } else { usize::MAX };
                if let Step::Literal(mark @ (", " | "]" | "}" | ")")) = step {
                    [0, mark.len()].into_iter().for_each(|offset| cut(text.bytes().len() + offset));
                }
            }
            // SAFETY: each step refers to a part of the value, with that part's type.
            unsafe {
                match step {
                    Step::Literal(literal) => self.heap.append(&mut text, literal.as_bytes())?,
                    Step::Label(ty, field) => {
                        let name = self.types.as_struct(ty).map_or("", |definition| &definition.fields[field].name);
                        self.heap.append(&mut text, name.as_bytes())?;
                    }
                    Step::Value(ty, source) => self.start_value(&mut text, ty, source, limits)?,
                    Step::Rest(ty, container, _, shown)
                        if shown >= limits.elements || text.bytes().len() > limits.bytes =>
                    {
                        self.leave_out_rest(ty, container, shown)
                    }
                    Step::Leave(instance) => _ = self.scratch.met.remove(&(instance, 0)),
                    Step::More(count) => self.heap.append(&mut text, format!("... {count} more").as_bytes())?,
                    Step::Rest(ty, container, index, shown) => self.next_element(ty, container, index, shown),
                }
            }
        }
        Ok(text)
    }

    unsafe fn start_value(&mut self, text: &mut Text, ty: Type, source: Source, limits: Limits) -> Result<(), Stop> {
        let Runtime { heap, types, scratch, .. } = self;
        let read = |slots: &[Slot], offset| match source.offset(offset) {
            // SAFETY: the caller has a value of this type, and offsets come from its layout.
            Source::At(address) => unsafe { *address },
            Source::Gathered(offset) => slots[offset],
        };
        let first = if types.size(ty) == 0 { 0 } else { read(&scratch.slots, 0) };
        let steps = &mut scratch.to_format;
        match types.kind(ty) {
            TypeKind::Float if limits.is_exact && f64::from_bits(first).is_finite() => {
                heap.append(text, format!("{:?}", f64::from_bits(first)).trim_end_matches(".0").as_bytes())
            }
            TypeKind::Float => heap.append(text, &number_text::general(f64::from_bits(first))),
            TypeKind::Bool => heap.append(text, if first == 0 { b"false" } else { b"true" }),
            TypeKind::Atom => heap.append(text, types.atom_name(first as i64).as_bytes()),
            // SAFETY: the type says what the slot refers to.
            TypeKind::String => append_quoted(heap, text, unsafe { bytes_of(first) }, limits),
            // SAFETY: likewise.
            TypeKind::Builder => append_quoted(heap, text, unsafe { Array::from_slot(first).view() }, limits),
            // SAFETY: likewise.
            TypeKind::Object(_) => heap.append(text, unsafe { Object::value(first) }.to_string().as_bytes()),
            kind @ (TypeKind::Array(_) | TypeKind::Map(..)) => {
                let (open, close) = if matches!(kind, TypeKind::Array(_)) { ("[", "]") } else { ("{", "}") };
                let is_open = scratch.met.insert((first, 0), 0).is_some();
                steps.push(Step::Literal(close));
                steps.push(if is_open { Step::Literal("...") } else { Step::Rest(ty, first, 0, 0) });
                heap.append(text, open.as_bytes())
            }
            TypeKind::Function(..) => heap.append(text, if first == 0 { b"fn (zero)" } else { b"fn" }),
            TypeKind::Optional(_) if first == 0 => heap.append(text, b"nil"),
            // SAFETY: the value is there. No optional holds another, so this goes one deep.
            &TypeKind::Optional(held) => unsafe { self.start_value(text, held, source.offset(1), limits) },
            &TypeKind::Instance(_, held) => {
                if text.bytes().len() > limits.bytes || scratch.met.insert((first, 0), 0).is_some() {
                    return heap.append(text, format!("{}{{...}}", types.name(held)).as_bytes());
                }
                steps.push(Step::Leave(first));
                // SAFETY: the instance holds such a value, which is not itself an instance of this kind.
                unsafe { self.start_value(text, held, Source::At(fields_of(first)), limits) }
            }
            TypeKind::Struct(index) => {
                let definition = &types.structs[*index];
                steps.push(Step::Literal("}"));
                // The rest of a task is its own business.
                let shown = if types.is_task(ty) { &definition.fields[..1] } else { &definition.fields };
                for (position, field) in shown.iter().enumerate().rev() {
                    steps.extend([
                        Step::Value(field.ty, source.offset(field.offset)),
                        Step::Literal(": "),
                        Step::Label(ty, position),
                        Step::Literal(if position == 0 { "" } else { ", " }),
                    ]);
                }
                heap.append(text, definition.name.as_bytes())?;
                heap.append(text, b"{")
            }
            TypeKind::Tuple(parts) => {
                let mut end = types.size(ty);
                for (position, &part) in parts.iter().enumerate().rev() {
                    end -= types.size(part);
                    steps.push(Step::Literal(if position + 1 == parts.len() { "" } else { ", " }));
                    steps.push(Step::Value(part, source.offset(end)));
                }
                Ok(())
            }
            TypeKind::Enum(index) => {
                let variant = &types.enums[*index].variants[first as usize];
                for &slot in &variant.slots {
                    scratch.slots.push(read(&scratch.slots, slot));
                }
                let mut end = scratch.slots.len();
                for (position, &part) in variant.payload.iter().enumerate().rev() {
                    end -= types.size(part);
                    steps.push(Step::Literal(if position + 1 == variant.payload.len() { ")" } else { ", " }));
                    steps.push(Step::Value(part, Source::Gathered(end)));
                }
                heap.append(text, variant.name.as_bytes())?;
                heap.append(text, if variant.payload.is_empty() { b"" } else { b"(" })
            }
            _ => heap.append(text, itoa::Buffer::new().format(first as i64).as_bytes()),
        }
    }

    unsafe fn leave_out_rest(&mut self, ty: Type, container: Slot, shown: usize) {
        // SAFETY: the caller has a container of this type.
        let (array, map) = unsafe { (Array::from_slot(container), Map::from_slot(container)) };
        self.scratch.met.remove(&(container, 0));
        match if matches!(self.types.kind(ty), TypeKind::Map(..)) { map.count() } else { array.len() } - shown {
            0 => {}
            more => self.scratch.to_format.extend([Step::More(more), Step::Literal(if shown > 0 { ", " } else { "" })]),
        }
    }

    unsafe fn next_element(&mut self, ty: Type, container: Slot, from: usize, shown: usize) {
        let stride = self.heap.stride(ty);
        // SAFETY: the caller has a container of this type.
        let (array, map) = unsafe { (Array::from_slot(container), Map::from_slot(container)) };
        let next = match self.types.kind(ty) {
            TypeKind::Map(..) => map.first_live_from(from, stride),
            _ => (from < array.len()).then_some(from),
        };
        let Some(index) = next else {
            self.scratch.met.remove(&(container, 0));
            return;
        };
        let steps = &mut self.scratch.to_format;
        let element = Source::At(array.element(index, stride));
        steps.push(Step::Rest(ty, container, index + 1, shown + 1));
        match *self.types.kind(ty) {
            TypeKind::Map(key, value) => {
                let key_source = element.offset(MAP_ENTRY_PREFIX as usize);
                let value_source = key_source.offset(self.types.size(key));
                steps.extend([Step::Value(value, value_source), Step::Literal(": "), Step::Value(key, key_source)]);
            }
            TypeKind::Array(ty) => steps.push(Step::Value(ty, element)),
            _ => {}
        }
        steps.push(Step::Literal(if shown > 0 { ", " } else { "" }));
    }
}

fn append_quoted(heap: &mut Heap, text: &mut Text, bytes: &[u8], limits: Limits) -> Result<(), Stop> {
    let (bytes, rest) = bytes.split_at(bytes.len().min(limits.bytes));
    heap.append(text, b"\"")?;
    for byte in bytes {
        let escaped: &[u8] = match byte {
            b'"' => b"\\\"",
            b'\\' => b"\\\\",
            b'\n' => b"\\n",
            b'\r' => b"\\r",
            b'\t' => b"\\t",
            _ => std::slice::from_ref(byte),
        };
        heap.append(text, escaped)?;
    }
    heap.append(text, b"\"")?;
    if rest.is_empty() { Ok(()) } else { heap.append(text, format!("... {} more bytes", rest.len()).as_bytes()) }
}
