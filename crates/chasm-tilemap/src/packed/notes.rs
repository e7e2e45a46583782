//! What a map holds that Tiled has no way to say. A map that is saved for Tiled carries it along as notes.
//!
//! The file may be edited before it is loaded again. So what concerns a layer is noted on that layer, and a tile's kind
//! only where it is not what its tileset says.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::check::check;
use super::convert::SavedForm;
use super::forms::{Animation, Area, Autotile, ChunkStates, Fit, Form, GridSize, Kind};
use super::runs::Runs;
use crate::view::Point;
use crate::{CellRange, Content, Layer, Place, Tilemap, rules};

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct MapNote {
    default_kind: Option<Form>,
    kinds: BTreeMap<u32, Kind>,
    open_edges: [[bool; 2]; 2],
    animations: BTreeMap<u32, Animation>,
    parallax_from_corner: bool,
    is_cropped: bool,
    overhang: [u32; 2],
    /// Of an endless map, those that its cells do not tell: the edited ones, and the empty ones.
    chunks: ChunkStates,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct LayerNote {
    solid: bool,
    also_solid: bool,
    costs: bool,
    autotiles: Vec<Autotile>,
    scales_with_parallax: bool,
    crop: Option<Area>,
    /// By object id.
    fits: BTreeMap<u32, Fit>,
    /// The cell size, the grid's size and the cells of a layer whose grid is not the map's.
    own_grid: Option<([u32; 2], GridSize, Runs)>,
}

impl MapNote {
    pub fn of(map: &Tilemap) -> MapNote {
        let (kinds, usual) = (&map.rules.kinds, map.kinds_of_tilesets());
        let ids = kinds.said().chain(usual.said()).map(|(id, _)| id).filter(|&id| kinds.kind(id) != usual.kind(id));
        let is_untold = |&(&chunk, &is_edited): &(&Place, &bool)| {
            let cells = map.layers.iter().filter(|layer| layer.grid.is_endless());
            let mut cells = cells.flat_map(|layer| layer.grid.block_at(CellRange::of_chunk(chunk).start).1);
            is_edited || cells.all(|&cell| cell == 0)
        };
        MapNote {
            default_kind: Some(kinds.default_form())
                .filter(|&form| form != rules::Form::Solid)
                .as_ref()
                .map(Form::pack),
            kinds: ids.map(|id| (id, Kind::pack(&kinds.kind(id)))).collect(),
            open_edges: map.rules.solid_edges.map(|edges| edges.map(|is_solid| !is_solid)),
            animations: SavedForm::pack(&map.look.animations),
            parallax_from_corner: map.look.parallax_from_corner,
            is_cropped: map.is_cropped,
            overhang: map.overhang,
            chunks: ChunkStates::pack(
                &map.endless.iter().flatten().filter(is_untold).map(|(&chunk, &state)| (chunk, state)).collect(),
            ),
        }
    }

    /// Follows [`Tilemap::read_rules`]. `layers` has a note for each layer.
    pub fn apply(self, layers: Vec<LayerNote>, map: &mut Tilemap) -> Result<(), String> {
        map.rules.kinds.set_default_form(self.default_kind.map_or(rules::Form::Solid, Form::unpack));
        self.kinds.into_iter().for_each(|(id, kind)| map.rules.kinds.set_kind(id, kind.unpack()));
        map.rules.solid_edges = self.open_edges.map(|edges| edges.map(|is_open| !is_open));
        (map.look.animations, map.look.parallax_from_corner) = (self.animations.unpack(), self.parallax_from_corner);
        (map.is_cropped, map.overhang) = (self.is_cropped, self.overhang);
        if let Some(states) = &mut map.endless {
            states.extend(self.chunks.unpack());
        }
        let mut cells = map.layers.iter().map(|layer| layer.grid.stored().len() as u64).sum();
        let grids: Vec<_> = layers.into_iter().enumerate().map(|(index, note)| note.apply(index, map)).collect();
        check(map)?;
        let mut grids = map.layers.iter_mut().zip(grids).filter_map(|(layer, runs)| Some((&mut layer.grid, runs?)));
        grids.try_for_each(|(grid, runs)| runs.fill(grid, &[], &mut cells))?;
        map.refresh();
        Ok(())
    }
}

impl LayerNote {
    pub fn of(map: &Tilemap, index: usize) -> LayerNote {
        let (layer, rules) = (&map.layers[index], &map.rules);
        // A map that came from Tiled has the same layers when it is loaded again.
        let is_implied =
            || map.document.is_some() && rules.also_solid.is_empty() && map.likely_solid_layer() == Some(index);
        let objects = if let Content::Objects { objects, .. } = &layer.content { &objects[..] } else { &[] };
        let fitted = objects.iter().filter(|object| object.fit != crate::Fit::Stretched);
        let has_own_grid = layer.cell_size != map.tile_size && layer.grid.cell_count() > 0;
        LayerNote {
            solid: rules.solid_layer == Some(index) && !is_implied(),
            also_solid: rules.also_solid.contains(&index),
            costs: rules.cost_layer == Some(index),
            autotiles: map.autotiles(index).iter().map(Autotile::pack).collect(),
            fits: fitted.map(|object| (object.id, Fit::pack(&object.fit))).collect(),
            own_grid: has_own_grid.then(|| (layer.cell_size, GridSize::pack(&layer.grid), Runs::of(&layer.grid))),
            ..LayerNote::of_look(layer, [0.0; 2])
        }
    }

    /// For a layer that shows some of this one's tiles, and has `offset` added to its own.
    pub fn of_look(layer: &Layer, offset: Point) -> LayerNote {
        let crop = layer.crop.map(|crop| Area::pack(&crop.moved(offset.map(|distance| -distance))));
        LayerNote { scales_with_parallax: layer.scales_with_parallax, crop, ..LayerNote::default() }
    }

    /// Gives back the cells of a grid of its own, which wait until its size has been checked.
    fn apply(self, index: usize, map: &mut Tilemap) -> Option<Runs> {
        let (layer, rules) = (&mut map.layers[index], &mut map.rules);
        rules.solid_layer = if self.solid { Some(index) } else { rules.solid_layer };
        rules.cost_layer = if self.costs { Some(index) } else { rules.cost_layer };
        rules.also_solid.extend(self.also_solid.then_some(index));
        if !self.autotiles.is_empty() {
            rules.autotiles.resize_with(index, Vec::new);
            rules.autotiles.push(self.autotiles.unpack());
        }
        (layer.scales_with_parallax, layer.crop) = (self.scales_with_parallax, self.crop.unpack());
        if let Content::Objects { objects, .. } = &mut layer.content {
            let fits = self.fits.unpack();
            Arc::make_mut(objects)
                .iter_mut()
                .for_each(|object| object.fit = *fits.get(&object.id).unwrap_or(&object.fit));
        }
        let (cell_size, size, runs) = self.own_grid?;
        (layer.cell_size, layer.grid) = (cell_size, size.unpack());
        Some(runs)
    }
}
