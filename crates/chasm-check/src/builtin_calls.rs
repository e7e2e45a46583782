//! Calls of builtins: which of a name's takes the arguments, and how each is passed.

use chasm_syntax::tree::Name;
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::arithmetic::Binary;
use chasm_types::{BuiltinId, Declared, Parameter, Passed, Role, Type, TypeKind};

use crate::arguments::{Argument, Site, arrange, wrong_count};
use crate::conversions::{Expected, Origin};
use crate::loading::counted_numbers;
use crate::spelling::counted;
use crate::statements::Want;
use crate::typed::{Expression, Kind};
use crate::{Checker, intrinsics};

impl<'a> Checker<'a> {
    pub(crate) fn is_builtin(&self, name: &str) -> bool {
        self.overloads.contains_key(name) || intrinsics::NAMES.contains(&name)
    }

    pub(crate) fn call_builtin(&mut self, name: &str, mut site: Site<'a>) -> Expression {
        if intrinsics::NAMES.contains(&name) {
            return self.call_intrinsic(name, site);
        }
        if site.arguments.iter().any(|argument| argument.name.is_some()) {
            return self.call_with_names(name, site);
        }
        if let [only] = self.overloads[name][..]
            && site.arguments.len() >= self.builtins[only.index()].required()
        {
            let left_out = self.builtins[only.index()].parameters().skip(site.arguments.len());
            site.arguments.extend(left_out.filter_map(|parameter| default_of(parameter, site.span)));
        }
        // Where the candidates agree, their parameters guide the arguments: an empty array, an `if` of roundings.
        let (count, mut arguments) = (site.arguments.len(), Vec::new());
        for argument in std::mem::take(&mut site.arguments) {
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
            let value = self.evaluate(argument, agreed.map_or(Want::Any, |ty| Want::Type(ty.into())));
            // `best :: float = load_value("best", 0)` is to load a float.
            let widens = is_template && value.ty == Type::INT && agreed == Some(Type::FLOAT);
            arguments.push(if widens { self.coerce(value, Type::FLOAT) } else { self.single(value) });
        }
        let call = self.call_overload(name, arguments, site.name.span, site.span);
        self.give_wanted_type(call, &site)
    }

    /// Puts the arguments in the order of the first builtin that has those names.
    fn call_with_names(&mut self, name: &str, mut site: Site<'a>) -> Expression {
        self.note_builtin_arguments(&site, name);
        let try_overload = |id: &BuiltinId| {
            let signature = self.builtins[id.index()];
            let parameters = signature.parameters().map(|one| (one.name, one.default.is_some()));
            arrange(&site, &Vec::from_iter(parameters)).map(|positions| (signature, positions))
        };
        let (signature, positions) = match self.overloads[name].iter().map(try_overload).reduce(Result::or) {
            Some(Ok(found)) => found,
            outcome => {
                self.check_in_vain(site.arguments);
                let help = format!("it is called as {}", self.spell_overloads(name, name, 0));
                self.diagnostics.extend(outcome.and_then(Result::err).map(|error| error.help(help)));
                return Expression::error(site.span);
            }
        };
        let values = std::mem::take(&mut site.arguments).into_iter().map(|one| self.evaluate(one, Want::Any)).collect();
        let (statements, arranged) = self.rearrange(values, &positions, signature.parameters().count());
        let pairs = arranged.into_iter().zip(signature.parameters());
        site.arguments = pairs
            .filter_map(|(given, parameter)| given.map(Argument::from).or_else(|| default_of(parameter, site.span)))
            .collect();
        self.call_builtin(name, site).after(statements)
    }

