//! Turns a choice made while compiling into a type. Each macro repeats its body for each alternative, so nesting
//! them instantiates a handler for every combination.

/// Binds a value as the first of the listed kinds of source that fits it, and else as a register.
macro_rules! source {
    ($selector:ident, $value:expr, [], |$name:ident| $body:expr) => {{
        let $name = $selector.register($value);
        $body
    }};
    ($selector:ident, $value:expr, [$first:ident $(, $other:ident)*], |$name:ident| $body:expr) => {
        match $selector.$first($value) {
            Some($name) => $body,
            None => source!($selector, $value, [$($other),*], |$name| $body),
        }
    };
}

/// Binds an operation as a `Fixed` type. It must be one of those listed.
macro_rules! fixed {
    ($operation:expr, $enum:ident::{$($variant:ident),+}, |$name:ident| $body:expr) => {
        match $operation {
            $($enum::$variant => {
                let $name = $crate::compile::choose::operations::$variant;
                $body
            })+
            other => unreachable!("{other:?} is handled elsewhere"),
        }
    };
}

/// Binds a `Vec` as an array if it has one of the listed lengths.
macro_rules! list {
    ($items:expr, [$($length:literal),+], |$name:ident| $body:expr) => {{
        let items: Vec<_> = $items;
        match items.len() {
            $($length => {
                let $name: [_; $length] = std::array::from_fn(|index| items[index]);
                $body
            })+
            _ => {
                let $name = items;
                $body
            }
        }
    }};
}

pub(super) use {fixed, list, source};

/// A type for each operation.
pub mod operations {
    use chasm_types::arithmetic::{Binary, Comparison, Unary};

    use crate::code::operands::{Fixed, Operand, Operands};

    macro_rules! types {
        ($($enum:ident: $($variant:ident)+;)+) => {$($(
            #[derive(Clone, Copy)]
            pub struct $variant;

            impl Fixed<$enum> for $variant {
                const VALUE: $enum = $enum::$variant;
            }

            impl Operands for $variant {
                fn operands(&mut self, visit: &mut dyn FnMut(Operand)) {
                    visit(Operand::Detail(&$enum::$variant));
                }
            }
        )+)+};
    }

    types! {
        Unary: Absolute ToFloat ToInt FloatNegate FloatAbsolute SquareRoot Floor Ceiling Round;
        Binary: Add Subtract Multiply Divide Remainder And Or Xor ShiftLeft ShiftRight Minimum Maximum;
        Binary: FloatAdd FloatSubtract FloatMultiply FloatDivide FloatRemainder FloatMinimum FloatMaximum;
        Comparison: Equal Less Below FloatEqual FloatLess FloatLessOrEqual;
    }
}
