//! The sites, markers and visits of [`crate::inspection`].

use chasm_check::typed::{Expression, Kind, LocalId, Over};
use chasm_syntax::Span;
use chasm_types::Type;
use indexmap::IndexSet;
use smallvec::smallvec;

use super::Lowering;
use super::bindings::{Binding, Variable};
use super::builder::Lowered;
use super::frames::Layout;
use crate::inspection::{Detail, Home, Inspect, Local, Scope};
use crate::{BlockId, Op, Site, SiteId, Value, Values};

/// The latest locals of a call that are listed, and the values that are kept for them. Those of a fault are paid for in
/// optimised code.
const MOST_AT_A_FAULT: [usize; 2] = [40, 128];
const MOST_AT_A_STEP: [usize; 2] = [500, 5000];

#[derive(Default)]
pub struct Inspecting {
    pub in_scope: Vec<LocalId>,
    /// The number of the scope that those make, and the variables that have its values.
    pub scope: Option<(u32, Vec<Variable>)>,
    /// The variables that the call which comes next assigns. Until it returns, their values are the callee's.
    lent: Vec<Variable>,
    /// Whether the block that comes next is the checker's, whose parts are no statements.
    pub is_unwritten: bool,
    latest_marker: Option<(BlockId, u32, Values)>,
    /// The site of the statement, and the start of the latest that has been visited.
    statement: SiteId,
    visited: Option<(chasm_syntax::FileId, u32)>,
}

