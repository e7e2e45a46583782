//! Filling in an [`Index`] while checking. Without one, each of these costs a comparison.

use ahash::AHashMap;
use chasm_syntax::tree::{self, Item, TypePath};
use chasm_syntax::{FileId, Span};
use chasm_types::{Type, TypeKind};

use crate::Checker;
use crate::arguments::Site;
use crate::conversions::Expected;
use crate::generics::type_parameters;
use crate::index::{Function, Index, Meaning, Reference, Symbol};
use crate::names::ItemId;
use crate::type_names::Named;
use crate::typed::{AttributeId, FunctionId, LocalId, Program};

/// What one check of one unit took a name to mean.
#[derive(Debug)]
pub struct Note {
    reference: Reference,
    unit: FunctionId,
    /// It was made in a generic without its arguments.
    is_trial: bool,
}

impl<'a> Checker<'a> {
    /// Notes what the name at `span` means.
    pub(crate) fn note(&mut self, span: Span, symbol: impl FnOnce(&Self) -> Symbol) {
        if self.index.is_some() {
            self.note_reference(Reference::new(span, symbol(self)));
        }
    }

    pub(crate) fn note_type(&mut self, path: &TypePath, named: Named) {
        if self.index.is_some() {
            self.note_qualifier(path);
            let (name, ty) = (&path.name.text, self.shown_type(named));
            let is_parameter = path.module.is_none() && self.scope.type_arguments.iter().any(|one| one.0 == name);
            let symbol =
                if is_parameter { symbol(name, None, Meaning::TypeParameter) } else { self.type_symbol(name, ty) };
            self.note(path.name.span, |_| symbol);
        }
    }

    pub(crate) fn note_qualifier(&mut self, path: &TypePath) {
        if let Some(name) = path.module.as_ref().filter(|_| self.index.is_some())
            && let Some(qualifier) = self.names.qualifiers(self.scope.module, &name.text).first()
        {
            self.note(name.span, |this| this.qualifier_symbol(&name.text, qualifier.module));
        }
    }

    /// Notes that the name before a dot means a module.
    pub(crate) fn note_module(&mut self, written: &tree::Expression, module: usize) {
        if let tree::ExpressionKind::Variable(name) = &written.kind {
            self.note(written.span, |this| this.qualifier_symbol(name, module));
        }
    }

    /// A generic has unknown arguments.
    pub(crate) fn shown_type(&mut self, named: Named) -> Type {
        match named {
            Named::Type(ty) => ty,
            Named::Coded(_) => Type::INT,
            Named::Defined(item) => {
                let arguments = vec![Type::UNKNOWN; type_parameters(self.names.item(item)).len()];
                self.defined_type(item, arguments, self.names.name(item).span)
            }
        }
    }

    /// Notes a call of the chosen one of these functions. If none was chosen, the first stands in.
    pub(crate) fn note_call(&mut self, site: &Site, found: &[ItemId], chosen: Option<ItemId>) {
        if self.index.is_none() {
            return;
        }
        let item = chosen.unwrap_or(found[0]);
        let overloads = found.iter().map(|&one| self.names.name(one).span).collect();
        let callee = Reference::new(site.name.span, self.function_symbol(&site.name.text, Some(item)));
        self.note_callee(site, Reference { overloads, is_guess: chosen.is_none() && found.len() > 1, ..callee });
        let Item::Function(function) = self.names.item(item) else { return };
        for name in site.arguments.iter().filter_map(|argument| argument.name) {
            if let Some(position) = function.parameters.iter().position(|one| one.name.text == name.text) {
                let ty = self.globals.units[self.template(item).index()].parameters[position].ty;
                let definition = function.parameters[position].name.span;
                self.note(name.span, |_| symbol(&name.text, Some(definition), Meaning::Argument(ty)));
            }
        }
    }

    pub(crate) fn note_builtin_call(&mut self, site: &Site, builtin: &str) {
        if self.index.is_some() {
            self.note_callee(site, Reference::new(site.name.span, self.function_symbol(builtin, None)));
        }
    }

