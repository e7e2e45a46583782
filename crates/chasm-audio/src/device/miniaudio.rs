//! The system's default output, through miniaudio, which finds the system's libraries at run time. Nothing else knows
//! that library.

use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::context::ContextBuilder;
use maudio::device::Device;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

use crate::frame::Frame;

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

pub struct System {
    #[cfg(target_os = "linux")]
    _alsa: Option<libloading::Library>,
}

/// Plays until it is dropped.
pub struct Output(Device<f32>);

impl System {
    pub fn load() -> System {
        System {
            #[cfg(target_os = "linux")]
            _alsa: quiet_alsa().ok(),
        }
    }

    /// Nothing if there is no device.
    pub fn play(&self, mut fill: impl FnMut(&mut [Frame]) + Send + 'static) -> Option<Output> {
        let context = ContextBuilder::new().preferred_backends(BACKENDS).build().ok()?;
        let mut device = DeviceBuilder::playback()
            .f32()
            .context(&context)
            .playback_channels(2)
            .sample_rate(SampleRate::Sr48000)
            .with_callback(move |_, samples| fill(samples.as_chunks_mut().0))
            .ok()?;
        device.device_start().ok()?;
        Some(Output(device))
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        // Only stopping wakes a thread that waits for a server that has gone.
        _ = self.0.device_stop();
    }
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
