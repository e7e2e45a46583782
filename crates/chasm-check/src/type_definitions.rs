//! Structs, classes and enums. A generic one is defined anew for each list of arguments.

use ahash::AHashMap;
use chasm_syntax::tree::{self, Item, Name};
use chasm_syntax::{Code, Diagnostic, MAX_NESTING, Span};
use chasm_types::{Enum, Field, Identity, MAX_VALUE_SLOTS, Purpose, Struct, Type, TypeKind, Variant};
use indexmap::IndexMap;

use crate::Checker;
use crate::conversions::Expected;
use crate::generics::type_parameters;
use crate::names::{ItemId, defined_twice};

#[derive(Default)]
pub struct Definitions<'a> {
    /// A class is here as the struct of its fields.
    pub sources: IndexMap<Type, TypeSource, ahash::RandomState>,
    by_arguments: AHashMap<(ItemId, Vec<Type>), Type>,
    /// The structs and enums of the past, which keep their numbers.
    old: AHashMap<Identity, Type>,
    /// The position of each field and variant.
    members: AHashMap<(Type, &'a str), usize>,
    /// Map keys in definitions, to be checked once every type has its layout. `None` unless types are being defined.
    early_keys: Option<Vec<(Type, Span)>>,
    /// A type is defined only once, so what is wrong with it must outlast the check of the function that first named it.
    pub diagnostics: Vec<Diagnostic>,
}

pub struct TypeSource {
    pub item: ItemId,
    /// What each field must be, or each part of each variant's payload in turn.
    pub parts: Vec<Expected>,
    first_mention: Span,
    layout: Progress,
    zero: Progress,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Waiting,
    Started,
    /// With how many structs and enums deep it is.
    Done(usize),
}

impl<'a> Checker<'a> {
    pub(crate) fn define_types(&mut self) {
        for (record, ty) in self.types.records() {
            let fields = record.fields.iter().zip(0..);
            self.definitions.members.extend(fields.map(|(field, position)| ((ty, field.name), position)));
        }
        let old = self.types.all().filter(|&ty| self.types.body(ty) == ty);
        let old: Vec<_> = old.filter_map(|ty| Some((self.types.identity(ty)?.clone(), ty))).collect();
        self.definitions.old = old.iter().cloned().collect();
        self.define_together(|this| {
            for id in (0..this.names.items.len()).map(ItemId::new) {
                let count = type_parameters(this.names.item(id)).len();
                // A generic one is tried without its arguments, which finds the mistakes that do not depend on them.
                if matches!(this.names.item(id), Item::Struct(_) | Item::Enum(_))
                    && (count == 0 || !this.names.is_standard(id))
                {
                    this.defined_type(id, vec![Type::UNKNOWN; count], this.names.name(id).span);
                }
            }
            for (identity, _) in old {
                if let Some(id) = this
                    .names
                    .find_identity(&identity)
                    .filter(|_| identity.arguments.iter().all(|&one| this.is_complete(one)))
                {
                    this.defined_type(id, identity.arguments, Span::default());
                }
            }
        });
    }

    pub(crate) fn defined_type(&mut self, item: ItemId, arguments: Vec<Type>, mention: Span) -> Type {
        let key = (item, arguments);
        if let Some(&ty) = self.definitions.by_arguments.get(&key) {
            return ty;
        }
        let name = match self.instance_name(item, &key.1, self.definitions.sources.len(), mention) {
            Ok(name) => name,
            Err(error) => {
                self.definitions.diagnostics.push(error);
                return Type::UNKNOWN;
            }
        };
        let owner = self.names.owner(self.names.module(item)).into();
        let identity = Identity { owner, name: self.names.name(item).text.clone(), arguments: key.1.clone() };
        let body = self.definitions.old.remove(&identity).unwrap_or_else(|| {
            let kind = if let Item::Enum(_) = self.names.item(item) {
                self.types.enums.push(Enum { name, variants: Vec::new(), identity });
                TypeKind::Enum(self.types.enums.len() - 1)
            } else {
                self.types.structs.push(Struct { name, fields: Vec::new(), identity: Some(identity) });
                TypeKind::Struct(self.types.structs.len() - 1)
            };
            self.types.intern(kind)
        });
        let is_class = matches!(self.names.item(item), Item::Struct(tree) if tree.is_class);
        let ty = if is_class { self.types.intern(TypeKind::Instance(Purpose::Class, body)) } else { body };
        self.definitions.by_arguments.insert(key, ty);
        let [layout, zero] = [Progress::Waiting; 2];
        let source = TypeSource { item, parts: Vec::new(), first_mention: mention, layout, zero };
        self.define_together(|this| _ = this.definitions.sources.insert(body, source));
        ty
    }

