//! Checking more code against a program that is already running.
//!
//! Each module has a generation. Those before the latest have run: their statements are left out, their definitions
//! give way to later ones of the same name, and their functions are only checked if something new reaches them, which
//! keeps a line quick after thousands of others. Their attributes, top-level variables and closures come from the [`Past`].

use chasm_syntax::tree::{self, ExpressionKind, Item, Statement, StatementKind};
use chasm_types::{Capture, ClosureName, Identity, Purpose, Type, TypeKind, Types};
use smol_str::SmolStr;

use crate::conversions::Origin;
use crate::declarations::{Attribute, Key, Source, Unit};
use crate::generics::type_parameters;
use crate::inference::parts_of;
use crate::names::defined_name;
use crate::type_names::Named;
use crate::typed::{Expression, Storage};
use crate::{Checker, typed};

#[derive(Clone, Copy)]
pub struct Past<'a> {
    pub types: &'a Types,
    /// Those that hold values, variables included. They become the new program's first attributes.
    pub attributes: &'a [typed::Attribute],
    pub closures: &'a [StoredClosure],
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

/// All that it takes to check a closure again without the code around it, which may have run or been replaced.
#[derive(Clone, Debug)]
pub struct StoredClosure {
    pub(crate) ty: Type,
    pub(crate) name: ClosureName,
    pub(crate) around: SmolStr,
    pub(crate) written: tree::Expression,
    pub(crate) module: usize,
    pub(crate) generation: u32,
    pub(crate) type_arguments: Vec<(SmolStr, Type)>,
    pub(crate) captures: Vec<StoredCapture>,
}

#[derive(Clone, Debug)]
pub(crate) struct StoredCapture {
    pub capture: Capture,
    pub is_shared: bool,
    pub origin: Origin,
}

/// A closure of the past, and the same in the new program's types.
pub(crate) struct Inherited<'a> {
    original: &'a StoredClosure,
    pub converted: StoredClosure,
}

impl<'a> Inherited<'a> {
    pub fn unit(&self, index: usize) -> Unit<'a> {
        let arguments = self.original.type_arguments.iter().zip(&self.converted.type_arguments);
        let type_arguments = arguments.map(|(original, converted)| (original.0.as_str(), converted.1)).collect();
        Unit { type_arguments, ..Unit::new(self.original.around.clone(), self.original.module, Source::Stored(index)) }
    }
}

impl<'a> Checker<'a> {
    pub(crate) fn has_run(&self, module: usize) -> bool {
        self.modules[module].generation < self.generation
    }

    /// Goes on from the past's types if none is gone or defined anew.
    pub(crate) fn follow(&mut self, past: &Past) {
        let old: Vec<&Identity> = past.types.all().filter_map(|ty| past.types.identity(ty)).collect();
        let is_known = |name: &str| {
            old.iter().any(|known| known.name == name)
                || past.types.declared_names().any(|declared| declared.0 == name)
                || self.built_in_type(name).is_some()
        };
        let new = self.names.items.iter().filter(|item| !self.has_run(item.0)).filter_map(|item| defined_name(item.1));
        self.extends_types = old.iter().all(|identity| self.names.find_identity(identity).is_some())
            && !new.filter(|(is_type, _)| *is_type).any(|(_, name)| is_known(&name.text));
        if self.extends_types {
            self.types = past.types.clone();
            self.types.retire_closures();
        }
    }

    /// See [`typed::Continuation::is_undecided`].
    pub(crate) fn is_undecided(&self) -> bool {
        let last = self.modules.last().filter(|_| self.is_continuing).map(|module| &module.parsed.items[..]);
        let Some([Item::Statement(Statement { kind: StatementKind::Assign(assignment), .. })]) = last else {
            return false;
        };
        let is_open = self.has_type_variable(assignment.value.span);
        assignment.annotation.ty.is_none()
            && match &assignment.value.kind {
                ExpressionKind::Call(call) => {
                    is_open && call.arguments.iter().all(|one| matches!(one.kind, ExpressionKind::Int(_)))
                }
                ExpressionKind::Struct(_, fields) => is_open && fields.is_empty(),
                ExpressionKind::Closure(closure) => {
                    closure.parameters.iter().any(|one| self.has_type_variable(one.0.span))
                }
                _ => is_open,
            }
    }

