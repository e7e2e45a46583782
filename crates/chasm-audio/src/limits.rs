//! How long and how finely sampled a sound or a piece of music may be.

const MAX_RATE: u32 = 768_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Sound,
    Music,
}

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Kind::Sound => "sound",
            Kind::Music => "music",
        }
    }

    /// Music is kept only if it is so short that starting a decoder on each loop would cost more.
    pub fn max_kept_frames(self) -> u64 {
        match self {
            Kind::Sound => 1 << 19,
            Kind::Music => 1 << 15,
        }
    }

    pub fn check_length(self, seconds: f64) -> Result<(), String> {
        match self {
            Kind::Sound if seconds > 20.0 * 60.0 => Err("it is longer than a sound's limit of 20 minutes".into()),
            Kind::Music if seconds > 6.0 * 3600.0 => Err("it is longer than the limit of 6 hours".into()),
            _ => Ok(()),
        }
    }
}

pub fn checked_rate(rate: i64) -> Result<u32, String> {
    let allowed = u32::try_from(rate).ok().filter(|rate| (1..=MAX_RATE).contains(rate));
    allowed.ok_or_else(|| format!("its sample rate is {rate}, and must be 1 to {MAX_RATE}"))
}
