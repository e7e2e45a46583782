//! Reading and writing cells, and telling whatever follows them.

use super::{Place, Solids};
use crate::{Cell, CellRange, Grid, Layer, MAX_CELLS, Tilemap};

impl Tilemap {
    /// Lets `write` change a range of a layer's cells.
    #[inline]
    pub fn edit(&mut self, layer: usize, range: CellRange, write: impl FnOnce(&mut Grid)) -> Result<(), String> {
        if self.layers[layer].grid.is_endless() {
            self.mark_chunks(range, true)?;
        }
        write(&mut self.layers[layer].grid);
        self.follow_edit(layer, range);
        Ok(())
    }

    #[inline]
    pub fn fill(&mut self, layer: usize, range: CellRange, cell: Cell) -> Result<(), String> {
        let (Layer { grid, is_watched, .. }, [x, y]) = (&self.layers[layer], range.start);
        if *is_watched && !grid.is_endless() && range.size() == [1; 2] && grid.get(x, y) == cell {
            return Ok(());
        }
        self.edit(layer, range, |grid| grid.fill(range, cell))
    }

    /// Of an endless layer, only emptying is possible.
    pub fn fill_layer(&mut self, layer: usize, cell: Cell) -> Result<(), String> {
        if self.is_endless() && cell.0 == 0 {
            let extent = self.layers[layer].grid.extent();
            return self.chunks_in(extent).into_iter().try_for_each(|chunk| {
                let (range, cells) = self.layers[layer].grid.block_at(CellRange::of_chunk(chunk).start);
                if cells.is_empty() { Ok(()) } else { self.fill(layer, range, cell) }
            });
        }
        self.fill(layer, self.whole_layer(layer)?, cell)
    }

    /// `cells` has one for each of the range, row by row.
    pub fn set_cells(
        &mut self,
        layer: usize,
        range: CellRange,
        cells: impl Iterator<Item = Cell>,
    ) -> Result<(), String> {
        self.edit(layer, range, |grid| match range == grid.bounds() {
            true => grid.cells_mut().iter_mut().zip(cells).for_each(|(held, cell)| *held = cell.0),
            false => range.places().zip(cells).for_each(|([x, y], cell)| grid.set(x, y, cell)),
        })
    }

    /// All of a layer's cells, if there is an end to them.
    pub fn whole_layer(&self, layer: usize) -> Result<CellRange, String> {
        if self.layers[layer].grid.is_endless() {
            return Err(
                "an endless map has no whole layer: work on a rectangle of cells, such as one of `chunks`".into()
            );
        }
        Ok(self.layers[layer].grid.bounds())
    }

    pub(crate) fn follow_edit(&mut self, layer: usize, range: CellRange) {
        if self.rules.also_solid.contains(&layer) {
            self.choose_plain_layer();
        }
        let range = range.within(self.layers[layer].grid.bounds());
        if self.layers[layer].is_watched && !range.is_empty() {
            self.note_change(layer, range);
            self.run_rules(layer, range);
        }
    }

    /// Tells whatever keeps something about a layer's cells or tiles.
    pub(crate) fn note_change(&mut self, layer: usize, range: CellRange) {
        self.forget_averages_in(layer, range);
        if !self.rules.fields.is_empty() && self.guides_paths(layer) {
            self.rules.fields.note_edit(range);
        }
    }

    /// Works out afresh all that is kept about the layers and tilesets.
    pub fn refresh(&mut self) {
        self.layers.iter_mut().for_each(Layer::measure_rules);
        self.choose_watched_layers();
        self.forget_averages();
        self.find_terrains();
        self.rules.solids.iter_mut().for_each(Solids::rebuild);
        self.find_tile_shapes();
        self.place_objects();
    }

    pub(crate) fn choose_watched_layers(&mut self) {
        for layer in 0..self.layers.len() {
            self.layers[layer].is_watched =
                (!self.rules.fields.is_empty() && self.guides_paths(layer)) || self.has_averages(layer);
        }
        for layer in 0..self.layers.len() {
            let followed = self.layers[layer].auto.as_ref().map_or([None; 2], |auto| [auto.source, auto.blocker]);
            followed.into_iter().flatten().for_each(|followed| self.layers[followed].is_watched = true);
        }
    }
}

impl Grid {
    pub fn cell_count(&self) -> usize {
        self.width() as usize * self.height() as usize
    }

    /// Every cell's id, row by row.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = u32> {
        (0..self.cell_count()).map(|index| Cell(self.cells().get(index).copied().unwrap_or(0)).id())
    }

    /// Those of a range.
    pub fn ids_in(&self, range: CellRange) -> Result<impl Iterator<Item = u32>, String> {
        if range.count() > MAX_CELLS as i64 {
            let [width, height] = range.size();
            return Err(format!("{width} x {height} is more than the limit of {MAX_CELLS} cells (8192 x 8192)"));
        }
        Ok(range.places().map(|[x, y]| self.get(x, y).id()))
    }

    /// The indices of the cells that hold an id. An endless grid has only those of its chunks.
    pub fn indices_of(&self, id: u32) -> impl Iterator<Item = usize> {
        let (stored, unwritten) = (self.stored().iter().enumerate(), self.is_blank() && id == 0);
        let held = stored.filter(move |&(_, &cell)| Cell(cell).id() == id).map(|(index, _)| index);
        held.chain(0..if unwritten { self.cell_count() } else { 0 })
    }

    /// Where they are, row by row.
    pub fn places_of(&self, id: u32) -> Vec<Place> {
        let mut places: Vec<Place> = self.indices_of(id).map(|index| self.place(index)).collect();
        if self.is_endless() {
            places.sort_unstable_by_key(|&[x, y]| [y, x]);
        }
        places
    }
}
