//! Which refs and loops have to follow their elements: those during which something may move an element of that type of
//! container. The others hold a plain index, and cost nothing.

use std::ops::{BitOr, BitOrAssign};

use chasm_types::{Purpose, Type, TypeKind, Types};

use super::graph::Graph;
use super::spread;
use super::walk::Movement;
use crate::tasks::Tasks;
use crate::typed::{Expression, Followed, Function, FunctionId, Kind, Local, Over, Storage};

/// Container types, folded into bits. Two that share one are followed needlessly, which is safe.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Moves {
    shifted: u128,
    moved: u128,
    waits: bool,
}

impl Moves {
    /// Anything can happen meanwhile, even in another version of the program.
    const WAIT: Moves = Moves { shifted: u128::MAX, moved: u128::MAX, waits: true };

    pub(super) fn of(container: Type, movement: Movement) -> Moves {
        let bit = |is_set: bool| u128::from(is_set) << (container.0 % u128::BITS);
        Moves { shifted: bit(movement == Movement::Shift), moved: bit(movement != Movement::None), waits: false }
    }

    /// Whether they concern a use of an element's place, or else only a loop's position.
    fn concern(self, container: Type, uses_place: bool) -> bool {
        (if uses_place { self.moved } else { self.shifted }) >> (container.0 % u128::BITS) & 1 == 1
    }
}

impl BitOr for Moves {
    type Output = Moves;

    fn bitor(self, other: Moves) -> Moves {
        Moves {
            shifted: self.shifted | other.shifted,
            moved: self.moved | other.moved,
            waits: self.waits | other.waits,
        }
    }
}

impl BitOrAssign for Moves {
    fn bitor_assign(&mut self, other: Moves) {
        *self = *self | other;
    }
}

struct Marking<'a> {
    /// What a call of each node may move.
    of_calls: &'a [Moves],
    function: FunctionId,
    tasks: Option<&'a Tasks>,
    locals: &'a [Local],
    types: &'a mut Types,
    followed: &'a mut Vec<Followed>,
}

pub fn follow_moved_elements(
    functions: &mut [Function],
    types: &mut Types,
    graph: &Graph,
    tasks: Option<&Tasks>,
) -> Vec<Followed> {
    let (mut of_calls, mut followed): (Vec<Moves>, _) =
        (graph.nodes.iter().map(|node| node.moves).collect(), Vec::new());
    spread(&graph.callers, |callee, caller, ()| {
        let both = of_calls[caller] | of_calls[callee];
        std::mem::replace(&mut of_calls[caller], both) != both
    });
    for (index, function) in functions.iter_mut().enumerate() {
        if of_calls[index] != Moves::default() || !function.closures.is_empty() || tasks.is_some() {
            let locals = std::mem::take(&mut function.locals);
            let mut marking = Marking {
                of_calls: &of_calls,
                function: FunctionId::new(index),
                tasks,
                locals: &locals,
                types,
                followed: &mut followed,
            };
            function.bodies().for_each(|body| _ = marking.mark(body));
            function.locals = locals;
        }
    }
    followed
}

impl Marking<'_> {
    /// Gives what the expression may move.
    fn mark(&mut self, expression: &mut Expression) -> Moves {
        let mut moves = expression.change().map_or_else(Moves::default, |(container, how)| Moves::of(container, how));
        let mut of_last_part = Moves::default();
        let mut after_first_ref = None;
        expression.for_each_part(|part| {
            of_last_part = self.mark(part);
            moves |= of_last_part;
            after_first_ref = match after_first_ref {
                Some(earlier) => Some(earlier | of_last_part),
                None => matches!(part.kind, Kind::Reference { .. }).then(Moves::default),
            };
        });
        match &mut expression.kind {
            Kind::Default(callee) => moves |= self.of_calls[callee.index()],
            Kind::Call(callee, arguments) => {
                let during = self.of_calls[callee.index()] | after_first_ref.unwrap_or_default();
                moves |= during;
                if self.tasks.is_some_and(|tasks| tasks.calls.contains_key(&(self.function, expression.span))) {
                    moves |= Moves::WAIT;
                }
                for argument in arguments {
                    let Kind::Reference { place, is_followed } = &mut argument.kind else { continue };
                    *is_followed = match &place.root().kind {
                        Kind::Element(parts) => self.follow(parts[0].ty, true, during),
                        Kind::AddedEntry(parts) => self.follow(parts[0].ty, true, during),
                        _ => false,
                    };
                }
            }
            Kind::Loop(repeated) => {
                if let Over::Container { value, container, is_followed, writes_through, .. } = &mut repeated.over {
                    let is_element = value.is_some_and(|id| self.locals[id.index()].storage == Storage::Place);
                    *is_followed = self.follow(container.ty, is_element || *writes_through, of_last_part);
                }
            }
            _ => {}
        }
        moves
    }

    /// Says whether a cursor is needed.
    fn follow(&mut self, container: Type, uses_place: bool, during: Moves) -> bool {
        if !during.concern(container, uses_place) {
            return false;
        }
        let uses_place = uses_place || during.waits;
        match self.followed.iter_mut().find(|known| known.container == container) {
            Some(known) => known.has_places |= uses_place,
            None => {
                let fields = self.types.intern(TypeKind::Tuple(chasm_types::cursor::fields(container)));
                let cursor = self.types.intern(TypeKind::Instance(Purpose::Cursor, fields));
                self.followed.push(Followed { container, cursor, has_places: uses_place });
            }
        }
        true
    }
}
