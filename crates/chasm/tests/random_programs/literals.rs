//! New values of each type, leaning towards the edges of their ranges.

use crate::generator::Generator;
use crate::twins::either;
use crate::types::{SHORTEST_LIST, Type};

/// The limits of the widths in which an instruction might hold a constant.
pub const EXTREME_INTS: [i64; 18] = [
    127,
    128,
    -129,
    255,
    256,
    32767,
    32768,
    -32769,
    65536,
    (1 << 31) - 1,
    1 << 31,
    -(1 << 31),
    1 << 32,
    1 << 62,
    i64::MAX - 1,
    i64::MAX,
    i64::MIN,
    i64::MIN + 1,
];
const FLOATS: [&str; 10] = ["0.0", "(-0.0)", "1.0", "(-1.0)", "0.5", "2.0", "0.1", "(-2.5)", "3.0", "100.25"];
const EXTREME_FLOATS: [&str; 6] = ["(0.0 / 0.0)", "(1.0 / 0.0)", "(-1.0 / 0.0)", "1.0e308", "5.0e-324", "9.3e18"];
pub const STRINGS: [&str; 6] = ["\"\"", "\"a\"", "\"b\"", "\"ab\"", "\"slime\"", "\"a longer piece of text\""];
pub const ATOMS: [&str; 4] = [":idle", ":walk", ":jump", ":fall"];

impl Generator {
    /// A literal, or a new value whose parts are expressions of this depth.
    pub fn construct(&mut self, ty: &Type, depth: usize) -> String {
        match ty {
            Type::Int => int_text(self.int_value()),
            Type::Float if self.chance(15) => self.pick(&EXTREME_FLOATS).into(),
            Type::Float => self.pick(&FLOATS).into(),
            Type::Bool => self.chance(50).to_string(),
            Type::Atom => self.pick(&ATOMS).into(),
            Type::String => self.pick(&STRINGS).into(),
            Type::Struct(record) => {
                let mut fields = Vec::new();
                for (index, field) in record.fields.iter().enumerate() {
                    if self.chance(65) {
                        fields.push(format!("field{index}: {}", self.expression(field, depth)));
                    }
                }
                format!("{}{{ {} }}", record.name, fields.join(", "))
            }
            Type::Enum(declared) => {
                let variant = &declared.variants[self.below(declared.variants.len())];
                format!("{}.{}", declared.name, variant.applied_to(&self.arguments(&variant.fields, depth)))
            }
            Type::List(element) => {
                let length = self.between(SHORTEST_LIST, SHORTEST_LIST + 2);
                self.array("array_filled", element, length, depth)
            }
            Type::Fixed(element, length) => self.array("array_fixed", element, *length, depth),
            Type::Map(key, value) => {
                let entry = |_| [self.key(key, depth), either(" => ", ", "), self.expression(value, depth)].concat();
                let entries = [0, 1].map(entry).join(", ");
                format!("{}{entries}{}", either("%{", self.helper("make", ty) + "("), either("}", ")"))
            }
            Type::Optional(value) => {
                let value = if self.chance(35) { "nil".into() } else { self.expression(value, depth) };
                self.keep(&value, ty)
            }
            Type::Function(callable) => match self.function_name(ty, callable).filter(|_| self.chance(60)) {
                Some(name) => name,
                None if self.body.closure_depth > 2 => format!("Pair[{ty}, int]{{}}.field0"),
                None => format!("({})", self.closure(callable, false)),
            },
        }
    }

    fn array(&mut self, maker: &str, element: &Type, length: usize, depth: usize) -> String {
        if length * element.size() > 8 || self.chance(40) {
            return format!("{maker}({length}, {})", self.expression(element, depth));
        }
        format!("[{}]", self.arguments(&vec![element.clone(); length], depth).join(", "))
    }

    pub fn int_value(&mut self) -> i64 {
        match self.below(20) {
            0..2 => self.pick(&EXTREME_INTS),
            2..5 => self.random.i64(-40..100),
            _ => self.random.i64(-2..9),
        }
    }

    pub fn divisor(&mut self) -> String {
        let value =
            if self.chance(40) { self.pick(&[-8, -1, 1, 2, 3, 4, 7, 8, 10, 16, 1000]) } else { self.int_value() };
        int_text(if value == 0 { 2 } else { value })
    }
}

pub fn int_text(value: i64) -> String {
    match value {
        i64::MIN => "0x8000000000000000".into(),
        _ if value < 0 => format!("({value})"),
        _ => value.to_string(),
    }
}
