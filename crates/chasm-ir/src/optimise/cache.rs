//! What the optimiser made of the previous version of a program, so that only what an edit reaches is done again.
//!
//! A function's *key* is a hash of all that its outcome depends on: its lowered code, its callees' keys, and what is known
//! of the attributes that it uses. The numbers of functions, objects and sites are not in it, since an edit shifts those.
//! A function that is used again is renumbered.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use ahash::{AHashMap, AHasher};

use super::attributes::Attributes;
use super::inline::Inliner;
use crate::{Constant, Function, FunctionId, Instruction, Object, Op, Program, Site, SiteId};

#[derive(Default)]
pub struct Cache {
    hasher: ahash::RandomState,
    previous: Option<(Arc<Program>, Version)>,
    next: Version,
    /// From the previous program's numbers to the next one's.
    functions: Vec<Option<FunctionId>>,
    objects: Vec<Option<u32>>,
    sites: Vec<Option<SiteId>>,
    /// For each function of the next program, the one that it is taken from.
    sources: Vec<Option<FunctionId>>,
}

/// What a program no longer has once it is finished. The lists are by function.
#[derive(Default)]
struct Version {
    /// A hash of each.
    types: Vec<u64>,
    keys: Vec<u64>,
    by_key: AHashMap<u64, FunctionId>,
    /// Those of the lowered instructions, in order.
    sites: Vec<Vec<SiteId>>,
    /// As they are inlined.
    optimised: Vec<Function>,
}

impl Cache {
    /// How many of the latest program's functions it has spared the optimiser.
    pub fn reused(&self) -> usize {
        self.sources.iter().flatten().count()
    }

    /// For a program that has just been lowered.
    pub(super) fn begin(&mut self, program: &mut Program) {
        program.sites.iter_mut().zip(0..).for_each(|(site, own)| site.lowered_as = SiteId(own));
        let (types, count) = (&program.types, program.functions.len());
        let describe = |ty| (types.kind(ty), types.slots(ty), types.stride(ty), program.cyclic[ty.index()]);
        let types: Vec<u64> = types.all().map(|ty| self.hasher.hash_one(describe(ty))).collect();
        self.previous.take_if(|(previous, version)| {
            previous.inspection.detail != program.inspection.detail
                || version.types.iter().zip(&types).any(|(old, new)| old != new)
        });
        self.next = Version { types, keys: vec![0; count], sites: vec![Vec::new(); count], ..Version::default() };
        self.sources = vec![None; count];
        if let Some((previous, _)) = &self.previous {
            (self.functions, self.objects) = (vec![None; previous.functions.len()], vec![None; previous.objects.len()]);
            self.sites = vec![None; previous.sites.len()];
        }
    }

    /// Puts the optimised functions of a group in their places, if it has them all. Their callees have had their turns.
    pub(super) fn reuse(
        &mut self,
        group: &[FunctionId],
        program: &mut Program,
        attributes: &Attributes,
        inliner: &Inliner,
    ) -> bool {
        self.add_keys(group, program, attributes, inliner);
        let Some((_, previous)) = &mut self.previous else { return false };
        let old = group.iter().map(|id| previous.by_key.get(&self.next.keys[id.index()]).copied());
        let Some(old) = old.collect::<Option<Vec<_>>>() else { return false };
        let pairs = || group.iter().zip(&old);
        let site_pairs =
            || pairs().flat_map(|(new, old)| self.next.sites[new.index()].iter().zip(&previous.sites[old.index()]));
        let is_ready = |callee: FunctionId| self.sources[callee.index()].is_some() || group.contains(&callee);
        // The two halves of a function that waits share sites.
        if site_pairs().any(|(&new, old)| self.sites[old.index()].is_some_and(|known| known != new))
            || !group.iter().all(|id| program.functions[id.index()].callees().all(is_ready))
        {
            return false;
        }
        site_pairs().for_each(|(&new, old)| self.sites[old.index()] = Some(new));
        let mut taken = Vec::with_capacity(group.len());
        for (&new, &old) in pairs() {
            (self.functions[old.index()], self.sources[new.index()]) = (Some(new), Some(old));
            taken.push(previous.optimised[old.index()].take());
        }
        for (id, mut function) in group.iter().zip(taken) {
            self.renumber(&mut function, program);
            program.functions[id.index()] = function;
        }
        true
    }

    /// Takes the optimised functions, and leaves copies of those that are called. Says which of those are finished.
    pub(super) fn keep(&mut self, program: &mut Program, is_called: &[bool]) -> Vec<bool> {
        self.next.optimised = program.functions.iter_mut().map(Function::take).collect();
        let mut is_finished = vec![false; is_called.len()];
        for index in (0..is_called.len()).filter(|&index| is_called[index]) {
            let old = self.previous.as_ref().zip(self.sources[index]).map(|(old, id)| &old.0.functions[id.index()]);
            program.functions[index] = match old.filter(|old| !old.blocks.is_empty()).cloned() {
                Some(mut finished) => {
                    self.renumber(&mut finished, program);
                    is_finished[index] = true;
                    finished
                }
                None => self.next.optimised[index].clone(),
            };
        }
        is_finished
    }

    pub(crate) fn end(&mut self, program: Arc<Program>) {
        self.previous = Some((program, std::mem::take(&mut self.next)));
    }

