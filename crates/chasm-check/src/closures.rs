//! Function values: closures, functions used by name, and calls of either.

use std::borrow::Cow;

use chasm_syntax::tree::{self, ExpressionKind, Item, Name};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Passed, Type, TypeKind};
use smol_str::SmolStr;

use crate::Checker;
use crate::arguments::{Shape, Site};
use crate::calls::Callee;
use crate::conversions::Expected;
use crate::declarations::Key;
use crate::generics::OPEN;
use crate::spelling::counted;
use crate::statements::Want;
use crate::typed::{Closure, Expression, Kind, LocalId, Provenance};

/// Where a closure comes from.
pub struct ClosureSource<'a> {
    pub written: Cow<'a, tree::Expression>,
    pub module: usize,
    /// The function that it stands for, unless it is a literal.
    pub function: Option<SmolStr>,
    /// The optional locals that were known to hold a value where it was made.
    pub present: Vec<LocalId>,
}

type Parameter<'a> = (&'a str, Span, Expected);

impl<'a> Checker<'a> {
    pub(crate) fn closure(
        &mut self,
        whole: &'a tree::Expression,
        closure: &'a tree::Closure,
        want: Want,
    ) -> Expression {
        let (count, keyword) = (closure.parameters.len(), Span { end: whole.span.start + 2, ..whole.span });
        let (given, result) = self.wanted_function(want).unwrap_or_else(|| match self.wanted(want) {
            Some(Expected { ty: Type::UNKNOWN, .. }) => (vec![Type::UNKNOWN; count], OPEN),
            _ => (vec![OPEN; count], OPEN),
        });
        let is_miscounted = given.len() != count;
        if is_miscounted {
            let title = format!("this closure should take {}", counted(given.len(), "parameter"));
            let error = Diagnostic::new(Code::ArgumentCount, title, keyword, format!("it takes {count}"));
            self.report(error.help("name each one, with `_` for those that you do not need"));
        }
        let atoms = self.wanted(want).and_then(|wanted| wanted.atoms);
        let parameter = |(position, (name, written)): (usize, &'a (Name, Option<tree::TypeName>))| {
            let expected = match (written, given.get(position)) {
                (Some(written), _) => self.declared(written, "the parameter"),
                (None, Some(&OPEN)) if !is_miscounted => self.variable(name.span, 0).into(),
                (None, given) => given.copied().filter(|_| !is_miscounted).unwrap_or(Type::UNKNOWN).into(),
            };
            let expected = expected.or_atoms(self.atoms_of_part(atoms, position));
            (name.text.as_str(), name.span, expected)
        };
        let parameters = closure.parameters.iter().enumerate().map(parameter).collect();
        let result = Expected::from(result).or_atoms(self.atoms_of_part(atoms, closure.parameters.len()));
        let value = self.enclose(Cow::Borrowed(whole), None, parameters, result, |this, want| {
            this.block(&closure.body, want, keyword)
        });
        if is_miscounted { Expression::error(whole.span) } else { value }
    }

    fn wanted_function(&mut self, want: Want) -> Option<(Vec<Type>, Type)> {
        let wanted = self.wanted(want)?;
        let (parameters, result) = self.types.as_function(wanted.ty)?;
        // What the closure gives settles a variable better than a guess would.
        Some((
            parameters.to_vec(),
            if matches!(self.types.kind(result), TypeKind::Variable(_)) { OPEN } else { result },
        ))
    }

    fn enclose(
        &mut self,
        written: Cow<'a, tree::Expression>,
        function: Option<SmolStr>,
        parameters: Vec<Parameter<'a>>,
        result: Expected,
        body: impl FnOnce(&mut Self, Want) -> Expression,
    ) -> Expression {
        let expected =
            (!matches!(result.ty, OPEN | Type::VOID)).then_some(Expected { code: Code::WrongResult, ..result });
        let (mark, outer_present, first) =
            (self.scope.enter_block(), self.scope.present.clone(), self.scope.locals.len());
        self.scope.enter_closure(expected, result.ty == OPEN);
        self.scope.present = outer_present.iter().copied().filter(|&id| self.can_be_present(id)).collect();
        let source =
            ClosureSource { written, module: self.scope.module, function, present: self.scope.present.clone() };
        let types = parameters.iter().map(|parameter| parameter.2.ty).collect();
        parameters.into_iter().for_each(|(name, span, expected)| _ = self.declare_parameter(name, span, expected));
        let parameters = first..self.scope.locals.len();
        let (body, body_type) = match result.ty {
            OPEN => {
                let body = body(self, Want::Whatever);
                self.infer_result(body)
            }
            ty => (body(self, expected.map_or(Want::Nothing, Want::Type)), ty),
        };
        let ended = self.scope.leave_closure();
        self.scope.leave_block(mark);
        self.scope.present = outer_present;
        let (ty, span) = (self.types.intern(TypeKind::Function(types, body_type)), source.written.span);
        let name = match source.function {
            Some(_) => SmolStr::default(),
            None => format!("a closure in {}", self.globals.units[self.scope.unit.index()].name).into(),
        };
        let (captures, assigned) = (ended.captures, ended.assigned_captures);
        let closure =
            Closure { name, span, ty, parameters, captures, assigned, body, body_type, is_kept: false, tag: 0 };
        self.scope.closures.push((closure, source));
        Expression::new(Kind::Closure(self.scope.closures.len() - 1), ty, span)
    }