impl Lowering<'_> {
    pub(super) fn detail(&self) -> Detail {
        self.program.inspection.detail
    }

    /// The standard modules are not looked into, nor is code that the compiler has written.
    fn is_own(&self, span: Span) -> bool {
        span != Span::default() && !self.standard_files[span.file.0 as usize] && !self.builder.function.name.is_empty()
    }

    fn add_site(&mut self, span: Span, scope: u32) -> SiteId {
        self.program.sites.push(Site { scope, ..Site::new(span, self.id) });
        SiteId::new(self.program.sites.len() - 1)
    }

    /// For an instruction that is about to be added.
    pub(super) fn inspected_site(&mut self, op: Op, span: Span) -> SiteId {
        let statement = self.inspecting.statement;
        match self.detail() {
            _ if !op.can_fault() => statement,
            Detail::Places => self.add_site(span, statement.0),
            _ if self.is_own(span) => self.add_marker(span),
            _ => self.add_site(span, 0),
        }
    }

    /// Of a function or a closure.
    pub(super) fn body(&mut self, body: &Expression) -> Lowered {
        if let Kind::Block(_) = body.kind { self.expression(body) } else { self.statement(body) }
    }

    pub(super) fn statement(&mut self, statement: &Expression) -> Lowered {
        if !self.detail().is_any() {
            return self.expression(statement);
        }
        let outer = self.inspecting.statement;
        match &statement.kind {
            _ if self.detail() == Detail::Places && statement.span != Span::default() => {
                self.inspecting.statement = self.add_site(statement.span, self.program.sites.len() as u32);
            }
            // It is visited on each turn.
            Kind::Loop(repeated) if matches!(repeated.over, Over::While(_)) => {}
            _ => self.visit_statement(statement.span),
        }
        self.inspecting.is_unwritten = matches!(statement.kind, Kind::Block(_));
        let values = self.expression(statement);
        self.inspecting.statement = outer;
        values
    }

    /// The checker makes several of some statements.
    pub(super) fn visit_statement(&mut self, span: Span) {
        let start = Some((span.file, span.start));
        if self.detail().is(Detail::Steps) && self.is_own(span) && self.inspecting.visited != start {
            self.inspecting.visited = start;
            self.visit(span);
            self.program.inspection.statements.push(SiteId::new(self.program.sites.len() - 1));
        }
    }

    pub(super) fn visit(&mut self, span: Span) {
        if self.detail().is(Detail::Steps) && self.is_own(span) {
            self.emit_slots(Op::Inspect(Inspect::Visit), smallvec![], [], span);
        }
    }

    pub(super) fn lend(&mut self, variables: impl IntoIterator<Item = Variable>) {
        if self.detail().has_locals() {
            let old = std::mem::replace(&mut self.inspecting.lent, variables.into_iter().collect());
            self.inspecting.scope.take_if(|_| old != self.inspecting.lent);
        }
    }

    /// Leaves only the first locals in scope.
    pub(super) fn unlist(&mut self, count: usize) {
        if self.inspecting.in_scope.len() > count {
            self.inspecting.in_scope.truncate(count);
            self.inspecting.scope = None;
        }
    }

    /// What a variable is to hold.
    pub(super) fn separate(&mut self, value: Value) -> Value {
        if !self.detail().is(Detail::Steps) {
            return value;
        }
        let kind = self.builder.function.kind(value);
        self.emit_slots(Op::Inspect(Inspect::Separate), smallvec![value], [kind], Span::default())[0]
    }

    /// A value in a loop's head. The loop goes on with it, whatever a debugger does to the variable that it came from.
    pub(super) fn head(&mut self, expression: &Expression) -> Lowered<Value> {
        let value = self.expression(expression)?[0];
        if !self.detail().is(Detail::Steps) || !matches!(expression.root().kind, Kind::Local(_)) {
            return Ok(value);
        }
        let own = self.separate(value);
        self.hold(expression.ty, &[own]);
        Ok(own)
    }

    fn add_marker(&mut self, span: Span) -> SiteId {
        let (scope, variables) = self.inspecting.scope.take().unwrap_or_else(|| self.describe_scope());
        let (site, values) = (self.add_site(span, scope), variables.iter().map(|&one| self.builder.get(one)).collect());
        self.inspecting.scope = Some((scope, variables));
        let marker = (self.builder.current, scope, values);
        if scope != 0 && self.inspecting.latest_marker.as_ref() != Some(&marker) {
            let instruction =
                self.builder.function.new_instruction(Op::Inspect(Inspect::Marker), marker.2.clone(), [], site);
            self.builder.add(instruction);
            self.inspecting.latest_marker = Some(marker);
        }
        site
    }

    fn describe_scope(&mut self) -> (u32, Vec<Variable>) {
        let [most_locals, most_values] = if self.detail() == Detail::Steps { MOST_AT_A_STEP } else { MOST_AT_A_FAULT };
        let (mut locals, mut variables) = (Vec::<Local>::new(), IndexSet::<_, ahash::RandomState>::default());
        let lent = &self.inspecting.lent;
        for id in self.inspecting.in_scope.iter().rev().take(most_locals) {
            let (local, binding) = (&self.function.locals[id.index()], &self.bindings[id]);
            let is_hidden = !is_written(&local.name) || locals.iter().any(|later| later.name == local.name);
            if !is_hidden && !matches!(binding, Binding::Closure(..)) {
                let is_lent = matches!(binding, Binding::Variables(own) if own.iter().any(|one| lent.contains(one)));
                let home = match variables.len() + self.types.size(local.ty) <= most_values {
                    _ if is_lent => Home::Missing,
                    true => home(&binding.renamed(&mut |one| variables.insert_full(one).0)),
                    false => Home::Missing,
                };
                locals.push(Local { name: local.name.clone(), ty: local.ty, home });
            }
        }
        locals.reverse();
        (self.add_scope(locals, variables.len()), Vec::from_iter(variables))
    }

    fn add_scope(&mut self, locals: Vec<Local>, width: usize) -> u32 {
        if locals.is_empty() {
            return 0;
        }
        self.program.inspection.scopes.push(Scope { locals, width });
        self.program.inspection.scopes.len() as u32 - 1
    }

    /// While a call waits, its locals are in its frame.
    pub(super) fn describe_waits(&mut self, frame_type: Type, layout: &mut Layout) {
        for (point, frame) in &mut layout.points {
            let (mut locals, mut offset) = (Vec::<Local>::new(), 0);
            for field in frame.fields.iter().filter(|_| self.is_own(point.span)) {
                if let Some(ty) = frame.environment.filter(|_| field.is_listed && is_written(&field.name)) {
                    locals.retain(|earlier| earlier.name != field.name);
                    let home = Home::Element { ty, container: 0, index: 1, offset };
                    locals.push(Local { name: field.name.clone(), ty: field.ty, home });
                }
                offset += field.values.len();
            }
            let scope = self.add_scope(locals, 2);
            let site = self.add_site(point.span, scope);
            frame.site = Some(site).filter(|_| scope != 0);
            self.program.inspection.waits.insert((frame_type, frame.tag), site);
        }
    }
}

/// Whether a program could use the name.
fn is_written(name: &str) -> bool {
    name != "_" && name.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

fn home(binding: &Binding) -> Home {
    match *binding {
        Binding::Variables(ref all) => Home::Values(all.to_vec()),
        Binding::Attribute(first) => Home::Attribute(first),
        Binding::Element { ty, container, index, offset } => Home::Element { ty, container, index, offset },
        Binding::Followed { ty, cursor, offset } => Home::Followed { ty, cursor, offset },
        Binding::Mirrored(ref both) => Home::Mirrored(Box::new(both.each_ref().map(home))),
        Binding::Closure(..) => Home::Missing,
    }
}
