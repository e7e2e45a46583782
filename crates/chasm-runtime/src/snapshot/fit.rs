//! Whether a saved value can be restored as a type.

use std::collections::BTreeSet;

use chasm_types::{Struct, Type, TypeKind, Types};

use super::{Container, Names, Saved, Snapshot};

impl Snapshot {
    /// Whether a value can be restored as this type.
    pub fn fits(&self, saved: &Saved, ty: Type, types: &Types) -> bool {
        self.is_of_type(saved, ty, types, &mut BTreeSet::new()) && !is_lost_variant(saved, ty, types)
    }

    /// Looks no further than the next struct or enum, whose members are matched one by one. `passed` has the
    /// containers that have been looked into, since a value may hold one any number of times.
    fn is_of_type(&self, saved: &Saved, ty: Type, types: &Types, passed: &mut BTreeSet<(usize, Type)>) -> bool {
        match (saved, types.kind(ty)) {
            (Saved::Int(_), TypeKind::Int | TypeKind::Float) => true,
            (&Saved::Float(float), TypeKind::Int) => is_whole(float),
            (Saved::Float(_), TypeKind::Float)
            | (Saved::Bool(_), TypeKind::Bool)
            | (Saved::Atom(_), TypeKind::Atom) => true,
            (Saved::Struct(names, _), &TypeKind::Struct(index)) => {
                let Struct { name, fields, .. } = &types.structs[index];
                let is_known = |member| fields.iter().any(|field| &field.name == member);
                may_be_called(names, name, || names.members.is_empty() || names.members.iter().any(is_known), types)
            }
            (Saved::Variant(names, _), &TypeKind::Enum(index)) => {
                may_be_called(names, &types.enums[index].name, || true, types)
            }
            (&Saved::Container(index), kind) => match (&self.containers[index], kind) {
                (Container::String(_), TypeKind::String) | (Container::Builder(_), TypeKind::Builder) => true,
                (Container::Object(_, object), TypeKind::Object(kind)) => kind.has(&**object),
                (Container::SavedObject(name, text), TypeKind::Object(kind)) => {
                    name == kind.name && (kind.load)(text).is_some()
                }
                (Container::Scalars(_, Type::FLOAT, slots), &TypeKind::Array(Type::INT)) => {
                    !passed.insert((index, ty)) || slots.iter().all(|&slot| is_whole(f64::from_bits(slot)))
                }
                (Container::Scalars(_, held, slots), &TypeKind::Array(element)) => {
                    slots.is_empty() || self.is_of_type(&Saved::scalar(*held, 0), element, types, passed)
                }
                (Container::Array(_, elements), &TypeKind::Array(element)) => {
                    !passed.insert((index, ty))
                        || elements.iter().all(|saved| self.is_of_type(saved, element, types, passed))
                }
                (Container::Map(entries), &TypeKind::Map(key, value)) => {
                    !passed.insert((index, ty))
                        || entries.iter().all(|[a, b]| {
                            self.is_of_type(a, key, types, passed) && self.is_of_type(b, value, types, passed)
                        })
                }
                _ => false,
            },
            _ => false,
        }
    }
}

pub(super) fn variant_index(names: &Names, ty: Type, types: &Types) -> Option<usize> {
    types.as_enum(ty)?.variants.iter().position(|variant| Some(&variant.name) == names.members.first())
}

fn is_lost_variant(saved: &Saved, ty: Type, types: &Types) -> bool {
    matches!(saved, Saved::Variant(names, _) if variant_index(names, ty, types).is_none())
}

/// Whether an int holds exactly this number.
fn is_whole(float: f64) -> bool {
    float.fract() == 0.0 && float.abs() < -(i64::MIN as f64)
}

/// Whether the type that these names came from may be called `name` now.
fn may_be_called(names: &Names, name: &str, has_common_member: impl FnOnce() -> bool, types: &Types) -> bool {
    let mut all = types.structs.iter().map(|one| &one.name).chain(types.enums.iter().map(|one| &one.name));
    names.of_type.as_ref().is_none_or(|old| old == name || (all.all(|other| other != old) && has_common_member()))
}
