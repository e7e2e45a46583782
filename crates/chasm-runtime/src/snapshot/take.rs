//! From a heap to a snapshot.

use std::rc::Rc;
use std::sync::Arc;

use ahash::AHashMap;
use chasm_types::cursor::{HOLDER, SOURCE};
use chasm_types::{ClosureName, MAP_ENTRY_PREFIX, Purpose, Slot, Type, TypeKind, Types};
use indexmap::{IndexMap, IndexSet};
use smol_str::SmolStr;

use super::cursors::{MEMBERS, Serials, container_of};
use super::fit::type_name;
use super::{Closure, Container, Names, Room, Saved, Snapshot};
use crate::heap::{Array, Map, Object, bytes_of};

struct Taking<'a> {
    types: &'a Types,
    /// Every container met so far, in the snapshot's order. A closure has its tag, and no object if it captures nothing.
    met: IndexSet<(Slot, Type, u32), ahash::RandomState>,
    /// By type, and variant or tag.
    names: AHashMap<(Type, usize), Rc<Names>>,
    /// By their addresses.
    texts: IndexMap<*const u64, Arc<[u64]>>,
    serials: Serials,
}

impl Snapshot {
    /// # Safety
    /// Each is a live value of its type.
    pub unsafe fn take<'v>(types: &Types, values: impl IntoIterator<Item = (Type, &'v [Slot])>) -> Snapshot {
        let mut taking = Taking {
            types,
            met: Default::default(),
            names: AHashMap::new(),
            texts: IndexMap::new(),
            serials: Serials::default(),
        };
        let values = values.into_iter().map(|(ty, slots)| taking.value(ty, slots)).collect();
        let mut containers = Vec::new();
        while let Some(&(object, ty, tag)) = taking.met.get_index(containers.len()) {
            // SAFETY: the values keep it alive, and it was met as this type.
            containers.push(unsafe { taking.container(ty, object, tag as usize) });
        }
        Snapshot { values, containers, texts: taking.texts.into_values().collect() }
    }
}

