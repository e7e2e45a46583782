//! The display's refresh: how fast it is, and whether a frame waits for it.

use std::ffi::{CStr, c_int, c_uint};
use std::mem::transmute;
use std::rc::Rc;
use std::slice;

use x11_dl::glx::GLXDrawable;
use x11_dl::xlib;
use x11_dl::xrandr::{XRRModeInfo, Xrandr};

use super::display::Display;
use super::native_window::NativeWindow;

pub struct Refresh {
    display: Rc<Display>,
    /// That of the slowest monitor, since the window can be moved to any. Nothing if the server does not say.
    pub rate: Option<f64>,
}

impl Refresh {
    pub fn of(window: &NativeWindow) -> Refresh {
        Refresh { rate: slowest_rate(&window.display), display: window.display.clone() }
    }

    pub fn set_awaited(&self, is_awaited: bool) {
        let Display { xlib, glx, .. } = &*self.display;
        // SAFETY: a context is current, and each function is called only if its extension is there, with the type that
        // the extension gives it.
        unsafe {
            let connection = (glx.glXGetCurrentDisplay)();
            let extensions = (glx.glXQueryExtensionsString)(connection, (xlib.XDefaultScreen)(connection));
            let extensions = if extensions.is_null() { c"" } else { CStr::from_ptr(extensions) }.to_string_lossy();
            let find = |extension, function: &CStr| {
                extensions
                    .split(' ')
                    .find(|name| *name == extension)
                    .and((glx.glXGetProcAddress)(function.as_ptr().cast()))
            };
            type Unknown = unsafe extern "C" fn();
            if let Some(set) = find("GLX_EXT_swap_control", c"glXSwapIntervalEXT") {
                let set = transmute::<Unknown, unsafe extern "C" fn(*mut xlib::Display, GLXDrawable, c_int)>(set);
                set(connection, (glx.glXGetCurrentDrawable)(), is_awaited.into());
            } else if let Some(set) = find("GLX_MESA_swap_control", c"glXSwapIntervalMESA") {
                transmute::<Unknown, unsafe extern "C" fn(c_uint) -> c_int>(set)(is_awaited.into());
            }
        }
    }
}

fn slowest_rate(display: &Display) -> Option<f64> {
    // The library leaves hooks in the connection, so it is never unloaded.
    let (xrandr, connection) = (std::mem::ManuallyDrop::new(Xrandr::open().ok()?), display.connection());
    // SAFETY: the connection is open, and each result is checked before its use and freed once.
    unsafe {
        let resources =
            (xrandr.XRRGetScreenResourcesCurrent)(connection, (display.xlib.XDefaultRootWindow)(connection));
        let found = resources.as_ref()?;
        let rate_of = |index| {
            let monitor = (xrandr.XRRGetCrtcInfo)(connection, resources, *found.crtcs.add(index));
            let id = monitor.as_ref()?.mode;
            (xrandr.XRRFreeCrtcInfo)(monitor);
            let modes = (found.nmode > 0).then(|| slice::from_raw_parts(found.modes, found.nmode as usize))?;
            let XRRModeInfo { dotClock: clock, hTotal: width, vTotal: height, .. } =
                modes.iter().find(|mode| mode.id == id)?;
            Some(*clock as f64 / f64::from(*width) / f64::from(*height)).filter(|rate| rate.is_normal())
        };
        let slowest = (0..found.ncrtc as usize).filter_map(rate_of).reduce(f64::min);
        (xrandr.XRRFreeScreenResources)(resources);
        slowest
    }
}
