//! A restored closure may come from a use of a generic that this program no longer makes, as in a game that loads a
//! `Heap[string]` and only pops it. So a generic with closures is also compiled for the restored types that its
//! signature fits, unless that has errors.

use ahash::AHashSet;
use chasm_syntax::tree::{ExpressionKind, Item};
use chasm_syntax::{Node, Severity};
use chasm_types::Type;

use crate::Checker;
use crate::names::ItemId;
use crate::typed::FunctionId;
use crate::units::Progress;

impl<'a> Checker<'a> {
    /// Gives the units to keep.
    pub(crate) fn spare_instances(
        &mut self,
        restored: impl IntoIterator<Item = Type>,
        progress: &mut Progress<'a>,
    ) -> Vec<FunctionId> {
        let is_news = |&ty: &Type| self.types.holds_functions(ty) && self.is_complete(ty);
        let mut restored: Vec<Type> = restored.into_iter().filter(is_news).collect();
        restored.retain(|&ty| self.restored.instantiated.insert(ty));
        let mut kept = Vec::new();
        for item in (0..self.names.items.len()).map(ItemId::new).filter(|_| !restored.is_empty()) {
            let Item::Function(function) = self.names.item(item) else { continue };
            let is_closure =
                |node| matches!(node, Node::Expression(one) if matches!(one.kind, ExpressionKind::Closure(_)));
            if function.type_parameters.is_empty()
                || self.modules[self.names.module(item)].is_prelude
                || !Node::Item(self.names.item(item)).descendants().any(is_closure)
            {
                continue;
            }
            let signature = function.parameters.iter().map(|parameter| &parameter.ty).chain(&function.result);
            for (written, &ty) in signature.flat_map(|written| restored.iter().map(move |ty| (written, ty))) {
                let mut generic = self.generic(item);
                // A bare parameter would fit every type.
                if written.as_word().is_some()
                    || self.learn(&mut generic, written, ty, false).is_none()
                    || generic.arguments().contains(&Type::UNKNOWN)
                {
                    continue;
                }
                let reported = self.definitions.diagnostics.len();
                let id = self.quietly(|this| this.instantiate(item, function, generic.arguments(), function.name.span));
                self.check_reachable(Vec::from_iter(id), progress);
                let has_sound_types = self.definitions.diagnostics.drain(reported..).next().is_none();
                kept.extend(id.filter(|&id| has_sound_types && is_faultless(id, progress)));
            }
        }
        kept
    }
}

/// Whether neither it nor anything that it calls has an error.
fn is_faultless(id: FunctionId, progress: &Progress) -> bool {
    let (mut pending, mut met) = (vec![id], AHashSet::from([id]));
    while let Some(id) = pending.pop() {
        let Some(unit) = &progress[id.index()] else { return false };
        if unit.diagnostics.iter().any(|diagnostic| diagnostic.severity() == Severity::Error) {
            return false;
        }
        pending.extend(unit.calls.iter().filter(|&&callee| met.insert(callee)));
    }
    true
}
