use std::io::Write;
use std::str::FromStr;

use memchr::memmem;

use super::unicode;
use crate::builtin::{AtomNumber, List, NewBuilder};
use crate::heap::{Heap, Text};
use crate::stop::quoted;
use crate::values::clamped_range;
use crate::{Builder, Items, Runtime, Stop, number_text};

const MOST_DECIMALS: usize = 100;
const SHORT_TEXT: usize = 16;

crate::builtins! {
    pub static STRINGS;

    /// The length in bytes.
    #[role(TextLength)]
    fn str_len(s: &[u8]) -> i64 {
        s.len() as i64
    }

    /// The byte at an index, as `s[index]` gives it. An index out of range is a fault.
    #[role(TextByte)]
    fn str_char_at(s: &[u8], index: i64) -> Result<i64, Stop> {
        let byte = usize::try_from(index).ok().and_then(|index| s.get(index));
        byte.map(|&byte| byte.into()).ok_or_else(|| Stop::string_index(index, s.len()))
    }

    /// The bytes from `from` up to but excluding `to`. Both are kept within the string.
    #[role(TextSlice)]
    fn str_slice(heap: &mut Heap, s: &[u8], from: i64, to: i64) -> Result<Text, Stop> {
        heap.finished_text(&s[clamped_range(from, to, s.len())])
    }

    /// `a + b`.
    #[role(Join)]
    fn str_concat(heap: &mut Heap, a: &[u8], b: &[u8]) -> Result<Text, Stop> {
        joined(heap, [a, b].into_iter(), b"")
    }

    /// `s`, `times` over.
    fn str_repeat(heap: &mut Heap, s: &[u8], times: i64) -> Result<Text, Stop> {
        heap.repeated_text(s, usize::try_from(times.max(0)).unwrap_or(usize::MAX))
    }

    /// In upper case, by Unicode's rules, so the length may change. Bytes that are not UTF-8 stay as they are.
    fn str_upper(heap: &mut Heap, s: &[u8]) -> Result<Text, Stop> {
        in_case(heap, s, <[u8]>::make_ascii_uppercase, char::to_uppercase)
    }

    /// In lower case, by Unicode's rules, so the length may change. Bytes that are not UTF-8 stay as they are.
    fn str_lower(heap: &mut Heap, s: &[u8]) -> Result<Text, Stop> {
        if s.is_ascii() || !str_contains(s, "Σ".as_bytes()) {
            return in_case(heap, s, <[u8]>::make_ascii_lowercase, char::to_lowercase);
        }
        // Only sigma's lower case depends on its neighbours.
        let mut text = heap.text_with_capacity(s.len())?;
        for chunk in s.utf8_chunks() {
            heap.append(&mut text, chunk.valid().to_lowercase().as_bytes())?;
            heap.append(&mut text, chunk.invalid())?;
        }
        Ok(text)
    }

    /// What a reader sees as characters: a letter with its accents is one, and so is an emoji or a flag.
    #[role(Yielding)]
    fn str_chars(heap: &mut Heap, s: &[u8]) -> Result<List<Text>, Stop> {
        List::collect(heap, unicode::characters(s))
    }

    /// The Unicode code points. A byte that is not UTF-8 gives 0xfffd.
    #[role(Yielding)]
    fn str_codepoints(heap: &mut Heap, s: &[u8]) -> Result<List<i64>, Stop> {
        List::collect(heap, unicode::code_points(s).map(|(point, _)| point as i64))
    }

    /// The columns that it takes in a terminal: two for a Chinese character or an emoji, and none for an accent.
    #[role(Yielding)]
    fn str_width(s: &[u8]) -> i64 {
        unicode::width(s) as i64
    }

    /// Without spaces, tabs and line breaks at either end.
    fn str_trim(heap: &mut Heap, s: &[u8]) -> Result<Text, Stop> {
        heap.new_text(s.trim_ascii())
    }

    /// Whether `part` occurs in `s`.
    fn str_contains(s: &[u8], part: &[u8]) -> bool {
        str_find(s, part) >= 0
    }

    /// Whether `s` begins with `part`.
    fn str_starts_with(s: &[u8], part: &[u8]) -> bool {
        s.starts_with(part)
    }

    /// Whether `s` ends with `part`.
    fn str_ends_with(s: &[u8], part: &[u8]) -> bool {
        s.ends_with(part)
    }

    /// `a == b`.
    #[role(TextEqual)]
    fn str_eq(a: &[u8], b: &[u8]) -> bool {
        a == b
    }

    /// Where `part` first starts, or -1.
    fn str_find(s: &[u8], part: &[u8]) -> i64 {
        let found = match *part {
            // Setting up a search costs more than reading a name.
            [first, ..] if s.len() <= SHORT_TEXT => s.windows(part.len()).position(|at| at[0] == first && at.iter().eq(part)),
            [only] => memchr::memchr(only, s),
            _ => memmem::find(s, part),
        };
        found.map_or(-1, |index| index as i64)
    }

    /// The pieces between the separators, empty ones included. An empty separator splits into code points.
    fn str_split(heap: &mut Heap, s: &[u8], separator: &[u8]) -> Result<List<Text>, Stop> {
        if separator.is_empty() {
            return List::collect(heap, unicode::code_points(s).map(|(_, bytes)| bytes));
        }
        match *separator {
            // Setting up a search costs more than reading a short line.
            [only] => List::collect(heap, s.split(|&byte| byte == only)),
            _ => List::collect(heap, pieces(s, separator)),
        }
    }

    /// With every `from` replaced by `to`. An empty `from` changes nothing.
    fn str_replace(heap: &mut Heap, s: &[u8], from: &[u8], to: &[u8]) -> Result<Text, Stop> {
        if from.is_empty() { heap.new_text(s) } else { joined(heap, pieces(s, from), to) }
    }

    /// The lines, without their LF or CRLF. A last line break starts no further line.
    fn str_lines(heap: &mut Heap, s: &[u8]) -> Result<List<Text>, Stop> {
        List::collect(heap, s.split_inclusive(|&byte| byte == b'\n').map(without_line_break))
    }

    /// The parts, with the separator between them.
    fn str_join(heap: &mut Heap, parts: Items<&[u8]>, separator: &[u8]) -> Result<Text, Stop> {
        joined(heap, parts.iter(), separator)
    }

    /// A string of one byte: the low eight bits of `byte`.
    fn str_from_char(heap: &mut Heap, byte: i64) -> Result<Text, Stop> {
        heap.finished_text(&[byte as u8])
    }

    /// One code point as UTF-8. An int that is none gives 0xfffd's.
    #[role(Yielding)]
    fn str_from_codepoint(heap: &mut Heap, point: i64) -> Result<Text, Stop> {
        let point = u32::try_from(point).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER);
        heap.finished_text(point.encode_utf8(&mut [0; 4]).as_bytes())
    }

    /// The int in decimal.
    #[role(Join)]
    fn int_to_str(heap: &mut Heap, x: i64) -> Result<Text, Stop> {
        heap.new_text(itoa::Buffer::new().format(x).as_bytes())
    }

    /// The float as `print` shows it.
    #[role(Join)]
    fn float_to_str(heap: &mut Heap, x: f64) -> Result<Text, Stop> {
        heap.new_text(&number_text::general(x))
    }

    /// "true" or "false".
    fn bool_to_str(heap: &mut Heap, x: bool) -> Result<Text, Stop> {
        heap.new_text(if x { b"true" } else { b"false" })
    }

    /// The atom's name, without its colon.
    fn atom_to_str(runtime: &mut Runtime, x: AtomNumber) -> Result<Text, Stop> {
        runtime.heap.new_text(runtime.types.atom_name(x.0).as_bytes())
    }

    /// The float with exactly `digits` decimals, from 0 to 100.
    fn float_to_fixed(heap: &mut Heap, x: f64, digits: i64) -> Result<Text, Stop> {
        if !x.is_finite() {
            return float_to_str(heap, x);
        }
        let digits = digits.clamp(0, MOST_DECIMALS as i64) as usize;
        if let Some(text) = number_text::quick_fixed(x, digits) {
            return heap.new_text(&text);
        }
        let mut buffer = std::io::Cursor::new([0; f64::MAX_10_EXP as usize + 3 + MOST_DECIMALS]);
        write!(buffer, "{x:.digits$}").expect("the buffer fits any float");
        heap.new_text(&buffer.get_ref()[..buffer.position() as usize])
    }

    /// The int that `s` spells, ignoring spaces around it. Other text is a fault.
    fn str_to_int(s: &[u8]) -> Result<i64, Stop> {
        parse(s).ok_or_else(|| Stop::fault(format!("{} is not an int", quoted(s))))
    }

    /// The int that `s` spells, ignoring spaces around it, or else `otherwise`.
    fn str_to_int_or(s: &[u8], otherwise: i64) -> i64 as "str_to_int" {
        parse(s).unwrap_or(otherwise)
    }

    /// The float that `s` spells, ignoring spaces around it. Other text is a fault.
    fn str_to_float(s: &[u8]) -> Result<f64, Stop> {
        parse(s).ok_or_else(|| Stop::fault(format!("{} is not a number", quoted(s))))
    }

    /// The float that `s` spells, ignoring spaces around it, or else `otherwise`.
    fn str_to_float_or(s: &[u8], otherwise: f64) -> f64 as "str_to_float" {
        parse(s).unwrap_or(otherwise)
    }

    /// An empty string builder.
    fn str_builder_new(heap: &mut Heap) -> Result<NewBuilder, Stop> {
        NewBuilder::new(heap)
    }

    /// Adds one byte.
    #[role(PushByte)]
    fn str_builder_push(heap: &mut Heap, builder: Builder, byte: i64) -> Result<(), Stop> {
        str_builder_append(heap, builder, &[byte as u8])
    }

    /// Adds a string.
    fn str_builder_append(heap: &mut Heap, builder: Builder, s: &[u8]) -> Result<(), Stop> {
        builder.append(heap, s)
    }

    /// What has been added so far. The builder keeps it.
    fn str_builder_build(heap: &mut Heap, builder: Builder) -> Result<Text, Stop> {
        heap.new_text(builder.bytes())
    }
}

