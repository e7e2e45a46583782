//! The files that benchmarks read: those in bench/, and generated maps, pictures, sounds and data.

use std::fs;
use std::path::Path;

use crate::generate::Random;
use crate::{Bench, Result, timing};

/// The tileset of the generated maps, with 16 x 16 tiles.
pub const ATLAS: &str = "atlas.png";

pub fn read(path: &Path) -> Result<String> {
    Ok(fs::read_to_string(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?)
}

/// The names of a folder's Chasm files, sorted and without their extension.
pub fn scripts_in(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| format!("cannot read {}: {error}", folder.display()))? {
        names.extend(entry?.file_name().to_string_lossy().strip_suffix(".chasm").map(String::from));
    }
    names.sort();
    Ok(names)
}

/// The JSON for bench/jobs/data.chasm. Every fourth unit leaves its speed to the default.
pub fn units(count: usize) -> String {
    let unit = |id: usize| {
        let (team, hp, alive) = (["Red", "Blue", "Neutral"][id % 3], id * 37 % 500, !id.is_multiple_of(7));
        let (x, y) = ((id * 7919 % 100_000) as f64 / 100.0, (id * 104_729 % 100_000) as f64 / 100.0);
        let speed = if !id.is_multiple_of(4) { format!(r#""speed": {}.25, "#, id % 9) } else { String::new() };
        let line = if !id.is_multiple_of(2) { r#""You shall not \"pass\" this bridge!""# } else { "null" };
        let start =
            format!(r#""id": {id}, "name": "Unit {id}", "team": "{team}", "hp": {hp}, {speed}"alive": {alive}"#);
        let lists = format!(r#""tags": ["melee", "wave {}"], "loot": [{}, {}, 3]"#, id % 50, id % 100, id % 1000);
        format!(r#"  {{{start}, "place": {{"x": {x}, "y": {y}}}, {lists}, "line": {line}}}"#)
    };
    format!("[\n{}\n]\n", (0..count).map(unit).collect::<Vec<_>>().join(",\n"))
}

/// Has Chasm paint a PNG of overlapping circles in the scratch folder.
pub fn write_picture(bench: &Bench, name: &str, [width, height]: [usize; 2]) -> Result<()> {
    let source = format!(
        "def on_init() do set_window_size({width}, {height}) end
        def on_draw() do
          for i in 0..{width} * {height} / 50 do
            draw_circle(rand() * {width}, rand() * {height}, 6, rand_int(0, 0xffffffff))
          end
        end"
    );
    let mut painter = bench.run(&bench.write("painter.chasm", source)?);
    painter.args(["--headless", "--frames", "1", "--seed", "1", "--screenshot"]).arg(bench.scratch.path().join(name));
    timing::finish(&mut painter).map(drop)
}

/// A WAV file of 16-bit mono noise at 44,100 samples a second.
pub fn sound(samples: usize) -> Vec<u8> {
    let (mut random, bytes) = (Random(1), 2 * samples as u32);
    let format = [16, 0x0001_0001, 44_100, 88_200, 0x0010_0002].map(u32::to_le_bytes);
    let header =
        [b"RIFF", &(36 + bytes).to_le_bytes(), &b"WAVEfmt "[..], format.as_flattened(), b"data", &bytes.to_le_bytes()];
    header.concat().into_iter().chain((0..bytes).map(|_| random.below(256) as u8)).collect()
}

/// Rows of 100 tile ids with commas between them.
fn rows(cells: usize) -> Vec<String> {
    let mut random = Random(1);
    (0..cells / 100).map(|_| list(100, |_| random.below(257).to_string(), ",")).collect()
}

pub fn list(count: usize, item: impl FnMut(usize) -> String, separator: &str) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

pub fn csv(cells: usize) -> String {
    rows(cells).join("\n")
}

/// With an object for every 100 cells.
pub fn tmx(cells: usize) -> String {
    let (height, data) = (cells / 100, rows(cells).join(",\n"));
    let object = |id| {
        format!(
            r#"<object id="{id}" x="8" y="{id}"><properties><property name="worth" value="5"/></properties></object>"#
        )
    };
    let objects = list(height, |index| object(index + 1), "\n");
    format!(
        r#"<map version="1.8" orientation="orthogonal" width="100" height="{height}" tilewidth="16" tileheight="16">
        <tileset firstgid="1" name="atlas" tilewidth="16" tileheight="16"><image source="{ATLAS}" width="256" height="256"/></tileset>
        <layer name="terrain" width="100" height="{height}"><data encoding="csv">{data}</data></layer>
        <objectgroup name="coins" visible="0">{objects}</objectgroup></map>"#
    )
}

pub fn tiled_json(cells: usize) -> String {
    let (height, data) = (cells / 100, rows(cells).join(","));
    format!(
        r#"{{"type":"map","orientation":"orthogonal","width":100,"height":{height},"tilewidth":16,"tileheight":16,
        "tilesets":[{{"firstgid":1,"name":"atlas","tilewidth":16,"tileheight":16,"image":"{ATLAS}"}}],
        "layers":[{{"type":"tilelayer","name":"terrain","width":100,"height":{height},"data":[{data}]}}]}}"#
    )
}

pub fn ldtk(cells: usize) -> String {
    let tile =
        |cell| format!(r#"{{"px":[{},{}],"src":[{},0],"f":0}}"#, cell % 100 * 16, cell / 100 * 16, cell % 16 * 16);
    let (height, tiles) = (cells / 100, list(cells, tile, ",\n"));
    format!(
        r#"{{"defs":{{"tilesets":[{{"uid":1,"relPath":"{ATLAS}","tileGridSize":16}}],"layers":[{{"uid":2}}]}},
        "levels":[{{"identifier":"Level","pxWid":1600,"pxHei":{},"layerInstances":[{{"__identifier":"terrain",
        "__type":"Tiles","layerDefUid":2,"__tilesetDefUid":1,"__gridSize":16,"__cWid":100,"__cHei":{height},
        "gridTiles":[{tiles}]}}]}}]}}"#,
        height * 16
    )
}
