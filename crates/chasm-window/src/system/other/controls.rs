//! Turns what macroquad says about the keyboard, the mouse and the focus into the game's events.

use std::cell::RefCell;
use std::rc::Rc;

use chasm_game::{Event, Game};
use macroquad::input::{self, KeyCode, MouseButton};
use macroquad::miniquad::{EventHandler, KeyMods};

use super::native_window::is_focus_lost;
use super::{Keyboard, NativeWindow, keys};

/// In the order of the game's numbers.
const BUTTONS: [MouseButton; 3] = [MouseButton::Left, MouseButton::Right, MouseButton::Middle];

/// What miniquad reports for one notch of the wheel.
const NOTCH: f64 = cfg_select! {
    windows => 120.0,
    target_os = "macos" => 10.0,
    _ => 1.0,
};

pub struct Controls {
    subscriber: usize,
    held: [bool; BUTTONS.len()],
    /// Where the game knows the pointer to be.
    pub pointer: Option<[f32; 2]>,
}

impl Controls {
    pub fn subscribe(_: &NativeWindow, _: Rc<RefCell<Keyboard>>) -> Controls {
        Controls { subscriber: input::utils::register_input_subscriber(), held: Default::default(), pointer: None }
    }

    /// Takes the events in their order, so that a tap shorter than a frame is not lost.
    pub fn poll(&mut self, game: &mut Game) {
        let (subscriber, known) = (self.subscriber, self.pointer);
        let mut reporter = Reporter { controls: self, game };
        input::utils::repeat_all_miniquad_input(&mut reporter, subscriber);
        // Typed characters pile up otherwise.
        input::clear_input_queue();
        // macroquad lets go of the buttons, without an event, when the pointer leaves. It would not hear of it later.
        for button in BUTTONS.into_iter().filter(|&button| !input::is_mouse_button_down(button)) {
            reporter.button(button, false);
        }
        if let Some(position) = self.pointer.filter(|_| self.pointer != known) {
            game.report(&Event::Mouse(position.map(f64::from)));
        }
    }
}

struct Reporter<'a> {
    controls: &'a mut Controls,
    game: &'a mut Game,
}

impl Reporter<'_> {
    fn key(&mut self, key: KeyCode, down: bool) {
        keys::code(key).into_iter().for_each(|code| self.game.report(&Event::Key { code, down }));
    }

    fn button(&mut self, button: MouseButton, down: bool) {
        if let Some(button) = BUTTONS.iter().position(|known| *known == button)
            && std::mem::replace(&mut self.controls.held[button], down) != down
        {
            self.game.report(&Event::MouseButton { button, down });
        }
    }
}

impl EventHandler for Reporter<'_> {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn key_down_event(&mut self, key: KeyCode, _: KeyMods, _repeat: bool) {
        self.key(key, true);
    }

    fn key_up_event(&mut self, key: KeyCode, _: KeyMods) {
        self.key(key, false);
    }

    fn char_event(&mut self, character: char, modifiers: KeyMods, _repeat: bool) {
        // Windows reports AltGr as ctrl with alt, and macOS gives arrows and function keys private characters.
        let is_shortcut = modifiers.logo || modifiers.ctrl && !modifiers.alt;
        if !is_shortcut && !character.is_control() && !('\u{f700}'..='\u{f8ff}').contains(&character) {
            self.game.report(&Event::Text((&*character.encode_utf8(&mut [0; 4])).into()));
        }
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        self.controls.pointer = Some([x, y]);
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.mouse_motion_event(x, y);
        self.button(button, true);
    }

    /// macroquad reports the pointer's entering the window like this too.
    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.mouse_motion_event(x, y);
        self.button(button, false);
    }

    fn mouse_wheel_event(&mut self, _: f32, y: f32) {
        if y != 0.0 {
            self.game.report(&Event::Wheel(f64::from(y) / NOTCH));
        }
    }

    /// miniquad's name for losing the focus.
    fn window_minimized_event(&mut self) {
        if is_focus_lost() {
            self.controls.held = Default::default();
            self.game.report(&Event::Focus(false));
        }
    }

    fn window_restored_event(&mut self) {
        self.game.report(&Event::Focus(true));
    }
}