    /// Notes the names in the arguments of a builtin, which may be called as a method.
    pub(crate) fn note_builtin_arguments(&mut self, site: &Site, builtin: &str) {
        for name in site.arguments.iter().filter_map(|argument| argument.name) {
            let mut parameters = self.overloads[builtin].iter().flat_map(|id| self.builtins[id.index()].parameters());
            if let Some(declared) = parameters.find(|one| one.name == name.text).map(|one| one.ty()) {
                drop(parameters);
                self.note(name.span, |this| symbol(&name.text, None, Meaning::Argument(this.types.declared(declared))));
            }
        }
    }

    fn note_callee(&mut self, site: &Site, callee: Reference) {
        // An operator is no name.
        if site.name.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            let leading_arguments = site.arguments.iter().take_while(|one| one.span.end <= callee.span.start).count();
            self.note_reference(Reference { leading_arguments, ..callee });
        }
    }

    fn note_reference(&mut self, reference: Reference) {
        let is_trial = !self.scope.type_arguments.iter().all(|argument| self.is_complete(argument.1));
        if let Some(index) = &mut self.index {
            index.notes.push(Note { reference, unit: self.scope.unit, is_trial });
        }
    }

    /// A generic's default is otherwise checked only for a call that leaves it out.
    pub(crate) fn note_default(&mut self, parameter: &'a tree::Parameter, expected: Expected) {
        if let Some(default) = &parameter.default
            && self.index.is_some()
            && !self.scope.type_arguments.is_empty()
        {
            self.quietly(|this| this.check(default, expected));
        }
    }

    /// Notes the declarations of the variables of the function that has just been checked.
    pub(crate) fn note_variables(&mut self) {
        for id in (0..self.scope.locals.len()).map(LocalId::new) {
            let local = &self.scope.locals[id.index()];
            if self.index.is_some() && !local.name.is_empty() {
                self.note(local.span, |this| this.variable_symbol(id));
            }
        }
    }

    /// Notes the types, their members and the functions, once all have been declared.
    pub(crate) fn note_definitions(&mut self) {
        for item in (0..self.names.items.len()).map(ItemId::new) {
            for name in type_parameters(self.names.item(item)) {
                self.note(name.span, |_| symbol(&name.text, Some(name.span), Meaning::TypeParameter));
            }
            let function = match self.names.item(item) {
                Item::Function(_) => {
                    let unit = &self.globals.units[self.template(item).index()];
                    let atom_sets = unit.parameters.iter().map(|parameter| Some(parameter.atoms?.set)).collect();
                    Function { atom_sets, result: unit.result.ty, is_extern: false }
                }
                Item::Extern(external) => {
                    Function { atom_sets: Vec::new(), result: self.extern_types(item, external).1, is_extern: true }
                }
                Item::Struct(_) | Item::Enum(_) => {
                    let (name, ty) = (self.names.name(item), self.shown_type(Named::Defined(item)));
                    self.note(name.span, |this| this.type_symbol(&name.text, ty));
                    self.members(ty)
                        .into_iter()
                        .for_each(|member| self.note(member.definition.unwrap_or(name.span), |_| member));
                    continue;
                }
                _ => continue,
            };
            let name = self.names.name(item);
            let own = Some(item).filter(|_| !(function.is_extern && self.is_builtin(&name.text)));
            self.note(name.span, |this| this.function_symbol(&name.text, own));
            if let Some(index) = &mut self.index {
                index.functions.insert(name.span, function);
            }
        }
        for id in (0..self.globals.attributes.len()).map(AttributeId::new) {
            let attribute = self.attribute_symbol(id);
            attribute.definition.into_iter().for_each(|span| self.note(span, |_| attribute.clone()));
        }
        self.list_globals();
    }

    pub(crate) fn finish_index(mut self, program: Program) -> Index {
        let mut index = *self.index.take().unwrap_or_default();
        let references = settled(std::mem::take(&mut index.notes));
        let (builtins, overloads) = (self.builtins.to_vec(), self.overloads);
        Index { types: program.types, attributes: program.attributes, references, builtins, overloads, ..index }
    }

    pub(crate) fn variable_symbol(&self, id: LocalId) -> Symbol {
        let local = &self.scope.locals[id.index()];
        symbol(local.name, Some(local.span), Meaning::Variable(local.ty, local.life.map(|life| life.lifetime)))
    }

    pub(crate) fn attribute_symbol(&self, id: AttributeId) -> Symbol {
        let attribute = self.globals.attribute(id);
        let name = Span { end: attribute.span.start + attribute.name.len() as u32, ..attribute.span };
        symbol(&attribute.name, (attribute.span != Span::default()).then_some(name), Meaning::Attribute(id))
    }

    /// Without a definition, it is a builtin.
    pub(crate) fn function_symbol(&self, name: &str, item: Option<ItemId>) -> Symbol {
        let definition = item.map(|item| self.names.name(item).span);
        symbol(name, definition, if definition.is_some() { Meaning::Function } else { Meaning::Builtin })
    }

    pub(crate) fn method_symbol(&self, owner: Type, name: &str) -> Symbol {
        symbol(name, None, Meaning::Method(owner, self.method_prefix(owner)))
    }

    pub(crate) fn type_symbol(&self, name: &str, ty: Type) -> Symbol {
        symbol(name, self.definition_span(ty), Meaning::Type(ty))
    }

    /// The alias, if the name is one, or else the module.
    pub(crate) fn qualifier_symbol(&self, name: &str, module: usize) -> Symbol {
        match self.names.alias(self.scope.module, name) {
            Some((alias, _)) => symbol(name, Some(alias.span), Meaning::Alias),
            None => symbol(name, Some(Span::new(FileId(module as u32), 0..0)), Meaning::Module),
        }
    }

    /// A field of a struct or a variant of an enum.
    pub(crate) fn member_symbol(&self, owner: Type, position: usize) -> Symbol {
        let (owner, item) = (self.types.body(owner), self.definition_of(owner).map(|item| self.names.item(item)));
        let definition = match item {
            Some(Item::Enum(tree)) => Some(tree.variants[position].0.span),
            Some(Item::Struct(tree)) => Some(tree.fields[position].name.span),
            _ => None,
        };
        match *self.types.kind(owner) {
            TypeKind::Enum(index) => {
                symbol(&self.types.enums[index].variants[position].name, definition, Meaning::Variant(owner, position))
            }
            TypeKind::Struct(index) => {
                symbol(&self.types.structs[index].fields[position].name, definition, Meaning::Field(owner, position))
            }
            _ => unreachable!("only structs and enums have members"),
        }
    }

    pub(crate) fn members(&self, owner: Type) -> Vec<Symbol> {
        let fields = self.types.as_struct(self.types.body(owner)).map(|definition| definition.fields.len());
        let count = fields.or(self.types.as_enum(owner).map(|definition| definition.variants.len()));
        (0..count.unwrap_or(0)).map(|position| self.member_symbol(owner, position)).collect()
    }
}

