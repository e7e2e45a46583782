//! Short forms of what can also be spelled out, as the plain twin does.

use crate::generator::Generator;
use crate::literals::int_text;
use crate::twins::either;
use crate::types::Type;

/// From the loosest to the tightest.
const BIT_OPERATORS: [&[(&str, &str)]; 4] =
    [&[("|", "bit_or")], &[("^", "bit_xor")], &[("&", "bit_and")], &[("<<", "bit_shl"), (">>", "bit_shr")]];

/// Each spec, with what Rust makes of the value under it.
macro_rules! formatted {
    ($value:expr, $($spec:literal)*) => { [$(($spec, format!(concat!("{:", $spec, "}"), $value))),*] };
}

impl Generator {
    /// Without brackets, so that precedence decides.
    pub fn bit_operators(&mut self, level: usize, depth: usize) -> String {
        let Some(operators) = BIT_OPERATORS.get(level) else {
            let operand = self.int(depth);
            return if self.chance(15) { format!("{}({operand})", either("~", "bit_not")) } else { operand };
        };
        let mut chain = self.bit_operators(level + 1, depth);
        while self.chance(25) {
            let ((sign, function), right) = (self.pick(operators), self.bit_operators(level + 1, 0));
            let marks =
                [("", &*format!("{function}(")), (&format!(" {sign} "), ", "), ("", ")")].map(|(a, b)| either(a, b));
            chain = format!("{}{chain}{}{right}{}", marks[0], marks[1], marks[2]);
        }
        chain
    }

    pub fn format_spec(&mut self) -> String {
        let (ty, value, (spec, expected)) = match self.below(3) {
            0 => {
                let value = self.int_value();
                let all = formatted!(value, "03" "+" "+05" "4" "<6" "*^7" "x" "08X" "#x" "#010b" "o");
                (Type::Int, int_text(value), self.pick(&all))
            }
            1 => {
                let value = f64::from(self.random.i32(-100_000..100_000)) / 64.0;
                let all = formatted!(value, ".0" ".2" "+.1" "09.3" ">10.2" "_<9.1" ".2e");
                (Type::Float, format!("({value:?})"), self.pick(&all))
            }
            _ => {
                let value = self.pick(&["", "ab", "slime", "né"]);
                (Type::String, format!("{value:?}"), self.pick(&formatted!(value, "4" ">8" "-^7" ".2" ">4.1")))
            }
        };
        let value = if self.chance(50) { self.keep(&value, &ty) } else { value };
        either(format!("\"#{{{value}:{spec}}}\""), format!("{expected:?}"))
    }

    /// `a, b = b, a`
    pub fn multiple_assignment(&mut self) -> Option<String> {
        let ty = self.any_type();
        let places = [self.assignable(&ty, 0)?, self.assignable(&ty, 0)?];
        let other = if self.chance(60) { places[0].text.clone() } else { self.expression(&ty, 2) };
        let [first, second] = [(&places[0], &places[1].text), (&places[1], &other)]
            .map(|(place, value)| if place.is_attribute() { self.keep(value, &ty) } else { value.clone() });
        let (held, [left, right]) = (self.name("held"), places.each_ref().map(|place| &place.text));
        let second_held = self.keep(&format!("second_{held}"), &ty);
        let one_by_one = format!(
            "{held} = {first}\nsecond_{held} = {second}\n{left} = {}\n{right} = {second_held}",
            self.keep(&held, &ty)
        );
        let at_once = format!("{left}, {right} = {first}, {second}");
        Some(either(at_once, one_by_one) + &places[0].later_read + &places[1].later_read)
    }

    /// `Thing{ field0 }`
    pub fn field_shorthand(&mut self) -> Option<String> {
        let Type::Struct(record) = self.type_where(|ty| matches!(ty, Type::Struct(_)))? else { return None };
        let (value, literal) = (self.expression(&record.fields[0], 0), either("field0", "field0: field0"));
        Some(format!("if true do\nfield0 = {value}\nprint({}{{ {literal} }})\nend", record.name))
    }

    /// `all`, `to_int` and `<` of an enum without payloads.
    pub fn enum_order(&mut self) -> Option<String> {
        let is_plain = |ty: &Type| matches!(ty, Type::Enum(it) if it.variants.iter().all(|one| one.fields.is_empty()));
        let ty = self.type_where(is_plain)?;
        let Type::Enum(declared) = &ty else { return None };
        let all: Vec<_> = declared.variants.iter().map(|variant| format!("{ty}.{}", variant.name)).collect();
        let (all, left, right) = (format!("[{}]", all.join(", ")), self.expression(&ty, 1), self.expression(&ty, 0));
        let shown = match self.below(3) {
            0 => either(format!("{ty}.all"), all),
            1 => either(format!("to_int({left})"), format!("{all}.index_of({left})")),
            _ => either(format!("{left} < {right}"), format!("{all}.index_of({left}) < {all}.index_of({right})")),
        };
        Some(format!("print({shown})"))
    }
}
