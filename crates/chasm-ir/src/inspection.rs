//! What a program carries for those who look into it while it runs.
//!
//! Locals get through the optimiser as the arguments of a *marker*, which stands before each instruction that can fault.
//! To the passes that is only something that they cannot remove. Afterwards the markers give way to a *witness* behind each
//! such instruction that is left. It has the values for all the calls that were inlined there, and keeps them alive until
//! the instruction is over. No back end makes code for it, except on the way out of a fault.

use chasm_types::{Routine, Signature, Type};
use smallvec::SmallVec;
use smol_str::SmolStr;

use crate::flow::Flow;
use crate::{Block, Function, Instruction, Op, Site, SiteId, Values};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    #[default]
    None,
    /// Every instruction has a site, and the code is otherwise the same.
    Places,
    /// A fault can tell each call's locals.
    Locals,
    /// Also, each statement can be visited, and its locals changed. This is only for the VM, without the optimiser.
    Steps,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Inspect {
    /// `(value..)`: those of its site's scope.
    Marker,
    /// `(value..)`: those of the scopes of its site and of each call that this is inlined at, innermost first.
    Witness,
    /// The host may stop here, and change anything.
    Visit,
    /// `(value) -> value`: gives a variable a register that no other value shares.
    Separate,
}

/// The locals at a site.
#[derive(Default)]
pub struct Scope {
    pub locals: Vec<Local>,
    /// How many values they are found from.
    pub width: usize,
}

pub struct Local {
    pub name: SmolStr,
    pub ty: Type,
    pub home: Home,
}

/// As the lowering's bindings, with positions among the scope's values.
pub enum Home {
    Values(Vec<usize>),
    Attribute(usize),
    Element {
        ty: Type,
        container: usize,
        index: usize,
        offset: usize,
    },
    Followed {
        ty: Type,
        cursor: usize,
        offset: usize,
    },
    Mirrored(Box<[Home; 2]>),
    /// It would have taken too many values, or a call has it.
    Missing,
}

#[derive(Default)]
pub struct Inspection {
    pub detail: Detail,
    /// With locals, by [`Site::scope`].
    pub scopes: Vec<Scope>,
    /// The visits at the starts of statements. The others follow calls.
    pub statements: Vec<SiteId>,
    /// By a frame's type and tag, where it waits. That scope's values are the frame's environment, and 0.
    pub waits: ahash::AHashMap<(Type, usize), SiteId>,
}

impl Detail {
    /// The web's player has no tools, and this keeps their code out of it.
    #[inline]
    pub fn is(self, other: Detail) -> bool {
        !cfg!(target_family = "wasm") && self == other
    }

    #[inline]
    pub fn has_locals(self) -> bool {
        self.is(Detail::Locals) || self.is(Detail::Steps)
    }

    #[inline]
    pub fn is_any(self) -> bool {
        self.has_locals() || self.is(Detail::Places)
    }
}

impl Instruction {
    /// Whatever can fault has one. With any detail, the first site stands for none.
    pub fn has_site(&self) -> bool {
        self.site != SiteId(0) || self.op.can_fault()
    }
}

impl Block {
    /// That of the instruction at this position.
    pub fn witness_of(&self, position: usize) -> Option<&Instruction> {
        let later = self.body[position + 1..].iter().take_while(|_| self.body[position].op.can_fault());
        later.take_while(|next| !next.op.can_fault()).find(|next| next.op == Op::Inspect(Inspect::Witness))
    }
}

/// A block, and a position in it.
type Position = (usize, usize);

/// Each instruction that can fault, with its markers, innermost first.
fn marked(function: &Function, sites: &[Site]) -> Vec<(Position, SmallVec<[Position; 2]>)> {
    let (flow, mut found) = (Flow::new(function), Vec::new());
    // By block and then by depth of inlining, the latest marker and its scope.
    let mut at_exit: Vec<SmallVec<[(Position, u32); 4]>> = Vec::with_capacity(function.blocks.len());
    for (index, block) in function.blocks.iter().enumerate() {
        let mut latest = at_exit.get(flow.dominator[index].index()).cloned().unwrap_or_default();
        for (position, instruction) in block.body.iter().enumerate() {
            let site = &sites[instruction.site.index()];
            if instruction.op == Op::Inspect(Inspect::Marker) {
                latest.resize(site.inlined_calls as usize, Default::default());
                latest.push(((index, position), site.scope));
            // A string that is still needed afterwards cannot be extended in place.
            } else if instruction.op.can_fault() && instruction.op != Op::Concatenate {
                let chain = std::iter::successors(Some(site), |site| Some(&sites[site.inlined_at?.index()]));
                let marker = |site: &Site| latest.get(site.inlined_calls as usize).filter(|it| it.1 == site.scope);
                let markers = chain.filter(|site| site.scope != 0).map(|site| Some(marker(site)?.0));
                let markers = markers.collect::<Option<SmallVec<_>>>().filter(|markers| !markers.is_empty());
                found.extend(markers.map(|markers| ((index, position), markers)));
            }
        }
        at_exit.push(latest);
    }
    found
}