fn in_case<Points: Iterator<Item = char>>(
    heap: &mut Heap,
    s: &[u8],
    change_ascii: impl Fn(&mut [u8]),
    change: impl Fn(char) -> Points,
) -> Result<Text, Stop> {
    if s.is_ascii() {
        let mut text = heap.new_text(s)?;
        change_ascii(text.bytes_mut());
        return Ok(text);
    }
    let mut text = heap.text_with_capacity(s.len())?;
    for chunk in s.utf8_chunks() {
        for point in chunk.valid().chars().flat_map(&change) {
            heap.append(&mut text, point.encode_utf8(&mut [0; 4]).as_bytes())?;
        }
        heap.append(&mut text, chunk.invalid())?;
    }
    Ok(text)
}

fn pieces<'a>(s: &'a [u8], separator: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
    let mut start = 0;
    let ends = memmem::find_iter(s, separator).chain([s.len()]);
    ends.map(move |end| &s[std::mem::replace(&mut start, end + separator.len())..end])
}

fn joined<'a>(heap: &mut Heap, parts: impl Iterator<Item = &'a [u8]>, separator: &[u8]) -> Result<Text, Stop> {
    let mut text = heap.text_with_capacity(32)?;
    for (index, part) in parts.enumerate() {
        heap.append(&mut text, if index == 0 { b"" } else { separator })?;
        heap.append(&mut text, part)?;
    }
    Ok(text)
}

pub(super) fn without_line_break(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\r\n").or_else(|| line.strip_suffix(b"\n")).unwrap_or(line)
}

fn parse<Number: FromStr>(s: &[u8]) -> Option<Number> {
    str::from_utf8(s.trim_ascii()).ok()?.parse().ok()
}
