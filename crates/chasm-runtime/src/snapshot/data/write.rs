//! A value as the JSON that [`read`](super::read) takes.

use chasm_data::MAX_DEPTH;
use chasm_types::{MAP_ENTRY_PREFIX, Purpose, Slot, Type, TypeKind, Types};

use super::is_name;
use crate::heap::{Array, Heap, Map, Text, bytes_of};
use crate::{Runtime, Stop, number_text, quoted};

/// How much is gathered before it goes to the heap, where the memory limit applies.
const PIECE_BYTES: usize = 4096;

struct Writing<'a> {
    types: &'a Types,
    heap: &'a mut Heap,
    text: Text,
    piece: Vec<u8>,
    depth: usize,
}

/// # Safety
/// The slots are a live value of this type.
pub unsafe fn to_json(Runtime { types, heap, .. }: &mut Runtime, ty: Type, slots: &[Slot]) -> Result<Text, Stop> {
    let mut writing = Writing { text: heap.text_with_capacity(0)?, types, heap, piece: Vec::new(), depth: 0 };
    // SAFETY: the caller's promise.
    match unsafe { writing.value(ty, slots) }.and_then(|()| writing.flush()) {
        Ok(()) => Ok(writing.text),
        Err(stop) => {
            writing.heap.discard(writing.text);
            Err(stop)
        }
    }
}

impl Writing<'_> {
    /// # Safety
    /// The slots start with a live value of this type.
    unsafe fn value(&mut self, ty: Type, slots: &[Slot]) -> Result<(), Stop> {
        let types = self.types;
        // SAFETY: each part is read as the type that it has, and nothing changes meanwhile.
        unsafe {
            match *types.kind(ty) {
                TypeKind::Int => self.add(itoa::Buffer::new().format(slots[0] as i64).as_bytes()),
                TypeKind::Float => match f64::from_bits(slots[0]) {
                    float if float.is_finite() => serde_json::to_writer(&mut self.piece, &float).map_err(unwritten),
                    float => self.string(&number_text::general(float)),
                },
                TypeKind::Bool => self.add(if slots[0] != 0 { b"true" } else { b"false" }),
                TypeKind::Atom => self.string(types.atom_name(slots[0] as i64).as_bytes()),
                TypeKind::String => self.string(bytes_of(slots[0])),
                TypeKind::Builder => self.string(Array::from_slot(slots[0]).view()),
                TypeKind::Optional(_) if slots[0] == 0 => self.add(b"null"),
                TypeKind::Optional(value) => self.value(value, &slots[1..]),
                TypeKind::Instance(Purpose::Class, body) => {
                    self.value(body, Array::from_slot(slots[0]).fields(types.size(body)))
                }
                TypeKind::Struct(index) => self.enclose(b"{}", &types.structs[index].fields, |this, field| {
                    this.string(field.name.as_bytes())?;
                    this.add(b":")?;
                    this.value(field.ty, &slots[field.offset..])
                }),
                TypeKind::Enum(index) => {
                    let variant = &types.enums[index].variants[slots[0] as usize];
                    if variant.payload.is_empty() {
                        return self.string(variant.name.as_bytes());
                    }
                    let payload = Vec::from_iter(variant.slots.iter().map(|&slot| slots[slot]));
                    let parts = variant.payload.iter().zip(types.first_slots(variant.payload.iter().copied()));
                    self.enclose(b"[]", [None].into_iter().chain(parts.map(Some)), |this, part| match part {
                        Some((&part, start)) => this.value(part, &payload[start..]),
                        None => this.string(variant.name.as_bytes()),
                    })
                }
                TypeKind::Array(element) => {
                    let (array, size) = (Array::from_slot(slots[0]), types.size(element));
                    self.enclose(b"[]", 0..array.len(), |this, index| {
                        this.value(element, std::slice::from_raw_parts(array.element(index, size), size))
                    })
                }
                TypeKind::Map(key, value) => {
                    let (stride, is_object) = (types.stride(ty), is_name(types, key));
                    let entries = Map::from_slot(slots[0]).live_entries(stride);
                    self.enclose(if is_object { b"{}" } else { b"[]" }, entries, |this, entry| {
                        let entry = &std::slice::from_raw_parts(entry, stride)[MAP_ENTRY_PREFIX as usize..];
                        let parts = [(key, entry), (value, &entry[types.size(key)..])];
                        if !is_object {
                            return this.enclose(b"[]", parts, |this, (ty, slots)| this.value(ty, slots));
                        }
                        let is_bare = matches!(key, Type::INT | Type::BOOL)
                            || key == Type::FLOAT && f64::from_bits(entry[0]).is_finite();
                        this.add(&b"\""[..usize::from(is_bare)])?;
                        this.value(key, entry)?;
                        this.add(&b"\":"[usize::from(!is_bare)..])?;
                        this.value(value, parts[1].1)
                    })
                }
                _ => Err(Stop::fault(format!("JSON cannot hold a `{}`", types.name(ty)))),
            }
        }
    }

    fn enclose<Item>(
        &mut self,
        brackets: &[u8; 2],
        items: impl IntoIterator<Item = Item>,
        mut write: impl FnMut(&mut Self, Item) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            let cause = format!("holds itself, or nests deeper than the limit of {MAX_DEPTH}");
            return Err(Stop::fault(format!("JSON cannot hold a value that {cause}")));
        }
        self.add(&brackets[..1])?;
        for (index, item) in items.into_iter().enumerate() {
            self.add(&b","[..index.min(1)])?;
            write(self, item)?;
        }
        self.depth -= 1;
        self.add(&brackets[1..])
    }

    fn string(&mut self, bytes: &[u8]) -> Result<(), Stop> {
        let not_text = |_| Stop::fault(format!("JSON cannot hold {}, which is not UTF-8", quoted(bytes)));
        self.heap.require_room(bytes.len())?;
        serde_json::to_writer(&mut self.piece, str::from_utf8(bytes).map_err(not_text)?).map_err(unwritten)
    }

    fn add(&mut self, bytes: &[u8]) -> Result<(), Stop> {
        self.piece.extend_from_slice(bytes);
        if self.piece.len() < PIECE_BYTES { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<(), Stop> {
        self.heap.append(&mut self.text, &self.piece).map(|()| self.piece.clear())
    }
}

fn unwritten(_: serde_json::Error) -> Stop {
    Stop::internal("writing to memory failed")
}
