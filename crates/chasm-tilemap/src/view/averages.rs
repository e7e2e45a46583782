//! A layer seen from so far that each block of its cells is drawn in their average colour.
//!
//! Adding up every cell in view would take too long for each frame, so the colours are kept, and the layer is watched for
//! as long as they are.

use std::collections::{BTreeMap, HashMap};
use std::hash::BuildHasherDefault;

use super::flat_colors::flat_color;
use super::lattice::{Lattice, Run};
use super::look::Caches;
use super::pass::{DrawError, Drawn, Pass};
use super::{Area, ImageId, Painter, Source};
use crate::{Cell, CellRange, Content, Grid, Place, Rgba, Tilemap};

/// Premultiplied, and from 0 to 1.
type Color = [f32; 4];

/// A layer that has had this many edits since it was last seen from far is no longer worth watching.
const MOST_EDITS: u32 = 4096;
/// What is kept for one size of block, after which it starts again.
const MOST_BYTES: usize = 4 << 20;
/// An endless map is not drawn from so far that its blocks would be wider than this.
const WIDEST_BLOCK: f64 = 1024.0;
/// Stands for a block with nothing in it, since 0 is one that is not known.
const CLEAR: Rgba = [1, 0, 0, 0];

/// Those of one layer.
#[derive(Clone, Debug, Default)]
pub(super) struct Averages {
    /// By the side of the blocks.
    blocks: BTreeMap<i64, Grid>,
    /// By id: a tile's colour, spread over one cell.
    tiles: HashMap<u32, Color, BuildHasherDefault<ahash::AHasher>>,
    /// Of the images that those come from.
    editions: HashMap<ImageId, u64, BuildHasherDefault<ahash::AHasher>>,
    edits: u32,
}

impl Averages {
    pub fn memory(&self) -> usize {
        self.blocks.values().map(Grid::memory).sum::<usize>() + self.tiles.len() * size_of::<(u32, Color)>()
    }

    fn forget(&mut self, range: CellRange) {
        self.blocks.iter_mut().for_each(|(&side, known)| known.fill(range.blocks(side), Cell(0)));
    }
}

impl Tilemap {
    /// Follows drawing a layer. If that has left any averages, the layer's edits have to be seen from now on.
    pub fn keep_averages(&mut self, layer: usize) {
        self.layers[layer].is_watched |= self.has_averages(layer);
    }

    pub(crate) fn has_averages(&self, layer: usize) -> bool {
        self.look.caches.borrow().as_ref().is_some_and(|caches| caches.averages.contains_key(&layer))
    }

    /// Says that a range of a layer's cells has changed.
    pub(crate) fn forget_averages_in(&mut self, layer: usize, range: CellRange) {
        let Some(all) = self.look.caches.get_mut().as_mut().map(|caches| &mut caches.averages) else { return };
        let Some(averages) = all.get_mut(&layer) else { return };
        // An autotile goes by its neighbours, which on a staggered map may be two rows away.
        averages.forget(range.widened(2));
        averages.edits += 1;
        if averages.edits > MOST_EDITS {
            all.remove(&layer);
            self.choose_watched_layers();
        }
    }

    /// Says that the tints of a range have changed.
    #[inline]
    pub(crate) fn forget_tinted_averages(&mut self, range: CellRange) {
        for (&layer, averages) in self.look.caches.get_mut().iter_mut().flat_map(|caches| &mut caches.averages) {
            averages.forget(if self.layers[layer].cell_size == self.tile_size { range } else { crate::WHOLE_WORLD });
        }
    }

    /// Says that tiles may look different.
    pub(crate) fn forget_averages(&mut self) {
        self.look
            .caches
            .get_mut()
            .iter_mut()
            .flat_map(|caches| caches.averages.values_mut())
            .for_each(|one| *one = Averages::default());
    }
}

