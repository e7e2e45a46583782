//! Turns what the server says about the keyboard, the mouse and the focus into the game's events.
//!
//! They come through our own connection. miniquad reads its own before the wait for the next frame, which would make
//! every event a frame late, and it drops where a key is.

use std::cell::RefCell;
use std::rc::Rc;

use chasm_game::{Event, Game};
use x11_dl::xlib::{self, XButtonEvent, XCrossingEvent, XDestroyWindowEvent, XMotionEvent};

use super::keyboard::Keyboard;
use super::native_window::NativeWindow;

/// In the order of the game's numbers.
const BUTTONS: [u32; 3] = [xlib::Button1, xlib::Button3, xlib::Button2];

pub struct Controls {
    window: NativeWindow,
    keyboard: Rc<RefCell<Keyboard>>,
    /// Where the game knows the pointer to be.
    pub pointer: Option<[f32; 2]>,
    /// Where it was found when the window opened, until the game has been told.
    first_pointer: Option<[f32; 2]>,
}

impl Controls {
    pub fn subscribe(window: &NativeWindow, keyboard: Rc<RefCell<Keyboard>>) -> Controls {
        window.take_input();
        Controls { window: window.clone(), keyboard, pointer: None, first_pointer: window.pointer_inside() }
    }

    /// Takes the events in their order, so that a tap shorter than a frame is not lost.
    pub fn poll(&mut self, game: &mut Game) {
        let keyboard = &mut *self.keyboard.borrow_mut();
        keyboard.begin_frame();
        let mut pointer = self.first_pointer.take().or(self.pointer);
        let mut point = |x, y| pointer = Some([x as f32, y as f32]);
        while let Some(event) = self.window.display.next_event() {
            match event.get_type() {
                xlib::KeyPress | xlib::KeyRelease => keyboard.report(event.into(), game),
                xlib::MappingNotify => keyboard.follow(event.into()),
                xlib::MotionNotify => {
                    let XMotionEvent { x, y, .. } = event.into();
                    point(x, y);
                }
                xlib::EnterNotify => {
                    let XCrossingEvent { x, y, .. } = event.into();
                    point(x, y);
                }
                kind @ (xlib::ButtonPress | xlib::ButtonRelease) => {
                    let XButtonEvent { x, y, button, .. } = event.into();
                    point(x, y);
                    button_event(button, kind == xlib::ButtonPress).inspect(|event| game.report(event));
                }
                xlib::FocusIn => game.report(&Event::Focus(true)),
                xlib::FocusOut => {
                    keyboard.lose_focus();
                    game.report(&Event::Focus(false));
                }
                // Another program has destroyed the window without asking, which miniquad overlooks.
                xlib::DestroyNotify if XDestroyWindowEvent::from(event).window == self.window.id => {
                    game.report(&Event::Quit);
                }
                _ => {}
            }
        }
        if let Some(position) = pointer.filter(|_| pointer != self.pointer) {
            self.pointer = pointer;
            game.report(&Event::Mouse(position.map(f64::from)));
        }
    }
}

fn button_event(button: u32, down: bool) -> Option<Event<'static>> {
    match button {
        xlib::Button4 if down => Some(Event::Wheel(1.0)),
        xlib::Button5 if down => Some(Event::Wheel(-1.0)),
        _ => BUTTONS.iter().position(|known| *known == button).map(|button| Event::MouseButton { button, down }),
    }
}
