//! Variables, attributes and functions that do not exist, and what may have been meant.

use chasm_syntax::tree::{self, ExpressionKind};
use chasm_syntax::{Code, Diagnostic, Help, Remedy, Span};

use crate::Checker;
use crate::arguments::Site;
use crate::names::Qualifier;
use crate::spelling::did_you_mean;
use crate::type_names::Named;
use crate::typed::Expression;

impl<'a> Checker<'a> {
    /// Reports an unknown name, once per function, unless code that could not be read may have defined it.
    pub(crate) fn fail_unknown(&mut self, name: &str, diagnostic: Diagnostic) -> Expression {
        let may_be_imported = self.lacks_module && (diagnostic.code != Code::UnknownVariable || name.starts_with('@'));
        let is_repeat = !self.scope.unknown_names.insert((diagnostic.code as u32, name.into()));
        if may_be_imported || is_repeat || self.doubtful_names.contains(name) {
            return Expression::error(diagnostic.span());
        }
        self.fail(diagnostic)
    }

    pub(crate) fn unknown_variable(&mut self, name: &str, span: Span) -> Expression {
        let mut error =
            Diagnostic::new(Code::UnknownVariable, format!("unknown variable `{name}`"), span, "not declared");
        let declares = |statement: &&tree::Statement| {
            matches!(&statement.kind, tree::StatementKind::Assign(assignment)
                if matches!(&assignment.target.kind, ExpressionKind::Variable(declared) if declared == name))
        };
        // A session keeps the variables of earlier lines among the attributes.
        let earlier = || self.globals.attributes.iter().find(|one| one.name == name).map(|one| one.settled.span);
        let outer =
            || self.globals.top_level.iter().map(|entry| entry.1).find(declares).map(|one| one.span).or_else(earlier);
        let attribute = format!("@{name}");
        let help = if !self.can_search() {
            None
        } else if self.find_attribute(&attribute).is_some() {
            Some(did_you_mean("the attribute ", &attribute))
        } else if let Some(ended) = self.scope.locals.iter().rfind(|local| local.name == name) {
            error = error.label(ended.span, "this one ended with its block");
            Some(format!("give `{name}` a value before that block").into())
        } else if let Some(outer) = outer().filter(|_| !self.scope.is_top_level) {
            error = error.label(outer, "a top-level variable, which functions and initialisers cannot see");
            Some(format!("make it an attribute, `{attribute}`, or pass it as an argument").into())
        } else if let Some(owner) = self.enum_with_variant(name) {
            Some(Help::new(format!("write `{owner}.{name}`"), Remedy::Replace(format!("{owner}.{name}"))))
        } else if self.find_callee(name).is_some() {
            Some(format!("`{name}` is a function; call it: `{name}(...)`").into())
        } else if self.is_struct(name) {
            Some(format!("`{name}` is a type; make one: `{name}{{}}`").into())
        } else if let Some(atom) = self.builtin_atom(name) {
            Some(did_you_mean("the atom ", &format!(":{atom}")))
        } else {
            let enums = self.types.enums.iter().map(|definition| definition.name.as_str());
            let candidates = self.scope.visible_names().chain(["true", "false"]).chain(enums);
            let attributes = self.globals.attributes.iter().map(|attribute| attribute.name);
            (self.suggest(name, candidates).or_else(|| self.suggest(&attribute, attributes)))
                .or_else(|| self.suggest_import(&attribute))
        };
        self.fail_unknown(name, error.maybe_help(help))
    }

    pub(crate) fn unknown_attribute(&mut self, name: &str, span: Span) -> Expression {
        let attributes = self.globals.attributes.iter().map(|attribute| attribute.name);
        let help = (self.scope.find(&name[1..]).map(|_| did_you_mean("the variable ", &name[1..])))
            .or_else(|| self.suggest_import(name))
            .or_else(|| self.suggest(name, attributes))
            .unwrap_or_else(|| format!("declare it at the top level, outside any block: `{name} = ...`").into());
        let error = Diagnostic::new(Code::UnknownVariable, format!("unknown attribute `{name}`"), span, "not declared");
        self.fail_unknown(name, error.help(help))
    }

    pub(crate) fn unknown_in_module(&mut self, qualifier: Qualifier, name: &tree::Name) -> Expression {
        let (module, text) = (self.modules[qualifier.module].name, &name.text);
        let error = match self.names.functions_in(qualifier, text).first() {
            Some(&item) if self.names.is_private(item) && qualifier.is_sealed => Diagnostic::new(
                Code::UnknownFunction,
                format!("`{text}` is private to `{module}`"),
                name.span,
                "used here",
            )
            .label(self.names.name(item).span, "it is a `defp`"),
            Some(_) => Diagnostic::new(Code::TypeMismatch, "expected a value", name.span, "this is a function")
                .help(format!("call it: `{text}(...)`")),
            None => {
                let code = if text.starts_with('@') { Code::UnknownVariable } else { Code::UnknownFunction };
                let own = self
                    .names
                    .function_names(qualifier.module)
                    .filter(|one| !self.names.functions_in(qualifier, one).is_empty());
                let help = self
                    .find_callee(text)
                    .map(|_| format!("`{text}` needs no prefix").into())
                    .or_else(|| self.suggest(text, own));
                Diagnostic::new(code, format!("`{module}` has no `{text}`"), name.span, "not defined there")
                    .maybe_help(help)
            }
        };
        self.fail_unknown(text, error)
    }

