//! The rules of LDtk's auto-layers.

use std::collections::HashMap;

use chasm_tilemap::view::Area;
use chasm_tilemap::{AutoLayer, AutoRule, Cell, Content, Layer, PlacedTile, Stamp, Term};

use super::layers::tileset_uid;
use super::reader::{Reader, definition_of};
use crate::error::{Outcome, Within};
use crate::tree::{FromValue, Value};

/// In a pattern: any value but 0. Below it, each multiple of `GROUP` stands for a group of values.
const ANYTHING: u32 = 1_000_001;
const GROUP: u32 = 1000;
/// LDtk's patterns are at most 9 cells wide, and an edit costs by the square of the widest.
const MOST_PATTERN_SIDE: u32 = 15;

/// What the rules of one layer share.
struct Setting<'a> {
    tileset: usize,
    grid_size: f64,
    pivot: [f64; 2],
    seed: i64,
    /// The IntGrid's values.
    values: &'a [Value],
}

impl Reader<'_, '_> {
    /// `indices` has each layer's by the uid of its definition.
    pub fn add_rules(
        &mut self,
        layer: &mut Layer,
        node: &Value,
        level: &Value,
        indices: &HashMap<i64, usize>,
    ) -> Outcome<()> {
        let definition = definition_of(node, "layerDefUid", &self.layer_definitions)?;
        let source = match node.string("__type")? {
            "IntGrid" => node.get("layerDefUid")?,
            "AutoLayer" => definition.get("autoSourceLayerDefUid")?,
            _ => None,
        };
        let tileset = tileset_uid(node, definition)?.and_then(|uid| self.tilesets.find(uid).ok()?);
        let (Some(source), Some(tileset)) = (source, tileset) else { return Ok(()) };
        let setting = Setting {
            tileset,
            grid_size: layer.cell_size[0].into(),
            pivot: definition.pair(["tilePivotX", "tilePivotY"], [0.0; 2])?,
            seed: node.or("seed", 0_i32)?.into(),
            values: self.layer_definitions.get(&source).map_or(Ok(&[][..]), |source| source.list("intGridValues"))?,
        };
        let (mut rules, mut ranks) = (Vec::new(), HashMap::new());
        for group in definition.list("autoRuleGroups")? {
            let nodes = if applies(group, node, definition, level)? { group.list("rules")? } else { &[] };
            for rule in nodes.iter().filter(|rule| rule.or("active", true) != Ok(false)) {
                let uid: i32 = rule.or("uid", 0)?;
                ranks.insert(i64::from(uid), rules.len() as u32);
                rules.push(self.rule(rule, uid, &setting).within(|| format!("rule {uid}"))?);
            }
        }
        if rules.is_empty() {
            return Ok(());
        }
        if let Content::Cells = layer.content {
            let (tiles, _) = self.placed_tiles(node, definition, layer.cell_size[0])?;
            layer.content = Content::Placed { tiles: tiles.into(), values: None, hides_values: false };
        }
        let owners = owners(layer, node, &ranks)?;
        self.files.budget.spend(4 * size_of_val(&*owners))?;
        let room = setting.grid_size - f64::from(self.tilesets.tile_size(tileset));
        layer.auto = Some(Box::new(AutoLayer {
            source: indices.get(&source).copied(),
            blocker: definition.get("autoTilesKilledByOtherLayerUid")?.and_then(|uid| indices.get(&uid).copied()),
            rules: rules.into(),
            inset: setting.pivot.map(|pivot| (room * pivot).floor() as i32),
            crop: Area::new(layer.offset.map(|distance| 0.0 - distance), level.need_pair(["pxWid", "pxHei"])?),
            owners: owners.into(),
            ..AutoLayer::default()
        }));
        Ok(())
    }

    fn rule(&mut self, node: &Value, uid: i32, setting: &Setting) -> Outcome<AutoRule> {
        let terms = terms(node, setting.values)?;
        self.files.budget.spend(node.memory() + terms.iter().map(|term| size_of_val(&*term.values)).sum::<usize>())?;
        let is_stamp = node.says("tileMode", "Stamp");
        // Before LDtk 1.5, a rule had either one stamp or single tiles.
        let mut choices = match node.cells("tileIds")? {
            numbers if is_stamp && !numbers.is_empty() => vec![numbers],
            numbers => numbers.into_iter().map(|number| vec![number]).collect(),
        };
        for numbers in if choices.is_empty() { node.list("tileRectsIds")? } else { &[] } {
            choices.push(whole_numbers(numbers).ok_or("`tileRectsIds` must be lists of whole numbers")?);
        }
        let pivot = node.pair(["pivotX", "pivotY"], [0.0; 2])?;
        let shifts = |offset, least, most| -> Outcome<[i32; 2]> {
            let offset = node.or(offset, 0)?;
            Ok(node.pair([least, most], [0_i32; 2])?.map(|shift| shift.saturating_add(offset)))
        };
        let patches = (setting.seed + i64::from(node.or("perlinSeed", 0_i32)?), node.or("perlinScale", 0.2)?);
        Ok(AutoRule {
            seed: setting.seed + i64::from(uid),
            terms,
            outside: node.get("outOfBoundsValue")?,
            chance: node.or("chance", 1.0)?,
            patches: node.or("perlinActive", false)?.then_some(patches),
            may_flip: node.pair(["flipX", "flipY"], [false; 2])?,
            modulo: node.pair(["xModulo", "yModulo"], [1; 2])?,
            phase: node.pair(["xOffset", "yOffset"], [0; 2])?,
            checker: ["Horizontal", "Vertical"].iter().position(|mode| node.says("checker", mode)),
            breaks: node.or("breakOnMatch", false)?,
            stamps: choices.iter().map(|numbers| self.stamp(numbers, is_stamp.then_some(pivot), setting)).collect(),
            opacity: node.or("alpha", 1.0_f64)?.clamp(0.0, 1.0) as f32,
            shifts: [
                shifts("tileXOffset", "tileRandomXMin", "tileRandomXMax")?,
                shifts("tileYOffset", "tileRandomYMin", "tileRandomYMax")?,
            ],
        })
    }

