//! Calls of a program's own functions: which of a name's is meant, and with what type arguments.

use std::cmp::Reverse;

use chasm_syntax::tree::{self, Item};
use chasm_syntax::{Code, Diagnostic};
use chasm_types::{Type, TypeKind};

use crate::Checker;
use crate::arguments::{Argument, Shape, Site, arrange};
use crate::conversions::Expected;
use crate::declarations::Key;
use crate::generics::Generic;
use crate::names::ItemId;
use crate::spelling::counted;
use crate::statements::Want;
use crate::typed::{Expression, FunctionId, Kind};

/// A function whose parameters are right for the number and the names of the arguments.
struct Candidate<'a> {
    item: ItemId,
    function: &'a tree::Function,
    positions: Vec<usize>,
}

impl<'a> Checker<'a> {
    pub(crate) fn call_function(&mut self, found: &[ItemId], mut site: Site<'a>) -> Expression {
        if let Item::Extern(external) = self.names.item(found[0]) {
            self.note_call(&site, &found[..1], None);
            return self.call_extern(found[0], external, site);
        }
        let (mut candidates, mut errors) = self.candidates(found, &site);
        let outcome = match (candidates.len(), errors.pop()) {
            (0, Some(error)) if found.len() == 1 => Err(Some(self.show_parameters(found[0], error))),
            (1, _) => Ok(0),
            _ => self.choose(&candidates, found, &mut site),
        };
        self.note_call(&site, found, outcome.as_ref().ok().map(|&index| candidates[index].item));
        match outcome {
            Ok(index) => self.call_candidate(candidates.swap_remove(index), site),
            Err(error) => {
                self.check_in_vain(site.arguments);
                let template = &self.globals.units[self.template(found[0]).index()];
                // A parameter that did not parse may have been two.
                let is_broken =
                    template.type_arguments.is_empty() && template.parameters.iter().any(|one| one.ty == Type::UNKNOWN);
                let result = if found.len() == 1 { template.result.ty } else { Type::UNKNOWN };
                self.diagnostics.extend(error.filter(|_| !is_broken));
                Expression::new(Kind::Error, result, site.span)
            }
        }
    }

    fn candidates(&self, found: &[ItemId], site: &Site) -> (Vec<Candidate<'a>>, Vec<Diagnostic>) {
        let (mut candidates, mut errors) = (Vec::new(), Vec::new());
        for &item in found {
            let Item::Function(function) = self.names.item(item) else { continue };
            let parameters = function.parameters.iter().map(|one| (one.name.text.as_str(), one.default.is_some()));
            let (given, wanted) = (site.type_arguments.len(), function.type_parameters.len());
            match arrange(site, &parameters.collect::<Vec<_>>()) {
                Ok(_) if given > 0 && given != wanted => {
                    errors.push(crate::arguments::wrong_count(&site.name, &counted(wanted, "type argument"), given));
                }
                Ok(positions) => candidates.push(Candidate { item, function, positions }),
                Err(error) => errors.push(error),
            }
        }
        (candidates, errors)
    }

    fn show_parameters(&self, item: ItemId, error: Diagnostic) -> Diagnostic {
        error
            .help(format!("it is called as {}", self.spell_function(item)))
            .label(self.names.name(item).span, "defined here")
    }

    fn spell_function(&self, item: ItemId) -> String {
        let Item::Function(function) = self.names.item(item) else { return String::new() };
        let spell = |parameter: &tree::Parameter| {
            let end = parameter.default.as_ref().map_or(parameter.ty.span, |default| default.span);
            self.modules[self.names.module(item)].text[parameter.name.span.to(end).range()].to_string()
        };
        format!("`{}({})`", function.name.text, function.parameters.iter().map(spell).collect::<Vec<_>>().join(", "))
    }

