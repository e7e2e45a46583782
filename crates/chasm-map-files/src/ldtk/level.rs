//! One level as a map.

use std::collections::HashMap;

use chasm_tilemap::{Properties, Property, Tilemap, names_collision};

use super::reader::{Reader, class, has_cells};
use crate::error::{Outcome, Within, quoted};
use crate::limits::{check_count, check_total_cells};
use crate::tree::Value;

impl Reader<'_, '_> {
    pub fn level(&mut self, level: &Value, place: Option<[i64; 2]>, default_grid_size: i64) -> Outcome<Tilemap> {
        let instances: &[Value] = level.need("layerInstances")?;
        check_count(instances.len(), "layers")?;
        let spent = self.files.budget.spent();
        let grid_size = main_layer(instances).map_or(Ok(default_grid_size), |layer| layer.need("__gridSize"))?;
        let pixels: [u32; 2] = level.need_pair(["pxWid", "pxHei"])?;
        let [width, height] = pixels.map(|side| u64::from(side).div_ceil(grid_size.max(1) as u64) as i64);
        let mut map = Tilemap::new(width, height, [grid_size; 2])?;
        map.overhang =
            [0, 1].map(|axis| (map.tile_size[axis] - pixels[axis] % map.tile_size[axis]) % map.tile_size[axis]);
        let size = pixels.map(f64::from);
        map.parallax_origin = size.map(|side| side / 2.0);
        let area =
            |layer: &Value| layer.need_pair(["__cWid", "__cHei"]).map_or(0, |[w, h]: [u32; 2]| w as u64 * h as u64);
        check_total_cells(instances.iter().filter(|layer| has_cells(layer)).map(area).fold(0, u64::saturating_add))?;

        // The file lists the top layer first.
        let entities = instances.iter().rev().flat_map(|layer| layer.list("entityInstances").unwrap_or_default());
        self.entity_ids =
            entities.zip(1..).filter_map(|(node, id)| Some((node.string("iid").ok()?.into(), id))).collect();
        map.layers.extend(self.background(level, &map)?);
        for instance in instances.iter().rev() {
            let name = instance.string("__identifier")?;
            map.layers.push(self.layer(instance, size).within(|| format!("layer {}", quoted(name)))?);
        }
        let (lowest, mut indices) = (map.layers.len() - instances.len(), HashMap::new());
        for (instance, index) in instances.iter().rev().zip(lowest..) {
            indices.extend(instance.get::<i64>("layerDefUid")?.map(|uid| (uid, index)));
        }
        for (instance, layer) in instances.iter().rev().zip(&mut map.layers[lowest..]) {
            self.add_rules(layer, instance, level, &indices).within(|| format!("layer {}", quoted(&layer.name)))?;
        }
        map.background = level.get("__bgColor")?;
        map.is_cropped = true;
        map.properties = self.level_properties(level, place)?;
        map.detail_bytes = self.files.budget.spent() - spent;
        Ok(map)
    }

    fn level_properties(&mut self, level: &Value, place: Option<[i64; 2]>) -> Outcome<Properties> {
        let [x, y] = place.unwrap_or(level.pair(["worldX", "worldY"], [0; 2])?);
        let mut neighbours = Vec::new();
        for node in level.list("__neighbours")? {
            let direction = Property::String(node.string("dir")?.into());
            neighbours.push(class([("level", self.level_name(node)?), ("dir", direction)]));
        }
        let mut properties = Properties::from_iter([
            ("level".into(), Property::String(level.string("identifier")?.into())),
            ("world_x".into(), Property::Int(x)),
            ("world_y".into(), Property::Int(y)),
            ("world_depth".into(), Property::Int(level.or("worldDepth", 0)?)),
            ("neighbours".into(), Property::List(neighbours)),
        ]);
        properties.extend(self.fields(level)?);
        Ok(properties)
    }
}

/// The layer whose grid the map takes: the one most likely to be walked on.
fn main_layer(instances: &[Value]) -> Option<&Value> {
    instances.iter().min_by_key(|layer| {
        let is_collision = layer.string("__identifier").is_ok_and(names_collision);
        (!has_cells(layer), !is_collision, !layer.says("__type", "IntGrid"))
    })
}
