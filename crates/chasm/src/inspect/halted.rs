//! A script that stands still, at a visit or a fault: its calls, and where they are.

use std::any::Any;
use std::path::Path;
use std::sync::atomic::Ordering;

use chasm_ir::inspection::Scope;
use chasm_ir::{Site, SiteId};
use chasm_runtime::{Host, Runtime, Stop};
use chasm_syntax::Span;
use chasm_types::{Slot, Type};
use chasm_vm::Frame;

use super::values::Path as ValuePath;
use crate::Program;
use crate::instance::Machine;

/// A fault lists the locals of this many calls at each end of the stack, and of this many turns of a recursion.
const LISTED_CALLS: usize = 100;

/// Whatever it hands out is a number that means nothing once the script goes on.
pub struct Halted<'a> {
    pub(super) machine: &'a mut Machine,
    pub(super) program: &'a Program,
    pub(super) runtime: &'a mut Runtime,
    pub(super) ready: &'a [bool],
    /// Those of a fault in machine code.
    native_sites: &'a [SiteId],
    pub(super) calls: Vec<Located>,
    pub(super) paths: Vec<ValuePath>,
    /// The values that it has counts on.
    pub(super) kept: Vec<(Type, Box<[Slot]>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallId(pub usize);

pub struct Call<'a> {
    pub id: CallId,
    pub function: &'a str,
    pub place: Place<'a>,
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub path: &'a Path,
    /// The whole file's.
    pub text: &'a str,
    /// In bytes.
    pub offset: usize,
}

/// Where a script with [`Detail::Steps`](super::Detail) can halt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Visit(SiteId);

#[derive(Clone, Copy)]
pub(super) struct Located {
    pub site: Site,
    pub values: Values,
    /// How many of those belong to calls that are inlined in this one.
    pub skipped: usize,
}

/// Where the values of a call's scope are.
#[derive(Clone, Copy)]
pub(super) enum Values {
    Registers(Frame),
    /// For the fault's site at this position.
    Recorded(usize),
    /// A waiting call's frame.
    Environment(Slot),
}

impl Place<'_> {
    /// From 1.
    pub fn line(&self) -> usize {
        self.text.as_bytes()[..self.offset].iter().filter(|&&byte| byte == b'\n').count() + 1
    }

    /// From 1, in UTF-16 units.
    pub fn column(&self) -> usize {
        self.text[self.line_start()..self.offset].encode_utf16().count() + 1
    }

    pub fn line_start(&self) -> usize {
        self.text[..self.offset].rfind('\n').map_or(0, |end| end + 1)
    }
}

