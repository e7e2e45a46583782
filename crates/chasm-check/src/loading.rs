//! The code around a builtin that gives a value of the program's choosing, such as `load_value` or `load_data`. It evaluates
//! the defaults that the builtin asks for.

use chasm_syntax::tree::{self, ExpressionKind, Operator};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Routine, Type, TypeKind, field_number};

use crate::Checker;
use crate::arguments::Site;
use crate::calls::Callee;
use crate::statements::Want;
use crate::typed::{Arm, Expression, Kind, Loop, Match, Over, Pattern};

/// A field's number, its struct and its position.
type Field = (i64, Type, usize);

impl<'a> Checker<'a> {
    /// Each field that has a default and that a value of this type can hold.
    pub(crate) fn fields_with_defaults(&self, ty: Type) -> Vec<Field> {
        let mut fields = Vec::new();
        for owner in self.restorable_within([ty]).into_iter().filter(|&ty| self.types.as_struct(ty).is_some()) {
            let positions = self.defaulted_fields(owner);
            fields.extend(positions.map(|position| (field_number(owner, position) as i64, owner, position)));
        }
        fields.sort_unstable();
        fields
    }

    /// Those that a data file's reader cannot fill by itself: they have a default, or a zero with something in it.
    fn fields_made_by_code(&self, ty: Type) -> Vec<Field> {
        let mut fields = Vec::new();
        for owner in self.types.within(ty).into_iter().filter(|&ty| self.types.as_struct(ty).is_some()) {
            let has_default = Vec::from_iter(self.defaulted_fields(owner));
            for (position, field) in self.types.as_struct(owner).iter().flat_map(|one| &one.fields).enumerate() {
                let is_blank = (Type::INT..=Type::STRING).contains(&field.ty)
                    || matches!(self.types.kind(field.ty), TypeKind::Optional(_) | TypeKind::Function(..))
                    || self.types.is_plain_enum(field.ty);
                if !is_blank || has_default.binary_search(&position).is_ok() {
                    fields.push((field_number(owner, position) as i64, owner, position));
                }
            }
        }
        fields.sort_unstable();
        fields
    }

    /// Whether the builtin of this name takes its result's type from the context.
    pub(crate) fn wants_type(&self, name: &str) -> bool {
        self.overloads.get(name).is_some_and(|ids| self.builtins[ids[0].index()].wanted_result().is_some())
    }

    /// Completes a call of such a builtin, and leaves any other alone.
    pub(crate) fn give_wanted_type(&mut self, mut call: Expression, site: &Site) -> Expression {
        let Kind::Builtin(id, arguments) = &mut call.kind else { return call };
        let (signature, span) = (self.builtins[id.index()], site.span);
        let Some(is_optional) = signature.wanted_result() else { return call };
        let expected = if let Want::Type(expected) = site.want { Some(expected.ty) } else { None };
        let ty = site.type_arguments.first().copied().or(expected).map(|ty| self.resolve(ty));
        let is_value = |ty: &Type| *ty != Type::VOID && !matches!(self.types.kind(*ty), TypeKind::Tuple(_));
        let Some(ty) = ty.filter(|ty| self.is_complete(*ty) && is_value(ty) && site.type_arguments.len() < 2) else {
            if ty == Some(Type::UNKNOWN) {
                return Expression::error(span);
            }
            let (name, mark) = (signature.name(), if is_optional { "?" } else { "" });
            let title = format!("`{name}` has to know what type to give");
            let help = format!("write `items :: {mark}[]Item = {name}(...)` or `{name}[[]Item](...)`");
            return self.fail(Diagnostic::new(Code::TypeMismatch, title, span, "nothing here says").help(help));
        };
        let ty = if is_optional { self.types.optional(ty) } else { ty };
        let fields = self.fields_made_by_code(ty);
        let parts = [Expression::int(ty.0.into(), span)].into_iter().chain(counted_numbers(&fields, span));
        arguments.push(self.tuple(parts.collect(), span));
        self.finish_loading(call.kind, ty, &fields, span)
    }

    /// In `parse_json(text) ?? fallback`, the context or else the fallback says what type the left side has.
    pub(crate) fn type_to_parse(&mut self, [left, right]: &'a [tree::Expression; 2], want: Want) -> Option<Type> {
        let call = match &left.kind {
            ExpressionKind::Binary(Operator::Pipe, sides) => &sides[1],
            _ => left,
        };
        let name = match &call.kind {
            ExpressionKind::Call(call) => &call.name.text,
            ExpressionKind::Variable(name) if !std::ptr::eq(call, left) => name,
            _ => return None,
        };
        if !self.wants_type(name) || !matches!(self.find_callee(name), Some(Callee::Builtin)) {
            return None;
        }
        let ty = self.wanted(want).map(|wanted| wanted.ty).filter(|&ty| self.is_complete(ty));
        let present = self.scope.present.clone();
        let ty = ty.unwrap_or_else(|| self.quietly(|this| this.infer(right).ty));
        self.scope.present = present;
        (ty > Type::UNKNOWN).then(|| self.types.optional(ty))
    }

    pub(crate) fn finish_loading(&mut self, call: Kind, ty: Type, fields: &[Field], span: Span) -> Expression {
        let statement = |kind| Expression::new(kind, Type::VOID, span);
        let mut arms = Vec::new();
        for &(number, owner, position) in fields {
            let (_, value) = self.field_default(owner, position, span);
            let give = Kind::Routine(Routine::GiveDefault, self.expected_of_field(owner, position).ty, vec![value]);
            arms.push(Arm {
                patterns: vec![Pattern::Equal(Expression::int(number, span))],
                guard: None,
                body: statement(give),
            });
        }
        let mut steps = vec![statement(call)];
        if !arms.is_empty() {
            let wanted =
                || Expression::new(Kind::Routine(Routine::WantedDefault, Type::INT, Vec::new()), Type::INT, span);
            let is_any = Kind::Compare(Operator::NotEqual, Box::new([wanted(), Expression::int(-1, span)]));
            let body = statement(Kind::Match(Box::new(Match { subject: wanted(), arms, must_match: false })));
            let over = Over::While(Expression::new(is_any, Type::BOOL, span));
            steps.push(statement(Kind::Loop(Box::new(Loop {
                over,
                body,
                assigned: Vec::new(),
                first_local: self.scope.next_local(),
            }))));
        }
        steps.push(Expression::new(Kind::Routine(Routine::FinishLoading, ty, Vec::new()), ty, span));
        Expression::new(Kind::Block(steps), ty, span)
    }
}

/// How many there are, and then the number of each.
pub fn counted_numbers(fields: &[Field], span: Span) -> impl Iterator<Item = Expression> {
    let numbers = [fields.len() as i64].into_iter().chain(fields.iter().map(|field| field.0));
    numbers.map(move |number| Expression::int(number, span))
}
