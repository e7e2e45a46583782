//! Values that outlast a run.

use std::path::PathBuf;

use chasm_runtime::snapshot::Snapshot;
use chasm_runtime::{Name, Restored, Runtime, Stop, Template};
use chasm_saves::{Key, Loaded};

use crate::Game;
use crate::witness::Place;

chasm_runtime::builtins! {
    pub static SAVES;

    /// Saves any value under a name, in the user's data folder for this game. It replaces the old one in one step, or
    /// faults and leaves that as it was.
    fn save_value(runtime: &mut Runtime, name: Name<'_>, value: Snapshot) -> Result<(), Stop> {
        let (key, (game, assets)) = (Key::new(name.0), game_and_assets(runtime)?);
        if may_write(game, &key) {
            game.saves_in_use().save(&key, &value, &assets).map_err(Stop::fault)?;
        }
        game.note_save_used(&key);
        Ok(())
    }

    /// The value that was saved under a name, as the type of `default`, or else `default`. Fields, variants and atoms
    /// are matched by name, and a new field takes its default. What does not fit is reported, and a copy of it is kept.
    fn load_value(runtime: &mut Runtime, name: Name<'_>, default: Template<'_>) -> Result<Restored, Stop> {
        let key = Key::new(name.0);
        let Some(loaded) = load(runtime, &key)? else { return Ok(default.keep(runtime)) };
        let (value, losses) = default.restore(runtime, loaded.snapshot)?;
        let (game, _) = game_and_assets(runtime)?;
        if !game.streams.as_ref().is_some_and(|streams| streams.is_repeating) {
            game.saves_in_use().report_losses(&key, &loaded.file, &losses).map_err(Stop::fault)?;
        }
        Ok(value)
    }

    /// Whether `load_value` would find a save of this name. A file that cannot be understood is reported, and is none.
    fn save_exists(runtime: &mut Runtime, name: Name<'_>) -> Result<bool, Stop> {
        Ok(load(runtime, &Key::new(name.0))?.is_some())
    }

    /// Removes the save of this name, if there is one. The copies that were kept of it stay.
    fn save_delete(runtime: &mut Runtime, name: Name<'_>) -> Result<(), Stop> {
        let (key, (game, _)) = (Key::new(name.0), game_and_assets(runtime)?);
        if may_write(game, &key) {
            game.saves_in_use().delete(&key).map_err(Stop::fault)?;
        }
        game.note_save_used(&key);
        Ok(())
    }
}

fn load(runtime: &mut Runtime, key: &Key) -> Result<Option<Loaded>, Stop> {
    let (game, assets) = game_and_assets(runtime)?;
    let loaded = match game.stream.witness.clone() {
        Some(witness) => witness.load(game.saves_in_use(), key, &assets),
        None => game.saves_in_use().load(key, &assets),
    };
    let loaded = loaded.map_err(Stop::fault)?;
    game.record_load(key, loaded.as_ref().map(|loaded| &*loaded.file));
    Ok(loaded)
}

fn may_write(game: &mut Game, key: &Key) -> bool {
    let (witness, saves) = (game.stream.witness.clone(), game.saves_in_use());
    witness.is_none_or(|witness| witness.may_write(Place::Save(key.clone()), &|| saves.peek(key)))
}

/// Flushes first, so that any report comes after what the program has printed.
fn game_and_assets(runtime: &mut Runtime) -> Result<(&mut Game, PathBuf), Stop> {
    runtime.flush()?;
    let game: Option<&mut Game> = runtime.host();
    let game = game.ok_or_else(|| Stop::fault("the host has not set saves up"))?;
    let assets = game.canvas.assets.locate(b"");
    Ok((game, assets))
}
