//! miniquad's window, reached through our own connection.

use std::ffi::{c_int, c_long};
use std::mem::MaybeUninit;
use std::rc::Rc;

use chasm_canvas::Size;
use chasm_platform::clock::Instant;
use macroquad::miniquad::window::{screen_size, set_window_size};
use x11_dl::xlib;

use super::display::{Display, note_refusal};

const INPUT: c_long = xlib::KeyPressMask
    | xlib::KeyReleaseMask
    | xlib::ButtonPressMask
    | xlib::ButtonReleaseMask
    | xlib::PointerMotionMask
    | xlib::EnterWindowMask
    | xlib::LeaveWindowMask
    | xlib::FocusChangeMask;

#[derive(Clone)]
pub struct NativeWindow {
    pub(super) display: Rc<Display>,
    pub(super) id: xlib::Window,
    /// The events that miniquad asked for.
    their_events: c_long,
}

impl NativeWindow {
    /// macroquad keeps its window to itself. But we have seen each window being created, and the server tells a
    /// connection which events it has asked of one: miniquad's has asked for keys of its own window alone.
    pub fn find(display: Rc<Display>) -> Option<NativeWindow> {
        let Display { xlib, glx, .. } = &*display;
        display.watch_new_windows(xlib::NoEventMask);
        // SAFETY: a context is current. miniquad has put Xlib's own error handler back.
        let theirs = unsafe {
            (xlib.XSetErrorHandler)(Some(note_refusal));
            (glx.glXGetCurrentDisplay)()
        };
        // SAFETY: their connection is open, and zeros are valid attributes, which a window that has gone leaves alone.
        let their_events = |id| unsafe {
            let mut attributes = MaybeUninit::<xlib::XWindowAttributes>::zeroed();
            (xlib.XGetWindowAttributes)(theirs, id, attributes.as_mut_ptr());
            attributes.assume_init().your_event_mask
        };
        let (id, their_events) = std::iter::from_fn(|| display.next_event())
            .filter(|event| event.get_type() == xlib::CreateNotify)
            .map(|event| xlib::XCreateWindowEvent::from(event).window)
            .map(|id| (id, their_events(id)))
            .find(|(_, events)| events & xlib::KeyPressMask != 0)?;
        Some(NativeWindow { display, id, their_events })
    }

    /// From now on input comes to our connection and not to miniquad's. Only one can have the mouse's buttons.
    pub(super) fn take_input(&self) {
        let Display { xlib, glx, .. } = &*self.display;
        // SAFETY: a context is current, and both connections are open.
        unsafe {
            let theirs = ((glx.glXGetCurrentDisplay)(), self.their_events & !INPUT);
            for (connection, events) in [theirs, (self.display.connection(), INPUT | xlib::StructureNotifyMask)] {
                (xlib.XSelectInput)(connection, self.id, events);
                (xlib.XSync)(connection, xlib::False);
            }
        }
    }

    pub fn set_size(&self, size: Size) {
        set_window_size(size.width, size.height);
    }

    /// Our own connection can be read after the wait for a frame, wherever that is made.
    pub fn rest_before_input(&self, _: Instant) {}

    pub fn set_title(&self, title: &str) {
        let (xlib, connection) = (&self.display.xlib, self.display.connection());
        let atom = |name| self.display.atom(name);
        // SAFETY: the connection is open, and the length is the title's.
        unsafe {
            let (utf8, bytes, length) = (atom(c"UTF8_STRING"), title.as_ptr(), title.len() as c_int);
            for property in [c"WM_NAME", c"WM_ICON_NAME", c"_NET_WM_NAME", c"_NET_WM_ICON_NAME"].map(atom) {
                (xlib.XChangeProperty)(connection, self.id, property, utf8, 8, xlib::PropModeReplace, bytes, length);
            }
            (xlib.XFlush)(connection);
        }
    }

    /// Asks the window manager, if there is one.
    pub fn set_fullscreen(&self, is_fullscreen: bool) {
        const FROM_AN_APPLICATION: c_long = 1;
        let (xlib, connection) = (&self.display.xlib, self.display.connection());
        let state = self.display.atom(c"_NET_WM_STATE_FULLSCREEN") as c_long;
        let mut message = xlib::XEvent::from(xlib::XClientMessageEvent {
            type_: xlib::ClientMessage,
            serial: 0,
            send_event: xlib::True,
            display: connection,
            window: self.id,
            message_type: self.display.atom(c"_NET_WM_STATE"),
            format: 32,
            data: [is_fullscreen.into(), state, 0, FROM_AN_APPLICATION, 0].into(),
        });
        let mask = xlib::SubstructureRedirectMask | xlib::SubstructureNotifyMask;
        // SAFETY: the connection is open.
        unsafe {
            (xlib.XSendEvent)(connection, (xlib.XDefaultRootWindow)(connection), xlib::False, mask, &mut message);
            (xlib.XFlush)(connection);
        }
    }

    /// Keeps any movement since the pointer was `known` to be somewhere, or a game that centres it in every frame
    /// would lose nearly all of it.
    pub fn move_pointer(&self, known: Option<[f32; 2]>, target: [f32; 2]) {
        let (xlib, connection) = (&self.display.xlib, self.display.connection());
        let ((known, now), size) =
            (known.zip(self.pointer_inside()).unwrap_or_default(), <[f32; 2]>::from(screen_size()));
        let [x, y] =
            [0, 1].map(|axis| (target[axis] + now[axis] - known[axis]).min(size[axis] - 1.0).max(0.0) as c_int);
        // SAFETY: the connection is open. Waiting makes sure that the next frame hears of it.
        unsafe {
            (xlib.XWarpPointer)(connection, 0, self.id, 0, 0, 0, 0, x, y);
            (xlib.XSync)(connection, xlib::False);
        }
    }

    /// Where the pointer is, if that is over the window.
    pub(super) fn pointer_inside(&self) -> Option<[f32; 2]> {
        let (xlib, connection) = (&self.display.xlib, self.display.connection());
        let ([mut root, mut child], [mut root_x, mut root_y, mut x, mut y], mut buttons) = ([0; 2], [0; 4], 0);
        // SAFETY: the connection is open, and each result has a place to go.
        unsafe {
            (xlib.XQueryPointer)(
                connection,
                self.id,
                &mut root,
                &mut child,
                &mut root_x,
                &mut root_y,
                &mut x,
                &mut y,
                &mut buttons,
            )
        };
        let (now, size) = ([x as f32, y as f32], <[f32; 2]>::from(screen_size()));
        (0..2).all(|axis| (0.0..size[axis]).contains(&now[axis])).then_some(now)
    }
}
