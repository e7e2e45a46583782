//! `case` and `match`.

use chasm_syntax::tree::{self, Name, TypeName};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::Type;

use crate::Checker;
use crate::conditions::Meeting;
use crate::conversions::Expected;
use crate::spelling::{counted, listed};
use crate::statements::Want;
use crate::typed::{Arm, Expression, Kind, LocalId, Match, Pattern};

impl<'a> Checker<'a> {
    pub(crate) fn matching(
        &mut self,
        subject: &'a tree::Expression,
        written: &'a [tree::Arm],
        want: Want,
        span: Span,
    ) -> Expression {
        let mut subject = self.infer(subject);
        let patterns = || written.iter().flat_map(|arm| &arm.patterns);
        if patterns().any(|pattern| matches!(pattern, tree::Pattern::Named { name, .. } if name.text == "nil")) {
            subject = self.as_declared(subject);
        }
        let is_float = |pattern: &tree::Pattern| {
            matches!(pattern, tree::Pattern::Value(tree::Expression { kind: tree::ExpressionKind::Float(_), .. }))
        };
        if subject.ty == Type::INT && patterns().any(is_float) {
            subject = self.coerce(subject, Type::FLOAT);
        }
        let atoms = self.expected_by(&subject).atoms;
        let expected = Expected { atoms, ..Expected::because(subject.ty, subject.span, "the value being matched") };
        let mut meeting = Meeting::default();
        let (heads, bodies): (Vec<_>, Vec<_>) =
            written.iter().map(|arm| self.arm(arm, expected, want, &mut meeting)).unzip();
        let missing =
            self.missing_variants(subject.ty, heads.iter().filter(|head| head.1.is_none()).flat_map(|head| &head.0));
        let is_complete = missing.as_ref().is_some_and(|missing| missing.is_empty());
        let has_void_arms = || bodies.iter().any(|body| body.ty == Type::VOID);
        let is_value = match want {
            Want::Nothing => false,
            Want::Whatever => !has_void_arms() && bodies.iter().any(|body| body.ty != Type::NEVER),
            _ => true,
        };
        if let Some(missing) = missing.filter(|_| is_value && subject.ty != Type::BOOL && !is_complete) {
            let title = format!("this gives no value for {}", listed(missing.iter().map(String::as_str)));
            let error = Diagnostic::new(
                Code::MissingVariant,
                title,
                subject.span,
                format!("this is `{}`", self.types.name(subject.ty)),
            );
            self.report(error.help("add an arm for each, or a last one with the pattern `_`"));
        }
        let must_match = is_value || is_complete;
        meeting.add(std::mem::take(&mut self.scope.present), if must_match { Type::NEVER } else { Type::VOID });
        self.scope.present = meeting.common();
        let (ty, bodies) = self.join(bodies, want);
        let arms =
            heads.into_iter().zip(bodies).map(|((patterns, guard), body)| Arm { patterns, guard, body }).collect();
        Expression::new(
            Kind::Match(Box::new(Match { subject, arms, must_match })),
            if must_match { ty } else { Type::VOID },
            span,
        )
    }

    /// Leaves the scope as it is for the next arm.
    fn arm(
        &mut self,
        arm: &'a tree::Arm,
        subject: Expected,
        want: Want,
        meeting: &mut Meeting,
    ) -> ((Vec<Pattern>, Option<Expression>), Expression) {
        let (mark, first_local, mut patterns) =
            (self.scope.enter_block(), self.scope.next_local(), Vec::<Pattern>::new());
        for written in &arm.patterns {
            let pattern = self.pattern(written, subject, (!patterns.is_empty()).then_some(first_local));
            let sorted = |pattern: &Pattern| pattern.locals().copied().collect::<std::collections::BTreeSet<_>>();
            if patterns.first().is_some_and(|first| sorted(first) != sorted(&pattern)) {
                let title = "an arm's patterns must all name the same variables";
                let error = Diagnostic::new(Code::UnknownVariable, title, arm.span, "these differ");
                self.report(error.help("write `_` for what is not needed, or give each an arm of its own"));
            }
            patterns.push(pattern);
        }
        let mut passed_over = Meeting::default();
        passed_over.add(self.scope.present.clone(), Type::VOID);
        let guard = arm.guard.as_ref().map(|guard| {
            let (guard, if_false) = self.condition(guard);
            passed_over.add(if_false, Type::VOID);
            guard
        });
        let is_broken = matches!(arm.patterns[..], [tree::Pattern::Error]);
        let body = if is_broken { Expression::error(arm.span) } else { self.block(&arm.body, want, arm.span) };
        meeting.add(std::mem::replace(&mut self.scope.present, passed_over.common()), body.ty);
        self.scope.leave_block(mark);
        ((patterns, guard), body)
    }