    pub(crate) fn declare_parameter(&mut self, name: &'a str, span: Span, expected: Expected) -> LocalId {
        if let Some(first) =
            self.scope.find(name).filter(|&id| !["", "_"].contains(&name) && !self.scope.is_captured_here(id))
        {
            self.check_unique(&Name { text: name.into(), span }, self.scope.locals[first.index()].span);
        }
        let (id, life) = (self.scope.declare_at(name, span, expected.ty), self.life_of_parameter(expected.ty, span));
        let local = self.scope.local(id);
        (local.provenance, local.atoms, local.life) = (Provenance::Parameter, expected.atoms, life);
        id
    }

    /// The one type of a closure's last value and of what it returns, and the body with each fitted to it.
    fn infer_result(&mut self, mut body: Expression) -> (Expression, Type) {
        let mut values = Vec::new();
        body.walk(&mut |part| match &part.kind {
            Kind::Return(Some(value)) => values.push((value.ty, value.span)),
            Kind::Return(None) => values.push((Type::VOID, part.span)),
            _ => {}
        });
        values.push((body.ty, body.span));
        values.retain(|value| value.0 != Type::NEVER);
        let expected = match values[..] {
            [] => return (body, Type::VOID),
            [(ty, _)] => return (body, ty),
            // A bare `return` makes it a closure without a result, whatever its last line gives.
            [ref returned @ .., _] if returned.iter().all(|value| value.0 == Type::VOID) => return (body, Type::VOID),
            _ => self.common_type(values.iter().copied().filter(|value| value.0 != Type::VOID)),
        };
        body.walk(&mut |part| {
            if let Kind::Return(value) = &mut part.kind {
                let nothing = Expression::new(Kind::Block(Vec::new()), Type::VOID, part.span);
                *value = Some(Box::new(self.coerce(value.take().map_or(nothing, |value| *value), expected)));
            }
        });
        (self.coerce(body, expected), expected.ty)
    }

    /// The functions that an expression names, unless it starts from a variable.
    pub(crate) fn named_function(&self, expression: &tree::Expression) -> Option<(Callee, Name)> {
        if !matches!(expression.kind, ExpressionKind::Variable(_) | ExpressionKind::Field(..)) {
            return None;
        }
        let tree::TypeNameKind::Named(path) = self.as_type_name(expression)?.kind else { return None };
        Some((self.find_qualified(path.module.as_ref(), &path.name.text)?, path.name))
    }

    pub(crate) fn parameter_counts(&self, callee: &Callee, name: &str) -> Shape {
        let counts: Vec<usize> = match callee {
            Callee::Builtin => self
                .overloads
                .get(name)
                .into_iter()
                .flatten()
                .flat_map(|id| [self.builtins[id.index()].required(), self.builtins[id.index()].parameters().count()])
                .collect(),
            Callee::Functions(found) => (found.iter())
                .flat_map(|&id| match self.names.item(id) {
                    Item::Function(one) => {
                        [one.parameters.iter().filter(|one| one.default.is_none()).count(), one.parameters.len()]
                    }
                    Item::Extern(external) => [external.parameters.len(); 2],
                    _ => [0; 2],
                })
                .collect(),
        };
        Shape::Function(counts.iter().copied().min().unwrap_or(0), counts.iter().copied().max().unwrap_or(usize::MAX))
    }

