//! `x += f()` reads `x` after an `f` that may wait, since anything can happen to `x` meanwhile.

use crate::tasks::Tasks;
use crate::typed::{Expression, Function, FunctionId, Kind, Local, LocalId, Provenance, Storage};

struct Rewriting<'a> {
    id: FunctionId,
    tasks: &'a Tasks,
    locals: Vec<Local>,
    /// What now comes before the update.
    first: Vec<Expression>,
}

/// A function that takes a ref cannot wait, though its closures may.
pub fn read_targets_late(id: FunctionId, function: &mut Function, takes_ref: bool, tasks: &Tasks) {
    let mut rewriting = Rewriting { id, tasks, locals: std::mem::take(&mut function.locals), first: Vec::new() };
    function.bodies().skip(usize::from(takes_ref)).for_each(|body| _ = rewriting.expression(body));
    function.locals = rewriting.locals;
}

impl Rewriting<'_> {
    /// Says whether it may wait.
    fn expression(&mut self, expression: &mut Expression) -> bool {
        let (mut any, mut last) = (false, false);
        expression.for_each_part(|part| {
            last = self.expression(part);
            any |= last;
        });
        match &mut expression.kind {
            Kind::Call(..) => any |= self.tasks.calls.contains_key(&(self.id, expression.span)),
            Kind::Update(sides) if last => {
                self.hold_indices(&mut sides[0]);
                self.hold_operands(&mut sides[1]);
                let update = std::mem::replace(expression, Expression::error(expression.span));
                *expression = update.after(std::mem::take(&mut self.first));
            }
            _ => {}
        }
        any
    }

    /// Which element is meant is still settled first.
    fn hold_indices(&mut self, place: &mut Expression) {
        match &mut place.kind {
            Kind::Local(_) | Kind::Attribute(_) => {}
            Kind::Field(owner, _) | Kind::Instance(owner) => self.hold_indices(owner),
            Kind::Element(parts) => {
                self.hold_indices(&mut parts[0]);
                self.hold(&mut parts[1]);
            }
            Kind::Entry(parts) | Kind::AddedEntry(parts) => {
                self.hold_indices(&mut parts[0]);
                self.hold(&mut parts[1]);
            }
            _ => self.hold(place),
        }
    }

    /// The operation may stand inside conversions, and its first operand is the target's value.
    fn hold_operands(&mut self, value: &mut Expression) {
        let mut parts = Vec::new();
        value.for_each_part(|part| parts.push(part));
        match &mut parts[..] {
            [only] => self.hold_operands(only),
            [_, operands @ ..] => operands.iter_mut().for_each(|operand| self.hold(operand)),
            [] => {}
        }
    }

    fn hold(&mut self, part: &mut Expression) {
        if matches!(part.kind, Kind::Scalar(_) | Kind::Closure(_) | Kind::Default(_) | Kind::Reference { .. }) {
            return;
        }
        let (id, ty, span) = (LocalId::new(self.locals.len()), part.ty, part.span);
        let (name, storage, provenance) = (Default::default(), Storage::Value, Provenance::New);
        self.locals.push(Local { name, span, ty, storage, provenance, is_assigned: false, is_captured: false });
        let read = || Expression::new(Kind::Local(id), ty, span);
        self.first.push(Expression::assign(read(), std::mem::replace(part, read())));
    }
}
