//! Where [rewinding](crate::rewind) stands between a game and the world. It is a trait so that players need none of that.

use std::io;
use std::path::{Path, PathBuf};

use chasm_saves::{Key, Loaded, Saves};

use crate::{Event, Game};

pub trait Witness {
    /// Whether what the player has done is kept from the game.
    fn intercepts(&self, event: &Event) -> bool;

    /// Is told of an event just before it happens, and of each reading of the calendar clock or a canvas.
    fn note(&self, game: &Game, event: &Event);

    fn read(&self, place: Place, real: &mut dyn FnMut() -> io::Result<Vec<u8>>) -> io::Result<Vec<u8>>;

    fn list(&self, folder: &Path, real: &mut dyn FnMut() -> io::Result<Vec<String>>) -> io::Result<Vec<String>>;

    fn load(&self, saves: &mut Saves, key: &Key, assets: &Path) -> Result<Option<Loaded>, String>;

    /// `old` gives what is there, if anything. A write that is refused counts as done.
    fn may_write(&self, place: Place, old: &dyn Fn() -> Option<Vec<u8>>) -> bool;
}

#[derive(Clone, PartialEq)]
pub enum Place {
    File(PathBuf),
    Folder(PathBuf),
    Save(Key),
    StandardInput,
}
