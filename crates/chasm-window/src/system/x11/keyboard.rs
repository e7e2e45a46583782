//! The player's keyboard: where each key is, what is printed on it, and what it types.

use std::cell::LazyCell;
use std::ffi::c_uint;
use std::mem::MaybeUninit;
use std::ptr;
use std::rc::Rc;

use chasm_game::{Event, Game};
use x11_dl::xlib;

use super::display::Display;
use super::places;
use super::typing::{Symbol, Typing, character};

const CORE_KEYBOARD: c_uint = 0x100;
const KEY_NAMES: c_uint = 1 << 9;
/// Where the number of the layout in use goes among the modifiers.
const GROUP_SHIFT: u32 = 13;

pub struct Keyboard {
    display: Rc<Display>,
    /// The game's code for each of the server's.
    codes: [Option<i64>; 256],
    typing: LazyCell<Option<Typing>>,
    /// Which of the player's layouts is in use, if that has been asked in this frame.
    group: Option<c_uint>,
    text: String,
}

impl Keyboard {
    pub fn new(display: Rc<Display>) -> Keyboard {
        // SAFETY: the connection is open. Without this, a key that repeats would seem to be released each time.
        unsafe { (display.xlib.XkbSetDetectableAutoRepeat)(display.connection(), xlib::True, ptr::null_mut()) };
        Keyboard {
            codes: codes(&display),
            display,
            typing: LazyCell::new(Typing::load),
            group: None,
            text: String::new(),
        }
    }

    /// What the key types in the layout that is in use, in capitals if shift gives those.
    pub fn label(&mut self, code: i64) -> Option<String> {
        let key = self.codes.iter().position(|known| *known == Some(code))? as u8;
        let (xlib, connection) = (&self.display.xlib, self.display.connection());
        // SAFETY: the connection is open, and zeros are a valid state.
        let group = *self.group.get_or_insert_with(|| unsafe {
            let mut state = MaybeUninit::zeroed();
            (xlib.XkbGetState)(connection, CORE_KEYBOARD, state.as_mut_ptr());
            state.assume_init().group.into()
        });
        let [plain, shifted] = [0, xlib::ShiftMask].map(|modifiers| {
            let (mut used, mut symbol) = (0, 0);
            // SAFETY: the connection is open, and each result has a place to go.
            unsafe {
                (xlib.XkbLookupKeySym)(connection, key, group << GROUP_SHIFT | modifiers, &mut used, &mut symbol)
            };
            symbol as Symbol
        });
        match (character(plain), character(shifted)) {
            (Some(plain), Some(shifted)) if is_capital_of(shifted, plain) => Some(shifted.into()),
            (Some(plain), _) => Some(plain.into()),
            (None, _) => Some(self.typing.as_mut()?.label(plain)).filter(|label| !label.is_empty()),
        }
    }

    pub(super) fn begin_frame(&mut self) {
        self.group = None;
    }

    pub(super) fn report(&mut self, mut event: xlib::XKeyEvent, game: &mut Game) {
        let down = event.type_ == xlib::KeyPress;
        let is_held = |modifier| event.state & modifier != 0;
        let is_shortcut = is_held(xlib::Mod4Mask) || is_held(xlib::ControlMask) && !is_held(xlib::Mod1Mask);
        if down && !is_shortcut {
            let mut symbol = 0;
            // SAFETY: the event came from our connection, and no text is asked for.
            unsafe { (self.display.xlib.XLookupString)(&mut event, ptr::null_mut(), 0, &mut symbol, ptr::null_mut()) };
            self.text.clear();
            match &mut *self.typing {
                Some(typing) => typing.press(symbol as Symbol, &mut self.text),
                None => self.text.extend(character(symbol as Symbol)),
            }
            if !self.text.is_empty() {
                game.report(&Event::Text(self.text.as_str().into()));
            }
        }
        if let Some(&Some(code)) = self.codes.get(event.keycode as usize) {
            game.report(&Event::Key { code, down });
        }
    }

    pub(super) fn lose_focus(&mut self) {
        LazyCell::get_mut(&mut self.typing).into_iter().flatten().for_each(Typing::cancel);
    }

    /// The player has changed the layout, or typed on another keyboard.
    pub(super) fn follow(&mut self, mut change: xlib::XMappingEvent) {
        // SAFETY: the event came from our connection.
        unsafe { (self.display.xlib.XRefreshKeyboardMapping)(&mut change) };
        self.codes = codes(&self.display);
    }
}

/// Turkish has pairs that go only one way by Unicode's rules.
fn is_capital_of(capital: char, small: char) -> bool {
    small.to_uppercase().eq([capital]) || capital.to_lowercase().next() == Some(small)
}

fn codes(display: &Display) -> [Option<i64>; 256] {
    let (xlib, connection) = (&display.xlib, display.connection());
    let mut codes = [None; 256];
    // SAFETY: the connection is open, each result is checked before its use, and there is a name for each key code.
    unsafe {
        let keyboard = (xlib.XkbGetMap)(connection, 0, CORE_KEYBOARD);
        if keyboard.is_null() {
            return codes;
        }
        (xlib.XkbGetNames)(connection, KEY_NAMES, keyboard);
        if let Some(names) = (*keyboard).names.as_ref().filter(|names| !names.keys.is_null()) {
            for key in ((*keyboard).min_key_code..=(*keyboard).max_key_code).map(usize::from) {
                let place = names.keys.add(key).cast::<[u8; 4]>().read();
                codes[key] = places::code(String::from_utf8_lossy(&place).trim_end_matches('\0'));
            }
        }
        (xlib.XkbFreeKeyboard)(keyboard, 0, xlib::True);
    }
    codes
}
