//! Cuts waiting code into the function that starts it and the one that resumes it; see [`super::waiting`].
//!
//! Each block is copied with all that is live in it as parameters, so that it can be entered from anywhere. The optimiser
//! needs loops with one way in, so the rest of a turn that is resumed is a copy by itself, which then leads to the top of
//! the loop. A block therefore has up to one copy for each loop around it, and one more.

use ahash::AHashMap;
use chasm_types::arithmetic::Comparison;
use chasm_types::{Routine, SlotKind, Type};
use smallvec::smallvec;

use super::frames::{CODE_IS_GONE, Callee, Frame, Layout, Point, SAME_FRAME};
use super::waiting::SUSPENSION;
use crate::flow::Flow;
use crate::inspection::Inspect;
use crate::{
    Block, BlockId, Constant, Edge, Exit, ExitKind, Function, FunctionId, Object, Op, Place, Program, Site, SiteId,
    Value, Values,
};

struct Copying<'a> {
    id: FunctionId,
    original: &'a Function,
    layout: &'a Layout,
    flow: Flow,
    /// The point that follows each block that has one.
    points: AHashMap<BlockId, &'a (Point, Frame)>,
    program: &'a mut Program,
    function: Function,
    current: BlockId,
    /// By the block, and how many of the loops around it were entered in the middle.
    copies: AHashMap<(BlockId, usize), BlockId>,
    pending: Vec<(BlockId, usize)>,
    /// The original's values in the block that is being written.
    renamed: AHashMap<Value, Value>,
    /// The tag and the environment that it was resumed with.
    resumed: Option<[Value; 2]>,
}

pub fn start_function(id: FunctionId, original: &Function, layout: &Layout, program: &mut Program) -> Function {
    let mut copying = Copying::new(id, original, layout, program);
    for &parameter in &original.blocks[0].parameters {
        copying.parameter_for(parameter);
    }
    copying.copy_body(BlockId(0), 0);
    copying.finish()
}

/// It takes the outer variables, which have these kinds, and then the frame and `dt`.
pub fn resume_function(
    id: FunctionId,
    original: &Function,
    layout: &Layout,
    outer: impl Iterator<Item = SlotKind>,
    program: &mut Program,
) -> Function {
    let mut copying = Copying::new(id, original, layout, program);
    let outer: Values = outer.map(|kind| copying.parameter(kind)).collect();
    let [tag, environment, dt] = SUSPENSION.map(|kind| copying.parameter(kind));
    copying.resumed = Some([tag, environment]);
    let tags = || layout.points.iter().map(|point| point.1.tag);
    let (first, gone) = (tags().min().unwrap_or(0), copying.new_block());
    let mut table = vec![gone; tags().max().map_or(0, |last| last + 1 - first) + 1];
    for (point, frame) in &layout.points {
        copying.current = copying.new_block();
        table[frame.tag - first] = copying.current;
        copying.renamed = point.outer.iter().copied().zip(outer.iter().copied()).chain([(point.dt, dt)]).collect();
        copying.restore(point, frame, environment);
    }
    copying.current = gone;
    let message = copying.string(CODE_IS_GONE);
    let span = layout.points.first().map(|point| point.0.span).unwrap_or_default();
    copying.emit(Op::Routine(Routine::Fail, Type::STRING), smallvec![message], [], Some(span));
    let edges = table.into_iter().map(Edge::bare).collect();
    copying.function.blocks[0].exit = Exit { kind: ExitKind::Switch(first as i64), arguments: smallvec![tag], edges };
    copying.finish()
}

impl<'a> Copying<'a> {
    fn new(id: FunctionId, original: &'a Function, layout: &'a Layout, program: &'a mut Program) -> Self {
        let mut function = Function::named(original.name.clone());
        function.results.clone_from(&original.results);
        Copying {
            id,
            original,
            layout,
            flow: Flow::new(original),
            points: layout.points.iter().map(|point| (point.1.before, point)).collect(),
            program,
            current: function.new_block(Block::default()),
            function,
            copies: AHashMap::new(),
            pending: Vec::new(),
            renamed: AHashMap::new(),
            resumed: None,
        }
    }

    fn finish(mut self) -> Function {
        while let Some((block, entered)) = self.pending.pop() {
            self.current = self.copies[&(block, entered)];
            self.renamed.clear();
            let own = self.original.blocks[block.index()].parameters.iter();
            let own = own.filter(|value| self.layout.is_used[value.index()]);
            for value in Vec::from_iter(own.chain(&self.layout.live_in[block.index()]).copied()) {
                self.parameter_for(value);
            }
            self.copy_body(block, entered);
        }
        self.function.order_blocks();
        self.function
    }

