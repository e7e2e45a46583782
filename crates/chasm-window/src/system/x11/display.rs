//! Our own connection to the server, beside miniquad's.

use std::ffi::{CStr, c_int, c_long};
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicBool, Ordering};

use x11_dl::glx::{self, Glx};
use x11_dl::xlib::{self, Xlib};

/// Whether the server has refused a request.
static REFUSED: AtomicBool = AtomicBool::new(false);

/// Replaces Xlib's own handler, which ends the process.
pub(super) extern "C" fn note_refusal(_: *mut xlib::Display, _: *mut xlib::XErrorEvent) -> c_int {
    REFUSED.store(true, Ordering::Relaxed);
    0
}

/// A connection to a display that has OpenGL. Keep it until the window has opened: a server such as Xvfb restarts when
/// its last client leaves.
pub struct Display {
    pub(super) xlib: Xlib,
    pub(super) glx: Glx,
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

    pub(super) fn connection(&self) -> *mut xlib::Display {
        self.connection.as_ptr()
    }

    /// Does not wait for one.
    pub(super) fn next_event(&self) -> Option<xlib::XEvent> {
        let mut event = MaybeUninit::uninit();
        // SAFETY: the connection is open, and the event is read only after Xlib has filled it in.
        unsafe {
            ((self.xlib.XPending)(self.connection()) > 0).then(|| {
                (self.xlib.XNextEvent)(self.connection(), event.as_mut_ptr());
                event.assume_init()
            })
        }
    }

    pub(super) fn atom(&self, name: &CStr) -> xlib::Atom {
        // SAFETY: the connection is open, and the name ends with 0.
        unsafe { (self.xlib.XInternAtom)(self.connection(), name.as_ptr(), xlib::False) }
    }

    pub(super) fn watch_new_windows(&self, mask: c_long) {
        let (xlib, connection) = (&self.xlib, self.connection());
        // SAFETY: the connection is open.
        unsafe {
            (xlib.XSelectInput)(connection, (xlib.XDefaultRootWindow)(connection), mask);
            (xlib.XSync)(connection, xlib::False);
        }
    }

    /// Only making a context shows whether there is a driver.
    fn has_opengl(&self) -> bool {
        let (Display { xlib, glx, .. }, connection) = (self, self.connection());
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
        unsafe { (self.xlib.XCloseDisplay)(self.connection()) };
    }
}
