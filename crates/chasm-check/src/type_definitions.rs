//! Structs and enums, and types as a program writes them.

use std::collections::BTreeMap;

use ahash::AHashMap;
use chasm_syntax::tree::{self, Item, Name, TypeName, TypeNameKind};
use chasm_syntax::{Code, Diagnostic, MAX_NESTING, Span};
use chasm_types::{Enum, Field, MAX_VALUE_SLOTS, Struct, Type, TypeKind, Variant};
use smol_str::SmolStr;

use crate::Checker;
use crate::index::Place;
use crate::typed::FunctionId;

const BUILT_IN: [(&str, Type); 10] = [
    ("int", Type::INT),
    ("float", Type::FLOAT),
    ("f32", Type::FLOAT),
    ("f64", Type::FLOAT),
    ("bool", Type::BOOL),
    ("atom", Type::ATOM),
    ("string", Type::STRING),
    ("str", Type::STRING),
    ("strbuild", Type::BUILDER),
    ("void", Type::VOID),
];

#[derive(Default)]
pub struct Definitions<'a> {
    /// The program's own, then the standard library's.
    by_name: [AHashMap<&'a str, (Type, Span)>; 2],
    /// By their index in `Types::structs`, which has the builtins' records too.
    pub structs: BTreeMap<usize, StructSource<'a>>,
    pub enums: BTreeMap<usize, &'a tree::Enum>,
    /// The position of each field and variant.
    members: AHashMap<(Type, &'a str), usize>,
    /// Map keys in definitions, to be checked once every type has its layout. `None` from then on.
    early_keys: Option<Vec<(Type, Span)>>,
}

pub struct StructSource<'a> {
    pub module: usize,
    pub tree: &'a tree::Struct,
    /// For each field that has a default, the function that computes it.
    pub defaults: Vec<Option<FunctionId>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Started,
    /// With how many structs and enums deep it is.
    Done(usize),
}

