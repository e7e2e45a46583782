//! Reads one line of an input file. An error is the cause, without the place.

use std::borrow::Cow;
use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD, Engine};
use chasm_canvas::Size;
use chasm_saves::Key;

use super::{Event, FORMAT_VERSION, Found, Moment, Origin};
use crate::input::{MOUSE_BUTTON_NAMES, PAD_AXIS_NAMES, PAD_BUTTON_NAMES};
use crate::keys;

pub enum Line {
    Blank,
    Recording,
    Seed(i64),
    Argument(String),
    Event(Moment, Event<'static>),
}

impl FromStr for Line {
    type Err = String;

    fn from_str(line: &str) -> Result<Line, String> {
        let mut words = Words(line);
        let Some(first) = words.next() else { return Ok(Line::Blank) };
        let line = match first.to_ascii_lowercase().as_str() {
            "recording" => match words.number("the format's version")? {
                1..=FORMAT_VERSION => Line::Recording,
                version => {
                    return Err(format!(
                        "this is a recording of version {version}, which needs another release of Chasm"
                    ));
                }
            },
            "seed" => Line::Seed(words.number("the seed, an int")?),
            "argument" => Line::Argument(words.text()?.into()),
            "start" => Line::Event(None, words.event()?),
            _ => {
                let frame =
                    first.parse().map_err(|_| expected("a frame number from 0, as in `10 down space`", first))?;
                Line::Event(Some(frame), words.event()?)
            }
        };
        words.end(line)
    }
}

impl FromStr for Event<'static> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut words = Words(text);
        words.event().and_then(|event| words.end(event))
    }
}

type Reader = fn(&mut Words) -> Result<Event<'static>, String>;

const EVENTS: &[(&str, Reader)] = &[
    ("down", |words| Ok(Event::Key { code: words.key()?, down: true })),
    ("up", |words| Ok(Event::Key { code: words.key()?, down: false })),
    ("text", |words| words.text().map(Event::Text)),
    ("key_name", |words| Ok(Event::KeyLabel(words.key()?, words.text()?))),
    ("mouse", |words| Ok(Event::Mouse([words.number("the mouse's x")?, words.number("the mouse's y")?]))),
    ("mouse_down", |words| words.mouse_button(true)),
    ("mouse_up", |words| words.mouse_button(false)),
    ("wheel", |words| words.number("a number of notches").map(Event::Wheel)),
    ("touch", |words| {
        Ok(Event::Touch(words.finger()?, Some([words.number("the finger's x")?, words.number("the finger's y")?])))
    }),
    ("touch_end", |words| Ok(Event::Touch(words.finger()?, None))),
    ("gamepad_connect", |words| Ok(Event::Gamepad { pad: words.pad()?, connected: true })),
    ("gamepad_disconnect", |words| Ok(Event::Gamepad { pad: words.pad()?, connected: false })),
    ("gamepad_down", |words| words.gamepad_button(true)),
    ("gamepad_up", |words| words.gamepad_button(false)),
    ("gamepad_axis", |words| {
        let (pad, axis) = (words.pad()?, words.coded("an axis's name or number", PAD_AXIS_NAMES)?);
        Ok(Event::GamepadAxis { pad, axis, value: words.number("the axis's value")? })
    }),
    ("resize", |words| {
        Ok(Event::Resize(Size {
            width: words.number("a width in pixels")?,
            height: words.number("a height in pixels")?,
        }))
    }),
    ("focus", |words| words.switch().map(Event::Focus)),
    ("fullscreen", |words| words.switch().map(Event::Fullscreen)),
    ("clipboard", |words| words.text().map(Event::Clipboard)),
    ("dt", |words| words.number("seconds").map(Event::Elapsed)),
    ("clock", |words| words.number("seconds since 1970").map(Event::Clock)),
    ("pixel", |words| {
        words.word("a colour in hex, as RRGGBBAA", |word| u32::from_str_radix(word, 16).ok()).map(Event::Pixel)
    }),
    ("saved", |words| words.save()),
    ("file", |words| words.file(Origin::File)),
    ("asset", |words| words.file(Origin::Asset)),
    ("write_fails", |words| Ok(Event::FailedWrite(words.number("the write's number")?, words.text()?))),
    ("quit", |_| Ok(Event::Quit)),
];

/// What is left of a line. A word that starts with `#` begins a comment.
struct Words<'a>(&'a str);

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let rest = Some(self.0.trim_start()).filter(|rest| !rest.is_empty() && !rest.starts_with('#'))?;
        let word;
        (word, self.0) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
        Some(word)
    }
}

