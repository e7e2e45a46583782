//! Checking more code against a program that is already running.
//!
//! Each module has a generation. Those before the latest have run: their statements are left out, their definitions
//! give way to later ones of the same name, and their functions are only checked if something new reaches them, which
//! keeps a line quick after thousands of others. Their attributes and top-level variables come from the [`Past`].

use ahash::AHashMap;
use chasm_syntax::tree::{ExpressionKind, Item, Name, Statement, StatementKind};
use chasm_types::{Type, TypeKind, Types};

use crate::declarations::Attribute;
use crate::{Checker, Module, typed};

#[derive(Clone, Copy)]
pub struct Past<'a> {
    pub types: &'a Types,
    /// Those that hold values, variables included. They become the new program's first attributes.
    pub attributes: &'a [typed::Attribute],
    pub redeclares: Redeclaration,
    /// A function to compile even if nothing new reaches it.
    pub export: Option<&'a str>,
}

/// When `@x = e` at the top level declares one of the past's attributes anew.
#[derive(Clone, Copy, PartialEq)]
pub enum Redeclaration {
    /// Only with an annotation.
    Annotated,
    /// Also if that mends a mismatch of types.
    Mismatched,
    Always,
}

/// With whether it is a type, since functions have names of their own.
fn defined_name(item: &Item) -> Option<(bool, &Name)> {
    match item {
        Item::Function(function) => Some((false, &function.name)),
        Item::Extern(external) => Some((false, &external.name)),
        Item::Struct(definition) => Some((true, &definition.name)),
        Item::Enum(definition) => Some((true, &definition.name)),
        Item::Import(_) | Item::Statement(_) => None,
    }
}

impl<'a> Checker<'a> {
    pub(crate) fn has_run(&self, module: usize) -> bool {
        self.modules[module].generation < self.generation
    }

    /// Drops the definitions that later ones replace, and goes on from the past's types if none is gone or defined anew.
    pub(crate) fn follow(&mut self, past: &Past, items: &mut Vec<(usize, &'a Item)>) {
        let key = |module: &Module, item| {
            defined_name(item).map(|(is_type, name)| (module.is_standard, is_type, name.text.as_str()))
        };
        let mut latest = AHashMap::with_capacity(items.len());
        for &(module, item) in items.iter() {
            let module = &self.modules[module];
            if let Some(key) = key(module, item) {
                let generation = latest.entry(key).or_insert(module.generation);
                *generation = module.generation.max(*generation);
            }
        }
        items.retain(|&(module, item)| {
            key(&self.modules[module], item).is_none_or(|key| latest[&key] == self.modules[module].generation)
        });
        let old_names = || {
            let structs = past.types.structs.iter().map(|definition| &definition.name);
            structs.chain(past.types.enums.iter().map(|definition| &definition.name))
        };
        let is_known =
            |name: &Name| old_names().any(|known| *known == name.text) || self.find_type(&name.text).is_some();
        // Only reading a file again can take a definition away.
        let is_gone = |name: &str| {
            [false, true].iter().all(|&is_standard| !latest.contains_key(&(is_standard, true, name)))
                && past.types.declared_names().all(|declared| declared.0 != name)
        };
        let has_lost_type = past.redeclares == Redeclaration::Always && old_names().any(|name| is_gone(name));
        let new_names = items.iter().filter(|item| !self.has_run(item.0)).filter_map(|item| defined_name(item.1));
        self.extends_types =
            !has_lost_type && !new_names.filter(|(is_type, _)| *is_type).any(|(_, name)| is_known(name));
        if self.extends_types {
            self.types = past.types.clone();
        }
    }

    /// See [`typed::Continuation::is_undecided`].
    pub(crate) fn is_undecided(&self) -> bool {
        let last = self.modules.last().filter(|_| self.is_continuing).map(|module| &module.parsed.items[..]);
        let Some([Item::Statement(Statement { kind: StatementKind::Assign(assignment), .. })]) = last else {
            return false;
        };
        let is_constant = match &assignment.value.kind {
            ExpressionKind::Call(call) => call.arguments.iter().all(|one| matches!(one.kind, ExpressionKind::Int(_))),
            _ => true,
        };
        is_constant && assignment.annotation.ty.is_none() && self.has_type_variable(assignment.value.span)
    }

    /// One whose type is gone is left out.
    pub(crate) fn inherit_attributes(&mut self, past: &Past<'a>) {
        for (index, old) in past.attributes.iter().enumerate() {
            let ty = if self.extends_types { Some(old.ty) } else { self.same_named_type(old.ty, past.types) };
            let Some(ty) = ty else { continue };
            let settled = typed::Attribute { ty, initialiser: None, inherited: Some(index), ..old.clone() };
            self.add_attribute(Attribute { name: &old.name, declaration: None, is_settled: true, settled });
        }
    }

    /// The one new type that has the same fields or variants.
    fn renamed_type(&self, ty: Type, old: &Types) -> Option<Type> {
        let members = |types: &Types, ty| match *types.kind(ty) {
            TypeKind::Struct(index) => {
                Some((true, types.structs[index].fields.iter().map(|one| one.name.clone()).collect::<Vec<_>>()))
            }
            TypeKind::Enum(index) => {
                Some((false, types.enums[index].variants.iter().map(|one| one.name.clone()).collect()))
            }
            _ => None,
        };
        let is_new = |&new: &Type| old.all().all(|other| old.name(other) != self.types.name(new));
        let mut alike = self.types.all().filter(|&new| members(&self.types, new) == members(old, ty)).filter(is_new);
        alike.next().filter(|_| alike.next().is_none())
    }

    fn same_named_type(&mut self, ty: Type, old: &Types) -> Option<Type> {
        let kind = match *old.kind(ty) {
            TypeKind::Array(element) => TypeKind::Array(self.same_named_type(element, old)?),
            TypeKind::Map(key, value) => {
                let key = self.same_named_type(key, old).filter(|&key| self.can_be_key(key))?;
                TypeKind::Map(key, self.same_named_type(value, old)?)
            }
            TypeKind::Struct(_) | TypeKind::Enum(_) => {
                return self.find_type(&old.name(ty)).or_else(|| self.renamed_type(ty, old));
            }
            _ => return Some(ty),
        };
        Some(self.types.intern(kind))
    }
}
