//! Array literals, and the methods that are more than one routine.

use chasm_check::typed::{Expression, Kind, Method};
use chasm_syntax::Span;
use chasm_types::arithmetic::Comparison;
use chasm_types::cursor::Move;
use chasm_types::{Routine, Slot, Type};
use smallvec::smallvec;

use super::builder::Lowered;
use super::places::value_offset;
use super::{Lowering, nothing};
use crate::{Op, Value, Values};

impl Lowering<'_> {
    pub(super) fn array(&mut self, elements: &[Expression], ty: Type, span: Span) -> Lowered {
        // A table of constants is data, so that a level of 200,000 cells is not 200,000 instructions.
        let stride = self.types.stride(ty);
        let mut slots = vec![0; elements.len() * stride];
        if !slots.is_empty()
            && elements.iter().zip(slots.chunks_mut(stride)).all(|(element, slots)| write_constant(element, slots))
        {
            let bytes = self.string(&slots.iter().flat_map(|slot| slot.to_le_bytes()).collect::<Vec<u8>>());
            return Ok(self.routine(Routine::ArrayFromBytes, ty, &[bytes], ty, span));
        }
        let capacity = self.int(elements.len() as i64);
        let array = self.new_array(ty, capacity, span);
        for element in elements {
            let values = self.expression(element)?;
            self.push(ty, array, &values, span);
        }
        Ok(smallvec![array])
    }

    fn new_array(&mut self, ty: Type, capacity: Value, span: Span) -> Value {
        let is_fixed = self.int(0);
        self.routine(Routine::ArrayNew, ty, &[capacity, is_fixed], ty, span)[0]
    }

    fn push(&mut self, ty: Type, array: Value, element: &[Value], span: Span) -> Values {
        self.emit(Op::Push(ty), [&[array], element].concat().into(), Type::VOID, span)
    }

    pub(super) fn method(&mut self, method: Method, arguments: &[Expression], result: Type, span: Span) -> Lowered {
        let (ty, values) = (arguments[0].ty, self.all(arguments)?);
        let (container, rest) = (values[0], &values[1..]);
        Ok(match method {
            Method::Length => self.emit(Op::Length(ty), values, result, span),
            Method::Push => self.push(ty, container, rest, span),
            Method::Pop => self.emit(Op::Pop(ty), values, result, span),
            Method::PassOver => {
                self.announce(ty, Move::PassOver, &values, span);
                smallvec![]
            }
            Method::Swap => {
                self.announce(ty, Move::Swap, &values, span);
                let leaves = self.types.slots(self.types.key_and_value(ty).1);
                let [first, second] = [rest[0], rest[1]].map(|index| {
                    self.check_index(ty, container, index, span);
                    self.load_slots(ty, container, index, 0, leaves)
                });
                self.store_slots(ty, container, rest[0], 0, &second);
                self.store_slots(ty, container, rest[1], 0, &first);
                smallvec![]
            }
            Method::Contains => {
                let (absent, index) =
                    (self.int(-1), self.routine(Routine::ArrayIndexOf, ty, &values, Type::INT, span)[0]);
                smallvec![self.compare(Comparison::Less, absent, index)]
            }
            Method::Has => {
                let (_, is_absent) = self.find(ty, container, rest);
                smallvec![self.not(is_absent)]
            }
            Method::Delete => {
                let remove = |this: &mut Self, entry| {
                    Ok(this.routine(Routine::MapRemove, ty, &[container, entry], Type::VOID, span))
                };
                self.look_up(ty, container, rest, remove, |_| nothing())?
            }
            Method::GetOr => {
                let (key, otherwise) = rest.split_at(rest.len() - self.types.size(result));
                let load = |this: &mut Self, entry| {
                    Ok(this.load_slots(ty, container, entry, value_offset(key), this.types.slots(result)))
                };
                self.look_up(ty, container, key, load, |_| Ok(otherwise.into()))?
            }
            Method::Keys | Method::Values => {
                let count = self.routine(Routine::MapCount, ty, &[container], Type::INT, span)[0];
                let array = self.new_array(result, count, span);
                self.for_each_entry(ty, container, None, Vec::new(), span, |this, visit| {
                    Ok(this.push(result, array, if method == Method::Keys { &visit.key } else { &visit.value }, span))
                })?;
                smallvec![array]
            }
        })
    }
}

/// Writes the slots of a value made only of literal numbers, if this is one.
fn write_constant(value: &Expression, slots: &mut [Slot]) -> bool {
    match (&value.kind, &mut *slots) {
        (Kind::Scalar(bits), [slot, ..]) => *slot = *bits,
        (Kind::Record(None, parts), _) => {
            return parts.iter().all(|(offset, part)| write_constant(part, &mut slots[*offset..]));
        }
        _ => return false,
    }
    true
}