    fn copy_body(&mut self, id: BlockId, entered: usize) {
        let block = &self.original.blocks[id.index()];
        for instruction in &block.body {
            let (arguments, kinds) =
                (self.values(&instruction.arguments), instruction.results().map(|value| self.original.kind(value)));
            let copy = self.function.new_instruction(instruction.op, arguments, kinds, instruction.site);
            self.renamed.extend(instruction.results().zip(copy.results()));
            self.block().body.push(copy);
        }
        if let Some((point, frame)) = self.points.get(&id).copied() {
            if let Some(callee) = &point.callee {
                let tag = self.value(callee.frame[0]);
                let waits = self.branch_off(tag);
                self.block().exit = Exit::jump(self.edge(&block.exit.edges[0], entered));
                self.current = waits;
            }
            return self.suspend(point, frame);
        }
        let edges = block.exit.edges.iter().map(|edge| self.edge(edge, entered)).collect();
        self.block().exit = Exit { kind: block.exit.kind, arguments: self.values(&block.exit.arguments), edges };
    }

    fn edge(&mut self, edge: &Edge, entered: usize) -> Edge {
        let depth = self.flow.loops_around(edge.target).count() - usize::from(self.flow.is_header(edge.target));
        let key = (edge.target, entered.min(depth));
        let target = *self.copies.entry(key).or_insert_with(|| {
            self.pending.push(key);
            self.function.new_block(Block::default())
        });
        let passed = self.original.blocks[edge.target.index()].parameters.iter().zip(&edge.arguments);
        let passed = passed.filter(|(to, _)| self.layout.is_used[to.index()]).map(|(_, from)| from);
        let arguments: Values = passed.chain(&self.layout.live_in[edge.target.index()]).copied().collect();
        Edge { target, arguments: self.values(&arguments) }
    }

    /// A task that comes back to the same wait keeps its frame.
    fn suspend(&mut self, point: &Point, frame: &Frame) {
        let (tag, seconds) = (self.function.int(frame.tag as i64), self.value(point.seconds));
        if let Some([resumed, environment]) = self.resumed.filter(|_| self.flow.loop_of[frame.before.index()].is_some())
        {
            let is_elsewhere = self.differs(resumed, frame.tag as i64);
            let elsewhere = self.branch_off(is_elsewhere);
            let changing = frame.fields.iter().filter(|field| !field.is_constant);
            let changing: Values = changing.flat_map(|field| field.values.clone()).collect();
            self.store(frame, environment, &changing);
            self.leave(point, None, seconds);
            self.current = elsewhere;
        }
        let environment = match frame.environment {
            Some(ty) => {
                let fields = self.values(&Values::from_iter(frame.slots().map(|slot| slot.1)));
                self.emit(Op::Routine(Routine::InstanceNew, ty), fields, [SlotKind::Reference], Some(point.span))[0]
            }
            None => self.string(""),
        };
        self.leave(point, Some([tag, environment]), seconds);
    }

    fn restore(&mut self, point: &Point, frame: &Frame, environment: Value) {
        self.load(frame, environment, &[]);
        if let Some(callee) = &point.callee {
            self.resume_callee(point, frame, callee, environment);
            // Again, so that the call has none of them to keep alive.
            self.load(frame, environment, &callee.outputs);
        }
        let edge = Edge { target: frame.after, arguments: smallvec![point.dt] };
        self.block().exit = Exit::jump(self.edge(&edge, usize::MAX));
    }

    /// Goes on if it has ended.
    fn resume_callee(&mut self, point: &Point, frame: &Frame, callee: &Callee, environment: Value) {
        let arguments = self.values(&[&callee.arguments[..], &callee.frame, &[point.dt]].concat());
        let given = [&callee.results[..], &callee.outputs, &callee.frame].concat();
        let kinds = Vec::from_iter(given.iter().map(|&value| self.original.kind(value)).chain([SlotKind::Float]));
        if let Some(site) = frame.site {
            let values = smallvec![environment, self.function.int(0)];
            let marker = self.function.new_instruction(Op::Inspect(Inspect::Marker), values, [], site);
            self.block().body.push(marker);
        }
        let outcome = self.emit(Op::Call(callee.resume), arguments, kinds, Some(point.span));
        self.block().body.last_mut().into_iter().zip(frame.site).for_each(|(call, site)| call.site = site);
        self.renamed.extend(given.iter().copied().zip(outcome.iter().copied()));
        let (tag, seconds) = (self.value(callee.frame[0]), outcome[given.len()]);
        let waits = self.branch_off(tag);
        let ended = std::mem::replace(&mut self.current, waits);
        self.store(frame, environment, &callee.outputs);
        let has_moved = self.differs(tag, SAME_FRAME);
        let moved = self.branch_off(has_moved);
        self.leave(point, None, seconds);
        self.current = moved;
        self.store(frame, environment, &callee.frame);
        self.leave(point, None, seconds);
        self.current = ended;
    }

