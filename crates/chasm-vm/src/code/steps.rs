//! The things to do with values.

use std::sync::atomic::Ordering::Relaxed;

use chasm_runtime::heap::{Array, Heap, LayerView, Recipe, Reuse, drop_count, fields_of, retain};
use chasm_runtime::{Builtin, Runner, Stop};
use chasm_types::{MAX_CALL_DEPTH, Part, Routine, Slot, Type};

use super::operands::{Callee, Constant, Global, List, Operand, Operands, Out, Register, Reserved, Staged, Target};
use super::sources::Address;
use super::{Source, declare};
use crate::machine::{FrameHeader, Halt, Link, Machine, Step};

declare! {
    /// Computes an int or a reference, which becomes `LastInt`.
    Step SetInt<A: Source> { to: Out, value: A } |machine| {
        machine.last_int = value.read(machine)?;
        to.set(machine, machine.last_int);
    };

    /// Computes a float, which becomes `LastFloat`.
    Step SetFloat<A: Source> { to: Out, value: A } |machine| {
        let value = value.read(machine)?;
        machine.last_float = f64::from_bits(value);
        to.set(machine, value);
    };

    /// Fills a register and leaves the latest results as they are.
    Step Move<A: Source> { to: Out, value: A } |machine| to.set(machine, value.read(machine)?);

    /// Several moves, one after the other.
    Step Moves<L: List<(Out, Register)>> { moves: L } |machine| {
        moves.as_ref().iter().for_each(|(to, from)| to.set(machine, from.get(machine)));
    };

    /// Writes a number to an attribute.
    Step StoreGlobal<A: Source> { global: Global, value: A } |machine| *global.address(machine) = value.read(machine)?;

    /// Writes a reference to an attribute, and releases the one that was there.
    Step ReplaceGlobal { global: Global, value: Register } |machine| release(global.address(machine).replace(value.get(machine)), machine);

    /// Only checks an index.
    Step Check<P: Address> { at: P } |machine| at.address(machine)?;

    /// Writes a number to an element.
    Step Store<P: Address, A: Source> { at: P, value: A } |machine| *at.address(machine)? = value.read(machine)?;

    /// Writes a reference to an element, and releases the one that was there.
    Step Replace<P: Address> { at: P, value: Register } |machine| release(at.address(machine)?.replace(value.get(machine)), machine);

    /// Reads several slots of one element.
    Step LoadFields<P: Address, L: List<(Out, u32)>> { at: P, fields: L } |machine| {
        let element = at.address(machine)?;
        fields.as_ref().iter().for_each(|&(to, offset)| to.set(machine, *element.add(offset as usize)));
    };

    /// Writes several numbers to one element.
    Step StoreFields<P: Address, L: List<(Register, u32)>> { at: P, fields: L } |machine| {
        let element = at.address(machine)?;
        fields.as_ref().iter().for_each(|&(from, offset)| *element.add(offset as usize) = from.get(machine));
    };

    /// Adds an element, which takes over the counts of its references.
    Step Push<L: List<Register>> { array: Register, element: L } |machine| {
        let (array, element) = (Array::from_slot(array.get(machine)), element.as_ref());
        machine.forget_last();
        machine.heap().reserve(array, 1)?;
        let end = array.element(array.len(), element.len());
        element.iter().enumerate().for_each(|(offset, from)| *end.add(offset) = from.get(machine));
        array.set_len(array.len() + 1);
    };

    /// Takes the last element off.
    Step Pop<L: List<Out>> { array: Register, element: L } |machine| {
        let (array, element) = (Array::from_slot(array.get(machine)), element.as_ref());
        let Some(last) = array.len().checked_sub(1) else { return Err(Halt::Trap(|_, _| Stop::empty_pop(), 0, 0)) };
        array.set_len(last);
        let end = array.element(last, element.len());
        element.iter().enumerate().for_each(|(offset, to)| to.set(machine, *end.add(offset)));
    };

    /// Makes an instance, which takes over the counts of its references and becomes the latest int.
    Step NewInstance<L: List<Register>> { to: Out, recipe: Recipe, fields: Staged<L> } |machine| {
        if let Some(instance) = recipe.follow(machine.runtime()) {
            let fields = fields.0.as_ref().iter().enumerate();
            fields.for_each(|(offset, from)| *fields_of(instance).add(offset) = from.get(machine));
            give(machine, *to, instance);
        } else {
            let slots = fields.store(machine);
            Runner::of(Routine::InstanceNew).call(machine.runtime(), recipe.ty, slots)?;
            give(machine, *to, *slots);
        }
    };

    /// `(object, name, x, y, value)`, where the name has this type.
    Step SetCell { ty: Type, arguments: Staged<[Register; 5]>, view: Register } |machine| {
        machine.forget_last();
        let [_, _, x, y, id] = arguments.0;
        if !(*(view.get(machine) as *const LayerView)).set(x.get(machine), y.get(machine), id.get(machine)) {
            Runner::of(Routine::SetCell).call(machine.runtime(), *ty, arguments.store(machine))?;
        }
    };

    /// Counts one more holder.
    Step Retain { object: Register } |machine| retain(object.get(machine));

    /// Counts one holder less.
    Step Release { object: Register } |machine| release(object.get(machine), machine);

    /// Joins strings and numbers. The first is extended in place if it is held only by `owners` registers and by
    /// the place whose contents are in `replaced`; see the IR's `Append`.
    Step Concatenate<R: Source> { to: Out, parts: Vec<(Part, Register)>, owners: u32, replaced: R } |machine| {
        let is_replaced = parts.first().map(|first| first.1.get(machine)) == Some(replaced.read(machine)?);
        let reuse = Reuse { departing_holders: u64::from(*owners) + u64::from(is_replaced) };
        let (text, stop) = concatenate(machine.heap(), parts, machine.registers, reuse);
        machine.forget_last();
        stop.map_or(Ok(()), Err)?;
        to.set(machine, text);
    };

    /// Calls a builtin. Its result becomes the latest int and float.
    Step CallBuiltin<L: List<Register>> { to: Out, builtin: &'static Builtin, arguments: Staged<L> } |machine| {
        let slots = arguments.store(machine);
        (builtin.glue)(machine.runtime(), slots).map_or(Ok(()), Err)?;
        give(machine, *to, *slots);
    };

    /// Calls a routine. Its first result becomes the latest int and float; `Collect` gets several.
    Step CallRoutine<L: List<Register>> { to: Out, runner: Runner, ty: Type, arguments: Staged<L> } |machine| {
        let slots = arguments.store(machine);
        runner.call(machine.runtime(), *ty, slots)?;
        give(machine, *to, *slots);
    };

    /// Takes the results of a call that has several.
    Step Collect<L: List<Out>> { results: Staged<L> } |machine| results.load(machine);

    /// Calls a function, which counts as `depth` calls. Its only result becomes the latest int and float.
    Step Call<L: List<Register>> { callee: Callee, link: Link, depth: u32, arguments: L } |machine| {
        let (frame, depth) = (machine.registers.add(link.distance as usize), (*machine.header()).depth + u64::from(*depth));
        if depth > MAX_CALL_DEPTH {
            return Err(Halt::Trap(|_, _| Stop::too_deep(), 0, 0));
        }
        if frame > (*machine.context).stack_limit {
            return Err(Halt::StackFull);
        }
        arguments.as_ref().iter().enumerate().for_each(|(index, from)| *frame.add(index) = from.get(machine));
        let header = FrameHeader { return_to: machine.next, link: *link, depth };
        Target(callee.0).jump(machine)?;
        machine.registers = frame;
        machine.header().write(header);
    };

    /// Hands the rest of the function to machine code, if that is ready, and returns its results.
    Step Enter { entry: u32, values: Staged<Vec<Register>>, _results: Reserved } |machine| {
        machine.forget_last();
        let handover = &*(*machine.context).handover;
        if let Some(native) = handover.entries.get(*entry as usize).and_then(|cell| cell.get()) {
            let slots = values.store(machine);
            (*machine.context).enter(&**native, (*machine.header()).depth)?;
            leave(machine, *slots);
        } else {
            handover.last_missed.store(*entry, Relaxed);
        }
    };

    /// Halts if the host wants to look at the script here.
    Step Visit { site: u32, callee: u32 } |machine| {
        machine.forget_last();
        let armed = &(*(*machine.context).handover).armed;
        let is_armed = armed.get(*site as usize).is_some_and(|flag| flag.load(Relaxed));
        if is_armed || crate::VISITS_DUE.load(Relaxed) != 0 {
            return Err(Halt::Visit(chasm_ir::inspection::Callee(*callee)));
        }
    };

    /// Returns one slot, which is ignored if the function has no result.
    Step Return<A: Source> { value: A } DIVERGES |machine| leave(machine, value.read(machine)?);

    /// Returns several slots, for `Collect`.
    Step ReturnSeveral<L: List<Register>> { values: Staged<L> } DIVERGES |machine| leave(machine, *values.store(machine));

    /// Goes on elsewhere.
    Step Jump { target: Target } DIVERGES |machine| target.jump(machine)?;

    /// Jumps if the condition is not 0.
    Step JumpIf<C: Source> { condition: C, target: Target } |machine| if condition.read(machine)? != 0 {
        target.jump(machine)?;
    };

    /// Jumps if the condition is 0.
    Step JumpUnless<C: Source> { condition: C, target: Target } |machine| if condition.read(machine)? == 0 {
        target.jump(machine)?;
    };

    /// Jumps to the target that `value - first` indexes, and else to the last.
    Step Switch<A: Source> { value: A, first: Constant, targets: Vec<Target> } DIVERGES |machine| {
        let index = value.read(machine)?.wrapping_sub(first.0).min(targets.len() as Slot - 1);
        targets.get_unchecked(index as usize).jump(machine)?;
    };

    /// Follows a call that never returns.
    Step Unreachable {} DIVERGES |_machine| return Err(Halt::Trap(|_, _| Stop::internal("unreachable code ran"), 0, 0));

    /// Where the outermost function returns to.
    Step Finish {} DIVERGES |_machine| return Err(Halt::Finished);
}

