//! The state that the game builtins and a host share.

use std::any::{Any, TypeId};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use chasm_audio::Audio;
use chasm_canvas::{Canvas, Size, screenshot};
use chasm_runtime::library::{Streams, WorkingFiles};
use chasm_runtime::{Assets, Host, Stop};
use chasm_saves::Saves;

use crate::clock::Clock;
use crate::events::{Origin, Stream};
use crate::input::Input;
use crate::{Event, Stats, WindowState};

/// Creating one allocates nothing, because every script gets one whether it draws or not. It holds nothing of the
/// script's, so [`std::mem::take`] moves it to another between frames, with its input file and recording.
#[derive(Default)]
pub struct Game {
    pub canvas: Canvas,
    pub audio: Audio,
    pub window: WindowState,
    /// In memory, unless a host puts [`Saves::in_folder`] here.
    pub saves: Saves,
    /// Frames are measured if a host puts something here.
    pub stats: Option<Box<Stats>>,
    pub(crate) working_files: Option<WorkingFiles>,
    /// Only in a frame of a game that can be rewound.
    pub(crate) streams: Option<Streams>,
    /// What `load_data` has said of names that it ignores.
    pub(crate) reported_doubts: BTreeSet<String>,
    pub(crate) input: Input,
    pub(crate) stream: Stream,
    pub(crate) clock: Clock,
    pub(crate) quitting: bool,
    pub(crate) is_in_frame: bool,
    /// Where the script wants this frame's picture.
    pub(crate) wanted_screenshots: Vec<PathBuf>,
    pub(crate) test: Option<Test>,
}

/// Where a running test is in its call of `run_frames`.
#[derive(Default)]
pub struct Test {
    pub frames_left: i64,
}

impl Host for Game {
    fn part(&mut self, wanted: TypeId) -> Option<&mut dyn Any> {
        match wanted {
            _ if wanted == TypeId::of::<Canvas>() => Some(&mut self.canvas),
            _ if wanted == TypeId::of::<Audio>() => Some(&mut self.audio),
            _ if wanted == TypeId::of::<WorkingFiles>() => Some(self.working_files.as_mut()?),
            _ if wanted == TypeId::of::<Streams>() => Some(self.streams.as_mut()?),
            _ => None,
        }
    }

    fn memory(&self) -> usize {
        self.canvas.memory() + self.audio.memory()
    }

    fn copy_saves(&mut self) -> Result<Vec<String>, String> {
        self.saves_in_use().copy_used()
    }

    fn unix_time(&mut self) -> Option<Duration> {
        Some(self.read_calendar_clock())
    }
}

impl Game {
    /// Says where textures, fonts, sounds, maps and data come from.
    pub fn set_assets(&mut self, assets: Assets) {
        let assets = self.stream.journalled(Origin::Asset, assets);
        self.audio.assets = assets.clone();
        self.canvas.assets = assets;
    }

    /// Has `file_read`, `file_write`, `folder_list` and the like use these in place of the disk.
    pub fn set_working_files(&mut self, files: Assets) {
        self.working_files = Some(WorkingFiles(self.stream.journalled(Origin::File, files)));
    }

    /// The seconds from the start of the first frame to the start of this one.
    pub fn time(&self) -> f64 {
        self.clock.time()
    }

    /// How many frames have ended.
    pub fn frames(&self) -> u64 {
        self.clock.frames
    }

    /// The window's size, as the next frame will find it.
    pub fn size(&self) -> Size {
        self.window.next_size.unwrap_or(self.canvas.window_size())
    }

    /// Saves the latest frame as a PNG, but not over a file that it has [noted](Game::note_files_read). An error is a
    /// finished sentence.
    pub fn save_screenshot(&mut self, path: &Path) -> Result<(), String> {
        if self.stream.has_read(path) {
            return Err(screenshot::cannot_write(path, &"the game reads that file"));
        }
        screenshot::save(&mut self.canvas, path)
    }

    pub(crate) fn request_size(&mut self, width: i64, height: i64) -> Result<(), Stop> {
        let most = Size::MAX_SIDE;
        if ![width, height].iter().all(|side| (1..=most.into()).contains(side)) {
            return Err(Stop::fault(format!("a window cannot be {width} x {height}: each side is 1 to {most} pixels")));
        }
        let size = Size { width: width as u32, height: height as u32 };
        (self.window.size_request, self.window.next_size) = (Some(size), None);
        self.canvas.resize(size);
        Ok(())
    }

    pub(crate) fn adopt_size(&mut self) {
        if let Some(size) = self.window.next_size.take() {
            self.canvas.resize(size);
        }
    }

    pub(crate) fn begin_frame(&mut self, elapsed: f64) {
        self.clock.begin_frame(elapsed);
        self.adopt_size();
        self.window.recent_sizes = [self.size(), self.window.recent_sizes[0]];
        self.audio.advance(self.clock.elapsed);
        self.canvas.begin_frame();
        self.is_in_frame = true;
    }

    pub(crate) fn end_frame(&mut self) {
        self.is_in_frame = false;
        self.audio.flush();
        self.record(&Event::Elapsed(self.clock.elapsed));
        self.commit_recording();
        self.clock.frames += 1;
        self.input.end_frame();
    }
}
