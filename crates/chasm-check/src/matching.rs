//! `case` and `match`.

use chasm_syntax::tree::{self, Arm, Name};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::Type;

use crate::Checker;
use crate::inference::Expected;
use crate::spelling::{counted, listed};
use crate::statements::Want;
use crate::typed::{Expression, Kind, Match, Pattern};

impl<'a> Checker<'a> {
    pub(crate) fn matching(
        &mut self,
        subject: &'a tree::Expression,
        arms: &'a [Arm],
        want: Want,
        span: Span,
    ) -> Expression {
        let mut subject = self.infer(subject);
        let is_float = |arm: &Arm| {
            matches!(arm.pattern, tree::Pattern::Value(tree::Expression { kind: tree::ExpressionKind::Float(_), .. }))
        };
        if subject.ty == Type::INT && arms.iter().any(is_float) {
            subject = self.coerce(subject, Type::FLOAT);
        }
        let expected = Expected::because(subject.ty, subject.span, "the value being matched");
        let check = |arm: &'a Arm| {
            let mark = self.scope.enter_block();
            let pattern = self.pattern(&arm.pattern, expected);
            let is_broken = matches!(arm.pattern, tree::Pattern::Error);
            let body = if is_broken { Expression::error(arm.span) } else { self.block(&arm.body, want, arm.span) };
            self.scope.leave_block(mark);
            (pattern, body)
        };
        let (patterns, bodies): (Vec<Pattern>, Vec<Expression>) = arms.iter().map(check).unzip();
        let missing = self.missing_variants(subject.ty, &patterns);
        let is_value = !matches!(want, Want::Nothing);
        if let Some(missing) =
            missing.as_ref().filter(|missing| is_value && subject.ty != Type::BOOL && !missing.is_empty())
        {
            let title = format!("this gives no value for {}", listed(missing.iter().map(String::as_str)));
            let error = Diagnostic::new(
                Code::MissingVariant,
                title,
                subject.span,
                format!("this is `{}`", self.types.name(subject.ty)),
            );
            self.report(error.help("add an arm for each, or a last one with the pattern `_`"));
        }
        let must_match = is_value || missing.is_some_and(|missing| missing.is_empty());
        let (ty, bodies) = self.join(bodies, want);
        let kind =
            Kind::Match(Box::new(Match { subject, arms: patterns.into_iter().zip(bodies).collect(), must_match }));
        Expression::new(kind, if must_match { ty } else { Type::VOID }, span)
    }

    /// The values that no pattern covers, or `None` if there are too many to list.
    fn missing_variants(&self, ty: Type, patterns: &[Pattern]) -> Option<Vec<String>> {
        if patterns.iter().any(|pattern| matches!(pattern, Pattern::Any)) {
            return Some(Vec::new());
        }
        let mut names: Vec<Option<&str>> = match self.types.as_enum(ty) {
            Some(definition) => definition.variants.iter().map(|variant| Some(variant.name.as_str())).collect(),
            None if ty == Type::BOOL => vec![Some("false"), Some("true")],
            None => return None,
        };
        for pattern in patterns {
            match *pattern {
                Pattern::Variant(index, _) => names[index] = None,
                Pattern::Equal(Expression { kind: Kind::Scalar(value), ty: Type::BOOL, .. }) => {
                    names[value as usize] = None
                }
                _ => {}
            }
        }
        Some(names.into_iter().flatten().map(String::from).collect())
    }

    /// A pattern with an error counts as `_`, so that it is not also reported as missing.
    fn pattern(&mut self, pattern: &'a tree::Pattern, subject: Expected) -> Pattern {
        let value = match pattern {
            tree::Pattern::Wildcard | tree::Pattern::Error => return Pattern::Any,
            tree::Pattern::Value(value) => self.expression(value, Want::Any),
            tree::Pattern::Named { qualifier, name, .. } if self.is_cursor(&name.text) => {
                self.at_pattern_cursor(qualifier.as_ref(), subject.ty);
                return Pattern::Any;
            }
            tree::Pattern::Named { qualifier, name, bindings } => {
                let is_variant =
                    self.types.as_enum(subject.ty).is_some() && self.member(subject.ty, &name.text).is_some();
                let could_be_variable = qualifier.is_none() && bindings.is_none() && !is_variant;
                if !could_be_variable
                    || (self.scope.find(&name.text).is_none() && self.types.as_enum(subject.ty).is_some())
                {
                    return self.variant_pattern(qualifier.as_ref(), name, bindings.as_deref(), subject);
                }
                if self.scope.find(&name.text).is_none() {
                    if !self.is_vague(subject.ty) {
                        let error = Diagnostic::new(
                            Code::UnknownVariable,
                            format!("unknown variable `{}`", name.text),
                            name.span,
                            "not declared",
                        );
                        self.fail_unknown(
                            &name.text,
                            error.help("a name in a pattern is compared, not bound; `_` matches anything"),
                        );
                    }
                    self.scope.declare(name, Type::UNKNOWN);
                    return Pattern::Any;
                }
                self.read_variable(&name.text, name.span)
            }
        };
        if self.hint(subject.ty, value.ty) {
            return Pattern::Any;
        }
        match self.coerce(value, subject) {
            Expression { kind: Kind::Error, .. } => Pattern::Any,
            value => Pattern::Equal(value),
        }
    }

    fn variant_pattern(
        &mut self,
        qualifier: Option<&Name>,
        name: &'a Name,
        bindings: Option<&'a [Name]>,
        subject: Expected,
    ) -> Pattern {
        let found = self.find_variant(qualifier, name, subject);
        let payload = found.as_ref().map(|found| &found.1[..]);
        let fitting = payload.filter(|payload| bindings.is_none_or(|bindings| bindings.len() == payload.len()));
        if let (Some(payload), None, Some(bindings)) = (payload, fitting, bindings) {
            let title = format!("`{}` holds {}", name.text, counted(payload.len(), "value"));
            let error = Diagnostic::new(
                Code::ArgumentCount,
                title,
                name.span,
                format!("this pattern names {}", bindings.len()),
            );
            self.report(error.help("name each one, with `_` for those that you do not need"));
        }
        let bindings = bindings.unwrap_or_default().iter().enumerate();
        let locals = bindings.map(|(index, binding)| {
            self.scope.declare(binding, fitting.map_or(Type::UNKNOWN, |payload| payload[index]))
        });
        let locals = locals.collect();
        found.map_or(Pattern::Any, |(position, _)| Pattern::Variant(position, locals))
    }

    /// The variant's position and payload.
    fn find_variant(
        &mut self,
        qualifier: Option<&Name>,
        name: &'a Name,
        subject: Expected,
    ) -> Option<(usize, Vec<Type>)> {
        let ty = qualifier.map_or(subject.ty, |qualifier| self.named_type(&qualifier.text, qualifier.span));
        if self.hint(subject.ty, ty) || self.is_vague(subject.ty) || self.is_vague(ty) {
            return None;
        }
        let span: Span = qualifier.map_or(name.span, |qualifier| qualifier.span.to(name.span));
        if ty != subject.ty {
            self.report(self.mismatch(ty, span, subject));
        } else if self.types.as_enum(ty).is_none() {
            let title = format!("`{}` has no variants", self.types.name(ty));
            self.report(Diagnostic::new(Code::TypeMismatch, title, span, "this pattern is for an enum"));
        } else if let Some(position) = self.member(ty, &name.text) {
            self.note(name.span, |this| this.member_symbol(ty, position));
            return Some((position, self.types.as_enum(ty)?.variants[position].payload.clone()));
        } else {
            self.fail_unknown(&name.text, self.unknown_member(ty, name));
        }
        None
    }
}
