//! Turns the symbols of pressed keys into text, with dead keys and the compose key, through libxkbcommon.

use std::ffi::CString;
use std::ptr::NonNull;

use x11_dl::keysym::{XK_dead_acute, XK_dead_diaeresis, XK_dead_grave, XK_space};
use xkbcommon_dl::xkb_compose_compile_flags::XKB_COMPOSE_COMPILE_NO_FLAGS;
use xkbcommon_dl::xkb_compose_feed_result::XKB_COMPOSE_FEED_ACCEPTED;
use xkbcommon_dl::xkb_compose_state_flags::XKB_COMPOSE_STATE_NO_FLAGS;
use xkbcommon_dl::xkb_compose_status::*;
use xkbcommon_dl::{XkbCommonCompose, xkb_compose_state, xkb_context_flags, xkb_log_level};

/// An X keysym.
pub type Symbol = u32;

const DEAD_KEYS: std::ops::Range<Symbol> = XK_dead_grave..XK_dead_grave + 0x50;

pub struct Typing {
    library: &'static XkbCommonCompose,
    state: NonNull<xkb_compose_state>,
    /// The sequence so far.
    pending: Vec<Symbol>,
}

/// What a symbol types by itself.
pub fn character(symbol: Symbol) -> Option<char> {
    // SAFETY: it takes any number.
    let code = unsafe { (xkbcommon_dl::xkbcommon_option()?.xkb_keysym_to_utf32)(symbol) };
    char::from_u32(code).filter(|character| !character.is_control())
}

impl Typing {
    /// With the player's `~/.XCompose`, or the sequences of their locale. Nothing if the system has none.
    pub fn load() -> Option<Typing> {
        let (common, library) = (xkbcommon_dl::xkbcommon_option()?, xkbcommon_dl::xkbcommon_compose_option()?);
        let own = ["LC_ALL", "LC_CTYPE", "LANG"].map(std::env::var).into_iter().flatten().find(|name| !name.is_empty());
        let mut locales = own.and_then(|name| CString::new(name).ok()).into_iter().chain([c"en_US.UTF-8".into()]);
        // SAFETY: each result is checked before its use. The state holds its table, and the table its context.
        let state = unsafe {
            let context =
                NonNull::new((common.xkb_context_new)(xkb_context_flags::XKB_CONTEXT_NO_DEFAULT_INCLUDES))?.as_ptr();
            (common.xkb_context_set_log_level)(context, xkb_log_level::XKB_LOG_LEVEL_CRITICAL);
            let table = locales.find_map(|locale| {
                NonNull::new((library.xkb_compose_table_new_from_locale)(
                    context,
                    locale.as_ptr(),
                    XKB_COMPOSE_COMPILE_NO_FLAGS,
                ))
            });
            (common.xkb_context_unref)(context);
            let state = (library.xkb_compose_state_new)(table?.as_ptr(), XKB_COMPOSE_STATE_NO_FLAGS);
            (library.xkb_compose_table_unref)(table?.as_ptr());
            NonNull::new(state)?
        };
        Some(Typing { library, state, pending: Vec::new() })
    }

    /// Adds what this key completes to `text`. An accent that the next letter cannot take is typed before it.
    pub fn press(&mut self, symbol: Symbol, text: &mut String) {
        let (library, state) = (self.library, self.state.as_ptr());
        // SAFETY: the state is alive. It passes over modifiers.
        let status = unsafe {
            if (library.xkb_compose_state_feed)(state, symbol) != XKB_COMPOSE_FEED_ACCEPTED {
                return;
            }
            (library.xkb_compose_state_get_status)(state)
        };
        match status {
            XKB_COMPOSE_NOTHING => text.extend(character(symbol)),
            XKB_COMPOSE_COMPOSING => self.pending.push(symbol),
            XKB_COMPOSE_COMPOSED => {
                let mut bytes = [0_u8; 256];
                // SAFETY: the state is alive, and the length is the buffer's.
                let length =
                    unsafe { (library.xkb_compose_state_get_utf8)(state, bytes.as_mut_ptr().cast(), bytes.len()) };
                let composed = String::from_utf8_lossy(bytes.get(..length as usize).unwrap_or_default());
                text.extend(composed.chars().filter(|character| !character.is_control()));
                self.pending.clear();
            }
            // Escape, backspace and the like take the accent back.
            XKB_COMPOSE_CANCELLED if character(symbol).is_none() && !DEAD_KEYS.contains(&symbol) => self.cancel(),
            XKB_COMPOSE_CANCELLED => {
                std::mem::take(&mut self.pending).into_iter().for_each(|pending| self.alone(pending, text));
                self.press(symbol, text);
            }
        }
    }

    /// Adds a key's own character, which for a dead key is its accent. It ends any sequence.
    fn alone(&mut self, symbol: Symbol, text: &mut String) {
        self.cancel();
        match symbol {
            // With a space, these two give quotation marks.
            _ if symbol == XK_dead_acute => text.push('´'),
            _ if symbol == XK_dead_diaeresis => text.push('¨'),
            _ if DEAD_KEYS.contains(&symbol) => {
                // SAFETY: the state is alive.
                unsafe { (self.library.xkb_compose_state_feed)(self.state.as_ptr(), symbol) };
                self.press(XK_space, text);
            }
            _ => text.extend(character(symbol)),
        }
        self.cancel();
    }

    /// The same, in the middle of a sequence, which goes on.
    pub fn label(&mut self, symbol: Symbol) -> String {
        let (pending, mut label) = (std::mem::take(&mut self.pending), String::new());
        self.alone(symbol, &mut label);
        pending.into_iter().for_each(|symbol| self.press(symbol, &mut label));
        label
    }

    pub fn cancel(&mut self) {
        self.pending.clear();
        // SAFETY: the state is alive.
        unsafe { (self.library.xkb_compose_state_reset)(self.state.as_ptr()) };
    }
}

impl Drop for Typing {
    fn drop(&mut self) {
        // SAFETY: the state is alive, and nothing uses it after this.
        unsafe { (self.library.xkb_compose_state_unref)(self.state.as_ptr()) };
    }
}
