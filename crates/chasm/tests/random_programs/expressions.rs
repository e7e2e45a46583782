//! Expressions that can have any type. Each is written so that it can stand as an operand without more brackets.

use crate::generator::Generator;
use crate::literals::{ATOMS, STRINGS};
use crate::twins::either;
use crate::types::{Enum, Type};

struct Arm {
    patterns: Vec<String>,
    guard: Option<String>,
    body: String,
}

impl Arm {
    /// No other arm has these patterns, so a guard that fails leads to the default.
    fn text(&self, default: &str) -> String {
        let Arm { patterns, guard, body } = self;
        let (test, plain_body) = match guard {
            Some(guard) => (format!(" if {guard}"), format!("if {guard} do\n{body}\nelse\n{default}\nend")),
            None if patterns.len() == 1 => return format!("when {} -> do\n{body}\nend", patterns[0]),
            None => (String::new(), body.clone()),
        };
        let plain: String =
            patterns.iter().map(|pattern| format!("when {pattern} -> do\n{plain_body}\nend\n")).collect();
        either(format!("when {}{test} -> do\n{body}\nend", patterns.join(", ")), plain)
    }
}

impl Generator {
    pub fn expression(&mut self, ty: &Type, depth: usize) -> String {
        self.charge(1);
        let chosen = match depth.checked_sub(1) {
            Some(inner) => self.compound(ty, inner),
            None => self.chance(75).then(|| self.readable(ty, 0)).flatten(),
        };
        chosen.unwrap_or_else(|| if depth == 0 { self.construct(ty, 0) } else { self.operation(ty, depth - 1) })
    }

    pub fn arguments(&mut self, types: &[Type], depth: usize) -> Vec<String> {
        types.iter().map(|ty| self.expression(ty, depth)).collect()
    }

    fn compound(&mut self, ty: &Type, depth: usize) -> Option<String> {
        match self.below(40) {
            0..10 => self.readable(ty, depth + 1),
            10..16 => self.call(|results| results == [ty.clone()], depth).map(|(call, _)| call),
            16..19 => {
                let (test, yes, no) = (self.bool(depth.max(1)), self.arm_value(ty, depth), self.arm_value(ty, depth));
                Some(format!("(if {test} do\n{yes}\nelse\n{no}\nend)"))
            }
            19 => Some(format!("({})", self.case(depth, true, |this| this.arm_value(ty, 0)))),
            20..23 => self.part_of_temporary(ty, depth),
            23..26 => self.with_fallback(ty, depth),
            26 => Some(format!("{}({})", either("same", ""), self.expression(ty, depth))),
            _ => None,
        }
    }

    /// Statements in here run while the operands around them are pending, and may change or abandon them.
    fn arm_value(&mut self, ty: &Type, depth: usize) -> String {
        self.scoped(|this| {
            let has_statement = this.body.statements_left > 0 && this.chance(35);
            let statement = if has_statement { this.statement() + "\n" } else { String::new() };
            statement + &this.expression(ty, depth)
        })
    }

    fn part_of_temporary(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let whole = self.type_where(|whole| match whole {
            Type::Map(_, value) => **value == *ty,
            _ => whole.parts().contains(ty),
        })?;
        let value = self.expression(&whole, depth);
        Some(match &whole {
            Type::Struct(record) => format!("{value}.field{}", record.fields.iter().position(|field| field == ty)?),
            Type::Map(key, _) => format!("{value}.get_or({}, {})", self.key(key, depth), self.expression(ty, depth)),
            _ => format!("{value}.get({})", self.index(&whole, depth)),
        })
    }

    fn operation(&mut self, ty: &Type, depth: usize) -> String {
        match ty {
            Type::Int => self.int_operation(depth),
            Type::Float => self.float_operation(depth),
            Type::Bool => self.bool_operation(depth),
            Type::String => self.string_operation(depth),
            _ if ty.is_linked() && self.chance(30) => {
                format!("({}.next ?? {})", self.expression(ty, depth), self.expression(ty, 0))
            }
            Type::Struct(record) if self.chance(40) => {
                let field = self.below(record.fields.len());
                let (original, value) = (self.expression(ty, depth), self.expression(&record.fields[field], depth));
                format!("({original} with {{ field{field}: {value} }})")
            }
            Type::List(_) if self.chance(15) => format!("{}.copy()", self.expression(ty, depth)),
            _ if self.chance(10) => format!("copy_to_script({})", self.expression(ty, depth)),
            _ if self.chance(50) => self.expression(ty, 0),
            _ => self.construct(ty, depth),
        }
    }

    pub fn case(&mut self, depth: usize, is_value: bool, mut arm: impl FnMut(&mut Self) -> String) -> String {
        let declared = self.type_where(|ty| matches!(ty, Type::Enum(_))).filter(|_| self.chance(60));
        let ty = declared.unwrap_or_else(|| self.pick(&[Type::Int, Type::Int, Type::Int, Type::String, Type::Atom]));
        let mut subject = self.expression(&ty, depth);
        let mut arms = Vec::new();
        let mut needs_default = if is_value { !self.takes_risk() } else { self.chance(50) };
        if let Type::Enum(declared) = &ty {
            arms = self.variant_arms(declared, &mut arm);
            needs_default = is_value && arms.len() < declared.variants.len();
        } else {
            if ty == Type::Int && self.chance(50) {
                subject = format!("{subject} % {}", self.between(3, 8));
            }
            for patterns in self.patterns(&ty).chunks(self.pick(&[1, 1, 2])) {
                arms.push(self.arm(patterns.to_vec(), &mut arm));
            }
        }
        let default = (needs_default || arms.iter().any(|arm| arm.guard.is_some())).then(|| arm(self));
        let mut lines: Vec<_> = arms.iter().map(|arm| arm.text(default.as_deref().unwrap_or_default())).collect();
        lines.extend(default.map(|body| format!("when _ -> do\n{body}\nend")));
        format!("case {subject} do\n{}\nend", lines.join("\n"))
    }

    fn arm(&mut self, patterns: Vec<String>, body: &mut impl FnMut(&mut Self) -> String) -> Arm {
        Arm { patterns, guard: self.chance(12).then(|| self.bool(1)), body: body(self) }
    }

    fn variant_arms(&mut self, declared: &Enum, arm: &mut impl FnMut(&mut Self) -> String) -> Vec<Arm> {
        let mut arms = Vec::new();
        for variant in declared.variants.iter().rev() {
            if arms.is_empty() || self.chance(80) {
                arms.push(self.scoped(|this| {
                    let names: Vec<_> = variant.fields.iter().map(|ty| this.declare_constant("bound", ty)).collect();
                    this.arm(vec![variant.applied_to(&names)], arm)
                }));
            }
        }
        arms
    }

    fn patterns(&mut self, ty: &Type) -> Vec<String> {
        let mut patterns: Vec<String> = match ty {
            Type::String => self.repeat(1, 3, |this| this.pick(&STRINGS).into()),
            Type::Atom => self.repeat(1, 4, |this| this.pick(&ATOMS).into()),
            _ if self.chance(50) => {
                let first = self.random.i64(-2..3);
                (first..first + self.random.i64(2..6)).map(|value| value.to_string()).collect()
            }
            _ => self.repeat(1, 5, |this| this.int_value().max(i64::MIN + 1).to_string()),
        };
        patterns.sort();
        patterns.dedup();
        patterns
    }
}
