//! Builtins that come to a few instructions. Their Rust functions run while a script is compiled, on terms that note
//! each operation instead of doing it, and the compiler puts those operations in place of the call.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::ops;

use crate::arithmetic::{Binary, Comparison, Unary};
use crate::{Codes, Declared, Passed, Slot, SlotKind, Type};

/// One operation. Its operands are the positions of earlier steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// The call's next argument.
    Argument,
    Constant(SlotKind, Slot),
    Unary(Unary, usize),
    Binary(Binary, usize, usize),
    Compare(Comparison, usize, usize),
    /// The condition, and the values for true and for false.
    Select([usize; 3]),
}

/// Notes its steps, and gives the position of the result.
#[derive(Clone, Copy, Debug)]
pub struct Formula(pub fn() -> usize);

/// A value that is known only by the step that gives it.
#[derive(Clone, Copy)]
pub struct Term<Value> {
    position: usize,
    /// Which run of a formula noted it. In another, its position would mean a value of another type.
    run: u64,
    ty: PhantomData<*const Value>,
}

pub type Int = Term<i64>;
pub type Float = Term<f64>;
pub type Bool = Term<bool>;

thread_local! {
    static STEPS: RefCell<Vec<Step>> = const { RefCell::new(Vec::new()) };
    static RUN: Cell<u64> = const { Cell::new(0) };
}

impl Formula {
    /// The steps, and the position of the result.
    pub fn steps(self) -> (Vec<Step>, usize) {
        STEPS.take();
        RUN.set(RUN.get() + 1);
        let result = self.0();
        RUN.set(RUN.get() + 1);
        (STEPS.take(), result)
    }
}

fn note<Value>(step: Step) -> Term<Value> {
    STEPS.with_borrow_mut(|steps| {
        steps.push(step);
        Term { position: steps.len() - 1, run: RUN.get(), ty: PhantomData }
    })
}

impl<Value> Term<Value> {
    pub fn argument() -> Self {
        note(Step::Argument)
    }

    pub fn position(self) -> usize {
        assert!(self.run == RUN.get(), "a formula used a term from another call");
        self.position
    }
}

macro_rules! unary {
    ($($ty:ident . $name:ident -> $result:ident = $operation:ident;)*) => {$(
        impl $ty {
            pub fn $name(self) -> $result {
                note(Step::Unary(Unary::$operation, self.position()))
            }
        }
    )*};
}

unary! {
    Int.abs -> Int = Absolute;
    Int.to_float -> Float = ToFloat;
    Float.to_int -> Int = ToInt;
    Float.abs -> Float = FloatAbsolute;
    Float.sqrt -> Float = SquareRoot;
    Float.floor -> Float = Floor;
    Float.ceil -> Float = Ceiling;
    Float.round -> Float = Round;
}

macro_rules! binary {
    ($($ty:ident . $name:ident -> $result:ident = $step:ident($operation:path);)*) => {$(
        impl $ty {
            pub fn $name(self, other: impl Into<$ty>) -> $result {
                note(Step::$step($operation, self.position(), other.into().position()))
            }
        }
    )*};
}

binary! {
    Int.min -> Int = Binary(Binary::Minimum);
    Int.max -> Int = Binary(Binary::Maximum);
    Int.equals -> Bool = Compare(Comparison::Equal);
    Int.is_less -> Bool = Compare(Comparison::Less);
    Float.min -> Float = Binary(Binary::FloatMinimum);
    Float.max -> Float = Binary(Binary::FloatMaximum);
    Float.equals -> Bool = Compare(Comparison::FloatEqual);
    Float.is_less -> Bool = Compare(Comparison::FloatLess);
    Float.is_at_most -> Bool = Compare(Comparison::FloatLessOrEqual);
}

macro_rules! clamp {
    ($($ty:ident)*) => {$(
        impl $ty {
            /// `low` wins if the limits cross, and a NaN passes through.
            pub fn clamp(self, low: impl Into<$ty>, high: impl Into<$ty>) -> $ty {
                low.into().max(high.into().min(self))
            }
        }
    )*};
}

clamp! { Int Float }

/// Either side of an operator may also be a plain value.
macro_rules! operators {
    ($($value:ident, $ty:ident: $($trait:ident $name:ident $operation:ident),+;)*) => {$($(
        impl<Other: Into<Term<$value>>> ops::$trait<Other> for Term<$value> {
            type Output = Self;

            fn $name(self, other: Other) -> Self {
                note(Step::Binary(Binary::$operation, self.position(), other.into().position()))
            }
        }

        impl ops::$trait<Term<$value>> for $value {
            type Output = Term<$value>;

            fn $name(self, other: Term<$value>) -> Term<$value> {
                ops::$trait::$name(Term::from(self), other)
            }
        })+

        impl Term<$value> {
            pub const TYPE: Declared = Declared::Plain(Type::$ty);
            pub const PASSED: Passed = Passed::Value(Self::TYPE);
        }
    )*};
}

operators! {
    i64, INT: Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide, BitAnd bitand And, BitOr bitor Or,
        BitXor bitxor Xor, Shl shl ShiftLeft, Shr shr ShiftRight;
    f64, FLOAT: Add add FloatAdd, Sub sub FloatSubtract, Mul mul FloatMultiply, Div div FloatDivide,
        Rem rem FloatRemainder;
    bool, BOOL: BitAnd bitand And, BitOr bitor Or;
}

/// A parameter that is an int, or an atom of the set.
pub struct Code<Set>(PhantomData<Set>);

impl<Set: Codes> Term<Code<Set>> {
    pub const PASSED: Passed = Passed::Code(Set::SET);

    pub fn to_int(&self) -> Int {
        Term { position: self.position, run: self.run, ty: PhantomData }
    }
}

impl From<i64> for Int {
    fn from(value: i64) -> Int {
        note(Step::Constant(SlotKind::Int, value as Slot))
    }
}

impl From<f64> for Float {
    fn from(value: f64) -> Float {
        note(Step::Constant(SlotKind::Float, value.to_bits()))
    }
}

impl From<bool> for Bool {
    fn from(value: bool) -> Bool {
        note(Step::Constant(SlotKind::Int, value.into()))
    }
}

impl Bool {
    /// Both values are worked out, whichever is chosen.
    pub fn choose<Value>(self, if_true: impl Into<Term<Value>>, if_false: impl Into<Term<Value>>) -> Term<Value> {
        note(Step::Select([self.position(), if_true.into().position(), if_false.into().position()]))
    }

    pub fn to_int(self) -> Int {
        Term { position: self.position, run: self.run, ty: PhantomData }
    }
}
