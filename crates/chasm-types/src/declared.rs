//! Types as builtins declare them, before any program has a table to number them in.

use crate::Type;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Declared {
    /// One of the constants on [`Type`].
    Plain(Type),
    Array(&'static Declared),
    Record(&'static Record),
    Tuple(&'static [Declared]),
}

/// A struct that builtins take or give. Each is a `static`, which its address identifies.
#[derive(Debug)]
pub struct Record {
    pub name: &'static str,
    pub documentation: &'static str,
    pub fields: &'static [RecordField],
}

#[derive(Debug)]
pub struct RecordField {
    pub name: &'static str,
    pub documentation: &'static str,
    pub ty: Declared,
}

impl PartialEq for Record {
    fn eq(&self, other: &Record) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Declared {
    /// Whether it is one of the constants on [`Type`] from `first` to `last`.
    pub(crate) const fn is_among(self, first: Type, last: Type) -> bool {
        matches!(self, Declared::Plain(ty) if ty.0 >= first.0 && ty.0 <= last.0)
    }
}

/// As a program spells it.
impl std::fmt::Display for Declared {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut types = crate::Types::default();
        let ty = types.declare(*self);
        formatter.write_str(&types.name(ty))
    }
}