    /// The fewest conversions win, then a plain function over a generic one. Without an error, too little is known.
    fn choose(
        &mut self,
        candidates: &[Candidate<'a>],
        found: &[ItemId],
        site: &mut Site<'a>,
    ) -> Result<usize, Option<Diagnostic>> {
        for argument in &mut site.arguments {
            if self.shape(argument) == Shape::Plain {
                self.settle(argument, Want::Any);
            }
        }
        let mut ranked = Vec::new();
        for (index, candidate) in candidates.iter().enumerate() {
            let (module, is_generic) =
                (self.names.module(candidate.item), !candidate.function.type_parameters.is_empty());
            let file = &self.modules[module];
            // In a session, what was typed last wins wherever it fits.
            let (age, is_foreign) = (Reverse(if file.is_root { file.generation } else { 0 }), file.is_standard);
            let is_hidden =
                module != self.scope.module && candidates.iter().any(|other| self.hides(other.item, candidate.item));
            ranked
                .extend(self.cost(candidate, site).map(|cost| ((age, cost, is_generic, is_foreign, is_hidden), index)));
        }
        ranked.sort_unstable();
        let is_vague = site.arguments.iter().filter_map(Argument::ty).any(|ty| !self.is_complete(ty));
        let shown =
            |items: &mut dyn Iterator<Item = ItemId>| items.map(|item| self.spell_function(item)).collect::<Vec<_>>();
        let types: Vec<String> =
            site.arguments.iter().map(|one| one.ty().map_or("_".into(), |ty| self.types.name(ty))).collect();
        let (name, types) = (&site.name, types.join(", "));
        Err(match ranked[..] {
            [(_, only)] => return Ok(only),
            _ if is_vague && !ranked.is_empty() => None,
            [] => {
                let error = Diagnostic::new(
                    Code::TypeMismatch,
                    format!("`{}` does not take `({types})`", name.text),
                    name.span,
                    "called here",
                );
                let error = error.help(format!("it is called as {}", shown(&mut found.iter().copied()).join(" or ")));
                Some(
                    site.arguments
                        .iter()
                        .filter_map(Argument::checked)
                        .fold(error, |error, one| self.explain_value(error, one)),
                )
            }
            [(best, first), (next, second), ..] => {
                if best < next {
                    return Ok(first);
                }
                let title = format!("two functions `{}` fit `({types})` equally well", name.text);
                let error = Diagnostic::new(Code::Ambiguous, title, name.span, "this could be either");
                let definitions = [first, second].map(|index| self.names.name(candidates[index].item).span);
                Some(
                    definitions
                        .into_iter()
                        .fold(error, |error, span| error.label(span, "defined here"))
                        .help("convert an argument, or rename one of them"),
                )
            }
        })
    }

    /// A file's own `defp` may have the same parameters as another file's `def`.
    fn hides(&self, own: ItemId, other: ItemId) -> bool {
        own != other && self.names.is_private(own) && self.names.module(own) == self.scope.module
    }

    fn cost(&mut self, candidate: &Candidate<'a>, site: &Site<'a>) -> Option<usize> {
        let mut generic = self.generic(candidate.item);
        generic.give(&site.type_arguments);
        generic.atoms = self.argument_atoms.get(&site.span).copied();
        let pairs = site.arguments.iter().zip(&candidate.positions);
        pairs.map(|(argument, &position)| self.argument_cost(candidate.item, &mut generic, position, argument)).sum()
    }

    fn argument_cost(
        &mut self,
        item: ItemId,
        generic: &mut Generic,
        position: usize,
        argument: &Argument,
    ) -> Option<usize> {
        let Item::Function(function) = self.names.item(item) else { return Some(0) };
        let parameter = function.parameters.get(position)?;
        let expected = self.globals.units[self.template(item).index()].parameters[position];
        let Some(value) = argument.checked() else {
            let inner = self.types.as_optional(expected.ty);
            let fits = match (self.shape(argument), self.types.kind(inner.unwrap_or(expected.ty))) {
                (Shape::Nil, _) if inner.is_some() => return Some(0),
                (Shape::Function(fewest, most), TypeKind::Function(taken, _)) => {
                    let taken = taken.clone();
                    (fewest..=most).contains(&taken.len()) && self.can_take(argument, &taken)
                }
                (Shape::EmptyArray, TypeKind::Array(_)) | (Shape::EmptyMap, TypeKind::Map(..)) => true,
                (_, kind) => *kind == TypeKind::Unknown,
            };
            return fits.then_some(inner.is_some().into());
        };
        match parameter.reference {
            _ if generic.depends_on_parameters(&parameter.ty) => {
                self.learn_atoms(generic, &parameter.ty, argument);
                self.learn(generic, &parameter.ty, value.ty, parameter.reference.is_none())
            }
            Some(_) => self.could_be(value.ty, expected.ty).then_some(0),
            None => self.conversions(value, expected),
        }
    }

    /// Whether the types that a closure gives its parameters are these.
    fn can_take(&mut self, argument: &Argument, taken: &[Type]) -> bool {
        let Some(tree::ExpressionKind::Closure(closure)) = argument.written().map(|written| &written.kind) else {
            return true;
        };
        let mut written =
            closure.parameters.iter().zip(taken).filter_map(|(parameter, &ty)| Some((parameter.1.as_ref()?, ty)));
        written.all(|(written, ty)| {
            let own = self.quietly(|this| this.value_type(written));
            self.could_be(own, ty)
        })
    }

    /// Whether the first parameter of one of these functions takes the value.
    pub(crate) fn takes_first(&mut self, found: &[ItemId], first: &Argument) -> bool {
        found.iter().any(|&item| self.argument_cost(item, &mut self.generic(item), 0, first).is_some())
    }

    /// Whether one of them takes all the arguments, which have been checked.
    pub(crate) fn takes_all(&mut self, found: &[ItemId], site: &Site<'a>) -> bool {
        self.candidates(found, site).0.iter().any(|candidate| self.cost(candidate, site).is_some())
    }

    fn call_candidate(
        &mut self,
        Candidate { item, function, positions }: Candidate<'a>,
        mut site: Site<'a>,
    ) -> Expression {
        let mut type_arguments = std::mem::take(&mut site.type_arguments);
        if type_arguments.len() < function.type_parameters.len() {
            let parameters = positions.iter().map(|&position| &function.parameters[position]);
            let given = site
                .arguments
                .iter_mut()
                .zip(parameters)
                .map(|(argument, one)| (argument, &one.ty, one.reference.is_none()));
            type_arguments = self.infer_type_arguments(
                self.generic(item),
                given.collect(),
                function.result.as_ref(),
                site.want,
                site.span,
            );
        }
        let reported = self.diagnostics.len();
        let (mut parameters, result) = match type_arguments[..] {
            [] => self.signature_of(self.template(item)),
            _ => self.quietly(|this| this.signature(item, function, &type_arguments)),
        };
        if !type_arguments.is_empty() {
            let mut generic = self.generic(item);
            generic.atoms = self.argument_atoms.get(&site.span).copied();
            for (argument, &position) in site.arguments.iter().zip(&positions) {
                let written = &function.parameters[position].ty;
                let atoms = generic.atoms.filter(|_| generic.depends_on_parameters(written));
                parameters[position] = parameters[position].or_atoms(atoms);
                self.learn_atoms(&mut generic, written, argument);
            }
        }
        let fit = |(argument, &position): (Argument<'a>, &usize)| match function.parameters[position].reference {
            Some(_) => self.reference(argument, parameters[position]),
            None => self.fit(argument, parameters[position]),
        };
        let values: Vec<Expression> = site.arguments.into_iter().zip(&positions).map(fit).collect();
        values.iter().for_each(|value| self.check_still_present(value));
        // With an argument that does not fit, the function's own errors would only mislead.
        let has_failed = self.diagnostics[reported..].iter().any(|one| one.severity() == chasm_syntax::Severity::Error);
        let id = match type_arguments[..] {
            [] => Some(self.template(item)),
            _ if has_failed || !type_arguments.iter().all(|&ty| self.is_complete(ty)) => None,
            _ => self.instantiate(item, function, type_arguments, site.name.span),
        };
        let Some(id) = id else { return Expression::new(Kind::Error, result.ty, site.span) };
        let mut arranged = Vec::from_iter(parameters.iter().map(|_| None));
        values.into_iter().zip(positions).for_each(|(value, position)| arranged[position] = Some(value));
        let fill = |(position, given): (usize, Option<Expression>)| {
            given.unwrap_or_else(|| {
                Expression::new(
                    Kind::Default(self.use_unit(Key::Parameter(id, position))),
                    parameters[position].ty,
                    site.span,
                )
            })
        };
        let arguments = arranged.into_iter().enumerate().map(fill).collect();
        self.call_unit(id, arguments, site.span)
    }

    fn signature_of(&self, id: FunctionId) -> (Vec<Expected>, Expected) {
        let unit = &self.globals.units[id.index()];
        (unit.parameters.clone(), unit.result)
    }

    pub(crate) fn call_unit(
        &mut self,
        id: FunctionId,
        arguments: Vec<Expression>,
        span: chasm_syntax::Span,
    ) -> Expression {
        self.scope.calls.push(id);
        self.note_present_at_call(span);
        Expression::new(Kind::Call(id, arguments), self.globals.units[id.index()].result.ty, span)
    }
}