    /// A function's name as a value: a closure that calls it. `None` if the context asks for something else.
    pub(crate) fn function_value(&mut self, written: &tree::Expression, want: Want) -> Option<Expression> {
        let (callee, name) = self.named_function(written)?;
        let wanted = self.wanted_function(want);
        if matches!(want, Want::Nothing)
            || (wanted.is_none() && self.wanted(want).is_some_and(|other| !self.is_vague(other.ty)))
        {
            return None;
        }
        let result = wanted.as_ref().map_or(OPEN, |wanted| wanted.1);
        let given = wanted.map(|wanted| wanted.0).filter(|given| !given.contains(&OPEN));
        let Some(types) = given.or_else(|| self.only_parameters(&callee, &name.text)) else {
            let Callee::Functions(_) = callee else { return None };
            let title = format!("which `{}` is meant depends on its arguments", name.text);
            let error = Diagnostic::new(Code::Ambiguous, title, written.span, "nothing here says what they are");
            return Some(self.fail(error.help(format!("give the type, as in `f :: fn(int) -> int = {}`", name.text))));
        };
        let identity = match &callee {
            Callee::Functions(found) if let Some(error) = self.takes_ref(found, &name) => {
                return Some(self.fail(error));
            }
            Callee::Functions(found) => self.qualified_name(found[0], &name.text),
            Callee::Builtin => name.text.clone(),
        };
        let (first, span) = (self.scope.locals.len(), written.span);
        let parameters = types.iter().map(|&ty| ("", span, ty.into())).collect();
        Some(self.enclose(Cow::Owned(written.clone()), Some(identity), parameters, result.into(), |this, want| {
            let arguments =
                (first..).zip(types).map(|(id, ty)| Expression::new(Kind::Local(LocalId::new(id)), ty, span).into());
            let call = this.call_callee(callee, &name.text.clone(), Site::new(name, arguments.collect(), want, span));
            if let Want::Type(expected) = want { this.coerce(call, expected) } else { call }
        }))
    }

    fn takes_ref(&self, found: &[crate::names::ItemId], name: &Name) -> Option<Diagnostic> {
        let &[only] = found else { return None };
        let Item::Function(function) = self.names.item(only) else { return None };
        let word = function.parameters.iter().find_map(|parameter| parameter.reference)?;
        let error = Diagnostic::new(
            Code::TypeMismatch,
            format!("`{}` cannot be a value", name.text),
            name.span,
            "it takes a ref",
        );
        Some(
            error
                .label(word, "here")
                .help("a function value takes only values; to share one, make its type a `defclass`"),
        )
    }

    /// Their types, if the name leaves no doubt about them.
    fn only_parameters(&mut self, callee: &Callee, name: &str) -> Option<Vec<Type>> {
        match callee {
            Callee::Builtin => {
                let &[id] = &self.overloads.get(name)?[..] else { return None };
                let parameters = self.builtins[id.index()].parameters();
                parameters
                    .map(|one| {
                        matches!(one.passed, Passed::Value(_) | Passed::Changed(_) | Passed::Code(_))
                            .then(|| self.types.declared(one.ty()))
                    })
                    .collect()
            }
            Callee::Functions(found) => match (&found[..], self.names.item(found[0])) {
                (_, Item::Extern(external)) => Some(self.extern_types(found[0], external).0),
                (&[only], Item::Function(function)) if function.type_parameters.is_empty() => {
                    Some(self.globals.units[self.template(only).index()].parameters.iter().map(|one| one.ty).collect())
                }
                _ => None,
            },
        }
    }

    pub(crate) fn call_value(&mut self, function: Expression, site: Site<'a>) -> Expression {
        let span = site.span;
        let Some((parameters, result)) = self.types.as_function(function.ty) else {
            self.check_in_vain(site.arguments);
            if self.is_vague(function.ty) {
                return Expression::error(span);
            }
            let message = format!("this is `{}`", self.types.name(function.ty));
            let error = Diagnostic::new(Code::TypeMismatch, "only a function can be called", function.span, message);
            return self.fail(self.explain_value(error, &function));
        };
        let atoms = self.expected_by(&function).atoms;
        let expected = |(position, &ty)| Expected::from(ty).or_atoms(self.atoms_of_part(atoms, position));
        let parameters: Vec<Expected> = (0..).zip(parameters).map(expected).collect();
        match self.positional(site, &parameters, None) {
            Some(mut arguments) if self.is_complete(function.ty) => {
                let caller = self.use_unit(Key::Caller(function.ty));
                arguments.insert(0, function);
                self.call_unit(caller, arguments, span)
            }
            _ => Expression::new(Kind::Error, result, span),
        }
    }
}