    /// An attribute or a closure whose type is gone is left out, and so is a closure whose file has been read again.
    pub(crate) fn inherit(&mut self, past: &Past<'a>) {
        self.may_hold_tasks = past.types.waits().next().is_some();
        for (index, old) in past.attributes.iter().enumerate() {
            let Some(ty) = self.same_named_type(old.ty, past.types) else { continue };
            let settled = typed::Attribute { ty, initialiser: None, inherited: Some(index), ..old.clone() };
            self.add_attribute(Attribute { name: &old.name, declaration: None, is_settled: true, settled });
        }
        for original in past.closures.iter().filter(|old| self.modules[old.module].generation == old.generation) {
            let mut converted = original.clone();
            let arguments = converted.type_arguments.iter_mut().map(|argument| &mut argument.1);
            let captures = converted.captures.iter_mut().map(|one| &mut one.capture.ty);
            let convert = |ty: &mut Type| self.same_named_type(*ty, past.types).map(|new| *ty = new).is_some();
            let has_its_types = arguments.chain(captures).chain([&mut converted.ty]).all(convert);
            if has_its_types {
                self.stored_closures.push(Inherited { original, converted });
            }
        }
    }

    pub(crate) fn use_stored_closures(&mut self, function: Type) {
        for index in 0..self.stored_closures.len() {
            if self.stored_closures[index].converted.ty == function {
                self.use_unit(Key::Stored(index));
            }
        }
    }

    pub(crate) fn stored_closure(&mut self, index: usize) -> Expression {
        let (original, converted) =
            (self.stored_closures[index].original, self.stored_closures[index].converted.clone());
        for (capture, written) in converted.captures.iter().zip(&original.captures) {
            let stored = capture.capture.ty;
            let ty = if capture.is_shared { self.types.body(stored) } else { stored };
            let id = self.scope.declare_at(&written.capture.name, Default::default(), ty);
            let local = self.scope.local(id);
            (local.origin, local.storage) =
                (capture.origin, if capture.is_shared { Storage::Shared(stored) } else { Storage::Value });
            self.scope.present.extend(capture.capture.is_present.then_some(id));
        }
        self.check(&original.written, converted.ty)
    }

    /// The one new type that has the same fields or variants.
    fn renamed_type(&self, ty: Type, old: &Types) -> Option<Type> {
        let members = |types: &Types, ty| match *types.kind(types.body(ty)) {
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
        // A class comes right after the struct of its fields.
        let (first, last) = (alike.next()?, alike.last());
        last.map_or(Some(first), |last| (self.types.body(last) == first).then_some(last))
    }

    fn same_named_type(&mut self, ty: Type, old: &Types) -> Option<Type> {
        if self.extends_types || ty <= Type::INT_ARRAY {
            return Some(ty);
        }
        let parts: Vec<Type> =
            parts_of(old, ty).into_iter().map(|part| self.same_named_type(part, old)).collect::<Option<_>>()?;
        match old.kind(ty) {
            TypeKind::Struct(_) | TypeKind::Enum(_) | TypeKind::Instance(Purpose::Class, _) => {
                let name = old.identity(ty).map_or_else(|| old.name(ty).into(), |identity| identity.name.clone());
                let same = old.identity(ty).and_then(|identity| self.names.find_identity(identity));
                match same.map(Named::Defined).or_else(|| self.find_type(&name)) {
                    Some(Named::Defined(item)) => (type_parameters(self.names.item(item)).len() == parts.len())
                        .then(|| self.defined_type(item, parts, Default::default())),
                    Some(Named::Type(ty)) => Some(ty),
                    _ => self.renamed_type(ty, old),
                }
            }
            TypeKind::Map(..) if !self.can_be_key(parts[0]) => None,
            kind => Some(self.with_parts(kind.clone(), parts)),
        }
    }
}
