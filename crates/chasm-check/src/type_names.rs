//! Types as a program writes them.

use chasm_syntax::tree::{self, ExpressionKind, TypeName, TypeNameKind, TypePath};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{AtomSet, Type, TypeKind};

use crate::Checker;
use crate::conversions::Expected;
use crate::generics::type_parameters;
use crate::names::ItemId;
use crate::spelling::counted;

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

/// What the name of a type means.
#[derive(Clone, Copy)]
pub enum Named {
    Type(Type),
    /// An int for which atoms can stand.
    Coded(&'static AtomSet),
    Defined(ItemId),
}

impl<'a> Checker<'a> {
    pub(crate) fn find_type(&self, name: &str) -> Option<Named> {
        let argument = self.scope.type_arguments.iter().find(|argument| argument.0 == name);
        (argument.map(|argument| Named::Type(argument.1)))
            .or_else(|| self.names.find_type(self.scope.module, name).map(Named::Defined))
            .or_else(|| self.built_in_type(name))
            .or_else(|| self.names.prelude_type(name).map(Named::Defined))
    }

    pub(crate) fn built_in_type(&self, name: &str) -> Option<Named> {
        let plain = BUILT_IN.into_iter().chain(self.types.declared_names()).find(|entry| entry.0 == name);
        plain
            .map(|entry| Named::Type(entry.1))
            .or_else(|| self.coded_types.iter().find(|set| set.noun == name).map(|set| Named::Coded(set)))
    }

    pub(crate) fn find_path(&self, path: &TypePath) -> Option<Named> {
        let Some(module) = &path.module else { return self.find_type(&path.name.text) };
        let mut qualifiers = self.names.qualifiers(self.scope.module, &module.text).into_iter();
        qualifiers.find_map(|qualifier| self.names.type_in(qualifier, &path.name.text)).map(Named::Defined)
    }

    pub(crate) fn type_names(&self) -> impl Iterator<Item = &str> {
        let own = self.scope.type_arguments.iter().map(|argument| argument.0);
        let built_in = BUILT_IN.into_iter().chain(self.types.declared_names()).map(|entry| entry.0);
        own.chain(self.names.type_names(self.scope.module))
            .chain(built_in)
            .chain(self.coded_types.iter().map(|set| set.noun))
    }

    /// An expression read as a type, unless it starts from a variable.
    pub(crate) fn as_type_name(&self, expression: &tree::Expression) -> Option<TypeName> {
        let mut start = expression;
        for _ in 0..3 {
            start = match &start.kind {
                ExpressionKind::Type(_) => return expression.as_type(),
                ExpressionKind::Variable(name) if self.scope.find(name).is_none() => return expression.as_type(),
                ExpressionKind::Field(owner, _) => owner,
                ExpressionKind::Index(parts) => &parts[0],
                _ => break,
            };
        }
        None
    }

    /// The generic definition that a type names without giving its arguments, which are then to be inferred.
    pub(crate) fn bare_generic(&mut self, written: &TypeName) -> Option<ItemId> {
        let TypeNameKind::Named(path) = &written.kind else { return None };
        let Named::Defined(item) = self.find_path(path)? else { return None };
        (path.arguments.is_empty() && !type_parameters(self.names.item(item)).is_empty()).then_some(())?;
        self.note_type(path, Named::Defined(item));
        Some(item)
    }

    fn named_type(&mut self, path: &TypePath, span: Span) -> Type {
        let (name, arguments) =
            (path.name.text.as_str(), Vec::from_iter(path.arguments.iter().map(|one| self.value_type(one))));
        let Some(named) = self.find_path(path) else {
            if self.is_cursor(name) {
                self.at_type_cursor(path);
            }
            let error =
                Diagnostic::new(Code::UnknownType, format!("unknown type `{name}`"), path.name.span, "not defined");
            let known = self.type_names().chain(tree::Lifetime::ALL.map(tree::Lifetime::name));
            let help =
                self.suggest_module(name).or_else(|| self.suggest_import(name)).or_else(|| self.suggest(name, known));
            let declare = || format!("declare a type parameter after the name: `def f[{name}](...)`").into();
            let help = help.or_else(|| (name.len() == 1).then(declare));
            return self.fail_unknown(name, error.maybe_help(help)).ty;
        };
        self.note_type(path, named);
        let wanted = if let Named::Defined(item) = named { type_parameters(self.names.item(item)) } else { &[] };
        if wanted.len() != arguments.len() {
            let title = format!("`{name}` takes {}", counted(wanted.len(), "type argument"));
            let error = Diagnostic::new(Code::ArgumentCount, title, span, format!("this gives it {}", arguments.len()));
            let example = if wanted.is_empty() {
                name.into()
            } else {
                format!("{name}[{}]", vec!["int"; wanted.len()].join(", "))
            };
            return self.fail(error.help(format!("it is written like `{example}`"))).ty;
        }
        match named {
            Named::Type(ty) => ty,
            Named::Coded(_) => Type::INT,
            Named::Defined(item) => self.defined_type(item, arguments, span),
        }
    }

    pub(crate) fn result_type(&mut self, written: &TypeName) -> Type {
        let kind = match &written.kind {
            _ if self.is_damaged(written.span) => return Type::UNKNOWN,
            TypeNameKind::Error => return Type::UNKNOWN,
            TypeNameKind::Named(path) => return self.named_type(path, written.span),
            TypeNameKind::Optional(value) => {
                let value = self.value_type(value);
                return self.types.optional(value);
            }
            TypeNameKind::Array(element) => TypeKind::Array(self.value_type(element)),
            TypeNameKind::Map(key, value) => {
                let (key_type, value) = (self.value_type(key), self.value_type(value));
                self.check_key(key_type, key.span);
                TypeKind::Map(key_type, value)
            }
            TypeNameKind::Function(parameters, result) => TypeKind::Function(
                parameters.iter().map(|parameter| self.value_type(parameter)).collect(),
                result.as_ref().map_or(Type::VOID, |result| self.result_type(result)),
            ),
            TypeNameKind::Tuple(parts) => match &parts[..] {
                [] => return Type::VOID,
                [only] => return self.result_type(only),
                _ => TypeKind::Tuple(parts.iter().map(|part| self.value_type(part)).collect()),
            },
        };
        self.types.intern(kind)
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

    /// What a declaration with this type asks of its values.
    pub(crate) fn declared(&mut self, written: &TypeName, reason: &'static str) -> Expected {
        let ty = self.value_type(written);
        Expected { atoms: self.atoms_in(written), ..Expected::because(ty, written.span, reason) }
    }

    pub(crate) fn array_of(&mut self, element: Type) -> Type {
        self.types.intern(TypeKind::Array(element))
    }
}
