use std::path::{Path, PathBuf};

use chasm_canvas::screenshot;
use chasm_runtime::{Runtime, Stop};

use super::data::game;
use crate::Game;

chasm_runtime::builtins! {
    pub static PIXELS;

    /// The colour of a pixel of a texture or canvas, or 0 outside it.
    fn texture_color(game: &mut Game, texture: i64, x: i64, y: i64) -> i64 {
        game.read_pixel(texture, [x, y]).into()
    }

    /// Writes what the window shows as a PNG, where `file_write` would. During a frame, that happens when it ends.
    fn save_screenshot(runtime: &mut Runtime, file: &[u8]) -> Result<(), Stop> {
        runtime.need_system_access("files")?;
        let game = game(runtime)?;
        let path = PathBuf::from(&*String::from_utf8_lossy(file));
        if !game.wanted_screenshots.contains(&path) {
            game.wanted_screenshots.push(path);
        }
        let has_picture = game.frames() > 0 && !game.is_in_frame;
        if has_picture { game.write_screenshots().map_err(Stop::fault) } else { Ok(()) }
    }
}

impl Game {
    /// Those that the script has asked for. An error is a finished sentence.
    pub(crate) fn write_screenshots(&mut self) -> Result<(), String> {
        std::mem::take(&mut self.wanted_screenshots)
            .iter()
            .try_for_each(|path| self.write_screenshot(path).map_err(|error| screenshot::cannot_write(path, &error)))
    }

    fn write_screenshot(&mut self, path: &Path) -> std::io::Result<()> {
        if self.streams.as_ref().is_some_and(|streams| streams.is_repeating) {
            return Ok(());
        }
        let png = screenshot::png(&mut self.canvas)?;
        match &self.working_files {
            Some(files) => files.0.write(path, &png),
            None => chasm_platform::files::write(path, &png),
        }
    }
}
