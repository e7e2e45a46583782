//! Layers. Groups are flattened: each layer carries the sum of its groups' offsets and the product of their tints.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Cell, Grid, Image, Object, Properties, Rgba, packed};

#[derive(Clone, Debug, Deserialize, Serialize)]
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
    #[serde(with = "packed::pairs")]
    pub properties: Properties,
    /// What `get` and `set` see. It has no cells in an object or image layer.
    pub grid: Grid,
    /// A cell's width and height in pixels: the map's, except in an LDtk layer with a grid of its own.
    pub cell_size: [u32; 2],
    pub content: Content,
}

/// What a layer draws.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    /// Its cells.
    Cells,
    /// In the file's order.
    Objects {
        #[serde(with = "packed::shared")]
        objects: Arc<[Object]>,
        sorted_by_y: bool,
    },
    Image {
        image: Image,
        repeat: [bool; 2],
    },
    /// LDtk's tiles, in painting order. They stack, and may lie off the grid or outside the map.
    Placed {
        #[serde(with = "packed::shared")]
        tiles: Arc<[PlacedTile]>,
        /// For an IntGrid layer, whose cells hold values and not tiles: each value with its colour.
        values: Option<Vec<(u32, Rgba)>>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct PlacedTile {
    /// Its top left, in pixels, before the layer's offset.
    pub position: [i32; 2],
    pub cell: Cell,
    pub opacity: f32,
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
            properties: Properties::default(),
            grid: Grid::new(width, height),
            cell_size,
            content: Content::Cells,
        }
    }

    /// Its placed tiles, or else its cells that are not empty, each placed as on an orthogonal map.
    pub fn tiles(&self) -> impl Iterator<Item = PlacedTile> {
        let (placed, cells) = match &self.content {
            Content::Placed { tiles, .. } => (&tiles[..], &[][..]),
            _ => (&[][..], self.grid.cells()),
        };
        let filled = cells.iter().zip(0_u32..).filter(|&(&cell, _)| Cell(cell).id() != 0);
        placed.iter().copied().chain(filled.map(|(&cell, index)| {
            let place = [index % self.grid.width(), index / self.grid.width()];
            let position = [0, 1].map(|axis| (place[axis] as i32).saturating_mul(self.cell_size[axis] as i32));
            PlacedTile { position, cell: Cell(cell), opacity: 1.0 }
        }))
    }
}
