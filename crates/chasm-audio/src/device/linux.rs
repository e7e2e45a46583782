//! What miniaudio needs on Linux to look for a device again and again.
#![allow(unsafe_code, reason = "miniaudio has no way to do these things")]

use std::ffi::{c_char, c_int, c_void};
use std::ptr;

use libloading::{Error, Library};

/// The libraries that miniaudio loads anyway.
pub struct Libraries {
    _alsa: Option<Library>,
    pulse: Option<Library>,
}

impl Libraries {
    pub fn load() -> Libraries {
        // SAFETY: loading it has no requirements.
        Libraries { _alsa: quiet_alsa().ok(), pulse: unsafe { Library::new("libpulse.so.0") }.ok() }
    }

    /// miniaudio leaks memory and a file descriptor each time that it fails to connect, so it is not left to find out.
    pub fn has_pulse_server(&self) -> bool {
        self.pulse.as_ref().is_some_and(|pulse| try_to_connect(pulse).unwrap_or(false))
    }
}

fn try_to_connect(pulse: &Library) -> Result<bool, Error> {
    type Object = *mut c_void;
    const NO_AUTOSPAWN: c_int = 1;
    /// Earlier states are on the way there, and later ones are failures.
    const READY: c_int = 4;

    // SAFETY: each function has the type in PulseAudio's headers, and each object is checked and then freed once.
    unsafe {
        let new_loop = pulse.get::<unsafe extern "C" fn() -> Object>(b"pa_mainloop_new\0")?;
        let api = pulse.get::<unsafe extern "C" fn(Object) -> Object>(b"pa_mainloop_get_api\0")?;
        let iterate =
            pulse.get::<unsafe extern "C" fn(Object, c_int, *mut c_int) -> c_int>(b"pa_mainloop_iterate\0")?;
        let free_loop = pulse.get::<unsafe extern "C" fn(Object)>(b"pa_mainloop_free\0")?;
        let new_context = pulse.get::<unsafe extern "C" fn(Object, *const c_char) -> Object>(b"pa_context_new\0")?;
        let connect = pulse
            .get::<unsafe extern "C" fn(Object, *const c_char, c_int, Object) -> c_int>(b"pa_context_connect\0")?;
        let state = pulse.get::<unsafe extern "C" fn(Object) -> c_int>(b"pa_context_get_state\0")?;
        let disconnect = pulse.get::<unsafe extern "C" fn(Object)>(b"pa_context_disconnect\0")?;
        let free_context = pulse.get::<unsafe extern "C" fn(Object)>(b"pa_context_unref\0")?;

        let (main_loop, mut is_ready) = (new_loop(), false);
        if main_loop.is_null() {
            return Ok(false);
        }
        let context = new_context(api(main_loop), c"chasm".as_ptr());
        if !context.is_null() {
            if connect(context, ptr::null(), NO_AUTOSPAWN, ptr::null_mut()) >= 0 {
                while state(context) < READY && iterate(main_loop, 1, ptr::null_mut()) >= 0 {}
                is_ready = state(context) == READY;
            }
            disconnect(context);
            free_context(context);
        }
        free_loop(main_loop);
        Ok(is_ready)
    }
}

/// ALSA prints a screenful on stderr when there is no sound card. It stays quiet while the result is kept.
fn quiet_alsa() -> Result<Library, Error> {
    extern "C" fn ignore() {}

    // SAFETY: the function takes one function pointer and gives an int. The handler is called with arguments, but in
    // C's convention a function may leave its arguments unread.
    unsafe {
        let alsa = Library::new("libasound.so.2")?;
        alsa.get::<unsafe extern "C" fn(extern "C" fn()) -> c_int>(b"snd_lib_error_set_handler\0")?(ignore);
        Ok(alsa)
    }
}
