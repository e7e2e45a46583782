//! What a program needs for the function values that come from a save or a reload, and not from its own code.

use ahash::{AHashMap, AHashSet};
use chasm_syntax::tree::{self, ExpressionKind};
use chasm_types::{ClosureName, Type, TypeKind, Types};
use indexmap::IndexSet;

use crate::Checker;
use crate::declarations::{Key, Source, Unit};
use crate::statements::Want;
use crate::typed::{Expression, FunctionId};
use crate::units::Progress;

type TypeSet = IndexSet<Type, ahash::RandomState>;

#[derive(Default)]
pub struct Restored<'a> {
    /// The functions that the running program has as values.
    running: AHashSet<&'a str>,
    /// Whether it has closures from generics.
    has_generic_closures: bool,
    /// The types that generics have been tried for.
    pub instantiated: AHashSet<Type>,
    /// The types that are loaded and can hold functions, and the units that load them.
    loaded: TypeSet,
    loaders: IndexSet<FunctionId>,
    /// What the closures of each function type capture.
    captured: AHashMap<Type, TypeSet>,
}

impl<'a> Restored<'a> {
    pub fn after(earlier: Option<&'a Types>) -> Self {
        let closures = || earlier.into_iter().flat_map(|types| types.all().flat_map(|ty| types.closures(ty)));
        let is_generic =
            |name: &ClosureName| matches!(name, ClosureName::Literal { within, .. } if within.contains('['));
        let has_generic_closures = closures().any(|closure| is_generic(&closure.name));
        let running = closures().filter_map(|closure| match &closure.name {
            ClosureName::Function(name) => Some(name.as_str()),
            _ => None,
        });
        Restored { running: running.collect(), has_generic_closures, ..Restored::default() }
    }
}

impl<'a> Checker<'a> {
    pub(crate) fn note_loading(&mut self, ty: Type) {
        if self.types.holds_functions(ty) {
            self.restored.loaded.insert(ty);
            self.restored.loaders.insert(self.scope.unit);
        }
    }

    /// Each type that values of these are or can hold, also in the captures that are known so far.
    pub(crate) fn restorable_within(&self, types: impl IntoIterator<Item = Type>) -> TypeSet {
        let (mut met, mut pending) = (TypeSet::default(), Vec::from_iter(types));
        while let Some(held) = pending.pop() {
            for ty in if met.contains(&held) { Vec::new() } else { self.types.within(held) } {
                if met.insert(ty) {
                    pending.extend(self.restored.captured.get(&ty).into_iter().flatten());
                }
            }
        }
        met
    }

    /// Checks the code that loads again, until it has the defaults of all that closures capture. Gives the units that
    /// nothing calls, but that make the function values which may be restored.
    pub(crate) fn prepare_for_restored_functions(&mut self, progress: &mut Progress<'a>) -> Vec<FunctionId> {
        let mut roots = Vec::new();
        if self.restored.has_generic_closures {
            let new = self.globals.attributes.iter().filter(|attribute| attribute.declaration.is_some());
            let kept = self.restorable_within(new.map(|attribute| attribute.settled.ty));
            roots = self.spare_instances(kept, progress);
        }
        let mut loadable = self.restorable_within(self.restored.loaded.clone());
        while !loadable.is_empty() {
            roots.extend(self.spare_instances(loadable.clone(), progress));
            self.note_captures(progress);
            let known = std::mem::replace(&mut loadable, self.restorable_within(self.restored.loaded.clone()));
            if known.len() == loadable.len() {
                break;
            }
            let loaders = Vec::from_iter(self.restored.loaders.iter().copied());
            loaders.iter().for_each(|loader| progress[loader.index()] = None);
            self.check_reachable(loaders, progress);
        }
        if loadable.is_empty() && self.restored.running.is_empty() {
            return roots;
        }
        let loadable: AHashSet<&TypeKind> = loadable.iter().map(|&ty| self.types.kind(ty)).collect();
        let may_be_named = |(id, unit): &(FunctionId, &Unit)| {
            let Source::Function(item, function) = unit.source else { return false };
            let is_own = !self.modules[unit.module].is_standard && self.globals.hooks.all().all(|hook| hook != *id);
            let is_running = || self.restored.running.contains(self.qualified_name(item, &unit.name).as_str());
            function.type_parameters.is_empty()
                && ((is_own && loadable.contains(&value_kind(unit))) || (!self.has_run(unit.module) && is_running()))
        };
        let named: Vec<_> =
            (0..).map(FunctionId).zip(&self.globals.units).filter(may_be_named).map(|one| one.0).collect();
        named.into_iter().map(|id| self.use_unit(Key::Value(id))).chain(roots).collect()
    }

    fn note_captures(&mut self, progress: &Progress) {
        for function in progress.iter().flatten().filter_map(|unit| unit.function.as_ref()) {
            for closure in &function.closures {
                let captured = closure.captures.iter().map(|id| function.locals[id.index()].ty);
                self.restored.captured.entry(closure.ty).or_default().extend(captured);
            }
        }
        // Which functions wait is not known yet, so a task may hold a variable of any.
        let task = self.types.all().find(|&ty| self.types.is_task(ty) && self.types.as_struct(ty).is_some());
        if let Some(task) = task {
            let functions = progress.iter().flatten().filter_map(|unit| unit.function.as_ref());
            let held = functions.flat_map(|function| function.locals.iter().map(|local| local.ty));
            self.restored.captured.entry(task).or_default().extend(held);
        }
    }

    pub(crate) fn spare_function_value(&mut self, id: FunctionId) -> Expression {
        let unit = &self.globals.units[id.index()];
        let span = unit.function().map(|function| function.name.span).unwrap_or_default();
        let written = tree::Expression { kind: ExpressionKind::Variable(unit.name.clone()), span };
        let ty = self.types.intern(value_kind(unit));
        self.function_value(&written, Want::Type(ty.into())).unwrap_or_else(|| self.zero(ty, span))
    }
}

fn value_kind(function: &Unit) -> TypeKind {
    TypeKind::Function(function.parameters.iter().map(|parameter| parameter.ty).collect(), function.result.ty)
}
