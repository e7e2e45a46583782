use chasm_tilemap::rules::{Form, Hitbox};
use chasm_tilemap::{Cell, Image, Layer, Packed};

use super::*;

fn saved(map: &Tilemap) -> (String, Tilemap) {
    saved_with(map, &[])
}

/// Twice over, since a saved map is loaded and saved again.
#[track_caller]
fn check_same(map: &Tilemap) -> String {
    let shown = |map: &Tilemap| {
        let Tilemap { width, height, orientation, origin, background, layers, tilesets, properties, .. } = map;
        let layers: Vec<_> = layers.iter().map(|layer| Layer { loaded_as: None, ..layer.clone() }).collect();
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
    assert_eq!(saved(&map).1.drawn_tile(0, 0, 0), 6);
}

#[test]
fn an_ldtk_level_keeps_its_values_tiles_and_entities() {
    let map = fixture("world.ldtk");
    let loaded = saved_beside_fixtures(&map);
    let layer = |name| loaded.layer_index(name).unwrap();
    assert_eq!(loaded.layers[layer("Walls")].grid, map.layers[1].grid);
    assert_eq!((objects(&loaded, layer("Entities")), &loaded.properties), (objects(&map, 2), &map.properties));
    let drawn = |layer: &Layer| -> Vec<_> {
        let place = |position: [i64; 2]| [0, 1].map(|axis| position[axis] as f64 + layer.offset[axis]);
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

/// All that walking on a map can tell, in each cell of its solid layer and around them.
fn walked(map: &Tilemap) -> Vec<String> {
    let cell = |place: [i64; 2]| {
        let position = map.tile_to_world(map.solid_layer(), place).unwrap().map(|pixel| pixel + 1.0);
        let moves = [[99.0, 0.0], [-99.0, 0.0], [0.0, 99.0]]
            .map(|by| map.move_and_slide(Hitbox { position, size: [2.0; 2] }, by, false));
        format!("{:?}", (map.is_solid(place), map.is_opaque(place), map.path_cost(place), moves))
    };
    (-1..5).flat_map(|y| (-1..7).map(move |x| [x, y])).map(cell).collect()
}

#[test]
fn a_saved_map_is_walked_on_as_it_was() {
    let int_grid = |name, size, [width, height]: [u32; 2], values| {
        format!(
            r#"{{"__identifier":"{name}","__type":"IntGrid","__gridSize":{size},"__cWid":{width},"__cHei":{height},"intGridCsv":{values}}}"#
        )
    };
    let layers = [int_grid("Top", 8, [2, 1], "[0,1]"), int_grid("Fine", 4, [4, 2], "[0,0,2,0,1,1,0,3]")].join(",");
    let tags =
        r#"{"uid":1,"relPath":"tiles.png","tileGridSize":8,"enumTags":[{"enumValueId":"passable","tileIds":[0]}]}"#;
    let ldtk = format!(
        r#"{{"defs":{{"tilesets":[{tags}]}},"levels":[{{"pxWid":16,"pxHei":8,"layerInstances":[{layers}]}}]}}"#
    );
    let tiled = tmx("", &[csv_layer("", "0,1,2,3"), csv_layer("", "3,0,0,1")].concat())
        .replace("</tileset>", "<tile id='1' type='one_way'/></tileset>");
    let text = chasm_map_files::parse_ascii("0000\n0230\n1141", "01234", 8).unwrap();
    let mut random = fastrand::Rng::with_seed(13);
    for original in [text, load("a.csv", "0,2\n1,3"), load("a.ldtk", &ldtk), load("a.tmx", &tiled)] {
        for changes in 0..30 {
            let mut map = original.clone();
            for _ in 0..changes / 3 {
                let (id, layer, form) =
                    (random.u32(1..5), random.usize(..map.layers.len()), Form::NAMED[random.usize(..5)].1);
                match random.u32(..9) {
                    0 => map.rules.kinds.set_form(id, form),
                    1 => map.rules.kinds.set_form(id, Form::slope(random.f64(), random.f64()).unwrap()),
                    2 => map.rules.kinds.set_default_form(form),
                    3 => map.rules.kinds.set_cost(id - 1, random.u8(..4)),
                    4 => map.rules.kinds.set_opaque(id, random.bool()),
                    5 => map.rules.solid_edges[random.usize(..2)][random.usize(..2)] = false,
                    6 => map.set_solid_layer(layer).unwrap(),
                    7 => map.set_cost_layer(layer).unwrap(),
                    _ => map.layers[layer].grid.set(random.i64(0..2), 0, Cell(id)),
                }
            }
            let (text, loaded) = saved(&map);
            assert_eq!(walked(&loaded), walked(&map), "{text}");
            assert_eq!(walked(&saved(&loaded).1), walked(&map), "{text}");
            assert_eq!(loaded.properties, map.properties);
        }
    }
}

#[test]
fn only_what_tiled_cannot_say_is_noted_and_a_bad_note_is_refused() {
    assert!(!saved(&load("a.tmx", &tmx("", &csv_layer("", "1,1,0,0")))).0.contains("chasm"));
    let noted = |note: &str| {
        format!(
            "<layer><properties><property name='chasm_settings' value='{note}'/></properties><data encoding='csv'>0,0,0,0</data></layer>"
        )
    };
    for note in [
        "{",
        r#"{"own_grid":[[0,0],{"width":1,"height":1},[]]}"#,
        r#"{"own_grid":[[1,1],{"width":1,"height":1},[9,1]]}"#,
    ] {
        let error = try_load(&[("a.tmx", tmx("", &noted(note)))]).unwrap_err();
        assert!(error.contains("property \"chasm_settings\""), "{error}");
    }
}

#[test]
fn the_maps_of_a_version_1_save_are_packed_again_as_they_were() {
    let save = std::fs::read_to_string(fixtures().join("../../saves/version_1/maps.json")).unwrap();
    let maps: Vec<_> = save.lines().filter_map(|line| line.split_once("{\"$tilemap\": ")).collect();
    assert_eq!(maps.len(), 5);
    for (_, rest) in maps {
        let packed: Packed = serde_json::Deserializer::from_str(rest).into_iter().next().unwrap().unwrap();
        let map = packed.unpack(&Path::to_owned, &mut 0).unwrap();
        let again = serde_json::to_string(&Packed::new(map, &Path::to_owned)).unwrap();
        assert!(rest.starts_with(&again), "{again}");
    }
}

#[test]
fn an_endless_map_loads_as_one() {
    let mut map = Tilemap::with_standard_layers(0, 0, [8, 8]).unwrap();
    map.make_endless();
    map.fill(1, CellRange::new([-40, -3], [70, 5]), Cell(2)).unwrap();
    map.fill(3, CellRange::one([2_000_000, -9]), Cell(7 | Cell::FLIP_X)).unwrap();
    map.mark_chunks(CellRange::new([-64, 0], [40, 99]), false).unwrap();
    map.set_autotile(1, 2, (1..17).collect()).unwrap();
    let (_, loaded) = saved_with(&saved_with(&map, &[]).1, &[]);
    assert!(loaded.layers.iter().map(|layer| &layer.grid).eq(map.layers.iter().map(|layer| &layer.grid)));
    assert_eq!((&loaded.endless, loaded.is_solid([-40, -3]), loaded.drawn_tile(1, 0, 0)), (&map.endless, true, 16));
    map.fill(1, CellRange::one([1 << 31, 0]), Cell(1)).unwrap();
    let error = chasm_map_files::to_tiled_json(&map, Path::new("b.tmj")).unwrap_err();
    assert!(error.to_string().ends_with("cell 2147483648, 0 is too far out for Tiled"));
}

#[test]
fn rearranged_layers_stay_in_their_groups() {
    let mut map = fixture("shapes.tmx");
    map.insert_layer("between", 2).unwrap();
    map.move_layer(0, 3).unwrap();
    let described = |map: &Tilemap| -> Vec<_> {
        map.layers.iter().map(|one| (one.groups.join("/"), one.name.clone(), one.grid.clone())).collect()
    };
    let loaded = saved_beside_fixtures(&map);
    assert_eq!((described(&loaded), loaded.solid_layer()), (described(&map), Some(3)));
    map.remove_layer(0);
    assert_eq!(described(&saved_beside_fixtures(&map)), described(&map));
}

#[test]
fn terrain_sets_are_written_without_their_document() {
    let map = Tilemap { document: None, ..fixture("shapes.tmx") };
    assert_eq!(saved_beside_fixtures(&map).tilesets[0].terrain_sets, map.tilesets[0].terrain_sets);
}
