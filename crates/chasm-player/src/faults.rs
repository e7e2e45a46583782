//! What a shipped game does with a fault: it tells the player, and writes a report for the author beside its saves.

use std::env::consts::{ARCH, OS};
use std::io;
use std::path::{Path, PathBuf};

use chasm::{Color, Stopped};
use chasm_canvas::Size;
use chasm_game::{Event, Game};
use chasm_platform::files;

use crate::{Setup, color, tell};

const REPORT: &str = "fault-report.txt";
const RECORDING: &str = "fault-recording.txt";

/// The least window that has room for a message.
const ROOM: Size = Size { width: 800, height: 450 };

pub struct Reporter {
    title: String,
    folder: PathBuf,
    /// Where the run is being recorded, if not in memory.
    recording: Option<PathBuf>,
    /// A report waits for the end of the frame, which the recording needs.
    pub unreported: Option<Stopped>,
    /// What the error screen says, once there is one.
    screen: Option<String>,
}

impl Reporter {
    /// For a game that has not started.
    pub fn new(setup: &Setup, folder: PathBuf, game: &mut Game) -> Reporter {
        let recording = setup.flags.record.clone();
        if let Some(seed) = setup.seed.filter(|_| recording.is_none()) {
            game.record_in_memory(seed, &setup.flags.arguments);
        }
        Reporter { title: setup.identity.title.clone(), folder, recording, unreported: None, screen: None }
    }

    pub fn has_fault(&self) -> bool {
        self.unreported.is_some() || self.screen.is_some()
    }

    /// Reports a fault that has not been yet, and readies the window for its message.
    pub fn report(&mut self, game: &mut Game) {
        let Some(fault) = self.unreported.take() else { return };
        let (message, report) = (fault.render(Color::Never), self.folder.join(REPORT));
        let whereabouts = match self.write(message, game) {
            Ok(()) if cfg!(target_family = "wasm") => "The links below download a report for the game's maker.".into(),
            Ok(()) => format!("A report for the game's maker is in {}", report.display()),
            Err(error) => format!("A report could not be written to {}: {}", report.display(), files::reworded(error)),
        };
        tell(&format!("{}{whereabouts}\n", fault.render(color())));
        let leaving =
            if cfg!(target_family = "wasm") { "Reload the page to play again." } else { "Press Esc to quit." };
        self.screen = Some(format!("Sorry, {} has stopped. {leaving}\n{whereabouts}\n\n{message}", self.title));

        game.audio.stop_all();
        let (window, size) = (&mut game.window, game.canvas.window_size());
        (window.is_fullscreen, window.shows_cursor, window.target_fps) = (false, true, Some(60));
        if !cfg!(target_family = "wasm") && (size.width < ROOM.width || size.height < ROOM.height) {
            let size = Size { width: size.width.max(ROOM.width), height: size.height.max(ROOM.height) };
            _ = game.inject(&Event::Resize(size));
        }
    }

    /// Stands in for the script's frame, after a fault.
    pub fn draw(&self, game: &mut Game) {
        let Some(screen) = &self.screen else { return };
        game.canvas.draw_overlay(screen);
        if game.is_pressed("escape") && !cfg!(target_family = "wasm") {
            _ = game.inject(&Event::Quit);
        }
    }

    fn write(&self, message: &str, game: &mut Game) -> io::Result<()> {
        let (beside, remembered) = (self.folder.join(RECORDING), game.end_recording());
        files::create_folder(&self.folder)?;
        // An earlier one would be taken for this fault's.
        _ = files::remove(&beside);
        let advice = |file: &Path| {
            format!("To see it again, run the game, or `chasm run` on its sources, with: --input {}", file.display())
        };
        let replay = match (&self.recording, remembered.map(|bytes| files::replace(&beside, &bytes))) {
            (Some(path), _) => advice(path),
            (None, Some(Ok(()))) => advice(Path::new(RECORDING)),
            (None, Some(Err(error))) => format!("Its recording could not be written: {error}"),
            (None, None) => "The run was too long to be recorded.".into(),
        };
        let (title, version) = (&self.title, env!("CARGO_PKG_VERSION"));
        let system = if cfg!(target_family = "wasm") { "the web".into() } else { format!("{OS} {ARCH}") };
        let heading = format!("{title} stopped after {} frames, with Chasm {version} on {system}.", game.frames());
        files::replace(&self.folder.join(REPORT), format!("{heading}\n\n{message}\n{replay}\n").as_bytes())
    }
}
