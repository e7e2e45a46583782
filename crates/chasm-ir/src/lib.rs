//! The typed program as flat slots in SSA form, optimised, with reference counting made explicit.
//! Both back ends start from here, and this crate knows neither.

mod calls;
mod counted;
mod display;
mod effects;
pub mod entries;
pub mod flow;
mod function;
pub mod inspection;
pub mod liveness;
mod lower;
mod optimise;
mod ownership;
pub mod parallel;
pub mod vector;

use std::sync::Arc;

pub use calls::CallGraph;
use chasm_check::typed;
pub use chasm_check::typed::FunctionId;
use chasm_syntax::{Diagnostic, Span};
use chasm_types::{Signature, SlotKind, Type, Types};
pub use function::{Block, BlockId, Constant, Edge, Exit, ExitKind, Function, Instruction, Op, Place, Value, Values};
use indexmap::IndexSet;
use inspection::{Detail, Inspection};
pub use optimise::Cache;
use smol_str::SmolStr;

chasm_types::index_type! {
    /// A place where a fault can happen: an index into [`Program::sites`].
    SiteId
}

pub struct Program {
    pub types: Types,
    /// The checker's, and after them the closures and the forms for refs. One that is never called has no blocks.
    pub functions: Vec<Function>,
    /// The attributes' slots. A back end keeps object `n` in the global that is `n` past them.
    pub globals: Vec<SlotKind>,
    pub objects: IndexSet<Object, ahash::RandomState>,
    pub sites: Vec<Site>,
    /// The globals that always hold one array, whose elements never move; each with its length.
    pub fixed_lengths: ahash::AHashMap<u32, i64>,
    /// See [`Types::cyclic`].
    pub cyclic: Vec<bool>,
    pub inspection: Inspection,
}

/// What is made once, before the program runs.
#[derive(PartialEq, Eq, Hash)]
pub enum Object {
    Text(Vec<u8>),
    /// An array that is only ever read. The objects among its slots come before it.
    Table {
        ty: Type,
        length: usize,
        slots: Vec<Constant>,
    },
}

/// A place in the source, with the inlined calls that lead to it.
#[derive(Clone, Copy)]
pub struct Site {
    pub span: Span,
    pub function: FunctionId,
    pub inlined_at: Option<SiteId>,
    /// The length of that chain. A call made here counts as that many more towards the depth limit.
    pub inlined_calls: u32,
    /// Which of [`Inspection::scopes`] it has, or in a profile which statement it is in. The first is none.
    pub scope: u32,
    /// With a [`Cache`], the site that it is a copy of, or itself.
    lowered_as: SiteId,
}

impl Site {
    fn new(span: Span, function: FunctionId) -> Site {
        Site { span, function, inlined_at: None, inlined_calls: 0, scope: 0, lowered_as: SiteId(0) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Optimisation {
    None,
    Full,
}

/// Compiles the initialisers, the hooks and what they call. The program must have passed the checker.
pub fn compile(
    source: &typed::Program,
    builtins: &[&'static Signature],
    optimisation: Optimisation,
    (detail, standard_files): (Detail, &[bool]),
    cache: Option<&mut Cache>,
) -> Result<Arc<Program>, Diagnostic> {
    // The web's player never reloads, and this keeps the code for that out of it.
    let mut cache = cache.filter(|_| !cfg!(target_family = "wasm") && optimisation == Optimisation::Full);
    let mut program = lower::lower(source, builtins, detail, standard_files)?;
    program.cyclic = program.types.cyclic();
    let calls = CallGraph::new(&program);
    let effects = effects::Effects::new(&program, &calls);
    let is_finished = match optimisation {
        Optimisation::Full => optimise::optimise(&mut program, source, (&calls, &effects), cache.as_deref_mut()),
        Optimisation::None => Vec::new(),
    };
    let is_left = |(index, function): &(usize, &mut Function)| {
        !function.blocks.is_empty() && is_finished.get(*index) != Some(&true)
    };
    let threads = program.threads();
    parallel::for_each(
        threads,
        program.functions.iter_mut().enumerate().filter(is_left).map(|(_, function)| function),
        |function| {
            if optimisation == Optimisation::Full {
                optimise::finish(function, &effects);
            }
            if detail.has_locals() {
                inspection::turn_markers_into_witnesses(function, &program.sites);
            }
            ownership::count_references(function, &effects);
        },
    );
    let program = Arc::new(program);
    cache.iter_mut().for_each(|cache| cache.end(program.clone()));
    Ok(program)
}

impl Program {
    /// The bytes of a constant string.
    pub fn text(&self, constant: Constant) -> Option<&[u8]> {
        match constant {
            Constant::Object(index) if let Object::Text(bytes) = &self.objects[index as usize] => Some(bytes),
            _ => None,
        }
    }

    /// For each function, whether it is one of these or can be reached from one through calls.
    pub fn reachable_from(&self, roots: impl Iterator<Item = FunctionId>) -> Vec<bool> {
        let mut is_reached = vec![false; self.functions.len()];
        let mut pending: Vec<FunctionId> = roots.collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_reached[id.index()], true) {
                pending.extend(self.functions[id.index()].callees());
            }
        }
        is_reached
    }

    /// Innermost first: each function that is active at a site, and where in it.
    pub fn frames(&self, site: SiteId) -> impl Iterator<Item = (&SmolStr, Span)> {
        let chain = std::iter::successors(Some(site), |site| self.sites[site.index()].inlined_at);
        let sites = chain.map(|site| self.sites[site.index()]);
        // What calls function values has no name, and no place in the source.
        sites.map(|site| (&self.functions[site.function.index()].name, site.span)).filter(|frame| !frame.0.is_empty())
    }
}