    /// The values that no pattern covers, or `None` if there are too many to list.
    fn missing_variants<'p>(
        &self,
        ty: Type,
        patterns: impl Iterator<Item = &'p Pattern> + Clone,
    ) -> Option<Vec<String>> {
        if patterns.clone().any(|pattern| matches!(pattern, Pattern::Any)) {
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

    /// A pattern with an error counts as `_`, so that it is not also reported as missing. After an arm's first pattern,
    /// the locals from `shared` on are bound again.
    fn pattern(&mut self, pattern: &'a tree::Pattern, subject: Expected, shared: Option<LocalId>) -> Pattern {
        let value = match pattern {
            tree::Pattern::Wildcard | tree::Pattern::Error => return Pattern::Any,
            tree::Pattern::Value(value) => self.expression(value, Want::Any),
            tree::Pattern::Named { qualifier, name, .. } if self.is_cursor(&name.text) => {
                self.at_pattern_cursor(qualifier.as_ref(), subject.ty);
                return Pattern::Any;
            }
            tree::Pattern::Named { qualifier, name, bindings } => {
                let is_enum = self.types.as_enum(subject.ty).is_some();
                let is_variant = is_enum && self.member(subject.ty, &name.text).is_some();
                let could_be_variable = qualifier.is_none() && bindings.is_none() && !is_variant;
                let is_variable = self.scope.find(&name.text).is_some();
                if !could_be_variable || (!is_variable && is_enum) {
                    return self.variant_pattern(qualifier.as_ref(), name, bindings.as_deref(), subject, shared);
                }
                if !is_variable && name.text == "nil" && self.types.as_optional(subject.ty).is_some() {
                    return Pattern::Variant(0, Vec::new());
                }
                let held = self.types.as_optional(subject.ty).filter(|&held| self.types.as_enum(held).is_some());
                if !is_variable && held.is_some_and(|held| self.member(held, &name.text).is_some()) {
                    return self.variant_pattern(None, name, None, subject, shared);
                }
                if !is_variable {
                    if !self.is_vague(subject.ty) {
                        let error = Diagnostic::new(
                            Code::UnknownVariable,
                            format!("unknown variable `{}`", name.text),
                            name.span,
                            "not declared",
                        );
                        let help = match self.types.as_optional(subject.ty) {
                            Some(_) => crate::mismatches::TEST_IT_FIRST,
                            None => "a name in a pattern is compared, not bound; `_` matches anything",
                        };
                        self.fail_unknown(&name.text, error.help(help));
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
            value => {
                self.note_compared(&value);
                Pattern::Equal(value)
            }
        }
    }

    fn variant_pattern(
        &mut self,
        qualifier: Option<&TypeName>,
        name: &'a Name,
        bindings: Option<&'a [Name]>,
        subject: Expected,
        shared: Option<LocalId>,
    ) -> Pattern {
        let found = self.find_variant(qualifier, name, subject);
        let payload = found.map(|position| self.payload(subject.ty, position));
        let fitting =
            payload.as_ref().filter(|payload| bindings.is_none_or(|bindings| bindings.len() == payload.len()));
        if let (Some(payload), None, Some(bindings)) = (&payload, fitting, bindings) {
            let title = format!("`{}` holds {}", name.text, counted(payload.len(), "value"));
            let error = Diagnostic::new(
                Code::ArgumentCount,
                title,
                name.span,
                format!("this pattern names {}", bindings.len()),
            );
            self.report(error.help("name each one, with `_` for those that you do not need"));
        }
        let bind = |(index, binding): (usize, &'a Name)| {
            let part = fitting.map_or(Type::UNKNOWN.into(), |payload| payload[index]);
            (binding.text != "_").then(|| self.bind_part(binding, part, shared))
        };
        let locals = bindings.unwrap_or_default().iter().enumerate().map(bind).collect();
        found.map_or(Pattern::Any, |position| Pattern::Variant(position, locals))
    }

    fn bind_part(&mut self, name: &'a Name, part: Expected, shared: Option<LocalId>) -> LocalId {
        let Some(id) = self.scope.find(&name.text).filter(|&id| shared.is_some_and(|first| id >= first)) else {
            let id = self.scope.declare(name, part.ty);
            let local = self.scope.local(id);
            (local.atoms, local.provenance) = (part.atoms, crate::typed::Provenance::Payload);
            return id;
        };
        self.note(name.span, |this| this.variable_symbol(id));
        let local = self.scope.locals[id.index()];
        if !self.could_be(part.ty, local.ty) {
            self.report(self.mismatch(
                part.ty,
                name.span,
                Expected::because(local.ty, local.span, "it got its type here"),
            ));
        }
        id
    }

    /// The variant's position.
    fn find_variant(&mut self, qualifier: Option<&TypeName>, name: &'a Name, subject: Expected) -> Option<usize> {
        let ty = match qualifier {
            Some(written)
                if self.bare_generic(written).is_some_and(|item| self.definition_of(subject.ty) == Some(item)) =>
            {
                subject.ty
            }
            Some(written) if self.bare_generic(written).is_some() && self.is_vague(subject.ty) => return None,
            Some(written) => self.value_type(written),
            None => subject.ty,
        };
        if self.hint(subject.ty, ty) || self.is_vague(subject.ty) || self.is_vague(ty) {
            return None;
        }
        let span: Span = qualifier.map_or(name.span, |qualifier| qualifier.span.to(name.span));
        let help = self.types.as_optional(subject.ty).map(|_| crate::mismatches::TEST_IT_FIRST);
        if ty != subject.ty {
            self.report(self.mismatch(ty, span, subject).maybe_help(help));
        } else if self.types.as_enum(ty).is_none() {
            let title = format!("`{}` has no variants", self.types.name(ty));
            self.report(
                Diagnostic::new(Code::TypeMismatch, title, span, "this pattern is for an enum").maybe_help(help),
            );
        } else if let Some(position) = self.member(ty, &name.text) {
            self.note(name.span, |this| this.member_symbol(ty, position));
            return Some(position);
        } else {
            self.fail_unknown(&name.text, self.unknown_member(ty, name));
        }
        None
    }
}
