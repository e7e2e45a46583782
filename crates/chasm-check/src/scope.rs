//! The state of the function being checked: its variables, loops and closures, and what it calls.

use ahash::{AHashMap, AHashSet};
use chasm_syntax::Span;
use chasm_syntax::tree::Name;
use chasm_types::Type;
use smol_str::SmolStr;

use crate::atoms::Atoms;
use crate::closures::ClosureSource;
use crate::conversions::{Expected, Origin};
use crate::generics::Bindings;
use crate::lifetimes::Life;
use crate::typed::{self, AttributeId, FunctionId, LocalId, Mirror, Provenance, Storage};

#[derive(Default)]
pub struct Scope<'a> {
    pub unit: FunctionId,
    pub module: usize,
    pub type_arguments: Bindings<'a>,
    pub is_top_level: bool,
    /// Of the function, or of the innermost closure.
    pub body: Body,
    /// Those around that one, outermost first.
    pub outer_bodies: Vec<Body>,
    pub locals: Vec<Local<'a>>,
    pub visible: AHashMap<&'a str, LocalId>,
    /// At the top level, the variables of the other namespaces.
    pub set_aside: AHashMap<usize, AHashMap<&'a str, LocalId>>,
    /// Each name declared in the open blocks, with the local that it hides.
    declared: Vec<(&'a str, Option<LocalId>)>,
    /// The optional locals that are known to hold a value here.
    pub present: Vec<LocalId>,
    pub mirrors: Vec<Mirror>,
    pub closures: Vec<(typed::Closure, ClosureSource<'a>)>,
    pub calls: Vec<FunctionId>,
    pub dropped_calls: Vec<(FunctionId, Span)>,
    pub pushed_attributes: Vec<AttributeId>,
    /// Names already reported, each with the error's code.
    pub unknown_names: AHashSet<(u32, SmolStr)>,
    /// Float locals that were taken as ints, which is only right if they are never assigned again.
    pub narrowed: Vec<(LocalId, Span)>,
    /// For a float local that is taken to be whole, those that it was declared from.
    pub whole_from: AHashMap<LocalId, Vec<LocalId>>,
    /// Something here depends on what is not known yet, so the function must be checked again.
    pub is_provisional: bool,
}

#[derive(Default)]
pub struct Body {
    /// `None` if there is no result, or if it is being inferred.
    pub result: Option<Expected>,
    pub infers_result: bool,
    pub can_return: bool,
    /// Whether `break` and `continue` have a loop to go to.
    pub jumps_allowed: bool,
    /// Set in an initialiser: this attribute and later ones have no value yet.
    pub initialising: Option<AttributeId>,
    pub loops: Vec<OpenLoop>,
    /// A closure's. It captures the locals before this one that it uses.
    pub first_local: LocalId,
    pub captures: Vec<LocalId>,
    pub assigned_captures: Vec<LocalId>,
}

#[derive(Clone, Copy)]
pub struct Local<'a> {
    pub name: &'a str,
    pub span: Span,
    pub ty: Type,
    pub atoms: Option<Atoms>,
    pub life: Option<Life>,
    pub origin: Origin,
    pub storage: Storage,
    pub provenance: Provenance,
    /// `None` unless an assignment declared it.
    pub first_value: Option<Span>,
    pub is_used: bool,
    pub is_captured: bool,
    /// The latest assignment to all of it, or use of it as a ref.
    pub reassigned: Option<Span>,
    /// Whether it is the target of an assignment, and whether a part of it is or a ref is taken.
    pub is_replaced: bool,
    pub is_written: bool,
}

pub struct OpenLoop {
    pub first_local: LocalId,
    pub assigned: Vec<LocalId>,
    pub has_break: bool,
}

impl Local<'_> {
    pub fn finished(&self) -> typed::Local {
        let &Local { name, span, ty, storage, provenance, is_captured, .. } = self;
        let is_assigned = self.is_replaced || self.is_written;
        typed::Local { name: name.into(), span, ty, storage, provenance, is_assigned, is_captured }
    }
}

