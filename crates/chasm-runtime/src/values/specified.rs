//! A number or a string as a hole's [`Specification`] shows it.

use chasm_types::{Slot, Specification, Type};

use crate::heap::{Heap, Text, bytes_of};
use crate::library::unicode;
use crate::{Stop, number_text};

impl Heap {
    /// # Safety
    /// The value has this type, which is int, float or string.
    pub(crate) unsafe fn format_as(&mut self, ty: Type, value: Slot, how: Specification) -> Result<Text, Stop> {
        let (prefix, digits) = match ty {
            Type::INT => int_parts(value as i64, how),
            Type::FLOAT => float_parts(f64::from_bits(value), how),
            _ => Default::default(),
        };
        // SAFETY: the caller's promise.
        let body = if ty == Type::STRING { first_letters(unsafe { bytes_of(value) }, how) } else { digits.as_bytes() };
        let width = if how.width == 0 { 0 } else { prefix.len() + unicode::width(body) };
        let missing = usize::from(how.width).saturating_sub(width);
        let is_finite = ty != Type::FLOAT || f64::from_bits(value).is_finite();
        let [before, zeros, after] = match how.align.unwrap_or(if ty == Type::STRING { '<' } else { '>' }) {
            _ if how.pads_with_zeros && is_finite => [0, missing, 0],
            '<' => [0, 0, missing],
            '^' => [missing / 2, 0, missing - missing / 2],
            _ => [missing, 0, 0],
        };
        let mut buffer = [0; 4];
        let fill = how.fill.unwrap_or(' ').encode_utf8(&mut buffer).as_bytes();
        let mut text = self.text_with_capacity(prefix.len() + body.len() + missing * fill.len())?;
        // A wide fill may leave a column over, which a space takes.
        let fill_width = unicode::width(fill).max(1);
        let padding = |columns: usize| [(fill, columns / fill_width), (&b" "[..], columns % fill_width)];
        let middle = [(prefix.as_bytes(), 1), (b"0", zeros), (body, 1)];
        for (piece, times) in padding(before).into_iter().chain(middle).chain(padding(after)) {
            (0..times).try_for_each(|_| self.append(&mut text, piece))?;
        }
        Ok(text)
    }
}

fn sign(is_negative: bool, how: Specification) -> &'static str {
    [["", "+"][usize::from(how.has_sign)], "-"][usize::from(is_negative)]
}

/// What comes before any padding zeros, and after them. Other bases show the bits of a negative number.
fn int_parts(value: i64, how: Specification) -> (String, String) {
    let (base, digits) = match how.style {
        Some('x') => ("0x", format!("{value:x}")),
        Some('X') => ("0x", format!("{value:X}")),
        Some('o') => ("0o", format!("{value:o}")),
        Some('b') => ("0b", format!("{value:b}")),
        _ => ("", value.unsigned_abs().to_string()),
    };
    ([sign(value < 0 && base.is_empty(), how), if how.has_prefix { base } else { "" }].concat(), digits)
}

fn float_parts(value: f64, how: Specification) -> (String, String) {
    let size = value.abs();
    let digits = match (how.style, how.precision.map(usize::from)) {
        (Some(_), Some(precision)) if size.is_finite() => format!("{size:.precision$e}"),
        (Some(_), None) if size.is_finite() => format!("{size:e}"),
        (None, Some(precision)) if size.is_finite() => format!("{size:.precision$}"),
        _ => String::from_utf8_lossy(&number_text::general(size)).into(),
    };
    (sign(value.is_sign_negative() && !value.is_nan(), how).into(), digits)
}

fn first_letters(text: &[u8], how: Specification) -> &[u8] {
    let length = how.precision.map(|count| unicode::characters(text).take(count.into()).map(<[u8]>::len).sum());
    &text[..length.unwrap_or(text.len())]
}
