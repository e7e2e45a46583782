//! What follows a dot or stands in square brackets: fields, elements and entries.

use chasm_syntax::tree::{self, Item, Name, TypeName, TypeNameKind};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Role, Type, TypeKind};

use crate::Checker;
use crate::arguments::{Argument, Site};
use crate::inference::Part;
use crate::spelling::listed;
use crate::statements::Want;
use crate::type_names::Named;
use crate::typed::{Expression, Kind};

impl<'a> Checker<'a> {
    /// The enum that an expression names, unless a variable hides it.
    pub(crate) fn named_enum(&self, expression: &tree::Expression) -> Option<TypeName> {
        let written = self.as_type_name(expression)?;
        let TypeNameKind::Named(path) = &written.kind else { return None };
        let is_enum = match self.find_path(path)? {
            Named::Defined(item) => matches!(self.names.item(item), Item::Enum(_)),
            // A type parameter may turn out to be one.
            Named::Type(ty) => self.types.as_enum(ty).is_some() || ty == Type::UNKNOWN,
            Named::Coded(_) => false,
        };
        is_enum.then_some(written)
    }

    pub(crate) fn field(
        &mut self,
        whole: &'a tree::Expression,
        owner: &'a tree::Expression,
        name: &'a Name,
        want: Want,
    ) -> Expression {
        let span = whole.span;
        if let Some(written) = self.named_enum(owner) {
            return self.variant(&written, name, Site::new(name.clone(), Vec::new(), want, span));
        }
        if let Some(qualifier) = self.named_module(owner, &name.text) {
            self.note_module(owner, qualifier.module);
            if name.text.starts_with('@') {
                return self.qualified_attribute(qualifier, name);
            }
            return self.function_value(whole, want).unwrap_or_else(|| self.unknown_in_module(qualifier, name));
        }
        let owner = self.infer(owner);
        if self.find_field(owner.ty, &name.text).is_some() {
            return self.read_field(owner, name, span);
        }
        if self.is_vague(owner.ty) {
            return Expression::error(span);
        }
        let own = if name.text == "len" { self.functions_of_type(owner.ty, "len") } else { Default::default() };
        if self.is_property(owner.ty, &name.text) || !own.is_empty() {
            let site = Site { has_receiver: true, ..Site::new(name.clone(), vec![owner.into()], want, span) };
            return if own.is_empty() { self.method(name, site) } else { self.call_function(&own, site) };
        }
        let is_method = self.method_names(owner.ty).contains(&name.text.as_str())
            || !self.names.functions(self.scope.module, &name.text).is_empty();
        let error = self.unknown_member(owner.ty, name);
        let error = error.maybe_help(is_method.then(|| format!("to call it, write `.{}(...)`", name.text)));
        self.fail_unknown(&name.text, self.explain_value(error, &owner))
    }

    pub(crate) fn read_field(&mut self, owner: Expression, name: &'a Name, span: Span) -> Expression {
        let Some((position, offset, ty)) = self.find_field(owner.ty, &name.text) else {
            return Expression::error(span);
        };
        self.note(name.span, |this| this.member_symbol(owner.ty, position));
        Expression::new(Kind::Field(Box::new(self.fields_of(owner)), offset), ty, span)
    }

    /// What an instance holds, or else the value itself.
    pub(crate) fn fields_of(&self, owner: Expression) -> Expression {
        match self.types.as_instance(owner.ty) {
            Some(held) => owner.wrap(Kind::Instance, held),
            None => owner,
        }
    }

    /// For a field that a type lacks, or a variant.
    pub(crate) fn unknown_member(&self, ty: Type, name: &Name) -> Diagnostic {
        let (noun, known): (&str, Vec<&str>) = match *self.types.kind(self.types.body(ty)) {
            TypeKind::Struct(index) => {
                ("field", self.types.structs[index].fields.iter().map(|field| &*field.name).collect())
            }
            TypeKind::Enum(index) => {
                ("variant", self.types.enums[index].variants.iter().map(|variant| &*variant.name).collect())
            }
            _ => ("field", self.method_names(ty).into_iter().filter(|name| self.is_property(ty, name)).collect()),
        };
        let title = format!("`{}` has no {noun} `{}`", self.types.name(ty), name.text);
        let error = Diagnostic::new(Code::UnknownField, title, name.span, format!("unknown {noun}"));
        let all = (!known.is_empty()).then(|| format!("it has {}", listed(known.iter().copied())).into());
        let error = error.maybe_help(self.suggest(&name.text, known.iter().copied()).or(all));
        self.definition_span(ty).into_iter().fold(error, |error, span| error.label(span, "defined here"))
    }

    pub(crate) fn index(&mut self, owner: &'a tree::Expression, index: &'a tree::Expression, span: Span) -> Expression {
        let owner = self.infer(owner);
        match self.types.kind(owner.ty) {
            TypeKind::Array(_) | TypeKind::Map(..) => self.element(owner, index.into(), span),
            TypeKind::String if let Some(byte) = self.builtin_for(Role::TextByte) => {
                let index = self.check(index, Type::INT);
                self.check_index(&index);
                self.call_chosen(byte, vec![owner, index], span)
            }
            _ => {
                self.infer(index);
                if self.is_vague(owner.ty) {
                    return Expression::error(span);
                }
                let name = self.types.name(owner.ty);
                let error = Diagnostic::new(
                    Code::TypeMismatch,
                    format!("cannot index `{name}`"),
                    owner.span,
                    format!("this is `{name}`"),
                );
                self.fail(self.explain_value(error.help("only arrays, maps and strings take `[...]`"), &owner))
            }
        }
    }

    /// `container[index]`, for an array or a map.
    pub(crate) fn element(&mut self, container: Expression, index: Argument<'a>, span: Span) -> Expression {
        match *self.types.kind(container.ty) {
            TypeKind::Map(key, value) => {
                let (key, zero) =
                    (self.fit(index, self.expected_inside(&container, Part::Key, key)), self.zero(value, span));
                Expression::new(Kind::Entry(Box::new([container, key, zero])), value, span)
            }
            TypeKind::Array(element) => {
                let index = self.fit(index, Type::INT.into());
                self.check_index(&index);
                Expression::new(Kind::Element(Box::new([container, index])), element, span)
            }
            _ => Expression::error(span),
        }
    }
}
