//! What maps look like in a game and from `chasm render`. Pictures are written as rows of letters.

mod support;

use support::Workspace;

/// Lower case is half as bright, or half transparent.
const LETTERS: &str = ".BGCRMYW.bgcrmyw";

/// Four tiles of 2 x 2.
const ATLAS: &str = "WWRGCCMM WWBYCCMM";

fn letter([red, green, blue, alpha]: [u8; 4]) -> char {
    let channels = [red, green, blue].map(|channel| u32::from(channel) * u32::from(alpha) / 255);
    let bits = channels.iter().fold(0, |bits, &channel| bits * 2 + usize::from(channel > 0));
    let all_near = |level: u32| channels.iter().all(|&channel| channel == 0 || channel.abs_diff(level) <= 1);
    let start = [(255, 0), (128, 8)].into_iter().find(|&(level, _)| all_near(level));
    start.map_or('?', |(_, start)| LETTERS.as_bytes()[start + bits].into())
}

fn write_picture(workspace: &Workspace, name: &str, rows: &str) {
    let color = |bits: usize| [4, 2, 1, 7].map(|mask| if bits & mask == 0 { 0 } else { 255 });
    let pixels: Vec<u8> = rows.chars().filter_map(|letter| LETTERS.find(letter)).flat_map(color).collect();
    let (mut bytes, height) = (Vec::new(), rows.split(' ').count());
    let mut encoder = png::Encoder::new(&mut bytes, (pixels.len() / 4 / height) as u32, height as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    workspace.write(name, bytes);
}

/// Runs a command that saves `out.png`, and gives its rows.
fn pixels(workspace: &Workspace, arguments: &[&str]) -> Vec<Vec<[u8; 4]>> {
    let finished = workspace.chasm(arguments);
    assert_eq!((finished.code, finished.stderr.as_str()), (Some(0), ""));
    let bytes = std::io::Cursor::new(std::fs::read(workspace.path("out.png")).unwrap());
    let mut reader = png::Decoder::new(bytes).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    let pixel = |channels: &[u8]| std::array::from_fn(|index| channels.get(index).copied().unwrap_or(255));
    bytes.chunks(frame.line_size).map(|row| row.chunks(frame.color_type.samples()).map(pixel).collect()).collect()
}

fn letters(rows: Vec<Vec<[u8; 4]>>) -> String {
    rows.into_iter().map(|row| row.into_iter().map(letter).collect()).collect::<Vec<String>>().join(" ")
}

fn with_atlas() -> Workspace {
    let workspace = Workspace::new();
    write_picture(&workspace, "atlas.png", ATLAS);
    workspace
}

/// Frame 6, a tenth of a second in, of a game that runs `code` with `m` as the map.
fn game_pixels(workspace: &Workspace, [width, height]: [usize; 2], map: &str, code: &str) -> Vec<Vec<[u8; 4]>> {
    let init = format!("def on_init() do\nset_window_size({width}, {height})\nend");
    workspace.write("main.chasm", format!("{init}\ndef on_draw() do\nm = {map}\n{}\nend\n", code.replace("; ", "\n")));
    pixels(workspace, &["main.chasm", "--headless", "--frames", "7", "--screenshot", "out.png"])
}

#[track_caller]
fn check_game(workspace: &Workspace, map: &str, code: &str, expected: &str) {
    let size = [expected.split(' ').next().unwrap().len(), expected.split(' ').count()];
    assert_eq!(letters(game_pixels(workspace, size, map, code)), expected, "{code}");
}

/// The map is one row: tile 1, nothing, tile 2.
#[track_caller]
fn check(code: &str, expected: &str) {
    let code = format!("atlas = load_texture(\"atlas.png\"); m.set_tileset(atlas); {code}");
    check_game(&with_atlas(), "tilemap_parse(\"102\", \"0123\", 2)", &code, expected);
}

fn tmx(attributes: &str, layers: &str) -> String {
    let tileset = r#"<tileset firstgid="1" tilewidth="2" tileheight="2"><image source="atlas.png"/>
        <tile id="3"><animation><frame tileid="2" duration="50"/><frame tileid="0" duration="80"/></animation></tile>
        </tileset>"#;
    format!("<map {attributes}>{tileset}{layers}</map>")
}

fn row_of(tiles: &str, attributes: &str) -> String {
    format!(r#"<layer width="2" height="1" {attributes}><data encoding="csv">{tiles}</data></layer>"#)
}

const TWO_CELLS: &str = r#"orientation="orthogonal" width="2" height="1" tilewidth="2" tileheight="2""#;

fn rendered(workspace: &Workspace, flags: &[&str]) -> String {
    letters(pixels(workspace, &[&["render", "map.tmx", "-o", "out.png"], flags].concat()))
}

/// A game and `chasm render` both show this.
#[track_caller]
fn check_both(attributes: &str, layers: &str, expected: &str) {
    let workspace = with_atlas();
    workspace.write("map.tmx", tmx(attributes, layers));
    assert_eq!(rendered(&workspace, &["--objects", "--time", "100"]), expected);
    check_game(&workspace, "tilemap_load(\"map.tmx\")", "m.draw_layer(0)", expected);
}

#[test]
fn tilesets() {
    check("m.draw()", "RG..CC BY..CC");
    check("m.set_tileset(atlas, 1); m.draw()", "WW..RG WW..BY");
    let spaced = "t = texture_from_colors(6, 3, array_filled(18, 0xff0000ff))";
    check(&format!("{spaced}; m.set_tileset(t, 1, 1, 1); m.draw()"), "RR..RR RR..RR");
    check("m.set(:terrain, 2, 0, 1); m.set_tileset(atlas, 0, 2); m.draw()", "CC..CC CC..CC");
    check("unload_texture(atlas); m.draw()", "......");
}

#[test]
fn cameras() {
    check("m.draw(1, 1)", "Y..CC. ......");
    check("m.draw_layer(:terrain, -1, 0)", ".RG..C .BY..C");
    check("camera2d_begin(0, 0, 1, 0, 0, 2); m.draw()", "GG....CC GG....CC YY....CC");
    check("camera2d_begin(2, 0, 0, 0, 90, 1); m.draw()", "BR YG .. .. CC");
}

#[test]
fn layers() {
    check("m.set(:foreground, 0, 0, 3); m.set(:collision, 1, 0, 3); m.draw()", "MM..CC");
    check("m.set(:collision, 1, 0, 3); m.draw_layer(:collision)", "..MM..");
    check("m.set_layer_visible(:terrain, false); m.draw()", "......");
    check("m.set_layer_opacity(:terrain, 0.5); m.draw()", "rg..cc");
    check("m.set_layer_tint(:terrain, 0x00ff00ff); m.draw()", ".G..GG");
    check("m.set_layer_offset(:terrain, 1, -1); m.draw()", ".BY..C");
    check("m.set_layer_parallax(:terrain, 0.5, 0); m.draw(2, 50)", "G..CC.");
}

#[test]
fn tints() {
    check("m.set_tint(2, 0, 0x808080ff); m.draw()", "RG..cc");
    check("m.fill_tint(:blank); m.fill_tint(1, 0, 5, 5, :white); m.draw()", "....CC");
    check("m.fill_tint(:blank); m.clear_tint(); m.draw()", "RG..CC");
}

#[test]
fn single_tiles() {
    check("m.draw_tile(1, 1, 0); m.draw_tile(0, 0, 0)", ".RG .BY");
    check("m.draw_tile(1, 0, 0, true, false); m.draw_tile(1, 2, 0, false, true)", "GRBY YBRG");
    check("m.draw_tile(1, 0, 0, 0x808080ff); m.draw_tile(1, 2, 0, true, true, 0xffffff80)", "rgyb bygr");
}

#[test]
fn animations() {
    check("m.draw(); m.animate(1, [2, 3], 0.1); m.animate(2, [2, 2, 0], 0.04); clear(:black); m.draw()", "MM....");
    check("m.animate(1, [3], 1); m.draw(); m.animate(1, [], 0); m.draw()", "RG..CC");
}

#[test]
fn an_autotile_can_be_atlas_cell_0() {
    check("m.autotile(:terrain, 1, 0); m.draw()", "WW..CC");
}

#[test]
fn tiles_without_a_tileset_have_distinct_colours() {
    let code = "for id in 0..81 do; m.draw_tile(id, id, 0); end";
    let row = game_pixels(&Workspace::new(), [81, 1], "tilemap_parse(\"1\", \"01\", 1)", code).remove(0);
    assert_eq!(row.iter().collect::<std::collections::HashSet<_>>().len(), 81);
}

#[test]
fn a_huge_map_is_drawn_from_far_away() {
    let code = "m.fill(:terrain, 0, 0, 2048, 2048, 1); m.set_tileset(load_texture(\"atlas.png\"), 1)";
    let code = format!("{code}; camera2d_begin(0, 0, 0, 0, 0, 0.001); m.draw()");
    check_game(&with_atlas(), "tilemap_new(2048, 2048, 2)", &code, "WWWW. WWWW. WWWW. WWWW. .....");
}

/// The screen is 4 x 1 pixels, and each shows 256 x 256 cells of 2 x 2.
#[test]
fn from_far_away_a_map_shows_its_average_colours() {
    let map = "tilemap_new(1024, 512, 2)";
    let columns = "m.set_tileset(load_texture(\"atlas.png\"), 1); for x in 0..1024 by 2 do m.fill(:terrain, x + 1, 0, 1, 512, 1) end";
    let draw = "clear(:black); camera2d_begin(0, 0, 0, 0, 0, 0.5); m.draw(); camera2d_end()";
    let edit =
        "for y in 0..4 do m.set(:terrain, 0, y, 3) m.set(:terrain, 1, y, 3) end; m.fill_tint(2, 0, 2, 4, 0xff0000ff)";
    let corner = |code: &str| {
        let rows = game_pixels(&with_atlas(), [512, 256], map, &format!("if time() < 0.09 do return end; {code}"));
        letters(vec![rows[0][..6].to_vec()])
    };
    assert_eq!(corner(&format!("{columns}; {draw}")), "wwwwww");
    assert_eq!(corner(&format!("{columns}; {draw}; {edit}; {draw}")), "CCrrww");
}

#[test]
fn a_sorted_layer_hides_what_stands_behind_each_tile() {
    let wall = "m.set_tileset(load_texture(\"atlas.png\"), 1); m.fill(:terrain, 1); m.draw_layer_sorted(:terrain)";
    let sprites =
        "set_depth(1.9); draw_rect(0, 0, 1, 4, 0xff0000ff); set_depth(2.1); draw_rect(1, 0, 1, 4, 0x0000ffff)";
    check_game(&with_atlas(), "tilemap_new(1, 2, 2)", &format!("{wall}; {sprites}"), "WB WB WW WW");
}

#[test]
fn smooth_tints_blend_between_cells() {
    let code = "m.fill(:terrain, 16); m.fill_tint(0, 0, 2, 1, :black); m.set_smooth_tints(true); m.draw()";
    let reds: Vec<u8> =
        game_pixels(&with_atlas(), [32, 1], "tilemap_new(4, 1, 8)", code)[0].iter().map(|pixel| pixel[0]).collect();
    assert!(
        reds[7] <= 1 && reds[24] >= 226 && reds[7..25].array_windows().all(|&[a, b]| a < b && b - a < 16),
        "{reds:?}"
    );
}

#[test]
fn smooth_tints_have_no_step_round_one_dark_cell() {
    let code = "m.fill(:terrain, 16); m.set_tint(1, 1, :black); m.set_smooth_tints(true); m.draw()";
    let rows = game_pixels(&with_atlas(), [24, 24], "tilemap_new(3, 3, 8)", code);
    for (x, y) in (1..24).flat_map(|x| (1..24).map(move |y| (x, y))) {
        let steps = [rows[y - 1][x], rows[y][x - 1]].map(|other| other[0].abs_diff(rows[y][x][0]));
        assert!(steps.iter().all(|&step| step < 10), "{steps:?} at {x}, {y}");
    }
}

#[test]
fn an_object_is_drawn_where_it_is_or_where_a_script_has_put_it() {
    let workspace = with_atlas();
    let objects =
        r#"<objectgroup name="things" offsetx="1"><object id="1" name="a" gid="2" x="0" y="2"/></objectgroup>"#;
    workspace.write("map.tmx", tmx(TWO_CELLS, objects));
    let code = "o = m.find_object(:a); m.draw_object(o); m.draw_object(o with { x: 4.0, flip_x: true })";
    check_game(&workspace, "tilemap_load(\"map.tmx\")", code, ".RG.GR .BY.YB");
}

#[test]
fn a_layers_blend_mode() {
    let layers = row_of("3,3", "") + &row_of("2,0", r#"mode="multiply""#) + &row_of("0,2", r#"mode="add""#);
    let workspace = with_atlas();
    workspace.write("map.tmx", tmx(TWO_CELLS, &layers));
    assert_eq!(rendered(&workspace, &[]), ".GWC BGCW");
    check_game(&workspace, "tilemap_load(\"map.tmx\")", "m.draw()", ".GWC BGCW");
}

#[test]
fn no_seams_at_any_zoom() {
    // Each white tile has red all round it in the atlas.
    let square = "RRRRRRRRRR RWWWWWWWWR RWWWWWWWWR RWWWWWWWWR RWWWWWWWWR RRRRRRRRRR";
    let diamond = "RRRRRRRRRR R...WW...R R.WWWWWW.R R.WWWWWW.R R...WW...R RRRRRRRRRR";
    let at_the_border = "...WW... .WWWWWW. .WWWWWW. ...WW...";
    let cases = [("orthogonal", square, 1), ("isometric", diamond, 1), ("staggered", at_the_border, 0)];
    for (orientation, tile, margin) in cases {
        let workspace = Workspace::new();
        write_picture(&workspace, "tile.png", tile);
        let cells: Vec<String> = (0..1600_u32).map(|cell| (1 | (cell % 3) << 30).to_string()).collect();
        let (size, cells) = (r#"width="40" height="40" tilewidth="8" tileheight="4""#, cells.join(","));
        let tileset = format!(r#"<tileset firstgid="1" {size} margin="{margin}"><image source="tile.png"/></tileset>"#);
        let layer = format!(r#"<layer {size}><data encoding="csv">{cells}</data></layer>"#);
        workspace.write("map.tmx", format!(r#"<map orientation="{orientation}" {size}>{tileset}{layer}</map>"#));
        for zoom in [1.9392626, 1.1985223, 1.5, 0.77, 3.0] {
            let code = format!("camera2d_begin(20, 20, 160.37, 50.5, 0, {zoom}); m.draw()");
            check_game(&workspace, "tilemap_load(\"map.tmx\")", &code, &vec!["W".repeat(40); 40].join(" "));
        }
    }
}

#[test]
fn flips_and_animation_from_tiled() {
    check_both(TWO_CELLS, &row_of("2147483650,1073741826", ""), "GRBY YBRG");
    check_both(TWO_CELLS, &row_of("536870914,2684354562", ""), "RBBR GYYG");
    check_both(TWO_CELLS, &row_of("4,3", r#"opacity="0.5""#), "wwcc wwcc");
    check_both(TWO_CELLS, &row_of("1,2", r##"tintcolor="#ff0000" offsetx="1""##), ".RRR. .RR.R");
}

#[test]
fn orientations_and_render_orders() {
    let map =
        |orientation: &str| format!(r#"orientation="{orientation}" width="2" height="1" tilewidth="2" tileheight="2""#);
    check_both(&map("isometric"), &row_of("2,3", ""), "RG. BCC .CC");
    check_both(&(map("staggered") + r#" staggeraxis="x" staggerindex="even""#), &row_of("2,3", ""), ".CC RGC BY.");
    let narrow = TWO_CELLS.replace(r#"tilewidth="2""#, r#"tilewidth="1""#);
    check_both(&narrow, &row_of("2,3", ""), "RC BC");
    check_both(&(narrow + r#" renderorder="left-up""#), &row_of("2,3", ""), "RG BY");
}

#[test]
fn image_layers_and_tile_objects() {
    check_objects(r#"<object gid="2" x="0" y="2" width="4" height="2"/>"#, "RRGG BBYY");
    check_objects(r#"<object gid="2" x="1" y="0" width="2" height="2" rotation="90"/>"#, ".BR. .YG.");
    check_objects(r#"<object gid="3" x="1" y="3"/><object gid="2" x="0" y="2"/>"#, "RG.. BCC.");
    check_objects(r#"<object gid="3" x="0" y="2" opacity="0.5"/>"#, "cc.. cc..");
    let sky = r#"<imagelayer offsetx="2" repeatx="1"><image source="atlas.png"/></imagelayer>"#;
    check_both(TWO_CELLS, sky, "MMWWRG MMWWBY");

    #[track_caller]
    fn check_objects(objects: &str, expected: &str) {
        check_both(TWO_CELLS, &format!("<objectgroup>{objects}</objectgroup>"), expected);
    }
}

#[test]
fn an_ldtk_levels_background() {
    for (placement, expected) in [
        (r#""topLeftPx":[1,1],"scale":[1,1],"cropRect":[0,0,8,2]"#, "MMMMMM MWWRGC MWWBYC"),
        (r#""topLeftPx":[1,0],"scale":[1,1],"cropRect":[2,0,2,2]"#, "MRGMMM MBYMMM MMMMMM"),
        (r#""topLeftPx":[0,1],"scale":[2,1],"cropRect":[2,0,2,2]"#, "MMMMMM RRGGMM BBYYMM"),
    ] {
        let workspace = with_atlas();
        let level = format!(
            r##""identifier":"L","pxWid":6,"pxHei":3,"__bgColor":"#FF00FF","bgRelPath":"atlas.png",
            "__bgPos":{{{placement}}},"layerInstances":[]"##
        );
        let project = format!(r#"{{"defaultGridSize":1,"defs":{{"tilesets":[],"layers":[]}},"levels":[{{{level}}}]}}"#);
        workspace.write("world.ldtk", project);
        check_game(&workspace, "tilemap_load(\"world.ldtk\")", "clear(m.background_color); m.draw()", expected);
        let rendered = pixels(&workspace, &["render", "world.ldtk", "-o", "out.png"]);
        assert_eq!(letters(rendered), expected.replace('M', "."));
    }
}

/// A level of 6 x 4 pixels whose one layer has a grid of 2.
fn ldtk(definition: &str, level: &str, layer: &str) -> Workspace {
    let workspace = with_atlas();
    let definitions = format!(
        r#""tilesets":[{{"uid":1,"relPath":"atlas.png","tileGridSize":2}}],"layers":[{{"uid":2{definition}}}],"entities":[{{"uid":3{definition}}}]"#
    );
    let layer = format!(r#""layerDefUid":2,"__gridSize":2,"__cWid":3,"__cHei":2,{layer}"#);
    let level = format!(r#""pxWid":6,"pxHei":4,"layerInstances":[{{{layer}}}]{level}"#);
    workspace.write("world.ldtk", format!(r#"{{"defs":{{{definitions}}},"levels":[{{{level}}}]}}"#));
    workspace
}

/// The level shows this, and so does what `m.save` and `save_value` make of it.
#[track_caller]
fn check_ldtk(workspace: &Workspace, code: &str, expected: &str) {
    for before in ["", r#"m.save("a.tmj"); m = tilemap_load("a.tmj");"#, "save_value(:m, m); m = load_value(:m, m);"] {
        check_game(workspace, "tilemap_load(\"world.ldtk\")", &format!("{before} {code}"), expected);
    }
}

#[test]
fn an_entitys_tile_fills_it_as_its_mode_says() {
    for (mode, tile, pivot, expected) in [
        ("Stretch", [2, 2], 0.0, "RRGG.. BBYY.. ......"),
        ("FitInside", [2, 2], 1.0, "..RG.. ..BY.. ......"),
        ("Cover", [2, 2], 1.0, "BBYY.. BBYY.. ......"),
        ("Repeat", [1, 3], 0.5, "WRGW.. WBYW.. ......"),
        ("FullSizeCropped", [0, 6], 0.5, "WRGC.. WBYC.. ......"),
        ("FullSizeUncropped", [0, 6], 0.0, "WWRGCC WWBYCC ......"),
        ("NineSlice", [1, 3], 0.0, "WRRG.. WBBY.. ......"),
    ] {
        let entity = format!(
            r#""defUid":3,"px":[{},{}],"__pivot":[{pivot},{pivot}],"width":4,"height":2,"__tile":{{"tilesetUid":1,"x":{},"y":0,"w":{},"h":2}}"#,
            4.0 * pivot,
            2.0 * pivot,
            tile[0],
            tile[1]
        );
        let definition = format!(r#","tileRenderMode":"{mode}","nineSliceBorders":[1,1,0,1]"#);
        let workspace = ldtk(&definition, "", &format!(r#""__type":"Entities","entityInstances":[{{{entity}}}]"#));
        check_ldtk(&workspace, "m.draw_layer(0)", expected);
        let rendered = pixels(&workspace, &["render", "world.ldtk", "--objects", "-o", "out.png"]);
        assert_eq!(letters(rendered), format!("{expected} ......"), "{mode}");
    }
}

fn ldtk_tiles(tiles: &str) -> String {
    format!(r#""__type":"Tiles","__tilesetDefUid":1,"gridTiles":[{tiles}]"#)
}

#[test]
fn parallax_is_measured_as_each_editor_does() {
    let tile = ldtk_tiles(r#"{"px":[2,0],"src":[4,0]}"#);
    let flat = ldtk(r#","parallaxFactorX":0.5,"parallaxScaling":false"#, "", &tile);
    check_ldtk(&flat, "m.draw()", "..CC.. ..CC..");
    check_ldtk(&flat, "m.draw(2, 0)", ".CC... .CC...");
    check_ldtk(&ldtk(r#","parallaxFactorX":0.5"#, "", &tile), "m.draw()", "...C.... ........");
    let workspace = with_atlas();
    workspace.write("map.tmx", tmx(&format!("{TWO_CELLS} parallaxoriginx='2'"), &row_of("3,0", "parallaxx='0.5'")));
    check_game(&workspace, "tilemap_load(\"map.tmx\")", "m.draw()", "..CC ..CC");
}

#[test]
fn an_ldtk_level_shows_nothing_beyond_its_edges() {
    let tiles = ldtk_tiles(r#"{"px":[-1,-1],"src":[2,0]},{"px":[5,2],"src":[2,0],"f":1},{"px":[6,0],"src":[0,0]}"#);
    check_ldtk(&ldtk("", "", &tiles), "m.draw(-1, -1)", "........ .Y...... ........ ......G. ......Y. ........");
    let repeated = r#","bgRelPath":"atlas.png","bgPos":"Repeat","__bgPos":{"topLeftPx":[0,0],"cropRect":[2,0,6,2]}"#;
    check_ldtk(&ldtk("", repeated, &ldtk_tiles("")), "m.draw(-1, 2)", ".RGCCMM. .BYCCMM. ........");
}

#[test]
fn an_edit_replaces_the_tiles_that_stack_in_a_cell() {
    let stack = |x| format!(r#"{{"px":[{x},0],"src":[0,0]}},{{"px":[{x},0],"src":[4,0]}}"#);
    let workspace = ldtk("", "", &ldtk_tiles(&[0, 2, 4].map(stack).join(",")));
    for after in ["", r#"m.save("a.tmj"); m = tilemap_load("a.tmj");"#] {
        let code = format!("m.set(0, 0, 0, 0); m.set(0, 1, 0, 2); {after} m.draw()");
        check_game(&workspace, "tilemap_load(\"world.ldtk\")", &code, "..RGCC ..BYCC");
    }
}

#[test]
fn values_show_unless_they_have_a_tileset_or_are_collisions() {
    let colors = r##","intGridValues":[{"value":1,"color":"#ff0000"}]"##;
    for (layer, expected) in
        [(r#""a":0"#, "RR.."), (r#""__tilesetDefUid":1"#, "...."), (r#""__identifier":"Collisions""#, "....")]
    {
        let workspace = ldtk(colors, "", &format!(r#""__type":"IntGrid","intGridCsv":[1,0,0,0,0,0],{layer}"#));
        check_game(&workspace, "tilemap_load(\"world.ldtk\")", "m.draw()", expected);
    }
}

/// Such a game sets its size first, and loads its pictures and sounds by their paths.
#[test]
fn a_game_written_for_upstream_gets_its_window_and_every_texture() {
    let workspace = Workspace::with_main(
        r#"@textures = array_fixed(12, 0)
        @sounds = array_fixed(12, 0)
        def on_init() do
          set_window_size(800, 720)
          init_audio()
          for i in 0..12 do
            @textures.set(i, load_texture("my assets/block #{i}.png"))
            @sounds.set(i, load_sound("my assets/line clear #{i}.mp3"))
            play_sound(@sounds.get(i))
          end
        end
        def on_draw() do
          for i in 0..600 do draw_texture(@textures.get(i % 12), i % 25 * 32, i / 25 * 30, 0xffffffff) end
          for sound in @sounds do assert(sound_playing(sound)) end
          assert(screen_width() == 800 and screen_height() == 720)
        end"#,
    );
    // Each picture has a pair of colours of its own, one above the other.
    let color = |picture: usize, row: usize| char::from(b"RGBYCM"[if row < 15 { picture % 6 } else { picture / 6 }]);
    let sound = std::fs::read(support::repository().join("tests/audio/stereo tone.mp3")).unwrap();
    for picture in 0..12 {
        let rows: Vec<String> = (0..30).map(|row| color(picture, row).to_string().repeat(32)).collect();
        write_picture(&workspace, &format!("my assets/block {picture}.png"), &rows.join(" "));
        workspace.write(&format!("my assets/line clear {picture}.mp3"), &sound);
    }
    let row = |y: usize| (0..800).map(|x| color((y / 30 * 25 + x / 32) % 12, y % 30)).collect::<String>();
    let shown = pixels(&workspace, &["main.chasm", "--headless", "--frames", "3", "--screenshot", "out.png"]);
    assert!(letters(shown) == (0..720).map(row).collect::<Vec<_>>().join(" "));
}

#[test]
fn what_a_game_and_a_picture_leave_out() {
    let workspace = with_atlas();
    let objects = r#"<objectgroup><object gid="1" x="0" y="2"/></objectgroup>"#;
    let layers = row_of("0,3", r#"name="Collision""#) + &row_of("2,2", r#"visible="0""#) + objects;
    workspace.write("map.tmx", tmx(TWO_CELLS, &layers));
    assert_eq!(rendered(&workspace, &[]), "..CC ..CC");
    assert_eq!(rendered(&workspace, &["--objects"]), "WWCC WWCC");
    check_game(&workspace, "tilemap_load(\"map.tmx\")", "m.draw()", "....");
}

#[test]
fn a_picture_outlines_shapes() {
    let workspace = with_atlas();
    let cell = r#"orientation="orthogonal" width="1" height="1" tilewidth="7" tileheight="7""#;
    workspace.write("map.tmx", tmx(cell, r#"<objectgroup><object x="1" y="1" width="5" height="5"/></objectgroup>"#));
    assert_eq!(rendered(&workspace, &["--objects"]), "??????? ??????? ??...?? ??...?? ??...?? ??????? ???????");
}

#[test]
fn render_says_what_it_cannot_do() {
    let workspace = with_atlas();
    workspace.write("map.tmx", tmx(TWO_CELLS, ""));
    workspace.write("huge.tmx", tmx(r#"width="5000" height="5000" tilewidth="16" tileheight="16""#, ""));
    let cases = [
        (["huge.tmx", "out.png"], "cannot render huge.tmx: its picture would be 80000 x 80000 pixels"),
        (["absent.tmx", "out.png"], "absent.tmx"),
        (["map.tmx", "absent/out.png"], "cannot write absent/out.png"),
    ];
    for ([map, output], message) in cases {
        let finished = workspace.chasm(&["render", map, "-o", output]);
        assert!(finished.code == Some(1) && finished.stderr.contains(message), "{finished:?}");
    }
}

#[test]
fn a_tile_past_the_atlas_names_the_cell_and_the_file() {
    let workspace = with_atlas();
    let code = "m = tilemap_parse(\"04\", \"01234\", 2)\nm.set_tileset(load_texture(\"atlas.png\"))\nm.draw()\n";
    workspace.write("main.chasm", code);
    let message = "cannot draw cell 1, 0 of layer \"terrain\": tile 4 is past the end of the atlas atlas.png, which \
                   holds tiles 0 to 3";
    let finished = workspace.chasm(&["main.chasm"]);
    assert!(finished.code == Some(1) && finished.stderr.contains(message), "{finished:?}");
}

#[test]
fn a_picture_inside_a_map_needs_no_other_file() {
    let workspace = Workspace::new();
    workspace.write("map.tmx", include_str!("../../../tests/map_drawing/embedded_picture.tmx"));
    check_game(&workspace, "tilemap_load(\"map.tmx\")", "m.draw()", "RR. RR.");
}
