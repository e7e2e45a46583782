//! The code around a builtin that takes a template, such as `load_value`, which evaluates the defaults that it asks for.

use chasm_syntax::Span;
use chasm_types::{Routine, Type, TypeKind, field_number};

use crate::Checker;
use crate::typed::{Expression, Kind, Loop, Match, Over, Pattern};

impl Checker<'_> {
    /// Each field that has a default and that a value of this type can hold: its number, its struct and its position.
    pub(crate) fn fields_with_defaults(&self, ty: Type) -> Vec<(i64, usize, usize)> {
        let mut fields = Vec::new();
        for owner in self.types.structs_within(ty) {
            let TypeKind::Struct(index) = *self.types.kind(owner) else { continue };
            let defaults = self.definitions.structs.get(&index).into_iter().flat_map(|source| &source.defaults);
            let positions = defaults.enumerate().filter_map(|(position, default)| default.map(|_| position));
            fields.extend(positions.map(|position| (field_number(owner, position) as i64, index, position)));
        }
        fields.sort_unstable();
        fields
    }

    pub(crate) fn finish_loading(&mut self, call: Kind, ty: Type, span: Span) -> Expression {
        let statement = |kind| Expression::new(kind, Type::VOID, span);
        let mut arms = Vec::new();
        for (number, index, position) in self.fields_with_defaults(ty) {
            let (field_type, (_, value)) =
                (self.types.structs[index].fields[position].ty, self.field_default(index, position, span));
            let give = Kind::Routine(Routine::GiveDefault, field_type, vec![value]);
            arms.push((Pattern::Equal(Expression::int(number, span)), statement(give)));
        }
        let mut steps = vec![statement(call)];
        if !arms.is_empty() {
            let wanted =
                || Expression::new(Kind::Routine(Routine::WantedDefault, Type::INT, Vec::new()), Type::INT, span);
            let is_any =
                Kind::Compare(chasm_syntax::tree::Operator::NotEqual, Box::new([wanted(), Expression::int(-1, span)]));
            let body = statement(Kind::Match(Box::new(Match { subject: wanted(), arms, must_match: false })));
            let over = Over::While(Expression::new(is_any, Type::BOOL, span));
            steps.push(statement(Kind::Loop(Box::new(Loop { over, body, assigned: Vec::new() }))));
        }
        steps.push(Expression::new(Kind::Routine(Routine::FinishLoading, ty, Vec::new()), ty, span));
        Expression::new(Kind::Block(steps), ty, span)
    }
}