#[inline(always)]
unsafe fn release(object: Slot, machine: &mut Machine) {
    machine.forget_last();
    // SAFETY: the caller owned a count.
    unsafe {
        if drop_count(object) {
            machine.heap().destroy(object);
        }
    }
}

#[inline(always)]
unsafe fn give(machine: &mut Machine, to: Out, value: Slot) {
    (machine.last_int, machine.last_float) = (value, f64::from_bits(value));
    // SAFETY: the register is in the machine's frame.
    unsafe { to.set(machine, value) }
}

#[inline(always)]
unsafe fn leave(machine: &mut Machine, result: Slot) {
    // SAFETY: the header was written by the call that made this frame.
    unsafe {
        let FrameHeader { return_to, link, .. } = machine.header().read();
        (machine.next, machine.registers) = (return_to, machine.registers.sub(link.distance as usize));
        give(machine, Out(link.result), result);
    }
}

/// Apart from its handler because it formats numbers in buffers. The pair comes back in registers, where a `Result`
/// of the two would go through the handler's stack.
#[inline(never)]
unsafe fn concatenate(
    heap: &mut Heap,
    parts: &[(Part, Register)],
    registers: *mut Slot,
    reuse: Reuse,
) -> (Slot, Option<Stop>) {
    // SAFETY: the registers are in the frame, and hold what their parts say.
    match unsafe { heap.concatenate(parts.iter().map(|&(part, from)| (part, *registers.add(from.0 as usize))), reuse) }
    {
        Ok(text) => (text, None),
        Err(stop) => (0, Some(stop)),
    }
}
