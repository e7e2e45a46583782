//! How a hole such as `#{x:>8.2}` shows its value: `[[fill]align][+][#][0][width][.precision][style]`.

use crate::Slot;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Specification {
    pub fill: Option<char>,
    /// `<`, `^` or `>`.
    pub align: Option<char>,
    pub has_sign: bool,
    /// Whether `0x`, `0o` or `0b` comes first.
    pub has_prefix: bool,
    pub pads_with_zeros: bool,
    pub width: u16,
    pub precision: Option<u16>,
    /// `x`, `X`, `o`, `b` or `e`.
    pub style: Option<char>,
}

impl Specification {
    pub fn parse(text: &str) -> Option<Specification> {
        let is_align = |sign: &char| "<^>".contains(*sign);
        let mut rest = text;
        let mut take = |wanted: &dyn Fn(&char) -> bool| {
            let first = rest.chars().next().filter(wanted)?;
            rest = &rest[first.len_utf8()..];
            Some(first)
        };
        let fill = take(&|_| text.chars().nth(1).is_some_and(|second| is_align(&second)));
        let align = take(&is_align);
        let [has_sign, has_prefix, pads_with_zeros] = ['+', '#', '0'].map(|flag| take(&|sign| *sign == flag).is_some());
        let width: String = std::iter::from_fn(|| take(&char::is_ascii_digit)).collect();
        let precision =
            take(&|sign| *sign == '.').map(|_| String::from_iter(std::iter::from_fn(|| take(&char::is_ascii_digit))));
        let style = take(&|sign| "xXobe".contains(*sign));
        let width = if width.is_empty() { 0 } else { width.parse().ok()? };
        let precision = precision.map(|digits| digits.parse()).transpose().ok()?;
        let whole = Specification { fill, align, has_sign, has_prefix, pads_with_zeros, width, precision, style };
        (rest.is_empty() && !text.is_empty()).then_some(whole)
    }

    /// As compiled code passes it.
    pub fn to_slots(self) -> [Slot; 2] {
        let code = |sign: Option<char>| sign.map_or(0, Slot::from);
        let flags =
            Slot::from(self.has_sign) | Slot::from(self.has_prefix) << 1 | Slot::from(self.pads_with_zeros) << 2;
        let precision = self.precision.map_or(0, |digits| Slot::from(digits) + 1);
        [
            code(self.fill) << 32 | code(self.align) << 16 | code(self.style) << 8 | flags,
            precision << 16 | Slot::from(self.width),
        ]
    }

    pub fn from_slots([signs, numbers]: [Slot; 2]) -> Specification {
        let sign = |code: Slot| char::from_u32(code as u32).filter(|&sign| sign != '\0');
        Specification {
            fill: sign(signs >> 32),
            align: sign(signs >> 16 & 0xff),
            style: sign(signs >> 8 & 0xff),
            has_sign: signs & 1 != 0,
            has_prefix: signs & 2 != 0,
            pads_with_zeros: signs & 4 != 0,
            width: numbers as u16,
            precision: (numbers >> 16).checked_sub(1).map(|digits| digits as u16),
        }
    }
}
