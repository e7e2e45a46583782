//! The state of the function being checked: its variables and loops, and what it uses.

use ahash::{AHashMap, AHashSet};
use chasm_syntax::Span;
use chasm_syntax::tree::Name;
use chasm_types::Type;
use smol_str::SmolStr;

use crate::inference::{Expected, Origin};
use crate::lifetimes::Life;
use crate::typed::{AttributeId, FunctionId, LocalId};

#[derive(Default)]
pub struct Scope<'a> {
    pub module: usize,
    /// `None` if the function has no result.
    pub result: Option<Expected>,
    pub is_top_level: bool,
    pub can_return: bool,
    /// Whether `break` and `continue` have a loop to go to.
    pub jumps_allowed: bool,
    /// Set in an initialiser: this attribute and later ones have no value yet.
    pub initialising: Option<AttributeId>,
    pub locals: Vec<Local<'a>>,
    visible: AHashMap<&'a str, LocalId>,
    /// Each name declared in the open blocks, with the local that it hides.
    declared: Vec<(&'a str, Option<LocalId>)>,
    pub mirrors: Vec<(LocalId, AttributeId)>,
    pub loops: Vec<OpenLoop>,
    pub uses: Uses,
    /// Names already reported, each with the error's code.
    pub unknown_names: AHashSet<(u32, SmolStr)>,
    /// Float locals that were taken as ints, which is only right if they are never assigned again.
    pub narrowed: Vec<(LocalId, Span)>,
    /// Something here depends on a type that is not known yet, so the function must be checked again.
    pub is_provisional: bool,
}

#[derive(Clone, Copy)]
pub struct Local<'a> {
    pub name: &'a str,
    pub span: Span,
    pub ty: Type,
    pub life: Option<Life>,
    pub origin: Origin,
    /// `None` unless an assignment declared it.
    pub first_value: Option<Span>,
    pub is_used: bool,
    /// The local that it was declared from.
    pub copy_of: Option<LocalId>,
    pub is_parameter: bool,
    pub reassigned: Option<Span>,
    /// An assignment that nothing has read yet, and how many loops were open at it.
    pub unread: Option<(Span, usize)>,
}

pub struct OpenLoop {
    first_local: usize,
    pub assigned: Vec<LocalId>,
    pub has_break: bool,
}

#[derive(Default)]
pub struct Uses {
    /// Of the attributes used, the one that is initialised last.
    pub last_attribute: Option<(AttributeId, Span)>,
    pub calls: Vec<(FunctionId, Span)>,
    pub pushed_attributes: Vec<AttributeId>,
}

impl<'a> Scope<'a> {
    pub fn new(module: usize) -> Self {
        Scope { module, ..Scope::default() }
    }

    pub fn find(&self, name: &str) -> Option<LocalId> {
        self.visible.get(name).copied()
    }

    pub fn visible_names(&self) -> impl Iterator<Item = &'a str> {
        self.declared.iter().map(|entry| entry.0)
    }

    pub fn declare(&mut self, name: &'a Name, ty: Type) -> LocalId {
        self.declare_at(&name.text, name.span, ty)
    }

    pub fn declare_at(&mut self, name: &'a str, span: Span, ty: Type) -> LocalId {
        let id = LocalId::new(self.locals.len());
        let origin = Origin::Plain;
        self.locals.push(Local {
            name,
            span,
            ty,
            life: None,
            origin,
            first_value: None,
            is_used: false,
            copy_of: None,
            is_parameter: false,
            reassigned: None,
            unread: None,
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
        self.loops.push(OpenLoop { first_local: self.locals.len(), assigned: Vec::new(), has_break: false });
    }

    pub fn leave_loop(&mut self) -> OpenLoop {
        let mut ended = self.loops.pop().expect("a loop is open");
        ended.assigned.sort_unstable();
        ended.assigned.dedup();
        ended.assigned.iter().for_each(|&id| self.note_assignment(id));
        ended
    }

    pub fn note_assignment(&mut self, id: LocalId) {
        if let Some(open) = self.loops.last_mut().filter(|open| id.index() < open.first_local) {
            open.assigned.push(id);
        }
    }
}
