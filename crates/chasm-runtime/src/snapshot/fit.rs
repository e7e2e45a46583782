//! Whether a saved value can be restored as a type.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use ahash::AHashMap;
use chasm_types::{Capture, ClosureName, Purpose, Type, TypeKind, Types, WAITING_CALL};
use smol_str::SmolStr;

use super::closures::candidates;
use super::cursors::{MEMBERS, container_of};
use super::{Container, Names, Saved, Snapshot};

impl Snapshot {
    /// Whether a value can be restored as this type.
    pub fn fits(&self, saved: &Saved, ty: Type, types: &Types) -> bool {
        Fit::new(self).fits(saved, ty, types)
    }
}

/// A function type, a name, and the texts and position of a closure and of its wait.
type Sought<'a> = (Type, &'a SmolStr, [Option<[usize; 2]>; 2]);

/// Remembers its answers, since a value may hold a container any number of times.
pub(super) struct Fit<'a> {
    snapshot: &'a Snapshot,
    containers: AHashMap<(usize, Type), bool>,
    candidates: AHashMap<Sought<'a>, Rc<[usize]>>,
    /// The tags of the waiting calls, by their containers.
    calls: AHashMap<(usize, Type), Option<usize>>,
}

impl<'a> Fit<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Fit { snapshot, containers: AHashMap::new(), candidates: AHashMap::new(), calls: AHashMap::new() }
    }

    pub fn fits(&mut self, saved: &'a Saved, ty: Type, types: &Types) -> bool {
        self.is_of_type(saved, ty, types) && !self.is_lost(saved, ty, types)
    }

    /// Whether it is of the right kind but has no counterpart. In an array or a map that costs only the one element.
    fn is_lost(&mut self, saved: &'a Saved, ty: Type, types: &Types) -> bool {
        let (saved, ty) = (self.snapshot.plain(saved), types.body(ty));
        let value = types.as_optional(ty).unwrap_or(ty);
        match saved {
            Saved::Nil => value == ty,
            Saved::Variant(names, _) => variant_index(names, value, types).is_none(),
            _ => types.as_function(value).is_some() && self.tag(saved, value, types).is_none(),
        }
    }

    /// What a function value is among the closures of this type. A waiting call has a match only if the call that it
    /// waits for has one too.
    pub fn tag(&mut self, saved: &'a Saved, ty: Type, types: &Types) -> Option<usize> {
        let Some(first) = self.waiting_call(saved).map(|call| (call.0, ty)) else {
            return self.own_tag(saved, ty, types);
        };
        let (mut chain, mut link) = (Vec::new(), (saved, ty));
        let is_matched = loop {
            let Some((index, captures)) = self.waiting_call(link.0) else { break false };
            // It counts as lost meanwhile, which ends a chain that a damaged save has made into a ring.
            match self.calls.entry((index, link.1)) {
                Entry::Occupied(known) => break known.get().is_some(),
                Entry::Vacant(unknown) => unknown.insert(None),
            };
            let Some(tag) = self.own_tag(link.0, link.1, types) else { break false };
            chain.push(((index, link.1), Some(tag)));
            let wanted = types.closures(link.1)[tag - 1].captures.last().filter(|last| last.name == WAITING_CALL);
            match (captures.field(WAITING_CALL, 0), wanted) {
                (Some(callee), Some(wanted)) => link = (callee, wanted.ty),
                (callee, _) => break callee.is_none(),
            }
        };
        self.calls.extend(chain.into_iter().filter(|_| is_matched));
        self.calls[&first]
    }

    /// Its container and its captures.
    fn waiting_call(&self, saved: &Saved) -> Option<(usize, &'a Saved)> {
        let &Saved::Container(index) = saved else { return None };
        let Container::Closure(closure) = &self.snapshot.containers[index] else { return None };
        closure.wait.map(|_| (index, &closure.captures))
    }

    fn own_tag(&mut self, saved: &'a Saved, ty: Type, types: &Types) -> Option<usize> {
        let (snapshot, known) = (self.snapshot, types.closures(ty));
        let (name, place, captures) = match (saved, snapshot.container(saved)) {
            (Saved::Function(name), _) if name.is_empty() => return Some(0),
            (Saved::Function(name), _) => (name, [None; 2], &Saved::Nil),
            (_, Some(Container::Closure(one))) => {
                (&one.within, [Some([one.texts, one.position]), one.wait], &one.captures)
            }
            _ => return None,
        };
        let find = || {
            let literal = |[texts, position]: [usize; 2]| ClosureName::Literal {
                within: name.clone(),
                position,
                texts: snapshot.texts[texts].clone(),
            };
            let code = place[0].map_or_else(|| ClosureName::Function(name.clone()), literal);
            let Some([texts, position]) = place[1] else { return candidates(&code, known).into() };
            let wait = ClosureName::Wait { within: code.into(), position, texts: snapshot.texts[texts].clone() };
            candidates(&wait, known).into()
        };
        let tags = self.candidates.entry((ty, name, place)).or_insert_with(find).clone();
        let mut is_there = |(position, capture): (usize, &Capture)| {
            let may_be_nil = !capture.is_present && types.as_optional(types.body(capture.ty)).is_some();
            capture.is_spare
                || captures.field(&capture.name, position).is_some_and(|saved| {
                    (may_be_nil || !matches!(snapshot.plain(saved), Saved::Nil))
                        && self.is_of_type(saved, capture.ty, types)
                })
        };
        tags.iter().copied().find(|&tag| known[tag - 1].captures.iter().enumerate().all(&mut is_there))
    }

    /// Looks no further than the next struct, enum or closure, whose members are matched one by one.
    fn is_of_type(&mut self, saved: &'a Saved, ty: Type, types: &Types) -> bool {
        match (self.snapshot.plain(saved), types.kind(ty)) {
            (Saved::Nil, _) => true,
            (_, &(TypeKind::Optional(held) | TypeKind::Instance(Purpose::Class | Purpose::Variable, held))) => {
                self.is_of_type(saved, held, types)
            }
            (cursor, TypeKind::Instance(Purpose::Cursor, _)) => (0..2).all(|position| {
                let container = cursor.field(MEMBERS[position], position);
                container.is_some_and(|container| self.fits(container, container_of(ty, types), types))
            }),
            (Saved::Atom(_), TypeKind::Atom) | (Saved::Function(_), TypeKind::Function(..)) => true,
            (Saved::Struct(names, _), &TypeKind::Struct(index)) => {
                let is_known = |member| types.structs[index].fields.iter().any(|field| &field.name == member);
                may_be_called(names, ty, || names.members.is_empty() || names.members.iter().any(is_known), types)
            }
            (Saved::Variant(names, _), TypeKind::Enum(_)) => may_be_called(names, ty, || true, types),
            (&Saved::Container(index), kind) => match (&self.snapshot.containers[index], kind) {
                (Container::String(_), TypeKind::String)
                | (Container::Builder(_), TypeKind::Builder)
                | (Container::Closure(_), TypeKind::Function(..)) => true,
                _ if let Some(&known) = self.containers.get(&(index, ty)) => known,
                (container, _) => {
                    let answer = self.holds_type(container, ty, types);
                    self.containers.insert((index, ty), answer);
                    answer
                }
            },
            (scalar, _) => is_scalar_of_type(scalar, ty),
        }
    }

    fn holds_type(&mut self, container: &'a Container, ty: Type, types: &Types) -> bool {
        match (container, types.kind(ty)) {
            (Container::Object(_, object), TypeKind::Object(kind)) => kind.has(&**object),
            (Container::SavedObject(name, text), TypeKind::Object(kind)) => {
                name == kind.name && (kind.load)(text).is_some()
            }
            (Container::Scalars(_, held, slots), &TypeKind::Array(element)) => {
                let element = types.as_optional(element).unwrap_or(element);
                *held == element || slots.iter().all(|&slot| is_scalar_of_type(&Saved::scalar(*held, slot), element))
            }
            (Container::Array(_, elements), &TypeKind::Array(element)) => {
                elements.iter().all(|saved| self.is_of_type(saved, element, types))
            }
            (Container::Map(entries), &TypeKind::Map(key, value)) => {
                entries.iter().all(|[a, b]| self.is_of_type(a, key, types) && self.is_of_type(b, value, types))
            }
            _ => false,
        }
    }
}

