use chasm_tilemap::{Cell, Frame, Orientation, Property, Shape, Stagger};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use super::*;

#[test]
fn every_encoding_gives_the_same_cells() {
    let cells = [1, 0, 20, 0xf000_0002_u32];
    let bytes = cells.map(u32::to_le_bytes).concat();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&bytes).unwrap();
    let json = |layer: &str| format!(r#"{{"width":2,"height":2,"tilewidth":8,"tileheight":8,"layers":[{{{layer}}}]}}"#);
    let mut maps = vec![
        tmx("", r#"<layer><data><tile gid="1"/><tile/><tile gid="20"/><tile gid="4026531842"/></data></layer>"#),
        tmx("", &csv_layer("", "\r\n1,0,\r\n20,4026531842\r\n")),
        json(r#""data":[1,0,20,4026531842]"#),
        json(r#""data":[1,0,20.0,-268435454]"#),
    ];
    let zstd = compress_to_vec(&bytes[..], CompressionLevel::Fastest);
    for (name, packed) in [("zlib", zlib(&bytes)), ("gzip", gzip.finish().unwrap()), ("zstd", zstd), ("", bytes)] {
        let data = base64(&packed);
        maps.push(tmx("", &format!("<layer><data encoding='base64' compression='{name}'>\n {data}\n</data></layer>")));
        maps.push(json(&format!(r#""encoding":"base64","compression":"{name}","data":"{data}""#)));
    }
    for text in maps {
        let grid = &load("A.TMX", &format!("\u{feff}{text}")).layers[0].grid;
        assert_eq!(grid.cells(), cells, "{text}");
        assert_eq!(grid.get(1, 1).id(), 2);
    }
}

#[test]
fn an_empty_layer_takes_no_memory() {
    assert_eq!(load("a.tmx", &tmx("", &csv_layer("", "0,0,0,0"))).layers[0].grid.memory(), 0);
}

#[test]
fn a_long_empty_start_keeps_its_place() {
    let mut bytes = vec![0; 200 * 200 * 4];
    bytes[30_000 * 4] = 7;
    let layer = format!("<layer><data encoding='base64' compression='zlib'>{}</data></layer>", base64(&zlib(&bytes)));
    assert_eq!(load("a.tmx", &tmx("width='200' height='200'", &layer)).layers[0].grid.get(0, 150), Cell(7));
}

#[test]
fn tilesets_are_measured_by_their_pictures_and_collections_have_gaps() {
    let collection = r#"<tileset firstgid="5" name="c" tilewidth="1" tileheight="1">
        <tile id="0"><image source="tiles.png" width="1" height="1"/></tile>
        <tile id="7" x="8" y="8" width="99" height="4"><image source="tiles.png"/>
          <animation><frame tileid="0" duration="90"/></animation></tile></tileset>"#;
    let with_cells = |cells| try_load(&[("a.tmx", tmx("", &(collection.to_owned() + &csv_layer("", cells))))]);
    let map = with_cells("4,5,12,0").unwrap();
    assert_eq!(map.tilesets[0].atlas_cells(), [4, 5]);
    assert_eq!([4, 5, 12].map(|id| map.tileset_of(id).unwrap()), [(0, 3), (1, 0), (1, 7)]);
    assert_eq!([0, 7].map(|id| map.tilesets[1].picture(id).unwrap().1), [[0, 0, 32, 40], [8, 8, 24, 4]]);
    assert_eq!(map.tile(12).unwrap().animation, [Frame { tile: 0, milliseconds: 90 }]);
    assert!(with_cells("0,6,0,0").unwrap_err().ends_with(r#"cell 1, 0: tile 6 is not in tileset "c""#));
}

#[test]
fn groups_add_offsets_and_multiply_the_rest() {
    let inner = csv_layer(r##"offsetx="1" opacity="0.5" tintcolor="#80ff80" parallaxx="3""##, "1,1,1,1");
    let groups = format!(
        r##"<group name="g" offsetx="10" offsety="-2" opacity="0.5" tintcolor="#8080ff" parallaxx="0.5">
        <group name="h" visible="0">{inner}</group></group>"##
    );
    let map = load("a.tmx", &tmx("", &groups));
    let layer = &map.layers[map.layer_index("g/h/a").unwrap()];
    assert_eq!((layer.offset, layer.opacity, layer.parallax), ([11.0, -2.0], 0.25, [1.5, 1.0]));
    assert_eq!((layer.tint, layer.visible), ([64, 128, 128, 255], false));
}

#[test]
fn an_infinite_map_moves_everything_to_its_first_block() {
    let body = r#"<layer><data encoding="csv"><chunk x="-17" y="-1" width="3" height="1">0,1,2</chunk>
        <chunk x="900" y="900" width="1" height="1">0</chunk><chunk x="0" y="-3" width="1" height="1">3</chunk></data></layer>
        <objectgroup><object x="0" y="0"/></objectgroup><imagelayer><image source="tiles.png"/></imagelayer>"#;
    for (orientation, object, picture) in [
        ("'orthogonal'", [256.0, 128.0], [256.0, 128.0]),
        ("'isometric'", [128.0, 128.0], [112.0, 128.0]),
        ("'staggered'", [256.0, 64.0], [256.0, 64.0]),
        ("'hexagonal' staggeraxis='x' hexsidelength='4'", [160.0, 128.0], [160.0, 128.0]),
    ] {
        let map = load("a.tmx", &tmx(&format!("infinite='1' tilewidth='16' orientation={orientation}"), body));
        assert_eq!((map.width, map.height, map.origin), (32, 16, Some([-16, -16])));
        assert_eq!([(0, 15), (1, 15), (16, 13)].map(|(x, y)| map.layers[0].grid.get(x, y).0), [1, 2, 3]);
        assert_eq!((objects(&map, 1)[0].position, map.layers[2].offset), (object, picture), "{orientation}");
    }
}

#[test]
fn the_header_says_how_cells_lie() {
    let attributes =
        "orientation='hexagonal' hexsidelength='3' staggeraxis='x' staggerindex='even' renderorder='right-up'";
    let map = load("a.tmx", &tmx(attributes, ""));
    assert_eq!(map.orientation, Orientation::Hexagonal { stagger: Stagger { columns: true, even: true }, side: 3 });
    assert_eq!(map.draws_backwards, [false, true]);
}

#[test]
fn a_templates_tile_comes_from_its_own_tileset() {
    let body = r#"<objectgroup><object template="sub dir\x.tj" width="3"><properties><property name="c" type="class">
        <properties><property name="b" type="int" value="9"/></properties></property></properties></object></objectgroup>"#;
    let template = r#"{"type":"template","tileset":{"firstgid":3,"source":"other.tsj"},
        "object":{"gid":2147483652,"name":"n","class":"k","properties":[{"name":"c","type":"class","value":{"a":1,"b":2}}]}}"#;
    let tileset = r#"{"tilewidth":16,"tileheight":16,"image":"./../tiles.png"}"#;
    let map =
        try_load(&[("a.tmx", &*tmx("", body)), ("sub dir/x.tj", template), ("sub dir/other.tsj", tileset)]).unwrap();
    let object = &objects(&map, 0)[0];
    assert_eq!((&*object.name, &*object.class, object.size), ("n", "k", [3.0, 16.0]));
    assert_eq!((&object.shape, map.tileset_of(22)), (&Shape::Tile(Cell(Cell::FLIP_X | 22)), Some((1, 1))));
    let member = |path| chasm_tilemap::find_property(&object.properties, path).unwrap().into_owned();
    assert_eq!([member("c.a"), member("c.b")], [Property::Int(1), Property::Int(9)]);
}

pub const OLD_JSON: &str = r##"{"version":1,"width":"1","height":1,"tilewidth":8,"tileheight":8,
    "properties":{"lives":"3","fog":"#ff0000"},"propertytypes":{"fog":"color"},
    "tilesets":[{"firstgid":1,"tilewidth":8,"tileheight":8,"image":"tiles.png","properties":{},
      "tiles":{"2":{"type":"lava"}},"tileproperties":{"2":{"hot":true},"3":{"cost":2}},"tilepropertytypes":{"3":{"cost":"float"}}}],
    "layers":[{"type":"tilelayer","data":[3],"properties":{"z":"1"}},{"type":"imagelayer","image":"tiles.png","x":5,"y":6},
      {"type":"objectgroup","objects":[{"id":1,"gid":4,"x":0,"y":8,"width":0,"height":0,"properties":{"a":"b"}}]}]}"##;

#[test]
fn old_json_loads() {
    let map = load("a.json", OLD_JSON);
    assert_eq!(map.properties["lives"], Property::String("3".into()));
    assert_eq!(map.properties["fog"], Property::Color([255, 0, 0, 255]));
    let lava = map.tile(3).unwrap();
    assert_eq!((&*lava.class, &lava.properties["hot"]), ("lava", &Property::Bool(true)));
    assert_eq!(map.tile(4).unwrap().properties["cost"], Property::Float(2.0));
    assert_eq!((map.layers[0].properties.len(), map.layers[1].offset), (1, [5.0, 6.0]));
    assert_eq!((objects(&map, 2)[0].size, objects(&map, 2)[0].properties.len()), ([8.0; 2], 1));
}

#[test]
fn old_xml_loads() {
    let body = "<properties><property name='text'>two\r\nlines &lt;</property></properties>\
        <layer x='1' y='1' width='1' height='1'><data><tile gid='2'/></data></layer><imagelayer name='blank'/>";
    let map = load("a.xml", &format!("<!DOCTYPE map SYSTEM 'map.dtd'>{}", tmx("version='0.99b'", body)));
    assert_eq!(map.properties["text"], Property::String("two\nlines <".into()));
    assert_eq!(map.layers[0].grid.cells(), [0, 0, 0, 2]);
}

#[test]
fn objects_have_a_rectangle_in_the_world() {
    let bounds = |attributes: &str, object: &str| {
        let centred = TILESET.replace("firstgid=\"1\"", "firstgid='21' objectalignment='center'");
        let map = load("a.tmx", &tmx(attributes, &format!("{centred}<objectgroup><object {object}/></objectgroup>")));
        map.outline(&map.layers[0], &objects(&map, 0)[0]).bounds()
    };
    assert_eq!(bounds("", "gid='1' x='10' y='10'"), [10.0, 2.0, 8.0, 8.0]);
    assert_eq!(bounds("", "gid='21' x='10' y='10'"), [6.0, 6.0, 8.0, 8.0]);
    let isometric = "orientation='isometric' tilewidth='16'";
    assert_eq!(bounds(isometric, "x='8' y='0' width='8' height='8'"), [16.0, 4.0, 16.0, 8.0]);
    assert_eq!(bounds(isometric, "gid='1' x='8' y='8'"), [12.0, 0.0, 8.0, 8.0]);
}

#[test]
fn an_animation_that_was_cropped_out_of_the_picture_is_ignored() {
    let animated = |id| {
        let tile = format!("<tile id='{id}'><animation><frame tileid='21' duration='1'/></animation></tile></tileset>");
        try_load(&[("a.tmx", tmx("", "").replace("</tileset>", &tile))])
    };
    assert!(animated(20).is_ok());
    assert!(animated(19).unwrap_err().contains("its animation shows tile 21"));
}

#[test]
fn keywords_are_read_in_any_letter_case() {
    let text = r#"{"type":"Map","orientation":" Staggered","staggeraxis":"X","renderorder":"LEFT-UP","width":1,"height":1,
        "tilewidth":8,"tileheight":8,"layers":[{"type":"TileLayer","encoding":"CSV","data":[3]}]}"#;
    let (map, clean) = (load("a.tmj", text), load("a.tmj", &text.to_lowercase().replace("\" ", "\"")));
    assert_eq!((map.orientation, map.draws_backwards), (clean.orientation, [true; 2]));
    assert_eq!(map.layers[0].grid.cells(), [3]);
}

#[test]
fn a_file_is_read_in_the_encoding_that_it_declares() {
    let name = |declaration: &str, name: &[u8]| {
        let text = declaration.to_owned() + &tmx("", "<objectgroup name='*'/>");
        let (before, after) = text.split_once('*').unwrap();
        try_load(&[("a.tmx", [before.as_bytes(), name, after.as_bytes()].concat())])
            .map(|map| map.layers[0].name.clone())
    };
    let declared = |label: &str, bytes| name(&format!("<?xml version='1.0' encoding = \"{label}\"?>\n"), bytes);
    assert_eq!(declared("ISO-8859-1", b"caf\xe9").unwrap(), "café");
    assert_eq!(declared("windows-1251", b"\xe4\xe0").unwrap(), "да");
    assert_eq!(declared("utf-16", "café".as_bytes()).unwrap(), "café");
    assert!(declared("IBM437", b"a").unwrap_err().contains("its encoding \"IBM437\" cannot be read"));
    assert!(name("\n", b"caf\xe9").unwrap_err().contains("line 2 is not valid UTF-8"));
    let unmarked: Vec<u8> = tmx("", "").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(try_load(&[("a.tmx", unmarked)]).unwrap_err().contains("UTF-16 without a byte-order mark"));
}

#[test]
fn a_hexagons_tips_are_whole_pixels() {
    for (attributes, far_cell, size) in [
        ("tilewidth='25' tileheight='27' hexsidelength='13'", [492.0, 420.0], [60.0, 47.0]),
        ("tilewidth='24' tileheight='28' hexsidelength='13'", [492.0, 420.0], [60.0, 47.0]),
        ("tilewidth='27' tileheight='24' hexsidelength='13' staggeraxis='x'", [400.0, 504.0], [47.0, 60.0]),
    ] {
        let map = load("a.tmx", &tmx(&format!("orientation='hexagonal' {attributes}"), ""));
        let area = map.cell_area([20, 21]);
        assert_eq!((area.min, map.pixel_size(), map.cell_at(area.centre())), (far_cell, size, [20, 21]));
    }
}

#[test]
fn objects_have_an_opacity_and_can_be_capsules() {
    let body = "<objectgroup><object template='a.tx'/><object template='a.tx' opacity='1'/></objectgroup>";
    let template = ("a.tx", "<template><object opacity='0.25'><capsule/></object></template>");
    let mut map = try_load(&[("a.tmx", &*tmx("", body)), template]).unwrap();
    map.document = None;
    for map in [&map, &saved_with(&map, &[]).1] {
        assert!(
            objects(map, 0)
                .iter()
                .map(|object| (&object.shape, object.opacity))
                .eq([(&Shape::Capsule, 0.25), (&Shape::Capsule, 1.0)])
        );
    }
}

#[test]
fn a_world_finds_maps_by_its_patterns() {
    let world = r#"{"maps":[{"fileName":"./r_1_1.tmx","x":5}],
        "patterns":[{"regexp":"r_(-?\\d+)_(\\d+)\\.tmx","multiplierX":16,"offsetY":-7}]}"#;
    let read = |path: &Path| match path.extension().unwrap().to_str() {
        Some("world") => Ok(world.into()),
        _ => Ok(tmx("", "").replace(TILESET, "").into_bytes()),
    };
    let names = |folder: &Path| {
        assert_eq!(folder, Path::new("maps"));
        ["r_1_1.tmx", "r_0_0.tmx", "other.tmx", "r_-2_30.tmx"].map(String::from).into()
    };
    let (source, path) = (Source::new(read, names), Path::new("maps/a.world"));
    assert_eq!(chasm_map_files::levels(path, &source).unwrap(), ["./r_1_1", "r_-2_30", "r_0_0"]);
    let map = chasm_map_files::load(path, &LoadOptions { level: Some("r_-2_30".into()) }, &source).unwrap();
    assert_eq!([&map.properties["world_x"], &map.properties["world_y"]], [&Property::Int(-32), &Property::Int(23)]);
}

#[test]
fn an_image_layer_without_a_picture_is_not_the_solid_layer() {
    assert_eq!(load("a.tmx", &tmx("", &format!("<imagelayer/>{}", csv_layer("", "1,1,1,1")))).solid_layer(), Some(1));
}
