//! What a file holds: imports, definitions and top-level statements.

use chumsky::prelude::*;

use super::statements::Code;
use super::{Expected, Grammar, Problem, Rule, line_breaks, list, quiet, separators, token};
use crate::token::Kind;
use crate::tree::{Enum, Extern, Field, Function, Item, Name, Statement, Struct, TypeName, TypeNameKind};

impl<'a> Grammar<'a> {
    pub(super) fn file(self) -> Rule<'a, Vec<Item>> {
        let code = self.code();
        let item = choice((
            self.function(&code).map(Item::Function),
            quiet(Kind::Import).ignore_then(self.string()).map(Item::Import),
            self.structure(&code).map(Item::Struct),
            self.enumeration().map(Item::Enum),
            self.external().map(Item::Extern),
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

    /// `name :: type`
    fn typed_name(self) -> Rule<'a, (Name, TypeName)> {
        self.name()
            .then_ignore(token(Kind::ColonColon).ignored().or(self.single_colon()))
            .then(self.type_name())
            .boxed()
    }

    /// Recovery for a parameter or field: keeps its name, so that the rest of the definition is still checked.
    fn name_without_type(self) -> Rule<'a, (Name, TypeName)> {
        let rest = self.skip_until(|kind| matches!(kind, Kind::Comma | Kind::Newline)).or_not();
        let missing = |name: &Name| TypeName { kind: TypeNameKind::Error, span: name.span };
        self.name().then_ignore(rest).map(move |name| (name.clone(), missing(&name))).boxed()
    }

    fn function(self, code: &Code<'a>) -> Rule<'a, Function> {
        let parameter = self.typed_name().then_ignore(token(Kind::Comma).or(token(Kind::CloseParen)).rewind());
        let parameter = parameter.recover_with(via_parser(self.name_without_type()));
        let parameters = token(Kind::OpenParen).ignore_then(list(parameter, Kind::CloseParen));
        let mistake = &("a function's result follows two colons", "write `def name() :: type do`");
        let arrow =
            quiet(Kind::Arrow).validate(move |(), extra, emitter| emitter.emit(Problem::known(extra.span(), mistake)));
        let result =
            choice((quiet(Kind::ColonColon), arrow, self.single_colon())).ignore_then(self.type_name()).or_not();
        let body = code.block.clone().delimited_by(token(Kind::Do), token(Kind::End));
        let whole = quiet(Kind::Def).ignore_then(self.name()).then(parameters).then(result).then(body);
        whole.map(|(((name, parameters), result), body)| Function { name, parameters, result, body }).boxed()
    }

    fn structure(self, code: &Code<'a>) -> Rule<'a, Struct> {
        let default = quiet(Kind::Assign).ignore_then(code.expression.clone()).or_not();
        let broken = self.name_without_type().map(|field| (field, None));
        let field = self
            .typed_name()
            .then(default)
            .recover_with(via_parser(broken))
            .map(|((name, ty), default)| Field { name, ty, default });
        let fields = field.padded_by(separators()).repeated().collect().delimited_by(token(Kind::Do), token(Kind::End));
        quiet(Kind::Defstruct)
            .ignore_then(self.name())
            .then(fields)
            .map(|(name, fields)| Struct { name, fields })
            .boxed()
    }

    fn enumeration(self) -> Rule<'a, Enum> {
        let payload = quiet(Kind::OpenParen).ignore_then(list(self.type_name(), Kind::CloseParen));
        let variant = self.name().then(payload.or_not().map(Option::unwrap_or_default));
        let variants = variant.padded_by(separators()).repeated().at_least(1).collect();
        let variants = variants.delimited_by(token(Kind::OpenBrace), token(Kind::CloseBrace));
        quiet(Kind::Enum)
            .ignore_then(self.name())
            .then(variants)
            .map(|(name, variants)| Enum { name, variants })
            .boxed()
    }

    fn external(self) -> Rule<'a, Extern> {
        let keywords = quiet(Kind::Extern).then(self.name().filter(|name| name.text == "fn").labelled(Expected::FN));
        let colon = token(Kind::Colon).ignored().or(quiet(Kind::ColonColon));
        let parameter = self.name().then_ignore(colon).then(self.type_name());
        let parameters = token(Kind::OpenParen).ignore_then(list(parameter, Kind::CloseParen));
        let result = quiet(Kind::Arrow).or(quiet(Kind::ColonColon)).ignore_then(self.type_name()).or_not();
        let alias = quiet(Kind::Assign).ignore_then(self.string()).or_not();
        let whole = keywords.ignore_then(self.name()).then(parameters).then(result).then(alias);
        whole.map(|(((name, parameters), result), alias)| Extern { name, parameters, result, alias }).boxed()
    }
}
