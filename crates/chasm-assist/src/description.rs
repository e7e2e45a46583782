//! What there is to say about a name.

use chasm_check::index::{Meaning, Symbol};
use chasm_syntax::tree::Lifetime;
use chasm_types::{Record, Type, TypeKind};

use crate::forms::typed;
use crate::{Analysis, keywords};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    pub kind: Kind,
    /// As Chasm would declare it. A struct takes several lines, and a builtin one for each of its forms.
    pub signature: String,
    /// Its comment, or nothing.
    pub documentation: String,
    /// Of an attribute, or of a variable's value.
    pub lifetime: Option<Lifetime>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Variable,
    /// A parameter, where a call names it.
    Argument,
    Attribute,
    Function,
    Builtin,
    Method,
    Field,
    Variant,
    Struct,
    Class,
    Enum,
    /// A built-in type that has no fields, or a type parameter.
    Type,
    Module,
    Keyword,
    Atom,
    Color,
}

impl Analysis {
    pub fn describe(&self, symbol: &Symbol) -> Description {
        let (name, types, kind) = (symbol.name.as_str(), &self.index.types, self.kind(symbol));
        let (mut documentation, mut lifetime) = (self.comment(symbol), None);
        let written = |ty| self.member(symbol).map_or_else(|| typed(name, &types.name(ty)), |one| one.text.clone());
        let signature = match symbol.meaning {
            Meaning::Variable(ty, life) => {
                lifetime = life;
                written(ty)
            }
            Meaning::Argument(ty) => written(ty),
            Meaning::Attribute(id) => {
                let attribute = &self.index.attributes[id.index()];
                lifetime = Some(attribute.lifetime);
                typed(name, &format!("{} {}", attribute.lifetime.name(), types.name(attribute.ty)))
            }
            Meaning::Function | Meaning::Builtin | Meaning::Method(..) => {
                let keyword = self.declaration(symbol).map(|one| format!("{} ", one.keyword)).unwrap_or_default();
                let forms = self.forms(symbol);
                let mut comments: Vec<&str> = forms.iter().map(|form| form.documentation.as_str()).collect();
                comments.dedup();
                documentation = comments.join("\n\n");
                forms.iter().map(|form| keyword.clone() + &form.text).collect::<Vec<_>>().join("\n")
            }
            Meaning::Type(ty) => {
                documentation += &self.record(ty).map(|record| unindented(record.documentation)).unwrap_or_default();
                documentation.extend(keywords::about_type(name).filter(|_| symbol.definition.is_none()));
                self.type_definition(symbol, ty)
            }
            Meaning::TypeParameter => {
                documentation = "A type parameter: each use gives it a type.".into();
                name.into()
            }
            Meaning::Field(owner, position) => {
                documentation
                    .extend(self.record(owner).map(|record| unindented(record.fields[position].documentation)));
                written(self.value_type(symbol).unwrap_or(Type::UNKNOWN))
            }
            Meaning::Variant(owner, _) => {
                self.forms(symbol).pop().map_or_else(|| format!("{}.{name}", self.bare_name(owner)), |form| form.text)
            }
            Meaning::AllVariants(owner) => {
                documentation = "A new array of the variants, in order.".into();
                format!("{0}.all :: []{0}", types.name(owner))
            }
            Meaning::Module => format!("import \"{name}\""),
            Meaning::Alias => {
                let before = symbol.definition.map_or("", |span| &self.text(span.file)[..span.end as usize]);
                format!("import \"{}\" as {name}", before.rsplit('"').nth(1).unwrap_or_default())
            }
        };
        Description { kind, signature, documentation, lifetime }
    }

    /// The type of a variable, attribute, field or variant, or of a function's result.
    pub(crate) fn value_type(&self, symbol: &Symbol) -> Option<Type> {
        match symbol.meaning {
            Meaning::Variable(ty, _) | Meaning::Variant(ty, _) | Meaning::Type(ty) => Some(ty),
            Meaning::Attribute(id) => Some(self.index.attributes[id.index()].ty),
            Meaning::Field(owner, position) => Some(self.index.types.as_struct(owner)?.fields[position].ty),
            _ => self.result(symbol),
        }
    }

    pub(crate) fn comment(&self, symbol: &Symbol) -> String {
        match (symbol.definition, symbol.meaning) {
            (None, _) | (_, Meaning::Variable(..) | Meaning::Argument(_) | Meaning::Module | Meaning::Alias) => {
                String::new()
            }
            (Some(span), _) => {
                let lines = chasm_reference::comment_lines(self.text(span.file), span.start as usize);
                unindented(&lines.join("\n"))
            }
        }
    }

    fn kind(&self, symbol: &Symbol) -> Kind {
        match symbol.meaning {
            Meaning::Variable(..) => Kind::Variable,
            Meaning::Argument(_) => Kind::Argument,
            Meaning::Attribute(_) => Kind::Attribute,
            Meaning::Function => Kind::Function,
            Meaning::Builtin => Kind::Builtin,
            Meaning::Method(..) | Meaning::AllVariants(_) => Kind::Method,
            Meaning::Field(..) => Kind::Field,
            Meaning::Variant(..) => Kind::Variant,
            Meaning::Module | Meaning::Alias => Kind::Module,
            Meaning::TypeParameter => Kind::Type,
            Meaning::Type(ty) => match self.index.types.kind(ty) {
                TypeKind::Struct(_) => Kind::Struct,
                TypeKind::Instance(..) => Kind::Class,
                TypeKind::Enum(_) => Kind::Enum,
                _ => Kind::Type,
            },
        }
    }

    fn record(&self, ty: Type) -> Option<&'static Record> {
        self.index.types.records().find(|record| record.1 == ty).map(|record| record.0)
    }

    /// Without any type arguments.
    pub(crate) fn bare_name(&self, ty: Type) -> String {
        let types = &self.index.types;
        types.identity(ty).map_or_else(|| types.name(ty), |identity| identity.name.to_string())
    }

    fn type_definition(&self, symbol: &Symbol, ty: Type) -> String {
        let types = &self.index.types;
        let (keyword, title, members): (_, _, Vec<String>) = match (self.declaration(symbol), types.as_struct(ty)) {
            (Some(own), _) => {
                let shown = own.members.iter().filter(|one| !(self.is_standard(symbol) && one.text.starts_with('_')));
                (own.keyword, own.title(), shown.map(|member| member.text.clone()).collect())
            }
            (None, Some(record)) => {
                let fields = record.fields.iter().map(|field| typed(&field.name, &types.name(field.ty)));
                ("defstruct", symbol.name.to_string(), fields.collect())
            }
            (None, None) => return types.name(ty),
        };
        match keyword {
            "enum" => format!("enum {title} {{ {} }}", members.join(", ")),
            _ => [
                format!("{keyword} {title} do"),
                members.iter().flat_map(|one| ["\n  ", one]).collect(),
                "\nend".into(),
            ]
            .concat(),
        }
    }
}

/// A comment, without the space that starts each of its lines.
pub(crate) fn unindented(comment: &str) -> String {
    comment.trim().replace("\n ", "\n")
}
