//! LDtk's rules, run on levels of 4 x 3 cells. Tile `n` here is LDtk's `n - 1`.

use chasm_tilemap::{Cell, Packed};

use super::*;

const WALLS: usize = 0;
const DECOR: usize = 1;

/// The IntGrid and an auto-layer on top of it have the same rules. Values 1 and 2 are a group.
fn level(groups: &str, saved: &str) -> Tilemap {
    let instance = |name: &str, kind: &str, uid: u32| {
        format!(
            r#"{{"__identifier":"{name}","__type":"{kind}","layerDefUid":{uid},"__gridSize":8,"__cWid":4,"__cHei":3,"optionalRules":[71],"autoLayerTiles":[{saved}]}}"#
        )
    };
    let project = format!(
        r#"{{"defs":{{"tilesets":[{{"uid":1,"relPath":"tiles.png","tileGridSize":8,"cachedPixelData":{{"opaqueTiles":"0001"}}}}],
        "layers":[{{"uid":5,"tilesetDefUid":1,"intGridValues":[{{"value":1,"groupUid":1}},{{"value":2,"groupUid":1}},{{"value":3}}],"autoRuleGroups":[{groups}]}},
        {{"uid":6,"tilesetDefUid":1,"autoSourceLayerDefUid":5,"autoRuleGroups":[{groups}]}}]}},
        "levels":[{{"identifier":"L","pxWid":32,"pxHei":24,"layerInstances":[{},{}]}}]}}"#,
        instance("decor", "AutoLayer", 6),
        instance("walls", "IntGrid", 5)
    );
    load("a.ldtk", &project)
}

fn set(map: &mut Tilemap, layer: usize, place: [i64; 2], value: u32) {
    map.fill(layer, CellRange::one(place), Cell(value)).unwrap();
}

/// Each tile as `x,y:id`, in cells, with `h` after one that is mirrored.
fn shown(map: &Tilemap, layer: usize) -> String {
    let tiles = map.layers[layer].tiles().map(|tile| {
        let [x, y] = tile.corner().map(|pixel| pixel / 8.0);
        format!("{x},{y}:{}{}", tile.cell.id(), if tile.cell.has(Cell::FLIP_X) { "h" } else { "" })
    });
    tiles.collect::<Vec<_>>().join(" ")
}

/// What these rules make of a middle row that holds 1, 2, 0 and 3.
fn painted(rules: &str) -> String {
    let mut map = level(&format!(r#"{{"rules":[{rules}]}}"#), "");
    [(0, 1), (1, 2), (3, 3)].into_iter().for_each(|(x, value)| set(&mut map, WALLS, [x, 1], value));
    shown(&map, WALLS)
}

#[test]
fn patterns_fit_values_groups_flips_and_the_outside() {
    assert_eq!(painted(r#"{"size":1,"pattern":[2],"tileIds":[4]}"#), "1,1:5");
    assert_eq!(painted(r#"{"size":1,"pattern":[2000],"tileRectsIds":[[4]]}"#), "0,1:5 1,1:5");
    let edge = r#""size":3,"pattern":[0,0,0,-1000001,1000001,0,0,0,0],"tileIds":[0],"flipX":true"#;
    assert_eq!(painted(&format!("{{{edge}}}")), "1,1:1h 3,1:1");
    assert_eq!(painted(&format!(r#"{{{edge},"outOfBoundsValue":0}}"#)), "0,1:1 1,1:1h 3,1:1 3,1:1h");
    assert_eq!(painted(r#"{"size":1,"pattern":[1000001],"tileIds":[0],"xModulo":2,"xOffset":1}"#), "1,1:1 3,1:1");
}

#[test]
fn stamps_lie_round_their_pivot() {
    assert_eq!(
        painted(r#"{"size":1,"pattern":[3],"tileMode":"Stamp","pivotY":1,"tileXOffset":-4,"tileRectsIds":[[1,5]]}"#),
        "2.5,0:2 2.5,1:6"
    );
}

#[test]
fn a_rule_hides_later_ones_if_it_breaks_or_is_opaque() {
    let rules = [
        r#"[1],"tileIds":[0],"breakOnMatch":true"#,
        r#"[2],"tileIds":[3]"#,
        r#"[3],"tileIds":[1]"#,
        r#"[1000001],"tileIds":[8]"#,
    ];
    assert_eq!(
        painted(&rules.map(|rule| format!(r#"{{"size":1,"pattern":{rule}}}"#)).join(",")),
        "3,1:9 3,1:2 1,1:4 0,1:1"
    );
}

#[test]
fn an_optional_group_applies_where_it_was_chosen() {
    let group = |uid: u32| {
        format!(r#"{{"uid":{uid},"isOptional":true,"rules":[{{"size":1,"pattern":[1],"tileIds":[{}]}}]}}"#, uid - 70)
    };
    let mut map = level(&[group(70), group(71)].join(","), "");
    set(&mut map, WALLS, [0, 0], 1);
    assert_eq!(shown(&map, WALLS), "0,0:2");
}

#[test]
fn saved_tiles_stay_until_an_edit_is_near_and_rules_outlast_a_save() {
    let saved = r#"{"px":[0,0],"src":[8,0],"d":[9,0]},{"px":[24,16],"src":[8,0],"d":[9,11]}"#;
    let mut map = level(r#"{"rules":[{"uid":9,"size":3,"pattern":[0,0,0,1,0,0,0,0,0],"tileIds":[6]}]}"#, saved);
    set(&mut map, DECOR, [2, 0], 20);
    set(&mut map, WALLS, [0, 0], 1);
    map.move_layer(WALLS, 1).unwrap();
    let text = serde_json::to_string(&Packed::new(map, &|path| path.into())).unwrap();
    let mut map = serde_json::from_str::<Packed>(&text).unwrap().unpack(&|path| path.into(), &mut 0).unwrap();
    let (walls, decor) = (DECOR, WALLS);
    set(&mut map, walls, [1, 0], 1);
    assert_eq!([shown(&map, walls), shown(&map, decor)], ["1,0:7 2,0:7 3,2:2", "1,0:7 3,2:2 2,0:20"]);
    assert_eq!([0, 1, 2].map(|x| map.layers[decor].grid.get(x, 0).id()), [0, 7, 20]);
}
