//! Reading and assigning variables, attributes, elements and entries, or only some of their fields.

use std::ops::Range;

use chasm_check::typed::{Expression, Kind, LocalId};
use chasm_syntax::Span;
use chasm_types::arithmetic::Comparison;
use chasm_types::{MAP_ENTRY_PREFIX, Routine, Type};
use smallvec::smallvec;

use super::builder::Lowered;
use super::expressions::Unjoined;
use super::{Lowering, nothing};
use crate::{Op, Place, Value, Values};

/// What a chain of fields starts from, with its indices evaluated. Its address is not: that is worked out at each
/// access, since the right side of an assignment may move or remove the element.
#[derive(Clone)]
pub enum Holder {
    Local(LocalId),
    /// The first of its slots.
    Attribute(usize),
    Element {
        ty: Type,
        array: Value,
        index: Value,
    },
    Entry {
        ty: Type,
        map: Value,
        key: Values,
    },
    Temporary(Values),
}

struct Path<'e> {
    holder: Holder,
    slots: Range<usize>,
    root: &'e Expression,
}

impl Path<'_> {
    /// What an absent entry counts as.
    fn zero(&self) -> Option<&Expression> {
        if let Kind::Entry(parts) = &self.root.kind { Some(&parts[2]) } else { None }
    }
}

