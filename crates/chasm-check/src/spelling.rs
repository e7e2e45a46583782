//! Suggestions for names that are not known.

use chasm_syntax::{Help, Remedy};

use crate::Checker;

/// What other languages call things, and what to write in Chasm.
const FOREIGN_NAMES: &[(&[&str], &str)] = &[
    (&["null", "None", "undefined"], "write `nil`, which an optional such as `?int` can be"),
    (&["self", "this"], "a function takes what it works on as a parameter; `x.f(a)` calls `f(x, a)`"),
    (&["println", "puts", "printf", "console"], "write `print(\"x is #{x}\")`"),
    (&["len", "length", "size"], "write `x.len`"),
    (&["copy", "clone"], "an array has `a.copy()`; `copy_to_script(x)` copies anything"),
    (&["append", "add"], "write `array.push(x)`"),
    (&["str", "tostring", "to_string", "to_str"], "write `\"#{x}\"`"),
    (&["int"], "write `to_int(x)`"),
    (&["float"], "write `to_float(x)`"),
    (&["math", "Math"], "`sqrt`, `floor` and the rest need no prefix"),
    (&["new"], "make a struct or an instance with `Name{ field: value }`"),
    (&["pass"], "remove it: a block may be empty"),
    (&["repeat"], "write `while condition do ... end`"),
    (&["random"], "write `rand()`, `rand_range(lo, hi)` or `rand_int(lo, hi)`"),
    (&["pairs", "ipairs", "enumerate"], "write `for i, x in array do` or `for k, v in map do`"),
    (&["each", "for_each", "foreach", "forEach"], "write `for x in array do`"),
    (&["ref"], "only a parameter can be a ref: `def f(x :: ref int)`"),
    (&["range"], "write `for i in from..to do`"),
    (&["i32", "i64", "u8", "u32", "u64", "usize", "integer"], "write `int`"),
    (&["double", "number"], "write `float`"),
    (&["boolean"], "write `bool`"),
];

impl Checker<'_> {
    /// Each search for help reads every name, so a file of nothing but mistakes would take quadratic time.
    pub(crate) fn can_search(&self) -> bool {
        self.diagnostics.len() <= 100 && self.index.is_none()
    }

    /// Help for an unknown name: a candidate that is nearly the same, or Chasm's word for it.
    pub(crate) fn suggest<'n>(&self, name: &str, candidates: impl Iterator<Item = &'n str>) -> Option<Help> {
        if !self.can_search() || name.len() > 100 {
            return None;
        }
        let foreign = FOREIGN_NAMES.iter().find(|entry| entry.0.contains(&name)).map(|entry| entry.1.into());
        // Among short names, two changes lead to nearly any other.
        let (wanted, furthest) = (name.to_lowercase(), (name.trim_start_matches(['@', ':']).len() / 3).min(3));
        let nearest = candidates
            .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= furthest)
            .map(|candidate| (strsim::osa_distance(&wanted, &candidate.to_lowercase()), candidate))
            .filter(|&(distance, _)| distance <= furthest)
            .min();
        foreign.or(nearest.map(|(_, candidate)| did_you_mean("", candidate)))
    }
}

/// Help that offers another name. `what` says what that is, as "the atom " does, or is empty.
pub fn did_you_mean(what: &str, name: &str) -> Help {
    Help::new(format!("did you mean {what}`{name}`?"), Remedy::Replace(name.into()))
}

/// "1 argument", "2 arguments".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "`a`, `b` and `c`", cut short if there are many.
pub fn listed<'n>(names: impl Iterator<Item = &'n str>) -> String {
    const MOST: usize = 12;
    let mut names: Vec<String> = names.map(|name| format!("`{name}`")).collect();
    if names.len() > MOST {
        let more = format!("{} more", names.len() - MOST + 1);
        names.splice(MOST - 1.., [more]);
    }
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.pop().unwrap_or_else(|| "none".into()),
    }
}
