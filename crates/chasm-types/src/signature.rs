//! A builtin as the compiler sees it. The runtime derives these from its Rust functions.

use crate::Type;

crate::index_type! {
    /// A position in the list of builtins that a program was compiled against.
    BuiltinId
}

#[derive(Debug)]
pub struct Signature {
    /// The name, then its aliases. Several builtins may share a name if their parameters differ.
    pub names: &'static [&'static str],
    pub documentation: &'static str,
    pub(crate) parameters: &'static [Parameter],
    pub result: Type,
    pub effect: Effect,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub passed: Passed,
}

/// What a parameter of the Rust function stands for.
#[derive(Clone, Copy, Debug)]
pub enum Passed {
    /// A script's value, borrowed for the call.
    Value(Type),
    /// A value of any type, as the text that `print` would show.
    Shown,
    /// An int, which a script may also give as one of the set's atoms.
    Code(&'static AtomSet),
    /// State of the runtime or the host. Scripts do not see it.
    Context,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// The result follows from the arguments alone and nothing faults, so calls may be shared, moved or dropped.
    Pure,
    /// Calls stay as written. No builtin changes an attribute, an array or a map.
    Observable,
}

/// Atoms that name ints, such as colours or keys.
#[derive(Debug)]
pub struct AtomSet {
    /// What one member is called in messages: "colour".
    pub noun: &'static str,
    pub members: &'static [(&'static str, i64)],
}

impl AtomSet {
    pub fn code(&self, name: &str) -> Option<i64> {
        self.members.iter().find(|member| member.0 == name).map(|member| member.1)
    }
}

impl Signature {
    /// Derives the effect from the types: a function can only have one through a context, a fault or a mutable value.
    pub const fn new(
        names: &'static [&'static str],
        documentation: &'static str,
        parameters: &'static [Parameter],
        result: Type,
        can_fault: bool,
    ) -> Self {
        let mut pure = !can_fault && result.0 >= Type::INT.0 && result.0 <= Type::ATOM.0;
        let mut contexts = 0;
        let mut index = 0;
        while index < parameters.len() {
            match parameters[index].passed {
                Passed::Context => contexts += 1,
                Passed::Value(ty) => pure &= ty.0 <= Type::STRING.0,
                Passed::Shown | Passed::Code(_) => {}
            }
            index += 1;
        }
        assert!(contexts <= 1, "two contexts would be two mutable borrows of the runtime");
        let effect = if pure && contexts == 0 { Effect::Pure } else { Effect::Observable };
        Signature { names, documentation, parameters, result, effect }
    }

    pub fn name(&self) -> &'static str {
        self.names[0]
    }

    /// The parameters that a script passes.
    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| !matches!(parameter.passed, Passed::Context))
    }
}

impl Parameter {
    /// The type of the slot that the builtin receives.
    pub fn ty(&self) -> Type {
        match self.passed {
            Passed::Value(ty) => ty,
            Passed::Shown => Type::STRING,
            Passed::Code(_) => Type::INT,
            Passed::Context => Type::VOID,
        }
    }
}
