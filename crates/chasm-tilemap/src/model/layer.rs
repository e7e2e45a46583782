//! Layers. Groups are flattened: each layer carries the sum of its groups' offsets and the product of their tints.

use std::sync::Arc;

use crate::view::Area;
use crate::{AutoLayer, Cell, CellRange, Grid, Image, Object, Properties, Rgba};

#[derive(Clone, Debug)]
pub struct Layer {
    pub name: String,
    /// The names of the groups that hold it, outermost first.
    pub groups: Vec<String>,
    pub class: String,
    pub visible: bool,
    pub opacity: f64,
    pub tint: Rgba,
    pub mode: Mode,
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
    /// The rules that its placed tiles come from.
    pub auto: Option<Box<AutoLayer>>,
    /// Its index when the map was loaded from Tiled.
    pub loaded_as: Option<usize>,
    /// Whether something follows its edits, so that each has to go through [`Tilemap::edit`](crate::Tilemap::edit).
    pub is_watched: bool,
}

/// How a layer's colours combine with those under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Normal,
    Add,
    Multiply,
    Screen,
}

impl Mode {
    /// As in Tiled's files.
    pub const NAMED: [(&str, Mode); 3] = [("add", Mode::Add), ("multiply", Mode::Multiply), ("screen", Mode::Screen)];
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
    pub position: [i64; 2],
    pub cell: Cell,
    pub opacity: f32,
}

impl PlacedTile {
    #[inline]
    pub fn corner(&self) -> [f64; 2] {
        self.position.map(|pixel| pixel as f64)
    }

    /// The cell that it counts as being in.
    #[inline]
    pub fn place(&self, cell_size: [u32; 2]) -> [i64; 2] {
        [0, 1].map(|axis| {
            let side = i64::from(cell_size[axis]);
            self.position[axis].saturating_add(side / 2).div_euclid(side)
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
            mode: Mode::Normal,
            offset: [0.0; 2],
            parallax: [1.0; 2],
            scales_with_parallax: false,
            crop: None,
            properties: Properties::default(),
            grid: Grid::new(width, height),
            cell_size,
            content: Content::Cells,
            auto: None,
            loaded_as: None,
            is_watched: false,
        }
    }

    pub(crate) fn has_cells(&self) -> bool {
        matches!(self.content, Content::Cells | Content::Placed { .. })
    }

    /// Whether it draws LDtk's tiles, and not its cells or their values.
    pub(crate) fn has_placed_tiles(&self) -> bool {
        matches!(&self.content, Content::Placed { tiles, values, hides_values } if !tiles.is_empty() || values.is_none() || *hides_values)
    }

    /// A grid like its own that holds the top one of these tiles in each cell.
    pub fn top_tiles<'a>(&self, tiles: impl IntoIterator<Item = &'a PlacedTile>) -> Grid {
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
        let mut ranked = Vec::new();
        self.gather_tiles(self.redone_by().map_or(CellRange::default(), |_| self.grid.bounds()), &mut ranked);
        let placed: Vec<PlacedTile> = match &self.content {
            Content::Placed { tiles, .. } if self.redone_by().is_none() => tiles.to_vec(),
            _ => ranked.into_iter().map(|(_, tile)| tile).collect(),
        };
        let shows_cells = !matches!(self.content, Content::Placed { values: Some(_), .. });
        let top_tiles = matches!(self.content, Content::Placed { values: None, .. }).then(|| self.top_tiles(&placed));
        let filled = self.grid.filled().filter(move |(_, cell)| shows_cells && cell.id() != 0).map(|(place, cell)| {
            let position = [0, 1].map(|axis| place[axis] * i64::from(self.cell_size[axis]));
            (PlacedTile { position, cell, opacity: 1.0 }, true)
        });
        let tiles = placed.into_iter().map(|tile| (tile, false)).chain(filled);
        let shown = tiles.filter(move |(tile, is_cell)| {
            top_tiles.as_ref().is_none_or(|top_tiles| self.is_edited(top_tiles, tile.place(self.cell_size)) == *is_cell)
        });
        shown.map(|(tile, _)| tile)
    }
}
