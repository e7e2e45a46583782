use chasm_tilemap::{Cell, Image};

use super::*;

/// Saves into another folder, and gives the text and what it loads as.
fn saved(map: &Tilemap) -> (String, Tilemap) {
    let text = String::from_utf8(chasm_map_files::to_tiled_json(map, Path::new("out/b.tmj")).unwrap()).unwrap();
    let loaded = try_load(&[("out/b.tmj", &text)]).unwrap();
    (text, loaded)
}

/// Twice over, since a saved map is loaded and saved again.
#[track_caller]
fn check_same(map: &Tilemap) -> String {
    let shown = |map: &Tilemap| {
        let Tilemap { width, height, orientation, origin, background, layers, tilesets, properties, .. } = map;
        format!("{:#?}", (width, height, orientation, origin, background, layers, tilesets, properties))
    };
    let (text, loaded) = saved(map);
    assert_eq!(shown(&loaded), shown(map));
    assert_eq!(shown(&saved(&loaded).1), shown(map));
    text
}

/// Paths come back absolute only if the new file's is.
fn saved_beside_fixtures(map: &Tilemap) -> Tilemap {
    let path = fixtures().join("out/b.tmj");
    try_load(&[(path.to_str().unwrap(), chasm_map_files::to_tiled_json(map, &path).unwrap())]).unwrap()
}

#[test]
fn a_tiled_map_keeps_its_objects_templates_and_edits() {
    let mut map = fixture("cave.tmx");
    map.layers[0].grid.set(1, 0, Cell(13 | Cell::FLIP_Y));
    let loaded = saved_beside_fixtures(&map);
    assert_eq!(format!("{:?}", loaded.layers), format!("{:?}", map.layers));
    assert_eq!((&loaded.properties, &loaded.tilesets[0].source), (&map.properties, &map.tilesets[0].source));
    check_same(&load("a.json", tiled::OLD_JSON));
}

#[test]
fn what_the_model_lacks_is_kept() {
    let body = r#"<tileset firstgid="21" tilewidth="8" tileheight="8"><image source="tiles.png" trans="ff00ff"/>
        <wangsets><wangset name="w"><wangtile tileid="0" wangid="0,1,0,1,0,1,0,1"/></wangset></wangsets></tileset>
        <group name="empty" locked="1" offsetx="3"><properties><property name="f" type="file" value="x.wav"/></properties></group>"#;
    let text = check_same(&load("a.tmx", &tmx("orientation='staggered'", body)));
    for kept in ["\"wangid\": [", "\"locked\": true", "\"offsetx\": 3", "\"../x.wav\"", "\"../tiles.png\""] {
        assert!(text.contains(kept), "{kept} is not in {text}");
    }
}

#[test]
fn a_layer_can_be_shown_inside_a_hidden_group() {
    let layers = csv_layer("opacity='0.5'", "1,1,1,1").repeat(2);
    let mut map =
        load("a.tmx", &tmx("", &format!("<group name='g' visible='0' offsetx='2' opacity='0.5'>{layers}</group>")));
    assert!(check_same(&map).contains("\"offsetx\": 2"));
    (map.layers[1].visible, map.layers[1].opacity, map.layers[1].tint) = (true, 1.0, [1, 2, 3, 4]);
    check_same(&map);
}

#[test]
fn an_infinite_map_keeps_its_extent_when_its_edge_is_erased() {
    let body = r#"<layer><data encoding="csv"><chunk x="-1" y="0" width="2" height="1">1,2</chunk></data></layer>
        <layer><data encoding="csv"/></layer><objectgroup><object id="1" x="3"/></objectgroup>
        <imagelayer offsetx="4"><image source="tiles.png"/></imagelayer>"#;
    let mut map = load("a.tmx", &tmx("infinite='1'", body));
    map.layers[0].grid.set(15, 0, Cell(0));
    map.layers[3].opacity = 0.5;
    check_same(&map);
}

#[test]
fn a_scripts_map_keeps_its_ids_whatever_its_tileset() {
    for (side, first_id) in [(2, None), (2, Some(0)), (2, Some(1)), (2, Some(5)), (1100, None)] {
        let mut map = Tilemap::with_standard_layers(side, side, [8; 2]).unwrap();
        [(0, 1), (1, 999)].into_iter().for_each(|(x, id)| map.layers[1].grid.set(x, 1, Cell(id)));
        let atlas = Some(Image { path: "tiles.png".into(), size: [32, 40], ..Image::default() });
        let tileset = |first_id| chasm_tilemap::Tileset { first_id, tile_size: [8; 2], atlas, ..Default::default() };
        map.tilesets = first_id.map(tileset).into_iter().collect();
        if side == 2 {
            check_same(&map);
        } else {
            let (text, loaded) = saved(&map);
            assert!(text.len() < 1 << 20 && loaded.layers[1].grid == map.layers[1].grid);
        }
    }
}

#[test]
fn tiled_sees_autotiles_and_scripts_get_their_cells_back() {
    let mut map = load("a.tmx", &tmx("", &csv_layer("", "1,1,0,0")));
    map.set_autotile(0, 1, (2..18).collect()).unwrap();
    assert!(check_same(&map).contains("6,4,"));
}

#[test]
fn an_ldtk_level_keeps_its_values_tiles_and_entities() {
    let map = fixture("world.ldtk");
    let loaded = saved_beside_fixtures(&map);
    let layer = |name| loaded.layer_index(name).unwrap();
    assert_eq!(loaded.layers[layer("Walls")].grid, map.layers[1].grid);
    assert_eq!((objects(&loaded, layer("Entities")), &loaded.properties), (objects(&map, 2), &map.properties));
    let drawn = |layer: &chasm_tilemap::Layer| -> Vec<_> {
        let place = |position: [i32; 2]| [0, 1].map(|axis| f64::from(position[axis]) + layer.offset[axis]);
        layer.tiles().map(|tile| (place(tile.position), tile.cell, layer.opacity as f32 * tile.opacity)).collect()
    };
    let sheets = loaded.layers.iter().filter(|layer| layer.name.starts_with("Walls ("));
    assert_eq!(sheets.flat_map(drawn).collect::<Vec<_>>(), drawn(&map.layers[1]));
}

#[test]
fn an_embedded_picture_is_read_and_kept() {
    let bytes = std::fs::read(fixtures().join("art/tiles.png")).unwrap();
    let image = |data: &str| format!("<image format='png'><data encoding='base64'>\n {data}\n</data></image>");
    let text = |data: &str| tmx("", &csv_layer("", "1,2,3,20")).replace(r#"<image source="tiles.png"/>"#, &image(data));
    let mut map = load("a.tmx", &text(&base64(&bytes)));
    let mut maps = vec![map.clone(), saved(&map).1];
    map.document = None;
    maps.push(saved(&map).1);
    for map in maps {
        let atlas = map.tilesets[0].atlas.as_ref().unwrap();
        assert_eq!((atlas.size, atlas.embedded.as_deref()), ([32, 40], Some(&bytes[..])));
    }
    assert!(try_load(&[("a.tmx", text("AAAA"))]).unwrap_err().contains("embedded image: it is not a picture"));
}