#[inline]
pub(super) fn is_scalar_of_type(saved: &Saved, ty: Type) -> bool {
    match (saved, ty) {
        (&Saved::Float(float), Type::INT) => is_whole(float),
        (Saved::Int(_), Type::INT | Type::FLOAT) | (Saved::Float(_), Type::FLOAT) | (Saved::Bool(_), Type::BOOL) => {
            true
        }
        _ => false,
    }
}

pub(super) fn variant_index(names: &Names, ty: Type, types: &Types) -> Option<usize> {
    types.as_enum(ty)?.variants.iter().position(|variant| Some(&variant.name) == names.members.first())
}

/// Whether an int holds exactly this number.
fn is_whole(float: f64) -> bool {
    float.fract() == 0.0 && float.abs() < -(i64::MIN as f64)
}

/// See [`Names::of_type`].
pub(super) fn type_name(types: &Types, ty: Type) -> Option<[&str; 2]> {
    match types.identity(ty) {
        Some(identity) => Some([&identity.owner, &identity.name]),
        None => types.as_struct(ty).map(|record| ["", &record.name]),
    }
}

/// Whether the type that these names came from may be this one now.
fn may_be_called(names: &Names, ty: Type, has_common_member: impl FnOnce() -> bool, types: &Types) -> bool {
    let Some([owner, name]) = &names.of_type else { return true };
    let is_it = |ty| type_name(types, ty) == Some([owner, name]);
    is_it(ty) || (!types.all().any(is_it) && has_common_member())
}
