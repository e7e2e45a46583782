//! Layers. Groups are flattened: each layer carries the sum of its groups' offsets and the product of their tints.

use std::sync::Arc;

use crate::view::Area;
use crate::{Cell, Grid, Image, Object, Properties, Rgba};

#[derive(Clone, Debug)]
pub struct Layer {
    pub name: String,
    /// The names of the groups that hold it, outermost first.
    pub groups: Vec<String>,
    pub class: String,
    pub visible: bool,
    pub opacity: f64,
    pub tint: Rgba,
    /// In pixels.
    pub offset: [f64; 2],
    pub parallax: [f64; 2],
    /// LDtk's `parallaxScaling`: it is drawn at the scale of its parallax across, about the map's top left.
    pub scales_with_parallax: bool,
    /// Nothing of it is drawn outside this. It is in the layer's own pixels, so it moves with the offset.
    pub crop: Option<Area>,
    pub properties: Properties,
    /// What `get` and `set` see. It has no cells in an object or image layer.
    pub grid: Grid,
    /// A cell's width and height in pixels: the map's, except in an LDtk layer with a grid of its own.
    pub cell_size: [u32; 2],
    pub content: Content,
}

/// What a layer draws.
#[derive(Clone, Debug)]
pub enum Content {
    /// Its cells.
    Cells,
    /// In the file's order.
    Objects {
        objects: Arc<[Object]>,
        sorted_by_y: bool,
    },
    Image {
        image: Image,
        repeat: [bool; 2],
    },
    /// LDtk's tiles, in painting order. They stack, and may lie off the grid or outside the map.
    Placed {
        tiles: Arc<[PlacedTile]>,
        /// For an IntGrid layer, whose cells hold values and not tiles: each value with its colour.
        values: Option<Vec<(u32, Rgba)>>,
        /// Whether those colours are left out even though it has no tiles, because it has a tileset.
        hides_values: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedTile {
    /// Its top left, in pixels, before the layer's offset.
    pub position: [i32; 2],
    pub cell: Cell,
    pub opacity: f32,
}

impl PlacedTile {
    /// The cell that it counts as being in.
    #[inline]
    pub fn place(&self, cell_size: [u32; 2]) -> [i64; 2] {
        [0, 1].map(|axis| {
            let side = i64::from(cell_size[axis]);
            (i64::from(self.position[axis]) + side / 2).div_euclid(side)
        })
    }
}

/// Whether a layer's name is `collision` or `collisions`, whatever its letter case and punctuation.
pub fn names_collision(name: &str) -> bool {
    is_one_of(name, &["collision", "collisions"])
}

/// Ignores letter case and all but letters and digits.
pub(crate) fn is_one_of(name: &str, names: &[&str]) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|letter| letter.is_alphanumeric()).map(|letter| letter.to_ascii_lowercase())
    }
    names.iter().any(|known| letters(name).eq(letters(known)))
}

impl Layer {
    /// A visible, empty layer of tiles.
    pub fn new(name: impl Into<String>, width: u32, height: u32, cell_size: [u32; 2]) -> Layer {
        Layer {
            name: name.into(),
            groups: Vec::new(),
            class: String::new(),
            visible: true,
            opacity: 1.0,
            tint: [255; 4],
            offset: [0.0; 2],
            parallax: [1.0; 2],
            scales_with_parallax: false,
            crop: None,
            properties: Properties::default(),
            grid: Grid::new(width, height),
            cell_size,
            content: Content::Cells,
        }
    }

    /// A grid like its own that holds the top one of these tiles in each cell.
    pub fn top_tiles(&self, tiles: &[PlacedTile]) -> Grid {
        let mut grid = Grid::new(self.grid.width(), self.grid.height());
        for tile in tiles {
            let [x, y] = tile.place(self.cell_size);
            grid.set(x, y, tile.cell);
        }
        grid
    }

    /// Whether a cell is no longer what [`Layer::top_tiles`] gave. It is then drawn in place of its placed tiles.
    #[inline]
    pub(crate) fn is_edited(&self, top_tiles: &Grid, [x, y]: [i64; 2]) -> bool {
        self.grid.get(x, y) != top_tiles.get(x, y)
    }

    /// The tiles that it shows, in painting order. Cells are placed as on an orthogonal map.
    pub fn tiles(&self) -> impl Iterator<Item = PlacedTile> {
        let (placed, cells, top_tiles) = match &self.content {
            Content::Placed { tiles, values: Some(_), .. } => (&tiles[..], &[][..], None),
            Content::Placed { tiles, .. } => (&tiles[..], self.grid.cells(), Some(self.top_tiles(tiles))),
            _ => (&[][..], self.grid.cells(), None),
        };
        let filled = cells.iter().zip(0_u32..).filter(|&(&cell, _)| Cell(cell).id() != 0).map(|(&cell, index)| {
            let place = [index % self.grid.width(), index / self.grid.width()];
            let position = [0, 1].map(|axis| (place[axis] as i32).saturating_mul(self.cell_size[axis] as i32));
            (PlacedTile { position, cell: Cell(cell), opacity: 1.0 }, true)
        });
        let tiles = placed.iter().map(|&tile| (tile, false)).chain(filled);
        let shown = tiles.filter(move |(tile, is_cell)| {
            top_tiles.as_ref().is_none_or(|top_tiles| self.is_edited(top_tiles, tile.place(self.cell_size)) == *is_cell)
        });
        shown.map(|(tile, _)| tile)
    }
}
