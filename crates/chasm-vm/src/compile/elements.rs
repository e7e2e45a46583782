//! Chooses the instruction for a group of accesses to one element.

use chasm_ir::{Instruction, Op, Value};
use chasm_types::{SlotKind, Type};

use super::choose::{list, operations, source};
use super::select::Selector;
use crate::code::operands::{Constant, Out, Register};
use crate::code::sources::{Address, Combine, Element, Field, Simple, Strided};
use crate::code::{Source, steps};

type Sum<B> = Combine<operations::Add, Register, B>;

impl Selector<'_> {
    pub fn access(&mut self, container: Type, group: &[Instruction]) {
        let (array, index) = (self.register(group[0].arguments[0]), group[0].arguments[1]);
        if self.program.types.as_instance(container).is_some() {
            return match group {
                [only] => self.access_one(Field { instance: array, offset: offset(only) }, only),
                _ => self.access_several(Field { instance: array, offset: 0 }, group),
            };
        }
        source!(self, index, [displaced, summed, constant, last_int], |index| self.access_at(
            container,
            Simple { array, index },
            group
        ));
    }

    /// A fused addition of a constant.
    fn displaced(&mut self, index: Value) -> Option<Sum<Constant>> {
        let sides = &self.fused[index.index()]?.arguments;
        Some(Combine { _operation: operations::Add, b: self.constant(sides[1])?, a: self.register(sides[0]) })
    }

    /// Any other fused addition.
    fn summed(&mut self, index: Value) -> Option<Sum<Register>> {
        let sides = &self.fused[index.index()]?.arguments;
        Some(Combine { _operation: operations::Add, a: self.register(sides[0]), b: self.register(sides[1]) })
    }

    fn access_at(&mut self, container: Type, element: Simple<Register, impl Source>, group: &[Instruction]) {
        let stride = self.program.types.stride(container) as u32;
        let accesses = &group[usize::from(matches!(group[0].op, Op::CheckIndex(_)))..];
        match accesses {
            [] => self.emit(steps::Check { at: element }),
            [only] if stride == 1 => self.access_one(element, only),
            [only] => self.access_one(Strided { element, stride, offset: offset(only) }, only),
            _ => self.access_several(Strided { element, stride, offset: 0 }, accesses),
        }
    }

    fn access_several(&mut self, at: impl Address, accesses: &[Instruction]) {
        if matches!(accesses[0].op, Op::LoadElement(_)) {
            let fields = accesses.iter().map(|load| (Out(load.result().0), offset(load))).collect();
            list!(fields, [2, 3, 4, 5, 6, 7, 8], |fields| self.emit(steps::LoadFields { at, fields }));
        } else {
            let fields = accesses.iter().map(|store| (self.register(store.arguments[2]), offset(store))).collect();
            list!(fields, [2, 3, 4, 5, 6, 7, 8], |fields| self.emit(steps::StoreFields { at, fields }));
        }
    }

    fn access_one(&mut self, at: impl Address, access: &Instruction) {
        match access.arguments.get(2) {
            None => self.set(access.result(), Element { at }),
            Some(&value) if self.function.kind(value) == SlotKind::Reference => {
                let value = self.register(value);
                self.emit_calling(steps::Replace { at, value });
            }
            Some(&value) => {
                source!(self, value, [constant, last_int, last_float], |value| self.emit(steps::Store { at, value }))
            }
        }
    }
}

fn offset(access: &Instruction) -> u32 {
    if let Op::LoadElement(place) | Op::StoreElement(place) = access.op { place.offset } else { 0 }
}
