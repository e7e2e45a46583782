//! A function value is two slots: a tag, which says which of its type's closures it is, and an instance that holds the
//! captures. The zero has the tag 0, and without captures the second slot is an empty string.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::{Type, Types};

/// One closure in the source, or one function that is used as a value.
#[derive(Clone, Debug)]
pub struct ClosureType {
    pub name: ClosureName,
    /// In the order of the environment's fields.
    pub captures: Vec<Capture>,
    /// `None` without captures.
    pub environment: Option<Type>,
    /// False for one that a session's reload has left behind.
    pub is_current: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Capture {
    pub name: SmolStr,
    /// One that is assigned is held as a [`Purpose::Variable`](crate::Purpose).
    pub ty: Type,
    /// Whether it is an optional that this closure uses without a test.
    pub is_present: bool,
    /// Whether any closure does so with this variable, which none can then assign.
    pub is_narrowed: bool,
    /// Whether it is a waiting call's variable that this version of the code does not use again.
    pub is_spare: bool,
}

/// What a closure is recognised by in another version of its program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ClosureName {
    Function(SmolStr),
    Literal {
        /// The function or initialiser that it stands in.
        within: SmolStr,
        /// Which of that function's closures it is.
        position: usize,
        /// For each of them, a hash of its text without white space, which saves hold and so must never change.
        texts: Arc<[u64]>,
    },
    /// The rest of a call, from a place where it waits.
    Wait {
        /// Always a literal, which for a function stands for its whole body.
        within: Arc<ClosureName>,
        /// As for a literal, among the calls there that may wait.
        position: usize,
        texts: Arc<[u64]>,
    },
}

impl Types {
    /// Those of a function type, from tag 1 on.
    pub fn closures(&self, function: Type) -> &[ClosureType] {
        self.closures.get(&function).map_or(&[], Vec::as_slice)
    }

    /// Gives its tag, which is the old one if it is already there.
    pub fn add_closure(&mut self, function: Type, closure: ClosureType) -> usize {
        let known = self.closures.entry(function).or_default();
        let is_same = |other: &ClosureType| other.name == closure.name && other.captures == closure.captures;
        let position = known.iter().position(is_same).unwrap_or(known.len());
        known.splice(position..known.len().min(position + 1), [closure]);
        position + 1
    }

    /// The function type and tag of each place where the current code waits.
    pub fn waits(&self) -> impl Iterator<Item = (Type, usize)> {
        let all = self.closures.iter().flat_map(|(&ty, known)| known.iter().zip(1..).map(move |one| (ty, one)));
        all.filter(|(_, (one, _))| one.is_current && matches!(one.name, ClosureName::Wait { .. }))
            .map(|(ty, (_, tag))| (ty, tag))
    }

    /// For types that extend those, whose program is to go on.
    pub fn revive_closures(&mut self, earlier: &Types) {
        for (ty, closures) in &mut self.closures {
            let mut old = earlier.closures(*ty).iter();
            closures.iter_mut().for_each(|one| one.is_current = old.next().is_some_and(|old| old.is_current));
        }
    }

    pub fn retire_closures(&mut self) {
        self.closures.values_mut().flatten().for_each(|closure| closure.is_current = false);
    }
}
