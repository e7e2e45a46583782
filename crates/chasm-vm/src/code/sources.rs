//! The ways to come by a value.

use chasm_runtime::heap::{Array, LayerView, Map, NO_LAYER, Object, bytes_of, fields_of, header, same_text};
use chasm_runtime::{Runtime, Stop};
use chasm_types::arithmetic::{Binary, Comparison, Unary, reciprocal};
use chasm_types::grid::FlatGrid;
use chasm_types::{Slot, Type};

use super::operands::{Constant, Fixed, Operand, Operands, Out, Register, Staged};
use super::{Source, declare};
use crate::machine::{Halt, Machine};

declare! {
    /// The latest int or reference that was computed.
    Source LastInt {} |machine| machine.last_int;

    /// The latest float that was computed.
    Source LastFloat {} |machine| machine.last_float.to_bits();

    /// An operation on one value.
    Source Apply<Op: Fixed<Unary>, A: Source> { _operation: Op, a: A } |machine| Op::VALUE.apply(a.read(machine)?);

    /// An operation on two values.
    Source Combine<Op: Fixed<Binary>, A: Source, B: Source> { _operation: Op, a: A, b: B } |machine| {
        let (a, b) = (a.read(machine)?, b.read(machine)?);
        let Some(result) = Op::VALUE.apply(a, b) else { return Err(Halt::Trap(|a, _| Stop::division_by_zero(a as i64), a, 0)) };
        result
    };

    /// 1 or 0. `b` is read first, since `a` may be a `Kept` that takes over its register.
    Source Test<Op: Fixed<Comparison>, A: Source, B: Source> { _comparison: Op, a: A, b: B } |machine| {
        let b = b.read(machine)?;
        Op::VALUE.holds(a.read(machine)?, b).into()
    };

    /// A value that is also written to a register on the way.
    Source Kept<A: Source> { to: Out, value: A } |machine| {
        let value = value.read(machine)?;
        to.set(machine, value);
        value
    };

    /// One of two registers, chosen without a branch.
    Source Select<C: Source> { condition: C, yes: Register, no: Register } |machine| {
        std::hint::select_unpredictable(condition.read(machine)? != 0, *yes, *no).get(machine)
    };

    /// Division by a constant of at least 2.
    Source Quotient<A: Source> { a: A, by: Reciprocal } |machine| by.divide(a.read(machine)?);

    /// What is left after that division.
    Source Remainder<A: Source> { a: A, by: Reciprocal, divisor: Constant } |machine| {
        let a = a.read(machine)?;
        a.wrapping_sub(by.divide(a).wrapping_mul(divisor.0))
    };

    /// Of a string or an array.
    Source Length<A: Source> { of: A } |machine| header(of.read(machine)?).length as Slot;

    /// One slot of an array's element or a map's entry.
    Source Element<P: Address> { at: P } |machine| *at.address(machine)?;

    /// A byte of a string.
    Source Byte<I: Source> { text: Register, index: I } |machine| {
        let (bytes, index) = (bytes_of(text.get(machine)), index.read(machine)?);
        if index >= bytes.len() as Slot {
            return Err(Halt::Trap(|index, length| Stop::string_index(index as i64, length as usize), index, bytes.len() as Slot));
        }
        bytes[index as usize].into()
    };

    /// Whether two strings have the same bytes.
    Source TextEqual { a: Register, b: Register } |machine| {
        let (a, b) = (a.get(machine), b.get(machine));
        same_text(a, b).into()
    };

    /// Whether one string sorts before another.
    Source TextLess { a: Register, b: Register } |machine| (bytes_of(a.get(machine)) < bytes_of(b.get(machine))).into();

    /// The index of a map's entry for a key of one slot that is not a string, or -1.
    Source FindWord<K: Source> { map: Register, stride: u32, key: K } |machine| {
        machine.heap().find_word(Map::from_slot(map.get(machine)), *stride as usize, key.read(machine)?) as Slot
    };

    /// The same for a string.
    Source FindText<K: Source> { map: Register, stride: u32, key: K } |machine| {
        machine.heap().find_text(Map::from_slot(map.get(machine)), *stride as usize, key.read(machine)?) as Slot
    };

    /// The same for any key.
    Source Find { map: Register, key: Staged<Vec<Register>> } |machine| {
        machine.heap().find(Map::from_slot(map.get(machine)), key.store(machine)) as Slot
    };

    /// `(array, width, x, y, outside)`
    Source FlatCell { arguments: [Register; 5] } |machine| {
        let (grid, x, y, outside) = flat_arguments(arguments, machine);
        grid.cell(x, y, outside) as Slot
    };

    /// `(array, width, x, y, id)`
    Source FlatNeighbours { arguments: [Register; 5] } |machine| {
        let (grid, x, y, id) = flat_arguments(arguments, machine);
        grid.neighbours(x, y, id) as Slot
    };

    /// The address of the view of a host object's layer, whose name has this type.
    Source ViewLayer<N: Source> { map: Register, ty: Type, name: N } |machine| {
        Object::view_of(map.get(machine), *ty, name.read(machine)?, machine.runtime().types()) as Slot
    };

    /// `(object, name, x, y, view)`
    Source GetCell { ty: Type, arguments: [Register; 5] } |machine| {
        let [map, name, x, y, view] = arguments;
        let view = &*(view.get(machine) as *const LayerView);
        match view.get(x.get(machine), y.get(machine)) {
            Some(id) => id,
            None if std::ptr::eq(view, &NO_LAYER) => {
                return Err(no_layer(machine.runtime(), map.get(machine), *ty, name.get(machine)).into());
            }
            None => 0,
        }
    };
}