impl<'a> Halted<'a> {
    /// # Safety
    /// As for [`super::see_through`]. `sites` are the fault's, if there is one.
    pub(super) unsafe fn new(
        machine: &'a mut Machine,
        program: &'a Program,
        runtime: &'a mut Runtime,
        ready: &'a [bool],
        sites: &'a [SiteId],
    ) -> Halted<'a> {
        let native_sites = &sites[..machine.vm.halted().map_or(0, |halted| halted.native_sites)];
        Halted {
            machine,
            program,
            runtime,
            ready,
            native_sites,
            calls: Vec::new(),
            paths: Vec::new(),
            kept: Vec::new(),
        }
    }

    pub fn program(&self) -> &'a Program {
        self.program
    }

    pub fn host<State: Host>(&mut self) -> Option<&mut State> {
        self.runtime.host()
    }

    /// Sends what the script has printed on its way.
    pub fn flush(&mut self) -> Result<(), Stop> {
        self.runtime.flush()
    }

    /// Drops an interrupt that was asked for while the script stood still.
    pub fn forget_interrupt(&self) {
        self.runtime.interrupt().store(false, Ordering::Relaxed);
    }

    /// How often a visit has been asked for since this was last called.
    pub fn take_due(&self) -> u32 {
        chasm_vm::VISITS_DUE.swap(0, Ordering::SeqCst)
    }

    /// An inspector's own state, which lasts as long as the program and its heap do.
    pub fn state<State: Any + Default>(&mut self) -> &mut State {
        let states = &mut self.machine.inspected;
        let position = states.iter().position(|state| state.is::<State>()).unwrap_or_else(|| {
            states.push(Box::new(State::default()));
            states.len() - 1
        });
        states[position].downcast_mut().expect("it has that type")
    }

    /// The visit that it has halted at, and how many calls are active.
    pub fn visit(&self) -> Option<(Visit, u64)> {
        self.frames().next().map(|frame| (Visit(frame.site), frame.depth))
    }

    /// Whether it is at the start of a statement, and not behind a call.
    pub fn starts_statement(&self, visit: Visit) -> bool {
        self.program.ir.inspection.statements.binary_search(&visit.0).is_ok()
    }

    pub fn statements(&self) -> impl Iterator<Item = Visit> + use<'a> {
        self.program.ir.inspection.statements.iter().copied().map(Visit)
    }

    pub fn place_of(&self, visit: Visit) -> Place<'a> {
        self.place(self.program.ir.sites[visit.0.index()].span)
    }

    /// Those in scope there.
    pub fn local_names(&self, visit: Visit) -> impl Iterator<Item = &'a str> + use<'a> {
        self.scope(&self.program.ir.sites[visit.0.index()]).locals.iter().map(|local| local.name.as_str())
    }

    /// Makes the script halt there, or no longer.
    pub fn arm(&self, visit: Visit, is_armed: bool) {
        self.program.code.armed()[visit.0.index()].store(is_armed, Ordering::Relaxed);
    }

    /// The program's own calls that are running, innermost first. It gives only those in the range, and how many there are.
    pub fn stack(&mut self, range: std::ops::Range<usize>) -> (Vec<Call<'a>>, usize) {
        let own = || self.located().filter(|located| self.is_own(&located.site));
        let (count, wanted) = (own().count(), Vec::from_iter(own().take(range.end).skip(range.start)));
        (wanted.into_iter().map(|located| self.add_call(located)).collect(), count)
    }

    pub fn innermost_call(&mut self) -> Option<CallId> {
        let innermost = self.located().find(|located| self.is_own(&located.site))?;
        Some(self.add_call(innermost).id)
    }

    /// For each call that has a name, innermost first, a line for each of its locals.
    pub fn list_locals(&mut self) -> Vec<String> {
        if !self.program.ir.inspection.detail.has_locals() {
            return Vec::new();
        }
        let all = Vec::from_iter(self.located().filter(|located| !self.name(&located.site).is_empty()));
        let runs = Vec::from_iter(all.chunk_by(|a, b| a.site.span == b.site.span));
        let mut lists = Vec::with_capacity(all.len());
        for (index, run) in runs.iter().enumerate() {
            let is_near_an_end = index < LISTED_CALLS || index + LISTED_CALLS >= runs.len();
            for (turn, &located) in run.iter().enumerate() {
                let call = (is_near_an_end && turn < LISTED_CALLS).then(|| self.add_call(located).id);
                let locals = call.map_or_else(Vec::new, |call| self.locals(call));
                lists.push(locals.iter().map(|local| format!("    {} = {}\n", local.name, local.brief())).collect());
            }
        }
        lists
    }

    pub(super) fn frames(&self) -> impl Iterator<Item = Frame> {
        // SAFETY: the promise of `new`.
        unsafe { self.machine.vm.frames(&self.program.code) }
    }

    /// Every call, innermost first.
    pub(super) fn located(&self) -> impl Iterator<Item = Located> {
        let native = self.native_sites.iter().enumerate().map(|(position, &site)| (site, Values::Recorded(position)));
        let sites = &self.program.ir.sites;
        native.chain(self.frames().map(|frame| (frame.site, Values::Registers(frame)))).flat_map(
            move |(site, values)| {
                std::iter::successors(Some(Located { site: sites[site.index()], values, skipped: 0 }), move |inner| {
                    let (site, skipped) =
                        (sites[inner.site.inlined_at?.index()], inner.skipped + self.scope(&inner.site).width);
                    Some(Located { site, values, skipped })
                })
            },
        )
    }

    pub(super) fn add_call(&mut self, located: Located) -> Call<'a> {
        self.calls.push(located);
        Call {
            id: CallId(self.calls.len() - 1),
            function: self.name(&located.site),
            place: self.place(located.site.span),
        }
    }

    pub(super) fn scope(&self, site: &Site) -> &'a Scope {
        &self.program.ir.inspection.scopes[site.scope as usize]
    }

    pub(super) fn name(&self, site: &Site) -> &'a str {
        &self.program.ir.functions[site.function.index()].name
    }

    pub(super) fn is_own(&self, site: &Site) -> bool {
        !self.name(site).is_empty()
            && site.span != Span::default()
            && !self.program.report.sources.file(site.span.file).is_standard()
    }

    pub(super) fn place(&self, span: Span) -> Place<'a> {
        let file = self.program.report.sources.file(span.file);
        Place { path: &file.path, text: &file.text, offset: span.start as usize }
    }

    /// Takes over the value's counts, and gives its position among those that are kept.
    pub(super) fn keep(&mut self, ty: Type, slots: &[Slot]) -> usize {
        self.kept.push((ty, slots.into()));
        self.kept.len() - 1
    }
}

impl Drop for Halted<'_> {
    fn drop(&mut self) {
        // SAFETY: it has those counts.
        self.kept.iter().for_each(|(ty, slots)| unsafe { self.runtime.release(*ty, slots) });
    }
}
