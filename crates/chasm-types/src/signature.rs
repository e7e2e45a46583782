//! A builtin as the compiler sees it. The runtime derives these from its Rust functions.

use crate::formula::Formula;
use crate::{Declared, Need, Role, Type};

crate::index_type! {
    /// A position in the list of builtins that a program was compiled against.
    BuiltinId
}

#[derive(Debug)]
pub struct Signature {
    /// The name, then its aliases. Several builtins may share a name if their parameters differ.
    pub names: &'static [&'static str],
    pub documentation: &'static str,
    /// The name of the list that declares it, by which the reference finds its topic.
    pub group: &'static str,
    pub(crate) parameters: &'static [Parameter],
    pub result: Declared,
    pub effect: Effect,
    /// What the compiler puts in place of a call, if the builtin is declared as that.
    pub formula: Option<Formula>,
    pub role: Option<Role>,
}

/// A function of the host's that a script can bind with `extern fn`.
#[derive(Clone, Debug)]
pub struct ExternSignature {
    pub name: smol_str::SmolStr,
    pub parameters: Vec<Declared>,
    pub result: Declared,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub passed: Passed,
    /// What a call that leaves it out passes.
    pub default: Option<i64>,
}

/// What a parameter of the Rust function stands for.
#[derive(Clone, Copy, Debug)]
pub enum Passed {
    /// A script's value, borrowed for the call.
    Value(Declared),
    /// A host object that the builtin may change.
    Changed(Declared),
    /// A layer of the host object that is the first argument. A script gives an atom, a string or an index.
    Layer,
    /// A string, or an atom as its name.
    Name,
    /// A value of any type, as the text that `print` would show.
    Shown,
    /// A value of any type: the type's number, and then its slots.
    Any,
    /// The same, followed by a count and the rising [numbers](crate::field_number) of the fields within it that have defaults.
    /// The builtin's result has that type too, and is declared as `Type::UNKNOWN`.
    Template,
    /// The type that the call's context expects, made optional if so declared. Scripts do not see it, and it comes last.
    /// It is passed as a template without a value, which also lists the fields whose zero has to be made.
    Wanted { is_optional: bool },
    /// An int, which a script may also give as one of the set's atoms.
    Code(&'static AtomSet),
    /// State of the runtime or the host. Scripts do not see it.
    Context,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// The result follows from the arguments alone and nothing faults, so calls may be shared, moved or dropped.
    Pure,
    /// The same, for as long as no host object changes.
    ReadsObject,
    /// Calls stay as written. No builtin changes an attribute, an array or a map.
    Observable,
    /// Observable, and its first argument is a host object that it may change.
    ChangesObject,
}

/// Atoms that name ints, such as colours or keys.
#[derive(Debug)]
pub struct AtomSet {
    /// What one member is called in messages: "colour".
    pub noun: &'static str,
    pub members: &'static [(&'static str, i64)],
}

