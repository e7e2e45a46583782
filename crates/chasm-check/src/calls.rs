//! What a call's name means: a variable, a method, a field, a function or a builtin.

use chasm_syntax::tree::{self, Call, ExpressionKind, Name, TypeNameKind};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Type, TypeKind};

use crate::Checker;
use crate::arguments::{Argument, Site};
use crate::names::{Found, Qualifier};
use crate::statements::Want;
use crate::typed::Expression;

pub enum Callee {
    Functions(Found),
    Builtin,
}

impl<'a> Checker<'a> {
    pub(crate) fn call(
        &mut self,
        call: &'a Call,
        piped: Option<&'a tree::Expression>,
        want: Want,
        span: Span,
    ) -> Expression {
        if self.is_cursor(&call.name.text) {
            return self.at_cursor(call.receiver.as_ref(), want, span);
        }
        let arguments = piped.into_iter().chain(&call.arguments).map(Argument::from).collect();
        let mut site = Site::new(call.name.clone(), arguments, want, span);
        let Some(receiver) = &call.receiver else {
            return match self.function_variable(&call.name) {
                Some(function) => self.call_value(function, site),
                None => self.call_named(&call.name.text, site),
            };
        };
        if let Some(written) = self.named_enum(receiver) {
            return self.variant(&written, &call.name, site);
        }
        if let Some(qualifier) = self.named_module(receiver, &call.name.text) {
            self.note_module(receiver, qualifier.module);
            return self.call_qualified(qualifier, &call.name, site);
        }
        let receiver = self.infer(receiver);
        if self.is_vague(receiver.ty) {
            self.check_in_vain(site.arguments);
            return Expression::error(span);
        }
        site.arguments.insert(0, receiver.into());
        self.call_method(&call.name, Site { has_receiver: true, ..site })
    }

    /// `f[int](x)`, or a call of any value.
    pub(crate) fn apply(
        &mut self,
        callee: &'a tree::Expression,
        arguments: Vec<Argument<'a>>,
        want: Want,
        span: Span,
    ) -> Expression {
        if let Some(TypeNameKind::Named(path)) = self.as_type_name(callee).map(|written| written.kind)
            && let Some(named) = self.find_qualified(path.module.as_ref(), &path.name.text)
            && (matches!(named, Callee::Functions(_)) || self.wants_type(&path.name.text))
        {
            self.note_qualifier(&path);
            let atoms = path.arguments.iter().rev().find_map(|argument| self.atoms_in(argument));
            self.argument_atoms.extend(atoms.map(|atoms| (span, atoms)));
            let type_arguments = path.arguments.iter().map(|argument| self.value_type(argument)).collect();
            let site = Site { type_arguments, ..Site::new(path.name.clone(), arguments, want, span) };
            return match named {
                Callee::Functions(found) => self.call_function(&found, site),
                Callee::Builtin => self.call_callee(named, &path.name.text, site),
            };
        }
        if let ExpressionKind::Atom(name) = &callee.kind {
            let error = Diagnostic::new(Code::TypeMismatch, "an atom cannot be called", callee.span, "this is an atom");
            return self.fail(error.help(format!("a method follows a dot: `x.{name}(...)`")));
        }
        let text = if let ExpressionKind::Attribute(name) = &callee.kind { name.clone() } else { "fn".into() };
        let function = self.infer(callee);
        self.call_value(function, Site::new(Name { text, span: callee.span }, arguments, want, span))
    }

    /// A variable is called only if it holds a function, or if nothing else has its name.
    fn function_variable(&mut self, name: &Name) -> Option<Expression> {
        let ty = match self.scope.find(&name.text) {
            Some(id) => self.resolve(self.scope.locals[id.index()].ty),
            None => self.old_variable(&name.text, name.span)?.ty,
        };
        let is_function = self.types.as_function(self.types.as_optional(ty).unwrap_or(ty)).is_some();
        (is_function || (self.is_vague(ty) && self.find_callee(&name.text).is_none()))
            .then(|| self.read_variable(&name.text, name.span))
    }