    /// Gives back a new frame, or else says that the old one serves on.
    fn leave(&mut self, point: &Point, frame: Option<[Value; 2]>, seconds: Value) {
        let kinds = &self.original.results[..self.original.results.len() - point.outputs.len() - SUSPENSION.len()];
        let blank = |&kind: &SlotKind| match kind {
            SlotKind::Reference => self.string(""),
            _ => self.function.new_constant(kind, Constant::Scalar(0)),
        };
        let mut arguments: Values = kinds.iter().map(blank).collect();
        arguments.extend(self.values(&point.outputs));
        arguments.extend(frame.unwrap_or_else(|| [self.function.int(SAME_FRAME), self.string("")]));
        arguments.push(seconds);
        self.block().exit = Exit { kind: ExitKind::Return, arguments, edges: smallvec![] };
    }

    fn load(&mut self, frame: &Frame, environment: Value, except: &[Value]) {
        for (place, value) in frame.slots() {
            if self.original.constant(value).is_none() && !except.contains(&value) {
                let arguments = smallvec![environment, self.function.int(0)];
                let loaded = self.emit(Op::LoadElement(place), arguments, [self.original.kind(value)], None)[0];
                self.renamed.insert(value, loaded);
            }
        }
    }

    /// Those of the values that are in the frame.
    fn store(&mut self, frame: &Frame, environment: Value, values: &[Value]) {
        let values: ahash::AHashSet<Value> = values.iter().copied().collect();
        for (place, value) in frame.slots().filter(|slot| values.contains(&slot.1)) {
            let arguments = smallvec![environment, self.function.int(0), self.value(value)];
            self.emit(Op::StoreElement(place), arguments, [], None);
        }
    }

    /// Gives the block for when the condition holds, and goes on in the one for when it does not.
    fn branch_off(&mut self, condition: Value) -> BlockId {
        let [yes, no] = [self.new_block(), self.new_block()];
        let zero = self.function.int(0);
        let is_zero = self.emit(Op::Compare(Comparison::Equal), smallvec![condition, zero], [SlotKind::Int], None);
        let edges = smallvec![Edge::bare(no), Edge::bare(yes)];
        self.block().exit = Exit { kind: ExitKind::Branch, arguments: is_zero, edges };
        self.current = no;
        yes
    }

    fn differs(&mut self, value: Value, number: i64) -> Value {
        let [number, zero] = [number, 0].map(|constant| self.function.int(constant));
        let is_same = self.emit(Op::Compare(Comparison::Equal), smallvec![value, number], [SlotKind::Int], None)[0];
        self.emit(Op::Compare(Comparison::Equal), smallvec![is_same, zero], [SlotKind::Int], None)[0]
    }

    /// What can fault needs a span.
    fn emit(
        &mut self,
        op: Op,
        arguments: Values,
        results: impl IntoIterator<Item = SlotKind>,
        span: Option<chasm_syntax::Span>,
    ) -> Values {
        let site = span.map_or(SiteId(0), |_| SiteId::new(self.program.sites.len()));
        self.program.sites.extend(span.map(|span| Site::new(span, self.id)));
        let instruction = self.function.new_instruction(op, arguments, results, site);
        let results = instruction.results().collect();
        self.block().body.push(instruction);
        results
    }

    fn value(&mut self, value: Value) -> Value {
        match self.original.constant(value) {
            Some(constant) => self.function.new_constant(self.original.kind(value), constant),
            None => self.renamed[&value],
        }
    }

    fn values(&mut self, values: &[Value]) -> Values {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn string(&mut self, text: &str) -> Value {
        let index = self.program.objects.insert_full(Object::Text(text.into())).0;
        self.function.new_constant(SlotKind::Reference, Constant::Object(index as u32))
    }

    fn parameter(&mut self, kind: SlotKind) -> Value {
        let value = self.function.new_value(kind);
        self.block().parameters.push(value);
        value
    }

    fn parameter_for(&mut self, value: Value) {
        let parameter = self.parameter(self.original.kind(value));
        self.renamed.insert(value, parameter);
    }

    fn new_block(&mut self) -> BlockId {
        self.function.new_block(Block::default())
    }

    fn block(&mut self) -> &mut Block {
        &mut self.function.blocks[self.current.index()]
    }
}

impl Frame {
    /// Each with the original's value that it holds.
    fn slots(&self) -> impl Iterator<Item = (Place, Value)> {
        let container = self.environment.unwrap_or(Type::VOID);
        let values = self.fields.iter().flat_map(|field| field.values.iter().copied());
        (0..).map(move |offset| Place { container, offset }).zip(values)
    }
}
