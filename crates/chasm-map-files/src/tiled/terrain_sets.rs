//! Terrain sets, in the three forms that Tiled has had. A map is whole without them, so what makes no sense is left out.

use std::collections::HashMap;

use chasm_tilemap::{TerrainSet, TerrainTile};

use crate::tree::{Value, node};

pub fn read_terrain_sets(tileset: &Value) -> Vec<TerrainSet> {
    let probability_of = |tile: &Value| Some((tile.need("id").ok()?, probability(tile)));
    let probabilities: HashMap<u32, f64> = list(tileset, "tiles").filter_map(probability_of).collect();
    let allows = |key| tileset.field("transformations").is_some_and(|node| node.or(key, false) == Ok(true));
    let set = |name: &str, terrains: Vec<&Value>, tiles: Vec<(u32, [u8; 8])>| TerrainSet {
        name: name.into(),
        terrains: terrains
            .iter()
            .map(|node| (node.string("name").unwrap_or_default().into(), probability(node)))
            .collect(),
        tiles: (tiles.into_iter())
            .map(|(tile, terrains)| TerrainTile {
                tile,
                terrains,
                probability: *probabilities.get(&tile).unwrap_or(&1.0),
            })
            .collect(),
        may_flip: ["hflip", "vflip"].map(allows),
        may_turn: allows("rotate"),
        prefers_unturned: allows("preferuntransformed"),
    };
    let oldest =
        set("Terrains", list(tileset, "terrains").collect(), list(tileset, "tiles").filter_map(by_quarters).collect());
    let sets = list(tileset, "wangsets").map(|node| {
        let terrains = ["colors", "edgecolors", "cornercolors"].into_iter().flat_map(|key| list(node, key));
        let tiles = list(node, "wangtiles").filter_map(|tile| by_ring(tile, node));
        set(node.string("name").unwrap_or_default(), terrains.collect(), tiles.collect())
    });
    [oldest].into_iter().chain(sets).filter(|set| !set.terrains.is_empty()).collect()
}

fn list<'a>(node: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    node.list(key).unwrap_or_default().iter()
}

fn probability(node: &Value) -> f64 {
    node.or("probability", 1.0_f64).unwrap_or(1.0).clamp(0.0, 1e9)
}

/// Up to Tiled 1.4: the terrains of a tile's four quarters, row by row and counting from 0.
fn by_quarters(tile: &Value) -> Option<(u32, [u8; 8])> {
    let [top_left, top_right, bottom_left, bottom_right] =
        tile.numbers("terrain").ok()??.map(|number| (number + 1.0) as u8);
    Some((tile.need("id").ok()?, [0, top_right, 0, bottom_right, 0, bottom_left, 0, top_left]))
}

/// Up to Tiled 1.4, sides and corners had terrains of their own, and XML gave each a hexadecimal digit.
fn by_ring(tile: &Value, set: &Value) -> Option<(u32, [u8; 8])> {
    let mut terrains = match tile.string("wangid") {
        Ok(text) => {
            let digits = u32::from_str_radix(text.trim_start_matches("0x"), 16).ok()?;
            std::array::from_fn(|index| (digits >> (4 * index) & 15) as u8)
        }
        Err(_) => tile.numbers("wangid").ok()??.map(|number| number as u8),
    };
    let side_terrains = list(set, "edgecolors").count() as u8;
    for (index, terrain) in terrains.iter_mut().enumerate().filter(|(_, terrain)| **terrain != 0) {
        *terrain = match index % 2 == 0 {
            true if set.says("type", "corner") => 0,
            true => *terrain,
            false if set.says("type", "edge") => 0,
            false => terrain.saturating_add(side_terrains),
        };
    }
    Some((tile.need("tileid").ok()?, terrains))
}

/// Adds them to a tileset that has its other tiles.
pub fn write_terrain_sets(tileset: &mut Value, sets: &[TerrainSet]) {
    let mut probabilities = std::collections::BTreeMap::new();
    for set in sets {
        let mut node = node! { "name": &*set.name, "type": "mixed", "tile": -1 };
        for (name, probability) in &set.terrains {
            node.push("colors", node! { "name": &**name, "color": "#ff0000", "tile": -1, "probability": *probability });
        }
        for tile in &set.tiles {
            node.push(
                "wangtiles",
                node! { "tileid": tile.tile, "wangid": Value::Cells(tile.terrains.map(u32::from).into()) },
            );
            probabilities.extend((tile.probability != 1.0).then_some((tile.tile, tile.probability)));
        }
        tileset.push("wangsets", node);
        let TerrainSet { may_flip: [x, y], may_turn, prefers_unturned, .. } = *set;
        let allowed = node! { "hflip": x, "vflip": y, "rotate": may_turn, "preferuntransformed": prefers_unturned };
        tileset.set("transformations", allowed);
    }
    for tile in tileset.list_mut("tiles") {
        let probability = tile.need("id").ok().and_then(|id| probabilities.remove(&id));
        tile.set_unless("probability", probability.unwrap_or(1.0), 1.0);
    }
    probabilities
        .into_iter()
        .for_each(|(id, probability)| tileset.push("tiles", node! { "id": id, "probability": probability }));
}
