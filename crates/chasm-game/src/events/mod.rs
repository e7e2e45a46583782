//! The one stream by which everything from outside reaches a game. A window, an input file and a console all feed
//! it, and a recording is a copy of it.

mod event;
mod file;
mod journal;
mod line;
mod recorder;
mod stream;

pub use event::{Event, Found};
pub use file::InputFile;
pub use journal::Origin;
pub use recorder::Recording;
pub use stream::{Devices, Stream};

/// When an event is delivered: before the frame with this number or, without one, before the program starts.
type Moment = Option<u64>;

/// The version of the recordings that this release writes. It reads every earlier one too.
const FORMAT_VERSION: u64 = 1;

/// For an input file, and so for a recording.
const MAX_FILE_BYTES: usize = 256 << 20;