    /// Types may name one another in any order, so all that `add` leads to get their members before any gets its layout.
    fn define_together(&mut self, add: impl FnOnce(&mut Self)) {
        if self.definitions.early_keys.is_some() {
            return add(self);
        }
        self.definitions.early_keys = Some(Vec::new());
        let (first, first_type, reported) =
            (self.definitions.sources.len(), self.types.all().len(), self.diagnostics.len());
        let unknown_names = std::mem::take(&mut self.scope.unknown_names);
        add(self);
        let mut next = first;
        while let Some((&ty, _)) = self.definitions.sources.get_index(next) {
            self.define_members(ty);
            next += 1;
        }
        let defined: Vec<Type> = self.definitions.sources[first..].keys().copied().collect();
        defined.iter().for_each(|&ty| self.lay_out(ty, 1));
        for ty in self.types.all().skip(first_type) {
            if matches!(self.types.kind(ty), TypeKind::Optional(_) | TypeKind::Tuple(_)) {
                self.types.lay_out(ty);
            }
        }
        defined.iter().for_each(|&ty| self.check_zero_ends(ty, 1));
        for (key, span) in self.definitions.early_keys.take().unwrap_or_default() {
            self.check_key(key, span);
        }
        self.scope.unknown_names = unknown_names;
        for mut diagnostic in self.diagnostics.split_off(reported) {
            if let [only, ..] = defined[..]
                && first > 0
            {
                diagnostic = self.caused_by(diagnostic, &self.types.name(only), self.first_mention(only));
            }
            self.definitions.diagnostics.push(diagnostic);
        }
    }

    /// Reports `name` unless it is itself the first definition.
    pub(crate) fn check_unique(&mut self, name: &Name, first: Span) {
        if first != name.span {
            self.report(defined_twice(name, first));
        }
    }

    fn define_members(&mut self, ty: Type) {
        let (item, arguments) = (self.definitions.sources[&ty].item, self.type_parts(ty));
        let (names, written, reason): (Vec<&'a Name>, Vec<&tree::TypeName>, _) = match self.names.item(item) {
            Item::Struct(tree) => {
                let (names, written) = tree.fields.iter().map(|field| (&field.name, &field.ty)).unzip();
                (names, written, "the field's type")
            }
            Item::Enum(tree) => {
                let names = tree.variants.iter().map(|variant| &variant.0).collect();
                (names, tree.variants.iter().flat_map(|variant| &variant.1).collect(), "the payload's type")
            }
            _ => return,
        };
        let parts =
            self.within(item, &arguments, |this| written.iter().map(|one| this.declared(one, reason)).collect());
        self.definitions.sources[&ty].parts = parts;
        self.copy_members(ty);
        for (position, name) in names.iter().enumerate() {
            let first = *self.definitions.members.entry((ty, &name.text)).or_insert(position);
            self.check_unique(name, names[first].span);
        }
    }

    /// Puts a definition's parts into the type table.
    fn copy_members(&mut self, ty: Type) {
        let source = &self.definitions.sources[&ty];
        let mut parts = source.parts.iter().map(|part| part.ty);
        match (self.names.item(source.item), self.types.kind(ty)) {
            (Item::Struct(tree), &TypeKind::Struct(index)) => {
                let define = |(field, ty): (&tree::Field, Type)| Field { name: field.name.text.clone(), ty, offset: 0 };
                self.types.structs[index].fields = tree.fields.iter().zip(parts).map(define).collect();
            }
            (Item::Enum(tree), &TypeKind::Enum(index)) => {
                let define = |(name, payload): &(Name, Vec<_>)| Variant {
                    name: name.text.clone(),
                    payload: parts.by_ref().take(payload.len()).collect(),
                    slots: Vec::new(),
                };
                self.types.enums[index].variants = tree.variants.iter().map(define).collect();
            }
            _ => {}
        }
    }

    /// `open` counts the types being laid out, this one included.
    fn lay_out(&mut self, ty: Type, open: usize) {
        let Some(source) = self.definitions.sources.get_mut(&ty).filter(|one| one.layout == Progress::Waiting) else {
            return;
        };
        source.layout = Progress::Started;
        let mut depth = 1;
        for (position, whole) in source.parts.clone().into_iter().enumerate() {
            let (part, span) = (self.types.as_optional(whole.ty).unwrap_or(whole.ty), whole.span());
            if open < MAX_NESTING {
                self.lay_out(part, open + 1);
            }
            let error = match self.definitions.sources.get(&part).map(|source| source.layout) {
                Some(Progress::Started) => {
                    let name = self.types.name(part);
                    Diagnostic::new(
                        Code::ImpossibleType,
                        format!("`{name}` contains itself"),
                        span,
                        "so it would never end",
                    )
                    .help(format!("hold it in an array, `[]{name}`, or link instances of a `defclass`"))
                }
                Some(Progress::Done(inner)) if inner < MAX_NESTING => {
                    depth = depth.max(inner + 1);
                    _ = part != whole.ty && self.types.lay_out(whole.ty);
                    continue;
                }
                None => continue,
                _ => nested_too_deeply(span),
            };
            self.report(error);
            self.definitions.sources[&ty].parts[position].ty = Type::UNKNOWN;
            self.copy_members(ty);
        }
        if let (false, Some(span)) = (self.types.lay_out(ty), self.definition_span(ty)) {
            let message = format!("it holds more than {MAX_VALUE_SLOTS} values, counting those of nested structs");
            let error =
                Diagnostic::new(Code::PastLimit, format!("`{}` is too large", self.types.name(ty)), span, message);
            self.report(error.help("keep the bulk of it in arrays"));
        }
        self.definitions.sources[&ty].layout = Progress::Done(depth);
    }

