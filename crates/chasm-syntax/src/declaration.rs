//! A definition as it is quoted to a reader: in its author's words, without its body.

use crate::Span;
use crate::tree::{Expression, Item, Name, TypeName, TypeNameKind};

#[derive(Clone, Debug)]
pub struct Declaration {
    /// Such as `def` or `extern fn`.
    pub keyword: &'static str,
    pub name: Name,
    /// With their brackets, or nothing.
    pub type_parameters: String,
    pub members: Vec<Member>,
    pub result: Option<String>,
}

/// A parameter, field or variant.
#[derive(Clone, Debug)]
pub struct Member {
    pub name: Name,
    /// Such as `unit :: ref Unit`, `hp :: int = 3` or `Chasing(float)`.
    pub text: String,
    /// A variant's types.
    pub payload: Vec<String>,
}

impl Declaration {
    /// `None` for an import or a statement.
    pub fn of(item: &Item, source: &str) -> Option<Declaration> {
        let source = Source(source);
        let (keyword, name, type_parameters, members, result): (_, _, &[Name], _, _) = match item {
            Item::Function(function) => {
                let parameters = function.parameters.iter().map(|one| {
                    source.typed(&one.name, if one.reference.is_some() { "ref " } else { "" }, &one.ty, &one.default)
                });
                let keyword = if function.is_private { "defp" } else { "def" };
                (keyword, &function.name, &function.type_parameters, parameters.collect(), &function.result)
            }
            Item::Extern(external) => {
                let parameters = external.parameters.iter().map(|(name, ty)| source.typed(name, "", ty, &None));
                ("extern fn", &external.name, &[], parameters.collect(), &external.result)
            }
            Item::Struct(structure) => {
                let fields = structure.fields.iter().map(|one| source.typed(&one.name, "", &one.ty, &one.default));
                let keyword = if structure.is_class { "defclass" } else { "defstruct" };
                (keyword, &structure.name, &structure.type_parameters, fields.collect(), &None)
            }
            Item::Enum(enumeration) => {
                let variants = enumeration.variants.iter().map(|(name, payload)| source.variant(name, payload));
                ("enum", &enumeration.name, &enumeration.type_parameters, variants.collect(), &None)
            }
            Item::Import(_) | Item::Statement(_) => return None,
        };
        let names: Vec<&str> = type_parameters.iter().map(|name| name.text.as_str()).collect();
        let type_parameters = if names.is_empty() { String::new() } else { format!("[{}]", names.join(", ")) };
        let result = result.as_ref().map(|ty| source.ty(ty));
        Some(Declaration { keyword, name: name.clone(), type_parameters, members, result })
    }

    /// Such as `Stack[T]`.
    pub fn title(&self) -> String {
        [&self.name.text, self.type_parameters.as_str()].concat()
    }
}

struct Source<'a>(&'a str);

impl Source<'_> {
    fn typed(&self, name: &Name, prefix: &str, ty: &TypeName, default: &Option<Expression>) -> Member {
        let default = default.as_ref().map(|value| self.text(value.span));
        let default = default.map(|text| format!(" = {}", if text.contains('\n') { "..." } else { text }));
        let text = format!("{} :: {prefix}{}{}", name.text, self.ty(ty), default.unwrap_or_default());
        Member { name: name.clone(), text, payload: Vec::new() }
    }

    fn variant(&self, name: &Name, payload: &[TypeName]) -> Member {
        let payload: Vec<String> = payload.iter().map(|ty| self.ty(ty)).collect();
        let text =
            if payload.is_empty() { name.text.to_string() } else { format!("{}({})", name.text, payload.join(", ")) };
        Member { name: name.clone(), text, payload }
    }

    /// On one line.
    fn ty(&self, ty: &TypeName) -> String {
        let text = if let TypeNameKind::Error = ty.kind { "_" } else { self.text(ty.span) };
        let code = text.lines().flat_map(|line| line.split('#').next());
        code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    }

    fn text(&self, span: Span) -> &str {
        self.0.get(span.range()).unwrap_or_default()
    }
}