#[cold]
#[inline(never)]
unsafe fn no_layer(runtime: &Runtime, map: Slot, ty: Type, name: Slot) -> Stop {
    // SAFETY: the caller has a host object, and a name of this type.
    let found = unsafe { Object::from_slot(map).layer_index(ty, name, runtime.types()) };
    found.err().unwrap_or_else(|| Stop::internal("a layer has no view"))
}

#[inline(always)]
unsafe fn flat_arguments<'a>(arguments: &[Register; 5], machine: &Machine) -> (FlatGrid<'a>, i64, i64, i64) {
    // SAFETY: the first is an array of ints.
    unsafe {
        let int = |index: usize| arguments[index].get(machine) as i64;
        (FlatGrid { cells: Array::from_slot(arguments[0].get(machine)).view(), width: int(1) }, int(2), int(3), int(4))
    }
}

/// A slot of an instance, or of an element, whose index is checked.
pub trait Address: Operands + Clone + 'static {
    /// # Safety
    /// As for [`Source::read`].
    unsafe fn address(&self, machine: &Machine) -> Result<*mut Slot, Halt>;
}

/// In an array whose elements are one slot each.
#[derive(Clone)]
pub struct Simple<A, I> {
    pub array: A,
    pub index: I,
}

/// In any array or map.
#[derive(Clone)]
pub struct Strided<A, I> {
    pub element: Simple<A, I>,
    pub stride: u32,
    pub offset: u32,
}

/// In an instance.
#[derive(Clone)]
pub struct Field<A> {
    pub instance: A,
    pub offset: u32,
}

impl<A: Source> Address for Field<A> {
    #[inline(always)]
    unsafe fn address(&self, machine: &Machine) -> Result<*mut Slot, Halt> {
        // SAFETY: the caller's promise.
        Ok(fields_of(unsafe { self.instance.read(machine)? }).wrapping_add(self.offset as usize))
    }
}

impl<A: Source> Operands for Field<A> {
    fn operands(&mut self, visit: &mut dyn FnMut(Operand)) {
        self.instance.operands(visit);
        visit(Operand::Detail(&format_args!("field {}", self.offset)));
    }
}

impl<A: Source, I: Source> Simple<A, I> {
    #[inline(always)]
    unsafe fn start(&self, machine: &Machine, stride: usize) -> Result<*mut Slot, Halt> {
        // SAFETY: the source is an array or a map.
        let (array, index) = unsafe { (Array::from_slot(self.array.read(machine)?), self.index.read(machine)?) };
        if index >= array.len() as Slot {
            return Err(Halt::Trap(
                |index, length| Stop::array_index(index as i64, length as usize),
                index,
                array.len() as Slot,
            ));
        }
        Ok(array.element(index as usize, stride))
    }
}

impl<A: Source, I: Source> Address for Simple<A, I> {
    #[inline(always)]
    unsafe fn address(&self, machine: &Machine) -> Result<*mut Slot, Halt> {
        // SAFETY: the caller's promise.
        unsafe { self.start(machine, 1) }
    }
}

impl<A: Source, I: Source> Address for Strided<A, I> {
    #[inline(always)]
    unsafe fn address(&self, machine: &Machine) -> Result<*mut Slot, Halt> {
        // SAFETY: the caller's promise.
        Ok(unsafe { self.element.start(machine, self.stride as usize)? }.wrapping_add(self.offset as usize))
    }
}

impl<A: Source, I: Source> Operands for Simple<A, I> {
    fn operands(&mut self, visit: &mut dyn FnMut(Operand)) {
        self.array.operands(visit);
        self.index.operands(visit);
    }
}

impl<A: Source, I: Source> Operands for Strided<A, I> {
    fn operands(&mut self, visit: &mut dyn FnMut(Operand)) {
        self.element.operands(visit);
        visit(Operand::Detail(&format_args!("slot {} of {}", self.offset, self.stride)));
    }
}

/// Divides by multiplying.
#[derive(Clone, Copy)]
pub struct Reciprocal {
    factor: Constant,
    shift: u32,
}

impl Reciprocal {
    /// `divisor` is at least 2.
    pub fn new(divisor: i64) -> Reciprocal {
        let (factor, shift) = reciprocal(divisor);
        Reciprocal { factor: Constant(factor), shift }
    }

    #[inline(always)]
    fn divide(self, dividend: Slot) -> Slot {
        let dividend = dividend as i64;
        let high = ((i128::from(self.factor.0 as i64) * i128::from(dividend)) >> 64) as i64;
        high.wrapping_add(dividend).wrapping_shr(self.shift).wrapping_sub(dividend >> 63) as Slot
    }
}

impl Operands for Reciprocal {
    fn operands(&mut self, visit: &mut dyn FnMut(Operand)) {
        let divisor = (1u128 << (64 + self.shift)).div_ceil(self.factor.0.into());
        visit(Operand::Detail(&format_args!("1/{divisor}")));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reciprocal_divides_exactly() {
        let near_powers = || (1..63).flat_map(|power| [-1, 0, 1].map(|offset| (1i64 << power) + offset));
        for divisor in near_powers().chain(2..300).chain([1_000_000_007, i64::MAX]).filter(|&divisor| divisor >= 2) {
            let multiple = i64::MAX / divisor * divisor;
            for dividend in near_powers().chain([0, divisor - 1, divisor, multiple - 1, multiple, i64::MAX, i64::MIN]) {
                for dividend in [dividend, dividend.wrapping_neg()] {
                    assert_eq!(Reciprocal::new(divisor).divide(dividend as Slot) as i64, dividend / divisor);
                }
            }
        }
    }
}
