//! Filling in an [`Index`] while checking. Without one, each of these costs a comparison.

use chasm_syntax::tree::{self, Item, Name, TypeName, TypePath};
use chasm_syntax::{FileId, Span};
use chasm_types::{Type, TypeKind};

use crate::Checker;
use crate::arguments::Site;
use crate::calls::Callee;
use crate::generics::type_parameters;
use crate::index::{CURSOR, Cursor, Function, Index, Meaning, Place, Reference, Symbol};
use crate::names::ItemId;
use crate::statements::Want;
use crate::type_names::Named;
use crate::typed::{AttributeId, Expression, LocalId, Program};

impl<'a> Checker<'a> {
    /// Notes what the name at `span` means.
    pub(crate) fn note(&mut self, span: Span, symbol: impl FnOnce(&Self) -> Symbol) {
        self.note_reference(|this| Reference { span, symbol: symbol(this), leading_arguments: 0 });
    }

    pub(crate) fn note_type(&mut self, path: &TypePath, named: Named) {
        if self.index.is_some() {
            let ty = self.shown_type(named);
            let symbol = match named {
                Named::Type(_) if self.scope.type_arguments.iter().any(|one| one.0 == path.name.text) => return,
                _ => self.type_symbol(&path.name.text, ty),
            };
            self.note(path.name.span, |_| symbol);
        }
    }

    /// A generic has unknown arguments.
    fn shown_type(&mut self, named: Named) -> Type {
        match named {
            Named::Type(ty) => ty,
            Named::Coded(_) => Type::INT,
            Named::Defined(item) => {
                let arguments = vec![Type::UNKNOWN; type_parameters(self.names.item(item)).len()];
                self.defined_type(item, arguments, self.names.name(item).span)
            }
        }
    }

    pub(crate) fn note_call(&mut self, site: &Site, symbol: impl FnOnce(&Self) -> Symbol) {
        // An operator is no name.
        if !site.name.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            return;
        }
        self.note_reference(|this| {
            let leading_arguments =
                site.arguments.iter().take_while(|one| one.span.end <= site.name.span.start).count();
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
    pub(crate) fn note_definitions(&mut self) {
        for item in (0..self.names.items.len()).map(ItemId::new) {
            let (name, names, (types, result)): (_, Vec<&Name>, (Vec<Type>, _)) = match self.names.item(item) {
                Item::Function(function) => {
                    let unit = &self.globals.units[self.template(item).index()];
                    let types = unit.parameters.iter().map(|parameter| parameter.ty).collect();
                    (&function.name, function.parameters.iter().map(|one| &one.name).collect(), (types, unit.result.ty))
                }
                Item::Extern(external) => (
                    &external.name,
                    external.parameters.iter().map(|one| &one.0).collect(),
                    self.extern_types(item, external),
                ),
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
            let is_extern = matches!(self.names.item(item), Item::Extern(_));
            let parameters = names.iter().map(|name| name.text.clone()).zip(types).collect();
            self.note(name.span, |this| {
                this.function_symbol(&name.text, Some(item).filter(|_| !(is_extern && this.is_builtin(&name.text))))
            });
            if let Some(index) = &mut self.index {
                index.functions.insert(name.span, Function { parameters, result, is_extern });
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

    fn global_symbols(&mut self) -> Vec<Symbol> {
        let types: Vec<(String, Named)> =
            self.type_names().filter_map(|name| Some((name.into(), self.find_type(name)?))).collect();
        let mut globals = Vec::new();
        for (name, named) in types {
            let ty = self.shown_type(named);
            globals.push(self.type_symbol(&name, ty));
        }
        for name in self.function_names() {
            match self.find_callee(name) {
                Some(Callee::Functions(found)) => {
                    globals.extend(found.into_iter().map(|item| self.function_symbol(name, Some(item))))
                }
                _ => globals.push(self.function_symbol(name, None)),
            }
        }
        let attributes = self.globals.attributes.iter().filter_map(|attribute| self.find_attribute(attribute.name));
        globals.extend(attributes.map(|id| self.attribute_symbol(id)));
        globals.extend(
            self.names
                .module_names(0)
                .into_iter()
                .map(|(name, module)| Symbol { name: name.into(), ..self.module_symbol(module) }),
        );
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

    pub(crate) fn module_symbol(&self, module: usize) -> Symbol {
        symbol(self.modules[module].name, Some(Span::new(FileId(module as u32), 0..0)), Meaning::Module)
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

    fn members(&self, owner: Type) -> Vec<Symbol> {
        let fields = self.types.as_struct(self.types.body(owner)).map(|definition| definition.fields.len());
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
            Some(owner) if let Some(ty) = self.named_enum(owner).and_then(|one| self.written_type(&one)) => {
                (Place::Variant, self.members(ty))
            }
            Some(owner) if let Some(qualifier) = self.named_module(owner, CURSOR) => {
                (Place::Module(qualifier.module), Vec::new())
            }
            Some(owner) => {
                let ty = self.infer(owner).ty;
                let mut symbols = if self.types.as_enum(ty).is_none() { self.members(ty) } else { Vec::new() };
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

    fn written_type(&mut self, written: &TypeName) -> Option<Type> {
        let tree::TypeNameKind::Named(path) = &written.kind else { return None };
        self.find_path(path).map(|named| self.shown_type(named))
    }

    pub(crate) fn at_pattern_cursor(&mut self, qualifier: Option<&TypeName>, subject: Type) {
        let ty = qualifier.and_then(|qualifier| self.written_type(qualifier)).unwrap_or(subject);
        let variants = if self.types.as_enum(ty).is_some() { self.members(ty) } else { Vec::new() };
        self.note_cursor(if qualifier.is_some() { Place::Variant } else { Place::Pattern(subject) }, variants);
    }
}

fn symbol(name: &str, definition: Option<Span>, meaning: Meaning) -> Symbol {
    Symbol { name: name.into(), definition, meaning }
}