    pub(crate) fn find_callee(&self, name: &str) -> Option<Callee> {
        let some = |found: Found| (!found.is_empty()).then_some(Callee::Functions(found));
        some(self.names.functions(self.scope.module, name))
            .or_else(|| self.is_builtin(name).then_some(Callee::Builtin))
            .or_else(|| some(self.names.prelude(name)))
    }

    pub(crate) fn find_qualified(&self, module: Option<&Name>, name: &str) -> Option<Callee> {
        let Some(module) = module else { return self.find_callee(name) };
        let qualifiers = self.names.qualifiers(self.scope.module, &module.text).into_iter();
        qualifiers.map(|one| self.offered(one, name)).find(|found| !found.is_empty()).map(Callee::Functions)
    }

    /// The functions that `qualifier.name` means. A sealed module keeps its `defp`s to itself.
    fn offered(&self, qualifier: Qualifier, name: &str) -> Found {
        let mut found = self.names.functions_in(qualifier, name);
        found.retain(|id| !(qualifier.is_sealed && self.names.is_private(*id)));
        found
    }

    /// The imported file that an expression names, unless a variable hides it.
    pub(crate) fn named_module(&self, expression: &tree::Expression, function: &str) -> Option<Qualifier> {
        let ExpressionKind::Variable(name) = &expression.kind else { return None };
        let candidates = self.scope.find(name).is_none().then(|| self.names.qualifiers(self.scope.module, name))?;
        let defines = |one: &&Qualifier| !self.names.functions_in(**one, function).is_empty();
        candidates.iter().find(defines).or(candidates.first()).copied()
    }

    fn call_qualified(&mut self, qualifier: Qualifier, name: &'a Name, site: Site<'a>) -> Expression {
        if name.text.starts_with('@') {
            let function = self.qualified_attribute(qualifier, name);
            return self.call_value(function, site);
        }
        let found = self.offered(qualifier, &name.text);
        if !found.is_empty() {
            return self.call_function(&found, site);
        }
        // An `extern fn` that has a builtin's name is that builtin.
        if self.is_builtin(&name.text) && self.modules[qualifier.module].declares_extern(&name.text) {
            return self.call_named(&name.text, site);
        }
        self.check_in_vain(site.arguments);
        self.unknown_in_module(qualifier, name)
    }

