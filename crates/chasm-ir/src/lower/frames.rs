//! What a frame holds at each place where code waits; see [`super::waiting`].
//!
//! It has every variable in scope, since another version of the code may need one that this one does not, and whatever
//! else is live there.

use std::sync::Arc;

use ahash::{AHashMap, AHashSet};
use chasm_syntax::Span;
use chasm_types::{Capture, ClosureName, ClosureType, Purpose, SlotKind, Struct, Type, TypeKind, Types, WAITING_CALL};
use smol_str::SmolStr;

use crate::inspection::Inspect;
use crate::liveness::Liveness;
use crate::{BlockId, Function, FunctionId, Op, SiteId, Value, Values};

/// The tag that says that the frame has been brought up to date in place.
pub const SAME_FRAME: i64 = -1;

pub const CODE_IS_GONE: &str = "the code that this task was waiting in is gone";

/// A wait, or a call that may wait. It lies between a block whose parameters are the variables, and one that has `dt`.
pub struct Point {
    pub dt: Value,
    pub seconds: Value,
    pub span: Span,
    pub text: u64,
    pub variables: Vec<Saved>,
    /// The values of what the caller passes again, and of what it takes back.
    pub outer: Values,
    pub outputs: Values,
    /// As in [`super::waiting::Waiting`].
    pub held: Vec<(usize, Type, Values)>,
    pub parts: Vec<(SmolStr, Value)>,
    pub callee: Option<Callee>,
}

pub struct Callee {
    pub resume: FunctionId,
    pub frame_type: Type,
    pub frame: Values,
    pub arguments: Values,
    pub results: Values,
    pub outputs: Values,
}

#[derive(Clone)]
pub struct Saved {
    pub name: SmolStr,
    pub ty: Type,
    pub values: Values,
    /// Whether it is the same each time that one call comes to this point.
    pub is_constant: bool,
    pub is_present: bool,
    pub is_spare: bool,
    /// Whether a fault or a debugger shows it.
    pub is_listed: bool,
}

pub struct Frame {
    /// The blocks before and after the point.
    pub before: BlockId,
    pub after: BlockId,
    /// The callee's frame comes last.
    pub fields: Vec<Saved>,
    pub tag: usize,
    pub environment: Option<Type>,
    /// One whose scope has the fields, if a fault is to list any.
    pub site: Option<SiteId>,
}

/// A function with its points.
pub struct Layout {
    pub points: Vec<(Point, Frame)>,
    /// By value. A block's parameter that only ever goes on to others like it is not.
    pub is_used: Vec<bool>,
    /// By block, apart from its parameters.
    pub live_in: Vec<Values>,
}

/// A function type that no program can name, for the frames of one form. A session finds it again by its name.
pub fn frame_type(name: &str, types: &mut Types) -> Type {
    let index = types.structs.iter().rposition(|known| known.name == name).unwrap_or_else(|| {
        types.structs.push(Struct { name: name.into(), fields: Vec::new(), identity: None });
        types.structs.len() - 1
    });
    let marker = types.intern(TypeKind::Struct(index));
    types.intern(TypeKind::Function(vec![marker], Type::VOID))
}

impl Layout {
    /// The function's blocks are in order.
    pub fn new(function: &Function, points: Vec<Point>) -> Layout {
        let predecessors = function.predecessors();
        let blocks = (0..).map(BlockId).zip(&function.blocks);
        let by_first: AHashMap<Value, BlockId> =
            blocks.filter_map(|(id, block)| Some((*block.parameters.first()?, id))).collect();
        let locate = |point: Point| {
            let after = *by_first.get(&point.dt)?;
            let before = predecessors[after.index()][0];
            Some((point, Frame { before, after, fields: Vec::new(), tag: 0, environment: None, site: None }))
        };
        let points = points.into_iter().filter_map(locate).collect();
        let mut layout = Layout { points, is_used: Vec::new(), live_in: Vec::new() };
        // A variable that is only listed is still spare, or tools would change what a reload keeps.
        layout.find_uses(function, Some(Op::Inspect(Inspect::Marker)));
        for variable in layout.points.iter_mut().flat_map(|point| &mut point.0.variables) {
            variable.is_spare = variable.values.iter().all(|value| !layout.is_used[value.index()]);
        }
        // Saving a spare variable, or the whole of a value, can make more live at an earlier point.
        loop {
            layout.find_uses(function, None);
            layout.find_live_values(function);
            let is_kept = |one: &&Saved| {
                !["", "_"].contains(&one.name.as_str()) || one.values.iter().any(|value| layout.is_used[value.index()])
            };
            let mut has_grown = false;
            for (point, frame) in &mut layout.points {
                let temporaries = point.temporaries(function, frame.before, &layout.live_in[frame.after.index()]);
                let fields = Vec::from_iter(point.variables.iter().filter(is_kept).cloned().chain(temporaries));
                let slots = |fields: &[Saved]| fields.iter().flat_map(|one| one.values.clone()).collect::<Values>();
                has_grown |= slots(&fields) != slots(&frame.fields);
                frame.fields = fields;
            }
            if !has_grown {
                break;
            }
        }
        for (point, frame) in &mut layout.points {
            let callee = point.callee.iter();
            frame
                .fields
                .extend(callee.map(|it| Saved::temporary(WAITING_CALL.into(), it.frame_type, it.frame.clone())));
        }
        layout
    }

