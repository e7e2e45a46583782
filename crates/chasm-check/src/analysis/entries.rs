//! A change that goes through an absent map key adds the entry, or it would be made to a zero that nobody keeps.

use ahash::AHashMap;
use chasm_types::{Signature, Type, Types};

use super::{Numbering, spread};
use crate::typed::{Expression, Function, Kind, Method};

pub fn add_written_entries(functions: &mut [Function], types: &Types, builtins: &[&Signature]) {
    let holds_shared_values = |ty| types.is_map(ty) && types.is_shared_within(types.key_and_value(ty).1);
    if !types.all().any(holds_shared_values) {
        return;
    }
    // Which functions change what a parameter refers to, by themselves or by passing it on.
    let parameters = Numbering::new(functions.iter().map(|function| function.locals.len()));
    let (mut is_changed, mut callers) = (vec![false; parameters.len()], vec![Vec::new(); parameters.len()]);
    let dispatchers: AHashMap<Type, usize> =
        functions.iter().zip(0..).filter_map(|(function, index)| Some((function.dispatches()?, index))).collect();
    for (index, function) in functions.iter_mut().enumerate() {
        // A function value may be any closure of its type, and is itself its dispatcher's first parameter.
        for closure in &function.closures {
            for (local, position) in closure.parameters.clone().zip(1..) {
                let passed = dispatchers.get(&closure.ty).map(|&dispatcher| (parameters.of(dispatcher, position), ()));
                callers[parameters.of(index, local)].extend(passed);
            }
        }
        for_each_change(function, builtins, &parameters, |changed, if_callee_changes| {
            let Kind::Local(id) = origin(changed, false).kind else { return };
            match (parameters.of(index, id.index()), if_callee_changes) {
                (own, Some(callee)) => callers[callee].push((own, ())),
                (own, None) => is_changed[own] = true,
            }
        });
    }
    spread(&callers, |callee, caller, ()| is_changed[callee] && !std::mem::replace(&mut is_changed[caller], true));
    for function in functions {
        for_each_change(function, builtins, &parameters, |changed, if_callee_changes| {
            if if_callee_changes.is_none_or(|parameter| is_changed[parameter]) {
                origin(changed, true);
            }
        });
    }
}

/// Visits each value whose referent is changed, and each argument with its parameter's number.
fn for_each_change(
    function: &mut Function,
    builtins: &[&Signature],
    parameters: &Numbering,
    mut visit: impl FnMut(&mut Expression, Option<usize>),
) {
    for body in function.bodies() {
        body.walk(&mut |expression| match &mut expression.kind {
            Kind::Assign(sides) | Kind::Update(sides) => {
                holder(&mut sides[0]).into_iter().for_each(|it| visit(it, None))
            }
            Kind::Reference { place, .. } => holder(place).into_iter().for_each(|it| visit(it, None)),
            Kind::Method(Method::Push | Method::Pop | Method::Swap | Method::Delete, parts) => {
                visit(&mut parts[0], None)
            }
            Kind::Routine(routine, _, parts) if routine.changes_container() => visit(&mut parts[0], None),
            Kind::Builtin(id, parts) if builtins[id.index()].changes_first_argument() => visit(&mut parts[0], None),
            Kind::Call(callee, arguments) => {
                for (position, argument) in arguments.iter_mut().enumerate() {
                    visit(argument, Some(parameters.of(callee.index(), position)));
                }
            }
            _ => {}
        });
    }
}

/// The array, map or instance that a place lies in.
fn holder(place: &mut Expression) -> Option<&mut Expression> {
    match &mut place.kind {
        Kind::Field(owner, _) => holder(owner),
        Kind::Instance(object) => Some(object),
        Kind::Element(parts) => Some(&mut parts[0]),
        Kind::Entry(parts) | Kind::AddedEntry(parts) => Some(&mut parts[0]),
        _ => None,
    }
}

/// What a path starts from. If `adds`, the entries on the way are marked.
fn origin(mut path: &mut Expression, adds: bool) -> &mut Expression {
    loop {
        if adds {
            path.add_if_absent();
        }
        if !matches!(
            path.kind,
            Kind::Field(..) | Kind::Instance(_) | Kind::Element(_) | Kind::Entry(_) | Kind::AddedEntry(_)
        ) {
            return path;
        }
        let mut first = None;
        path.for_each_part(|part| _ = first.get_or_insert(part));
        path = first.expect("each step has what it starts from");
    }
}

impl Expression {
    /// Makes the read of a map's entry add it.
    pub(crate) fn add_if_absent(&mut self) {
        // An entry's zero is only worked out when it is needed, which must not show for the default of `get_or`.
        let has_plain_default = match &mut self.kind {
            Kind::Method(Method::GetOr, parts) => !parts[2].has_effects(),
            _ => false,
        };
        self.kind = match std::mem::replace(&mut self.kind, Kind::Error) {
            Kind::Entry(parts) => Kind::AddedEntry(parts),
            Kind::Method(_, parts) if has_plain_default => parts.try_into().map_or(Kind::Error, Kind::AddedEntry),
            other => other,
        };
    }
}