impl Lowering<'_> {
    fn path<'e>(&mut self, expression: &'e Expression) -> Lowered<Path<'e>> {
        let (mut root, mut offset) = (expression, 0);
        while let Kind::Field(owner, field) = &root.kind {
            (root, offset) = (owner, offset + field);
        }
        let holder = match &root.kind {
            Kind::Local(id) => Holder::Local(*id),
            Kind::Attribute(id) => Holder::Attribute(self.attribute_slots[id.index()]),
            Kind::Element(parts) => {
                let values = self.all(&parts[..])?;
                Holder::Element { ty: parts[0].ty, array: values[0], index: values[1] }
            }
            Kind::Entry(parts) => {
                Holder::Entry { ty: parts[0].ty, map: self.expression(&parts[0])?[0], key: self.expression(&parts[1])? }
            }
            _ => Holder::Temporary(self.expression(root)?),
        };
        Ok(Path { holder, slots: offset..offset + self.types.size(expression.ty), root })
    }

    pub(super) fn read(&mut self, expression: &Expression) -> Lowered {
        let path = self.path(expression)?;
        self.load(&path)
    }

    pub(super) fn assign(&mut self, target: &Expression, value: &Expression) -> Lowered {
        let path = self.path(target)?;
        let value = self.unjoined(value)?;
        self.store_through(&path, target, value)
    }

    pub(super) fn update(&mut self, target: &Expression, value: &Expression) -> Lowered {
        let path = self.path(target)?;
        // `Current` is the leftmost operand, so it is used before any update nested in the value replaces it.
        self.current = self.load(&path)?;
        let value = self.unjoined(value)?;
        self.store_through(&path, target, value)
    }

    fn load(&mut self, path: &Path) -> Lowered {
        let (leaves, slots, span) = (self.types.slots(path.root.ty), path.slots.clone(), path.root.span);
        Ok(match &path.holder {
            Holder::Local(id) => slots.map(|slot| self.builder.get(self.local_slots[id.index()] + slot)).collect(),
            Holder::Attribute(first) => slots
                .map(|slot| self.emit(Op::LoadGlobal((first + slot) as u32), smallvec![], leaves[slot], span)[0])
                .collect(),
            &Holder::Element { ty, array, index } => {
                self.check_index(ty, array, index, span);
                self.load_slots(ty, array, index, slots.start, &leaves[slots])
            }
            Holder::Entry { ty, map, key } => {
                let first = value_offset(key) + slots.start;
                let present =
                    |this: &mut Self, entry| Ok(this.load_slots(*ty, *map, entry, first, &leaves[slots.clone()]));
                let absent = |this: &mut Self| {
                    path.zero().map_or_else(nothing, |zero| Ok(this.expression(zero)?[slots.clone()].into()))
                };
                self.look_up(*ty, *map, key, present, absent)?
            }
            Holder::Temporary(values) => values[slots].into(),
        })
    }

    /// A field of a loop's variable is written to the element as well.
    fn store_through(&mut self, path: &Path, target: &Expression, mut value: Unjoined) -> Lowered {
        if let (Holder::Local(id), Kind::Field(..)) = (&path.holder, &target.kind)
            && let Some((_, holder)) =
                self.loops.iter().filter_map(|open| open.element.as_ref()).find(|element| element.0 == *id)
        {
            let element = Path { holder: holder.clone(), slots: path.slots.clone(), root: path.root };
            value = Unjoined::Whole(self.store(&element, &value)?);
        }
        self.store(path, &value)?;
        nothing()
    }

    /// Gives what it has stored.
    fn store(&mut self, path: &Path, value: &Unjoined) -> Lowered {
        let (first, span) = (path.slots.start, path.root.span);
        match &path.holder {
            Holder::Local(id) => {
                let values = self.join(value);
                self.set_local(*id, first, &values);
                let Ok(position) = self.mirrors.binary_search_by_key(id, |mirror| mirror.0) else { return Ok(values) };
                let holder = Holder::Attribute(self.attribute_slots[self.mirrors[position].1.index()]);
                self.store(&Path { holder, slots: path.slots.clone(), root: path.root }, &Unjoined::Whole(values))
            }
            Holder::Attribute(attribute) => {
                let values = self.join(value);
                for (slot, &value) in (attribute + first..).zip(&values) {
                    self.emit(Op::StoreGlobal(slot as u32), smallvec![value], Type::VOID, span);
                }
                Ok(values)
            }
            &Holder::Element { ty, array, index } => {
                self.check_index(ty, array, index, span);
                let values = self.join(value);
                self.store_slots(ty, array, index, first, &values);
                Ok(values)
            }
            Holder::Entry { ty, map, key } => {
                let present = |this: &mut Self, entry| {
                    let values = this.join(value);
                    this.store_slots(*ty, *map, entry, value_offset(key) + first, &values);
                    Ok(values)
                };
                let absent = |this: &mut Self| {
                    let values = this.join(value);
                    // Without a zero this is a loop's entry, and one that the loop has deleted stays deleted.
                    let Some(zero) = path.zero() else { return Ok(values) };
                    let mut whole =
                        if values.len() == this.types.size(zero.ty) { values.clone() } else { this.expression(zero)? };
                    whole[path.slots.clone()].copy_from_slice(&values);
                    this.routine(Routine::MapInsert, *ty, &[&[*map], &key[..], &whole].concat(), Type::VOID, span);
                    Ok(values)
                };
                self.look_up(*ty, *map, key, present, absent)
            }
            Holder::Temporary(_) => Ok(self.join(value)),
        }
    }

    pub(super) fn check_index(&mut self, ty: Type, array: Value, index: Value, span: Span) {
        self.emit(Op::CheckIndex(ty), smallvec![array, index], Type::VOID, span);
    }

    pub(super) fn load_slots(
        &mut self,
        ty: Type,
        container: Value,
        index: Value,
        first: usize,
        leaves: &[Type],
    ) -> Values {
        let load = |(&leaf, offset)| {
            self.emit(
                Op::LoadElement(Place { container: ty, offset }),
                smallvec![container, index],
                leaf,
                Span::default(),
            )[0]
        };
        leaves.iter().zip(first as u32..).map(load).collect()
    }

    pub(super) fn store_slots(&mut self, ty: Type, container: Value, index: Value, first: usize, values: &[Value]) {
        for (&value, offset) in values.iter().zip(first as u32..) {
            self.emit(
                Op::StoreElement(Place { container: ty, offset }),
                smallvec![container, index, value],
                Type::VOID,
                Span::default(),
            );
        }
    }

    /// The index of a key's entry, and whether it is absent. Every access to a map starts with this, so the optimiser
    /// can share one search between a `has`, a `get` and a `set`.
    pub(super) fn find(&mut self, ty: Type, map: Value, key: &[Value]) -> (Value, Value) {
        let (entry, zero) = (self.int_op(Op::FindEntry(ty), &[&[map], key].concat()), self.int(0));
        (entry, self.compare(Comparison::Less, entry, zero))
    }

    pub(super) fn look_up(
        &mut self,
        ty: Type,
        map: Value,
        key: &[Value],
        present: impl FnOnce(&mut Self, Value) -> Lowered,
        absent: impl FnOnce(&mut Self) -> Lowered,
    ) -> Lowered {
        let (entry, is_absent) = self.find(ty, map, key);
        self.either(is_absent, absent, |this| present(this, entry))
    }
}

/// Where the value starts in an entry with this key.
pub(super) fn value_offset<T>(key: &[T]) -> usize {
    MAP_ENTRY_PREFIX as usize + key.len()
}