    /// A class's zero is a new instance, so making one must not need another of the same class.
    fn check_zero_ends(&mut self, ty: Type, open: usize) {
        let count =
            self.types.as_enum(ty).and_then(|one| one.variants.first()).map_or(usize::MAX, |first| first.payload.len());
        let Some(source) = self.definitions.sources.get_mut(&ty).filter(|one| one.zero == Progress::Waiting) else {
            return;
        };
        source.zero = Progress::Started;
        for part in source.parts.clone().into_iter().take(count).filter(|_| open < MAX_NESTING) {
            let body = self.types.body(part.ty);
            self.check_zero_ends(body, open + 1);
            if self.definitions.sources.get(&body).is_some_and(|source| source.zero == Progress::Started) {
                let name = self.types.name(body);
                let title = format!("each `{name}` would need another `{name}`");
                let error = Diagnostic::new(Code::ImpossibleType, title, part.span(), "so none could be made first");
                self.report(error.help(format!("make it optional: `?{name}`")));
            }
        }
        self.definitions.sources[&ty].zero = Progress::Done(0);
    }

    pub(crate) fn source_of(&self, ty: Type) -> Option<&TypeSource> {
        self.definitions.sources.get(&self.types.body(ty))
    }

    pub(crate) fn definition_of(&self, ty: Type) -> Option<ItemId> {
        self.source_of(ty).map(|source| source.item)
    }

    pub(crate) fn definition_span(&self, ty: Type) -> Option<Span> {
        self.definition_of(ty).map(|item| self.names.name(item).span)
    }

    pub(crate) fn first_mention(&self, ty: Type) -> Span {
        self.source_of(ty).map_or_else(Span::default, |source| source.first_mention)
    }

    /// The fields as they are written, unless a builtin declares them.
    pub(crate) fn written_fields(&self, ty: Type) -> Option<&'a [tree::Field]> {
        if let Item::Struct(tree) = self.names.item(self.definition_of(ty)?) { Some(&tree.fields) } else { None }
    }

    /// The position of a field or variant.
    pub(crate) fn member(&self, ty: Type, name: &'a str) -> Option<usize> {
        self.definitions.members.get(&(self.types.body(ty), name)).copied()
    }

    /// The position, the offset and the type of a field of a struct or class.
    pub(crate) fn find_field(&self, ty: Type, name: &'a str) -> Option<(usize, usize, Type)> {
        let (definition, position) = self.types.as_struct(self.types.body(ty)).zip(self.member(ty, name))?;
        Some((position, definition.fields[position].offset, definition.fields[position].ty))
    }

    pub(crate) fn can_be_key(&self, key: Type) -> bool {
        let is_plain =
            |&leaf: &Type| matches!(leaf, Type::INT | Type::BOOL | Type::ATOM | Type::STRING) || self.is_vague(leaf);
        match self.types.as_struct(key) {
            Some(definition) if self.types.size(key) > 0 => {
                definition.fields.iter().all(|field| self.can_be_key(field.ty))
            }
            _ => self.types.as_instance(key).is_some() || self.types.slots(key).iter().all(is_plain),
        }
    }

    pub(crate) fn check_key(&mut self, key: Type, span: Span) {
        if let Some(early_keys) = &mut self.definitions.early_keys {
            return early_keys.push((key, span));
        }
        if !self.can_be_key(key) {
            let title = format!("`{}` cannot be a map's key", self.types.name(key));
            let error = Diagnostic::new(Code::ImpossibleType, title, span, "here");
            self.report(error.help("a key is a string, atom, int, plain enum or instance, or a struct of those"));
        }
    }
}

/// Whatever walks a type recurses as deep as it goes.
pub fn nested_too_deeply(span: Span) -> Diagnostic {
    let message = format!("more than {MAX_NESTING} types lie inside one another here");
    Diagnostic::new(Code::PastLimit, "this type is nested too deeply", span, message)
}
