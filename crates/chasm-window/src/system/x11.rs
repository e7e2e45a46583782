//! What miniquad leaves out on X11: telling whether a window could open, retitling it, leaving full screen, moving the
//! pointer, and outliving the window. The libraries are loaded at run time, so scripts and headless games work on a
//! machine without them.

use std::ffi::{CStr, c_int, c_long};
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use x11_dl::glx::{self, Glx};
use x11_dl::xlib::{self, Xlib};

/// Whether the server has refused a request.
static REFUSED: AtomicBool = AtomicBool::new(false);

/// Replaces Xlib's own handler, which ends the process.
extern "C" fn note_refusal(_: *mut xlib::Display, _: *mut xlib::XErrorEvent) -> c_int {
    REFUSED.store(true, Ordering::Relaxed);
    0
}

/// A connection to a display that has OpenGL. Keep it until the window has opened: a server such as Xvfb restarts when
/// its last client leaves.
pub struct Display {
    xlib: Xlib,
    glx: Glx,
    connection: NonNull<xlib::Display>,
}

impl Display {
    /// An error is the reason why no window can open.
    pub fn connect() -> Result<Display, String> {
        let name = std::env::var_os("DISPLAY").filter(|name| !name.is_empty());
        let name = name.ok_or("there is no display (DISPLAY is not set)")?;
        let xlib = Xlib::open().map_err(|_| "libX11 is not installed")?;
        let glx = Glx::open().map_err(|_| "OpenGL (libGL) is not installed")?;
        // SAFETY: miniquad asks for thread support, which has to come before any other call. Null means `DISPLAY`.
        let connection = NonNull::new(unsafe {
            (xlib.XInitThreads)();
            (xlib.XOpenDisplay)(ptr::null())
        });
        let connection = connection.ok_or_else(|| format!("there is no display at DISPLAY={}", name.display()))?;
        let display = Display { xlib, glx, connection };
        if !display.has_opengl() {
            return Err(format!("the display at DISPLAY={} has no working OpenGL", name.display()));
        }
        display.watch_new_windows(xlib::SubstructureNotifyMask);
        Ok(display)
    }

    fn atom(&self, name: &CStr) -> xlib::Atom {
        // SAFETY: the connection is open, and the name ends with 0.
        unsafe { (self.xlib.XInternAtom)(self.connection.as_ptr(), name.as_ptr(), xlib::False) }
    }

    fn watch_new_windows(&self, mask: c_long) {
        let (xlib, connection) = (&self.xlib, self.connection.as_ptr());
        // SAFETY: the connection is open.
        unsafe {
            (xlib.XSelectInput)(connection, (xlib.XDefaultRootWindow)(connection), mask);
            (xlib.XSync)(connection, xlib::False);
        }
    }

    /// Only making a context shows whether there is a driver.
    fn has_opengl(&self) -> bool {
        let (Display { xlib, glx, .. }, connection) = (self, self.connection.as_ptr());
        let mut attributes = [glx::GLX_RGBA, glx::GLX_DOUBLEBUFFER, 0];
        // SAFETY: the connection is open, the attributes end with 0, and each result is checked before its use and
        // freed once.
        unsafe {
            (xlib.XSetErrorHandler)(Some(note_refusal));
            let visual = (glx.glXChooseVisual)(connection, (xlib.XDefaultScreen)(connection), attributes.as_mut_ptr());
            if visual.is_null() {
                return false;
            }
            let context = (glx.glXCreateContext)(connection, visual, ptr::null_mut(), xlib::True);
            (xlib.XFree)(visual.cast());
            if context.is_null() {
                return false;
            }
            (glx.glXDestroyContext)(connection, context);
            (xlib.XSync)(connection, xlib::False);
        }
        !REFUSED.load(Ordering::Relaxed)
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        // SAFETY: the connection is open, and nothing uses it after this.
        unsafe { (self.xlib.XCloseDisplay)(self.connection.as_ptr()) };
    }
}

/// miniquad's window, reached through our own connection.
pub struct NativeWindow {
    display: Rc<Display>,
    id: xlib::Window,
}

impl NativeWindow {
    /// macroquad keeps its window to itself. But we have seen it being created, and each client numbers its resources
    /// from a range of its own, so it is the one nearest to the drawable that is being painted.
    pub fn find(display: Rc<Display>) -> NativeWindow {
        let Display { xlib, glx, connection } = &*display;
        display.watch_new_windows(xlib::NoEventMask);
        // SAFETY: a context is current. miniquad has put Xlib's own error handler back.
        let drawable = unsafe {
            (xlib.XSetErrorHandler)(Some(note_refusal));
            (glx.glXGetCurrentDrawable)()
        };
        let mut event = MaybeUninit::uninit();
        // SAFETY: the connection is open, and the event is read only if Xlib has filled it in with that kind.
        let next_created = || unsafe {
            let found = (xlib.XCheckTypedEvent)(connection.as_ptr(), xlib::CreateNotify, event.as_mut_ptr()) != 0;
            found.then(|| event.assume_init().create_window.window)
        };
        let id = std::iter::from_fn(next_created).min_by_key(|id| id.abs_diff(drawable)).unwrap_or(drawable);
        // SAFETY: the connection is open.
        unsafe { (xlib.XSelectInput)(display.connection.as_ptr(), id, xlib::StructureNotifyMask) };
        NativeWindow { display, id }
    }

    pub fn set_title(&self, title: &str) {
        let (xlib, connection) = (&self.display.xlib, self.display.connection.as_ptr());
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
        let (xlib, connection) = (&self.display.xlib, self.display.connection.as_ptr());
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
        let (xlib, connection) = (&self.display.xlib, self.display.connection.as_ptr());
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
        let (width, height) = macroquad::miniquad::window::screen_size();
        let (now, size) = ([x as f32, y as f32], [width, height]);
        let known = known.filter(|_| (0..2).all(|axis| (0.0..size[axis]).contains(&now[axis]))).unwrap_or(now);
        let [x, y] =
            [0, 1].map(|axis| (target[axis] + now[axis] - known[axis]).min(size[axis] - 1.0).max(0.0) as c_int);
        // SAFETY: the connection is open. Waiting makes sure that the next frame hears of it.
        unsafe {
            (xlib.XWarpPointer)(connection, 0, self.id, 0, 0, 0, 0, x, y);
            (xlib.XSync)(connection, xlib::False);
        }
    }

    /// Whether another program has just destroyed the window without asking, which miniquad overlooks.
    pub fn was_destroyed(&self) -> bool {
        let (xlib, connection) = (&self.display.xlib, self.display.connection.as_ptr());
        let mut event = MaybeUninit::uninit();
        // SAFETY: the connection is open, and the event is read only if Xlib has filled it in.
        let next_event = || unsafe {
            let found = (xlib.XCheckMaskEvent)(connection, xlib::StructureNotifyMask, event.as_mut_ptr()) != 0;
            found.then(|| event.assume_init())
        };
        std::iter::from_fn(next_event).any(|event| {
            event.get_type() == xlib::DestroyNotify && xlib::XDestroyWindowEvent::from(event).window == self.id
        })
    }
}