/// The meanings that stand, in the order of the source.
fn settled(mut notes: Vec<Note>) -> Vec<Reference> {
    let is_field = |reference: &Reference| matches!(reference.symbol.meaning, Meaning::Field(..));
    let place = |note: &Note| (note.reference.span, !is_field(&note.reference));
    // Of a unit that was checked again, the last check knows most.
    notes.reverse();
    notes.sort_by_key(|note| (place(note), note.unit));
    notes.dedup_by_key(|note| (place(note), note.unit));
    notes.sort_by_key(|note| (place(note), note.is_trial, note.reference.symbol.definition));
    notes.dedup_by(|note, kept| {
        let is_same = note.reference.symbol.definition == kept.reference.symbol.definition;
        place(note) == place(kept) && (is_same || note.is_trial)
    });
    // A type parameter is declared before its uses, and no other definition lies between.
    let mut latest = AHashMap::new();
    let finish = |Note { mut reference, .. }| {
        if let Symbol { name, definition, meaning: Meaning::TypeParameter } = &mut reference.symbol {
            latest.extend(definition.map(|span| (name.clone(), span)));
            *definition = latest.get(name).copied();
        }
        reference
    };
    notes.into_iter().map(finish).collect()
}

pub fn symbol(name: &str, definition: Option<Span>, meaning: Meaning) -> Symbol {
    Symbol { name: name.into(), definition, meaning }
}
