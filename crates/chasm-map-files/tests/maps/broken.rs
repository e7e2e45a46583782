use super::*;

#[track_caller]
fn check(text: &str, expected: &str) {
    let others = [("loop.tx", "<template><object template='loop.tx'/></template>"), ("bad.png", "not a picture")];
    let error = try_load(&[&[("a.tmx", text)], &others[..]].concat()).unwrap_err();
    assert!(error.starts_with("a.tmx: ") && error.contains(expected), "{error}");
}

#[test]
fn errors_name_the_place_and_the_cause() {
    let body = |body: &str, expected| check(&tmx("", body), expected);
    body(&csv_layer("", "1,2,3"), r#"layer "a": 2 x 2 needs 4 cells, but the data has 3"#);
    body(&csv_layer("", "1,x,3,4"), "item 2 of the data is not a tile id");
    body(&csv_layer("", "1,2,3,99999999999"), "item 4 of the data is not a tile id");
    body(
        &csv_layer("", "1,2,21,4"),
        r#"cell 0, 1: tile 21 is past the end of tileset "t", whose image tiles.png holds 20"#,
    );
    body(&csv_layer("opacity='NaN'", "1,1,1,1"), r#"`opacity` is "NaN", but must be a number"#);
    body("<layer><data encoding='base64'>!!</data></layer>", "the base64 data is corrupt");
    body("<layer><data encoding='base64' compression='zlib'>AAAA</data></layer>", "the zlib data is corrupt");
    body("<layer><data encoding='base64' compression='zstd'>AAAA</data></layer>", "the zstd data is corrupt");
    body("<layer><data encoding='base64' compression='lzma'>AAAA</data></layer>", r#"compression "lzma" is not"#);
    body("<tileset firstgid='30' source='gone.tsx'/>", "tileset gone.tsx: there is no such file");
    body("<tileset firstgid='30' source='a.tmx'/>", r#"it holds a "map", not a Tiled tileset"#);
    let bad = TILESET.replace("tiles.png", "bad.png").replace("firstgid=\"1\"", "firstgid='30'");
    body(
        &(bad.clone() + &csv_layer("", "1,30,1,1")),
        r#"cell 1, 0: tile 30: tileset "t": image bad.png: it is not a picture"#,
    );
    body(&(bad + "<objectgroup><object gid='31'/></objectgroup>"), "image bad.png: it is not a picture");
    body("<imagelayer><image source='gone.png'/></imagelayer>", "image gone.png: there is no such file");
    body(&TILESET.replace("tilewidth=\"8\"", "tilewidth='0'"), "a tile cannot be 0 x 8");
    body("<objectgroup><object id='7' gid='21'/></objectgroup>", "object 7: tile 21 is past the end");
    body("<objectgroup><object template='loop.tx'/></objectgroup>", "template loop.tx: it refers to itself");
    body("\n<layer></group>", "line 2: bad XML");
    check("", "the file is empty");
    check(r#"{"maps":[{"fileName":"gone.tmx"}]}"#, "map gone.tmx: there is no such file");
    check(r#"{"type":"world","maps":[{"fileName":"a.tmx"}]}"#, r#"it holds a "world", not a Tiled map"#);
    check(r#"{"patterns":[{"regexp":"a"}]}"#, r#"pattern "a": it needs two groups"#);
    check(r#"{"patterns":[{"regexp":"(b)(c)"}]}"#, "no file in its folder matches");
    check(r#"{"patterns":[{"regexp":"(?=a)"}]}"#, "look-around");
    check("{}", "not a Tiled map: `tilewidth` is missing");
    check("{\n\"width\": ", "line 2: the file is cut short");
}

#[test]
fn bombs_are_refused() {
    check(&tmx("width='100000' height='100000'", ""), "a map cannot be 100000 x 100000");
    check(&tmx("", &csv_layer("width='100000' height='100000'", "1")), "is more than the limit");
    check(&tmx("width='8192' height='8192'", &csv_layer("", "1").repeat(3000)), "cells in all, and the limit is");
    check(&tmx("", &"<objectgroup/>".repeat(10_001)), "limit of 10000 layers");
    check(&tmx("", &"<group>".repeat(100_000)), "nested deeper than the limit");
    check(&"{\"layers\":[".repeat(100_000), "recursion limit");
    check(&format!("<!DOCTYPE map [<!ENTITY a 'aaaa'><!ENTITY b '&a;&a;'>]>{}", tmx("class='&b;'", "")), "entity");
    let data = base64(&zlib(&vec![0; 1 << 20]));
    check(&tmx("", &format!("<layer><data encoding='base64' compression='zlib'>{data}</data></layer>")), "has more");
    let apart = |distance| {
        let chunk = |place| format!("<chunk x='{place}' y='{place}' width='1' height='1'>1</chunk>");
        format!("<layer><data encoding='csv'>{}{}</data></layer>", chunk(0), chunk(distance))
    };
    check(&tmx("infinite='1'", &apart(i32::MIN)), "the chunks lie too far apart");
    check(&tmx("infinite='1'", &apart(8000).repeat(1000)), "cells in all, and the limit is");
}

#[test]
fn a_map_that_is_cut_short_is_refused_and_no_damage_panics() {
    let mut random = fastrand::Rng::with_seed(4);
    for name in ["cave.tmx", "endless.tmj", "world.ldtk"] {
        let path = fixtures().join(name);
        let (text, path) = (std::fs::read_to_string(&path).unwrap(), path.to_str().unwrap());
        for length in (0..text.trim_end().len()).step_by(7) {
            assert!(try_load(&[(path, &text[..length])]).is_err());
        }
        for (place, _) in text.match_indices(|letter: char| letter.is_ascii_digit()) {
            let number = random.choice(["0", "-1", "2147483647", "-2147483648", "4294967295", "1e308", "[]"]).unwrap();
            let damaged = format!("{}{number}{}", &text[..place], &text[place + 1..]);
            match try_load(&[(path, damaged)]) {
                Ok(map) if map.width * map.height < 10_000 => {
                    _ = chasm_map_files::to_tiled_json(&map, Path::new("b.tmj"))
                }
                Ok(_) => {}
                Err(error) => assert!(error.starts_with(path)),
            }
        }
    }
}

#[test]
fn a_broken_picture_matters_only_where_it_is_used() {
    let unused = "<tileset firstgid='30' tilewidth='8' tileheight='8'><image source='gone.png'/></tileset>
        <tileset firstgid='40' tilewidth='8' tileheight='8'><tile id='0'><image source='tiles.png'/></tile>
        <tile id='1'><image><data encoding='base64'/></image></tile>
        <tile id='2'><image source='tiles.png'/><animation><frame tileid='1' duration='5'/></animation></tile></tileset>
        <imagelayer visible='0'><image source='gone.png'/></imagelayer>";
    let with = |cells| tmx("", &(unused.to_owned() + &csv_layer("", cells)));
    assert_eq!(saved_with(&load("a.tmx", &with("1,40,0,0")), &[]).1.layers[1].grid.cells(), [1, 40, 0, 0]);
    check(&with("1,41,0,0"), "embedded image: it is not a picture");
    check(&with("1,42,0,0"), "embedded image: it is not a picture");
}
