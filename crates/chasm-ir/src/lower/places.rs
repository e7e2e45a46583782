//! Reading and assigning variables, attributes, elements, entries and instances, or only some of their fields.

use std::ops::Range;

use chasm_check::typed::{Expression, Kind, Provenance};
use chasm_syntax::Span;
use chasm_types::arithmetic::Comparison;
use chasm_types::{MAP_ENTRY_PREFIX, Routine, Type};
use smallvec::smallvec;

use super::bindings::Binding;
use super::builder::Lowered;
use super::expressions::Unjoined;
use super::{Lowering, nothing};
use crate::{Op, Place, Value, Values};

/// What a chain of fields starts from, with its indices evaluated. Its address is not: that is worked out at each
/// access, since the right side of an assignment may move or remove the element.
enum Holder<'e> {
    Bound(Binding),
    Element {
        ty: Type,
        array: Value,
        index: Value,
    },
    /// With what an absent one counts as.
    Entry {
        ty: Type,
        map: Value,
        key: Values,
        zero: &'e Expression,
    },
    Temporary(Values),
}

struct Path<'e> {
    holder: Holder<'e>,
    slots: Range<usize>,
    root: &'e Expression,
}

impl Lowering<'_> {
    fn path<'e>(&mut self, expression: &'e Expression) -> Lowered<Path<'e>> {
        let (mut root, mut offset) = (expression, 0);
        while let Kind::Field(owner, field) = &root.kind {
            (root, offset) = (owner, offset + field);
        }
        let holder = match &root.kind {
            Kind::Local(id) => Holder::Bound(self.bindings[id].clone()),
            Kind::Attribute(id) => Holder::Bound(Binding::Attribute(self.attribute_slots[id.index()])),
            Kind::Instance(object) => Holder::Bound(self.expression(object).map(|it| self.instance(object.ty, it[0]))?),
            Kind::Element(parts) => {
                let values = self.all(&parts[..])?;
                Holder::Element { ty: parts[0].ty, array: values[0], index: values[1] }
            }
            Kind::Entry(parts) => {
                let (map, key) = (self.expression(&parts[0])?[0], self.expression(&parts[1])?);
                Holder::Entry { ty: parts[0].ty, map, key, zero: &parts[2] }
            }
            Kind::AddedEntry(parts) => Holder::Bound(self.added_entry(parts, root.span)?),
            _ => Holder::Temporary(self.expression(root)?),
        };
        Ok(Path { holder, slots: offset..offset + self.types.size(expression.ty), root })
    }

    fn added_entry(&mut self, [map, key, zero]: &[Expression; 3], span: Span) -> Lowered<Binding> {
        let (ty, map, key) = (map.ty, self.expression(map)?[0], self.expression(key)?);
        let absent = |this: &mut Self| {
            let value = this.expression(zero)?;
            this.insert_zero(ty, map, &key, &value, span)?;
            Ok(smallvec![this.find(ty, map, &key).0])
        };
        let entry = self.look_up(ty, map, &key, |_, entry| Ok(smallvec![entry]), absent)?[0];
        Ok(self.element(ty, map, entry, value_offset(&key)))
    }

    /// Working out a zero runs the fields' defaults, which may have added the key themselves.
    fn insert_zero(&mut self, ty: Type, map: Value, key: &[Value], value: &[Value], span: Span) -> Lowered {
        let present = |this: &mut Self, entry| {
            this.store_slots(ty, map, entry, value_offset(key), value);
            nothing()
        };
        let absent = |this: &mut Self| {
            Ok(this.routine(Routine::MapInsert, ty, &[&[map], key, value].concat(), Type::VOID, span))
        };
        self.look_up(ty, map, key, present, absent)
    }

    /// What a ref stands for.
    pub(super) fn bind_place(&mut self, place: &Expression, is_followed: bool) -> Lowered<Binding> {
        let Path { holder, slots, root } = self.path(place)?;
        let binding = match holder {
            Holder::Bound(binding) => binding,
            Holder::Element { ty, array, index } => {
                self.check_index(ty, array, index, root.span);
                self.element(ty, array, index, 0)
            }
            Holder::Entry { .. } | Holder::Temporary(_) => unreachable!("the checker only passes places"),
        };
        Ok(match binding.part(slots) {
            part @ Binding::Element { ty, offset, .. } if is_followed => {
                let (container, index) = self.address(&part, root.span)?;
                let cursor = self.new_cursor(ty, container, index, root.span);
                Binding::Followed { ty, cursor: self.builder.declare(cursor), offset }
            }
            part => part,
        })
    }

    pub(super) fn read(&mut self, expression: &Expression) -> Lowered {
        let path = self.path(expression)?;
        self.load(&path)
    }

    pub(super) fn assign(&mut self, target: &Expression, value: &Expression) -> Lowered {
        if let Kind::Local(id) = target.kind
            && !self.bindings.contains_key(&id)
        {
            match self.known_closure(value) {
                Some(closure) => self.bind(id, closure),
                None => self.expression(value).map(|values| self.declare(id, &values))?,
            }
            return nothing();
        }
        let path = self.path(target)?;
        let value = self.unjoined(value)?;
        self.store(path, target, &value)
    }

    pub(super) fn update(&mut self, target: &Expression, value: &Expression) -> Lowered {
        let path = self.path(target)?;
        // `Current` is the leftmost operand, so it is used before any update nested in the value replaces it.
        self.current = self.load(&path)?;
        let value = self.unjoined(value)?;
        self.store(path, target, &value)
    }

    fn load(&mut self, path: &Path) -> Lowered {
        let (leaves, slots, span) = (self.types.slots(path.root.ty), path.slots.clone(), path.root.span);
        Ok(match &path.holder {
            Holder::Bound(binding) => self.load_bound(binding, slots.start, &leaves[slots], span)?,
            &Holder::Element { ty, array, index } => {
                self.check_index(ty, array, index, span);
                self.load_slots(ty, array, index, slots.start, &leaves[slots])
            }
            Holder::Entry { ty, map, key, zero } => {
                let first = value_offset(key) + slots.start;
                let present =
                    |this: &mut Self, entry| Ok(this.load_slots(*ty, *map, entry, first, &leaves[slots.clone()]));
                self.look_up(*ty, *map, key, present, |this| Ok(this.expression(zero)?[slots.clone()].into()))?
            }
            Holder::Temporary(values) => values[slots].into(),
        })
    }

    fn store(&mut self, path: Path, target: &Expression, value: &Unjoined) -> Lowered {
        let (first, span) = (path.slots.start, path.root.span);
        let is_element =
            |id: chasm_check::typed::LocalId| self.function.locals[id.index()].provenance == Provenance::Element;
        match path.holder {
            // `x = other` leaves the collection alone.
            Holder::Bound(Binding::Mirrored(both)) if matches!(target.kind, Kind::Local(id) if is_element(id)) => {
                self.store_bound(&both[0], first, value, span)?;
            }
            Holder::Bound(binding) => _ = self.store_bound(&binding, first, value, span)?,
            Holder::Element { ty, array, index } => {
                self.check_index(ty, array, index, span);
                let values = self.join(value);
                self.store_slots(ty, array, index, first, &values);
            }
            Holder::Entry { ty, map, key, zero } => {
                let present = |this: &mut Self, entry| {
                    let values = this.join(value);
                    this.store_slots(ty, map, entry, value_offset(&key) + first, &values);
                    nothing()
                };
                let absent = |this: &mut Self| {
                    let values = this.join(value);
                    if values.len() == this.types.size(zero.ty) {
                        return Ok(this.routine(
                            Routine::MapInsert,
                            ty,
                            &[&[map], &key[..], &values].concat(),
                            Type::VOID,
                            span,
                        ));
                    }
                    let mut whole = this.expression(zero)?;
                    whole[path.slots.clone()].copy_from_slice(&values);
                    this.insert_zero(ty, map, &key, &whole, span)
                };
                self.look_up(ty, map, &key, present, absent)?;
            }
            Holder::Temporary(_) => {}
        }
        nothing()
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
            self.load_slot(Op::LoadElement(Place { container: ty, offset }), smallvec![container, index], leaf)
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
