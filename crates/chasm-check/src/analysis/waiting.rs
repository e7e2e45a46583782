//! Which functions, closures and calls wait, and where that is a mistake.

use ahash::{AHashMap, AHashSet};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Type, Types};

use super::late_reads::read_targets_late;
use super::{Numbering, spread};
use crate::tasks::{Body, Tasks};
use crate::typed::{Function, FunctionId, Kind, LocalId, Program, Storage};

/// A longer chain of calls is shown by its start and its end.
const MOST_LINKS: usize = 8;

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Waits {
    Never,
    /// If a function that it has been passed does.
    Perhaps,
    /// If a stored function value does.
    Hidden,
    Surely,
}

/// How one node's waiting passes to another: not at all below the first, and as no more than the second.
type Limits = (Waits, Waits);

const BY_CALL: Limits = (Waits::Hidden, Waits::Surely);
const WHOLLY: Limits = (Waits::Perhaps, Waits::Surely);

struct Call {
    body: Body,
    span: Span,
    /// The callee, and the function values that it is given to call.
    sources: Vec<(usize, Limits)>,
    /// The callee, if it takes a ref.
    with_ref: Option<FunctionId>,
}

/// Its nodes are the functions; all closures; each type's stored values; and each type's closures, stored or not.
struct Search<'a> {
    nodes: Numbering,
    function_count: usize,
    tasks: &'a Tasks,
    types: &'a Types,
    /// By function.
    dispatches: Vec<bool>,
    refs: Vec<Option<Span>>,
    field_defaults: AHashSet<FunctionId>,
    calls: Vec<Call>,
}

pub fn find_waits(
    program: &mut Program,
    called_parameters: Vec<(FunctionId, LocalId)>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let Some(mut tasks) = program.tasks.take() else { return };
    tasks.called_parameters.extend(called_parameters);
    let (functions, types) = (&mut program.functions, &program.types);
    let closures = functions.iter().map(|function| function.closures.len());
    let first_ref = |function: &Function| {
        function.locals[..function.parameter_count].iter().find(|one| one.storage == Storage::Place).map(|one| one.span)
    };
    let mut search = Search {
        nodes: Numbering::new([functions.len()].into_iter().chain(closures).chain([types.all().len(); 2])),
        function_count: functions.len(),
        tasks: &tasks,
        types,
        dispatches: functions.iter().map(|function| function.dispatches().is_some()).collect(),
        refs: functions.iter().map(first_ref).collect(),
        field_defaults: tasks.field_defaults.iter().copied().collect(),
        calls: Vec::new(),
    };
    (0..).map(FunctionId).zip(functions.iter_mut()).for_each(|(id, function)| search.collect(id, function));
    let (levels, causes) = search.solve(functions);
    let initialisers = program.attributes.iter().filter_map(|attribute| attribute.initialiser);
    let outside = initialisers.chain(program.hooks.all()).chain(tasks.field_defaults.iter().copied()).collect();
    search.report(functions, &outside, &levels, &causes, diagnostics);

    let waits = |node: usize| levels[node] >= Waits::Hidden;
    let may_wait = |call: &&Call| call.with_ref.is_none() && call.level(&levels).0 > Waits::Never;
    let calls = search.calls.iter().filter(may_wait).map(|call| ((call.body.0, call.span), Default::default()));
    let bodies = search.calls.iter().map(|call| call.body).filter(|&body| waits(search.node(body)));
    let waiting_types = types.all().filter(|&ty| waits(search.stored(ty)));
    let found = (calls.collect(), bodies.collect(), waiting_types.collect());
    (tasks.calls, tasks.waiting, tasks.waiting_types) = found;
    let is_checked = functions[tasks.resume.index()].parameter_count > 0;
    tasks.needs_resume = is_checked && !tasks.waiting_types.is_empty();
    if !tasks.calls.is_empty() {
        for (id, function) in (0..).map(FunctionId).zip(functions) {
            read_targets_late(id, function, first_ref(function).is_some(), &tasks);
        }
    }
    program.tasks = Some(tasks);
}

fn passed(level: Waits, (least, most): Limits) -> Waits {
    if level < least { Waits::Never } else { level.min(most) }
}

impl Call {
    /// With the node that makes it so.
    fn level(&self, levels: &[Waits]) -> (Waits, usize) {
        let each = self.sources.iter().map(|&(node, limits)| (passed(levels[node], limits), node));
        each.max().unwrap_or((Waits::Never, 0))
    }
}

