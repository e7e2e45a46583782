//! The optimiser. Functions are done callees first, so that what is inlined has been optimised already.

mod attributes;
mod branches;
mod cache;
mod carry;
mod copy;
mod dead_code;
mod hoist;
mod inline;
mod literals;
mod promote;
mod simplify;
mod sink;
mod tidy;
mod unroll;
mod views;

use attributes::Attributes;
pub use cache::Cache;
use chasm_check::typed;

use crate::effects::Effects;
use crate::{CallGraph, Function, Program, Value};

/// How many times loops inside loops can be unrolled.
const UNROLL_ROUNDS: usize = 2;

/// Says which functions the cache has given in their finished form.
pub fn optimise(
    program: &mut Program,
    source: &typed::Program,
    (calls, effects): (&CallGraph, &Effects),
    mut cache: Option<&mut Cache>,
) -> Vec<bool> {
    cache.iter_mut().for_each(|cache| cache.begin(program));
    let mut attributes = Attributes::new(program, source);
    let mut inliner = inline::Inliner::new(program, source, calls);
    let mut is_reused = false;
    for (group, &id) in calls.groups.iter().flat_map(|group| group.iter().map(move |id| (group, id))) {
        if id == group[0] {
            is_reused = cache.as_mut().is_some_and(|cache| cache.reuse(group, program, &attributes, &inliner));
        }
        if is_reused {
            attributes.learn(id, &program.functions[id.index()]);
            inliner.note_done(id, &program.functions[id.index()]);
            continue;
        }
        let mut function = program.functions[id.index()].take();
        let improve = |function: &mut Function| {
            tidy::tidy(function);
            simplify::simplify(function, effects, &attributes);
            tidy::tidy(function);
            dead_code::remove(function);
        };
        let has_inlined = inliner.inline_calls(&mut function, id, program);
        improve(&mut function);
        if inliner.inline_recursion(&mut function, id, program) || has_inlined {
            improve(&mut function);
        }
        drop_idle_markers(&mut function, program);
        // A literal's length lets a loop over it be unrolled, and that makes its indices known.
        for round in 0..=UNROLL_ROUNDS {
            if literals::take_apart(&mut function, program) {
                improve(&mut function);
            }
            if round == UNROLL_ROUNDS || !inliner.unroll(&mut function, id) {
                break;
            }
            improve(&mut function);
        }
        drop_idle_markers(&mut function, program);
        literals::share(&mut function, program);
        hoist::hoist(&mut function, effects);
        attributes.learn(id, &function);
        inliner.note_done(id, &function);
        program.functions[id.index()] = function;
    }
    program.fixed_lengths = attributes.fixed_lengths().collect();
    let is_called = program.reachable_from(source.entry_points());
    let is_finished = cache.map(|cache| cache.keep(program, &is_called));
    // Each call of the others has been inlined.
    program.functions.iter_mut().zip(is_called).filter(|(_, is_called)| !is_called).for_each(|(one, _)| _ = one.take());
    is_finished.unwrap_or_default()
}

fn drop_idle_markers(function: &mut Function, program: &Program) {
    if program.inspection.detail.has_locals() && crate::inspection::drop_idle_markers(function, &program.sites) {
        dead_code::remove(function);
    }
}

/// The passes that need no other function. They come last, since they hide what the others look for.
pub fn finish(function: &mut Function, effects: &Effects) {
    if function.blocks.len() > 1 {
        finish_branches(function, effects);
    }
    views::avoid_slices(function);
}

fn finish_branches(function: &mut Function, effects: &Effects) {
    tidy::tidy(function);
    if branches::merge_range_tests(function) | branches::select_values(function) {
        tidy::tidy(function);
        hoist::hoist(function, effects);
    }
    promote::promote(function, effects);
    dead_code::remove(function);
    sink::sink(function, effects);
}

/// Values that have been replaced by others.
struct Aliases(Vec<Value>);

impl Aliases {
    fn new(function: &Function) -> Aliases {
        Aliases((0..function.value_count()).map(Value::new).collect())
    }

    fn set(&mut self, value: Value, replacement: Value) {
        self.0[value.index()] = replacement;
    }

    /// Values made after the table are never replaced.
    fn resolve(&mut self, value: Value) -> Value {
        let mut last = value;
        while let Some(&next) = self.0.get(last.index()).filter(|&&next| next != last) {
            last = next;
        }
        if last != value {
            self.set(value, last);
        }
        last
    }
}