impl<'a> Checker<'a> {
    pub(crate) fn define_types(&mut self, items: &[(usize, &'a Item)]) {
        for (record, ty) in self.types.records() {
            self.definitions
                .members
                .extend(record.fields.iter().zip(0..).map(|(field, position)| ((ty, field.name), position)));
        }
        let (mut defined, mut old) = (Vec::new(), self.old_definitions());
        for &(module, item) in items {
            let (name, kind) = match item {
                Item::Struct(tree) => {
                    let index = old.get_mut(&(true, tree.name.text.clone())).and_then(Vec::pop).unwrap_or_else(|| {
                        self.types.structs.push(Struct { name: tree.name.text.clone(), fields: Vec::new() });
                        self.types.structs.len() - 1
                    });
                    self.definitions.structs.insert(index, StructSource { module, tree, defaults: Vec::new() });
                    (&tree.name, TypeKind::Struct(index))
                }
                Item::Enum(tree) => {
                    let index = old.get_mut(&(false, tree.name.text.clone())).and_then(Vec::pop).unwrap_or_else(|| {
                        self.types.enums.push(Enum { name: tree.name.text.clone(), variants: Vec::new() });
                        self.types.enums.len() - 1
                    });
                    self.definitions.enums.insert(index, tree);
                    (&tree.name, TypeKind::Enum(index))
                }
                _ => continue,
            };
            let ty = self.types.intern(kind);
            let namespace = &mut self.definitions.by_name[usize::from(self.modules[module].is_standard)];
            let (_, first) = *namespace.entry(&name.text).or_insert((ty, name.span));
            self.check_unique(name, first);
            defined.push((ty, module));
        }
        self.definitions.early_keys = Some(Vec::new());
        for &(ty, module) in &defined {
            self.scope.module = module;
            self.define_members(ty);
        }
        self.scope.module = 0;
        let mut progress = AHashMap::new();
        defined.iter().for_each(|&(ty, _)| self.lay_out(ty, 1, &mut progress));
        for (key, span) in self.definitions.early_keys.take().unwrap_or_default() {
            self.check_key(key, span);
        }
    }

    /// The indices of the structs (true) and enums that the past has defined, by name, last first. They keep those.
    fn old_definitions(&self) -> AHashMap<(bool, SmolStr), Vec<usize>> {
        let is_record = |index| self.types.records().any(|(_, ty)| *self.types.kind(ty) == TypeKind::Struct(index));
        let structs = self.types.structs.iter().enumerate().filter(|&(index, _)| !is_record(index));
        let structs = structs.map(|(index, definition)| (index, true, &definition.name));
        let enums = self.types.enums.iter().enumerate().map(|(index, definition)| (index, false, &definition.name));
        let mut old: AHashMap<_, Vec<usize>> = AHashMap::new();
        for (index, is_struct, name) in structs.chain(enums).rev() {
            old.entry((is_struct, name.clone())).or_default().push(index);
        }
        old
    }

    /// Reports `name` unless it is itself the first definition.
    pub(crate) fn check_unique(&mut self, name: &Name, first: Span) {
        if first != name.span {
            let error = Diagnostic::new(
                Code::DefinedTwice,
                format!("`{}` is defined twice", name.text),
                name.span,
                "again here",
            );
            self.report(error.label(first, "first here").help("rename or remove one of them"));
        }
    }

    fn define_members(&mut self, ty: Type) {
        let names: Vec<&'a Name> = match *self.types.kind(ty) {
            TypeKind::Struct(index) => {
                let fields = &self.definitions.structs[&index].tree.fields;
                let define = |field: &tree::Field| Field {
                    name: field.name.text.clone(),
                    ty: self.value_type(&field.ty),
                    offset: 0,
                };
                self.types.structs[index].fields = fields.iter().map(define).collect();
                fields.iter().map(|field| &field.name).collect()
            }
            TypeKind::Enum(index) => {
                let variants = &self.definitions.enums[&index].variants;
                let define = |(name, payload): &(Name, Vec<TypeName>)| Variant {
                    name: name.text.clone(),
                    payload: payload.iter().map(|part| self.value_type(part)).collect(),
                    slots: Vec::new(),
                };
                self.types.enums[index].variants = variants.iter().map(define).collect();
                variants.iter().map(|variant| &variant.0).collect()
            }
            _ => return,
        };
        for (position, name) in names.iter().enumerate() {
            let first = *self.definitions.members.entry((ty, &name.text)).or_insert(position);
            self.check_unique(name, names[first].span);
        }
    }

    /// The types that a struct or enum holds by value.
    fn parts_of(&mut self, ty: Type) -> Vec<(&mut Type, Span)> {
        match *self.types.kind(ty) {
            TypeKind::Struct(index) => {
                let spans = self.definitions.structs[&index].tree.fields.iter().map(|field| field.ty.span);
                self.types.structs[index].fields.iter_mut().map(|field| &mut field.ty).zip(spans).collect()
            }
            TypeKind::Enum(index) => {
                let spans =
                    self.definitions.enums[&index].variants.iter().flat_map(|variant| &variant.1).map(|part| part.span);
                self.types.enums[index]
                    .variants
                    .iter_mut()
                    .flat_map(|variant| &mut variant.payload)
                    .zip(spans)
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// `open` counts the types being laid out, this one included.
    fn lay_out(&mut self, ty: Type, open: usize, progress: &mut AHashMap<Type, Progress>) {
        let Some(span) = self.definition_span(ty).filter(|_| !progress.contains_key(&ty)) else { return };
        progress.insert(ty, Progress::Started);
        let parts: Vec<(Type, Span)> = self.parts_of(ty).into_iter().map(|(part, span)| (*part, span)).collect();
        let mut depth = 1;
        for (position, (part, span)) in parts.into_iter().enumerate() {
            if open < MAX_NESTING {
                self.lay_out(part, open + 1, progress);
            }
            let error = match progress.get(&part) {
                Some(Progress::Started) => {
                    let name = self.types.name(part);
                    Diagnostic::new(
                        Code::ImpossibleType,
                        format!("`{name}` contains itself"),
                        span,
                        "so it would never end",
                    )
                    .help(format!("hold it in an array, which is a reference: `[]{name}`"))
                }
                Some(&Progress::Done(inner)) if inner < MAX_NESTING => {
                    depth = depth.max(inner + 1);
                    continue;
                }
                None if self.definition_span(part).is_none() => continue,
                _ => nested_too_deeply(span),
            };
            self.report(error);
            *self.parts_of(ty)[position].0 = Type::UNKNOWN;
        }
        if !self.types.lay_out(ty) {
            let message = format!("it holds more than {MAX_VALUE_SLOTS} values, counting those of nested structs");
            let error =
                Diagnostic::new(Code::PastLimit, format!("`{}` is too large", self.types.name(ty)), span, message);
            self.report(error.help("keep the bulk of it in arrays"));
        }
        progress.insert(ty, Progress::Done(depth));
    }

    pub(crate) fn definition_span(&self, ty: Type) -> Option<Span> {
        match *self.types.kind(ty) {
            TypeKind::Struct(index) => Some(self.definitions.structs.get(&index)?.tree.name.span),
            TypeKind::Enum(index) => Some(self.definitions.enums.get(&index)?.name.span),
            _ => None,
        }
    }

    /// The position of a field or variant.
    pub(crate) fn member(&self, ty: Type, name: &'a str) -> Option<usize> {
        self.definitions.members.get(&(ty, name)).copied()
    }

    pub(crate) fn find_type(&self, name: &str) -> Option<Type> {
        let namespaces = &self.definitions.by_name[usize::from(self.modules[self.scope.module].is_standard)..];
        let own = namespaces.iter().find_map(|namespace| namespace.get(name)).map(|entry| entry.0);
        own.or_else(|| BUILT_IN.iter().find(|entry| entry.0 == name).map(|entry| entry.1))
            .or_else(|| self.types.declared_names().find(|entry| entry.0 == name).map(|entry| entry.1))
    }

    pub(crate) fn type_names(&self) -> impl Iterator<Item = &str> {
        let defined = self.definitions.by_name.iter().flat_map(|namespace| namespace.keys().copied());
        defined.chain(BUILT_IN.map(|entry| entry.0)).chain(self.types.declared_names().map(|entry| entry.0))
    }

    pub(crate) fn named_type(&mut self, name: &str, span: Span) -> Type {
        if let Some(ty) = self.find_type(name) {
            self.note(span, |this| this.type_symbol(name, ty));
            return ty;
        }
        if self.is_cursor(name) {
            self.note_cursor(Place::Type, Vec::new());
        }
        let known = self.type_names().chain(tree::Lifetime::ALL.map(tree::Lifetime::name));
        let error = Diagnostic::new(Code::UnknownType, format!("unknown type `{name}`"), span, "not defined");
        self.fail_unknown(name, error.maybe_help(self.suggest(name, known))).ty
    }

    pub(crate) fn result_type(&mut self, written: &TypeName) -> Type {
        match &written.kind {
            _ if self.is_damaged(written.span) => Type::UNKNOWN,
            TypeNameKind::Named(name) => self.named_type(name, written.span),
            TypeNameKind::Array(element) => {
                let element = self.value_type(element);
                self.array_of(element)
            }
            TypeNameKind::Map(key, value) => {
                let (key_type, value) = (self.value_type(key), self.value_type(value));
                self.check_key(key_type, key.span);
                self.types.intern(TypeKind::Map(key_type, value))
            }
            TypeNameKind::Error => Type::UNKNOWN,
            TypeNameKind::Tuple(parts) => match &parts[..] {
                [] => Type::VOID,
                [only] => self.result_type(only),
                _ => {
                    let parts = parts.iter().map(|part| self.value_type(part)).collect();
                    self.types.intern(TypeKind::Tuple(parts))
                }
            },
        }
    }

    /// The type of something that can be stored.
    pub(crate) fn value_type(&mut self, written: &TypeName) -> Type {
        let ty = self.result_type(written);
        if ty != Type::VOID && !matches!(self.types.kind(ty), TypeKind::Tuple(_)) {
            return ty;
        }
        let title = format!("only a function's result can be `{}`", self.types.name(ty));
        let error = Diagnostic::new(Code::ImpossibleType, title, written.span, "here");
        self.fail(error.maybe_help((ty != Type::VOID).then_some("to keep values together, define a struct"))).ty
    }

    pub(crate) fn array_of(&mut self, element: Type) -> Type {
        self.types.intern(TypeKind::Array(element))
    }

    pub(crate) fn can_be_key(&self, key: Type) -> bool {
        let fits =
            |&leaf: &Type| matches!(leaf, Type::INT | Type::BOOL | Type::ATOM | Type::STRING) || self.is_vague(leaf);
        self.types.slots(key).iter().all(fits)
    }

    pub(crate) fn check_key(&mut self, key: Type, span: Span) {
        if let Some(early_keys) = &mut self.definitions.early_keys {
            return early_keys.push((key, span));
        }
        if !self.can_be_key(key) {
            let title = format!("`{}` cannot be a map's key", self.types.name(key));
            let error = Diagnostic::new(Code::ImpossibleType, title, span, "here");
            self.report(error.help("a key is a string, atom, int or plain enum, or a struct of those"));
        }
    }
}

/// Whatever walks a type recurses as deep as it goes.
pub fn nested_too_deeply(span: Span) -> Diagnostic {
    let message = format!("more than {MAX_NESTING} types lie inside one another here");
    Diagnostic::new(Code::PastLimit, "this type is nested too deeply", span, message)
}