impl<P: Painter> Pass<'_, P> {
    /// The blocks of this side as the cells of a smaller map, and where their corners have to be for them to show.
    fn blocks(&self, side: f64) -> (Lattice, Area) {
        let whole = self.lattice();
        let blocks = Lattice { range: whole.range.blocks(side as i64), apex: whole.apex / side, ..whole };
        (blocks, self.view.area.divided(side).reached_by(Area::new([0.0; 2], whole.cell)))
    }

    /// The side of the blocks in which the layer's cells are to be drawn.
    pub fn side_of_blocks(&self) -> f64 {
        self.block_size(|side| {
            let (blocks, corners) = self.blocks(side);
            blocks.count_in(corners)
        })
    }

    #[inline(never)]
    pub fn averaged(&mut self, side: f64, caches: &mut Caches) -> Drawn<P> {
        if self.layer.grid.is_endless() && side > WIDEST_BLOCK {
            return Ok(());
        }
        let kept = caches.averages.remove(&self.index).filter(|averages| {
            let is_current = |(&image, &edition)| self.painter.edition(image).ok() == Some(edition);
            self.layer.is_watched && averages.editions.iter().all(is_current)
        });
        let mut averages = kept.unwrap_or_default();
        let known = averages.blocks.remove(&(side as i64)).filter(|known| known.memory() < MOST_BYTES);
        let (mut known, (blocks, corners)) = (known.unwrap_or_else(Grid::endless), self.blocks(side));
        let blank = blocks.blank_sprite();
        self.smooth = None;
        self.set_space(side);
        blocks.runs(corners, |Run { first, stride, length, corner, advance }| {
            self.stand_at((corner[1] + blocks.cell[1]) * side);
            (0..length).try_for_each(|number| {
                let [x, y] = [0, 1].map(|axis| first[axis] + number * stride[axis]);
                let mut color = known.get(x, y).0.to_le_bytes();
                if color == [0; 4] {
                    color = self.average(
                        CellRange::new([x, y].map(|index| index * side as i64), [side as i64; 2]),
                        &mut averages,
                        caches,
                    )?;
                    known.set(x, y, Cell(u32::from_le_bytes(color)));
                }
                let anchor = [corner[0] + number as f64 * advance, corner[1] + blocks.cell[1]];
                if color == CLEAR { Ok(()) } else { self.paint(&blank(color), anchor, self.tint) }
            })
        })?;
        averages.blocks.insert(side as i64, known);
        caches.averages.insert(self.index, Averages { edits: 0, ..averages });
        Ok(())
    }

    fn average(
        &mut self,
        block: CellRange,
        averages: &mut Averages,
        caches: &mut Caches,
    ) -> Result<Rgba, DrawError<P::Error>> {
        let (map, layer, lattice, mut sum) = (self.map, self.layer, self.lattice(), [0.0; 4]);
        let (range, has_tints) = (block.within(lattice.range), map.has_tints());
        let mut add = |pass: &Self, place: Place, color: Color| {
            let color = if has_tints { tinted(color, pass.cell_tint(&lattice, place)) } else { color };
            sum = std::array::from_fn(|channel| sum[channel] + f64::from(color[channel]));
        };
        if layer.has_placed_tiles() {
            let mut stacks = vec![[0.0; 4]; range.count() as usize];
            for tile in self.tiles_in(range, caches) {
                let over = self.color_of(tile.cell, averages, caches)?.map(|channel| channel * tile.opacity);
                let [x, y] = [0, 1].map(|axis| tile.place(layer.cell_size)[axis] - range.start[axis]);
                let under: &mut Color = &mut stacks[(y * range.size()[0] + x) as usize];
                *under = std::array::from_fn(|channel| over[channel] + under[channel] * (1.0 - over[3]));
            }
            range.places().zip(stacks).for_each(|(place, color)| add(self, place, color));
        } else {
            let (has_autotiles, mut latest) = (map.has_autotiles(self.index), None);
            for (place, held) in layer.grid.filled_in(range) {
                let cell = if has_autotiles { map.autotiled(self.index, place, held) } else { held };
                let color = match latest {
                    Some((id, color)) if id == cell.id() => color,
                    _ => latest.insert((cell.id(), self.color_of(cell, averages, caches)?)).1,
                };
                add(self, place, color);
            }
        }
        let [red, green, blue] = [0, 1, 2].map(|channel| (255.0 * sum[channel] / sum[3]).round() as u8);
        let alpha = (255.0 * sum[3] / block.count() as f64).round() as u8;
        Ok(if alpha == 0 { CLEAR } else { [red, green, blue, alpha] })
    }

    /// An animated tile counts as its first frame.
    fn color_of(
        &mut self,
        cell: Cell,
        averages: &mut Averages,
        caches: &mut Caches,
    ) -> Result<Color, DrawError<P::Error>> {
        let (map, id) = (self.map, cell.id());
        if let Some(&color) = averages.tiles.get(&id) {
            return Ok(color);
        }
        let flat = |color: Option<Rgba>| color.map_or([0.0; 4], |color| tinted([1.0; 4], color));
        let color = match &self.layer.content {
            Content::Placed { values: Some(values), .. } if !self.layer.has_placed_tiles() => {
                flat(Some(super::cells::value_color(values, id)))
            }
            _ if map.tilesets.is_empty() => flat(map.scripted_frame(id, 0.0).0.map(flat_color)),
            _ => match caches
                .sprites
                .sprite(map, cell, 0.0)
                .map_err(|missing| self.missing(missing, format_args!("a cell")))?
            {
                Some(sprite @ &super::Sprite { source: Source::Picture { image, part }, .. }) => {
                    let color = self.painter.average(image, part).map_err(DrawError::Painter)?;
                    averages.editions.insert(image, self.painter.edition(image).map_err(DrawError::Painter)?);
                    let (lattice, [width, height]) = (self.lattice(), sprite.bounds.size());
                    let room =
                        lattice.cell[0] * lattice.cell[1] * (1.0 - 2.0 * lattice.bevel()[0] * lattice.bevel()[1]);
                    let share = ((width * height / room) as f32).min(1.0 / color[3]);
                    color.map(|channel| channel * share)
                }
                _ => [0.0; 4],
            },
        };
        averages.tiles.insert(id, color);
        Ok(color)
    }
}

#[inline]
fn tinted(color: Color, tint: Rgba) -> Color {
    let [red, green, blue, alpha] = tint.map(|channel| f32::from(channel) / 255.0);
    [color[0] * red * alpha, color[1] * green * alpha, color[2] * blue * alpha, color[3] * alpha]
}