impl Words<'_> {
    fn event(&mut self) -> Result<Event<'static>, String> {
        let read = self.word("an event", |word| named(EVENTS, word)).map_err(|cause| {
            let names: Vec<&str> = EVENTS.iter().map(|event| event.0).collect();
            format!("{cause}. The events are {}", names.join(", "))
        })?;
        let event = read(self)?;
        event.check().map(|()| event)
    }

    fn end<Value>(&mut self, value: Value) -> Result<Value, String> {
        self.next().map_or(Ok(value), |word| Err(expected("the end of the line", word)))
    }

    fn word<Value>(&mut self, what: &str, read: impl FnOnce(&str) -> Option<Value>) -> Result<Value, String> {
        let word = self.next().ok_or_else(|| format!("expected {what}, but the line ends"))?;
        read(word).ok_or_else(|| expected(what, word))
    }

    fn number<Number: FromStr>(&mut self, what: &str) -> Result<Number, String> {
        self.word(what, |word| word.parse().ok())
    }

    /// Names come first, so that `7` is the key with that digit on it.
    fn key(&mut self) -> Result<i64, String> {
        let code = self.word("a key's name or code, such as `left`, `a` or `32`", |word| {
            keys::code(without_colon(word).as_bytes()).or_else(|| word.parse().ok())
        })?;
        Ok(keys::sides(code)[0])
    }

    fn coded(&mut self, what: &str, names: &[(&str, i64)]) -> Result<usize, String> {
        self.word(what, |word| named(names, word).map(|number| number as usize).or_else(|| word.parse().ok()))
    }

    fn mouse_button(&mut self, down: bool) -> Result<Event<'static>, String> {
        Ok(Event::MouseButton { button: self.coded("`left`, `right` or `middle`", MOUSE_BUTTON_NAMES)?, down })
    }

    fn switch(&mut self) -> Result<bool, String> {
        self.word("`on` or `off`", |word| named(&[("on", true), ("off", false)], word))
    }

    fn finger(&mut self) -> Result<usize, String> {
        self.number("a finger's number")
    }

    fn pad(&mut self) -> Result<usize, String> {
        self.number("a gamepad's number")
    }

    fn gamepad_button(&mut self, down: bool) -> Result<Event<'static>, String> {
        Ok(Event::GamepadButton {
            pad: self.pad()?,
            button: self.coded("a button's name or number", PAD_BUTTON_NAMES)?,
            down,
        })
    }

    fn save(&mut self) -> Result<Event<'static>, String> {
        let key = self.word("the name of a save's file, without `.json`", Key::of_file)?;
        let rest = self.0.trim_start();
        if !rest.starts_with('{') {
            self.word("a save's JSON, or `none`", |word| word.eq_ignore_ascii_case("none").then_some(()))?;
            return Ok(Event::Saved(key, None));
        }
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<serde::de::IgnoredAny>();
        values.next().transpose().map_err(|error| format!("the save is not JSON: {error}"))?;
        let file;
        (file, self.0) = rest.split_at(values.byte_offset());
        Ok(Event::Saved(key, Some(file.to_owned().into())))
    }

    fn file(&mut self, origin: Origin) -> Result<Event<'static>, String> {
        let forms = "`text`, `base64`, `hash` or `none` after the quoted path";
        let path = self.text()?;
        let found = match self.word(forms, |word| Some(word.to_ascii_lowercase()))?.as_str() {
            "text" => Found::Contents(Some(self.text()?.into_owned().into_bytes().into())),
            "base64" => Found::Contents(Some(self.word("Base64", |word| BASE64_STANDARD.decode(word).ok())?.into())),
            "hash" => Found::Fingerprint(self.word("a hash", |word| Some(word.to_ascii_lowercase().into()))?),
            "none" => Found::Contents(None),
            other => return Err(expected(forms, other)),
        };
        Ok(Event::File(origin, path, found))
    }

    /// A JSON string, or else the words up to the end or a comment.
    fn text(&mut self) -> Result<Cow<'static, str>, String> {
        let rest = self.0.trim_start();
        if !rest.starts_with('"') {
            self.word("text", |_| Some(()))?;
            self.for_each(drop);
            return Ok(rest[..rest.len() - self.0.len()].to_owned().into());
        }
        let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let text = strings.next().and_then(Result::ok);
        let text = text.ok_or(
            r#"the text lacks its closing quote, or has an escape other than JSON's, such as \n, \t, \" and \\"#,
        )?;
        self.0 = &rest[strings.byte_offset()..];
        Ok(text.into())
    }
}

fn named<Value: Copy>(names: &[(&str, Value)], word: &str) -> Option<Value> {
    names.iter().find(|(name, _)| name.eq_ignore_ascii_case(without_colon(word))).map(|entry| entry.1)
}

fn without_colon(word: &str) -> &str {
    word.strip_prefix(':').unwrap_or(word)
}

fn expected(what: &str, word: &str) -> String {
    let shown: String =
        word.chars().take(40).map(|character| if character.is_control() { '?' } else { character }).collect();
    format!("expected {what}, not `{shown}`")
}