/// A type that stands for an atom set, in a builtin's parameter.
pub trait Codes {
    const SET: &'static AtomSet;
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
        group: &'static str,
        parameters: &'static [Parameter],
        result: Declared,
        can_fault: bool,
    ) -> Self {
        let mut pure = !can_fault && result.is_among(Type::INT, Type::ATOM);
        let (mut contexts, mut objects, mut templates, mut index) = (0, 0, 0, 0);
        // How the first argument is passed, if it is a host object.
        let mut receiver = None;
        while index < parameters.len() {
            let (passed, ty) = (parameters[index].passed, parameters[index].ty());
            let is_first = index == contexts;
            match (passed, ty) {
                (Passed::Context, _) => contexts += 1,
                (_, Declared::Object(_)) if is_first => receiver = Some(passed),
                (Passed::Changed(_), _) => panic!("an object that is changed comes first"),
                (Passed::Layer, _) => assert!(receiver.is_some(), "a layer needs its object as the first argument"),
                (Passed::Wanted { .. }, _) if index + 1 < parameters.len() => panic!("the wanted type comes last"),
                (Passed::Template | Passed::Wanted { .. }, _) => (pure, templates) = (false, templates + 1),
                _ => pure &= ty.is_among(Type::INT, Type::STRING),
            }
            assert!(!matches!(ty.need(), Need::Program), "only an `extern fn` takes a map, an enum or a function");
            objects += ty.holds_object() as usize;
            index += 1;
        }
        assert!(!matches!(result.need(), Need::Program), "only an `extern fn` gives a map, an enum or a function");
        assert!(contexts <= 1, "two contexts would be two mutable borrows of the runtime");
        assert!(templates == result.is_among(Type::UNKNOWN, Type::UNKNOWN) as usize, "one template types one result");
        let effect = match receiver {
            Some(Passed::Changed(_)) if objects > 1 => panic!("another argument could hold the object that is changed"),
            Some(Passed::Changed(_)) => Effect::ChangesObject,
            _ if !pure || contexts > 0 => Effect::Observable,
            Some(_) => Effect::ReadsObject,
            None => Effect::Pure,
        };
        Signature { names, documentation, group, parameters, result, effect, formula: None, role: None }
    }

    pub const fn with_formula(self, formula: Formula) -> Self {
        let mut index = 0;
        while index < self.parameters.len() {
            assert!(self.parameters[index].ty().is_among(Type::INT, Type::BOOL), "a formula takes numbers and bools");
            index += 1;
        }
        Signature { formula: Some(formula), ..self }
    }

    pub const fn with_role(self, role: Role) -> Self {
        assert!(role.suits(self.parameters, self.result), "the role is for a builtin with other types");
        Signature { role: Some(role), ..self }
    }

    pub fn name(&self) -> &'static str {
        self.names[0]
    }

    /// Whether a call does more than give its result, or fault.
    pub fn has_effects(&self) -> bool {
        matches!(self.effect, Effect::Observable | Effect::ChangesObject)
            && !matches!(self.role, Some(Role::Join | Role::TextByte | Role::GetCell))
    }

    pub fn changes_first_argument(&self) -> bool {
        let takes_builder = self.parameters().next().is_some_and(|first| first.ty() == Declared::Plain(Type::BUILDER));
        self.effect == Effect::ChangesObject || (takes_builder && self.result == Declared::Plain(Type::VOID))
    }

    /// Whether it is only for the compiler to call.
    pub fn is_internal(&self) -> bool {
        self.name().starts_with('_')
    }

    /// The parameters that a script passes.
    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| !matches!(parameter.passed, Passed::Context | Passed::Wanted { .. }))
    }

    /// How many arguments a call must give.
    pub fn required(&self) -> usize {
        self.parameters().filter(|parameter| parameter.default.is_none()).count()
    }

    /// Whether its result is an optional, if that takes its type from the context.
    pub fn wanted_result(&self) -> Option<bool> {
        if let Passed::Wanted { is_optional } = self.parameters.last()?.passed { Some(is_optional) } else { None }
    }
}

impl Parameter {
    /// The atoms that a script may give for it.
    pub fn atom_set(&self) -> Option<&'static AtomSet> {
        if let Passed::Code(set) = self.passed { Some(set) } else { None }
    }

    /// The type that the builtin receives.
    pub const fn ty(&self) -> Declared {
        Declared::Plain(match self.passed {
            Passed::Value(ty) | Passed::Changed(ty) => return ty,
            Passed::Shown | Passed::Name => Type::STRING,
            Passed::Code(_) | Passed::Layer => Type::INT,
            Passed::Any | Passed::Template | Passed::Wanted { .. } => Type::UNKNOWN,
            Passed::Context => Type::VOID,
        })
    }
}

impl std::fmt::Display for Parameter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name)?;
        match self.passed {
            Passed::Shown | Passed::Layer | Passed::Name | Passed::Any | Passed::Template => Ok(()),
            Passed::Code(set) => write!(formatter, " :: {}", set.noun),
            _ => write!(formatter, " :: {}", self.ty()),
        }?;
        self.default.map_or(Ok(()), |default| write!(formatter, " = {default}"))
    }
}

/// As the reference shows it: `draw_text(text :: string, size :: float, c :: colour)`.
impl std::fmt::Display for Signature {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let parameters = self.parameters().map(Parameter::to_string);
        write!(formatter, "{}({})", self.name(), parameters.collect::<Vec<_>>().join(", "))?;
        match self.result {
            _ if let Some(is_optional) = self.wanted_result() => {
                formatter.write_str(if is_optional { " :: ?T" } else { " :: T" })
            }
            Declared::Plain(Type::VOID | Type::NEVER | Type::UNKNOWN) => Ok(()),
            result => write!(formatter, " :: {result}"),
        }
    }
}
