//! The default output on Windows, through cpal, since miniaudio's bindings do not compile with mingw.

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, Host, OutputCallbackInfo, Stream, StreamConfig};

use crate::frame::{Frame, OUTPUT_RATE};

pub struct System(Host);

impl System {
    pub fn load() -> System {
        System(cpal::default_host())
    }

    /// Plays until the result is dropped. Nothing if there is no device.
    pub fn play(&self, mut fill: impl FnMut(&mut [Frame]) + Send + 'static) -> Option<Stream> {
        // Windows converts this to what the device takes.
        let format = StreamConfig { channels: 2, sample_rate: OUTPUT_RATE, buffer_size: BufferSize::Default };
        let fill = move |samples: &mut [f32], _: &OutputCallbackInfo| fill(samples.as_chunks_mut().0);
        // A stream that has failed asks for no more samples, and is replaced for that.
        let stream = self.0.default_output_device()?.build_output_stream(format, fill, drop, None).ok()?;
        stream.play().ok().map(|()| stream)
    }
}
