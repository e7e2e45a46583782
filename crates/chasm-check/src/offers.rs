//! What could stand where a tool has put [`CURSOR`].

use chasm_syntax::Span;
use chasm_syntax::tree::{self, Item, Name, TypeName, TypePath};
use chasm_types::Type;

use crate::Checker;
use crate::arguments::Argument;
use crate::calls::Callee;
use crate::index::{CURSOR, Cursor, Meaning, Place, Symbol};
use crate::names::{ItemId, Qualifier, defined_name};
use crate::notes::symbol;
use crate::statements::Want;
use crate::type_names::Named;
use crate::typed::{AttributeId, Expression, LocalId};

impl<'a> Checker<'a> {
    pub(crate) fn list_globals(&mut self) {
        self.scope.module = self.modules.iter().rposition(|module| module.text.contains(CURSOR)).unwrap_or(0);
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
        let modules = self.names.module_names(self.scope.module);
        globals.extend(modules.into_iter().map(|(name, module)| self.qualifier_symbol(name, module)));
        globals.sort_by(|a, b| (&a.name, a.definition).cmp(&(&b.name, b.definition)));
        globals.dedup_by(|a, b| a.is_same(b));
        self.scope.module = 0;
        if let Some(index) = &mut self.index {
            index.globals = globals;
        }
    }

    pub(crate) fn is_cursor(&self, name: &str) -> bool {
        self.index.is_some() && name.trim_start_matches('@') == CURSOR
    }

    fn note_cursor(&mut self, place: Place, symbols: Vec<Symbol>) {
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
                let all = self.types.is_plain_enum(ty).then(|| symbol("all", None, Meaning::AllVariants(ty)));
                (Place::Variant, self.members(ty).into_iter().chain(all).collect())
            }
            Some(owner) if let Some(qualifier) = self.named_module(owner, CURSOR) => {
                (Place::Module, self.symbols_in(qualifier))
            }
            Some(owner) => {
                let receiver = self.infer(owner);
                let ty = receiver.ty;
                let mut symbols = if self.types.as_enum(ty).is_none() { self.members(ty) } else { Vec::new() };
                let methods = self.method_names(ty).into_iter().filter(|name| self.has_method(ty, name));
                symbols.extend(methods.map(|name| self.method_symbol(ty, name)));
                symbols.extend(self.functions_taking(ty, &receiver.into()));
                (Place::Member(ty), symbols)
            }
        };
        self.note_cursor(place, symbols);
        Expression::error(span)
    }

    /// What `qualifier.name` can reach.
    fn symbols_in(&mut self, qualifier: Qualifier) -> Vec<Symbol> {
        let mut symbols = Vec::new();
        for item in (0..self.names.items.len()).map(ItemId::new) {
            let is_offered = self.names.offers(qualifier, self.names.module(item))
                && !(qualifier.is_sealed && self.names.is_private(item));
            match defined_name(self.names.item(item)).filter(|_| is_offered) {
                Some((true, name)) => {
                    let ty = self.shown_type(Named::Defined(item));
                    symbols.push(self.type_symbol(&name.text, ty));
                }
                Some((false, name)) => symbols.push(self.function_symbol(&name.text, Some(item))),
                None => {}
            }
        }
        let attributes = (0..self.globals.attributes.len()).map(AttributeId::new).filter(|&id| {
            let attribute = self.globals.attribute(id);
            attribute.name.starts_with('@') && self.names.offers(qualifier, attribute.module)
        });
        symbols.sort_by_key(|symbol| symbol.meaning != Meaning::Function);
        symbols.into_iter().chain(attributes.map(|id| self.attribute_symbol(id))).collect()
    }

    /// The functions that `receiver.name()` can call: those in sight, then those that go wherever its type goes.
    fn functions_taking(&mut self, ty: Type, receiver: &Argument) -> Vec<Symbol> {
        let mut symbols = Vec::new();
        for item in (0..self.names.items.len()).map(ItemId::new) {
            let Some((false, name)) = defined_name(self.names.item(item)) else { continue };
            let own = self.functions_of_type(ty, &name.text);
            let is_found = own.contains(&item) || self.names.functions(self.scope.module, &name.text).contains(&item);
            let takes_it = |this: &mut Self| match this.names.item(item) {
                Item::Extern(external) => this.extern_types(item, external).0.first() == Some(&ty),
                _ => this.takes_first(&[item], receiver),
            };
            if is_found && !self.is_vague(ty) && self.quietly(takes_it) {
                symbols.push(self.function_symbol(&name.text, Some(item)));
            }
        }
        symbols
    }

    /// The cursor as the name of a type.
    pub(crate) fn at_type_cursor(&mut self, path: &TypePath) {
        let Some(module) = &path.module else {
            let parameters = self.scope.type_arguments.iter().map(|one| symbol(one.0, None, Meaning::TypeParameter));
            return self.note_cursor(Place::Type, parameters.collect());
        };
        let qualifiers = self.names.qualifiers(self.scope.module, &module.text).into_iter();
        let symbols = qualifiers.flat_map(|qualifier| self.symbols_in(qualifier));
        let types = symbols.filter(|symbol| matches!(symbol.meaning, Meaning::Type(_))).collect();
        self.note_cursor(Place::Module, types);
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