    fn call_method(&mut self, name: &'a Name, mut site: Site<'a>) -> Expression {
        let owner = site.receiver().map_or(Type::UNKNOWN, |receiver| receiver.ty);
        let is_array = matches!(self.types.kind(owner), TypeKind::Array(_));
        let prelude = if is_array { self.names.prelude(&name.text) } else { Found::new() };
        if self.has_method(owner, &name.text) && !self.method_yields(&name.text, &site.arguments[0]) {
            // The one that takes a function is written in Chasm, and the one that takes a field is built in.
            let is_function = |this: &mut Self, last: &mut Argument<'a>| match last.written() {
                _ if this.shape(last).is_function() => true,
                Some(tree::Expression { kind: ExpressionKind::Atom(_), .. }) => false,
                _ => this.settle(last, Want::Any) != Type::ATOM,
            };
            let takes_function = self.takes_first(&prelude, &site.arguments[0])
                && site.arguments[1..].last_mut().is_some_and(|last| is_function(self, last));
            if takes_function && name.text == "sort" {
                let error = Diagnostic::new(Code::ArgumentCount, "`sort` takes no function", name.span, "called here");
                return self.fail(error.help("write `sort_by`"));
            }
            if !(takes_function || name.text == "sort" && self.has_own_order(owner, name.span)) {
                return self.method(name, site);
            }
        }
        let holds_function = |ty| self.types.as_function(ty).is_some();
        if self.find_field(owner, &name.text).is_some_and(|field| holds_function(field.2)) {
            let receiver = self.evaluate(site.arguments.remove(0), Want::Any);
            let function = self.read_field(receiver, name, name.span);
            return self.call_value(function, Site { has_receiver: false, ..site });
        }
        // A type's own functions go wherever it goes, and yield only to one that takes the receiver.
        let visible = self.names.functions(self.scope.module, &name.text);
        let own = self.functions_of_type(owner, &name.text);
        if !own.is_empty()
            && !self.takes_first(&visible, &site.arguments[0])
            && self.takes_first(&own, &site.arguments[0])
        {
            return self.call_function(&own, site);
        }
        // `s.m()` is `str_m(s)`, for the program's and the standard library's `str_m` too.
        let prefixed = (owner == Type::STRING).then(|| format!("str_{}", name.text));
        let is_hidden =
            visible.iter().any(|&id| !self.names.is_standard(id)) || self.takes_first(&visible, &site.arguments[0]);
        let prefixed =
            prefixed.filter(|prefixed| !is_hidden && !self.names.functions(self.scope.module, prefixed).is_empty());
        if prefixed.is_none() && !is_array && visible.is_empty() && !self.is_builtin(&name.text) {
            return self.unknown_function(site);
        }
        self.call_named(prefixed.as_deref().unwrap_or(&name.text), site)
    }

    /// The public functions of a name in the module that defines a type, or for a built-in one in those that need no import.
    pub(crate) fn functions_of_type(&self, ty: Type, name: &str) -> Found {
        if matches!(self.types.kind(ty), TypeKind::Array(_) | TypeKind::Object(_)) {
            return self.names.prelude(name);
        }
        let module = self.definition_of(ty).map(|item| self.names.module(item));
        module.map(|module| self.offered(Qualifier { module, is_sealed: true }, name)).unwrap_or_default()
    }

    pub(crate) fn call_named(&mut self, name: &str, site: Site<'a>) -> Expression {
        match self.find_callee(name) {
            Some(callee) => self.call_callee(callee, name, site),
            None => self.unknown_function(site),
        }
    }

    pub(crate) fn call_callee(&mut self, callee: Callee, name: &str, mut site: Site<'a>) -> Expression {
        if let Callee::Functions(found) = callee
            && !(self.is_builtin(name) && self.yields_to_builtin(&found, &mut site))
        {
            self.check_choice(&found, &site.name);
            return self.call_function(&found, site);
        }
        self.note_builtin_call(&site, name);
        self.call_builtin(name, site)
    }

    /// A standard module's `clear(heap)` must not hide `clear(:black)`.
    fn yields_to_builtin(&mut self, found: &Found, site: &mut Site<'a>) -> bool {
        self.names.is_standard(found[0])
            && site.arguments.first_mut().is_none_or(|first| {
                self.settle(first, Want::Any);
                !self.takes_first(found, first)
            })
    }

    fn check_choice(&mut self, found: &Found, name: &Name) {
        let [here, there] = [self.scope.module, self.names.module(found[0])];
        let is_elsewhere = |&&other: &&crate::names::ItemId| !self.names.is_same_file(self.names.module(other), there);
        if self.names.is_same_file(here, there) || self.names.is_standard(found[0]) {
            return;
        }
        let definition = self.names.name(found[0]).span;
        if let Some(&other) = found.iter().find(is_elsewhere).filter(|_| self.names.is_private(found[0])) {
            let title = format!("two other files have a `defp {}`", name.text);
            let error = Diagnostic::new(Code::Ambiguous, title, name.span, "this could be either")
                .label(definition, "one is here")
                .label(self.names.name(other).span, "and one here");
            self.report(error.help(format!("say which: `{}.{}(...)`", self.modules[there].name, name.text)));
        } else if self.is_builtin(&name.text) && self.names.imports(there, here) && !self.names.imports(here, there) {
            let (title, file) =
                (format!("this replaces the builtin `{}` in another file", name.text), &self.modules[here]);
            let import = format!("import \"{}\" as {}", file.path.trim_end_matches(".chasm"), file.name);
            let warning = Diagnostic::new(Code::ReplacedBuiltin, title, definition, "defined here")
                .label(name.span, "so this calls it too");
            self.report(warning.help(format!("seal that file with `{import}`, or rename this")));
        }
    }
}
