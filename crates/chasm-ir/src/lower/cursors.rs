//! Following an element while its container may change; see [`chasm_types::cursor`].

use chasm_check::typed::Followed;
use chasm_syntax::Span;
use chasm_types::cursor::{self, Move};
use chasm_types::{Routine, Type};

use super::Lowering;
use crate::{Op, Value};

impl Lowering<'_> {
    fn followed(&self, container: Type) -> Option<Followed> {
        self.source.followed.iter().find(|followed| followed.container == container).copied()
    }

    fn cursor_type(&self, container: Type) -> Type {
        self.followed(container).expect("the checker lists what is followed").cursor
    }

    pub(super) fn new_cursor(&mut self, ty: Type, container: Value, index: Value, span: Span) -> Value {
        self.routine(Routine::Follow, self.cursor_type(ty), &[container, index], self.cursor_type(ty), span)[0]
    }

    pub(super) fn load_cursor(&mut self, ty: Type, cursor: Value, field: usize) -> Value {
        let zero = self.int(0);
        self.load_slots(self.cursor_type(ty), cursor, zero, field, &cursor::fields(ty)[field..=field])[0]
    }

    /// Sets the fields from `first` on.
    pub(super) fn store_cursor(&mut self, ty: Type, cursor: Value, first: usize, values: &[Value]) {
        let zero = self.int(0);
        self.store_slots(self.cursor_type(ty), cursor, zero, first, values);
    }

    /// Tells the cursors, if this type of container has any that care. The arguments start with the container.
    pub(super) fn announce(&mut self, ty: Type, change: Move, arguments: &[Value], span: Span) {
        if let Some(followed) = self.followed(ty).filter(|followed| followed.has_places || change.shifts()) {
            let [first, second] =
                [1, 2].map(|position| arguments.get(position).copied().unwrap_or_else(|| self.int(0)));
            let arguments = [arguments[0], self.int(change as i64), first, second];
            self.routine(Routine::Move, followed.cursor, &arguments, Type::VOID, span);
        }
    }

    pub(super) fn announce_before(&mut self, op: Op, arguments: &[Value], span: Span) {
        let (ty, change, count) = match op {
            Op::Pop(ty) => (ty, Move::Pop, 1),
            Op::Routine(Routine::ArrayInsert, ty) => (ty, Move::Insert, 2),
            Op::Routine(Routine::ArrayRemove, ty) => (ty, Move::Remove, 2),
            Op::Routine(Routine::ArraySwapRemove, ty) => (ty, Move::SwapRemove, 2),
            Op::Routine(Routine::ArrayClear | Routine::MapClear, ty) => (ty, Move::Clear, 1),
            Op::Routine(Routine::ArrayReverse, ty) => (ty, Move::Reverse, 1),
            Op::Routine(Routine::ArraySort | Routine::ArrayShuffle, ty) => (ty, Move::Reorder, 1),
            Op::Routine(Routine::MapRemove, ty) => (ty, Move::RemoveEntry, 2),
            _ => return,
        };
        self.announce(ty, change, &arguments[..count], span);
    }

    pub(super) fn announce_after(&mut self, op: Op, arguments: &[Value], span: Span) {
        if let Op::Routine(Routine::MapInsert | Routine::MapRemove, ty) = op {
            self.announce(ty, Move::Squeezed, &arguments[..1], span);
        }
    }
}
