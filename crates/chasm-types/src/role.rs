//! What a builtin is to the compiler, besides a function to call.

use crate::{Declared, Parameter, Passed, Type};

/// Declared with `#[role(..)]` in `builtins!`. The compiler knows builtins by this, and never by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Gives its argument.
    Identity,
    /// With the constant exponent 2, it is a multiplication.
    Power,
    /// Its arguments as one text, so it can be part of a longer concatenation.
    Join,
    TextLength,
    /// It is also what `s[i]` calls.
    TextByte,
    TextEqual,
    /// [`Routine::TextSlice`](crate::Routine::TextSlice).
    TextSlice,
    /// Compiled code only calls it when the builder is full.
    PushByte,
    /// [`FlatGrid::cell`](crate::grid::FlatGrid::cell).
    FlatCell,
    /// [`FlatGrid::neighbours`](crate::grid::FlatGrid::neighbours).
    FlatNeighbours,
    /// `(object, layer, x, y)`: a cell of a [`Layer`](crate::Layer), or 0 outside it.
    GetCell,
    /// `(object, layer, x, y, value)`: in place, or else by [`HostObject::set_cell`](crate::HostObject::set_cell).
    SetCell,
    /// It also takes a variant of a plain enum, and gives its position.
    Ordinal,
    /// Its float is whole, and is accepted as an int.
    Rounded,
    /// Upstream gives a float. Its int divides as one, and a variable declared from it is one if it is assigned one.
    Limited,
    /// The same, except that it divides as an int.
    Measured,
    /// Its float is whole if its arguments are, and then counts as [`Role::Rounded`].
    KeepsWhole,
    /// It takes floats in the second unit, where an overload takes ints in the first. Rounded floats could mean either.
    Units(&'static str, &'static str),
    /// As a method, it gives way to a program's function of its name that takes the receiver.
    Yielding,
    /// `run_frames(count)` calls this with the count, and then runs the hooks while `NextFrame` is true, giving them
    /// `FrameTime`.
    PlanFrames,
    NextFrame,
    FrameTime,
}

/// These stand for what has no constant on [`Type`].
const OBJECT: Type = Type(u32::MAX);
const LAYER: Type = Type(u32::MAX - 1);

impl Role {
    /// Whether a builtin with these types can have it. Compiled code relies on that.
    pub(crate) const fn suits(self, parameters: &[Parameter], result: Declared) -> bool {
        const INT: Type = Type::INT;
        const FLOAT: Type = Type::FLOAT;
        const STRING: Type = Type::STRING;
        let (taken, given): (&[Type], Type) = match self {
            Role::Identity => (&[INT], INT),
            Role::Power => (&[FLOAT, FLOAT], FLOAT),
            Role::Join if takes(parameters, &[INT]) => (&[INT], STRING),
            Role::Join if takes(parameters, &[FLOAT]) => (&[FLOAT], STRING),
            Role::Join => (&[STRING, STRING], STRING),
            Role::TextLength => (&[STRING], INT),
            Role::TextByte => (&[STRING, INT], INT),
            Role::TextEqual => (&[STRING, STRING], Type::BOOL),
            Role::TextSlice => (&[STRING, INT, INT], STRING),
            Role::PushByte => (&[Type::BUILDER, INT], Type::VOID),
            Role::FlatCell | Role::FlatNeighbours => (&[Type::INT_ARRAY, INT, INT, INT, INT], INT),
            Role::GetCell => (&[OBJECT, LAYER, INT, INT], INT),
            Role::SetCell => (&[OBJECT, LAYER, INT, INT, INT], Type::VOID),
            Role::PlanFrames => (&[INT], Type::VOID),
            Role::NextFrame => (&[], Type::BOOL),
            Role::FrameTime => (&[], FLOAT),
            Role::Rounded => return result.is_among(FLOAT, FLOAT),
            Role::Limited | Role::Measured | Role::Ordinal => return result.is_among(INT, INT),
            Role::KeepsWhole => return result.is_among(FLOAT, FLOAT),
            Role::Units(..) | Role::Yielding => return true,
        };
        takes(parameters, taken) && result.is_among(given, given)
    }
}

const fn takes(parameters: &[Parameter], types: &[Type]) -> bool {
    match (parameters, types) {
        ([Parameter { passed: Passed::Context, .. }, rest @ ..], _) => takes(rest, types),
        ([first, rest @ ..], [wanted, others @ ..]) => {
            let ty = match (first.passed, first.ty()) {
                (Passed::Layer, _) => LAYER,
                (_, Declared::Object(_)) => OBJECT,
                (_, Declared::Plain(ty)) => ty,
                _ => return false,
            };
            ty.0 == wanted.0 && takes(rest, others)
        }
        _ => parameters.is_empty() && types.is_empty(),
    }
}