/// Removes those of checks that have been proved, and of inlined calls that cannot fault. Says whether there were any.
pub(crate) fn drop_idle_markers(function: &mut Function, sites: &[Site]) -> bool {
    let size = function.size();
    let mut needed: Vec<Position> = marked(function, sites).into_iter().flat_map(|found| found.1).collect();
    needed.sort_unstable();
    for (index, block) in function.blocks.iter_mut().enumerate() {
        let mut positions = (0..).map(|position| (index, position));
        block.body.retain(|instruction| {
            let position = positions.next().unwrap_or_default();
            instruction.op != Op::Inspect(Inspect::Marker) || needed.binary_search(&position).is_ok()
        });
    }
    function.size() < size
}

pub(crate) fn turn_markers_into_witnesses(function: &mut Function, sites: &[Site]) {
    function.order_blocks();
    let mut witnesses = Vec::new();
    for ((block, position), markers) in marked(function, sites) {
        let at = |(block, position): Position| &function.blocks[block].body[position];
        let values: Values = markers.into_iter().flat_map(|marker| at(marker).arguments.iter().copied()).collect();
        // The VM makes one instruction of a check and the accesses that follow it.
        let rest = function.blocks[block].body[position + 1..].iter();
        let accesses = rest.take_while(|next| matches!(next.op, Op::LoadElement(_) | Op::StoreElement(_))).count();
        let witness = function.new_instruction(Op::Inspect(Inspect::Witness), values, [], at((block, position)).site);
        witnesses.push(((block, position + accesses), witness));
    }
    let mut witnesses = witnesses.into_iter().peekable();
    for (index, block) in function.blocks.iter_mut().enumerate() {
        for (position, instruction) in std::mem::take(&mut block.body).into_iter().enumerate() {
            block.body.extend(Some(instruction).filter(|it| it.op != Op::Inspect(Inspect::Marker)));
            block.body.extend(witnesses.next_if(|next| next.0 == (index, position)).map(|next| next.1));
        }
    }
}

/// What the runtime does for compiled code besides builtins: its name in a profile, and a test for what asks for it.
type Service = (&'static str, fn(Op) -> bool);

const SERVICES: [Service; 14] = {
    use Routine::*;
    macro_rules! ops {
        ($($pattern:pat_param)|*) => { |op| matches!(op, $($pattern)|*) };
    }
    [
        ("(freeing)", ops!(Op::Release | Op::StoreGlobal(_) | Op::StoreElement(_))),
        ("(making strings)", ops!(Op::Concatenate | Op::Append { .. } | Op::Routine(Format | FormatAs | TextSlice, _))),
        ("(comparing)", ops!(Op::TextEqual | Op::TextLess | Op::Routine(Equal | SliceEquals, _))),
        ("(allocating)", ops!(Op::Routine(ArrayNew | ArrayFilled | ArrayFromBytes | MapNew | New | InstanceNew, _))),
        ("(searching a map)", ops!(Op::FindEntry(_) | Op::Routine(MapNext | FindSlice, _))),
        ("(changing a map)", ops!(Op::Routine(MapInsert | MapRemove | MapClear, _))),
        ("(copying)", ops!(Op::Routine(DeepCopy | ArraySlice, _))),
        ("push", ops!(Op::Push(_))),
        ("insert", ops!(Op::Routine(ArrayInsert, _))),
        ("remove", ops!(Op::Routine(ArrayRemove | ArraySwapRemove, _))),
        ("index_of", ops!(Op::Routine(ArrayIndexOf, _))),
        ("sort", ops!(Op::Routine(ArraySort, _))),
        ("fill", ops!(Op::Routine(ArrayFill, _))),
        ("shuffle", ops!(Op::Routine(ArrayShuffle, _))),
    ]
};

/// A builtin or a service that an instruction may call. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Callee(pub u32);

impl Callee {
    pub fn of(op: Op) -> Callee {
        Callee(match op {
            Op::Builtin(id, _) => 1 + SERVICES.len() as u32 + id.0,
            _ => SERVICES.iter().position(|service| service.1(op)).map_or(0, |position| position as u32 + 1),
        })
    }

    pub fn name(self, builtins: &[&'static Signature]) -> Option<&'static str> {
        let position = self.0.checked_sub(1)? as usize;
        Some(SERVICES.get(position).map_or_else(|| builtins[position - SERVICES.len()].name(), |service| service.0))
    }
}
