//! The system's default output, through miniaudio, which finds the system's libraries at run time. Nothing else knows
//! that library.

use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::context::ContextBuilder;
use maudio::device::Device;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

use crate::frame::Frame;

/// Not JACK, which writes to stderr when it has no server, nor the null device, which would mix for nobody.
const BACKENDS: [Backend; 5] = [Backend::CoreAudio, Backend::PulseAudio, Backend::Alsa, Backend::Sndio, Backend::Oss];

pub struct System {
    #[cfg(target_os = "linux")]
    libraries: super::linux::Libraries,
}

/// Plays until it is dropped.
pub struct Output(Device<f32>);

impl System {
    pub fn load() -> System {
        System {
            #[cfg(target_os = "linux")]
            libraries: super::linux::Libraries::load(),
        }
    }

    /// Nothing if there is no device.
    pub fn play(&self, mut fill: impl FnMut(&mut [Frame]) + Send + 'static) -> Option<Output> {
        let has_pulse_server = cfg_select! {
            target_os = "linux" => self.libraries.has_pulse_server(),
            _ => true,
        };
        let backends =
            BACKENDS.into_iter().filter(|backend| has_pulse_server || !matches!(backend, Backend::PulseAudio));
        let context = ContextBuilder::new().preferred_backends(backends).build().ok()?;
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
