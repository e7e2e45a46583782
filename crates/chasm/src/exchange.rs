//! Calling a script's functions, and reading and writing its attributes, with Rust's types.

use std::marker::PhantomData;

use chasm_ir::FunctionId;
use chasm_runtime::{Arguments, Outcome, Owned, Results};
use chasm_types::{Declared, Slot, SlotKind, Type};

use crate::{Error, Exposure, Instance};

/// A script's function, looked up and checked once for many calls. After a reload it looks itself up again.
pub struct Function<Taken, Given> {
    name: String,
    epoch: u64,
    id: FunctionId,
    arguments: Vec<Slot>,
    result_slots: usize,
    /// Which slots of the arguments, and of the results, hold counts.
    references: [Vec<usize>; 2],
    types: PhantomData<fn(Taken) -> Given>,
}

impl Instance {
    /// Finds a function of the program's that takes and gives exactly these types.
    pub fn function<Taken: Arguments, Given: Results>(&mut self, name: &str) -> Result<Function<Taken, Given>, Error> {
        let position = self.export(name)?;
        let Instance { program, runtime, epoch, .. } = self;
        let export = &program.exports[position];
        let mut pairs = Taken::TYPES.iter().zip(&export.parameters).chain([(&Given::TYPE, &export.result)]);
        if Taken::TYPES.len() != export.parameters.len() || !pairs.all(|(&rust, &own)| runtime.adopt(rust, own)) {
            let own: Vec<String> = export.parameters.iter().map(|&ty| runtime.types().name(ty)).collect();
            let asked: Vec<String> = Taken::TYPES.iter().map(Declared::to_string).collect();
            let (own, result, asked, given) =
                (own.join(", "), runtime.types().name(export.result), asked.join(", "), Given::TYPE);
            return Err(Error::Refused(format!("`{name}` is `({own}) :: {result}`, not `({asked}) :: {given}`")));
        }
        let kinds = |types: &[Type]| types.iter().flat_map(|&ty| runtime.types().slot_kinds(ty)).collect::<Vec<_>>();
        let slots = [kinds(&export.parameters), kinds(&[export.result])];
        Ok(Function {
            name: name.into(),
            epoch: *epoch,
            id: export.id,
            arguments: vec![0; slots[0].len()],
            result_slots: slots[1].len(),
            references: slots
                .map(|kinds| (0..kinds.len()).filter(|&slot| kinds[slot] == SlotKind::Reference).collect()),
            types: PhantomData,
        })
    }

    /// Calls a function once. For many calls, [`Instance::function`] is quicker.
    pub fn call<Taken: Arguments, Given: Results>(&mut self, name: &str, arguments: Taken) -> Result<Given, Error> {
        self.function(name)?.call(self, arguments)
    }

    /// Calls a function that has no parameters, and drops whatever it gives.
    pub fn call_for_effect(&mut self, name: &str) -> Result<(), Error> {
        let export = &self.program.exports[self.export(name)?];
        if !export.parameters.is_empty() {
            return Err(Error::Refused(format!("`{name}` has parameters")));
        }
        Ok(self.hook(Some(export.id), 0)?)
    }

    /// A copy of an attribute's value. The name includes its `@`; in a [`Session`](crate::Session) it may be a variable's.
    pub fn get<Value: Owned>(&mut self, name: &str) -> Result<Value, Error> {
        let index = self.typed_attribute(name, Value::RESULT)?;
        let next = &mut self.runtime.globals()[self.program.slots(index)].as_ptr();
        // SAFETY: the attribute is ready, and has this type.
        Ok(unsafe { Value::read(&mut self.runtime, next) }.map_err(|stop| self.program.stopped(stop, &[]))?)
    }

    /// Gives an attribute a value.
    pub fn set<Value: Outcome>(&mut self, name: &str, value: Value) -> Result<(), Error> {
        self.require(Exposure::Everything, "write its attributes")?;
        let index = self.typed_attribute(name, Value::RESULT)?;
        let mut slots = vec![0; self.program.slots(index).len()];
        // SAFETY: the value has the attribute's type, and so as many slots.
        unsafe {
            value.give(&mut self.runtime, &mut slots.as_mut_ptr()).map_err(|stop| self.program.stopped(stop, &[]))?;
            self.replace(index, &slots);
        }
        Ok(())
    }

