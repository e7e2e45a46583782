//! Recognises a wav, ogg or mp3 file by its content, and splits it into packets.

use std::io::{Cursor, ErrorKind};
use std::ops::Range;
use std::sync::Arc;

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::io::{MediaSourceStream, ReadOnlySource};
use symphonia::core::packet::Packet;
use symphonia::core::units::Duration;
use symphonia::default::formats::{MpaReader, OggReader, WavReader};

use crate::headers::{CUT_SHORT, UNKNOWN, ends_inside_a_page, is_cut_short, leading_tags};
use crate::limits::{Kind, checked_rate};
use crate::{loop_tags, wav};

/// An mp3 has no signature, so it must show two frames in a row this soon after its tags.
const MP3_SEARCH_BYTES: usize = 64 << 10;
/// How many packets may fail to decode before one does. An mp3 cut from a longer one refers back to lost data.
const TRIAL_PACKETS: usize = 16;

/// A file's bytes, without its tags.
#[derive(Clone)]
pub struct Container {
    format: Format,
    bytes: Arc<Vec<u8>>,
    extras: wav::Extras,
}

pub struct Measures {
    pub rate: u32,
    pub frames: u64,
    /// The part that repeats.
    pub looped: Range<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Wav,
    Ogg,
    Mp3,
}

/// A pass through a file from its start.
pub struct Packets {
    reader: Box<dyn FormatReader>,
    format: Format,
    track: u32,
    rate: u32,
    /// What the header says, if it says anything.
    declared_frames: Option<u64>,
    pub decoder: Box<dyn AudioDecoder>,
}

impl Container {
    pub fn new(mut bytes: Vec<u8>) -> Result<Container, String> {
        bytes.drain(..leading_tags(&bytes));
        let format = match bytes.first_chunk() {
            Some(b"RIFF") => Format::Wav,
            Some(b"OggS") => Format::Ogg,
            _ => Format::Mp3,
        };
        let mut extras = wav::Extras::default();
        match format {
            Format::Wav => extras = wav::tidy(&mut bytes)?,
            Format::Ogg if ends_inside_a_page(&bytes) => return Err(CUT_SHORT.into()),
            Format::Ogg => {}
            Format::Mp3 => {
                let head = Arc::new(bytes[..bytes.len().min(MP3_SEARCH_BYTES)].to_vec());
                Container { format, bytes: head, extras: extras.clone() }.packets().map_err(|_| UNKNOWN)?;
            }
        }
        Ok(Container { format, bytes: Arc::new(bytes), extras })
    }

    pub fn bytes(&self) -> usize {
        self.bytes.len()
    }

    /// Headers can be missing or wrong, so this counts the packets, but it decodes only enough to know that it can.
    pub fn measure(&self, kind: Kind) -> Result<Measures, String> {
        let mut packets = self.packets().map_err(explain)?;
        let rate = checked_rate(packets.rate.into())?;
        let tagged = packets.reader.metadata().current().map(|tags| loop_tags::looped_frames(&tags.media.tags, rate));
        let (mut frames, mut failures, mut decodes) = (0, 0, false);
        while let Some(packet) = packets.next().map_err(explain)? {
            if packets.rate != rate {
                return Err(format!(
                    "it joins a part at {rate} Hz to one at {} Hz; convert it to one rate",
                    packets.rate
                ));
            }
            if !decodes {
                match packets.decoder.decode(&packet) {
                    Ok(_) => decodes = true,
                    Err(error) if failures == TRIAL_PACKETS => return Err(explain(error)),
                    Err(_) => failures += 1,
                }
            }
            frames += packet.dur.get();
            kind.check_length(frames as f64 / f64::from(rate))?;
        }
        if self.format == Format::Mp3 && packets.declared_frames.is_some_and(|all| is_cut_short(frames, all)) {
            return Err(CUT_SHORT.into());
        }
        if frames == 0 || !decodes {
            return Err("it holds no sound".into());
        }
        let frames = self.extras.frames.unwrap_or(frames).min(frames);
        let looped = self.extras.looped.clone().or(tagged).map(|looped| looped.start..looped.end.min(frames));
        Ok(Measures { rate, frames, looped: looped.filter(|looped| !looped.is_empty()).unwrap_or(0..frames) })
    }

    pub fn packets(&self) -> Result<Packets, Error> {
        // Given a source that can seek, symphonia guesses the length of an mp3 that does not state one, and cuts it there.
        let source = ReadOnlySource::new(Cursor::new(self.clone()));
        let source = MediaSourceStream::new(Box::new(source), Default::default());
        let reader: Box<dyn FormatReader> = match self.format {
            Format::Wav => Box::new(WavReader::try_new(source, Default::default())?),
            Format::Ogg => Box::new(OggReader::try_new(source, Default::default())?),
            Format::Mp3 => Box::new(MpaReader::try_new(source, Default::default())?),
        };
        let (track, rate, decoder) = open_track(&*reader)?;
        Ok(Packets { format: self.format, track: track.id, rate, declared_frames: track.num_frames, decoder, reader })
    }
}

impl AsRef<[u8]> for Container {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Packets {
    pub fn next(&mut self) -> Result<Option<Packet>, Error> {
        loop {
            match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track => {}
                Ok(Some(mut packet)) if self.format == Format::Mp3 => {
                    // Symphonia 0.6.1 counts the encoder's padding in the duration, which would put a gap in a loop.
                    let whole = Duration::new(if self.rate < 32_000 { 576 } else { 1152 });
                    packet.dur = whole.saturating_sub(packet.trim_start).saturating_sub(packet.trim_end);
                    return Ok(Some(packet));
                }
                // Some ogg files do not mark their last page.
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => return Ok(None),
                // Ogg files that are joined end to end make one file.
                Err(Error::ResetRequired) => {
                    let (track, rate, decoder) = open_track(&*self.reader)?;
                    (self.track, self.rate, self.decoder) = (track.id, rate, decoder);
                }
                result => return result,
            }
        }
    }
}

/// The track to play, with its sample rate and a decoder.
fn open_track(reader: &dyn FormatReader) -> Result<(&Track, u32, Box<dyn AudioDecoder>), Error> {
    let no_audio = || Error::Unsupported("no audio track");
    let track = reader.default_track(TrackType::Audio).ok_or_else(no_audio)?;
    let parameters = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or_else(no_audio)?;
    let decoder = symphonia::default::get_codecs().make_audio_decoder(parameters, &Default::default())?;
    Ok((track, parameters.sample_rate.unwrap_or(0), decoder))
}

fn explain(error: Error) -> String {
    match error {
        Error::IoError(_) => "it is corrupt or cut short".into(),
        Error::Unsupported(what) => format!("it is not PCM or ADPCM wav, Vorbis ogg or mp3 ({what})"),
        Error::DecodeError(what) => format!("it is corrupt ({what})"),
        error => format!("it is corrupt ({error})"),
    }
}