impl<'a> Scope<'a> {
    pub fn new(unit: FunctionId, module: usize, type_arguments: Bindings<'a>) -> Self {
        Scope { unit, module, type_arguments, ..Scope::default() }
    }

    pub fn find(&self, name: &str) -> Option<LocalId> {
        self.visible.get(name).copied()
    }

    pub fn visible_names(&self) -> impl Iterator<Item = &'a str> {
        self.declared.iter().map(|entry| entry.0)
    }

    pub fn next_local(&self) -> LocalId {
        LocalId::new(self.locals.len())
    }

    pub fn declare(&mut self, name: &'a Name, ty: Type) -> LocalId {
        self.declare_at(&name.text, name.span, ty)
    }

    pub fn declare_at(&mut self, name: &'a str, span: Span, ty: Type) -> LocalId {
        let id = self.next_local();
        self.locals.push(Local {
            name,
            span,
            ty,
            atoms: None,
            life: None,
            origin: Origin::Plain,
            storage: Storage::Value,
            provenance: Provenance::Copy,
            first_value: None,
            is_used: false,
            is_captured: false,
            reassigned: None,
            is_replaced: false,
            is_written: false,
        });
        self.declared.push((name, self.visible.insert(name, id)));
        id
    }

    pub fn local(&mut self, id: LocalId) -> &mut Local<'a> {
        &mut self.locals[id.index()]
    }

    pub fn enter_block(&self) -> usize {
        self.declared.len()
    }

    /// What is visible now under the names declared since a block was entered.
    pub fn declared_since(&self, mark: usize) -> impl Iterator<Item = (&'a str, LocalId)> {
        self.declared[mark..].iter().map(|&(name, _)| (name, self.visible[name]))
    }

    pub fn leave_block(&mut self, mark: usize) {
        for (name, hidden) in self.declared.drain(mark..).rev() {
            match hidden {
                Some(hidden) => self.visible.insert(name, hidden),
                None => self.visible.remove(name),
            };
        }
    }

    pub fn enter_loop(&mut self) {
        self.body.loops.push(OpenLoop { first_local: self.next_local(), assigned: Vec::new(), has_break: false });
    }

    pub fn leave_loop(&mut self) -> OpenLoop {
        let mut ended = self.body.loops.pop().expect("a loop is open");
        sort_and_dedup(&mut ended.assigned);
        ended.assigned.iter().for_each(|&id| self.note_assignment(id));
        ended
    }

    pub fn enter_closure(&mut self, result: Option<Expected>, infers_result: bool) {
        let inner = Body { result, infers_result, can_return: true, first_local: self.next_local(), ..Body::default() };
        self.outer_bodies.push(std::mem::replace(&mut self.body, inner));
    }

    pub fn leave_closure(&mut self) -> Body {
        let mut ended = std::mem::replace(&mut self.body, self.outer_bodies.pop().expect("a closure is open"));
        [&mut ended.captures, &mut ended.assigned_captures].into_iter().for_each(sort_and_dedup);
        ended.captures.iter().for_each(|&id| self.note_use(id));
        ended.assigned_captures.iter().for_each(|&id| self.note_assignment(id));
        ended
    }

    pub fn is_captured_here(&self, id: LocalId) -> bool {
        id < self.body.first_local
    }

    pub fn note_use(&mut self, id: LocalId) {
        self.local(id).is_used = true;
        if self.is_captured_here(id) {
            self.local(id).is_captured = true;
            self.body.captures.push(id);
        }
    }

    pub fn note_assignment(&mut self, id: LocalId) {
        if let Some(open) = self.body.loops.last_mut().filter(|open| id < open.first_local) {
            open.assigned.push(id);
        } else if self.is_captured_here(id) {
            self.body.assigned_captures.push(id);
        }
    }
}

fn sort_and_dedup(locals: &mut Vec<LocalId>) {
    locals.sort_unstable();
    locals.dedup();
}
