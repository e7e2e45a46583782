//! Which types of object can be part of a cycle. The others cost the collector nothing.

use crate::{Groups, Type, TypeKind, Types};

impl Types {
    /// For each type, whether an object of it can lead back to itself. More closures can make that true later.
    pub fn cyclic(&self) -> Vec<bool> {
        let (count, targets) = (self.all().len(), |index| self.referents(Type::new(index)).map(Type::index));
        let Groups { group_of, .. } = Groups::new(count, 0..count, targets);
        (0..count).map(|index| targets(index).any(|target| group_of[target] == group_of[index])).collect()
    }

    /// The types of an object's slots. A function type stands for any of its closures' environments.
    fn referents(&self, ty: Type) -> impl Iterator<Item = Type> {
        let held = match *self.kind(ty) {
            TypeKind::Array(held) | TypeKind::Instance(_, held) => [held, Type::VOID],
            TypeKind::Map(key, value) => [key, value],
            _ => [Type::VOID; 2],
        };
        let environments = self.closures(ty).iter().filter_map(|closure| closure.environment);
        held.into_iter().flat_map(|held| self.slots(held)).copied().chain(environments)
    }
}