    /// Visits each use of a value with its block, apart from the arguments of edges.
    fn for_each_use(&self, function: &Function, ignored: Option<Op>, mut visit: impl FnMut(Value, BlockId)) {
        for (id, block) in (0..).map(BlockId).zip(&function.blocks) {
            let arguments = block.body.iter().filter(|one| Some(one.op) != ignored).flat_map(|one| &one.arguments);
            arguments.chain(&block.exit.arguments).for_each(|&value| visit(value, id));
        }
        for (point, frame) in &self.points {
            let saved = frame.fields.iter().flat_map(|field| &field.values);
            let given = saved.chain(&point.outputs).chain([&point.seconds]);
            given.chain(point.callee.iter().flat_map(|it| &it.frame)).for_each(|&value| visit(value, frame.before));
            point.callee.iter().flat_map(|it| &it.arguments).for_each(|&value| visit(value, frame.after));
        }
    }

    fn find_uses(&mut self, function: &Function, ignored: Option<Op>) {
        let mut sources: Vec<Values> = vec![Values::new(); function.value_count()];
        for edge in function.blocks.iter().flat_map(|block| &block.exit.edges) {
            let parameters = &function.blocks[edge.target.index()].parameters;
            parameters.iter().zip(&edge.arguments).for_each(|(to, &from)| sources[to.index()].push(from));
        }
        let (mut is_used, mut pending) = (vec![false; sources.len()], Vec::new());
        self.for_each_use(function, ignored, |value, _| pending.push(value));
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut is_used[value.index()], true) {
                pending.extend(&sources[value.index()]);
            }
        }
        self.is_used = is_used;
    }

    fn find_live_values(&mut self, function: &Function) {
        let mut users: Vec<Vec<BlockId>> = vec![Vec::new(); function.value_count()];
        self.for_each_use(function, None, |value, block| users[value.index()].push(block));
        let blocks = || (0..).map(BlockId).zip(&function.blocks);
        for (id, edge) in blocks().flat_map(|(id, block)| block.exit.edges.iter().map(move |edge| (id, edge))) {
            let passed = function.blocks[edge.target.index()].parameters.iter().zip(&edge.arguments);
            passed.filter(|(to, _)| self.is_used[to.index()]).for_each(|(_, from)| users[from.index()].push(id));
        }
        let predecessors = function.predecessors();
        let mut liveness = Liveness::new(&predecessors);
        self.live_in = vec![Values::new(); predecessors.len()];
        for (id, value) in blocks().flat_map(|(id, block)| block.definitions().map(move |value| (id, value))) {
            liveness.explore(id, users[value.index()].iter().copied());
            liveness.blocks()[1..].iter().for_each(|block| self.live_in[block.index()].push(value));
        }
    }

    /// Makes each point one of the closures of `ty`.
    pub fn add_tags(&mut self, ty: Type, within: &ClosureName, types: &mut Types) {
        let texts: Arc<[u64]> = self.points.iter().map(|point| point.0.text).collect();
        for (position, (_, frame)) in self.points.iter_mut().enumerate() {
            let mut times_named: AHashMap<&str, usize> = AHashMap::new();
            let mut captures = Vec::new();
            for field in &frame.fields {
                let times = times_named.entry(&field.name).and_modify(|times| *times += 1).or_insert(1);
                let name = if *times == 1 { field.name.clone() } else { format!("{} {times}", field.name).into() };
                let Saved { ty, is_present, is_spare, .. } = *field;
                captures.push(Capture { name, ty, is_present, is_narrowed: false, is_spare });
            }
            frame.environment = (!captures.is_empty()).then(|| {
                let fields = types.intern(TypeKind::Tuple(captures.iter().map(|capture| capture.ty).collect()));
                types.intern(TypeKind::Instance(Purpose::Captures, fields))
            });
            let name = ClosureName::Wait { within: Arc::new(within.clone()), position, texts: texts.clone() };
            let closure = ClosureType { name, captures, environment: frame.environment, is_current: true };
            frame.tag = types.add_closure(ty, closure);
        }
    }
}

impl Point {
    /// What is live after it and is no variable: the state of loops, and operands that have been worked out.
    fn temporaries(&self, function: &Function, before: BlockId, live: &[Value]) -> Vec<Saved> {
        let mut wanted: AHashSet<Value> = live.iter().copied().collect();
        let renewed = function.blocks[before.index()].parameters.iter();
        renewed.chain(self.callee.iter().flat_map(|it| &it.results)).for_each(|value| _ = wanted.remove(value));
        let name = |parts: usize, what: &str| match parts.checked_sub(1).map(|last| self.parts[last].0.as_str()) {
            None | Some("") => format!("({what})").into(),
            Some(part) => format!("({part}: {what})").into(),
        };
        let held = self.held.iter().filter(|(_, _, values)| values.iter().any(|value| wanted.contains(value)));
        let mut saved: Vec<Saved> =
            held.map(|(parts, ty, values)| Saved::temporary(name(*parts, "value"), *ty, values.clone())).collect();
        saved.iter().flat_map(|one| &one.values).for_each(|value| _ = wanted.remove(value));
        let mut counters = Vec::from_iter(wanted);
        counters.sort_unstable();
        saved.extend(counters.into_iter().map(|value| {
            let ty = match function.kind(value) {
                SlotKind::Int => Type::INT,
                SlotKind::Float => Type::FLOAT,
                SlotKind::Reference => unreachable!("a reference is held with its type"),
            };
            Saved::temporary(name(self.parts.partition_point(|part| part.1 <= value), "count"), ty, [value][..].into())
        }));
        saved
    }
}

impl Saved {
    fn temporary(name: SmolStr, ty: Type, values: Values) -> Saved {
        Saved { name, ty, values, is_constant: false, is_present: false, is_spare: false, is_listed: false }
    }
}
