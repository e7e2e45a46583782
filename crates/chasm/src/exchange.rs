//! Calling a script's functions, and reading and writing its attributes, with Rust's types.

use std::marker::PhantomData;

use chasm_check::typed;
use chasm_ir::FunctionId;
use chasm_runtime::{Arguments, Outcome, Owned, Results, Runtime, Stop};
use chasm_types::{Declared, Slot, SlotKind, Type};

use crate::{Error, Exposure, Instance};

/// A script's function, looked up and checked once for many calls. After a reload it looks itself up again.
pub struct Function<Taken, Given> {
    name: String,
    epoch: u64,
    call: Call,
    types: PhantomData<fn(Taken) -> Given>,
}

/// A function that the host may call.
#[derive(Clone)]
pub(crate) struct Call {
    pub id: FunctionId,
    parameters: Vec<Type>,
    result: Type,
    /// Of the arguments and of the results: how many slots they take, and which of those hold counts.
    sizes: [usize; 2],
    references: [Vec<usize>; 2],
}

impl Instance {
    /// Finds the program's function of this name that takes and gives exactly these types.
    pub fn function<Taken: Arguments, Given: Results>(&mut self, name: &str) -> Result<Function<Taken, Given>, Error> {
        let (program, asked) = (self.program.clone(), Taken::TYPES);
        let named = self.exports(name)?.into_iter().map(|position| &program.exports[position]);
        let fits = |call: &&Call| {
            let mut pairs = asked.iter().zip(&call.parameters).chain([(&Given::TYPE, &call.result)]);
            asked.len() == call.parameters.len() && pairs.all(|(&rust, &own)| self.runtime.adopt(rust, own))
        };
        if let Some(call) = named.clone().find(fits) {
            return Ok(Function { name: name.into(), epoch: self.epoch, call: call.clone(), types: PhantomData });
        }
        let types = self.runtime.types();
        let own = named.map(|call| format!("({}) :: {}", types.names(&call.parameters), types.name(call.result)));
        Err(mismatch(name, &own.collect::<Vec<_>>(), &format!("{} :: {}", Declared::Tuple(asked), Given::TYPE)))
    }

    /// Calls a function once. For many calls, [`Instance::function`] is quicker.
    pub fn call<Taken: Arguments, Given: Results>(&mut self, name: &str, arguments: Taken) -> Result<Given, Error> {
        self.function(name)?.call(self, arguments)
    }

    /// Calls a function that has no parameters, and drops whatever it gives.
    pub fn call_for_effect(&mut self, name: &str) -> Result<(), Error> {
        let named = self.exports(name)?.into_iter().map(|position| &self.program.exports[position]);
        let id = named.filter(|call| call.parameters.is_empty()).map(|call| call.id).next();
        Ok(self.hook(Some(id.ok_or_else(|| Error::Refused(format!("`{name}` has parameters")))?), 0)?)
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
            value.give(&mut self.runtime, &mut slots.as_mut_ptr()).map_err(|stop| self.abandon(stop))?;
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

    /// The positions of a function's overloads among the exports. There is at least one.
    fn exports(&self, name: &str) -> Result<Vec<usize>, Error> {
        self.require(Exposure::Everything, "call its functions")?;
        let named = self.program.function_names().enumerate().filter(|&(_, own)| own == name);
        let positions: Vec<usize> = named.map(|(position, _)| position).collect();
        if !positions.is_empty() {
            return Ok(positions);
        }
        Err(Error::Refused(match self.program.withheld.iter().find(|withheld| withheld.0 == name) {
            Some((_, why)) => format!("the host cannot call `{name}`, since it {why}; call it from another function"),
            None => format!("the program has no function `{name}`"),
        }))
    }

    /// A value that was only partly given leaves references behind, as a fault does.
    #[cold]
    fn abandon(&mut self, stop: Stop) -> Error {
        (self.machine.has_faulted, self.is_prepared) = (true, false);
        self.program.stopped(stop, &[]).into()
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
            false => Err(mismatch(name, &[self.runtime.types().name(ty)], &asked.to_string())),
        }
    }
}

fn mismatch(name: &str, own: &[String], asked: &str) -> Error {
    Error::Refused(match own.iter().any(|one| one == asked) {
        true => format!("`{name}` is `{asked}`, but a type in that is a class, or has other members than Rust's"),
        false => format!("`{name}` is `{}`, not `{asked}`", own.join("` or `")),
    })
}

impl<Taken: Arguments, Given: Results> Function<Taken, Given> {
    #[inline]
    pub fn call(&mut self, instance: &mut Instance, arguments: Taken) -> Result<Given, Error> {
        instance.prepare()?;
        if self.epoch != instance.epoch {
            *self = instance.function(&self.name)?;
        }
        // SAFETY: the epoch says that the types were checked against this very program.
        unsafe { self.call.make(instance, |runtime, next| arguments.write(runtime, next)) }
    }
}

impl Call {
    pub fn new(id: FunctionId, program: &typed::Program) -> Call {
        let function = &program.functions[id.index()];
        let parameters: Vec<Type> = function.locals[..function.parameter_count].iter().map(|local| local.ty).collect();
        let kinds = |types: &[Type]| types.iter().flat_map(|&ty| program.types.slot_kinds(ty)).collect::<Vec<_>>();
        let slots = [kinds(&parameters), kinds(&[function.result])];
        let sizes = slots.each_ref().map(Vec::len);
        let references =
            slots.map(|kinds| (0..kinds.len()).filter(|&slot| kinds[slot] == SlotKind::Reference).collect());
        Call { id, parameters, result: function.result, sizes, references }
    }

    /// # Safety
    /// It is a function of the instance's program, which is prepared. `write` gives its arguments, and `Given` is its result.
    #[inline]
    pub unsafe fn make<Given: Results>(
        &self,
        instance: &mut Instance,
        write: impl FnOnce(&mut Runtime, &mut *mut Slot) -> Result<(), Stop>,
    ) -> Result<Given, Error> {
        // Not a `SmallVec`, since moving a new one into place takes as long as a short call.
        let ([borrowed, owned], mut few, mut many) = (&self.references, [0; 8], Vec::new());
        let arguments = few.get_mut(..self.sizes[0]).unwrap_or_else(|| {
            many.resize(self.sizes[0], 0);
            &mut many
        });
        write(&mut instance.runtime, &mut arguments.as_mut_ptr()).map_err(|stop| instance.abandon(stop))?;
        // SAFETY: the caller's promise. The function borrows the arguments and hands over its results, so the counts of
        // both end here.
        unsafe {
            let outcome = instance.run(self.id, arguments);
            borrowed.iter().for_each(|&slot| instance.runtime.heap.release(arguments[slot]));
            outcome?;
            let results = instance.machine.vm.results(self.sizes[1]);
            let given = Given::read(&mut instance.runtime, &mut results.as_ptr());
            owned.iter().for_each(|&slot| instance.runtime.heap.release(results[slot]));
            Ok(given.map_err(|stop| instance.program.stopped(stop, &[]))?)
        }
    }
}
