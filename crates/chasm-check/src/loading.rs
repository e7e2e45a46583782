//! The code around a builtin that takes a template, such as `load_value`, which evaluates the defaults that it asks for.

use chasm_syntax::Span;
use chasm_types::{Routine, Type, field_number};

use crate::Checker;
use crate::typed::{Arm, Expression, Kind, Loop, Match, Over, Pattern};

impl Checker<'_> {
    /// Each field that has a default and that a value of this type can hold: its number, its struct and its position.
    pub(crate) fn fields_with_defaults(&self, ty: Type) -> Vec<(i64, Type, usize)> {
        let mut fields = Vec::new();
        for owner in self.restorable_within([ty]).into_iter().filter(|&ty| self.types.as_struct(ty).is_some()) {
            let positions = self.defaulted_fields(owner);
            fields.extend(positions.map(|position| (field_number(owner, position) as i64, owner, position)));
        }
        fields.sort_unstable();
        fields
    }

    pub(crate) fn finish_loading(&mut self, call: Kind, ty: Type, span: Span) -> Expression {
        let statement = |kind| Expression::new(kind, Type::VOID, span);
        let mut arms = Vec::new();
        self.note_loading(ty);
        for (number, owner, position) in self.fields_with_defaults(ty) {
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
            let is_any =
                Kind::Compare(chasm_syntax::tree::Operator::NotEqual, Box::new([wanted(), Expression::int(-1, span)]));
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
