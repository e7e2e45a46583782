use chumsky::prelude::*;
use chumsky::primitive::select;

use super::expressions::operator;
use super::{Grammar, Problem, Rule, line_breaks, quiet, token};
use crate::token::Kind;
use crate::tree::{
    Annotation, Assignment, Block, Expression, For, Lifetime, Operator, Statement, StatementKind, TypeName,
};

/// The three rules that contain one another, and the one for the types in them.
pub(super) struct Code<'a> {
    pub ty: Rule<'a, TypeName>,
    pub expression: Rule<'a, Expression>,
    pub statement: Rule<'a, Statement>,
    pub block: Rule<'a, Block>,
}

/// What follows the expression that starts a statement.
enum Rest {
    Assign(Annotation, Option<Operator>, Expression),
    Unpack(Vec<Expression>, Vec<Expression>),
}

impl<'a> Grammar<'a> {
    pub(super) fn code(self) -> Code<'a> {
        let ty = self.type_name();
        let annotation = self.annotation(ty.clone());
        // `recursive` refers to itself weakly, so the rules are freed after use.
        let expression = recursive(|expression| {
            let expression = expression.boxed();
            let block = self.block(expression.clone(), &annotation);
            let single = self.statement(expression.clone(), block.clone(), &annotation, Place::Arm);
            let single = single.map(|statement| vec![statement]);
            let arm_body = block.clone().delimited_by(quiet(Kind::Do), token(Kind::End)).or(single).boxed();
            self.expression(expression, block, arm_body, ty.clone())
        })
        .boxed();
        let block = self.block(expression.clone(), &annotation);
        let statement = self.statement(expression.clone(), block.clone(), &annotation, Place::Block);
        Code { ty, statement, expression, block }
    }

    fn block(self, expression: Rule<'a, Expression>, annotation: &Rule<'a, Annotation>) -> Rule<'a, Block> {
        recursive(|block| {
            let skipped = self.skip_until(|kind| matches!(kind, Kind::Newline | Kind::Else));
            let statement = self.statement(expression, block.boxed(), annotation, Place::Block);
            let statement = statement.recover_with(via_parser(skipped.map(Statement::error)));
            let goes_on = select! { kind if !matches!(kind, Kind::End | Kind::Else | Kind::Elsif) => () }.rewind();
            line_breaks().ignore_then(goes_on.ignore_then(statement).then_ignore(line_breaks()).repeated().collect())
        })
        .boxed()
    }

    fn statement(
        self,
        expression: Rule<'a, Expression>,
        block: Rule<'a, Block>,
        annotation: &Rule<'a, Annotation>,
        place: Place,
    ) -> Rule<'a, Statement> {
        let body = block.then_ignore(token(Kind::End));
        let header = self.header(expression.clone());
        let while_loop = quiet(Kind::While).ignore_then(self.condition(expression.clone())).then(body.clone());
        let variables = self.name().then(quiet(Kind::Comma).ignore_then(self.name()).or_not());
        let for_loop = variables.delimited_by(quiet(Kind::For), token(Kind::In)).then(header).then(body);
        let for_loop = for_loop.map(|(((first, second), source), body)| match second {
            None => For { key: None, variable: first, source, body },
            Some(variable) => For { key: Some(first), variable, source, body },
        });
        // In an arm a comma ends the arm, and what looks like a result may be the next arm's pattern.
        let most_results = if place == Place::Arm { 1 } else { usize::MAX };
        let result = expression.clone().then_ignore(select! { Kind::Arrow | Kind::FatArrow => () }.not());
        let results = result.separated_by(quiet(Kind::Comma)).at_least(1).at_most(most_results).collect();
        // A broken result must not pass for a bare `return` and another statement.
        let operand =
            select! { Kind::Name | Kind::Attribute | Kind::InterpolationStart if place == Place::Block => () };
        let results = results.or(operand.not().to(Vec::new()));
        let simple = choice((
            self.assignment_or_expression(expression, annotation.clone(), place),
            quiet(Kind::Return).ignore_then(results).map(StatementKind::Return),
            select! { Kind::Break => StatementKind::Break, Kind::Continue => StatementKind::Continue },
        ));
        let while_loop = while_loop.map(|(condition, body)| StatementKind::While(Box::new(condition), body));
        let any_loop = while_loop.or(for_loop.map(|for_loop| StatementKind::For(Box::new(for_loop))));
        // Without this, the start of a broken statement would pass for a whole one.
        let may_follow = |is_loop: bool| {
            select! {
                Kind::Newline | Kind::End | Kind::Else | Kind::Elsif | Kind::When | Kind::CloseBrace => (),
                Kind::Comma if place == Place::Arm => (),
                Kind::OpenParen | Kind::OpenBracket | Kind::Minus if is_loop => (),
                kind if Kind::starts_afresh(kind) || Kind::starts_definition(kind) => (),
            }
            .rewind()
        };
        let kind = simple.then_ignore(may_follow(false)).or(any_loop.then_ignore(may_follow(true)));
        kind.map_with(|kind, extra| Statement { kind, span: extra.span() }).boxed()
    }

    fn assignment_or_expression(
        self,
        expression: Rule<'a, Expression>,
        annotation: Rule<'a, Annotation>,
        place: Place,
    ) -> Rule<'a, StatementKind> {
        let assign = select! { kind if Kind::is_assignment(kind) => operator(kind) };
        let plain = assign
            .then(expression.clone())
            .map(|(operator, value)| Rest::Assign(Annotation::default(), operator, value));
        let annotated = annotation.then_ignore(token(Kind::Assign)).then(expression.clone());
        let more_targets = select! { Kind::Comma if place == Place::Block => () }.ignore_then(expression.clone());
        let values = expression.clone().separated_by(quiet(Kind::Comma)).at_least(1).collect();
        let unpack = more_targets.repeated().at_least(1).collect().then_ignore(token(Kind::Assign)).then(values);
        let rest = choice((
            plain,
            annotated.map(|(annotation, value)| Rest::Assign(annotation, None, value)),
            unpack.map(|(targets, value)| Rest::Unpack(targets, value)),
        ));
        let statement = expression.then(rest.or_not()).map(|(first, rest)| match rest {
            None => StatementKind::Expression(first),
            Some(Rest::Assign(annotation, operator, value)) => {
                StatementKind::Assign(Box::new(Assignment { target: first, annotation, operator, value }))
            }
            Some(Rest::Unpack(mut targets, value)) => {
                targets.insert(0, first);
                StatementKind::Unpack(targets, value)
            }
        });
        statement.boxed()
    }

    fn annotation(self, ty: Rule<'a, TypeName>) -> Rule<'a, Annotation> {
        let lifetime = select(move |kind, extra| {
            let span: crate::Span = extra.span();
            let is_named = |lifetime: &Lifetime| kind == Kind::Name && lifetime.name() == &self.source[span.range()];
            Lifetime::ALL.into_iter().find(is_named).map(|lifetime| (lifetime, span))
        });
        let with_lifetime =
            lifetime.then(ty.clone().or_not()).map(|(lifetime, ty)| Annotation { lifetime: Some(lifetime), ty });
        let only_type = ty.map(|ty| Annotation { lifetime: None, ty: Some(ty) });
        quiet(Kind::ColonColon).or(self.single_colon()).ignore_then(with_lifetime.or(only_type)).boxed()
    }

    /// `x: int`, reported and then read as `x :: int`.
    pub(super) fn single_colon(self) -> Rule<'a, ()> {
        let mistake = &("a type follows two colons", "write `name :: type`");
        quiet(Kind::Colon)
            .validate(move |(), extra, emitter| emitter.emit(Problem::known(extra.span(), mistake)))
            .boxed()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Block,
    Arm,
}

impl Statement {
    pub(super) fn error(span: crate::Span) -> Statement {
        Statement { kind: StatementKind::Error, span }
    }
}