    /// An attribute of any type as text, cut short if it is long.
    pub fn show(&mut self, name: &str) -> Result<String, Error> {
        let index = self.attribute(name)?;
        // SAFETY: the attribute is ready.
        Ok(unsafe { self.show_attribute(index)? }.concat())
    }

    /// In the pieces of `Runtime::format_in_pieces`.
    ///
    /// # Safety
    /// The attribute has been given a value.
    pub(crate) unsafe fn show_attribute(&mut self, index: usize) -> Result<Vec<String>, Error> {
        let (ty, value) =
            (self.program.attributes[index].ty, self.runtime.globals()[self.program.slots(index)].as_ptr());
        // SAFETY: the caller's promise.
        Ok(unsafe { self.runtime.format_in_pieces(ty, value) }.map_err(|stop| self.program.stopped(stop, &[]))?)
    }

    /// A function's position among the exports.
    fn export(&self, name: &str) -> Result<usize, Error> {
        self.require(Exposure::Everything, "call its functions")?;
        let position = self.program.function_names().position(|own| own == name);
        position.ok_or_else(|| Error::Refused(format!("the program has no function `{name}`")))
    }

    fn require(&self, exposure: Exposure, to: &str) -> Result<(), Error> {
        let refusal =
            || Error::Refused(format!("a program must be compiled with `Exposure::{exposure:?}` for the host to {to}"));
        if self.program.options.exposure >= exposure { Ok(()) } else { Err(refusal()) }
    }

    /// The program's own wins over the standard library's, and a later one over an earlier.
    fn attribute(&mut self, name: &str) -> Result<usize, Error> {
        self.prepare()?;
        let named =
            self.program.attributes.iter().enumerate().filter(|&(index, one)| one.name == name && self.ready[index]);
        let found = named.max_by_key(|(_, attribute)| !attribute.is_standard);
        let hint = if name.starts_with('@') { "" } else { "; an attribute's name starts with `@`" };
        found.map(|found| found.0).ok_or_else(|| Error::Refused(format!("the program has no `{name}`{hint}")))
    }

    fn typed_attribute(&mut self, name: &str, asked: Declared) -> Result<usize, Error> {
        let index = self.attribute(name)?;
        let ty = self.program.attributes[index].ty;
        match self.runtime.adopt(asked, ty) {
            true => Ok(index),
            false => Err(Error::Refused(format!("`{name}` is `{}`, not `{asked}`", self.runtime.types().name(ty)))),
        }
    }
}

impl<Taken: Arguments, Given: Results> Function<Taken, Given> {
    #[inline]
    pub fn call(&mut self, instance: &mut Instance, arguments: Taken) -> Result<Given, Error> {
        instance.prepare()?;
        if self.epoch != instance.epoch {
            *self = instance.function(&self.name)?;
        }
        let [borrowed, owned] = &self.references;
        // SAFETY: the epoch says that the types were checked against this very program, whose attributes are ready.
        // The function borrows the arguments and hands over its results, so the counts of both end here.
        unsafe {
            let written = arguments.write(&mut instance.runtime, &mut self.arguments.as_mut_ptr());
            written.map_err(|stop| instance.program.stopped(stop, &[]))?;
            let outcome = instance.run(self.id, &self.arguments);
            borrowed.iter().for_each(|&slot| instance.runtime.heap.release(self.arguments[slot]));
            outcome?;
            let results = instance.machine.vm.results(self.result_slots);
            let given = Given::read(&mut instance.runtime, &mut results.as_ptr());
            owned.iter().for_each(|&slot| instance.runtime.heap.release(results[slot]));
            Ok(given.map_err(|stop| instance.program.stopped(stop, &[]))?)
        }
    }
}
