//! From a heap to a snapshot.

use std::rc::Rc;

use ahash::AHashMap;
use chasm_types::{MAP_ENTRY_PREFIX, Slot, Type, TypeKind, Types};
use smol_str::SmolStr;

use super::{Container, Names, Room, Saved, Snapshot};
use crate::heap::{Array, Map, Object, bytes_of};

struct Taking<'a> {
    types: &'a Types,
    /// Every container met so far, in the snapshot's order.
    met: indexmap::IndexMap<Slot, Type, ahash::RandomState>,
    /// By type and variant.
    names: AHashMap<(Type, usize), Rc<Names>>,
}

impl Snapshot {
    /// # Safety
    /// Each is a live value of its type.
    pub unsafe fn take<'v>(types: &Types, values: impl IntoIterator<Item = (Type, &'v [Slot])>) -> Snapshot {
        let mut taking = Taking { types, met: Default::default(), names: AHashMap::new() };
        let values = values.into_iter().map(|(ty, slots)| taking.value(ty, slots)).collect();
        let mut containers = Vec::new();
        while let Some((&object, &ty)) = taking.met.get_index(containers.len()) {
            // SAFETY: the values keep it alive, and it was met as this type.
            containers.push(unsafe { taking.container(ty, object) });
        }
        Snapshot { values, containers }
    }
}

impl Taking<'_> {
    fn value(&mut self, ty: Type, slots: &[Slot]) -> Saved {
        let types = self.types;
        match *types.kind(ty) {
            TypeKind::Int | TypeKind::Float | TypeKind::Bool => Saved::scalar(ty, slots[0]),
            TypeKind::Atom => Saved::Atom(types.atom_name(slots[0] as i64).into()),
            TypeKind::Struct(index) => {
                let (name, fields) = (&types.structs[index].name, &types.structs[index].fields);
                let values = fields.iter().map(|field| self.value(field.ty, &slots[field.offset..])).collect();
                Saved::Struct(self.names((ty, 0), name, fields.iter().map(|field| &field.name)), values)
            }
            TypeKind::Enum(index) => {
                let (name, variant) = (&types.enums[index].name, &types.enums[index].variants[slots[0] as usize]);
                let gathered: Vec<Slot> = variant.slots.iter().map(|&slot| slots[slot]).collect();
                let mut rest = &gathered[..];
                let mut part = |ty| self.value(ty, rest.split_off(..types.size(ty)).unwrap_or_default());
                let payload = variant.payload.iter().map(|&ty| part(ty)).collect();
                Saved::Variant(self.names((ty, slots[0] as usize), name, [&variant.name].into_iter()), payload)
            }
            _ => Saved::Container(self.met.insert_full(slots[0], ty).0),
        }
    }

    fn names<'n>(
        &mut self,
        key: (Type, usize),
        name: &SmolStr,
        members: impl Iterator<Item = &'n SmolStr>,
    ) -> Rc<Names> {
        let new = || Rc::new(Names { of_type: Some(name.clone()), members: members.cloned().collect() });
        self.names.entry(key).or_insert_with(new).clone()
    }

    unsafe fn container(&mut self, ty: Type, object: Slot) -> Container {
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
