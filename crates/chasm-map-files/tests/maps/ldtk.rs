use chasm_tilemap::{Cell, Shape};

use super::*;

fn project(tileset: &str, level: &str, layer: &str) -> String {
    format!(
        r#"{{"defs":{{"tilesets":[{{"uid":1,"relPath":"tiles.png","tileGridSize":8{tileset}}},{{"uid":2,"relPath":"gone.png","tileGridSize":8}}],
        "layers":[{{"uid":5,"autoTilesetDefUid":1,"intGridValues":[{{"identifier":"wall"}}]}}]}},
        "levels":[{{"identifier":"L","pxWid":16,"pxHei":7{level},
        "layerInstances":[{{"__identifier":"a","layerDefUid":5,"__gridSize":8,"__cWid":2,"__cHei":1,{layer}}}]}}]}}"#
    )
}

fn tiles(tileset: &str, tiles: &str) -> Result<Tilemap, String> {
    try_load(&[("a.ldtk", project(tileset, "", &format!(r#""__type":"Tiles","gridTiles":[{tiles}]"#)))])
}

#[test]
fn layers_are_turned_bottom_first_and_tiles_keep_their_order() {
    let map = fixture("world.ldtk");
    assert!(map.layers.iter().map(|layer| &layer.name).eq(["Decor", "Walls", "Entities"]));
    assert!(matches!(map.layers[0].content, Content::Cells));
    assert_eq!(map.layers[0].grid.get(1, 0), Cell(6 | Cell::FLIP_X | Cell::FLIP_Y));
    let placed: Vec<_> = map.layers[1].tiles().map(|tile| (tile.position, tile.cell.id(), tile.opacity)).collect();
    assert_eq!(placed, [([0, 8], 5, 1.0), ([0, 8], 6, 1.0), ([11, 5], 7, 0.5), ([-8, 0], 8, 1.0)]);
    assert_eq!(objects(&map, 2)[1].shape, Shape::Rectangle);
}

#[test]
fn a_stacked_cell_reads_as_its_top_tile() {
    let layer = &tiles("", r#"{"px":[0,0],"src":[0,0]},{"px":[0,0],"src":[8,0]}"#).unwrap().layers[0];
    assert_eq!((layer.grid.cells(), layer.tiles().count()), (&[2, 0][..], 2));
}

#[test]
fn a_tile_that_the_pictures_edge_cuts_is_kept() {
    let map = tiles(r#","tileGridSize":12"#, r#"{"px":[0,0],"src":[24,0]}"#).unwrap();
    let (tileset, id) = map.tileset_of(map.layers[0].grid.get(0, 0).id()).unwrap();
    assert_eq!(map.tilesets[tileset].picture(id).unwrap().1, [24, 0, 8, 12]);
}

#[test]
fn a_missing_picture_or_tile_is_an_error_once_it_is_used() {
    let past_the_end = tiles("", r#"{"px":[0,0],"src":[32,0]}"#).unwrap_err();
    assert!(past_the_end.ends_with("tile 1: the tile at 32, 0 is past the end of tiles.png, which is 32 x 40"));
    let missing = tiles(r#","relPath":"lost.png""#, r#"{"px":[0,0],"src":[0,0]}"#).unwrap_err();
    assert!(missing.ends_with("image lost.png: there is no such file"), "{missing}");
}

#[test]
fn an_old_int_grid_counts_from_zero() {
    let layer = &load("a.json", &project("", "", r#""__type":"IntGrid","intGrid":[{"coordId":1,"v":0}]"#)).layers[0];
    assert_eq!((layer.grid.cells(), &layer.properties["wall"]), (&[0, 1][..], &chasm_tilemap::Property::Int(1)));
}

#[test]
fn an_int_grid_has_one_whole_number_for_each_cell() {
    let with =
        |values| try_load(&[("a.ldtk", project("", "", &format!(r#""__type":"IntGrid","intGridCsv":{values}"#)))]);
    assert_eq!(with("[1.0,2]").unwrap().layers[0].grid.cells(), [1, 2]);
    assert!(with("[1]").unwrap_err().ends_with("it is 2 x 1, but `intGridCsv` has 1 values"));
    assert!(with("[1,-2]").unwrap_err().ends_with("must be whole numbers that are not negative"));
}

#[test]
fn the_background_is_the_lowest_layer() {
    let with_scale = |scale| {
        let level = format!(
            r#","bgRelPath":"tiles.png","__bgPos":{{"topLeftPx":[-2,0],"scale":[{scale},1],"cropRect":[0,0,32,40]}}"#
        );
        load("a.ldtk", &project("", &level, r#""__type":"Tiles""#))
    };
    assert!(matches!(with_scale(1.0).layers[0].content, Content::Image { .. }));
    let scaled = with_scale(0.5);
    assert_eq!(scaled.outline(&scaled.layers[0], &objects(&scaled, 0)[0]).bounds(), [-2.0, 0.0, 16.0, 40.0]);
}

#[test]
fn levels_of_several_worlds_are_told_apart() {
    let world = |name, width| {
        format!(
            r#"{{"identifier":"{name}","levels":[{{"identifier":"L","pxWid":{width},"pxHei":16,"layerInstances":[]}}]}}"#
        )
    };
    let read =
        |_: &Path| Ok(format!(r#"{{"defs":{{}},"worlds":[{},{}]}}"#, world("A", 16), world("B", 32)).into_bytes());
    let source = Source::new(read, |_| Vec::new());
    assert_eq!(chasm_map_files::levels(Path::new("a.ldtk"), &source).unwrap(), ["A/L", "B/L"]);
    let width = |level: &str| {
        let options = LoadOptions { level: Some(level.into()) };
        chasm_map_files::load(Path::new("a.ldtk"), &options, &source)
            .map(|map| map.width)
            .map_err(|error| error.to_string())
    };
    assert_eq!([width("L"), width("B/L")], [Ok(1), Ok(2)]);
    assert_eq!(width("M").unwrap_err(), r#"a.ldtk: there is no level "M"; the levels are "A/L", "B/L""#);
}

#[test]
fn the_levels_of_a_linear_world_follow_each_other() {
    for (layout, expected) in [("LinearHorizontal", [148, 0, 2]), ("LinearVertical", [0, 78, 2]), ("Free", [-1, -1, 2])]
    {
        let level = |name| {
            format!(
                r#"{{"identifier":"{name}","pxWid":100,"pxHei":30,"worldX":-1,"worldY":-1,"worldDepth":2,"layerInstances":[]}}"#
            )
        };
        let project = format!(r#"{{"defs":{{}},"worldLayout":"{layout}","levels":[{},{}]}}"#, level("A"), level("B"));
        let source = Source::new(|_| Ok(project.clone().into()), |_| Vec::new());
        let map =
            chasm_map_files::load(Path::new("a.ldtk"), &LoadOptions { level: Some("B".into()) }, &source).unwrap();
        let found = ["world_x", "world_y", "world_depth"].map(|name| map.properties[name].clone());
        assert_eq!((found, map.pixel_size()), (expected.map(chasm_tilemap::Property::Int), [100.0, 30.0]));
    }
}

#[test]
fn a_cropped_background_is_not_the_solid_layer() {
    let level = r#","bgRelPath":"tiles.png","__bgPos":{"cropRect":[0,0,16,7]}"#;
    assert!(
        load("a.ldtk", &project("", level, r#""__type":"Tiles","gridTiles":[{"px":[0,0],"src":[0,0]}]"#))
            .is_solid([0, 0])
    );
}