    /// With a pivot, the tiles lie around it as they do in their tileset.
    fn stamp(&mut self, numbers: &[u32], pivot: Option<[f64; 2]>, setting: &Setting) -> Stamp {
        let places: Vec<_> = numbers.iter().map(|&number| self.tilesets.place_of(setting.tileset, number)).collect();
        let [first, last] = [u32::min, u32::max].map(|choose| {
            [0, 1].map(|axis| f64::from(places.iter().map(|place| place[axis]).reduce(choose).unwrap_or(0)))
        });
        let offset = |place: [u32; 2], axis: usize| {
            let cells = f64::from(place[axis]) - first[axis] - pivot?[axis] * (last[axis] - first[axis]);
            Some(((cells + setting.pivot[axis]) * setting.grid_size) as i32)
        };
        let is_opaque = numbers.iter().any(|&number| self.tilesets.is_opaque(setting.tileset, number));
        let tiles = numbers.iter().zip(&places).filter_map(|(&number, &place)| {
            let id = self.tilesets.id_of(setting.tileset, number)?;
            Some(([0, 1].map(|axis| offset(place, axis).unwrap_or(0)), Cell(id)))
        });
        Stamp { tiles: tiles.collect(), is_opaque }
    }
}

/// Whether a group of rules is used in this level: by its biomes if it has any, or else unless it is optional.
fn applies(group: &Value, layer: &Value, definition: &Value, level: &Value) -> Outcome<bool> {
    let (is_active, biomes) = (group.or("active", true)?, group.list("requiredBiomeValues")?);
    let is_biome =
        |field: &&Value| definition.has("biomeFieldUid") && field.field("defUid") == definition.field("biomeFieldUid");
    if let Some(field) = level.list("fieldInstances")?.iter().find(is_biome).filter(|_| is_active && !biomes.is_empty())
    {
        let has = |biome: &Value| {
            field.field("__value") == Some(biome) || field.list("__value").is_ok_and(|all| all.contains(biome))
        };
        return Ok(if group.or("biomeRequirementMode", 0)? == 1 {
            biomes.iter().all(has)
        } else {
            biomes.iter().any(has)
        });
    }
    let is_chosen = layer.cells("optionalRules")?.contains(&group.or("uid", u32::MAX)?);
    Ok(is_chosen || (is_active && !group.or("isOptional", false)?))
}

fn terms(rule: &Value, values: &[Value]) -> Outcome<Vec<Term>> {
    let side: u32 = rule.need("size")?;
    if side > MOST_PATTERN_SIDE {
        return Err(format!("its pattern is {side} cells wide, and the limit is {MOST_PATTERN_SIDE}"));
    }
    let pattern = rule.field("pattern").and_then(whole_numbers::<i32>).filter(|all| all.len() as u32 == side * side);
    let pattern = pattern.ok_or_else(|| format!("`pattern` must be {} whole numbers", side * side))?;
    let members = |group: u32| {
        let members = values.iter().filter(|value| value.or("groupUid", 0) == Ok(group));
        members.filter_map(|value| value.need("value").ok()).collect()
    };
    let term = |(entry, index): (i32, u32)| {
        let (values, is_wanted) = match entry.unsigned_abs() {
            ANYTHING => (vec![0], entry < 0),
            group @ GROUP.. => (members(group / GROUP - 1), entry > 0),
            value => (vec![value], entry > 0),
        };
        Term { step: [index % side, index / side].map(|place| place as i32 - side as i32 / 2), values, is_wanted }
    };
    let mut terms: Vec<Term> = pattern.into_iter().zip(0..).filter(|&(entry, _)| entry != 0).map(term).collect();
    terms.sort_by_key(|term| term.step[0].abs() + term.step[1].abs());
    Ok(terms)
}

fn whole_numbers<Number: TryFrom<i64>>(list: &Value) -> Option<Vec<Number>> {
    match list {
        Value::Cells(cells) => cells.iter().map(|&cell| i64::from(cell).try_into().ok()).collect(),
        Value::List(items) => items.iter().map(|item| i64::from_value(item)?.try_into().ok()).collect(),
        _ => None,
    }
}

/// A tile that does not say whose it is belongs to the cell that it lies in.
fn owners(layer: &Layer, node: &Value, ranks: &HashMap<i64, u32>) -> Outcome<Vec<[u32; 3]>> {
    let Content::Placed { tiles, .. } = &layer.content else { return Ok(Vec::new()) };
    let nodes = node.list("autoLayerTiles")?;
    let owner = |(tile, number): (&PlacedTile, u32)| {
        let [x, y] = tile.place(layer.cell_size);
        let own = layer.grid.index(x, y).unwrap_or(0) as u32;
        let said = nodes.get(number as usize).and_then(|node| node.numbers("d").ok()?);
        let [rule, cell] = said.unwrap_or([-1.0, own.into()]);
        [cell as u32, ranks.get(&(rule as i64)).copied().unwrap_or(u32::MAX), number]
    };
    let mut owners: Vec<_> = tiles.iter().zip(0..).map(owner).collect();
    owners.sort_unstable();
    Ok(owners)
}
