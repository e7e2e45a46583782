use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};
use std::ops::RangeInclusive;

use base64::prelude::{BASE64_STANDARD, Engine};
use chasm_canvas::Size;
use chasm_saves::Key;

use super::Origin;
use crate::clock::MAX_ELAPSED;
use crate::input::{FINGERS, GAMEPAD_AXES, GAMEPAD_BUTTONS, GAMEPADS, MOUSE_BUTTON_NAMES};
use crate::keys;

/// Something that happens to a game. [`str::parse`] reads one from an input file's line, less its frame.
#[derive(Clone, Debug, PartialEq)]
pub enum Event<'a> {
    /// A key that goes down while it is held repeats.
    Key {
        code: i64,
        down: bool,
    },
    Text(Cow<'a, str>),
    /// The player's layout has this on the key with that code.
    KeyLabel(i64, Cow<'a, str>),
    /// In the window's pixels.
    Mouse([f64; 2]),
    MouseButton {
        button: usize,
        down: bool,
    },
    /// In notches, away from the player.
    Wheel(f64),
    /// A finger lands on this pixel of the window or moves there, or is lifted.
    Touch(usize, Option<[f64; 2]>),
    Gamepad {
        pad: usize,
        connected: bool,
    },
    GamepadButton {
        pad: usize,
        button: usize,
        down: bool,
    },
    GamepadAxis {
        pad: usize,
        axis: usize,
        value: f64,
    },
    Resize(Size),
    Focus(bool),
    /// The player enters or leaves full screen.
    Fullscreen(bool),
    Clipboard(Cow<'a, str>),
    /// The seconds since the previous frame, in place of the host's measurement.
    Elapsed(f64),
    /// The seconds since 1970, as the answer to one reading of the calendar clock.
    Clock(f64),
    /// The answer to one reading of a canvas's pixel, which GPUs may round differently.
    Pixel(u32),
    /// A save has this JSON, or there is none. From then on the player's saves are neither read nor written.
    Saved(Key, Option<Cow<'a, str>>),
    /// What a file was like when the game first looked at it. Its path is from the origin.
    File(Origin, Cow<'a, str>, Found<'a>),
    /// The write to a file with this number, from 1, fails for this cause.
    FailedWrite(u64, Cow<'a, str>),
    /// The player closes the window.
    Quit,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Found<'a> {
    /// The game finds these bytes, or no file, whatever the disk has.
    Contents(Option<Cow<'a, [u8]>>),
    /// The game finds what the disk has, with a warning if that has another fingerprint.
    Fingerprint(Cow<'a, str>),
}

impl Event<'_> {
    /// Far enough outside any window, and small enough that sums stay finite.
    pub(crate) const MAX_DISTANCE: f64 = 1e6;

    /// An error says which value is out of range.
    pub(super) fn check(&self) -> Result<(), String> {
        let distance = |what, value| within(what, value, -Self::MAX_DISTANCE..=Self::MAX_DISTANCE);
        let gamepad = |pad| within("a gamepad", pad, 0..=GAMEPADS - 1);
        match *self {
            Event::Key { code, .. } | Event::KeyLabel(code, _) => {
                keys::name(code).map(drop).ok_or_else(|| format!("no key has the code {code}"))
            }
            Event::Mouse(position) => position.into_iter().try_for_each(|value| distance("a position", value)),
            Event::MouseButton { button, .. } => within("a mouse button", button, 0..=MOUSE_BUTTON_NAMES.len() - 1),
            Event::Wheel(notches) => distance("a turn of the wheel", notches),
            Event::Touch(finger, position) => within("a finger", finger, 0..=FINGERS - 1)
                .and(position.into_iter().flatten().try_for_each(|value| distance("a position", value))),
            Event::Gamepad { pad, .. } => gamepad(pad),
            Event::GamepadButton { pad, button, .. } => {
                gamepad(pad).and(within("a gamepad button", button, 1..=GAMEPAD_BUTTONS - 1))
            }
            Event::GamepadAxis { pad, axis, value } => gamepad(pad)
                .and(within("an axis", axis, 0..=GAMEPAD_AXES - 1))
                .and(within("an axis's value", value, -1.0..=1.0)),
            Event::Resize(Size { width, height }) => {
                [width, height].into_iter().try_for_each(|side| within("a window's side", side, 1..=Size::MAX_SIDE))
            }
            Event::Elapsed(seconds) => within("`dt`", seconds, 0.0..=MAX_ELAPSED),
            Event::Clock(seconds) => within("the clock", seconds, 0.0..=1e12),
            Event::Saved(_, ref file) => file.as_deref().map_or(Ok(()), |file| {
                chasm_saves::check(file).map_err(|cause| format!("the save cannot be read: {cause}"))
            }),
            Event::File(..) | Event::FailedWrite(..) | Event::Pixel(_) => Ok(()),
            Event::Text(_) | Event::Focus(_) | Event::Fullscreen(_) | Event::Clipboard(_) | Event::Quit => Ok(()),
        }
    }

    /// Writes a checked event so that parsing gives it back exactly.
    pub(super) fn write(&self, line: &mut impl Write) -> io::Result<()> {
        let way = |down: &bool| if *down { "down" } else { "up" };
        let switch = |is_on: &bool| if *is_on { "on" } else { "off" };
        let mut quote =
            |name: &str, text| write!(line, "{name} ").and_then(|()| Ok(serde_json::to_writer(&mut *line, text)?));
        match self {
            Event::Text(text) => quote("text", text),
            Event::KeyLabel(code, label) => {
                quote(&format!("key_name {}", keys::name(*code).unwrap_or_default()), label)
            }
            Event::Clipboard(text) => quote("clipboard", text),
            Event::Key { code, down } => write!(line, "{} {}", way(down), keys::name(*code).unwrap_or_default()),
            Event::Mouse([x, y]) => write!(line, "mouse {x} {y}"),
            Event::MouseButton { button, down } => {
                write!(line, "mouse_{} {}", way(down), MOUSE_BUTTON_NAMES[*button].0)
            }
            Event::Wheel(notches) => write!(line, "wheel {notches}"),
            Event::Touch(finger, Some([x, y])) => write!(line, "touch {finger} {x} {y}"),
            Event::Touch(finger, None) => write!(line, "touch_end {finger}"),
            Event::Gamepad { pad, connected: true } => write!(line, "gamepad_connect {pad}"),
            Event::Gamepad { pad, connected: false } => write!(line, "gamepad_disconnect {pad}"),
            Event::GamepadButton { pad, button, down } => write!(line, "gamepad_{} {pad} {button}", way(down)),
            Event::GamepadAxis { pad, axis, value } => write!(line, "gamepad_axis {pad} {axis} {value}"),
            Event::Resize(Size { width, height }) => write!(line, "resize {width} {height}"),
            Event::Focus(has_focus) => write!(line, "focus {}", switch(has_focus)),
            Event::Fullscreen(is_on) => write!(line, "fullscreen {}", switch(is_on)),
            Event::Elapsed(seconds) => write!(line, "dt {seconds}"),
            Event::Clock(seconds) => write!(line, "clock {seconds}"),
            Event::Pixel(color) => write!(line, "pixel {color:08x}"),
            Event::Saved(key, None) => write!(line, "saved {key} none"),
            Event::Saved(key, Some(file)) => {
                write!(line, "saved {key}")?;
                // JSON has line breaks only between its tokens.
                file.split(['\r', '\n'])
                    .filter(|part| !part.is_empty())
                    .try_for_each(|part| write!(line, " {}", part.trim_ascii()))
            }
            Event::File(origin, path, found) => {
                quote(if *origin == Origin::Asset { "asset" } else { "file" }, path)?;
                match found {
                    Found::Fingerprint(fingerprint) => write!(line, " hash {fingerprint}"),
                    Found::Contents(None) => write!(line, " none"),
                    Found::Contents(Some(bytes)) => match str::from_utf8(bytes) {
                        Ok(text) => write!(line, " text {}", serde_json::to_string(text)?),
                        Err(_) => write!(line, " base64 {}", BASE64_STANDARD.encode(bytes)),
                    },
                }
            }
            Event::FailedWrite(number, cause) => write!(line, "write_fails {number} {}", serde_json::to_string(cause)?),
            Event::Quit => write!(line, "quit"),
        }
    }

    /// Whether it makes a game do something, rather than say how things stand.
    pub(crate) fn is_action(&self) -> bool {
        match self {
            Event::Key { down, .. } | Event::MouseButton { down, .. } | Event::GamepadButton { down, .. } => *down,
            Event::Text(_) | Event::Wheel(_) | Event::Touch(_, Some(_)) => true,
            _ => false,
        }
    }
}

fn within<Number: PartialOrd + Display>(
    what: &str,
    value: Number,
    range: RangeInclusive<Number>,
) -> Result<(), String> {
    match range.contains(&value) {
        true => Ok(()),
        false => Err(format!("{what} is from {} to {}, not {value}", range.start(), range.end())),
    }
}
