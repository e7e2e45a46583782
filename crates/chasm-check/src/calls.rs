//! Calls: which function a name means, and whether the arguments fit.

use chasm_syntax::tree::{self, Call, ExpressionKind, Name};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{AtomSet, BuiltinId, Declared, Parameter, Passed, Role, Routine, Type, TypeKind};

use crate::declarations::{Callable, Source};
use crate::inference::{Expected, Origin};
use crate::spelling::{counted, listed};
use crate::statements::Want;
use crate::typed::{Expression, FunctionId, Kind};
use crate::{Checker, intrinsics};

/// A call on its way to being resolved.
pub struct Site<'a, 's> {
    pub name: &'a Name,
    /// In `x.f(a)`, the `x`, which has to be checked before anyone knows what `f` is.
    pub receiver: Option<Expression>,
    pub arguments: &'s [&'a tree::Expression],
    pub want: Want,
    pub span: Span,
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
        let arguments: Vec<&tree::Expression> = piped.into_iter().chain(&call.arguments).collect();
        let mut site = Site { name: &call.name, receiver: None, arguments: &arguments, want, span };
        let Some(receiver) = &call.receiver else { return self.call_named(self.scope.module, &call.name.text, site) };
        if let Some(ty) = self.named_enum(receiver) {
            return self.variant(ty, &call.name, &arguments, span);
        }
        if let Some(module) = self.named_module(receiver, &call.name.text) {
            self.note(receiver.span, |this| this.module_symbol(module));
            return self.call_named(module, &call.name.text, site);
        }
        let receiver = self.infer(receiver);
        if self.is_vague(receiver.ty) {
            self.check_in_vain(&arguments);
            return Expression::error(span);
        }
        if self.has_method(receiver.ty, &call.name.text) {
            return self.method(receiver, &call.name, &arguments, span);
        }
        // `s.m()` is `str_m(s)`, for the program's and the standard library's `str_m` too.
        let prefixed = (receiver.ty == Type::STRING).then(|| format!("str_{}", call.name.text));
        let is_defined = |name: &str| self.find_callable(self.scope.module, name).is_some();
        let prefixed = prefixed.filter(|prefixed| !is_defined(&call.name.text) && is_defined(prefixed));
        site.receiver = Some(receiver);
        self.call_named(self.scope.module, prefixed.as_deref().unwrap_or(&call.name.text), site)
    }

    /// The imported file that an expression names, unless a variable hides it.
    pub(crate) fn named_module(&self, expression: &tree::Expression, function: &str) -> Option<usize> {
        let ExpressionKind::Variable(name) = &expression.kind else { return None };
        let candidates = || (0..self.modules.len()).filter(|&module| self.modules[module].name == name);
        let defines = |&module: &usize| matches!(self.find_callable(module, function), Some(Callable::Function(id)) if self.globals.units[id.index()].module == module);
        self.scope.find(name).is_none().then(|| candidates().find(defines).or(candidates().next()))?
    }

    pub(crate) fn is_builtin(&self, name: &str) -> bool {
        self.overloads.contains_key(name) || intrinsics::NAMES.contains(&name)
    }

    fn call_named(&mut self, module: usize, name: &str, site: Site<'a, '_>) -> Expression {
        let callable = self.find_callable(module, name);
        if self.index.is_some() && (callable.is_some() || self.is_builtin(name)) {
            self.note_call(&site, |this| this.function_symbol(name, callable));
        }
        match callable {
            Some(Callable::Function(id)) => self.call_function(id, site),
            Some(Callable::Extern(external)) => self.call_extern(external, site),
            None if self.is_builtin(name) => self.call_builtin(name, site),
            None => self.unknown_function(site),
        }
    }

    /// Finds the errors inside the arguments of a call that has failed.
    pub(crate) fn check_in_vain(&mut self, arguments: &[&'a tree::Expression]) {
        arguments.iter().for_each(|argument| _ = self.check(argument, Type::UNKNOWN));
    }

    fn call_function(&mut self, id: FunctionId, site: Site<'a, '_>) -> Expression {
        let unit = &self.globals.units[id.index()];
        let (Source::Function(function), result) = (unit.source, unit.result) else {
            return Expression::error(site.span);
        };
        let parameters = unit.parameters.iter().zip(&function.parameters);
        let expected: Vec<Expected> = parameters
            .map(|(&ty, (name, written))| Expected::because(ty, name.span.to(written.span), "the parameter"))
            .collect();
        self.scope.uses.calls.push((id, site.span));
        let arguments = self.arguments(site.name, site.receiver, site.arguments, &expected, Some(function.name.span));
        Expression::new(arguments.map_or(Kind::Error, |arguments| Kind::Call(id, arguments)), result, site.span)
    }

    /// The arguments fitted to the parameters, or `None` if their number is wrong.
    pub(crate) fn arguments(
        &mut self,
        name: &Name,
        receiver: Option<Expression>,
        written: &[&'a tree::Expression],
        parameters: &[Expected],
        definition: Option<Span>,
    ) -> Option<Vec<Expression>> {
        let given = usize::from(receiver.is_some()) + written.len();
        if given != parameters.len() {
            self.check_in_vain(written);
            // A parameter that did not parse may have been two, or have had a default.
            if parameters.iter().any(|parameter| parameter.ty == Type::UNKNOWN) {
                return None;
            }
            let error = wrong_count(name, &counted(parameters.len(), "argument"), given);
            let types: Vec<String> = parameters.iter().map(|parameter| self.types.name(parameter.ty)).collect();
            let error = error.help(format!("it is called as `{}({})`", name.text, types.join(", ")));
            self.report(definition.into_iter().fold(error, |error, span| error.label(span, "defined here")));
            return None;
        }
        let mut arguments = Vec::with_capacity(given);
        arguments.extend(receiver.map(|receiver| self.coerce(receiver, parameters[0])));
        let rest = written.iter().zip(&parameters[arguments.len()..]);
        arguments.extend(rest.map(|(argument, &expected)| self.check(argument, expected)));
        Some(arguments)
    }

    pub(crate) fn call_builtin(&mut self, name: &str, site: Site<'a, '_>) -> Expression {
        if intrinsics::NAMES.contains(&name) {
            return self.call_intrinsic(name, site);
        }
        // Where the candidates agree, their parameters guide the arguments: an empty array, an `if` of roundings.
        let count = usize::from(site.receiver.is_some()) + site.arguments.len();
        let mut arguments: Vec<Expression> = site.receiver.into_iter().collect();
        for argument in site.arguments {
            let candidates = self.overloads[name].iter().map(|id| self.builtins[id.index()]);
            let mut is_template = false;
            let mut wanted = candidates.filter(|candidate| candidate.parameters().count() == count).map(|candidate| {
                let passed = candidate.parameters().nth(arguments.len()).map(|parameter| parameter.passed);
                match (passed, site.want) {
                    (Some(Passed::Value(ty)), _) => Some(self.types.declared(ty)),
                    (Some(Passed::Template), Want::Type(result)) => {
                        is_template = true;
                        Some(result.ty)
                    }
                    _ => None,
                }
            });
            let agreed = wanted.next().flatten().filter(|&first| wanted.all(|other| other == Some(first)));
            let value = self.expression(argument, agreed.map_or(Want::Any, |ty| Want::Type(ty.into())));
            // `best :: float = load_value("best", 0)` is to load a float.
            let widens = is_template && value.ty == Type::INT && agreed == Some(Type::FLOAT);
            arguments.push(if widens { self.coerce(value, Type::FLOAT) } else { self.single(value) });
        }
        self.call_overload(name, arguments, site.name.span, site.span)
    }

    /// Calls the first builtin of this name that takes the arguments without narrowing, or else with it.
    fn call_overload(&mut self, name: &str, arguments: Vec<Expression>, name_span: Span, span: Span) -> Expression {
        let parameters = |id: &BuiltinId| self.builtins[id.index()].parameters();
        let candidates = || self.overloads[name].iter().filter(|id| parameters(id).count() == arguments.len());
        let accepts = |id: &&BuiltinId| {
            parameters(id).zip(&arguments).all(|(parameter, argument)| self.takes(parameter, argument.ty))
        };
        let is_vague = arguments.iter().any(|argument| self.is_vague(argument.ty));
        let chosen = match candidates().count() {
            1 => candidates().next(),
            2.. if is_vague => return Expression::error(span),
            _ => candidates().find(accepts),
        };
        let Some(&id) = chosen else {
            let error = self.no_overload(name, &arguments, name_span, candidates().count() > 0);
            return self.fail(error);
        };
        if let Some(error) = self.doubtful_units(name, id, &arguments) {
            return self.fail(error);
        }
        self.call_chosen(id, arguments, span)
    }

    /// The builtin that the language itself uses for something.
    pub(crate) fn builtin_for(&self, role: Role) -> Option<BuiltinId> {
        self.builtins.iter().position(|signature| signature.role == Some(role)).map(BuiltinId::new)
    }

    pub(crate) fn call_chosen(&mut self, id: BuiltinId, arguments: Vec<Expression>, span: Span) -> Expression {
        let signature = self.builtins[id.index()];
        let template = signature.parameters().zip(&arguments).find(|pair| matches!(pair.0.passed, Passed::Template));
        let template = template.map(|pair| pair.1.ty).filter(|_| signature.result == Declared::Plain(Type::UNKNOWN));
        let arguments =
            signature.parameters().zip(arguments).map(|(parameter, argument)| self.pass(parameter, argument));
        let call = Kind::Builtin(id, arguments.collect());
        match template {
            Some(ty) => self.finish_loading(call, ty, span),
            None => Expression::new(call, self.types.declared(signature.result), span),
        }
    }

    /// Refuses rounded floats, which are accepted as ints elsewhere, where ints would mean something else.
    fn doubtful_units(&self, name: &str, id: BuiltinId, arguments: &[Expression]) -> Option<Diagnostic> {
        let signature = self.builtins[id.index()];
        let Some(Role::Units(of_ints, of_floats)) = signature.role else { return None };
        let pairs = signature.parameters().zip(arguments);
        let mut floats = pairs.filter(|pair| pair.1.ty == Type::FLOAT).map(|pair| pair.1).peekable();
        let span = floats.peek()?.span;
        floats.all(|float| self.origin(float) == Origin::Rounded).then(|| {
            let shown = self.as_method(name, arguments).unwrap_or(name);
            let title = format!("`{shown}` takes ints as {of_ints} and floats as {of_floats}");
            Diagnostic::new(Code::TypeMismatch, title, span, "a rounded float could mean either").help(format!(
                "for {of_ints} write `{shown}(to_int(...), ...)`, and for {of_floats} `{shown}(to_float(...), ...)`, around each rounded argument"
            ))
        })
    }

    /// A host object's functions are written as methods.
    fn as_method<'n>(&self, name: &'n str, arguments: &[Expression]) -> Option<&'n str> {
        let ty = arguments.first()?.ty;
        name.strip_prefix(self.types.as_object(ty)?.prefix).filter(|method| self.has_method(ty, method))
    }

    fn no_overload(&self, name: &str, arguments: &[Expression], span: Span, count_fits: bool) -> Diagnostic {
        let method = self.as_method(name, arguments);
        let (hidden, shown) = (usize::from(method.is_some()), method.unwrap_or(name));
        let arguments = &arguments[hidden..];
        let describe = |id: &BuiltinId| {
            let parameters = self.builtins[id.index()].parameters().map(|parameter| match parameter.passed {
                Passed::Value(_) | Passed::Changed(_) => format!("{} :: {}", parameter.name, parameter.ty()),
                _ => parameter.name.to_string(),
            });
            let parameters: Vec<String> = parameters.skip(hidden).collect();
            let receiver = self.builtins[id.index()].parameters().take(hidden).map(|first| format!("{}.", first.name));
            format!("`{}{shown}({})`", receiver.collect::<String>(), parameters.join(", "))
        };
        let overloads = &self.overloads[name];
        let error = if count_fits {
            let types: Vec<String> = arguments.iter().map(|argument| self.types.name(argument.ty)).collect();
            Diagnostic::new(
                Code::TypeMismatch,
                format!("`{shown}` does not take `({})`", types.join(", ")),
                span,
                "called here",
            )
        } else {
            let mut counts: Vec<usize> = overloads
                .iter()
                .map(|id| self.builtins[id.index()].parameters().count().saturating_sub(hidden))
                .collect();
            counts.sort_unstable();
            counts.dedup();
            let most = counted(counts.pop().unwrap_or_default(), "argument");
            let wanted = counts.iter().map(|count| format!("{count} or ")).collect::<String>() + &most;
            wrong_count(&Name { text: shown.into(), span }, &wanted, arguments.len())
        };
        let first = self.builtins[overloads[0].index()];
        let prints = first.result == Declared::Plain(Type::VOID)
            && first.parameters().map(|parameter| matches!(parameter.passed, Passed::Shown)).eq([true]);
        if prints && arguments.len() > 1 {
            return error.help(format!("put the values into one string: `{name}(\"#{{a}} #{{b}}\")`"));
        }
        error.help(format!("it is called as {}", overloads.iter().map(describe).collect::<Vec<_>>().join(" or ")))
    }

    fn pass(&mut self, parameter: &Parameter, argument: Expression) -> Expression {
        match parameter.passed {
            Passed::Layer | Passed::Name if !self.takes(parameter, argument.ty) && !self.is_vague(argument.ty) => {
                let error = self.mismatch(argument.ty, argument.span, Type::ATOM.into());
                self.fail(error.help(match parameter.passed {
                    Passed::Layer => "a layer is an atom such as `:terrain`, a string or an index",
                    _ => "a name is an atom or a string",
                }))
            }
            Passed::Any | Passed::Template => {
                let (ty, span) = (argument.ty, argument.span);
                let mut parts = vec![Expression::int(ty.0.into(), span), argument];
                if let Passed::Template = parameter.passed {
                    let fields = self.fields_with_defaults(ty);
                    let numbers = [fields.len() as i64].into_iter().chain(fields.iter().map(|field| field.0));
                    parts.extend(numbers.map(|number| Expression::int(number, span)));
                }
                self.tuple(parts, span)
            }
            // Lowering looks it up in the map.
            Passed::Layer => argument,
            Passed::Shown | Passed::Name if argument.ty == Type::STRING => argument,
            Passed::Shown | Passed::Name => argument.wrap(|value| Kind::Concatenate(vec![*value]), Type::STRING),
            Passed::Code(set) if argument.ty == Type::ATOM => self.atom_code(set, argument),
            Passed::Code(set) if argument.ty == Type::STRING => {
                let error = self.mismatch(argument.ty, argument.span, Type::ATOM.into());
                self.fail(error.help(format!("a {} is an atom, such as `:{}`, or an int", set.noun, set.members[0].0)))
            }
            _ => self.coerce(argument, self.types.declared(parameter.ty())),
        }
    }

    fn takes(&self, parameter: &Parameter, argument: Type) -> bool {
        let wanted = self.types.declared(parameter.ty());
        match (parameter.passed, argument) {
            (Passed::Shown | Passed::Any | Passed::Template, _) | (_, Type::NEVER) => true,
            (Passed::Code(_) | Passed::Layer | Passed::Name, Type::ATOM) | (Passed::Layer, Type::STRING) => true,
            _ => argument == wanted || (argument, wanted) == (Type::INT, Type::FLOAT),
        }
    }

    fn atom_code(&mut self, set: &'static AtomSet, atom: Expression) -> Expression {
        let span = atom.span;
        match atom.kind {
            Kind::Scalar(number) => {
                let name = self.types.atom_name(number as i64);
                if let Some(code) = set.code(name) {
                    return Expression::int(code, span);
                }
                let members: Vec<String> = set.members.iter().map(|member| format!(":{}", member.0)).collect();
                let nearest = self.suggest(&format!(":{name}"), members.iter().map(String::as_str));
                let help = nearest.unwrap_or_else(|| {
                    format!("the {}s include {}", set.noun, listed(members.iter().map(String::as_str))).into()
                });
                self.fail(
                    Diagnostic::new(Code::UnknownAtom, format!("`:{name}` is not a {}", set.noun), span, "unknown")
                        .help(help),
                )
            }
            _ => {
                let known = self.atom_sets.iter().position(|known| known.noun == set.noun);
                let index = known.unwrap_or(self.atom_sets.len());
                self.atom_sets.extend(known.is_none().then_some(set));
                let arguments = vec![atom, Expression::int(index as i64, span)];
                Expression::new(Kind::Routine(Routine::AtomCode, Type::ATOM, arguments), Type::INT, span)
            }
        }
    }

    /// The prefix of the builtins that are this type's methods.
    pub(crate) fn method_prefix(&self, ty: Type) -> Option<&'static str> {
        match self.types.kind(ty) {
            TypeKind::String => Some("str_"),
            TypeKind::Builder => Some("str_builder_"),
            TypeKind::Object(object) => Some(object.prefix),
            _ => None,
        }
    }
}

pub fn wrong_count(name: &Name, wanted: &str, given: usize) -> Diagnostic {
    Diagnostic::new(
        Code::ArgumentCount,
        format!("`{}` takes {wanted}", name.text),
        name.span,
        format!("this call gives it {given}"),
    )
}
