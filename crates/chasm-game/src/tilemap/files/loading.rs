//! Maps from and to files.

use std::fmt::Display;

use chasm_map_files::{LoadOptions, Source};
use chasm_runtime::{Assets, List, Name, Runtime, Stop};
use chasm_tilemap::Tilemap;

use crate::Game;

chasm_runtime::builtins! {
    pub static LOADING;

    /// Loads a Tiled map (`.tmx`, `.tmj`, `.json`), the first level of an LDtk project, or a CSV file, whose tiles go
    /// into `:terrain` and are 16 pixels wide. The path is relative to the main script. Each call gives a new map.
    fn tilemap_load(game: &mut Game, path: &[u8]) -> Result<Tilemap, Stop> {
        load(game, path, LoadOptions::default())
    }

    /// Loads a CSV file with tiles of this size.
    fn load_table(game: &mut Game, path: &[u8], tile_size: i64) -> Result<Tilemap, Stop> as "tilemap_load" {
        let assets = &game.canvas.assets;
        chasm_map_files::load_csv(&assets.locate(path), tile_size, &source(assets)).map_err(cannot_load)
    }

    /// Loads one level of an LDtk project, or one map of a Tiled world.
    fn load_level(game: &mut Game, path: &[u8], level: Name<'_>) -> Result<Tilemap, Stop> as "tilemap_load" {
        load(game, path, LoadOptions { level: Some(String::from_utf8_lossy(level.0).into()) })
    }

    /// The names of an LDtk project's levels or a Tiled world's maps. With several LDtk worlds, each is `World/Level`.
    fn tilemap_levels(runtime: &mut Runtime, path: &[u8]) -> Result<List<String>, Stop> {
        let assets = assets_of(runtime);
        let names = chasm_map_files::levels(&assets.locate(path), &source(&assets)).map_err(cannot_load)?;
        List::collect(&mut runtime.heap, names)
    }

    /// A map from a level drawn as text, in `:terrain`. A character's index in `legend` is its tile, and short rows
    /// are padded with 0.
    fn tilemap_parse(text: &[u8], legend: &[u8], tile_size: i64) -> Result<Tilemap, Stop> {
        let [text, legend] = [text, legend].map(String::from_utf8_lossy);
        chasm_map_files::parse_ascii(&text, &legend, tile_size).map_err(Stop::fault)
    }

    /// Saves the map as Tiled JSON, replacing the file in one step. The path is relative to the main script, and ends
    /// in `.tmj` or `.json`.
    fn tilemap_save(runtime: &mut Runtime, map: &Tilemap, path: &[u8]) -> Result<(), Stop> {
        runtime.need_system_access("files")?;
        let assets = assets_of(runtime);
        let path = assets.locate(path);
        let cannot_save = |cause: &dyn Display| Stop::fault(format!("cannot save {}: {cause}", path.display()));
        if !["tmj", "json"].iter().any(|wanted| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(wanted))) {
            return Err(cannot_save(&"a map is saved as Tiled JSON, so the name must end in .tmj or .json"));
        }
        let json = chasm_map_files::to_tiled_json(map, &path).map_err(|error| Stop::fault(format!("cannot save {error}")))?;
        assets.write(&path, &json).map_err(|error| cannot_save(&error))
    }

    /// The column that Tiled shows for the map's column 0. It is 0 unless the map is infinite.
    fn tilemap_origin_x(map: &Tilemap) -> i64 {
        map.origin.unwrap_or_default()[0].into()
    }

    /// The row that Tiled shows for the map's row 0. It is 0 unless the map is infinite.
    fn tilemap_origin_y(map: &Tilemap) -> i64 {
        map.origin.unwrap_or_default()[1].into()
    }
}

/// For builtins that need the heap as well.
pub fn assets_of(runtime: &mut Runtime) -> Assets {
    let game = runtime.host::<Game>();
    game.map(|game| game.canvas.assets.clone()).unwrap_or_default()
}

fn load(game: &Game, path: &[u8], options: LoadOptions) -> Result<Tilemap, Stop> {
    let assets = &game.canvas.assets;
    chasm_map_files::load(&assets.locate(path), &options, &source(assets)).map_err(cannot_load)
}

fn source(assets: &Assets) -> Source<'_> {
    Source::new(|path| assets.read(path), |folder| assets.list(folder))
}

fn cannot_load(error: chasm_map_files::Error) -> Stop {
    Stop::fault(format!("cannot load {error}"))
}
