//! Filling in an [`Index`] while checking. Without one, each of these costs a comparison.

use chasm_syntax::tree::{self, Item, Name};
use chasm_syntax::{FileId, Span};
use chasm_types::{Type, TypeKind};

use crate::Checker;
use crate::calls::Site;
use crate::declarations::{Callable, Source};
use crate::index::{CURSOR, Cursor, Function, Index, Meaning, Place, Reference, Symbol};
use crate::statements::Want;
use crate::typed::{AttributeId, Expression, LocalId, Program};

impl<'a> Checker<'a> {
    /// Notes what the name at `span` means.
    pub(crate) fn note(&mut self, span: Span, symbol: impl FnOnce(&Self) -> Symbol) {
        self.note_reference(|this| Reference { span, symbol: symbol(this), leading_arguments: 0 });
    }

    pub(crate) fn note_call(&mut self, site: &Site, symbol: impl FnOnce(&Self) -> Symbol) {
        self.note_reference(|this| {
            let is_piped = site.arguments.first().is_some_and(|first| first.span < site.name.span);
            let leading_arguments = usize::from(site.receiver.is_some()) + usize::from(is_piped);
            Reference { span: site.name.span, symbol: symbol(this), leading_arguments }
        });
    }

    fn note_reference(&mut self, reference: impl FnOnce(&Self) -> Reference) {
        if let (Some(reference), Some(index)) = (self.index.is_some().then(|| reference(self)), &mut self.index) {
            index.references.push(reference);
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
    pub(crate) fn note_definitions(&mut self, items: &[(usize, &'a Item)]) {
        let mut functions = Vec::new();
        for unit in &self.globals.units {
            if let Source::Function(function) = unit.source {
                functions.push((&function.name, &function.parameters, unit.parameters.clone(), unit.result, false));
            }
        }
        for &(module, item) in items {
            let Item::Extern(external) = item else { continue };
            self.scope.module = module;
            let (parameters, result) = self.extern_types(external);
            functions.push((&external.name, &external.parameters, parameters, result, true));
        }
        for (name, written, types, result, is_extern) in functions {
            let parameters = written.iter().map(|parameter| parameter.0.text.clone()).zip(types).collect();
            self.note(name.span, |this| match is_extern && this.is_builtin(&name.text) {
                true => this.function_symbol(&name.text, None),
                false => symbol(&name.text, Some(name.span), Meaning::Function),
            });
            if let Some(index) = &mut self.index {
                index.functions.insert(name.span, Function { parameters, result, is_extern });
            }
        }
        for ty in self.types.all() {
            let Some(span) = self.definition_span(ty) else { continue };
            self.note(span, |this| this.type_symbol(&this.types.name(ty), ty));
            for member in self.members(ty) {
                self.note(member.definition.unwrap_or(span), |_| member);
            }
        }
        self.scope.module = 0;
        for id in (0..self.globals.attributes.len()).map(AttributeId::new) {
            let attribute = self.attribute_symbol(id);
            attribute.definition.into_iter().for_each(|span| self.note(span, |_| attribute.clone()));
        }
        let globals = self.global_symbols();
        self.index.iter_mut().for_each(|index| index.globals.clone_from(&globals));
    }

    fn global_symbols(&self) -> Vec<Symbol> {
        let functions = self.function_names().map(|name| self.function_symbol(name, self.find_callable(0, name)));
        let attributes = self.globals.attributes.iter().filter_map(|attribute| self.find_attribute(attribute.name));
        let types = self.type_names().filter_map(|name| Some(self.type_symbol(name, self.find_type(name)?)));
        let imported = self.modules.iter().flat_map(|module| module.imports).flatten();
        let mut globals: Vec<Symbol> = functions.chain(types).collect();
        globals.extend(attributes.map(|id| self.attribute_symbol(id)));
        globals.extend(imported.map(|&module| self.module_symbol(module)));
        globals.sort_by(|a, b| a.name.cmp(&b.name));
        globals.dedup_by(|a, b| a.is_same(b));
        globals
    }

    pub(crate) fn finish_index(mut self, program: Program) -> Index {
        let mut index = *self.index.take().unwrap_or_default();
        // Of a function that was checked again, the last check knows most.
        index.references.reverse();
        index.references.sort_by_key(|reference| reference.span);
        index.references.dedup_by_key(|reference| reference.span);
        let (builtins, overloads) = (self.builtins.to_vec(), self.overloads);
        Index { types: program.types, attributes: program.attributes, builtins, overloads, ..index }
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

    /// Without a callable, it is a builtin.
    pub(crate) fn function_symbol(&self, name: &str, callable: Option<Callable>) -> Symbol {
        let definition = callable.and_then(|callable| match callable {
            Callable::Extern(external) => Some(external.name.span),
            Callable::Function(id) => match self.globals.units[id.index()].source {
                Source::Function(function) => Some(function.name.span),
                _ => None,
            },
        });
        symbol(name, definition, if definition.is_some() { Meaning::Function } else { Meaning::Builtin })
    }

    pub(crate) fn method_symbol(&self, owner: Type, name: &str) -> Symbol {
        symbol(name, None, Meaning::Method(owner, self.method_prefix(owner)))
    }

    pub(crate) fn type_symbol(&self, name: &str, ty: Type) -> Symbol {
        symbol(name, self.definition_span(ty), Meaning::Type(ty))
    }

    pub(crate) fn module_symbol(&self, module: usize) -> Symbol {
        symbol(self.modules[module].name, Some(Span::new(FileId(module as u32), 0..0)), Meaning::Module)
    }

    /// A field of a struct or a variant of an enum.
    pub(crate) fn member_symbol(&self, owner: Type, position: usize) -> Symbol {
        match *self.types.kind(owner) {
            TypeKind::Enum(index) => {
                let definition = self.definitions.enums.get(&index).map(|tree| tree.variants[position].0.span);
                symbol(&self.types.enums[index].variants[position].name, definition, Meaning::Variant(owner, position))
            }
            TypeKind::Struct(index) => {
                let field = self.definitions.structs.get(&index).map(|source| &source.tree.fields[position]);
                let name = &self.types.structs[index].fields[position].name;
                symbol(name, field.map(|field| field.name.span), Meaning::Field(owner, position))
            }
            _ => unreachable!("only structs and enums have members"),
        }
    }

    fn members(&self, owner: Type) -> Vec<Symbol> {
        let fields = self.types.as_struct(owner).map(|definition| definition.fields.len());
        let count = fields.or(self.types.as_enum(owner).map(|definition| definition.variants.len()));
        (0..count.unwrap_or(0)).map(|position| self.member_symbol(owner, position)).collect()
    }

    pub(crate) fn is_cursor(&self, name: &str) -> bool {
        self.index.is_some() && name == CURSOR
    }

    pub(crate) fn note_cursor(&mut self, place: Place, symbols: Vec<Symbol>) {
        if let Some(index) = &mut self.index {
            index.cursor = Some(Cursor { place, symbols });
        }
    }

    /// The cursor where a value starts, or after `owner` and a dot.
    pub(crate) fn at_cursor(&mut self, owner: Option<&'a tree::Expression>, want: Want, span: Span) -> Expression {
        let (place, symbols) = match owner {
            None => {
                let visible = self.scope.visible_names().filter(|name| !["", "_"].contains(name));
                let mut locals: Vec<LocalId> = visible.filter_map(|name| self.scope.find(name)).collect();
                locals.sort_by(|a, b| b.cmp(a));
                locals.dedup();
                let wanted = if let Want::Type(expected) = want { Some(self.resolve(expected.ty)) } else { None };
                (Place::Value(wanted), locals.into_iter().map(|id| self.variable_symbol(id)).collect())
            }
            Some(owner) if let Some(ty) = self.named_enum(owner) => (Place::Variant, self.members(ty)),
            Some(owner) if let Some(module) = self.named_module(owner, CURSOR) => (Place::Module(module), Vec::new()),
            Some(owner) => {
                let ty = self.infer(owner).ty;
                let mut symbols = if self.types.as_struct(ty).is_some() { self.members(ty) } else { Vec::new() };
                symbols.extend(self.method_names(ty).into_iter().map(|name| self.method_symbol(ty, name)));
                (Place::Member(ty), symbols)
            }
        };
        self.note_cursor(place, symbols);
        Expression::error(span)
    }

    /// The cursor as the name of one of these fields.
    pub(crate) fn at_field_cursor(&mut self, owner: Type, given: &[(Name, tree::Expression)]) {
        let mut fields = self.members(owner);
        fields.retain(|field| given.iter().all(|(name, _)| name.text != field.name));
        self.note_cursor(Place::Field, fields);
    }

    pub(crate) fn at_pattern_cursor(&mut self, qualifier: Option<&Name>, subject: Type) {
        let ty = qualifier.and_then(|qualifier| self.find_type(&qualifier.text)).unwrap_or(subject);
        let variants = if self.types.as_enum(ty).is_some() { self.members(ty) } else { Vec::new() };
        self.note_cursor(if qualifier.is_some() { Place::Variant } else { Place::Pattern(subject) }, variants);
    }
}

fn symbol(name: &str, definition: Option<Span>, meaning: Meaning) -> Symbol {
    Symbol { name: name.into(), definition, meaning }
}
