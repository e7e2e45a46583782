//! A layer whose tiles follow an IntGrid by LDtk's rules.
//!
//! Each tile belongs to the cell whose rule put it. An edit runs the rules again for the cells whose patterns can see it,
//! and their new tiles stand in for the ones that LDtk saved.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::view::Area;
use crate::{AutoRule, Cell, CellRange, Content, Grid, Layer, Place, PlacedTile, Tilemap};

#[derive(Clone, Debug, Default)]
pub struct AutoLayer {
    /// The index of the IntGrid layer, until that is removed.
    pub source: Option<usize>,
    /// That of a layer under whose tiles no rule applies.
    pub blocker: Option<usize>,
    /// Those that apply in this level, with the top one first.
    pub rules: Arc<[AutoRule]>,
    /// From a cell's top left to its tile's, in pixels.
    pub inset: [i32; 2],
    /// The level, which a new tile may stick out of.
    pub crop: Area,
    /// For each tile that LDtk saved: the index of its cell, that of its rule, and its own. They are sorted.
    pub owners: Arc<[[u32; 3]]>,
    /// By a cell's index: its new tiles, each with the index of its rule.
    pub redone: BTreeMap<u32, Vec<(u32, PlacedTile)>>,
    /// What follows from the above.
    pub measures: Measures,
}

#[derive(Clone, Debug, Default)]
pub struct Measures {
    /// How many cells away a pattern looks.
    radius: i64,
    /// How many cells from its own a tile can lie.
    spill: i64,
    /// If the layer's cells hold tiles: what they would hold if no script had written to them.
    top_tiles: Option<Grid>,
}

/// A tile, after what puts it in LDtk's order of painting.
pub(crate) type RankedTile = ([u32; 3], PlacedTile);

impl AutoLayer {
    pub(crate) fn spill(&self) -> i64 {
        self.measures.spill
    }

    pub(crate) fn top_tiles(&self) -> Option<&Grid> {
        self.measures.top_tiles.as_ref()
    }

    /// Roughly what edits have added.
    pub(crate) fn memory(&self) -> usize {
        self.redone.len() * 3 * size_of::<RankedTile>() + self.top_tiles().map_or(0, Grid::memory)
    }

    pub(crate) fn is_valid(&self, layer: &Layer, layer_count: usize) -> bool {
        let Content::Placed { tiles, .. } = &layer.content else { return false };
        let is_valid = |rule: &AutoRule| rule.seed.unsigned_abs() < 1 << 40 && rule.checker.is_none_or(|axis| axis < 2);
        [self.source, self.blocker].into_iter().flatten().all(|index| index < layer_count)
            && !layer.grid.is_endless()
            && self.rules.iter().all(is_valid)
            && self.owners.is_sorted()
            && self.owners.iter().all(|&[.., tile]| (tile as usize) < tiles.len())
    }
}

impl Layer {
    /// Its rules, once they have been run.
    #[inline]
    pub(crate) fn redone_by(&self) -> Option<&AutoLayer> {
        self.auto.as_deref().filter(|auto| !auto.redone.is_empty())
    }

    /// Gives the tiles that belong to a range of an auto-layer's cells, in painting order.
    pub(crate) fn gather_tiles(&self, range: CellRange, found: &mut Vec<RankedTile>) {
        found.clear();
        let (Some(auto), Content::Placed { tiles, .. }) = (&self.auto, &self.content) else { return };
        let range = range.within(self.grid.bounds());
        for y in if range.is_empty() { 0..0 } else { range.start[1]..range.end[1] } {
            let [first, end] = [range.start, range.end].map(|[x, _]| (y * i64::from(self.grid.width()) + x) as u32);
            let saved = &auto.owners[auto.owners.partition_point(|owner| owner[0] < first)..];
            let mut redone = auto.redone.range(first..end).map(|(&cell, _)| cell).peekable();
            for &[cell, rule, tile] in saved.iter().take_while(|owner| owner[0] < end) {
                while redone.next_if(|&other| other < cell).is_some() {}
                found.extend((redone.peek() != Some(&cell)).then(|| ([!rule, cell, tile], tiles[tile as usize])));
            }
            for (&cell, stack) in auto.redone.range(first..end) {
                found.extend(stack.iter().zip(0..).map(|(&(rule, tile), number)| ([!rule, cell, number], tile)));
            }
        }
        found.sort_unstable_by_key(|&(rank, _)| rank);
    }

