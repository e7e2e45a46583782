//! What a file holds: imports, definitions and top-level statements.

use chumsky::prelude::*;

use super::expressions::operator;
use super::statements::Code;
use super::{Expected, Grammar, Problem, Rule, line_breaks, list, quiet, separators, token};
use crate::token::Kind;
use crate::tree::{
    Enum, Extern, Field, Function, Import, Item, Name, Parameter, Statement, Struct, TypeName, TypeNameKind,
};

impl<'a> Grammar<'a> {
    pub(super) fn file(self) -> Rule<'a, Vec<Item>> {
        let code = self.code();
        let import = self.string().then(self.word("as").ignore_then(self.name()).or_not());
        let item = choice((
            self.function(&code).map(Item::Function),
            quiet(Kind::Import).ignore_then(import).map(|(path, alias)| Item::Import(Import { path, alias })),
            self.structure(&code).map(Item::Struct),
            self.enumeration(&code).map(Item::Enum),
            self.external(&code).map(Item::Extern),
            code.statement.map(Item::Statement),
        ));
        let rest_of_line = self.skip_until(|kind| kind == Kind::Newline);
        let skipped = rest_of_line.or(any().to_span()).map(|span| Item::Statement(Statement::error(span)));
        let item = any().rewind().ignore_then(item.recover_with(via_parser(skipped)));
        line_breaks().ignore_then(item.then_ignore(line_breaks()).repeated().collect()).boxed()
    }

    fn string(self) -> Rule<'a, Name> {
        let text = select! { Kind::String(index) => String::from_utf8_lossy(&self.strings[index]) };
        text.map_with(|text, extra| Name { text: text.into(), span: extra.span() }).labelled(Expected::STRING).boxed()
    }

    /// `name ::`
    fn declared_name(self) -> Rule<'a, Name> {
        self.name().then_ignore(token(Kind::ColonColon).ignored().or(self.single_colon())).boxed()
    }

    /// `[T, U]`, or nothing.
    fn type_parameters(self) -> Rule<'a, Vec<Name>> {
        let names = quiet(Kind::OpenBracket).ignore_then(list(self.name(), Kind::CloseBracket));
        names.or_not().map(Option::unwrap_or_default).boxed()
    }

    /// Recovery for a parameter or field: keeps its name, so that the rest of the definition is still checked.
    fn name_without_type(self) -> Rule<'a, (Name, TypeName)> {
        let rest = self.skip_until(|kind| matches!(kind, Kind::Comma | Kind::Newline)).or_not();
        let missing = |name: &Name| TypeName { kind: TypeNameKind::Error, span: name.span };
        self.name().then_ignore(rest).map(move |name| (name.clone(), missing(&name))).boxed()
    }

    fn function(self, code: &Code<'a>) -> Rule<'a, Function> {
        let starts_type = select! { Kind::Name | Kind::OpenBracket | Kind::Question | Kind::Otherwise => () };
        let parameter = (self.declared_name().then(self.word("ref").then_ignore(starts_type.rewind()).or_not()))
            .then(code.ty.clone())
            .then(quiet(Kind::Assign).ignore_then(code.expression.clone()).or_not())
            .then_ignore(token(Kind::Comma).or(token(Kind::CloseParen)).rewind())
            .map(|(((name, reference), ty), default)| Parameter { name, reference, ty, default });
        let broken = self.name_without_type().map(|(name, ty)| Parameter { name, reference: None, ty, default: None });
        let parameter = parameter.recover_with(via_parser(broken)).boxed();
        let parameters = token(Kind::OpenParen).ignore_then(list(parameter, Kind::CloseParen));
        let mistake = &("a function's result follows two colons", "write `def name() :: type do`");
        let arrow =
            quiet(Kind::Arrow).validate(move |(), extra, emitter| emitter.emit(Problem::known(extra.span(), mistake)));
        let result =
            choice((quiet(Kind::ColonColon), arrow, self.single_colon())).ignore_then(code.ty.clone()).or_not();
        let body = code.block.clone().delimited_by(token(Kind::Do), token(Kind::End));
        let is_private = quiet(Kind::Def).map_with(move |(), extra| self.name_at(extra.span()).text == "defp");
        let sign = select! { kind if kind == Kind::Tilde || (operator(kind).is_some() && !kind.is_assignment()) => () };
        let name = self.name().or(sign.map_with(move |(), extra| self.name_at(extra.span())));
        let whole = group((is_private, name, self.type_parameters(), parameters, result, body));
        whole
            .map(|(is_private, name, type_parameters, parameters, result, body)| Function {
                name,
                is_private,
                type_parameters,
                parameters,
                result,
                body,
            })
            .boxed()
    }

    fn structure(self, code: &Code<'a>) -> Rule<'a, Struct> {
        let default = quiet(Kind::Assign).ignore_then(code.expression.clone()).or_not();
        let broken = self.name_without_type().map(|field| (field, None));
        let field = self
            .declared_name()
            .then(code.ty.clone())
            .then(default)
            .recover_with(via_parser(broken))
            .map(|((name, ty), default)| Field { name, ty, default });
        let fields = field.padded_by(separators()).repeated().collect().delimited_by(token(Kind::Do), token(Kind::End));
        group((
            select! { Kind::Defstruct => false, Kind::Defclass => true },
            self.name(),
            self.type_parameters(),
            fields,
        ))
        .map(|(is_class, name, type_parameters, fields)| Struct { name, is_class, type_parameters, fields })
        .boxed()
    }

    fn enumeration(self, code: &Code<'a>) -> Rule<'a, Enum> {
        let payload = quiet(Kind::OpenParen).ignore_then(list(code.ty.clone(), Kind::CloseParen));
        let variant = self.name().then(payload.or_not().map(Option::unwrap_or_default));
        let variants = variant.padded_by(separators()).repeated().at_least(1).collect();
        let variants = variants.delimited_by(token(Kind::OpenBrace), token(Kind::CloseBrace));
        quiet(Kind::Enum)
            .ignore_then(group((self.name(), self.type_parameters(), variants)))
            .map(|(name, type_parameters, variants)| Enum { name, type_parameters, variants })
            .boxed()
    }

    fn external(self, code: &Code<'a>) -> Rule<'a, Extern> {
        let keywords = quiet(Kind::Extern).then(self.word("fn").labelled(Expected::FN));
        let colon = token(Kind::Colon).ignored().or(quiet(Kind::ColonColon));
        let parameter = self.name().then_ignore(colon).then(code.ty.clone());
        let parameters = token(Kind::OpenParen).ignore_then(list(parameter, Kind::CloseParen));
        let result = quiet(Kind::Arrow).or(quiet(Kind::ColonColon)).ignore_then(code.ty.clone()).or_not();
        let alias = quiet(Kind::Assign).ignore_then(self.string()).or_not();
        let whole = keywords.ignore_then(self.name()).then(parameters).then(result).then(alias);
        whole.map(|(((name, parameters), result), alias)| Extern { name, parameters, result, alias }).boxed()
    }
}
