//! The system's sound device, through miniaudio, which finds the system's libraries at run time.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use maudio::MaResult;
use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::context::ContextBuilder;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

use crate::Mixer;

/// Not JACK, which writes to stderr when it has no server, nor the null device, which would mix for nobody.
const BACKENDS: [Backend; 7] = [
    Backend::Wasapi,
    Backend::DSound,
    Backend::CoreAudio,
    Backend::PulseAudio,
    Backend::Alsa,
    Backend::Sndio,
    Backend::Oss,
];

/// A sound server that has hung must not keep the game from ending.
const CLOSING_TIME: Duration = Duration::from_millis(300);

/// A thread of its own opens and closes the device, since either can take seconds. The channels carry nothing: each
/// side signals by hanging up.
pub struct Device {
    keep_open: Option<Sender<()>>,
    closed: Receiver<()>,
}

impl Device {
    /// With no device, or no thread for it, the game is silent.
    pub fn open(mixer: Mixer) -> Device {
        let (keep_open, closing) = mpsc::channel();
        let (still_open, closed) = mpsc::channel();
        _ = thread::Builder::new().name("audio device".into()).spawn(move || {
            _ = play(mixer, &closing);
            drop(still_open);
        });
        Device { keep_open: Some(keep_open), closed }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.keep_open = None;
        _ = self.closed.recv_timeout(CLOSING_TIME);
    }
}

fn play(mut mixer: Mixer, closing: &Receiver<()>) -> MaResult<()> {
    #[cfg(target_os = "linux")]
    let _alsa = quiet_alsa();
    let context = ContextBuilder::new().preferred_backends(BACKENDS).build()?;
    let mut device = DeviceBuilder::playback()
        .f32()
        .context(&context)
        .playback_channels(2)
        .sample_rate(SampleRate::Sr48000)
        .with_callback(move |_, samples| mixer.mix(samples.as_chunks_mut().0))?;
    device.device_start()?;
    _ = closing.recv();
    Ok(())
}

/// ALSA prints a screenful on stderr when there is no sound card. It stays quiet while the result is kept.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "miniaudio has no way to set ALSA's error handler")]
fn quiet_alsa() -> Result<libloading::Library, libloading::Error> {
    extern "C" fn ignore() {}

    // SAFETY: this is the library that miniaudio loads anyway, and the function takes one function pointer and gives an
    // int. The handler is called with arguments, but in C's convention a function may leave its arguments unread.
    unsafe {
        let alsa = libloading::Library::new("libasound.so.2")?;
        alsa.get::<unsafe extern "C" fn(extern "C" fn()) -> std::ffi::c_int>(b"snd_lib_error_set_handler\0")?(ignore);
        Ok(alsa)
    }
}