    fn add_keys(&mut self, group: &[FunctionId], program: &Program, attributes: &Attributes, inliner: &Inliner) {
        // Within the group, a callee is known by its position.
        group.iter().zip(1..).for_each(|(id, position)| self.next.keys[id.index()] = position);
        let mut hasher = self.hasher.build_hasher();
        for &id in group {
            let function = &program.functions[id.index()];
            self.next.sites[id.index()] =
                function.instructions().filter(|one| one.has_site()).map(|one| one.site).collect();
            inliner.circumstances(id).hash(&mut hasher);
            self.hash_function(id, program, attributes, &mut hasher);
        }
        for &id in group {
            // Twins are told apart by their order.
            while {
                hasher.write_u8(0);
                self.next.by_key.contains_key(&hasher.finish())
            } {}
            self.next.keys[id.index()] = hasher.finish();
            self.next.by_key.insert(hasher.finish(), id);
        }
    }

    fn hash_function(&self, id: FunctionId, program: &Program, attributes: &Attributes, hasher: &mut AHasher) {
        let (function, sites) = (&program.functions[id.index()], &self.next.sites[id.index()]);
        (&function.name, &function.results, function.value_count(), function.blocks.len()).hash(hasher);
        for value in (0..function.value_count()).map(crate::Value::new) {
            function.kind(value).hash(hasher);
            hash_constant(function.constant(value), program, hasher);
        }
        for block in &function.blocks {
            (&block.parameters, block.body.len(), block.exit.kind, &block.exit.arguments, &block.exit.edges)
                .hash(hasher);
            block.body.iter().for_each(|instruction| self.hash_instruction(instruction, program, attributes, hasher));
        }
        // Only which of them share a site or a scope matters.
        let scope = |site: &SiteId| program.sites[site.index()].scope;
        let [first_site, first_scope] =
            [sites.first().map(|site| site.0), sites.iter().map(scope).find(|&scope| scope != 0)]
                .map(Option::unwrap_or_default);
        let relative = |site: &SiteId| {
            (site.0.wrapping_sub(first_site), (scope(site) != 0).then(|| scope(site).wrapping_sub(first_scope)))
        };
        sites.iter().for_each(|site| relative(site).hash(hasher));
    }

    fn hash_instruction(
        &self,
        instruction: &Instruction,
        program: &Program,
        attributes: &Attributes,
        hasher: &mut AHasher,
    ) {
        let mut results = instruction.results();
        (&instruction.arguments, results.len(), results.next(), instruction.has_site()).hash(hasher);
        match instruction.op {
            Op::Call(callee) => (Op::Call(FunctionId(0)), self.next.keys[callee.index()]).hash(hasher),
            Op::LoadGlobal(slot) | Op::StoreGlobal(slot) => {
                (instruction.op, attributes.facts(slot).length).hash(hasher);
                hash_constant(attributes.facts(slot).constant, program, hasher);
            }
            op => op.hash(hasher),
        }
    }

    fn renumber(&mut self, function: &mut Function, program: &mut Program) {
        let previous = self.previous.as_ref().expect("the function comes from it").0.clone();
        function.renumber_objects(|object| self.object(object, &previous, program));
        for instruction in function.blocks.iter_mut().flat_map(|block| &mut block.body) {
            if let Op::Call(callee) = &mut instruction.op {
                *callee = self.functions[callee.index()].expect("a function is used again only if its callees are");
            }
            if instruction.has_site() {
                instruction.site = self.site(instruction.site, &previous, program);
            }
        }
    }

    fn object(&mut self, old: u32, previous: &Program, program: &mut Program) -> u32 {
        if let Some(known) = self.objects[old as usize] {
            return known;
        }
        let object = match &previous.objects[old as usize] {
            Object::Text(bytes) => Object::Text(bytes.clone()),
            &Object::Table { ty, length, ref slots } => {
                let slot = |&slot| match slot {
                    Constant::Object(part) => Constant::Object(self.object(part, previous, program)),
                    scalar => scalar,
                };
                Object::Table { ty, length, slots: slots.iter().map(slot).collect() }
            }
        };
        *self.objects[old as usize].insert(program.objects.insert_full(object).0 as u32)
    }

    fn site(&mut self, old: SiteId, previous: &Program, program: &mut Program) -> SiteId {
        let Site { inlined_at, inlined_calls, lowered_as, .. } = previous.sites[old.index()];
        let (None, Some(call)) = (self.sites[old.index()], inlined_at) else {
            return self.sites[old.index()].unwrap_or_default();
        };
        let (inlined_at, lowered) = (Some(self.site(call, previous, program)), self.sites[lowered_as.index()]);
        program.sites.push(Site { inlined_at, inlined_calls, ..program.sites[lowered.unwrap_or_default().index()] });
        *self.sites[old.index()].insert(SiteId::new(program.sites.len() - 1))
    }
}

/// An object counts by its contents.
fn hash_constant(constant: Option<Constant>, program: &Program, hasher: &mut AHasher) {
    let Some(Constant::Object(index)) = constant else { return constant.hash(hasher) };
    Some(Constant::Object(0)).hash(hasher);
    match &program.objects[index as usize] {
        Object::Table { ty, length, slots } => {
            (ty, length).hash(hasher);
            slots.iter().for_each(|&slot| hash_constant(Some(slot), program, hasher));
        }
        text => text.hash(hasher),
    }
}