    /// Works out its auto-layer's measures, unless it has them.
    pub(crate) fn measure_rules(&mut self) {
        let Some(auto) = self.auto.as_ref().filter(|auto| auto.measures.spill == 0) else { return };
        let terms = auto.rules.iter().flat_map(|rule| &rule.terms);
        let radius = terms.flat_map(|term| term.step).map(|step| i64::from(step).abs()).max().unwrap_or(0);
        let pixels = auto.rules.iter().map(AutoRule::spill).max().unwrap_or(0);
        let pixels = pixels + auto.inset.map(|inset| i64::from(inset).abs()).into_iter().max().unwrap_or(0);
        let spill = pixels / i64::from(self.cell_size[0].min(self.cell_size[1])) + 1;
        let top_tiles = matches!(self.content, Content::Placed { values: None, .. }).then(|| {
            let mut found = Vec::new();
            self.gather_tiles(self.grid.bounds(), &mut found);
            self.top_tiles(found.iter().map(|(_, tile)| tile))
        });
        self.auto.iter_mut().zip([Measures { radius, spill, top_tiles }]).for_each(|(auto, new)| auto.measures = new);
    }

    /// Makes the cells in a range hold their top tiles again, except for those that a script has written.
    fn renew_top_tiles(&mut self, range: CellRange, spill: i64) {
        let mut found = Vec::new();
        self.gather_tiles(range.widened(spill), &mut found);
        let [width, height] = range.size().map(|side| side as u32);
        let mut tops = Grid::new(width, height);
        for (_, tile) in found {
            let [x, y] = tile.place(self.cell_size);
            tops.set(x.saturating_sub(range.start[0]), y.saturating_sub(range.start[1]), tile.cell);
        }
        let Some(old) = self.auto.as_mut().and_then(|auto| auto.measures.top_tiles.as_mut()) else { return };
        for [x, y] in range.places() {
            let top: Cell = tops.get(x - range.start[0], y - range.start[1]);
            if self.grid.get(x, y) == old.get(x, y) {
                self.grid.set(x, y, top);
            }
            old.set(x, y, top);
        }
    }
}

impl Tilemap {
    /// Runs the rules that can see an edit to a layer.
    pub(crate) fn run_rules(&mut self, edited: usize, range: CellRange) {
        for index in 0..self.layers.len() {
            let layer = &mut self.layers[index];
            let Some(mut auto) = layer.auto.take_if(|auto| [auto.source, auto.blocker].contains(&Some(edited))) else {
                continue;
            };
            let Measures { radius, spill, .. } = auto.measures;
            let (bounds, has_top_tiles) = (layer.grid.bounds(), auto.top_tiles().is_some());
            let seen_from = range.widened(if auto.source == Some(edited) { radius } else { 0 }).within(bounds);
            seen_from.places().for_each(|place| self.redo_cell(index, &mut auto, place));
            let (layer, changed) = (&mut self.layers[index], seen_from.widened(spill).within(bounds));
            (layer.crop, layer.auto) = (Some(auto.crop), Some(auto));
            if has_top_tiles {
                layer.renew_top_tiles(changed, spill);
            }
            self.note_change(index, changed);
        }
    }

    fn redo_cell(&self, index: usize, auto: &mut AutoLayer, place @ [x, y]: Place) {
        let layer = &self.layers[index];
        let (Some(source), Some(cell)) = (auto.source, layer.grid.index(x, y)) else { return };
        let stack = auto.redone.entry(cell as u32).or_default();
        stack.clear();
        if auto.blocker.is_some_and(|blocker| self.layers[blocker].grid.get(x, y).id() != 0) {
            return;
        }
        let corner = [0, 1].map(|axis| place[axis] * i64::from(layer.cell_size[axis]) + i64::from(auto.inset[axis]));
        for (rule, number) in auto.rules.iter().zip(0..) {
            if rule.apply(&self.layers[source].grid, place, corner, |tile| stack.push((number, tile))) {
                break;
            }
        }
    }
}
