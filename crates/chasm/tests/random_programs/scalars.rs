//! Operators and builtins that give ints, floats, bools and strings. `depth` is that of the operands.

use crate::generator::Generator;
use crate::literals::int_text;
use crate::types::Type;

pub const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

impl Generator {
    pub fn int(&mut self, depth: usize) -> String {
        self.expression(&Type::Int, depth)
    }

    pub fn bool(&mut self, depth: usize) -> String {
        self.expression(&Type::Bool, depth)
    }

    fn float(&mut self, depth: usize) -> String {
        self.expression(&Type::Float, depth)
    }

    fn string(&mut self, depth: usize) -> String {
        self.expression(&Type::String, depth)
    }

    fn binary(&mut self, operators: &[&str], ty: &Type, depth: usize) -> String {
        let left = self.expression(ty, depth);
        let right = match self.below(20) {
            // A copy of more than a variable could hold an uncounted call.
            0 if depth == 0 => left.clone(),
            1..6 => self.construct(ty, 0),
            _ => self.expression(ty, depth),
        };
        format!("({left} {} {right})", self.pick(operators))
    }

    fn builtin(&mut self, choices: &[(&str, usize)], ty: &Type, depth: usize) -> String {
        let (name, count) = self.pick(choices);
        format!("{name}({})", self.arguments(&vec![ty.clone(); count], depth).join(", "))
    }

    fn limit(&mut self, ty: &Type, depth: usize) -> String {
        self.builtin(&[("min", 2), ("max", 2), ("abs", 1), ("clamp", 3)], ty, depth)
    }

    pub fn int_operation(&mut self, depth: usize) -> String {
        match self.below(26) {
            0..8 => self.binary(&["+", "+", "-", "*"], &Type::Int, depth),
            8..12 => format!("({} {} {})", self.int(depth), self.pick(&["/", "%"]), self.divisor()),
            12 if self.takes_risk() => self.binary(&["/", "%"], &Type::Int, depth),
            12 => format!("({} {} bit_or({}, 1))", self.int(depth), self.pick(&["/", "%"]), self.int(depth)),
            13 => format!("{}({}, {})", self.pick(&["floor_div", "floor_mod"]), self.int(depth), self.divisor()),
            14..17 => {
                let bits =
                    [("bit_and", 2), ("bit_or", 2), ("bit_xor", 2), ("bit_shl", 2), ("bit_shr", 2), ("bit_not", 1)];
                self.builtin(&bits, &Type::Int, depth)
            }
            17..19 => {
                let limited = self.limit(&Type::Int, depth);
                self.keep(&limited, &Type::Int)
            }
            19 => format!("(-{})", self.int(depth)),
            24..26 => format!("({})", self.bit_operators(0, depth)),
            20 => format!("to_int({})", self.float(depth)),
            21 => {
                format!("({} + \"xy\")[{}]", self.string(depth), self.index(&Type::Fixed(Type::Int.into(), 2), depth))
            }
            _ => {
                let ty = self.type_where(|ty| ty.is_container() || *ty == Type::String).expect("strings are listed");
                format!("{}.len", self.expression(&ty, depth))
            }
        }
    }

    pub fn float_operation(&mut self, depth: usize) -> String {
        match self.below(14) {
            0..7 => self.binary(&["+", "+", "-", "-", "*", "*", "/", "%"], &Type::Float, depth),
            7 => format!("({} {} {})", self.float(depth), self.pick(&["+", "-", "*", "/"]), self.int(depth)),
            8 => format!("to_float({})", self.int(depth)),
            9 => format!("(-{})", self.float(depth)),
            10..12 => self.limit(&Type::Float, depth),
            _ => {
                let plain = [("floor", 1), ("ceil", 1), ("round", 1), ("sqrt", 1), ("fract", 1), ("lerp", 3)];
                let choosing = [("wrap", 3), ("move_toward", 3), ("snap", 2), ("smooth_step", 3), ("sign", 1)];
                self.builtin(&[&plain[..], &choosing, &[("sin", 1), ("atan2", 2)]].concat(), &Type::Float, depth)
            }
        }
    }

    pub fn bool_operation(&mut self, depth: usize) -> String {
        match self.below(20) {
            0..6 => self.binary(&COMPARISONS, &Type::Int, depth),
            6..8 => self.binary(&COMPARISONS, &Type::Float, depth),
            8 => self.binary(&COMPARISONS, &Type::String, depth),
            9..11 => {
                let ty = Some(self.any_type()).filter(|ty| ty.highest_rank() == 0).unwrap_or(Type::Int);
                self.binary(&["==", "!="], &ty, depth)
            }
            11..14 => {
                let mut chain = self.bool(depth);
                for _ in 0..self.between(1, 3) {
                    chain = format!("{chain} {} {}", self.pick(&["and", "or"]), self.bool_operation(0));
                }
                format!("({chain})")
            }
            14 => format!("(not {})", self.bool_operation(depth)),
            15..19 => self.range_test(),
            _ => self.membership(depth).unwrap_or_else(|| self.bool(depth)),
        }
    }

    /// Several comparisons of one value with constants, which the optimiser merges or decides.
    pub fn range_test(&mut self) -> String {
        let value = self.int(0);
        let joiner = self.pick(&[" and ", " or "]);
        let tests =
            self.repeat(2, 3, |this| format!("{value} {} {}", this.pick(&COMPARISONS), int_text(this.int_value())));
        match self.below(4) {
            0 => format!("({value} < 0 or {value} >= {})", self.int(0)),
            1 => format!("({value} >= {} and {value} < {})", int_text(self.int_value()), int_text(self.int_value())),
            _ => format!("({})", tests.join(joiner)),
        }
    }

    fn membership(&mut self, depth: usize) -> Option<String> {
        let ty = self.type_where(|ty| ty.is_container() && ty.highest_rank() == 0)?;
        let container = self.expression(&ty, depth);
        Some(match &ty {
            Type::Map(key, _) => format!("{container}.has({})", self.key(key, depth)),
            _ => format!("{container}.contains({})", self.expression(ty.as_array()?.0, depth)),
        })
    }

    pub fn string_operation(&mut self, depth: usize) -> String {
        match self.below(10) {
            0..3 => format!("({} + {})", self.string(depth), self.short_string(depth)),
            3 => format!("({} + {})", self.short_string(depth), self.string(depth)),
            4..6 => format!("\"#{{{}}}{}#{{{}}}\"", self.string(0), self.pick(&["", "-"]), self.int(0)),
            6 => format!("{}.{}()", self.string(depth), self.pick(&["upper", "lower", "trim"])),
            7 => format!("{}.slice({}, {})", self.string(depth), self.int(0), self.int(depth)),
            8 => self.format_spec(),
            _ => self.short_string(depth),
        }
    }

    /// Joining two strings of any length could double them on every turn of a loop.
    pub fn short_string(&mut self, depth: usize) -> String {
        match self.below(6) {
            0 => self.construct(&Type::String, 0),
            1 => format!("int_to_str({})", self.int(depth)),
            2 => format!("\"#{{{}}}\"", self.float(0)),
            _ => format!("short({})", self.string(depth)),
        }
    }
}
