//! Code that is allowed, but seldom means what it seems to.

use ahash::AHashMap;
use chasm_syntax::tree::{self, ExpressionKind, Operator};
use chasm_syntax::{Code, Diagnostic, Help, Remedy, Span};
use chasm_types::arithmetic::Binary;
use chasm_types::{AtomSet, Type};

use crate::Checker;
use crate::spelling::did_you_mean;
use crate::typed::{Expression, Kind};

#[derive(Default)]
pub struct AtomUses {
    /// Where each atom is written, or `None` if that is in several places.
    only_place: AHashMap<i64, Option<Span>>,
    compared: Vec<(i64, Span)>,
}

fn literal(value: &Expression) -> Option<i64> {
    if let Kind::Scalar(bits) = value.kind { Some(bits as i64) } else { None }
}

impl Checker<'_> {
    fn warn(&mut self, title: impl Into<String>, span: Span, message: &str, help: impl Into<Help>) {
        self.report(Diagnostic::new(Code::Suspicious, title, span, message).help(help));
    }

    pub(crate) fn text(&self, span: Span) -> &str {
        self.modules[span.file.0 as usize].text.get(span.range()).unwrap_or_default()
    }

    pub(crate) fn check_colour(&mut self, set: &AtomSet, value: &Expression) {
        let text = if set.noun == "colour" && literal(value).is_some() { self.text(value.span) } else { return };
        if text.to_lowercase().strip_prefix("0x").is_some_and(|digits| digits.replace('_', "").len() == 6) {
            let help = Help::new(format!("add the alpha: `{text}ff`"), Remedy::Replace(format!("{text}ff")));
            self.warn(
                "a colour has eight hex digits",
                value.span,
                "this has no red, and its last two digits are its alpha",
                help,
            );
        }
    }

    /// For an int that becomes a float, other than as an operand.
    pub(crate) fn check_whole_division(&mut self, value: &Expression) {
        let Kind::Binary(Binary::Divide, sides) = &value.kind else { return };
        if literal(&sides[0]).zip(literal(&sides[1])).is_none_or(|(a, b)| a.checked_rem(b) != Some(0)) {
            let help = "divide by a float, such as `2.0`, to keep it; `to_float(a / b)` says that this is meant";
            self.warn("this int division is used as a float", value.span, "its fraction is lost first", help);
        }
    }

    pub(crate) fn warn_of_float_division(&mut self, span: Span) {
        let message = "because a side comes from `abs`, `min`, `max` or `clamp`";
        self.warn(
            "these ints are divided as floats",
            span,
            message,
            "say which is meant: divide by a float, or put that side in `to_int(...)`",
        );
    }

    pub(crate) fn check_range(&mut self, from: &Expression, to: &Expression, step: Option<&Expression>, span: Span) {
        match (literal(from), literal(to), step.map_or(Some(1), literal)) {
            (.., Some(0)) => self.report(Diagnostic::new(
                Code::BadLiteral,
                "a range's step cannot be 0",
                span,
                "this would never end",
            )),
            (Some(from), Some(to), Some(1..)) if from > to => {
                self.warn(
                    "this range is empty",
                    span,
                    "it runs backwards",
                    format!("to count down, write `{from}..{to} by -1`"),
                );
            }
            (Some(from), Some(to), Some(..0)) if from < to => {
                self.warn(
                    "this range is empty",
                    span,
                    "its step leads away from its end",
                    format!("to count down, write `{to}..{from} by -1`"),
                );
            }
            _ => {}
        }
    }

    pub(crate) fn check_index(&mut self, index: &Expression) {
        if literal(index).is_some_and(|index| index < 0) {
            let help = "indices start at 0; the last element is `a[a.len - 1]`";
            self.warn("a negative index is always out of range", index.span, "this will fault", help);
        }
    }

    pub(crate) fn check_has_effect(&mut self, written: &tree::Expression, statement: &Expression) {
        let help = match statement.kind {
            Kind::Compare(Operator::Equal, _) => "to assign, write `=`",
            Kind::Binary(..) | Kind::Compare(..) => "assign it, or to return it, give the function a result type",
            Kind::Negate(_) | Kind::Scalar(_) if matches!(written.kind, ExpressionKind::Negate(_)) => {
                "to continue the line above, put the `-` at the end of that line"
            }
            Kind::Record(..) | Kind::New(_) if matches!(written.kind, ExpressionKind::With(..)) => {
                "`with` makes a copy; assign it: `p = p with { ... }`"
            }
            Kind::Closure(_) => "a closure does nothing until it is called",
            Kind::Call(function, _) if !matches!(statement.ty, Type::VOID | Type::UNKNOWN) => {
                return self.scope.dropped_calls.push((function, statement.span));
            }
            _ => return,
        };
        let warning = Diagnostic::new(Code::UnusedValue, "this value is not used", statement.span, "it is thrown away");
        self.report(warning.help(help));
    }

    /// Warns of `score = 1` where `@score = 1` was meant.
    pub(crate) fn check_forgotten_signs(&mut self) {
        for index in 0..self.scope.locals.len() {
            let local = self.scope.locals[index];
            // A variable that outlives the top level may be read later.
            if self.scope.mirrors.is_empty()
                && !local.is_used
                && local.first_value.is_some()
                && let Some(id) = self.find_attribute(&format!("@{}", local.name))
            {
                let (title, message) = ("this assignment changes nothing", "a new variable, which is never read");
                let warning = Diagnostic::new(Code::LostAssignment, title, local.span, message)
                    .label(self.globals.attributes[id.index()].settled.span, "the attribute of that name");
                self.report(warning.help(did_you_mean("", &format!("@{}", local.name))));
            }
        }
    }

    pub(crate) fn atom(&mut self, name: &str, span: Span) -> Expression {
        let atom = self.types.atom(name);
        let place = self.atom_uses.only_place.entry(atom).or_insert(Some(span));
        place.take_if(|first| *first != span);
        Expression::new(Kind::Scalar(atom as u64), Type::ATOM, span)
    }

    pub(crate) fn note_compared(&mut self, value: &Expression) {
        self.atom_uses
            .compared
            .extend(literal(value).filter(|_| value.ty == Type::ATOM).map(|atom| (atom, value.span)));
    }

    /// An atom that nothing else names can only be equal to one that comes from outside the program.
    pub(crate) fn check_compared_atoms(&mut self) {
        let AtomUses { only_place, mut compared } = std::mem::take(&mut self.atom_uses);
        compared.retain(|(atom, _)| only_place.get(atom).is_some_and(Option::is_some) && !self.is_continuing);
        compared.sort_unstable();
        compared.dedup();
        let spell = |atom: i64| format!(":{}", self.types.atom_name(atom));
        let is_lonely = |atom: &i64| compared.binary_search_by_key(atom, |one| one.0).is_ok();
        let others: Vec<String> = only_place
            .keys()
            .filter(|atom| !compared.is_empty() && !is_lonely(atom))
            .map(|&atom| spell(atom))
            .collect();
        for (name, span) in compared.iter().take(100).map(|&(atom, span)| (spell(atom), span)).collect::<Vec<_>>() {
            if let Some(help) = self.suggest(&name, others.iter().map(String::as_str)) {
                self.warn(format!("`{name}` appears nowhere else"), span, "so nothing is equal to it", help);
            }
        }
    }
}
