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
    Attribute,
    Function,
    Builtin,
    Method,
    Field,
    Variant,
    Struct,
    Enum,
    /// A type that is neither a struct nor an enum.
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
        let signature = match symbol.meaning {
            Meaning::Variable(ty, life) => {
                lifetime = life;
                typed(name, &types.name(ty))
            }
            Meaning::Attribute(id) => {
                let attribute = &self.index.attributes[id.index()];
                lifetime = Some(attribute.lifetime);
                typed(name, &format!("{} {}", attribute.lifetime.name(), types.name(attribute.ty)))
            }
            Meaning::Function | Meaning::Builtin | Meaning::Method(..) => {
                let function = symbol.definition.and_then(|definition| self.index.functions.get(&definition));
                let keyword = function.map_or("", |function| if function.is_extern { "extern fn " } else { "def " });
                let forms = self.forms(symbol);
                let mut comments: Vec<&str> = forms.iter().map(|form| form.documentation.as_str()).collect();
                comments.dedup();
                documentation = comments.join("\n\n");
                forms.iter().map(|form| [keyword, &form.text].concat()).collect::<Vec<_>>().join("\n")
            }
            Meaning::Type(ty) => {
                documentation += &self.record(ty).map(|record| unindented(record.documentation)).unwrap_or_default();
                documentation.extend(keywords::about_type(name).filter(|_| symbol.definition.is_none()));
                self.type_definition(name, ty)
            }
            Meaning::Field(owner, position) => {
                documentation
                    .extend(self.record(owner).map(|record| unindented(record.fields[position].documentation)));
                typed(name, &self.value_type(symbol).map(|ty| types.name(ty)).unwrap_or_default())
            }
            Meaning::Variant(owner, _) => {
                self.forms(symbol).pop().map_or_else(|| format!("{}.{name}", types.name(owner)), |form| form.text)
            }
            Meaning::Module => format!("import \"{name}\""),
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
            (None, _) | (_, Meaning::Variable(..) | Meaning::Module) => String::new(),
            (Some(span), _) => {
                let lines = chasm_reference::comment_lines(self.text(span.file), span.start as usize);
                unindented(&lines.join("\n"))
            }
        }
    }

    fn kind(&self, symbol: &Symbol) -> Kind {
        match symbol.meaning {
            Meaning::Variable(..) => Kind::Variable,
            Meaning::Attribute(_) => Kind::Attribute,
            Meaning::Function => Kind::Function,
            Meaning::Builtin => Kind::Builtin,
            Meaning::Method(..) => Kind::Method,
            Meaning::Field(..) => Kind::Field,
            Meaning::Variant(..) => Kind::Variant,
            Meaning::Module => Kind::Module,
            Meaning::Type(ty) => match self.index.types.kind(ty) {
                TypeKind::Struct(_) => Kind::Struct,
                TypeKind::Enum(_) => Kind::Enum,
                _ => Kind::Type,
            },
        }
    }

    fn record(&self, ty: Type) -> Option<&'static Record> {
        self.index.types.records().find(|record| record.1 == ty).map(|record| record.0)
    }

    fn type_definition(&self, name: &str, ty: Type) -> String {
        let types = &self.index.types;
        if let Some(definition) = types.as_struct(ty) {
            let line = |field: &chasm_types::Field| format!("  {}\n", typed(&field.name, &types.name(field.ty)));
            return format!("defstruct {name} do\n{}end", definition.fields.iter().map(line).collect::<String>());
        }
        let Some(definition) = types.as_enum(ty) else { return types.name(ty) };
        let variants = definition.variants.iter().map(|variant| {
            let payload: Vec<String> = variant.payload.iter().map(|&part| types.name(part)).collect();
            if payload.is_empty() {
                variant.name.to_string()
            } else {
                format!("{}({})", variant.name, payload.join(", "))
            }
        });
        format!("enum {name} {{ {} }}", variants.collect::<Vec<_>>().join(", "))
    }
}

/// A comment, without the space that starts each of its lines.
pub(crate) fn unindented(comment: &str) -> String {
    comment.trim().replace("\n ", "\n")
}