impl Search<'_> {
    fn node(&self, (function, closure): Body) -> usize {
        closure.map_or(function.index(), |position| self.nodes.of(function.index() + 1, position))
    }

    fn stored(&self, ty: Type) -> usize {
        self.nodes.of(self.function_count + 1, ty.index())
    }

    fn any(&self, ty: Type) -> usize {
        self.nodes.of(self.function_count + 2, ty.index())
    }

    fn collect(&mut self, id: FunctionId, function: &mut Function) {
        let is_kept: Vec<bool> = function.closures.iter().map(|closure| closure.is_kept).collect();
        let mut named: AHashMap<LocalId, usize> = AHashMap::new();
        for body in function.bodies() {
            body.walk(&mut |expression| {
                if let Kind::Assign(sides) = &expression.kind
                    && let (&Kind::Local(local), &Kind::Closure(position)) = (&sides[0].kind, &sides[1].kind)
                {
                    named.insert(local, position);
                }
            });
        }
        for (closure, body) in [None].into_iter().chain((0..).map(Some)).zip(function.bodies()) {
            body.walk(&mut |expression| {
                let Kind::Call(callee, arguments) = &expression.kind else { return };
                let mut sources = Vec::from_iter(self.callee(*callee));
                for (position, argument) in (0..).map(LocalId).zip(arguments) {
                    if let Kind::Default(default) = argument.kind {
                        sources.extend(self.callee(default));
                    }
                    let is_called = self.tasks.called_parameters.contains(&(*callee, position))
                        || (self.dispatches[callee.index()] && self.types.as_function(argument.ty).is_some());
                    let known = match argument.kind {
                        Kind::Closure(position) => Some(position),
                        Kind::Local(local) => named.get(&local).copied(),
                        _ => None,
                    };
                    let node = match (known, &argument.kind) {
                        _ if !is_called => continue,
                        (Some(position), _) if !is_kept[position] => self.node((id, Some(position))),
                        (_, &Kind::Local(local)) if self.tasks.called_parameters.contains(&(id, local)) => {
                            self.any(argument.ty)
                        }
                        _ => self.stored(argument.ty),
                    };
                    sources.push((node, WHOLLY));
                }
                let with_ref = self.refs[callee.index()].map(|_| *callee);
                self.calls.push(Call { body: (id, closure), span: expression.span, sources, with_ref });
            });
        }
    }

    /// Waiting goes no further than where it is refused, or where a task begins.
    fn callee(&self, id: FunctionId) -> Option<(usize, Limits)> {
        let is_end = id == self.tasks.resume || self.refs[id.index()].is_some() || self.field_defaults.contains(&id);
        (!is_end).then_some((id.index(), BY_CALL))
    }

    /// For each node, how it waits, and the call that made it so with the node that this leads to.
    fn solve(&self, functions: &[Function]) -> (Vec<Waits>, Vec<Option<(Span, usize)>>) {
        let mut users: Vec<Vec<(usize, (Limits, Span))>> = vec![Vec::new(); self.nodes.len()];
        for call in self.calls.iter().filter(|call| call.with_ref.is_none()) {
            call.sources
                .iter()
                .for_each(|&(node, limits)| users[node].push((self.node(call.body), (limits, call.span))));
        }
        for (id, function) in (0..).map(FunctionId).zip(functions) {
            for (position, closure) in function.closures.iter().enumerate() {
                let users = &mut users[self.node((id, Some(position)))];
                let exactly = |level| ((level, level), closure.span);
                users.push((self.any(closure.ty), exactly(Waits::Perhaps)));
                users.extend(closure.is_kept.then(|| (self.stored(closure.ty), exactly(Waits::Hidden))));
            }
        }
        let (mut levels, mut causes) = (vec![Waits::Never; users.len()], vec![None; users.len()]);
        [self.tasks.wait, self.tasks.next_frame].iter().for_each(|id| levels[id.index()] = Waits::Surely);
        spread(&users, |source, user, (limits, span)| {
            let level = passed(levels[source], limits);
            let rises = level > levels[user];
            if rises {
                (levels[user], causes[user]) = (level, Some((span, source)));
            }
            rises
        });
        (levels, causes)
    }

    fn report(
        &self,
        functions: &[Function],
        outside: &AHashSet<FunctionId>,
        levels: &[Waits],
        causes: &[Option<(Span, usize)>],
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        let mut reported = AHashSet::new();
        for call in &self.calls {
            let (Waits::Surely, source) = call.level(levels) else { continue };
            let own = Some(call.body.0).filter(|id| call.body.1.is_none() && self.refs[id.index()].is_some());
            let holder = call.with_ref.or(own).and_then(|id| Some((id, self.refs[id.index()]?)));
            let name = |id: FunctionId| &functions[id.index()].name;
            let error = match holder {
                Some((id, parameter)) if reported.insert(id) => {
                    let title = format!("`{}` waits, so it cannot take a ref", name(id));
                    Diagnostic::new(Code::WaitWithRef, title, call.span, "this waits")
                        .label(parameter, "this place could be gone by the time it goes on")
                        .help("to share the value, make its type a `defclass` and leave out `ref`")
                }
                None if call.body.1.is_none() && outside.contains(&call.body.0) => Diagnostic::new(
                    Code::WaitOutsideTask,
                    "only a task can wait",
                    call.span,
                    "this waits, outside a task",
                )
                .help("start one, as in `@tasks.start(fn() -> ... end)`, and update it each frame"),
                _ => continue,
            };
            let links = std::iter::successors(causes[source], |&(_, next)| causes[next]);
            let links: Vec<_> = links.filter(|link| link.0.file.0 as usize != self.tasks.module).collect();
            let shown =
                links.iter().enumerate().filter(|&(index, _)| index + 1 < MOST_LINKS || index + 1 == links.len());
            let callers = std::iter::successors(Some(source), |&node| causes[node].map(|cause| cause.1));
            let callers: Vec<usize> = callers.take(links.len()).collect();
            diagnostics.push(shown.fold(error, |error, (index, &(span, _))| {
                let message = match functions.get(callers[index]) {
                    Some(function) => format!("`{}` waits here", function.name),
                    None => "the closure waits here".into(),
                };
                error.label(span, message)
            }));
        }
    }
}