impl Taking<'_> {
    fn value(&mut self, ty: Type, slots: &[Slot]) -> Saved {
        let types = self.types;
        match *types.kind(ty) {
            TypeKind::Int | TypeKind::Float | TypeKind::Bool => Saved::scalar(ty, slots[0]),
            TypeKind::Atom => Saved::Atom(types.atom_name(slots[0] as i64).into()),
            TypeKind::Struct(index) => {
                let fields = &types.structs[index].fields;
                let values = fields.iter().map(|field| self.value(field.ty, &slots[field.offset..])).collect();
                Saved::Struct(self.names((ty, 0), fields.iter().map(|field| &field.name)), values)
            }
            TypeKind::Enum(index) => {
                let variant = &types.enums[index].variants[slots[0] as usize];
                let gathered: Vec<Slot> = variant.slots.iter().map(|&slot| slots[slot]).collect();
                let mut rest = &gathered[..];
                let mut part = |ty| self.value(ty, rest.split_off(..types.size(ty)).unwrap_or_default());
                let payload = variant.payload.iter().map(|&ty| part(ty)).collect();
                Saved::Variant(self.names((ty, slots[0] as usize), [&variant.name].into_iter()), payload)
            }
            TypeKind::Optional(_) if slots[0] == 0 => Saved::Nil,
            TypeKind::Optional(value) => self.value(value, &slots[1..]),
            TypeKind::Function(..) if slots[0] == 0 => Saved::Function(SmolStr::default()),
            TypeKind::Function(..) => {
                let closure = &types.closures(ty)[slots[0] as usize - 1];
                if let ClosureName::Function(name) = &closure.name {
                    return Saved::Function(name.clone());
                }
                let object = closure.environment.map_or(0, |_| slots[1]);
                Saved::Container(self.met.insert_full((object, ty, slots[0] as u32)).0)
            }
            TypeKind::Tuple(_) => unreachable!("nothing keeps several results"),
            _ => Saved::Container(self.met.insert_full((slots[0], ty, 0)).0),
        }
    }

    fn names<'n>(&mut self, key: (Type, usize), members: impl Iterator<Item = &'n SmolStr>) -> Rc<Names> {
        let of_type = || type_name(self.types, key.0).map(|parts| parts.map(SmolStr::from));
        let new = || Rc::new(Names { of_type: of_type(), members: members.cloned().collect() });
        self.names.entry(key).or_insert_with(new).clone()
    }

    unsafe fn closure(&mut self, ty: Type, object: Slot, tag: usize) -> Closure {
        let (types, closure) = (self.types, &self.types.closures(ty)[tag - 1]);
        let mut place =
            |texts: &Arc<[u64]>, position| [self.texts.insert_full(texts.as_ptr(), texts.clone()).0, position];
        let (name, wait) = match &closure.name {
            ClosureName::Wait { within, position, texts } => (&**within, Some(place(texts, *position))),
            name => (name, None),
        };
        let ClosureName::Literal { within, position, texts } = name else { unreachable!("it has no name") };
        let [texts, position] = place(texts, *position);
        // SAFETY: the caller has the closure's environment, if it has one.
        let slots = |held| unsafe { Array::from_slot(object).fields(types.stride(held)) };
        let mut rest = closure.environment.map_or(&[][..], slots);
        let mut part = |ty| self.value(ty, rest.split_off(..types.size(ty)).unwrap_or_default());
        let values = closure.captures.iter().map(|capture| part(capture.ty)).collect();
        let captures = Saved::Struct(self.names((ty, tag), closure.captures.iter().map(|one| &one.name)), values);
        Closure { within: within.clone(), texts, position, wait, captures }
    }

    unsafe fn container(&mut self, ty: Type, object: Slot, tag: usize) -> Container {
        if tag > 0 {
            // SAFETY: the caller's promise.
            return Container::Closure(Box::new(unsafe { self.closure(ty, object, tag) }));
        }
        let (stride, (key, value)) = (self.types.stride(ty), self.types.key_and_value(ty));
        // SAFETY: the caller has a live object of this type, and indices stay below its length.
        unsafe {
            let array = Array::from_slot(object);
            let slots = |first: *mut Slot| std::slice::from_raw_parts(first.cast_const(), stride);
            let room = || Room { capacity: array.full_capacity(), is_fixed: array.is_fixed() };
            match self.types.kind(ty) {
                TypeKind::String => Container::String(bytes_of(object).into()),
                TypeKind::Builder => Container::Builder(array.view().into()),
                TypeKind::Object(kind) => Container::Object(kind.name, (kind.copy)(Object::value(object))),
                &TypeKind::Instance(Purpose::Class, held) => {
                    Container::Instance(self.value(held, array.fields(stride)))
                }
                TypeKind::Instance(Purpose::Cursor, _) => {
                    let (fields, container) = (array.fields(stride), container_of(ty, self.types));
                    let both = [HOLDER, SOURCE].map(|field| self.value(container, &fields[field..]));
                    let positions = self.serials.positions(fields, container, self.types).map(Saved::Int);
                    let names = self.names((ty, 0), MEMBERS.map(SmolStr::new_static).iter());
                    Container::Instance(Saved::Struct(names, both.into_iter().chain(positions).collect()))
                }
                &TypeKind::Instance(_, held) => Container::Variable(self.value(held, array.fields(stride))),
                TypeKind::Map(..) => {
                    let entry = |entry| {
                        let pair = &slots(entry)[MAP_ENTRY_PREFIX as usize..];
                        [self.value(key, pair), self.value(value, &pair[self.types.size(key)..])]
                    };
                    Container::Map(Map::from_slot(object).live_entries(stride).map(entry).collect())
                }
                _ if matches!(value, Type::INT | Type::FLOAT | Type::BOOL) => {
                    Container::Scalars(room(), value, array.view().into())
                }
                _ => {
                    let element = |index| self.value(value, slots(array.element(index, stride)));
                    Container::Array(room(), (0..array.len()).map(element).collect())
                }
            }
        }
    }
}