    /// Calls the first builtin of this name that takes the arguments without narrowing, or else with it.
    fn call_overload(&mut self, name: &str, arguments: Vec<Expression>, name_span: Span, span: Span) -> Expression {
        let is_ordinal = |id: &BuiltinId| self.builtins[id.index()].role == Some(Role::Ordinal);
        if matches!(&arguments[..], [only] if self.types.is_plain_enum(only.ty))
            && self.overloads[name].iter().any(is_ordinal)
        {
            // A sum, since the tag itself would be a place.
            let tag = arguments.into_iter().map(|variant| variant.wrap(|variant| Kind::Field(variant, 0), Type::INT));
            let sides: Result<_, _> = Vec::from_iter(tag.chain([Expression::int(0, span)])).try_into();
            return Expression::new(
                sides.map_or(Kind::Error, |sides| Kind::Binary(Binary::Add, sides)),
                Type::INT,
                span,
            );
        }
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
            return self.fail(
                arguments
                    .iter()
                    .filter(|one| self.needs_explaining(one))
                    .fold(error, |error, one| self.explain_value(error, one)),
            );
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
            Some(ty) => {
                self.note_loading(ty);
                self.finish_loading(call, ty, &self.fields_with_defaults(ty), span)
            }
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
                .map(|id| self.builtins[id.index()])
                .flat_map(|signature| signature.required()..=signature.parameters().count())
                .map(|count| count.saturating_sub(hidden))
                .collect();
            counts.sort_unstable();
            counts.dedup();
            let most = counted(counts.pop().unwrap_or_default(), "argument");
            let wanted = match counts[..] {
                [fewest, _, _, ..] if overloads.len() == 1 => format!("{fewest} to {most}"),
                _ => counts.iter().map(|count| format!("{count} or ")).collect::<String>() + &most,
            };
            wrong_count(&Name { text: shown.into(), span }, &wanted, arguments.len())
        };
        let first = self.builtins[overloads[0].index()];
        let prints = first.result == Declared::Plain(Type::VOID)
            && first.parameters().map(|parameter| matches!(parameter.passed, Passed::Shown)).eq([true]);
        if prints && arguments.len() > 1 {
            return error.help(format!("put the values into one string: `{name}(\"#{{a}} #{{b}}\")`"));
        }
        error.help(format!("it is called as {}", self.spell_overloads(name, shown, hidden)))
    }

    /// The first `hidden` parameters go before a dot.
    fn spell_overloads(&self, name: &str, shown: &str, hidden: usize) -> String {
        let describe = |id: &BuiltinId| {
            let parameters = self.builtins[id.index()].parameters().map(|parameter| match parameter.passed {
                Passed::Value(_) | Passed::Changed(_) => parameter.to_string(),
                _ => parameter.name.to_string(),
            });
            let parameters: Vec<String> = parameters.skip(hidden).collect();
            let receiver = self.builtins[id.index()].parameters().take(hidden).map(|first| format!("{}.", first.name));
            format!("`{}{shown}({})`", receiver.collect::<String>(), parameters.join(", "))
        };
        self.overloads[name].iter().map(describe).collect::<Vec<_>>().join(" or ")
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
                    parts.extend(counted_numbers(&self.fields_with_defaults(ty), span));
                }
                self.tuple(parts, span)
            }
            // Lowering looks it up in the map.
            Passed::Layer => argument,
            Passed::Shown | Passed::Name if argument.ty == Type::STRING => argument,
            Passed::Shown | Passed::Name => argument.wrap(|value| Kind::Concatenate(vec![*value]), Type::STRING),
            Passed::Code(set) if argument.ty == Type::STRING => {
                let error = self.mismatch(argument.ty, argument.span, Type::ATOM.into());
                self.fail(error.help(format!("a {} is an atom, such as `:{}`, or an int", set.noun, set.members[0].0)))
            }
            _ => self.coerce(
                argument,
                Expected { atoms: parameter.atom_set().map(Into::into), ..self.types.declared(parameter.ty()).into() },
            ),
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

    /// Whether a method of this type is one that the program has a function for.
    pub(crate) fn method_yields(&mut self, name: &str, receiver: &Argument) -> bool {
        let Some(prefix) = receiver.ty().and_then(|ty| self.method_prefix(ty)) else { return false };
        let prefixed = [prefix, name].concat();
        let first = self.overloads.get(prefixed.as_str()).map(|overloads| self.builtins[overloads[0].index()]);
        first.is_some_and(|signature| signature.role == Some(Role::Yielding))
            && [name, &prefixed]
                .into_iter()
                .any(|name| self.takes_first(&self.names.functions(self.scope.module, name), receiver))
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

fn default_of<'a>(parameter: &Parameter, span: Span) -> Option<Argument<'a>> {
    parameter.default.map(|default| Expression::int(default, span).into())
}