    pub(crate) fn suggest_module(&self, name: &str) -> Option<Help> {
        let qualified = format!("{}.{name}", self.names.sealed_away(self.scope.module, name)?);
        Some(Help::new(format!("write `{qualified}`"), Remedy::Replace(qualified)))
    }

    pub(crate) fn unknown_function(&mut self, mut site: Site<'a>) -> Expression {
        let receiver = site.has_receiver.then(|| self.evaluate(site.arguments.remove(0), crate::statements::Want::Any));
        self.check_in_vain(site.arguments);
        let name = site.name.text.as_str();
        let nearest = || {
            (self.suggest_module(name).or_else(|| self.suggest_import(name)))
                .or_else(|| self.suggest(name, self.function_names()))
        };
        let (title, help) = match &receiver {
            Some(receiver) => {
                let field = self
                    .types
                    .as_struct(self.types.body(receiver.ty))
                    .and_then(|one| one.fields.iter().find(|one| one.name == name));
                let may_be_nil = field
                    .and_then(|field| self.types.as_optional(field.ty))
                    .is_some_and(|ty| self.types.as_function(ty).is_some());
                let is_field = field.is_some() && !may_be_nil;
                let help = (is_field.then(|| format!("`{name}` is a field; leave out the parentheses").into()))
                    .or_else(|| may_be_nil.then(|| crate::mismatches::TEST_IT_FIRST.into()))
                    .or_else(|| self.suggest(name, self.method_names(receiver.ty).into_iter()))
                    .or_else(nearest);
                let owner = self.types.name(receiver.ty);
                (format!("`{owner}` has no method `{name}`, and there is no such function"), help)
            }
            None if let Some(id) = self.scope.find(name) => {
                let ty = self.types.name(self.scope.locals[id.index()].ty);
                (
                    format!("unknown function `{name}`"),
                    Some(format!("the variable `{name}` is `{ty}`, which cannot be called").into()),
                )
            }
            None if self.is_being_declared(name, site.name.span) => (
                format!("unknown function `{name}`"),
                Some(
                    format!("to call itself, a closure needs its type: `{name} :: fn(int) -> int = fn(n) -> ...`")
                        .into(),
                ),
            ),
            None if self.is_struct(name) => (
                format!("`{name}` is a type, not a function"),
                Some(format!("write `{name}{{ field: value }}`").into()),
            ),
            None => {
                let qualified = self.enum_with_variant(name).map(|owner| {
                    Help::new(format!("write `{owner}.{name}(...)`"), Remedy::Replace(format!("{owner}.{name}")))
                });
                (format!("unknown function `{name}`"), qualified.or_else(nearest))
            }
        };
        let error = Diagnostic::new(Code::UnknownFunction, title, site.name.span, "not defined").maybe_help(help);
        let error = receiver.iter().fold(error, |error, receiver| self.explain_value(error, receiver));
        self.fail_unknown(name, error)
    }

    /// Whether it stands a few lines after `name = fn(`.
    fn is_being_declared(&self, name: &str, span: Span) -> bool {
        let before = self.text(Span { start: 0, end: span.start, ..span });
        self.can_search()
            && before.lines().rev().take(20).any(|line| line.trim_start().starts_with(&format!("{name} = fn(")))
    }

    fn is_struct(&self, name: &str) -> bool {
        self.find_type(name).is_some_and(|named| match named {
            Named::Defined(item) => matches!(self.names.item(item), tree::Item::Struct(_)),
            Named::Type(ty) => self.types.as_struct(ty).is_some(),
            Named::Coded(_) => false,
        })
    }

    fn enum_with_variant(&self, name: &str) -> Option<&str> {
        let mut enums = self.types.enums.iter();
        enums
            .find(|owner| owner.variants.iter().any(|variant| variant.name == name))
            .map(|owner| owner.identity.name.as_str())
    }

    /// The colour or key that a constant like `RED` or `KEY_LEFT` would be elsewhere.
    fn builtin_atom(&self, name: &str) -> Option<String> {
        let atom = name.trim_start_matches("KEY_").to_lowercase();
        let mut parameters = self.builtins.iter().flat_map(|builtin| builtin.parameters());
        let is_member = |passed| matches!(passed, chasm_types::Passed::Code(set) if set.code(&atom).is_some());
        (name.len() > 2 && atom != name && parameters.any(|parameter| is_member(parameter.passed))).then_some(atom)
    }

    /// Help for a name that a standard module defines. The short names of its generic types' methods do not count.
    pub(crate) fn suggest_import(&self, name: &str) -> Option<Help> {
        let defines = |line: &str| {
            let after = |keyword| line.strip_prefix(keyword).and_then(|rest: &str| rest.strip_prefix(name));
            let is_maker = name.contains('_');
            after(if name.starts_with('@') { "" } else { "def " })
                .is_some_and(|rest| rest.starts_with([' ', '(']) || (is_maker && rest.starts_with('[')))
                || ["defstruct ", "defclass "].into_iter().filter_map(after).any(|rest| rest.starts_with([' ', '[']))
        };
        let mut mentioning = chasm_stdlib::MODULES.iter().filter(|module| self.can_search() && module.1.contains(name));
        let (module, _) = mentioning.find(|module| module.1.lines().any(defines))?;
        let text = format!("`{name}` is in the standard library: `import \"{module}\"`");
        Some(Help::new(text, Remedy::Import(module)))
    }
}
